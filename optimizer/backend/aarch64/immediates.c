/* Which constants fit in which AArch64 instructions. */
#include "optimizer/backend/aarch64/encoding.h"

bool a64_add_immediate(uint64_t value, Encoding *fields)
{
    bool shifted = value > 0xfff;
    *fields = (Encoding)shifted << 22 | (Encoding)(shifted ? value >> 12 : value) << 10;
    return (value & ~(UINT64_C(0xfff) << (shifted ? 12 : 0))) == 0;
}

static uint64_t rotate_right(uint64_t x, uint32_t by)
{
    return x >> by % 64 | x << (64 - by) % 64;
}

/* The value must repeat, with a period of 2 to 64 bits, one rotated run of ones. */
bool a64_logical_immediate(uint64_t value, uint32_t width, Encoding *fields)
{
    if (width == 32)
        value = (value & UINT32_MAX) * (UINT64_C(1) << 32 | 1);
    if (value == 0 || value == UINT64_MAX)
        return false;
    uint32_t period = 64;
    while (period > 2 && rotate_right(value, period / 2) == value)
        period /= 2;
    uint32_t start = (uint32_t)__builtin_ctzll(value & ~rotate_right(value, 63));
    uint64_t run = rotate_right(value, start) & low_mask(period);
    if (run & (run + 1))
        return false;
    uint32_t size_and_ones = (~(2 * period - 1) | floor_log2(run)) & 0x3f;
    *fields =
        (Encoding)(period == 64) << 22 | (period - start) % period << 16 | size_and_ones << 10;
    return true;
}

/* A sign, an exponent from -3 to 4, and four bits of fraction. */
bool a64_float_immediate(uint64_t bits, bool is_double, Encoding *fields)
{
    uint32_t dropped = is_double ? 48 : 19, repeated = is_double ? 8 : 5;
    uint64_t top = bits >> dropped, exponent_top = top >> 6 & low_mask(repeated + 1);
    *fields = (Encoding)((top >> (7 + repeated) & 1) << 7 | (top & 0x7f)) << 13;
    return (bits & low_mask(dropped)) == 0 &&
           (exponent_top == low_mask(repeated) || exponent_top == UINT64_C(1) << repeated);
}

static Encoding movi_byte(uint64_t byte)
{
    return (Encoding)(byte >> 5 << 16 | (byte & 31) << 5);
}

/* One byte, at any place in lanes of `width` bits. */
static bool shifted_byte(uint64_t bits, uint32_t width, Encoding base, Encoding *word)
{
    if (rotate_right(bits, width) != bits)
        return false;
    uint64_t lane = bits & low_mask(width);
    for (uint32_t shift = 0; shift < width; shift += 8)
        if ((lane & ~(UINT64_C(0xff) << shift)) == 0) {
            *word = base | shift / 8 << 13 | movi_byte(lane >> shift);
            return true;
        }
    return false;
}

bool a64_vector_immediate(uint64_t bits, Encoding *word)
{
    uint64_t chosen = 0, whole_bytes = 0;
    for (uint32_t i = 0; i < 8; i++) {
        chosen |= (bits >> 8 * i & 1) << i;
        whole_bytes |= (bits >> 8 * i & 1) * 0xff << 8 * i;
    }
    *word = A64_V_MOVI_MASK | movi_byte(chosen);
    return whole_bytes == bits || shifted_byte(bits, 8, A64_V_MOVI_BYTES, word) ||
           shifted_byte(bits, 16, A64_V_MOVI_HALVES, word) ||
           shifted_byte(bits, 32, A64_V_MOVI_WORDS, word) ||
           shifted_byte(~bits, 16, A64_V_MOVI_HALVES | A64_INVERT_IMMEDIATE, word) ||
           shifted_byte(~bits, 32, A64_V_MOVI_WORDS | A64_INVERT_IMMEDIATE, word);
}

uint32_t a64_move_immediate(uint64_t value, Encoding words[A64_MAX_MOVE_WORDS])
{
    uint32_t halves = value >> 32 ? 4 : 2, zeros = 0, ones = 0;
    Encoding wide = halves == 4 ? A64_WIDE : 0, fields;
    for (uint32_t i = 0; i < halves; i++) {
        zeros += (uint16_t)(value >> 16 * i) == 0;
        ones += (uint16_t)(value >> 16 * i) == UINT16_MAX;
    }
    if (zeros + 1 < halves && ones + 1 < halves &&
        a64_logical_immediate(value, 16 * halves, &fields)) {
        words[0] = A64_AND_IMMEDIATE | A64_OR | wide | fields | a64_n(A64_ZR);
        return 1;
    }
    /* The first instruction fills the other halves with whichever is commoner. */
    Encoding filler = ones > zeros ? UINT16_MAX : 0, first = (filler ? A64_MOVN : A64_MOVZ) | wide;
    uint32_t count = 0;
    words[0] = first;
    for (uint32_t i = 0; i < halves; i++) {
        Encoding half = (uint16_t)(value >> 16 * i);
        if (half == filler)
            continue;
        words[count] =
            i << 21 | (count ? A64_MOVK | wide | half << 5 : first | (half ^ filler) << 5);
        count++;
    }
    return count ? count : 1;
}
