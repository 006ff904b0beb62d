/* Conversions into a given type. */
#include "fuzz/generate/generator.h"

#include <math.h>

static Value cast(Generator *g, Op op, Flags flags, Type t, Value x)
{
    Value v = build_cast(&g->at, op, t, x);
    inst_at(g->f, v)->flags = flags ? flags : some_flags(g, op);
    return v;
}

static Type other_int_type(Generator *g, Type t)
{
    Type other = some_int_type(g);
    return other != t && percent(g, 70) ? other : ONE_OF(g, Type, 1, 1, 8, 16, 32, 64);
}

static Value make_resize(Generator *g, Op op, Type t, uint32_t depth)
{
    Type to = lane_type(g, t);
    Type from = other_int_type(g, to);
    if (from == to || (from > to) != (op == OP_TRUNC))
        return NO_VALUE;
    Type source = type_with_scalar(g->m, t, from);
    if (op == OP_SEXT || !has(g, FEATURE_FLAGS) || percent(g, 75))
        return cast(g, op, 0, t, expression(g, source, from == TYPE_I1 ? depth + 1 : depth));
    bool is_signed = op == OP_TRUNC && percent(g, 50);
    Value x = expression_fitting(g, source, op == OP_TRUNC ? to : from - 1, is_signed, depth);
    return cast(g, op, op == OP_ZEXT ? FLAG_NNEG : is_signed ? FLAG_NSW : FLAG_NUW, t, x);
}

/* `x` if it is in the range of `bits`, else zero. */
static Value within_range(Generator *g, Value x, uint32_t bits, bool is_signed)
{
    Type t = type_of(g, x);
    double limit = ldexp(1, (int)MIN(bits - is_signed, 127));
    Value high_enough =
        build_compare(&g->at, PRED_OGT, x, const_float(g->f, t, is_signed ? -limit : -1));
    Value low_enough = build_compare(&g->at, PRED_OLT, x, const_float(g->f, t, limit));
    Value fits = build_binary(&g->at, OP_AND, 0, high_enough, low_enough);
    return build_select(&g->at, fits, x, const_zero(g->f, t));
}

static Value make_from_float(Generator *g, Op op, Type t, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    bool rounds = op_rounds_to_integer(op);
    if (rounds && t != TYPE_I64)
        return NO_VALUE;
    Value x = expression(g, type_with_scalar(g->m, t, some_float_type(g)), depth);
    if (rounds || (g->risk == RISK_NONE && op_has(op, TRAIT_MAY_POISON)))
        x = within_range(g, x, rounds ? width - 1 : width, op != OP_FPTOUI);
    return cast(g, op, 0, t, x);
}

static Value make_bitcast(Generator *g, Type t, uint32_t depth)
{
    uint32_t bits = type_bits(g->m, t);
    Type element = lane_type(g, some_type(g));
    if (type_is_float(lane_type(g, t)) && percent(g, 50))
        element = type_int(scalar_bits(lane_type(g, t)));
    uint32_t lanes = bits / scalar_bits(element);
    if (bits % scalar_bits(element) || lanes > 32 || (lanes > 1 && !has(g, FEATURE_VECTORS)))
        return NO_VALUE;
    Type source = lanes > 1 ? type_vector(g->m, element, lanes) : element;
    return source == t ? NO_VALUE
                       : cast(g, OP_BITCAST, 0, t, without_nan(g, expression(g, source, depth)));
}

/* TYPE_VOID if none comes to mind. */
static Type other_float_type(Generator *g, Type t, bool is_wider)
{
    const Type candidates[] = {some_float_type(g), TYPE_FLOAT, TYPE_DOUBLE};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (is_wider ? scalar_bits(candidates[i]) > scalar_bits(t)
                     : scalar_bits(candidates[i]) < scalar_bits(t))
            return candidates[i];
    return TYPE_VOID;
}

Value make_cast(Generator *g, Op op, Type t, uint32_t depth)
{
    Type to = lane_type(g, t);
    Type from;
    switch (op) {
    case OP_BITCAST: return make_bitcast(g, t, depth);
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return type_is_int(to) ? make_resize(g, op, t, depth) : NO_VALUE;
    case OP_FPTRUNC:
    case OP_FPEXT:
        from = type_is_float(to) ? other_float_type(g, to, op == OP_FPTRUNC) : TYPE_VOID;
        break;
    case OP_SITOFP:
    case OP_UITOFP: from = type_is_float(to) ? other_int_type(g, to) : TYPE_VOID; break;
    default: return type_is_int(to) ? make_from_float(g, op, t, depth) : NO_VALUE;
    }
    return from ? cast(g, op, 0, t, expression(g, type_with_scalar(g->m, t, from), depth))
                : NO_VALUE;
}
