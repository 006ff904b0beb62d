/* Schoolbook arithmetic on 64-bit words. */
#include "reference-interp/values/wide.h"

#include <string.h>

__extension__ typedef unsigned __int128 DoubleWord;

WideInt wideint_sign_extend(WideInt a, uint32_t width)
{
    if (!wideint_bit(a, width - 1))
        return a;
    return wideint_or(a, wideint_without(wideint_ones(MAX_INT_BITS), wideint_ones(width)));
}

WideInt wideint_add(WideInt a, WideInt b)
{
    DoubleWord carry = 0;
    for (int i = 0; i < WIDEINT_WORDS; i++) {
        carry += (DoubleWord)a.words[i] + b.words[i];
        a.words[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return a;
}

WideInt wideint_negate(WideInt a)
{
    return wideint_add(wideint_without(wideint_ones(MAX_INT_BITS), a), wideint(1));
}

WideInt wideint_subtract(WideInt a, WideInt b)
{
    return wideint_add(a, wideint_negate(b));
}

WideInt wideint_multiply(WideInt a, WideInt b, bool *overflow)
{
    uint64_t product[2 * WIDEINT_WORDS] = {0};
    for (int i = 0; i < WIDEINT_WORDS; i++) {
        if (!a.words[i])
            continue;
        DoubleWord carry = 0;
        for (int j = 0; j < WIDEINT_WORDS; j++) {
            carry += (DoubleWord)a.words[i] * b.words[j] + product[i + j];
            product[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
        product[i + WIDEINT_WORDS] = (uint64_t)carry;
    }
    memcpy(&a, product, sizeof a);
    memcpy(&b, product + WIDEINT_WORDS, sizeof b);
    *overflow = !wideint_is_zero(b);
    return a;
}

static WideInt divide_by_word(WideInt a, uint64_t divisor, WideInt *remainder)
{
    DoubleWord rest = 0;
    for (uint32_t i = (wideint_length(a) + 63) / 64; i-- > 0;) {
        rest = rest << 64 | a.words[i];
        a.words[i] = (uint64_t)(rest / divisor);
        rest %= divisor;
    }
    *remainder = wideint((uint64_t)rest);
    return a;
}

WideInt wideint_divide(WideInt a, WideInt b, WideInt *remainder)
{
    if (wideint_length(b) <= 64)
        return divide_by_word(a, b.words[0], remainder);
    WideInt quotient = {{0}};
    for (int place = (int)wideint_length(a) - (int)wideint_length(b); place >= 0; place--) {
        WideInt multiple = wideint_shift_left(b, (uint32_t)place);
        if (!wideint_below(a, multiple)) {
            a = wideint_subtract(a, multiple);
            quotient = wideint_or(quotient, wideint_single_bit((uint32_t)place));
        }
    }
    *remainder = a;
    return quotient;
}

WideInt wideint_shift_left(WideInt a, uint32_t count)
{
    WideInt shifted = {{0}};
    uint32_t words = count / 64, bits = count % 64;
    for (uint32_t i = words; i < WIDEINT_WORDS; i++) {
        shifted.words[i] = a.words[i - words] << bits;
        if (bits && i > words)
            shifted.words[i] |= a.words[i - words - 1] >> (64 - bits);
    }
    return shifted;
}

WideInt wideint_shift_right(WideInt a, uint32_t count)
{
    WideInt shifted = {{0}};
    uint32_t words = count / 64, bits = count % 64;
    for (uint32_t i = words; i < WIDEINT_WORDS; i++) {
        shifted.words[i - words] = a.words[i] >> bits;
        if (bits && i + 1 < WIDEINT_WORDS)
            shifted.words[i - words] |= a.words[i + 1] << (64 - bits);
    }
    return shifted;
}

bool wideint_below(WideInt a, WideInt b)
{
    for (int i = WIDEINT_WORDS - 1; i >= 0; i--)
        if (a.words[i] != b.words[i])
            return a.words[i] < b.words[i];
    return false;
}

bool wideint_less(WideInt a, WideInt b, uint32_t width)
{
    WideInt sign = wideint_single_bit(width - 1);
    return wideint_below(wideint_xor(a, sign), wideint_xor(b, sign));
}

WideInt wideint_magnitude(WideInt a, uint32_t width)
{
    return wideint_bit(a, width - 1) ? wideint_truncate(wideint_negate(a), width) : a;
}

uint32_t wideint_length(WideInt a)
{
    for (uint32_t i = WIDEINT_WORDS; i-- > 0;)
        if (a.words[i])
            return 64 * i + floor_log2(a.words[i]) + 1;
    return 0;
}

uint32_t wideint_trailing_zeros(WideInt a)
{
    for (uint32_t i = 0; i < WIDEINT_WORDS; i++)
        if (a.words[i])
            return 64 * i + (uint32_t)__builtin_ctzll(a.words[i]);
    return MAX_INT_BITS;
}

uint32_t wideint_count_ones(WideInt a)
{
    uint32_t count = 0;
    for (int i = 0; i < WIDEINT_WORDS; i++)
        count += (uint32_t)__builtin_popcountll(a.words[i]);
    return count;
}
