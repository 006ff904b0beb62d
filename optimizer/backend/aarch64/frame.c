/* The stack frame. From the caller's stack pointer down: the saved registers, then the shared
 * Frame. Where x29 is a frame pointer, it points at its own saved value and the return address,
 * which come lowest among the saved registers. If the stack pointer moves or is realigned, the
 * Frame is reached from there. */
#include "optimizer/backend/aarch64/aarch64.h"

enum { MAX_SAVED = 20, SLOT = 8 };

typedef struct SavedRegisters {
    uint32_t count;
    Register in_order[MAX_SAVED];
} SavedRegisters;

static RegisterSet saved_set(const Emitter *e)
{
    RegisterSet saved = e->frame.saved;
    if (e->mir->has_frame_pointer)
        saved |= REGISTER_BIT(A64_FP) | REGISTER_BIT(A64_LR);
    return saved | (e->mir->has_calls ? REGISTER_BIT(A64_LR) : 0);
}

static int64_t saved_size(const Emitter *e)
{
    return (int64_t)align_up(SLOT * (uint64_t)__builtin_popcountll(saved_set(e)), STACK_ALIGN);
}

static SavedRegisters saved_registers(const Emitter *e)
{
    const RegisterSet record = REGISTER_BIT(A64_FP) | REGISTER_BIT(A64_LR);
    SavedRegisters saved = {0};
    EACH_REGISTER (r, saved_set(e) & record)
        saved.in_order[saved.count++] = (Register)r;
    EACH_REGISTER (r, saved_set(e) & ~record)
        saved.in_order[saved.count++] = (Register)r;
    return saved;
}

A64Address a64_frame_location(const Emitter *e, int64_t offset)
{
    if (e->mir->moves_stack_pointer || e->mir->stack_align)
        return (A64Address){A64_FP, offset - e->frame.size};
    return (A64Address){A64_SP, offset};
}

A64Address a64_stack_location(const Emitter *e, const MirInst *inst)
{
    if (inst->base == BASE_OUTGOING)
        return (A64Address){A64_SP, inst->offset};
    int64_t start =
        inst->base == BASE_FRAME ? emit_object_offset(e, inst->id) : e->frame.size + saved_size(e);
    return a64_frame_location(e, start + inst->offset);
}

/* How many of the saved registers the instruction that moves the stack pointer can take. */
static uint32_t leading_count(const SavedRegisters *saved)
{
    bool pair = saved->count > 1 &&
                register_is_vector(saved->in_order[0]) == register_is_vector(saved->in_order[1]);
    return pair ? 2 : 1;
}

/* Pushes or pops the lowest saved registers, and with them the room for all. */
static void transfer_leading(Emitter *e, const SavedRegisters *saved, Encoding direction)
{
    Register first = saved->in_order[0];
    A64Address step = {A64_SP, direction == A64_LOAD ? saved_size(e) : -saved_size(e)};
    if (leading_count(saved) == 2) {
        Encoding form = direction == A64_LOAD ? A64_PAIR_AFTER | A64_LOAD : A64_PAIR_BEFORE;
        a64_put(e, a64_pair(form, first, saved->in_order[1], SLOT, step));
        return;
    }
    Encoding form = direction == A64_LOAD ? A64_STORE_AFTER | A64_LOAD : A64_STORE_BEFORE;
    a64_put(e, form | (register_is_vector(first) ? A64_VECTOR_ACCESS : 0) | a64_access_size(SLOT) |
                   a64_unscaled(step.offset) | a64_n(A64_SP) | a64_d(first));
}

static void transfer_others(Emitter *e, const SavedRegisters *saved, Encoding direction)
{
    for (uint32_t i = leading_count(saved); i < saved->count; i++)
        a64_put_access(e, direction, saved->in_order[i], SLOT, (A64Address){A64_SP, SLOT * i});
}

/* Lowers the stack pointer to x16, touching each page on the way. */
static void descend_to_scratch(Emitter *e)
{
    const Encoding compare =
        A64_ADD_EXTENDED | A64_SUBTRACT | A64_SET_FLAGS | A64_WIDE | a64_d(A64_ZR);
    a64_put(e, A64_B | 2);
    a64_put_access(e, A64_LOAD, A64_ZR, SLOT, (A64Address){A64_SP});
    a64_put_add(e, A64_SP, A64_SP, -STACK_PROBE_INTERVAL);
    a64_put(e, compare | a64_extended(A64_UXTX, 0) | a64_n(A64_SP) | a64_m(A64_SCRATCH));
    a64_put_local_branch(e, A64_GT, -3);
    a64_put_access(e, A64_LOAD, A64_ZR, SLOT, (A64Address){A64_SCRATCH});
    a64_put_add(e, A64_SP, A64_SCRATCH, 0);
}

static void save_argument_registers(Emitter *e)
{
    int64_t area = emit_object_offset(e, e->mir->register_save_area);
    for (Register r = 0; r < (Register)A64_ARGUMENT_REGISTERS; r++)
        a64_put_access(e, 0, FIRST_VECTOR_REGISTER + r, 16, a64_frame_location(e, area + 16 * r));
    for (Register r = 0; r < (Register)A64_ARGUMENT_REGISTERS; r++)
        a64_put_access(e, 0, r, SLOT,
                       a64_frame_location(e, area + A64_SAVED_VECTORS_SIZE + SLOT * r));
}

static void realign_scratch(Emitter *e)
{
    Encoding mask;
    if (e->mir->stack_align && a64_logical_immediate(-(uint64_t)e->mir->stack_align, 64, &mask))
        a64_put(e, A64_AND_IMMEDIATE | A64_WIDE | mask | a64_d(A64_SCRATCH) | a64_n(A64_SCRATCH));
}

static void note_frame_address(Emitter *e, Register base, int64_t offset)
{
    e->unwind.base = base;
    e->unwind.offset = (uint32_t)offset;
    emit_unwind_row(e);
}

static void toggle_signature(Emitter *e, Encoding word)
{
    Coverage signing = e->mir->requests.return_signing;
    if (signing != COVER_ALL && !(signing && (saved_set(e) & REGISTER_BIT(A64_LR))))
        return;
    a64_put(e, word);
    e->unwind.return_is_signed ^= true;
    emit_unwind_row(e);
}

static void save_registers(Emitter *e, const SavedRegisters *saved)
{
    transfer_leading(e, saved, 0);
    note_frame_address(e, A64_SP, saved_size(e));
    transfer_others(e, saved, 0);
    for (uint32_t i = 0; i < saved->count; i++)
        emit_note_saved(e, saved->in_order[i], (uint32_t)saved_size(e) - SLOT * i);
    emit_unwind_row(e);
}

/* While pages are probed, the CFA counts from the loop's limit. */
static void open_frame(Emitter *e)
{
    bool probes = e->frame.size > STACK_PROBE_INTERVAL || e->mir->stack_align;
    int64_t depth = saved_size(e) + e->frame.size;
    a64_put_add(e, probes ? A64_SCRATCH : A64_SP, A64_SP, -(int64_t)e->frame.size);
    if (probes) {
        realign_scratch(e);
        if (!e->mir->has_frame_pointer)
            note_frame_address(e, A64_SCRATCH, depth);
        descend_to_scratch(e);
    }
    if (!e->mir->has_frame_pointer)
        note_frame_address(e, A64_SP, depth);
}

void a64_emit_prologue(Emitter *e)
{
    SavedRegisters saved = saved_registers(e);
    toggle_signature(e, A64_SIGN_RETURN);
    if (saved.count)
        save_registers(e, &saved);
    if (e->mir->has_frame_pointer) {
        a64_put_add(e, A64_FP, A64_SP, 0);
        note_frame_address(e, A64_FP, saved_size(e));
    }
    open_frame(e);
    if (e->mir->register_save_area)
        save_argument_registers(e);
}

/* Each addition is one instruction that writes the stack pointer, so that a row can follow it. */
static void close_frame(Emitter *e)
{
    if (e->mir->has_frame_pointer) {
        if (e->frame.size || e->mir->moves_stack_pointer || e->mir->stack_align)
            a64_put_add(e, A64_SP, A64_FP, 0);
        return;
    }
    uint32_t rest = e->frame.size % 0x1000;
    a64_put_add(e, A64_SP, A64_SP, e->frame.size - rest);
    note_frame_address(e, A64_SP, saved_size(e) + rest);
    a64_put_add(e, A64_SP, A64_SP, rest);
    note_frame_address(e, A64_SP, saved_size(e));
}

void a64_emit_epilogue(Emitter *e)
{
    SavedRegisters saved = saved_registers(e);
    close_frame(e);
    if (saved.count) {
        transfer_others(e, &saved, A64_LOAD);
        transfer_leading(e, &saved, A64_LOAD);
        e->unwind.saved = 0;
        note_frame_address(e, A64_SP, 0);
    }
    toggle_signature(e, A64_CHECK_RETURN);
}

void a64_emit_landing_pad(Emitter *e, bool is_entry)
{
    a64_put(e, is_entry ? A64_CALL_TARGET : A64_JUMP_TARGET);
}

void a64_emit_allocate(Emitter *e, Register to, Register bytes)
{
    a64_put(e, A64_ADD_EXTENDED | A64_SUBTRACT | A64_WIDE | a64_extended(A64_UXTX, 0) |
                   a64_d(A64_SCRATCH) | a64_n(A64_SP) | a64_m(bytes));
    realign_scratch(e);
    descend_to_scratch(e);
    a64_put_add(e, to, A64_SP, e->frame.outgoing_size);
}

/* Copies words from the end down. The first word is copied last and may overlap the second. */
void a64_emit_argument_copy(Emitter *e, const MirInst *inst)
{
    const MirOperand *operands = mir_operands(e->mir, inst);
    Register word = operands[0].reg, source = operands[1].reg;
    Encoding index = a64_m(A64_SCRATCH2) | a64_extended(A64_UXTX, 0), step;
    a64_add_immediate(SLOT, &step);
    a64_put_add(e, A64_SCRATCH, A64_SP, inst->offset);
    a64_put_number(e, A64_SCRATCH2, (uint64_t)inst->immediate - SLOT);
    a64_put_indexed(e, A64_LOAD, word, SLOT, source, index);
    a64_put_indexed(e, 0, word, SLOT, A64_SCRATCH, index);
    a64_put(e, A64_ADD_IMMEDIATE | A64_SUBTRACT | A64_SET_FLAGS | A64_WIDE | step |
                   a64_d(A64_SCRATCH2) | a64_n(A64_SCRATCH2));
    a64_put_local_branch(e, A64_GT, -3);
    a64_put_access(e, A64_LOAD, word, SLOT, (A64Address){source});
    a64_put_access(e, 0, word, SLOT, (A64Address){A64_SCRATCH});
}
