#include "smt/semantics/comparison.h"

enum { MAX_LISTED_BYTES = 256, MAX_DEPTH = 400, MAX_CASES = 20000 };

static Term refines_at(const MemoryPair *c, Spot spot)
{
    World *w = c->all->world;
    Terms *t = w->t;
    Term matters = region_holds(t, c->scope, spot.object);
    if (matters == TERM_FALSE)
        return TERM_TRUE;
    Lane source = memory_byte(c->all, c->source, spot);
    Term refines = lane_refines(w, source, memory_byte(c->all, c->target, spot));
    if (refines == TERM_TRUE)
        return TERM_TRUE;
    for (uint32_t i = 0; i < c->excepted_count; i++) {
        const MemoryLocation *cell = &c->excepted[i];
        Memory write = {.pointer = cell->pointer, .length = term_const(t, 64, cell->size)};
        matters = term_and(t, matters, term_not(t, memory_step_reaches(t, &write, spot)));
    }
    matters = term_and(t, matters, memory_is_alive(c->all, c->source, spot.object));
    return term_implies(t, matters, refines);
}

static Spot open_spot(World *w, Prefix prefix)
{
    Terms *t = w->t;
    uint64_t name = unknown_name(UNKNOWN_SPOT, 0);
    Term object = term_const(t, prefix.length, prefix.bits);
    if (prefix.length < OBJECT_BITS)
        object = term_concat(t, object, world_variable(w, name, OBJECT_BITS - prefix.length));
    return (Spot){object, world_variable(w, name, 64), 1, 0};
}

static Term refines_anywhere(const MemoryPair *c)
{
    Term holds = TERM_TRUE;
    for (uint32_t i = 0; i < c->scope->count; i++)
        holds = term_and(c->all->world->t, holds,
                         refines_at(c, open_spot(c->all->world, c->scope->prefixes[i])));
    return holds;
}

/* At the bytes that a store, a fill or a copy writes. NO_TERM if they are too many to list. */
static Term refines_where_written(const MemoryPair *c, const Memory *step)
{
    Terms *t = c->all->world->t;
    uint64_t size = step->bytes.count;
    if (step->kind != MEMORY_STORE) {
        Term length =
            step->length ? step->length : object_size(c->all->world, step->pointer.object);
        size = term_is_const(t, length) ? term_node(t, length).aux : UINT64_MAX;
    }
    if (size > MAX_LISTED_BYTES)
        return NO_TERM;
    uint32_t align = step->kind == MEMORY_STORE ? (uint32_t)step->align : 1;
    Term holds = TERM_TRUE;
    for (uint32_t i = 0; i < size; i++) {
        Spot spot = {step->pointer.object, pointer_plus(t, step->pointer, i).bits, align,
                     i % align};
        holds = term_and(t, holds, refines_at(c, spot));
    }
    return holds;
}

/* The latest step that has any bearing on the scope. */
static const Memory *latest(const MemoryPair *c, const Memory *step)
{
    Terms *t = c->all->world->t;
    while (step->kind == MEMORY_LIFETIME ||
           (step->region && !region_common(step->region, c->scope).count) ||
           (step->pointer.object && region_holds(t, c->scope, step->pointer.object) == TERM_FALSE))
        step = step->previous;
    return step;
}

/* The two agree on what came before this step, or it has overwritten that. */
static bool is_common_ground(const MemoryPair *c, const Memory *step)
{
    if (step->region && !step->is_owned)
        return region_covers(step->region, c->scope);
    return step->kind == MEMORY_ENTRY;
}

/* NO_TERM if some write cannot be listed. */
static Term refines_where_ever_written(const MemoryPair *c)
{
    Terms *t = c->all->world->t;
    Term holds = TERM_TRUE;
    IdMap seen = {c->all->arena};
    VEC(const Memory *) waiting = {0};
    ARENA_PUSH(c->all->arena, &waiting, c->source);
    ARENA_PUSH(c->all->arena, &waiting, c->target);
    while (waiting.count) {
        const Memory *step = latest(c, VEC_POP(&waiting));
        if (is_common_ground(c, step) || idmap_get(&seen, step->number))
            continue;
        idmap_put(&seen, step->number, step->number);
        ARENA_PUSH(c->all->arena, &waiting, step->previous);
        if (step->other)
            ARENA_PUSH(c->all->arena, &waiting, step->other);
        Term there = step->pointer.object ? refines_where_written(c, step) : TERM_TRUE;
        if (!there || step->is_owned)
            return NO_TERM;
        holds = term_and(t, holds, term_implies(t, step->condition, there));
    }
    return holds;
}

/* In general the solver picks an address at which the two differ. Where the written addresses can
 * be listed, comparing at each of them is better: most comparisons then simplify away. */
Term memory_refines(const MemoryPair *pair)
{
    Term anywhere = refines_anywhere(pair);
    Term listed = anywhere == TERM_TRUE ? NO_TERM : refines_where_ever_written(pair);
    return listed ? listed : anywhere;
}

/* Step by step */

typedef struct Stepping {
    IdMap results; /* by the numbers of the two steps */
    uint32_t depth;
} Stepping;

static Term keeps_step(Stepping *s, MemoryPair c);

static Term keeps_step_at(Stepping *s, MemoryPair c, const Memory *source, const Memory *target)
{
    c.source = source;
    c.target = target;
    return keeps_step(s, c);
}

static Term keeps_step_over_merge(Stepping *s, MemoryPair c)
{
    const Memory *a = c.source, *b = c.target;
    bool in_source =
        a->other && (!b->other || a->depth >= b->depth || a->condition == b->condition);
    bool in_target = b->other && (!in_source || a->condition == b->condition);
    Term first = keeps_step_at(s, c, in_source ? a->previous : a, in_target ? b->previous : b);
    Term second = keeps_step_at(s, c, in_source ? a->other : a, in_target ? b->other : b);
    return term_ite(c.all->world->t, (in_source ? a : b)->condition, first, second);
}

static bool write_same_place(const MemoryPair *c, const Memory *a, const Memory *b)
{
    if (a->kind == MEMORY_COPY &&
        (!lane_equal(a->from, b->from) ||
         region_holds(c->all->world->t, c->scope, a->from.object) != TERM_TRUE ||
         c->excepted_count))
        return false;
    return a->kind == b->kind && a->pointer.object && a->pointer.object == b->pointer.object &&
           a->pointer.bits == b->pointer.bits && a->length == b->length &&
           a->bytes.count == b->bytes.count;
}

static const Memory *before_writes(const MemoryPair *c, const Memory *step)
{
    while (step->pointer.object)
        step = latest(c, step->previous);
    return step;
}

/* Straight runs of writes that differ are compared where they write. */
static Term keeps_step_over_writes(Stepping *s, MemoryPair c)
{
    Terms *t = c.all->world->t;
    Term holds = TERM_TRUE;
    for (; write_same_place(&c, c.source, c.target);
         c.source = latest(&c, c.source->previous), c.target = latest(&c, c.target->previous))
        for (uint32_t i = 0; i < c.source->bytes.count; i++)
            holds = term_and(
                t, holds,
                lane_refines(c.all->world, c.source->bytes.items[i], c.target->bytes.items[i]));
    if (c.source->other || c.target->other)
        return term_and(t, holds, keeps_step(s, c));
    holds = term_and(t, holds,
                     keeps_step_at(s, c, before_writes(&c, c.source), before_writes(&c, c.target)));
    const Memory *tops[] = {c.source, c.target};
    for (size_t i = 0; i < COUNT_OF(tops); i++)
        for (const Memory *step = tops[i]; step->pointer.object && holds != TERM_FALSE;
             step = latest(&c, step->previous)) {
            Term there = refines_where_written(&c, step);
            holds = term_and(t, holds, there ? there : refines_anywhere(&c));
        }
    return holds;
}

static Term keeps_step_once(Stepping *s, MemoryPair c)
{
    Terms *t = c.all->world->t;
    const Memory *a = c.source, *b = c.target;
    if (a->other || b->other)
        return keeps_step_over_merge(s, c);
    if (a->condition && b->condition && term_and(t, a->condition, b->condition) == TERM_FALSE)
        return TERM_FALSE;
    if (a->pointer.object || b->pointer.object)
        return keeps_step_over_writes(s, c);
    if (a->kind != b->kind || a->scope != b->scope || a->is_owned ||
        (a->region &&
         (!region_covers(a->region, b->region) || !region_covers(b->region, a->region))))
        return TERM_FALSE;
    Term same = a->kind == MEMORY_CALL ? term_eq(t, a->epoch, b->epoch) : TERM_TRUE;
    if (same == TERM_FALSE || is_common_ground(&c, a))
        return same;
    return term_and(t, same, keeps_step_at(s, c, a->previous, b->previous));
}

static Term keeps_step(Stepping *s, MemoryPair c)
{
    c.source = latest(&c, c.source);
    c.target = latest(&c, c.target);
    uint64_t key = (uint64_t)c.source->number << 32 | c.target->number;
    Term holds = idmap_get(&s->results, key);
    if (holds || s->depth == MAX_DEPTH || s->results.count > MAX_CASES)
        return holds ? holds : TERM_FALSE;
    s->depth++;
    holds = keeps_step_once(s, c);
    s->depth--;
    idmap_put(&s->results, key, holds);
    return holds;
}

Term memory_keeps_step(const MemoryPair *pair)
{
    return keeps_step(&(Stepping){{pair->all->arena}}, *pair);
}

static Term same_at(Memories *all, const Memory *a, const Memory *b, Spot spot)
{
    World *w = all->world;
    Lane x = memory_byte(all, a, spot), y = memory_byte(all, b, spot);
    Term same = term_and(w->t, lane_refines(w, x, y), lane_refines(w, y, x));
    Term alive = memory_is_alive(all, a, spot.object);
    return term_and(w->t, same, term_eq(w->t, alive, memory_is_alive(all, b, spot.object)));
}

bool memory_looks_same(Memories *all, const Memory *a, const Memory *b)
{
    Term same = TERM_TRUE;
    for (uint32_t i = 0; i < region_visible.count; i++)
        same = term_and(all->world->t, same,
                        same_at(all, a, b, open_spot(all->world, region_visible.prefixes[i])));
    return same == TERM_TRUE;
}
