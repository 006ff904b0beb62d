/* Evaluates terms on 128-bit words. It folds constants, checks the solver's models against the
 * exact meaning, and fingerprints terms to guess which are equal. */
#include "smt/terms/evaluate.h"

#include "smt/terms/floats.h"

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

static Real as_float(Bits bits, uint32_t width)
{
    return real_from_bits(float_format_of_width(width), bits);
}

Bits float_to_bits(Real value, uint32_t width)
{
    return real_is_nan(value) ? float_quiet_nan_bits(width)
                              : real_to_bits(float_format_of_width(width), value);
}

static Real evaluate_float(const TermNode *node, const Bits *operands, uint32_t from)
{
    static const Op roundings[] = {[ROUND_EVEN] = OP_ROUNDEVEN,
                                   [ROUND_AWAY] = OP_ROUND,
                                   [ROUND_UP] = OP_CEIL,
                                   [ROUND_DOWN] = OP_FLOOR,
                                   [ROUND_TO_ZERO] = OP_FTRUNC};
    const FloatFormat *format = float_format_of_width(node->width);
    if (node->op == T_FROM_SIGNED && as_signed(operands[0], from) < 0)
        return -real_from_integer(format, (0 - operands[0]) & mask(from));
    if (node->op == T_FROM_SIGNED || node->op == T_FROM_UNSIGNED)
        return real_from_integer(format, operands[0]);
    Real x = as_float(operands[0], from), y = as_float(operands[1], from);
    switch (node->op) {
    case T_FADD: return real_compute(format, OP_FADD, x, y, 0);
    case T_FMUL: return real_compute(format, OP_FMUL, x, y, 0);
    case T_FDIV: return real_compute(format, OP_FDIV, x, y, 0);
    case T_FREM: return real_compute(format, OP_FREM, x, y, 0);
    case T_FMA: return real_compute(format, OP_FMA, x, y, as_float(operands[2], from));
    case T_FSQRT: return real_compute(format, OP_SQRT, x, 0, 0);
    case T_FROUND: return real_compute(format, roundings[node->aux], x, 0, 0);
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
    case T_WITH_NAN: return (x & mask(from - 1)) > float_infinity_bits(from) ? y : x;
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
