#include "reference-interp/values/real.h"

#include "optimizer/support/check.h"
#include "optimizer/support/memory.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The library's functions on binary128, which <math.h> declares for some compilers only. */
#if LDBL_MANT_DIG == 113
#define DECLARE(result, name, ...) result quad_##name(__VA_ARGS__) __asm__(#name "l");
#else
#define DECLARE(result, name, ...) result quad_##name(__VA_ARGS__) __asm__(#name "f128");
#endif

/* clang-format off */
#define EACH_UNARY(X) \
    X(SQRT, sqrt) X(FLOOR, floor) X(CEIL, ceil) X(FTRUNC, trunc) X(ROUND, round) \
    X(NEARBYINT, nearbyint) X(SIN, sin) X(COS, cos) X(TAN, tan) X(ASIN, asin) X(ACOS, acos) \
    X(ATAN, atan) X(SINH, sinh) X(COSH, cosh) X(TANH, tanh) X(EXP, exp) X(EXP2, exp2) \
    X(EXP10, exp10) X(LOG, log) X(LOG2, log2) X(LOG10, log10)
#define EACH_BINARY(X) X(FREM, fmod) X(POW, pow) X(ATAN2, atan2)
/* clang-format on */

#define UNARY(op, name) DECLARE(Real, name, Real)
#define BINARY(op, name) DECLARE(Real, name, Real, Real)
EACH_UNARY(UNARY)
EACH_BINARY(BINARY)
DECLARE(Real, fma, Real, Real, Real)
DECLARE(Real, ldexp, Real, int)
DECLARE(Real, frexp, Real, int *)
DECLARE(int, strfrom, char *, size_t, const char *, Real)
#undef UNARY
#undef BINARY

static const FloatFormat *const quad = &float_formats[FORMAT_FP128];

static Real quad_of_bits(Uint128 bits)
{
    Real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static Uint128 bits_of_quad(Real x)
{
    Uint128 bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

bool real_is_negative(Real x)
{
    return bits_of_quad(x) >> 127;
}

Real real_scaled(Real x, int exponent)
{
    return quad_ldexp(x, exponent);
}

Real real_fraction(Real x, int *exponent)
{
    return quad_frexp(x, exponent);
}

Real real_after_point(Real x)
{
    Real whole = quad_trunc(x), zero = 0;
    return x != whole ? x - whole : real_is_negative(x) ? -zero : zero;
}

void real_print(Text *out, char letter, int precision, Real x)
{
    char format[sizeof "%.2147483647f"] = {'%', letter};
    if (precision >= 0)
        snprintf(format, sizeof format, "%%.%d%c", precision, letter);
    size_t size = (size_t)quad_strfrom(NULL, 0, format, x) + 1;
    char *digits = heap_alloc(size);
    quad_strfrom(digits, size, format, x);
    text_add(out, digits);
    free(digits);
}

static Real magnitude_from_bits(const FloatFormat *format, Uint128 bits)
{
    Uint128 unit = 2 * format_quiet_bit(format), fraction = bits & (unit - 1);
    int field = (int)(bits >> format_exponent_shift(format)), bias = format_bias(format);
    Uint128 aligned = fraction << (quad->fraction_bits - format->fraction_bits);
    if (format->stores_integer_bit && field && !(bits & unit))
        return quad_of_bits(format_infinity(quad) | format_quiet_bit(quad));
    if (field > 2 * bias)
        return quad_of_bits(format_infinity(quad) | aligned |
                            (fraction ? format_quiet_bit(quad) : 0));
    if (!field)
        return quad_ldexp((Real)bits, 1 - bias - format->fraction_bits);
    return quad_of_bits((Uint128)(field - bias + format_bias(quad)) << quad->fraction_bits |
                        aligned);
}

Real real_from_bits(const FloatFormat *format, Uint128 bits)
{
    Real size = magnitude_from_bits(format, bits & (format_sign_bit(format) - 1));
    return bits & format_sign_bit(format) ? -size : size;
}

static Uint128 magnitude_to_bits(const FloatFormat *format, Real size)
{
    Uint128 unit = 2 * format_quiet_bit(format), bits = bits_of_quad(size);
    if (bits >= format_infinity(quad))
        return format_infinity(format) |
               (bits >> (quad->fraction_bits - format->fraction_bits) & (unit - 1));
    int bias = format_bias(format);
    int exponent = MAX((int)(bits >> quad->fraction_bits) - format_bias(quad), 1 - bias);
    Uint128 digits = (Uint128)quad_nearbyint(quad_ldexp(size, format->fraction_bits - exponent));
    if (digits == 2 * unit) {
        digits = unit;
        exponent++;
    }
    if (exponent > bias)
        return format_infinity(format);
    if (digits < unit)
        return digits;
    return (Uint128)(exponent + bias) << format_exponent_shift(format) |
           (format->stores_integer_bit ? digits : digits - unit);
}

Uint128 real_to_bits(const FloatFormat *format, Real x)
{
    bool negative = real_is_negative(x);
    return magnitude_to_bits(format, negative ? -x : x) | (negative ? format_sign_bit(format) : 0);
}

static Real basic_operation(Op op, Real x, Real y, Real z)
{
    switch (op) {
    case OP_FADD: return x + y;
    case OP_FSUB: return x - y;
    case OP_FMUL: return x * y;
    case OP_FDIV: return x / y;
    case OP_SQRT: return quad_sqrt(x);
    default: return quad_fma(x, y, z);
    }
}

/* Truncates, and sets the last bit if that lost anything. Rounding this to a format that is at
 * least two bits shorter gives what rounding the exact result would (Boldo and Melquiond, 2008). */
static Real rounded_to_odd(Op op, Real x, Real y, Real z)
{
    volatile Real operands[] = {x, y, z}, result;
    fesetround(FE_TOWARDZERO);
    feclearexcept(FE_INEXACT);
    result = basic_operation(op, operands[0], operands[1], operands[2]);
    bool is_inexact = fetestexcept(FE_INEXACT);
    fesetround(FE_TONEAREST);
    return quad_of_bits(bits_of_quad(result) | is_inexact);
}

static bool is_basic(Op op)
{
    return op == OP_FADD || op == OP_FSUB || op == OP_FMUL || op == OP_FDIV || op == OP_SQRT ||
           op == OP_FMA;
}

static Op library_operation(Op op)
{
    return op == OP_RINT || op == OP_ROUNDEVEN ? OP_NEARBYINT : op;
}

bool real_computes(Op op)
{
    switch (library_operation(op)) {
#define CASE(op, name) case OP_##op:
        EACH_UNARY(CASE)
        EACH_BINARY(CASE)
#undef CASE
        return true;
    default: return is_basic(op);
    }
}

static Real library_result(const FloatFormat *format, Op op, Real x, Real y)
{
    uint32_t precision = format->fraction_bits + 1U;
    switch (library_operation(op)) {
#define UNARY(op, name) \
    case OP_##op: \
        return precision <= FLT_MANT_DIG    ? (Real)name##f((float)x) \
               : precision <= DBL_MANT_DIG  ? (Real)name((double)x) \
               : precision <= LDBL_MANT_DIG ? (Real)name##l((long double)x) \
                                            : quad_##name(x);
#define BINARY(op, name) \
    case OP_##op: \
        return precision <= FLT_MANT_DIG    ? (Real)name##f((float)x, (float)y) \
               : precision <= DBL_MANT_DIG  ? (Real)name((double)x, (double)y) \
               : precision <= LDBL_MANT_DIG ? (Real)name##l((long double)x, (long double)y) \
                                            : quad_##name(x, y);
        EACH_UNARY(UNARY)
        EACH_BINARY(BINARY)
#undef UNARY
#undef BINARY
    default: internal_error("%s is no function of the C library", op_table[op].text);
    }
}

Real real_compute(const FloatFormat *format, Op op, Real x, Real y, Real z)
{
    if (!is_basic(op))
        return library_result(format, op, x, y);
    /* With over twice the precision, rounding twice is harmless for all but the fused product. */
    bool is_harmless = op != OP_FMA && 2 * (format->fraction_bits + 1) < quad->fraction_bits;
    return format->fraction_bits == quad->fraction_bits || is_harmless
               ? basic_operation(op, x, y, z)
               : rounded_to_odd(op, x, y, z);
}

Real real_from_integer(const FloatFormat *format, Uint128 magnitude)
{
    enum { DROPPED = 128 - 113 };
    Uint128 lowest = (Uint128)1 << DROPPED;
    if (format->fraction_bits == quad->fraction_bits || !(magnitude >> 113))
        return (Real)magnitude;
    return (Real)((magnitude & -lowest) | (magnitude & (lowest - 1) ? lowest : 0));
}
