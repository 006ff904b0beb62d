#include "optimizer/ir/cfg.h"

#include "optimizer/ir/builder.h"

#include <string.h>

static Edge *pred_slot(const Func *f, Block b, uint32_t index)
{
    return &f->edges.items[block_at(f, b)->preds.start + index];
}

static Edge *succ_slot(const Func *f, Block b, uint32_t index)
{
    return &f->edges.items[block_at(f, b)->succs.start + index];
}

static uint32_t push_edge(Func *f, EdgeList *list, Edge edge)
{
    if (list->count == list->capacity) {
        list->capacity = MAX(list->capacity * 2, 2);
        VEC_RESERVE(&f->edges, list->capacity);
        Edge *moved = &f->edges.items[f->edges.count];
        for (uint32_t i = 0; i < list->capacity; i++)
            moved[i] = i < list->count ? f->edges.items[list->start + i] : (Edge){0};
        list->start = f->edges.count;
        f->edges.count += list->capacity;
    }
    f->edges.items[list->start + list->count] = edge;
    return list->count++;
}

/* Makes successor `index` of `from` and the given end of an edge refer to each other. */
static void join(Func *f, Block from, uint32_t index, Edge target)
{
    *succ_slot(f, from, index) = target;
    *pred_slot(f, target.block, target.index) = (Edge){from, index};
    f->cfg_version++;
}

static uint32_t attach_head(Func *f, Block from, uint32_t index, Block to)
{
    uint32_t position = push_edge(f, &block_at(f, to)->preds, (Edge){0});
    join(f, from, index, (Edge){to, position});
    EACH_PHI (phi, f, to)
        operand_append(f, phi, NO_VALUE);
    return position;
}

static void detach_head(Func *f, Block from, uint32_t index)
{
    Edge head = succ_edge(f, from, index);
    Edge last = pred_edge(f, head.block, pred_count(f, head.block) - 1);
    join(f, last.block, last.index, head);
    block_at(f, head.block)->preds.count--;
    EACH_PHI (phi, f, head.block)
        operand_remove(f, phi, head.index);
}

uint32_t edge_add(Func *f, Block from, Block to)
{
    return attach_head(f, from, push_edge(f, &block_at(f, from)->succs, (Edge){0}), to);
}

void edge_remove(Func *f, Block from, uint32_t index)
{
    detach_head(f, from, index);
    uint32_t last = --block_at(f, from)->succs.count;
    if (index != last)
        join(f, from, index, succ_edge(f, from, last));
}

uint32_t edge_redirect(Func *f, Block from, uint32_t index, Block to)
{
    detach_head(f, from, index);
    return attach_head(f, from, index, to);
}

Block edge_split(Func *f, Block from, uint32_t index)
{
    Block middle = block_new(f);
    push_edge(f, &block_at(f, middle)->succs, (Edge){0});
    join(f, middle, 0, succ_edge(f, from, index));
    attach_head(f, from, index, middle);
    inst_insert(f, inst_new(f, OP_JUMP, TYPE_VOID, NULL, 0), middle, NO_VALUE);
    return middle;
}

void block_swap_succs(Func *f, Block b, uint32_t first, uint32_t second)
{
    Edge first_target = succ_edge(f, b, first);
    join(f, b, first, succ_edge(f, b, second));
    join(f, b, second, first_target);
    if (first != second && branch_is_biased(f, b))
        branch_set_rare(f, b, branch_is_rare(f, b, 0));
}

void edge_copy_phi_operands(Func *f, Block from, uint32_t index, Edge like)
{
    uint32_t input = succ_edge(f, from, index).index;
    EACH_PHI (phi, f, like.block)
        operand_set(f, phi, input, operand(f, phi, like.index));
}

static void delete_terminator(Func *f, Block b)
{
    Value last = block_terminator(f, b);
    if (op_has(value_op(f, last), TRAIT_TERMINATES))
        inst_delete(f, last);
}

void block_remove_terminator(Func *f, Block b)
{
    while (succ_count(f, b))
        edge_remove(f, b, succ_count(f, b) - 1);
    delete_terminator(f, b);
}

void block_keep_succ(Func *f, Block b, uint32_t kept)
{
    block_swap_succs(f, b, 0, kept);
    while (succ_count(f, b) > 1)
        edge_remove(f, b, succ_count(f, b) - 1);
    Builder at = {f, b, NO_VALUE, inst_at(f, block_terminator(f, b))->line};
    delete_terminator(f, b);
    build(&at, OP_JUMP, TYPE_VOID, NULL, 0);
}

void switch_remove_case(Func *f, Value v, uint32_t index)
{
    operand_remove(f, v, index);
    edge_remove(f, value_block(f, v), index);
}

/* Appends `first` and all after it to `to`, which takes over the outgoing edges as well. */
static void move_tail(Func *f, Block from, Value first, Block to)
{
    for (Value v = first, next; v != NO_VALUE; v = next) {
        next = inst_at(f, v)->next;
        inst_move(f, v, to, NO_VALUE);
    }
    block_at(f, to)->succs = block_at(f, from)->succs;
    block_at(f, from)->succs = (EdgeList){0};
    for (uint32_t i = 0; i < succ_count(f, to); i++)
        join(f, to, i, succ_edge(f, to, i));
}

Block block_split(Func *f, Value first)
{
    Block tail = block_new(f);
    move_tail(f, value_block(f, first), first, tail);
    return tail;
}

void block_merge_succ(Func *f, Block b)
{
    Block succ = block_succ(f, b, 0);
    CHECK(succ != b && succ_count(f, b) == 1 && pred_count(f, succ) == 1);
    EACH_PHI (phi, f, succ) {
        Value only = operand(f, phi, 0);
        inst_replace(f, phi, only != phi ? only : const_poison(f, value_type(f, phi)));
    }
    block_remove_terminator(f, b);
    move_tail(f, succ, block_at(f, succ)->first, b);
    block_at(f, succ)->deleted = true;
}

void block_delete(Func *f, Block b)
{
    block_remove_terminator(f, b);
    CHECK(pred_count(f, b) == 0);
    EACH_INST_BACKWARD (v, f, b) {
        if (value_is_used(f, v))
            value_replace_uses(f, v, const_poison(f, value_type(f, v)));
        inst_delete(f, v);
    }
    block_at(f, b)->deleted = true;
    f->cfg_version++;
}

bool cfg_remove_other_blocks(Func *f, IdList reachable, Arena *scratch)
{
    uint32_t count = 0;
    for (Block b = ENTRY_BLOCK; b < f->blocks.count; b++)
        count += !block_at(f, b)->deleted;
    if (count == reachable.count)
        return false;
    bool *kept = ARENA_ARRAY(scratch, bool, f->blocks.count);
    for (uint32_t i = 0; i < reachable.count; i++)
        kept[reachable.items[i]] = true;
    EACH_BLOCK (b, f)
        if (!kept[b])
            block_remove_terminator(f, b);
    EACH_BLOCK (b, f)
        if (!kept[b])
            block_delete(f, b);
    return true;
}

bool cfg_remove_unreachable(Func *f)
{
    Arena arena = {0};
    bool any = cfg_remove_other_blocks(f, cfg_reverse_postorder(f, &arena), &arena);
    arena_free(&arena);
    return any;
}

/* Successors are walked last to first, which puts the first one earliest in the result. */
IdList cfg_reverse_postorder(const Func *f, Arena *arena)
{
    uint32_t limit = f->blocks.count;
    uint32_t *unwalked = ARENA_ARRAY(arena, uint32_t, limit); /* successors left, plus one */
    /* The walk's stack grows from the front and the finished blocks from the back. */
    Block *blocks = ARENA_ARRAY(arena, Block, limit);
    uint32_t depth = 0;
    uint32_t finished = limit;
    blocks[depth++] = ENTRY_BLOCK;
    unwalked[ENTRY_BLOCK] = succ_count(f, ENTRY_BLOCK) + 1;
    while (depth) {
        Block b = blocks[depth - 1];
        if (unwalked[b] == 1) {
            depth--;
            blocks[--finished] = b;
            continue;
        }
        Block succ = block_succ(f, b, --unwalked[b] - 1);
        if (!unwalked[succ]) {
            unwalked[succ] = succ_count(f, succ) + 1;
            blocks[depth++] = succ;
        }
    }
    return (IdList){blocks + finished, limit - finished, limit - finished};
}
