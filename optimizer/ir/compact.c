/* Rebuilds a function without the gaps that editing leaves, so that arrays of facts are small
 * and a walk over the code is a walk over memory. */
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

static EdgeList copy_edges(Func *to, const Func *from, EdgeList list, const Block *new_block)
{
    EdgeList copy = {to->edges.count, list.count, list.count};
    for (uint32_t i = 0; i < list.count; i++) {
        Edge edge = from->edges.items[list.start + i];
        VEC_PUSH(&to->edges, (Edge){new_block[edge.block], edge.index});
    }
    return copy;
}

static void copy_block(Func *to, const Func *from, Block b, const Block *new_block,
                       Value *new_value)
{
    const BlockInfo *old = block_at(from, b);
    BlockInfo *block = block_at(to, new_block[b]);
    block->name = old->name;
    block->preds = copy_edges(to, from, old->preds, new_block);
    block->succs = copy_edges(to, from, old->succs, new_block);
    EACH_INST (v, from, b) {
        new_value[v] = inst_copy(to, from, v, NULL);
        inst_at(to, new_value[v])->name = inst_at(from, v)->name;
        inst_insert(to, new_value[v], new_block[b], NO_VALUE);
    }
}

static void copy_operands(Func *to, const Func *from, Value v, Value *new_value)
{
    for (uint32_t i = 0; i < operand_count(from, v); i++) {
        Value old = operand(from, v, i);
        if (!new_value[old] && value_is_constant(from, old))
            new_value[old] = const_import(to, from, old);
        operand_set(to, new_value[v], i, new_value[old]);
    }
}

void func_compact(Func *f)
{
    Arena arena = {0};
    IdList order = cfg_reverse_postorder(f, &arena);
    cfg_remove_other_blocks(f, order, &arena);
    Block *new_block = ARENA_ARRAY(&arena, Block, f->blocks.count);
    Value *new_value = ARENA_ARRAY(&arena, Value, f->insts.count);

    Func *fresh = func_new(f->module, f->symbol);
    VEC_RESERVE(&fresh->insts, f->insts.count);
    VEC_RESERVE(&fresh->uses, f->uses.count);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        new_value[func_arg(i)] = func_arg(i);
        inst_at(fresh, func_arg(i))->name = inst_at(f, func_arg(i))->name;
    }
    for (uint32_t i = 0; i < order.count; i++)
        new_block[order.items[i]] = i ? block_new(fresh) : ENTRY_BLOCK;
    for (uint32_t i = 0; i < order.count; i++)
        copy_block(fresh, f, order.items[i], new_block, new_value);
    for (uint32_t i = 0; i < order.count; i++)
        EACH_INST (v, f, order.items[i])
            copy_operands(fresh, f, v, new_value);

    Func old = *f;
    *f = *fresh;
    f->names = old.names;
    f->unmodelled = old.unmodelled;
    f->cfg_version = old.cfg_version + 1;
    old.names = fresh->names;
    *fresh = old;
    func_free(fresh);
    arena_free(&arena);
}
