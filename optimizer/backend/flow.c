/* The shape of a machine function's control flow: predecessors, loops and frequencies.
 *
 * Frequency flows forward along the block order. A loop multiplies what enters it by a fixed trip
 * count, and its exits are scaled to give that amount back, so one pass is enough. */
#include "optimizer/backend/mir.h"

#define ASSUMED_TRIPS 8.0f
/* Keeps the deepest nest and the longest chain of branches within a float's range. */
#define HIGHEST_FREQUENCY 1e12f
#define LOWEST_FREQUENCY 1e-6f

static void find_predecessors(MirFunc *mir)
{
    MirBlock *blocks = mir->blocks.items;
    mir->pred_edges = ARENA_ARRAY(mir->arena, uint32_t, mir->edges.count);
    for (uint32_t e = 0; e < mir->edges.count; e++)
        blocks[mir->edges.items[e].to].preds.end++;
    for (uint32_t b = 0, next = 0; b < mir->blocks.count; b++) {
        uint32_t count = blocks[b].preds.end;
        blocks[b].preds = (Span){next, next};
        next += count;
    }
    for (uint32_t e = 0; e < mir->edges.count; e++)
        mir->pred_edges[blocks[mir->edges.items[e].to].preds.end++] = e;
}

/* For each block, one past the last block of the loop that it heads; 0 if it heads none. */
static uint32_t *find_loop_ends(const MirFunc *mir)
{
    uint32_t *ends = ARENA_ARRAY(mir->arena, uint32_t, mir->blocks.count);
    IdList later_headers = {0};
    for (uint32_t b = mir->blocks.count; b-- > 0;) {
        const MirBlock *block = &mir->blocks.items[b];
        if (block->preds.start == block->preds.end)
            continue;
        uint32_t latest = mir->edges.items[mir->pred_edges[block->preds.end - 1]].from;
        if (latest < b)
            continue;
        ends[b] = latest + 1;
        while (later_headers.count && VEC_LAST(&later_headers) < ends[b]) {
            uint32_t inner = VEC_POP(&later_headers);
            ends[b] = MAX(ends[b], ends[inner]);
        }
        ARENA_PUSH(mir->arena, &later_headers, b);
    }
    return ends;
}

static void find_loops(MirFunc *mir)
{
    const uint32_t *ends = find_loop_ends(mir);
    ARENA_PUSH(mir->arena, &mir->loops, (MirLoop){.blocks = {0, mir->blocks.count}});
    for (uint32_t b = 0, loop = 0; b < mir->blocks.count; b++) {
        while (b >= mir->loops.items[loop].blocks.end)
            loop = mir->loops.items[loop].parent;
        if (ends[b]) {
            mir->loops.items[loop].innermost = false;
            ARENA_PUSH(mir->arena, &mir->loops,
                       (MirLoop){{b, ends[b]}, loop, mir->loops.items[loop].depth + 1, true});
            loop = mir->loops.count - 1;
        }
        mir->blocks.items[b].loop = loop;
    }
}

typedef struct LoopFlow {
    float entering;
    float leaving; /* before scaling */
} LoopFlow;

static float arriving_flow(MirFunc *mir, const LoopFlow *flows, uint32_t b)
{
    float total = b == 0 ? 1 : 0;
    EACH_INDEX (p, mir->blocks.items[b].preds) {
        MirEdge *edge = &mir->edges.items[mir->pred_edges[p]];
        if (edge->from >= b)
            break;
        uint32_t loop = mir->blocks.items[edge->from].loop;
        if (b >= mir->loops.items[loop].blocks.end)
            edge->frequency *= flows[loop].entering / flows[loop].leaving;
        total += edge->frequency;
    }
    return MAX(total, LOWEST_FREQUENCY);
}

static void estimate_frequencies(MirFunc *mir)
{
    LoopFlow *flows = ARENA_ARRAY(mir->arena, LoopFlow, mir->loops.count);
    for (uint32_t b = 0; b < mir->blocks.count; b++) {
        MirBlock *block = &mir->blocks.items[b];
        Span loop = mir->loops.items[block->loop].blocks;
        block->frequency = arriving_flow(mir, flows, b);
        if (block->loop && loop.start == b) {
            flows[block->loop].entering = block->frequency;
            block->frequency = MIN(block->frequency * ASSUMED_TRIPS, HIGHEST_FREQUENCY);
        }
        EACH_INDEX (e, block->succs) {
            MirEdge *edge = &mir->edges.items[e];
            edge->frequency *= block->frequency;
            if (edge->to >= loop.end || edge->to < loop.start)
                flows[block->loop].leaving += edge->frequency;
        }
    }
}

void mir_analyze_flow(MirFunc *mir)
{
    find_predecessors(mir);
    find_loops(mir);
    estimate_frequencies(mir);
}
