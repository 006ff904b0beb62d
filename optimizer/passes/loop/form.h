/* What every loop pass starts from. In canonical form each reducible loop has
 *   - a preheader: one edge enters it, from a block that only jumps there;
 *   - a latch: it has one back edge;
 *   - exits of its own: an edge that leaves it is the only one into its target.
 *
 * The analyses are those of the moment the pass began. A pass that changes the graph first decides
 * about all loops and then rewrites them, so that nothing is ever computed again. */
#ifndef ASSAY_PASSES_LOOP_FORM_H
#define ASSAY_PASSES_LOOP_FORM_H

#include "optimizer/analysis/induction.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/passes/pass.h"

typedef struct LoopPass {
    PassContext *context;
    Func *f;
    Arena *arena;
    const Dominators *dom;
    const Loops *loops;
    uint32_t known_blocks; /* the analyses know nothing of blocks from this one on */
    Inductions *inductions;
    Scevs *pool;
    uint32_t room; /* see loop_reserve */
    bool changed;
} LoopPass;

/* Puts the function's loops in canonical form. False if it has none. */
bool loop_pass_begin(LoopPass *pass, PassContext *context);

/* One pass may add only so many instructions to a function, so that thousands of small loops cost
 * no more than one large one. False if there is no room for `count` more. */
bool loop_reserve(LoopPass *pass, uint64_t count);

/* A reducible loop in canonical form. */
typedef struct LoopShape {
    LoopId id;
    Block header;
    Block preheader;
    Block latch;
    bool innermost;
} LoopShape;

/* False if the loop is irreducible. */
bool loop_shape(const LoopPass *pass, LoopId loop, LoopShape *shape);

/* What a loop holds, inner loops included; takes time in proportion. */
typedef struct LoopContents {
    uint32_t size; /* instructions, without phis and jumps */
    Traits traits; /* of all but the terminators */
    bool has_calls;
    bool can_clone;
    uint32_t exit_count;
    Block exit; /* the target of the last edge that leaves */
} LoopContents;

LoopContents loop_contents(const LoopPass *pass, LoopId loop);

static inline bool loop_has_block(const LoopPass *pass, LoopId loop, Block b)
{
    return b < pass->known_blocks && loop_contains(pass->loops, loop, b);
}

static inline bool loop_defines(const LoopPass *pass, LoopId loop, Value v)
{
    return value_is_inst(pass->f, v) && loop_has_block(pass, loop, value_block(pass->f, v));
}

/* `b`, a block of the loop, runs in each iteration that takes the back edge. */
static inline bool loop_always_runs(const LoopPass *pass, const LoopShape *shape, Block b)
{
    return dom_dominates(pass->dom, b, shape->latch);
}

/* The two operands of a header's phis. */
uint32_t loop_back_index(const Func *f, const LoopShape *shape);
Value loop_initial(const Func *f, const LoopShape *shape, Value phi);
Value loop_update(const Func *f, const LoopShape *shape, Value phi);
/* A new header phi that starts at `initial` and gains `step` just before the back edge's test. */
Value loop_add_counter(Func *f, const LoopShape *shape, Value initial, Value step);

Builder loop_before_entry(Func *f, const LoopShape *shape);
uint32_t loop_line(const Func *f, const LoopShape *shape);
bool loop_value_escapes(const LoopPass *pass, LoopId loop, Value v);
void loop_replace_outside_uses(const LoopPass *pass, LoopId loop, Value v, Value with);
/* Routes every outside use of the loop's values through a phi in `exit`, its only exit. */
void loop_close(LoopPass *pass, LoopId loop, Block exit);
/* Gives the branch that ends `b` a constant condition, so that it takes successor `taken`. */
void branch_settle(Func *f, Block b, uint32_t taken);

#endif
