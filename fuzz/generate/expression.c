/* Grows an expression of a given type from the root down. */
#include "fuzz/generate/generator.h"

enum { TRIES = 12 };

Flags some_flags(Generator *g, Op op)
{
    Flags allowed = op_table[op].flags & (FLAG_POISONING | FLAG_NSZ);
    if (!has(g, FEATURE_FAST_MATH))
        allowed &= ~(Flags)FLAG_FAST;
    if (g->risk == RISK_NONE || (g->risk == RISK_UNDEFINED && !has(g, FEATURE_FLAGS)) ||
        percent(g, 45))
        return 0;
    return (Flags)random_next(&g->random) & allowed;
}

Op some_op_like(Generator *g, Op op)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        Op other = g->ops.items[below(g, g->ops.count)];
        if (op_shape(other) == op_shape(op) && !op_has(other, TRAIT_MAY_TRAP | TRAIT_MAY_POISON))
            return other;
    }
    return op;
}

Predicate some_int_predicate(Generator *g)
{
    return between(g, PRED_EQ, percent(g, 25) ? PRED_NE : PRED_SLE);
}

Value expression_or_constant(Generator *g, Type t, uint32_t depth)
{
    return percent(g, 50) ? some_constant(g, t) : expression(g, t, depth);
}

static Value make_float_test(Generator *g, Type t, uint32_t depth)
{
    Type compared = type_with_scalar(g->m, t, some_float_type(g));
    Value x = expression(g, compared, depth);
    if (percent(g, 8) && op_suits_dialect(g, OP_IS_FPCLASS)) {
        Value test = build(&g->at, OP_IS_FPCLASS, t, &x, 1);
        /* Whether a NaN is quiet is a choice. */
        uint32_t classes = below(g, CLASS_ALL + 1) & ~(uint32_t)CLASS_SNAN;
        inst_at(g->f, test)->aux = classes | (classes & CLASS_QNAN ? CLASS_SNAN : 0);
        return test;
    }
    Value y = expression_or_constant(g, compared, depth);
    Value test = build_compare(&g->at, between(g, PRED_FALSE, PRED_TRUE), x, y);
    inst_at(g->f, test)->flags = some_flags(g, OP_FCMP);
    return test;
}

/* Two unrelated words are almost never equal, so some tests look at a few bits alone. */
static Value make_comparison(Generator *g, Type t, uint32_t depth)
{
    if (has(g, FEATURE_FLOATS) && percent(g, 40))
        return make_float_test(g, t, depth);
    Type compared = type_with_scalar(g->m, t, some_int_type(g));
    Value x;
    Value y;
    if (g->risk != RISK_UNDEFINED && percent(g, 35)) {
        uint32_t limit = ONE_OF(g, uint32_t, 2, 4, 8, 16);
        x = expression_below(g, compared, limit, depth);
        y = constant_between(g, compared, 0, limit);
    } else {
        x = expression(g, compared, depth);
        y = expression_or_constant(g, compared, depth);
    }
    bool swapped = percent(g, 10);
    Value test = build_compare(&g->at, some_int_predicate(g), swapped ? y : x, swapped ? x : y);
    inst_at(g->f, test)->flags = percent(g, 25) ? some_flags(g, OP_ICMP) : 0;
    return test;
}

static Value make_select(Generator *g, Type t, uint32_t depth)
{
    Type mask = percent(g, 70) ? type_with_scalar(g->m, t, TYPE_I1) : TYPE_I1;
    Value test = expression(g, mask, depth + 1);
    Value if_true = expression_or_constant(g, t, depth);
    Value if_false = expression_or_constant(g, t, depth);
    Value v = build_select(&g->at, test, if_true, if_false);
    inst_at(g->f, v)->flags = type_is_float(lane_type(g, t)) ? some_flags(g, OP_SELECT) : 0;
    return v;
}

static bool is_lanewise(Op op)
{
    Shape shape = op_shape(op);
    return shape == SHAPE_INT_BINARY || shape == SHAPE_INT_UNARY || shape == SHAPE_FLOAT_BINARY ||
           shape == SHAPE_FLOAT_UNARY || shape == SHAPE_INT_TERNARY ||
           shape == SHAPE_FLOAT_TERNARY || shape == SHAPE_SELECT || shape == SHAPE_PHI ||
           (shape == SHAPE_CAST && op != OP_BITCAST);
}

static Value make_operation(Generator *g, Op op, Type t, uint32_t depth)
{
    if (g->lanewise && !is_lanewise(op))
        return NO_VALUE;
    switch (op_shape(op)) {
    case SHAPE_SELECT: return make_select(g, t, depth);
    case SHAPE_IDENTITY: return build_unary(&g->at, op, 0, expression(g, t, depth));
    case SHAPE_PHI: return make_phi(g, t, depth);
    case SHAPE_LOAD: return make_load(g, t, depth);
    case SHAPE_CALL: return make_call(g, t, depth);
    case SHAPE_CAST: return make_cast(g, op, t, depth);
    case SHAPE_INT_UNARY:
    case SHAPE_INT_BINARY:
    case SHAPE_INT_TERNARY:
    case SHAPE_THREE_WAY:
    case SHAPE_OVERFLOW:
    case SHAPE_EXPECT:
        return type_is_int(lane_type(g, t)) ? make_integer_operation(g, op, t, depth) : NO_VALUE;
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_FLOAT_SCALE:
    case SHAPE_FLOAT_SPLIT:
        return type_is_float(lane_type(g, t)) ? make_float_operation(g, op, t, depth) : NO_VALUE;
    default: return make_composite(g, op, t, depth);
    }
}

Value expression(Generator *g, Type t, uint32_t depth)
{
    bool is_test = lane_type(g, t) == TYPE_I1;
    if (!depth || !type_is_scalar(lane_type(g, t)) || lane_type(g, t) == TYPE_PTR)
        return leaf(g, t);
    uint32_t inner = has_room(g) ? below(g, depth) : 0;
    if (inner + 1 < depth && has_room(g) && percent(g, 40))
        inner++;
    Value v = NO_VALUE;
    if (g->options->for_backend && !g->lanewise && g->risk == RISK_UNDEFINED && percent(g, 35))
        v = make_selection_idiom(g, t, inner);
    if (!v && has(g, FEATURE_RULES) && percent(g, g->risk == RISK_UNDEFINED ? 45 : 20))
        v = make_idiom(g, t, inner);
    if (!v && is_test && percent(g, 70))
        v = make_comparison(g, t, inner);
    for (uint32_t i = 0; !v && i < TRIES; i++)
        v = make_operation(g, g->ops.items[below(g, g->ops.count)], t, inner);
    return v ? remember(g, v) : leaf(g, t);
}

Value condition(Generator *g, uint32_t depth)
{
    return defined_expression(g, TYPE_I1, percent(g, 15) ? 0 : depth + 1);
}
