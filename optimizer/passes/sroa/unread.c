#include "optimizer/passes/sroa/unread.h"

#include "optimizer/analysis/pointer_usage.h"
#include "optimizer/passes/edit.h"

/* What it alone wrote or indexed with goes too, which may leave another alloca unread. */
static void delete_with_inputs(Func *f, Value v)
{
    for (uint32_t i = 1; i < operand_count(f, v); i++) {
        Value input = operand(f, v, i);
        operand_set(f, v, i, NO_VALUE);
        delete_if_unused(f, input);
    }
    inst_delete(f, v);
}

/* Every use is a write, a lifetime marker or an offset, and has the pointer as its first operand.
 */
static void remove_with_writes(Func *f, Value alloca, Arena *arena)
{
    IdList doomed = {0};
    ARENA_PUSH(arena, &doomed, alloca);
    for (uint32_t i = 0; i < doomed.count; i++)
        EACH_USE (use, f, doomed.items[i])
            ARENA_PUSH(arena, &doomed, use_user(f, use));
    while (doomed.count)
        delete_with_inputs(f, VEC_POP(&doomed));
}

bool remove_unread_allocas(Func *f, Arena *arena)
{
    IdList allocas = {0};
    EACH_INST (v, f, ENTRY_BLOCK)
        if (value_op(f, v) == OP_ALLOCA)
            ARENA_PUSH(arena, &allocas, v);
    bool changed = false;
    /* C declares an object before those that point to it. */
    while (allocas.count) {
        Value alloca = VEC_POP(&allocas);
        if (value_op(f, alloca) == OP_ALLOCA && pointer_usage(f, alloca) == USAGE_WRITTEN) {
            remove_with_writes(f, alloca, arena);
            changed = true;
        }
    }
    return changed;
}
