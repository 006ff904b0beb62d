/* Schoolbook arithmetic on 64-bit words. */
#include "reference-interp/values/wide.h"

#include <string.h>

__extension__ typedef unsigned __int128 DoubleWord;

WideInt u256_sign_extend(WideInt a, uint32_t width)
{
    if (!u256_bit(a, width - 1))
        return a;
    return u256_or(a, u256_without(u256_ones(MAX_INT_BITS), u256_ones(width)));
}

WideInt u256_add(WideInt a, WideInt b)
{
    DoubleWord carry = 0;
    for (int i = 0; i < U256_WORDS; i++) {
        carry += (DoubleWord)a.words[i] + b.words[i];
        a.words[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return a;
}

WideInt u256_negate(WideInt a)
{
    return u256_add(u256_without(u256_ones(MAX_INT_BITS), a), u256(1));
}

WideInt u256_subtract(WideInt a, WideInt b)
{
    return u256_add(a, u256_negate(b));
}

WideInt u256_multiply(WideInt a, WideInt b, bool *overflow)
{
    uint64_t product[2 * U256_WORDS] = {0};
    for (int i = 0; i < U256_WORDS; i++) {
        if (!a.words[i])
            continue;
        DoubleWord carry = 0;
        for (int j = 0; j < U256_WORDS; j++) {
            carry += (DoubleWord)a.words[i] * b.words[j] + product[i + j];
            product[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
        product[i + U256_WORDS] = (uint64_t)carry;
    }
    memcpy(&a, product, sizeof a);
    memcpy(&b, product + U256_WORDS, sizeof b);
    *overflow = !u256_is_zero(b);
    return a;
}

static WideInt divide_by_word(WideInt a, uint64_t divisor, WideInt *remainder)
{
    DoubleWord rest = 0;
    for (uint32_t i = (u256_length(a) + 63) / 64; i-- > 0;) {
        rest = rest << 64 | a.words[i];
        a.words[i] = (uint64_t)(rest / divisor);
        rest %= divisor;
    }
    *remainder = u256((uint64_t)rest);
    return a;
}

WideInt u256_divide(WideInt a, WideInt b, WideInt *remainder)
{
    if (u256_length(b) <= 64)
        return divide_by_word(a, b.words[0], remainder);
    WideInt quotient = {{0}};
    for (int place = (int)u256_length(a) - (int)u256_length(b); place >= 0; place--) {
        WideInt multiple = u256_shift_left(b, (uint32_t)place);
        if (!u256_below(a, multiple)) {
            a = u256_subtract(a, multiple);
            quotient = u256_or(quotient, u256_single_bit((uint32_t)place));
        }
    }
    *remainder = a;
    return quotient;
}

WideInt u256_shift_left(WideInt a, uint32_t count)
{
    WideInt shifted = {{0}};
    uint32_t words = count / 64, bits = count % 64;
    for (uint32_t i = words; i < U256_WORDS; i++) {
        shifted.words[i] = a.words[i - words] << bits;
        if (bits && i > words)
            shifted.words[i] |= a.words[i - words - 1] >> (64 - bits);
    }
    return shifted;
}

WideInt u256_shift_right(WideInt a, uint32_t count)
{
    WideInt shifted = {{0}};
    uint32_t words = count / 64, bits = count % 64;
    for (uint32_t i = words; i < U256_WORDS; i++) {
        shifted.words[i - words] = a.words[i] >> bits;
        if (bits && i + 1 < U256_WORDS)
            shifted.words[i - words] |= a.words[i + 1] << (64 - bits);
    }
    return shifted;
}

bool u256_below(WideInt a, WideInt b)
{
    for (int i = U256_WORDS - 1; i >= 0; i--)
        if (a.words[i] != b.words[i])
            return a.words[i] < b.words[i];
    return false;
}

bool u256_less(WideInt a, WideInt b, uint32_t width)
{
    WideInt sign = u256_single_bit(width - 1);
    return u256_below(u256_xor(a, sign), u256_xor(b, sign));
}

WideInt u256_magnitude(WideInt a, uint32_t width)
{
    return u256_bit(a, width - 1) ? u256_truncate(u256_negate(a), width) : a;
}

uint32_t u256_length(WideInt a)
{
    for (uint32_t i = U256_WORDS; i-- > 0;)
        if (a.words[i])
            return 64 * i + floor_log2(a.words[i]) + 1;
    return 0;
}

uint32_t u256_trailing_zeros(WideInt a)
{
    for (uint32_t i = 0; i < U256_WORDS; i++)
        if (a.words[i])
            return 64 * i + (uint32_t)__builtin_ctzll(a.words[i]);
    return MAX_INT_BITS;
}

uint32_t u256_count_ones(WideInt a)
{
    uint32_t count = 0;
    for (int i = 0; i < U256_WORDS; i++)
        count += (uint32_t)__builtin_popcountll(a.words[i]);
    return count;
}
