/* AArch64: data processing in the general registers. */
#include "machine-code/lift/aarch64.h"

#include "optimizer/support/bits.h"

static Value constant(ArmInstruction *a, uint64_t bits)
{
    return lift_constant(a->l, arm_type(a), bits & low_mask(arm_type(a)));
}

static Value source(ArmInstruction *a, RegisterField field)
{
    return arm_read(a, field, arm_type(a));
}

/* The low half of `high` and `low` together, once they are moved right. */
static Value funnel(ArmInstruction *a, Value high, Value low, uint32_t count)
{
    Lifter *l = a->l;
    return count ? lift_join(l, lift_part(l, high, 0, count),
                             lift_part(l, low, count, arm_type(a) - count))
                 : low;
}

/* A field of six bits that counts the bits of a register. */
static uint32_t position(ArmInstruction *a, uint32_t low)
{
    uint32_t count = arm_field(a, low + 5, low);
    a->is_refused |= count >= arm_type(a);
    return count % arm_type(a);
}

static const Op shifts[] = {OP_SHL, OP_LSHR, OP_ASHR, OP_FSHR};

static Value shifted(ArmInstruction *a)
{
    Op op = shifts[arm_field(a, 23, 22)];
    Value x = source(a, RM);
    return op == OP_FSHR ? funnel(a, x, x, position(a, 10))
                         : lift_shift(a->l, op, x, position(a, 10));
}

/* Addresses and constants */

static void address(ArmInstruction *a)
{
    int64_t distance = arm_signed_field(a, 23, 5) * 4 + arm_field(a, 30, 29);
    const Relocation *relocation = arm_bit(a, 31) ? lift_take_relocation(a->l, 0) : NULL;
    a->is_refused = arm_bit(a, 31) && (!relocation || distance ||
                                       (relocation->kind != RELOCATE_A64_PAGE &&
                                        relocation->kind != RELOCATE_A64_SLOT_PAGE &&
                                        relocation->kind != RELOCATE_A64_TLS_SLOT_PAGE));
    arm_write(a, RD, relocation ? lift_page(a->l, relocation) : lift_code_address(a->l, distance));
}

static void move_wide(ArmInstruction *a)
{
    uint32_t low = 16 * arm_field(a, 22, 21);
    uint64_t bits = arm_field(a, 20, 5);
    a->is_refused = low >= arm_type(a);
    if (!arm_bit(a, 29))
        arm_write(a, RD, constant(a, arm_bit(a, 30) ? bits << low : ~(bits << low)));
    else if (!a->is_refused)
        arm_write(a, RD,
                  lift_insert(a->l, source(a, RD), low, lift_constant(a->l, TYPE_I16, bits)));
}

/* A run of ones, rotated within an element that is repeated. */
static uint64_t bit_mask(ArmInstruction *a)
{
    uint32_t sizes = arm_field(a, 22, 22) << 6 | (arm_field(a, 15, 10) ^ 0x3f);
    uint32_t size = 1U << floor_log2(sizes | 1), ones = arm_field(a, 15, 10) % size + 1;
    a->is_refused |= ones == size || size > arm_type(a);
    uint64_t mask = 0;
    for (uint32_t i = 0; i < TYPE_I64; i++)
        mask |= (uint64_t)((i + arm_field(a, 21, 16)) % size < ones) << i;
    return mask;
}

/* Addition */

static Conditions conditions_of(ArmInstruction *a, Value x, Value y)
{
    Lifter *l = a->l;
    uint64_t bits;
    if (arm_bit(a, 30))
        return conditions_of_subtraction(l, x, y);
    /* cmn is how a comparison with a negative number is written. */
    if (lift_is_constant(l, y, &bits) && bits & low_mask(arm_type(a) - 1))
        return conditions_of_subtraction(l, x, constant(a, -bits));
    Value sum = lift_binary(l, OP_ADD, x, y);
    return conditions_from(l, lift_compare(l, PRED_EQ, sum, constant(a, 0)), lift_sign(l, sum),
                           lift_not(l, lift_overflows(l, OP_UADD_OVERFLOW, x, y)),
                           lift_overflows(l, OP_SADD_OVERFLOW, x, y));
}

static void add(ArmInstruction *a, Value x, Value y, bool may_write_sp)
{
    bool sets_flags = arm_bit(a, 29);
    if (sets_flags)
        *lift_conditions(a->l) = conditions_of(a, x, y);
    Value result = lift_binary(a->l, arm_bit(a, 30) ? OP_SUB : OP_ADD, x, y);
    (may_write_sp && !sets_flags ? arm_write_or_sp : arm_write)(a, RD, result);
}

static void add_immediate(ArmInstruction *a)
{
    const Relocation *relocation = lift_take_relocation(a->l, 0);
    Value x = arm_read_or_sp(a, RN, arm_type(a));
    if (!relocation) {
        add(a, x, constant(a, arm_field(a, 21, 10) << (arm_bit(a, 22) ? 12 : 0)), true);
        return;
    }
    a->is_refused = relocation->kind != RELOCATE_A64_ADD_LOW || !arm_bit(a, 31) ||
                    arm_field(a, 30, 29) || arm_field(a, 22, 10);
    arm_write_or_sp(a, RD, lift_within_page(a->l, x, relocation));
}

static void add_shifted(ArmInstruction *a)
{
    Value y = shifted(a);
    add(a, source(a, RN), y, false);
}

static void add_extended(ArmInstruction *a)
{
    Value y = arm_extended(a, arm_type(a), arm_field(a, 12, 10));
    add(a, arm_read_or_sp(a, RN, arm_type(a)), y, true);
}

/* x + y + carry or x - y - borrow, in `t`. */
static Value carried(ArmInstruction *a, Type t, bool is_signed)
{
    Lifter *l = a->l;
    Op op = arm_bit(a, 30) ? OP_SUB : OP_ADD;
    Value below = lift_conditions(l)->of[IS_BELOW], x = lift_resize(l, source(a, RN), t, is_signed);
    x = lift_binary(l, op, x, lift_resize(l, source(a, RM), t, is_signed));
    return lift_binary(l, op, x,
                       lift_resize(l, op == OP_SUB ? below : lift_not(l, below), t, false));
}

static void add_with_carry(ArmInstruction *a)
{
    Lifter *l = a->l;
    Type t = arm_type(a);
    Value result = carried(a, t, false), sign = lift_sign(l, result);
    if (arm_bit(a, 29)) {
        Value carry = lift_sign(l, carried(a, t + 1, false));
        Value overflow = lift_binary(l, OP_XOR, lift_sign(l, carried(a, t + 1, true)), sign);
        *lift_conditions(l) =
            conditions_from(l, lift_compare(l, PRED_EQ, result, constant(a, 0)), sign,
                            arm_bit(a, 30) ? carry : lift_not(l, carry), overflow);
    }
    arm_write(a, RD, result);
}

static void compare_on_condition(ArmInstruction *a)
{
    Value y = arm_bit(a, 11) ? constant(a, arm_number(a, RM)) : source(a, RM);
    arm_compare_if(a, conditions_of(a, source(a, RN), y));
}

static void select_on_condition(ArmInstruction *a)
{
    Lifter *l = a->l;
    Value y = source(a, RM);
    if (arm_bit(a, 30))
        y = arm_bit(a, 10) ? lift_binary(l, OP_SUB, constant(a, 0), y) : lift_not(l, y);
    else if (arm_bit(a, 10))
        y = lift_binary(l, OP_ADD, y, constant(a, 1));
    Value x = source(a, RN);
    arm_write(a, RD, lift_select(l, arm_condition(a, 12), x, y));
}

/* Bits */

static void logic(ArmInstruction *a, Value y, bool may_write_sp)
{
    static const Op ops[] = {OP_AND, OP_OR, OP_XOR, OP_AND};
    bool sets_flags = arm_bit(a, 30) && arm_bit(a, 29);
    Value result = lift_binary(a->l, ops[arm_field(a, 30, 29)], source(a, RN), y);
    if (sets_flags)
        *lift_conditions(a->l) = conditions_of_logic(a->l, result, true);
    (may_write_sp && !sets_flags ? arm_write_or_sp : arm_write)(a, RD, result);
}

static void logic_immediate(ArmInstruction *a)
{
    logic(a, constant(a, bit_mask(a)), true);
}

static void logic_shifted(ArmInstruction *a)
{
    logic(a, arm_bit(a, 21) ? lift_not(a->l, shifted(a)) : shifted(a), false);
}

static void move_field(ArmInstruction *a)
{
    Lifter *l = a->l;
    Type t = arm_type(a);
    uint32_t rotation = position(a, 16), last = position(a, 10);
    uint32_t from = last >= rotation ? rotation : 0, to = last >= rotation ? 0 : t - rotation;
    bool is_signed = !arm_bit(a, 30);
    Value x = source(a, RN), field = lift_part(l, x, from, last + 1 - from);
    if (arm_bit(a, 29))
        x = lift_insert(l, source(a, RD), to, field);
    else if (last + 1 == t)
        x = lift_shift(l, is_signed ? OP_ASHR : OP_LSHR, x, from);
    else
        x = lift_shift(l, OP_SHL, last + 1 == rotation ? x : lift_resize(l, field, t, is_signed),
                       to);
    arm_write(a, RD, x);
}

static void extract(ArmInstruction *a)
{
    Value high = source(a, RN);
    arm_write(a, RD, funnel(a, high, source(a, RM), position(a, 10)));
}

static void shift_by_register(ArmInstruction *a)
{
    Lifter *l = a->l;
    Op op = shifts[arm_field(a, 11, 10)];
    Value x = source(a, RN), count = source(a, RM);
    if (op == OP_FSHR)
        x = build_ternary(lift_builder(l), op, x, x, count);
    else
        x = lift_binary(l, op, x, lift_binary(l, OP_AND, count, constant(a, arm_type(a) - 1)));
    arm_write(a, RD, x);
}

static void unary(ArmInstruction *a)
{
    arm_write(a, RD, lift_unary(a->l, a->form->how, source(a, RN)));
}

static void count_signs(ArmInstruction *a)
{
    Lifter *l = a->l;
    Value x = source(a, RN);
    x = lift_binary(l, OP_XOR, x, lift_shift(l, OP_ASHR, x, arm_type(a) - 1));
    arm_write(a, RD, lift_binary(l, OP_SUB, lift_unary(l, OP_CTLZ, x), constant(a, 1)));
}

static void reverse_bytes(ArmInstruction *a)
{
    Lifter *l = a->l;
    Type unit = 8U << arm_field(a, 11, 10);
    Value x = source(a, RN), result = NO_VALUE;
    a->is_refused = unit > arm_type(a);
    for (uint32_t low = 0; !a->is_refused && low < arm_type(a); low += unit) {
        Value part = lift_unary(l, OP_BSWAP, lift_part(l, x, low, unit));
        result = result ? lift_join(l, part, result) : part;
    }
    arm_write(a, RD, result ? result : x);
}

/* Multiplication and division */

/* The processor gives a result for any operands. No compiler has a use for the two cases that the
 * IR leaves undefined, and without them this is the source's own division. */
static void divide(ArmInstruction *a)
{
    Lifter *l = a->l;
    Value x = source(a, RN), y = source(a, RM);
    arm_write(a, RD, build_binary(lift_builder(l), a->form->how, 0, x, y));
}

static Value product(ArmInstruction *a, Type from, Type to)
{
    Value x = lift_resize(a->l, arm_read(a, RN, from), to, !arm_bit(a, 23));
    return lift_binary(a->l, OP_MUL, x,
                       lift_resize(a->l, arm_read(a, RM, from), to, !arm_bit(a, 23)));
}

static void multiply_add(ArmInstruction *a)
{
    Value x = product(a, arm_bit(a, 21) ? TYPE_I32 : arm_type(a), arm_type(a));
    arm_write(a, RD, lift_binary(a->l, arm_bit(a, 15) ? OP_SUB : OP_ADD, source(a, RA), x));
}

static void multiply_high(ArmInstruction *a)
{
    arm_write(a, RD, lift_part(a->l, product(a, TYPE_I64, 2 * TYPE_I64), TYPE_I64, TYPE_I64));
}

const ArmForm arm_integer_forms[] = {
    {"... 10000", address},
    {"... 100010", add_immediate},
    {"... 100100", logic_immediate},
    {".00 100101", move_wide},
    {".1. 100101", move_wide},
    {".0. 100110", move_field},
    {".10 100110", move_field},
    {".00 100111 .0", extract},
    {"... 01010", logic_shifted},
    {"... 01011 0.0", add_shifted},
    {"... 01011 100", add_shifted},
    {"... 01011 001", add_extended},
    {"... 11010000 ..... 000000", add_with_carry},
    {"..1 11010010 ..... .... .0 ..... 0", compare_on_condition},
    {"..0 11010100 ..... .... 0", select_on_condition},
    {".00 11010110 ..... 000010", divide, OP_UDIV},
    {".00 11010110 ..... 000011", divide, OP_SDIV},
    {".00 11010110 ..... 0010", shift_by_register},
    {".10 11010110 00000 000000", unary, OP_BITREVERSE},
    {".10 11010110 00000 0000", reverse_bytes},
    {".10 11010110 00000 000100", unary, OP_CTLZ},
    {".10 11010110 00000 000101", count_signs},
    {".00 11011 000", multiply_add},
    {"100 11011 .01", multiply_add},
    {"100 11011 .10 ..... 0 11111", multiply_high},
    {0},
};
