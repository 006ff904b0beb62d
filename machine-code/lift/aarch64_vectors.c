/* AArch64: how Advanced SIMD pairs its lanes, and its operations on integers. */
#include "machine-code/lift/aarch64.h"

#include "optimizer/support/bits.h"

enum { VECTOR_BITS = 128, MOST_LANES = 16 };
enum { RESIZING = LANES_LONG | LANES_WIDE | LANES_NARROW };

/* Lanes */

typedef struct Arrangement {
    Type narrow; /* as the instruction says */
    Type wide;   /* in which the work is done */
    uint32_t count;
    uint32_t first_narrow;
} Arrangement;

static bool has(const ArmInstruction *a, uint32_t lanes)
{
    return a->form->lanes & lanes;
}

static bool is_scalar(const ArmInstruction *a)
{
    return arm_bit(a, 28);
}

static Type lane_type(ArmInstruction *a)
{
    if (has(a, LANES_LEFT | LANES_RIGHT)) {
        a->is_refused |= !arm_field(a, 22, has(a, LANES_FLOAT) ? 21 : 19);
        return 8U << floor_log2(arm_field(a, 22, 19) | 1);
    }
    if (has(a, LANES_FLOAT))
        return (has(a, RESIZING) ? 16U : 32U) << arm_field(a, 22, 22);
    return has(a, LANES_WHOLE) ? TYPE_I64 : 8U << (arm_field(a, 23, 22) + has(a, LANES_DOUBLED));
}

static Value narrow_lane(ArmInstruction *a, Arrangement shape, VectorValue vector, uint32_t index)
{
    return lift_resize(a->l, lift_lane(a->l, vector, shape.narrow, index), shape.wide,
                       !arm_is_unsigned(a));
}

static Value wide_lane(ArmInstruction *a, Arrangement shape, RegisterField field, uint32_t index)
{
    if (has(a, field == RM ? LANES_LONG | LANES_WIDE : field == RN ? LANES_LONG : 0))
        return narrow_lane(a, shape, *arm_vector(a, field), shape.first_narrow + index);
    return lift_lane(a->l, *arm_vector(a, field), shape.wide, index);
}

static Value element(ArmInstruction *a, Arrangement shape)
{
    uint32_t half = arm_field(a, 11, 11) << 2 | arm_field(a, 21, 20);
    uint32_t number = arm_field(a, shape.narrow == TYPE_I16 ? 19 : 20, 16);
    a->is_refused |= shape.narrow == TYPE_I8;
    return narrow_lane(a, shape, *lift_vector(a->l, number), half * TYPE_I16 / shape.narrow);
}

static Value second_operand(ArmInstruction *a, Arrangement shape, uint32_t index)
{
    uint32_t count = arm_field(a, 22, 16);
    if (has(a, LANES_LEFT | LANES_RIGHT))
        return lift_constant(a->l, shape.wide,
                             has(a, LANES_LEFT) ? count - shape.narrow : 2 * shape.narrow - count);
    return has(a, LANES_SINGLE)    ? lift_constant(a->l, shape.wide, 0)
           : has(a, LANES_ELEMENT) ? element(a, shape)
                                   : wide_lane(a, shape, RM, index);
}

static Value lane_result(ArmInstruction *a, Arrangement shape, uint32_t index)
{
    RegisterField first = has(a, LANES_PAIRWISE) && 2 * index >= shape.count ? RM : RN;
    uint32_t at = has(a, LANES_PAIRWISE) ? 2 * index % shape.count : index;
    Value x = wide_lane(a, shape, first, at), old = wide_lane(a, shape, RD, index);
    Value y = has(a, LANES_PAIRWISE) ? wide_lane(a, shape, first, at + 1)
                                     : second_operand(a, shape, index);
    x = a->form->operation(a, x, y, old);
    if (has(a, LANES_ADD | LANES_SUBTRACT))
        return lift_binary(a->l, has(a, LANES_ADD) ? OP_ADD : OP_SUB, old, x);
    return has(a, LANES_NARROW) ? lift_part(a->l, x, 0, shape.narrow) : x;
}

void arm_lanewise(ArmInstruction *a)
{
    Arrangement shape = {lane_type(a)};
    shape.wide = shape.narrow << has(a, RESIZING);
    shape.count =
        is_scalar(a) ? 1 : (has(a, RESIZING) ? VECTOR_BITS : arm_vector_bits(a)) / shape.wide;
    shape.first_narrow = has(a, RESIZING) && arm_bit(a, 30) && !is_scalar(a) ? shape.count : 0;
    a->is_refused |= shape.wide > TYPE_I64 || (has(a, LANES_PAIRWISE) && shape.count < 2);
    if (a->is_refused)
        return;
    Value lanes[MOST_LANES];
    for (uint32_t i = 0; i < shape.count; i++)
        lanes[i] = lane_result(a, shape, i);
    VectorValue result = lift_from_lanes(a->l, lanes, shape.count);
    if (has(a, LANES_NARROW) && shape.first_narrow)
        arm_vector(a, RD)->halves[1] = result.halves[0];
    else
        *arm_vector(a, RD) = result;
}

static Value reduce(ArmInstruction *a, Arrangement shape, uint32_t first, uint32_t count)
{
    if (count == 1)
        return wide_lane(a, shape, RN, first);
    /* The order matters only to floats. Integers are taken in the IR's. */
    uint32_t left = has(a, LANES_FLOAT) ? count / 2 : count - 1;
    Value x = reduce(a, shape, first, left);
    return a->form->operation(a, x, reduce(a, shape, first + left, count - left), NO_VALUE);
}

void arm_across(ArmInstruction *a)
{
    Arrangement shape = {lane_type(a)};
    shape.wide = shape.narrow << has(a, LANES_LONG);
    a->is_refused |= shape.wide > TYPE_I64;
    if (a->is_refused)
        return;
    Value x = reduce(a, shape, 0, is_scalar(a) ? 2 : arm_vector_bits(a) / shape.narrow);
    *arm_vector(a, RD) = lift_from_lanes(a->l, &x, 1);
}

/* Operations */

static Op right_shift(const ArmInstruction *a)
{
    return arm_is_unsigned(a) ? OP_LSHR : OP_ASHR;
}

static uint32_t count_of(const ArmInstruction *a, Value y)
{
    uint64_t count;
    CHECK(lift_is_constant(a->l, y, &count));
    return (uint32_t)count;
}

OPERATION(binary)
{
    return lift_binary(a->l, a->form->how, x, y);
}

OPERATION(with_complement)
{
    return lift_binary(a->l, a->form->how, x, lift_not(a->l, y));
}

OPERATION(unary)
{
    return lift_unary(a->l, a->form->how, x);
}

OPERATION(negate)
{
    return lift_binary(a->l, OP_SUB, y, x);
}

OPERATION(complement)
{
    return lift_not(a->l, x);
}

OPERATION(compare)
{
    return lift_resize(a->l, lift_compare(a->l, a->form->how, x, y), lift_width(a->l, x), true);
}

OPERATION(test_bits)
{
    return compare(a, lift_binary(a->l, OP_AND, x, y), lift_constant(a->l, lift_width(a->l, x), 0),
                   old);
}

static Value blend(Lifter *l, Value mask, Value if_set, Value if_clear)
{
    Value kept = lift_binary(l, OP_AND, if_clear, lift_not(l, mask));
    return lift_binary(l, OP_OR, lift_binary(l, OP_AND, if_set, mask), kept);
}

/* bsl, bit and bif */
OPERATION(select_bits)
{
    return !arm_bit(a, 23)  ? blend(a->l, old, x, y)
           : arm_bit(a, 22) ? blend(a->l, y, old, x)
                            : blend(a->l, y, x, old);
}

OPERATION(distance)
{
    Value most = lift_binary(a->l, arm_is_unsigned(a) ? OP_UMAX : OP_SMAX, x, y);
    return lift_binary(a->l, OP_SUB, most,
                       lift_binary(a->l, arm_is_unsigned(a) ? OP_UMIN : OP_SMIN, x, y));
}

/* Bit 12 rounds up. */
OPERATION(halved)
{
    Lifter *l = a->l;
    Type t = lift_width(l, x);
    x = lift_resize(l, x, t + 1, !arm_is_unsigned(a));
    x = binary(a, x, lift_resize(l, y, t + 1, !arm_is_unsigned(a)), old);
    return lift_part(l, lift_binary(l, OP_ADD, x, lift_constant(l, t + 1, arm_bit(a, 12))), 1, t);
}

OPERATION(high_half)
{
    uint32_t half = lift_width(a->l, x) / 2;
    return lift_part(a->l, binary(a, x, y, old), half, half);
}

OPERATION(sum_of_halves)
{
    Lifter *l = a->l;
    Type t = lift_width(l, x);
    Value low = lift_resize(l, lift_part(l, x, 0, t / 2), t, !arm_is_unsigned(a));
    return lift_binary(l, OP_ADD, low,
                       lift_resize(l, lift_part(l, x, t / 2, t / 2), t, !arm_is_unsigned(a)));
}

OPERATION(same)
{
    (void)a;
    return x;
}

OPERATION(saturate)
{
    return lift_saturate(a->l, x, lift_width(a->l, x) / 2, !arm_is_unsigned(a));
}

OPERATION(saturate_unsigned)
{
    Type t = lift_width(a->l, x);
    return lift_binary(a->l, OP_UMIN, x, lift_constant(a->l, t, low_mask(t / 2)));
}

/* `how` is the size of the units whose lanes change places. */
OPERATION(reverse)
{
    Type t = 8U << arm_field(a, 23, 22);
    Value result = NO_VALUE;
    a->is_refused |= t >= a->form->how;
    for (uint32_t low = 0; !a->is_refused && low < TYPE_I64; low += t) {
        Value lane = lift_part(a->l, x, low ^ (a->form->how - t), t);
        result = result ? lift_join(a->l, lane, result) : lane;
    }
    return result ? result : x;
}

OPERATION(reverse_bits)
{
    return lift_unary(a->l, OP_BSWAP, lift_unary(a->l, OP_BITREVERSE, x));
}

/* Shifts */

OPERATION(shift_left)
{
    return lift_shift(a->l, OP_SHL, x, count_of(a, y));
}

OPERATION(shift_to_top)
{
    return lift_shift(a->l, OP_SHL, x, lift_width(a->l, x) / 2);
}

OPERATION(shift_right)
{
    return lift_shift(a->l, right_shift(a), x, count_of(a, y));
}

OPERATION(shift_and_round)
{
    Lifter *l = a->l;
    Value lost = lift_resize(l, lift_part(l, x, count_of(a, y) - 1, 1), lift_width(l, x), false);
    return lift_binary(l, OP_ADD, shift_right(a, x, y, old), lost);
}

OPERATION(shift_and_insert)
{
    uint32_t count = count_of(a, y), bits = lift_width(a->l, x) - count;
    bool is_left = has(a, LANES_LEFT);
    return bits ? lift_insert(a->l, old, is_left ? count : 0,
                              lift_part(a->l, x, is_left ? 0 : count, bits))
                : old;
}

static Value shift_by_byte(Lifter *l, Op op, Value x, Value byte)
{
    Type t = lift_width(l, x);
    uint64_t known;
    if (lift_is_constant(l, byte, &known))
        return lift_shift(l, op, x, (uint32_t)known);
    Value count =
        lift_binary(l, OP_AND, lift_resize(l, byte, t, false), lift_constant(l, t, t - 1));
    Value within = lift_binary(l, op, x, count), beyond = lift_shift(l, op, x, t);
    return lift_select(l, lift_compare(l, PRED_ULT, byte, lift_constant(l, TYPE_I8, t)), within,
                       beyond);
}

OPERATION(shift_either_way)
{
    Lifter *l = a->l;
    Value byte = lift_part(l, y, 0, TYPE_I8), left = shift_by_byte(l, OP_SHL, x, byte);
    Value right = shift_by_byte(l, right_shift(a), x,
                                lift_binary(l, OP_SUB, lift_constant(l, TYPE_I8, 0), byte));
    return lift_select(l, lift_sign(l, byte), right, left);
}

/* clang-format off */
#define ROW(pattern, operation, how, lanes) {pattern, arm_lanewise, how, operation, lanes}
#define BOTH_SIGNS(opcode, operation, if_signed, if_unsigned, lanes) \
    ROW(THREE_SAME("0", "..", opcode), operation, if_signed, lanes), \
    ROW(THREE_SAME("1", "..", opcode), operation, if_unsigned, lanes)
#define SINGLE(u, size, opcode, operation, how, lanes) \
    ROW(TWO_REGISTERS(u, size, opcode), operation, how, LANES_SINGLE | (lanes))

const ArmForm arm_vector_forms[] = {
    ROW(THREE_SAME("0", "00", "00011"), binary, OP_AND, LANES_WHOLE),
    ROW(THREE_SAME("0", "01", "00011"), with_complement, OP_AND, LANES_WHOLE),
    ROW(THREE_SAME("0", "10", "00011"), binary, OP_OR, LANES_WHOLE),
    ROW(THREE_SAME("0", "11", "00011"), with_complement, OP_OR, LANES_WHOLE),
    ROW(THREE_SAME("1", "00", "00011"), binary, OP_XOR, LANES_WHOLE),
    ROW(THREE_SAME("1", "..", "00011"), select_bits, 0, LANES_WHOLE),
    ROW(THREE_SAME(".", "..", "000.0"), halved, OP_ADD, 0),
    ROW(THREE_SAME(".", "..", "00100"), halved, OP_SUB, 0),
    BOTH_SIGNS("00001", binary, OP_SADD_SAT, OP_UADD_SAT, 0),
    BOTH_SIGNS("00101", binary, OP_SSUB_SAT, OP_USUB_SAT, 0),
    BOTH_SIGNS("00110", compare, PRED_SGT, PRED_UGT, 0),
    BOTH_SIGNS("00111", compare, PRED_SGE, PRED_UGE, 0),
    BOTH_SIGNS("01100", binary, OP_SMAX, OP_UMAX, 0),
    BOTH_SIGNS("01101", binary, OP_SMIN, OP_UMIN, 0),
    BOTH_SIGNS("10000", binary, OP_ADD, OP_SUB, 0),
    BOTH_SIGNS("10100", binary, OP_SMAX, OP_UMAX, LANES_PAIRWISE),
    BOTH_SIGNS("10101", binary, OP_SMIN, OP_UMIN, LANES_PAIRWISE),
    ROW(THREE_SAME(".", "..", "01000"), shift_either_way, 0, 0),
    ROW(THREE_SAME(".", "..", "01110"), distance, 0, 0),
    ROW(THREE_SAME(".", "..", "01111"), distance, 0, LANES_ADD),
    ROW(THREE_SAME("0", "..", "10001"), test_bits, PRED_NE, 0),
    ROW(THREE_SAME("1", "..", "10001"), compare, PRED_EQ, 0),
    ROW(THREE_SAME("0", "..", "10010"), binary, OP_MUL, LANES_ADD),
    ROW(THREE_SAME("1", "..", "10010"), binary, OP_MUL, LANES_SUBTRACT),
    ROW(THREE_SAME("0", "..", "10011"), binary, OP_MUL, 0),
    ROW(THREE_SAME("0", "..", "10111"), binary, OP_ADD, LANES_PAIRWISE),

    ROW(THREE_DIFFERENT(".", "0000"), binary, OP_ADD, LANES_LONG),
    ROW(THREE_DIFFERENT(".", "0001"), binary, OP_ADD, LANES_WIDE),
    ROW(THREE_DIFFERENT(".", "0010"), binary, OP_SUB, LANES_LONG),
    ROW(THREE_DIFFERENT(".", "0011"), binary, OP_SUB, LANES_WIDE),
    ROW(THREE_DIFFERENT("0", "0100"), high_half, OP_ADD, LANES_NARROW),
    ROW(THREE_DIFFERENT("0", "0110"), high_half, OP_SUB, LANES_NARROW),
    ROW(THREE_DIFFERENT(".", "0101"), distance, 0, LANES_LONG | LANES_ADD),
    ROW(THREE_DIFFERENT(".", "0111"), distance, 0, LANES_LONG),
    ROW(THREE_DIFFERENT(".", "1000"), binary, OP_MUL, LANES_LONG | LANES_ADD),
    ROW(THREE_DIFFERENT(".", "1010"), binary, OP_MUL, LANES_LONG | LANES_SUBTRACT),
    ROW(THREE_DIFFERENT(".", "1100"), binary, OP_MUL, LANES_LONG),

    ROW(BY_ELEMENT("0", "..", "1000"), binary, OP_MUL, LANES_ELEMENT),
    ROW(BY_ELEMENT("1", "..", "0000"), binary, OP_MUL, LANES_ELEMENT | LANES_ADD),
    ROW(BY_ELEMENT("1", "..", "0100"), binary, OP_MUL, LANES_ELEMENT | LANES_SUBTRACT),
    ROW(BY_ELEMENT(".", "..", "1010"), binary, OP_MUL, LANES_ELEMENT | LANES_LONG),
    ROW(BY_ELEMENT(".", "..", "0010"), binary, OP_MUL, LANES_ELEMENT | LANES_LONG | LANES_ADD),
    ROW(BY_ELEMENT(".", "..", "0110"), binary, OP_MUL, LANES_ELEMENT | LANES_LONG | LANES_SUBTRACT),

    SINGLE("0", "..", "00000", reverse, TYPE_I64, LANES_WHOLE),
    SINGLE("1", "..", "00000", reverse, TYPE_I32, LANES_WHOLE),
    SINGLE("0", "..", "00001", reverse, TYPE_I16, LANES_WHOLE),
    SINGLE(".", "..", "00010", sum_of_halves, 0, LANES_DOUBLED),
    SINGLE(".", "..", "00110", sum_of_halves, 0, LANES_DOUBLED | LANES_ADD),
    SINGLE("1", "..", "00100", unary, OP_CTLZ, 0),
    SINGLE("0", "00", "00101", unary, OP_CTPOP, 0),
    SINGLE("1", "00", "00101", complement, 0, LANES_WHOLE),
    SINGLE("1", "01", "00101", reverse_bits, 0, LANES_WHOLE),
    SINGLE("0", "..", "01000", compare, PRED_SGT, 0),
    SINGLE("1", "..", "01000", compare, PRED_SGE, 0),
    SINGLE("0", "..", "01001", compare, PRED_EQ, 0),
    SINGLE("1", "..", "01001", compare, PRED_SLE, 0),
    SINGLE("0", "..", "01010", compare, PRED_SLT, 0),
    SINGLE("0", "..", "01011", unary, OP_ABS, 0),
    SINGLE("1", "..", "01011", negate, 0, 0),
    SINGLE("0", "..", "10010", same, 0, LANES_NARROW),
    SINGLE("1", "..", "10010", saturate, 0, LANES_NARROW),
    SINGLE("0", "..", "10100", saturate, 0, LANES_NARROW),
    SINGLE("1", "..", "10100", saturate_unsigned, 0, LANES_NARROW),
    SINGLE("1", "..", "10011", shift_to_top, 0, LANES_LONG),

    ROW(BY_IMMEDIATE(".", "00000"), shift_right, 0, LANES_RIGHT),
    ROW(BY_IMMEDIATE(".", "00010"), shift_right, 0, LANES_RIGHT | LANES_ADD),
    ROW(BY_IMMEDIATE(".", "00100"), shift_and_round, 0, LANES_RIGHT),
    ROW(BY_IMMEDIATE(".", "00110"), shift_and_round, 0, LANES_RIGHT | LANES_ADD),
    ROW(BY_IMMEDIATE("1", "01000"), shift_and_insert, 0, LANES_RIGHT),
    ROW(BY_IMMEDIATE("0", "01010"), shift_left, 0, LANES_LEFT),
    ROW(BY_IMMEDIATE("1", "01010"), shift_and_insert, 0, LANES_LEFT),
    ROW(BY_IMMEDIATE("0", "10000"), shift_right, 0, LANES_RIGHT | LANES_NARROW),
    ROW(BY_IMMEDIATE("0", "10001"), shift_and_round, 0, LANES_RIGHT | LANES_NARROW),
    ROW(BY_IMMEDIATE(".", "10100"), shift_left, 0, LANES_LEFT | LANES_LONG),

    {ACROSS_LANES(".", "..", "00011"), arm_across, OP_ADD, binary, LANES_LONG},
    {ACROSS_LANES("0", "..", "11011"), arm_across, OP_ADD, binary},
    {ACROSS_LANES("0", "..", "01010"), arm_across, OP_SMAX, binary},
    {ACROSS_LANES("1", "..", "01010"), arm_across, OP_UMAX, binary},
    {ACROSS_LANES("0", "..", "11010"), arm_across, OP_SMIN, binary},
    {ACROSS_LANES("1", "..", "11010"), arm_across, OP_UMIN, binary},
    {0},
};
/* clang-format on */
