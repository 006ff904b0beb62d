/* Local rules that bring a term toward one canonical form. They are trusted, so there are few, and
 * a test holds them against plain evaluation. Each returns NO_TERM if it has nothing to say. */
#include "smt/terms/simplify.h"

#include "optimizer/support/bits.h"
#include "smt/terms/floats.h"

#include <string.h>

static bool is_const(const Terms *t, Term x, uint64_t bits)
{
    TermNode node = term_node(t, x);
    return node.op == T_CONST && node.aux == (bits & low_mask(node.width));
}

static Term first(const Terms *t, Term x)
{
    return term_node(t, x).operands[0];
}

static Term second(const Terms *t, Term x)
{
    return term_node(t, x).operands[1];
}

static bool is_zext(const Terms *t, Term x)
{
    return term_op(t, x) == T_CONCAT && is_const(t, first(t, x), 0);
}

/* And, or, xor */

enum { MAX_LEAVES = 12 };

/* The operands of a nest of one operation: distinct, ascending, and apart from the constant. */
typedef struct Leaves {
    TermOp op;
    uint32_t count;
    uint32_t steps;
    Term items[MAX_LEAVES];
    Term constant;
} Leaves;

static bool gather(Terms *t, Leaves *leaves, Term x)
{
    if (++leaves->steps > 4 * MAX_LEAVES)
        return false;
    if (term_op(t, x) == leaves->op)
        return gather(t, leaves, first(t, x)) && gather(t, leaves, second(t, x));
    if (term_is_const(t, x)) {
        leaves->constant = leaves->constant ? term_binary(t, leaves->op, leaves->constant, x) : x;
        return true;
    }
    if (leaves->op == T_XOR && term_op(t, x) == T_NOT && term_width(t, x) <= 64)
        return gather(t, leaves, term_int(t, term_width(t, x), -1)) &&
               gather(t, leaves, first(t, x));
    uint32_t at = 0;
    while (at < leaves->count && leaves->items[at] < x)
        at++;
    Term *place = &leaves->items[at];
    if (at < leaves->count && *place == x) {
        if (leaves->op == T_XOR)
            memmove(place, place + 1, (--leaves->count - at) * sizeof *place);
        return true;
    }
    if (leaves->count == MAX_LEAVES)
        return false;
    memmove(place + 1, place, (leaves->count++ - at) * sizeof *place);
    *place = x;
    return true;
}

static bool has_leaf(const Leaves *leaves, Term x)
{
    for (uint32_t i = 0; i < leaves->count; i++)
        if (leaves->items[i] == x)
            return true;
    return false;
}

/* Whether one leaf is the complement of another, or of the same operation on several others. */
static bool has_complement(Terms *t, const Leaves *leaves)
{
    for (uint32_t i = 0; i < leaves->count; i++) {
        Leaves inner = {.op = leaves->op};
        if (term_op(t, leaves->items[i]) != T_NOT ||
            !gather(t, &inner, first(t, leaves->items[i])) || inner.constant)
            continue;
        uint32_t found = 0;
        while (found < inner.count && has_leaf(leaves, inner.items[found]))
            found++;
        if (found == inner.count)
            return true;
    }
    return false;
}

/* x & mask for one run of ones is a field of x between zeros. */
static Term mask_as_field(Terms *t, Term x, uint64_t mask)
{
    uint32_t lowest = (uint32_t)__builtin_ctzll(mask);
    uint64_t run = mask >> lowest;
    if (run & (run + 1))
        return NO_TERM;
    Term field = term_extract(t, x, lowest, floor_log2(run) + 1);
    if (lowest)
        field = term_concat(t, field, term_const(t, lowest, 0));
    return term_zext(t, field, term_width(t, x));
}

static Term apply_constant(Terms *t, TermOp op, Term x, Term constant)
{
    if (is_const(t, constant, 0))
        return op == T_AND ? constant : x;
    if (is_const(t, constant, UINT64_MAX))
        return op == T_AND ? x : op == T_OR ? constant : term_not(t, x);
    Term field = op == T_AND ? mask_as_field(t, x, term_node(t, constant).aux) : NO_TERM;
    return field ? field : term_intern(t, op, term_width(t, x), 0, x, constant, NO_TERM);
}

static Term simplify_bitwise(Terms *t, TermNode node)
{
    Term x = node.operands[0], y = node.operands[1];
    if (node.op == T_OR && node.width == 1)
        return term_not(t, term_and(t, term_not(t, x), term_not(t, y)));
    Leaves leaves = {.op = node.op};
    bool is_small = gather(t, &leaves, x) && gather(t, &leaves, y);
    if (!is_small) {
        if (term_is_const(t, y))
            return apply_constant(t, node.op, x, y);
        leaves = (Leaves){node.op, x == y ? node.op != T_XOR : 2, 0, {x, y}};
    }
    if (node.op != T_XOR && (has_complement(t, &leaves) || x == term_not(t, y)))
        return term_int(t, node.width, node.op == T_AND ? 0 : -1);
    if (!leaves.count)
        return leaves.constant ? leaves.constant : term_const(t, node.width, 0);
    Term result = leaves.items[0];
    for (uint32_t i = 1; i < leaves.count; i++)
        result = term_intern(t, node.op, node.width, 0, result, leaves.items[i], NO_TERM);
    return leaves.constant ? apply_constant(t, node.op, result, leaves.constant) : result;
}

/* Shifts and division by constants */

static Term simplify_shift(Terms *t, TermNode node)
{
    Term x = node.operands[0], amount = node.operands[1];
    uint32_t width = node.width;
    if (is_const(t, x, 0))
        return x;
    if (width > 64 && amount == term_zext(t, term_extract(t, amount, 0, 64), width))
        amount = term_extract(t, amount, 0, 64);
    if (!term_is_const(t, amount))
        return NO_TERM;
    uint32_t by = (uint32_t)MIN(term_node(t, amount).aux, node.op == T_ASHR ? width - 1 : width);
    if (by == 0)
        return x;
    if (by == width)
        return term_const(t, width, 0);
    if (node.op == T_SHL)
        return width <= 64
                   ? term_mul(t, x, term_const(t, width, UINT64_C(1) << by))
                   : term_concat(t, term_extract(t, x, 0, width - by), term_const(t, by, 0));
    Term kept = term_extract(t, x, by, width - by);
    return node.op == T_LSHR ? term_zext(t, kept, width) : term_sext(t, kept, width);
}

static Term simplify_division(Terms *t, TermNode node)
{
    Term x = node.operands[0];
    TermNode divisor = term_node(t, node.operands[1]);
    if (divisor.op != T_CONST || !is_power_of_two(divisor.aux))
        return NO_TERM;
    if (node.op == T_UDIV)
        return term_binary(t, T_LSHR, x, term_const(t, node.width, floor_log2(divisor.aux)));
    return term_and(t, x, term_const(t, node.width, divisor.aux - 1));
}

/* Fields */

/* Two neighbouring fields as one simpler term. */
static Term join(Terms *t, Term high, Term low)
{
    TermNode upper = term_node(t, high), lower = term_node(t, low);
    uint32_t width = upper.width + lower.width;
    if (upper.op == T_CONST && lower.op == T_CONST && width <= 64)
        return term_const(t, width, upper.aux << lower.width | lower.aux);
    if (upper.op == T_EXTRACT && upper.aux >= lower.width) {
        uint32_t lowest = (uint32_t)upper.aux - lower.width;
        if (low == term_extract(t, upper.operands[0], lowest, lower.width))
            return term_extract(t, upper.operands[0], lowest, width);
    }
    if (upper.op == T_ITE && lower.op == T_ITE && upper.operands[0] == lower.operands[0])
        return term_ite(t, upper.operands[0], term_concat(t, upper.operands[1], lower.operands[1]),
                        term_concat(t, upper.operands[2], lower.operands[2]));
    return NO_TERM;
}

static Term simplify_concat(Terms *t, Term high, Term low)
{
    Term joined = join(t, high, low);
    if (joined)
        return joined;
    if (term_op(t, high) == T_CONCAT)
        return term_concat(t, first(t, high), term_concat(t, second(t, high), low));
    if (term_op(t, low) == T_CONCAT && (joined = join(t, high, first(t, low))))
        return term_concat(t, joined, second(t, low));
    return NO_TERM;
}

static Term extract_from_concat(Terms *t, Term high, Term low, uint32_t lowest, uint32_t width)
{
    uint32_t seam = term_width(t, low);
    if (lowest >= seam)
        return term_extract(t, high, lowest - seam, width);
    if (lowest + width <= seam)
        return term_extract(t, low, lowest, width);
    return term_concat(t, term_extract(t, high, 0, lowest + width - seam),
                       term_extract(t, low, lowest, seam - lowest));
}

/* Only low bits move into arithmetic, so that join() can put a value's bytes together again. */
static Term simplify_extract(Terms *t, Term x, uint32_t lowest, uint32_t width)
{
    TermNode node = term_node(t, x);
    Term a = node.operands[0], b = node.operands[1];
    switch (node.op) {
    case T_EXTRACT: return term_extract(t, a, lowest + (uint32_t)node.aux, width);
    case T_CONCAT: return extract_from_concat(t, a, b, lowest, width);
    case T_SEXT:
        if (lowest + width <= term_width(t, a))
            return term_extract(t, a, lowest, width);
        return lowest == 0 ? term_sext(t, a, width) : width == 1 ? term_sign(t, a) : NO_TERM;
    case T_ADD:
    case T_MUL:
        return lowest ? NO_TERM
                      : term_binary(t, node.op, term_extract(t, a, 0, width),
                                    term_extract(t, b, 0, width));
    case T_ITE: {
        Term c = node.operands[2];
        if (!term_is_const(t, b) && !term_is_const(t, c) && width > 4)
            return NO_TERM;
        Term if_true = term_extract(t, b, lowest, width);
        Term if_false = term_extract(t, c, lowest, width);
        return if_true == if_false ? if_true : NO_TERM;
    }
    default: return NO_TERM;
    }
}

static Term simplify_sext(Terms *t, Term x, uint32_t width)
{
    if (term_op(t, x) == T_SEXT)
        return term_sext(t, first(t, x), width);
    if (term_op(t, x) != T_CONCAT && term_op(t, x) != T_CONST)
        return NO_TERM;
    Term sign = term_sign(t, x);
    if (!term_is_const(t, sign))
        return NO_TERM;
    return term_concat(t, term_int(t, width - term_width(t, x), sign == TERM_TRUE ? -1 : 0), x);
}

/* Conditions */

static Term simplify_ite(Terms *t, Term condition, Term x, Term y)
{
    if (condition == TERM_TRUE || x == y)
        return x;
    if (condition == TERM_FALSE)
        return y;
    if (term_op(t, condition) == T_NOT)
        return term_ite(t, first(t, condition), y, x);
    if (x == TERM_TRUE || x == condition)
        return term_or(t, condition, y);
    if (y == TERM_FALSE || y == condition)
        return term_and(t, condition, x);
    if (x == TERM_FALSE)
        return term_and(t, term_not(t, condition), y);
    if (y == TERM_TRUE)
        return term_implies(t, condition, x);
    if (term_op(t, x) == T_ITE && first(t, x) == condition)
        return term_ite(t, condition, second(t, x), y);
    if (term_op(t, y) == T_ITE && first(t, y) == condition)
        return term_ite(t, condition, x, term_node(t, y).operands[2]);
    return NO_TERM;
}

/* Both are extended in the way that `op` names, from the same width; or the second is a constant
 * that could have been. Gives the narrow terms. */
static bool narrow_both(Terms *t, TermOp op, Term *x, Term *y)
{
    if (op == T_SEXT ? term_op(t, *x) != T_SEXT : !is_zext(t, *x))
        return false;
    Term narrow_x = op == T_SEXT ? first(t, *x) : second(t, *x);
    if (term_op(t, *y) != op && !term_is_const(t, *y))
        return false;
    Term narrow_y = term_extract(t, *y, 0, term_width(t, narrow_x));
    if (*y != (op == T_SEXT ? term_sext : term_zext)(t, narrow_y, term_width(t, *y)))
        return false;
    *x = narrow_x;
    *y = narrow_y;
    return true;
}

/* sext(a + c) is sext(a) + c unless that overflows, which is how a counter is widened. */
static Term extended_sum_equals(Terms *t, Term x, Term y)
{
    bool is_signed = term_op(t, x) == T_SEXT;
    if (!is_signed && !is_zext(t, x))
        return NO_TERM;
    Term narrow = is_signed ? first(t, x) : second(t, x);
    if (term_op(t, narrow) != T_ADD || !term_is_const(t, second(t, narrow)))
        return NO_TERM;
    Term (*extend)(Terms *, Term, uint32_t) = is_signed ? term_sext : term_zext;
    Term a = first(t, narrow), c = second(t, narrow);
    if (y != term_add(t, extend(t, a, term_width(t, x)), extend(t, c, term_width(t, x))))
        return NO_TERM;
    return term_not(t, is_signed ? term_binary(t, T_SADD_OVERFLOWS, a, c) : term_ult(t, narrow, a));
}

static Term simplify_eq(Terms *t, Term x, Term y)
{
    if (x == y)
        return TERM_TRUE;
    if (term_width(t, x) == 1)
        return term_not(t, term_xor(t, x, y));
    if (narrow_both(t, T_SEXT, &x, &y))
        return term_eq(t, x, y);
    for (uint32_t i = 0; i < 2; i++) {
        Term fits = extended_sum_equals(t, i ? y : x, i ? x : y);
        if (fits)
            return fits;
    }
    TermNode node = term_node(t, x);
    if (node.op == T_CONCAT && term_is_const(t, node.operands[0]) &&
        (term_is_const(t, y) || (term_op(t, y) == T_CONCAT && term_is_const(t, first(t, y))))) {
        uint32_t seam = term_width(t, node.operands[1]);
        Term high = term_eq(t, node.operands[0], term_extract(t, y, seam, node.width - seam));
        return term_and(t, high, term_eq(t, node.operands[1], term_extract(t, y, 0, seam)));
    }
    if (node.op == T_ITE && term_is_const(t, y)) {
        Term if_true = term_eq(t, node.operands[1], y), if_false = term_eq(t, node.operands[2], y);
        if (term_is_const(t, if_true) || term_is_const(t, if_false))
            return term_ite(t, node.operands[0], if_true, if_false);
    }
    return simplify_sum_equation(t, x, y);
}

static Term simplify_less(Terms *t, TermOp op, Term x, Term y)
{
    uint32_t width = term_width(t, x);
    if (x == y)
        return TERM_FALSE;
    if (width == 1)
        return op == T_ULT ? term_and(t, term_not(t, x), y) : term_and(t, x, term_not(t, y));
    uint64_t least = op == T_ULT || width > 64 ? 0 : UINT64_C(1) << (width - 1);
    if (term_is_const(t, x)) {
        if (is_const(t, x, least - 1))
            return TERM_FALSE;
        return term_not(t, term_binary(t, op, y, term_const(t, width, term_node(t, x).aux + 1)));
    }
    if (is_const(t, y, least))
        return TERM_FALSE;
    if (is_const(t, y, least + 1))
        return term_eq(t, x, term_const(t, width, least));
    if (op == T_SLT && is_const(t, y, 0))
        return term_sign(t, x);
    if (narrow_both(t, T_CONCAT, &x, &y))
        return term_ult(t, x, y);
    if (narrow_both(t, T_SEXT, &x, &y))
        return term_binary(t, op, x, y);
    if (op == T_ULT && is_zext(t, x) && term_is_const(t, y) &&
        term_node(t, y).aux > low_mask(term_width(t, second(t, x))))
        return TERM_TRUE;
    return NO_TERM;
}

/* An upper bound on the bits that `x` needs, as a signed number or not. */
static uint32_t needed_bits(const Terms *t, Term x, bool is_signed)
{
    TermNode node = term_node(t, x);
    if (node.op == T_CONST) {
        int64_t value = sign_extend(node.aux, node.width);
        uint64_t magnitude = is_signed && value < 0 ? ~(uint64_t)value : node.aux;
        return (magnitude ? floor_log2(magnitude) + 1 : 0) + is_signed;
    }
    if (is_zext(t, x))
        return term_width(t, node.operands[1]) + is_signed;
    return is_signed && node.op == T_SEXT ? term_width(t, node.operands[0]) : node.width;
}

static Term simplify_overflow(Terms *t, TermOp op, Term x, Term y)
{
    bool is_signed = op != T_UMUL_OVERFLOWS;
    bool is_product = op == T_UMUL_OVERFLOWS || op == T_SMUL_OVERFLOWS;
    uint32_t width = term_width(t, x);
    uint32_t a = needed_bits(t, x, is_signed), b = needed_bits(t, y, is_signed);
    if (is_const(t, y, 0) || (is_product ? a + b : MAX(a, b) + 1) <= width)
        return TERM_FALSE;
    if (!is_product || !term_is_const(t, y))
        return NO_TERM;
    /* Against a positive constant, a product overflows when x is out of a range. */
    uint64_t factor = term_node(t, y).aux;
    if (!is_signed)
        return term_ult(t, term_const(t, width, low_mask(width) / factor), x);
    if (sign_extend(factor, width) < 0)
        return NO_TERM;
    uint64_t half = UINT64_C(1) << (width - 1);
    return term_or(t, term_slt(t, term_const(t, width, (half - 1) / factor), x),
                   term_slt(t, x, term_const(t, width, 0 - half / factor)));
}

/* Floats */

/* Arithmetic never looks at which NaN it is given. */
static Term simplify_float(Terms *t, TermNode node)
{
    Term plain[MAX_TERM_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++)
        plain[i] = float_any_nan(t, node.operands[i]);
    if (memcmp(plain, node.operands, sizeof plain) != 0)
        return term_make(t, node.op, node.width, node.aux, plain[0], plain[1], plain[2]);
    if (node.op != T_FDIV || !term_is_const(t, plain[1]))
        return NO_TERM;
    /* A power of two has an exact reciprocal, unless that is not normal. */
    uint64_t divisor = term_node(t, plain[1]).aux;
    uint32_t fraction = float_fraction_bits(node.width);
    uint64_t exponent = (divisor & low_mask(node.width - 1)) >> fraction;
    if ((divisor & low_mask(fraction)) || exponent == 0 || exponent >= 2 * float_bias(node.width))
        return NO_TERM;
    Term one = term_const(t, node.width, float_bias(node.width) << fraction);
    return term_binary(t, T_FMUL, plain[0], term_binary(t, T_FDIV, one, plain[1]));
}

Term simplify_node(Terms *t, TermNode node)
{
    Term x = node.operands[0], y = node.operands[1];
    switch ((TermOp)node.op) {
    case T_NOT: return term_op(t, x) == T_NOT ? first(t, x) : NO_TERM;
    case T_AND:
    case T_OR:
    case T_XOR: return simplify_bitwise(t, node);
    case T_ADD: return simplify_add(t, node);
    case T_MUL: return simplify_mul(t, node);
    case T_UDIV:
    case T_UREM: return simplify_division(t, node);
    case T_SHL:
    case T_LSHR:
    case T_ASHR: return simplify_shift(t, node);
    case T_CONCAT: return simplify_concat(t, x, y);
    case T_EXTRACT: return simplify_extract(t, x, (uint32_t)node.aux, node.width);
    case T_SEXT: return simplify_sext(t, x, node.width);
    case T_ITE: return simplify_ite(t, x, y, node.operands[2]);
    case T_EQ: return simplify_eq(t, x, y);
    case T_ULT:
    case T_SLT: return simplify_less(t, node.op, x, y);
    case T_SADD_OVERFLOWS:
    case T_SSUB_OVERFLOWS:
    case T_UMUL_OVERFLOWS:
    case T_SMUL_OVERFLOWS: return simplify_overflow(t, node.op, x, y);
    case T_WITH_NAN: return term_is_const(t, x) ? term_ite(t, float_is_nan(t, x), y, x) : NO_TERM;
    case T_FADD:
    case T_FMUL:
    case T_FDIV:
    case T_FREM:
    case T_FMA:
    case T_FSQRT:
    case T_FROUND:
    case T_FCONVERT: return simplify_float(t, node);
    default: return NO_TERM;
    }
}
