/* "Is there an input on which no choice of the source will do?" by counterexample-guided
 * instantiation: find an input that defeats the choices tried so far, find a choice that suits that
 * input, add it, and repeat. A choice is generalized from a number to a term that had that value,
 * because the right one is nearly always something that the target computes. */
#include "smt/solving/quantifier.h"

#include "host/clock.h"
#include "smt/solving/lemmas.h"
#include "smt/solving/lower.h"

#include <string.h>

enum { MAX_ROUNDS = 40, MAX_HOISTED_USES = 64 };

typedef struct Instantiation {
    Solver *solver;
    Solver *chooser;
    Terms *terms;
    const Query *query;
    double deadline;
    Arena arena;
    IdList below;
    IdMap dependent; /* the terms that depend on a universal variable */
} Instantiation;

static IdMap find_dependent(const Terms *t, const Query *query, IdList below, Arena *arena)
{
    IdMap dependent = {.arena = arena};
    for (uint32_t i = 0; i < query->universal_count; i++)
        idmap_put(&dependent, query->universal[i], query->universal[i]);
    for (uint32_t i = 0; i < below.count; i++) {
        TermNode node = term_node(t, below.items[i]);
        for (uint32_t j = 0; j < node.count; j++)
            if (idmap_get(&dependent, node.operands[j]))
                idmap_put(&dependent, below.items[i], below.items[i]);
    }
    return dependent;
}

static Answer ask(const Instantiation *in, Solver *solver, Term formula)
{
    return solver_check(solver, &(Query){.formula = formula,
                                         .encoding = in->query->encoding,
                                         .seconds = in->deadline - thread_seconds(),
                                         .megabytes = in->query->megabytes});
}

static Term value_term(Terms *t, Solver *solver, Term x)
{
    return term_wide(t, term_width(t, x), solver_value(solver, x));
}

/* The formula on the model's input. A function whose arguments are chosen stays unknown, which can
 * only help the source. */
static Term on_input(Instantiation *in)
{
    Terms *t = in->terms;
    IdMap values = {0};
    for (uint32_t i = 0; i < in->below.count; i++) {
        Term x = in->below.items[i];
        if ((term_op(t, x) == T_VARIABLE || term_op(t, x) == T_APPLY) &&
            !idmap_get(&in->dependent, x))
            idmap_put(&values, x, value_term(t, in->solver, x));
    }
    Term formula = term_substitute(t, in->query->formula, &values);
    idmap_free(&values);
    return formula;
}

/* Rounds take turns among the terms that have the chosen value, and the value itself. */
static Term generalize(Instantiation *in, Term variable, uint32_t round)
{
    Terms *t = in->terms;
    WideInt chosen = solver_value(in->chooser, variable);
    uint32_t width = term_width(t, variable);
    IdList matches = {0};
    for (uint32_t i = in->below.count; i-- > 0;) {
        Term x = in->below.items[i];
        if (term_width(t, x) != width || term_is_const(t, x) || idmap_get(&in->dependent, x))
            continue;
        WideInt value = solver_value(in->solver, x);
        if (memcmp(&value, &chosen, sizeof value) == 0)
            ARENA_PUSH(&in->arena, &matches, x);
    }
    ARENA_PUSH(&in->arena, &matches, term_wide(t, width, chosen));
    return matches.items[round % matches.count];
}

static Term instance(Instantiation *in, uint32_t round)
{
    IdMap choices = {0};
    for (uint32_t i = 0; i < in->query->universal_count; i++) {
        Term variable = in->query->universal[i];
        idmap_put(&choices, variable,
                  round ? generalize(in, variable, round - 1)
                        : term_const(in->terms, term_width(in->terms, variable), 0));
    }
    Term formula = term_substitute(in->terms, in->query->formula, &choices);
    idmap_free(&choices);
    return formula;
}

static Answer refine(Instantiation *in)
{
    Term instances = TERM_TRUE;
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        instances = term_and(in->terms, instances, instance(in, round));
        Answer answer = ask(in, in->solver, instances);
        if (answer != ANSWER_SATISFIABLE)
            return answer;
        answer = ask(in, in->chooser, term_not(in->terms, on_input(in)));
        if (answer != ANSWER_SATISFIABLE)
            return answer == ANSWER_UNSATISFIABLE ? ANSWER_SATISFIABLE : answer;
    }
    return ANSWER_UNKNOWN;
}

Answer quantifier_instantiate(Solver *solver, Query *query)
{
    Terms *t = solver_terms(solver);
    double start = thread_seconds();
    Instantiation in = {solver, solver_new(t, solver_session(solver)), t, query,
                        start + query->seconds * 0.7};
    in.below = terms_below(t, &query->formula, 1, &in.arena);
    in.dependent = find_dependent(t, query, in.below, &in.arena);
    Answer answer = refine(&in);
    solver_free(in.chooser);
    arena_free(&in.arena);
    query->seconds -= thread_seconds() - start;
    return answer;
}

bool quantifier_hoist_functions(Terms *t, Query *query)
{
    Arena arena = {0};
    IdList below = terms_below(t, &query->formula, 1, &arena), uses = {0};
    IdMap dependent = find_dependent(t, query, below, &arena);
    bool fits = true;
    for (uint32_t i = 0; i < below.count && fits; i++) {
        Term x = below.items[i];
        if (term_op(t, x) == T_VARIABLE || !lower_is_opaque(t, ENCODING_BITS, x))
            continue;
        fits =
            term_op(t, x) == T_APPLY && !idmap_get(&dependent, x) && uses.count < MAX_HOISTED_USES;
        for (uint32_t j = 0; j < uses.count && fits; j++)
            query->formula = term_and(t, query->formula, lemma_of_congruence(t, x, uses.items[j]));
        ARENA_PUSH(&arena, &uses, x);
    }
    arena_free(&arena);
    return fits;
}
