/* A query gathers the blocks that lie between it and the definitions, and finds by optimistic
 * iteration which of them see more than one value. Only those get a phi.
 *
 * The idea of searching back from uses is from Braun and others, "Simple and Efficient
 * Construction of Static Single Assignment Form". */
#include "optimizer/passes/ssa_repair.h"

#include "optimizer/ir/builder.h"

typedef struct Visit {
    Block block;
    uint32_t next_pred;
} Visit;

struct SsaVariable {
    Func *f;
    Type type;
    Arena *arena;
    IdMap defined;  /* from a block to its definition */
    IdMap entering; /* from a block to its value on entry, or UNSETTLED */
    IdList region;  /* of the current query; predecessors first, except around cycles */
    VEC(Visit) stack;
};

#define UNSETTLED UINT32_MAX

SsaVariable *ssa_variable_new(Func *f, Type type, Arena *arena)
{
    SsaVariable *variable = ARENA_NEW(arena, SsaVariable);
    *variable = (SsaVariable){f, type, arena, {.arena = arena}, {.arena = arena}, {0}, {0}};
    return variable;
}

void ssa_define(SsaVariable *variable, Block b, Value v)
{
    idmap_put(&variable->defined, b, v);
}

/* NO_VALUE if no query has come this way. */
static Value leaving(const SsaVariable *variable, Block b)
{
    Value v = idmap_get(&variable->defined, b);
    return v != NO_VALUE ? v : idmap_get(&variable->entering, b);
}

static void open_block(SsaVariable *variable, Block b)
{
    idmap_put(&variable->entering, b, UNSETTLED);
    ARENA_PUSH(variable->arena, &variable->stack, (Visit){b, 0});
}

static void gather_region(SsaVariable *variable, Block start)
{
    variable->region.count = 0;
    open_block(variable, start);
    while (variable->stack.count) {
        Visit *visit = &VEC_LAST(&variable->stack);
        if (visit->next_pred == pred_count(variable->f, visit->block)) {
            ARENA_PUSH(variable->arena, &variable->region, VEC_POP(&variable->stack).block);
            continue;
        }
        Block pred = block_pred(variable->f, visit->block, visit->next_pred++);
        if (leaving(variable, pred) == NO_VALUE)
            open_block(variable, pred);
    }
}

/* What a block's predecessors agree on so far, or else a new phi. */
static Value merge_preds(SsaVariable *variable, Block b)
{
    Func *f = variable->f;
    Value merged = pred_count(f, b) ? UNSETTLED : const_undef(f, variable->type);
    for (uint32_t i = 0; i < pred_count(f, b); i++) {
        Value v = leaving(variable, block_pred(f, b, i));
        if (v == UNSETTLED || v == merged)
            continue;
        if (merged != UNSETTLED)
            return build_phi(f, b, variable->type);
        merged = v;
    }
    return merged;
}

static Value own_phi(const SsaVariable *variable, Block b, Value first_new)
{
    Value v = idmap_get(&variable->entering, b);
    bool owned = v != UNSETTLED && v >= first_new && value_block(variable->f, v) == b;
    return owned ? v : NO_VALUE;
}

/* While values are still spreading, an edge can lag behind and call for a phi that the end
 * result does not need. That one merges a single value, and the simplifier removes it. */
static void settle_region(SsaVariable *variable, Value first_new)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < variable->region.count; i++) {
            Block b = variable->region.items[i];
            if (own_phi(variable, b, first_new) != NO_VALUE)
                continue;
            Value merged = merge_preds(variable, b);
            changed |= merged != idmap_get(&variable->entering, b);
            idmap_put(&variable->entering, b, merged);
        }
    }
}

/* Only a cycle that nothing enters is left unsettled. */
static Value settled(SsaVariable *variable, Value v)
{
    return v == UNSETTLED ? const_undef(variable->f, variable->type) : v;
}

Value ssa_value_on_entry(SsaVariable *variable, Block b)
{
    Func *f = variable->f;
    if (idmap_get(&variable->entering, b) == NO_VALUE) {
        Value first_new = f->insts.count;
        gather_region(variable, b);
        settle_region(variable, first_new);
        for (uint32_t i = 0; i < variable->region.count; i++) {
            Block merge = variable->region.items[i];
            Value phi = own_phi(variable, merge, first_new);
            for (uint32_t j = 0; phi != NO_VALUE && j < pred_count(f, merge); j++)
                operand_set(f, phi, j,
                            settled(variable, leaving(variable, block_pred(f, merge, j))));
        }
    }
    return settled(variable, idmap_get(&variable->entering, b));
}

Value ssa_value_on_exit(SsaVariable *variable, Block b)
{
    Value v = idmap_get(&variable->defined, b);
    return v != NO_VALUE ? v : ssa_value_on_entry(variable, b);
}

/* Use ids can move when phis are added, so a use is named by its user and index. */
typedef struct DistantUse {
    Value user;
    uint32_t index;
} DistantUse;

typedef struct Repair {
    Func *f;
    const CloneMap *maps;
    uint32_t map_count;
    Arena *arena;
    VEC(DistantUse) uses;
} Repair;

static void repair_value(Repair *repair, Value v)
{
    Func *f = repair->f;
    Block home = value_block(f, v);
    repair->uses.count = 0;
    EACH_USE (use, f, v)
        if (use_block(f, use) != home)
            ARENA_PUSH(repair->arena, &repair->uses,
                       (DistantUse){use_user(f, use), use_index(f, use)});
    if (!repair->uses.count)
        return;
    SsaVariable *variable = ssa_variable_new(f, value_type(f, v), repair->arena);
    ssa_define(variable, home, v);
    for (uint32_t i = 0; i < repair->map_count; i++)
        ssa_define(variable, cloned_block(&repair->maps[i], home),
                   cloned_value(&repair->maps[i], v));
    for (uint32_t i = 0; i < repair->uses.count; i++) {
        DistantUse use = repair->uses.items[i];
        Block b = value_block(f, use.user);
        Value reaching = value_op(f, use.user) == OP_PHI
                             ? ssa_value_on_exit(variable, block_pred(f, b, use.index))
                             : ssa_value_on_entry(variable, b);
        operand_set(f, use.user, use.index, reaching);
    }
}

void ssa_repair_clones(Func *f, const Block *blocks, uint32_t count, const CloneMap *maps,
                       uint32_t map_count, Arena *arena)
{
    Repair repair = {f, maps, map_count, arena, {0}};
    Value first_new = f->insts.count;
    for (uint32_t i = 0; i < count; i++)
        EACH_INST (v, f, blocks[i])
            if (v < first_new)
                repair_value(&repair, v);
}
