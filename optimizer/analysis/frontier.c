/* A block is in the frontier of X if an edge reaches it from X's subtree of the dominator tree and
 * it lies no deeper than X (Sreedhar and Gao, "A Linear Time Algorithm for Placing phi-Nodes").
 *
 * Storing all frontiers, or walking a subtree for each variable, can take quadratic time. Here the
 * edges are sorted so that a subtree's are a range, and a segment tree over the depths of their
 * targets finds those that qualify. A query reports each edge at most once. */
#include "optimizer/analysis/frontier.h"

#include "optimizer/support/bits.h"

/* Depths of the targets of a range of edges. */
typedef struct Node {
    uint32_t least;
    uint32_t most;
    uint32_t query; /* for which `least_unreported` holds */
    uint32_t least_unreported;
} Node;

struct Frontiers {
    const Dominators *dom;
    Arena *arena;
    uint32_t *first_edge; /* by preorder number */
    Block *targets;
    Node *nodes; /* a heap from index 1, whose leaves start at `leaf_count` */
    uint32_t leaf_count;
    uint32_t query;
    uint32_t *queued; /* these two hold, by block, the last query that did so */
    uint32_t *found;
    IdList pending;
    IdList result;
};

typedef struct Search {
    uint32_t start; /* edges */
    uint32_t end;
    uint32_t top_depth; /* targets lie below this depth, and no lower than `depth` */
    uint32_t depth;
} Search;

static uint32_t collect_edges(Frontiers *frontiers, const Func *f)
{
    const Dominators *dom = frontiers->dom;
    IdList targets = {0};
    for (uint32_t i = 0; i < dom->order.count; i++) {
        Block b = dom->preorder[i];
        for (uint32_t j = 0; j < succ_count(f, b); j++)
            if (dom->parent[block_succ(f, b, j)] != b)
                ARENA_PUSH(frontiers->arena, &targets, block_succ(f, b, j));
        frontiers->first_edge[i + 2] = targets.count;
    }
    frontiers->targets = targets.items;
    return targets.count;
}

Frontiers *frontiers_new(const Func *f, const Dominators *dom, Arena *arena)
{
    Frontiers *frontiers = ARENA_NEW(arena, Frontiers);
    *frontiers = (Frontiers){.dom = dom, .arena = arena, .query = 1};
    frontiers->first_edge = ARENA_ARRAY(arena, uint32_t, dom->order.count + 2);
    frontiers->queued = ARENA_ARRAY(arena, uint32_t, f->blocks.count);
    frontiers->found = ARENA_ARRAY(arena, uint32_t, f->blocks.count);
    uint32_t edge_count = collect_edges(frontiers, f);
    uint32_t leaves = frontiers->leaf_count = 1U << ceil_log2(edge_count);
    Node *nodes = frontiers->nodes = ARENA_ARRAY(arena, Node, 2 * leaves);
    for (uint32_t i = 0; i < leaves; i++) {
        nodes[leaves + i].most = i < edge_count ? dom->depth[frontiers->targets[i]] : 0;
        nodes[leaves + i].least = i < edge_count ? nodes[leaves + i].most : UINT32_MAX;
    }
    for (uint32_t i = leaves - 1; i > 0; i--) {
        nodes[i].least = MIN(nodes[2 * i].least, nodes[2 * i + 1].least);
        nodes[i].most = MAX(nodes[2 * i].most, nodes[2 * i + 1].most);
    }
    return frontiers;
}

void frontiers_add(Frontiers *frontiers, Block b)
{
    if (frontiers->queued[b] == frontiers->query)
        return;
    frontiers->queued[b] = frontiers->query;
    ARENA_PUSH(frontiers->arena, &frontiers->pending, b);
}

static void report(Frontiers *frontiers, Block b)
{
    if (frontiers->found[b] == frontiers->query)
        return;
    frontiers->found[b] = frontiers->query;
    ARENA_PUSH(frontiers->arena, &frontiers->result, b);
    frontiers_add(frontiers, b);
}

/* The node covers `count` edges from `start`. Returns the least depth that it has left. */
static uint32_t search_node(Frontiers *frontiers, const Search *search, uint32_t index,
                            uint32_t start, uint32_t count)
{
    Node *node = &frontiers->nodes[index];
    if (node->most <= search->top_depth)
        return UINT32_MAX;
    uint32_t least = node->query == frontiers->query ? node->least_unreported : node->least;
    if (least > search->depth || start >= search->end || start + count <= search->start)
        return least;
    if (count == 1) {
        report(frontiers, frontiers->targets[start]);
        least = UINT32_MAX;
    } else {
        uint32_t half = count / 2;
        uint32_t left = search_node(frontiers, search, 2 * index, start, half);
        uint32_t right = search_node(frontiers, search, 2 * index + 1, start + half, half);
        least = MIN(left, right);
    }
    node->query = frontiers->query;
    return node->least_unreported = least;
}

IdList frontiers_solve(Frontiers *frontiers, Block top)
{
    const Dominators *dom = frontiers->dom;
    frontiers->result.count = 0;
    while (frontiers->pending.count) {
        Block b = VEC_POP(&frontiers->pending);
        Search search = {frontiers->first_edge[dom->enter[b]], frontiers->first_edge[dom->leave[b]],
                         dom->depth[top], dom->depth[b]};
        if (b != top)
            search_node(frontiers, &search, 1, 0, frontiers->leaf_count);
    }
    frontiers->query++;
    return frontiers->result;
}
