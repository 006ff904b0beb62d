#include "fuzz/compilers/opt_passes.h"

#include "fuzz/compilers/opt_command.h"

#include <string.h>

/* A pass is listed as often as it is to be drawn. Each list ends in a space. */
static const struct {
    const char *before;
    const char *after;
    const char *names;
} groups[] = {
    {"function(", ")",
     "instcombine instcombine instcombine instcombine instcombine instcombine instsimplify "
     "instsimplify aggressive-instcombine aggressive-instcombine simplifycfg simplifycfg gvn gvn "
     "newgvn early-cse sccp sroa mem2reg dse memcpyopt adce bdce dce reassociate nary-reassociate "
     "slsr correlated-propagation correlated-propagation constraint-elimination jump-threading "
     "dfa-jump-threading tailcallelim float2int div-rem-pairs vector-combine vector-combine "
     "slp-vectorizer slp-vectorizer loop-vectorize loop-vectorize load-store-vectorizer scalarizer "
     "loop-unroll loop-distribute loop-load-elim loop-sink loop-versioning loop-simplify lcssa "
     "irce "
     "gvn-hoist gvn-sink sink mldst-motion mergeicmps speculative-execution callsite-splitting "
     "separate-const-offset-from-gep infer-alignment alignment-from-assumptions consthoist "
     "libcalls-shrinkwrap partially-inline-libcalls lower-switch lower-expect fix-irreducible "
     "unify-loop-exits mergereturn break-crit-edges reg2mem move-auto-init flatten-cfg "},
    {"function(loop-mssa(", "))", "licm licm "},
    {"function(loop(", "))",
     "indvars indvars loop-rotate loop-idiom loop-deletion loop-reduce loop-flatten "
     "loop-unroll-full simple-loop-unswitch loop-instsimplify loop-simplifycfg loop-bound-split "
     "loop-interchange canon-freeze "},
    {"cgscc(", ")", "inline function-attrs argpromotion "},
    {"", "",
     "ipsccp globalopt globaldce deadargelim constmerge mergefunc always-inline inferattrs "
     "rpo-function-attrs called-value-propagation partial-inliner hotcoldsplit "},
};

/* These change nothing, or run the usual pipelines. */
static const char harmless[] = "default require invalidate verify aa-eval ";

static bool is_listed(const char *list, const char *name)
{
    for (const char *word = list; *word; word += strcspn(word, " ") + 1)
        if (word_starts_with(word, name) && word[strlen(name)] == ' ')
            return true;
    return false;
}

static const char *draw_pass(Arena *arena, Random *random)
{
    const char *chosen = NULL;
    size_t group = 0;
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const char *word = groups[i].names; *word; word += strcspn(word, " ") + 1) {
            if (!random_below(random, ++count)) {
                chosen = word;
                group = i;
            }
        }
    }
    return arena_format(arena, "%s%.*s%s", groups[group].before, (int)strcspn(chosen, " "), chosen,
                        groups[group].after);
}

const char *opt_draw_pipeline(Arena *arena, Random *random)
{
    const char *pipeline = draw_pass(arena, random);
    for (uint32_t more = random_below(random, 3); more > 0; more--)
        pipeline = arena_format(arena, "%s,%s", pipeline, draw_pass(arena, random));
    return pipeline;
}

bool opt_pipeline_keeps_meaning(Arena *arena, const char *pipeline)
{
    Words passes = pipeline_passes(arena, pipeline_without_parameters(arena, pipeline));
    for (uint32_t i = 0; i < passes.count; i++) {
        bool is_known = is_listed(harmless, passes.items[i]);
        for (size_t k = 0; k < COUNT_OF(groups); k++)
            is_known |= is_listed(groups[k].names, passes.items[i]);
        if (!is_known)
            return false;
    }
    return passes.count;
}

bool opt_option_keeps_meaning(const char *word)
{
    static const char *const signs[] = {"-force-vector-", "-mcpu=",
                                        "-mattr=",        "-aa-pipeline=",
                                        "-threshold",     "-unroll-",
                                        "-max-",          "-min-",
                                        "-limit",         "-slp-",
                                        "-switch-",       "-hoist-",
                                        "-sink-",         "-enable-interleaved-",
                                        "-enable-load-",  "-enable-pre",
                                        "-epilogue-",     "-prefer-predicate-",
                                        "-bonus-",        "-keep-loops"};
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+=,._";
    if (*word != '-' || word[strspn(word, plain)] || strstr(word, "file") || strstr(word, "output"))
        return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(word, signs[i]))
            return true;
    return false;
}
