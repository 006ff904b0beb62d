/* Instruction selection for x86-64: which operations it takes from the legalizer, where each goes,
 * and those that touch memory or the stack. */
#include "optimizer/backend/x86_64/patterns.h"

/* What the legalizer may leave */

static bool integer_is_supported(const Func *f, Value v, CpuFeatures features)
{
    Type t = value_type(f, operand(f, v, 0));
    switch (value_op(f, v)) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL:
    case OP_ICMP: return t >= TYPE_I8;
    case OP_FSHL:
    case OP_FSHR: return t >= TYPE_I8 && operand(f, v, 0) == operand(f, v, 1);
    case OP_CTPOP: return t >= TYPE_I32 && (features & CPU_X86_POPCNT);
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS:
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_BSWAP:
    case OP_UDIV_WIDE: return t >= TYPE_I32;
    case OP_EXPECT: return true;
    default: return t >= TYPE_I32 && op_shape(value_op(f, v)) == SHAPE_OVERFLOW;
    }
}

bool x86_selects(Func *f, Value v, uint32_t features)
{
    if (!operand_count(f, v))
        return false;
    if (value_op(f, v) == OP_ATOMICRMW)
        return x86_update_is_supported(f, v);
    Type t = value_type(f, operand(f, v, 0));
    if (value_op(f, v) == OP_FMA || value_op(f, v) == OP_FMULADD)
        return features & CPU_X86_FMA && type_is_native_float(type_scalar(f->module, t));
    if (type_is_vector(f->module, t) || type_is_vector(f->module, value_type(f, v)))
        return x86_vector_is_supported(f, v, features);
    if (type_is_float(t))
        return x86_float_is_supported(value_op(f, v));
    return type_is_int(t) && integer_is_supported(f, v, features);
}

/* Every instruction that writes a 32-bit register does. A failed bit scan may not write one, nor
 * does a compare-and-swap that succeeds. */
bool x86_zeroes_upper_half(const Func *f, Value v)
{
    return value_op(f, v) != OP_CTTZ && value_op(f, v) != OP_COMPARE_SWAP;
}

/* Operands */

Address x86_address(Selector *s, Value pointer)
{
    Address address = select_address(s, pointer, true);
    /* An address relative to the PC has no room for an index. */
    if (address.base == BASE_SYMBOL && address.index)
        address.base = BASE_REGISTER;
    return address;
}

bool x86_immediate(const Selector *s, Value v, int64_t *immediate)
{
    return select_immediate(s, v, immediate) && fits_int32(*immediate);
}

bool x86_folds_load(const Selector *s, Value v, uint32_t size)
{
    return select_can_fold_load(s, v) && type_bytes(value_type(s->f, v)) >= size &&
           (size < 16 || inst_align(s->f, v) >= 16 || x86_has_avx(s->mir));
}

void x86_emit_from(Selector *s, MirInst inst, Value source, uint32_t size,
                   const MirOperand *operands, uint32_t count)
{
    if (x86_folds_load(s, source, size)) {
        inst.flags &= (uint8_t)~MIR_COMMUTES;
        select_emit_at(s, inst, x86_address(s, operand(s->f, source, 0)), operands, count);
        return;
    }
    MirOperand all[5];
    for (uint32_t k = 0; k < count; k++)
        all[k] = operands[k];
    all[count] = x86_any(select_reg(s, source));
    select_emit(s, inst, all, count + 1);
}

void x86_emit_binary(Selector *s, MirInst inst, Vreg result, Value x, Value y, bool commutes)
{
    if (commutes && x86_folds_load(s, x, inst.size) && !x86_folds_load(s, y, inst.size)) {
        Value load = x;
        x = y;
        y = load;
    }
    inst.flags |= commutes ? MIR_COMMUTES : 0;
    x86_emit_from(s, inst, y, inst.size, OPERANDS(x86_tied(result), mir_use(select_reg(s, x))));
}

/* Memory */

static bool is_load_of(const Selector *s, Value v, Value pointer)
{
    return select_can_fold_load(s, v) && operand(s->f, v, 0) == pointer;
}

/* `*pointer = *pointer op y` is one instruction. */
static bool select_update_in_place(Selector *s, Value pointer, Value stored)
{
    const Func *f = s->f;
    Op op = value_op(f, stored);
    Alu alu;
    if (!type_is_int(value_type(f, stored)) || !x86_alu_for(op, &alu) ||
        !select_can_fold(s, stored, op))
        return false;
    bool swapped = op != OP_SUB && is_load_of(s, operand(f, stored, 1), pointer);
    if (!is_load_of(s, operand(f, stored, swapped), pointer))
        return false;
    Value y = operand(f, stored, !swapped);
    uint32_t size = type_bytes(value_type(f, stored));
    int64_t immediate;
    if (x86_immediate(s, y, &immediate))
        select_emit_at(s, x86_inst_with(X86_ON_FIRST, ALU_IMMEDIATE(alu), size, immediate),
                       x86_address(s, pointer), NULL, 0);
    else
        select_emit_at(s, x86_inst(X86_REG_RM, ALU_TO_RM(alu), size), x86_address(s, pointer),
                       OPERANDS(mir_use(select_reg(s, y))));
    return true;
}

static void store_immediate(Selector *s, Address address, uint32_t size, int64_t immediate)
{
    select_emit_at(s, x86_inst_with(X86_ON_FIRST, MOV_IMMEDIATE, size, immediate), address, NULL,
                   0);
}

static void store_register(Selector *s, Address address, uint8_t size, Vreg value)
{
    select_emit_at(s, (MirInst){MIR_STORE, .size = size}, address, OPERANDS(mir_use(value)));
}

static void select_store(Selector *s, Value pointer, Value stored)
{
    const Func *f = s->f;
    uint8_t size = type_bytes(value_type(f, stored));
    if (value_op(f, stored) == OP_CONST && fits_int32(const_signed(f, stored)))
        store_immediate(s, x86_address(s, pointer), size, const_signed(f, stored));
    else if (!select_update_in_place(s, pointer, stored))
        store_register(s, x86_address(s, pointer), size, select_reg(s, stored));
}

static void select_gep(Selector *s, Value v)
{
    const Func *f = s->f;
    Value base = operand(f, v, 0), index = operand(f, v, 1);
    Address address = x86_address(s, v);
    int64_t immediate;
    if (address.pointer == v && x86_immediate(s, index, &immediate))
        address = (Address){BASE_REGISTER, base, .offset = (int32_t)immediate};
    else if (address.pointer == v)
        address = (Address){BASE_REGISTER, base, .index = index, .shift = gep_shift(f, v)};

    MirOperand result = mir_operand(ROLE_DEF_NEAR, select_reg(s, v));
    MirInst add = x86_inst_with(X86_ADD, 0, 8, address.offset);
    if (address.base != BASE_REGISTER || (address.index && (address.shift || address.offset))) {
        result.role = address.base == BASE_REGISTER ? ROLE_DEF_NEAR : ROLE_DEF;
        select_emit_at(s, (MirInst){MIR_ADDRESS}, address, &result, 1);
    } else if (address.index) {
        add.flags = MIR_COMMUTES;
        select_emit(s, add,
                    OPERANDS(result, mir_use(select_reg(s, address.pointer)),
                             x86_any(select_reg(s, address.index))));
    } else if (address.offset) {
        select_emit(s, add, OPERANDS(result, mir_use(select_reg(s, address.pointer))));
    } else {
        select_alias(s, select_reg(s, address.pointer));
    }
}

/* Locality 3 is prefetcht0, down to 0 for prefetchnta. Code cannot be prefetched. */
static void select_prefetch(Selector *s, Value v)
{
    Encoding hint = (Encoding)-const_unsigned(s->f, operand(s->f, v, 2)) & 3;
    if (!const_is_zero(s->f, operand(s->f, v, 3)))
        select_emit_at(s, x86_inst(X86_ON_FIRST, PREFETCH | DIGIT(hint), 4),
                       x86_address(s, operand(s->f, v, 0)), NULL, 0);
}

/* The stack */

static Vreg area_pointer(Selector *s, Address address)
{
    Vreg pointer = select_temp(s, VREG_INTEGER);
    select_emit_at(s, (MirInst){MIR_ADDRESS}, address, OPERANDS(mir_def(pointer)));
    return pointer;
}

/* A va_list holds how far into the save area the next integer and the next float are, then where
 * the next stack argument and the save area are. */
static void select_va_start(Selector *s, Value list)
{
    if (!s->mir->register_save_area)
        s->mir->register_save_area = select_frame_object(s, SAVE_AREA_SIZE, STACK_ALIGN);
    Address field = {BASE_REGISTER, list};
    store_immediate(s, field, 4, 8 * s->parameters.integers);
    field.offset = 4;
    store_immediate(s, field, 4, SAVED_INTEGERS_SIZE + 16 * s->parameters.vectors);
    field.offset = 8;
    store_register(
        s, field, 8,
        area_pointer(s, (Address){BASE_INCOMING, .offset = (int32_t)s->parameters.stack}));
    field.offset = 16;
    store_register(s, field, 8,
                   area_pointer(s, (Address){BASE_FRAME, .id = s->mir->register_save_area}));
}

void x86_select_argument_copy(Selector *s, Vreg source, uint32_t offset, uint32_t size)
{
    static const Register registers[] = {RDI, RSI, RCX};
    Vreg inputs[] = {area_pointer(s, (Address){BASE_OUTGOING, .offset = (int32_t)offset}), source,
                     select_integer(s, size)};
    MirOperand operands[2 * COUNT_OF(registers)];
    for (uint32_t k = 0; k < COUNT_OF(registers); k++) {
        operands[2 * k] = mir_fixed(ROLE_DEF, select_temp(s, VREG_INTEGER), registers[k]);
        operands[2 * k + 1] = mir_fixed(ROLE_USE, inputs[k], registers[k]);
    }
    select_emit(s, (MirInst){X86_COPY_BYTES}, operands, COUNT_OF(operands));
}

static void select_x87(Selector *s, Value v)
{
    uint32_t opcode = inst_at(s->f, v)->aux >> 8, second = inst_at(s->f, v)->aux & 0xff;
    if (operand_count(s->f, v))
        select_emit_at(s, x86_inst(X86_ON_FIRST, opcode | DIGIT(second), 0),
                       x86_address(s, operand(s->f, v, 0)), NULL, 0);
    else
        select_emit(s, x86_inst_with(MIR_BYTES, 0, 2, opcode | second << 8), NULL, 0);
}

static void select_computation(Selector *s, Value v)
{
    const Func *f = s->f;
    Type result = value_type(f, v), first = value_type(f, operand(f, v, 0));
    if (!type_is_scalar(first) && type_is_vector(f->module, first))
        x86_select_vector(s, v);
    else if (type_is_float(result) || type_is_float(first))
        x86_select_float(s, v);
    else
        x86_select_integer(s, v);
}

static void select_operation(Selector *s, Value v)
{
    const Func *f = s->f;
    Value x = operand_count(f, v) ? operand(f, v, 0) : NO_VALUE;
    switch (value_op(f, v)) {
    case OP_LOAD:
        select_emit_at(s, (MirInst){MIR_LOAD, .size = type_bytes(value_type(f, v))},
                       x86_address(s, x), OPERANDS(mir_def(select_reg(s, v))));
        break;
    case OP_STORE: select_store(s, x, operand(f, v, 1)); break;
    case OP_ATOMIC_LOAD:
    case OP_ATOMIC_STORE:
    case OP_ATOMICRMW:
    case OP_COMPARE_SWAP:
    case OP_FENCE: x86_select_atomic(s, v); break;
    case OP_PREFETCH: select_prefetch(s, v); break;
    case OP_X87: select_x87(s, v); break;
    case OP_SIMD: x86_select_intrinsic(s, v); break;
    case OP_GEP: select_gep(s, v); break;
    case OP_ICMP:
    case OP_FCMP: x86_select_compare(s, v); break;
    case OP_SELECT: x86_select_choice(s, v); break;
    case OP_SPLAT:
    case OP_PAIR:
    case OP_UPPER:
    case OP_SHUFFLE:
    case OP_INSERTELEMENT:
    case OP_EXTRACTELEMENT: x86_select_lanes(s, v); break;
    case OP_ALLOCA:
        select_emit(
            s, (MirInst){X86_ALLOCATE},
            OPERANDS(mir_operand(ROLE_DEF_EARLY, select_reg(s, v)), mir_use(select_reg(s, x))));
        break;
    case OP_STACKSAVE:
        select_emit(s, (MirInst){X86_STACK_SAVE}, OPERANDS(mir_def(select_reg(s, v))));
        break;
    case OP_STACKRESTORE:
        select_emit(s, (MirInst){X86_STACK_RESTORE}, OPERANDS(mir_use(select_reg(s, x))));
        break;
    case OP_VA_START: select_va_start(s, x); break;
    case OP_THREAD_LOCAL:
        select_emit(s,
                    (MirInst){X86_THREAD_LOCAL,
                              .id = object_symbol(s->object, f->module, inst_at(f, x)->aux),
                              .variant = select_is_local_exec(s, x)},
                    OPERANDS(mir_def(select_reg(s, v))));
        break;
    case OP_STACK_GUARD:
        select_emit(s, (MirInst){X86_STACK_GUARD}, OPERANDS(mir_def(select_reg(s, v))));
        break;
    default: select_computation(s, v); break;
    }
}

/* With AVX an SSE instruction need not overwrite its first source, and may be doubled. */
void x86_select(Selector *s, Value v)
{
    MirFunc *mir = s->mir;
    uint32_t start = mir->insts.count;
    select_operation(s, v);
    for (uint32_t i = start; x86_has_avx(mir) && i < mir->insts.count; i++) {
        MirInst *inst = &mir->insts.items[i];
        if (inst->size == 16 && x86_is_doubled(s, v))
            inst->size = 32;
        if ((inst->opcode == X86_REG_RM || inst->opcode == X86_ON_FIRST) &&
            x86_is_sse(inst->variant) && x86_has_vex_source(inst->variant) &&
            mir_operands(mir, inst)->role == ROLE_DEF_TIED) {
            inst->opcode = X86_VEX;
            mir_operands(mir, inst)->role = ROLE_DEF_NEAR;
        }
    }
}
