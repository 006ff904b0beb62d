/* AArch64: the instructions of Advanced SIMD that only move lanes or make constants. */
#include "machine-code/lift/aarch64.h"

#include "optimizer/support/bits.h"

enum { MOST_LANES = 16, MOST_TABLE_BYTES = 64 };

/* Of Vn and then Vm, each of `count` lanes. */
static Value lane_of_both(ArmInstruction *a, Type t, uint32_t count, uint32_t index)
{
    return lift_lane(a->l, *arm_vector(a, index < count ? RN : RM), t, index % count);
}

static void permute(ArmInstruction *a)
{
    enum { UNZIP = 1, TRANSPOSE };
    Type t = 8U << arm_field(a, 23, 22);
    uint32_t count = arm_vector_bits(a) / t, kind = arm_field(a, 13, 12), part = arm_bit(a, 14);
    Value lanes[MOST_LANES];
    a->is_refused = !kind;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t within = kind == TRANSPOSE ? i - i % 2 + part : (part * count + i) / 2;
        lanes[i] = lane_of_both(a, t, count, kind == UNZIP ? 2 * i + part : i % 2 * count + within);
    }
    *arm_vector(a, RD) = lift_from_lanes(a->l, lanes, count);
}

static void extract(ArmInstruction *a)
{
    uint32_t count = arm_vector_bits(a) / TYPE_I8;
    Value lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = lane_of_both(a, TYPE_I8, count, arm_field(a, 14, 11) + i);
    *arm_vector(a, RD) = lift_from_lanes(a->l, lanes, count);
}

static void look_up(ArmInstruction *a)
{
    Lifter *l = a->l;
    uint32_t count = arm_vector_bits(a) / TYPE_I8, size = MOST_LANES * (arm_field(a, 14, 13) + 1);
    Value table[MOST_TABLE_BYTES], lanes[MOST_LANES];
    for (uint32_t k = 0; k < size; k++)
        table[k] =
            lift_lane(l, *lift_vector(l, (arm_number(a, RN) + k / MOST_LANES) % MAX_REGISTERS),
                      TYPE_I8, k % MOST_LANES);
    for (uint32_t i = 0; i < count; i++) {
        Value index = lift_lane(l, *arm_vector(a, RM), TYPE_I8, i);
        lanes[i] = arm_bit(a, 12) ? lift_lane(l, *arm_vector(a, RD), TYPE_I8, i)
                                  : lift_constant(l, TYPE_I8, 0);
        for (uint32_t k = 0; k < size; k++)
            lanes[i] = lift_select(l, lift_compare(l, PRED_EQ, index, lift_constant(l, TYPE_I8, k)),
                                   table[k], lanes[i]);
    }
    *arm_vector(a, RD) = lift_from_lanes(l, lanes, count);
}

/* Copies. The lowest bit that is set from 16 up gives the size, and those above it the lane. */

static uint32_t copy_scale(ArmInstruction *a)
{
    uint32_t scale = 0;
    while (scale < 3 && !arm_bit(a, 16 + scale))
        scale++;
    a->is_refused |= !arm_bit(a, 16 + scale);
    return scale;
}

static uint32_t copy_index(ArmInstruction *a)
{
    return arm_field(a, 20, 17 + copy_scale(a));
}

static Value copied_lane(ArmInstruction *a, uint32_t index)
{
    return lift_lane(a->l, *arm_vector(a, RN), 8U << copy_scale(a), index);
}

static void duplicate(ArmInstruction *a)
{
    Type t = 8U << copy_scale(a);
    Value lanes[MOST_LANES] = {arm_bit(a, 11) ? arm_read(a, RN, t) : copied_lane(a, copy_index(a))};
    for (uint32_t i = 1; i < MOST_LANES; i++)
        lanes[i] = lanes[0];
    *arm_vector(a, RD) = lift_from_lanes(a->l, lanes, arm_bit(a, 28) ? 1 : arm_vector_bits(a) / t);
}

static void insert(ArmInstruction *a)
{
    Value lane = arm_bit(a, 29) ? copied_lane(a, arm_field(a, 14, 11 + copy_scale(a)))
                                : arm_read(a, RN, 8U << copy_scale(a));
    *arm_vector(a, RD) = lift_with_lane(a->l, *arm_vector(a, RD), copy_index(a), lane);
}

static void move_to_general(ArmInstruction *a)
{
    Type t = arm_bit(a, 30) ? TYPE_I64 : TYPE_I32;
    arm_write(a, RD, lift_resize(a->l, copied_lane(a, copy_index(a)), t, !arm_bit(a, 12)));
}

/* Constants */

enum { HALFWORDS = 8, ONES_SHIFTED_IN = 12, BYTES = 14, FLOATS = 15 };

static uint64_t repeated(uint64_t bits, Type t)
{
    return bits * (UINT64_MAX / low_mask(t));
}

static uint64_t expanded_immediate(const ArmInstruction *a, uint32_t mode)
{
    uint32_t byte = arm_field(a, 18, 16) << 5 | arm_field(a, 9, 5);
    Type t = arm_bit(a, 29) ? TYPE_I64 : TYPE_I32;
    uint64_t mask = 0;
    if (mode == FLOATS)
        return repeated(arm_float_immediate(byte, t), t);
    if (mode == BYTES) {
        for (uint32_t i = 0; i < 8; i++)
            mask |= (byte >> i & 1) * low_mask(TYPE_I8) << 8 * i;
        return arm_bit(a, 29) ? mask : repeated(byte, TYPE_I8);
    }
    if (mode >= ONES_SHIFTED_IN)
        mask = repeated(((byte + 1) << 8 * (mode % 2 + 1)) - 1, TYPE_I32);
    else
        mask =
            repeated(byte << 8 * (mode % HALFWORDS / 2), mode >= HALFWORDS ? TYPE_I16 : TYPE_I32);
    return arm_bit(a, 29) ? ~mask : mask;
}

static void move_immediate(ArmInstruction *a)
{
    uint32_t mode = arm_field(a, 15, 12), count = arm_vector_bits(a) / TYPE_I64;
    Value x = lift_constant(a->l, TYPE_I64, expanded_immediate(a, mode)), halves[] = {x, x};
    for (uint32_t i = 0; mode < ONES_SHIFTED_IN && mode % 2 && i < count; i++)
        halves[i] =
            lift_binary(a->l, arm_bit(a, 29) ? OP_AND : OP_OR, arm_vector(a, RD)->halves[i], x);
    *arm_vector(a, RD) = lift_from_lanes(a->l, halves, count);
}

const ArmForm arm_permutation_forms[] = {
    {"0.001110 ..0 ..... 0...10", permute},         {"0.101110 000 ..... 0....0", extract},
    {"0.001110 000 ..... 0...00", look_up},         {"0.001110 000 ..... 0000.1", duplicate},
    {"01011110 000 ..... 000001", duplicate},       {"01001110 000 ..... 000111", insert},
    {"01101110 000 ..... 0....1", insert},          {"0.001110 000 ..... 001.11", move_to_general},
    {"0..01111 00000 ... .... 01", move_immediate}, {0},
};
