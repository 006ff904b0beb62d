/* Iterated dominance frontiers: where the definitions of a variable meet, and so need a phi. */
#ifndef ASSAY_ANALYSIS_FRONTIER_H
#define ASSAY_ANALYSIS_FRONTIER_H

#include "optimizer/ir/dominators.h"

typedef struct Frontiers Frontiers;

Frontiers *frontiers_new(const Func *f, const Dominators *dom, Arena *arena);

/* Adds `b` to the defining blocks of the next query. */
void frontiers_add(Frontiers *frontiers, Block b);
/* The iterated frontier of those blocks, valid until the next query. `top` dominates them all and
 * only blocks below it count: name one at whose entry the variable is dead, or the entry. */
IdList frontiers_solve(Frontiers *frontiers, Block top);

#endif
