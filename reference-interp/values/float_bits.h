/* Floats as bit patterns. A float fits a double exactly, so most code needs only the latter; real.h
 * serves every format. */
#ifndef ASSAY_INTERP_VALUES_FLOAT_BITS_H
#define ASSAY_INTERP_VALUES_FLOAT_BITS_H

#include "optimizer/ir/type.h"
#include "reference-interp/values/real.h"
#include "reference-interp/values/wide.h"

#include <string.h>

static inline double as_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float as_float(uint64_t bits)
{
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

static inline uint64_t bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* These two are for float and double. */
static inline double double_of_bits(Type t, uint64_t bits)
{
    return native_float_is_single(t) ? (double)as_float(bits) : as_double(bits);
}

static inline uint64_t native_bits(Type t, double value)
{
    return native_float_is_single(t) ? bits_of_float((float)value) : bits_of_double(value);
}

static inline Real real_of_bits(Type t, WideInt bits)
{
    return real_from_bits(float_format(t), wideint_low_128(bits));
}

static inline WideInt bits_of_real(Type t, Real value)
{
    return wideint_of_128(real_to_bits(float_format(t), value));
}

/* Masks of the fields. The exponent's is infinity, with the integer bit where one is stored. */
typedef struct FloatFields {
    Uint128 sign;
    Uint128 exponent;
    Uint128 fraction;
    Uint128 quiet;
} FloatFields;

static inline FloatFields float_fields(Type t)
{
    const FloatFormat *format = float_format(t);
    Uint128 quiet = format_quiet_bit(format);
    return (FloatFields){format_sign_bit(format), format_infinity(format), 2 * quiet - 1, quiet};
}

static inline bool bits_are_nan(Type t, Uint128 bits)
{
    FloatFields fields = float_fields(t);
    return (bits & ~fields.sign) > fields.exponent;
}

/* The same, with a stored integer bit as it must be: set unless the exponent is zero. */
static inline Uint128 bits_made_canonical(Type t, Uint128 bits)
{
    const FloatFormat *format = float_format(t);
    if (!format->stores_integer_bit)
        return bits;
    Uint128 unit = 2 * format_quiet_bit(format);
    return (bits & ~format_sign_bit(format)) >= 2 * unit ? bits | unit : bits & ~unit;
}

#endif
