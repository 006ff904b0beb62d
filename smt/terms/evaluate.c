/* Evaluates terms on 128-bit words. It folds constants, checks the solver's models against the
 * exact meaning, and fingerprints terms to guess which are equal. */
#include "smt/terms/evaluate.h"

#include "smt/terms/floats.h"

#include <math.h>
#include <string.h>

__extension__ typedef __int128 SignedBits;

static Bits mask(uint32_t width)
{
    return width >= EVALUATED_WIDTH ? ~(Bits)0 : ((Bits)1 << width) - 1;
}

static SignedBits as_signed(Bits x, uint32_t width)
{
    Bits sign = (Bits)1 << (width - 1);
    return (SignedBits)((x ^ sign) - sign);
}

static double as_float(Bits bits, uint32_t width)
{
    if (width == 32) {
        uint32_t word = (uint32_t)bits;
        float value;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    uint64_t word = (uint64_t)bits;
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

uint64_t float_to_bits(double value, uint32_t width)
{
    if (isnan(value))
        return float_quiet_nan_bits(width);
    if (width == 32) {
        float narrow = (float)value;
        uint32_t word;
        memcpy(&word, &narrow, sizeof word);
        return word;
    }
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static double round_as(Rounding rounding, double x)
{
    switch (rounding) {
    case ROUND_EVEN: return nearbyint(x);
    case ROUND_AWAY: return round(x);
    case ROUND_UP: return ceil(x);
    case ROUND_DOWN: return floor(x);
    default: return trunc(x);
    }
}

/* A double has over twice a float's precision, so rounding twice is exact for all but the fused
 * product and the conversions. */
static double evaluate_float(const TermNode *node, const Bits *operands, uint32_t from)
{
    bool narrow = node->width == 32;
    if (node->op == T_FROM_UNSIGNED)
        return narrow ? (float)operands[0] : (double)operands[0];
    if (node->op == T_FROM_SIGNED)
        return narrow ? (float)as_signed(operands[0], from) : (double)as_signed(operands[0], from);
    double x = as_float(operands[0], from), y = as_float(operands[1], from);
    double z = as_float(operands[2], from);
    switch (node->op) {
    case T_FADD: return x + y;
    case T_FMUL: return x * y;
    case T_FDIV: return x / y;
    case T_FREM: return fmod(x, y);
    case T_FMA: return narrow ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case T_FSQRT: return sqrt(x);
    case T_FROUND: return round_as((Rounding)node->aux, x);
    default: return x;
    }
}

static Bits divide_signed(TermOp op, Bits x, Bits y, uint32_t width)
{
    bool x_negative = as_signed(x, width) < 0, y_negative = as_signed(y, width) < 0;
    Bits a = (x_negative ? 0 - x : x) & mask(width), b = (y_negative ? 0 - y : y) & mask(width);
    if (op == T_SREM)
        return !b ? x : x_negative ? 0 - a % b : a % b;
    Bits quotient = b ? a / b : ~(Bits)0;
    return x_negative != y_negative ? 0 - quotient : quotient;
}

static bool overflows(TermOp op, Bits x, Bits y, uint32_t width)
{
    if (op == T_UMUL_OVERFLOWS)
        return y && x > mask(width) / y;
    SignedBits a = as_signed(x, width), b = as_signed(y, width), result;
    bool wrapped = op == T_SADD_OVERFLOWS   ? __builtin_add_overflow(a, b, &result)
                   : op == T_SSUB_OVERFLOWS ? __builtin_sub_overflow(a, b, &result)
                                            : __builtin_mul_overflow(a, b, &result);
    return wrapped || as_signed((Bits)result & mask(width), width) != result;
}

static Bits evaluate_unmasked(const Terms *t, const TermNode *node, const Bits *operands)
{
    Bits x = operands[0], y = operands[1];
    uint32_t from = term_width(t, node->operands[0]);
    switch ((TermOp)node->op) {
    case T_CONST: return node->aux;
    case T_NOT: return ~x;
    case T_AND: return x & y;
    case T_OR: return x | y;
    case T_XOR: return x ^ y;
    case T_ADD: return x + y;
    case T_MUL: return x * y;
    case T_UDIV: return y ? x / y : ~(Bits)0;
    case T_UREM: return y ? x % y : x;
    case T_SDIV:
    case T_SREM: return divide_signed(node->op, x, y, from);
    case T_SHL: return y < from ? x << y : 0;
    case T_LSHR: return y < from ? x >> y : 0;
    case T_ASHR: return (Bits)(as_signed(x, from) >> MIN(y, from - 1));
    case T_CONCAT: return x << (node->width - from) | y;
    case T_EXTRACT: return x >> node->aux;
    case T_SEXT: return (Bits)as_signed(x, from);
    case T_ITE: return x ? y : operands[2];
    case T_EQ: return x == y;
    case T_ULT: return x < y;
    case T_SLT: return as_signed(x, from) < as_signed(y, from);
    case T_SADD_OVERFLOWS:
    case T_SSUB_OVERFLOWS:
    case T_UMUL_OVERFLOWS:
    case T_SMUL_OVERFLOWS: return overflows(node->op, x, y, from);
    case T_WITH_NAN: return isnan(as_float(x, from)) ? y : x;
    default: return float_to_bits(evaluate_float(node, operands, from), node->width);
    }
}

Bits evaluate_node(const Terms *t, const TermNode *node, const Bits *operands)
{
    return evaluate_unmasked(t, node, operands) & mask(node->width);
}

void valuation_set(Valuation *valuation, Term x, Bits value)
{
    VEC_PUSH(&valuation->values, value & mask(term_width(valuation->terms, x)));
    idmap_put(&valuation->index, x, valuation->values.count);
}

static bool has_value(void *user, Term x)
{
    return idmap_get(&((Valuation *)user)->index, x);
}

static void give_value(void *user, Term x)
{
    Valuation *valuation = user;
    TermNode node = term_node(valuation->terms, x);
    Bits operands[MAX_TERM_OPERANDS] = {0};
    bool is_outside = node.op == T_VARIABLE || node.op == T_APPLY || node.width > EVALUATED_WIDTH ||
                      (valuation->is_outside && valuation->is_outside(valuation, x));
    for (uint32_t i = 0; i < node.count; i++) {
        operands[i] = valuation_get(valuation, node.operands[i]);
        is_outside |= term_width(valuation->terms, node.operands[i]) > EVALUATED_WIDTH;
    }
    valuation_set(valuation, x,
                  is_outside ? valuation->outside(valuation, x, operands)
                             : evaluate_node(valuation->terms, &node, operands));
}

Bits valuation_get(Valuation *valuation, Term x)
{
    terms_visit(valuation->terms, x, has_value, give_value, valuation);
    return valuation->values.items[idmap_get(&valuation->index, x) - 1];
}

void valuation_clear(Valuation *valuation)
{
    idmap_clear(&valuation->index);
    valuation->values.count = 0;
}

void valuation_free(Valuation *valuation)
{
    idmap_free(&valuation->index);
    VEC_FREE(&valuation->values);
}

uint64_t application_hash(const Terms *t, Term x, const Bits *operands)
{
    TermNode node = term_node(t, x);
    uint64_t hash = hash_mix(hash_mix((uint64_t)node.width << 8 | node.op, 1), node.aux);
    for (uint32_t i = 0; i < node.count; i++) {
        hash = hash_mix(hash, term_width(t, node.operands[i]));
        hash = hash_mix(hash_mix(hash, (uint64_t)operands[i]), (uint64_t)(operands[i] >> 64));
    }
    return hash;
}
