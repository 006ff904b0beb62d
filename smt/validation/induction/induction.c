/* The search for a plan whose obligations all hold. It starts with the cheapest, in which loops run
 * in step and values are copies. A failed guess gives way to the next. Any other failure deepens
 * the loops that it involves, and after that changes a schedule. */
#include "smt/validation/induction/induction.h"

#include "host/clock.h"
#include "smt/validation/induction/plan.h"
#include "smt/validation/unrolled.h"

enum { MAX_SURVEY_ROUNDS = 64, MAX_ROUNDS = 200, UNPAIRED_BOUND = 17, MAX_SCHEDULE_CHANGES = 6 };

enum { PATIENCE_STEP = 2, MAX_PATIENCE = 8 };

#define GUESS_SECONDS 1.0
#define OBLIGATION_SECONDS 2.5

typedef struct InductionSearch {
    Induction in;
    const Simulation *settings;
    Sweep sweep;
    bool needs_survey;
    bool needs_facts;
    uint32_t schedule_changes;
    Text *why;
} InductionSearch;

static void end_simulation(InductionSearch *s)
{
    simulation_free(&s->in.simulation);
    sweep_free(&s->sweep);
}

static bool run_simulation(InductionSearch *s, Phase phase)
{
    Induction *in = &s->in;
    end_simulation(s);
    s->sweep = sweep_new(in->prover);
    Simulation *simulation = &in->simulation;
    *simulation = *s->settings;
    simulation->choosing = CHOOSE_LIKE_TARGET_IN_LOOPS;
    simulation->bound = UNPAIRED_BOUND;
    simulation->run_loop = run_paired_loop;
    simulation->user = in;
    simulation->sweep = phase == PHASE_PROOF ? &s->sweep : NULL;
    simulation->skips_outcome = phase != PHASE_PROOF;
    in->phase = phase;
    in->is_spoiled = false;
    in->checked = 0;
    in->failure = ANSWER_UNSATISFIABLE;
    in->meanings = in->visits = (IdMap){&simulation->arena};
    for (uint32_t i = 0; i < in->pairs.count; i++)
        in->pairs.items[i]->is_reached[SOURCE] = in->pairs.items[i]->is_reached[TARGET] = false;
    return simulation_run(simulation);
}

/* Planning */

static bool changes_counters(const LoopPair *pair)
{
    for (uint32_t i = 0; i < pair->value_scalar_count; i++) {
        const CarriedScalar *scalar = pair->scalars[SOURCE].items[i];
        const CarriedScalar *copied =
            scalar->guesses.count ? scalar->guesses.items[0].copied : NULL;
        if (copied && copied->type != scalar->type)
            return true;
    }
    return false;
}

/* What was found about the loops before `first` does not depend on the others. */
static void plan_loops(InductionSearch *s, Scope first)
{
    Induction *in = &s->in;
    s->needs_facts = false;
    in->first_deepened = 0;
    for (uint32_t i = first - 1; i < in->pairs.count; i++) {
        LoopPair *pair = in->pairs.items[i];
        if (!pair->is_surveyed)
            continue;
        pair->is_deep |= pair->schedule.stride > 1;
        make_guesses(in, pair);
        if (!pair->is_deep && changes_counters(pair)) {
            pair->is_deep = true;
            make_guesses(in, pair);
        }
        if (pair->is_deep)
            propose_facts(in, pair);
        s->needs_facts |= pair->is_deep;
    }
}

static void forget_survey(Induction *in)
{
    for (uint32_t i = 0; i < in->pairs.count; i++) {
        LoopPair *pair = in->pairs.items[i];
        pair->scalars[SOURCE].count = pair->scalars[TARGET].count = pair->facts.count =
            pair->value_scalar_count = 0;
    }
}

static bool survey(InductionSearch *s)
{
    Induction *in = &s->in;
    forget_survey(in);
    for (uint32_t round = 0; round < MAX_SURVEY_ROUNDS && run_simulation(s, PHASE_SURVEY);
         round++) {
        for (uint32_t i = 0; i < in->pairs.count; i++)
            if (in->pairs.items[i]->is_reached[SOURCE])
                survey_cells(in, in->pairs.items[i]);
        if (in->is_spoiled)
            continue;
        for (uint32_t i = 0; i < in->pairs.count; i++) {
            LoopPair *pair = in->pairs.items[i];
            pair->is_surveyed = pair->is_reached[SOURCE];
            if (pair->is_surveyed)
                survey_loop(in, pair);
            if (pair->is_surveyed && !pair->has_alternatives)
                in->is_spoiled |= list_schedules(in, pair);
        }
        if (in->is_spoiled)
            continue;
        colour_scalars(in);
        plan_loops(s, 1);
        s->needs_survey = false;
        return true;
    }
    return false;
}

/* Failures */

static void describe_loop(Text *out, const LoopSite *site, const char *side)
{
    const Func *f = site->frame->f;
    Block header = site_loop(site)->header;
    text_format(out, "the %s's loop at ", side);
    print_block_label(out, f, header);
    if (inst_at(f, block_terminator(f, header))->line)
        text_format(out, " (line %u)", inst_at(f, block_terminator(f, header))->line);
}

static void describe_unrelated(const Induction *in, const LoopPair *pair, Text *out)
{
    const char *lead = "; nothing in the target was found to match ";
    for (uint32_t i = 0; i < pair->value_scalar_count; i++) {
        const CarriedScalar *scalar = pair->scalars[SOURCE].items[i];
        if (scalar_guess(in, scalar) || scalar->lane)
            continue;
        text_add(out, lead);
        print_value(out, pair->sites[SOURCE]->frame->f, scalar->value);
        lead = ", ";
    }
}

static void explain(InductionSearch *s, const Obligation *obligation, const LoopPair *pair,
                    Answer answer)
{
    text_truncate(s->why, 0);
    text_add(s->why, "induction failed");
    for (Side side = SOURCE; pair && side < SIDE_COUNT && pair->sites[side]; side++) {
        text_add(s->why, side == SOURCE ? " for " : " and ");
        describe_loop(s->why, pair->sites[side], side == SOURCE ? "source" : "target");
    }
    text_format(s->why, ": %s", answer == ANSWER_UNKNOWN ? "timeout; " : "");
    obligation_describe(s->why, obligation);
    if (pair)
        describe_unrelated(&s->in, pair, s->why);
}

static void deepen(Induction *in, LoopPair *pair)
{
    if (!pair || pair->is_deep)
        return;
    pair->is_deep = true;
    in->first_deepened = in->first_deepened ? MIN(in->first_deepened, pair->scope) : pair->scope;
}

typedef struct Suspicion {
    Induction *in;
    bool enters_memory;
    IdMap seen;
    Scope latest;
} Suspicion;

static bool is_cleared(void *user, Term x)
{
    const Suspicion *s = user;
    return idmap_get(&s->seen, x) ||
           (!s->enters_memory && idmap_get(&s->in->simulation.loaded_by_both, x));
}

static void suspect(void *user, Term x)
{
    Suspicion *s = user;
    Scope scope = idmap_get(&s->in->w->scopes, x);
    idmap_put(&s->seen, x, x);
    deepen(s->in, pair_of(s->in, scope));
    s->latest = MAX(s->latest, scope);
}

/* Returns the last of the loops whose variables `x` has. */
static LoopPair *deepen_loops_in(Induction *in, Term x, bool enters_memory)
{
    Suspicion s = {in, enters_memory, {&in->simulation.arena}};
    terms_visit(in->t, x, is_cleared, suspect, &s);
    return pair_of(in, s.latest);
}

/* The loop of a failed obligation is the first suspect, and then those before and around it. */
static bool change_schedule(InductionSearch *s, const LoopPair *blamed)
{
    Induction *in = &s->in;
    for (Scope scope = blamed ? blamed->scope : in->pairs.count; scope; scope--) {
        LoopPair *pair = pair_of(in, scope);
        if (pair->alternatives.count && s->schedule_changes++ < MAX_SCHEDULE_CHANGES) {
            pair->schedule = VEC_POP(&pair->alternatives);
            return s->needs_survey = true;
        }
    }
    return false;
}

/* False if there is nothing left to try. */
static bool repair(InductionSearch *s, const Obligation *obligation, Answer answer)
{
    Induction *in = &s->in;
    LoopPair *blamed = pair_of(in, obligation->scope);
    deepen(in, blamed);
    const Term places[] = {obligation->holds, obligation->holds, obligation->path->taken};
    for (size_t i = 0; i < COUNT_OF(places) && !in->first_deepened; i++) {
        LoopPair *latest = deepen_loops_in(in, places[i], i > 0);
        blamed = blamed ? blamed : latest;
    }
    if (!s->schedule_changes)
        explain(s, obligation, blamed, answer);
    return in->first_deepened || change_schedule(s, blamed);
}

/* Checking */

static void require_all_loops_followed(Induction *in)
{
    Simulation *simulation = &in->simulation;
    for (uint32_t i = 0; i < in->pairs.count; i++) {
        const LoopPair *pair = in->pairs.items[i];
        if (pair->is_reached[TARGET] && !pair->is_reached[SOURCE])
            simulation_require(simulation, (Obligation){pair->states[AT_ENTRY].path, TERM_FALSE,
                                                        ALL_ASSUMPTIONS,
                                                        "may enter a loop that the source does not",
                                                        .scope = pair->scope});
    }
    simulation_require(
        simulation,
        (Obligation){&path_always, term_not(in->t, simulation->runs[TARGET].beyond_bound),
                     ALL_ASSUMPTIONS, "has a loop that resembles none in the source"});
}

static Answer check(Induction *in, const Obligation *obligation)
{
    return prover_check(in->prover, &in->simulation, obligation,
                        obligation->scalar ? GUESS_SECONDS : OBLIGATION_SECONDS);
}

void check_steps_so_far(Induction *in)
{
    Simulation *simulation = &in->simulation;
    /* What the sweep missed usually lacks a fact, and would make these obligations hard. */
    while (simulation->sweep && simulation->sweep->missed.count)
        deepen_loops_in(in, VEC_POP(&simulation->sweep->missed), false);
    simulation->is_exhausted |= in->first_deepened != 0;
    while (in->phase == PHASE_PROOF && !in->is_spoiled && !simulation->is_exhausted &&
           in->checked < simulation->obligations.count) {
        const Obligation *obligation = &simulation->obligations.items[in->checked];
        if (obligation->assumption_count != ALL_ASSUMPTIONS &&
            (in->failure = check(in, obligation)))
            simulation->is_exhausted = true;
        else
            in->checked++;
    }
}

/* Moves on from the guesses of one loop at one moment that fail, starting at obligation `first`. */
static bool drop_guesses(InductionSearch *s, uint32_t first)
{
    const Simulation *simulation = &s->in.simulation;
    const Obligation *failed = &simulation->obligations.items[first];
    if (!failed->scalar)
        return false;
    if (!scalar_guess(&s->in, failed->scalar))
        return scalar_weaken(failed->scalar, failed);
    const LoopPair *pair = pair_of(&s->in, failed->scope);
    guess_again(&s->in, pair, failed->scalar);
    for (const Obligation *obligation = failed + 1;
         obligation < simulation->obligations.items + simulation->obligations.count &&
         obligation->scalar && obligation->scope == failed->scope &&
         obligation->path == failed->path;
         obligation++)
        if (obligation->scalar != failed->scalar && scalar_guess(&s->in, obligation->scalar) &&
            check(&s->in, obligation) != ANSWER_UNSATISFIABLE)
            guess_again(&s->in, pair, obligation->scalar);
    /* Facts may have been refuted on the strength of those guesses. */
    for (uint32_t i = 0; i < s->in.pairs.count; i++)
        for (uint32_t j = 0; j < s->in.pairs.items[i]->facts.count && i + 1 >= failed->scope; j++) {
            s->in.pairs.items[i]->facts.items[j].is_refuted = false;
            s->needs_facts = true;
        }
    return true;
}

typedef enum Progress { PROVED, REPLANNED, STUCK } Progress;

static Progress check_outcome(InductionSearch *s)
{
    const Simulation *simulation = &s->in.simulation;
    require_all_loops_followed(&s->in);
    for (const Obligation *obligation = simulation->obligations.items;
         obligation < simulation->obligations.items + simulation->obligations.count; obligation++) {
        Answer answer = check(&s->in, obligation);
        if (answer != ANSWER_UNSATISFIABLE)
            return repair(s, obligation, answer) ? REPLANNED : STUCK;
    }
    return PROVED;
}

static Progress advance(InductionSearch *s)
{
    Induction *in = &s->in;
    if (s->needs_survey)
        return survey(s) ? REPLANNED : STUCK;
    if (in->first_deepened)
        plan_loops(s, in->first_deepened);
    bool finished = run_simulation(s, s->needs_facts ? PHASE_FACTS : PHASE_PROOF);
    if (in->failure)
        return drop_guesses(s, in->checked) ||
                       repair(s, &in->simulation.obligations.items[in->checked], in->failure)
                   ? REPLANNED
                   : STUCK;
    if (!finished)
        return in->first_deepened ? REPLANNED : STUCK;
    if (in->phase == PHASE_PROOF && !in->is_spoiled)
        return check_outcome(s);
    s->needs_facts = false;
    return REPLANNED;
}

static bool search_plans(const Simulation *settings, Prover *prover, Text *why)
{
    Arena arena = {0};
    World *w = settings->w;
    InductionSearch s = {
        {w, w->t, &arena, prover, .lone = {&arena}}, settings, .needs_survey = true, .why = why};
    pair_loops(&s.in, settings->programs);
    Progress progress = REPLANNED;
    for (uint32_t round = 0;
         round < MAX_ROUNDS && progress == REPLANNED && thread_seconds() < prover->deadline;
         round++)
        progress = advance(&s);
    if (progress != PROVED && (!why->length || w->trouble))
        text_add(why, w->trouble ? w->trouble : "induction failed: timeout");
    end_simulation(&s);
    arena_free(&arena);
    return progress == PROVED;
}

/* A true fact is dropped if the solver is slow to show it. So while there is time, a search that
 * met such a limit is repeated with longer ones. */
bool prove_by_induction(const Simulation *settings, Prover *prover, Text *why)
{
    bool is_proved;
    do {
        prover->has_timed_out = false;
        is_proved = search_plans(settings, prover, why);
        prover->patience += PATIENCE_STEP;
    } while (!is_proved && prover->has_timed_out && !settings->w->trouble &&
             prover->patience <= MAX_PATIENCE && thread_seconds() < prover->deadline);
    prover->patience = 0;
    return is_proved;
}
