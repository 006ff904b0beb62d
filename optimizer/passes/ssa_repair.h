/* Restores SSA form once a value has several definitions, by searching back from each use. It
 * needs no dominators, and its cost follows the blocks between the uses and the definitions. */
#ifndef ASSAY_PASSES_SSA_REPAIR_H
#define ASSAY_PASSES_SSA_REPAIR_H

#include "optimizer/ir/clone.h"

/* One variable. Give all its definitions before asking for any value, and leave the graph alone
 * from then on. Where no definition reaches, it is undef. */
typedef struct SsaVariable SsaVariable;

SsaVariable *ssa_variable_new(Func *f, Type type, Arena *arena);
/* The variable holds `v` at the end of `b`. */
void ssa_define(SsaVariable *variable, Block b, Value v);
/* These two add the phis that are needed. */
Value ssa_value_on_entry(SsaVariable *variable, Block b);
Value ssa_value_on_exit(SsaVariable *variable, Block b);

/* After clone_blocks, once for each of `maps`, and after all edges are in place: each use of a
 * value of `blocks` outside its own block gets whichever of the value and its copies reaches it.
 * Uses in the copies are left alone, unless they still name an original. */
void ssa_repair_clones(Func *f, const Block *blocks, uint32_t count, const CloneMap *maps,
                       uint32_t map_count, Arena *arena);

#endif
