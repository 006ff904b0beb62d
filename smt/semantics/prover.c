#include "smt/semantics/prover.h"

#include "host/clock.h"
#include "smt/semantics/premises.h"
#include "smt/solving/lower.h"

enum { SUPPORT_WORDS = 8, MAX_ADDED = 6, PATIENT_ROUNDS = 4, MAX_FIRST_PREMISES = 24 };

#define CIRCUIT_SHARE 0.6
#define WHOLE_CIRCUIT_SHARE 0.3
#define INTEGERS_SHARE 0.4
#define QUICK_SECONDS 0.01

/* The unknowns below a term, as a Bloom filter. */
typedef struct Support {
    uint64_t words[SUPPORT_WORDS];
} Support;

void prover_free(Prover *prover)
{
    VEC_FREE(&prover->supports);
    VEC_FREE(&prover->premises);
    idmap_free(&prover->proofs);
    idmap_free(&prover->failures);
}

static void support_add(Support *to, const Support *from)
{
    for (uint32_t i = 0; i < SUPPORT_WORDS; i++)
        to->words[i] |= from->words[i];
}

static Support support_of(Prover *prover, Term x)
{
    while (prover->supports.count <= x) {
        Term next = prover->supports.count;
        TermNode node = term_node(prover->w->t, next);
        Support support = {{0}};
        for (uint32_t i = 0; i < node.count; i++)
            support_add(&support, &prover->supports.items[node.operands[i]]);
        if (node.op == T_VARIABLE || node.op == T_APPLY) {
            uint64_t bit = hash_mix(1, next) >> 32;
            support.words[bit / 64 % SUPPORT_WORDS] |= UINT64_C(1) << bit % 64;
        }
        VEC_PUSH(&prover->supports, support);
    }
    return prover->supports.items[x];
}

/* How many unknowns `x` adds to `reached`; UINT32_MAX if it has none of those. */
static uint32_t distance(Prover *prover, const Support *reached, Term x)
{
    Support own = support_of(prover, x);
    uint64_t common = 0;
    uint32_t added = 0;
    for (uint32_t i = 0; i < SUPPORT_WORDS; i++) {
        common |= own.words[i] & reached->words[i];
        added += (uint32_t)__builtin_popcountll(own.words[i] & ~reached->words[i]);
    }
    return common ? added : UINT32_MAX;
}

uint32_t prover_kinship(Prover *prover, Term x, Term y)
{
    Support a = support_of(prover, x), b = support_of(prover, y);
    uint32_t common = 0, all = 0;
    for (uint32_t i = 0; i < SUPPORT_WORDS; i++) {
        common += (uint32_t)__builtin_popcountll(a.words[i] & b.words[i]);
        all += (uint32_t)__builtin_popcountll(a.words[i] | b.words[i]);
    }
    return common ? (100 * common + all - 1) / all : 0;
}

/* One obligation */

typedef struct ObligationCheck {
    Prover *prover;
    Premises premises;
    Term formula;
    Support reached;
    IdList used;
    IdMap is_used;
    double deadline;
    const IdMap *hidden;
    bool is_hasty; /* one round of premises is all that it is worth */
} ObligationCheck;

static void use_premise(ObligationCheck *a, Term premise)
{
    Support support = support_of(a->prover, premise);
    support_add(&a->reached, &support);
    a->formula = term_and(a->prover->w->t, a->formula, premise);
    idmap_put(&a->is_used, premise, premise);
    ARENA_PUSH(&a->premises.arena, &a->used, premise);
}

static void use_nearest(ObligationCheck *a)
{
    const IdList *all = &a->premises.list;
    for (uint32_t i = all->count; i-- > 0 && a->used.count < MAX_FIRST_PREMISES;)
        if (distance(a->prover, &a->reached, all->items[i]) == 0)
            use_premise(a, all->items[i]);
}

static int compare_words(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Adds the nearest premises that the model breaks, and says whether there were any. */
static bool use_broken(ObligationCheck *a, uint32_t round)
{
    VEC(uint64_t) broken = {0};
    for (uint32_t i = 0; i < a->premises.list.count; i++) {
        Term premise = a->premises.list.items[i];
        uint64_t how_far = distance(a->prover, &a->reached, premise);
        if (how_far != UINT32_MAX && !idmap_get(&a->is_used, premise) &&
            !solver_holds(a->prover->solver, premise))
            ARENA_PUSH(&a->premises.arena, &broken, how_far << 32 | premise);
    }
    if (!broken.count)
        return false;
    qsort(broken.items, broken.count, sizeof *broken.items, compare_words);
    for (uint32_t i = 0;
         i < broken.count && (i < (uint32_t)MAX_ADDED << round || round >= PATIENT_ROUNDS); i++)
        use_premise(a, (Term)broken.items[i]);
    return true;
}

static bool has_quotient(ObligationCheck *a)
{
    const Terms *t = a->prover->w->t;
    IdList below = terms_below(t, &a->premises.goal, 1, &a->premises.arena);
    for (uint32_t i = 0; i < below.count; i++) {
        TermOp op = term_op(t, below.items[i]);
        if (op >= T_UDIV && op <= T_SREM)
            return true;
    }
    return false;
}

/* It is about counters, and neither memory nor addresses. */
static bool is_plain_arithmetic(ObligationCheck *a)
{
    const Terms *t = a->prover->w->t;
    IdList below = terms_below(t, &a->premises.goal, 1, &a->premises.arena);
    for (uint32_t i = 0; i < below.count; i++) {
        TermOp op = term_op(t, below.items[i]);
        if (op == T_APPLY || term_op_is_float(op) || (op >= T_SHL && op <= T_ASHR) ||
            (op >= T_AND && op <= T_XOR && term_width(t, below.items[i]) > 1))
            return false;
    }
    return true;
}

static Answer ask(ObligationCheck *a, Encoding encoding, double deadline, bool extends_last)
{
    Query query = {.formula = a->formula,
                   .encoding = encoding,
                   .seconds = deadline - thread_seconds(),
                   .megabytes = a->prover->megabytes,
                   .accept_abstract_model = encoding != ENCODING_ANY,
                   .hidden = a->hidden,
                   .extends_last = extends_last};
    return solver_check(a->prover->solver, &query);
}

static Answer solve_in(ObligationCheck *a, Encoding encoding, double deadline)
{
    for (uint32_t round = 0;; round++) {
        Answer answer = ask(a, encoding, deadline, round);
        if (answer != ANSWER_SATISFIABLE || (a->is_hasty && round) ||
            !use_broken(a, MIN(round, PATIENT_ROUNDS)))
            return answer;
    }
}

static bool is_inexact(const ObligationCheck *a, Answer answer)
{
    return answer == ANSWER_SATISFIABLE && solver_model_is_abstract(a->prover->solver);
}

static double share(const ObligationCheck *a, double part)
{
    double now = thread_seconds();
    return now + (a->deadline - now) * part;
}

/* Chains of wide comparisons take a circuit ten times as long as they take integers. A model is
 * left to the circuit, whose values are smaller. */
static bool is_settled_by_integers(ObligationCheck *a)
{
    if (!a->prover->prefers_integers || !is_plain_arithmetic(a))
        return false;
    Answer answer =
        solve_in(a, ENCODING_CIRCUIT, MIN(a->deadline, thread_seconds() + QUICK_SECONDS));
    if (answer == ANSWER_UNKNOWN)
        answer = solve_in(a, ENCODING_INTEGERS, share(a, INTEGERS_SHARE));
    return answer == ANSWER_UNSATISFIABLE;
}

/* Machine code divides by a constant with a wide product, which no circuit sees through. */
static bool is_settled_as_quotient(ObligationCheck *a)
{
    return a->prover->w->is_flat && has_quotient(a) &&
           solve_in(a, ENCODING_INTEGERS, share(a, INTEGERS_SHARE)) == ANSWER_UNSATISFIABLE;
}

/* First without asking where loaded values came from. A candidate lemma goes to Z3 only if it is
 * about a quotient, for which integers do better than bits. */
static Answer solve(ObligationCheck *a, const Obligation *obligation)
{
    bool is_lemma = !obligation->failure;
    /* Machine code seldom rests on what the source assumes, and its loads are long choices. */
    a->is_hasty = obligation->is_swept && a->prover->w->is_flat && !a->prover->patience;
    use_nearest(a);
    if (a->prover->w->t->is_unsimplified)
        return solve_in(a, ENCODING_ANY, a->deadline);
    if (obligation->is_swept && is_settled_as_quotient(a))
        return ANSWER_UNSATISFIABLE;
    if (a->is_hasty)
        return solve_in(a, ENCODING_CIRCUIT, a->deadline);
    if (!is_lemma && is_settled_by_integers(a))
        return ANSWER_UNSATISFIABLE;
    Answer answer = solve_in(a, ENCODING_CIRCUIT, share(a, is_lemma ? 1 : CIRCUIT_SHARE));
    if (a->hidden && a->hidden->count && is_inexact(a, answer) && !obligation->is_shallow) {
        a->hidden = NULL;
        answer = solve_in(a, ENCODING_CIRCUIT, share(a, is_lemma ? 1 : CIRCUIT_SHARE));
    }
    if (is_inexact(a, answer) && !obligation->is_shallow)
        answer = solve_in(a, ENCODING_WHOLE_CIRCUIT, share(a, WHOLE_CIRCUIT_SHARE));
    if (!is_inexact(a, answer) && answer != ANSWER_UNKNOWN)
        return answer;
    return is_lemma && (obligation->is_shallow || !has_quotient(a))
               ? answer
               : solve_in(a, ENCODING_ANY, a->deadline);
}

static bool was_proved(const ObligationCheck *a)
{
    const Prover *prover = a->prover;
    IDMAP_EACH (start, &prover->proofs, a->premises.goal) {
        const Term *premise = &prover->premises.items[start - 1];
        while (*premise && idmap_get(&a->premises.has, *premise))
            premise++;
        if (!*premise)
            return true;
    }
    return false;
}

static void remember_proof(const ObligationCheck *a)
{
    Prover *prover = a->prover;
    idmap_add(&prover->proofs, a->premises.goal, prover->premises.count + 1);
    for (uint32_t i = 0; i < a->used.count; i++)
        VEC_PUSH(&prover->premises, a->used.items[i]);
    VEC_PUSH(&prover->premises, NO_TERM);
}

static Answer decide(ObligationCheck *a, const Obligation *obligation, bool needs_model,
                     double seconds)
{
    Prover *prover = a->prover;
    const Premises *premises = &a->premises;
    if (premises->goal == TERM_FALSE || was_proved(a))
        return ANSWER_UNSATISFIABLE;
    uint64_t hash = hash_mix(
        hash_bytes(premises->list.items, premises->assumed_count * sizeof(Term)),
        (uint64_t)premises->goal << 32 | (uint32_t)(seconds * 4) << 1 | obligation->is_shallow);
    Answer answer = (Answer)idmap_get(&prover->failures, hash);
    prover->reason = "timeout";
    if (answer == ANSWER_UNKNOWN || (answer == ANSWER_SATISFIABLE && !needs_model))
        return answer;
    a->formula = premises->goal;
    a->reached = support_of(prover, a->formula);
    if (a->formula == TERM_TRUE)
        for (uint32_t i = 0; i < SUPPORT_WORDS; i++)
            a->reached.words[i] = UINT64_MAX;
    answer = solve(a, obligation);
    if (answer == ANSWER_UNSATISFIABLE)
        remember_proof(a);
    else
        idmap_put(&prover->failures, hash, answer);
    prover->reason = solver_reason(prover->solver);
    return answer;
}

static Answer check(Prover *prover, const Simulation *simulation, const Obligation *obligation,
                    double seconds, bool needs_model)
{
    if (!obligation->path || obligation->holds == TERM_TRUE)
        return ANSWER_UNSATISFIABLE;
    if (obligation->easier && obligation->easier != TERM_FALSE &&
        obligation->easier != obligation->holds) {
        Obligation easier = {obligation->path, obligation->easier, obligation->assumption_count,
                             obligation->failure};
        if (check(prover, simulation, &easier, seconds / 2, false) == ANSWER_UNSATISFIABLE)
            return ANSWER_UNSATISFIABLE;
    }
    seconds *= 1U << prover->patience;
    ObligationCheck a = {prover, .deadline = MIN(prover->deadline, thread_seconds() + seconds)};
    premises_gather(&a.premises, simulation, obligation);
    a.hidden = obligation->is_shallow ? &simulation->loaded : &simulation->loaded_by_both;
    a.is_used.arena = &a.premises.arena;
    Answer answer = decide(&a, obligation, needs_model, seconds);
    prover->has_timed_out |= answer == ANSWER_UNKNOWN;
    arena_free(&a.premises.arena);
    return answer;
}

Answer prover_check(Prover *prover, const Simulation *simulation, const Obligation *obligation,
                    double seconds)
{
    return check(prover, simulation, obligation, seconds, false);
}

Answer prover_find_model(Prover *prover, const Simulation *simulation, const Obligation *obligation,
                         double seconds)
{
    return check(prover, simulation, obligation, seconds, true);
}

Term obligation_violation(const Simulation *simulation, const Obligation *obligation)
{
    const World *w = simulation->w;
    Term all = term_and(w->t, obligation->path->taken, term_not(w->t, obligation->holds));
    for (uint32_t i = 0; i < MIN(obligation->assumption_count, simulation->assumptions.count);
         i++) {
        Assumption assumption = simulation->assumptions.items[i];
        all = term_and(w->t, all, term_implies(w->t, assumption.guard, assumption.holds));
    }
    for (uint32_t i = 0; i < w->facts.count; i++)
        all = term_and(w->t, all, w->facts.items[i]);
    return all;
}
