#include "smt/semantics/path.h"

const Path path_always = {NULL, TERM_TRUE, TERM_TRUE, 0};

const Path *path_if(Paths *all, const Path *path, Term decision)
{
    Term taken = term_and(all->t, path_taken(path), decision);
    if (!path || taken == TERM_FALSE)
        return NULL;
    if (taken == path->taken)
        return path;
    if (!idmap_get(&all->index, taken)) {
        Path longer = {path, decision, taken, path->depth + 1};
        ARENA_PUSH(all->arena, &all->items, arena_copy(all->arena, &longer, sizeof longer));
        idmap_put(&all->index, taken, all->items.count);
    }
    return all->items.items[idmap_get(&all->index, taken) - 1];
}

static Term decisions_since(Terms *t, const Path *fork, const Path *path)
{
    Term all = TERM_TRUE;
    for (; path != fork; path = path->parent)
        all = term_and(t, path->decision, all);
    return all;
}

/* A point on the way, and the condition for going on from it to one of the paths. */
typedef struct Branching {
    const Path *path;
    Term onward;
} Branching;

/* Climbs from the deepest point, joining with any other that it meets, so that the two arms of a
 * branch cancel. */
static Branching climb(Terms *t, Branching *points, uint32_t count)
{
    for (;;) {
        uint32_t deepest = 0;
        for (uint32_t i = 1; i < count; i++)
            if (points[i].path->depth > points[deepest].path->depth)
                deepest = i;
        Branching *point = &points[deepest];
        for (uint32_t i = count; i-- > deepest + 1;)
            if (points[i].path == point->path) {
                point->onward = term_or(t, point->onward, points[i].onward);
                points[i] = points[--count];
            }
        if (count == 1)
            return *point;
        *point =
            (Branching){point->path->parent, term_and(t, point->path->decision, point->onward)};
    }
}

const Path *path_join(Paths *all, const Path *const *paths, uint32_t count, Term *which)
{
    Terms *t = all->t;
    Branching *points = ARENA_ARRAY(all->arena, Branching, count);
    for (uint32_t i = 0; i < count; i++)
        points[i] = (Branching){paths[i], TERM_TRUE};
    Branching fork = climb(t, points, count);
    for (uint32_t i = 0; i < count; i++)
        which[i] = decisions_since(t, fork.path, paths[i]);
    const Path *joined = path_if(all, fork.path, fork.onward);
    return joined ? joined : paths[0];
}
