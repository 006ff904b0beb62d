/* A step back passes one write that cannot touch the location, or one merge if no write on any
 * path from the merge's immediate dominator can. Those paths may go around a loop, so the
 * location must not depend on anything computed along them. */
#include "optimizer/passes/memory/memory_ssa.h"

#include "optimizer/analysis/frontier.h"

typedef struct StateInfo {
    Value writer;
    Block merge;
    MemoryVersion previous; /* before the writer; at the end of the merge's immediate dominator */
    uint32_t search;
    Location *written; /* by a plain store, copy or fill, once it has been asked for */
} StateInfo;

struct MemorySsa {
    const Func *f;
    const Dominators *dom;
    Alias *alias;
    Arena *arena;
    VEC(StateInfo) infos;
    uint32_t value_count;
    MemoryVersion *made_by; /* by value */
    MemoryVersion *on_entry;
    MemoryVersion *on_exit;
    uint32_t search;
    IdList pending;
};

static MemoryVersion add_state(MemorySsa *s, StateInfo info)
{
    ARENA_EXPECT(s->arena, &s->infos, s->value_count);
    ARENA_PUSH(s->arena, &s->infos, info);
    return s->infos.count - 1;
}

static bool may_write(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    if (inst->op == OP_CALL)
        return inst_traits(f, v) & TRAIT_WRITES;
    return op_has(inst->op, TRAIT_WRITES) || !inst_is_simple(f, v);
}

/* Leaves in `on_entry` the first write of each block, for link_blocks. */
static void add_writes(MemorySsa *s, Frontiers *frontiers, Block b)
{
    EACH_INST (v, s->f, b) {
        if (!may_write(s->f, v))
            continue;
        s->on_exit[b] = s->made_by[v] = add_state(s, (StateInfo){v, NO_BLOCK, s->on_exit[b]});
        if (s->on_entry[b] == LIVE_ON_ENTRY) {
            s->on_entry[b] = s->on_exit[b];
            frontiers_add(frontiers, b);
        }
    }
}

static void link_blocks(MemorySsa *s, IdList merges)
{
    bool *is_merge = ARENA_ARRAY(s->arena, bool, s->f->blocks.count);
    for (uint32_t i = 0; i < merges.count; i++)
        is_merge[merges.items[i]] = true;
    for (uint32_t i = 0; i < s->dom->order.count; i++) {
        Block b = s->dom->order.items[i];
        MemoryVersion first_write = s->on_entry[b];
        MemoryVersion above = s->on_exit[s->dom->parent[b]];
        s->on_entry[b] = is_merge[b] ? add_state(s, (StateInfo){NO_VALUE, b, above}) : above;
        if (first_write != LIVE_ON_ENTRY)
            s->infos.items[first_write].previous = s->on_entry[b];
        else
            s->on_exit[b] = s->on_entry[b];
    }
}

MemorySsa *memory_ssa_new(PassContext *context, Alias *alias)
{
    const Func *f = context->f;
    Arena *arena = context->scratch;
    MemorySsa *s = ARENA_NEW(arena, MemorySsa);
    *s = (MemorySsa){.f = f,
                     .dom = pass_dominators(context),
                     .alias = alias,
                     .arena = arena,
                     .value_count = f->insts.count,
                     .made_by = ARENA_ARRAY(arena, MemoryVersion, f->insts.count),
                     .on_entry = ARENA_ARRAY(arena, MemoryVersion, f->blocks.count),
                     .on_exit = ARENA_ARRAY(arena, MemoryVersion, f->blocks.count)};
    add_state(s, (StateInfo){0});
    Frontiers *frontiers = frontiers_new(f, s->dom, arena);
    for (uint32_t i = 0; i < s->dom->order.count; i++)
        add_writes(s, frontiers, s->dom->order.items[i]);
    link_blocks(s, frontiers_solve(frontiers, ENTRY_BLOCK));
    return s;
}

uint32_t state_count(const MemorySsa *s)
{
    return s->infos.count;
}

MemoryVersion state_on_entry(const MemorySsa *s, Block b)
{
    return s->on_entry[b];
}

MemoryVersion state_on_exit(const MemorySsa *s, Block b)
{
    return s->on_exit[b];
}

MemoryVersion state_after(const MemorySsa *s, Value v, MemoryVersion before)
{
    return v < s->value_count && s->made_by[v] != LIVE_ON_ENTRY ? s->made_by[v] : before;
}

Value state_writer(const MemorySsa *s, MemoryVersion state)
{
    return s->infos.items[state].writer;
}

static bool names_deleted_value(const Func *f, const Location *location)
{
    bool stale = value_op(f, location->base) == OP_DELETED;
    for (uint32_t i = 0; i < location->term_count; i++)
        stale |= value_op(f, location->terms[i].index) == OP_DELETED;
    return stale;
}

static bool clobbers(MemorySsa *s, StateInfo *info, const Location *location)
{
    const Inst *writer = inst_at(s->f, info->writer);
    if ((writer->op != OP_STORE && writer->op != OP_MEMCPY && writer->op != OP_MEMSET) ||
        !inst_is_simple(s->f, info->writer))
        return alias_access(s->alias, info->writer, location) & ACCESS_WRITE;
    if (!info->written)
        info->written = ARENA_NEW(s->arena, Location);
    if (names_deleted_value(s->f, info->written))
        *info->written = alias_location_of(s->alias, info->writer);
    return alias_may_overwrite(s->alias, info->writer, info->written, location);
}

static bool is_above(const MemorySsa *s, Value v, Block b)
{
    Block home = value_block(s->f, v);
    return home == NO_BLOCK || (home != b && dom_dominates(s->dom, home, b));
}

static bool is_fixed_above(const MemorySsa *s, const Location *location, Block b)
{
    bool fixed = is_above(s, location->base, b);
    for (uint32_t i = 0; i < location->term_count; i++)
        fixed &= is_above(s, location->terms[i].index, b);
    return fixed;
}

static void reach(MemorySsa *s, MemoryVersion state)
{
    if (s->infos.items[state].search == s->search)
        return;
    s->infos.items[state].search = s->search;
    ARENA_PUSH(s->arena, &s->pending, state);
}

static bool merge_is_transparent(MemorySsa *s, MemoryVersion merge, const Location *location,
                                 uint32_t *budget)
{
    if (!is_fixed_above(s, location, s->infos.items[merge].merge))
        return false;
    s->infos.items[s->infos.items[merge].previous].search = ++s->search;
    s->pending.count = 0;
    reach(s, merge);
    while (s->pending.count) {
        StateInfo *info = &s->infos.items[VEC_POP(&s->pending)];
        uint32_t cost = info->writer != NO_VALUE ? 1 : pred_count(s->f, info->merge);
        if (cost > *budget || (info->writer != NO_VALUE && clobbers(s, info, location)))
            return false;
        *budget -= cost;
        if (info->writer != NO_VALUE)
            reach(s, info->previous);
        else
            for (uint32_t i = 0; i < cost; i++)
                reach(s, s->on_exit[block_pred(s->f, info->merge, i)]);
    }
    return true;
}

bool state_step_back(MemorySsa *s, MemoryVersion *state, const Location *location, uint32_t *budget)
{
    if (*state == LIVE_ON_ENTRY || *budget == 0)
        return false;
    --*budget;
    StateInfo *info = &s->infos.items[*state];
    if (info->writer != NO_VALUE ? clobbers(s, info, location)
                                 : !merge_is_transparent(s, *state, location, budget))
        return false;
    *state = info->previous;
    return true;
}

bool state_unchanged_since(MemorySsa *s, MemoryVersion now, MemoryVersion then,
                           const Location *location)
{
    for (uint32_t budget = STATE_WALK_BUDGET; now != then;)
        if (!state_step_back(s, &now, location, &budget))
            return false;
    return true;
}
