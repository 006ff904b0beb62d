/* Sparse conditional constant propagation (Wegman and Zadeck). Values start unseen and edges
 * dead, and both only ever move toward varying and live.
 *
 * Undef and poison are constants here. Either may still become a plain constant, which refines
 * it. A phi takes in one operand at a time, so a wide one costs no more than its width. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/passes/edit.h"
#include "optimizer/rules/fold.h"

#define UNSEEN NO_VALUE
#define VARYING UINT32_MAX

enum { MAX_FOLDED_OPERANDS = 4 };

typedef struct Propagation {
    Func *f;
    Arena *arena;
    Value *states; /* by instruction: UNSEEN, a constant or VARYING */
    bool *block_live;
    bool *edge_live; /* by the edge's slot in its target's list */
    IdList blocks;
    IdList lowered;
} Propagation;

static Value state_of(const Propagation *s, Value v)
{
    return value_is_inst(s->f, v) ? s->states[v] : value_op(s->f, v) == OP_ARG ? VARYING : v;
}

static bool refines(const Func *f, Value specific, Value loose)
{
    Op op = value_op(f, specific);
    return value_op(f, loose) == OP_POISON ||
           (value_op(f, loose) == OP_UNDEF && (op == OP_CONST || op == OP_SYMBOL));
}

static Value meet(const Func *f, Value a, Value b)
{
    if (a == UNSEEN || a == b || b == VARYING)
        return b;
    if (b == UNSEEN || a == VARYING)
        return a;
    return refines(f, a, b) ? a : refines(f, b, a) ? b : VARYING;
}

static void lower(Propagation *s, Value v, Value state)
{
    Value met = meet(s->f, s->states[v], state);
    if (met == s->states[v])
        return;
    s->states[v] = met;
    ARENA_PUSH(s->arena, &s->lowered, v);
}

static bool *edge_flag(const Propagation *s, Block b, uint32_t pred_index)
{
    return &s->edge_live[block_at(s->f, b)->preds.start + pred_index];
}

static void enliven_edge(Propagation *s, Block from, uint32_t index)
{
    Edge edge = succ_edge(s->f, from, index);
    if (*edge_flag(s, edge.block, edge.index))
        return;
    *edge_flag(s, edge.block, edge.index) = true;
    EACH_PHI (phi, s->f, edge.block)
        lower(s, phi, state_of(s, operand(s->f, phi, edge.index)));
    if (!s->block_live[edge.block])
        ARENA_PUSH(s->arena, &s->blocks, edge.block);
    s->block_live[edge.block] = true;
}

static void visit_terminator(Propagation *s, Value v)
{
    const Func *f = s->f;
    Block b = value_block(f, v);
    Value state = succ_count(f, b) > 1 ? state_of(s, operand(f, v, 0)) : VARYING;
    if (state == UNSEEN)
        return;
    if (state != VARYING && value_op(f, state) == OP_CONST) {
        enliven_edge(s, b, succ_taken_for(f, v, state));
        return;
    }
    for (uint32_t i = 0; i < succ_count(f, b); i++)
        enliven_edge(s, b, i);
}

static Value evaluate_select(const Propagation *s, Value v)
{
    const Func *f = s->f;
    Value condition = state_of(s, operand(f, v, 0));
    if (condition == UNSEEN)
        return UNSEEN;
    if (condition != VARYING && value_op(f, condition) == OP_CONST)
        return state_of(s, operand(f, v, const_unsigned(f, condition) ? 1 : 2));
    return meet(f, state_of(s, operand(f, v, 1)), state_of(s, operand(f, v, 2)));
}

static Value evaluate(const Propagation *s, Value v)
{
    Func *f = s->f;
    uint32_t count = operand_count(f, v);
    if (value_op(f, v) == OP_SELECT)
        return evaluate_select(s, v);
    if (count > MAX_FOLDED_OPERANDS ||
        op_has(value_op(f, v), TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED))
        return VARYING;
    Value operands[MAX_FOLDED_OPERANDS];
    bool unseen = false;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = state_of(s, operand(f, v, i));
        if (operands[i] == VARYING)
            return VARYING;
        unseen |= operands[i] == UNSEEN;
    }
    if (unseen)
        return UNSEEN;
    Value folded = fold_inst(f, v, operands);
    return folded != NO_VALUE ? folded : VARYING;
}

static void visit(Propagation *s, Value v)
{
    if (op_has(value_op(s->f, v), TRAIT_TERMINATES))
        visit_terminator(s, v);
    else if (s->states[v] != VARYING)
        lower(s, v, evaluate(s, v));
}

static void visit_users(Propagation *s, Value v)
{
    const Func *f = s->f;
    EACH_USE (use, f, v) {
        Value user = use_user(f, use);
        if (!s->block_live[value_block(f, user)])
            continue;
        if (value_op(f, user) != OP_PHI)
            visit(s, user);
        else if (*edge_flag(s, value_block(f, user), use_index(f, use)))
            lower(s, user, s->states[v]);
    }
}

static void solve(Propagation *s)
{
    s->block_live[ENTRY_BLOCK] = true;
    ARENA_PUSH(s->arena, &s->blocks, ENTRY_BLOCK);
    while (s->blocks.count || s->lowered.count) {
        if (s->lowered.count) {
            visit_users(s, VEC_POP(&s->lowered));
            continue;
        }
        Block b = VEC_POP(&s->blocks);
        EACH_INST (v, s->f, b)
            if (value_op(s->f, v) != OP_PHI)
                visit(s, v);
    }
}

bool run_sccp(PassContext *context)
{
    Func *f = context->f;
    Arena *arena = context->scratch;
    Propagation s = {.f = f,
                     .arena = arena,
                     .states = ARENA_ARRAY(arena, Value, f->insts.count),
                     .block_live = ARENA_ARRAY(arena, bool, f->blocks.count),
                     .edge_live = ARENA_ARRAY(arena, bool, f->edges.count)};
    Value value_count = f->insts.count;
    solve(&s);
    bool changed = false;
    for (Value v = 1; v < value_count; v++) {
        if (s.states[v] != UNSEEN && s.states[v] != VARYING) {
            inst_replace(f, v, s.states[v]);
            changed = true;
        }
    }
    EACH_BLOCK (b, f)
        changed |= s.block_live[b] && fold_constant_branch(f, b);
    return changed;
}
