/* The meaning of the integer operations, on one lane of any width.
 *
 * `compute` states it for defined operands. Undef is layered on top: an operand with undef bits
 * stands for a set of values, and whether any of them gives poison or traps shows at the set's
 * extremes, because every such condition is monotonic in the signed or the unsigned order. */
#include "reference-interp/machine/machine.h"

typedef struct Computed {
    WideInt bits;
    bool overflow;
    bool poison;
    const char *trap;
} Computed;

typedef struct Wrapped {
    WideInt bits;
    bool unsigned_wrap;
    bool signed_wrap;
} Wrapped;

static bool is_negative(WideInt a, uint32_t width)
{
    return wideint_bit(a, width - 1);
}

static WideInt signed_limit(bool negative, uint32_t width)
{
    return negative ? wideint_single_bit(width - 1) : wideint_ones(width - 1);
}

static WideInt with_sign(WideInt magnitude, bool negative)
{
    return negative ? wideint_negate(magnitude) : magnitude;
}

static Wrapped add(WideInt a, WideInt b, uint32_t width)
{
    WideInt sum = wideint_truncate(wideint_add(a, b), width);
    bool sign = is_negative(a, width);
    return (Wrapped){sum, wideint_below(sum, a),
                     sign == is_negative(b, width) && sign != is_negative(sum, width)};
}

static Wrapped subtract(WideInt a, WideInt b, uint32_t width)
{
    WideInt difference = wideint_truncate(wideint_subtract(a, b), width);
    return (Wrapped){difference, wideint_below(a, b),
                     wideint_less(a, b, width) != is_negative(difference, width)};
}

static Wrapped multiply(WideInt a, WideInt b, uint32_t width)
{
    bool huge, huge_magnitude;
    WideInt product = wideint_multiply(a, b, &huge);
    WideInt magnitude =
        wideint_multiply(wideint_magnitude(a, width), wideint_magnitude(b, width), &huge_magnitude);
    WideInt limit = signed_limit(is_negative(a, width) != is_negative(b, width), width);
    return (Wrapped){product, huge || wideint_length(product) > width,
                     huge_magnitude || wideint_below(limit, magnitude)};
}

static WideInt shift_right_signed(WideInt a, uint32_t count, uint32_t width)
{
    return wideint_truncate(wideint_sign_extend(wideint_shift_right(a, count), width - count),
                            width);
}

static Wrapped shift_left(WideInt a, uint32_t count, uint32_t width)
{
    WideInt shifted = wideint_truncate(wideint_shift_left(a, count), width);
    return (Wrapped){shifted, !wideint_equal(wideint_shift_right(shifted, count), a),
                     !wideint_equal(shift_right_signed(shifted, count, width), a)};
}

static Computed plain(WideInt bits)
{
    return (Computed){.bits = bits};
}

static Computed poison_if(bool condition, WideInt bits)
{
    return (Computed){.bits = bits, .poison = condition};
}

static Computed checked(Wrapped result, Flags flags)
{
    return poison_if((flags & FLAG_NUW && result.unsigned_wrap) ||
                         (flags & FLAG_NSW && result.signed_wrap),
                     result.bits);
}

static Computed with_overflow(Wrapped result, bool is_signed)
{
    return (Computed){result.bits, is_signed ? result.signed_wrap : result.unsigned_wrap};
}

static Computed saturate_unsigned(Wrapped result, WideInt limit)
{
    return plain(result.unsigned_wrap ? limit : result.bits);
}

/* In each operation that saturates, overflow runs in the direction of the first operand. */
static Computed saturate_signed(Wrapped result, WideInt first, uint32_t width)
{
    return plain(result.signed_wrap ? signed_limit(is_negative(first, width), width) : result.bits);
}

static Computed divide(Op op, Flags flags, WideInt a, WideInt b, uint32_t width)
{
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    if (wideint_is_zero(b))
        return (Computed){.trap = "division by zero"};
    if (is_signed && wideint_equal(a, signed_limit(true, width)) &&
        wideint_equal(b, wideint_ones(width)))
        return (Computed){.trap = "signed division overflows"};
    bool negative_a = is_signed && is_negative(a, width);
    bool negative_b = is_signed && is_negative(b, width);
    WideInt remainder;
    WideInt quotient = wideint_divide(is_signed ? wideint_magnitude(a, width) : a,
                                      is_signed ? wideint_magnitude(b, width) : b, &remainder);
    if (op == OP_UREM || op == OP_SREM)
        return plain(with_sign(remainder, negative_a));
    return poison_if(flags & FLAG_EXACT && !wideint_is_zero(remainder),
                     with_sign(quotient, negative_a != negative_b));
}

static Computed shift(Op op, Flags flags, WideInt a, WideInt amount, uint32_t width)
{
    if (wideint_saturate(amount) >= width)
        return (Computed){.poison = true};
    uint32_t count = (uint32_t)amount.words[0];
    bool inexact = flags & FLAG_EXACT && wideint_trailing_zeros(a) < count;
    switch (op) {
    case OP_LSHR: return poison_if(inexact, wideint_shift_right(a, count));
    case OP_ASHR: return poison_if(inexact, shift_right_signed(a, count, width));
    case OP_USHL_SAT: return saturate_unsigned(shift_left(a, count, width), wideint_ones(width));
    case OP_SSHL_SAT: return saturate_signed(shift_left(a, count, width), a, width);
    default: return checked(shift_left(a, count, width), flags);
    }
}

static WideInt funnel(Op op, WideInt high, WideInt low, WideInt amount, uint32_t width)
{
    WideInt remainder;
    wideint_divide(amount, wideint(width), &remainder);
    uint32_t count = (uint32_t)remainder.words[0];
    uint32_t left = op == OP_FSHL ? count : width - count;
    return wideint_or(wideint_shift_left(high, left), wideint_shift_right(low, width - left));
}

static WideInt reverse(WideInt a, uint32_t width, uint32_t unit)
{
    WideInt reversed = {{0}};
    for (uint32_t from = 0; from < width; from += unit) {
        uint32_t to = width - unit - from;
        reversed.words[to / 64] |= ((a.words[from / 64] >> from % 64) & low_mask(unit)) << to % 64;
    }
    return reversed;
}

static bool holds(Predicate predicate, WideInt a, WideInt b, uint32_t width)
{
    switch (predicate) {
    case PRED_EQ: return wideint_equal(a, b);
    case PRED_NE: return !wideint_equal(a, b);
    case PRED_ULT: return wideint_below(a, b);
    case PRED_UGT: return wideint_below(b, a);
    case PRED_ULE: return !wideint_below(b, a);
    case PRED_UGE: return !wideint_below(a, b);
    case PRED_SLT: return wideint_less(a, b, width);
    case PRED_SGT: return wideint_less(b, a, width);
    case PRED_SLE: return !wideint_less(b, a, width);
    default: return !wideint_less(a, b, width);
    }
}

static WideInt three_way(bool less, bool greater)
{
    return less ? wideint_ones(MAX_INT_BITS) : wideint(greater);
}

static Wrapped narrow(WideInt a, uint32_t from, uint32_t to)
{
    WideInt low = wideint_truncate(a, to);
    return (Wrapped){low, !wideint_equal(low, a),
                     !wideint_equal(wideint_sign_extend(low, to), wideint_sign_extend(a, from))};
}

/* The bits may run past the result's width. */
static Computed compute(const Operation *operation, Flags flags, WideInt a, WideInt b, WideInt c)
{
    Op op = operation->op;
    uint32_t width = scalar_bits(operation->operands[0].type);
    bool edge = flags & FLAG_EDGE_POISON;
    switch (op) {
    case OP_ADD: return checked(add(a, b, width), flags);
    case OP_SUB: return checked(subtract(a, b, width), flags);
    case OP_MUL: return checked(multiply(a, b, width), flags);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return divide(op, flags, a, b, width);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_SSHL_SAT:
    case OP_USHL_SAT: return shift(op, flags, a, b, width);
    case OP_AND: return plain(wideint_and(a, b));
    case OP_OR:
        return poison_if(flags & FLAG_DISJOINT && !wideint_is_zero(wideint_and(a, b)),
                         wideint_or(a, b));
    case OP_XOR: return plain(wideint_xor(a, b));
    case OP_SMIN: return plain(wideint_less(a, b, width) ? a : b);
    case OP_SMAX: return plain(wideint_less(a, b, width) ? b : a);
    case OP_UMIN: return plain(wideint_below(a, b) ? a : b);
    case OP_UMAX: return plain(wideint_below(a, b) ? b : a);
    case OP_SADD_SAT: return saturate_signed(add(a, b, width), a, width);
    case OP_SSUB_SAT: return saturate_signed(subtract(a, b, width), a, width);
    case OP_UADD_SAT: return saturate_unsigned(add(a, b, width), wideint_ones(width));
    case OP_USUB_SAT: return saturate_unsigned(subtract(a, b, width), wideint(0));
    case OP_ABS:
        return poison_if(edge && wideint_equal(a, signed_limit(true, width)),
                         wideint_magnitude(a, width));
    case OP_CTLZ: return poison_if(edge && wideint_is_zero(a), wideint(width - wideint_length(a)));
    case OP_CTTZ:
        return poison_if(edge && wideint_is_zero(a),
                         wideint(MIN(width, wideint_trailing_zeros(a))));
    case OP_CTPOP: return plain(wideint(wideint_count_ones(a)));
    case OP_BSWAP: return plain(reverse(a, width, 8));
    case OP_BITREVERSE: return plain(reverse(a, width, 1));
    case OP_FSHL:
    case OP_FSHR: return plain(funnel(op, a, b, c, width));
    case OP_SCMP: return plain(three_way(wideint_less(a, b, width), wideint_less(b, a, width)));
    case OP_UCMP: return plain(three_way(wideint_below(a, b), wideint_below(b, a)));
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW: return with_overflow(add(a, b, width), op == OP_SADD_OVERFLOW);
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW: return with_overflow(subtract(a, b, width), op == OP_SSUB_OVERFLOW);
    case OP_SMUL_OVERFLOW:
    case OP_UMUL_OVERFLOW: return with_overflow(multiply(a, b, width), op == OP_SMUL_OVERFLOW);
    case OP_ICMP:
        return poison_if(flags & FLAG_SAMESIGN && is_negative(a, width) != is_negative(b, width),
                         wideint(holds(operation->predicate, a, b, width)));
    case OP_TRUNC: return checked(narrow(a, width, scalar_bits(operation->result)), flags);
    case OP_ZEXT: return poison_if(flags & FLAG_NNEG && is_negative(a, width), a);
    case OP_SEXT: return plain(wideint_sign_extend(a, width));
    default: internal_error("%s is no integer operation", op_table[op].text);
    }
}

/* Undef */

enum { EXTREME_COUNT = 4 };

static WideInt greatest(const Scalar *x)
{
    return wideint_or(x->bits, x->undef);
}

/* The least and greatest values of `x`, unsigned and then signed. */
static WideInt extreme(const Scalar *x, uint32_t which)
{
    WideInt value = which & 1 ? greatest(x) : x->bits;
    if (which < 2 || wideint_is_zero(x->undef))
        return value;
    return wideint_xor(value, wideint_and(x->undef, wideint_single_bit(scalar_bits(x->type) - 1)));
}

/* `bits` has those that differ between extremes. */
static Computed compute_extremes(const Operation *operation, WideInt first)
{
    const Scalar *x = operation->operands;
    Computed all = {0};
    for (uint32_t i = 0; i < EXTREME_COUNT * EXTREME_COUNT; i++) {
        Computed one = compute(operation, operation->flags, extreme(&x[0], i / EXTREME_COUNT),
                               extreme(&x[1], i % EXTREME_COUNT), x[2].bits);
        all.bits = wideint_or(all.bits, wideint_xor(one.bits, first));
        all.poison |= one.poison;
        all.trap = one.trap ? one.trap : all.trap;
    }
    /* Divisibility is the one condition that is not monotonic. */
    all.poison |= op_has(operation->op, TRAIT_MAY_TRAP) && operation->flags & FLAG_EXACT;
    return all;
}

/* For an operation that only moves and masks bits: where the undef ones end up. */
static bool trace_undef(const Operation *operation, WideInt *undef)
{
    const Scalar *a = &operation->operands[0], *b = a + 1, *c = a + 2;
    WideInt either = wideint_or(a->undef, b->undef);
    switch (operation->op) {
    case OP_AND: *undef = wideint_and(either, wideint_and(greatest(a), greatest(b))); return true;
    case OP_OR: *undef = wideint_without(either, wideint_or(a->bits, b->bits)); return true;
    case OP_XOR: *undef = either; return true;
    case OP_ICMP:
        *undef = wideint(wideint_is_zero(wideint_without(wideint_xor(a->bits, b->bits), either)));
        return predicate_is_equality(operation->predicate);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_BSWAP:
    case OP_BITREVERSE:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
        *undef = compute(operation, 0, a->undef, b->bits, c->bits).bits;
        return wideint_is_zero(b->undef);
    case OP_FSHL:
    case OP_FSHR:
        *undef = compute(operation, 0, a->undef, b->undef, c->bits).bits;
        return wideint_is_zero(c->undef);
    default: return false;
    }
}

/* A bit of a sum is fixed if both addends' are, and the least and the greatest carry agree. */
static WideInt undef_of_sum(const Scalar *a, const Scalar *b, bool subtracts)
{
    WideInt least =
        subtracts ? wideint_subtract(a->bits, greatest(b)) : wideint_add(a->bits, b->bits);
    WideInt most =
        subtracts ? wideint_subtract(greatest(a), b->bits) : wideint_add(greatest(a), greatest(b));
    return wideint_or(wideint_xor(least, most), wideint_or(a->undef, b->undef));
}

static WideInt undef_of_product(const Scalar *a, const Scalar *b)
{
    uint32_t from_a = wideint_trailing_zeros(a->undef) + wideint_trailing_zeros(greatest(b));
    uint32_t from_b = wideint_trailing_zeros(b->undef) + wideint_trailing_zeros(greatest(a));
    uint32_t length = wideint_length(greatest(a)) + wideint_length(greatest(b));
    return wideint_without(wideint_ones(MIN(length, MAX_INT_BITS)),
                           wideint_ones(MIN(MIN(from_a, from_b), MAX_INT_BITS)));
}

/* The bits of the result that may vary. `varying` are those that did between extremes. */
static WideInt bound_undef(const Operation *operation, WideInt varying)
{
    const Scalar *a = &operation->operands[0], *b = a + 1;
    WideInt either = wideint_or(a->undef, b->undef);
    WideInt differing = wideint_xor(a->bits, b->bits);
    switch (operation->op) {
    case OP_ADD:
    case OP_SUB: return undef_of_sum(a, b, operation->op == OP_SUB);
    case OP_MUL: return undef_of_product(a, b);
    case OP_UDIV:
    case OP_LSHR: return wideint_ones(wideint_length(greatest(a)));
    case OP_UREM:
        return wideint_ones(MIN(wideint_length(greatest(a)),
                                wideint_length(wideint_subtract(greatest(b), wideint(1)))));
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return wideint_or(either, differing);
    case OP_ICMP: return varying;
    default: return wideint_ones(MAX_INT_BITS);
    }
}

/* Copies of an undef sign bit vary together, which a mask cannot say. */
static bool spreads_undef_sign(const Operation *operation)
{
    const Scalar *a = &operation->operands[0];
    return (operation->op == OP_SEXT || operation->op == OP_ASHR) &&
           is_negative(a->undef, scalar_bits(a->type));
}

static bool deliver(Interp *interp, const Operation *operation, Computed computed, WideInt undef,
                    Scalar results[2])
{
    if (computed.trap)
        return machine_undefined(interp, "%s", computed.trap);
    if (computed.poison) {
        results[0] = scalar_poison(operation->result);
        results[1] = scalar_poison(TYPE_I1);
        return true;
    }
    results[0] = scalar_with_undef(scalar_wide(operation->result, computed.bits), undef);
    results[1] =
        wideint_is_zero(undef) ? scalar_of(TYPE_I1, computed.overflow) : scalar_undef(TYPE_I1);
    return true;
}

static bool evaluate_poison(Interp *interp, Operation *operation, Scalar results[2])
{
    Computed computed = {.poison = true};
    Scalar *a = &operation->operands[0], *b = a + 1;
    if (op_has(operation->op, TRAIT_MAY_TRAP)) {
        /* A poison dividend may be the one that overflows. */
        WideInt worst = signed_limit(true, scalar_bits(a->type));
        settle_undef(interp, b, 1);
        const char *by_least = compute(operation, 0, worst, b->bits, wideint(0)).trap;
        const char *by_greatest = compute(operation, 0, worst, greatest(b), wideint(0)).trap;
        computed.trap = b->poison ? "division by poison" : by_least ? by_least : by_greatest;
    }
    return deliver(interp, operation, computed, wideint(0), results);
}

bool integer_evaluate(Interp *interp, Operation *operation, Scalar results[2])
{
    Scalar *x = operation->operands;
    uint32_t undef_operands = 0;
    for (uint32_t i = 0; i < operation->count; i++) {
        if (x[i].poison)
            return evaluate_poison(interp, operation, results);
        undef_operands += !wideint_is_zero(x[i].undef);
    }
    interp->choices.mixed |= undef_operands > 1;

    WideInt undef = {{0}};
    bool traced = undef_operands && trace_undef(operation, &undef);
    bool exact = traced && !operation->flags && !spreads_undef_sign(operation);
    if (undef_operands && !exact && settle_undef(interp, x, operation->count)) {
        undef_operands = 0;
        undef = wideint(0);
    }
    Computed computed = compute(operation, operation->flags, x[0].bits, x[1].bits, x[2].bits);
    if (undef_operands && !exact) {
        Computed extremes = compute_extremes(operation, computed.bits);
        computed.poison = extremes.poison;
        computed.trap = extremes.trap;
        undef = traced ? undef : bound_undef(operation, extremes.bits);
    }
    return deliver(interp, operation, computed, undef, results);
}
