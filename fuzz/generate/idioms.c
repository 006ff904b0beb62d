/* Shapes that optimizers look for. A random tree almost never has one value in the two or three
 * places that a rewrite needs it in, so these put it there and leave the rest to chance. */
#include "fuzz/generate/idioms.h"

Value idiom_binary(Generator *g, Op op, Value x, Value y)
{
    return remember(g, build_binary(&g->at, op, some_flags(g, op), x, y));
}

Op some_total_op(Generator *g, Type t)
{
    return type_is_float(lane_type(g, t)) ? ONE_OF(g, Op, OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV)
                                          : some_op_like(g, OP_ADD);
}

Value nudged(Generator *g, Value x)
{
    Type t = type_of(g, x);
    if (type_is_float(lane_type(g, t)) && percent(g, 50)) {
        Op op = ONE_OF(g, Op, OP_FNEG, OP_FABS);
        return build_unary(&g->at, op, some_flags(g, op), x);
    }
    if (type_is_int(lane_type(g, t))) {
        switch (below(g, 8)) {
        case 0: return idiom_binary(g, OP_SUB, const_zero(g->f, t), x);
        case 1: return idiom_binary(g, OP_XOR, x, const_int(g->f, t, -1));
        case 2:
        case 3: {
            Op op = ONE_OF(g, Op, OP_SHL, OP_LSHR, OP_ASHR);
            return idiom_binary(g, op, x, constant_between(g, t, 0, lane_type(g, t)));
        }
        case 4: return idiom_binary(g, OP_ADD, x, some_constant(g, t));
        default: break;
        }
    }
    Op op = some_total_op(g, t);
    return idiom_binary(g, op, x, some_constant(g, t));
}

Value perhaps_nudged(Generator *g, Value x)
{
    return percent(g, 50) ? x : nudged(g, x);
}

Value idiom_compare(Generator *g, Value x, Value y)
{
    bool is_float = type_is_float(lane_type(g, type_of(g, x)));
    Value test = build_compare(
        &g->at, is_float ? between(g, PRED_OEQ, PRED_FUNE) : some_int_predicate(g), x, y);
    inst_at(g->f, test)->flags = percent(g, 25) ? some_flags(g, value_op(g->f, test)) : 0;
    return remember(g, test);
}

Value test_of(Generator *g, Value x, Value other)
{
    Value tested = percent(g, 15) ? idiom_binary(g, some_total_op(g, type_of(g, x)), x, other)
                                  : perhaps_nudged(g, x);
    return idiom_compare(g, tested, percent(g, 65) ? some_constant(g, type_of(g, x)) : other);
}

Value idiom_select(Generator *g, Value test, Value one, Value other)
{
    bool swapped = percent(g, 50);
    Value v = build_select(&g->at, test, swapped ? other : one, swapped ? one : other);
    inst_at(g->f, v)->flags =
        type_is_float(lane_type(g, type_of(g, v))) ? some_flags(g, OP_SELECT) : 0;
    return v;
}

static Value related_sides(Generator *g, Value x, Value y)
{
    Op op = some_total_op(g, type_of(g, x));
    Value shared = expression_or_constant(g, type_of(g, x), 0);
    Value left = idiom_binary(g, op, x, shared);
    return idiom_compare(g, left,
                         percent(g, 50) ? idiom_binary(g, op, y, shared) : perhaps_nudged(g, x));
}

/* Minimum, maximum, absolute value, clamps, saturation, and their near misses. */
static Value select_on_own_operands(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    Value bound = percent(g, 50) ? y : some_constant(g, t);
    Value test = idiom_compare(g, percent(g, 70) ? x : nudged(g, x), bound);
    Value one = percent(g, 30) ? idiom_binary(g, some_total_op(g, t), x, y) : perhaps_nudged(g, x);
    Value other = percent(g, 40)   ? bound
                  : percent(g, 50) ? some_constant(g, t)
                                   : perhaps_nudged(g, x);
    return idiom_select(g, test, one, other);
}

/* Factoring, absorption and cancellation. */
static Value shared_operand(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    Op inner = some_total_op(g, t);
    Value left = idiom_binary(g, inner, perhaps_nudged(g, x), y);
    Value right = perhaps_nudged(g, percent(g, 50) ? x : y);
    if (percent(g, 60)) {
        Value third = percent(g, 50) ? x : expression_or_constant(g, t, 0);
        right = idiom_binary(g, percent(g, 50) ? inner : some_total_op(g, t), right, third);
    }
    Op outer = some_total_op(g, t);
    return percent(g, 50) ? idiom_binary(g, outer, left, right)
                          : idiom_binary(g, outer, right, left);
}

/* An operation in a wider type, cut back or compared. */
static Value widened(Generator *g, Value x, Value y, Type result)
{
    Type t = type_of(g, x);
    uint32_t width = lane_type(g, t);
    if (width > 64)
        return NO_VALUE;
    Type wide = type_with_scalar(g->m, t, width < 32 && percent(g, 50) ? TYPE_I32 : width * 2);
    bool is_signed = percent(g, 50);
    Value left = build_resize(&g->at, wide, x, is_signed);
    Value right = percent(g, 35) ? some_constant(g, wide)
                                 : build_resize(&g->at, wide, y, is_signed != percent(g, 15));
    Value v = idiom_binary(g, percent(g, 40) ? OP_MUL : some_total_op(g, t), left, right);
    if (percent(g, 40))
        v = idiom_binary(g, is_signed ? OP_ASHR : OP_LSHR, v, const_bits(g->f, wide, width));
    if (result != t)
        return idiom_compare(g, v, some_constant(g, wide));
    return build_resize(&g->at, t, perhaps_nudged(g, v), false);
}

/* Rotations and shifts whose poison a select hides. */
static Value opposite_shifts(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    uint32_t width = lane_type(g, t);
    Risk outer = g->risk;
    Value amount =
        percent(g, 50) ? constant_between(g, t, 0, width) : expression_below(g, t, width, 0);
    Value rest = build_binary(&g->at, OP_SUB, 0, const_bits(g->f, t, width), amount);
    Value left = build_binary(&g->at, OP_SHL, some_flags(g, OP_SHL), x, amount);
    Value right = build_binary(&g->at, OP_LSHR, 0, percent(g, 70) ? x : y, rest);
    Value joined =
        build_binary(&g->at, ONE_OF(g, Op, OP_OR, OP_OR, OP_XOR, OP_ADD), 0, left, right);
    if (outer != RISK_NONE && percent(g, 40))
        return joined;
    return build_select(&g->at, build_compare(&g->at, PRED_EQ, amount, const_zero(g->f, t)), x,
                        joined);
}

/* The select is safe only because it does not choose the poison arm. */
static Value hidden_overflow(Generator *g, Value x)
{
    Type t = type_of(g, x);
    uint32_t width = lane_type(g, t);
    bool is_signed = percent(g, 50);
    Value top = constant_mask(g, t, 0, width - is_signed);
    Value at_top = build_compare(&g->at, PRED_EQ, x, top);
    Value next =
        build_binary(&g->at, OP_ADD, is_signed ? FLAG_NSW : FLAG_NUW, x, const_int(g->f, t, 1));
    return build_select(&g->at, at_top,
                        percent(g, 50) ? constant_mask(g, t, width - is_signed, width) : top, next);
}

static Value make_test_idiom(Generator *g, Type t, uint32_t depth)
{
    Type compared = type_with_scalar(g->m, t, lane_type(g, some_type(g)));
    Value x = expression(g, compared, depth);
    Value y = expression(g, compared, 0);
    switch (below(g, 7)) {
    case 0: return related_sides(g, x, y);
    case 3: return boolean_formula(g, x, y);
    case 1: return test_of(g, nudged(g, x), y);
    case 2:
        if (type_is_int(lane_type(g, compared)) && compared != t)
            return widened(g, x, y, t);
        /* fall through */
    default: return two_tests(g, x, y);
    }
}

Value make_idiom(Generator *g, Type t, uint32_t depth)
{
    if (lane_type(g, t) == TYPE_I1)
        return make_test_idiom(g, t, depth);
    Value x = expression(g, t, depth);
    Value y = leaf(g, t);
    if (!type_is_scalar(t) && percent(g, 35))
        return percent(g, 70) ? across_shuffles(g, x, y) : lane_by_lane(g, x, y);
    if (type_is_float(lane_type(g, t)) && has(g, FEATURE_FAST_MATH) && percent(g, 25))
        return near_twins(g, x, y);
    if (percent(g, 30))
        return percent(g, 55) ? special_case(g, x, y) : near_twins(g, x, y);
    switch (below(g, type_is_int(lane_type(g, t)) ? 12 : 8)) {
    case 0:
    case 1:
    case 2: return select_on_own_operands(g, x, y);
    case 3:
    case 4: return shared_operand(g, x, y);
    case 5:
    case 6: return nudged(g, nudged(g, perhaps_nudged(g, x)));
    case 7: {
        Value test = two_tests(g, x, y);
        return idiom_select(g, test, perhaps_nudged(g, x), y);
    }
    case 8:
    case 9: return widened(g, x, y, t);
    case 10: return opposite_shifts(g, x, y);
    default: return hidden_overflow(g, x);
    }
}
