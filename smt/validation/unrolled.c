#include "smt/validation/unrolled.h"

#include "host/clock.h"
#include "smt/semantics/sweep.h"
#include "smt/semantics/undef.h"
#include "smt/validation/counterexample.h"

/* Below this many instructions, one query for the whole costs less than sweeping. */
enum { LEAST_SWEPT_SIZE = 60 };
enum { MAX_REPLAYED_PATHS = 8 };

typedef struct Check {
    Simulation simulation;
    Prover *prover;
    Tester *tester;
    Text *why;
    bool was_sparse; /* the latest input that was replayed */
} Check;

void obligation_describe(Text *out, const Obligation *obligation)
{
    if (obligation->line)
        text_format(out, "line %u: ", obligation->line);
    text_format(out, "the target %s", obligation->failure);
}

static double time_left(const Check *c)
{
    return c->prover->deadline - thread_seconds();
}

static Answer ask(Check *c, Term formula, double seconds)
{
    const IdList *universal = &c->simulation.runs[SOURCE].chooser.variables;
    return solver_check(c->prover->solver,
                        &(Query){formula, universal->items, universal->count, .seconds = seconds,
                                 .megabytes = c->prover->megabytes});
}

static bool replay_model(Check *c, Term formula)
{
    RunInput input = {0};
    bool differs = false;
    for (uint32_t keeps_addresses = 0; keeps_addresses < 2 && !differs; keeps_addresses++) {
        input_from_model(&c->simulation, c->prover->solver, formula, keeps_addresses, &input);
        differs = (!keeps_addresses || input.objects.count) && tester_replay(c->tester, &input);
    }
    c->was_sparse = input_is_sparse(&input);
    run_input_free(&input);
    return differs;
}

static UnrolledResult undecided(Check *c, const Obligation *obligation, const char *reason)
{
    text_truncate(c->why, 0);
    text_format(c->why, "%s; ", reason);
    obligation_describe(c->why, obligation);
    return UNROLLED_UNDECIDED;
}

static UnrolledResult refuted(Check *c, const Obligation *obligation)
{
    if (c->simulation.w->is_flat)
        c->tester->result->wrong_line =
            first_wrong_line(&c->simulation, c->prover->solver, obligation);
    return UNROLLED_REFUTED;
}

static void describe_model(Check *c, Term formula, Text *out)
{
    RunInput input = {0};
    input_from_model(&c->simulation, c->prover->solver, formula, true, &input);
    text_truncate(out, 0);
    text_add(out, "\nthe solver proposed:\n");
    input_describe(out, &input, c->simulation.w->functions[SOURCE]);
    const Comparison *comparison = &c->tester->search.comparison;
    text_format(out, "in the interpreter: %s",
                comparison->detail.length ? comparison->detail.bytes : "the two agree");
    run_input_free(&input);
}

/* The solver holds a model of some part of `violation`. */
static UnrolledResult confirm(Check *c, const Obligation *obligation, Term violation)
{
    Terms *t = c->simulation.w->t;
    if (!c->tester) {
        undecided(c, obligation, "the solver has a counterexample");
        return UNROLLED_UNREPLAYED;
    }
    bool differs = replay_model(c, violation);
    if (differs && !c->was_sparse)
        return refuted(c, obligation);
    Text model = {0};
    describe_model(c, violation, &model);
    /* Small objects replay more often, and make a better counterexample. */
    Term modest = term_and(t, violation, model_is_modest(&c->simulation, violation));
    Answer answer = ask(c, modest, time_left(c) / 4);
    UnrolledResult result = UNROLLED_UNREPLAYED;
    if ((answer == ANSWER_SATISFIABLE && replay_model(c, modest)) || differs) {
        result = refuted(c, obligation);
    } else if (answer == ANSWER_UNSATISFIABLE &&
               ask(c, violation, time_left(c) / 4) == ANSWER_UNSATISFIABLE) {
        result = UNROLLED_PROVED;
    } else {
        if (answer == ANSWER_SATISFIABLE)
            describe_model(c, modest, &model);
        undecided(c, obligation, "the solver's counterexample did not replay");
        text_add(c->why, text_string(&model));
    }
    text_free(&model);
    return result;
}

static UnrolledResult check_each_obligation(Check *c)
{
    UnrolledResult worst = UNROLLED_PROVED;
    for (uint32_t i = 0; i < c->simulation.obligations.count; i++) {
        const Obligation *obligation = &c->simulation.obligations.items[i];
        /* A hard obligation must leave time to refute a later one. */
        bool is_last = i + 1 == c->simulation.obligations.count;
        Answer answer = prover_find_model(c->prover, &c->simulation, obligation,
                                          time_left(c) * (is_last || !c->tester ? 1 : 0.8));
        UnrolledResult result = UNROLLED_PROVED;
        if (answer == ANSWER_SATISFIABLE)
            result = confirm(c, obligation, obligation_violation(&c->simulation, obligation));
        else if (answer == ANSWER_UNKNOWN && !worst)
            result = undecided(c, obligation, c->prover->reason);
        if (result == UNROLLED_REFUTED || (result && !c->tester))
            return result;
        worst = result ? result : worst;
    }
    return worst;
}

/* One choice of the source must satisfy every obligation, so they are asked together. */
static UnrolledResult check_all_obligations(Check *c)
{
    Terms *t = c->simulation.w->t;
    Obligation all = {&path_always, TERM_TRUE, ALL_ASSUMPTIONS,
                      "may do what no choice of the source allows"};
    for (uint32_t i = 0; i < c->simulation.obligations.count; i++) {
        const Obligation *obligation = &c->simulation.obligations.items[i];
        all.holds =
            term_and(t, all.holds, term_implies(t, obligation->path->taken, obligation->holds));
    }
    Term violation = obligation_violation(&c->simulation, &all);
    Answer answer = ask(c, violation, time_left(c));
    if (answer == ANSWER_UNKNOWN)
        return undecided(c, &all, solver_reason(c->prover->solver));
    return answer == ANSWER_SATISFIABLE ? confirm(c, &all, violation) : UNROLLED_PROVED;
}

static UnrolledResult check_simulation(Check *c)
{
    Simulation *simulation = &c->simulation;
    Terms *t = simulation->w->t;
    if (!simulation_run(simulation)) {
        text_truncate(c->why, 0);
        text_add(c->why,
                 simulation->w->trouble ? simulation->w->trouble : "there is too much to execute");
        return UNROLLED_UNDECIDED;
    }
    Term source_goes_on = simulation->runs[SOURCE].beyond_bound;
    Term goes_on = term_or(t, source_goes_on, simulation->runs[TARGET].beyond_bound);
    Obligation ends = {&path_always, term_not(t, goes_on), simulation->assumptions.count,
                       "may go on"};
    if (simulation->choosing == CHOOSE_ANY)
        for (uint32_t i = 0; i < simulation->obligations.count; i++)
            simulation->obligations.items[i].holds =
                term_or(t, source_goes_on, simulation->obligations.items[i].holds);
    else
        simulation_assume(simulation, &path_always, term_not(t, source_goes_on));
    UnrolledResult result =
        simulation->choosing == CHOOSE_ANY ? check_all_obligations(c) : check_each_obligation(c);
    if (result ||
        prover_check(c->prover, simulation, &ends, time_left(c) / 4) == ANSWER_UNSATISFIABLE)
        return result;
    return UNROLLED_BOUNDED;
}

/* These need no quantifier. A model shows only that the guess was wrong. */
static UnrolledResult check_other_rereadings(const Simulation *settings, Prover *prover)
{
    UnrolledResult result = UNROLLED_UNREPLAYED;
    Text why = {0};
    for (Rereading order = REREAD_FORWARD; result == UNROLLED_UNREPLAYED && order < REREADING_COUNT;
         order++) {
        Check c = {*settings, prover, NULL, &why};
        c.simulation.rereading = order;
        result = check_simulation(&c);
        simulation_free(&c.simulation);
    }
    text_free(&why);
    return result;
}

UnrolledResult check_unrolled(const Simulation *settings, Prover *prover, Tester *tester, Text *why)
{
    Check c = {*settings, prover, tester, why};
    Sweep sweep = sweep_new(prover);
    const Program *source = &settings->programs[SOURCE];
    if (source->size >= LEAST_SWEPT_SIZE || !tester || source->loops.count || settings->w->is_flat)
        c.simulation.sweep = &sweep;
    UnrolledResult result = check_simulation(&c);
    bool has_choices = c.simulation.runs[SOURCE].choice_count || c.simulation.undef;
    bool reads_twice = undef_is_read_twice(&c.simulation);
    simulation_free(&c.simulation);
    sweep_free(&sweep);
    if (result != UNROLLED_UNREPLAYED || !has_choices)
        return result;
    result = reads_twice ? check_other_rereadings(settings, prover) : result;
    if (result == UNROLLED_PROVED || result == UNROLLED_BOUNDED)
        return result;
    c.simulation = *settings;
    c.simulation.choosing = CHOOSE_ANY;
    result = check_simulation(&c);
    simulation_free(&c.simulation);
    return result;
}

static bool replay_path(Check *c, const Path *path, IdMap *tried)
{
    if (!path || tried->count == MAX_REPLAYED_PATHS || idmap_get(tried, path->taken))
        return false;
    idmap_put(tried, path->taken, true);
    Term reached =
        obligation_violation(&c->simulation, &(Obligation){path, TERM_FALSE, ALL_ASSUMPTIONS});
    reached = term_and(c->simulation.w->t, reached, model_is_modest(&c->simulation, reached));
    return ask(c, reached, time_left(c) / (2 * MAX_REPLAYED_PATHS)) == ANSWER_SATISFIABLE &&
           replay_model(c, reached);
}

bool replay_each_path(const Simulation *settings, Prover *prover, Tester *tester)
{
    Check c = {*settings, prover, tester};
    const SymbolicRun *target = &c.simulation.runs[TARGET];
    IdMap tried = {0};
    c.simulation.skips_outcome = true;
    bool has_run = !settings->w->trouble && simulation_run(&c.simulation), differs = false;
    for (uint32_t i = target->accesses.count; has_run && !differs && i-- > 0;)
        differs = replay_path(&c, target->accesses.items[i].path, &tried);
    for (uint32_t i = target->events.count; has_run && !differs && i-- > 0;)
        differs = replay_path(&c, target->events.items[i].state.path, &tried);
    idmap_free(&tried);
    simulation_free(&c.simulation);
    return differs;
}
