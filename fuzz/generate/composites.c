/* Operations that move values into and out of vectors and aggregates. */
#include "fuzz/generate/generator.h"

static Value lane_index(Generator *g, Type vector, uint32_t depth)
{
    Type t = ONE_OF(g, Type, TYPE_I32, TYPE_I64);
    uint32_t lanes = type_lanes(g->m, vector);
    if (percent(g, 75))
        return const_bits(g->f, t, below(g, lanes));
    return expression_below(g, t, g->risk == RISK_NONE ? lanes : lanes * 2, depth);
}

/* Back ends have an instruction for each of the regular patterns, and a slow path for the rest. */
static uint32_t shuffled_lane(Generator *g, uint32_t pattern, uint32_t lane, uint32_t sources,
                              uint32_t shift)
{
    switch (pattern) {
    case 0: return shift;
    case 1: return sources - 1 - lane % sources;
    case 2: return lane + shift;
    case 3: return lane / 2 + lane % 2 * sources + shift % 2 * (sources / 2);
    case 4: return lane * 2 + shift % 2;
    case 5: return lane + (percent(g, 50) ? sources : 0);
    default: return below(g, 2 * sources);
    }
}

static Value make_shuffle(Generator *g, Type t, uint32_t depth)
{
    Type source = percent(g, 70) ? t : some_vector_of(g, lane_type(g, t));
    uint32_t sources = type_lanes(g->m, source);
    bool has_second = percent(g, 60);
    Value x = expression(g, source, depth);
    Value y = has_second ? expression_or_constant(g, source, depth) : const_poison(g->f, source);
    uint32_t pattern = below(g, 9);
    uint32_t shift = below(g, sources);
    int32_t *lanes = ARENA_ARRAY(&g->arena, int32_t, type_lanes(g->m, t));
    for (uint32_t i = 0; i < type_lanes(g->m, t); i++) {
        lanes[i] = (int32_t)(shuffled_lane(g, pattern, i, sources, shift) %
                             (has_second ? 2 * sources : sources));
        if (may_leave_lane_out(g) && percent(g, 8))
            lanes[i] = -1;
    }
    return build_shuffle(&g->at, x, y, lanes, type_lanes(g->m, t));
}

static Value make_vector(Generator *g, Op op, Type t, uint32_t depth)
{
    if (op == OP_SHUFFLE)
        return percent(g, 15) ? build_splat(&g->at, t, expression(g, lane_type(g, t), depth))
                              : make_shuffle(g, t, depth);
    Value vector = expression_or_constant(g, t, depth);
    Value element = expression(g, lane_type(g, t), depth);
    return build_ternary(&g->at, op, vector, element, lane_index(g, t, depth));
}

/* Made of shuffles and insertions alone, so that an optimizer can follow a lane to its scalar. */
static Value traceable_vector(Generator *g, Type t, uint32_t depth)
{
    uint32_t count = type_lanes(g->m, t);
    if (!depth)
        return expression_or_constant(g, t, 0);
    Value x = traceable_vector(g, t, below(g, depth));
    if (percent(g, 35))
        return build_insert_lane(&g->at, x, leaf(g, lane_type(g, t)), below(g, count));
    Value y = traceable_vector(g, t, below(g, depth));
    int32_t *lanes = ARENA_ARRAY(&g->arena, int32_t, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)below(g, 2 * count);
    return build_shuffle(&g->at, x, y, lanes, count);
}

static Value make_from_vector(Generator *g, Op op, Type t, uint32_t depth)
{
    bool leaves_a_choice = op == OP_REDUCE_FMIN || op == OP_REDUCE_FMAX;
    if ((op != OP_EXTRACTELEMENT && type_is_float(t) == (op_shape(op) == SHAPE_INT_REDUCE)) ||
        (leaves_a_choice && g->risk != RISK_UNDEFINED))
        return NO_VALUE;
    Type source = some_vector_of(g, t);
    Value vector = op == OP_EXTRACTELEMENT && percent(g, 30) ? traceable_vector(g, source, 3)
                                                             : expression(g, source, depth);
    if (op == OP_EXTRACTELEMENT)
        return build(&g->at, op, t, (Value[]){vector, lane_index(g, source, depth)}, 2);
    if (op_shape(op) == SHAPE_FLOAT_FOLD)
        return build_binary(&g->at, op, 0, expression_or_constant(g, t, 0), vector);
    return build_cast(&g->at, op, t, vector);
}

static Value fill_aggregate(Generator *g, Type aggregate, uint32_t depth)
{
    Value v = percent(g, 50) ? const_poison(g->f, aggregate) : const_zero(g->f, aggregate);
    for (uint32_t i = 0; i < type_info(g->m, aggregate)->count; i++)
        v = build_insert_field(
            &g->at, v, expression_or_constant(g, type_member(g->m, aggregate, i), depth), i);
    return v;
}

static Value make_from_aggregate(Generator *g, Type t, uint32_t depth)
{
    Type fields[3];
    uint32_t count = between(g, 1, COUNT_OF(fields));
    uint32_t wanted = below(g, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = i == wanted ? t : some_type(g);
    Type aggregate =
        percent(g, 25) ? type_array(g->m, t, count) : type_struct(g->m, NULL, fields, count, false);
    Value v = fill_aggregate(g, aggregate, 0);
    if (percent(g, 60)) {
        Value other = build_insert_field(&g->at, v, expression(g, t, depth), wanted);
        v = build_select(&g->at, condition(g, 0), v, other);
    }
    return build_extract_field(&g->at, v, wanted);
}

Value make_composite(Generator *g, Op op, Type t, uint32_t depth)
{
    if (op == OP_EXTRACTVALUE)
        return make_from_aggregate(g, t, depth);
    if (op == OP_SHUFFLE || op == OP_INSERTELEMENT)
        return type_is_scalar(t) ? NO_VALUE : make_vector(g, op, t, depth);
    return type_is_scalar(t) ? make_from_vector(g, op, t, depth) : NO_VALUE;
}
