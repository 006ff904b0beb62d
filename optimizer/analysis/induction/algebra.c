/* Arithmetic on descriptions. Every rule here is an identity modulo the width, so none depends on
 * flags or on the trip count. */
#include "optimizer/analysis/induction/internal.h"

static bool same_description(const Induction *a, const Induction *b)
{
    return a->kind == b->kind && a->type == b->type && a->op == b->op && a->start == b->start &&
           a->step == b->step && a->growth == b->growth && a->offset == b->offset &&
           a->rest == b->rest;
}

static bool is_complete(const Induction *x)
{
    switch (x->kind) {
    case INDUCTION_INVARIANT:
    case INDUCTION_PERIODIC: return x->start;
    case INDUCTION_LINEAR: return x->start && x->step;
    case INDUCTION_NARROW: return x->rest;
    case INDUCTION_POLYNOMIAL: return x->start && x->step && x->growth;
    case INDUCTION_GEOMETRIC: return x->start && x->step && x->offset;
    case INDUCTION_WRAP: return x->start && x->rest;
    }
    return false;
}

const Induction *induction_intern(Inductions *inductions, Induction x)
{
    x.length = x.rest ? x.rest->length + 1 : 1;
    if (!is_complete(&x) || x.length > MAX_INDUCTION_CHAIN)
        return NULL;
    if (x.start)
        x.type = scev_type(&inductions->pool, x.start);
    uint64_t hash = hash_mix(hash_mix(x.kind | (uint64_t)x.start << 32, x.step),
                             (uintptr_t)x.rest ^ x.growth ^ (uint64_t)x.offset << 32);
    IDMAP_EACH (id, &inductions->description_index, hash)
        if (same_description(inductions->descriptions.items[id - 1], &x))
            return inductions->descriptions.items[id - 1];
    ARENA_PUSH(inductions->arena, &inductions->descriptions,
               arena_copy(inductions->arena, &x, sizeof x));
    idmap_add(&inductions->description_index, hash, inductions->descriptions.count);
    return VEC_LAST(&inductions->descriptions);
}

const Induction *induction_invariant(Inductions *inductions, Scev value)
{
    while (inductions->invariants.count <= value)
        ARENA_PUSH(inductions->arena, &inductions->invariants, NULL);
    if (value && !inductions->invariants.items[value]) {
        Induction x = {INDUCTION_INVARIANT, scev_type(&inductions->pool, value), .start = value,
                       .length = 1};
        inductions->invariants.items[value] = arena_copy(inductions->arena, &x, sizeof x);
    }
    return inductions->invariants.items[value];
}

const Induction *induction_linear(Inductions *inductions, Scev start, Scev step)
{
    if (scev_is_zero(&inductions->pool, step))
        return induction_invariant(inductions, start);
    return induction_intern(inductions,
                            (Induction){.kind = INDUCTION_LINEAR, .start = start, .step = step});
}

/* Rebuilds a linear or polynomial description whose terms have changed. */
static const Induction *progression(Inductions *inductions, Induction x)
{
    if (x.kind == INDUCTION_LINEAR || scev_is_zero(&inductions->pool, x.growth))
        return induction_linear(inductions, x.start, x.step);
    return induction_intern(inductions, x);
}

const Induction *induction_wrap(Inductions *inductions, Scev first, const Induction *rest)
{
    int64_t step, distance;
    if (!rest || (rest->kind == INDUCTION_INVARIANT && rest->start == first))
        return rest;
    /* A counter that trails another by one iteration is itself linear. */
    if (rest->kind == INDUCTION_LINEAR && scev_is_constant(&inductions->pool, rest->step, &step) &&
        scev_distance(&inductions->pool, first, rest->start, &distance) && distance == step)
        return induction_linear(inductions, first, rest->step);
    return induction_intern(inductions,
                            (Induction){.kind = INDUCTION_WRAP, .start = first, .rest = rest});
}

const Induction *induction_periodic(Inductions *inductions, const Scev *values, uint32_t count)
{
    const Induction *chain = NULL;
    for (uint32_t i = count; i-- > 0;) {
        chain = induction_intern(
            inductions, (Induction){.kind = INDUCTION_PERIODIC, .start = values[i], .rest = chain});
        if (!chain)
            return NULL;
    }
    return chain;
}

static uint32_t periodic_values(const Induction *x, Scev *values)
{
    uint32_t count = 0;
    for (; x; x = x->rest)
        values[count++] = x->start;
    return count;
}

/* `x op c`, or `c op x`, for an invariant `c`. */
typedef struct Partial {
    Op op;
    Scev c;
    bool c_first;
} Partial;

static Scev apply(Scevs *pool, Partial partial, Scev x)
{
    return partial.c_first ? scev_binary(pool, partial.op, partial.c, x)
                           : scev_binary(pool, partial.op, x, partial.c);
}

/* What the operation does to the difference between two values, if it is affine. */
static Scev apply_to_difference(Scevs *pool, Partial partial, Scev difference)
{
    int64_t amount;
    switch (partial.op) {
    case OP_ADD: return difference;
    case OP_SUB: return partial.c_first ? scev_scale(pool, difference, UINT64_MAX) : difference;
    case OP_MUL: return apply(pool, partial, difference);
    case OP_SHL:
        if (partial.c_first || !scev_is_constant(pool, partial.c, &amount))
            return NO_SCEV;
        return apply(pool, partial, difference);
    case OP_XOR:
        if (!scev_is_constant(pool, partial.c, &amount) || amount != -1)
            return NO_SCEV;
        return scev_scale(pool, difference, UINT64_MAX);
    default: return NO_SCEV;
    }
}

static const Induction *apply_to_geometric(Inductions *inductions, Partial partial, Induction x)
{
    Scevs *pool = &inductions->pool;
    Scev start = apply_to_difference(pool, partial, x.start);
    bool only_moves = partial.op == OP_ADD || (partial.op == OP_SUB && !partial.c_first);
    if ((x.op != OP_MUL && !only_moves) || scev_type(pool, partial.c) == TYPE_PTR)
        return NULL;
    x.start = start;
    x.offset = apply(pool, partial, x.offset);
    return induction_intern(inductions, x);
}

static const Induction *apply_to_description(Inductions *inductions, Partial partial,
                                             const Induction *x)
{
    Scevs *pool = &inductions->pool;
    Scev values[MAX_INDUCTION_CHAIN];
    Induction result = *x;
    switch (x->kind) {
    case INDUCTION_INVARIANT:
        return induction_invariant(inductions, apply(pool, partial, x->start));
    case INDUCTION_LINEAR:
    case INDUCTION_POLYNOMIAL:
        result.step = apply_to_difference(pool, partial, x->step);
        if (!result.step)
            return NULL;
        result.start = apply(pool, partial, x->start);
        result.growth = apply_to_difference(pool, partial, x->growth);
        return progression(inductions, result);
    case INDUCTION_GEOMETRIC: return apply_to_geometric(inductions, partial, result);
    case INDUCTION_WRAP:
        return induction_wrap(inductions, apply(pool, partial, x->start),
                              apply_to_description(inductions, partial, x->rest));
    case INDUCTION_PERIODIC:
        for (uint32_t i = periodic_values(x, values); i-- > 0;)
            values[i] = apply(pool, partial, values[i]);
        return induction_periodic(inductions, values, x->length);
    case INDUCTION_NARROW: return NULL;
    }
    return NULL;
}

const Induction *induction_binary(Inductions *inductions, Op op, const Induction *x,
                                  const Induction *y)
{
    if (!x || !y)
        return NULL;
    if (y->kind == INDUCTION_INVARIANT)
        return apply_to_description(inductions, (Partial){op, y->start, false}, x);
    if (x->kind == INDUCTION_INVARIANT)
        return apply_to_description(inductions, (Partial){op, x->start, true}, y);
    if (x->kind != y->kind || (op != OP_ADD && op != OP_SUB) ||
        (x->kind != INDUCTION_LINEAR && x->kind != INDUCTION_POLYNOMIAL))
        return NULL;
    Scevs *pool = &inductions->pool;
    Induction result = *x;
    result.start = scev_binary(pool, op, x->start, y->start);
    result.step = scev_binary(pool, op, x->step, y->step);
    result.growth = scev_binary(pool, op, x->growth, y->growth);
    return progression(inductions, result);
}

static const Induction *narrow(Inductions *inductions, Type to, const Induction *linear, Op op)
{
    return induction_intern(
        inductions, (Induction){.kind = INDUCTION_NARROW, .type = to, .op = op, .rest = linear});
}

const Induction *induction_resize(Inductions *inductions, Type to, const Induction *x,
                                  bool is_signed)
{
    if (!x || x->type == to)
        return x;
    Scevs *pool = &inductions->pool;
    Scev values[MAX_INDUCTION_CHAIN];
    bool extends = x->type < to;
    Induction result = *x;
    switch (x->kind) {
    case INDUCTION_INVARIANT:
        return induction_invariant(inductions, scev_resize(pool, to, x->start, is_signed));
    case INDUCTION_LINEAR:
    case INDUCTION_POLYNOMIAL:
        if (extends)
            return x->kind == INDUCTION_LINEAR
                       ? narrow(inductions, to, x, is_signed ? OP_SEXT : OP_ZEXT)
                       : NULL;
        result.start = scev_resize(pool, to, x->start, false);
        result.step = scev_resize(pool, to, x->step, false);
        result.growth = scev_resize(pool, to, x->growth, false);
        return progression(inductions, result);
    case INDUCTION_NARROW:
        if (to <= x->rest->type)
            return induction_resize(inductions, to, x->rest, false);
        return extends && x->op == OP_SEXT && !is_signed ? NULL
                                                         : narrow(inductions, to, x->rest, x->op);
    case INDUCTION_WRAP:
        return induction_wrap(inductions, scev_resize(pool, to, x->start, is_signed),
                              induction_resize(inductions, to, x->rest, is_signed));
    case INDUCTION_PERIODIC:
        for (uint32_t i = periodic_values(x, values); i-- > 0;)
            values[i] = scev_resize(pool, to, values[i], is_signed);
        return induction_periodic(inductions, values, x->length);
    case INDUCTION_GEOMETRIC: return NULL;
    }
    return NULL;
}

const Induction *induction_advance(Inductions *inductions, const Induction *x)
{
    if (!x)
        return NULL;
    Scevs *pool = &inductions->pool;
    Scev values[MAX_INDUCTION_CHAIN + 1];
    Induction result = *x;
    switch (x->kind) {
    case INDUCTION_INVARIANT: return x;
    case INDUCTION_WRAP: return x->rest;
    case INDUCTION_PERIODIC:
        values[periodic_values(x, values)] = x->start;
        return induction_periodic(inductions, values + 1, x->length);
    case INDUCTION_POLYNOMIAL:
        result.step = scev_add(pool, x->step, x->growth);
        result.start = scev_add(pool, x->start, x->step);
        break;
    case INDUCTION_LINEAR: result.start = scev_add(pool, x->start, x->step); break;
    case INDUCTION_NARROW: result.rest = induction_advance(inductions, x->rest); break;
    case INDUCTION_GEOMETRIC: result.start = scev_binary(pool, x->op, x->start, x->step); break;
    }
    return induction_intern(inductions, result);
}

/* Closed forms. Here `i` is an i64. */

static Scev word(Scevs *pool, uint64_t bits)
{
    return scev_constant(pool, TYPE_I64, bits);
}

static Scev times(Scevs *pool, Scev x, Scev i)
{
    return scev_binary(pool, OP_MUL, x, scev_resize(pool, scev_type(pool, x), i, false));
}

/* i * (i - 1) / 2, halving the even factor first so that no bit is lost. */
static Scev triangle(Scevs *pool, Scev i)
{
    Scev half = scev_binary(pool, OP_LSHR, i, word(pool, 1));
    Scev odd = scev_binary(pool, OP_OR, scev_add_constant(pool, i, UINT64_MAX), word(pool, 1));
    return scev_binary(pool, OP_MUL, half, odd);
}

static Scev multiply_repeatedly(Scevs *pool, Scev start, Scev ratio, uint64_t count)
{
    for (; count && start; count >>= 1) {
        if (count & 1)
            start = scev_binary(pool, OP_MUL, start, ratio);
        ratio = scev_binary(pool, OP_MUL, ratio, ratio);
    }
    return start;
}

/* Divisors are multiplied together only while they fit: MIN / 2^31 is -1, not MIN / MIN. */
static Scev divide_repeatedly(Scevs *pool, const Induction *x, int64_t ratio, uint64_t count)
{
    uint32_t width = scalar_bits(x->type);
    if (ratio >= -1 && ratio <= 1)
        return NO_SCEV;
    if (count >= width)
        return scev_constant(pool, x->type, 0);
    Scev result = x->start;
    while (count) {
        int64_t divisor = ratio, next;
        while (--count && ratio > 0 && !__builtin_mul_overflow(divisor, ratio, &next) &&
               next == sign_extend((uint64_t)next, width))
            divisor = next;
        result = scev_binary(pool, x->op, result, scev_constant(pool, x->type, (uint64_t)divisor));
    }
    return result;
}

/* For a ratio of 2^shift. The select keeps an oversized shift from being seen. */
static Scev shift_repeatedly(Scevs *pool, const Induction *x, uint32_t shift, Scev i)
{
    uint32_t last = (scalar_bits(x->type) - 1) / shift;
    Scev amount = times(pool, scev_constant(pool, x->type, shift), i);
    Scev shifted = scev_binary(pool, x->op == OP_MUL ? OP_SHL : OP_LSHR, x->start, amount);
    return scev_select(pool, scev_compare(pool, PRED_ULE, i, word(pool, last)), shifted,
                       scev_constant(pool, x->type, 0));
}

static Scev geometric_at(Scevs *pool, const Induction *x, Scev i)
{
    int64_t count, ratio;
    bool known_ratio = scev_is_constant(pool, x->step, &ratio);
    if (scev_is_constant(pool, i, &count)) {
        if (x->op == OP_MUL)
            return multiply_repeatedly(pool, x->start, x->step, (uint64_t)count);
        return known_ratio ? divide_repeatedly(pool, x, ratio, (uint64_t)count) : NO_SCEV;
    }
    if (known_ratio && ratio > 1 && is_power_of_two((uint64_t)ratio) && x->op != OP_SDIV)
        return shift_repeatedly(pool, x, floor_log2((uint64_t)ratio), i);
    return NO_SCEV;
}

static Scev periodic_at(Scevs *pool, const Induction *x, Scev i)
{
    Scev values[MAX_INDUCTION_CHAIN];
    uint32_t period = periodic_values(x, values);
    Scev phase = scev_binary(pool, OP_UREM, i, word(pool, period));
    Scev result = x->start;
    for (uint32_t at = 1; at < period; at++)
        result = scev_select(pool, scev_compare(pool, PRED_EQ, phase, word(pool, at)), values[at],
                             result);
    return result;
}

Scev induction_at(Inductions *inductions, const Induction *x, Scev i)
{
    Scevs *pool = &inductions->pool;
    i = scev_resize(pool, TYPE_I64, i, false);
    if (!x || !i)
        return NO_SCEV;
    switch (x->kind) {
    case INDUCTION_INVARIANT: return x->start;
    case INDUCTION_LINEAR: return scev_add(pool, x->start, times(pool, x->step, i));
    case INDUCTION_NARROW:
        return scev_resize(pool, x->type, induction_at(inductions, x->rest, i), x->op == OP_SEXT);
    case INDUCTION_POLYNOMIAL:
        return scev_add(pool, scev_add(pool, x->start, times(pool, x->step, i)),
                        times(pool, x->growth, triangle(pool, i)));
    case INDUCTION_GEOMETRIC: return scev_add(pool, geometric_at(pool, x, i), x->offset);
    case INDUCTION_WRAP:
        if (scev_is_zero(pool, i))
            return x->start;
        return scev_select(
            pool, scev_compare(pool, PRED_EQ, i, word(pool, 0)), x->start,
            induction_at(inductions, x->rest, scev_add_constant(pool, i, UINT64_MAX)));
    case INDUCTION_PERIODIC: return periodic_at(pool, x, i);
    }
    return NO_SCEV;
}
