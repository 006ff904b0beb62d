/* The fields of a float, as terms. */
#ifndef ASSAY_SMT_TERMS_FLOATS_H
#define ASSAY_SMT_TERMS_FLOATS_H

#include "optimizer/support/bits.h"
#include "smt/terms/evaluate.h"

/* A term has no type, so its width must tell its format. All are laid out as IEEE's: an x86_fp80 is
 * computed without its integer bit, and a bfloat as a float. */
enum { X87_TERM_WIDTH = 79 };

static inline const FloatFormat *float_format_of_width(uint32_t width)
{
    static const FloatFormat x87 = {
        .bits = X87_TERM_WIDTH, .exponent_bits = 15, .fraction_bits = 63};
    switch (width) {
    case 16: return float_format(TYPE_HALF);
    case 32: return float_format(TYPE_FLOAT);
    case 64: return float_format(TYPE_DOUBLE);
    case X87_TERM_WIDTH: return &x87;
    default: CHECK(width == 128); return float_format(TYPE_FP128);
    }
}

static inline uint32_t float_fraction_bits(uint32_t width)
{
    return float_format_of_width(width)->fraction_bits;
}

static inline uint32_t float_exponent_bits(uint32_t width)
{
    return width - 1 - float_fraction_bits(width);
}

static inline uint64_t float_bias(uint32_t width)
{
    return low_mask(float_exponent_bits(width) - 1);
}

static inline Bits float_infinity_bits(uint32_t width)
{
    return format_infinity(float_format_of_width(width));
}

static inline Bits float_quiet_nan_bits(uint32_t width)
{
    return float_infinity_bits(width) | format_quiet_bit(float_format_of_width(width));
}

static inline Term term_of_bits(Terms *t, uint32_t width, Bits bits)
{
    return term_wide(t, width, (WideInt){{(uint64_t)bits, (uint64_t)(bits >> 64)}});
}

/* `x`, for a use to which all NaNs are alike. */
static inline Term float_any_nan(const Terms *t, Term x)
{
    return term_op(t, x) == T_WITH_NAN ? term_node(t, x).operands[0] : x;
}

/* All bits but the sign. */
static inline Term float_magnitude(Terms *t, Term x)
{
    return term_extract(t, x, 0, term_width(t, x) - 1);
}

static inline Term float_is_nan(Terms *t, Term x)
{
    uint32_t width = term_width(t, x);
    Term infinity = term_of_bits(t, width - 1, float_infinity_bits(width));
    return term_ult(t, infinity, float_magnitude(t, float_any_nan(t, x)));
}

static inline Term float_is_infinite(Terms *t, Term x)
{
    uint32_t width = term_width(t, x);
    return term_eq(t, float_magnitude(t, float_any_nan(t, x)),
                   term_of_bits(t, width - 1, float_infinity_bits(width)));
}

static inline Term float_is_zero(Terms *t, Term x)
{
    return term_is(t, float_magnitude(t, float_any_nan(t, x)), 0);
}

static inline Term float_negated(Terms *t, Term x)
{
    return term_xor(t, x, term_signed_min(t, term_width(t, x)));
}

#endif
