/* Keeps the facts that are true on entry and, assuming all that are kept, true again at the latch:
 * the Houdini algorithm of Flanagan and Leino. Each model of the solver refutes several at once. */
#include "smt/semantics/undef.h"
#include "smt/validation/induction/plan.h"

#define JOINT_SECONDS 0.5
#define SINGLE_SECONDS 0.15

typedef struct Instance {
    CandidateFact *fact;
    Term holds;
} Instance;

typedef VEC(Instance) Instances;

static void refute(Snapshot *s, CandidateFact *fact)
{
    fact->is_refuted = true;
    if (s->moment != AT_LATCH || !fact->assumption)
        return;
    s->in->simulation.assumptions.items[fact->assumption - 1].holds = TERM_TRUE;
    s->in->is_spoiled = true;
}

/* An equation between unrelated values is false on nearly any input. */
static bool is_plausible(const Terms *t, Term holds)
{
    uint32_t agreed = 0;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        Sample sample = sample_new(t, i);
        agreed += sample_value(&sample, holds) != 0;
        valuation_free(&sample.valuation);
    }
    return agreed > SAMPLE_COUNT / 2;
}

static Instances instantiate(Snapshot *s, bool are_equations)
{
    Instances instances = {0};
    for (uint32_t i = 0; i < s->pair->facts.count; i++) {
        CandidateFact *fact = &s->pair->facts.items[i];
        if (fact->is_refuted || are_equations != (fact->in_source != NO_TERM))
            continue;
        Term holds = snapshot_translate(s, fact->holds);
        if (!holds || (fact->in_source && s->moment == AT_ENTRY && !is_plausible(s->in->t, holds)))
            refute(s, fact);
        else if (holds != TERM_TRUE)
            ARENA_PUSH(&s->in->simulation.arena, &instances, (Instance){fact, holds});
    }
    return instances;
}

/* Returns whether it refuted any. */
static bool filter_once(Snapshot *s, const Path *path, Instances instances, bool are_equations)
{
    Induction *in = s->in;
    Obligation obligation = {path, TERM_TRUE, ALL_ASSUMPTIONS, .is_shallow = !are_equations};
    for (uint32_t i = 0; i < instances.count; i++)
        if (!instances.items[i].fact->is_refuted && instances.items[i].holds != TERM_FALSE)
            obligation.holds = term_and(in->t, obligation.holds, instances.items[i].holds);
    Answer answer = prover_find_model(in->prover, &in->simulation, &obligation, JOINT_SECONDS);
    bool refuted_any = false;
    for (uint32_t i = 0; i < instances.count && answer == ANSWER_SATISFIABLE; i++)
        if (!instances.items[i].fact->is_refuted &&
            !solver_holds(in->prover->solver, instances.items[i].holds)) {
            refute(s, instances.items[i].fact);
            refuted_any = true;
        }
    if (refuted_any)
        return true;
    for (uint32_t i = 0; i < instances.count; i++) {
        obligation.holds = instances.items[i].holds;
        if (instances.items[i].fact->is_refuted ||
            (answer == ANSWER_UNSATISFIABLE && obligation.holds != TERM_FALSE))
            continue;
        if (obligation.holds == TERM_FALSE ||
            prover_check(in->prover, &in->simulation, &obligation, SINGLE_SECONDS) !=
                ANSWER_UNSATISFIABLE) {
            refute(s, instances.items[i].fact);
            refuted_any = true;
        }
    }
    return refuted_any;
}

void filter_facts(Snapshot *snapshot, const Path *path)
{
    if (snapshot->in->phase == PHASE_SURVEY)
        return;
    Instances plain = instantiate(snapshot, false), equations = instantiate(snapshot, true);
    while (filter_once(snapshot, path, plain, false) ||
           filter_once(snapshot, path, equations, true)) {
    }
}

void assume_facts(Snapshot *snapshot, const Path *path)
{
    Simulation *simulation = &snapshot->in->simulation;
    for (uint32_t i = 0; i < snapshot->pair->facts.count && snapshot->in->phase != PHASE_SURVEY;
         i++) {
        CandidateFact *fact = &snapshot->pair->facts.items[i];
        Term holds = fact->is_refuted ? NO_TERM : snapshot_translate(snapshot, fact->holds);
        fact->assumption = 0;
        /* What holds of one member of a set says nothing of two that are read apart. */
        if (!holds || holds == TERM_TRUE || undef_is_carried(snapshot->run, holds))
            continue;
        /* Each has a place of its own, even if two have come to be the same term. */
        ARENA_PUSH(&simulation->arena, &simulation->assumptions, (Assumption){path->taken, holds});
        fact->assumption = simulation->assumptions.count;
        if (fact->in_source && simulation->sweep)
            sweep_suggest(simulation->sweep, snapshot_translate(snapshot, fact->in_source),
                          snapshot_translate(snapshot, fact->in_target));
    }
}
