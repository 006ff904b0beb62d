/* Integer arithmetic in the host's 128 bits, masked to the width. A no-wrap flag is tested by
 * doing the operation exactly and asking whether the result fits. */
#include "optimizer/analysis/arithmetic.h"

Uint128 arith_read(const Func *f, Value constant)
{
    if (scalar_bits(value_type(f, constant)) <= 64)
        return const_unsigned(f, constant);
    WideInt wide = const_words(f, constant);
    return (Uint128)wide.words[1] << 64 | wide.words[0];
}

Value arith_constant(Func *f, Type type, Uint128 bits)
{
    if (scalar_bits(type) <= 64)
        return const_bits(f, type, (uint64_t)bits);
    return const_wide(f, type, (WideInt){{(uint64_t)bits, (uint64_t)(bits >> 64)}});
}

Op overflow_arithmetic(Op op)
{
    switch (op) {
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW: return OP_ADD;
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW: return OP_SUB;
    default: return OP_MUL;
    }
}

Flags overflow_flag(Op op)
{
    bool is_signed = op == OP_SADD_OVERFLOW || op == OP_SSUB_OVERFLOW || op == OP_SMUL_OVERFLOW;
    return is_signed ? FLAG_NSW : FLAG_NUW;
}

static Uint128 sign_bit(uint32_t width)
{
    return (Uint128)1 << (width - 1);
}

static bool wraps_unsigned(Op op, uint32_t width, Uint128 x, Uint128 y)
{
    switch (op) {
    case OP_ADD: return y > arith_mask(width) - x;
    case OP_SUB: return y > x;
    case OP_MUL: return x != 0 && y > arith_mask(width) / x;
    default: return ((x << y) & arith_mask(width)) >> y != x;
    }
}

static Uint128 magnitude(Uint128 x, uint32_t width)
{
    return x & sign_bit(width) ? -x & arith_mask(width) : x;
}

static bool wraps_signed(Op op, uint32_t width, Uint128 x, Uint128 y)
{
    Uint128 sign = sign_bit(width);
    switch (op) {
    case OP_ADD: return ((x + y) ^ x) & ((x + y) ^ y) & sign;
    case OP_SUB: return (x ^ y) & ((x - y) ^ x) & sign;
    case OP_MUL: {
        Uint128 limit = (x ^ y) & sign ? sign : sign - 1;
        return x != 0 && magnitude(y, width) > limit / magnitude(x, width);
    }
    default: return arith_signed(x << y, width) >> y != arith_signed(x, width);
    }
}

static Uint128 wrapping(Op op, Uint128 x, Uint128 y)
{
    return op == OP_ADD ? x + y : op == OP_SUB ? x - y : op == OP_MUL ? x * y : x << y;
}

static Uint128 saturate_unsigned(Op op, uint32_t width, Uint128 x, Uint128 y)
{
    if (!wraps_unsigned(op, width, x, y))
        return wrapping(op, x, y);
    return op == OP_SUB ? 0 : arith_mask(width);
}

/* A sum, a difference or a shift always overflows away from zero on the side of `x`. */
static Uint128 saturate_signed(Op op, uint32_t width, Uint128 x, Uint128 y)
{
    if (!wraps_signed(op, width, x, y))
        return wrapping(op, x, y);
    return x & sign_bit(width) ? sign_bit(width) : sign_bit(width) - 1;
}

static uint32_t count_ones(Uint128 x)
{
    return (uint32_t)(__builtin_popcountll((uint64_t)x) +
                      __builtin_popcountll((uint64_t)(x >> 64)));
}

static uint32_t significant_bits(Uint128 x)
{
    if (x >> 64)
        return 65 + floor_log2((uint64_t)(x >> 64));
    return x ? 1 + floor_log2((uint64_t)x) : 0;
}

static Uint128 reverse_groups(Uint128 x, uint32_t width, uint32_t group)
{
    Uint128 reversed = 0;
    for (uint32_t done = 0; done < width; done += group)
        reversed = reversed << group | ((x >> done) & arith_mask(group));
    return reversed;
}

static Uint128 funnel_shift(Op op, uint32_t width, Uint128 high, Uint128 low, Uint128 amount)
{
    uint32_t shift = (uint32_t)(amount % width);
    if (shift == 0)
        return op == OP_FSHL ? high : low;
    uint32_t left = op == OP_FSHL ? shift : width - shift;
    return high << left | low >> (width - left);
}

static Computed check_operands(Op op, Flags flags, uint32_t width, Uint128 x, Uint128 y)
{
    if (op_has(op, TRAIT_MAY_TRAP)) {
        bool is_signed = op == OP_SDIV || op == OP_SREM;
        if (y == 0 || (is_signed && x == sign_bit(width) && y == arith_mask(width)))
            return COMPUTED_UNDEFINED;
    }
    if (op_has(op, TRAIT_MAY_POISON) && y >= width)
        return COMPUTED_POISON;
    bool broken = ((flags & FLAG_NUW) && wraps_unsigned(op, width, x, y)) ||
                  ((flags & FLAG_NSW) && wraps_signed(op, width, x, y)) ||
                  ((flags & FLAG_DISJOINT) && (x & y)) ||
                  ((flags & FLAG_EDGE_POISON) && x == (op == OP_ABS ? sign_bit(width) : 0));
    if (flags & FLAG_EXACT)
        broken = op == OP_UDIV   ? x % y != 0
                 : op == OP_SDIV ? magnitude(x, width) % magnitude(y, width) != 0
                                 : x >> y << y != x;
    return broken ? COMPUTED_POISON : COMPUTED_VALUE;
}

static Uint128 compute_unmasked(Op op, uint32_t width, Uint128 x, Uint128 y, Uint128 z)
{
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL: return wrapping(op, x, y);
    case OP_UDIV: return x / y;
    case OP_UREM: return x % y;
    case OP_SDIV: return (Uint128)(arith_signed(x, width) / arith_signed(y, width));
    case OP_SREM: return (Uint128)(arith_signed(x, width) % arith_signed(y, width));
    case OP_LSHR: return x >> y;
    case OP_ASHR: return (Uint128)(arith_signed(x, width) >> y);
    case OP_AND: return x & y;
    case OP_OR: return x | y;
    case OP_XOR: return x ^ y;
    case OP_SMIN: return arith_compare(PRED_SLT, width, x, y) ? x : y;
    case OP_SMAX: return arith_compare(PRED_SGT, width, x, y) ? x : y;
    case OP_UMIN: return MIN(x, y);
    case OP_UMAX: return MAX(x, y);
    case OP_SADD_SAT: return saturate_signed(OP_ADD, width, x, y);
    case OP_SSUB_SAT: return saturate_signed(OP_SUB, width, x, y);
    case OP_SSHL_SAT: return saturate_signed(OP_SHL, width, x, y);
    case OP_UADD_SAT: return saturate_unsigned(OP_ADD, width, x, y);
    case OP_USUB_SAT: return saturate_unsigned(OP_SUB, width, x, y);
    case OP_USHL_SAT: return saturate_unsigned(OP_SHL, width, x, y);
    case OP_ABS: return magnitude(x, width);
    case OP_CTLZ: return width - significant_bits(x);
    case OP_CTTZ: return count_ones(~x & (x - 1) & arith_mask(width));
    case OP_CTPOP: return count_ones(x);
    case OP_BSWAP: return reverse_groups(x, width, 8);
    case OP_BITREVERSE: return reverse_groups(x, width, 1);
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(op, width, x, y, z);
    default: internal_error("%s is no integer operation", op_table[op].text);
    }
}

Computed arith_compute(Op op, Flags flags, uint32_t width, const Uint128 *operands, Uint128 *result)
{
    Shape shape = op_shape(op);
    Uint128 y = shape == SHAPE_INT_UNARY ? 0 : operands[1];
    Uint128 z = shape == SHAPE_INT_TERNARY ? operands[2] : 0;
    Computed computed = check_operands(op, flags, width, operands[0], y);
    if (computed == COMPUTED_VALUE)
        *result = compute_unmasked(op, width, operands[0], y, z) & arith_mask(width);
    return computed;
}

Computed arith_resize(Op op, Flags flags, uint32_t from, uint32_t to, Uint128 x, Uint128 *result)
{
    *result = (op == OP_SEXT ? (Uint128)arith_signed(x, from) : x) & arith_mask(to);
    bool broken = ((flags & FLAG_NNEG) && (x & sign_bit(from))) ||
                  ((flags & FLAG_NUW) && *result != x) ||
                  ((flags & FLAG_NSW) && arith_signed(*result, to) != arith_signed(x, from));
    return broken ? COMPUTED_POISON : COMPUTED_VALUE;
}

bool arith_compare(Predicate predicate, uint32_t width, Uint128 x, Uint128 y)
{
    if (predicate_is_signed(predicate)) {
        x ^= sign_bit(width);
        y ^= sign_bit(width);
    }
    switch (predicate) {
    case PRED_EQ: return x == y;
    case PRED_NE: return x != y;
    case PRED_UGT:
    case PRED_SGT: return x > y;
    case PRED_UGE:
    case PRED_SGE: return x >= y;
    case PRED_ULT:
    case PRED_SLT: return x < y;
    default: return x <= y;
    }
}
