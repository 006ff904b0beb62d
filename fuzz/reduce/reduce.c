/* The course of a reduction: confirm the failure, shrink module and pipeline in turn, find the
 * blame, and confirm the result. */
#include "fuzz/reduce/reducer.h"

#include "host/clock.h"
#include "host/directory.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

enum {
    STRESS_SEEDS = 2,
    STEERED_INPUTS = 16,
    CONFIRMATIONS = 2,
    LARGE_PROGRAM = 400,
    SMALL_PROGRAM = 12
};

/* How long a candidate may take before it is said to hang, or to have passed a script. */
#define OWN_HANG_SECONDS 0.25
#define OUTSIDE_HANG_SECONDS 2.0
#define LEAST_SCRIPT_SECONDS 10.0
#define SCRIPT_PATIENCE 10.0
#define SLOW_TEST_SECONDS 0.004

static bool check_for_failure(Oracle *oracle, Unit unit, const CheckOptions *plan, Failure *found,
                              Text *obstacle)
{
    CheckReport report = {0};
    oracle_check(oracle, unit, plan, &report);
    if (report_failure(&report))
        failure_copy(found, report_failure(&report));
    for (uint32_t i = 0; i < report.entries.count && !obstacle->length; i++)
        if (report.entries.items[i].verdict > RUN_MISMATCH)
            text_add(obstacle, text_string(&report.entries.items[i].detail));
    report_free(&report);
    return found->kind;
}

static bool search_entries(Oracle *oracle, Unit unit, EntryChoice entries, Failure *found,
                           Text *obstacle)
{
    Configuration stressed[STRESS_SEEDS * (MAX_LEVEL + 1)];
    for (uint32_t i = 0; i < COUNT_OF(stressed); i++)
        stressed[i] = configuration_at(i % (MAX_LEVEL + 1), 1 + i / (MAX_LEVEL + 1));
    CheckOptions plans[] = {
        {0}, {stressed, COUNT_OF(stressed), .seed = 1}, {.seed = 2, .prove = true}};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        plans[i].entries = entries;
        plans[i].steered_inputs = STEERED_INPUTS;
        if (check_for_failure(oracle, unit, &plans[i], found, obstacle))
            return true;
    }
    return false;
}

bool reduce_find_failure(Oracle *oracle, Unit unit, const Failure *recorded, const char *entry,
                         Failure *found, Text *obstacle)
{
    if (recorded && (!entry || strcmp(entry, text_string(&recorded->function)) == 0) &&
        oracle_recheck(oracle, unit, recorded, found))
        return true;
    failure_free(found);
    if (search_entries(oracle, unit, (EntryChoice){entry}, found, obstacle))
        return true;
    if (entry || !obstacle->length || !module_find(unit.module, "main"))
        return false;
    /* Exporting the internal functions may hide a fault that needs them to be internal. */
    return search_entries(oracle, unit, (EntryChoice){.skips_main = true}, found, obstacle) ||
           search_entries(oracle, unit, (EntryChoice){.skips_main = true, .exports_all = true},
                          found, obstacle);
}

bool reduce_replay(Oracle *oracle, const Module *m, const Failure *failure,
                   CompilerCommands earlier, Failure *seen, Compiler *narrowed)
{
    Arena arena = {0};
    const char *own = compiler_commands(oracle_compiler(oracle)).stages[STAGE_OPTIMIZER];
    Words commands =
        own ? opt_carry_over(&arena, own, earlier.stages[STAGE_OPTIMIZER]) : (Words){0};
    if (!own || !words_contain(commands, own))
        ARENA_PUSH(&arena, &commands, own);
    Compiler compiler = compiler_copy(oracle_compiler(oracle));
    compiler.counters = NULL;
    const Compiler *whole = oracle_swap_compiler(oracle, &compiler);
    bool fails = false;
    for (uint32_t i = 0; i < commands.count && !fails; i++) {
        if (own)
            tool_set_command(&compiler.tools[STAGE_OPTIMIZER], commands.items[i]);
        fails = oracle_recheck(oracle, (Unit){m}, failure, seen);
    }
    oracle_swap_compiler(oracle, whole);
    if (fails && narrowed)
        *narrowed = compiler;
    else
        compiler_close(&compiler);
    arena_free(&arena);
    return fails;
}

void blame_free(Blame *blame)
{
    text_free(&blame->text);
    text_free(&blame->cause);
    text_free(&blame->code);
    text_free(&blame->driver);
    *blame = (Blame){0};
}

void reduction_free(Reduction *reduction)
{
    module_free(reduction->module);
    failure_free(&reduction->failure);
    compiler_close(&reduction->compiler);
    text_free(&reduction->refusal);
    text_free(&reduction->cause);
    text_free(&reduction->signature);
    blame_free(&reduction->blame);
}

/* Returns the compiler to give back to the oracle. */
static const Compiler *borrow_oracle(Reducer *r, const Failure *failure)
{
    Compiler *compiler = &r->best->compiler;
    r->oracle = r->options.oracle;
    *compiler = compiler_copy(oracle_compiler(r->oracle));
    compiler->counters = NULL;
    if (failure->kind == FAILURE_HANG)
        compiler_limit_time(compiler, OWN_HANG_SECONDS, OUTSIDE_HANG_SECONDS);
    return oracle_swap_compiler(r->oracle, compiler);
}

static void make_script_folder(Reducer *r)
{
    const char *root = getenv("TMPDIR");
    text_format(&r->script_path, "%s/assay-reduce-XXXXXX", root && *root ? root : "/tmp");
    if (!mkdtemp(r->script_path.bytes))
        text_truncate(&r->script_path, 0);
}

static ReduceEnd confirm_input(Reducer *r, const Module *m, const Failure *failure)
{
    Module *copy = module_clone(m);
    SymbolId entry = module_find(copy, text_string(&failure->function));
    if (entry && !symbol_must_be_kept(module_symbol(copy, entry)))
        module_symbol(copy, entry)->linkage = LINKAGE_EXTERNAL;
    double start = wall_seconds();
    bool fails = reducer_try(r, copy, failure, MAY_GROW, "start");
    /* The compiler never saw the flags that its version lacks, and they may spoil the witness. */
    if (!fails && !r->options.script && r->best->compiler.dialect) {
        r->best->dialect = r->best->compiler.dialect;
        fails = reducer_try(r, copy, failure, MAY_GROW, "start");
        r->best->dialect = NEWEST_DIALECT;
    }
    /* A script may run an older LLVM. Dialects that give the same text are tried only once. */
    while (!fails && r->options.script && r->best->dialect > OLDEST_DIALECT) {
        r->best->dialect--;
        fails = reducer_try(r, copy, failure, MAY_GROW, "start");
    }
    double seconds = wall_seconds() - start;
    r->script_seconds = MAX(LEAST_SCRIPT_SECONDS, SCRIPT_PATIENCE * seconds);
    r->slow_tests =
        r->options.script || r->best->compiler.traits.starts_process || seconds > SLOW_TEST_SECONDS;
    int agreeing = 0;
    for (int i = 0; i < CONFIRMATIONS && (!i || r->options.script) && !reducer_is_stopped(r); i++)
        agreeing -= reducer_confirm(r, fails ? r->best->module : copy, &r->best->failure) != fails;
    module_free(copy);
    return agreeing < 0 && !reducer_is_stopped(r) ? REDUCE_FLAKY
           : fails                                ? REDUCED
                                                  : REDUCE_NO_FAILURE;
}

void reducer_offer(Reducer *r)
{
    uint32_t size = r->best->size;
    if (!r->options.is_enough || !r->is_narrowed || size > SMALL_PROGRAM ||
        size == r->size_when_asked)
        return;
    r->size_when_asked = size;
    reducer_blame(r);
    r->has_enough = r->options.is_enough(r->options.user, r->best);
}

static void shrink_under_whole_command(Reducer *r)
{
    reducer_shrink(r);
    if (!reducer_is_stopped(r)) {
        reducer_shrink_command(r);
        reducer_tidy_command(r);
    }
}

static void shrink(Reducer *r)
{
    r->is_narrowed = r->best->size < LARGE_PROGRAM;
    if (r->is_narrowed)
        reducer_shrink_command(r);
    reducer_advance(r);
    do {
        r->size_when_asked = 0;
        reducer_offer(r);
        reducer_shrink(r);
        r->is_narrowed = true;
    } while (!reducer_is_stopped(r) && (reducer_shrink_command(r) || reducer_advance(r)));
    if (!reducer_is_stopped(r))
        reducer_tidy_command(r);
}

/* Messages give lines, which must be those of the file with its header. */
static void confirm_result(Reducer *r)
{
    Reduction *best = r->best;
    Text text = {0};
    Diagnostic error;
    reduction_print(&text, best, r->options.script);
    Module *m = read_module(text.bytes, text.length, &error);
    best->flaky = !m || !reducer_confirm(r, m, &best->failure);
    module_free(m);
    text_free(&text);
}

ReduceEnd reduce(const Module *m, const Failure *failure, const ReduceOptions *options,
                 Reduction *reduction)
{
    const Failure none = {0};
    *reduction = (Reduction){.dialect = NEWEST_DIALECT, .original_size = module_size(m)};
    Reducer r = {*options, reduction};
    failure = failure ? failure : &none;
    failure_copy(&reduction->failure, failure);
    const Compiler *lent = options->script ? NULL : borrow_oracle(&r, failure);
    if (options->script)
        make_script_folder(&r);
    ReduceEnd end = confirm_input(&r, m, failure);
    if (end == REDUCED) {
        if (failure->kind == FAILURE_HANG && options->hang_seconds > 0)
            r.deadline = wall_seconds() + options->hang_seconds;
        (options->keeps_command ? shrink_under_whole_command : shrink)(&r);
        r.deadline = 0;
        reduction->interrupted = reducer_is_stopped(&r) && !r.has_enough;
        if (!reducer_is_stopped(&r)) {
            reducer_blame(&r);
            confirm_result(&r);
        }
    }
    if (lent)
        oracle_swap_compiler(r.oracle, lent);
    if (r.script_path.length)
        directory_remove(r.script_path.bytes);
    text_free(&r.script_path);
    run_trace_forget(&r.trace);
    idmap_free(&r.tried);
    idmap_free(&r.refused);
    return end;
}
