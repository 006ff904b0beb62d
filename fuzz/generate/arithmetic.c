/* Integer and float operations. Where nothing may be risked, the operands are shaped so that the
 * operation is defined and its flags hold. */
#include "fuzz/generate/generator.h"

static Value divisor(Generator *g, Op op, Type t, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    /* Long division takes another path for each length of the divisor. */
    uint32_t bits = width < 3 || percent(g, 60) ? width
                    : percent(g, 60)            ? width / 2
                                                : between(g, 1, width);
    if (g->risk == RISK_UNDEFINED)
        return bits < width ? expression_fitting(g, t, bits, is_signed, depth)
                            : expression_or_constant(g, t, depth);
    if (width < 3)
        return is_signed ? NO_VALUE : const_int(g->f, t, 1);
    if (percent(g, 55)) {
        int64_t number = some_number(g, width);
        return const_int(g->f, t, number == 0 || (is_signed && number == -1) ? 3 : number);
    }
    Value v = defined_expression(g, t, depth);
    if (bits < width)
        v = build_binary(&g->at, OP_AND, 0, v, constant_mask(g, t, 0, bits));
    if (is_signed) /* neither 0 nor -1 */
        v = build_binary(&g->at, OP_AND, 0, v, const_int(g->f, t, -3));
    return build_binary(&g->at, OP_OR, 0, v, const_int(g->f, t, 1));
}

static Value shift_amount(Generator *g, Type t, uint32_t depth)
{
    if (percent(g, 60))
        return constant_between(g, t, 0, lane_type(g, t));
    if (g->risk != RISK_NONE && percent(g, 70))
        return expression(g, t, depth);
    return expression_below(g, t, lane_type(g, t), depth);
}

static Value make_no_wrap(Generator *g, Op op, Type t, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    bool is_signed = op == OP_SUB || percent(g, 60);
    uint32_t left_bits = op == OP_ADD || op == OP_SUB ? width - 1 : between(g, 1, width - 1);
    uint32_t right_bits = op == OP_MUL ? width - left_bits : left_bits;
    Value x = expression_fitting(g, t, left_bits, is_signed, depth);
    Value y;
    if (op == OP_SHL)
        y = const_bits(g->f, t, width - left_bits);
    else if (percent(g, 50))
        y = constant_between(g, t, 0, UINT64_C(1) << MIN(right_bits - 1, 8));
    else
        y = expression_fitting(g, t, right_bits, is_signed, depth);
    return build_binary(&g->at, op, is_signed ? FLAG_NSW : FLAG_NUW, x, y);
}

static Value masked(Generator *g, Type t, uint32_t from, uint32_t to, uint32_t depth)
{
    Value v = expression(g, t, depth);
    return build_binary(&g->at, OP_AND, 0, v, constant_mask(g, t, from, to));
}

static Value make_with_true_flags(Generator *g, Op op, Type t, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    if (op_table[op].flags & FLAG_NSW)
        return make_no_wrap(g, op, t, depth);
    uint32_t low_bits = between(g, 1, width - 2);
    Value high = masked(g, t, low_bits, width, depth);
    if (op == OP_OR)
        return build_binary(&g->at, op, FLAG_DISJOINT, high, masked(g, t, 0, low_bits, depth));
    bool divides = op == OP_UDIV || op == OP_SDIV;
    Value y = divides ? constant_mask(g, t, low_bits, low_bits + 1) : const_bits(g->f, t, low_bits);
    return build_binary(&g->at, op, FLAG_EXACT, high, y);
}

static Value make_binary(Generator *g, Op op, Type t, uint32_t depth)
{
    if (g->risk == RISK_NONE && has(g, FEATURE_FLAGS) && op_table[op].flags &&
        lane_type(g, t) > 2 && percent(g, 40))
        return make_with_true_flags(g, op, t, depth);
    if (op_has(op, TRAIT_MAY_TRAP)) {
        Value y = divisor(g, op, t, depth);
        if (!y)
            return NO_VALUE;
        Value x = expression(g, t, depth);
        return build_binary(&g->at, op, some_flags(g, op), x, y);
    }
    bool constant_first = percent(g, op_has(op, TRAIT_COMMUTES) ? 4 : 18);
    Value x = constant_first ? some_constant(g, t) : expression(g, t, depth);
    Value y = op_has(op, TRAIT_MAY_POISON) ? shift_amount(g, t, depth)
              : constant_first             ? expression(g, t, depth)
                                           : expression_or_constant(g, t, depth);
    return build_binary(&g->at, op, some_flags(g, op), x, y);
}

static Value make_funnel_shift(Generator *g, Op op, Type t, uint32_t depth)
{
    Value high = expression(g, t, depth);
    Value low = percent(g, 50) ? high : expression_or_constant(g, t, depth);
    return build_ternary(&g->at, op, high, low, expression_or_constant(g, t, depth));
}

static Value make_checked(Generator *g, Op op, Type t, uint32_t depth)
{
    bool wants_flag = lane_type(g, t) == TYPE_I1;
    Type checked = wants_flag ? type_with_scalar(g->m, t, some_int_type(g)) : t;
    Value x = expression(g, checked, depth);
    Value pair = build_overflow(&g->at, op, x, expression_or_constant(g, checked, depth));
    if (wants_flag || percent(g, 25))
        return build_extract_field(&g->at, pair, wants_flag);
    Value wrapped = build_extract_field(&g->at, pair, 0);
    Value overflowed = build_extract_field(&g->at, pair, 1);
    return build_select(&g->at, overflowed, expression_or_constant(g, t, 0), wrapped);
}

static Value make_three_way(Generator *g, Op op, Type t, uint32_t depth)
{
    Type compared = type_with_scalar(g->m, t, some_int_type(g));
    Value operands[2] = {expression(g, compared, depth)};
    operands[1] = expression_or_constant(g, compared, depth);
    return build(&g->at, op, t, operands, 2);
}

Value make_integer_operation(Generator *g, Op op, Type t, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    Value x;
    switch (op_shape(op)) {
    case SHAPE_INT_BINARY: return make_binary(g, op, t, depth);
    case SHAPE_INT_TERNARY: return make_funnel_shift(g, op, t, depth);
    case SHAPE_OVERFLOW: return make_checked(g, op, t, depth);
    case SHAPE_THREE_WAY: return width > 1 ? make_three_way(g, op, t, depth) : NO_VALUE;
    case SHAPE_EXPECT:
        if (!type_is_scalar(t))
            return NO_VALUE;
        x = expression(g, t, depth);
        return build_binary(&g->at, op, 0, x, const_int(g->f, t, below(g, 2)));
    default:
        if (op == OP_BSWAP && width % 16)
            return NO_VALUE;
        x = expression(g, t, depth);
        return build_unary(&g->at, op, some_flags(g, op), x);
    }
}

/* These may give either zero when the two meet, and treat a signalling NaN as they like. */
static bool leaves_a_choice(Op op)
{
    return op == OP_MINNUM || op == OP_MAXNUM;
}

static Value make_float_binary(Generator *g, Op op, Type t, uint32_t depth)
{
    Value x = expression(g, t, depth);
    Value y;
    if (leaves_a_choice(op) && g->risk != RISK_UNDEFINED) {
        x = build_binary(&g->at, OP_FMUL, 0, without_nan(g, x), const_float(g->f, t, 0.75));
        y = const_float(g->f, t, below(g, 64) - 31.5);
    } else {
        y = expression_or_constant(g, t, depth);
    }
    if (op == OP_COPYSIGN)
        y = without_nan(g, y);
    bool swapped = op != OP_COPYSIGN && percent(g, 25);
    return build_binary(&g->at, op, some_flags(g, op), swapped ? y : x, swapped ? x : y);
}

static Value make_float_split(Generator *g, Op op, Type t, uint32_t depth)
{
    Type fields[] = {t, op == OP_FREXP ? type_with_scalar(g->m, t, TYPE_I32) : t};
    Value x = expression(g, t, depth);
    Value pair = build(&g->at, op, type_struct(g->m, NULL, fields, 2, false), &x, 1);
    return build_extract_field(&g->at, pair, op == OP_MODF && percent(g, 50));
}

Value make_float_operation(Generator *g, Op op, Type t, uint32_t depth)
{
    Value x;
    Value y;
    switch (op_shape(op)) {
    case SHAPE_FLOAT_BINARY: return make_float_binary(g, op, t, depth);
    case SHAPE_FLOAT_SPLIT: return make_float_split(g, op, t, depth);
    case SHAPE_FLOAT_SCALE:
        x = expression(g, t, depth);
        y = expression_fitting(g, op == OP_POWI ? TYPE_I32 : type_with_scalar(g->m, t, TYPE_I32), 8,
                               true, depth);
        return build_binary(&g->at, op, 0, x, y);
    case SHAPE_FLOAT_TERNARY:
        /* Whether fmuladd rounds twice is a choice. */
        x = expression(g, t, depth);
        y = expression_or_constant(g, t, depth);
        x = build_ternary(&g->at, g->risk == RISK_UNDEFINED ? op : OP_FMA, x, y,
                          expression_or_constant(g, t, depth));
        inst_at(g->f, x)->flags = some_flags(g, op);
        return x;
    default: x = expression(g, t, depth); return build_unary(&g->at, op, some_flags(g, op), x);
    }
}
