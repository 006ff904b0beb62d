#include "smt/validation/lockstep/ssa.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum { MAX_ROUNDS = 64 };

PromotedVariable *variable_new(Func *f, Value initial, Arena *arena)
{
    PromotedVariable variable = {f, value_type(f, initial), initial, {arena}, {arena}};
    return arena_copy(arena, &variable, sizeof variable);
}

/* Leaves a new phi unfilled, so that nothing recurses. */
static Value reach_back(PromotedVariable *variable, Block b)
{
    Func *f = variable->f;
    while (pred_count(f, b) == 1) {
        b = block_pred(f, b, 0);
        if (idmap_get(&variable->assigned, b))
            return idmap_get(&variable->assigned, b);
    }
    if (b == ENTRY_BLOCK)
        return variable->initial;
    if (!idmap_get(&variable->at_start, b)) {
        Value phi = build_phi(f, b, variable->type);
        idmap_put(&variable->at_start, b, phi);
        ARENA_PUSH(variable->at_start.arena, &variable->unfilled, phi);
    }
    return idmap_get(&variable->at_start, b);
}

Value variable_at_start(PromotedVariable *variable, Block b)
{
    Func *f = variable->f;
    Value value = reach_back(variable, b);
    while (variable->unfilled.count) {
        Value phi = VEC_POP(&variable->unfilled);
        for (uint32_t i = 0; i < operand_count(f, phi); i++) {
            Block pred = block_pred(f, value_block(f, phi), i);
            Value assigned = idmap_get(&variable->assigned, pred);
            operand_set(f, phi, i, assigned ? assigned : reach_back(variable, pred));
        }
    }
    return value;
}

Value variable_at_end(PromotedVariable *variable, Block b)
{
    Value assigned = idmap_get(&variable->assigned, b);
    return assigned ? assigned : variable_at_start(variable, b);
}

/* `same` has, for each phi that has been reached, the value that it is taken to be. */
static Value only_operand(const Func *f, const Value *same, Value phi)
{
    Value only = NO_VALUE;
    for (uint32_t i = 0; i < operand_count(f, phi); i++) {
        Value v = operand(f, phi, i);
        v = value_op(f, v) == OP_PHI ? same[v] : v;
        if (v && only && v != only)
            return phi;
        only = v ? v : only;
    }
    return inst_at(f, phi)->flags ? phi : only;
}

/* Each round starts from the last one's answers, and the first assumes the best of back edges. */
void remove_trivial_phis(Func *f)
{
    Arena arena = {0};
    IdList order = cfg_reverse_postorder(f, &arena), phis = {0};
    for (uint32_t i = 0; i < order.count; i++)
        EACH_PHI (phi, f, order.items[i])
            ARENA_PUSH(&arena, &phis, phi);
    Value *same = ARENA_ARRAY(&arena, Value, f->insts.count);
    bool is_stable = false;
    for (uint32_t round = 0; round < MAX_ROUNDS && !is_stable; round++) {
        is_stable = true;
        for (uint32_t i = 0; i < phis.count; i++) {
            Value phi = phis.items[i], only = same[phi] == phi ? phi : only_operand(f, same, phi);
            is_stable &= only == same[phi];
            same[phi] = only;
        }
    }
    for (uint32_t i = 0; i < phis.count && is_stable; i++)
        if (same[phis.items[i]] != phis.items[i])
            inst_replace(f, phis.items[i], same[phis.items[i]]);
    arena_free(&arena);
}

static void split_vector_phi(Func *f, Value phi)
{
    Block b = value_block(f, phi);
    Type type = value_type(f, phi);
    Value whole = const_poison(f, type);
    Builder top = builder_after(f, phi);
    for (uint32_t lane = 0; lane < type_lanes(f->module, type); lane++) {
        Value part = build_phi(f, b, type_scalar(f->module, type));
        for (uint32_t i = 0; i < pred_count(f, b); i++) {
            Builder end = builder_before(f, block_terminator(f, block_pred(f, b, i)));
            operand_set(f, part, i, build_extract_lane(&end, operand(f, phi, i), lane));
        }
        whole = build_insert_lane(&top, whole, part, lane);
    }
    inst_replace(f, phi, whole);
}

void split_vector_phis(Func *f)
{
    for (Value v = 1, count = f->insts.count; v < count; v++)
        if (value_op(f, v) == OP_PHI && type_is_vector(f->module, value_type(f, v)))
            split_vector_phi(f, v);
}
