/* The facts of an operation's result from those of its operands. Each rule states what it can in
 * the view where that is easy, and facts_sharpen carries it to the others. Ranges are worked out
 * exactly in 128 bits and then fitted to the width. A shift that is too long and a division by
 * zero have no result, so those operands are left out. */
#include "optimizer/analysis/facts.h"

typedef struct Interval {
    Int128 low;
    Int128 high;
} Interval;

static Interval as_unsigned(Facts x)
{
    return (Interval){x.unsigned_min, x.unsigned_max};
}

static Interval as_signed(Facts x)
{
    return (Interval){x.signed_min, x.signed_max};
}

static bool within(Interval inner, Interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

/* Only two large unsigned factors overflow. Halving one keeps the product far above any width. */
static Int128 product(Int128 x, Int128 y)
{
    return x > INT64_MAX && y > INT64_MAX ? x / 2 * y : x * y;
}

static Interval multiply(Interval x, Interval y)
{
    Int128 a = product(x.low, y.low), b = product(x.low, y.high);
    Int128 c = product(x.high, y.low), d = product(x.high, y.high);
    return (Interval){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
}

static uint32_t least_shift(const FactsOperation *o)
{
    return (uint32_t)MIN(o->operands[1].unsigned_min, o->width - 1);
}

static uint32_t greatest_shift(const FactsOperation *o)
{
    return (uint32_t)MIN(o->operands[1].unsigned_max, o->width - 1);
}

/* The result of add, sub, mul, shl or trunc before it wraps. */
static Interval unwrapped(const FactsOperation *o, Interval (*view)(Facts))
{
    Interval x = view(o->operands[0]);
    if (o->op == OP_TRUNC)
        return x;
    Interval y = view(o->operands[1]);
    switch (o->op) {
    case OP_ADD: return (Interval){x.low + y.low, x.high + y.high};
    case OP_SUB: return (Interval){x.low - y.high, x.high - y.low};
    case OP_MUL: return multiply(x, y);
    default:
        return multiply(x, (Interval){(Int128)1 << least_shift(o), (Int128)1 << greatest_shift(o)});
    }
}

/* Wrapping keeps an interval whole if both of its ends move alike. */
static Interval fit(Interval exact, Interval all, const FactsOperation *o, Flags no_wrap)
{
    if (within(exact, all))
        return exact;
    if (o->flags & no_wrap)
        return (Interval){MIN(MAX(exact.low, all.low), all.high),
                          MAX(MIN(exact.high, all.high), all.low)};
    Int128 turns = (exact.low - all.low) >> o->width;
    if (o->op == OP_MUL || o->op == OP_SHL || turns != (exact.high - all.low) >> o->width)
        return all;
    Int128 moved = turns * ((Int128)1 << o->width);
    return (Interval){exact.low - moved, exact.high - moved};
}

static void bound_wrapping(Facts *r, const FactsOperation *o)
{
    Interval u = fit(unwrapped(o, as_unsigned), as_unsigned(*r), o, FLAG_NUW);
    Interval s = fit(unwrapped(o, as_signed), as_signed(*r), o, FLAG_NSW);
    r->unsigned_min = (uint64_t)u.low;
    r->unsigned_max = (uint64_t)u.high;
    r->signed_min = (int64_t)s.low;
    r->signed_max = (int64_t)s.high;
}

/* A bit of the sum is known where both operands' are, and the carry into it is the same with all
 * unknown bits clear as with all set. */
static void add_bits(Facts *r, Facts x, uint64_t y_zeros, uint64_t y_ones, uint64_t carry)
{
    uint64_t least = x.ones + y_ones + carry, most = ~x.zeros + ~y_zeros + carry;
    uint64_t carries_differ = (least ^ x.ones ^ y_ones) ^ (most ^ x.zeros ^ y_zeros);
    uint64_t known = (x.zeros | x.ones) & (y_zeros | y_ones) & ~carries_differ;
    r->zeros = ~least & known;
    r->ones = least & known;
}

static uint32_t trailing_ones(uint64_t bits)
{
    return ~bits ? (uint32_t)__builtin_ctzll(~bits) : 64;
}

static void multiply_bits(Facts *r, Facts x, Facts y)
{
    uint64_t known = low_mask(trailing_ones((x.zeros | x.ones) & (y.zeros | y.ones)));
    r->ones = x.ones * y.ones & known;
    r->zeros = (~r->ones & known) | low_mask(trailing_ones(x.zeros) + trailing_ones(y.zeros));
}

static void shift_left(Facts *r, const FactsOperation *o)
{
    Facts x = o->operands[0];
    uint32_t least = least_shift(o);
    r->zeros = low_mask(trailing_ones(x.zeros) + least);
    if (least == greatest_shift(o)) {
        r->zeros |= x.zeros << least;
        r->ones = x.ones << least;
    }
}

static void shift_right(Facts *r, const FactsOperation *o)
{
    Facts x = o->operands[0];
    uint32_t least = least_shift(o), most = greatest_shift(o);
    if (o->op == OP_LSHR) {
        r->unsigned_min = x.unsigned_min >> most;
        r->unsigned_max = x.unsigned_max >> least;
    } else {
        r->signed_min = x.signed_min >> (x.signed_min < 0 ? least : most);
        r->signed_max = x.signed_max >> (x.signed_max < 0 ? most : least);
    }
    if (least == most) {
        r->zeros = x.zeros >> least;
        r->ones = x.ones >> least;
    }
}

static void divide_signed(Facts *r, Facts x, Facts y)
{
    if (y.signed_min >= 0 && y.signed_max > 0) {
        int64_t least = MAX(y.signed_min, 1);
        r->signed_min = x.signed_min / (x.signed_min < 0 ? least : y.signed_max);
        r->signed_max = x.signed_max / (x.signed_max < 0 ? y.signed_max : least);
    } else if (x.signed_min > r->signed_min) {
        r->signed_max = MAX(x.signed_max, -x.signed_min);
        r->signed_min = -r->signed_max;
    }
}

static void remainder_signed(Facts *r, Facts x, Facts y)
{
    int64_t largest = MAX(MAX(y.signed_max, 1) - 1, -(MIN(y.signed_min, -1) + 1));
    r->signed_min = MIN(MAX(x.signed_min, -largest), 0);
    r->signed_max = MAX(MIN(x.signed_max, largest), 0);
}

/* Complementing, masking and merging keep the copies of the sign bit that both operands have. */
static void bound_bitwise(Facts *r, Facts x, Facts y)
{
    int64_t extent = MAX(MAX(x.signed_max, ~x.signed_min), MAX(y.signed_max, ~y.signed_min));
    r->signed_max = extent ? (int64_t)low_mask(floor_log2((uint64_t)extent) + 1) : 0;
    r->signed_min = ~r->signed_max;
}

static void bitwise(Facts *r, Op op, Facts x, Facts y)
{
    bound_bitwise(r, x, y);
    if (op == OP_AND) {
        r->zeros = x.zeros | y.zeros;
        r->ones = x.ones & y.ones;
        r->unsigned_max = MIN(x.unsigned_max, y.unsigned_max);
    } else if (op == OP_OR) {
        r->zeros = x.zeros & y.zeros;
        r->ones = x.ones | y.ones;
        r->unsigned_min = MAX(x.unsigned_min, y.unsigned_min);
    } else {
        r->zeros = (x.zeros & y.zeros) | (x.ones & y.ones);
        r->ones = (x.zeros & y.ones) | (x.ones & y.zeros);
    }
}

static Facts extreme(Op op, Facts x, Facts y)
{
    Facts r = facts_union(x, y);
    switch (op) {
    case OP_UMIN: r.unsigned_max = MIN(x.unsigned_max, y.unsigned_max); break;
    case OP_UMAX: r.unsigned_min = MAX(x.unsigned_min, y.unsigned_min); break;
    case OP_SMIN: r.signed_max = MIN(x.signed_max, y.signed_max); break;
    default: r.signed_min = MAX(x.signed_min, y.signed_min); break;
    }
    return r;
}

static void extend(Facts *r, const FactsOperation *o)
{
    Facts x = o->operands[0];
    r->zeros = x.zeros;
    r->ones = x.ones;
    if (o->op == OP_SEXT) {
        r->signed_min = x.signed_min;
        r->signed_max = x.signed_max;
        return;
    }
    r->unsigned_min = x.unsigned_min;
    r->unsigned_max = x.unsigned_max;
    if (o->flags & FLAG_NNEG)
        r->signed_max = x.signed_max;
}

static Facts unsharpened(const FactsOperation *o)
{
    Facts r = facts_unknown(o->width);
    Facts x = o->operands[0], y = o->operands[1];
    switch (o->op) {
    case OP_ADD:
        add_bits(&r, x, y.zeros, y.ones, 0);
        bound_wrapping(&r, o);
        break;
    case OP_SUB:
        add_bits(&r, x, y.ones, y.zeros, 1);
        bound_wrapping(&r, o);
        break;
    case OP_MUL:
        multiply_bits(&r, x, y);
        bound_wrapping(&r, o);
        break;
    case OP_SHL:
        shift_left(&r, o);
        bound_wrapping(&r, o);
        break;
    case OP_TRUNC:
        r.zeros = x.zeros;
        r.ones = x.ones;
        bound_wrapping(&r, o);
        break;
    case OP_LSHR:
    case OP_ASHR: shift_right(&r, o); break;
    case OP_UDIV:
        r.unsigned_min = x.unsigned_min / MAX(y.unsigned_max, 1);
        r.unsigned_max = x.unsigned_max / MAX(y.unsigned_min, 1);
        break;
    case OP_UREM: r.unsigned_max = MIN(x.unsigned_max, y.unsigned_max - 1); break;
    case OP_SDIV: divide_signed(&r, x, y); break;
    case OP_SREM: remainder_signed(&r, x, y); break;
    case OP_AND:
    case OP_OR:
    case OP_XOR: bitwise(&r, o->op, x, y); break;
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX: return extreme(o->op, x, y);
    case OP_UADD_SAT: r.unsigned_min = MAX(x.unsigned_min, y.unsigned_min); break;
    case OP_USUB_SAT: r.unsigned_max = x.unsigned_max; break;
    case OP_ABS:
        r.unsigned_max = (uint64_t)MAX(as_signed(x).high, -as_signed(x).low);
        r.signed_min = o->flags & FLAG_EDGE_POISON ? 0 : r.signed_min;
        break;
    case OP_CTLZ:
    case OP_CTTZ:
        r.unsigned_max = o->width - ((o->flags & FLAG_EDGE_POISON) || x.unsigned_min > 0);
        break;
    case OP_CTPOP: r.unsigned_max = o->width - (uint32_t)__builtin_popcountll(x.zeros); break;
    case OP_SCMP:
    case OP_UCMP:
        r.signed_min = -1;
        r.signed_max = 1;
        break;
    case OP_ZEXT:
    case OP_SEXT: extend(&r, o); break;
    default: break;
    }
    return r;
}

Facts facts_of_operation(const FactsOperation *operation)
{
    const Facts *in = operation->operands;
    if (operation->op == OP_ICMP) {
        Truth truth = facts_compare(operation->predicate, in[0], in[1]);
        return truth == TRUTH_UNKNOWN ? facts_unknown(1) : facts_constant(truth == TRUTH_TRUE, 1);
    }
    if (operation->op == OP_SELECT)
        return in[0].ones ? in[1] : in[0].zeros ? in[2] : facts_union(in[1], in[2]);
    Facts facts = unsharpened(operation);
    facts.zeros &= low_mask(operation->width);
    facts.ones &= low_mask(operation->width);
    return facts_sharpen(facts, operation->width);
}

static bool flag_holds(const FactsOperation *o, Flags flag)
{
    Facts x = o->operands[0], y = o->operands[1], all = facts_unknown(o->width);
    switch (flag) {
    case FLAG_NUW: return within(unwrapped(o, as_unsigned), as_unsigned(all));
    case FLAG_NSW: return within(unwrapped(o, as_signed), as_signed(all));
    case FLAG_NNEG: return x.signed_min >= 0;
    case FLAG_DISJOINT: return (x.zeros | y.zeros) == low_mask(o->width);
    case FLAG_EXACT:
        return (o->op == OP_LSHR || o->op == OP_ASHR) &&
               trailing_ones(x.zeros) >= greatest_shift(o);
    case FLAG_EDGE_POISON:
        return o->op == OP_ABS ? x.signed_min > all.signed_min : x.unsigned_min > 0;
    default: return false;
    }
}

bool facts_rule_out_poison(const FactsOperation *operation)
{
    Op op = operation->op;
    if (op_has(op, TRAIT_MAY_TRAP) && operation->operands[1].signed_min <= 0)
        return false;
    if (op_has(op, TRAIT_MAY_POISON) && operation->operands[1].unsigned_max >= operation->width)
        return false;
    for (Flags rest = operation->flags; rest; rest &= rest - 1)
        if (!flag_holds(operation, rest & -rest))
            return false;
    return true;
}
