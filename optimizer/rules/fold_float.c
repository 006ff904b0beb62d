/* Folds float operations with the host's IEEE arithmetic. A float is computed as a double and
 * rounded again, which is exact for everything here but fma and conversion from integers.
 * Fast-math flags only allow more results, so they are ignored. Where the IR leaves the result
 * open, the NaN is the preferred one, and anything else is left unfolded, as are formats other
 * than float and double. */
#include "optimizer/rules/fold_float.h"

#include "optimizer/analysis/arithmetic.h"
#include "optimizer/ir/denormals.h"

#include <math.h>

static uint64_t sign_of(Type type)
{
    return (uint64_t)format_sign_bit(float_format(type));
}

static uint64_t quiet_bit(Type type)
{
    return (uint64_t)format_quiet_bit(float_format(type));
}

static Value rounded(Func *f, Type type, double x)
{
    if (isnan(x))
        return const_bits(f, type, sign_of(type) - quiet_bit(type));
    return const_float(f, type, x);
}

static FloatClass classify(const Func *f, Value v)
{
    Type type = value_type(f, v);
    uint64_t bits = const_unsigned(f, v);
    double x = const_double(f, v);
    bool negative = bits & sign_of(type);
    if (isnan(x))
        return bits & quiet_bit(type) ? CLASS_QNAN : CLASS_SNAN;
    if (isinf(x))
        return negative ? CLASS_NEGATIVE_INFINITY : CLASS_POSITIVE_INFINITY;
    if (x == 0)
        return negative ? CLASS_NEGATIVE_ZERO : CLASS_POSITIVE_ZERO;
    if ((bits & ~sign_of(type)) < format_least_normal(float_format(type)))
        return negative ? CLASS_NEGATIVE_SUBNORMAL : CLASS_POSITIVE_SUBNORMAL;
    return negative ? CLASS_NEGATIVE_NORMAL : CLASS_POSITIVE_NORMAL;
}

static bool compare(Predicate predicate, double x, double y)
{
    Predicate outcome = x == y ? PRED_OEQ : x > y ? PRED_OGT : x < y ? PRED_OLT : PRED_UNO;
    return (predicate & outcome) != 0;
}

static Value extreme(Func *f, Type type, bool is_minimum, double x, double y)
{
    if (isnan(x) || isnan(y) || (x == 0 && y == 0))
        return NO_VALUE;
    return rounded(f, type, (x < y) == is_minimum ? x : y);
}

static Value multiply_add(Func *f, Op op, Type type, double x, double y, double z)
{
    bool single = native_float_is_single(type);
    Value fused = rounded(f, type, single ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z));
    Value apart = rounded(f, type, single ? (float)x * (float)y + (float)z : x * y + z);
    return op == OP_FMA || fused == apart ? fused : NO_VALUE;
}

static Value to_integer(Func *f, Op op, Type type, double x)
{
    uint32_t width = scalar_bits(type);
    bool is_signed = op == OP_FPTOSI || op == OP_FPTOSI_SAT;
    double whole = trunc(x);
    double limit = ldexp(1, (int)width - is_signed);
    if (whole < limit && whole >= (is_signed ? -limit : 0)) {
        Uint128 bits = whole < 0 ? -(Uint128)-whole : (Uint128)whole;
        return arith_constant(f, type, bits & arith_mask(width));
    }
    if (op == OP_FPTOSI || op == OP_FPTOUI)
        return const_poison(f, type);
    Uint128 lowest = is_signed ? (Uint128)1 << (width - 1) : 0;
    return arith_constant(f, type,
                          isnan(x) ? 0
                          : x < 0  ? lowest
                                   : (lowest - 1) & arith_mask(width));
}

static Value from_integer(Func *f, Op op, Type type, Value v)
{
    Uint128 bits = arith_read(f, v);
    if (op == OP_UITOFP)
        return const_float(f, type, native_float_is_single(type) ? (float)bits : (double)bits);
    Int128 number = arith_signed(bits, scalar_bits(value_type(f, v)));
    return const_float(f, type, native_float_is_single(type) ? (float)number : (double)number);
}

Value fold_float(Func *f, FoldOperation operation, const Value *operands, uint32_t count)
{
    Op op = operation.op;
    Type type = operation.type;
    if (type_is_float(type) && !type_is_native_float(type))
        return NO_VALUE;
    if (op == OP_UITOFP || op == OP_SITOFP)
        return from_integer(f, op, type, operands[0]);
    double in[3] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!type_is_native_float(value_type(f, operands[i])))
            return NO_VALUE;
        if (classify(f, operands[i]) & (CLASS_NEGATIVE_SUBNORMAL | CLASS_POSITIVE_SUBNORMAL) &&
            func_denormals(f, value_type(f, operands[i])).input)
            return NO_VALUE;
        in[i] = const_double(f, operands[i]);
    }
    double x = in[0], y = in[1];
    uint64_t bits = const_unsigned(f, operands[0]);
    uint64_t sign = sign_of(value_type(f, operands[0]));
    switch (op) {
    case OP_FADD: return rounded(f, type, x + y);
    case OP_FSUB: return rounded(f, type, x - y);
    case OP_FMUL: return rounded(f, type, x * y);
    case OP_FDIV: return rounded(f, type, x / y);
    case OP_FREM: return rounded(f, type, fmod(x, y));
    case OP_SQRT: return rounded(f, type, sqrt(x));
    case OP_FLOOR: return rounded(f, type, floor(x));
    case OP_CEIL: return rounded(f, type, ceil(x));
    case OP_FTRUNC: return rounded(f, type, trunc(x));
    case OP_ROUND: return rounded(f, type, round(x));
    case OP_ROUNDEVEN:
    case OP_RINT:
    case OP_NEARBYINT: return rounded(f, type, nearbyint(x));
    case OP_FPTRUNC:
    case OP_FPEXT: return rounded(f, type, x);
    case OP_FNEG: return const_bits(f, type, bits ^ sign);
    case OP_FABS: return const_bits(f, type, bits & ~sign);
    case OP_COPYSIGN:
        return const_bits(f, type, (bits & ~sign) | (const_unsigned(f, operands[1]) & sign));
    case OP_MINNUM:
    case OP_MINIMUM:
    case OP_MINIMUMNUM: return extreme(f, type, true, x, y);
    case OP_MAXNUM:
    case OP_MAXIMUM:
    case OP_MAXIMUMNUM: return extreme(f, type, false, x, y);
    case OP_FMA:
    case OP_FMULADD: return multiply_add(f, op, type, x, y, in[2]);
    case OP_FCMP: return const_bits(f, type, compare(operation.predicate, x, y));
    case OP_IS_FPCLASS: return const_bits(f, type, (classify(f, operands[0]) & operation.aux) != 0);
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return to_integer(f, op, type, x);
    default: return NO_VALUE;
    }
}
