/* The search for a plan whose claims all hold. It starts with the cheapest, in which loops run in
 * step and values are copies. A failed guess gives way to the next. Any other failure deepens the
 * loops that it involves, and after that changes a schedule. */
#include "smt/induction/induction.h"

#include "host/clock.h"
#include "smt/induction/plan.h"
#include "smt/unrolled.h"

enum { MAX_SURVEY_ROUNDS = 64, MAX_ROUNDS = 200, UNPAIRED_BOUND = 17, MAX_SCHEDULE_CHANGES = 6 };

enum { PATIENCE_STEP = 2, MAX_PATIENCE = 8 };

#define GUESS_SECONDS 1.0
#define CLAIM_SECONDS 2.5

typedef struct Attempt {
    Induction in;
    const Trial *settings;
    Sweep sweep;
    bool needs_survey;
    bool needs_facts;
    uint32_t schedule_changes;
    Text *why;
} Attempt;

static void end_trial(Attempt *s)
{
    trial_free(&s->in.trial);
    sweep_free(&s->sweep);
}

static bool run_trial(Attempt *s, Phase phase)
{
    Induction *in = &s->in;
    end_trial(s);
    s->sweep = sweep_new(in->prover);
    Trial *trial = &in->trial;
    *trial = *s->settings;
    trial->choosing = CHOOSE_LIKE_TARGET_IN_LOOPS;
    trial->bound = UNPAIRED_BOUND;
    trial->run_loop = run_paired_loop;
    trial->user = in;
    trial->sweep = phase == PHASE_PROOF ? &s->sweep : NULL;
    trial->skips_outcome = phase != PHASE_PROOF;
    in->phase = phase;
    in->is_spoiled = false;
    in->checked = 0;
    in->failure = ANSWER_UNSATISFIABLE;
    in->meanings = in->visits = (IdMap){&trial->arena};
    for (uint32_t i = 0; i < in->pairs.count; i++)
        in->pairs.items[i]->is_reached[SOURCE] = in->pairs.items[i]->is_reached[TARGET] = false;
    return trial_run(trial);
}

/* Planning */

static bool changes_counters(const Pair *pair)
{
    for (uint32_t i = 0; i < pair->value_slot_count; i++) {
        const Slot *slot = pair->slots[SOURCE].items[i];
        const Slot *copied = slot->guesses.count ? slot->guesses.items[0].copied : NULL;
        if (copied && copied->type != slot->type)
            return true;
    }
    return false;
}

/* What was found about the loops before `first` does not depend on the others. */
static void plan_loops(Attempt *s, Scope first)
{
    Induction *in = &s->in;
    s->needs_facts = false;
    in->first_deepened = 0;
    for (uint32_t i = first - 1; i < in->pairs.count; i++) {
        Pair *pair = in->pairs.items[i];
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
        Pair *pair = in->pairs.items[i];
        pair->slots[SOURCE].count = pair->slots[TARGET].count = pair->facts.count =
            pair->value_slot_count = 0;
    }
}

static bool survey(Attempt *s)
{
    Induction *in = &s->in;
    forget_survey(in);
    for (uint32_t round = 0; round < MAX_SURVEY_ROUNDS && run_trial(s, PHASE_SURVEY); round++) {
        for (uint32_t i = 0; i < in->pairs.count; i++)
            if (in->pairs.items[i]->is_reached[SOURCE])
                survey_cells(in, in->pairs.items[i]);
        if (in->is_spoiled)
            continue;
        for (uint32_t i = 0; i < in->pairs.count; i++) {
            Pair *pair = in->pairs.items[i];
            pair->is_surveyed = pair->is_reached[SOURCE];
            if (pair->is_surveyed)
                survey_loop(in, pair);
            if (pair->is_surveyed && !pair->has_alternatives)
                in->is_spoiled |= list_schedules(in, pair);
        }
        if (in->is_spoiled)
            continue;
        colour_slots(in);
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

static void describe_unrelated(const Induction *in, const Pair *pair, Text *out)
{
    const char *lead = "; nothing in the target was found to match ";
    for (uint32_t i = 0; i < pair->value_slot_count; i++) {
        const Slot *slot = pair->slots[SOURCE].items[i];
        if (slot_guess(in, slot) || slot->lane)
            continue;
        text_add(out, lead);
        print_value(out, pair->sites[SOURCE]->frame->f, slot->value);
        lead = ", ";
    }
}

static void explain(Attempt *s, const Claim *claim, const Pair *pair, Answer answer)
{
    text_truncate(s->why, 0);
    text_add(s->why, "induction failed");
    for (Side side = SOURCE; pair && side < SIDE_COUNT && pair->sites[side]; side++) {
        text_add(s->why, side == SOURCE ? " for " : " and ");
        describe_loop(s->why, pair->sites[side], side == SOURCE ? "source" : "target");
    }
    text_format(s->why, ": %s", answer == ANSWER_UNKNOWN ? "timeout; " : "");
    claim_describe(s->why, claim);
    if (pair)
        describe_unrelated(&s->in, pair, s->why);
}

static void deepen(Induction *in, Pair *pair)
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
           (!s->enters_memory && idmap_get(&s->in->trial.loaded_by_both, x));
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
static Pair *deepen_loops_in(Induction *in, Term x, bool enters_memory)
{
    Suspicion s = {in, enters_memory, {&in->trial.arena}};
    terms_visit(in->t, x, is_cleared, suspect, &s);
    return pair_of(in, s.latest);
}

/* The loop of a failed claim is the first suspect, and then those before and around it. */
static bool change_schedule(Attempt *s, const Pair *blamed)
{
    Induction *in = &s->in;
    for (Scope scope = blamed ? blamed->scope : in->pairs.count; scope; scope--) {
        Pair *pair = pair_of(in, scope);
        if (pair->alternatives.count && s->schedule_changes++ < MAX_SCHEDULE_CHANGES) {
            pair->schedule = VEC_POP(&pair->alternatives);
            return s->needs_survey = true;
        }
    }
    return false;
}

/* False if there is nothing left to try. */
static bool repair(Attempt *s, const Claim *claim, Answer answer)
{
    Induction *in = &s->in;
    Pair *blamed = pair_of(in, claim->scope);
    deepen(in, blamed);
    const Term places[] = {claim->holds, claim->holds, claim->path->taken};
    for (size_t i = 0; i < COUNT_OF(places) && !in->first_deepened; i++) {
        Pair *latest = deepen_loops_in(in, places[i], i > 0);
        blamed = blamed ? blamed : latest;
    }
    if (!s->schedule_changes)
        explain(s, claim, blamed, answer);
    return in->first_deepened || change_schedule(s, blamed);
}

/* Checking */

static void claim_all_loops_followed(Induction *in)
{
    Trial *trial = &in->trial;
    for (uint32_t i = 0; i < in->pairs.count; i++) {
        const Pair *pair = in->pairs.items[i];
        if (pair->is_reached[TARGET] && !pair->is_reached[SOURCE])
            trial_claim(trial,
                        (Claim){pair->states[AT_ENTRY].path, TERM_FALSE, ALL_ASSUMPTIONS,
                                "may enter a loop that the source does not", .scope = pair->scope});
    }
    trial_claim(trial, (Claim){&path_always, term_not(in->t, trial->runs[TARGET].beyond_bound),
                               ALL_ASSUMPTIONS, "has a loop that resembles none in the source"});
}

static Answer check(Induction *in, const Claim *claim)
{
    return prover_check(in->prover, &in->trial, claim, claim->slot ? GUESS_SECONDS : CLAIM_SECONDS);
}

void check_steps_so_far(Induction *in)
{
    Trial *trial = &in->trial;
    /* What the sweep missed usually lacks a fact, and would make these claims hard. */
    while (trial->sweep && trial->sweep->missed.count)
        deepen_loops_in(in, VEC_POP(&trial->sweep->missed), false);
    trial->is_exhausted |= in->first_deepened != 0;
    while (in->phase == PHASE_PROOF && !in->is_spoiled && !trial->is_exhausted &&
           in->checked < trial->claims.count) {
        const Claim *claim = &trial->claims.items[in->checked];
        if (claim->assumption_count != ALL_ASSUMPTIONS && (in->failure = check(in, claim)))
            trial->is_exhausted = true;
        else
            in->checked++;
    }
}

/* Moves on from the guesses of one loop at one moment that fail, starting at claim `first`. */
static bool drop_guesses(Attempt *s, uint32_t first)
{
    const Trial *trial = &s->in.trial;
    const Claim *failed = &trial->claims.items[first];
    if (!failed->slot)
        return false;
    if (!slot_guess(&s->in, failed->slot))
        return failed->slot->reach++ < REACH_ANY;
    const Pair *pair = pair_of(&s->in, failed->scope);
    guess_again(&s->in, pair, failed->slot);
    for (const Claim *claim = failed + 1;
         claim < trial->claims.items + trial->claims.count && claim->slot &&
         claim->scope == failed->scope && claim->path == failed->path;
         claim++)
        if (claim->slot != failed->slot && slot_guess(&s->in, claim->slot) &&
            check(&s->in, claim) != ANSWER_UNSATISFIABLE)
            guess_again(&s->in, pair, claim->slot);
    /* Facts may have been refuted on the strength of those guesses. */
    for (uint32_t i = 0; i < s->in.pairs.count; i++)
        for (uint32_t j = 0; j < s->in.pairs.items[i]->facts.count && i + 1 >= failed->scope; j++) {
            s->in.pairs.items[i]->facts.items[j].is_refuted = false;
            s->needs_facts = true;
        }
    return true;
}

typedef enum Progress { PROVED, REPLANNED, STUCK } Progress;

static Progress check_outcome(Attempt *s)
{
    const Trial *trial = &s->in.trial;
    claim_all_loops_followed(&s->in);
    for (const Claim *claim = trial->claims.items;
         claim < trial->claims.items + trial->claims.count; claim++) {
        Answer answer = check(&s->in, claim);
        if (answer != ANSWER_UNSATISFIABLE)
            return repair(s, claim, answer) ? REPLANNED : STUCK;
    }
    return PROVED;
}

static Progress advance(Attempt *s)
{
    Induction *in = &s->in;
    if (s->needs_survey)
        return survey(s) ? REPLANNED : STUCK;
    if (in->first_deepened)
        plan_loops(s, in->first_deepened);
    bool finished = run_trial(s, s->needs_facts ? PHASE_FACTS : PHASE_PROOF);
    if (in->failure)
        return drop_guesses(s, in->checked) ||
                       repair(s, &in->trial.claims.items[in->checked], in->failure)
                   ? REPLANNED
                   : STUCK;
    if (!finished)
        return in->first_deepened ? REPLANNED : STUCK;
    if (in->phase == PHASE_PROOF && !in->is_spoiled)
        return check_outcome(s);
    s->needs_facts = false;
    return REPLANNED;
}

static bool search_plans(const Trial *settings, Prover *prover, Text *why)
{
    Arena arena = {0};
    World *w = settings->w;
    Attempt s = {
        {w, w->t, &arena, prover, .lone = {&arena}}, settings, .needs_survey = true, .why = why};
    pair_loops(&s.in, settings->programs);
    Progress progress = REPLANNED;
    for (uint32_t round = 0;
         round < MAX_ROUNDS && progress == REPLANNED && thread_seconds() < prover->deadline;
         round++)
        progress = advance(&s);
    if (progress != PROVED && (!why->length || w->trouble))
        text_add(why, w->trouble ? w->trouble : "induction failed: timeout");
    end_trial(&s);
    arena_free(&arena);
    return progress == PROVED;
}

/* A true fact is dropped if the solver is slow to show it. So while there is time, a search that
 * met such a limit is repeated with longer ones. */
bool prove_by_induction(const Trial *settings, Prover *prover, Text *why)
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
