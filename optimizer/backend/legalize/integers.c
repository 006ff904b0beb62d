/* Integer intrinsics from plain operations, and narrow operations from wider ones.
 * Everything here holds at every width and lane by lane in vectors. */
#include "optimizer/backend/legalize/lowering.h"

static uint32_t width_of(const Legalizer *z, Value x)
{
    return lane_bits(z, type_of(z, x));
}

static Value most_negative(Legalizer *z, Value like)
{
    return legal_single_bit(z, type_of(z, like), width_of(z, like) - 1);
}

static Value is_negative(Legalizer *z, Value x)
{
    return compare_with(z, PRED_SLT, x, 0);
}

/* -1 where `x` is negative, else 0. Vectors of some lane sizes have no arithmetic shift. */
static Value sign_of(Legalizer *z, Value x)
{
    if (type_is_vector(z->m, type_of(z, x)))
        return cast(z, OP_SEXT, type_of(z, x), is_negative(z, x));
    return binary_with(z, OP_ASHR, x, width_of(z, x) - 1);
}

static Value absolute(Legalizer *z, Value x)
{
    Value sign = sign_of(z, x);
    return binary(z, OP_SUB, binary(z, OP_XOR, x, sign), sign);
}

typedef struct Checked {
    Value result;
    Value overflows;
} Checked;

static Checked checked_signed_sum(Legalizer *z, Op op, Value x, Value y)
{
    Value result = binary(z, op, x, y);
    Value changed = binary(z, OP_XOR, result, x);
    Value could = binary(z, OP_XOR, y, op == OP_ADD ? result : x);
    return (Checked){result, is_negative(z, binary(z, OP_AND, changed, could))};
}

static Checked checked_product_by_widening(Legalizer *z, bool is_signed, Value x, Value y)
{
    Type t = type_of(z, x);
    Type wide = integers_like(z, t, MAX(32, 2u << ceil_log2(width_of(z, x))));
    Value wide_x = resize(z, wide, x, is_signed);
    Value product = binary(z, OP_MUL, wide_x, resize(z, wide, y, is_signed));
    Value result = cast(z, OP_TRUNC, t, product);
    return (Checked){result, compare(z, PRED_NE, product, resize(z, wide, result, is_signed))};
}

/* With no type of twice the width. Unless the leading zeros show an overflow already, the product
 * has at most one bit too many, so (x / 2) * y cannot wrap. */
static Value unsigned_product_overflows(Legalizer *z, Value x, Value y)
{
    Value x_zeros = unary(z, OP_CTLZ, x);
    Value zeros = binary(z, OP_ADD, x_zeros, unary(z, OP_CTLZ, y));
    Value surely = compare_with(z, PRED_ULE, zeros, width_of(z, x) - 2);
    Value half = binary(z, OP_MUL, binary_with(z, OP_LSHR, x, 1), y);
    Value rest = binary(z, OP_AND, negated(z, binary_with(z, OP_AND, x, 1)), y);
    Value carries =
        compare(z, PRED_ULT, binary(z, OP_ADD, binary_with(z, OP_SHL, half, 1), rest), rest);
    Value either = binary(z, OP_OR, surely, carries);
    return binary(z, OP_OR, either, is_negative(z, half));
}

static Checked checked_product(Legalizer *z, bool is_signed, Value x, Value y)
{
    if (width_of(z, x) <= MAX_INT_BITS / 2)
        return checked_product_by_widening(z, is_signed, x, y);
    Value result = binary(z, OP_MUL, x, y);
    if (!is_signed)
        return (Checked){result, unsigned_product_overflows(z, x, y)};
    Value x_size = absolute(z, x), y_size = absolute(z, y);
    Value largest = legal_bits_below(z, type_of(z, x), width_of(z, x) - 1);
    Value limit = binary(z, OP_SUB, largest, sign_of(z, binary(z, OP_XOR, x, y)));
    Value past_limit = compare(z, PRED_UGT, binary(z, OP_MUL, x_size, y_size), limit);
    return (Checked){result,
                     binary(z, OP_OR, past_limit, unsigned_product_overflows(z, x_size, y_size))};
}

static Checked checked(Legalizer *z, Op op, Value x, Value y)
{
    Value result;
    switch (op) {
    case OP_SADD_OVERFLOW: return checked_signed_sum(z, OP_ADD, x, y);
    case OP_SSUB_OVERFLOW: return checked_signed_sum(z, OP_SUB, x, y);
    case OP_UADD_OVERFLOW:
        result = binary(z, OP_ADD, x, y);
        return (Checked){result, compare(z, PRED_ULT, result, x)};
    case OP_USUB_OVERFLOW:
        result = binary(z, OP_SUB, x, y);
        return (Checked){result, compare(z, PRED_ULT, x, y)};
    default: return checked_product(z, op == OP_SMUL_OVERFLOW, x, y);
    }
}

static Value saturated_sum(Legalizer *z, Op checked_op, Value x, Value y)
{
    Checked sum = checked(z, checked_op, x, y);
    Value limit;
    if (checked_op == OP_UADD_OVERFLOW || checked_op == OP_USUB_OVERFLOW)
        limit = number(z, x, checked_op == OP_UADD_OVERFLOW ? -1 : 0);
    else
        limit = binary(z, OP_XOR, sign_of(z, sum.result), most_negative(z, x));
    return choose(z, sum.overflows, limit, sum.result);
}

static Value saturated_shift(Legalizer *z, bool is_signed, Value x, Value count)
{
    Value result = binary(z, OP_SHL, x, count);
    Value fits = compare(z, PRED_EQ, binary(z, is_signed ? OP_ASHR : OP_LSHR, result, count), x);
    Value limit = number(z, x, -1);
    if (is_signed)
        limit = binary(z, OP_XOR, sign_of(z, x),
                       legal_bits_below(z, type_of(z, x), width_of(z, x) - 1));
    return choose(z, fits, result, limit);
}

/* The pattern that keeps the lower `group` bits of every two such groups. */
static int64_t lower_groups(uint32_t group)
{
    return (int64_t)(UINT64_MAX / ((UINT64_C(1) << group) + 1));
}

/* These two need a width of 8, 16, 32 or 64. */
static Value swap_groups(Legalizer *z, Value x, uint32_t from, uint32_t below)
{
    for (uint32_t group = from; group < below; group *= 2) {
        Value up = binary_with(z, OP_SHL, binary_with(z, OP_AND, x, lower_groups(group)), group);
        Value down = binary_with(z, OP_AND, binary_with(z, OP_LSHR, x, group), lower_groups(group));
        x = binary(z, OP_OR, up, down);
    }
    return x;
}

static Value count_ones(Legalizer *z, Value x)
{
    x = binary(z, OP_SUB, x,
               binary_with(z, OP_AND, binary_with(z, OP_LSHR, x, 1), lower_groups(1)));
    Value pairs = binary_with(z, OP_AND, x, lower_groups(2));
    x = binary(z, OP_ADD, pairs,
               binary_with(z, OP_AND, binary_with(z, OP_LSHR, x, 2), lower_groups(2)));
    x = binary_with(z, OP_AND, binary(z, OP_ADD, x, binary_with(z, OP_LSHR, x, 4)),
                    lower_groups(4));
    if (width_of(z, x) == 8)
        return x;
    Value byte_sums = binary_with(z, OP_MUL, x, (int64_t)(UINT64_MAX / UINT8_MAX));
    return binary_with(z, OP_LSHR, byte_sums, width_of(z, x) - 8);
}

static Value count_leading_zeros(Legalizer *z, Value x)
{
    for (uint32_t shift = 1; shift < width_of(z, x); shift *= 2)
        x = binary(z, OP_OR, x, binary_with(z, OP_LSHR, x, shift));
    return unary(z, OP_CTPOP, inverted(z, x));
}

static Value funnel_shift(Legalizer *z, bool left, Value high, Value low, Value amount)
{
    uint32_t width = width_of(z, high);
    if (width == 1)
        return left ? high : low;
    Value constant = value_is_constant(z->f, amount) ? const_splat_element(z->f, amount) : NO_VALUE;
    if (constant != NO_VALUE && width <= WORD_BITS) {
        uint32_t by = (uint32_t)(const_unsigned(z->f, constant) % width);
        if (by == 0)
            return left ? high : low;
        Value upper = binary_with(z, OP_SHL, high, left ? by : width - by);
        return binary(z, OP_OR, upper, binary_with(z, OP_LSHR, low, left ? width - by : by));
    }
    /* The other half moves in two steps, since a shift by the whole width is poison. */
    Value by = is_power_of_two(width) ? binary_with(z, OP_AND, amount, width - 1)
                                      : binary_with(z, OP_UREM, amount, width);
    Value rest = binary(z, OP_SUB, number(z, by, width - 1), by);
    Op toward = left ? OP_SHL : OP_LSHR, away = left ? OP_LSHR : OP_SHL;
    Value kept = binary(z, toward, left ? high : low, by);
    return binary(z, OP_OR, kept,
                  binary(z, away, binary_with(z, away, left ? low : high, 1), rest));
}

static Value three_way(Legalizer *z, Type t, Predicate greater, Value x, Value y)
{
    Value above = cast(z, OP_ZEXT, t, compare(z, greater, x, y));
    return binary(z, OP_SUB, above, cast(z, OP_ZEXT, t, compare(z, greater, y, x)));
}

Value legal_expand_integer(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    Value y = operand_count(f, v) > 1 ? operand(f, v, 1) : NO_VALUE;
    if (op_shape(op) == SHAPE_OVERFLOW) {
        Checked pair = checked(z, op, x, y);
        return legal_join(z, type_of(z, v), (Value[]){pair.result, pair.overflows});
    }
    switch (op) {
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return legal_divide_by_constant(z, v);
    case OP_SMIN: return choose(z, compare(z, PRED_SLT, x, y), x, y);
    case OP_SMAX: return choose(z, compare(z, PRED_SGT, x, y), x, y);
    case OP_UMIN: return choose(z, compare(z, PRED_ULT, x, y), x, y);
    case OP_UMAX: return choose(z, compare(z, PRED_UGT, x, y), x, y);
    case OP_SADD_SAT: return saturated_sum(z, OP_SADD_OVERFLOW, x, y);
    case OP_UADD_SAT: return saturated_sum(z, OP_UADD_OVERFLOW, x, y);
    case OP_SSUB_SAT: return saturated_sum(z, OP_SSUB_OVERFLOW, x, y);
    case OP_USUB_SAT: return saturated_sum(z, OP_USUB_OVERFLOW, x, y);
    case OP_SSHL_SAT:
    case OP_USHL_SAT: return saturated_shift(z, op == OP_SSHL_SAT, x, y);
    case OP_ABS: return absolute(z, x);
    case OP_CTLZ: return count_leading_zeros(z, x);
    case OP_CTTZ: {
        Value below = binary_with(z, OP_ADD, x, -1);
        return unary(z, OP_CTPOP, binary(z, OP_AND, below, inverted(z, x)));
    }
    case OP_CTPOP: return count_ones(z, x);
    case OP_BSWAP: return swap_groups(z, x, 8, width_of(z, x));
    case OP_BITREVERSE: return swap_groups(z, width_of(z, x) > 8 ? unary(z, OP_BSWAP, x) : x, 1, 8);
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(z, op == OP_FSHL, x, y, operand(f, v, 2));
    case OP_SCMP: return three_way(z, type_of(z, v), PRED_SGT, x, y);
    case OP_UCMP: return three_way(z, type_of(z, v), PRED_UGT, x, y);
    default: return NO_VALUE;
    }
}

/* What an operation needs above an operand's own bits. */
typedef enum Padding { PAD_ANYTHING, PAD_ZEROS, PAD_SIGN } Padding;

static Value padded(Legalizer *z, Value x, Type wider, Padding padding)
{
    if (padding == PAD_ANYTHING && legal_form(z->m, type_of(z, x)) == FORM_PADDED)
        return legal_piece(z, x, 0);
    return resize(z, wider, x, padding == PAD_SIGN);
}

static Value promote_binary(Legalizer *z, Value v, Type wider, Padding first, Padding second)
{
    Value x = padded(z, operand(z->f, v, 0), wider, first);
    return binary(z, value_op(z->f, v), x, padded(z, operand(z->f, v, 1), wider, second));
}

static Value promote_unary(Legalizer *z, Value v, Type wider)
{
    Op op = value_op(z->f, v);
    Value x = operand(z->f, v, 0);
    uint32_t width = width_of(z, x), added = lane_bits(z, wider) - width;
    switch (op) {
    case OP_ABS: return unary(z, op, padded(z, x, wider, PAD_SIGN));
    case OP_CTPOP: return unary(z, op, padded(z, x, wider, PAD_ZEROS));
    case OP_CTLZ:
        return binary_with(z, OP_SUB, unary(z, op, padded(z, x, wider, PAD_ZEROS)), added);
    case OP_CTTZ: {
        Value stop = legal_single_bit(z, wider, width);
        return unary(z, op, binary(z, OP_OR, padded(z, x, wider, PAD_ANYTHING), stop));
    }
    default: return binary_with(z, OP_LSHR, unary(z, op, padded(z, x, wider, PAD_ANYTHING)), added);
    }
}

Value legal_promote(Legalizer *z, Value v, Type wider)
{
    Func *f = z->f;
    Value result;
    switch (value_op(f, v)) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR: result = promote_binary(z, v, wider, PAD_ANYTHING, PAD_ANYTHING); break;
    case OP_SHL: result = promote_binary(z, v, wider, PAD_ANYTHING, PAD_ZEROS); break;
    case OP_ASHR: result = promote_binary(z, v, wider, PAD_SIGN, PAD_ZEROS); break;
    case OP_LSHR:
    case OP_UDIV:
    case OP_UREM:
    case OP_UMIN:
    case OP_UMAX: result = promote_binary(z, v, wider, PAD_ZEROS, PAD_ZEROS); break;
    case OP_SDIV:
    case OP_SREM:
    case OP_SMIN:
    case OP_SMAX: result = promote_binary(z, v, wider, PAD_SIGN, PAD_SIGN); break;
    case OP_ICMP: {
        Predicate predicate = (Predicate)inst_at(f, v)->predicate;
        Value x = resize(z, wider, operand(f, v, 0), predicate_is_signed(predicate));
        Value y = resize(z, wider, operand(f, v, 1), predicate_is_signed(predicate));
        return compare(z, predicate, x, y);
    }
    default:
        if (op_shape(value_op(f, v)) != SHAPE_INT_UNARY)
            return NO_VALUE;
        result = promote_unary(z, v, wider);
    }
    return cast(z, OP_TRUNC, type_of(z, v), result);
}
