/* The table of float formats (float_formats.def): how each is spelled and how its bits are laid
 * out. From the top, a float holds its sign, its biased exponent, the significand's integer bit if
 * the format stores it, and the fraction. */
#ifndef ASSAY_IR_FLOAT_FORMAT_H
#define ASSAY_IR_FLOAT_FORMAT_H

#include "optimizer/support/bits.h"

#include <stddef.h>

typedef enum FloatFormatId {
#define FORMAT(name, ...) FORMAT_##name,
#include "optimizer/ir/float_formats.def"
#undef FORMAT
    FORMAT_COUNT
} FloatFormatId;

typedef struct FloatFormat {
    const char *text;
    const char *mangled;     /* in the name of an intrinsic */
    const char *hex_prefix;  /* of a literal that gives the bits; NULL if written as a double */
    const char *libm_suffix; /* as in sinf; NULL if the C library has no such functions */
    uint8_t bits;
    uint8_t exponent_bits;
    uint8_t fraction_bits;
    bool stores_integer_bit;
} FloatFormat;

extern const FloatFormat float_formats[];

/* The format that is spelled `text`, or NULL. */
const FloatFormat *float_format_named(const char *text, size_t length);

/* Also the exponent of the largest finite numbers; that of the least normal one is 1 - bias. */
static inline int32_t format_bias(const FloatFormat *format)
{
    return (int32_t)low_mask(format->exponent_bits - 1U);
}

/* The position of the exponent's lowest bit. */
static inline uint32_t format_exponent_shift(const FloatFormat *format)
{
    return format->fraction_bits + (uint32_t)format->stores_integer_bit;
}

static inline Uint128 format_sign_bit(const FloatFormat *format)
{
    return (Uint128)1 << (format->bits - 1);
}

/* Set in a quiet NaN, and clear in a signalling one. */
static inline Uint128 format_quiet_bit(const FloatFormat *format)
{
    return (Uint128)1 << (format->fraction_bits - 1);
}

static inline Uint128 format_infinity(const FloatFormat *format)
{
    return format_sign_bit(format) - 2 * format_quiet_bit(format);
}

static inline Uint128 format_least_normal(const FloatFormat *format)
{
    return (Uint128)1 << format_exponent_shift(format) | 2 * format_quiet_bit(format);
}

/* Every value of `narrow` is one of `wide`. */
static inline bool format_holds(const FloatFormat *wide, const FloatFormat *narrow)
{
    return wide->exponent_bits >= narrow->exponent_bits &&
           wide->fraction_bits >= narrow->fraction_bits;
}

/* The nearest value of `to`, ties to even. Unlike the hardware, this keeps a signalling NaN
 * signalling, as constants need. A payload keeps its highest bits. */
Uint128 format_convert(const FloatFormat *to, const FloatFormat *from, Uint128 bits);
Uint128 format_from_double(const FloatFormat *to, double value);
double format_to_double(const FloatFormat *from, Uint128 bits);

#endif
