/* Candidates for a loop's invariant: what is not poison, what does not wrap, the bounds that its
 * tests suggest, and values that are carried over from the iteration before. */
#include "optimizer/support/bits.h"
#include "smt/validation/induction/plan.h"

enum { MAX_FACTS = 160, MAX_TESTS = 6, MAX_EQUATIONS = 64 };

typedef struct Proposer {
    Induction *in;
    Terms *t;
    LoopPair *pair;
    IdMap seen;
    IdMap earlier; /* each counter, an iteration before */
    IdMap first;   /* each scalar's start */
} Proposer;

static void propose(Proposer *p, Term holds)
{
    if (term_is_const(p->t, holds) || idmap_get(&p->seen, holds) ||
        p->pair->facts.count >= MAX_FACTS)
        return;
    idmap_put(&p->seen, holds, holds);
    ARENA_PUSH(p->in->arena, &p->pair->facts, (CandidateFact){holds});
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

static bool is_copied(const LoopPair *pair, const CarriedScalar *scalar, Type *as)
{
    for (uint32_t i = 0; i < pair->scalars[SOURCE].count; i++) {
        const CarriedScalar *other = pair->scalars[SOURCE].items[i];
        if (other->guesses.count && other->guesses.items[0].copied == scalar) {
            *as = other->type;
            return true;
        }
    }
    return false;
}

static void propose_no_wrap(Proposer *p, const CarriedScalar *scalar)
{
    Terms *t = p->t;
    uint32_t width = scalar_bits(scalar->type);
    if (direction_of(t, scalar->step)) {
        uint32_t period = width - (uint32_t)__builtin_ctzll(term_node(t, scalar->step).aux);
        propose(p, term_ule(t, p->pair->counter, term_const(t, 64, low_mask(period))));
    }
    if (width == 64)
        return;
    Term distance = term_mul(t, term_sext(t, scalar->step, 64), p->pair->counter);
    Term (*const extensions[])(Terms *, Term, uint32_t) = {term_sext, term_zext};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        Term exact = term_eq(t, extensions[i](t, scalar->number, 64),
                             term_add(t, extensions[i](t, scalar->start, 64), distance));
        propose(p, scalar->side == SOURCE ? term_or(t, scalar->poison, exact) : exact);
    }
}

static void propose_range(Proposer *p, const CarriedScalar *scalar)
{
    Terms *t = p->t;
    uint32_t width = scalar_bits(scalar->type);
    propose_bound(p, T_SLT, scalar->number, scalar->start, -direction_of(t, scalar->step));
    propose_bound(p, T_ULT, scalar->number, scalar->start, -direction_of(t, scalar->step));
    propose(p, term_not(t, term_sign(t, scalar->number)));
    for (uint32_t narrow = 8; narrow < width && !scalar->step && !type_is_pointer(scalar->type);
         narrow *= 2)
        propose(p, term_is(t, term_extract(t, scalar->number, narrow, width - narrow), 0));
    Type as;
    if (is_copied(p->pair, scalar, &as) && scalar_bits(as) < width) {
        Term low = term_extract(t, scalar->number, 0, scalar_bits(as));
        propose(p, term_eq(t, scalar->number, term_sext(t, low, width)));
        propose(p, term_eq(t, scalar->number, term_zext(t, low, width)));
    }
}

static bool is_vector_lane(const LoopPair *pair, const CarriedScalar *scalar)
{
    const Func *f = pair->sites[scalar->side]->frame->f;
    return scalar->value && type_is_vector(f->module, value_type(f, scalar->value));
}

static void propose_about_scalar(Proposer *p, const CarriedScalar *scalar)
{
    Terms *t = p->t;
    const LoopPair *pair = p->pair;
    const Guess *guess = scalar->guesses.count ? scalar->guesses.items : NULL;
    if (scalar->side == TARGET)
        propose(p, term_not(t, scalar->poison));
    for (uint32_t i = 0;
         scalar->side == SOURCE && !(guess && guess->copied) && i < pair->scalars[TARGET].count;
         i++) {
        const CarriedScalar *other = pair->scalars[TARGET].items[i];
        if (!scalar->step == !other->step)
            propose(p, term_implies(t, other->poison, scalar->poison));
    }
    if (type_is_float(scalar->type) || scalar->type == TYPE_I1 || is_vector_lane(pair, scalar) ||
        scalar_bits(scalar->type) > 64) {
        propose(p, scalar->type == TYPE_I1 ? term_eq(t, scalar->number, scalar->start) : TERM_TRUE);
        return;
    }
    if (scalar->step && term_is(t, scalar->step, 0) != TERM_TRUE)
        propose_no_wrap(p, scalar);
    if (scalar->side == TARGET || (!(guess && guess->copied) && (scalar->step || !guess)))
        propose_range(p, scalar);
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
    const CarriedScalars *scalars = &p->pair->scalars[p->pair->sites[TARGET] ? TARGET : SOURCE];
    for (uint32_t i = 0; i < scalars->count; i++) {
        const CarriedScalar *scalar = scalars->items[i];
        if (scalar->type != term_width(t, bound) ||
            !prover_kinship(p->in->prover, scalar->number, x))
            continue;
        TermOp less = op == T_ULT ? T_ULT : T_SLT;
        propose_bound(p, less, scalar->number, bound, 0);
        propose(p, term_ne(t, scalar->number, bound));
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

static void propose_equations(Proposer *p, const CarriedScalar *scalar)
{
    Terms *t = p->t;
    LoopPair *pair = p->pair;
    Side other = !scalar->side;
    Lane own = {scalar->number, scalar->poison};
    if (type_is_pointer(scalar->type))
        own.bits = term_add(t, object_base(p->in->w, scalar->object), own.bits);
    for (uint32_t i = 0, count = 0; i < pair->surveyed[other].count && count < MAX_EQUATIONS; i++) {
        Lane value = pair->surveyed[other].items[i];
        if (term_width(t, value.bits) != scalar_bits(scalar->type) ||
            !value.object != (!type_is_pointer(scalar->type)) ||
            !is_of_state(p->in, pair, value.bits) || !is_of_state(p->in, pair, value.poison))
            continue;
        Lane source = other == SOURCE ? value : own, target = other == SOURCE ? own : value;
        Term holds = encode_refines(t, (TermScalar){source.bits, source.poison},
                                    (TermScalar){target.bits, target.poison});
        ARENA_PUSH(p->in->arena, &pair->facts, (CandidateFact){holds, source.bits, target.bits});
        count++;
    }
}

static void propose_twins(Proposer *p, const CarriedScalar *scalar)
{
    uint32_t width = scalar_bits(scalar->type);
    for (uint32_t i = 0; i < p->pair->scalars[TARGET].count; i++) {
        const CarriedScalar *other = p->pair->scalars[TARGET].items[i];
        bool is_twin =
            other != scalar && scalar_bits(other->type) >= width && !(scalar->step && other->step);
        for (uint32_t c = 0; c < COLOUR_COUNT; c++)
            is_twin &= !((scalar->colours[c] ^ other->colours[c]) & low_mask(width));
        if (!is_twin)
            continue;
        propose(p, term_eq(p->t, scalar->number, term_extract(p->t, other->number, 0, width)));
        propose(p, term_eq(p->t, other->number,
                           term_sext(p->t, scalar->number, scalar_bits(other->type))));
        propose(p, term_implies(p->t, other->poison, scalar->poison));
    }
}

static bool is_unexplained(const LoopPair *pair, const CarriedScalar *scalar)
{
    Type as;
    if (scalar->step || !scalar->value || !pair->sites[TARGET])
        return false;
    if (scalar->side == TARGET)
        return value_is_used(pair->sites[TARGET]->frame->f, scalar->value) &&
               !is_copied(pair, scalar, &as) && !is_vector_lane(pair, scalar);
    return !scalar->guesses.count || !scalar->guesses.items[0].copied;
}

void propose_facts(Induction *in, LoopPair *pair)
{
    Arena arena = {0};
    Proposer p = {in, in->t, pair, {&arena}, {&arena}, {&arena}};
    CarriedScalars all = {0};
    pair->facts.count = 0;
    for (Side side = SIDE_COUNT; side-- > SOURCE;)
        for (uint32_t i = 0; i < pair->scalars[side].count; i++) {
            CarriedScalar *scalar = pair->scalars[side].items[i];
            idmap_put(&p.first, scalar->number, scalar->start);
            if (scalar->step)
                idmap_put(&p.earlier, scalar->number,
                          term_sub(in->t, scalar->number, scalar->step));
            ARENA_PUSH(&arena, &all, scalar);
        }
    Side leader = pair->sites[TARGET] ? TARGET : SOURCE;
    for (uint32_t i = pair->surveyed[leader].count, tests = 0; i-- > 0 && tests < MAX_TESTS;)
        if (term_width(in->t, pair->surveyed[leader].items[i].bits) == 1)
            tests += propose_from_test(&p, pair->surveyed[leader].items[i].bits);
    for (uint32_t i = 0; i < all.count; i++)
        propose_about_scalar(&p, all.items[i]);
    for (uint32_t i = 0; i < pair->scalars[TARGET].count; i++)
        if (!is_vector_lane(pair, all.items[i]))
            propose_twins(&p, all.items[i]);
    for (uint32_t i = 0; i < all.count; i++)
        if (is_unexplained(pair, all.items[i]))
            propose_equations(&p, all.items[i]);
    arena_free(&arena);
}
