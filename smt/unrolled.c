#include "smt/unrolled.h"

#include "host/clock.h"
#include "smt/counterexample.h"
#include "smt/symbolic/sweep.h"

/* Below this many instructions, one query for the whole costs less than sweeping. */
enum { LEAST_SWEPT_SIZE = 60 };

typedef struct Check {
    Trial trial;
    Prover *prover;
    Tester *tester;
    Text *why;
} Check;

void claim_describe(Text *out, const Claim *claim)
{
    if (claim->line)
        text_format(out, "line %u: ", claim->line);
    text_format(out, "the target %s", claim->failure);
}

static double time_left(const Check *c)
{
    return c->prover->deadline - thread_seconds();
}

static Answer ask(Check *c, Term formula, double seconds)
{
    const IdList *universal = &c->trial.runs[SOURCE].chooser.variables;
    return solver_check(c->prover->solver,
                        &(Query){formula, universal->items, universal->count, .seconds = seconds,
                                 .megabytes = c->prover->megabytes});
}

static bool replay_model(Check *c, Term formula)
{
    RunInput input = {0};
    bool differs = false;
    for (uint32_t keeps_addresses = 0; keeps_addresses < 2 && !differs; keeps_addresses++) {
        input_from_model(&c->trial, c->prover->solver, formula, keeps_addresses, &input);
        differs = (!keeps_addresses || input.objects.count) && tester_replay(c->tester, &input);
    }
    run_input_free(&input);
    return differs;
}

static Finding undecided(Check *c, const Claim *claim, const char *reason)
{
    text_truncate(c->why, 0);
    text_format(c->why, "%s; ", reason);
    claim_describe(c->why, claim);
    return FINDING_UNDECIDED;
}

/* The solver holds a model of some part of `violation`. */
static Finding confirm(Check *c, const Claim *claim, Term violation)
{
    Terms *t = c->trial.w->t;
    if (replay_model(c, violation))
        return FINDING_REPLAYED;
    Term modest = term_and(t, violation, model_is_modest(&c->trial, violation));
    Answer answer = ask(c, modest, time_left(c) / 4);
    if (answer == ANSWER_SATISFIABLE && replay_model(c, modest))
        return FINDING_REPLAYED;
    if (answer == ANSWER_UNSATISFIABLE &&
        ask(c, violation, time_left(c) / 4) == ANSWER_UNSATISFIABLE)
        return FINDING_NONE;
    undecided(c, claim, "the solver's counterexample did not replay");
    return FINDING_UNREPLAYED;
}

static Finding check_each_claim(Check *c)
{
    Finding worst = FINDING_NONE;
    for (uint32_t i = 0; i < c->trial.claims.count; i++) {
        const Claim *claim = &c->trial.claims.items[i];
        /* A hard claim must leave time to refute a later one. */
        bool is_last = i + 1 == c->trial.claims.count;
        Answer answer =
            prover_find_model(c->prover, &c->trial, claim, time_left(c) * (is_last ? 1 : 0.8));
        Finding finding = FINDING_NONE;
        if (answer == ANSWER_SATISFIABLE)
            finding = confirm(c, claim, claim_violation(&c->trial, claim));
        else if (answer == ANSWER_UNKNOWN && !worst)
            finding = undecided(c, claim, c->prover->reason);
        if (finding == FINDING_REPLAYED)
            return finding;
        worst = finding ? finding : worst;
    }
    return worst;
}

/* One choice of the source must satisfy every claim, so they are asked together. */
static Finding check_all_claims(Check *c)
{
    Terms *t = c->trial.w->t;
    Claim all = {&path_always, TERM_TRUE, ALL_ASSUMPTIONS,
                 "may do what no choice of the source allows"};
    for (uint32_t i = 0; i < c->trial.claims.count; i++) {
        const Claim *claim = &c->trial.claims.items[i];
        all.holds = term_and(t, all.holds, term_implies(t, claim->path->taken, claim->holds));
    }
    Term violation = claim_violation(&c->trial, &all);
    Answer answer = ask(c, violation, time_left(c));
    if (answer == ANSWER_UNKNOWN)
        return undecided(c, &all, solver_reason(c->prover->solver));
    return answer == ANSWER_SATISFIABLE ? confirm(c, &all, violation) : FINDING_NONE;
}

static Finding check_trial(Check *c)
{
    Trial *trial = &c->trial;
    Terms *t = trial->w->t;
    if (!trial_run(trial)) {
        text_truncate(c->why, 0);
        text_add(c->why, trial->w->trouble ? trial->w->trouble : "there is too much to execute");
        return FINDING_UNDECIDED;
    }
    Term source_goes_on = trial->runs[SOURCE].beyond_bound;
    Term goes_on = term_or(t, source_goes_on, trial->runs[TARGET].beyond_bound);
    Claim ends = {&path_always, term_not(t, goes_on), trial->assumptions.count, "may go on"};
    if (trial->choosing == CHOOSE_ANY)
        for (uint32_t i = 0; i < trial->claims.count; i++)
            trial->claims.items[i].holds = term_or(t, source_goes_on, trial->claims.items[i].holds);
    else
        trial_assume(trial, &path_always, term_not(t, source_goes_on));
    Finding finding = trial->choosing == CHOOSE_ANY ? check_all_claims(c) : check_each_claim(c);
    if (finding || prover_check(c->prover, trial, &ends, time_left(c) / 4) == ANSWER_UNSATISFIABLE)
        return finding;
    return FINDING_NONE_WITHIN_BOUND;
}

Finding check_unrolled(const Trial *settings, Prover *prover, Tester *tester, Text *why)
{
    Check c = {*settings, prover, tester, why};
    Sweep sweep = sweep_new(prover);
    const Program *source = &settings->programs[SOURCE];
    if (source->size >= LEAST_SWEPT_SIZE || source->loops.count)
        c.trial.sweep = &sweep;
    Finding finding = check_trial(&c);
    bool has_choices = c.trial.runs[SOURCE].choice_count;
    trial_free(&c.trial);
    sweep_free(&sweep);
    if (finding != FINDING_UNREPLAYED || !has_choices)
        return finding;
    c.trial = *settings;
    c.trial.choosing = CHOOSE_ANY;
    finding = check_trial(&c);
    trial_free(&c.trial);
    return finding;
}
