/* Which code seldom runs, going by llvm.expect, cold calls and paths that end the program. These
 * are guesses: they steer inlining, spilling and layout, never correctness. */
#ifndef ASSAY_ANALYSIS_RARITY_H
#define ASSAY_ANALYSIS_RARITY_H

#include "optimizer/ir/func.h"

/* In both, `order` has each block after those that dominate it, and the result is by Block. */

/* It leads only to a trap or an unreachable or, `with_calls`, to a cold call. */
bool *find_doomed_blocks(const Func *f, const Block *order, uint32_t count, bool with_calls,
                         Arena *arena);
/* Every way there takes a rare edge, and it is in no loop that starts after that edge. */
bool *find_rare_blocks(const Func *f, const Block *order, uint32_t count, Arena *arena);

#endif
