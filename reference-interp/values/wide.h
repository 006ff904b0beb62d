/* Arithmetic on wide integers, written for the interpreter alone so that a mistake in the constant
 * folder cannot hide here too. Results wrap at MAX_INT_BITS; callers truncate to their own width.
 */
#ifndef ASSAY_INTERP_VALUES_WIDE_H
#define ASSAY_INTERP_VALUES_WIDE_H

#include "optimizer/ir/attrs.h"
#include "optimizer/support/bits.h"

enum { U256_WORDS = MAX_INT_BITS / 64 };

static inline WideInt u256(uint64_t word)
{
    return (WideInt){{word}};
}

static inline WideInt u256_of_128(Uint128 bits)
{
    return (WideInt){{(uint64_t)bits, (uint64_t)(bits >> 64)}};
}

static inline Uint128 u256_low_128(WideInt a)
{
    return (Uint128)a.words[1] << 64 | a.words[0];
}

#define U256_BITWISE(name, operator) \
    static inline WideInt name(WideInt a, WideInt b) \
    { \
        for (int i = 0; i < U256_WORDS; i++) \
            a.words[i] = a.words[i] operator b.words[i]; \
        return a; \
    }
U256_BITWISE(u256_and, &)
U256_BITWISE(u256_or, |)
U256_BITWISE(u256_xor, ^)
U256_BITWISE(u256_without, &~)
#undef U256_BITWISE

static inline bool u256_is_zero(WideInt a)
{
    return wide_is_clear_from(&a, 0);
}

static inline bool u256_equal(WideInt a, WideInt b)
{
    return u256_is_zero(u256_xor(a, b));
}

static inline bool u256_bit(WideInt a, uint32_t index)
{
    return (a.words[index / 64] >> index % 64) & 1;
}

/* The low `width` bits set; `width` may be 0. */
static inline WideInt u256_ones(uint32_t width)
{
    WideInt ones = {{0}};
    for (uint32_t i = 0; 64 * i < width; i++)
        ones.words[i] = low_mask(width - 64 * i);
    return ones;
}

static inline WideInt u256_single_bit(uint32_t index)
{
    WideInt bit = {{0}};
    bit.words[index / 64] = UINT64_C(1) << index % 64;
    return bit;
}

static inline WideInt u256_truncate(WideInt a, uint32_t width)
{
    return u256_and(a, u256_ones(width));
}

/* The value, or UINT64_MAX if it is more. */
static inline uint64_t u256_saturate(WideInt a)
{
    return wide_is_clear_from(&a, 1) ? a.words[0] : UINT64_MAX;
}

WideInt u256_sign_extend(WideInt a, uint32_t width);
WideInt u256_add(WideInt a, WideInt b);
WideInt u256_subtract(WideInt a, WideInt b);
WideInt u256_negate(WideInt a);
/* `overflow` tells whether the product needs more than MAX_INT_BITS. */
WideInt u256_multiply(WideInt a, WideInt b, bool *overflow);
WideInt u256_divide(WideInt a, WideInt b, WideInt *remainder);
/* A count of MAX_INT_BITS or more gives zero. */
WideInt u256_shift_left(WideInt a, uint32_t count);
WideInt u256_shift_right(WideInt a, uint32_t count);

bool u256_below(WideInt a, WideInt b);
bool u256_less(WideInt a, WideInt b, uint32_t width); /* as signed numbers */
/* The size of a signed number, which always fits its width unsigned. */
WideInt u256_magnitude(WideInt a, uint32_t width);

/* The index of the highest set bit plus one, or 0. */
uint32_t u256_length(WideInt a);
uint32_t u256_trailing_zeros(WideInt a); /* MAX_INT_BITS for zero */
uint32_t u256_count_ones(WideInt a);

#endif
