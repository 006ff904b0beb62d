/* Constants at the edges where rewrites go wrong, and constants related to the last few: most
 * peephole rules fire only when two constants are equal, adjacent, opposite or one the other's
 * mask. */
#include "fuzz/generate/generator.h"

#include <math.h>

static uint64_t related_number(Generator *g, uint32_t bits)
{
    uint64_t x = (uint64_t)g->recent[below(g, percent(g, 60) ? 1 : RECENT_CONSTANTS)];
    uint64_t y = (uint64_t)g->recent[below(g, RECENT_CONSTANTS)];
    uint64_t power = UINT64_C(1) << x % bits;
    return ONE_OF(g, uint64_t, x, x, x, x + 1, x - 1, ~x, 0 - x, x * 2, x >> 1, power, power - 1,
                  0 - power, bits - x, x ? floor_log2(x) : 0, x + y, x - y, x & y, x | y, x * y);
}

/* What targets encode in few bits: a repeated unit, a shifted field, or halfwords of 0 and -1. */
static uint64_t patterned_number(Generator *g)
{
    uint64_t bits = random_next(&g->random);
    uint32_t period = 2U << below(g, 6), form = below(g, 3);
    if (form == 0) {
        uint64_t run = low_mask(between(g, 1, period));
        uint64_t unit = (percent(g, 50) ? run << below(g, period) : bits) & low_mask(period);
        return unit * (UINT64_MAX / low_mask(period));
    }
    if (form == 1) {
        uint64_t field = bits & low_mask(ONE_OF(g, uint32_t, 8, 12, 16));
        return field << 4 * below(g, 13);
    }
    for (uint32_t at = 0; at < 64; at += 16)
        if (percent(g, 60))
            bits =
                percent(g, 50) ? bits | UINT64_C(0xffff) << at : bits & ~(UINT64_C(0xffff) << at);
    return bits;
}

static uint64_t near_immediate_limit(Generator *g)
{
    uint64_t edge = UINT64_C(1) << ONE_OF(g, uint32_t, 5, 6, 7, 8, 9, 12, 15, 16, 24, 31, 32);
    edge += (uint64_t)below(g, 3) - 1;
    return percent(g, 50) ? edge : 0 - edge;
}

static uint64_t fresh_number(Generator *g, uint32_t bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t power = UINT64_C(1) << below(g, bits);
    if (g->options->for_backend && percent(g, 15))
        return near_immediate_limit(g);
    switch (below(g, 10)) {
    case 0:
    case 1: return ONE_OF(g, uint64_t, 0, 0, 1, 1, UINT64_MAX, UINT64_MAX, 2);
    case 2: return ONE_OF(g, uint64_t, sign, sign - 1, sign + 1, sign - 2, bits - 1, bits);
    case 3: return power;
    case 4: return ONE_OF(g, uint64_t, power - 1, power - 1, 0 - power, ~power, power + 1);
    case 5:
    case 6: return below(g, 17);
    case 7: return (uint64_t)below(g, 300) - 150;
    case 8: return near_immediate_limit(g);
    default: return percent(g, 50) ? patterned_number(g) : random_next(&g->random);
    }
}

static int64_t note_number(Generator *g, int64_t number)
{
    for (uint32_t i = RECENT_CONSTANTS - 1; i > 0; i--)
        g->recent[i] = g->recent[i - 1];
    return g->recent[0] = number;
}

int64_t some_number(Generator *g, uint32_t bits)
{
    bits = MIN(bits, 64);
    return note_number(
        g, sign_extend(percent(g, 35) ? related_number(g, bits) : fresh_number(g, bits), bits));
}

static WideInt mask_bits(uint32_t from, uint32_t to)
{
    WideInt mask = {0};
    for (uint32_t bit = from; bit < to; bit++)
        mask.words[bit / 64] |= UINT64_C(1) << bit % 64;
    return mask;
}

Value constant_mask(Generator *g, Type t, uint32_t from, uint32_t to)
{
    return const_wide(g->f, t, mask_bits(from, to));
}

static Value wide_constant(Generator *g, Type t)
{
    if (percent(g, 40))
        return const_int(g->f, t, some_number(g, 64));
    if (percent(g, 50)) {
        uint32_t bit = percent(g, 40) ? t - 1 : below(g, t);
        uint32_t from = percent(g, 50) ? bit : 0;
        return constant_mask(g, t, from, ONE_OF(g, uint32_t, bit, bit + 1, t));
    }
    WideInt bits;
    for (size_t i = 0; i < COUNT_OF(bits.words); i++)
        bits.words[i] = fresh_number(g, 64);
    return const_wide(g->f, t, bits);
}

static double some_real(Generator *g, Type t)
{
    const FloatFormat *format = float_format(t);
    double magnitude;
    switch (below(g, 8)) {
    case 0:
    case 1: magnitude = ONE_OF(g, double, 0, 0, 1, 1, 2, 0.5); break;
    case 2:
        magnitude = ONE_OF(
            g, double, INFINITY, NAN, format_to_double(format, format_infinity(format) - 1),
            format_to_double(format, format_least_normal(format)), format_to_double(format, 1));
        break;
    case 3: magnitude = ldexp(1, ONE_OF(g, int, -3, 7, 8, 23, 24, 31, 32, 52, 53, 63, 64)); break;
    case 4: return (double)some_number(g, 32);
    default: magnitude = below(g, 2000) / (percent(g, 50) ? 4.0 : 7.0);
    }
    return percent(g, 35) ? -magnitude : magnitude;
}

static Value scalar_constant(Generator *g, Type t)
{
    if (type_is_float(t))
        return const_float(g->f, t, some_real(g, t));
    if (t == TYPE_PTR)
        return const_zero(g->f, t);
    return type_is_word(t) ? const_int(g->f, t, some_number(g, t)) : wide_constant(g, t);
}

static Value with_lanes(Generator *g, Type t, Value *lanes)
{
    uint32_t count = type_lanes(g->m, t);
    if (g->risk != RISK_NONE && percent(g, 15))
        lanes[below(g, count)] = const_poison(g->f, lane_type(g, t));
    return const_aggregate(g->f, t, lanes);
}

Value some_constant(Generator *g, Type t)
{
    if (g->risk != RISK_NONE && has(g, FEATURE_UNDEF) && percent(g, 6))
        return percent(g, 50) ? const_undef(g->f, t) : const_poison(g->f, t);
    if (type_is_aggregate(g->m, t))
        return const_zero(g->f, t);
    if (type_is_scalar(t))
        return scalar_constant(g, t);
    Value *lanes = ARENA_ARRAY(&g->arena, Value, type_lanes(g->m, t));
    bool is_splat = percent(g, 55);
    for (uint32_t i = 0; i < type_lanes(g->m, t); i++)
        lanes[i] = is_splat && i ? lanes[0] : scalar_constant(g, lane_type(g, t));
    return with_lanes(g, t, lanes);
}

static Value scalar_between(Generator *g, Type t, uint64_t least, uint64_t limit)
{
    uint64_t number = percent(g, 30) ? related_number(g, MIN(t, 64)) : UINT64_MAX;
    if (number < least || number >= limit)
        number = percent(g, 25) ? ONE_OF(g, uint64_t, least, limit - 1, limit - 1)
                                : least + random_next(&g->random) % (limit - least);
    return const_bits(g->f, t, (uint64_t)note_number(g, (int64_t)number));
}

Value constant_between(Generator *g, Type t, uint64_t least, uint64_t limit)
{
    if (type_is_scalar(t) || percent(g, 60))
        return const_splat(g->f, t, scalar_between(g, lane_type(g, t), least, limit));
    Value *lanes = ARENA_ARRAY(&g->arena, Value, type_lanes(g->m, t));
    for (uint32_t i = 0; i < type_lanes(g->m, t); i++)
        lanes[i] = scalar_between(g, lane_type(g, t), least, limit);
    return const_aggregate(g->f, t, lanes);
}

Attrs some_value_attributes(Generator *g, Type t)
{
    Attrs attrs = {.bits = g->risk == RISK_UNDEFINED && percent(g, 15) ? ATTR_NOUNDEF : 0};
    if (g->risk == RISK_NONE || !dialect_has_ranges(g) || !type_is_word(t) || percent(g, 88))
        return attrs;
    AttrRange *range = ARENA_NEW(&g->arena, AttrRange);
    range->low.words[0] = percent(g, 50) ? 0 : (uint64_t)some_number(g, t) & low_mask(t);
    range->high.words[0] = (uint64_t)some_number(g, t) & low_mask(t);
    attrs.range_count = range->low.words[0] != range->high.words[0];
    attrs.ranges = attrs.range_count ? range : NULL;
    return attrs;
}
