/* The dominator tree. It lives here rather than in analysis/ because it defines valid SSA. */
#ifndef ASSAY_IR_DOMINATORS_H
#define ASSAY_IR_DOMINATORS_H

#include "optimizer/ir/func.h"

/* The arrays are indexed by Block. Unreachable blocks are in no tree and hold zeros. */
typedef struct Dominators {
    IdList order;       /* the reachable blocks in reverse postorder */
    uint32_t *position; /* in `order`, from 1 */
    Block *parent;      /* the immediate dominator */
    Block *first_child; /* children are linked in reverse postorder */
    Block *next_sibling;
    uint32_t *depth;
    uint32_t *enter; /* preorder number, from 1 */
    uint32_t *leave; /* one past the last descendant's `enter` */
    Block *preorder; /* the block whose `enter` is i + 1; as many as `order` has */
} Dominators;

const Dominators *dom_compute(const Func *f, Arena *arena);

static inline bool dom_reachable(const Dominators *dom, Block b)
{
    return dom->position[b] != 0;
}

/* A block dominates itself. False if either is unreachable. */
static inline bool dom_dominates(const Dominators *dom, Block a, Block b)
{
    return dom->enter[a] <= dom->enter[b] && dom->enter[b] < dom->leave[a];
}

Block dom_common_ancestor(const Dominators *dom, Block a, Block b);

#endif
