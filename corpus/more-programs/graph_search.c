/* Dijkstra with a binary heap, breadth-first search and union-find over a random sparse graph. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 900
#endif

int printf(const char *, ...);

enum { NODES = 2000, DEGREE = 5, EDGES = NODES * DEGREE, FAR = 1 << 30 };

typedef struct {
    int to, weight;
} Edge;

typedef struct {
    int first[NODES + 1];
    Edge edges[EDGES];
} Graph;

typedef struct {
    int distance, node;
} Entry;

typedef struct {
    Entry items[EDGES + 1];
    int size;
} Heap;

static Graph graph;
static Heap heap;
static int distance[NODES], parent[NODES];
static uint64_t state = 88172645463325252u;

static uint32_t next_random(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (uint32_t)(state >> 32);
}

static void heap_push(Heap *h, Entry entry) {
    int i = h->size++;
    for (; i > 0 && h->items[(i - 1) / 2].distance > entry.distance; i = (i - 1) / 2)
        h->items[i] = h->items[(i - 1) / 2];
    h->items[i] = entry;
}

static Entry heap_pop(Heap *h) {
    Entry top = h->items[0], last = h->items[--h->size];
    int i = 0;
    for (int child; (child = 2 * i + 1) < h->size; i = child) {
        if (child + 1 < h->size && h->items[child + 1].distance < h->items[child].distance)
            child++;
        if (last.distance <= h->items[child].distance)
            break;
        h->items[i] = h->items[child];
    }
    h->items[i] = last;
    return top;
}

static long shortest_paths(const Graph *g, int source) {
    long total = 0;
    for (int i = 0; i < NODES; i++)
        distance[i] = FAR;
    distance[source] = 0;
    heap_push(&heap, (Entry){0, source});
    while (heap.size) {
        Entry entry = heap_pop(&heap);
        if (entry.distance > distance[entry.node])
            continue;
        total += entry.distance;
        for (int e = g->first[entry.node]; e < g->first[entry.node + 1]; e++) {
            const Edge *edge = &g->edges[e];
            int through = entry.distance + edge->weight;
            if (through < distance[edge->to]) {
                distance[edge->to] = through;
                heap_push(&heap, (Entry){through, edge->to});
            }
        }
    }
    return total;
}

static long total_hops(const Graph *g, int source) {
    int queue[NODES], head = 0, tail = 0;
    long total = 0;
    for (int i = 0; i < NODES; i++)
        distance[i] = -1;
    distance[queue[tail++] = source] = 0;
    while (head < tail) {
        int node = queue[head++];
        total += distance[node];
        for (int e = g->first[node]; e < g->first[node + 1]; e++)
            if (distance[g->edges[e].to] < 0)
                distance[queue[tail++] = g->edges[e].to] = distance[node] + 1;
    }
    return total;
}

static int find_set(int x) {
    while (parent[x] != x)
        x = parent[x] = parent[parent[x]];
    return x;
}

static int components(const Graph *g, int heaviest) {
    int count = NODES;
    for (int i = 0; i < NODES; i++)
        parent[i] = i;
    for (int node = 0; node < NODES; node++) {
        for (int e = g->first[node]; e < g->first[node + 1]; e++) {
            if (g->edges[e].weight > heaviest)
                continue;
            int a = find_set(node), b = find_set(g->edges[e].to);
            if (a != b) {
                parent[a] = b;
                count--;
            }
        }
    }
    return count;
}

int main(void) {
    int used = 0;
    for (int node = 0; node < NODES; node++) {
        for (uint32_t n = 2 + next_random() % (DEGREE - 1); n > 0; n--) {
            graph.edges[used].to = (int)(next_random() % NODES);
            graph.edges[used++].weight = 1 + (int)(next_random() % 100);
        }
        graph.first[node + 1] = used;
    }
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        sum = sum * 7 + (uint64_t)shortest_paths(&graph, it % NODES);
        sum += (uint64_t)(total_hops(&graph, it * 7 % NODES) * components(&graph, 10 + it % 60));
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
