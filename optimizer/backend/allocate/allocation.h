/* Register allocation: its result, and the checker that proves one.
 *
 * An allocation is a register in each operand (MirOperand.reg), and moves that run one after
 * another before instructions and along edges. Phis have no code but those moves. */
#ifndef ASSAY_BACKEND_ALLOCATE_ALLOCATION_H
#define ASSAY_BACKEND_ALLOCATE_ALLOCATION_H

#include "optimizer/backend/target.h"

/* A register, the constant that a move names, or FIRST_SLOT plus a spill slot's number.
 * Slots are SLOT_SIZE bytes, and a vector takes two. */
typedef uint32_t Location;
enum { CONSTANT_LOCATION = REGISTER_COUNT, FIRST_SLOT, SLOT_SIZE = 8 };

static inline bool location_is_register(Location location)
{
    return location < REGISTER_COUNT;
}

/* At least one end is a register. */
typedef struct Move {
    Location to;
    Location from;
    Vreg constant; /* with CONSTANT_LOCATION */
    uint32_t inst; /* that it runs before, unless it is on an edge */
    Vreg spills;   /* for the allocator: the value that this puts in its own slot, if any */
    uint32_t size; /* a vreg_size */
} Move;

typedef VEC(Move) MoveList;

typedef struct Allocation {
    MoveList moves; /* by ascending `inst` */
    Span *block_moves;
    MoveList edge_moves;
    Span *edge_spans;
    Location *slots; /* by Vreg, for those that are ever in memory */
    uint32_t slot_count;
    RegisterSet written;
} Allocation;

/* Always succeeds. The result lives in `mir->arena`; `scratch` may be reset afterwards. May
 * exchange the operands of instructions that commute. */
Allocation *allocate_registers(MirFunc *mir, const Target *target, uint64_t stress_seed,
                               Arena *scratch);

/* Whether every operand meets its constraint and, on every path, holds its virtual register. */
bool check_allocation(const MirFunc *mir, const Target *target, const Allocation *allocation,
                      Diagnostic *error);

#endif
