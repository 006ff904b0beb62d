/* Editing and ordering the control-flow graph. An edge is named by its source block and its
 * index among that block's successors. Phis follow every change. */
#ifndef ASSAY_IR_CFG_H
#define ASSAY_IR_CFG_H

#include "optimizer/ir/func.h"

/* Appends a successor. Each phi of `to` gains a NO_VALUE operand for the caller to fill;
 * returns that operand's index. */
uint32_t edge_add(Func *f, Block from, Block to);
/* The last successor takes its place, and at the other end the last predecessor does.
 * The terminator is the caller's to update. */
void edge_remove(Func *f, Block from, uint32_t index);
/* Points the edge at `to` instead. Phis and the result are as for edge_add. */
uint32_t edge_redirect(Func *f, Block from, uint32_t index, Block to);
/* Puts a new block, holding only a jump, on the edge. Indices at both ends are kept. */
Block edge_split(Func *f, Block from, uint32_t index);
void block_swap_succs(Func *f, Block b, uint32_t first, uint32_t second);
/* Gives a new edge the phi operands of `like`, which enters the same block. */
void edge_copy_phi_operands(Func *f, Block from, uint32_t index, Edge like);

/* A hint, which is not printed: `b` ends in a branch that seldom takes this edge. */
static inline bool branch_is_rare(const Func *f, Block b, uint32_t index)
{
    const Inst *branch = inst_at(f, block_terminator(f, b));
    return branch->op == OP_BRANCH && branch->aux == index + 1;
}

static inline bool branch_is_biased(const Func *f, Block b)
{
    return branch_is_rare(f, b, 0) || branch_is_rare(f, b, 1);
}

/* Does nothing unless `b` ends in a branch. */
static inline void branch_set_rare(Func *f, Block b, uint32_t index)
{
    Inst *branch = inst_at(f, block_terminator(f, b));
    if (branch->op == OP_BRANCH)
        branch->aux = index + 1;
}

/* Deletes the terminator, if any, and its edges. */
void block_remove_terminator(Func *f, Block b);
/* Replaces the terminator by a jump along successor edge `kept`. */
void block_keep_succ(Func *f, Block b, uint32_t kept);
/* Removes case operand `index` (from 1) and its edge. The last case takes its place. */
void switch_remove_case(Func *f, Value v, uint32_t index);

/* Moves `first` and all that follows it, with the outgoing edges, to a new block.
 * The old block is left without a terminator. */
Block block_split(Func *f, Value first);
/* `b` jumps to a block that has no other predecessor: appends that block to `b`. */
void block_merge_succ(Func *f, Block b);
/* Deletes a block that no edge enters, with its instructions. Their uses become poison. */
void block_delete(Func *f, Block b);
bool cfg_remove_unreachable(Func *f);
/* The same, for a caller that already has the reachable blocks. */
bool cfg_remove_other_blocks(Func *f, IdList reachable, Arena *scratch);

/* The reachable blocks in reverse postorder, in `arena`. */
IdList cfg_reverse_postorder(const Func *f, Arena *arena);

#endif
