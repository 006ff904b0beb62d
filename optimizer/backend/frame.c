/* Lays out the frame, and delays it (Chow, "Minimizing Register Usage Penalty at Procedure Calls").
 * The allocator moves a value to a saved register only when a call threatens it, so an early
 * return is usually free of the frame already, and this need only notice. */
#include "optimizer/backend/frame.h"

#include "optimizer/support/bits.h"

enum { MAX_PROLOGUES = 4 };

bool frame_lay_out(Frame *frame, MirFunc *mir, const Allocation *allocation, const Target *target)
{
    frame->saved = allocation->written & target->convention.callee_saved;
    frame->outgoing_size = (uint32_t)align_up(mir->outgoing_size, STACK_ALIGN);
    uint64_t size = frame->outgoing_size + (uint64_t)allocation->slot_count * SLOT_SIZE;
    for (FrameRank rank = 0; rank < (mir->guard_slot ? RANK_COUNT : RANK_SMALL_ARRAY); rank++) {
        for (uint32_t id = 1; id < mir->frame_objects.count && size <= MAX_FRAME_SIZE; id++) {
            FrameObject *object = &mir->frame_objects.items[id];
            if (object->rank != rank)
                continue;
            size = align_up(size, object->align);
            object->offset = (uint32_t)size;
            size += object->size;
        }
    }
    frame->size = (uint32_t)align_up(size, STACK_ALIGN);
    return size <= MAX_FRAME_SIZE;
}

static bool location_needs_frame(const Frame *frame, Location location)
{
    return location_is_register(location) ? frame->saved >> location & 1 : location >= FIRST_SLOT;
}

static bool moves_need_frame(const Frame *frame, const MirFunc *mir, const Move *moves, Span span)
{
    EACH_INDEX (m, span)
        if (location_needs_frame(frame, moves[m].to) ||
            location_needs_frame(frame, moves[m].from) ||
            (moves[m].from == CONSTANT_LOCATION &&
             vreg_constant(mir, moves[m].constant)->kind == CONSTANT_FRAME))
            return true;
    return false;
}

static bool inst_needs_frame(const Frame *frame, const MirFunc *mir, const MirInst *inst)
{
    const MirOperand *operands = mir_operands(mir, inst);
    for (uint32_t k = 0; k < inst->operand_count; k++)
        if (operands[k].reg == IN_MEMORY ? !vreg_is_constant(mir, operands[k].vreg)
                                         : location_needs_frame(frame, operands[k].reg))
            return true;
    return inst->opcode == MIR_CALL || inst->opcode == MIR_FRAME_ADDRESS ||
           inst->base == BASE_FRAME || inst->base == BASE_INCOMING || inst->base == BASE_OUTGOING;
}

static bool block_needs_frame(const Frame *frame, const MirFunc *mir, const Allocation *allocation,
                              uint32_t b)
{
    const MirBlock *block = &mir->blocks.items[b];
    EACH_INDEX (p, block->preds)
        if (moves_need_frame(frame, mir, allocation->edge_moves.items,
                             allocation->edge_spans[mir->pred_edges[p]]))
            return true;
    EACH_INDEX (i, block->insts)
        if (inst_needs_frame(frame, mir, &mir->insts.items[i]))
            return true;
    return moves_need_frame(frame, mir, allocation->moves.items, allocation->block_moves[b]);
}

/* One block, or a whole loop: a frame that opened inside it would reach its header. */
static Span region_at(const MirFunc *mir, uint32_t b)
{
    uint32_t loop = mir->blocks.items[b].loop;
    return loop ? mir->loops.items[loop].blocks : (Span){b, b + 1};
}

static bool region_is_frameless(const Frame *frame, const MirFunc *mir,
                                const Allocation *allocation, const bool *frameless, Span region)
{
    EACH_INDEX (b, region) {
        EACH_INDEX (p, mir->blocks.items[b].preds) {
            uint32_t from = mir->edges.items[mir->pred_edges[p]].from;
            if (from < region.start && !frameless[from])
                return false;
        }
        if (block_needs_frame(frame, mir, allocation, b))
            return false;
    }
    return true;
}

static bool delay_pays(const Frame *frame, const MirFunc *mir)
{
    uint32_t prologues = 0;
    for (uint32_t e = 0; e < mir->edges.count; e++)
        prologues += edge_opens_frame(frame, &mir->edges.items[e]);
    for (uint32_t b = 0; b < mir->blocks.count && prologues <= MAX_PROLOGUES; b++)
        if (!block_has_frame(frame, b) && mir_leaves_function(mir_terminator(mir, b)))
            return true;
    return false;
}

void frame_delay(Frame *frame, const MirFunc *mir, const Allocation *allocation)
{
    bool is_empty = !frame->size && !frame->saved && !mir->has_calls;
    if (is_empty || frame->size >= STACK_PROBE_INTERVAL / 2 || mir->moves_stack_pointer ||
        mir->stack_align || mir->requests.return_signing == COVER_ALL || mir->register_save_area ||
        block_needs_frame(frame, mir, allocation, 0))
        return;
    bool *frameless = ARENA_ARRAY(mir->arena, bool, mir->blocks.count);
    for (Span region = {0, 0}; region.end < mir->blocks.count;) {
        region = region_at(mir, region.end);
        if (region_is_frameless(frame, mir, allocation, frameless, region))
            EACH_INDEX (b, region)
                frameless[b] = true;
    }
    frame->frameless = frameless;
    if (!delay_pays(frame, mir))
        frame->frameless = NULL;
}
