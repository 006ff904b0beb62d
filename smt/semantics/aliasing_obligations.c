/* Shows that the target's alias metadata adds no undefined behaviour.
 *
 * A type tag or an invariant load also restricts the caller and the callees, so each must be
 * covered: the source accesses the same bytes, whenever the target does, and says at least as much
 * about them.
 *
 * Scopes restrict only pairs of accesses within the function. Such a pair is safe if each of the
 * two is covered by a twin in the source, and the twins exclude each other too; that holds across
 * the iterations of a loop as well. Otherwise the two must be shown apart. */
#include "smt/semantics/aliasing.h"
#include "smt/semantics/outer_scopes.h"

typedef enum AliasFact {
    ALIAS_FACT_TAG,
    ALIAS_FACT_INVARIANCE,
    ALIAS_FACT_SCOPES,
    ALIAS_FACT_OUTER_SCOPES
} AliasFact;

static const char *const failures[] = {
    [ALIAS_FACT_TAG] = "may access memory under a type tag that the source does not imply",
    [ALIAS_FACT_INVARIANCE] = "may load as invariant what the source does not",
    [ALIAS_FACT_SCOPES] = "may put an access in a scope that the source does not imply",
    [ALIAS_FACT_OUTER_SCOPES] = "may list a scope that the source does not",
};

typedef struct Coverage {
    Simulation *simulation;
    Terms *t;
    const SymbolicRun *source;
    const SymbolicRun *target;
    const AnnotatedAccess **twins; /* by access of the target */
    bool *needs_twin;
    IdMap pairs; /* by the digests of two accesses and of their twins: a PairVerdict */
} Coverage;

/* `twin` gives the scopes that are wanted, or is NULL for any. */
static bool says_as_much(const Coverage *c, AliasFact fact, const AnnotatedAccess *source,
                         const AnnotatedAccess *target, const AnnotatedAccess *twin)
{
    if (!source->pointer.object != !target->pointer.object)
        return false;
    switch (fact) {
    case ALIAS_FACT_TAG:
        return source->tag && source->writes >= target->writes &&
               type_tag_covers(target->tag, source->tag);
    case ALIAS_FACT_INVARIANCE: return source->is_invariant;
    case ALIAS_FACT_OUTER_SCOPES:
        return source->writes >= target->writes &&
               outer_scopes_cover(c->simulation->w->outer_scopes, source->outermost,
                                  target->outermost);
    case ALIAS_FACT_SCOPES: break;
    }
    return source->membership.digest && source->writes >= target->writes &&
           (!twin || source->membership.digest == twin->membership.digest);
}

static Term in_same_object(Terms *t, const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    return a->pointer.object ? term_eq(t, a->pointer.object, b->pointer.object) : TERM_TRUE;
}

static Term is_made_too(const AnnotatedAccess *source, const AnnotatedAccess *target)
{
    return path_implies(target->path, source->path) ? TERM_TRUE : source->path->taken;
}

/* A call may change the type of what it writes, so a tag says nothing of the call's other side. */
static Term is_made_in_time(const Coverage *c, AliasFact fact, const AnnotatedAccess *source,
                            const AnnotatedAccess *target)
{
    Term is_made = is_made_too(source, target);
    if (fact != ALIAS_FACT_TAG || !target->pointer.object || source->epoch == target->epoch)
        return is_made;
    Terms *t = c->t;
    Spot spot = {target->pointer.object, target->pointer.bits, 1};
    Term is_parted = TERM_FALSE;
    for (uint32_t i = 0; i < c->source->call_writes.count; i++) {
        const Memory *write = c->source->call_writes.items[i];
        Term is_between = term_xor(t, term_ule(t, write->epoch, source->epoch),
                                   term_ule(t, write->epoch, target->epoch));
        if (is_between != TERM_FALSE)
            is_parted = term_or(t, is_parted,
                                term_and(t, term_and(t, write->condition, is_between),
                                         memory_step_reaches(t, write, spot)));
    }
    return term_and(t, is_made, term_not(t, is_parted));
}

/* It makes no terms unless the two addresses have a common base. */
static bool plainly_holds(Terms *t, const AnnotatedAccess *source, const AnnotatedAccess *target)
{
    if (source->pointer.object != target->pointer.object)
        return false;
    if (source->pointer.bits == target->pointer.bits && source->size == target->size)
        return true;
    if (!term_is_const(t, source->size) || !term_is_const(t, target->size))
        return false;
    Term offset = term_sub(t, target->pointer.bits, source->pointer.bits);
    uint64_t room = term_node(t, source->size).aux, size = term_node(t, target->size).aux;
    return term_is_const(t, offset) && size <= room && term_node(t, offset).aux <= room - size;
}

static uint64_t likeness(const Coverage *c, const AnnotatedAccess *source,
                         const AnnotatedAccess *target)
{
    const Membership *a = &source->membership, *b = &target->membership;
    int64_t distance =
        (source - c->source->annotated.items) - (target - c->target->annotated.items);
    uint64_t score =
        64U * plainly_holds(c->t, source, target) + 32U * path_implies(target->path, source->path) +
        16U * (source->scope == target->scope) +
        8U * (a->inside.count >= b->inside.count && a->outside.count >= b->outside.count) +
        4U * (source->writes == target->writes) + 2U * (source->size == target->size) +
        (source->pointer.object == target->pointer.object);
    return (score + 1) << 32 | (UINT32_MAX - (uint64_t)llabs(distance));
}

static const AnnotatedAccess *likeliest(const Coverage *c, AliasFact fact,
                                        const AnnotatedAccess *target)
{
    const AnnotatedAccess *best = NULL;
    uint64_t best_likeness = 0;
    for (uint32_t i = 0; i < c->source->annotated.count; i++) {
        const AnnotatedAccess *source = &c->source->annotated.items[i];
        uint64_t own =
            says_as_much(c, fact, source, target, NULL) ? likeness(c, source, target) : 0;
        if (own > best_likeness) {
            best = source;
            best_likeness = own;
        }
    }
    return best;
}

/* An offset that the solver picks is the general way. */
static Term each_byte_is_covered(const Coverage *c, AliasFact fact, const AnnotatedAccess *target,
                                 const AnnotatedAccess *twin)
{
    Terms *t = c->t;
    Term offset = world_variable(c->simulation->w, unknown_name(UNKNOWN_SPOT, 1), 64);
    Term address = term_add(t, target->pointer.bits, offset);
    Term covered = term_ule(t, target->size, offset);
    for (uint32_t i = 0; i < c->source->annotated.count; i++) {
        const AnnotatedAccess *source = &c->source->annotated.items[i];
        if (!says_as_much(c, fact, source, target, twin))
            continue;
        Term there = in_same_object(t, source, target);
        if (there != TERM_FALSE)
            there = term_and(t, there, is_made_in_time(c, fact, source, target));
        if (there != TERM_FALSE)
            covered = term_or(
                t, covered,
                term_and(t, there,
                         term_ult(t, term_sub(t, address, source->pointer.bits), source->size)));
    }
    return covered;
}

static void require_cover(const Coverage *c, AliasFact fact, const AnnotatedAccess *target,
                          const AnnotatedAccess *twin)
{
    Terms *t = c->t;
    Term easier = TERM_FALSE;
    for (uint32_t i = 0; i < c->source->annotated.count && easier != TERM_TRUE; i++) {
        const AnnotatedAccess *source = &c->source->annotated.items[i];
        if (says_as_much(c, fact, source, target, twin) && plainly_holds(t, source, target))
            easier = term_or(t, easier, is_made_in_time(c, fact, source, target));
    }
    if (easier == TERM_TRUE)
        return;
    const AnnotatedAccess *guess = twin ? twin : likeliest(c, fact, target);
    if (easier == TERM_FALSE && guess && guess->size == target->size)
        easier = term_and(
            t,
            term_and(t, is_made_in_time(c, fact, guess, target), in_same_object(t, guess, target)),
            term_eq(t, guess->pointer.bits, target->pointer.bits));
    simulation_require(c->simulation,
                       (Obligation){target->path, each_byte_is_covered(c, fact, target, twin),
                                    ALL_ASSUMPTIONS, failures[fact], target->line, target->scope,
                                    .easier = easier});
}

/* Type tags */

static const Object *object_of(const Coverage *c, const AnnotatedAccess *access)
{
    return access->pointer.object ? object_known(c->simulation->w, access->pointer.object) : NULL;
}

static bool is_private_local(const Coverage *c, const AnnotatedAccess *access)
{
    const Object *object = object_of(c, access);
    return object && object->kind & OBJECT_STACK && object->kind & OBJECT_CONTAINED &&
           !(object->kind & OBJECT_LENT);
}

/* In whichever iterations they are made. */
static bool are_always_apart(const Coverage *c, const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    if (!a->pointer.object || !b->pointer.object)
        return is_private_local(c, a) || is_private_local(c, b);
    if (!object_of(c, a) && !object_of(c, b))
        return false;
    if (term_eq(c->t, a->pointer.object, b->pointer.object) == TERM_FALSE)
        return true;
    return term_is_const(c->t, offset_in_object(c->simulation->w, a->pointer)) &&
           accesses_overlap(c->t, a, b) == TERM_FALSE;
}

/* Nobody else can see such memory, or write to it, so the target need only agree with itself. */
static bool needs_no_cover(const Coverage *c, const AnnotatedAccess *access)
{
    const Object *object = object_of(c, access);
    if (object && object->read_only)
        return true;
    if (!is_private_local(c, access) || access->is_invariant)
        return false;
    for (uint32_t i = 0; i < c->target->annotated.count; i++) {
        const AnnotatedAccess *other = &c->target->annotated.items[i];
        if (other->tag && type_tags_conflict(access->tag, other->tag) &&
            !are_always_apart(c, access, other))
            return false;
    }
    return true;
}

/* Scopes */

typedef enum PairVerdict {
    PAIR_FREE = 1,
    PAIR_COVERED,
    PAIR_WITHIN_ITERATION,
    PAIR_ACROSS
} PairVerdict;

static PairVerdict judge_pair(const Coverage *c, uint32_t i, uint32_t j)
{
    const AnnotatedAccess *a = &c->target->annotated.items[i], *b = &c->target->annotated.items[j];
    Exclusion claimed = memberships_exclude(&a->membership, &b->membership), known = {0};
    if (!claimed.holds)
        return PAIR_FREE;
    if (c->twins[i] && c->twins[j])
        known = memberships_exclude(&c->twins[i]->membership, &c->twins[j]->membership);
    bool is_across = a->scope != claimed.span || b->scope != claimed.span;
    if (known.holds && (known.is_certain || !claimed.is_certain) &&
        (!is_across || !known.span || known.span == claimed.span))
        return PAIR_COVERED;
    return is_across || !a->pointer.object || !b->pointer.object ? PAIR_ACROSS
                                                                 : PAIR_WITHIN_ITERATION;
}

static uint64_t digest_of(const Coverage *c, uint32_t i)
{
    const AnnotatedAccess *access = &c->target->annotated.items[i];
    return hash_mix(
        hash_mix(access->membership.digest, access->scope * 2 + !access->pointer.object),
        c->twins[i] ? c->twins[i]->membership.digest : 0);
}

static void require_pair(Coverage *c, uint32_t i, uint32_t j)
{
    const AnnotatedAccess *a = &c->target->annotated.items[i], *b = &c->target->annotated.items[j];
    uint64_t key = hash_mix(hash_mix(1, digest_of(c, i)), digest_of(c, j));
    PairVerdict verdict = idmap_get(&c->pairs, key);
    if (!verdict)
        idmap_put(&c->pairs, key, verdict = judge_pair(c, i, j));
    if (verdict == PAIR_FREE || (verdict == PAIR_COVERED && c->needs_twin[i] && c->needs_twin[j]) ||
        are_always_apart(c, a, b))
        return;
    if (verdict == PAIR_COVERED) {
        c->needs_twin[i] = c->needs_twin[j] = true;
        return;
    }
    Term meet = verdict == PAIR_ACROSS
                    ? TERM_TRUE
                    : term_and(c->t, a->path->taken, accesses_overlap(c->t, a, b));
    simulation_require(c->simulation, (Obligation){b->path, term_not(c->t, meet), ALL_ASSUMPTIONS,
                                                   "may break `!noalias`", b->line, b->scope});
}

static void require_scopes(Coverage *c)
{
    const AnnotatedAccess *all = c->target->annotated.items;
    IdList scoped = {0};
    for (uint32_t j = 0; j < c->target->annotated.count; j++) {
        if (!all[j].membership.digest)
            continue;
        c->twins[j] = likeliest(c, ALIAS_FACT_SCOPES, &all[j]);
        ARENA_PUSH(&c->simulation->arena, &scoped, j);
        for (uint32_t i = 0; i + 1 < scoped.count; i++)
            if (all[scoped.items[i]].writes || all[j].writes)
                require_pair(c, scoped.items[i], j);
    }
    for (uint32_t j = 0; j < c->target->annotated.count; j++)
        if (c->needs_twin[j])
            require_cover(c, ALIAS_FACT_SCOPES, &all[j], c->twins[j]);
}

void simulation_require_aliasing(Simulation *simulation)
{
    Arena *arena = &simulation->arena;
    const SymbolicRun *target = &simulation->runs[TARGET];
    Coverage c = {simulation,
                  simulation->w->t,
                  &simulation->runs[SOURCE],
                  target,
                  ARENA_ARRAY(arena, const AnnotatedAccess *, target->annotated.count + 1),
                  ARENA_ARRAY(arena, bool, target->annotated.count + 1),
                  {arena}};
    for (uint32_t i = 0; i < target->annotated.count; i++) {
        const AnnotatedAccess *access = &target->annotated.items[i];
        if ((!access->tag && !access->is_invariant) || needs_no_cover(&c, access))
            continue;
        if (access->tag)
            require_cover(&c, ALIAS_FACT_TAG, access, NULL);
        if (access->is_invariant)
            require_cover(&c, ALIAS_FACT_INVARIANCE, access, NULL);
    }
    const OuterScopes *outer = simulation->w->outer_scopes;
    for (uint32_t i = 0; outer && i < target->annotated.count; i++)
        if (!outer_scopes_cover(outer, (AliasMetadata){0}, target->annotated.items[i].outermost))
            require_cover(&c, ALIAS_FACT_OUTER_SCOPES, &target->annotated.items[i], NULL);
    require_scopes(&c);
}
