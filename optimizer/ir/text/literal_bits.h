/* Between the bits of a constant and the number that its text shows: integers are written
 * signed, and a float as the double of the same value. */
#ifndef ASSAY_IR_TEXT_LITERAL_BITS_H
#define ASSAY_IR_TEXT_LITERAL_BITS_H

#include "optimizer/ir/attrs.h"
#include "optimizer/support/bits.h"
#include "optimizer/support/check.h"

#include <math.h>
#include <string.h>

static inline WideInt wide_negated(WideInt n)
{
    bool carry = true;
    for (size_t i = 0; i < COUNT_OF(n.words); i++) {
        n.words[i] = ~n.words[i] + carry;
        carry = carry && !n.words[i];
    }
    return n;
}

static inline WideInt wide_truncated(WideInt n, uint32_t bits)
{
    for (uint32_t i = 0; i < COUNT_OF(n.words); i++)
        n.words[i] &= bits > i * 64 ? low_mask(bits - i * 64) : 0;
    return n;
}

/* The hardware's conversions would quiet a signalling NaN, so NaNs are moved bit by bit. */
enum { FLOAT_FRACTION_BITS = 23, EXTRA_FRACTION_BITS = 29 };

static inline uint64_t double_bits_from_float(uint32_t bits)
{
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    if (isnan(narrow))
        return (uint64_t)(bits >> 31) << 63 | UINT64_C(0x7ff) << 52 |
               (bits & low_mask(FLOAT_FRACTION_BITS)) << EXTRA_FRACTION_BITS;
    uint64_t wide;
    memcpy(&wide, &(double){narrow}, sizeof wide);
    return wide;
}

static inline uint32_t float_bits_from_double(uint64_t bits)
{
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    if (isnan(wide))
        return (uint32_t)((bits >> 63) << 31 | UINT64_C(0xff) << FLOAT_FRACTION_BITS |
                          (bits >> EXTRA_FRACTION_BITS & low_mask(FLOAT_FRACTION_BITS)));
    uint32_t narrow;
    memcpy(&narrow, &(float){(float)wide}, sizeof narrow);
    return narrow;
}

#endif
