/* Rewrites of control flow that keep a function's meaning exactly, and leave two functions more
 * alike. Each needs every block to be reachable. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_CONTROL_FORMS_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_CONTROL_FORMS_H

#include "optimizer/ir/func.h"

/* Also removes the blocks that nothing reaches. */
void fold_constant_branches(Func *f);
/* An edge that decides the branch of the block it enters goes past that block, as for `&&`. */
void thread_decided_branches(Func *f, Arena *arena);
/* A phi that only tells which way a branch went becomes a select, which can be computed again. */
void gate_phis(Func *f, Arena *arena);
/* A loop that must progress and does nothing is skipped. That is not exact: it takes away undefined
 * behaviour. False if there is none. */
bool skip_idle_loop(Func *f, Arena *arena);
bool has_idle_loop(const Func *f, Arena *arena);
/* Ends a block after each store or call, so that a cutpoint can lie there. */
void split_after_effects(Func *f);
/* It is what followed such a place. */
bool is_split_block(const Func *f, Block b);

#endif
