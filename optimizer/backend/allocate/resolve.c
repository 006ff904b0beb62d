/* Completes an allocation once every block has been walked.
 *
 * Each edge gets the parallel move that takes its source's last state to its target's first, phis
 * included. A value in SSA form never changes, so one store after its definition can stand for all
 * those made where it left a register: each value gets whichever runs less often. Last, edge moves
 * into registers that nothing reads are dropped. */
#include "optimizer/backend/allocate/allocator.h"

static void add_store(Allocator *a, const MirEdge *edge, Vreg v, Register from)
{
    Move store = move_of(a, v, home_location(a, v), from);
    store.spills = v;
    parallel_move_add(&a->parallel, store);
    a->vregs[v].spill_cost += edge->frequency;
    a->spills = true;
}

/* Sets `reg` for the values of a snapshot, and `last_reg` for those of another; or clears them. */
static void mark_registers(Allocator *a, const Snapshot *before, const Snapshot *after, bool set)
{
    const Vreg *held = before->held;
    EACH_REGISTER (r, before->occupied)
        a->vregs[*held++].reg = set ? (Register)r : NO_REGISTER;
    held = after->held;
    EACH_REGISTER (r, after->occupied)
        a->vregs[*held++].last_reg = set ? (Register)r : NO_REGISTER;
}

static bool is_phi_at(const Allocator *a, Vreg v, uint32_t point)
{
    return a->live.of[v].start == point && !vreg_is_constant(a->mir, v);
}

static void add_phi_moves(Allocator *a, const MirEdge *edge)
{
    const MirFunc *mir = a->mir;
    const Vreg *arguments = &mir->phi_arguments.items[edge->arguments];
    EACH_INDEX (p, mir->blocks.items[edge->to].phis) {
        Vreg phi = mir->phis.items[p], argument = *arguments++;
        Register to = a->vregs[phi].last_reg, from = a->vregs[argument].reg;
        if (to != NO_REGISTER || a->vregs[argument].web != a->vregs[phi].web)
            parallel_move_add(&a->parallel,
                              move_of(a, argument, to != NO_REGISTER ? to : home_location(a, phi),
                                      current_location(a, argument)));
        else if (set_has(a->exits[edge->from].dirty, from))
            add_store(a, edge, argument, from);
    }
}

static void resolve_edge(Allocator *a, const MirEdge *edge, MoveList *out)
{
    const Snapshot *before = &a->exits[edge->from], *after = &a->entries[edge->to];
    if (!(before->occupied | after->occupied) && !phi_count(a->mir, edge->to))
        return;
    uint32_t point = use_point(a->mir->blocks.items[edge->to].insts.start);
    mark_registers(a, before, after, true);
    add_phi_moves(a, edge);
    const Vreg *held = after->held;
    EACH_REGISTER (r, after->occupied) {
        Vreg v = *held++;
        if (!is_phi_at(a, v, point))
            parallel_move_add(&a->parallel, move_of(a, v, (Location)r, current_location(a, v)));
    }
    held = before->held;
    EACH_REGISTER (r, before->occupied) {
        Vreg v = *held++;
        if ((before->dirty >> r & 1) && !set_has(after->dirty, a->vregs[v].last_reg) &&
            !is_phi_at(a, v, point) && liveness_covers(&a->live, v, point))
            add_store(a, edge, v, (Register)r);
    }
    mark_registers(a, before, after, false);
    parallel_move_flush(&a->parallel, costless_registers(a) & ~after->occupied, out);
}

static void resolve_edges(Allocator *a, Allocation *allocation)
{
    const MirFunc *mir = a->mir;
    for (Vreg v = 0; v < mir->vregs.count; v++)
        a->vregs[v].reg = a->vregs[v].last_reg = NO_REGISTER;
    for (uint32_t e = 0; e < mir->edges.count; e++) {
        uint32_t start = allocation->edge_moves.count;
        if (!is_plain_block(mir, mir->edges.items[e].to))
            resolve_edge(a, &mir->edges.items[e], &allocation->edge_moves);
        allocation->edge_spans[e] = (Span){start, allocation->edge_moves.count};
    }
}

/* Placing stores */

static void store_at_def_if_cheaper(Allocator *a, Vreg v, Register r, MoveList *out)
{
    VregState *state = &a->vregs[v];
    if (LIKELY(state->spill_cost == 0))
        return;
    state->spilled_at_def = a->stress ? random_percent(&a->random, 50)
                                      : state->spill_cost >= 0.99f * current_frequency(a);
    if (state->spilled_at_def)
        ARENA_PUSH(a->mir->arena, out, move_of(a, v, home_location(a, v), r));
}

static bool is_superseded(const Allocator *a, const Move *move)
{
    return a->vregs[move->spills].spilled_at_def;
}

static void place_stores(Allocator *a, Allocation *allocation)
{
    const MirFunc *mir = a->mir;
    MoveList *out = &allocation->moves;
    ARENA_RESERVE(mir->arena, out, a->moves.count);
    uint32_t next = 0;
    for (a->block = 0; a->block < mir->blocks.count; a->block++) {
        Span insts = mir->blocks.items[a->block].insts;
        uint32_t start = out->count;
        const Vreg *held = a->entries[a->block].held;
        a->inst = insts.start;
        EACH_REGISTER (r, phi_count(mir, a->block) ? a->entries[a->block].occupied : 0) {
            Vreg v = *held++;
            if (is_phi_at(a, v, use_point(insts.start)))
                store_at_def_if_cheaper(a, v, (Register)r, out);
        }
        while (a->spills && a->inst < insts.end) {
            for (; next < a->moves.count && a->moves.items[next].inst == a->inst; next++)
                if (!is_superseded(a, &a->moves.items[next]))
                    ARENA_PUSH(mir->arena, out, a->moves.items[next]);
            const MirInst *inst = &mir->insts.items[a->inst++];
            const MirOperand *operands = mir_operands(mir, inst);
            for (uint32_t k = 0; k < inst->operand_count; k++)
                if (!operand_is_use(&operands[k]))
                    store_at_def_if_cheaper(a, operands[k].vreg, operands[k].reg, out);
        }
        /* With no stores to place, that is all of them. */
        for (; next < a->moves.count && a->moves.items[next].inst < insts.end; next++)
            ARENA_PUSH(mir->arena, out, a->moves.items[next]);
        allocation->block_moves[a->block] = (Span){start, out->count};
    }
}

/* Dropping useless edge moves */

typedef struct RegisterFlow {
    RegisterSet written;
    RegisterSet live_in;
    bool queued;
} RegisterFlow;

static RegisterSet location_bit(Location location)
{
    return location_is_register(location) ? REGISTER_BIT(location) : 0;
}

static RegisterFlow summarize_block(const Allocator *a, const Allocation *allocation, uint32_t b)
{
    RegisterFlow flow = {.queued = true};
    Span moves = allocation->block_moves[b];
    EACH_INDEX (i, a->mir->blocks.items[b].insts) {
        for (; moves.start < moves.end && allocation->moves.items[moves.start].inst == i;
             moves.start++) {
            flow.live_in |= location_bit(allocation->moves.items[moves.start].from) & ~flow.written;
            flow.written |= location_bit(allocation->moves.items[moves.start].to);
        }
        const MirInst *inst = &a->mir->insts.items[i];
        const MirOperand *operands = mir_operands(a->mir, inst);
        RegisterSet written = inst->opcode == MIR_CALL ? ~a->target->convention.callee_saved : 0;
        for (uint32_t k = 0; k < inst->operand_count; k++) {
            if (operand_is_use(&operands[k]))
                flow.live_in |= location_bit(operands[k].reg) & ~flow.written;
            else
                written |= location_bit(operands[k].reg);
        }
        flow.written |= written;
    }
    return flow;
}

/* Returns what is live before the edge's moves. With `kept`, prepends the useful ones to it. */
static RegisterSet trace_edge(const Allocator *a, const Allocation *allocation, uint32_t e,
                              RegisterSet live, Move **kept)
{
    for (uint32_t m = allocation->edge_spans[e].end; m-- > allocation->edge_spans[e].start;) {
        Move move = allocation->edge_moves.items[m];
        if (is_superseded(a, &move) || (location_bit(move.to) & ~live))
            continue;
        live = (live & ~location_bit(move.to)) | location_bit(move.from);
        if (kept)
            *--*kept = move;
    }
    return live;
}

static RegisterFlow *solve_register_flow(const Allocator *a, const Allocation *allocation)
{
    const MirFunc *mir = a->mir;
    RegisterFlow *flows = ARENA_ARRAY(a->arena, RegisterFlow, mir->blocks.count);
    IdList pending = {ARENA_ARRAY(a->arena, uint32_t, mir->blocks.count), 0, mir->blocks.count};
    for (uint32_t b = 0; b < mir->blocks.count; b++) {
        flows[b] = summarize_block(a, allocation, b);
        pending.items[pending.count++] = b;
    }
    while (pending.count) {
        uint32_t b = VEC_POP(&pending);
        flows[b].queued = false;
        EACH_INDEX (p, mir->blocks.items[b].preds) {
            uint32_t e = mir->pred_edges[p], from = mir->edges.items[e].from;
            RegisterSet added = trace_edge(a, allocation, e, flows[b].live_in, NULL) &
                                ~(flows[from].written | flows[from].live_in);
            flows[from].live_in |= added;
            if (added && !flows[from].queued) {
                flows[from].queued = true;
                pending.items[pending.count++] = from;
            }
        }
    }
    return flows;
}

/* Also moves those that are kept out of the scratch arena. */
static void prune_edge_moves(const Allocator *a, Allocation *allocation)
{
    const MirFunc *mir = a->mir;
    uint32_t count = allocation->edge_moves.count;
    if (!count)
        return;
    const RegisterFlow *flows = solve_register_flow(a, allocation);
    Move *moves = ARENA_ARRAY(mir->arena, Move, count), *kept = moves + count;
    for (uint32_t e = mir->edges.count; e-- > 0;) {
        uint32_t end = (uint32_t)(kept - moves);
        trace_edge(a, allocation, e, flows[mir->edges.items[e].to].live_in, &kept);
        allocation->edge_spans[e] = (Span){(uint32_t)(kept - moves), end};
    }
    uint32_t dropped = (uint32_t)(kept - moves);
    for (uint32_t e = 0; e < mir->edges.count; e++) {
        allocation->edge_spans[e].start -= dropped;
        allocation->edge_spans[e].end -= dropped;
    }
    allocation->edge_moves = (MoveList){kept, count - dropped, count - dropped};
}

static RegisterSet written_registers(const MirFunc *mir, const Allocation *allocation)
{
    RegisterSet written = 0;
    for (uint32_t k = 0; k < mir->operands.count; k++)
        written |= location_bit(mir->operands.items[k].reg);
    for (uint32_t m = 0; m < allocation->moves.count; m++)
        written |= location_bit(allocation->moves.items[m].to);
    for (uint32_t m = 0; m < allocation->edge_moves.count; m++)
        written |= location_bit(allocation->edge_moves.items[m].to);
    return written;
}

Allocation *finish_allocation(Allocator *a)
{
    const MirFunc *mir = a->mir;
    Allocation *allocation = ARENA_NEW(mir->arena, Allocation);
    allocation->block_moves = ARENA_ARRAY(mir->arena, Span, mir->blocks.count);
    allocation->edge_spans = ARENA_ARRAY(mir->arena, Span, mir->edges.count);
    resolve_edges(a, allocation);
    place_stores(a, allocation);
    prune_edge_moves(a, allocation);
    assign_slots(a, allocation);
    allocation->written = written_registers(mir, allocation);
    return allocation;
}
