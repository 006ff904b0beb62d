/* Writes allocated instructions, moves and constants as words. */
#include "optimizer/backend/aarch64/aarch64.h"

#include <string.h>

void a64_put(Emitter *e, Encoding word)
{
    memcpy(emit_reserve(e, sizeof word), &word, sizeof word);
    e->code.count += sizeof word;
}

void a64_put_number(Emitter *e, uint32_t to, uint64_t value)
{
    Encoding words[A64_MAX_MOVE_WORDS];
    uint32_t count = a64_move_immediate(value, words);
    for (uint32_t i = 0; i < count; i++)
        a64_put(e, words[i] | a64_d(to));
}

void a64_put_add(Emitter *e, uint32_t to, uint32_t from, int64_t amount)
{
    Encoding kind = A64_WIDE | (amount < 0 ? A64_SUBTRACT : 0) | a64_d(to), fields;
    uint64_t size = amount < 0 ? -(uint64_t)amount : (uint64_t)amount;
    if (a64_add_immediate(size, &fields)) {
        if (size != 0 || to != from)
            a64_put(e, A64_ADD_IMMEDIATE | kind | fields | a64_n(from));
    } else if (a64_add_immediate(size & ~UINT64_C(0xfff), &fields)) {
        a64_put(e, A64_ADD_IMMEDIATE | kind | fields | a64_n(from));
        a64_put_add(e, to, to, amount % 0x1000);
    } else {
        a64_put_number(e, A64_SCRATCH2, size);
        a64_put(e, A64_ADD_EXTENDED | kind | a64_extended(A64_UXTX, 0) | a64_n(from) |
                       a64_m(A64_SCRATCH2));
    }
}

void a64_put_page(Emitter *e, uint32_t to, RelocationKind kind, ObjectSymbolId id, int64_t addend)
{
    emit_relocation(e, kind, id, addend);
    a64_put(e, A64_ADRP | a64_d(to));
}

void a64_put_local_branch(Emitter *e, A64Condition condition, int32_t words)
{
    a64_put(e, A64_B_CONDITION | ((Encoding)words & (Encoding)low_mask(19)) << 5 | condition);
}

static void put_symbol_address(Emitter *e, uint32_t to, ObjectSymbolId id, int64_t addend)
{
    a64_put_page(e, to, RELOCATE_A64_PAGE, id, addend);
    emit_relocation(e, RELOCATE_A64_ADD_LOW, id, addend);
    a64_put(e, A64_ADD_IMMEDIATE | A64_WIDE | a64_d(to) | a64_n(to));
}

/* `page` is RELOCATE_A64_SLOT_PAGE or its thread-local twin. */
static void put_slot_load(Emitter *e, Register to, RelocationKind page, ObjectSymbolId id)
{
    a64_put_page(e, A64_SCRATCH, page, id, 0);
    emit_relocation(
        e, page == RELOCATE_A64_SLOT_PAGE ? RELOCATE_A64_SLOT_LOW : RELOCATE_A64_TLS_SLOT_LOW, id,
        0);
    a64_put_access(e, A64_LOAD, to, 8, (A64Address){A64_SCRATCH});
}

static void put_copy(Emitter *e, Register to, Register from, uint32_t size)
{
    Encoding registers = a64_d(to) | a64_n(from), wide = size == 8 ? A64_WIDE | A64_DOUBLE : 0;
    if (to == from)
        return;
    if (register_is_vector(to) != register_is_vector(from))
        a64_put(e, (register_is_vector(to) ? A64_FMOV_IN : A64_FMOV_OUT) | wide | registers);
    else if (register_is_vector(to))
        a64_put(e, A64_V_ORR | registers | a64_m(from));
    else
        a64_put(e, A64_AND_SHIFTED | A64_OR | A64_WIDE | a64_d(to) | a64_n(A64_ZR) | a64_m(from));
}

void a64_emit_move(Emitter *e, Register to, Register from)
{
    put_copy(e, to, from, 8);
}

static void put_vector_constant(Emitter *e, Register to, const MirConstant *constant)
{
    uint32_t size = constant->size;
    uint64_t bits =
        size == 4 ? (constant->bits[0] & UINT32_MAX) * (UINT64_C(1) << 32 | 1) : constant->bits[0];
    Encoding word;
    if ((size < 16 || constant->bits[1] == bits) && a64_vector_immediate(bits, &word)) {
        a64_put(e, word | a64_d(to));
    } else if (size < 16 && a64_float_immediate(constant->bits[0], size == 8, &word)) {
        a64_put(e, A64_FMOV_IMMEDIATE | (size == 8 ? A64_DOUBLE : 0) | word | a64_d(to));
    } else {
        uint32_t offset = object_constant(e->object, constant->bits, size);
        a64_put_symbol_access(e, A64_LOAD, to, size, SECTION_CONSTANTS, offset);
    }
}

void a64_emit_constant(Emitter *e, Register to, const MirConstant *constant, bool keep_flags)
{
    (void)keep_flags;
    int64_t addend = (int64_t)constant->bits[0];
    switch ((ConstantKind)constant->kind) {
    case CONSTANT_BITS:
        if (register_is_vector(to))
            put_vector_constant(e, to, constant);
        else
            a64_put_number(e, to, constant->bits[0]);
        break;
    case CONSTANT_SYMBOL: put_symbol_address(e, to, constant->id, addend); break;
    case CONSTANT_IMPORT: put_slot_load(e, to, RELOCATE_A64_SLOT_PAGE, constant->id); break;
    case CONSTANT_FRAME: {
        A64Address at = a64_frame_location(e, emit_object_offset(e, constant->id) + addend);
        a64_put_add(e, to, at.base, at.offset);
        break;
    }
    }
}

static void emit_word(Emitter *e, const MirInst *inst, const MirOperand *operand)
{
    Encoding word = inst->variant;
    if (inst->condition & FIELD_D) {
        word |= a64_d(operand->reg);
        operand += operand->role == ROLE_DEF_TIED ? 2 : 1;
    }
    word |= inst->condition & FIELD_N ? a64_n(operand++->reg) : 0;
    word |= inst->condition & FIELD_M ? a64_m(operand++->reg) : 0;
    word |= inst->condition & FIELD_A ? a64_a(operand->reg) : 0;
    if (!a64_fold_advance(e, word))
        a64_put(e, word);
}

static void emit_table_jump(Emitter *e, const MirInst *inst, Register index)
{
    MirConstant table = emit_jump_table(e, inst);
    a64_emit_constant(e, A64_SCRATCH, &table, true);
    a64_put_indexed(e, A64_LOAD_SIGNED_64, A64_SCRATCH2, 4, A64_SCRATCH,
                    a64_m(index) | a64_extended(A64_UXTX, 0) | A64_SCALE_INDEX);
    a64_put(e, A64_ADD_SHIFTED | A64_WIDE | a64_d(A64_SCRATCH) | a64_n(A64_SCRATCH) |
                   a64_m(A64_SCRATCH2));
    a64_put(e, A64_BR | a64_n(A64_SCRATCH));
}

static void put_relocated(Emitter *e, Encoding word, RelocationKind kind, ObjectSymbolId id)
{
    emit_relocation(e, kind, id, 0);
    a64_put(e, word);
}

static void emit_thread_local(Emitter *e, Register to, const MirInst *inst)
{
    enum { TIMES_4096 = 1 << 22 };
    Encoding in_place = A64_WIDE | a64_d(to) | a64_n(to);
    a64_put(e, A64_THREAD_POINTER | a64_d(to));
    if (inst->variant) {
        put_relocated(e, A64_ADD_IMMEDIATE | TIMES_4096 | in_place, RELOCATE_A64_TLS_OFFSET_HIGH,
                      inst->id);
        put_relocated(e, A64_ADD_IMMEDIATE | in_place, RELOCATE_A64_TLS_OFFSET_LOW, inst->id);
    } else {
        put_slot_load(e, A64_SCRATCH, RELOCATE_A64_TLS_SLOT_PAGE, inst->id);
        a64_put(e, A64_ADD_SHIFTED | in_place | a64_m(A64_SCRATCH));
    }
}

/* A linker expects these very registers: x0 for the descriptor and the answer, x1 for the callee.
 */
static void emit_thread_local_call(Emitter *e, ObjectSymbolId id)
{
    put_relocated(e, A64_ADRP, RELOCATE_A64_TLS_DESCRIPTOR_PAGE, id);
    put_relocated(e, A64_STORE_SCALED | A64_LOAD | a64_access_size(8) | a64_d(1),
                  RELOCATE_A64_TLS_DESCRIPTOR_LOAD, id);
    put_relocated(e, A64_ADD_IMMEDIATE | A64_WIDE, RELOCATE_A64_TLS_DESCRIPTOR_ADD, id);
    put_relocated(e, A64_BLR | a64_n(1), RELOCATE_A64_TLS_DESCRIPTOR_CALL, id);
    a64_put(e, A64_THREAD_POINTER | a64_d(A64_SCRATCH));
    a64_put(e, A64_ADD_SHIFTED | A64_WIDE | a64_m(A64_SCRATCH));
}

static void emit_call(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    if (inst->variant & CALL_THREAD_LOCAL)
        emit_thread_local_call(e, inst->id);
    else if (inst->id)
        put_relocated(e, A64_BL, RELOCATE_A64_CALL, inst->id);
    else
        a64_put(e, A64_BLR | a64_n(operands[inst->operand_count - 1].reg));
    if ((inst->variant & CALL_RETURNS_TWICE) && e->mir->requests.landing_pads)
        a64_emit_landing_pad(e, false);
}

/* The landing pad of a function lets in a jump only through x16 or x17. */
static void emit_tail_call(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    if (inst->id) {
        put_relocated(e, A64_B, RELOCATE_A64_JUMP, inst->id);
        return;
    }
    Register callee = operands[inst->operand_count - 1].reg;
    Register through = e->mir->requests.landing_pads ? A64_SCRATCH : callee;
    a64_emit_move(e, through, callee);
    a64_put(e, A64_BR | a64_n(through));
}

void a64_emit(Emitter *e, const MirInst *inst)
{
    const MirOperand *operands = mir_operands(e->mir, inst);
    switch (inst->opcode) {
    case A64_MIR_WORD: emit_word(e, inst, operands); break;
    case MIR_COPY: put_copy(e, operands[0].reg, operands[1].reg, inst->size); break;
    case MIR_LOAD:
    case MIR_STORE:
    case A64_MIR_STORE_ZERO: a64_emit_access(e, inst); break;
    case MIR_CALL: emit_call(e, inst, operands); break;
    case MIR_LOW_BIT:
        a64_put(e, A64_AND_IMMEDIATE | a64_d(operands[0].reg) | a64_n(operands[1].reg));
        break;
    case MIR_FRAME_ADDRESS: a64_emit_move(e, operands[0].reg, A64_FP); break;
    case MIR_BYTES:
        if (inst->size)
            a64_put(e, (Encoding)inst->immediate);
        break;
    case MIR_RETURN: a64_put(e, A64_RET); break;
    case MIR_TAIL_CALL: emit_tail_call(e, inst, operands); break;
    case MIR_TRAP:
    case MIR_UNREACHABLE: a64_put(e, A64_BRK); break;
    case MIR_TABLE_JUMP: emit_table_jump(e, inst, operands[2].reg); break;
    case MIR_ADDRESS: {
        A64Address at = a64_stack_location(e, inst);
        a64_put_add(e, operands[0].reg, at.base, at.offset);
        break;
    }
    case A64_MIR_THREAD_LOCAL: emit_thread_local(e, operands[0].reg, inst); break;
    case A64_MIR_ALLOCATE: a64_emit_allocate(e, operands[0].reg, operands[1].reg); break;
    case A64_MIR_UPDATE:
    case A64_MIR_COMPARE_SWAP: a64_emit_atomic(e, inst); break;
    case A64_MIR_COPY_ARGUMENT: a64_emit_argument_copy(e, inst); break;
    default: internal_error("@%s: no AArch64 encoding for opcode %u", e->mir->name, inst->opcode);
    }
}
