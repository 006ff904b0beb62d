/* A set of blocks is copied in three steps, so that their order does not matter: instructions
 * without operands, then edges, then operands. Ids only grow, so a copy is told by its id from a
 * value that the caller put in the map. */
#include "optimizer/ir/clone.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"

Value cloned_value(const CloneMap *map, Value v)
{
    if (value_is_constant(map->from, v))
        return map->translate_constant ? map->translate_constant(map, v)
                                       : const_import(map->to, map->from, v);
    Value copy = idmap_get(&map->values, v);
    return copy || map->from != map->to ? copy : v;
}

static Value copy_without_operands(CloneMap *map, Builder *at, Value v)
{
    Value copy = build_copy(at, map->from, v, NULL);
    if (map->translate_inst)
        map->translate_inst(map, inst_at(map->to, copy));
    if (value_op(map->from, v) == OP_PHI)
        while (operand_count(map->to, copy))
            operand_remove(map->to, copy, operand_count(map->to, copy) - 1);
    return copy;
}

static void copy_operands(const CloneMap *map, Value v, Value copy)
{
    uint32_t count = value_op(map->from, v) == OP_PHI ? 0 : operand_count(map->from, v);
    for (uint32_t i = 0; i < count; i++)
        operand_set(map->to, copy, i, cloned_value(map, operand(map->from, v, i)));
}

Value clone_inst(CloneMap *map, Builder *at, Value v)
{
    Value copy = copy_without_operands(map, at, v);
    copy_operands(map, v, copy);
    idmap_put(&map->values, v, copy);
    return copy;
}

static void copy_edges(const CloneMap *map, Block b, Block kept_target, Value first_copy)
{
    const Func *from = map->from;
    for (uint32_t i = 0; i < succ_count(from, b); i++) {
        Edge edge = succ_edge(from, b, i);
        Block inside = edge.block == kept_target ? NO_BLOCK : idmap_get(&map->blocks, edge.block);
        uint32_t index = edge_add(map->to, cloned_block(map, b), inside ? inside : edge.block);
        EACH_PHI (phi, from, edge.block) {
            Value filled = inside ? idmap_get(&map->values, phi) : phi;
            if (!inside || filled >= first_copy)
                operand_set(map->to, filled, index,
                            cloned_value(map, operand(from, phi, edge.index)));
        }
    }
}

void clone_edges(const CloneMap *map, Block b)
{
    copy_edges(map, b, NO_BLOCK, NO_VALUE + 1);
}

static void copy_block(CloneMap *map, Block b)
{
    Block copy = idmap_get(&map->blocks, b);
    if (!copy)
        idmap_put(&map->blocks, b, copy = block_new(map->to));
    uint32_t name = block_at(map->from, b)->name;
    if (name && map->from != map->to)
        name = func_add_name(map->to, block_name(map->from, b), strlen(block_name(map->from, b)));
    block_at(map->to, copy)->name = name;
    Builder at = builder_at_end(map->to, copy);
    EACH_INST (v, map->from, b)
        if (!idmap_get(&map->values, v))
            idmap_put(&map->values, v, copy_without_operands(map, &at, v));
}

void clone_blocks(CloneMap *map, const Block *blocks, uint32_t count, Block kept_target)
{
    Value first_copy = map->to->insts.count;
    for (uint32_t i = 0; i < count; i++)
        copy_block(map, blocks[i]);
    for (uint32_t i = 0; i < count; i++) {
        copy_edges(map, blocks[i], kept_target, first_copy);
        EACH_INST (v, map->from, blocks[i]) {
            Value copy = idmap_get(&map->values, v);
            if (copy >= first_copy)
                copy_operands(map, v, copy);
        }
    }
}

void clone_body(CloneMap *map)
{
    IdList blocks = {0};
    EACH_BLOCK (b, map->from)
        VEC_PUSH(&blocks, b);
    clone_blocks(map, blocks.items, blocks.count, NO_BLOCK);
    VEC_FREE(&blocks);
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
