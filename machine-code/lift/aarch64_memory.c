/* AArch64: loads and stores. */
#include "machine-code/lift/aarch64.h"

enum { WORD_SCALE = 3, VECTOR_SCALE = 4, VECTOR_BYTES = 16 };

/* What is moved to or from one register. */
typedef struct Transfer {
    uint32_t scale; /* the logarithm of its size */
    bool loads;
    bool is_vector;
    Type signed_to; /* or 0 */
} Transfer;

static Value plus(ArmInstruction *a, Value address, int64_t offset)
{
    return lift_binary(a->l, OP_ADD, address, lift_constant(a->l, TYPE_I64, (uint64_t)offset));
}

static Value base(ArmInstruction *a)
{
    Value address = arm_read_or_sp(a, RN, TYPE_I64);
    if (arm_number(a, RN) == A64_SP)
        lift_require_aligned(a->l, address, ABI_STACK_ALIGN);
    return address;
}

static void move(ArmInstruction *a, Transfer transfer, RegisterField field, Value address)
{
    Lifter *l = a->l;
    Type t = 8U << transfer.scale;
    VectorValue *vector = arm_vector(a, field);
    if (transfer.scale == VECTOR_SCALE && transfer.loads) {
        *vector = lift_load_vector(l, address);
    } else if (transfer.scale == VECTOR_SCALE) {
        lift_store_vector(l, address, *vector);
    } else if (!transfer.loads) {
        lift_store(l, address,
                   transfer.is_vector ? lift_lane(l, *vector, t, 0) : arm_read(a, field, t));
    } else {
        Value x = lift_load(l, t, address);
        if (transfer.is_vector)
            *vector = lift_from_lanes(l, &x, 1);
        else
            arm_write(a, field,
                      transfer.signed_to ? lift_resize(l, x, transfer.signed_to, true) : x);
    }
}

/* In two bits, the low one says that the base is written back, and the other that this is before
 * the access. */
static void move_indexed(ArmInstruction *a, Transfer transfer, uint32_t mode, int64_t offset,
                         bool is_pair)
{
    bool writes_back = mode & 1, is_late = mode == 1;
    uint32_t number = arm_number(a, RN);
    /* These are unpredictable. */
    a->is_refused |= writes_back && !transfer.is_vector && number != A64_SP &&
                     (number == arm_number(a, RD) || (is_pair && number == arm_number(a, RA)));
    a->is_refused |= is_pair && transfer.loads && arm_number(a, RD) == arm_number(a, RA);
    Value start = base(a), moved = plus(a, start, offset), address = is_late ? start : moved;
    if (writes_back && !is_late)
        arm_write_or_sp(a, RN, moved);
    move(a, transfer, RD, address);
    if (is_pair)
        move(a, transfer, RA, plus(a, address, INT64_C(1) << transfer.scale));
    if (is_late)
        arm_write_or_sp(a, RN, moved);
}

/* One register */

static Transfer single_transfer(ArmInstruction *a)
{
    Transfer transfer = {arm_field(a, 31, 30), arm_bit(a, 22), arm_bit(a, 26)};
    if (!arm_bit(a, 23))
        return transfer;
    if (transfer.is_vector) {
        a->is_refused |= transfer.scale != 0;
        transfer.scale = VECTOR_SCALE;
    } else {
        transfer.signed_to = transfer.loads ? TYPE_I32 : TYPE_I64;
        transfer.loads = true;
        a->is_refused |= 8U << transfer.scale >= transfer.signed_to;
    }
    return transfer;
}

static void at_scaled_offset(ArmInstruction *a)
{
    Transfer transfer = single_transfer(a);
    const Relocation *relocation = lift_take_relocation(a->l, 0);
    int64_t offset = (int64_t)arm_field(a, 21, 10) << transfer.scale;
    if (!relocation) {
        move(a, transfer, RD, plus(a, base(a), offset));
        return;
    }
    bool is_slot =
        relocation->kind == RELOCATE_A64_SLOT_LOW || relocation->kind == RELOCATE_A64_TLS_SLOT_LOW;
    a->is_refused |=
        offset || (is_slot ? transfer.scale != WORD_SCALE
                           : relocation->kind != RELOCATE_A64_ACCESS_LOW1 + transfer.scale);
    move(a, transfer, RD, lift_within_page(a->l, base(a), relocation));
}

static void at_small_offset(ArmInstruction *a)
{
    move_indexed(a, single_transfer(a), arm_field(a, 11, 10), arm_signed_field(a, 20, 12), false);
}

static void at_register_offset(ArmInstruction *a)
{
    Transfer transfer = single_transfer(a);
    Value offset = arm_extended(a, TYPE_I64, arm_bit(a, 12) ? transfer.scale : 0);
    move(a, transfer, RD, lift_binary(a->l, OP_ADD, base(a), offset));
}

/* Several */

static void pair(ArmInstruction *a)
{
    uint32_t size = arm_field(a, 31, 30), mode = arm_field(a, 24, 23);
    Transfer transfer = {2, arm_bit(a, 22), arm_bit(a, 26)};
    transfer.scale += transfer.is_vector ? size : size / 2;
    transfer.signed_to = !transfer.is_vector && size == 1 ? TYPE_I64 : 0;
    a->is_refused = size == 3 || (transfer.signed_to && (!transfer.loads || !mode));
    if (!a->is_refused)
        move_indexed(a, transfer, mode, arm_signed_field(a, 21, 15) * (1 << transfer.scale), true);
}

static VectorValue *nth_vector(ArmInstruction *a, uint32_t n)
{
    return lift_vector(a->l, (arm_number(a, RD) + n) % MAX_REGISTERS);
}

static void move_lane(ArmInstruction *a, VectorValue *vector, Type t, uint32_t index, Value address)
{
    if (arm_bit(a, 22))
        *vector = lift_with_lane(a->l, *vector, index, lift_load(a->l, t, address));
    else
        lift_store(a->l, address, lift_lane(a->l, *vector, t, index));
}

static void pass_structures(ArmInstruction *a, uint32_t bytes)
{
    Value step = arm_number(a, RM) == A64_SP ? lift_constant(a->l, TYPE_I64, bytes)
                                             : arm_read(a, RM, TYPE_I64);
    if (arm_bit(a, 23))
        arm_write_or_sp(a, RN, lift_binary(a->l, OP_ADD, base(a), step));
    else
        a->is_refused |= arm_number(a, RM) != 0;
}

/* `how` is the number of registers. Their lanes alternate in memory, unless bit 13 is set. */
static void structures(ArmInstruction *a)
{
    uint32_t registers = a->form->how, bits = arm_vector_bits(a);
    Type t = arm_bit(a, 13) ? TYPE_I64 : 8U << arm_field(a, 11, 10);
    Value start = base(a);
    for (uint32_t n = 0; n < registers; n++) {
        if (arm_bit(a, 22))
            *nth_vector(a, n) = lift_from_lanes(a->l, NULL, 0);
        for (uint32_t i = 0; i < bits / t; i++) {
            uint32_t at = arm_bit(a, 13) ? n * bits / t + i : i * registers + n;
            move_lane(a, nth_vector(a, n), t, i, plus(a, start, at * t / 8));
        }
    }
    pass_structures(a, registers * bits / 8);
}

static void one_structure(ArmInstruction *a)
{
    uint32_t registers = (arm_field(a, 13, 13) << 1 | arm_bit(a, 21)) + 1;
    uint32_t scale = arm_field(a, 15, 14), byte = arm_field(a, 30, 30) << 3 | arm_field(a, 12, 10);
    bool replicates = scale == WORD_SCALE;
    scale = replicates ? arm_field(a, 11, 10) : scale + (scale == 2 && arm_bit(a, 10));
    Type t = 8U << scale;
    Value start = base(a), lanes[VECTOR_BYTES];
    a->is_refused = replicates && !arm_bit(a, 22);
    for (uint32_t n = 0; n < registers; n++) {
        Value address = plus(a, start, n << scale);
        if (!replicates) {
            move_lane(a, nth_vector(a, n), t, byte >> scale, address);
            continue;
        }
        for (uint32_t i = 0; i < VECTOR_BYTES; i++)
            lanes[i] = i ? lanes[0] : lift_load(a->l, t, address);
        *nth_vector(a, n) = lift_from_lanes(a->l, lanes, arm_vector_bits(a) / t);
    }
    pass_structures(a, registers << scale);
}

const ArmForm arm_memory_forms[] = {
    {"..111.01", at_scaled_offset},
    {"..111.00 ..0 ......... 0.", at_small_offset},
    {"..111.00 ..0 ......... 11", at_small_offset},
    {"..111.00 ..1 ..... .1.. 10", at_register_offset},
    {"..101.0", pair},
    {"0.001100 ..0 ..... 0111", structures, 1},
    {"0.001100 ..0 ..... 10.0", structures, 2},
    {"0.001100 ..0 ..... 01.0", structures, 3},
    {"0.001100 ..0 ..... 00.0", structures, 4},
    {"0.001101", one_structure},
    {0},
};
