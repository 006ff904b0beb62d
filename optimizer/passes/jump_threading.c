/* Where an incoming edge decides a block's branch, that edge gets a copy of the block that goes
 * straight to the outcome. Edges with the same outcome share a copy.
 *
 * Only small blocks are copied, and never one at which a cycle is entered: that would give a loop
 * a second entry. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/facts.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/passes/edit.h"
#include "optimizer/passes/ssa_repair.h"
#include "optimizer/rules/fold.h"

enum {
    MAX_COPIED = 6,
    MAX_COPIED_UNDER_STRESS = 24,
    MAX_PHIS = 32,
    MAX_EVALUATION_DEPTH = 4,
    MAX_EVALUATED_OPERANDS = 3,
    MAX_CASES_SEARCHED = 64,
    MAX_EDGES_BACK = 3,
};

typedef struct Threader {
    PassContext *context;
    Func *f;
    Arena *arena;
    Block block;
    IdMap copy_for_succ; /* from a successor's index to an index into `copies`, plus one */
    VEC(CloneMap) copies;
} Threader;

/* The value of the i1 `v` if the branch that leads over this edge tested it. */
static Value tested_on_edge(Func *f, Value v, Edge from)
{
    if (value_op(f, block_terminator(f, from.block)) == OP_JUMP && pred_count(f, from.block) == 1)
        from = pred_edge(f, from.block, 0);
    Value branch = block_terminator(f, from.block);
    if (value_op(f, branch) != OP_BRANCH || operand(f, branch, 0) != v ||
        block_succ(f, from.block, 0) == block_succ(f, from.block, 1))
        return NO_VALUE;
    return const_bits(f, TYPE_I1, from.index == 0);
}

static Value on_edge(const Threader *t, Value v, uint32_t pred)
{
    const Func *f = t->f;
    return value_op(f, v) == OP_PHI && value_block(f, v) == t->block ? operand(f, v, pred) : v;
}

/* Adds what taking `edge` shows about `x`. */
static Facts given_edge(const Func *f, Facts facts, Value x, Edge edge)
{
    Value terminator = block_terminator(f, edge.block), test = operand_if_any(f, terminator, 0);
    uint32_t width = value_type(f, x);
    if (value_op(f, terminator) == OP_SWITCH && test == x && edge.index)
        return value_facts(f, operand(f, terminator, edge.index));
    if (value_op(f, terminator) != OP_BRANCH || value_op(f, test) != OP_ICMP ||
        operand(f, test, 0) != x || value_op(f, operand(f, test, 1)) != OP_CONST)
        return facts;
    Predicate predicate = inst_at(f, test)->predicate;
    return facts_given(facts, edge.index ? predicate_inverted(predicate) : predicate,
                       value_facts(f, operand(f, test, 1)), width);
}

/* The same for a pointer, of which only whether it is null is of interest. */
static Truth is_null_given_edge(const Func *f, Value x, Edge edge)
{
    Value terminator = block_terminator(f, edge.block), test = operand_if_any(f, terminator, 0);
    if (value_op(f, terminator) != OP_BRANCH || value_op(f, test) != OP_ICMP ||
        operand(f, test, 0) != x || !predicate_is_equality(inst_at(f, test)->predicate) ||
        !const_is_zero(f, operand(f, test, 1)))
        return TRUTH_UNKNOWN;
    return (inst_at(f, test)->predicate == PRED_EQ) == (edge.index == 0) ? TRUTH_TRUE : TRUTH_FALSE;
}

/* The last few edges that every path over `last` has taken since `x` was computed. */
static uint32_t edges_before(const Func *f, Edge last, Value x, Edge edges[MAX_EDGES_BACK])
{
    uint32_t count = 1;
    for (edges[0] = last; count < MAX_EDGES_BACK && pred_count(f, last.block) == 1 &&
                          value_block(f, x) != last.block;
         count++)
        last = edges[count] = pred_edge(f, last.block, 0);
    return count;
}

static Value compare_by_facts(const Threader *t, Value compare, uint32_t pred)
{
    Func *f = t->f;
    Value x = on_edge(t, operand(f, compare, 0), pred), y = operand(f, compare, 1);
    Predicate predicate = inst_at(f, compare)->predicate;
    if (value_op(f, y) != OP_CONST || value_block(f, x) == t->block)
        return NO_VALUE;
    Edge edges[MAX_EDGES_BACK];
    uint32_t count = edges_before(f, pred_edge(f, t->block, pred), x, edges);
    Truth truth = TRUTH_UNKNOWN;
    if (type_is_word(value_type(f, x))) {
        Facts facts = value_facts(f, x);
        while (count)
            facts = given_edge(f, facts, x, edges[--count]);
        truth = facts_compare(predicate, facts, value_facts(f, y));
    } else if (predicate_is_equality(predicate) && const_is_zero(f, y)) {
        while (count && !truth)
            truth = is_null_given_edge(f, x, edges[--count]);
        return truth ? const_bits(f, TYPE_I1, (truth == TRUTH_TRUE) == (predicate == PRED_EQ))
                     : NO_VALUE;
    }
    return truth != TRUTH_UNKNOWN ? const_bits(f, TYPE_I1, truth == TRUTH_TRUE) : NO_VALUE;
}

/* The constant that `v` is when the block is entered from predecessor `pred`, or NO_VALUE. */
static Value evaluate(const Threader *t, Value v, uint32_t pred, uint32_t depth)
{
    Func *f = t->f;
    if (value_op(f, v) == OP_PHI || value_block(f, v) != t->block) {
        v = on_edge(t, v, pred);
        return value_is_constant(f, v) ? v : tested_on_edge(f, v, pred_edge(f, t->block, pred));
    }
    if (depth == MAX_EVALUATION_DEPTH || operand_count(f, v) > MAX_EVALUATED_OPERANDS)
        return NO_VALUE;
    Value operands[MAX_EVALUATED_OPERANDS];
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        operands[i] = evaluate(t, operand(f, v, i), pred, depth + 1);
        if (operands[i] == NO_VALUE)
            return value_op(f, v) == OP_ICMP ? compare_by_facts(t, v, pred) : NO_VALUE;
        if (value_op(f, v) == OP_SELECT && value_op(f, operands[0]) == OP_CONST)
            return evaluate(t, operand(f, v, const_is_zero(f, operands[0]) ? 2 : 1), pred,
                            depth + 1);
    }
    return fold_inst(f, v, operands);
}

static bool is_small(const Threader *t)
{
    const Func *f = t->f;
    uint32_t limit = pass_heuristic(t->context, true) ? MAX_COPIED : MAX_COPIED_UNDER_STRESS;
    uint32_t phis = 0;
    uint32_t others = 0;
    EACH_INST (v, f, t->block) {
        phis += value_op(f, v) == OP_PHI;
        others += value_op(f, v) != OP_PHI && value_op(f, v) != OP_LIFETIME_END;
        if (phis > MAX_PHIS || others > limit + 1)
            return false;
    }
    return block_can_clone(f, t->block);
}

/* No edge enters the copy yet. */
static CloneMap copy_toward(Threader *t, uint32_t succ)
{
    Func *f = t->f;
    CloneMap map = clone_map_new(f, f, t->arena);
    Builder at = builder_at_end(f, block_new(f));
    idmap_put(&map.blocks, t->block, at.block);
    for (Value v = block_at(f, t->block)->first; v != block_terminator(f, t->block);
         v = inst_at(f, v)->next)
        clone_inst(&map, &at, v);
    Edge out = succ_edge(f, t->block, succ);
    build_jump(&at, out.block);
    EACH_PHI (phi, f, out.block)
        operand_set(f, phi, operand_count(f, phi) - 1,
                    cloned_value(&map, operand(f, phi, out.index)));
    return map;
}

static void thread_edge(Threader *t, uint32_t pred, uint32_t succ)
{
    Func *f = t->f;
    uint32_t number = idmap_get(&t->copy_for_succ, succ);
    if (!number) {
        ARENA_PUSH(t->arena, &t->copies, copy_toward(t, succ));
        number = t->copies.count;
        idmap_put(&t->copy_for_succ, succ, number);
    }
    const CloneMap *map = &t->copies.items[number - 1];
    Value incoming[MAX_PHIS];
    uint32_t count = 0;
    EACH_PHI (phi, f, t->block)
        incoming[count++] = operand(f, phi, pred);
    Edge from = pred_edge(f, t->block, pred);
    if (branch_is_rare(f, t->block, succ) && !branch_is_biased(f, from.block))
        branch_set_rare(f, from.block, from.index);
    Block copy = cloned_block(map, t->block);
    uint32_t index = edge_redirect(f, from.block, from.index, copy);
    count = 0;
    EACH_PHI (phi, f, copy)
        operand_set(f, phi, index, incoming[count++]);
}

static bool thread_block(Threader *t)
{
    Func *f = t->f;
    Value terminator = block_terminator(f, t->block);
    t->copies.count = 0;
    t->copy_for_succ = (IdMap){.arena = t->arena};
    for (uint32_t pred = pred_count(f, t->block); pred-- > 0;) {
        Value outcome = evaluate(t, operand(f, terminator, 0), pred, 0);
        if (outcome == NO_VALUE || value_op(f, outcome) != OP_CONST)
            continue;
        if (!t->copies.count && !is_small(t))
            return false;
        thread_edge(t, pred, succ_taken_for(f, terminator, outcome));
    }
    if (!t->copies.count)
        return false;
    /* An edge from a block that nothing enters would bring undef into the repair. */
    if (pred_count(f, t->block) == 0) {
        block_remove_terminator(f, t->block);
        Builder end = builder_at_end(f, t->block);
        build_unreachable(&end);
    }
    ssa_repair_clones(f, &t->block, 1, t->copies.items, t->copies.count, t->arena);
    return true;
}

bool run_jump_threading(PassContext *context)
{
    Func *f = context->f;
    Threader t = {.context = context, .f = f, .arena = context->scratch};
    IdList order = pass_dominators(context)->order;
    const bool *cycle_entry = find_cycle_entries(f, order, t.arena);
    bool changed = false;
    for (uint32_t i = 0; i < order.count; i++) {
        t.block = order.items[i];
        uint32_t succs = succ_count(f, t.block);
        if (succs > 1 && succs <= MAX_CASES_SEARCHED && pred_count(f, t.block) > 1 &&
            !cycle_entry[t.block])
            changed |= thread_block(&t);
    }
    return changed;
}
