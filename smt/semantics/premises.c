#include "smt/semantics/premises.h"

enum { GUARD_PASSES = 2, GOAL_PASSES = 3 };

typedef struct Propagation {
    Terms *t;
    Arena *arena;
    IdMap known; /* TERM_TRUE or TERM_FALSE */
    IdMap reduced;
    IdList stack;
    bool is_contradictory;
} Propagation;

static bool is_connective(const Terms *t, Term x)
{
    TermOp op = term_op(t, x);
    return term_width(t, x) == 1 && (op == T_NOT || op == T_AND || op == T_XOR || op == T_ITE);
}

/* Notes that `x` is true, and adds each of its conjuncts that is news to `list`. */
static void learn(Propagation *p, Term x, IdList *list)
{
    ARENA_PUSH(p->arena, &p->stack, x);
    while (p->stack.count) {
        x = VEC_POP(&p->stack);
        TermNode node = term_node(p->t, x);
        Term atom = node.op == T_NOT ? node.operands[0] : x, truth = term_truth(node.op != T_NOT);
        Term before = node.op == T_CONST ? x : idmap_get(&p->known, atom);
        p->is_contradictory |= before && before != truth;
        if (before)
            continue;
        idmap_put(&p->known, atom, truth);
        if (node.op == T_AND) {
            ARENA_PUSH(p->arena, &p->stack, node.operands[0]);
            ARENA_PUSH(p->arena, &p->stack, node.operands[1]);
        } else {
            ARENA_PUSH(p->arena, list, x);
        }
    }
}

/* NO_TERM if it has yet to be worked out. */
static Term result_for(const Propagation *p, Term x)
{
    Term known = idmap_get(&p->known, x);
    return known ? known : is_connective(p->t, x) ? idmap_get(&p->reduced, x) : x;
}

static bool is_reduced(void *user, Term x)
{
    return result_for(user, x);
}

static Term rebuilt(Propagation *p, Term x)
{
    TermNode node = term_node(p->t, x);
    Term parts[MAX_TERM_OPERANDS] = {0};
    bool is_same = true;
    for (uint32_t i = 0; i < node.count; i++) {
        parts[i] = result_for(p, node.operands[i]);
        is_same &= parts[i] == node.operands[i];
    }
    return is_same ? x : term_make(p->t, node.op, 1, 0, parts[0], parts[1], parts[2]);
}

static void reduce_one(void *user, Term x)
{
    Propagation *p = user;
    idmap_put(&p->reduced, x, rebuilt(p, x));
}

static Term reduce(Propagation *p, Term x)
{
    terms_visit(p->t, x, is_reduced, reduce_one, p);
    return result_for(p, x);
}

/* The same for a conjunct that has been learned, without appealing to itself. */
static Term reduce_within(Propagation *p, Term x)
{
    TermNode node = term_node(p->t, x);
    Term atom = node.op == T_NOT ? node.operands[0] : x;
    if (!is_connective(p->t, atom))
        return x;
    TermNode inner = term_node(p->t, atom);
    for (uint32_t i = 0; i < inner.count; i++)
        reduce(p, inner.operands[i]);
    return atom == x ? rebuilt(p, atom) : term_not(p->t, rebuilt(p, atom));
}

static void learn_assumptions(Propagation *p, const Simulation *simulation, uint32_t count,
                              IdList *list)
{
    bool *is_learned = ARENA_ARRAY(p->arena, bool, count + 1);
    for (uint32_t pass = 0; pass < GUARD_PASSES; pass++) {
        idmap_clear(&p->reduced);
        for (uint32_t i = 0; i < count; i++) {
            Assumption assumption = simulation->assumptions.items[i];
            Term guard = is_learned[i] ? TERM_FALSE : reduce(p, assumption.guard);
            is_learned[i] = guard == TERM_TRUE || guard == TERM_FALSE;
            if (guard == TERM_TRUE)
                learn(p, assumption.holds, list);
            else if (!is_learned[i] && pass == GUARD_PASSES - 1)
                ARENA_PUSH(p->arena, list, term_implies(p->t, guard, assumption.holds));
        }
    }
}

/* Each pass rewrites conjuncts by their own parts only, which are older terms, so no two of them
 * can be dropped on the strength of each other. */
static Term reduce_goal(Propagation *p, Term goal)
{
    IdList conjuncts = {0};
    idmap_clear(&p->reduced);
    learn(p, reduce(p, goal), &conjuncts);
    for (uint32_t pass = 0; pass < GOAL_PASSES; pass++) {
        idmap_clear(&p->reduced);
        for (uint32_t i = 0, count = conjuncts.count; i < count; i++) {
            Term simpler = reduce_within(p, conjuncts.items[i]);
            if (simpler == conjuncts.items[i])
                continue;
            conjuncts.items[i] = TERM_TRUE;
            learn(p, simpler, &conjuncts);
        }
    }
    goal = TERM_TRUE;
    for (uint32_t i = 0; i < conjuncts.count; i++)
        goal = term_and(p->t, goal, conjuncts.items[i]);
    return p->is_contradictory ? TERM_FALSE : goal;
}

/* With the simplifier off, the solver gets the goal and the assumptions as they are. */
static Term list_unreduced(Propagation *p, const Simulation *simulation,
                           const Obligation *obligation, IdList *list)
{
    for (uint32_t i = 0; i < MIN(obligation->assumption_count, simulation->assumptions.count);
         i++) {
        Assumption assumption = simulation->assumptions.items[i];
        ARENA_PUSH(p->arena, list, term_implies(p->t, assumption.guard, assumption.holds));
    }
    return term_and(p->t, obligation->path->taken, term_not(p->t, obligation->holds));
}

static Term list_reduced(Propagation *p, const Simulation *simulation, const Obligation *obligation,
                         IdList *list)
{
    learn(p, obligation->path->taken, list);
    learn_assumptions(p, simulation,
                      MIN(obligation->assumption_count, simulation->assumptions.count), list);
    return reduce_goal(p, term_not(p->t, obligation->holds));
}

void premises_gather(Premises *premises, const Simulation *simulation, const Obligation *obligation)
{
    Arena *arena = &premises->arena;
    const World *w = simulation->w;
    Propagation p = {w->t, arena, {arena}, {arena}};
    IdList *list = &premises->list;
    ARENA_RESERVE(arena, list, 1);
    premises->goal =
        (w->t->is_unsimplified ? list_unreduced : list_reduced)(&p, simulation, obligation, list);
    premises->assumed_count = list->count;
    if (premises->goal == TERM_FALSE)
        return;
    for (uint32_t i = 0; i < w->facts.count; i++)
        if (w->facts.items[i] != TERM_TRUE)
            ARENA_PUSH(arena, list, w->facts.items[i]);
    premises->has.arena = arena;
    for (uint32_t i = 0; i < list->count; i++)
        idmap_put(&premises->has, list->items[i], list->items[i]);
}
