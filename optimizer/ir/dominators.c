/* Dominators by the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and
 * Related Problems"). The textbook iteration is quadratic on a block with very many
 * predecessors, which one big switch is enough to make. Everything here is by preorder number
 * of a depth-first walk, from 1. */
#include "optimizer/ir/dominators.h"

typedef struct Vertex {
    Block block;
    uint32_t parent;   /* in the walk; later the immediate dominator */
    uint32_t ancestor; /* in the forest of finished vertices, with paths compressed */
    uint32_t semi;
    uint32_t least; /* the smallest semidominator on the path to `ancestor` */
    uint32_t unwalked;
} Vertex;

typedef struct Search {
    const Func *f;
    Vertex *vertices;
    uint32_t count;
    uint32_t *number; /* by Block */
    uint32_t *stack;
} Search;

static uint32_t discover(Search *s, Block b, uint32_t parent)
{
    uint32_t n = s->number[b] = ++s->count;
    s->vertices[n] = (Vertex){b, parent, parent, n, n, succ_count(s->f, b)};
    return n;
}

/* The same order as cfg_reverse_postorder. */
static IdList walk(Search *s, Arena *arena)
{
    uint32_t limit = s->f->blocks.count;
    Block *finished = ARENA_ARRAY(arena, Block, limit) + limit;
    for (uint32_t n = discover(s, ENTRY_BLOCK, 0); n;) {
        Vertex *vertex = &s->vertices[n];
        if (!vertex->unwalked) {
            *--finished = vertex->block;
            n = vertex->parent;
            continue;
        }
        Block succ = block_succ(s->f, vertex->block, --vertex->unwalked);
        if (!s->number[succ])
            n = discover(s, succ, n);
    }
    return (IdList){finished, s->count, s->count};
}

/* The least semidominator among `n` and its ancestors that are numbered above `current`. */
static uint32_t least_semi(Search *s, uint32_t n, uint32_t current)
{
    Vertex *vertices = s->vertices;
    if (n <= current)
        return n;
    uint32_t depth = 0;
    for (uint32_t at = n; vertices[at].ancestor > current; at = vertices[at].ancestor)
        s->stack[depth++] = at;
    while (depth) {
        Vertex *vertex = &vertices[s->stack[--depth]];
        vertex->least = MIN(vertex->least, vertices[vertex->ancestor].least);
        vertex->ancestor = vertices[vertex->ancestor].ancestor;
    }
    return vertices[n].least;
}

static void find_immediate_dominators(Search *s)
{
    Vertex *vertices = s->vertices;
    for (uint32_t n = s->count; n > 1; n--) {
        Vertex *vertex = &vertices[n];
        for (uint32_t i = 0; i < pred_count(s->f, vertex->block); i++) {
            uint32_t pred = s->number[block_pred(s->f, vertex->block, i)];
            uint32_t semi = pred ? least_semi(s, pred, n) : n;
            vertex->semi = MIN(vertex->semi, semi);
        }
        vertex->least = vertex->semi;
    }
    for (uint32_t n = 2; n <= s->count; n++)
        while (vertices[n].parent > vertices[n].semi)
            vertices[n].parent = vertices[vertices[n].parent].parent;
}

/* `leave` holds each subtree's size until its root is numbered, and then grows with its children.
 */
static void link_and_number(Dominators *dom)
{
    for (uint32_t i = dom->order.count; i-- > 0;) {
        Block b = dom->order.items[i];
        Block parent = dom->parent[b];
        dom->position[b] = i + 1;
        dom->leave[b]++;
        if (parent) {
            dom->leave[parent] += dom->leave[b];
            dom->next_sibling[b] = dom->first_child[parent];
            dom->first_child[parent] = b;
        }
    }
    dom->enter[ENTRY_BLOCK] = 1;
    dom->leave[ENTRY_BLOCK] = 2;
    dom->preorder[0] = ENTRY_BLOCK;
    for (uint32_t i = 1; i < dom->order.count; i++) {
        Block b = dom->order.items[i];
        Block parent = dom->parent[b];
        dom->depth[b] = dom->depth[parent] + 1;
        dom->enter[b] = dom->leave[parent];
        dom->leave[parent] += dom->leave[b];
        dom->leave[b] = dom->enter[b] + 1;
        dom->preorder[dom->enter[b] - 1] = b;
    }
}

const Dominators *dom_compute(const Func *f, Arena *arena)
{
    uint32_t limit = f->blocks.count;
    Dominators *dom = ARENA_NEW(arena, Dominators);
    uint32_t **arrays[] = {&dom->position, &dom->parent, &dom->first_child, &dom->next_sibling,
                           &dom->depth,    &dom->enter,  &dom->leave,       &dom->preorder};
    uint32_t *all = ARENA_ARRAY(arena, uint32_t, COUNT_OF(arrays) * limit);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = all + i * limit;

    /* The search borrows two arrays that are overwritten afterwards. */
    Search s = {f, ARENA_ARRAY(arena, Vertex, limit), 0, dom->position, dom->preorder};
    dom->order = walk(&s, arena);
    find_immediate_dominators(&s);
    for (uint32_t n = 2; n <= s.count; n++)
        dom->parent[s.vertices[n].block] = s.vertices[s.vertices[n].parent].block;
    link_and_number(dom);
    return dom;
}

Block dom_common_ancestor(const Dominators *dom, Block a, Block b)
{
    if (dom->depth[a] > dom->depth[b])
        return dom_common_ancestor(dom, b, a);
    while (a && !dom_dominates(dom, a, b))
        a = dom->parent[a];
    return a;
}
