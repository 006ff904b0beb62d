/* The fields of a float, as terms. */
#ifndef ASSAY_SMT_TERMS_FLOATS_H
#define ASSAY_SMT_TERMS_FLOATS_H

#include "optimizer/support/bits.h"
#include "smt/terms/evaluate.h"

/* A term has no type, so its width must tell its format. */
static inline const FloatFormat *float_format_of_width(uint32_t width)
{
    CHECK(width == 32 || width == 64);
    return float_format(width == 32 ? TYPE_FLOAT : TYPE_DOUBLE);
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

static inline uint64_t float_infinity_bits(uint32_t width)
{
    return low_mask(float_exponent_bits(width)) << float_fraction_bits(width);
}

static inline uint64_t float_quiet_nan_bits(uint32_t width)
{
    return float_infinity_bits(width) | UINT64_C(1) << (float_fraction_bits(width) - 1);
}

static inline Term float_const(Terms *t, uint32_t width, double value)
{
    return term_const(t, width, float_to_bits(value, width));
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
    Term infinity = term_const(t, width - 1, float_infinity_bits(width));
    return term_ult(t, infinity, float_magnitude(t, float_any_nan(t, x)));
}

static inline Term float_is_infinite(Terms *t, Term x)
{
    return term_is(t, float_magnitude(t, float_any_nan(t, x)),
                   (int64_t)float_infinity_bits(term_width(t, x)));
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
