/* Orders moves that must act as if they all happened at once. */
#ifndef ASSAY_BACKEND_ALLOCATE_PARALLEL_MOVE_H
#define ASSAY_BACKEND_ALLOCATE_PARALLEL_MOVE_H

#include "optimizer/backend/allocate/allocation.h"

typedef struct ParallelMove {
    const MirFunc *mir;
    Arena *arena;
    RegisterSet allocatable;
    /* Two slots that nothing else uses: to break a cycle, and to save a borrowed register. */
    Location cycle_slot;
    Location borrow_slot;
    /* Added by the caller. Destinations differ; both ends may be slots. */
    MoveList pending;
    /* By Location, and zero between calls. */
    uint32_t *readers;
    uint32_t *writer;
} ParallelMove;

static inline void parallel_move_add(ParallelMove *p, Move move)
{
    ARENA_EXPECT(p->arena, &p->pending, p->mir->phi_arguments.count);
    if (move.to != move.from)
        ARENA_PUSH(p->arena, &p->pending, move);
}

/* Appends the sequence to `out`, which grows in the same arena, and empties `pending`. It may
 * overwrite those registers of `spare` that no move names. */
void parallel_move_flush(ParallelMove *p, RegisterSet spare, MoveList *out);

#endif
