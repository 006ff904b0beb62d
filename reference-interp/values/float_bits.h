/* Floats as bit patterns. A float fits a double exactly, so most code needs only the latter. */
#ifndef ASSAY_INTERP_VALUES_FLOAT_BITS_H
#define ASSAY_INTERP_VALUES_FLOAT_BITS_H

#include "optimizer/ir/type.h"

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

static inline double real_of_bits(Type t, uint64_t bits)
{
    return native_float_is_single(t) ? (double)as_float(bits) : as_double(bits);
}

/* Rounds to nearest if `t` is float. */
static inline uint64_t bits_of_real(Type t, double value)
{
    return native_float_is_single(t) ? bits_of_float((float)value) : bits_of_double(value);
}

/* Masks of the fields. */
typedef struct FloatFields {
    uint64_t sign;
    uint64_t exponent;
    uint64_t fraction;
    uint64_t quiet;
} FloatFields;

static inline FloatFields float_fields(Type t)
{
    CHECK(scalar_bits(t) <= 64);
    uint64_t sign = UINT64_C(1) << (scalar_bits(t) - 1);
    uint64_t unit = UINT64_C(1) << float_format(t)->fraction_bits;
    return (FloatFields){sign, sign - unit, unit - 1, unit / 2};
}

static inline bool bits_are_nan(Type t, uint64_t bits)
{
    FloatFields fields = float_fields(t);
    return (bits & ~fields.sign) > fields.exponent;
}

#endif
