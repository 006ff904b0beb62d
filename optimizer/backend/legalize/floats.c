/* Float intrinsics and conversions that a target lacks: from comparisons and bit operations where
 * that is exact, and otherwise from the C library. */
#include "optimizer/backend/legalize/lowering.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DOUBLE_FRACTION_BITS = DBL_MANT_DIG - 1, DOUBLE_BIAS = DBL_MAX_EXP - 1 };

static const FloatFormat *format_of(const Legalizer *z, Value x)
{
    return float_format(type_scalar(z->m, type_of(z, x)));
}

static Value real(Legalizer *z, Value like, double value)
{
    return const_float(z->f, type_of(z, like), value);
}

static Value bits_of(Legalizer *z, Value x)
{
    Type t = type_of(z, x);
    return cast(z, OP_BITCAST, integers_like(z, t, lane_bits(z, t)), x);
}

static Value sign_bit(Legalizer *z, Value bits)
{
    return legal_single_bit(z, type_of(z, bits), lane_bits(z, type_of(z, bits)) - 1);
}

static Value magnitude_bits(Legalizer *z, Value x)
{
    Value bits = bits_of(z, x);
    Type t = type_of(z, bits);
    return binary(z, OP_AND, bits, legal_bits_below(z, t, lane_bits(z, t) - 1));
}

static Value copy_sign(Legalizer *z, Value x, Value y)
{
    Value size = magnitude_bits(z, x);
    Value sign = binary(z, OP_AND, bits_of(z, y), sign_bit(z, size));
    return cast(z, OP_BITCAST, type_of(z, x), binary(z, OP_OR, size, sign));
}

/* minimum and maximum: a NaN wins, and -0 is below +0. */
static Value extreme(Legalizer *z, bool least, Flags flags, Value x, Value y)
{
    Value result = choose(z, compare(z, least ? PRED_OLT : PRED_OGT, x, y), x, y);
    if (!(flags & FLAG_NSZ)) {
        Value x_bits = bits_of(z, x);
        Value merged = binary(z, least ? OP_OR : OP_AND, x_bits, bits_of(z, y));
        merged = cast(z, OP_BITCAST, type_of(z, x), merged);
        result = choose(z, compare(z, PRED_OEQ, x, y), merged, result);
    }
    if (flags & FLAG_NNAN)
        return result;
    Value quiet_nan = binary(z, OP_FADD, x, y);
    return choose(z, compare(z, PRED_UNO, x, y), quiet_nan, result);
}

/* The same, except that a number wins over a NaN. */
static Value extreme_number(Legalizer *z, bool least, Flags flags, Value x, Value y)
{
    if (!(flags & FLAG_NNAN)) {
        x = choose(z, compare(z, PRED_UNO, x, x), y, x);
        y = choose(z, compare(z, PRED_UNO, y, y), x, y);
    }
    FoldOperation operation = {least ? OP_MINIMUM : OP_MAXIMUM, type_of(z, x), flags};
    return legal_emit(z, operation, (Value[]){x, y}, 2);
}

/* minnum and maxnum may give either of two zeros. */
static Value extreme_number_or_zero(Legalizer *z, bool least, Flags flags, Value x, Value y)
{
    Value result = choose(z, compare(z, least ? PRED_OLT : PRED_OGT, y, x), y, x);
    return flags & FLAG_NNAN ? result : choose(z, compare(z, PRED_UNO, x, x), y, result);
}

/* Adding exactly a half would carry the number just below it up to one. */
static Value round_away(Legalizer *z, Value x)
{
    Value almost_half = real(z, x, 0.5 - ldexp(0.25, -format_of(z, x)->fraction_bits));
    return unary(z, OP_FTRUNC, binary(z, OP_FADD, x, copy_sign(z, almost_half, x)));
}

/* Each class is a range of the bits, taken as an unsigned number. */
static Value is_in_class(Legalizer *z, Value x, uint32_t classes)
{
    Uint128 normal = format_least_normal(format_of(z, x)), sign = format_sign_bit(format_of(z, x));
    Uint128 infinity = format_infinity(format_of(z, x)),
            quiet = infinity + format_quiet_bit(format_of(z, x));
    const struct {
        FloatClass positive, negative;
        Uint128 low, end;
    } ranges[] = {
        {CLASS_POSITIVE_ZERO, CLASS_NEGATIVE_ZERO, 0, 1},
        {CLASS_POSITIVE_SUBNORMAL, CLASS_NEGATIVE_SUBNORMAL, 1, normal},
        {CLASS_POSITIVE_NORMAL, CLASS_NEGATIVE_NORMAL, normal, infinity},
        {CLASS_POSITIVE_INFINITY, CLASS_NEGATIVE_INFINITY, infinity, infinity + 1},
        {CLASS_SNAN, CLASS_SNAN, infinity + 1, quiet},
        {CLASS_QNAN, CLASS_QNAN, quiet, sign},
    };
    Value bits = bits_of(z, x), size = magnitude_bits(z, x);
    Value result = const_zero(z->f, integers_like(z, type_of(z, x), 1));
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        bool positive = classes & ranges[i].positive, negative = classes & ranges[i].negative;
        if (!positive && !negative)
            continue;
        Value low = const_uint128(z->f, type_of(z, bits), ranges[i].low | (positive ? 0 : sign));
        Value length = const_uint128(z->f, type_of(z, bits), ranges[i].end - ranges[i].low);
        Value offset = binary(z, OP_SUB, positive && negative ? size : bits, low);
        Value inside = compare(z, PRED_ULT, offset, length);
        result = binary(z, OP_OR, result, inside);
    }
    return result;
}

static Value saturating_conversion(Legalizer *z, Type to, Value x, bool is_signed)
{
    uint32_t magnitude = lane_bits(z, to) - is_signed;
    double limit = ldexp(1, (int)magnitude);
    Value result = cast(z, is_signed ? OP_FPTOSI : OP_FPTOUI, to, x);
    result = choose(z, compare(z, PRED_OGE, x, real(z, x, limit)),
                    legal_bits_below(z, to, magnitude), result);
    if (!is_signed)
        return choose(z, compare(z, PRED_OGT, x, real(z, x, 0)), result, const_zero(z->f, to));
    result = choose(z, compare(z, PRED_OLE, x, real(z, x, -limit)),
                    legal_single_bit(z, to, magnitude), result);
    return choose(z, compare(z, PRED_UNO, x, x), const_zero(z->f, to), result);
}

Value legal_expand_float(Legalizer *z, Value v)
{
    Func *f = z->f;
    FoldOperation operation = inst_operation(f, v);
    Op op = operation.op;
    Type t = operation.type;
    Value x = operand(f, v, 0);
    Value y = operand_count(f, v) > 1 ? operand(f, v, 1) : NO_VALUE;
    switch (op) {
    case OP_FNEG: {
        Value bits = bits_of(z, x);
        return cast(z, OP_BITCAST, t, binary(z, OP_XOR, bits, sign_bit(z, bits)));
    }
    case OP_FABS: return cast(z, OP_BITCAST, t, magnitude_bits(z, x));
    case OP_COPYSIGN: return copy_sign(z, x, y);
    case OP_MINIMUM:
    case OP_MAXIMUM: return extreme(z, op == OP_MINIMUM, operation.flags, x, y);
    case OP_MINNUM:
    case OP_MAXNUM: return extreme_number_or_zero(z, op == OP_MINNUM, operation.flags, x, y);
    case OP_MINIMUMNUM: return extreme_number(z, true, operation.flags, x, y);
    case OP_MAXIMUMNUM: return extreme_number(z, false, operation.flags, x, y);
    case OP_ROUND: return lane_bits(z, t) > WORD_BITS ? NO_VALUE : round_away(z, x);
    case OP_ROUNDEVEN:
    case OP_NEARBYINT: return unary(z, OP_RINT, x);
    case OP_CANONICALIZE: return binary(z, OP_FMUL, x, real(z, x, 1));
    case OP_FMULADD: return binary(z, OP_FADD, binary(z, OP_FMUL, x, y), operand(f, v, 2));
    case OP_IS_FPCLASS: return is_in_class(z, x, operation.aux);
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return saturating_conversion(z, t, x, op == OP_FPTOSI_SAT);
    case OP_LROUND:
    case OP_LLROUND: return cast(z, OP_FPTOSI_SAT, t, unary(z, OP_ROUND, x));
    case OP_LRINT:
    case OP_LLRINT: return cast(z, OP_FPTOSI_SAT, t, unary(z, OP_RINT, x));
    default: return NO_VALUE;
    }
}

/* Converts the top word, with one sticky bit for all below it, and scales the result exactly. */
static Value wide_unsigned_to_float(Legalizer *z, Type to, Value x)
{
    uint32_t below = scalar_bits(type_of(z, x)) - WORD_BITS;
    Value zeros = unary(z, OP_CTLZ, binary_with(z, OP_OR, x, 1));
    Value normal = binary(z, OP_SHL, x, zeros);
    Value top = cast(z, OP_TRUNC, TYPE_I64, binary_with(z, OP_LSHR, normal, below));
    Value inexact = compare_with(z, PRED_NE, binary_with(z, OP_SHL, normal, WORD_BITS), 0);
    top = binary(z, OP_OR, top, cast(z, OP_ZEXT, TYPE_I64, inexact));
    Value rounded = cast(z, OP_FPEXT, TYPE_DOUBLE, cast(z, OP_UITOFP, to, top));
    Value exponent =
        binary(z, OP_SUB, number(z, top, DOUBLE_BIAS + below), cast(z, OP_TRUNC, TYPE_I64, zeros));
    Value scale =
        cast(z, OP_BITCAST, TYPE_DOUBLE, binary_with(z, OP_SHL, exponent, DOUBLE_FRACTION_BITS));
    return cast(z, OP_FPTRUNC, to, binary(z, OP_FMUL, rounded, scale));
}

static Value integer_to_float(Legalizer *z, Type to, Value x, bool is_signed)
{
    uint32_t width = scalar_bits(type_of(z, x));
    if (width < WORD_BITS)
        return cast(z, OP_SITOFP, to, resize(z, width < 32 ? TYPE_I32 : TYPE_I64, x, is_signed));
    if (width > WORD_BITS && !is_signed)
        return wide_unsigned_to_float(z, to, x);
    if (is_signed && width == WORD_BITS)
        return cast(z, OP_SITOFP, to, x);
    Value negative = compare_with(z, PRED_SLT, x, 0);
    if (is_signed) {
        Value size = wide_unsigned_to_float(z, to, unary(z, OP_ABS, x));
        return choose(z, negative, unary(z, OP_FNEG, size), size);
    }
    /* Halved, a large i64 is positive. Its last bit stays, to break ties as before. */
    Value half = binary_with(z, OP_LSHR, x, 1);
    half = binary(z, OP_OR, half, binary_with(z, OP_AND, x, 1));
    Value result = cast(z, OP_SITOFP, to, choose(z, negative, half, x));
    return choose(z, negative, binary(z, OP_FADD, result, result), result);
}

static Value float_to_wide(Legalizer *z, Type to, Value x)
{
    Value bits = bits_of(z, cast(z, OP_FPEXT, TYPE_DOUBLE, x));
    Value digits = binary_with(z, OP_AND, bits, (int64_t)low_mask(DOUBLE_FRACTION_BITS));
    digits = binary(z, OP_OR, digits, legal_single_bit(z, TYPE_I64, DOUBLE_FRACTION_BITS));
    Value exponent = binary_with(z, OP_LSHR, binary_with(z, OP_SHL, bits, 1), DBL_MANT_DIG);
    Value up = binary_with(z, OP_SUB, exponent, DOUBLE_BIAS + DOUBLE_FRACTION_BITS);
    Value down = binary_with(z, OP_SMIN, binary_with(z, OP_SMAX, negated(z, up), 0), WORD_BITS - 1);
    Value whole = cast(z, OP_ZEXT, to, binary(z, OP_LSHR, digits, down));
    Value size = binary(z, OP_SHL, whole, cast(z, OP_ZEXT, to, binary_with(z, OP_SMAX, up, 0)));
    Value negative = compare_with(z, PRED_SLT, bits, 0);
    return choose(z, negative, negated(z, size), size);
}

static Value float_to_integer(Legalizer *z, Type to, Value x)
{
    uint32_t width = scalar_bits(to);
    if (width < WORD_BITS)
        return cast(z, OP_TRUNC, to, cast(z, OP_FPTOSI, width < 32 ? TYPE_I32 : TYPE_I64, x));
    if (width > WORD_BITS)
        return float_to_wide(z, to, x);
    Value half_range = real(z, x, 0x1p63);
    Value small = cast(z, OP_FPTOSI, to, x);
    Value large = cast(z, OP_FPTOSI, to, binary(z, OP_FSUB, x, half_range));
    large = binary(z, OP_XOR, large, sign_bit(z, large));
    return choose(z, compare(z, PRED_OLT, x, half_range), small, large);
}

/* `name` is that of the function on doubles. */
static Value call_math(Legalizer *z, const char *name, const Value *arguments, uint32_t count)
{
    char full_name[32];
    snprintf(full_name, sizeof full_name, "%s%s", name, format_of(z, arguments[0])->libm_suffix);
    return legal_call_library(z, full_name, type_of(z, arguments[0]), arguments, count);
}

static Value call_ldexp(Legalizer *z, Value x, Value exponent)
{
    if (scalar_bits(type_of(z, exponent)) > 32)
        exponent = binary_with(z, OP_SMAX, binary_with(z, OP_SMIN, exponent, INT32_MAX), INT32_MIN);
    return call_math(z, "ldexp", (Value[]){x, resize(z, TYPE_I32, exponent, true)}, 2);
}

/* frexp and modf give their second result through a pointer. */
static Value call_splitter(Legalizer *z, Value v, const char *name, Type second)
{
    Value slot = legal_stack_slot(z, second);
    Value results[2] = {call_math(z, name, (Value[]){operand(z->f, v, 0), slot}, 2)};
    results[1] = legal_load(z, second, slot, type_align(z->m, second), 0);
    if (type_is_int(second))
        results[1] = resize(z, type_member(z->m, type_of(z, v), 1), results[1], true);
    return legal_join(z, type_of(z, v), results);
}

Value legal_lower_float(Legalizer *z, Value v)
{
    Func *f = z->f;
    Value result = legal_expand_float(z, v);
    if (!result &&
        (type_is_long_double(type_of(z, v)) || type_is_long_double(type_of(z, operand(f, v, 0)))))
        result = legal_lower_long_double(z, v);
    if (result != NO_VALUE)
        return result;
    FoldOperation operation = inst_operation(f, v);
    Type t = operation.type;
    Value operands[3] = {0};
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        operands[i] = operand(f, v, i);
    Value x = operands[0];
    switch (operation.op) {
    case OP_FCMP: return const_int(f, t, operation.predicate == PRED_TRUE);
    case OP_SITOFP: return integer_to_float(z, t, x, true);
    case OP_UITOFP:
        if (operation.flags & FLAG_NNEG)
            return cast(z, OP_SITOFP, t, x);
        return integer_to_float(z, t, x, false);
    case OP_FPTOSI:
    case OP_FPTOUI: return float_to_integer(z, t, x);
    case OP_FREM: return call_math(z, "fmod", operands, 2);
    case OP_POWI: {
        Value base = cast(z, OP_FPEXT, t == TYPE_FLOAT ? TYPE_DOUBLE : t, x);
        Value exponent = cast(z, OP_SITOFP, type_of(z, base), operands[1]);
        return cast(z, OP_FPTRUNC, t, call_math(z, "pow", (Value[]){base, exponent}, 2));
    }
    case OP_LDEXP: return call_ldexp(z, x, operands[1]);
    case OP_FREXP: return call_splitter(z, v, "frexp", TYPE_I32);
    case OP_MODF: return call_splitter(z, v, "modf", type_of(z, x));
    default:
        CHECK(op_is_intrinsic(operation.op));
        return call_math(z, op_table[operation.op].text + strlen("llvm."), operands,
                         operand_count(f, v));
    }
}
