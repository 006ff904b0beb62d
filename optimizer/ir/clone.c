/* Copies blocks in three steps, so that their order does not matter: instructions without
 * operands, then edges, then operands. */
#include "optimizer/passes/clone.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"

/* Ids only grow, so what was made during this call is told by its id. */
typedef struct Cloning {
    Func *f;
    CloneMap *map;
    Value first_new;
} Cloning;

static Value own_copy(const Cloning *cloning, Value v)
{
    Value copy = idmap_get(&cloning->map->values, v);
    return copy >= cloning->first_new ? copy : NO_VALUE;
}

static void copy_instructions(Func *f, Block b, CloneMap *map)
{
    Block copy = block_new(f);
    block_at(f, copy)->name = block_at(f, b)->name;
    idmap_put(&map->blocks, b, copy);
    Builder builder = builder_at_end(f, copy);
    EACH_INST (v, f, b) {
        if (idmap_get(&map->values, v))
            continue;
        Value made;
        builder.line = inst_at(f, v)->line;
        if (value_op(f, v) == OP_PHI) {
            made = inst_new(f, OP_PHI, value_type(f, v), NULL, 0);
            inst_at(f, made)->flags = inst_at(f, v)->flags;
            inst_at(f, made)->line = builder.line;
            inst_insert(f, made, copy, NO_VALUE);
        } else {
            made = build_copy(&builder, f, v, NULL);
        }
        inst_at(f, made)->name = inst_at(f, v)->name;
        idmap_put(&map->values, v, made);
    }
}

static void copy_edges(const Cloning *cloning, Block b, Block kept_target)
{
    Func *f = cloning->f;
    const CloneMap *map = cloning->map;
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        Edge edge = succ_edge(f, b, i);
        Block to = edge.block == kept_target ? edge.block : cloned_block(map, edge.block);
        uint32_t index = edge_add(f, cloned_block(map, b), to);
        EACH_PHI (phi, f, edge.block) {
            Value filled = to == edge.block ? phi : own_copy(cloning, phi);
            if (filled != NO_VALUE)
                operand_set(f, filled, index, cloned_value(map, operand(f, phi, edge.index)));
        }
    }
}

static void copy_operands(const Cloning *cloning, Block b)
{
    Func *f = cloning->f;
    EACH_INST (v, f, b) {
        Value copy = value_op(f, v) == OP_PHI ? NO_VALUE : own_copy(cloning, v);
        for (uint32_t i = 0; copy != NO_VALUE && i < operand_count(f, v); i++)
            operand_set(f, copy, i, cloned_value(cloning->map, operand(f, v, i)));
    }
}

void clone_blocks(Func *f, const Block *blocks, uint32_t count, Block kept_target, CloneMap *map)
{
    Cloning cloning = {f, map, f->insts.count};
    for (uint32_t i = 0; i < count; i++)
        copy_instructions(f, blocks[i], map);
    for (uint32_t i = 0; i < count; i++) {
        copy_edges(&cloning, blocks[i], kept_target);
        copy_operands(&cloning, blocks[i]);
    }
}

bool block_can_clone(const Func *f, Block b)
{
    EACH_INST (v, f, b) {
        Op op = value_op(f, v);
        if (op == OP_ALLOCA || (op == OP_CALL && (call_attr_bits(f, v) & ATTR_RETURNS_TWICE)))
            return false;
    }
    return true;
}
