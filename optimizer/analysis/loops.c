/* Finds natural loops from the inside out. Walking backward from a header's back edges, a loop
 * that is already known is crossed in one step through its header, which union-find supplies,
 * so the time is near-linear however deep the nest. */
#include "optimizer/analysis/loops.h"

/* All arrays are by Block. Loops are named by their headers until they get their ids. */
typedef struct Finder {
    const Func *f;
    const Dominators *dom;
    Arena *arena;
    Block *enclosing; /* the nearest header around a block, not counting itself */
    Block *outermost; /* union-find links, toward the outermost header found so far */
    uint32_t *size;   /* of a header's loop in blocks; 0 for other blocks */
    uint32_t *nested; /* loops in a header's loop, itself included */
    IdList pending;
    bool irreducible;
} Finder;

static Block representative(Finder *finder, Block b)
{
    Block *link = finder->outermost;
    while (link[b]) {
        if (link[link[b]])
            link[b] = link[link[b]];
        b = link[b];
    }
    return b;
}

static void collect_loop(Finder *finder, Block header)
{
    const Func *f = finder->f;
    for (uint32_t i = 0; i < pred_count(f, header); i++) {
        Block pred = block_pred(f, header, i);
        if (finder->dom->position[pred] < finder->dom->position[header])
            continue;
        if (dom_dominates(finder->dom, header, pred))
            ARENA_PUSH(finder->arena, &finder->pending, pred);
        else
            finder->irreducible = true;
    }
    if (!finder->pending.count)
        return;
    finder->size[header] = finder->nested[header] = 1;
    while (finder->pending.count) {
        Block b = representative(finder, VEC_POP(&finder->pending));
        if (b == header)
            continue;
        finder->enclosing[b] = finder->outermost[b] = header;
        finder->size[header] += MAX(finder->size[b], 1);
        finder->nested[header] += finder->nested[b];
        for (uint32_t i = 0; i < pred_count(f, b); i++)
            if (dom_reachable(finder->dom, block_pred(f, b, i)))
                ARENA_PUSH(finder->arena, &finder->pending, block_pred(f, b, i));
    }
}

/* In reverse postorder each header takes a range of ids and of the layout out of its parent's. */
static void number_loops(const Finder *finder, Loops *loops)
{
    const IdList *order = &finder->dom->order;
    Block *layout = ARENA_ARRAY(finder->arena, Block, order->count);
    uint32_t *next_place = ARENA_ARRAY(finder->arena, uint32_t, loops->count);
    LoopId *next_id = ARENA_ARRAY(finder->arena, LoopId, loops->count);
    loops->items[NO_LOOP] =
        (Loop){.last_nested = loops->count - 1, .blocks = layout, .block_count = order->count};
    next_id[NO_LOOP] = 1;
    for (uint32_t i = 0; i < order->count; i++) {
        Block b = order->items[i];
        LoopId loop = loops->innermost[finder->enclosing[b]];
        if (finder->size[b]) {
            LoopId parent = loop;
            loop = next_id[parent];
            loops->items[loop] = (Loop){.header = b,
                                        .parent = parent,
                                        .last_nested = loop + finder->nested[b] - 1,
                                        .depth = loops->items[parent].depth + 1,
                                        .blocks = layout + next_place[parent],
                                        .block_count = finder->size[b]};
            next_id[loop] = loop + 1;
            next_place[loop] = next_place[parent];
            next_id[parent] += finder->nested[b];
            next_place[parent] += finder->size[b];
        }
        loops->innermost[b] = loop;
        layout[next_place[loop]++] = b;
    }
}

/* An edge that goes back to a block that does not dominate it closes a cycle with several entries.
 */
static void mark_irreducible(const Func *f, const Dominators *dom, Loops *loops)
{
    for (uint32_t i = 0; i < dom->order.count; i++) {
        Block b = dom->order.items[i];
        for (uint32_t j = 0; j < succ_count(f, b); j++) {
            Block succ = block_succ(f, b, j);
            if (dom->position[succ] > dom->position[b] || dom_dominates(dom, succ, b))
                continue;
            LoopId loop = loops->innermost[succ];
            while (!loop_contains(loops, loop, b))
                loop = loops->items[loop].parent;
            for (; !loops->items[loop].irreducible; loop = loops->items[loop].parent)
                loops->items[loop].irreducible = true;
        }
    }
}

const Loops *loops_compute(const Func *f, const Dominators *dom, Arena *arena)
{
    uint32_t limit = f->blocks.count;
    Finder finder = {f,
                     dom,
                     arena,
                     ARENA_ARRAY(arena, Block, limit),
                     ARENA_ARRAY(arena, Block, limit),
                     ARENA_ARRAY(arena, uint32_t, limit),
                     ARENA_ARRAY(arena, uint32_t, limit)};
    Loops *loops = ARENA_NEW(arena, Loops);
    loops->count = 1;
    for (uint32_t i = dom->order.count; i-- > 0;) {
        collect_loop(&finder, dom->order.items[i]);
        loops->count += finder.size[dom->order.items[i]] != 0;
    }
    loops->items = ARENA_ARRAY(arena, Loop, loops->count);
    loops->innermost = ARENA_ARRAY(arena, LoopId, limit);
    number_loops(&finder, loops);
    if (finder.irreducible)
        mark_irreducible(f, dom, loops);
    return loops;
}
