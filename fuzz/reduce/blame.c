/* Finds what is at fault: by bisecting the optimizer's steps, or by seeing which back ends fail. */
#include "fuzz/reduce/reducer.h"

#include "optimizer/backend/legalize/legalize.h"

#include <ctype.h>
#include <string.h>

/* Wrong code counts in any form: a flag that one pass gets wrong is first poison, and only a later
 * pass makes a wrong value of it. */
static bool fails_within(const Reducer *r, uint64_t steps)
{
    Failure limited = {0}, seen = {0};
    failure_copy(&limited, &r->best->failure);
    limited.configuration.has_step_limit = true;
    limited.configuration.step_limit = steps;
    bool fails = oracle_recheck(r->oracle, r->best->module, &limited, &seen) ||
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
    return oracle_optimize(r->oracle, r->best->module, &configuration, result);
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

bool reducer_advance(Reducer *r)
{
    const Failure *failure = &r->best->failure;
    if (r->options.script || r->outside.command.length ||
        !(failure->configuration.level || failure->configuration.pass_stress))
        return false;
    if (failure->engine != ENGINE_INTERP)
        return try_optimized(r, UINT64_MAX, false);
    uint64_t guilty = failure->kind == FAILURE_HANG ? 0 : find_guilty_step(r);
    for (uint64_t back = 1; back < guilty; back *= 2)
        if (try_optimized(r, guilty - back, true))
            return true;
    return false;
}

static void blame_optimizer(const Reducer *r, Blame *blame)
{
    const Failure *failure = &r->best->failure;
    if (failure->kind == FAILURE_FALSE_CLAIM) {
        text_add(&blame->text, "induction analysis");
        text_add(&blame->cause, "induction");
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
    blame->is_precise = true;
}

static bool fails_on(const Reducer *r, Engine engine)
{
    Failure other = {0}, seen = {0};
    failure_copy(&other, &r->best->failure);
    other.engine = engine;
    oracle_recheck(r->oracle, r->best->module, &other, &seen);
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
            if (value_op(f, v) >= OP_ARG && value_type(f, v) && !type_is_legal(m, value_type(f, v)))
                return true;
    }
    return false;
}

/* The checker answers for the allocator. Of the rest, only what the targets share can make both
 * fail, and of that only the legalizer sees types that the machines lack. */
static void blame_back_end(const Reducer *r, Blame *blame)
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

static void blame_outside(const Reducer *r, Blame *blame)
{
    enum { MAX_CAUSE = 40 };
    Text passes = {0};
    if (opt_pipeline_passes(&passes, r->outside.command.bytes))
        text_format(&blame->text, "%s %s", strchr(passes.bytes, ',') ? "passes" : "pass",
                    passes.bytes);
    else
        text_add(&blame->text, "the outside optimizer");
    const char *last = passes.length ? strrchr(passes.bytes, ' ') : "outside";
    for (const char *c = last ? last : passes.bytes; *c && blame->cause.length < MAX_CAUSE; c++)
        if (isalnum((unsigned char)*c) || *c == '-')
            text_add_char(&blame->cause, *c);
    text_free(&passes);
}

void reducer_blame(Reducer *r)
{
    Blame *blame = &r->best->blame;
    if (r->outside.command.length)
        blame_outside(r, blame);
    else if (r->best->failure.engine == ENGINE_INTERP)
        blame_optimizer(r, blame);
    else
        blame_back_end(r, blame);
}
