/* Small edits and questions that several passes share. */
#ifndef ASSAY_PASSES_EDIT_H
#define ASSAY_PASSES_EDIT_H

#include "optimizer/ir/func.h"

/* The successor that a branch or switch takes when its operand is the OP_CONST `constant`. */
uint32_t succ_taken_for(const Func *f, Value terminator, Value constant);
/* If `b` branches or switches on an OP_CONST, makes it jump. */
bool fold_constant_branch(Func *f, Block b);

/* By block: an edge enters it from itself or from later in `order`, a reverse postorder. Unlike
 * loops_compute, this finds every cycle. */
bool *find_cycle_entries(const Func *f, IdList order, Arena *arena);

/* Deletes `v` if it is an unused instruction without effects, and its operands in turn to a
 * small depth. */
void delete_if_unused(Func *f, Value v);

#endif
