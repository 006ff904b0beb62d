/* Finds operands among the values that exist, and shapes them so that an operation is defined. */
#include "fuzz/generate/generator.h"

enum { SEARCHED_VALUES = 48, WORD_BITS = 64 };

Value remember_below(Generator *g, Value v, uint64_t limit)
{
    if (!value_is_constant(g->f, v))
        ARENA_PUSH(&g->arena, &g->w.known, (Known){v, g->risk, limit});
    return v;
}

Value remember(Generator *g, Value v)
{
    return remember_below(g, v, UNKNOWN_MAX);
}

Scope scope_open(const Generator *g)
{
    return (Scope){g->w.known.count, g->w.regions.count};
}

void scope_close(Generator *g, Scope scope)
{
    g->w.known.count = scope.known_count;
    g->w.regions.count = scope.region_count;
}

typedef struct Lottery {
    Value winner;
    uint32_t tickets;
} Lottery;

static void enter(Generator *g, Lottery *lottery, Value v, Type t, uint32_t tickets)
{
    Type own = type_of(g, v);
    if (t != TYPE_VOID ? own != t
                       : !type_is_scalar(lane_type(g, own)) || lane_type(g, own) == TYPE_PTR)
        return;
    if (!value_is_constant(g->f, v) && !value_is_used(g->f, v))
        tickets *= 4;
    lottery->tickets += tickets;
    if (below(g, lottery->tickets) < tickets)
        lottery->winner = v;
}

/* Of type `t`, or any number or vector of numbers for TYPE_VOID. Unread values are favoured. */
static Value existing(Generator *g, Type t)
{
    Lottery lottery = {0};
    for (uint32_t i = 0; i < g->w.variable_count; i++)
        enter(g, &lottery, g->w.variables.values[i], t, 3);
    for (uint32_t age = 0; age < MIN(g->w.known.count, SEARCHED_VALUES); age++) {
        const Known *known = &g->w.known.items[g->w.known.count - 1 - age];
        if (known->risk <= g->risk)
            enter(g, &lottery, known->value, t,
                  value_is_inst(g->f, known->value) && age > 4 ? 1 : 3);
    }
    return lottery.winner;
}

Value leaf(Generator *g, Type t)
{
    Value v = existing(g, t);
    if (v || !type_is_scalar(lane_type(g, t)) || lane_type(g, t) == TYPE_PTR)
        return v ? v : some_constant(g, t);
    v = existing(g, TYPE_VOID);
    if (!v || (g->lanewise && !type_is_scalar(type_of(g, v))))
        return some_constant(g, t);
    return remember(g, convert(g, v, t));
}

/* Which NaN an operation gives is a choice, so its bits must never reach an integer. */
Value without_nan(Generator *g, Value v)
{
    Type t = type_of(g, v);
    if (!type_is_float(lane_type(g, t)) || g->risk == RISK_UNDEFINED)
        return v;
    Value is_number = build_compare(&g->at, PRED_ORD, v, v);
    return build_select(&g->at, is_number, v, const_float(g->f, t, 1.5));
}

static Value as_integers(Generator *g, Value v)
{
    Type t = type_of(g, v);
    if (!type_is_float(lane_type(g, t)))
        return v;
    Type bits = type_with_scalar(g->m, t, type_int(scalar_bits(lane_type(g, t))));
    return build_cast(&g->at, OP_BITCAST, bits, without_nan(g, v));
}

/* Every bit of `v` has a say in the result. */
static Value narrow_integer(Generator *g, Value v, Type t)
{
    Type from = type_of(g, v);
    for (uint32_t bits = from; type_is_scalar(from) && bits > MAX(t, WORD_BITS);) {
        bits = (bits + 1) / 2;
        Value high = build_binary(&g->at, OP_LSHR, 0, v, const_bits(g->f, from, bits));
        v = build_binary(&g->at, OP_XOR, 0, v, high);
    }
    return build_resize(&g->at, t, v, percent(g, 50));
}

static Value collapse_lanes(Generator *g, Value v)
{
    Type t = type_of(g, v);
    if (type_bits(g->m, t) <= 2 * WORD_BITS && percent(g, 50))
        return build_cast(&g->at, OP_BITCAST, type_int(type_bits(g->m, t)), v);
    return build_cast(&g->at, ONE_OF(g, Op, OP_REDUCE_ADD, OP_REDUCE_XOR), lane_type(g, t), v);
}

static Value spread_to_lanes(Generator *g, Value v, Type t)
{
    Value splat = build_splat(&g->at, t, convert(g, v, lane_type(g, t)));
    Op op = type_is_float(lane_type(g, t)) ? OP_FADD : OP_XOR;
    return build_binary(&g->at, op, 0, splat, some_constant(g, t));
}

Value convert(Generator *g, Value v, Type t)
{
    Type from = type_of(g, v);
    if (from == t)
        return v;
    if (type_is_scalar(from) != type_is_scalar(t) ||
        type_lanes(g->m, from) != type_lanes(g->m, t)) {
        if (type_is_scalar(from))
            return spread_to_lanes(g, v, t);
        return convert(g, collapse_lanes(g, as_integers(g, v)), t);
    }
    if (!type_is_float(lane_type(g, t)))
        return narrow_integer(g, as_integers(g, v), t);
    if (type_is_float(lane_type(g, from)))
        return build_cast(&g->at,
                          type_bits(g->m, t) < type_bits(g->m, from) ? OP_FPTRUNC : OP_FPEXT, t, v);
    return build_cast(&g->at, percent(g, 60) ? OP_SITOFP : OP_UITOFP, t, v);
}

Value defined_expression(Generator *g, Type t, uint32_t depth)
{
    Risk outer = g->risk;
    if (outer == RISK_POISON)
        g->risk = RISK_NONE;
    Value v = expression(g, t, depth);
    g->risk = outer;
    return v;
}

static Value existing_below(Generator *g, Type t, uint64_t limit)
{
    for (uint32_t i = g->w.known.count; i-- > 0;) {
        const Known *known = &g->w.known.items[i];
        if (known->limit != UNKNOWN_MAX && known->limit <= limit && type_is_scalar(t) &&
            type_is_int(type_of(g, known->value)) && known->risk != RISK_POISON && percent(g, 60)) {
            uint32_t width = type_of(g, known->value);
            bool sign_is_clear = width > WORD_BITS || known->limit <= UINT64_C(1) << (width - 1);
            return build_resize(&g->at, t, known->value, sign_is_clear && percent(g, 50));
        }
    }
    return NO_VALUE;
}

/* Small, but cut from a word whose other bits stay set in the register. */
static Value truncated_below(Generator *g, Type t, uint32_t bits, uint32_t depth)
{
    Type word = type_with_scalar(g->m, t, lane_type(g, t) < TYPE_I32 ? TYPE_I32 : TYPE_I64);
    Value v = defined_expression(g, word, depth);
    uint64_t kept = ~low_mask(lane_type(g, t)) | low_mask(bits);
    v = build_binary(&g->at, OP_AND, 0, v, const_bits(g->f, word, kept));
    return build_resize(&g->at, t, v, false);
}

Value expression_below(Generator *g, Type t, uint64_t limit, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    if (limit <= 1)
        return const_zero(g->f, t);
    if (width < WORD_BITS && limit >= UINT64_C(1) << width)
        return defined_expression(g, t, depth);
    Value v = existing_below(g, t, limit);
    if (v)
        return v;
    uint32_t bits = floor_log2(limit);
    if (width < WORD_BITS && percent(g, 15))
        return remember_below(g, truncated_below(g, t, bits, depth), limit);
    v = defined_expression(g, t, depth);
    switch (below(g, 10)) {
    case 0: v = build_binary(&g->at, OP_UREM, 0, v, const_bits(g->f, t, limit)); break;
    case 1: v = build_binary(&g->at, OP_UMIN, 0, v, const_bits(g->f, t, limit - 1)); break;
    case 2: v = build_binary(&g->at, OP_LSHR, 0, v, const_bits(g->f, t, width - bits)); break;
    default: v = build_binary(&g->at, OP_AND, 0, v, const_bits(g->f, t, low_mask(bits)));
    }
    return remember_below(g, v, limit);
}

Value expression_fitting(Generator *g, Type t, uint32_t bits, bool is_signed, uint32_t depth)
{
    uint32_t width = lane_type(g, t);
    if (!bits)
        return const_zero(g->f, t);
    if (bits >= width)
        return expression(g, t, depth);
    Type narrow = percent(g, 50) ? some_int_type(g) : ONE_OF(g, Type, 8, 16, 32);
    if (narrow <= bits) {
        Value v = expression(g, type_with_scalar(g->m, t, narrow), depth);
        return build_resize(&g->at, t, v, is_signed);
    }
    Value v = expression(g, t, depth);
    if (!is_signed && percent(g, 60))
        return build_binary(&g->at, OP_AND, 0, v, constant_mask(g, t, 0, bits));
    return build_binary(&g->at, is_signed ? OP_ASHR : OP_LSHR, 0, v,
                        const_bits(g->f, t, width - bits));
}
