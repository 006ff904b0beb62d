/* Decides what is in the registers when a block starts. Any choice is correct, since resolve.c
 * makes every edge agree with it afterwards.
 *
 * A block continues from its most frequent predecessor, so the cost of a join falls on the rarer
 * paths. A loop header does more. Its loop keeps what it needs for its own values, and the other
 * registers go to the outside values and constants that the loop uses most. So spills, reloads
 * and constants land before the loop (after Braun and Hack, "Register Spilling and Live-Range
 * Splitting for SSA-Form Programs"). */
#include "optimizer/backend/allocate/allocator.h"

enum {
    MAX_INVARIANTS = 96,
    /* In a longer loop, inner loops are not searched for uses: a deep nest would be quadratic. */
    WHOLE_SCAN_LIMIT = 300,
};

/* With calls at least this often against its header, a loop keeps values in saved registers. */
#define FREQUENT_CALLS 0.3f

static const MirEdge *main_edge(const Allocator *a)
{
    const MirEdge *best = NULL;
    EACH_INDEX (p, a->mir->blocks.items[a->block].preds) {
        const MirEdge *edge = &a->mir->edges.items[a->mir->pred_edges[p]];
        if (edge->from < a->block && (!best || edge->frequency > best->frequency))
            best = edge;
    }
    return best;
}

static void restore(Allocator *a, const Snapshot *snapshot)
{
    EACH_REGISTER (r, a->occupied)
        release(a, r);
    const Vreg *held = snapshot->held;
    EACH_REGISTER (r, snapshot->occupied) {
        a->held[r] = *held++;
        a->vregs[a->held[r]].reg = (Register)r;
    }
    a->occupied = snapshot->occupied;
    a->dirty = snapshot->dirty;
}

/* Notes in each phi's `last_reg` where its argument arrives, and drops the values that are dead. */
static void cross_edge(Allocator *a, const MirEdge *edge)
{
    const MirFunc *mir = a->mir;
    if (edge->from + 1 != a->block)
        restore(a, &a->exits[edge->from]);
    const Vreg *argument = &mir->phi_arguments.items[edge->arguments];
    EACH_INDEX (p, mir->blocks.items[a->block].phis)
        a->vregs[mir->phis.items[p]].last_reg = a->vregs[*argument++].reg;
    EACH_REGISTER (r, a->occupied)
        if (!is_live_at(a, a->held[r], use_point(a->inst)))
            release(a, r);
}

static RegisterSet free_for(const Allocator *a, Vreg v)
{
    return a->favoured & class_registers(a, v) & ~a->occupied;
}

/* Gives the phi a register of `wanted` if it can, another if it must, or leaves it in memory. */
static void place_phi(Allocator *a, Vreg phi, RegisterSet wanted)
{
    if (!free_for(a, phi)) {
        Register victim = choose_victim(a, a->favoured & class_registers(a, phi));
        if (eviction_merit(a, a->held[victim]) <= eviction_merit(a, phi))
            return;
        release(a, victim);
    }
    RegisterSet free = free_for(a, phi);
    define(a, choose_register(a, phi, free & wanted ? free & wanted : free, NO_REGISTER), phi);
}

static void place_join_phis(Allocator *a, const MirEdge *edge)
{
    const MirFunc *mir = a->mir;
    Span phis = mir->blocks.items[a->block].phis;
    EACH_INDEX (p, phis) {
        Vreg phi = mir->phis.items[p];
        const VregState *web = &a->vregs[a->vregs[phi].web];
        Register r = a->vregs[phi].last_reg;
        if (r != NO_REGISTER && web->web_in_loop && set_has(~a->occupied, web->web_reg))
            r = web->web_reg;
        if (set_has(~a->occupied, r))
            define(a, r, phi);
    }
    EACH_INDEX (p, phis) {
        Vreg phi = mir->phis.items[p];
        Vreg argument = mir->phi_arguments.items[edge->arguments + p - phis.start];
        bool already_in_slot =
            a->vregs[phi].last_reg == NO_REGISTER && a->vregs[argument].web == a->vregs[phi].web;
        if (a->vregs[phi].reg == NO_REGISTER && !already_in_slot)
            place_phi(a, phi, ~UINT64_C(0));
    }
}

/* The values from outside a loop, and the constants, that it might keep in registers. */
typedef struct Invariants {
    Vreg items[MAX_INVARIANTS + REGISTER_COUNT];
    RegisterSet wanted[MAX_INVARIANTS + REGISTER_COUNT]; /* empty for one that is not kept */
    uint32_t count;
} Invariants;

static void weigh_block(Allocator *a, Invariants *invariants, const MirBlock *block)
{
    const MirFunc *mir = a->mir;
    EACH_INDEX (i, block->insts) {
        const MirInst *inst = &mir->insts.items[i];
        const MirOperand *operands = mir_operands(mir, inst);
        for (uint32_t k = 0; k < inst->operand_count; k++) {
            Vreg v = operands[k].vreg;
            bool is_constant = vreg_is_constant(mir, v);
            /* A constant that is copied into place might as well be built there. */
            bool copied = operands[k].fixed != NO_REGISTER ||
                          (k == 1 && operands[0].role == ROLE_DEF_TIED &&
                           !(inst->flags & MIR_COMMUTES) && vreg_kind(mir, v) == VREG_INTEGER);
            if (is_constant ? copied : a->live.of[v].start >= use_point(a->inst))
                continue;
            if (a->loop_weights[v] == 0) {
                if (invariants->count == MAX_INVARIANTS)
                    continue;
                invariants->items[invariants->count++] = v;
            }
            bool cheap = is_constant || operands[k].role == ROLE_USE_ANY;
            a->loop_weights[v] += cheap ? block->frequency / 2 : block->frequency;
        }
    }
}

static void find_invariants(Allocator *a, Invariants *invariants, uint32_t loop)
{
    const MirFunc *mir = a->mir;
    Span insts = loop_insts(mir, loop), blocks = mir->loops.items[loop].blocks;
    for (uint32_t b = blocks.start; b < blocks.end;) {
        const MirBlock *block = &mir->blocks.items[b];
        if (block->loop != loop && insts.end - insts.start > WHOLE_SCAN_LIMIT) {
            b = mir->loops.items[block->loop].blocks.end;
            continue;
        }
        weigh_block(a, invariants, block);
        b++;
    }
    EACH_REGISTER (r, a->occupied) {
        Vreg v = a->held[r];
        if (a->loop_weights[v] != 0)
            continue;
        uint32_t u = advance_uses(a, v, a->inst);
        bool used = u < a->live.of[v].uses.end && a->live.uses[u] < insts.end;
        /* Those that only pass through rank below all others, the soonest needed first. */
        a->loop_weights[v] = used ? mir->blocks.items[a->live.block_of[a->live.uses[u]]].frequency
                                  : -eviction_merit(a, v);
        invariants->items[invariants->count++] = v;
    }
}

static void sort_by_weight(const Allocator *a, Invariants *invariants)
{
    Vreg *items = invariants->items;
    for (uint32_t i = 1; i < invariants->count; i++) {
        Vreg v = items[i];
        uint32_t j = i;
        for (; j > 0 && a->loop_weights[items[j - 1]] < a->loop_weights[v]; j--)
            items[j] = items[j - 1];
        items[j] = v;
    }
}

static bool calls_often(const Allocator *a, const LoopDemand *demand)
{
    return demand->calls >= FREQUENT_CALLS * current_frequency(a);
}

static void ration_class(Allocator *a, Invariants *invariants, const LoopDemand *demand,
                         uint32_t class)
{
    RegisterSet all =
        a->favoured & (class == INTEGER_CLASS ? INTEGER_REGISTERS : ~INTEGER_REGISTERS);
    RegisterSet saved = all & a->target->convention.callee_saved;
    int32_t room = __builtin_popcountll(all) - demand->registers[class];
    int32_t saved_room = __builtin_popcountll(saved) - demand->across_calls[class];
    int32_t used = 0;
    for (uint32_t i = 0; i < invariants->count; i++)
        used += vreg_class(a, invariants->items[i]) == class &&
                a->loop_weights[invariants->items[i]] >= current_frequency(a) / 4;
    /* Those left out will need a register to be loaded into. */
    room -= used > room;
    for (uint32_t i = 0; i < invariants->count; i++) {
        Vreg v = invariants->items[i];
        if (vreg_class(a, v) != class)
            continue;
        float weight = a->loop_weights[v];
        bool resident = a->vregs[v].reg != NO_REGISTER;
        RegisterSet wanted = all & ~demand->fixed;
        /* Loading it now must cost less than the loads that it saves. */
        if (room <= 0 || (!resident && weight < current_frequency(a) / 8))
            wanted = 0;
        else if (calls_often(a, demand) && saved_room > 0 && shelter(a, v))
            wanted &= shelter(a, v), saved_room--;
        else if (calls_often(a, demand))
            wanted &= weight > 2 * demand->calls ? ~saved : 0;
        else if (MAX(weight, current_frequency(a) / 16) < demand->calls &&
                 !set_has(shelter(a, v), a->vregs[v].reg))
            wanted = 0;
        invariants->wanted[i] = wanted;
        room -= wanted != 0;
    }
}

/* Where a loop's phi should be. */
static RegisterSet phi_wish(const Allocator *a, Vreg phi, const LoopDemand *demand)
{
    const VregState *state = &a->vregs[phi];
    if (!calls_often(a, demand))
        return ~demand->fixed;
    bool crosses = state->calls_crossed > 0 || a->vregs[state->web].web_crosses_calls;
    return crosses && shelter(a, phi) ? shelter(a, phi) : ~demand->fixed;
}

static void place_loop_phis(Allocator *a, const LoopDemand *demand)
{
    const MirFunc *mir = a->mir;
    Span phis = mir->blocks.items[a->block].phis;
    EACH_INDEX (p, phis) {
        Vreg phi = mir->phis.items[p];
        if (set_has(free_for(a, phi) & phi_wish(a, phi, demand), a->vregs[phi].last_reg))
            define(a, a->vregs[phi].last_reg, phi);
    }
    EACH_INDEX (p, phis)
        if (a->vregs[mir->phis.items[p]].reg == NO_REGISTER)
            place_phi(a, mir->phis.items[p], phi_wish(a, mir->phis.items[p], demand));
    EACH_INDEX (p, phis) {
        const VregState *state = &a->vregs[mir->phis.items[p]];
        if (state->reg == NO_REGISTER)
            continue;
        a->vregs[state->web].web_reg = state->reg;
        a->vregs[state->web].web_in_loop = true;
        a->claimant[state->reg] = state->web;
    }
}

static void enter_loop(Allocator *a, uint32_t loop)
{
    const LoopDemand *demand = &a->demands[loop];
    Invariants invariants;
    invariants.count = 0;
    find_invariants(a, &invariants, loop);
    sort_by_weight(a, &invariants);
    for (uint32_t class = 0; class < CLASS_COUNT; class ++)
        ration_class(a, &invariants, demand, class);

    bool was_dirty[COUNT_OF(invariants.items)];
    for (uint32_t i = 0; i < invariants.count; i++) {
        Register r = a->vregs[invariants.items[i]].reg;
        a->loop_weights[invariants.items[i]] = 0;
        was_dirty[i] = set_has(a->dirty, r);
        if (r != NO_REGISTER && !set_has(invariants.wanted[i], r))
            release(a, r);
    }
    place_loop_phis(a, demand);
    for (uint32_t i = 0; i < invariants.count; i++) {
        Vreg v = invariants.items[i];
        VregState *state = &a->vregs[v];
        RegisterSet free = invariants.wanted[i] & ~a->occupied;
        if (state->reg == NO_REGISTER && !free)
            continue;
        state->held_until = MAX(state->held_until, loop_insts(a->mir, loop).end);
        if (state->reg == NO_REGISTER)
            occupy(a, choose_register(a, v, free, NO_REGISTER), v, was_dirty[i]);
        a->claimant[state->reg] = v;
    }
}

void enter_block(Allocator *a)
{
    const MirEdge *edge = main_edge(a);
    if (!edge)
        return;
    cross_edge(a, edge);
    uint32_t loop = a->mir->blocks.items[a->block].loop;
    if (loop && a->mir->loops.items[loop].blocks.start == a->block)
        enter_loop(a, loop);
    else
        place_join_phis(a, edge);
    EACH_INDEX (p, a->mir->blocks.items[a->block].phis) {
        Vreg phi = a->mir->phis.items[p];
        if (a->vregs[phi].reg != NO_REGISTER &&
            a->live.of[phi].uses.start == a->live.of[phi].uses.end)
            release(a, a->vregs[phi].reg);
    }
}
