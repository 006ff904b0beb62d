/* Selects loads and stores, and the operations on the stack.
 *
 * An access takes an offset or an index, never both, and the index is unscaled or scaled by the
 * size. A symbol is reached from its page in straight code; in a loop its address is a constant,
 * which the allocator can keep in a register. */
#include "optimizer/backend/aarch64/aarch64.h"

/* The fields of a va_list. */
enum { VA_STACK = 0, VA_INTEGERS_END = 8, VA_VECTORS_END = 16, VA_OFFSETS = 24 };

static Vreg constant_address(Selector *s, Address address, int32_t offset)
{
    ConstantKind kind = address.base == BASE_SYMBOL ? CONSTANT_SYMBOL : CONSTANT_FRAME;
    return select_constant(
        s, VREG_INTEGER, (MirConstant){(uint8_t)kind, 8, address.id, {(uint64_t)(int64_t)offset}});
}

static bool in_straight_code(const Selector *s)
{
    return loop_depth(s->loops, value_block(s->f, s->current)) == 0;
}

static void emit_access(Selector *s, MirInst inst, Value pointer, const MirOperand *data)
{
    MirOperand operands[3];
    uint32_t count = 0;
    if (data)
        operands[count++] = *data;
    Address address = select_address(s, pointer, true);
    if (address.index != NO_VALUE && ((address.shift != 0 && 1u << address.shift != inst.size) ||
                                      (address.offset != 0 && address.base == BASE_REGISTER)))
        address = select_address(s, pointer, false);

    inst.base = BASE_REGISTER;
    inst.offset = address.offset;
    if (address.base == BASE_REGISTER) {
        operands[count++] = mir_use(select_reg(s, address.pointer));
    } else if (address.index == NO_VALUE && (address.base != BASE_SYMBOL || in_straight_code(s))) {
        inst.base = (uint8_t)address.base;
        inst.id = address.id;
    } else {
        if (address.index != NO_VALUE ||
            !(a64_fits_scaled(address.offset, inst.size) || a64_fits_unscaled(address.offset)))
            inst.offset = 0;
        operands[count++] = mir_use(constant_address(s, address, address.offset - inst.offset));
    }
    if (address.index != NO_VALUE) {
        bool is_signed = false;
        Value narrow = a64_extension_source(s, address.index, &is_signed);
        inst.flags |= MIR_INDEXED;
        inst.shift = (uint8_t)address.shift;
        inst.condition = narrow == NO_VALUE ? INDEX_64
                         : is_signed        ? INDEX_SIGNED_32
                                            : INDEX_UNSIGNED_32;
        operands[count++] = mir_use(select_reg(s, narrow == NO_VALUE ? address.index : narrow));
    }
    select_emit(s, inst, operands, count);
}

void a64_load(Selector *s, Vreg d, Value load, Encoding sign)
{
    MirInst inst = {MIR_LOAD, .size = type_bytes(value_type(s->f, load)), .variant = sign};
    emit_access(s, inst, operand(s->f, load, 0), (MirOperand[]){mir_def(d)});
}

static void select_store(Selector *s, Value v)
{
    Value pointer = operand(s->f, v, 0), x = operand(s->f, v, 1);
    uint8_t size = type_bytes(value_type(s->f, x));
    if (value_op(s->f, x) == OP_CONST && const_is_zero(s->f, x)) {
        emit_access(s, (MirInst){A64_MIR_STORE_ZERO, .size = size}, pointer, NULL);
        return;
    }
    /* The lowest lane of a vector is where its scalar would be. */
    if (select_can_fold(s, x, OP_EXTRACTELEMENT) && a64_is_number(s, operand(s->f, x, 1), 0))
        x = operand(s->f, x, 0);
    emit_access(s, (MirInst){MIR_STORE, .size = size}, pointer,
                (MirOperand[]){mir_use(select_reg(s, x))});
}

static void store_field(Selector *s, Vreg list, int32_t offset, Vreg x)
{
    MirInst inst = {MIR_STORE, .size = 8, .base = BASE_REGISTER, .offset = offset};
    select_emit(s, inst, OPERANDS(mir_use(x), mir_use(list)));
}

static void select_va_start(Selector *s, Vreg list)
{
    if (!s->mir->register_save_area)
        s->mir->register_save_area = select_frame_object(s, A64_SAVE_AREA_SIZE, STACK_ALIGN);
    Address area = {BASE_FRAME, .id = s->mir->register_save_area};
    Vreg stack = select_temp(s, VREG_INTEGER);
    MirInst incoming = {MIR_ADDRESS, .base = BASE_INCOMING, .offset = (int32_t)s->parameters.stack};
    select_emit(s, incoming, OPERANDS(mir_def(stack)));
    store_field(s, list, VA_STACK, stack);
    store_field(s, list, VA_INTEGERS_END, constant_address(s, area, A64_SAVE_AREA_SIZE));
    store_field(s, list, VA_VECTORS_END, constant_address(s, area, A64_SAVED_VECTORS_SIZE));
    /* Each offset is negative, from the end of its class, until the registers run out. */
    uint32_t integers =
        8 * (MIN(s->parameters.integers, A64_ARGUMENT_REGISTERS) - A64_ARGUMENT_REGISTERS);
    uint32_t vectors =
        16 * (MIN(s->parameters.vectors, A64_ARGUMENT_REGISTERS) - A64_ARGUMENT_REGISTERS);
    store_field(s, list, VA_OFFSETS, select_integer(s, (uint64_t)vectors << 32 | integers));
}

/* The destination field says for what, to which cache, and whether for one use. */
static void select_prefetch(Selector *s, Value v)
{
    enum { FOR_WRITING = 16, FOR_CODE = 8, STREAMING = 1, NEAREST = 3 };
    const Func *f = s->f;
    uint32_t locality = (uint32_t)const_unsigned(f, operand(f, v, 2)) & NEAREST;
    uint32_t purpose = const_is_zero(f, operand(f, v, 3))   ? FOR_CODE
                       : const_is_zero(f, operand(f, v, 1)) ? 0
                                                            : FOR_WRITING;
    a64_unary(s, A64_PREFETCH | purpose | (locality ? 2 * (NEAREST - locality) : STREAMING),
              NO_VREG, a64_input(s, v, 0));
}

void a64_select_memory(Selector *s, Value v)
{
    const Func *f = s->f;
    const Encoding move_with_sp = A64_ADD_IMMEDIATE | A64_WIDE;
    switch (value_op(f, v)) {
    case OP_LOAD: a64_load(s, select_reg(s, v), v, 0); break;
    case OP_STORE: select_store(s, v); break;
    case OP_PREFETCH: select_prefetch(s, v); break;
    case OP_VA_START: select_va_start(s, a64_input(s, v, 0)); break;
    case OP_STACKSAVE: a64_unary(s, move_with_sp, select_reg(s, v), REGISTER_31); break;
    case OP_STACKRESTORE: a64_unary(s, move_with_sp, REGISTER_31, a64_input(s, v, 0)); break;
    case OP_ALLOCA: {
        Vreg bytes = a64_input(s, v, 0);
        select_emit(s, (MirInst){A64_MIR_ALLOCATE},
                    OPERANDS(mir_def(select_reg(s, v)), mir_use(bytes)));
        break;
    }
    default: {
        ObjectSymbolId id = object_symbol(s->object, f->module, inst_at(f, operand(f, v, 0))->aux);
        select_emit(s,
                    (MirInst){A64_MIR_THREAD_LOCAL, .id = id,
                              .variant = select_is_local_exec(s, operand(f, v, 0))},
                    OPERANDS(mir_def(select_reg(s, v))));
    }
    }
}

void a64_select_argument_copy(Selector *s, Vreg source, uint32_t offset, uint32_t size)
{
    MirInst inst = {A64_MIR_COPY_ARGUMENT, .offset = (int32_t)offset, .immediate = size};
    select_emit(
        s, inst,
        OPERANDS(mir_operand(ROLE_DEF_EARLY, select_temp(s, VREG_INTEGER)), mir_use(source)));
}
