#include "optimizer/ir/float_format.h"

#include "optimizer/support/check.h"

#include <string.h>

enum { INTEGER_BIT_IMPLIED, INTEGER_BIT_STORED };

const FloatFormat float_formats[FORMAT_COUNT] = {
#define FORMAT(name, text, mangled, exponent, fraction, integer_bit, hex, libm) \
    {text, \
     mangled, \
     hex, \
     libm, \
     1 + (exponent) + INTEGER_BIT_##integer_bit + (fraction), \
     exponent, \
     fraction, \
     INTEGER_BIT_##integer_bit},
#include "optimizer/ir/float_formats.def"
#undef FORMAT
};

const FloatFormat *float_format_named(const char *text, size_t length)
{
    for (const FloatFormat *format = float_formats; format < float_formats + FORMAT_COUNT; format++)
        if (strlen(format->text) == length && !memcmp(format->text, text, length))
            return format;
    return NULL;
}

static Uint128 shifted_to_nearest(Uint128 x, int32_t right)
{
    if (right <= 0)
        return x << -right;
    if (right >= 127)
        return 0;
    Uint128 below_half = ((Uint128)1 << (right - 1)) - 1;
    return (x + below_half + (x >> right & 1)) >> right;
}

/* The bits of the float nearest to digits * 2^scale, which is above zero. */
static Uint128 nearest(const FloatFormat *format, Uint128 digits, int32_t scale)
{
    uint64_t high = (uint64_t)(digits >> 64);
    int32_t top = (int32_t)(high ? 64 + floor_log2(high) : floor_log2((uint64_t)digits));
    int32_t bias = format_bias(format), exponent = MAX(top + scale, 1 - bias);
    digits = shifted_to_nearest(digits, exponent - format->fraction_bits - scale);
    /* The integer bit counts one towards the exponent, and two if rounding carried into it. */
    int32_t biased = exponent + bias - 1 + (int32_t)(digits >> format->fraction_bits);
    if (biased > 2 * bias)
        return format_infinity(format);
    Uint128 unit = 2 * format_quiet_bit(format);
    return (Uint128)biased << format_exponent_shift(format) | (digits & (unit - 1)) |
           (biased && format->stores_integer_bit ? unit : 0);
}

static Uint128 converted_magnitude(const FloatFormat *to, const FloatFormat *from, Uint128 bits)
{
    Uint128 unit = 2 * format_quiet_bit(from), fraction = bits & (unit - 1);
    int32_t biased = (int32_t)(bits >> format_exponent_shift(from)), bias = format_bias(from);
    if (from->stores_integer_bit && biased && !(bits & unit))
        return format_infinity(to) | format_quiet_bit(to);
    if (biased > 2 * bias) {
        int32_t excess = from->fraction_bits - to->fraction_bits;
        Uint128 payload = excess > 0 ? fraction >> excess : fraction << -excess;
        return format_infinity(to) | (fraction && !payload ? format_quiet_bit(to) : payload);
    }
    Uint128 digits = biased ? unit | fraction : bits;
    return digits ? nearest(to, digits, MAX(biased, 1) - bias - from->fraction_bits) : 0;
}

Uint128 format_convert(const FloatFormat *to, const FloatFormat *from, Uint128 bits)
{
    if (to == from)
        return bits;
    Uint128 sign = format_sign_bit(from);
    return converted_magnitude(to, from, bits & (sign - 1)) |
           (bits & sign ? format_sign_bit(to) : 0);
}

Uint128 format_from_double(const FloatFormat *to, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format_convert(to, &float_formats[FORMAT_DOUBLE], bits);
}

double format_to_double(const FloatFormat *from, Uint128 bits)
{
    uint64_t converted = (uint64_t)format_convert(&float_formats[FORMAT_DOUBLE], from, bits);
    double value;
    memcpy(&value, &converted, sizeof value);
    return value;
}
