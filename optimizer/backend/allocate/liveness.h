/* Where each virtual register is used and where it is live.
 *
 * Instruction i reads at point 2i and writes at point 2i + 1. A phi is written at its block's
 * first point, and its arguments are used by the predecessors' last instructions and stay live to
 * the end of those blocks. Constants have uses but no ranges. */
#ifndef ASSAY_BACKEND_ALLOCATE_LIVENESS_H
#define ASSAY_BACKEND_ALLOCATE_LIVENESS_H

#include "optimizer/backend/mir.h"

typedef struct Lifetime {
    Span uses;      /* in Liveness.uses: instructions, ascending */
    Span ranges;    /* in Liveness.ranges: spans of points, ascending and apart */
    uint32_t start; /* the point of the definition */
} Lifetime;

typedef struct Liveness {
    Lifetime *of; /* by Vreg */
    uint32_t *uses;
    VEC(Span) ranges;
    uint32_t *block_of; /* by instruction */
} Liveness;

/* In a function so large and tangled that exact ranges would take quadratic time, some values get
 * one range that covers all of theirs. */
Liveness liveness_compute(const MirFunc *mir, Arena *arena);
bool liveness_covers(const Liveness *live, Vreg v, uint32_t point);
/* The index in `uses` of the first use of `v` at or after `inst`; the span's end if none. */
uint32_t liveness_find_use(const Liveness *live, Vreg v, uint32_t inst);

static inline uint32_t use_point(uint32_t inst)
{
    return 2 * inst;
}

static inline uint32_t def_point(uint32_t inst)
{
    return 2 * inst + 1;
}

/* One past the last point at which `v`, which is no constant, is live. */
static inline uint32_t liveness_end(const Liveness *live, Vreg v)
{
    return live->ranges.items[live->of[v].ranges.end - 1].end;
}

static inline Span loop_insts(const MirFunc *mir, uint32_t loop)
{
    Span blocks = mir->loops.items[loop].blocks;
    return (Span){mir->blocks.items[blocks.start].insts.start,
                  mir->blocks.items[blocks.end - 1].insts.end};
}

static inline uint32_t phi_count(const MirFunc *mir, uint32_t block)
{
    return mir->blocks.items[block].phis.end - mir->blocks.items[block].phis.start;
}

#endif
