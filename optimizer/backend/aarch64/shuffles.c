/* Selects shufflevector. The mask is spelled out byte by byte and held against every permuting
 * instruction, at every lane size and with the sources either way round. What none of them does
 * takes a table lookup. */
#include "optimizer/backend/aarch64/aarch64.h"

#include <string.h>

enum { BYTES = 16, ANY_BYTE = 0xff };

typedef struct Shuffle {
    uint8_t source[BYTES]; /* of each byte: below 16 in the first input, or ANY_BYTE */
    Vreg inputs[2];        /* the same if only one is read */
} Shuffle;

typedef enum Pattern {
    DUP,
    EXT,
    REV16,
    REV32,
    REV64,
    ZIP1,
    ZIP2,
    UZP1,
    UZP2,
    TRN1,
    TRN2,
    PATTERN_COUNT
} Pattern;

static const Encoding words[PATTERN_COUNT] = {
    A64_V_DUP_LANE, A64_V_EXT,  A64_V_REV16, A64_V_REV32, A64_V_REV64, A64_V_ZIP1,
    A64_V_ZIP2,     A64_V_UZP1, A64_V_UZP2,  A64_V_TRN1,  A64_V_TRN2,
};

/* The lane of its joined inputs that a pattern puts in lane `i`. `chosen` is for DUP and EXT. */
static uint32_t pattern_lane(Pattern pattern, uint32_t size, uint32_t chosen, uint32_t i)
{
    uint32_t lanes = BYTES >> size;
    switch (pattern) {
    case DUP: return chosen;
    case EXT: return i + chosen;
    case REV16:
    case REV32:
    case REV64: return i ^ (((2u << (pattern - REV16)) >> size) - 1);
    case ZIP1:
    case ZIP2: return i / 2 + i % 2 * lanes + (pattern - ZIP1) * lanes / 2;
    case UZP1:
    case UZP2: return 2 * i + (pattern - UZP1);
    default: return i / 2 * 2 + i % 2 * lanes + (pattern - TRN1);
    }
}

static bool matches(const Shuffle *shuffle, Pattern pattern, uint32_t size, uint32_t chosen)
{
    uint32_t significant = shuffle->inputs[0] == shuffle->inputs[1] ? BYTES : 2 * BYTES;
    for (uint32_t i = 0; i < BYTES; i++) {
        uint32_t given =
            (pattern_lane(pattern, size, chosen, i >> size) << size) + i % (1u << size);
        if (shuffle->source[i] != ANY_BYTE && given % significant != shuffle->source[i])
            return false;
    }
    return true;
}

static bool select_pattern(Selector *s, Vreg d, const Shuffle *shuffle, Pattern pattern,
                           uint32_t size)
{
    bool reverses = pattern >= REV16 && pattern <= REV64;
    if ((reverses && size > pattern - REV16) || (pattern == EXT && size != 0))
        return false;
    uint32_t choices = pattern == DUP || pattern == EXT ? (uint32_t)BYTES >> size : 1;
    for (uint32_t chosen = 0; chosen < choices; chosen++) {
        if (!matches(shuffle, pattern, size, chosen))
            continue;
        Encoding fields = pattern == DUP   ? a64_lane(size, chosen)
                          : pattern == EXT ? chosen << 11
                                           : a64_lanes(size);
        a64_binary(s, words[pattern] | fields, d, shuffle->inputs[0],
                   pattern == DUP || reverses ? NO_VREG : shuffle->inputs[1]);
        return true;
    }
    return false;
}

static bool select_one_instruction(Selector *s, Vreg d, const Shuffle *shuffle)
{
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        for (uint32_t size = 4; size-- > 0;)
            if (select_pattern(s, d, shuffle, pattern, size))
                return true;
    return false;
}

static Shuffle swapped(Shuffle shuffle)
{
    for (uint32_t i = 0; i < BYTES; i++)
        if (shuffle.source[i] != ANY_BYTE)
            shuffle.source[i] ^= BYTES;
    Vreg first = shuffle.inputs[0];
    shuffle.inputs[0] = shuffle.inputs[1];
    shuffle.inputs[1] = first;
    return shuffle;
}

/* An index past the table gives zero in tbl, and leaves the byte alone in tbx. */
static Vreg table_indices(Selector *s, const Shuffle *shuffle)
{
    MirConstant indices = {CONSTANT_BITS, BYTES};
    memcpy(indices.bits, shuffle->source, BYTES);
    return select_constant(s, VREG_VECTOR, indices);
}

static Shuffle read_shuffle(Selector *s, Value v)
{
    uint32_t size = type_bytes(type_scalar(s->f->module, value_type(s->f, v)));
    Shuffle shuffle = {0};
    for (uint32_t i = 0; i < BYTES; i++) {
        int32_t lane = shuffle_lane(s->f, v, i / size);
        shuffle.source[i] = (uint8_t)(lane < 0 ? ANY_BYTE : (uint32_t)lane * size + i % size);
        if (lane >= 0)
            shuffle.inputs[shuffle.source[i] / BYTES] = a64_input(s, v, shuffle.source[i] / BYTES);
    }
    /* The legalizer leaves no shuffle that ignores its first input. */
    CHECK(shuffle.inputs[0] != NO_VREG);
    if (shuffle.inputs[1] == NO_VREG || shuffle.inputs[1] == shuffle.inputs[0]) {
        shuffle.inputs[1] = shuffle.inputs[0];
        for (uint32_t i = 0; i < BYTES; i++)
            if (shuffle.source[i] != ANY_BYTE)
                shuffle.source[i] %= BYTES;
    }
    return shuffle;
}

void a64_select_shuffle(Selector *s, Value v)
{
    Shuffle shuffle = read_shuffle(s, v), other = swapped(shuffle);
    Vreg d = select_reg(s, v);
    bool two_inputs = shuffle.inputs[0] != shuffle.inputs[1];
    if (select_one_instruction(s, d, &shuffle) ||
        (two_inputs && select_one_instruction(s, d, &other)))
        return;
    Vreg first = two_inputs ? select_temp(s, VREG_VECTOR) : d;
    a64_binary(s, A64_V_TBL, first, shuffle.inputs[0], table_indices(s, &shuffle));
    if (two_inputs)
        a64_update(s, A64_V_TBX, d, first, other.inputs[0], table_indices(s, &other));
}
