/* The search for cutpoints whose segments can all be proved. Each round works out the bindings,
 * backward from their uses, and proves the segments that are new. Where one fails, cutpoints around
 * it go. */
#include "smt/validation/lockstep/lockstep.h"

#include "host/clock.h"
#include "optimizer/ir/text/print.h"
#include "optimizer/ir/verify.h"
#include "smt/validation/lockstep/control_forms.h"
#include "smt/validation/lockstep/outline.h"
#include "smt/validation/lockstep/scopes.h"

enum { LONG_SEGMENT = 60, WIDE_BRANCH = 3, LOOP_FAILURES = 3 };
enum { MAX_THREADED_STEPS = 3, MAX_THREADED_EXITS = 4 };

/* Of the time that is left. */
#define PLAIN_SHARE 0.1
#define FACTS_SHARE 0.4
/* For a segment that could be cut further. */
#define IMPATIENT_SECONDS 0.02

typedef struct CutpointSearch {
    Lockstep lockstep;
    SegmentProver prover;
    VEC(Cutpoint *) cutpoints; /* in the source's reverse postorder; some have been removed */
    VEC(Cutpoint *) additions; /* spares to be used from the next round on */
    Cutpoint **spares;         /* by the source's block: for a segment that is too slow to prove */
    Arena arena;
    Arena scratch; /* of one segment */
    Text *why;
} CutpointSearch;

static bool is_late(const CutpointSearch *search)
{
    return thread_seconds() > search->prover.deadline;
}

/* Cutpoints */

static bool is_kept(const CutpointSearch *search, const Cutpoint *cutpoint)
{
    return search->lockstep.cutpoints[SOURCE][cutpoint->blocks[SOURCE]];
}

static void keep_cutpoint(CutpointSearch *search, Cutpoint *cutpoint)
{
    search->spares[cutpoint->blocks[SOURCE]] = NULL;
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        search->lockstep.cutpoints[side][cutpoint->blocks[side]] = cutpoint;
}

/* NULL unless the segment has one at its block `index`. */
static Cutpoint *spare_in(const CutpointSearch *search, const Segment *s, uint32_t index)
{
    Cutpoint *spare = search->spares[s->blocks[SOURCE].list.items[index]];
    return spare && value_set_has(&s->blocks[TARGET], spare->blocks[TARGET]) ? spare : NULL;
}

static bool has_spares(const CutpointSearch *search, const Segment *s)
{
    for (uint32_t i = 0; i < s->blocks[SOURCE].list.count; i++)
        if (spare_in(search, s, i))
            return true;
    return false;
}

static void remove_cutpoint(CutpointSearch *search, const Cutpoint *cutpoint)
{
    for (Side side = SOURCE; side < SIDE_COUNT && cutpoint->blocks[side] != ENTRY_BLOCK; side++)
        search->lockstep.cutpoints[side][cutpoint->blocks[side]] = NULL;
}

static void pass_through(CutpointSearch *search, Cutpoint *start, Cutpoint *passed)
{
    start->passed.arena = &search->arena;
    idmap_put(&start->passed, passed->blocks[SOURCE], 1);
    passed->is_passed = true;
}

static void clear_loop(CutpointSearch *search, LoopId id)
{
    const Loop *loop = &search->lockstep.bodies[TARGET].loops->items[id];
    for (uint32_t i = 0; id && i < loop->block_count; i++)
        if (search->lockstep.cutpoints[TARGET][loop->blocks[i]])
            remove_cutpoint(search, search->lockstep.cutpoints[TARGET][loop->blocks[i]]);
}

static uint32_t block_size(const Func *f, Block b)
{
    uint32_t size = 0;
    EACH_INST (v, f, b)
        size++;
    return size;
}

static bool follows_merge(const Func *f, Block b)
{
    while (pred_count(f, b) == 1 && succ_count(f, block_pred(f, b, 0)) == 1)
        b = block_pred(f, b, 0);
    return pred_count(f, b) > 1;
}

/* A back end has copied the block into some of its predecessors, or merged it with its like. Paths
 * also meet anew after a block that was copied, and that is no reason against a cutpoint. */
static bool is_lopsided(const CutpointSearch *search, Block b, Block other)
{
    const Body *bodies = search->lockstep.bodies;
    const Func *f = bodies[SOURCE].f, *g = bodies[TARGET].f;
    const Loops *loops = bodies[TARGET].loops;
    if (!bodies->is_flat || loops->items[loops->innermost[other]].header == other)
        return false;
    if (pred_count(f, b) != 1)
        return pred_count(f, b) > 1 && !follows_merge(g, other);
    Block pred = block_pred(f, b, 0);
    bool was_copied = pred_count(f, pred) > 1 && !search->lockstep.cutpoints[SOURCE][pred];
    return pred_count(g, other) > 1 && !was_copied;
}

/* Where paths meet, and otherwise only to keep segments short: what a segment holds need not be
 * brought in as facts. */
static void place_cutpoints(CutpointSearch *search)
{
    Lockstep *lockstep = &search->lockstep;
    const Func *f = lockstep->bodies[SOURCE].f, *g = lockstep->bodies[TARGET].f;
    IdList order = lockstep->bodies[SOURCE].dom->order;
    uint32_t *distance = ARENA_ARRAY(&search->arena, uint32_t, f->blocks.count);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        lockstep->cutpoints[side] =
            ARENA_ARRAY(&search->arena, Cutpoint *, lockstep->bodies[side].f->blocks.count);
    search->spares = ARENA_ARRAY(&search->arena, Cutpoint *, f->blocks.count);
    for (uint32_t i = 0; i < order.count; i++) {
        Block b = order.items[i], other = lockstep->alignment.blocks[SOURCE][b];
        Block pred = pred_count(f, b) == 1 ? block_pred(f, b, 0) : NO_BLOCK;
        distance[b] = pred && succ_count(f, pred) <= WIDE_BRANCH ? distance[pred] : LONG_SEGMENT;
        other = other && is_lopsided(search, b, other) ? NO_BLOCK : other;
        if (other) {
            search->spares[b] =
                arena_copy(&search->arena, &(Cutpoint){{b, other}}, sizeof(Cutpoint));
            ARENA_PUSH(&search->arena, &search->cutpoints, search->spares[b]);
        }
        if (other && ((distance[b] >= LONG_SEGMENT && !is_split_block(f, b)) ||
                      pred_count(g, other) > 1 || search->prover.cuts_everywhere)) {
            keep_cutpoint(search, search->spares[b]);
            distance[b] = 0;
        }
        distance[b] += block_size(f, b);
    }
}

/* Bindings */

static uint32_t demands_on(const CutpointSearch *search, const Cutpoint *cutpoint)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < cutpoint->successors.count; i++) {
        const Cutpoint *next = search->lockstep.cutpoints[SOURCE][cutpoint->successors.items[i]];
        count += next ? next->bindings.count + next->held.count : 0;
    }
    return count;
}

/* The source's segments lead from one to the other in at most `steps`. */
static bool leads_to(CutpointSearch *search, Cutpoint *from, const Cutpoint *to, uint32_t steps)
{
    if (from == to || !steps)
        return from == to;
    Segment s = segment_walk(&search->lockstep, from, &search->scratch);
    for (uint32_t i = 0; i < s.exits.count && s.exits.count <= MAX_THREADED_EXITS; i++)
        if (s.exits.items[i].is_reached[SOURCE] &&
            leads_to(search, s.exits.items[i].cutpoint, to, steps - 1))
            return true;
    for (uint32_t i = 0; i < s.exits.count; i++)
        if (s.exits.items[i].is_reached[SOURCE] && s.exits.items[i].cutpoint == to)
            return true;
    return false;
}

/* Only the target reaches `end`. Either it has skipped a cutpoint that the source passes on the way
 * there, or the source has no such place. */
static Cutpoint *cutpoint_to_pass(CutpointSearch *search, const Segment *s, Cutpoint *end)
{
    for (uint32_t steps = 1; steps <= MAX_THREADED_STEPS; steps++)
        for (uint32_t is_shared = 0; is_shared < 2; is_shared++)
            for (const SegmentExit *exit = s->exits.items; exit < s->exits.items + s->exits.count;
                 exit++)
                if (exit->is_reached[SOURCE] && exit->is_reached[TARGET] == is_shared &&
                    exit->cutpoint != s->start && leads_to(search, exit->cutpoint, end, steps))
                    return exit->cutpoint;
    return end;
}

/* Extends a segment until the source can reach every exit. False if it cannot be. */
static bool settle_extent(CutpointSearch *search, Cutpoint *cutpoint)
{
    for (;;) {
        arena_reset(&search->scratch);
        Segment s = segment_walk(&search->lockstep, cutpoint, &search->scratch);
        Cutpoint *passed = NULL;
        cutpoint->successors.count = 0;
        for (const SegmentExit *exit = s.exits.items;
             !passed && exit < s.exits.items + s.exits.count; exit++)
            if (!exit->is_reached[SOURCE])
                passed = cutpoint_to_pass(search, &s, exit->cutpoint);
            else if (exit->is_reached[TARGET])
                ARENA_PUSH(&search->arena, &cutpoint->successors, exit->cutpoint->blocks[SOURCE]);
            else if (search->prover.is_flat && exit->cutpoint != cutpoint)
                passed = exit->cutpoint; /* a back end drops no path, so it has copied that block */
        if (!passed || passed == cutpoint || is_late(search))
            return !passed;
        pass_through(search, cutpoint, passed);
    }
}

/* Finds the cutpoints at which some segment can end. False if it removed one instead. */
static bool find_reached(CutpointSearch *search)
{
    VEC(Cutpoint *) waiting = {0};
    bool is_intact = true;
    search->cutpoints.items[0]->is_reached = true;
    VEC_PUSH(&waiting, search->cutpoints.items[0]);
    while (waiting.count) {
        Cutpoint *cutpoint = VEC_POP(&waiting);
        if (!settle_extent(search, cutpoint)) {
            remove_cutpoint(search, cutpoint);
            is_intact = false;
        }
        for (uint32_t i = 0; i < cutpoint->successors.count; i++) {
            Cutpoint *next = search->lockstep.cutpoints[SOURCE][cutpoint->successors.items[i]];
            if (next && !next->is_reached) {
                next->is_reached = true;
                VEC_PUSH(&waiting, next);
            }
        }
    }
    VEC_FREE(&waiting);
    return is_intact;
}

/* False if it removed the cutpoint instead. */
static bool plan_segment(CutpointSearch *search, Cutpoint *cutpoint)
{
    Lockstep *lockstep = &search->lockstep;
    arena_reset(&search->scratch);
    cutpoint->demands = demands_on(search, cutpoint);
    Segment s = segment_new(lockstep, cutpoint, &search->scratch);
    guess_partners(&s);
    Prelude prelude = prelude_plan(&s, false);
    if (!prelude.is_hopeless && !renews_open_scope(&s))
        return true;
    remove_cutpoint(search, cutpoint);
    return false;
}

static void forget_bindings(CutpointSearch *search)
{
    Lockstep *lockstep = &search->lockstep;
    arena_reset(&lockstep->bindings_arena);
    lockstep->is_frozen = false;
    for (uint32_t i = 0; i < search->cutpoints.count; i++) {
        Cutpoint *cutpoint = search->cutpoints.items[i];
        cutpoint->bindings = (Bindings){0};
        cutpoint->bound = (IdMap){&lockstep->bindings_arena};
        cutpoint->held.count = cutpoint->held.capacity = 0;
        cutpoint->demands = 0;
        cutpoint->is_reached = false;
    }
}

/* False if it removed cutpoints, which leaves bindings that nothing needs. */
static bool find_bindings(CutpointSearch *search)
{
    forget_bindings(search);
    bool is_intact = find_reached(search);
    for (bool has_grown = true; has_grown && is_intact && !is_late(search);) {
        has_grown = false;
        for (uint32_t i = search->cutpoints.count; i-- > 0;) {
            Cutpoint *cutpoint = search->cutpoints.items[i];
            if (!cutpoint->is_reached || !is_kept(search, cutpoint) ||
                cutpoint->demands == demands_on(search, cutpoint))
                continue;
            has_grown = true;
            is_intact &= plan_segment(search, cutpoint);
        }
    }
    for (LoopId loop; is_intact && (loop = find_unjustified_progress(&search->lockstep));) {
        clear_loop(search, loop);
        is_intact = false;
    }
    search->lockstep.is_frozen = true;
    return is_intact;
}

/* Proofs */

static uint64_t hash_ids(uint64_t hash, const void *ids, size_t size)
{
    return hash_mix(hash_mix(hash, size), size ? hash_bytes(ids, size) : 0);
}

static uint64_t hash_limits(uint64_t hash, const Segment *s, Value target)
{
    Limits limits = limits_of(s->lockstep, target);
    return hash_ids(hash, limits.items, limits.count * sizeof(Limit));
}

static uint64_t hash_held(uint64_t hash, const Cutpoint *cutpoint)
{
    return hash_ids(hash, cutpoint->held.items, cutpoint->held.count * sizeof(HeldValue));
}

/* Of all that the outlined functions depend on. */
static uint64_t digest_of(const Segment *s, const Prelude *prelude)
{
    uint64_t hash = hash_held(1, s->start);
    for (uint32_t i = 0; i < s->start->bindings.count; i++)
        if (binding_is_exact(s->lockstep->bodies, s->start->bindings.items[i]))
            hash = hash_ids(hash, &s->start->bindings.items[i], sizeof(Binding));
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        hash =
            hash_ids(hash, s->blocks[side].list.items, s->blocks[side].list.count * sizeof(Block));
    for (uint32_t i = 0; i < s->exits.count; i++) {
        const SegmentExit *exit = &s->exits.items[i];
        hash = hash_ids(hash, exit->shown.items, exit->shown.count * sizeof(Binding));
        hash = hash_ids(hash, exit->ahead.items, exit->ahead.count * sizeof(Value));
        hash = hash_held(hash, exit->cutpoint);
        for (uint32_t j = 0; j < exit->shown.count; j++)
            hash = hash_limits(hash, s, exit->shown.items[j].values[TARGET]);
    }
    const OuterScopes *outer = outer_scopes_of(s);
    hash = hash_mix(hash, outer ? outer->inner_domains.count : 0);
    for (uint32_t i = 0; i < prelude->steps.count; i++) {
        PreludeStep step = prelude->steps.items[i];
        uint32_t fields[] = {step.kind, step.side, step.value, step.other, step.is_shared};
        hash = hash_ids(hash, fields, sizeof fields);
        hash = step.kind == INPUT_LIMITED ? hash_limits(hash, s, step.other) : hash;
    }
    return hash;
}

static const bool *list_never_undef(CutpointSearch *search, const Segment *s,
                                    const Prelude *prelude)
{
    Body *bodies = search->lockstep.bodies;
    VEC(bool) flags = {0};
    for (uint32_t i = 0; segment_is_first(s) && i < bodies[SOURCE].f->parameter_count; i++)
        ARENA_PUSH(s->arena, &flags, search->prover.no_undef);
    for (uint32_t i = 0; i < prelude->steps.count; i++) {
        PreludeStep step = prelude->steps.items[i];
        if (step.kind == INPUT_PARAMETER)
            ARENA_PUSH(s->arena, &flags, !may_be_undef(&bodies[step.side], step.value));
    }
    return flags.items;
}

static bool try_outlined(CutpointSearch *search, const Segment *s, const Prelude *prelude,
                         double share, Text *why)
{
    const Func *source = outline_segment(s, prelude, SOURCE),
               *target = outline_segment(s, prelude, TARGET);
    Diagnostic error;
    if (!verify_func(source, &error) || !verify_func(target, &error)) {
        text_format(why, "the segment cannot stand alone: %s", error.message);
        return false;
    }
    double now = thread_seconds(), seconds = (search->prover.deadline - now) * share;
    seconds = has_spares(search, s) ? MIN(seconds, IMPATIENT_SECONDS) : seconds;
    text_truncate(why, 0);
    bool is_proved = search->prover.prove(
        search->prover.user,
        &(SegmentPair){source, target, list_never_undef(search, s, prelude), outer_scopes_of(s),
                       now + seconds, outlined_sameness_check(target->module)},
        why);
    s->start->has_timed_out = thread_seconds() - now > seconds / 2;
    if (is_proved)
        s->start->proved = digest_of(s, prelude);
    return is_proved;
}

static bool prove_segment(CutpointSearch *search, Segment *s, Text *why)
{
    Prelude plain = prelude_plan(s, false);
    uint64_t digest = digest_of(s, &plain);
    if (s->start->proved == digest)
        return true;
    if (!s->start->needs_facts && !s->start->held.count && !segment_is_first(s) &&
        try_outlined(search, s, &plain, PLAIN_SHARE, why))
        return true;
    if (s->start->has_timed_out && has_spares(search, s))
        return false;
    s->start->needs_facts = true;
    Prelude informed = prelude_plan(s, true);
    return s->start->proved == digest_of(s, &informed) ||
           try_outlined(search, s, &informed, FACTS_SHARE, why);
}

/* Repairs */

typedef VEC(const Cutpoint *) Removals;

static bool loses_write(const Segment *s)
{
    const Func *f = s->lockstep->bodies[SOURCE].f;
    for (uint32_t i = 0; i < s->blocks[SOURCE].list.count; i++)
        EACH_INST (v, f, s->blocks[SOURCE].list.items[i])
            if (value_op(f, v) != OP_CALL && op_has(value_op(f, v), TRAIT_WRITES) &&
                !segment_defines(s, TARGET, s->lockstep->alignment.values[SOURCE][v]))
                return true;
    return false;
}

static void remove_loop_around(CutpointSearch *search, Block b, Removals *removals)
{
    const Loops *loops = search->lockstep.bodies[TARGET].loops;
    const Loop *loop = &loops->items[loops->innermost[b]];
    for (uint32_t i = 0; loops->innermost[b] && i < loop->block_count; i++)
        if (search->lockstep.cutpoints[TARGET][loop->blocks[i]])
            ARENA_PUSH(&search->arena, removals,
                       search->lockstep.cutpoints[TARGET][loop->blocks[i]]);
}

/* A loop that loses the cutpoint at its header is left to induction as a whole. */
static void plan_removal(CutpointSearch *search, const Cutpoint *cutpoint, Removals *removals)
{
    const Loops *loops = search->lockstep.bodies[TARGET].loops;
    Block b = cutpoint->blocks[TARGET];
    ARENA_PUSH(&search->arena, removals, cutpoint);
    if (loops->items[loops->innermost[b]].header == b)
        remove_loop_around(search, b, removals);
}

/* Returns whether the segment grows. */
static bool pass_exits(CutpointSearch *search, const Segment *s, bool only_unshared)
{
    const Dominators *dom = search->lockstep.bodies[TARGET].dom;
    bool grows = false;
    for (const SegmentExit *exit = s->exits.items; exit < s->exits.items + s->exits.count; exit++)
        if (exit->cutpoint != s->start &&
            (only_unshared
                 ? !exit->is_reached[TARGET]
                 : !dom_dominates(dom, exit->cutpoint->blocks[TARGET], s->start->blocks[TARGET]))) {
            pass_through(search, s->start, exit->cutpoint);
            grows = true;
        }
    return grows;
}

/* Returns whether some input has gained any. */
static bool add_limits(const Segment *s)
{
    Lockstep *lockstep = s->lockstep;
    bool has_gained = false;
    for (uint32_t i = 0; i < s->start->bindings.count; i++) {
        Binding binding = s->start->bindings.items[i];
        Value phi = binding.values[TARGET];
        if (value_op(lockstep->bodies[TARGET].f, phi) != OP_PHI ||
            lockstep->limits[phi].were_guessed ||
            (!value_set_has(&s->inputs[SOURCE], binding.values[SOURCE]) &&
             !value_set_has(&s->inputs[TARGET], phi)))
            continue;
        lockstep->limits[phi] = guess_limits(lockstep->bodies, &lockstep->alignment, binding);
        has_gained |= lockstep->limits[phi].count > 0;
    }
    return has_gained;
}

/* Of each value that it shows, the least likely one. Returns whether there was any. */
static bool drop_limits(const Segment *s)
{
    bool has_dropped = false;
    for (const SegmentExit *exit = s->exits.items; exit < s->exits.items + s->exits.count; exit++)
        for (uint32_t i = 0; i < exit->shown.count; i++) {
            Value target = exit->shown.items[i].values[TARGET];
            if (limits_of(s->lockstep, target).count) {
                s->lockstep->limits[target].count--;
                has_dropped = true;
            }
        }
    return has_dropped;
}

/* A segment mostly fails for want of what came before it. It needs what follows if the target has
 * copied the start of that into it, or dropped a write that is overwritten there. */
static void plan_repair(CutpointSearch *search, const Segment *s, Removals *removals)
{
    if (s->start->has_timed_out && has_spares(search, s)) {
        s->start->has_timed_out = false;
        for (uint32_t i = 0; i < s->blocks[SOURCE].list.count; i++)
            if (spare_in(search, s, i))
                ARENA_PUSH(&search->arena, &search->additions, spare_in(search, s, i));
        return;
    }
    if ((!loses_write(s) && !s->start->held.count && add_limits(s)) ||
        (!s->start->has_timed_out && drop_limits(s)))
        return;
    uint32_t failures = s->start->failures++;
    bool may_grow = failures % 2 == 0 || segment_is_first(s);
    if (may_grow && pass_exits(search, s, true))
        return;
    if (!may_grow || !(failures || segment_is_first(s) || loses_write(s)) ||
        !pass_exits(search, s, false))
        plan_removal(search, s->start, removals);
    if (failures >= LOOP_FAILURES)
        remove_loop_around(search, s->start->blocks[TARGET], removals);
}

static void make_repairs(CutpointSearch *search, Removals removals)
{
    const Cutpoint **removed = ARENA_ARRAY(&search->scratch, const Cutpoint *,
                                           search->lockstep.bodies[SOURCE].f->blocks.count);
    for (uint32_t i = 0; i < search->additions.count; i++)
        keep_cutpoint(search, search->additions.items[i]);
    for (uint32_t i = 0; i < removals.count; i++) {
        removed[removals.items[i]->blocks[SOURCE]] = removals.items[i];
        remove_cutpoint(search, removals.items[i]);
    }
    for (uint32_t i = search->cutpoints.count; i-- > 0;) {
        Cutpoint *cutpoint = search->cutpoints.items[i];
        for (uint32_t j = 0; j < cutpoint->successors.count; j++)
            if (removed[cutpoint->successors.items[j]])
                cutpoint->failures =
                    MAX(cutpoint->failures, removed[cutpoint->successors.items[j]]->failures);
    }
}

static bool prove_segments(CutpointSearch *search)
{
    Removals removals = {0};
    Text why = {0};
    bool are_proved = true;
    for (uint32_t i = 0; i < search->cutpoints.count && (are_proved || !is_late(search)); i++) {
        if (!search->cutpoints.items[i]->is_reached)
            continue;
        arena_reset(&search->scratch);
        Segment s = segment_new(&search->lockstep, search->cutpoints.items[i], &search->scratch);
        if (prove_segment(search, &s, &why))
            continue;
        if (are_proved) {
            text_truncate(search->why, 0);
            text_add(search->why, text_string(&why));
        }
        are_proved = false;
        plan_repair(search, &s, &removals);
    }
    text_free(&why);
    make_repairs(search, removals);
    return are_proved;
}

/* The whole */

static uint32_t count_kept(const CutpointSearch *search)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < search->cutpoints.count; i++)
        count += search->cutpoints.items[i]->is_reached;
    return count;
}

/* Control comes back into the middle of a segment. */
static bool returns_twice(const Func *f)
{
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (value_op(f, v) == OP_CALL && call_attr_bits(f, v) & ATTR_RETURNS_TWICE)
                return true;
    return false;
}

static bool run_search(CutpointSearch *search, bool by_layout)
{
    Lockstep *lockstep = &search->lockstep;
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        if (returns_twice(lockstep->bodies[side].f) ||
            !outlining_start(lockstep->bodies[side].f->module))
            return false;
    if (has_unjustified_cycle(lockstep))
        return false;
    lockstep->alignment = align_bodies(lockstep->bodies, by_layout, &search->arena);
    pair_scopes(lockstep, &search->arena);
    lockstep->limits = ARENA_ARRAY(&search->arena, Limits, lockstep->bodies[TARGET].f->insts.count);
    place_cutpoints(search);
    for (bool is_first = true; !is_late(search);) {
        if (!find_bindings(search) || is_late(search))
            continue;
        uint32_t count = count_kept(search);
        /* With one segment, only the normal form could be of help. */
        if (count == 1 && !is_first)
            return false;
        search->additions.count = 0;
        if (prove_segments(search))
            return true;
        is_first = false;
        if (count == 1 && !search->additions.count)
            return false;
    }
    return false;
}

bool prove_in_lockstep(const Func *source, const Func *target, SegmentProver prover, Text *why)
{
    CutpointSearch search = {.prover = prover, .why = why};
    Lockstep *lockstep = &search.lockstep;
    bool is_step = source->module == target->module && source->symbol == target->symbol;
    bodies_normalize((const Func *[]){source, target}, is_step, prover.is_flat, lockstep->bodies,
                     &search.arena);
    note_retyping(lockstep->bodies);
    lockstep->bodies[SOURCE].has_undef_arguments = lockstep->bodies[TARGET].has_undef_arguments =
        !prover.no_undef;
    bool is_proved = run_search(&search, !is_step && !prover.is_flat);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        body_free(&lockstep->bodies[side]);
    arena_free(&lockstep->bindings_arena);
    arena_free(&search.arena);
    arena_free(&search.scratch);
    return is_proved;
}
