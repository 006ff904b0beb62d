/* Copies instructions and blocks: within a function, into another, or into another module. The
 * cost follows the size of what is copied. */
#ifndef ASSAY_IR_CLONE_H
#define ASSAY_IR_CLONE_H

#include "optimizer/ir/builder.h"

/* From originals to copies. An entry made beforehand stands for its original: that is how the
 * arguments of `from` get their values, and a header's phis those of one iteration. */
typedef struct CloneMap CloneMap;
struct CloneMap {
    const Func *from;
    Func *to;
    IdMap values;
    IdMap blocks;
    /* For copies that change types or modules; either may be NULL. */
    Value (*translate_constant)(const CloneMap *map, Value v);
    void (*translate_inst)(const CloneMap *map, Inst *copy);
    void *context;
};

static inline CloneMap clone_map_new(const Func *from, Func *to, Arena *arena)
{
    return (CloneMap){from, to, {.arena = arena}, {.arena = arena}};
}

/* Within one function, what has no copy stands for itself. In another it is NO_VALUE, unless it is
 * a constant. */
Value cloned_value(const CloneMap *map, Value v);

static inline Block cloned_block(const CloneMap *map, Block b)
{
    Block copy = idmap_get(&map->blocks, b);
    return copy ? copy : b;
}

/* Copies one instruction whose operands have their copies. A phi gains its own with its edges. */
Value clone_inst(CloneMap *map, Builder *at, Value v);

/* Gives the copy of `b` its successors, which keep their indices, and fills their phis. */
void clone_edges(const CloneMap *map, Block b);

/* Copies `blocks`, given in any order, into new blocks or into those that the map has already.
 *   - An edge within the set joins the copies, unless it enters `kept_target` (which may be
 *     NO_BLOCK): that one counts as leaving, as the back edge of a peeled iteration does.
 *   - An edge that leaves goes to the same block, whose phis gain the copied operands.
 *   - An edge that enters is not copied. The caller adds its own and fills the phis.
 * Other uses outside the set still name the originals: see ssa_repair_clones. */
void clone_blocks(CloneMap *map, const Block *blocks, uint32_t count, Block kept_target);

/* Copies every block of `from`. Each argument must be in the map. */
void clone_body(CloneMap *map);

/* False if the block holds something that must not exist twice, such as an alloca. */
bool block_can_clone(const Func *f, Block b);

#endif
