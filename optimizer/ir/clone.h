/* Duplicates a set of blocks within their function, at a cost that follows the set's size. */
#ifndef ASSAY_PASSES_CLONE_H
#define ASSAY_PASSES_CLONE_H

#include "optimizer/ir/func.h"

/* From originals to copies. */
typedef struct CloneMap {
    IdMap values;
    IdMap blocks;
} CloneMap;

static inline CloneMap clone_map_new(Arena *arena)
{
    return (CloneMap){{.arena = arena}, {.arena = arena}};
}

/* Both give back what has no copy. */
static inline Value cloned_value(const CloneMap *map, Value v)
{
    Value copy = idmap_get(&map->values, v);
    return copy ? copy : v;
}

static inline Block cloned_block(const CloneMap *map, Block b)
{
    Block copy = idmap_get(&map->blocks, b);
    return copy ? copy : b;
}

/* Copies `blocks`, given in any order, and fills `map`. Successors keep their indices.
 *   - An edge within the set joins the copies, unless it enters `kept_target` (which may be
 *     NO_BLOCK): that one counts as leaving, as the back edge of a peeled iteration does.
 *   - An edge that leaves goes to the same block, whose phis gain the copied operands.
 *   - An edge that enters is not copied. The caller adds its own and fills the phis.
 *   - An instruction that `map->values` already holds is not copied, and that value stands for
 *     it. This is how a header's phis are given one iteration's values.
 * Other uses outside the set still name the originals: see ssa_repair_clones. */
void clone_blocks(Func *f, const Block *blocks, uint32_t count, Block kept_target, CloneMap *map);

/* False if the block holds something that must not exist twice, such as an alloca. */
bool block_can_clone(const Func *f, Block b);

#endif
