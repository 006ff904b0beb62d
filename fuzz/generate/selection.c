/* Functions for testing a back end by itself: shapes for which instruction selectors have special
 * patterns, and signatures that leave the calling convention much to decide. */
#include "fuzz/generate/idioms.h"

enum { WORD_BITS = 64, MOST_PIECES = 8 };

static Value shifted(Generator *g, Op op, Value x)
{
    Type t = type_of(g, x);
    uint32_t width = lane_type(g, t);
    Value amount = percent(g, 35) && width > 8 ? const_bits(g->f, t, 8 * below(g, width / 8))
                                               : constant_between(g, t, 0, width);
    return percent(g, 85) ? build_binary(&g->at, op, 0, x, amount) : idiom_binary(g, op, x, amount);
}

static Value some_mask(Generator *g, Type t)
{
    uint32_t width = lane_type(g, t), from = percent(g, 50) ? 0 : below(g, width);
    if (percent(g, 25))
        return some_constant(g, t);
    return constant_mask(g, t, from, percent(g, 30) ? width : between(g, from + 1, width));
}

/* There and back, with a step in the other type. */
static Value through_other_width(Generator *g, Value x)
{
    Type t = type_of(g, x);
    Type other = percent(g, 30) ? some_int_type(g) : ONE_OF(g, Type, 8, 16, 32, 64);
    Value v = build_resize(&g->at, type_with_scalar(g->m, t, other), x, percent(g, 50));
    v = percent(g, 12) ? build_unary(&g->at, OP_FREEZE, 0, v) : perhaps_nudged(g, v);
    return build_resize(&g->at, t, remember(g, v), percent(g, 50));
}

static Value bit_field(Generator *g, Value x)
{
    for (uint32_t steps = between(g, 1, 3); steps > 0; steps--) {
        uint32_t kind = below(g, 10);
        if (kind < 5) {
            x = shifted(g, ONE_OF(g, Op, OP_SHL, OP_SHL, OP_LSHR, OP_LSHR, OP_ASHR), x);
        } else if (kind < 8) {
            Op op = ONE_OF(g, Op, OP_AND, OP_AND, OP_AND, OP_OR, OP_XOR);
            Value mask = some_mask(g, type_of(g, x));
            bool swapped = percent(g, 15);
            x = build_binary(&g->at, op, 0, swapped ? mask : x, swapped ? x : mask);
        } else {
            x = through_other_width(g, x);
        }
        remember(g, x);
    }
    return x;
}

/* A narrow `y` goes where a mask has made room for it in `x`, or nearly there. */
static Value inserted_field(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    uint32_t width = lane_type(g, t),
             size = percent(g, 60) ? 8U << below(g, 3) : between(g, 1, width);
    size = MIN(size, width);
    uint32_t from = below(g, width - size + 1);
    Value field =
        percent(g, 60)
            ? build_resize(&g->at, t,
                           build_resize(&g->at, type_with_scalar(g->m, t, size), y, false),
                           percent(g, 40))
            : build_binary(&g->at, OP_AND, 0, y, constant_mask(g, t, 0, size));
    field = build_binary(&g->at, OP_SHL, 0, field, const_bits(g->f, t, from));
    Value hole = constant_mask(g, t, from + percent(g, 10), from + size - percent(g, 10));
    Value rest = build_binary(&g->at, OP_XOR, 0, hole, const_int(g->f, t, -1));
    return build_binary(&g->at, OP_OR, 0, build_binary(&g->at, OP_AND, 0, x, rest), field);
}

/* Rotations and byte swaps, and their near misses. */
static Value joined_fields(Generator *g, Value x, Value y)
{
    Value one = bit_field(g, x);
    Value other = bit_field(g, percent(g, 50) ? x : y);
    Value v = build_binary(&g->at, ONE_OF(g, Op, OP_OR, OP_OR, OP_ADD, OP_XOR, OP_SUB, OP_AND), 0,
                           one, other);
    return percent(g, 50) ? v : bit_field(g, v);
}

/* Two words by one or two, which no target does in one instruction. Multiplying by an odd number
 * spreads the bits of a plain input over the whole word. */
static Value divided_long(Generator *g, Value x)
{
    Value operands[2];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        Value word = convert(g, i ? leaf(g, TYPE_I64) : x, TYPE_I64);
        Value odd = const_bits(g->f, TYPE_I64, random_next(&g->random) | 1);
        word = build_binary(&g->at, OP_MUL, 0, build_binary(&g->at, OP_ADD, 0, word, odd), odd);
        operands[i] = build_resize(&g->at, TYPE_I128, word, false);
        if (!i || percent(g, 30))
            operands[i] = build_binary(&g->at, OP_MUL, 0, operands[i], operands[i]);
    }
    Value divisor = build_binary(&g->at, OP_OR, 0, operands[1], const_int(g->f, TYPE_I128, 1));
    Value result = build_binary(&g->at, ONE_OF(g, Op, OP_UDIV, OP_UREM), 0, operands[0], divisor);
    return convert(g, result, type_of(g, x));
}

static Value divided(Generator *g, Value x)
{
    Type t = type_of(g, x);
    if (type_is_scalar(t) && percent(g, 15))
        return divided_long(g, x);
    uint32_t width = lane_type(g, t);
    Value divisor = percent(g, 50) ? constant_between(g, t, 1, MIN(low_mask(width), 32) + 1)
                                   : some_constant(g, t);
    return idiom_binary(g, ONE_OF(g, Op, OP_UDIV, OP_SDIV, OP_UREM, OP_SREM), x, divisor);
}

/* The two sides are made from one value, so they are often equal. */
static Value compared_fields(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    if (percent(g, 30)) {
        Value rest = divided(g, x);
        return idiom_compare(g, rest, percent(g, 60) ? const_zero(g->f, t) : some_constant(g, t));
    }
    Value left = bit_field(g, x);
    if (percent(g, 60))
        return idiom_compare(g, left, percent(g, 50) ? some_constant(g, t) : y);
    Value amount = constant_between(g, t, 0, lane_type(g, t));
    uint32_t count = (uint32_t)g->recent[0] % lane_type(g, t);
    bool up = percent(g, 50);
    Value mask = constant_mask(g, t, up ? count : 0, lane_type(g, t) - (up ? 0 : count));
    left = build_binary(&g->at, OP_AND, 0, x, mask);
    return idiom_compare(g, left, build_binary(&g->at, up ? OP_SHL : OP_LSHR, 0, x, amount));
}

static Value two_limits(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    Value limit = expression_or_constant(g, t, 0);
    Value first = idiom_compare(g, x, limit), second = idiom_compare(g, y, limit);
    if (percent(g, 70))
        inst_at(g->f, second)->predicate = inst_at(g->f, first)->predicate;
    return build_binary(&g->at, percent(g, 50) ? OP_AND : OP_OR, 0, first, second);
}

static Value minimum_or_maximum(Generator *g, Value x, Value y)
{
    Value bound = percent(g, 60) ? y : some_constant(g, type_of(g, x));
    Value test = idiom_compare(g, x, bound);
    if (percent(g, 40))
        inst_at(g->f, test)->flags = some_flags(g, value_op(g->f, test));
    return idiom_select(g, test, x, bound);
}

/* A sign or a test spread over a word, and then used as a mask or a carry. */
static Value with_spread_bit(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    Value spread = percent(g, 50) ? build_binary(&g->at, percent(g, 70) ? OP_ASHR : OP_LSHR, 0,
                                                 percent(g, 60) ? x : y,
                                                 const_bits(g->f, t, lane_type(g, t) - 1))
                                  : build_resize(&g->at, t, test_of(g, x, y), percent(g, 50));
    for (uint32_t steps = between(g, 1, 2); steps > 0; steps--)
        x = idiom_binary(g, ONE_OF(g, Op, OP_ADD, OP_SUB, OP_XOR, OP_AND, OP_OR), x, spread);
    return x;
}

static Value make_selection_test(Generator *g, Type t, uint32_t depth)
{
    Type compared = type_with_scalar(g->m, t, lane_type(g, some_type(g)));
    Value x = expression(g, compared, depth), y = leaf(g, compared);
    bool of_integers = type_is_int(lane_type(g, compared));
    return of_integers && percent(g, 75) ? compared_fields(g, x, y) : two_limits(g, x, y);
}

Value make_selection_idiom(Generator *g, Type t, uint32_t depth)
{
    if (lane_type(g, t) == TYPE_I1)
        return make_selection_test(g, t, depth);
    Value x = expression(g, t, depth), y = leaf(g, t);
    if (!type_is_int(lane_type(g, t)))
        return minimum_or_maximum(g, x, y);
    switch (below(g, 9)) {
    case 5: return inserted_field(g, x, y);
    case 0: return divided(g, x);
    case 1: return with_spread_bit(g, x, y);
    case 2: return minimum_or_maximum(g, percent(g, 50) ? minimum_or_maximum(g, x, y) : x, y);
    case 3:
    case 4: return joined_fields(g, x, y);
    default: return bit_field(g, x);
    }
}

/* Narrow stores side by side, of the pieces of one value, of constants or of loads. A back end
 * merges them if nothing in between forbids it. */
void write_split_store(Generator *g)
{
    uint32_t piece = ONE_OF(g, uint32_t, 1, 1, 2, 4), kind = below(g, 3);
    uint32_t count = between(g, 2, MOST_PIECES / piece);
    Region to, from;
    if (!some_region(g, piece * count, true, &to) || !some_region(g, piece * count, false, &from))
        return;
    to = part_of(g, to, piece * count, 0);
    from = part_of(g, from, piece * count, 0);
    Type t = type_int(8 * piece), whole = piece * count > 4 ? TYPE_I64 : TYPE_I32;
    Value x = kind == 0 ? defined_expression(g, whole, 1) : NO_VALUE;
    bool reversed = percent(g, 30);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = percent(g, 8) ? below(g, count) : reversed ? count - 1 - i : i;
        Region source = advanced(g, from, kind == 1 ? index * piece : 0);
        Value v = kind == 2 ? const_int(g->f, t, some_number(g, t))
                  : kind    ? build_load(&g->at, t, source.base, source.align)
                         : build_binary(&g->at, OP_LSHR, 0, x, const_bits(g->f, whole, index * t));
        Region place = advanced(g, to, i * piece);
        build_store(&g->at, place.base, build_resize(&g->at, t, v, false), place.align);
        if (percent(g, 8))
            write_store(g);
    }
}

Type some_passed_type(Generator *g)
{
    Type t = some_type(g), lane = lane_type(g, t);
    bool has_c_lanes = scalar_bits(lane) >= 8 && scalar_bits(lane) <= WORD_BITS;
    bool is_defined = t == lane ? type_is_word(t) || t == TYPE_I128 || type_is_native_float(t)
                                : has_c_lanes && type_bits(g->m, t) == 2 * WORD_BITS;
    return is_defined ? t : ONE_OF(g, Type, TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_I128);
}

Value as_register(Generator *g, Value v, Type t)
{
    if (type_of(g, v) != TYPE_I1 || percent(g, 50))
        return build_resize(&g->at, t, v, percent(g, 50));
    Value one = expression_or_constant(g, t, 0);
    return build_select(&g->at, v, one, some_constant(g, t));
}
