/* Expands allocated machine instructions, and builds the frame.
 *
 *     stack arguments | return address | [rbp] | saved registers | padding | Frame | <- rsp
 *
 * rbp is a frame pointer where one is asked for, and where the stack pointer is realigned or moves.
 * If it moves, the Frame is reached from rbp, but for its outgoing arguments, which stay at rsp. */
#include "optimizer/backend/x86_64/encode.h"

enum {
    WORD = 8,
    PUSH = 0x50,
    POP = 0x58,
    MOV_SHORT = 0xb8,
    BSWAP = MAP_0F | 0xc8,
    CALL = 0xe8,
    JMP = 0xe9,
    RET = 0xc3,
    UD2 = 0x0b0f,
    CDQ = 0x99,
    CQO = 0x9948,
    REP_MOVSB = 0xa4f3,
    JCC_SHORT = 0x70,
    PREFIX_FS = 0x64,
    PREFIX_NOTRACK = 0x3e,
    STACK_GUARD_OFFSET = 0x28, /* from the thread pointer */
    PREFIX_LOCK = 0xf0,
    VZEROUPPER = 0x77f8c5,
};

static void encode_registers(Emitter *e, Encoding encoding, uint32_t size, Register reg,
                             Register rm)
{
    x86_encode(e, encoding, size, reg, rm_register(rm), 0);
}

static void encode_immediate(Emitter *e, Alu alu, uint32_t size, Register r, int64_t immediate)
{
    x86_encode(e, ALU_IMMEDIATE(alu), size, 0, rm_register(r), immediate);
}

/* The frame */

static uint32_t pushed_size(const Emitter *e)
{
    return WORD * ((uint32_t)__builtin_popcountll(e->frame.saved) + e->mir->has_frame_pointer);
}

/* What the prologue subtracts from rsp, which aligns it unless nothing could tell. */
static uint32_t adjustment(const Emitter *e)
{
    if (!e->frame.size && !e->mir->has_calls && !e->mir->moves_stack_pointer)
        return 0;
    return e->frame.size + (pushed_size(e) + WORD) % STACK_ALIGN;
}

static Rm in_frame(const Emitter *e, int64_t offset)
{
    if (!e->mir->moves_stack_pointer)
        return rm_memory(RSP, (int32_t)offset);
    return rm_memory(RBP, (int32_t)(offset - adjustment(e) - (pushed_size(e) - WORD)));
}

static Rm in_arguments(const Emitter *e, int32_t offset)
{
    if (e->mir->has_frame_pointer)
        return rm_memory(RBP, 2 * WORD + offset);
    return rm_memory(RSP, (int32_t)(adjustment(e) + pushed_size(e) + WORD) + offset);
}

/* The stack pointer has gone down by `amount`, which only matters if the CFA counts from it. */
static void note_descent(Emitter *e, int32_t amount)
{
    if (e->unwind.base != RSP)
        return;
    e->unwind.offset += (uint32_t)amount;
    emit_unwind_row(e);
}

static void push_saved(Emitter *e, Register r, uint32_t *depth)
{
    x86_encode_short(e, PUSH, 4, r);
    *depth += WORD;
    emit_note_saved(e, r, *depth);
    note_descent(e, WORD);
}

static void realign(Emitter *e, Register r)
{
    if (e->mir->stack_align)
        encode_immediate(e, ALU_AND, WORD, r, -(int64_t)e->mir->stack_align);
}

static void branch_back(Emitter *e, Condition condition, uint32_t to)
{
    x86_encode_bytes(e, (uint64_t)(JCC_SHORT | condition) | (uint64_t)(to - e->code.count - 2) << 8,
                     2);
}

/* Lowers rsp to the address in `limit`, reading each page on the way. */
static void descend_to(Emitter *e, Register limit)
{
    uint32_t loop = e->code.count;
    x86_encode(e, TEST, 4, RAX, rm_memory(RSP, 0), 0);
    encode_immediate(e, ALU_SUB, WORD, RSP, STACK_PROBE_INTERVAL);
    encode_registers(e, ALU_TO_REG(ALU_CMP), WORD, RSP, limit);
    branch_back(e, CC_A, loop);
    x86_emit_move(e, RSP, limit);
    x86_encode(e, TEST, 4, RAX, rm_memory(RSP, 0), 0);
}

static void save_argument_registers(Emitter *e)
{
    const Convention *convention = &e->target->convention;
    uint32_t offset = emit_object_offset(e, e->mir->register_save_area);
    for (uint32_t i = 0; i < convention->integer_arguments.count; i++, offset += WORD)
        x86_emit_spill(e, offset, convention->integer_arguments.items[i], WORD);
    for (uint32_t i = 0; i < convention->vector_arguments.count; i++, offset += 16)
        x86_emit_spill(e, offset, convention->vector_arguments.items[i], 16);
}

/* While the loop runs, the CFA counts from its limit. */
static void probe_frame(Emitter *e)
{
    x86_encode(e, LEA, WORD, R11, rm_memory(RSP, -(int32_t)adjustment(e)), 0);
    realign(e, R11);
    if (!e->mir->has_frame_pointer) {
        e->unwind.base = R11;
        e->unwind.offset += adjustment(e);
        emit_unwind_row(e);
    }
    descend_to(e, R11);
    e->unwind.base = e->mir->has_frame_pointer ? RBP : RSP;
    emit_unwind_row(e);
}

void x86_emit_prologue(Emitter *e)
{
    uint32_t depth = WORD;
    if (e->mir->has_frame_pointer) {
        push_saved(e, RBP, &depth);
        x86_emit_move(e, RBP, RSP);
        e->unwind.base = RBP;
        emit_unwind_row(e);
    }
    EACH_REGISTER (r, e->frame.saved)
        push_saved(e, (Register)r, &depth);
    if (adjustment(e) + e->mir->stack_align >= STACK_PROBE_INTERVAL) {
        probe_frame(e);
    } else {
        if (adjustment(e))
            encode_immediate(e, ALU_SUB, WORD, RSP, adjustment(e));
        realign(e, RSP);
        note_descent(e, (int32_t)adjustment(e));
    }
    if (e->mir->register_save_area)
        save_argument_registers(e);
}

/* A register that has been popped is still to be found below rsp, where signals do not write. */
void x86_emit_epilogue(Emitter *e)
{
    if (e->mir->moves_stack_pointer || e->mir->stack_align)
        x86_encode(e, LEA, WORD, RSP, rm_memory(RBP, WORD - (int32_t)pushed_size(e)), 0);
    else if (adjustment(e))
        encode_immediate(e, ALU_ADD, WORD, RSP, adjustment(e));
    note_descent(e, -(int32_t)adjustment(e));
    for (Register r = R15; r > RAX; r--) {
        if (e->frame.saved & REGISTER_BIT(r)) {
            x86_encode_short(e, POP, 4, r);
            note_descent(e, -WORD);
        }
    }
    if (e->mir->has_frame_pointer) {
        x86_encode_short(e, POP, 4, RBP);
        e->unwind = unwind_on_entry(e->target);
        emit_unwind_row(e);
    }
}

/* A jump through a table is exempt, by its prefix. */
void x86_emit_landing_pad(Emitter *e, bool is_entry)
{
    static const uint32_t endbr64 = 0xfa1e0ff3;
    if (is_entry)
        x86_encode_bytes(e, endbr64, sizeof endbr64);
}

/* Moves */

static Encoding float_width(uint32_t size)
{
    return size == 4 ? PREFIX_F3 : size == 8 ? PREFIX_F2 : 0;
}

static void emit_load(Emitter *e, Register to, Rm from, uint32_t size)
{
    if (register_is_vector(to))
        x86_encode(e, FLOAT_LOAD | float_width(size), size, to, from, 0);
    else
        x86_encode(e, size == 1 ? MOVZX_8 : size == 2 ? MOVZX_16 : MOV_TO_REG, size, to, from, 0);
}

static void emit_store(Emitter *e, Rm to, Register from, uint32_t size)
{
    x86_encode(e, register_is_vector(from) ? FLOAT_STORE | float_width(size) : MOV_TO_RM, size,
               from, to, 0);
}

void x86_emit_move(Emitter *e, Register to, Register from)
{
    if (register_is_vector(to))
        encode_registers(e, MOVAPS, mir_vector_size(e->mir), to, from);
    else
        encode_registers(e, MOV_TO_REG, WORD, to, from);
}

void x86_emit_spill(Emitter *e, uint32_t offset, Register from, uint32_t size)
{
    emit_store(e, in_frame(e, offset), from, size);
}

void x86_emit_reload(Emitter *e, Register to, uint32_t offset, uint32_t size)
{
    emit_load(e, to, in_frame(e, offset), size);
}

static uint32_t pooled_size(const Emitter *e, const MirConstant *constant)
{
    return constant->size == 16 ? mir_vector_size(e->mir) : constant->size;
}

static Rm in_pool(Emitter *e, const MirConstant *constant)
{
    const uint64_t bits[] = {constant->bits[0], constant->bits[1], constant->bits[0],
                             constant->bits[1]};
    uint32_t offset = object_constant(e->object, bits, pooled_size(e, constant));
    return rm_symbol(RELOCATE_RELATIVE_32, SECTION_CONSTANTS, (int32_t)offset);
}

static void emit_integer(Emitter *e, Register to, uint64_t bits, bool keep_flags)
{
    if (!bits && !keep_flags) {
        encode_registers(e, ALU_TO_REG(ALU_XOR), 4, to, to);
    } else if (bits > UINT32_MAX && fits_int32((int64_t)bits)) {
        x86_encode(e, MOV_IMMEDIATE, WORD, 0, rm_register(to), (int64_t)bits);
    } else {
        x86_encode_short(e, MOV_SHORT, bits > UINT32_MAX ? 8 : 4, to);
        x86_encode_bytes(e, bits, bits > UINT32_MAX ? 8 : 4);
    }
}

void x86_emit_constant(Emitter *e, Register to, const MirConstant *constant, bool keep_flags)
{
    int32_t offset = (int32_t)constant->bits[0];
    if (constant->kind == CONSTANT_SYMBOL)
        x86_encode(e, LEA, WORD, to, rm_symbol(RELOCATE_RELATIVE_32, constant->id, offset), 0);
    else if (constant->kind == CONSTANT_IMPORT)
        emit_load(e, to, rm_symbol(RELOCATE_X86_SLOT, constant->id, 0), WORD);
    else if (constant->kind == CONSTANT_FRAME)
        x86_encode(e, LEA, WORD, to,
                   in_frame(e, (int64_t)emit_object_offset(e, constant->id) + offset), 0);
    else if (!register_is_vector(to))
        emit_integer(e, to, constant->bits[0], keep_flags);
    else if (!(constant->bits[0] | constant->bits[1]))
        encode_registers(e, XORPS, 0, to, to);
    else if ((constant->bits[0] & constant->bits[1]) == UINT64_MAX)
        encode_registers(e, PCMPEQD, mir_vector_size(e->mir), to, to);
    else
        emit_load(e, to, in_pool(e, constant), pooled_size(e, constant));
}

static void emit_copy(Emitter *e, Register to, Register from, uint32_t size)
{
    if (register_is_vector(to) == register_is_vector(from)) {
        if (to != from)
            x86_emit_move(e, to, from);
    } else if (register_is_vector(to)) {
        encode_registers(e, MOVD_TO_VECTOR, MAX(size, 4), to, from);
    } else {
        encode_registers(e, MOVD_FROM_VECTOR, MAX(size, 4), from, to);
    }
}

/* Operands */

static Rm address_of(const Emitter *e, const MirInst *inst)
{
    const MirOperand *end = mir_operands(e->mir, inst) + inst->operand_count;
    Register index = inst->flags & MIR_INDEXED ? (--end)->reg : NO_REGISTER;
    Rm rm;
    switch ((AddressBase)inst->base) {
    case BASE_SYMBOL: return rm_symbol(RELOCATE_RELATIVE_32, inst->id, inst->offset);
    case BASE_FRAME:
        rm = in_frame(e, (int64_t)emit_object_offset(e, inst->id) + inst->offset);
        break;
    case BASE_INCOMING: rm = in_arguments(e, inst->offset); break;
    case BASE_OUTGOING: rm = rm_memory(RSP, inst->offset); break;
    default: rm = rm_memory(end[-1].reg, inst->offset); break;
    }
    rm.index = index;
    rm.shift = inst->shift;
    return rm;
}

static Rm rm_operand(Emitter *e, const MirInst *inst, uint32_t index)
{
    if (inst->base != BASE_NONE)
        return address_of(e, inst);
    const MirOperand *operand = &mir_operands(e->mir, inst)[index];
    if (operand->reg != IN_MEMORY)
        return rm_register(operand->reg);
    if (vreg_is_constant(e->mir, operand->vreg))
        return in_pool(e, vreg_constant(e->mir, operand->vreg));
    return in_frame(e, emit_slot_offset(e, operand->vreg));
}

static void emit_plain(Emitter *e, const MirInst *inst, Register reg, uint32_t rm_index)
{
    x86_encode(e, inst->variant, inst->size, reg, rm_operand(e, inst, rm_index), inst->immediate);
}

/* Sequences */

static void emit_add(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    Register to = operands[0].reg, x = operands[1].reg;
    if (inst->operand_count == 2) {
        if (to == x && (inst->immediate == 1 || inst->immediate == -1))
            encode_registers(e, inst->immediate == 1 ? INC : DEC, inst->size, 0, to);
        else if (to == x)
            encode_immediate(e, ALU_ADD, inst->size, to, inst->immediate);
        else
            x86_encode(e, LEA, inst->size, to, rm_memory(x, (int32_t)inst->immediate), 0);
        return;
    }
    Rm y = rm_operand(e, inst, 2);
    if (to == x) {
        x86_encode(e, ALU_TO_REG(ALU_ADD), inst->size, to, y, 0);
    } else if (y.kind == RM_REGISTER && y.base != to) {
        x86_encode(e, LEA, inst->size, to, (Rm){RM_MEMORY, x, y.base}, 0);
    } else {
        if (y.kind != RM_REGISTER)
            emit_load(e, to, y, inst->size);
        encode_registers(e, ALU_TO_REG(ALU_ADD), inst->size, to, x);
    }
}

/* setcc writes one byte. Clearing the register ahead of the compare saves extending it afterwards,
 * and waiting for what it held. */
static bool is_cleared_early(const Emitter *e, const MirInst *set)
{
    const MirInst *compare = set - 1;
    if (set->opcode != X86_SET || !(set->flags & MIR_ADJACENT) || set->condition >= CC_FLOAT_E ||
        compare->opcode != X86_COMPARE)
        return false;
    for (uint32_t k = 0; k < compare->operand_count; k++)
        if (mir_operands(e->mir, compare)[k].reg == mir_operands(e->mir, set)->reg)
            return false;
    return true;
}

/* Whether the code for `inst` sets the zero and sign flags by its def, operand 0. */
static bool flags_describe_result(const MirInst *inst, const MirOperand *operands)
{
    if (inst->opcode == X86_ADD)
        return operands[0].reg == operands[1].reg;
    if ((inst->opcode != X86_REG_RM && inst->opcode != X86_ON_FIRST) || !inst->operand_count ||
        operands[0].role != ROLE_DEF_TIED)
        return false;
    static const Alu operations[] = {ALU_ADD, ALU_OR, ALU_AND, ALU_SUB, ALU_XOR};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (inst->variant == ALU_TO_REG(operations[i]) ||
            inst->variant == ALU_IMMEDIATE(operations[i]))
            return true;
    return false;
}

static bool test_is_redundant(const Emitter *e, const MirInst *test)
{
    if (test->variant != TEST || !(test->flags & MIR_ADJACENT) || test->base != BASE_NONE)
        return false;
    const MirInst *before = test - 1;
    const MirOperand *tested = mir_operands(e->mir, test), *made = mir_operands(e->mir, before);
    /* Signed conditions read the overflow flag too, which only the test would clear. */
    Condition when = (Condition)(test[1].condition & ~1);
    return (test[1].flags & MIR_KEEPS_FLAGS) && (when == CC_E || when == CC_S) &&
           before->size == test->size && flags_describe_result(before, made) &&
           tested[0].vreg == made[0].vreg && tested[1].vreg == made[0].vreg;
}

static void emit_compare(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    if (is_cleared_early(e, inst + 1))
        emit_integer(e, mir_operands(e->mir, inst + 1)->reg, 0, false);
    else if (test_is_redundant(e, inst))
        return;
    emit_plain(e, inst, inst->operand_count ? operands[0].reg : 0, inst->operand_count - 1U);
}

static void emit_set(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    Condition condition = inst->condition;
    Register to = operands[0].reg;
    if (condition < CC_FLOAT_E) {
        encode_registers(e, SETCC + condition, 1, 0, to);
    } else {
        bool equal = condition == CC_FLOAT_E;
        encode_registers(e, SETCC + (equal ? CC_E : CC_NE), 1, 0, to);
        encode_registers(e, SETCC + (equal ? CC_NP : CC_P), 1, 0, operands[1].reg);
        encode_registers(e, ALU_TO_REG(equal ? ALU_AND : ALU_OR), 1, to, operands[1].reg);
    }
    if (!is_cleared_early(e, inst))
        encode_registers(e, MOVZX_8, 4, to, to);
}

static Condition choice_condition(const MirInst *inst)
{
    return (Condition)(inst->flags & MIR_EXCHANGED ? inst->condition ^ 1 : inst->condition);
}

static void emit_float_select(Emitter *e, Condition condition, const MirOperand *operands)
{
    x86_encode_bytes(e, JCC_SHORT | (condition ^ 1), 2);
    uint32_t start = e->code.count;
    x86_emit_move(e, operands[0].reg, operands[2].reg);
    e->code.items[start - 1] = (uint8_t)(e->code.count - start);
}

static void emit_divide(Emitter *e, const MirInst *inst)
{
    if (inst->variant == IDIV)
        x86_encode_bytes(e, inst->size == 8 ? CQO : CDQ, inst->size == 8 ? 2 : 1);
    else
        emit_integer(e, RDX, 0, false);
    emit_plain(e, inst, 0, inst->operand_count - 1U);
}

static void emit_table_jump(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    Register table = operands[0].reg, entry = operands[1].reg;
    MirConstant start = emit_jump_table(e, inst);
    x86_emit_constant(e, table, &start, true);
    if (inst->size == WORD) {
        x86_encode_bytes(e, PREFIX_NOTRACK, e->mir->requests.landing_pads);
        x86_encode(e, JMP_INDIRECT, 4, 0, (Rm){RM_MEMORY, table, operands[2].reg, 3}, 0);
        return;
    }
    x86_encode(e, MOVSX_32, WORD, entry, (Rm){RM_MEMORY, table, operands[2].reg, 2}, 0);
    encode_registers(e, ALU_TO_REG(ALU_ADD), WORD, entry, table);
    x86_encode_bytes(e, PREFIX_NOTRACK, e->mir->requests.landing_pads);
    encode_registers(e, JMP_INDIRECT, 4, 0, entry);
}

static void emit_direct_call(Emitter *e, uint32_t opcode, ObjectSymbolId callee)
{
    x86_encode_bytes(e, opcode, 1);
    emit_relocation(e, RELOCATE_X86_CALL, callee, -4);
    x86_encode_bytes(e, 0, 4);
}

/* The idle prefixes leave a linker room to put a faster model in its place. */
static void emit_thread_local_call(Emitter *e, const MirInst *inst)
{
    x86_encode_bytes(e, 0x66, 1);
    x86_encode(e, LEA, WORD, RDI, rm_symbol(RELOCATE_X86_TLS_DYNAMIC, inst->id, 0), 0);
    x86_encode_bytes(e, 0x486666, 3);
    emit_direct_call(e, CALL, (ObjectSymbolId)inst->immediate);
}

static void emit_call(Emitter *e, const MirInst *inst)
{
    bool calls = inst->opcode == MIR_CALL;
    if (inst->variant & CALL_THREAD_LOCAL) {
        emit_thread_local_call(e, inst);
    } else if (inst->id) {
        emit_direct_call(e, calls ? CALL : JMP, inst->id);
    } else {
        x86_encode_bytes(e, PREFIX_NOTRACK, (inst->variant & CALL_UNCHECKED) != 0);
        x86_encode(e, calls ? CALL_INDIRECT : JMP_INDIRECT, 4, 0,
                   rm_operand(e, inst, inst->operand_count - 1U), 0);
    }
    if ((inst->variant & CALL_RETURNS_TWICE) && e->mir->requests.landing_pads)
        x86_emit_landing_pad(e, true);
}

static void emit_vex(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    Register source = inst->variant & HAS_DIGIT           ? operands[0].reg
                      : x86_has_vex_source(inst->variant) ? operands[1].reg
                                                          : NO_REGISTER;
    x86_encode_vex(e, inst->variant, inst->size, operands[0].reg, source,
                   rm_operand(e, inst, inst->operand_count - 1U),
                   inst->variant == VBLENDVB ? (operands[2].reg & 15) << 4 : inst->immediate);
}

static void emit_allocate(Emitter *e, Register to, Register size)
{
    x86_emit_move(e, to, RSP);
    encode_registers(e, ALU_TO_REG(ALU_SUB), WORD, to, size);
    realign(e, to);
    descend_to(e, to);
    if (e->frame.outgoing_size)
        encode_immediate(e, ALU_ADD, WORD, to, e->frame.outgoing_size);
}

/* mov to, fs:[offset] */
static void load_from_thread(Emitter *e, Register to, uint64_t offset)
{
    enum { ABSOLUTE_MODRM = 0x04, ABSOLUTE_SIB = 0x25 };
    x86_encode_bytes(e, PREFIX_FS, 1);
    x86_encode_bytes(e, to & 8 ? 0x4c : 0x48, 1);
    x86_encode_bytes(
        e, (MOV_TO_REG & 0xff) | (ABSOLUTE_MODRM | (to & 7U) << 3) << 8 | ABSOLUTE_SIB << 16, 3);
    x86_encode_bytes(e, offset, 4);
}

/* The thread's first word is the thread pointer itself. */
static void emit_thread_local(Emitter *e, Register to, const MirInst *inst)
{
    load_from_thread(e, to, 0);
    if (!inst->variant) {
        x86_encode(e, ALU_TO_REG(ALU_ADD), WORD, to, rm_symbol(RELOCATE_X86_TLS_SLOT, inst->id, 0),
                   0);
        return;
    }
    x86_encode(e, ALU_IMMEDIATE(ALU_ADD) & ~(Encoding)SHORTENS, WORD, 0, rm_register(to), 0);
    e->code.count -= 4;
    emit_relocation(e, RELOCATE_X86_TLS_OFFSET, inst->id, 0);
    e->code.count += 4;
}

void x86_emit(Emitter *e, const MirInst *inst)
{
    const MirOperand *operands = mir_operands(e->mir, inst);
    uint32_t last = inst->operand_count - 1U;
    Register first = inst->operand_count ? operands[0].reg : NO_REGISTER;
    /* Other code may use SSE, which is slow until the upper halves are clear. */
    if (e->mir->doubled.count && (inst->opcode == MIR_CALL || mir_leaves_function(inst)))
        x86_encode_bytes(e, VZEROUPPER, 3);
    switch (inst->opcode) {
    case MIR_COPY: emit_copy(e, first, operands[1].reg, inst->size); break;
    case MIR_LOAD: emit_load(e, first, address_of(e, inst), inst->size); break;
    case MIR_STORE: emit_store(e, address_of(e, inst), first, inst->size); break;
    case MIR_ADDRESS: x86_encode(e, LEA, WORD, first, address_of(e, inst), 0); break;
    case MIR_LOW_BIT:
        emit_copy(e, first, operands[1].reg, 4);
        encode_immediate(e, ALU_AND, 4, first, 1);
        break;
    case MIR_CALL:
    case MIR_TAIL_CALL: emit_call(e, inst); break;
    case MIR_RETURN: x86_encode_bytes(e, RET, 1); break;
    case MIR_TRAP:
    case MIR_UNREACHABLE: x86_encode_bytes(e, UD2, 2); break;
    case MIR_TABLE_JUMP: emit_table_jump(e, inst, operands); break;
    case X86_CLEARED: encode_registers(e, XORPS, 0, first, first); /* fall through */
    case X86_REG_RM:
    case X86_ON_LAST: emit_plain(e, inst, first, last); break;
    case X86_COMPARE: emit_compare(e, inst, operands); break;
    case X86_RM_REG: emit_plain(e, inst, operands[last].reg, 0); break;
    case X86_ON_FIRST: emit_plain(e, inst, 0, 0); break;
    case X86_VEX: emit_vex(e, inst, operands); break;
    case X86_FUSED:
        x86_encode_vex(e, inst->variant, inst->size, first, operands[2].reg,
                       rm_operand(e, inst, last), 0);
        break;
    case X86_ADD: emit_add(e, inst, operands); break;
    case X86_BSWAP: x86_encode_short(e, BSWAP, inst->size, first); break;
    case X86_DIVIDE: emit_divide(e, inst); break;
    case X86_SET: emit_set(e, inst, operands); break;
    case X86_CMOV:
        x86_encode(e, CMOV + choice_condition(inst), inst->size, first, rm_operand(e, inst, last),
                   0);
        break;
    case X86_FLOAT_SELECT: emit_float_select(e, choice_condition(inst), operands); break;
    case X86_ALLOCATE: emit_allocate(e, first, operands[1].reg); break;
    case X86_STACK_SAVE: x86_emit_move(e, first, RSP); break;
    case X86_STACK_RESTORE: x86_emit_move(e, RSP, first); break;
    case X86_THREAD_LOCAL: emit_thread_local(e, first, inst); break;
    case X86_STACK_GUARD: load_from_thread(e, first, STACK_GUARD_OFFSET); break;
    case X86_LOCKED:
        x86_encode_bytes(e, PREFIX_LOCK, 1);
        emit_plain(e, inst, first, last);
        break;
    case MIR_FRAME_ADDRESS: x86_emit_move(e, first, RBP); break;
    case MIR_BYTES: x86_encode_bytes(e, (uint64_t)inst->immediate, inst->size); break;
    case X86_COPY_BYTES: x86_encode_bytes(e, REP_MOVSB, 2); break;
    default: internal_error("x86-64 has no machine opcode %u", inst->opcode);
    }
}
