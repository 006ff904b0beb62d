#include "smt/validation/lockstep/scopes.h"

enum { LIST_COUNT = 2 };

static const Metadata *list_of(const Func *f, Value v, uint32_t which)
{
    return attrs_node(attrs_get(f->module, inst_at(f, v)->attrs),
                      which ? METADATA_NOALIAS : METADATA_ALIAS_SCOPE);
}

static const Metadata *declared_scope(const Func *f, Value v)
{
    return value_op(f, v) == OP_SCOPE_DECL ? metadata_node(list_of(f, v, 0), 0) : NULL;
}

static void count_mentions(const Func *f, Block b, IdMap *counts)
{
    EACH_INST (v, f, b)
        for (uint32_t which = 0; inst_at(f, v)->attrs && which < LIST_COUNT; which++)
            for (uint32_t i = 0; list_of(f, v, which) && i < list_of(f, v, which)->count; i++) {
                const Metadata *domain = scope_domain(metadata_node(list_of(f, v, which), i));
                if (domain)
                    idmap_put(counts, domain->id, idmap_get(counts, domain->id) + 1);
            }
}

/* Pairing */

static bool have_same_name(const Metadata *a, const Metadata *b)
{
    const char *x = metadata_string(a, a->count - 1), *y = metadata_string(b, b->count - 1);
    return a->count == b->count && !strcmp(x ? x : "", y ? y : "");
}

static bool pair_nodes(IdMap *partners, IdMap *taken, const Metadata *a, const Metadata *b)
{
    if (!idmap_get(partners, a->id) && !idmap_get(taken, b->id)) {
        idmap_put(partners, a->id, b->id);
        idmap_put(taken, b->id, a->id);
    }
    return idmap_get(partners, a->id) == b->id;
}

static void pair_lists(IdMap *partners, IdMap *taken, const Metadata *a, const Metadata *b)
{
    for (uint32_t i = 0; a && b && i < a->count; i++) {
        const Metadata *x = metadata_node(a, i);
        for (uint32_t j = 0; scope_domain(x) && j < b->count && !idmap_get(partners, x->id); j++) {
            const Metadata *y = metadata_node(b, (i + j) % b->count);
            if (scope_domain(y) && !idmap_get(taken, y->id) && have_same_name(x, y) &&
                pair_nodes(partners, taken, scope_domain(x), scope_domain(y)))
                pair_nodes(partners, taken, x, y);
        }
    }
}

void pair_scopes(Lockstep *lockstep, Arena *arena)
{
    const Func *f = lockstep->bodies[SOURCE].f, *g = lockstep->bodies[TARGET].f;
    IdMap taken = {arena};
    lockstep->scope_partners = lockstep->domain_mentions = lockstep->renewed_scopes = taken;
    EACH_BLOCK (b, g)
        count_mentions(g, b, &lockstep->domain_mentions);
    for (uint32_t which = 0; which < LIST_COUNT && lockstep->domain_mentions.count; which++)
        for (Value v = 1; v < f->insts.count; v++) {
            Value other = value_is_inst(f, v) ? lockstep->alignment.values[SOURCE][v] : NO_VALUE;
            if (other)
                pair_lists(&lockstep->scope_partners, &taken, list_of(f, v, which),
                           list_of(g, other, which));
        }
    const Loops *loops = lockstep->bodies[SOURCE].loops;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            const Metadata *scope = declared_scope(f, v);
            uint32_t partner = scope ? idmap_get(&lockstep->scope_partners, scope->id) : 0;
            if (partner && (loops->innermost[b] || loops->items[NO_LOOP].irreducible))
                idmap_put(&lockstep->renewed_scopes, partner, partner);
        }
}

/* One segment */

/* The target's blocks that no other segment holds. */
static ValueSet own_blocks(const Segment *s)
{
    const Func *f = s->lockstep->bodies[TARGET].f;
    const ValueSet *all = &s->blocks[TARGET];
    ValueSet shared = {.has = {s->arena}}, own = shared;
    if (s->start->is_passed)
        return own;
    for (uint32_t i = 1; i < all->list.count; i++)
        for (uint32_t j = 0; j < pred_count(f, all->list.items[i]); j++)
            if (!value_set_has(all, block_pred(f, all->list.items[i], j)) ||
                s->lockstep->cutpoints[TARGET][all->list.items[i]])
                value_set_add(&shared, all->list.items[i]);
    for (uint32_t i = 0; i < shared.list.count; i++)
        for (uint32_t j = 0; j < succ_count(f, shared.list.items[i]); j++)
            if (!s->lockstep->cutpoints[TARGET][block_succ(f, shared.list.items[i], j)])
                value_set_add(&shared, block_succ(f, shared.list.items[i], j));
    for (uint32_t i = 0; i < all->list.count; i++)
        if (!value_set_has(&shared, all->list.items[i]))
            value_set_add(&own, all->list.items[i]);
    return own;
}

/* Takes from `mentions` the domain of each scope that is used before it is declared: an earlier run
 * of the segment has used the same one. */
static void drop_undeclared(const Segment *s, const ValueSet *blocks, IdMap *mentions)
{
    const Body *body = &s->lockstep->bodies[TARGET];
    const Func *f = body->f;
    IdMap declared_in = {s->arena};
    for (uint32_t b = 0; b < blocks->list.count; b++)
        EACH_INST (v, f, blocks->list.items[b]) {
            if (declared_scope(f, v))
                idmap_put(&declared_in, declared_scope(f, v)->id, value_block(f, v));
            for (uint32_t which = 0; inst_at(f, v)->attrs && which < LIST_COUNT; which++)
                for (uint32_t i = 0; list_of(f, v, which) && i < list_of(f, v, which)->count; i++) {
                    const Metadata *scope = metadata_node(list_of(f, v, which), i);
                    if (scope_domain(scope) &&
                        !dom_dominates(body->dom, idmap_get(&declared_in, scope->id),
                                       value_block(f, v)))
                        idmap_put(mentions, scope_domain(scope)->id, UINT32_MAX);
                }
        }
}

const OuterScopes *outer_scopes_of(const Segment *s)
{
    const Lockstep *lockstep = s->lockstep;
    const Loops *loops = lockstep->bodies[TARGET].loops;
    if (!lockstep->domain_mentions.count)
        return NULL;
    OuterScopes outer = {&lockstep->scope_partners, {s->arena}};
    IdMap mentions = {s->arena};
    ValueSet blocks = own_blocks(s);
    for (uint32_t i = 0; i < blocks.list.count; i++)
        count_mentions(lockstep->bodies[TARGET].f, blocks.list.items[i], &mentions);
    if (loops->innermost[s->start->blocks[TARGET]] ||
        (loops->items[NO_LOOP].irreducible && !segment_is_first(s)))
        drop_undeclared(s, &blocks, &mentions);
    for (uint32_t i = 0; i < mentions.capacity; i++) {
        IdMapSlot slot = mentions.slots[i];
        if (slot.id && slot.id == idmap_get(&lockstep->domain_mentions, slot.key))
            idmap_put(&outer.inner_domains, slot.key, 1);
    }
    return arena_copy(s->arena, &outer, sizeof outer);
}

uint32_t renewed_scope(const Segment *s, Side side, Value v)
{
    const Metadata *scope = declared_scope(s->lockstep->bodies[side].f, v);
    if (!scope)
        return 0;
    return idmap_get(&s->lockstep->renewed_scopes,
                     side == TARGET ? scope->id
                                    : idmap_get(&s->lockstep->scope_partners, scope->id));
}

bool renews_open_scope(const Segment *s)
{
    const Body *body = &s->lockstep->bodies[SOURCE];
    for (uint32_t i = 1; i < s->blocks[SOURCE].list.count; i++) {
        Block b = s->blocks[SOURCE].list.items[i];
        if (body->dom->position[b] > body->dom->position[s->start->blocks[SOURCE]])
            continue;
        EACH_INST (v, body->f, b)
            if (declared_scope(body->f, v))
                return true;
    }
    return false;
}
