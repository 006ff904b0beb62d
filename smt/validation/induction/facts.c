/* Candidates for a loop's invariant: what is not poison, what does not wrap, the bounds that its
 * tests suggest, and values that are carried over from the iteration before. */
#include "optimizer/support/bits.h"
#include "smt/validation/induction/plan.h"

enum { MAX_FACTS = 160, MAX_TESTS = 6, MAX_EQUATIONS = 64 };

typedef struct Proposer {
    Induction *in;
    Terms *t;
    Pair *pair;
    IdMap seen;
    IdMap earlier; /* each counter, an iteration before */
    IdMap first;   /* each slot's start */
} Proposer;

static void propose(Proposer *p, Term holds)
{
    if (term_is_const(p->t, holds) || idmap_get(&p->seen, holds) ||
        p->pair->facts.count >= MAX_FACTS)
        return;
    idmap_put(&p->seen, holds, holds);
    ARENA_PUSH(p->in->arena, &p->pair->facts, (Fact){holds});
}

/* 1 if it rises by a constant, -1 if it falls by one, else 0. */
static int direction_of(const Terms *t, Term step)
{
    if (!step || !term_is_const(t, step) || !term_node(t, step).aux)
        return 0;
    return sign_extend(term_node(t, step).aux, term_width(t, step)) < 0 ? -1 : 1;
}

/* That `x`, going in `direction`, has not passed `bound`. */
static void propose_bound(Proposer *p, TermOp less, Term x, Term bound, int direction)
{
    if (direction >= 0)
        propose(p, term_not(p->t, term_binary(p->t, less, bound, x)));
    if (direction <= 0)
        propose(p, term_not(p->t, term_binary(p->t, less, x, bound)));
}

static bool is_copied(const Pair *pair, const Slot *slot, Type *as)
{
    for (uint32_t i = 0; i < pair->slots[SOURCE].count; i++) {
        const Slot *other = pair->slots[SOURCE].items[i];
        if (other->guesses.count && other->guesses.items[0].copied == slot) {
            *as = other->type;
            return true;
        }
    }
    return false;
}

static void propose_no_wrap(Proposer *p, const Slot *slot)
{
    Terms *t = p->t;
    uint32_t width = scalar_bits(slot->type);
    if (direction_of(t, slot->step)) {
        uint32_t period = width - (uint32_t)__builtin_ctzll(term_node(t, slot->step).aux);
        propose(p, term_ule(t, p->pair->counter, term_const(t, 64, low_mask(period))));
    }
    if (width == 64)
        return;
    Term distance = term_mul(t, term_sext(t, slot->step, 64), p->pair->counter);
    Term (*const extensions[])(Terms *, Term, uint32_t) = {term_sext, term_zext};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        Term exact = term_eq(t, extensions[i](t, slot->number, 64),
                             term_add(t, extensions[i](t, slot->start, 64), distance));
        propose(p, slot->side == SOURCE ? term_or(t, slot->poison, exact) : exact);
    }
}

static void propose_range(Proposer *p, const Slot *slot)
{
    Terms *t = p->t;
    uint32_t width = scalar_bits(slot->type);
    propose_bound(p, T_SLT, slot->number, slot->start, -direction_of(t, slot->step));
    propose_bound(p, T_ULT, slot->number, slot->start, -direction_of(t, slot->step));
    propose(p, term_not(t, term_sign(t, slot->number)));
    for (uint32_t narrow = 8; narrow < width && !slot->step && slot->type != TYPE_PTR; narrow *= 2)
        propose(p, term_is(t, term_extract(t, slot->number, narrow, width - narrow), 0));
    Type as;
    if (is_copied(p->pair, slot, &as) && scalar_bits(as) < width) {
        Term low = term_extract(t, slot->number, 0, scalar_bits(as));
        propose(p, term_eq(t, slot->number, term_sext(t, low, width)));
        propose(p, term_eq(t, slot->number, term_zext(t, low, width)));
    }
}

static bool is_vector_lane(const Pair *pair, const Slot *slot)
{
    const Func *f = pair->sites[slot->side]->frame->f;
    return slot->value && type_is_vector(f->module, value_type(f, slot->value));
}

static void propose_about_slot(Proposer *p, const Slot *slot)
{
    Terms *t = p->t;
    const Pair *pair = p->pair;
    const Guess *guess = slot->guesses.count ? slot->guesses.items : NULL;
    if (slot->side == TARGET)
        propose(p, term_not(t, slot->poison));
    for (uint32_t i = 0;
         slot->side == SOURCE && !(guess && guess->copied) && i < pair->slots[TARGET].count; i++) {
        const Slot *other = pair->slots[TARGET].items[i];
        if (!slot->step == !other->step)
            propose(p, term_implies(t, other->poison, slot->poison));
    }
    if (type_is_float(slot->type) || slot->type == TYPE_I1 || is_vector_lane(pair, slot) ||
        scalar_bits(slot->type) > 64) {
        propose(p, slot->type == TYPE_I1 ? term_eq(t, slot->number, slot->start) : TERM_TRUE);
        return;
    }
    if (slot->step && term_is(t, slot->step, 0) != TERM_TRUE)
        propose_no_wrap(p, slot);
    if (slot->side == TARGET || (!(guess && guess->copied) && (slot->step || !guess)))
        propose_range(p, slot);
}

/* Tests */

static void propose_for_counter(Proposer *p, TermOp op, Term x, Term bound, Term step)
{
    Terms *t = p->t;
    int direction = direction_of(t, step);
    Term before = term_sub(t, x, step), is_first = term_is(t, p->pair->counter, 0);
    for (TermOp less = T_ULT; less <= T_SLT; less++) {
        if (op != T_EQ && op != less)
            continue;
        propose_bound(p, less, x, bound, direction);
        propose_bound(p, less, before, bound, direction);
        Term was_short = direction < 0 ? term_binary(t, less, bound, before)
                                       : term_binary(t, less, before, bound);
        propose(p, was_short);
        propose(p, term_or(t, is_first, was_short));
    }
    if (op != T_EQ || !direction)
        return;
    Term gap = term_sub(t, bound, term_substitute(t, x, &p->first));
    uint64_t pace = term_node(t, direction < 0 ? term_neg(t, step) : step).aux;
    gap = term_binary(t, T_UDIV, direction < 0 ? term_neg(t, gap) : gap,
                      term_const(t, term_width(t, x), pace));
    if (is_power_of_two(pace))
        propose(p, term_ule(t, p->pair->counter, term_zext(t, gap, 64)));
}

static void propose_against(Proposer *p, TermOp op, Term x, Term bound)
{
    Terms *t = p->t;
    Term step = term_sub(t, x, term_substitute(t, x, &p->earlier));
    if (is_of_state(p->in, p->pair, x) && term_is(t, step, 0) != TERM_TRUE &&
        is_invariant(p->in, p->pair, step)) {
        propose_for_counter(p, op, x, bound, step);
        return;
    }
    const Slots *slots = &p->pair->slots[p->pair->sites[TARGET] ? TARGET : SOURCE];
    for (uint32_t i = 0; i < slots->count; i++) {
        const Slot *slot = slots->items[i];
        if (slot->type != term_width(t, bound) || !prover_kinship(p->in->prover, slot->number, x))
            continue;
        TermOp less = op == T_ULT ? T_ULT : T_SLT;
        propose_bound(p, less, slot->number, bound, 0);
        propose(p, term_ne(t, slot->number, bound));
    }
}

static bool propose_from_test(Proposer *p, Term test)
{
    Terms *t = p->t;
    test = term_op(t, test) == T_NOT ? term_node(t, test).operands[0] : test;
    TermNode node = term_node(t, test);
    Term x = node.operands[0], y = node.operands[1];
    if (node.op == T_EXTRACT) {
        node.op = T_SLT;
        y = term_const(t, term_width(t, x), 0);
    }
    if (node.op < T_EQ || node.op > T_SLT || term_width(t, x) > 64 ||
        is_invariant(p->in, p->pair, test))
        return false;
    if (is_of_state(p->in, p->pair, test)) {
        propose(p, test);
        propose(p, term_not(t, test));
    }
    if (is_invariant(p->in, p->pair, y))
        propose_against(p, node.op, x, y);
    else if (is_invariant(p->in, p->pair, x))
        propose_against(p, node.op, y, x);
    else if (is_of_state(p->in, p->pair, test))
        propose_bound(p, node.op == T_ULT ? T_ULT : T_SLT, x, y, 0);
    return true;
}

/* Carried values */

static void propose_equations(Proposer *p, const Slot *slot)
{
    Terms *t = p->t;
    Pair *pair = p->pair;
    Side other = !slot->side;
    Lane own = {slot->number, slot->poison};
    if (slot->type == TYPE_PTR)
        own.bits = term_add(t, object_base(p->in->w, slot->object), own.bits);
    for (uint32_t i = 0, count = 0; i < pair->surveyed[other].count && count < MAX_EQUATIONS; i++) {
        Lane value = pair->surveyed[other].items[i];
        if (term_width(t, value.bits) != scalar_bits(slot->type) ||
            !value.object != (slot->type != TYPE_PTR) || !is_of_state(p->in, pair, value.bits) ||
            !is_of_state(p->in, pair, value.poison))
            continue;
        Lane source = other == SOURCE ? value : own, target = other == SOURCE ? own : value;
        Term holds = encode_refines(t, (TermScalar){source.bits, source.poison},
                                    (TermScalar){target.bits, target.poison});
        ARENA_PUSH(p->in->arena, &pair->facts, (Fact){holds, source.bits, target.bits});
        count++;
    }
}

static void propose_twins(Proposer *p, const Slot *slot)
{
    uint32_t width = scalar_bits(slot->type);
    for (uint32_t i = 0; i < p->pair->slots[TARGET].count; i++) {
        const Slot *other = p->pair->slots[TARGET].items[i];
        bool is_twin =
            other != slot && scalar_bits(other->type) >= width && !(slot->step && other->step);
        for (uint32_t c = 0; c < COLOUR_COUNT; c++)
            is_twin &= !((slot->colours[c] ^ other->colours[c]) & low_mask(width));
        if (!is_twin)
            continue;
        propose(p, term_eq(p->t, slot->number, term_extract(p->t, other->number, 0, width)));
        propose(p, term_eq(p->t, other->number,
                           term_sext(p->t, slot->number, scalar_bits(other->type))));
        propose(p, term_implies(p->t, other->poison, slot->poison));
    }
}

static bool is_unexplained(const Pair *pair, const Slot *slot)
{
    Type as;
    if (slot->step || !slot->value || !pair->sites[TARGET])
        return false;
    if (slot->side == TARGET)
        return value_is_used(pair->sites[TARGET]->frame->f, slot->value) &&
               !is_copied(pair, slot, &as) && !is_vector_lane(pair, slot);
    return !slot->guesses.count || !slot->guesses.items[0].copied;
}

void propose_facts(Induction *in, Pair *pair)
{
    Arena arena = {0};
    Proposer p = {in, in->t, pair, {&arena}, {&arena}, {&arena}};
    Slots all = {0};
    pair->facts.count = 0;
    for (Side side = SIDE_COUNT; side-- > SOURCE;)
        for (uint32_t i = 0; i < pair->slots[side].count; i++) {
            Slot *slot = pair->slots[side].items[i];
            idmap_put(&p.first, slot->number, slot->start);
            if (slot->step)
                idmap_put(&p.earlier, slot->number, term_sub(in->t, slot->number, slot->step));
            ARENA_PUSH(&arena, &all, slot);
        }
    Side leader = pair->sites[TARGET] ? TARGET : SOURCE;
    for (uint32_t i = pair->surveyed[leader].count, tests = 0; i-- > 0 && tests < MAX_TESTS;)
        if (term_width(in->t, pair->surveyed[leader].items[i].bits) == 1)
            tests += propose_from_test(&p, pair->surveyed[leader].items[i].bits);
    for (uint32_t i = 0; i < all.count; i++)
        propose_about_slot(&p, all.items[i]);
    for (uint32_t i = 0; i < pair->slots[TARGET].count; i++)
        if (!is_vector_lane(pair, all.items[i]))
            propose_twins(&p, all.items[i]);
    for (uint32_t i = 0; i < all.count; i++)
        if (is_unexplained(pair, all.items[i]))
            propose_equations(&p, all.items[i]);
    arena_free(&arena);
}
