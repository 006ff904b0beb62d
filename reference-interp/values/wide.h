/* Arithmetic on wide integers, written for the interpreter alone so that a mistake in the constant
 * folder cannot hide here too. Results wrap at MAX_INT_BITS; callers truncate to their own width.
 */
#ifndef ASSAY_INTERP_VALUES_WIDE_H
#define ASSAY_INTERP_VALUES_WIDE_H

#include "optimizer/ir/attrs.h"
#include "optimizer/support/bits.h"

enum { WIDEINT_WORDS = MAX_INT_BITS / 64 };

static inline WideInt wideint(uint64_t word)
{
    return (WideInt){{word}};
}

static inline WideInt wideint_of_128(Uint128 bits)
{
    return (WideInt){{(uint64_t)bits, (uint64_t)(bits >> 64)}};
}

static inline Uint128 wideint_low_128(WideInt a)
{
    return (Uint128)a.words[1] << 64 | a.words[0];
}

#define WIDEINT_BITWISE(name, operator) \
    static inline WideInt name(WideInt a, WideInt b) \
    { \
        for (int i = 0; i < WIDEINT_WORDS; i++) \
            a.words[i] = a.words[i] operator b.words[i]; \
        return a; \
    }
WIDEINT_BITWISE(wideint_and, &)
WIDEINT_BITWISE(wideint_or, |)
WIDEINT_BITWISE(wideint_xor, ^)
WIDEINT_BITWISE(wideint_without, &~)
#undef WIDEINT_BITWISE

static inline bool wideint_is_zero(WideInt a)
{
    return wide_is_clear_from(&a, 0);
}

static inline bool wideint_equal(WideInt a, WideInt b)
{
    return wideint_is_zero(wideint_xor(a, b));
}

static inline bool wideint_bit(WideInt a, uint32_t index)
{
    return (a.words[index / 64] >> index % 64) & 1;
}

/* The low `width` bits set; `width` may be 0. */
static inline WideInt wideint_ones(uint32_t width)
{
    WideInt ones = {{0}};
    for (uint32_t i = 0; 64 * i < width; i++)
        ones.words[i] = low_mask(width - 64 * i);
    return ones;
}

static inline WideInt wideint_single_bit(uint32_t index)
{
    WideInt bit = {{0}};
    bit.words[index / 64] = UINT64_C(1) << index % 64;
    return bit;
}

static inline WideInt wideint_truncate(WideInt a, uint32_t width)
{
    return wideint_and(a, wideint_ones(width));
}

/* The value, or UINT64_MAX if it is more. */
static inline uint64_t wideint_saturate(WideInt a)
{
    return wide_is_clear_from(&a, 1) ? a.words[0] : UINT64_MAX;
}

WideInt wideint_sign_extend(WideInt a, uint32_t width);
WideInt wideint_add(WideInt a, WideInt b);
WideInt wideint_subtract(WideInt a, WideInt b);
WideInt wideint_negate(WideInt a);
/* `overflow` tells whether the product needs more than MAX_INT_BITS. */
WideInt wideint_multiply(WideInt a, WideInt b, bool *overflow);
WideInt wideint_divide(WideInt a, WideInt b, WideInt *remainder);
/* A count of MAX_INT_BITS or more gives zero. */
WideInt wideint_shift_left(WideInt a, uint32_t count);
WideInt wideint_shift_right(WideInt a, uint32_t count);

bool wideint_below(WideInt a, WideInt b);
bool wideint_less(WideInt a, WideInt b, uint32_t width); /* as signed numbers */
/* The size of a signed number, which always fits its width unsigned. */
WideInt wideint_magnitude(WideInt a, uint32_t width);

/* The index of the highest set bit plus one, or 0. */
uint32_t wideint_length(WideInt a);
uint32_t wideint_trailing_zeros(WideInt a); /* MAX_INT_BITS for zero */
uint32_t wideint_count_ones(WideInt a);

#endif
