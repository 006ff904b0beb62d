/* The course of a reduction: confirm the failure, shrink module and pipeline in turn, find the
 * blame, and confirm the result. */
#include "fuzz/reduce/reducer.h"

#include "host/clock.h"
#include "host/directory.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

enum { STRESS_SEEDS = 2, CONFIRMATIONS = 2, LARGE_PROGRAM = 400 };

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

bool reduce_find_failure(Oracle *oracle, Unit unit, const Failure *recorded, Failure *found,
                         Text *obstacle)
{
    if (recorded && oracle_recheck(oracle, unit, recorded, found))
        return true;
    failure_free(found);
    Configuration stressed[STRESS_SEEDS * (MAX_LEVEL + 1)];
    for (uint32_t i = 0; i < COUNT_OF(stressed); i++)
        stressed[i] = configuration_at(i % (MAX_LEVEL + 1), 1 + i / (MAX_LEVEL + 1));
    const CheckOptions plans[] = {
        {0}, {stressed, COUNT_OF(stressed), .seed = 1}, {.seed = 2, .prove = true}};
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        if (check_for_failure(oracle, unit, &plans[i], found, obstacle))
            return true;
    return false;
}

void reduction_free(Reduction *reduction)
{
    module_free(reduction->module);
    failure_free(&reduction->failure);
    compiler_close(&reduction->compiler);
    text_free(&reduction->refusal);
    text_free(&reduction->blame.text);
    text_free(&reduction->blame.cause);
    text_free(&reduction->blame.code);
    text_free(&reduction->blame.driver);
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
    if (entry && symbol_is_local(module_symbol(copy, entry)))
        module_symbol(copy, entry)->linkage = LINKAGE_EXTERNAL;
    double start = wall_seconds();
    bool fails = reducer_try(r, copy, failure, MAY_GROW, "start");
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

static void shrink(Reducer *r)
{
    if (r->best->size < LARGE_PROGRAM)
        reducer_shrink_command(r);
    reducer_advance(r);
    do
        reducer_shrink(r);
    while (!reducer_is_stopped(r) && (reducer_shrink_command(r) || reducer_advance(r)));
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
        shrink(&r);

        reduction->interrupted = reducer_is_stopped(&r);
        if (!reduction->interrupted) {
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
