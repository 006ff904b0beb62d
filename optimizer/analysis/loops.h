/* The forest of natural loops. A cycle with several entries is not a loop here: its blocks
 * belong to the natural loop around it, if any, which is then marked irreducible. */
#ifndef ASSAY_ANALYSIS_LOOPS_H
#define ASSAY_ANALYSIS_LOOPS_H

#include "optimizer/ir/dominators.h"

typedef uint32_t LoopId;
enum { NO_LOOP = 0 };

typedef struct Loop {
    Block header;
    LoopId parent;
    LoopId last_nested; /* loops inside this one have the ids after it, up to this */
    uint32_t depth;     /* 1 for an outermost loop */
    bool irreducible;   /* it, or a loop inside it, holds a cycle with several entries */
    /* Every block, those of inner loops included, header first. The order is a reverse postorder
     * (unless irreducible) in which each inner loop is contiguous. */
    const Block *blocks;
    uint32_t block_count;
} Loop;

typedef struct Loops {
    /* By LoopId, outer before inner. Entry NO_LOOP stands for the whole function, so its
     * `blocks` are a layout that keeps loops together. */
    Loop *items;
    uint32_t count;    /* including that entry */
    LoopId *innermost; /* by Block */
} Loops;

const Loops *loops_compute(const Func *f, const Dominators *dom, Arena *arena);

/* `b` existed when the loops were computed. */
static inline bool loop_contains(const Loops *loops, LoopId loop, Block b)
{
    return loop <= loops->innermost[b] && loops->innermost[b] <= loops->items[loop].last_nested;
}

static inline uint32_t loop_depth(const Loops *loops, Block b)
{
    return loops->items[loops->innermost[b]].depth;
}

#endif
