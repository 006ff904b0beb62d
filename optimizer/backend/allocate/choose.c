/* The allocator's two judgements: which free register a value gets, and which value leaves when
 * none is free. Any answer is correct; under stress they are random. */
#include "optimizer/backend/allocate/allocator.h"

enum { SITES_AHEAD = 6, USES_AHEAD = 4 };

/* Saving one more register costs a store and a load for each call of the function. So does a
 * spill around a call that runs this often. */
#define SHELTER_BREAK_EVEN 0.7f
/* Added to the distance of a use that comes only after the current loop. */
#define BEYOND_LOOP 1e7f
/* The most that a use on a rare path counts as further off than it is. */
#define MAX_RARITY 64.0f

static Register lowest(RegisterSet set)
{
    return (Register)__builtin_ctzll(set);
}

static Register random_member(Allocator *a, RegisterSet set)
{
    for (uint32_t n = random_below(&a->random, (uint32_t)__builtin_popcountll(set)); n; n--)
        set &= set - 1;
    return lowest(set);
}

static RegisterSet narrow(RegisterSet set, RegisterSet wish)
{
    return set & wish ? set & wish : set;
}

RegisterSet worthwhile_shelter(const Allocator *a, Vreg v)
{
    float crossed = a->vregs[v].calls_crossed;
    return shelter(a, v) & (crossed >= SHELTER_BREAK_EVEN ? a->allocatable
                            : crossed > 0                 ? a->touched
                                                          : 0);
}

/* The registers that instructions name from here to the point `end`. */
static RegisterSet named_before(const Allocator *a, uint32_t end)
{
    RegisterSet named = 0;
    const FixedSite *site = &a->fixed_sites.items[a->next_fixed_site];
    for (uint32_t n = 0; n < SITES_AHEAD && site->inst < (end + 1) / 2; n++, site++)
        named |= site->registers;
    return named;
}

/* The point at which the web that has claimed `r` next wants it. */
static uint32_t wanted_at(Allocator *a, uint64_t r)
{
    Vreg web = a->claimant[r];
    if (!web)
        return UINT32_MAX;
    VregState *state = &a->vregs[web];
    const WebRange *ranges = a->web_ranges.items;
    uint32_t now = def_point(a->inst);
    while (state->web_range && ranges[state->web_range].points.end <= now)
        state->web_range = ranges[state->web_range].next;
    if (state->web_range && state->web_reg == r)
        return ranges[state->web_range].points.start;
    if (a->inst < state->held_until)
        return now;
    a->claimant[r] = NO_VREG;
    return UINT32_MAX;
}

/* The first of `free` that no web wants before `end`, or else the one wanted last. */
static Register least_wanted(Allocator *a, RegisterSet free, uint32_t end)
{
    Register best = lowest(free);
    uint32_t latest = 0;
    EACH_REGISTER (r, free) {
        uint32_t wanted = wanted_at(a, r);
        if (wanted >= end)
            return (Register)r;
        if (wanted > latest) {
            latest = wanted;
            best = (Register)r;
        }
    }
    return best;
}

Register choose_register(Allocator *a, Vreg v, RegisterSet free, Register near)
{
    if (UNLIKELY(a->stress) && random_percent(&a->random, 50))
        return random_member(a, free);
    const VregState *state = &a->vregs[v], *web = &a->vregs[state->leader];
    bool is_constant = vreg_is_constant(a->mir, v);
    uint32_t end = MAX(is_constant ? def_point(a->inst) : liveness_end(&a->live, v),
                       use_point(state->held_until));
    if (a->inst < state->held_until && set_has(free, state->last_reg))
        return state->last_reg;
    if (web->web_in_loop && set_has(free, web->web_reg))
        return web->web_reg;
    RegisterSet sheltered = state->calls_crossed > 0 ? free & worthwhile_shelter(a, v) : 0;
    free = narrow(free, sheltered);
    if (set_has(free, web->web_reg))
        return web->web_reg;
    if (web->web_crosses_calls && web->web_range)
        free = narrow(free, shelter(a, v));
    if (set_has(free, web->web_fixed) && !set_has(named_before(a, end - 2), web->web_fixed))
        return web->web_fixed;
    free = narrow(free, costless_registers(a));
    free = narrow(free, ~named_before(a, end));
    if (set_has(free, near) && wanted_at(a, near) >= end)
        return near;
    if (!sheltered && !web->web_crosses_calls)
        free = narrow(free, ~a->target->convention.callee_saved);
    return least_wanted(a, free, end);
}

/* Belady's distance to the next use, stretched for a use that seldom runs. */
static float distance_to_use(Allocator *a, Vreg v)
{
    const MirFunc *mir = a->mir;
    Span loop = loop_insts(mir, mir->blocks.items[a->block].loop), uses = a->live.of[v].uses;
    uint32_t next = advance_uses(a, v, a->inst);
    float nearest = BEYOND_LOOP + (float)(next < uses.end ? a->live.uses[next] : mir->insts.count);
    for (uint32_t u = next; u < MIN(uses.end, next + USES_AHEAD); u++) {
        uint32_t inst = a->live.uses[u];
        if (inst >= loop.end)
            break;
        float rarity = current_frequency(a) / mir->blocks.items[a->live.block_of[inst]].frequency;
        float distance = (float)(inst - a->inst + 1) * MIN(MAX(rarity, 1), MAX_RARITY);
        nearest = MIN(nearest, distance);
        if (rarity <= 1)
            break;
    }
    if (a->vregs[v].held_until >= loop.end) {
        bool used_earlier = next > uses.start && a->live.uses[next - 1] >= loop.start;
        float around = (float)(loop.end - a->inst) + (used_earlier ? 2 : BEYOND_LOOP / 2);
        nearest = MIN(nearest, around);
    }
    return nearest;
}

float eviction_merit(Allocator *a, Vreg v)
{
    float distance = distance_to_use(a, v);
    if (vreg_is_constant(a->mir, v))
        return 2 * distance;
    /* A value that is defined as often as we run costs a store as well as a load. */
    float defined = a->mir->blocks.items[a->live.block_of[a->live.of[v].start / 2]].frequency;
    bool needs_store = set_has(a->dirty, a->vregs[v].reg) && a->vregs[v].spill_cost < defined;
    return needs_store && 2 * defined > current_frequency(a) ? distance / 2 : distance;
}

Register choose_victim(Allocator *a, RegisterSet candidates)
{
    if (UNLIKELY(a->stress) && random_percent(&a->random, 50))
        return random_member(a, candidates);
    Register best = lowest(candidates);
    float best_merit = 0;
    EACH_REGISTER (r, candidates) {
        float merit = eviction_merit(a, a->held[r]);
        if (merit > best_merit) {
            best_merit = merit;
            best = (Register)r;
        }
    }
    return best;
}
