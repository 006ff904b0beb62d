/* Finds the fault in our compiler: by bisecting the optimizer's steps, or by which targets fail. */
#include "fuzz/reduce/reducer.h"

#include "optimizer/backend/legalize/legalize.h"

/* Wrong code counts in any form: a flag that one pass gets wrong is first poison, and only a later
 * pass makes a wrong value of it. */
static bool fails_within(const Reducer *r, uint64_t steps)
{
    Failure limited = {0}, seen = {0};
    failure_copy(&limited, &r->best->failure);
    limited.configuration.has_step_limit = true;
    limited.configuration.step_limit = steps;
    bool fails = oracle_recheck(r->oracle, (Unit){r->best->module}, &limited, &seen) ||
                 (failure_has_witness(&limited) && failure_has_witness(&seen));
    failure_free(&limited);
    failure_free(&seen);
    return fails;
}

static Module *optimize_within(const Reducer *r, uint64_t steps, PipelineResult *result)
{
    Configuration configuration = r->best->failure.configuration;
    configuration.has_step_limit = steps != UINT64_MAX;
    configuration.step_limit = steps;
    return compiler_optimize(&r->best->compiler, r->best->module, configuration, result);
}

/* The number of the first step that shows the failure, or 0 if it needs none. */
static uint64_t find_guilty_step(const Reducer *r)
{
    PipelineResult whole = {0};
    module_free(optimize_within(r, UINT64_MAX, &whole));
    if (r->best->failure.kind == FAILURE_CRASH || r->best->failure.kind == FAILURE_HANG)
        return whole.steps;
    uint64_t low = 0, high = whole.steps;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (fails_within(r, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool try_optimized(Reducer *r, uint64_t steps, bool needs_optimizer)
{
    Module *m = optimize_within(r, steps, NULL);
    Failure failure = {0};
    failure_copy(&failure, &r->best->failure);
    if (!needs_optimizer) {
        failure.configuration.level = 0;
        failure.configuration.pass_stress = 0;
    }
    bool accepted = false;
    if (m && (!needs_optimizer || module_size(m) < r->best->size)) {
        Edit e = {m, &failure};
        edit_sweep(&e, false);
        accepted = reducer_try(r, m, &failure, needs_optimizer ? 0 : MAY_GROW, "earlier passes");
    }
    module_free(m);
    failure_free(&failure);
    return accepted;
}

static bool runs_passes(const Failure *failure)
{
    return failure->configuration.level || failure->configuration.pass_stress;
}

bool own_backend_advance(Reducer *r)
{
    return runs_passes(&r->best->failure) && try_optimized(r, UINT64_MAX, false);
}

bool own_optimizer_advance(Reducer *r)
{
    const Failure *failure = &r->best->failure;
    if (!runs_passes(failure))
        return false;
    uint64_t guilty = failure->kind == FAILURE_HANG ? 0 : find_guilty_step(r);
    for (uint64_t back = 1; back < guilty; back *= 2)
        if (try_optimized(r, guilty - back, true))
            return true;
    return false;
}

void own_optimizer_blame(const Reducer *r, Blame *blame)
{
    const Failure *failure = &r->best->failure;
    if (failure->kind == FAILURE_WRONG_INDUCTION) {
        text_add(&blame->text, "induction analysis");
        text_add(&blame->cause, "induction");
        blame->is_precise = true;
        return;
    }
    PipelineResult result = {0};
    uint64_t guilty = find_guilty_step(r);
    module_free(optimize_within(r, guilty, &result));
    if (!guilty) {
        text_add(&blame->text, "the optimizer, before any pass");
        text_add(&blame->cause, "optimizer");
        return;
    }
    text_format(&blame->text, "pass %s", pass_name(result.last.pass));
    if (result.last.rule)
        text_format(&blame->text, ", rule %s", result.last.rule);
    text_add(&blame->cause, result.last.rule ? result.last.rule : pass_name(result.last.pass));
    blame->is_precise = result.last.rule;
    blame->is_general = true;
    blame->step = guilty;
}

static bool fails_on(const Reducer *r, Engine engine)
{
    Failure other = {0}, seen = {0};
    failure_copy(&other, &r->best->failure);
    other.engine = engine;
    oracle_recheck(r->oracle, (Unit){r->best->module}, &other, &seen);
    bool fails = seen.kind && seen.engine == engine;
    failure_free(&other);
    failure_free(&seen);
    return fails;
}

static bool has_illegal_types(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_is_inst_or_arg(f, v) && value_type(f, v) &&
                !type_is_legal(m, value_type(f, v)))
                return true;
    }
    return false;
}

/* The checker answers for the allocator. Of the rest, only what the targets share can make both
 * fail, and of that only the legalizer sees types that the machines lack. */
void own_backend_blame(const Reducer *r, Blame *blame)
{
    const Failure *failure = &r->best->failure;
    const char *target = engine_name(failure->engine), *stage = "selection or encoding",
               *cause = target;
    bool shared = failure->engine != ENGINE_NATIVE &&
                  fails_on(r, failure->engine == ENGINE_X86_64 ? ENGINE_AARCH64 : ENGINE_X86_64);
    if (failure->kind == FAILURE_ALLOCATION)
        stage = cause = "allocator";
    else if (failure->kind == FAILURE_CONVENTION)
        stage = "frame";
    else if (shared && has_illegal_types(r->best->module))
        stage = cause = "legalizer";
    else if (shared)
        stage = "legalizer or shared selection", cause = "backend";
    text_format(&blame->text, "back end: %s, on %s", stage, shared ? "x86_64 and aarch64" : target);
    text_add(&blame->cause, cause);
    blame->is_precise = failure->kind == FAILURE_ALLOCATION || failure->kind == FAILURE_CONVENTION;
}
