/* Idioms of vectors: work that an optimizer may move across a shuffle, or from lanes into a vector.
 */
#include "fuzz/generate/idioms.h"

enum { MOST_LANES_ONE_BY_ONE = 4 };

static Value shuffled(Generator *g, Value x, Value y, const int32_t *lanes)
{
    return remember(g, build_shuffle(&g->at, x, y, lanes, type_lanes(g->m, type_of(g, x))));
}

static Op some_lane_op(Generator *g, Type t)
{
    if (g->risk != RISK_UNDEFINED || !type_is_int(lane_type(g, t)) || percent(g, 50))
        return some_total_op(g, t);
    return ONE_OF(g, Op, OP_SHL, OP_LSHR, OP_ASHR, OP_MUL, OP_UDIV, OP_SDIV, OP_UREM, OP_SREM);
}

static Value with_constant(Generator *g, Op op, Value x, bool constant_first)
{
    Value constant = some_constant(g, type_of(g, x));
    return constant_first ? idiom_binary(g, op, constant, x) : idiom_binary(g, op, x, constant);
}

Value across_shuffles(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    uint32_t count = type_lanes(g->m, t);
    bool blends = percent(g, 50), constant_first = percent(g, 25);
    int32_t *lanes = ARENA_ARRAY(&g->arena, int32_t, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = may_leave_lane_out(g) && percent(g, 12) ? -1
                   : blends                                ? (int32_t)(i + count * below(g, 2))
                                                           : (int32_t)below(g, count);
    Op op = some_lane_op(g, t);
    if (blends) {
        Value left = percent(g, 25) ? x : with_constant(g, op, x, constant_first);
        Op other = percent(g, 60) ? op : some_lane_op(g, t);
        return shuffled(g, left, with_constant(g, other, percent(g, 60) ? x : y, constant_first),
                        lanes);
    }
    Value none = const_poison(g->f, t);
    Value left = shuffled(g, perhaps_nudged(g, x), none, lanes);
    return percent(g, 50) ? with_constant(g, op, left, constant_first)
                          : idiom_binary(g, op, left, shuffled(g, y, none, lanes));
}

/* The same scalar work on each lane, perhaps in a wider type that a vectorizer will want to shrink.
 */
Value lane_by_lane(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x), element = lane_type(g, t);
    uint32_t count = MIN(type_lanes(g->m, t), MOST_LANES_ONE_BY_ONE);
    bool widens = type_is_int(element) && element < TYPE_I32 && percent(g, 50);
    Type wide = widens ? TYPE_I32 : element;
    bool signs[] = {percent(g, 50), percent(g, 50)}, with_y = percent(g, 60);
    Op ops[] = {some_lane_op(g, wide), some_lane_op(g, wide)};
    uint32_t alternates = percent(g, 30), turn = percent(g, 25);
    Value result = percent(g, 70) && count == type_lanes(g->m, t) ? const_poison(g->f, t) : y;
    for (uint32_t i = 0; i < count; i++) {
        Value left = build_extract_lane(&g->at, x, i);
        Value right =
            with_y ? build_extract_lane(&g->at, y, (i + turn) % count) : some_constant(g, element);
        if (widens) {
            left = build_resize(&g->at, wide, left, signs[0]);
            right = build_resize(&g->at, wide, right, signs[1]);
        }
        Value v = idiom_binary(g, ops[i & alternates], left, right);
        result = build_insert_lane(&g->at, result,
                                   widens ? build_resize(&g->at, element, v, false) : v, i);
    }
    return result;
}
