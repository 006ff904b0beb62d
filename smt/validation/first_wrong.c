/* Points at the place where a target goes wrong under the solver's model. It is only ever a hint.
 */
#include "smt/validation/counterexample.h"

#include "smt/semantics/samples.h"

enum { MOST_COMPARED = 400, LEAST_AGREEING = SAMPLE_COUNT - 1 };

typedef struct Comparing {
    Terms *t;
    Solver *solver;
    Sample samples[SAMPLE_COUNT];
} Comparing;

/* On made-up inputs they are nearly always equal, and not by being constant. */
static bool are_twins(Comparing *c, Term source, Term target)
{
    uint32_t agreeing = 0;
    bool varies = false;
    for (uint32_t i = 0; term_width(c->t, source) == term_width(c->t, target) && i < SAMPLE_COUNT;
         i++) {
        agreeing += sample_value(&c->samples[i], source) == sample_value(&c->samples[i], target);
        varies |= sample_value(&c->samples[i], source) != sample_value(&c->samples[0], source);
    }
    return varies && term_width(c->t, source) > 1 && agreeing >= LEAST_AGREEING;
}

/* It has twins in the source, and now equals none of them. */
static bool has_strayed(Comparing *c, const SymbolicRun *source, Term target)
{
    bool has_twin = false;
    for (uint32_t i = 0; i < MIN(source->computed.count, MOST_COMPARED); i++) {
        Term own = source->computed.items[i].lane.bits;
        if (!are_twins(c, own, target))
            continue;
        if (solver_holds(c->solver, term_eq(c->t, own, target)))
            return false;
        has_twin = true;
    }
    return has_twin;
}

/* The last line before the return that computes anything new. */
static uint32_t line_of_result(const Simulation *simulation, Solver *solver)
{
    const SymbolicRun *target = &simulation->runs[TARGET];
    IdMap seen = {0};
    uint32_t line = 0;
    for (uint32_t i = 0; i < target->computed.count; i++) {
        Computed computed = target->computed.items[i];
        bool is_last = computed.line == target->line;
        if (!is_last && !idmap_get(&seen, computed.lane.bits) &&
            solver_holds(solver, computed.path->taken))
            line = computed.line;
        idmap_put(&seen, computed.lane.bits, 1);
    }
    idmap_free(&seen);
    return line ? line : target->line;
}

uint32_t first_wrong_line(Simulation *simulation, Solver *solver, const Obligation *broken)
{
    Terms *t = simulation->w->t;
    const SymbolicRun *target = &simulation->runs[TARGET];
    Comparing c = {t, solver};
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        c.samples[i] = sample_new(t, i);
    uint32_t line = 0;
    for (uint32_t i = 0; i < MIN(target->computed.count, MOST_COMPARED) && !line; i++) {
        Computed computed = target->computed.items[i];
        if (solver_holds(solver, computed.path->taken) &&
            has_strayed(&c, &simulation->runs[SOURCE], computed.lane.bits))
            line = computed.line;
    }
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        valuation_free(&c.samples[i].valuation);
    return line ? line : broken->line ? broken->line : line_of_result(simulation, solver);
}
