/* Tidies the control-flow graph: settles branches that have one possible outcome, joins chains of
 * blocks, and sends edges past empty blocks.
 *
 * Joining goes with the flow of control and bypassing against it, so that each instruction and
 * each edge moves once. Loops keep their shape: a preheader stays, and no edge is added to a
 * header. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/passes/edit.h"

enum { MAX_ROUNDS = 4, MAX_SUCCS_SEARCHED = 8 };

typedef struct Cleanup {
    Func *f;
    Arena *arena;
    uint32_t *position; /* in reverse postorder, when the round began */
    const bool *cycle_entry;
    IdList incoming;
    bool edited; /* something other than an edge */
} Cleanup;

static bool is_dead_end(const Func *f, Block b)
{
    return value_op(f, block_first_non_phi(f, b)) == OP_UNREACHABLE;
}

static void keep_succ(Func *f, Block b, uint32_t kept)
{
    Value condition = operand(f, block_terminator(f, b), 0);
    block_keep_succ(f, b, kept);
    delete_if_unused(f, condition);
}

static void make_unreachable(Func *f, Block b)
{
    block_remove_terminator(f, b);
    Builder at = builder_at_end(f, b);
    build_unreachable(&at);
}

static bool is_negation(const Func *f, Value v)
{
    return value_op(f, v) == OP_XOR && value_op(f, operand(f, v, 1)) == OP_CONST &&
           !const_is_zero(f, operand(f, v, 1));
}

static void simplify_branch(Func *f, Block b, Value branch)
{
    Value condition = operand(f, branch, 0);
    if (block_succ(f, b, 0) == block_succ(f, b, 1) || is_dead_end(f, block_succ(f, b, 1))) {
        keep_succ(f, b, 0);
    } else if (is_dead_end(f, block_succ(f, b, 0))) {
        keep_succ(f, b, 1);
    } else if (is_negation(f, condition)) {
        operand_set(f, branch, 0, operand(f, condition, 0));
        block_swap_succs(f, b, 0, 1);
        delete_if_unused(f, condition);
    }
}

/* The test for cases that are consecutive numbers and share a target, or NO_VALUE. */
static Value build_case_test(Builder *at, Value v)
{
    Func *f = at->f;
    uint32_t cases = operand_count(f, v) - 1;
    Value selector = operand(f, v, 0);
    Type type = value_type(f, selector);
    if (cases == 1)
        return build_compare(at, PRED_EQ, selector, operand(f, v, 1));
    if (!type_is_word(type))
        return NO_VALUE;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (uint32_t i = 1; i <= cases; i++) {
        if (block_succ(f, at->block, i) != block_succ(f, at->block, 1))
            return NO_VALUE;
        least = MIN(least, const_unsigned(f, operand(f, v, i)));
        most = MAX(most, const_unsigned(f, operand(f, v, i)));
    }
    if (most - least != cases - 1)
        return NO_VALUE;
    Value distance = build_binary(at, OP_SUB, 0, selector, const_bits(f, type, least));
    return build_compare(at, PRED_ULE, distance, const_bits(f, type, most - least));
}

static void simplify_switch(Func *f, Block b, Value v)
{
    for (uint32_t i = operand_count(f, v) - 1; i > 0; i--)
        if (block_succ(f, b, i) == block_succ(f, b, 0) || is_dead_end(f, block_succ(f, b, i)))
            switch_remove_case(f, v, i);
    if (succ_count(f, b) == 1) {
        keep_succ(f, b, 0);
        return;
    }
    Builder at = builder_before(f, v);
    Value test = build_case_test(&at, v);
    if (test == NO_VALUE)
        return;
    while (succ_count(f, b) > 2)
        edge_remove(f, b, succ_count(f, b) - 1);
    block_swap_succs(f, b, 0, 1);
    build(&at, OP_BRANCH, TYPE_VOID, &test, 1);
    inst_delete(f, v);
    simplify_branch(f, b, block_terminator(f, b));
}

/* Whatever is certain to run into `unreachable` is undefined behaviour itself. */
static void trim_before_unreachable(Cleanup *c, Value end)
{
    Func *f = c->f;
    for (Value v; (v = inst_at(f, end)->prev) != NO_VALUE; c->edited = true) {
        if ((inst_traits(f, v) & TRAIT_MAY_LEAVE) || !inst_is_simple(f, v) ||
            value_op(f, v) == OP_CALL)
            break;
        inst_replace(f, v, value_is_used(f, v) ? const_poison(f, value_type(f, v)) : v);
    }
}

static void simplify_terminator(Cleanup *c, Block b)
{
    Func *f = c->f;
    Value v = block_terminator(f, b);
    if (value_op(f, v) == OP_UNREACHABLE)
        trim_before_unreachable(c, v);
    if ((value_op(f, v) != OP_BRANCH && value_op(f, v) != OP_SWITCH) || fold_constant_branch(f, b))
        return;
    Op tested = value_op(f, operand(f, v, 0));
    if (tested == OP_POISON || tested == OP_UNDEF)
        make_unreachable(f, b);
    else if (value_op(f, v) == OP_BRANCH)
        simplify_branch(f, b, v);
    else
        simplify_switch(f, b, v);
}

static bool can_merge_succ(const Func *f, Block b)
{
    return value_op(f, block_terminator(f, b)) == OP_JUMP && block_succ(f, b, 0) != b &&
           pred_count(f, block_succ(f, b, 0)) == 1;
}

static void remove_single_phis(Cleanup *c, Block b)
{
    EACH_PHI (phi, c->f, b) {
        if (operand(c->f, phi, 0) == phi)
            continue;
        inst_replace(c->f, phi, operand(c->f, phi, 0));
        c->edited = true;
    }
}

static void settle_block(Cleanup *c, Block b)
{
    Func *f = c->f;
    if (b != ENTRY_BLOCK && pred_count(f, b) == 0) {
        block_delete(f, b);
        return;
    }
    if (pred_count(f, b) == 1 && block_pred(f, b, 0) != b) {
        remove_single_phis(c, b);
        if (can_merge_succ(f, block_pred(f, b, 0))) {
            b = block_pred(f, b, 0);
            block_merge_succ(f, b);
        }
    }
    simplify_terminator(c, b);
}

/* `b` holds only phis and a jump, and nothing but the next block's phis uses them. */
static bool is_passage(const Func *f, Block b)
{
    if (b == ENTRY_BLOCK || value_op(f, block_first_non_phi(f, b)) != OP_JUMP)
        return false;
    EACH_PHI (phi, f, b)
        EACH_USE (use, f, phi)
            if (use_block(f, use) != b || value_block(f, use_user(f, use)) == b)
                return false;
    return true;
}

static void gather_incoming(Cleanup *c, Block b, uint32_t pred_index)
{
    Func *f = c->f;
    Edge out = succ_edge(f, b, 0);
    c->incoming.count = 0;
    EACH_PHI (phi, f, out.block) {
        Value v = operand(f, phi, out.index);
        ARENA_PUSH(c->arena, &c->incoming, value_block(f, v) == b ? operand(f, v, pred_index) : v);
    }
}

/* Two edges between the same blocks must bring the same values. */
static bool incoming_conflicts(const Cleanup *c, Block from, Block to)
{
    const Func *f = c->f;
    if (!c->incoming.count)
        return false;
    if (succ_count(f, from) > MAX_SUCCS_SEARCHED)
        return true;
    for (uint32_t i = 0; i < succ_count(f, from); i++) {
        Edge edge = succ_edge(f, from, i);
        const Value *incoming = c->incoming.items;
        if (edge.block == to)
            EACH_PHI (phi, f, to)
                if (operand(f, phi, edge.index) != *incoming++)
                    return true;
    }
    return false;
}

static Inst *terminator_at(const Func *f, Block b)
{
    return inst_at(f, block_terminator(f, b));
}

/* A latch can go if its one predecessor can take over, and closes no other loop. */
static bool is_spare_latch(const Cleanup *c, Block b)
{
    const Func *f = c->f;
    if (pred_count(f, b) != 1 || c->position[block_succ(f, b, 0)] > c->position[b])
        return false;
    Block pred = block_pred(f, b, 0);
    if (succ_count(f, pred) != 2)
        return false;
    Block other = block_succ(f, pred, 1 - pred_edge(f, b, 0).index);
    return c->position[other] > c->position[pred] &&
           !(terminator_at(f, pred)->flags & FLAG_MUST_PROGRESS);
}

static void bypass_block(Cleanup *c, Block b)
{
    Func *f = c->f;
    if (c->cycle_entry[b] || !is_passage(f, b))
        return;
    Block to = block_succ(f, b, 0);
    if (c->cycle_entry[to] && !is_spare_latch(c, b))
        return;
    for (uint32_t i = pred_count(f, b); i-- > 0;) {
        Edge in = pred_edge(f, b, i);
        gather_incoming(c, b, i);
        if (incoming_conflicts(c, in.block, to))
            continue;
        uint32_t index = edge_redirect(f, in.block, in.index, to);
        const Value *incoming = c->incoming.items;
        EACH_PHI (phi, f, to)
            operand_set(f, phi, index, *incoming++);
        if (c->cycle_entry[to])
            terminator_at(f, in.block)->flags |= terminator_at(f, b)->flags;
    }
    if (pred_count(f, b) == 0)
        block_delete(f, b);
}

static bool is_untidy(const Func *f, Block b)
{
    return can_merge_succ(f, b) ||
           (succ_count(f, b) == 2 && block_succ(f, b, 0) == block_succ(f, b, 1)) ||
           (succ_count(f, b) > 1 && value_is_constant(f, operand(f, block_terminator(f, b), 0)));
}

static bool has_forward_pred(const Cleanup *c, Block b)
{
    for (uint32_t i = 0; i < pred_count(c->f, b); i++)
        if (c->position[block_pred(c->f, b, i)] < c->position[b])
            return true;
    return false;
}

/* `order` has every block, in reverse postorder. True if another round would find more to do. */
static bool clean_once(Cleanup *c, IdList order)
{
    Func *f = c->f;
    c->position = ARENA_ARRAY(c->arena, uint32_t, f->blocks.count);
    for (uint32_t i = 0; i < order.count; i++)
        c->position[order.items[i]] = i;
    for (uint32_t i = 0; i < order.count; i++)
        settle_block(c, order.items[i]);
    c->cycle_entry = find_cycle_entries(f, order, c->arena);
    for (uint32_t i = order.count; i-- > 0;)
        if (!block_at(f, order.items[i])->deleted)
            bypass_block(c, order.items[i]);
    EACH_BLOCK (b, f)
        if (is_untidy(f, b) || (c->cycle_entry[b] && !has_forward_pred(c, b)))
            return true;
    return false;
}

bool run_cfg(PassContext *context)
{
    Cleanup c = {.f = context->f, .arena = context->scratch};
    uint32_t version = c.f->cfg_version;
    IdList order = pass_dominators(context)->order;
    for (uint32_t round = 1; clean_once(&c, order) && round < MAX_ROUNDS; round++) {
        order = cfg_reverse_postorder(c.f, c.arena);
        cfg_remove_other_blocks(c.f, order, c.arena);
    }
    return c.edited || c.f->cfg_version != version;
}
