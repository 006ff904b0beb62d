/* Unwind tables (.eh_frame): at each instruction, how to find the caller's frame and registers. */
#ifndef ASSAY_BACKEND_UNWIND_H
#define ASSAY_BACKEND_UNWIND_H

#include "optimizer/backend/target.h"

/* The canonical frame address (CFA), the caller's stack pointer, is `base` plus `offset`. */
typedef struct UnwindState {
    RegisterSet saved; /* those that are to be found in the frame */
    uint32_t offset;
    Register base;
    bool return_is_signed;
} UnwindState;

/* A state, and the place in the function from which it holds. */
typedef struct UnwindRow {
    uint32_t address;
    bool is_framed; /* the state is that after the prologue */
    UnwindState state;
} UnwindRow;

typedef struct UnwindTable {
    VEC(UnwindRow) rows; /* by ascending address */
    UnwindState framed;
    uint8_t saved_at[REGISTER_COUNT]; /* in words below the CFA */
} UnwindTable;

static inline UnwindState unwind_on_entry(const Target *target)
{
    return (UnwindState){.base = target->unwinding.stack_pointer,
                         .offset = target->unwinding.pushed_by_call};
}

/* Describes `function`, which is defined already, in Object.unwind_section. */
void unwind_add_function(Object *object, const Target *target, ObjectSymbolId function,
                         const UnwindTable *table);
/* For code in memory, where no linker ends the section with the empty entry that readers stop at.
 */
void unwind_terminate(Object *object);

#endif
