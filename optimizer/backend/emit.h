/* Turns an allocated function into bytes, as a target's encoder sees it. The shared part orders
 * the blocks, places the allocator's moves, sizes the branches and fills the jump tables. */
#ifndef ASSAY_BACKEND_EMIT_H
#define ASSAY_BACKEND_EMIT_H

#include "optimizer/backend/backend.h"
#include "optimizer/backend/frame.h"
#include "optimizer/backend/unwind.h"

struct Emitter {
    const MirFunc *mir;
    const Target *target;
    const BackendOptions *options;
    Object *object;
    Frame frame;
    ByteList code; /* the blocks so far, without their branches; grows in `mir->arena` */
    VEC(Relocation) relocations;
    UnwindTable unwind_table; /* its addresses are offsets in `code` until layout */
    UnwindState unwind;       /* see emit_unwind_row */
    const Allocation *allocation;
    uint32_t *table_offsets; /* by block, plus 1 */
    uint32_t block;
    uint32_t block_start; /* in `code`: a branch may arrive here, so nothing merges across it */
};

/* Room for `size` more bytes. The caller adds what it writes to `code.count`. */
static inline uint8_t *emit_reserve(Emitter *e, uint32_t size)
{
    ARENA_RESERVE(e->mir->arena, &e->code, size);
    return e->code.items + e->code.count;
}

/* For the bytes that are emitted next. */
void emit_relocation(Emitter *e, RelocationKind kind, ObjectSymbolId symbol, int64_t addend);
/* A prologue or epilogue has changed `e->unwind`, which holds from the next instruction on. */
void emit_unwind_row(Emitter *e);
/* The address of a MIR_TABLE_JUMP's table, as a CONSTANT_SYMBOL. An entry of 8 bytes is the address
 * of the code, and one of 4 its signed distance from the table. */
MirConstant emit_jump_table(Emitter *e, const MirInst *inst);
/* The frame offset of the spill slot of `v`, for an operand that is IN_MEMORY. */
uint32_t emit_slot_offset(const Emitter *e, Vreg v);

/* The caller's value of `r` is now `depth` bytes below the caller's stack pointer. */
static inline void emit_note_saved(Emitter *e, Register r, uint32_t depth)
{
    e->unwind.saved |= REGISTER_BIT(r);
    e->unwind_table.saved_at[r] = (uint8_t)(depth / sizeof(uint64_t));
}

static inline uint32_t emit_object_offset(const Emitter *e, uint32_t id)
{
    return e->mir->frame_objects.items[id].offset;
}

/* For the driver: appends the function to `section` and defines `symbol` there. Fails on a
 * frame past MAX_FRAME_SIZE. */
bool emit_function(MirFunc *mir, const Allocation *allocation, const Target *target,
                   const BackendOptions *options, Object *object, ObjectSymbolId symbol,
                   SectionId section, Diagnostic *error);

#endif
