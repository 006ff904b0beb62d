/* Joins each phi with its arguments into webs, most frequent edges first, wherever their live
 * ranges do not meet. A web's ranges are a sorted linked list. Each list remembers where it was
 * last changed, so the arguments of a wide phi, which come in order, join in constant time; a
 * merge that would take long is given up. */
#include "optimizer/backend/allocate/allocator.h"

#include <math.h>

enum { MAX_MERGE_STEPS = 512, HEAT_LEVELS = 64 };

typedef struct Weaver {
    Allocator *a;
    uint32_t *finger; /* by web */
    uint32_t *length; /* by web */
} Weaver;

static Vreg find_web(VregState *vregs, Vreg v)
{
    while (vregs[v].web != v)
        v = vregs[v].web = vregs[vregs[v].web].web;
    return v;
}

static void ensure_list(Weaver *w, Vreg v)
{
    Allocator *a = w->a;
    if (w->length[v])
        return;
    Span ranges = a->live.of[v].ranges;
    w->length[v] = ranges.end - ranges.start;
    w->finger[v] = a->vregs[v].web_range = a->web_ranges.count;
    EACH_INDEX (r, ranges) {
        ARENA_EXPECT(a->arena, &a->web_ranges, a->live.ranges.count);
        ARENA_PUSH(
            a->arena, &a->web_ranges,
            (WebRange){a->live.ranges.items[r], r + 1 < ranges.end ? a->web_ranges.count + 1 : 0});
    }
}

static bool lists_are_apart(const WebRange *ranges, uint32_t x, uint32_t y, uint32_t steps)
{
    while (x && y) {
        if (steps-- == 0)
            return false;
        if (ranges[x].points.end <= ranges[y].points.start)
            x = ranges[x].next;
        else if (ranges[y].points.end <= ranges[x].points.start)
            y = ranges[y].next;
        else
            return false;
    }
    return true;
}

/* Threads the list `added` into the one at `*link`, and returns its last range. */
static uint32_t splice(WebRange *ranges, uint32_t *link, uint32_t added)
{
    uint32_t last = 0;
    while (added) {
        while (*link && ranges[*link].points.start < ranges[added].points.start)
            link = &ranges[*link].next;
        last = added;
        added = ranges[last].next;
        ranges[last].next = *link;
        *link = last;
    }
    return last;
}

/* A link of the web's list that only ranges ending by `point` come before. The finger follows even
 * if the search stops short, so that the next one gets further. */
static uint32_t *seek(Weaver *w, Vreg web, uint32_t point)
{
    WebRange *ranges = w->a->web_ranges.items;
    uint32_t *finger = &w->finger[web];
    uint32_t *link =
        ranges[*finger].points.end <= point ? &ranges[*finger].next : &w->a->vregs[web].web_range;
    for (uint32_t steps = 0; steps < MAX_MERGE_STEPS && *link && ranges[*link].points.end <= point;
         steps++) {
        *finger = *link;
        link = &ranges[*link].next;
    }
    return link;
}

static void try_to_join(Weaver *w, Vreg phi, Vreg argument)
{
    VregState *vregs = w->a->vregs;
    Vreg x = find_web(vregs, phi), y = find_web(vregs, argument);
    if (x == y)
        return;
    ensure_list(w, x);
    ensure_list(w, y);
    Vreg large = w->length[x] >= w->length[y] ? x : y, small = large == x ? y : x;
    WebRange *ranges = w->a->web_ranges.items;
    uint32_t added = vregs[small].web_range;
    uint32_t *link = seek(w, large, ranges[added].points.start);
    if (!lists_are_apart(ranges, *link, added, MAX_MERGE_STEPS + 4 * w->length[small])) {
        if (!vregs[argument].leader)
            vregs[argument].leader = phi;
        return;
    }
    w->finger[large] = splice(ranges, link, added);
    w->length[large] += w->length[small];
    vregs[small].web = large;
}

/* 0 for the hottest edges. */
static uint32_t coolness(const MirEdge *edge)
{
    int level = HEAT_LEVELS * 2 / 3 - ilogbf(edge->frequency + 1e-9f);
    return (uint32_t)MIN(MAX(level, 0), HEAT_LEVELS - 1);
}

static void join_along(Weaver *w, const MirEdge *edge)
{
    const MirFunc *mir = w->a->mir;
    const Vreg *argument = &mir->phi_arguments.items[edge->arguments];
    EACH_INDEX (p, mir->blocks.items[edge->to].phis) {
        if (!vreg_is_constant(mir, *argument))
            try_to_join(w, mir->phis.items[p], *argument);
        argument++;
    }
}

void build_webs(Allocator *a)
{
    const MirFunc *mir = a->mir;
    if (!mir->phis.count)
        return;
    Weaver w = {a, ARENA_ARRAY(a->arena, uint32_t, mir->vregs.count),
                ARENA_ARRAY(a->arena, uint32_t, mir->vregs.count)};
    ARENA_PUSH(a->arena, &a->web_ranges, (WebRange){0});
    uint32_t first[HEAT_LEVELS] = {0};
    uint32_t *next = ARENA_ARRAY(a->arena, uint32_t, mir->edges.count);
    for (uint32_t e = mir->edges.count; e-- > 0;) {
        if (!phi_count(mir, mir->edges.items[e].to))
            continue;
        uint32_t level = coolness(&mir->edges.items[e]);
        next[e] = first[level];
        first[level] = e + 1;
    }
    for (uint32_t level = 0; level < HEAT_LEVELS; level++)
        for (uint32_t e = first[level]; e; e = next[e - 1])
            join_along(&w, &mir->edges.items[e - 1]);
    for (Vreg v = 1; v < mir->vregs.count; v++)
        a->vregs[v].web = find_web(a->vregs, v);
}
