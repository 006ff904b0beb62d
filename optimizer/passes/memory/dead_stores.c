/* Removes writes that nothing can read.
 *
 * A walk against the flow of control carries a few locations that are dead: on every path they are
 * overwritten, or their object ends, before anything may read them. Nothing is dead across a back
 * edge, so a name has one value throughout. Allocas that are never read at all lose every write. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/address.h"
#include "optimizer/passes/sroa/unread.h"

enum { MAX_DEAD = 16, MAX_DEAD_AT_RETURN = 8 };

/* Newest last. A location of UNKNOWN_SIZE stands for its whole object. */
typedef struct DeadSet {
    uint32_t count;
    const Location *items[MAX_DEAD];
} DeadSet;

typedef struct Sweep {
    Func *f;
    Alias *alias;
    Arena *arena;
    const DeadSet **on_entry; /* by block; NULL if empty or not yet known */
    DeadSet at_return;
    bool changed;
} Sweep;

static bool is_dead(const DeadSet *dead, const Location *location)
{
    for (uint32_t i = 0; i < dead->count; i++) {
        const Location *item = dead->items[i];
        uint64_t start;
        if (item->size == UNKNOWN_SIZE ? item->base == location->object
                                       : location_covers(item, location, &start))
            return true;
    }
    return false;
}

static void add_dead(Sweep *s, DeadSet *dead, Location location)
{
    if (dead->count == MAX_DEAD) {
        for (uint32_t i = 1; i < MAX_DEAD; i++)
            dead->items[i - 1] = dead->items[i];
        dead->count--;
    }
    dead->items[dead->count++] = arena_copy(s->arena, &location, sizeof location);
}

static void add_dead_object(Sweep *s, DeadSet *dead, Value pointer)
{
    Location whole = alias_location(s->alias, pointer, UNKNOWN_SIZE);
    if (value_op(s->f, whole.base) == OP_ALLOCA && alloca_is_static(s->f, whole.base))
        add_dead(s, dead, whole);
}

static void revive_what_is_read(Sweep *s, DeadSet *dead, Value v, Traits traits)
{
    bool plain_load = value_op(s->f, v) == OP_LOAD && !(traits & TRAIT_PINNED);
    Location loaded = plain_load ? alias_location_of(s->alias, v) : (Location){0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < dead->count; i++) {
        const Location *item = dead->items[i];
        bool read = plain_load ? alias_query(s->alias, &loaded, item) != ALIAS_NO
                               : alias_access(s->alias, v, item) & ACCESS_READ;
        if (!read && (!(traits & TRAIT_MAY_LEAVE) || alias_is_private(s->alias, item->object)))
            dead->items[kept++] = item;
    }
    dead->count = kept;
}

static bool is_plain_write(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return (op == OP_STORE || op == OP_MEMSET || op == OP_MEMCPY || op == OP_MEMMOVE) &&
           inst_is_simple(f, v);
}

static void sweep_inst(Sweep *s, DeadSet *dead, Value v)
{
    Func *f = s->f;
    if (value_op(f, v) == OP_LIFETIME_END) {
        add_dead_object(s, dead, operand(f, v, 0));
    } else if (is_plain_write(f, v)) {
        Location written = alias_location_of(s->alias, v);
        if (written.size == 0 || is_dead(dead, &written)) {
            inst_delete(f, v);
            s->changed = true;
            return;
        }
        if (written.size != UNKNOWN_SIZE)
            add_dead(s, dead, written);
    }
    Traits traits = dead->count ? inst_traits(f, v) : 0;
    if (traits & (TRAIT_READS | TRAIT_MAY_LEAVE))
        revive_what_is_read(s, dead, v, traits);
}

static bool is_dead_after(const Sweep *s, Block b, const Location *location)
{
    for (uint32_t i = 1; i < succ_count(s->f, b); i++) {
        const DeadSet *other = s->on_entry[block_succ(s->f, b, i)];
        if (!other || !is_dead(other, location))
            return false;
    }
    return true;
}

static DeadSet dead_on_exit(const Sweep *s, Block b)
{
    if (value_op(s->f, block_terminator(s->f, b)) == OP_RET)
        return s->at_return;
    DeadSet dead = {0};
    const DeadSet *first = succ_count(s->f, b) ? s->on_entry[block_succ(s->f, b, 0)] : NULL;
    for (uint32_t i = 0; first && i < first->count; i++)
        if (is_dead_after(s, b, first->items[i]))
            dead.items[dead.count++] = first->items[i];
    return dead;
}

static void end_allocas_at_return(Sweep *s)
{
    EACH_INST (v, s->f, ENTRY_BLOCK)
        if (value_op(s->f, v) == OP_ALLOCA && s->at_return.count < MAX_DEAD_AT_RETURN)
            add_dead_object(s, &s->at_return, v);
}

bool run_dead_stores(PassContext *context)
{
    Func *f = context->f;
    const Dominators *dom = pass_dominators(context);
    Sweep s = {f, pass_alias(context), context->scratch,
               ARENA_ARRAY(context->scratch, const DeadSet *, f->blocks.count)};
    s.changed = remove_unread_allocas(f, s.arena);
    end_allocas_at_return(&s);
    for (uint32_t i = dom->order.count; i-- > 0;) {
        Block b = dom->order.items[i];
        DeadSet dead = dead_on_exit(&s, b);
        EACH_INST_BACKWARD (v, f, b)
            sweep_inst(&s, &dead, v);
        if (dead.count)
            s.on_entry[b] = arena_copy(s.arena, &dead, sizeof dead);
    }
    return s.changed;
}
