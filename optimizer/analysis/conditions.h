/* What dominating branches, guards and assumptions say, for a walk of the dominator tree in
 * preorder. Branching on poison or undef is undefined behaviour, so what they say is exact. */
#ifndef ASSAY_ANALYSIS_CONDITIONS_H
#define ASSAY_ANALYSIS_CONDITIONS_H

#include "optimizer/analysis/facts.h"
#include "optimizer/ir/dominators.h"

typedef struct Conditions Conditions;

Conditions *conditions_new(const Func *f, const Dominators *dom, Arena *arena);
/* Moves to the next block, and learns from the branch that leads there. */
void conditions_enter(Conditions *conditions, Block b);
/* From here on, in this block and those that it dominates, the i1 `v` is true. */
void conditions_assume(Conditions *conditions, Value v);

/* What has been learnt about `v` itself, or NULL. Valid until something more is learnt. */
const Facts *conditions_about(Conditions *conditions, Value v);
/* All that is known here about the integer `v`, which fits a word. */
Facts conditions_facts(Conditions *conditions, Value v);
/* The outcome here of a scalar icmp or fcmp. */
Truth conditions_decide(Conditions *conditions, Value compare);

#endif
