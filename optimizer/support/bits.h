/* Masks and alignment on 64-bit words. Widths run from 1 to 64. */
#ifndef ASSAY_SUPPORT_BITS_H
#define ASSAY_SUPPORT_BITS_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 Uint128;
__extension__ typedef __int128 Int128;

static inline uint64_t low_mask(uint32_t width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline int64_t sign_extend(uint64_t bits, uint32_t width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)(((bits & low_mask(width)) ^ sign) - sign);
}

static inline bool is_power_of_two(uint64_t n)
{
    return n && !(n & (n - 1));
}

/* `n` is not zero. */
static inline uint32_t floor_log2(uint64_t n)
{
    return 63 - (uint32_t)__builtin_clzll(n);
}

static inline uint32_t ceil_log2(uint64_t n)
{
    return n <= 1 ? 0 : floor_log2(n - 1) + 1;
}

static inline uint64_t align_up(uint64_t n, uint64_t alignment)
{
    return (n + alignment - 1) & ~(alignment - 1);
}

#endif
