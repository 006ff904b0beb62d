/* Narrows an `opt` command to the pass that is at fault.
 *
 * A level such as -O2 is first spelled out, by asking opt itself. Bisection finds the first pass
 * after which the module fails, and the module is replaced by what that pass was given. Where one
 * pass will not do, as when it uses a stale analysis, delta debugging drops as many as it can. */
#include "fuzz/reduce/reducer.h"

#include "fuzz/compilers/opt_command.h"
#include "host/process.h"

#include <ctype.h>
#include <string.h>

enum { LISTING_SECONDS = 20, MAX_CAUSE = 40 };

static Tool *tool_of(const Reducer *r)
{
    return &r->best->compiler.tools[STAGE_OPTIMIZER];
}

static const char *command_of(Arena *arena, const Reducer *r)
{
    return arena_format(arena, "%s", tool_of(r)->command.bytes);
}

static const char *pipeline_of(Arena *arena, const Reducer *r)
{
    return opt_pipeline(arena, tool_of(r)->command.bytes);
}

static const char *command_with(Arena *arena, const Reducer *r, const char *pipeline)
{
    return opt_with_pipeline(arena, tool_of(r)->command.bytes, *pipeline ? pipeline : NO_PASSES,
                             "");
}

static bool try_pipeline(Arena *arena, Reducer *r, const char *pipeline)
{
    return reducer_try_command(r, STAGE_OPTIMIZER, command_with(arena, r, pipeline));
}

static bool spell_out_levels(Arena *arena, Reducer *r)
{
    const char *command = opt_with_pipeline(arena, opt_without_pipe(arena, command_of(arena, r)),
                                            pipeline_of(arena, r), " -print-pipeline-passes");
    ProcessResult result = {0};
    bool spelled = process_run_shell(command, NULL, LISTING_SECONDS, &result);
    Text *listing = &result.output;
    text_truncate(listing, strcspn(listing->bytes, "\n"));
    /* The listing ends with the passes that opt adds to every pipeline. */
    const char *added = strstr(listing->bytes, ",verify");
    text_truncate(listing, added ? (size_t)(added - listing->bytes) : SIZE_MAX);
    spelled = spelled && listing->length && try_pipeline(arena, r, listing->bytes);
    process_result_free(&result);
    return spelled;
}

/* Wrong code counts in any form: a flag that one pass gets wrong is first poison, and only a later
 * pass makes a wrong value of it. */
static bool fails_under(Arena *arena, Reducer *r, const char *pipeline, Failure *seen)
{
    const char *whole = command_of(arena, r);
    const Failure *failure = &r->best->failure;
    tool_set_command(tool_of(r), command_with(arena, r, pipeline));
    r->best->tests++;
    Failure found = {0};
    bool fails = oracle_recheck(r->oracle, (Unit){r->best->module}, failure, &found) ||
                 (failure_has_witness(failure) && failure_has_witness(&found));
    if (fails)
        failure_copy(seen, &found);
    failure_free(&found);
    tool_set_command(tool_of(r), whole);
    return fails;
}

/* Runs the passes of `earlier` on the module, and keeps the result if it fails under `last`. */
static bool try_advancing(Arena *arena, Reducer *r, const char *earlier, const char *last,
                          const Failure *failure)
{
    if (*earlier && r->options.keeps_command)
        return false;
    const char *whole = command_of(arena, r), *narrow = command_with(arena, r, last);
    tool_set_command(tool_of(r), opt_without_pipe(arena, command_with(arena, r, earlier)));
    Module *m = *earlier ? compiler_optimize(&r->best->compiler, r->best->module,
                                             failure->configuration, NULL)
                         : module_clone(r->best->module);
    tool_set_command(tool_of(r), narrow);
    idmap_clear(&r->tried);
    bool fails = m && reducer_try(r, m, failure, MAY_GROW | MAY_BLEMISH, "earlier passes");
    if (!fails)
        tool_set_command(tool_of(r), whole);
    idmap_clear(&r->tried);
    module_free(m);
    return fails;
}

static bool isolate_pass(Arena *arena, Reducer *r)
{
    const char *pipeline = pipeline_of(arena, r);
    uint32_t passing = 0, failing = pipeline_passes(arena, pipeline).count;
    if (failing < 2)
        return false;
    Failure first = {0};
    failure_copy(&first, &r->best->failure);
    while (passing + 1 < failing && !reducer_is_stopped(r)) {
        uint32_t middle = passing + (failing - passing) / 2;
        *(fails_under(arena, r, pipeline_without(arena, pipeline, middle, UINT32_MAX), &first)
              ? &failing
              : &passing) = middle;
    }
    const char *prefix = pipeline_without(arena, pipeline, failing, UINT32_MAX);
    bool isolated = try_advancing(arena, r, pipeline_without(arena, prefix, passing, UINT32_MAX),
                                  pipeline_without(arena, prefix, 0, passing), &first);
    failure_free(&first);
    return isolated;
}

static uint32_t count_passes(Arena *arena, const Reducer *r)
{
    return pipeline_passes(arena, pipeline_of(arena, r)).count;
}

static bool drop_passes(Arena *arena, Reducer *r)
{
    bool changed = false;
    for (uint32_t length = count_passes(arena, r) / 2; length; length /= 2) {
        for (uint32_t end = count_passes(arena, r); end && !reducer_is_stopped(r);) {
            uint32_t count = MIN(end, length);
            end -= count;
            changed |=
                try_pipeline(arena, r, pipeline_without(arena, pipeline_of(arena, r), end, count));
        }
    }
    return changed;
}

/* The fault may be in opt's reader or printer, or in a program that its output is piped into. */
static bool needs_no_pass(Arena *arena, Reducer *r)
{
    const char *command = command_of(arena, r);
    return try_pipeline(arena, r, NO_PASSES) ||
           (opt_without_pipe(arena, command) != command &&
            try_advancing(arena, r, pipeline_of(arena, r), NO_PASSES, &r->best->failure));
}

/* Most passes call on LLVM's folder and simplifier, whose faults are then theirs too. */
static bool needs_only_simplifier(Arena *arena, Reducer *r)
{
    static const char simplifier[] = "instsimplify";
    const char *pipeline = pipeline_of(arena, r);
    return count_passes(arena, r) == 1 && !strstr(pipeline, simplifier) &&
           try_pipeline(arena, r, simplifier);
}

static bool shrink_pipeline(Arena *arena, Reducer *r)
{
    const char *pipeline = pipeline_of(arena, r);
    if (!pipeline || strcmp(pipeline, NO_PASSES) == 0)
        return false;
    if (needs_no_pass(arena, r))
        return true;
    if (strstr(pipeline, "<O"))
        spell_out_levels(arena, r);
    return isolate_pass(arena, r) || drop_passes(arena, r) || needs_only_simplifier(arena, r);
}

bool opt_shrink_pipeline(Reducer *r)
{
    Arena arena = {0};
    bool changed = shrink_pipeline(&arena, r);
    arena_free(&arena);
    return changed;
}

/* opt puts a pass in the adaptors that it needs. */
void opt_tidy_pipeline(Reducer *r)
{
    Arena arena = {0};
    const char *pipeline = pipeline_of(&arena, r);
    Words passes = pipeline ? pipeline_passes(&arena, pipeline) : (Words){0};
    if (passes.count == 1 &&
        strcmp(pipeline, pipeline_without_parameters(&arena, passes.items[0])) != 0)
        try_pipeline(&arena, r, pipeline_without_parameters(&arena, passes.items[0]));
    for (uint32_t next = 0; pipeline && !reducer_is_stopped(r);) {
        Words simpler = pipeline_simplifications(&arena, pipeline_of(&arena, r));
        if (next >= simpler.count)
            break;
        next += !try_pipeline(&arena, r, simpler.items[next]);
    }
    Words options = opt_tuning(&arena, command_of(&arena, r));
    for (uint32_t i = 0; i < options.count; i++) {
        const char *command = command_of(&arena, r), *at = strstr(command, options.items[i]);
        if (at)
            reducer_try_command(r, STAGE_OPTIMIZER,
                                arena_format(&arena, "%.*s%s", (int)(at - command), command,
                                             at + strlen(options.items[i])));
    }
    arena_free(&arena);
}

Words opt_carry_over(Arena *arena, const char *command, const char *earlier)
{
    Words commands = {0};
    const char *pipeline = earlier ? opt_pipeline(arena, earlier) : NULL;
    if (!pipeline || !(opt_pipeline(arena, command) || opt_is_bare(arena, command)))
        return commands;
    const char *tuning = "";
    Words options = opt_tuning(arena, earlier);
    for (uint32_t i = 0; i < options.count; i++)
        if (!strstr(command, options.items[i]))
            tuning = arena_format(arena, "%s%s", tuning, options.items[i]);
    /* Parameters come and go with versions. */
    const char *plain = pipeline_without_parameters(arena, pipeline);
    ARENA_PUSH(arena, &commands, opt_with_pipeline(arena, command, pipeline, tuning));
    if (strcmp(plain, pipeline) != 0)
        ARENA_PUSH(arena, &commands, opt_with_pipeline(arena, command, plain, tuning));
    return commands;
}

/* Each rewrite of these is written for its own operations. */
static bool is_peephole_pass(const char *name)
{
    return strstr(name, "inst") || strstr(name, "combine");
}

void opt_blame(const Reducer *r, Blame *blame)
{
    Arena arena = {0};
    const char *pipeline = pipeline_of(&arena, r);
    blame->is_whole_tool = !pipeline || strcmp(pipeline, NO_PASSES) == 0;
    const char *last = "outside";
    if (blame->is_whole_tool) {
        text_add(&blame->text, "the outside optimizer");
    } else {
        Words passes = pipeline_passes(&arena, pipeline_without_parameters(&arena, pipeline));
        text_add(&blame->text, passes.count > 1 ? "passes" : "pass");
        for (uint32_t i = 0; i < passes.count; i++)
            text_format(&blame->text, "%s %s", i ? "," : "", last = passes.items[i]);
        blame->is_general = !is_peephole_pass(last);
    }
    for (const char *c = last; *c && blame->cause.length < MAX_CAUSE; c++)
        if (isalnum((unsigned char)*c) || *c == '-')
            text_add_char(&blame->cause, *c);
    arena_free(&arena);
}
