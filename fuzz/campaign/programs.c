/* The mix of programs, levels and stress in a campaign, and how hard each program is tried. */
#include "fuzz/campaign/programs.h"

#include "fuzz/generate/generate.h"
#include "host/directory.h"
#include "host/file.h"
#include "optimizer/ir/text/read.h"
#include "reference-interp/library/library.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CORPUS_FILE = 1 << 18, MAX_CORPUS_FILES = 10000, RULE_MODULE_SIZE = 24 };

/* llc takes time for each instruction, where opt takes it for each function. */
enum { BACKEND_IDIOM_COUNT = 2, BACKEND_PROGRAM_SIZE = 50 };

/* Past which a compiler hangs. */
#define OWN_SECONDS 3.0
#define TOOL_SECONDS 5.0

/* In percent. */
enum {
    OWN_IDIOMS = 20,
    RULE_MODULES = 30, /* of those: there are many rules, and an instance of one is short */
    OUTSIDE_IDIOMS = 80,
    FROM_CORPUS = 75, /* of the mutated */
    MUTATED = 15,
    SPLICED = 40,
    DECORATED = 40,   /* for an outside optimizer */
    UNOPTIMIZED = 25, /* the back ends then see what the optimizer would have removed */
    LEVEL_1 = 15,
    BACKEND_LEVEL_0 = 40, /* of the unoptimized */
    STRESSED = 30,
    HOST_FEATURES = 10, /* costs a third compilation */
};

/* NULL, with `error` set, if what is printed does not read. */
static Module *reprinted(const Module *m, Diagnostic *error)
{
    Text text = {0};
    print_module(&text, m);
    Module *copy = read_module(text.bytes, text.length, error);
    text_free(&text);
    return copy;
}

bool corpus_load(Corpus *corpus, const char *folder, Diagnostic *error)
{
    Directory files = directory_list(folder, ".ll");
    for (uint32_t i = 0; i < files.names.count && corpus->count < MAX_CORPUS_FILES; i++) {
        const char *path = arena_format(&files.arena, "%s/%s", folder, files.names.items[i]);
        Text text = {0};
        Module *m = file_read(path, MAX_CORPUS_FILE, &text)
                        ? read_module(text.bytes, text.length, error)
                        : NULL;
        Module *usable = m ? reprinted(m, error) : NULL;
        if (usable)
            VEC_PUSH(corpus, usable);
        module_free(m);
        text_free(&text);
    }
    directory_free(&files);
    return corpus->count || diagnose(error, 0, 0, "%s holds no valid .ll file of at most %d KB",
                                     folder, MAX_CORPUS_FILE >> 10);
}

void corpus_free(Corpus *corpus)
{
    while (corpus->count)
        module_free(VEC_POP(corpus));
    VEC_FREE(corpus);
}

static bool has_fixed_name(const Symbol *symbol)
{
    uint64_t contents;
    bool in_library = library_find(symbol->name) || library_reserves(symbol->name) ||
                      library_variable(symbol->name, &contents);
    return (in_library && !symbol->body && !symbol->data) || symbol->unsupported ||
           symbol->flags & SYMBOL_ASSEMBLY || strncmp(symbol->name, "llvm.", strlen("llvm.")) == 0;
}

static void mark_names(Module *m, uint64_t run)
{
    EACH_SYMBOL (id, m) {
        const char *name = module_symbol(m, id)->name;
        if (has_fixed_name(module_symbol(m, id)))
            continue;
        do
            name = arena_format(&m->arena, "%s.%" PRIu64, name, run);
        while (module_find(m, name));
        module_rename(m, id, name);
    }
}

static Module *pick_module(Random *random, const Corpus *corpus, GenerateOptions options)
{
    if (corpus && corpus->count && random_percent(random, FROM_CORPUS))
        return module_clone(corpus->items[random_below(random, corpus->count)]);
    options.seed = random_next(random);
    return generate_module(&options);
}

/* Text does not keep the order of uses and predecessors, or the numbers of values, and a failure
 * may depend on those. Checking what was read back makes every saved finding replay. */
static Module *as_if_saved(Module *m)
{
    Diagnostic error;
    Module *saved = reprinted(m, &error);
    if (!saved)
        internal_error("a generated program does not read back: %s", error.message);
    module_free(m);
    return saved;
}

Program program_make(uint64_t seed, uint64_t run, const Corpus *corpus, const Compiler *compiler)
{
    bool batched = compiler->traits.starts_process;
    Random random = {hash_mix(hash_mix(0, seed), run)};
    random.state = random_next(&random);
    bool idioms = random_percent(&random, batched ? OUTSIDE_IDIOMS : OWN_IDIOMS);
    bool rules_only = idioms && !batched && random_percent(&random, RULE_MODULES);
    GenerateOptions options = {.style = idioms ? STYLE_IDIOMS : STYLE_PROGRAM,
                               .size = rules_only ? RULE_MODULE_SIZE : 0,
                               .dialect = compiler->dialect,
                               .rules_only = rules_only,
                               .for_backend = !compiler->optimizer};
    if (options.for_backend)
        options.size = idioms ? BACKEND_IDIOM_COUNT : BACKEND_PROGRAM_SIZE;
    bool mutated = random_percent(&random, corpus && corpus->count ? 2 * MUTATED : MUTATED);
    Module *m = pick_module(&random, mutated ? corpus : NULL, options);
    if (mutated) {
        Module *donor =
            random_percent(&random, SPLICED) ? pick_module(&random, corpus, options) : NULL;
        options.seed = random_next(&random);
        mutate_module(m, donor, &options);
        module_free(donor);
    }
    options.seed = hash_mix(hash_mix(1, seed), run);
    if (batched && !compiler->backend && options.seed % 100 < DECORATED)
        decorate_module(m, &options);
    if (batched)
        mark_names(m, run);
    return (Program){batched ? m : as_if_saved(m), random_next(&random)};
}

void program_limit_time(Compiler *compiler)
{
    compiler_limit_time(compiler, OWN_SECONDS, TOOL_SECONDS);
}

Oracle *program_oracle(const Compiler *compiler)
{
    /* A tool takes far longer than we do, so its output is worth more inputs. */
    bool dear = compiler->traits.starts_process;
    return oracle_new(compiler, &(OracleOptions){.fuel = 200000,
                                                 .inputs = dear ? 256 : 48,
                                                 .machine_inputs = dear ? 16 : 3,
                                                 .steps = dear ? 20000 : 1500,
                                                 .proof_seconds = 0.5});
}

Configuration program_configuration(uint64_t seed)
{
    Random random = {seed};
    Configuration configuration = {.backend_level = MAX_LEVEL};
    if (!random_percent(&random, UNOPTIMIZED))
        configuration.level = configuration.backend_level =
            random_percent(&random, LEVEL_1) ? 1 : MAX_LEVEL;
    else if (random_percent(&random, BACKEND_LEVEL_0))
        configuration.backend_level = 0;
    if (configuration.level && random_percent(&random, STRESSED))
        configuration.pass_stress = random_next(&random) >> 40 | 1;
    if (random_percent(&random, STRESSED))
        configuration.backend_stress = random_next(&random) >> 40 | 1;
    configuration.host_features = random_percent(&random, HOST_FEATURES);
    return configuration;
}
