/* The lattice of facts: sharpening, joining and meeting them, and what a compare tells. */
#include "optimizer/analysis/facts.h"

Facts facts_unknown(uint32_t width)
{
    int64_t largest = (int64_t)(low_mask(width) >> 1);
    return (Facts){0, 0, 0, low_mask(width), -largest - 1, largest};
}

Facts facts_constant(uint64_t bits, uint32_t width)
{
    int64_t number = sign_extend(bits, width);
    return (Facts){~bits & low_mask(width), bits, bits, bits, number, number};
}

/* Within one sign the two orders agree, so the ranges are met as two unsigned intervals: the
 * values with the top bit clear, and those with it set. */
Facts facts_sharpen(Facts facts, uint32_t width)
{
    uint64_t mask = low_mask(width), sign = mask - (mask >> 1);
    uint64_t least = facts.ones & ~sign, most = ~facts.zeros & (mask >> 1);
    uint64_t plus_low = MAX(MAX(facts.unsigned_min, least), (uint64_t)MAX(facts.signed_min, 0));
    uint64_t plus_high = MIN(MIN(facts.unsigned_max, most), (uint64_t)facts.signed_max);
    uint64_t minus_low =
        MAX(MAX(facts.unsigned_min, least | sign), (uint64_t)facts.signed_min & mask);
    uint64_t minus_high =
        MIN(MIN(facts.unsigned_max, most | sign), (uint64_t)MIN(facts.signed_max, -1) & mask);
    bool plus = !(facts.ones & sign) && facts.signed_max >= 0 && plus_low <= plus_high;
    bool minus = !(facts.zeros & sign) && facts.signed_min < 0 && minus_low <= minus_high;

    facts.unsigned_min = plus ? plus_low : minus_low;
    facts.unsigned_max = minus ? minus_high : plus_high;
    facts.signed_min = minus ? sign_extend(minus_low, width) : (int64_t)plus_low;
    facts.signed_max = plus ? (int64_t)plus_high : sign_extend(minus_high, width);
    uint64_t differing = facts.unsigned_min ^ facts.unsigned_max;
    uint64_t shared = differing ? mask & ~low_mask(floor_log2(differing) + 1) : mask;
    facts.ones |= facts.unsigned_min & shared;
    facts.zeros |= ~facts.unsigned_min & shared;
    bool possible = (plus || minus) && !(facts.zeros & facts.ones);
    return possible ? facts : facts_constant(0, width);
}

Facts facts_union(Facts a, Facts b)
{
    return (Facts){a.zeros & b.zeros,
                   a.ones & b.ones,
                   MIN(a.unsigned_min, b.unsigned_min),
                   MAX(a.unsigned_max, b.unsigned_max),
                   MIN(a.signed_min, b.signed_min),
                   MAX(a.signed_max, b.signed_max)};
}

Facts facts_intersect(Facts a, Facts b, uint32_t width)
{
    Facts both = {a.zeros | b.zeros,
                  a.ones | b.ones,
                  MAX(a.unsigned_min, b.unsigned_min),
                  MIN(a.unsigned_max, b.unsigned_max),
                  MAX(a.signed_min, b.signed_min),
                  MIN(a.signed_max, b.signed_max)};
    return facts_sharpen(both, width);
}

/* `a` has another value besides the constant `b`. */
static Facts exclude(Facts a, Facts b)
{
    a.unsigned_min += a.unsigned_min == b.unsigned_min;
    a.unsigned_max -= a.unsigned_max == b.unsigned_min;
    a.signed_min += a.signed_min == b.signed_min && a.signed_min < a.signed_max;
    a.signed_max -= a.signed_max == b.signed_min && a.signed_min < a.signed_max;
    return a;
}

Facts facts_given(Facts a, Predicate predicate, Facts b, uint32_t width)
{
    /* A compare that is not settled has values on both sides, so no bound below overflows. */
    if (facts_compare(predicate, a, b) != TRUTH_UNKNOWN)
        return a;
    switch (predicate) {
    case PRED_EQ: return facts_intersect(a, b, width);
    case PRED_NE: a = facts_are_constant(b) ? exclude(a, b) : a; break;
    case PRED_ULT: a.unsigned_max = MIN(a.unsigned_max, b.unsigned_max - 1); break;
    case PRED_ULE: a.unsigned_max = MIN(a.unsigned_max, b.unsigned_max); break;
    case PRED_UGT: a.unsigned_min = MAX(a.unsigned_min, b.unsigned_min + 1); break;
    case PRED_UGE: a.unsigned_min = MAX(a.unsigned_min, b.unsigned_min); break;
    case PRED_SLT: a.signed_max = MIN(a.signed_max, b.signed_max - 1); break;
    case PRED_SLE: a.signed_max = MIN(a.signed_max, b.signed_max); break;
    case PRED_SGT: a.signed_min = MAX(a.signed_min, b.signed_min + 1); break;
    default: a.signed_min = MAX(a.signed_min, b.signed_min); break;
    }
    return facts_sharpen(a, width);
}

static Truth decided(bool always, bool never)
{
    return always ? TRUTH_TRUE : never ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

static bool never_equal(Facts a, Facts b)
{
    return (a.ones & b.zeros) || (a.zeros & b.ones) || a.unsigned_max < b.unsigned_min ||
           b.unsigned_max < a.unsigned_min || a.signed_max < b.signed_min ||
           b.signed_max < a.signed_min;
}

static bool always_equal(Facts a, Facts b)
{
    return a.unsigned_min == b.unsigned_max && a.unsigned_max == b.unsigned_min;
}

Truth facts_compare(Predicate predicate, Facts a, Facts b)
{
    switch (predicate) {
    case PRED_EQ: return decided(always_equal(a, b), never_equal(a, b));
    case PRED_NE: return decided(never_equal(a, b), always_equal(a, b));
    case PRED_ULT:
        return decided(a.unsigned_max < b.unsigned_min, a.unsigned_min >= b.unsigned_max);
    case PRED_ULE:
        return decided(a.unsigned_max <= b.unsigned_min, a.unsigned_min > b.unsigned_max);
    case PRED_SLT: return decided(a.signed_max < b.signed_min, a.signed_min >= b.signed_max);
    case PRED_SLE: return decided(a.signed_max <= b.signed_min, a.signed_min > b.signed_max);
    default: return facts_compare(predicate_swapped(predicate), b, a);
    }
}
