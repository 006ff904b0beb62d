/* Rebuilds a function without the gaps that editing leaves, so that arrays of facts are small
 * and a walk over the code is a walk over memory. */
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/constant.h"

typedef struct Compaction {
    const Func *from;
    Func *to;
    Block *new_block;
    Value *new_value;
} Compaction;

static EdgeList copy_edges(const Compaction *c, EdgeList list)
{
    EdgeList copy = {c->to->edges.count, list.count, list.count};
    for (uint32_t i = 0; i < list.count; i++) {
        Edge edge = c->from->edges.items[list.start + i];
        VEC_PUSH(&c->to->edges, (Edge){c->new_block[edge.block], edge.index});
    }
    return copy;
}

/* The `operands` of each copy still lead to the old ones. */
static void copy_block(const Compaction *c, Block b)
{
    Func *to = c->to;
    const BlockInfo *old = block_at(c->from, b);
    Value first = to->insts.count;
    EACH_INST (v, c->from, b) {
        VEC_RESERVE(&to->insts, 1);
        Value copy = c->new_value[v] = to->insts.count++;
        Inst *inst = inst_at(to, copy);
        *inst = *inst_at(c->from, v);
        inst->block = c->new_block[b];
        inst->prev = copy == first ? NO_VALUE : copy - 1;
        inst->next = v == old->last ? NO_VALUE : copy + 1;
        inst->first_use = NO_USE;
        inst->capacity_log2 = 0;
    }
    EdgeList preds = copy_edges(c, old->preds);
    *block_at(to, c->new_block[b]) =
        (BlockInfo){first, to->insts.count - 1, preds, copy_edges(c, old->succs), old->name};
}

static void copy_operands(const Compaction *c, Value v)
{
    Func *to = c->to;
    uint32_t count = operand_count(to, v);
    const Use *old = &c->from->uses.items[inst_at(to, v)->operands];
    UseId first = inst_at(to, v)->operands = to->uses.count;
    VEC_RESERVE(&to->uses, count);
    to->uses.count += count;
    for (uint32_t i = 0; i < count; i++) {
        Value *used = &c->new_value[old[i].value];
        if (*used == NO_VALUE && value_is_constant(c->from, old[i].value))
            *used = const_import(to, c->from, old[i].value);
        use_link(to, first + i, v, *used);
    }
}

static Func *compacted(const Func *f, IdList order, Arena *arena)
{
    Compaction c = {f, func_new(f->module, f->symbol), ARENA_ARRAY(arena, Block, f->blocks.count),
                    ARENA_ARRAY(arena, Value, f->insts.count)};
    VEC_RESERVE(&c.to->insts, f->insts.count - f->deleted_count / 2);
    VEC_RESERVE(&c.to->uses, 2 * (f->insts.count - f->deleted_count / 2));
    VEC_RESERVE(&c.to->blocks, order.count);
    idmap_reserve(&c.to->constants, f->constants.count);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        c.new_value[func_arg(i)] = func_arg(i);
        inst_at(c.to, func_arg(i))->name = inst_at(f, func_arg(i))->name;
    }
    for (uint32_t i = 0; i < order.count; i++)
        c.new_block[order.items[i]] = i ? block_new(c.to) : ENTRY_BLOCK;
    Value first = c.to->insts.count;
    for (uint32_t i = 0; i < order.count; i++)
        copy_block(&c, order.items[i]);
    for (Value v = first, end = c.to->insts.count; v < end; v++)
        copy_operands(&c, v);
    return c.to;
}

void func_compact(Func *f)
{
    Arena arena = {0};
    IdList order = cfg_reverse_postorder(f, &arena);
    cfg_remove_other_blocks(f, order, &arena);
    Func *fresh = compacted(f, order, &arena);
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
