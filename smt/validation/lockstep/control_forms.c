#include "smt/validation/lockstep/control_forms.h"

#include "optimizer/analysis/loops.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "smt/validation/lockstep/body.h"

/* Threading */

static bool is_own_phi(const Func *f, Block b, Value v)
{
    return value_op(f, v) == OP_PHI && value_block(f, v) == b;
}

/* It has only phis and a branch on one, and nothing past its edges uses them. */
static bool is_threadable(const Func *f, const Dominators *dom, Block b)
{
    Value last = block_terminator(f, b);
    if ((value_op(f, last) != OP_BRANCH && value_op(f, last) != OP_SWITCH) ||
        inst_at(f, last)->flags || !is_own_phi(f, b, operand(f, last, 0)) ||
        value_op(f, inst_at(f, last)->prev) != OP_PHI)
        return false;
    for (uint32_t i = 0; i < pred_count(f, b); i++)
        if (dom_dominates(dom, b, block_pred(f, b, i)))
            return false;
    EACH_PHI (phi, f, b)
        EACH_USE (use, f, phi)
            if (inst_at(f, phi)->flags || use_block(f, use) != b)
                return false;
    return true;
}

static uint32_t edge_taken_for(const Func *f, Value branch, Value constant)
{
    if (value_op(f, branch) == OP_BRANCH)
        return const_is_zero(f, constant);
    for (uint32_t i = 1; i < operand_count(f, branch); i++)
        if (operand(f, branch, i) == constant)
            return i;
    return 0;
}

void fold_constant_branches(Func *f)
{
    EACH_BLOCK (b, f) {
        Value last = block_terminator(f, b);
        if ((value_op(f, last) != OP_BRANCH && value_op(f, last) != OP_SWITCH) ||
            value_op(f, operand(f, last, 0)) != OP_CONST)
            continue;
        uint32_t taken = edge_taken_for(f, last, operand(f, last, 0));
        /* A jump would lose the word that its loop must progress. */
        if (!inst_at(f, last)->flags || pred_count(f, block_succ(f, b, taken)) == 1)
            block_keep_succ(f, b, taken);
    }
    cfg_remove_unreachable(f);
}

static void thread_edge(Func *f, Block b, uint32_t incoming, Arena *arena)
{
    Value branch = block_terminator(f, b);
    Edge onward =
        succ_edge(f, b, edge_taken_for(f, branch, operand(f, operand(f, branch, 0), incoming)));
    IdList values = {0};
    EACH_PHI (phi, f, onward.block) {
        Value v = operand(f, phi, onward.index);
        ARENA_PUSH(arena, &values, is_own_phi(f, b, v) ? operand(f, v, incoming) : v);
    }
    /* Two edges from one block could not give a phi different values. */
    Edge from = pred_edge(f, b, incoming);
    uint32_t index = edge_redirect(f, edge_split(f, from.block, from.index), 0, onward.block);
    const Value *next = values.items;
    EACH_PHI (phi, f, onward.block)
        operand_set(f, phi, index, *next++);
}

void thread_decided_branches(Func *f, Arena *arena)
{
    const Dominators *dom = dom_compute(f, arena);
    IdList threadable = {0};
    for (uint32_t i = 0; i < dom->order.count; i++)
        if (is_threadable(f, dom, dom->order.items[i]))
            ARENA_PUSH(arena, &threadable, dom->order.items[i]);
    for (const Block *b = threadable.items; b < threadable.items + threadable.count; b++) {
        Value selector = operand(f, block_terminator(f, *b), 0);
        for (uint32_t i = pred_count(f, *b); i-- > 0;)
            if (value_op(f, operand(f, selector, i)) == OP_CONST &&
                !inst_at(f, block_terminator(f, block_pred(f, *b, i)))->flags)
                thread_edge(f, *b, i, arena);
    }
    cfg_remove_unreachable(f);
}

/* Gating */

/* Control enters `b` by its edge `incoming` only after `gate` has last taken its edge `arm`. */
static bool follows_arm(const Func *f, const Dominators *dom, Block gate, uint32_t arm, Block b,
                        uint32_t incoming)
{
    Edge edge = pred_edge(f, b, incoming);
    Block first = block_succ(f, gate, arm);
    return edge.block == gate ? edge.index == arm
                              : pred_count(f, first) == 1 && dom_dominates(dom, first, edge.block);
}

static void gate_phi(Func *f, const Dominators *dom, Value phi)
{
    Block b = value_block(f, phi), gate = dom->parent[b];
    Value arms[2] = {NO_VALUE, NO_VALUE};
    for (uint32_t i = 0; i < pred_count(f, b); i++) {
        uint32_t arm = !follows_arm(f, dom, gate, 0, b, i);
        Value v = operand(f, phi, i);
        if (!follows_arm(f, dom, gate, arm, b, i) || (arms[arm] && arms[arm] != v) ||
            value_op(f, v) != OP_CONST)
            return;
        arms[arm] = v;
    }
    if (!arms[0] || !arms[1] || inst_at(f, phi)->flags)
        return;
    Value first = phi;
    while (value_op(f, first) == OP_PHI)
        first = inst_at(f, first)->next;
    Builder at = builder_before(f, first);
    inst_replace(f, phi,
                 build_select(&at, operand(f, block_terminator(f, gate), 0), arms[0], arms[1]));
}

void gate_phis(Func *f, Arena *arena)
{
    const Dominators *dom = dom_compute(f, arena);
    EACH_BLOCK (b, f)
        if (b != ENTRY_BLOCK && !block_landing_pad(f, b) &&
            value_op(f, block_terminator(f, dom->parent[b])) == OP_BRANCH)
            EACH_PHI (phi, f, b)
                gate_phi(f, dom, phi);
}

/* Idle loops */

static bool is_idle(const Func *f, const Loops *loops, LoopId id, Value v)
{
    EACH_USE (use, f, v)
        if (!loop_contains(loops, id, value_block(f, use_user(f, use))))
            return false;
    Op op = value_op(f, v);
    return op == OP_PHI || op == OP_JUMP || op == OP_BRANCH || op == OP_SWITCH || is_pure(f, v) ||
           (op == OP_LOAD && inst_is_simple(f, v));
}

/* Its one way out, or a zeroed edge. */
static Edge exit_if_idle(const Func *f, const Loops *loops, LoopId id)
{
    const Loop *loop = &loops->items[id];
    Edge exit = {0};
    bool must_progress = func_attrs(f)->function.bits & (ATTR_MUSTPROGRESS | ATTR_WILLRETURN);
    for (const Block *b = loop->blocks; b < loop->blocks + loop->block_count; b++) {
        EACH_INST (v, f, *b)
            if (!is_idle(f, loops, id, v))
                return (Edge){0};
        for (uint32_t i = 0; i < succ_count(f, *b); i++) {
            must_progress |= block_succ(f, *b, i) == loop->header &&
                             inst_at(f, block_terminator(f, *b))->flags & FLAG_MUST_PROGRESS;
            if (loop_contains(loops, id, block_succ(f, *b, i)))
                continue;
            if (exit.block)
                return (Edge){0};
            exit = (Edge){*b, i};
        }
    }
    return must_progress ? exit : (Edge){0};
}

/* The header of an innermost one, or NO_BLOCK. */
static Block find_idle_loop(const Func *f, Edge *exit, Arena *arena)
{
    const Loops *loops = loops_compute(f, dom_compute(f, arena), arena);
    for (LoopId id = 1; id < loops->count && !loops->items[NO_LOOP].irreducible; id++) {
        *exit = loops->items[id].last_nested == id ? exit_if_idle(f, loops, id) : (Edge){0};
        if (exit->block)
            return loops->items[id].header;
    }
    return NO_BLOCK;
}

bool has_idle_loop(const Func *f, Arena *arena)
{
    return find_idle_loop(f, &(Edge){0}, arena);
}

bool skip_idle_loop(Func *f, Arena *arena)
{
    Edge exit;
    Block header = find_idle_loop(f, &exit, arena);
    if (!header)
        return false;
    Block after = edge_split(f, exit.block, exit.index);
    block_remove_terminator(f, header);
    Builder end = builder_at_end(f, header);
    build_jump(&end, after);
    cfg_remove_unreachable(f);
    return true;
}

/* Splitting */

static bool ends_piece(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return op == OP_STORE || op == OP_MEMSET || op_shape(op) == SHAPE_MEMORY_COPY ||
           (op == OP_CALL && !call_is_invoked(f, v) && !(inst_at(f, v)->flags & FLAG_MUST_TAIL) &&
            inst_has_effects(f, v));
}

void split_after_effects(Func *f)
{
    for (Block b = f->blocks.count; b-- > ENTRY_BLOCK;) {
        Value last = block_at(f, b)->deleted ? NO_VALUE : block_terminator(f, b);
        /* An alloca that left the entry block would no longer be static. */
        for (Value v = last ? inst_at(f, last)->prev : NO_VALUE; v && value_op(f, v) != OP_ALLOCA;
             v = inst_at(f, v)->prev) {
            Op next = value_op(f, inst_at(f, v)->next);
            if (!ends_piece(f, v) || next == OP_JUMP || next == OP_UNREACHABLE || next == OP_RET)
                continue;
            Block rest = block_split(f, inst_at(f, v)->next);
            Builder end = builder_at_end(f, b);
            build_jump(&end, rest);
        }
    }
}

bool is_split_block(const Func *f, Block b)
{
    return pred_count(f, b) == 1 && succ_count(f, block_pred(f, b, 0)) == 1 &&
           !block_landing_pad(f, block_pred(f, b, 0));
}
