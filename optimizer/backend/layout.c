/* Orders nodes so that frequent edges fall through: edges are taken heaviest first, and each joins
 * two chains if it runs from the end of one to the start of another (Pettis and Hansen, "Profile
 * Guided Code Positioning"). Preferring a jump to a branch of the same weight rotates loops so
 * that their test is at the bottom. Chains follow in the order of their earliest blocks. */
#include "optimizer/backend/layout.h"

#include "optimizer/support/random.h"

#include <string.h>

/* A jump that falls through disappears, whereas a branch only stops being taken. */
#define JUMP_WEIGHT 1.02f
#define NEIGHBOUR_WEIGHT 1.01f
/* A branch back to a loop's header is the natural place for the loop's one taken branch. */
#define BACK_BRANCH_WEIGHT 0.1f

typedef struct Link {
    uint32_t from;
    uint32_t to;
} Link;

/* A jump with less than this share of its target's runs does not earn a repeat of the target. */
#define REPEAT_SHARE 0.2f

enum { NO_NODE = UINT32_MAX, MAX_REPEATED_INSTS = 7 };

typedef struct Chains {
    const MirFunc *mir;
    const Allocation *allocation;
    const Frame *frame;
    Layout *layout;
    uint32_t *next;
    uint32_t *previous;
    uint32_t *other_end; /* for a chain's first and last nodes */
    bool *placed;
    VEC(Link) links;
    VEC(uint64_t) ranking; /* a weight's complement, then the index of its link */
    Random random;
    bool stress;
    bool repeats;
} Chains;

static bool is_empty(Span span)
{
    return span.start == span.end;
}

static bool edge_has_code(const Chains *c, uint32_t e)
{
    return !is_empty(c->allocation->edge_spans[e]) ||
           edge_opens_frame(c->frame, &c->mir->edges.items[e]);
}

static bool only_jumps(const Chains *c, uint32_t b)
{
    const MirFunc *mir = c->mir;
    const MirBlock *block = &mir->blocks.items[b];
    return mir->insts.items[block->insts.start].opcode == MIR_JUMP &&
           is_empty(c->allocation->block_moves[b]) && !edge_has_code(c, block->succs.start) &&
           mir->loops.items[block->loop].blocks.start != b;
}

/* Every backward edge enters a loop's header, which is never skipped, so this ends. */
static void skip_empty_blocks(const Chains *c)
{
    const MirFunc *mir = c->mir;
    Layout *layout = c->layout;
    for (uint32_t b = mir->blocks.count; b-- > 0;) {
        layout->entry_node[b] = b;
        if (only_jumps(c, b)) {
            uint32_t to = mir->edges.items[mir->blocks.items[b].succs.start].to;
            layout->entry_node[b] = to > b ? layout->entry_node[to] : to;
        }
    }
    for (uint32_t e = 0; e < mir->edges.count; e++) {
        const MirEdge *edge = &mir->edges.items[e];
        bool own_node = edge_has_code(c, e) && mir_terminator(mir, edge->from)->opcode != MIR_JUMP;
        layout->edge_node[e] = own_node ? mir->blocks.count + e : layout->entry_node[edge->to];
    }
}

static void add_link(Chains *c, uint32_t from, uint32_t to, float weight)
{
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    if (c->stress)
        bits = (uint32_t)random_next(&c->random);
    ARENA_PUSH(c->mir->arena, &c->ranking, (uint64_t)~bits << 32 | c->links.count);
    ARENA_PUSH(c->mir->arena, &c->links, (Link){from, to});
}

static void collect_links(Chains *c)
{
    const MirFunc *mir = c->mir;
    ARENA_RESERVE(mir->arena, &c->links, mir->edges.count);
    ARENA_RESERVE(mir->arena, &c->ranking, mir->edges.count);
    for (uint32_t e = 0; e < mir->edges.count; e++) {
        const MirEdge *edge = &mir->edges.items[e];
        uint32_t node = c->layout->edge_node[e], opcode = mir_terminator(mir, edge->from)->opcode;
        if (c->layout->entry_node[edge->from] != edge->from)
            continue;
        if (node >= mir->blocks.count)
            add_link(c, node, c->layout->entry_node[edge->to], edge->frequency * JUMP_WEIGHT);
        if (opcode == MIR_TABLE_JUMP)
            continue;
        float weight = opcode == MIR_JUMP           ? JUMP_WEIGHT
                       : node <= edge->from         ? BACK_BRANCH_WEIGHT
                       : edge->to == edge->from + 1 ? NEIGHBOUR_WEIGHT
                                                    : 1;
        add_link(c, edge->from, node, edge->frequency * weight);
    }
}

/* Shell's sort: most functions have a few dozen links, for which qsort takes several times as long.
 */
static void sort_ranking(uint64_t *items, uint32_t count)
{
    for (uint32_t gap = count; gap > 1;) {
        gap = gap < 12 ? 1 : (gap / 9 * 4) | 1;
        for (uint32_t i = gap; i < count; i++) {
            uint64_t item = items[i];
            uint32_t j = i;
            for (; j >= gap && items[j - gap] > item; j -= gap)
                items[j] = items[j - gap];
            items[j] = item;
        }
    }
}

static void join_chains(Chains *c)
{
    sort_ranking(c->ranking.items, c->ranking.count);
    for (uint32_t i = 0; i < c->ranking.count; i++) {
        Link link = c->links.items[(uint32_t)c->ranking.items[i]];
        if (c->next[link.from] != NO_NODE || c->previous[link.to] != NO_NODE ||
            c->other_end[link.from] == link.to)
            continue;
        uint32_t first = c->other_end[link.from], last = c->other_end[link.to];
        c->next[link.from] = link.to;
        c->previous[link.to] = link.from;
        c->other_end[first] = last;
        c->other_end[last] = first;
    }
}

static bool is_short(const Chains *c, uint32_t b)
{
    Span insts = c->mir->blocks.items[b].insts, moves = c->allocation->block_moves[b];
    return insts.end - insts.start + moves.end - moves.start <= MAX_REPEATED_INSTS;
}

static bool jumps_by_table(const Chains *c, uint32_t node)
{
    return node < c->mir->blocks.count && is_short(c, node) &&
           mir_terminator(c->mir, node)->opcode == MIR_TABLE_JUMP;
}

static const MirEdge *likeliest_exit(const MirFunc *mir, uint32_t b)
{
    Span succs = mir->blocks.items[b].succs;
    const MirEdge *first = &mir->edges.items[succs.start], *last = &mir->edges.items[succs.end - 1];
    return last->frequency > first->frequency ? last : first;
}

/* A chain that ends by jumping into a loop repeats its target if that would only branch again.
 * Repeating an interpreter's dispatch also gives each of its jumps a history of its own. */
static void repeat_jump_target(Chains *c, uint32_t node)
{
    const MirFunc *mir = c->mir;
    bool is_edge = node >= mir->blocks.count;
    if (!is_edge && mir_terminator(mir, node)->opcode != MIR_JUMP)
        return;
    const MirEdge *jump =
        &mir->edges.items[is_edge ? node - mir->blocks.count : mir->blocks.items[node].succs.start];
    uint32_t target = c->layout->entry_node[jump->to];
    const MirBlock *block = &mir->blocks.items[target];
    if (!block->loop || !is_short(c, target))
        return;
    uint32_t onward = c->layout->edge_node[likeliest_exit(mir, target) - mir->edges.items];
    bool dispatches = jumps_by_table(c, target) || jumps_by_table(c, onward);
    if (!dispatches &&
        (onward == c->next[target] || jump->frequency < REPEAT_SHARE * block->frequency))
        return;
    ARENA_PUSH(mir->arena, &c->layout->order, target | REPEATED_NODE);
    if (!jumps_by_table(c, target) && dispatches)
        ARENA_PUSH(mir->arena, &c->layout->order, onward | REPEATED_NODE);
}

static void place_chain(Chains *c, uint32_t node)
{
    if (c->placed[node])
        return;
    while (c->previous[node] != NO_NODE)
        node = c->previous[node];
    for (; node != NO_NODE; node = c->next[node]) {
        c->placed[node] = true;
        ARENA_PUSH(c->mir->arena, &c->layout->order, node);
        if (c->next[node] == NO_NODE && c->repeats)
            repeat_jump_target(c, node);
    }
}

Layout layout_compute(const MirFunc *mir, const Allocation *allocation, const Frame *frame,
                      const BackendOptions *options)
{
    uint32_t nodes = mir->blocks.count + mir->edges.count;
    Layout layout = {.entry_node = ARENA_ARRAY(mir->arena, uint32_t, mir->blocks.count),
                     .edge_node = ARENA_ARRAY(mir->arena, uint32_t, mir->edges.count)};
    Chains c = {mir,
                allocation,
                frame,
                &layout,
                ARENA_ARRAY(mir->arena, uint32_t, nodes),
                ARENA_ARRAY(mir->arena, uint32_t, nodes),
                ARENA_ARRAY(mir->arena, uint32_t, nodes),
                ARENA_ARRAY(mir->arena, bool, nodes),
                .random = {options->stress_seed},
                .stress = options->stress_seed != 0,
                .repeats = options->level != 0};
    for (uint32_t node = 0; node < nodes; node++) {
        c.next[node] = c.previous[node] = NO_NODE;
        c.other_end[node] = node;
    }
    skip_empty_blocks(&c);
    ARENA_RESERVE(mir->arena, &layout.order, mir->blocks.count);
    collect_links(&c);
    join_chains(&c);
    for (uint32_t b = 0; b < mir->blocks.count; b++) {
        if (layout.entry_node[b] == b)
            place_chain(&c, b);
        EACH_INDEX (e, mir->blocks.items[b].succs)
            if (layout.edge_node[e] == mir->blocks.count + e)
                place_chain(&c, layout.edge_node[e]);
    }
    return layout;
}
