/* Runs one iteration of a loop from an unknown state: the target's first, then the source's, which
 * is steered by where the target went. */
#include "smt/validation/induction/plan.h"

#include "smt/semantics/access.h"
#include "smt/semantics/choices.h"
#include "smt/semantics/control.h"

enum { LONE_BOUND = 17, LEAST_TRAILING = 1 };

#define FEASIBLE_SECONDS 0.25

/* A place in a loop where iterations begin. An Arrival there has a value for each of `values`. */
typedef struct IterationStart {
    Induction *in;
    SymbolicRun *run;
    LoopSite *site;
    uint32_t cut;
    Block block;
    uint32_t phi_count;
    IdList
        values; /* the block's phis, then what was computed since the header and is still needed */
} IterationStart;

static bool is_needed_later(const IterationStart *s, Value v)
{
    const Frame *frame = s->site->frame;
    EACH_USE (use, frame->f, v) {
        Block b = use_block(frame->f, use);
        if (dom_dominates(frame->dom, s->block, b) || !loop_contains(frame->loops, s->site->id, b))
            return true;
    }
    return false;
}

static IterationStart iteration_start_at(Induction *in, SymbolicRun *run, LoopSite *site,
                                         uint32_t cut)
{
    const Loop *loop = site_loop(site);
    const Frame *frame = site->frame;
    IterationStart s = {in, run, site, cut, loop->blocks[cut]};
    EACH_PHI (phi, frame->f, s.block)
        ARENA_PUSH(run->arena, &s.values, phi);
    s.phi_count = s.values.count;
    for (uint32_t i = 0; i < cut; i++)
        EACH_INST (v, frame->f, loop->blocks[i])
            if (dom_dominates(frame->dom, loop->blocks[i], s.block) && is_needed_later(&s, v))
                ARENA_PUSH(run->arena, &s.values, v);
    return s;
}

/* Runs what is waiting at the header as far as the start of an iteration. */
static Arrival approach(const IterationStart *s)
{
    Frame *frame = s->site->frame;
    run_blocks(s->run, frame, s->site->id, 0, s->cut);
    Arrival arrival = arrivals_join(s->run, &frame->waiting[s->block], s->phi_count);
    Lanes *values = ARENA_ARRAY(s->run->arena, Lanes, s->values.count + 1);
    for (uint32_t i = 0; arrival.state.path && i < s->values.count; i++)
        values[i] = i < s->phi_count ? arrival.values[i] : frame->values[s->values.items[i]];
    return (Arrival){arrival.state, values};
}

static Arrival iterate(const IterationStart *s, Arrival from, uint32_t count)
{
    Frame *frame = s->site->frame;
    for (; count && from.state.path; count--) {
        for (uint32_t i = s->phi_count; i < s->values.count; i++)
            frame->values[s->values.items[i]] = from.values[i];
        arrivals_add(s->run, &frame->waiting[s->block], from.state, from.values);
        run_blocks(s->run, frame, s->site->id, s->cut, site_loop(s->site)->block_count);
        from = approach(s);
    }
    return from;
}

/* What the source is about to do must be defined, and the target may have counted on that. */
static void peek(const IterationStart *s, Arrival from)
{
    s->run->peeking = s->site;
    iterate(s, from, 1);
    s->run->peeking = NULL;
}

/* Moving values between an arrival and the scalars */

static void read_scalars(const IterationStart *s, LoopPair *pair, Arrival arrival, Moment moment)
{
    Side side = s->run->side;
    const Func *f = s->site->frame->f;
    CarriedScalars *scalars = &pair->scalars[side];
    uint32_t at = 0;
    for (uint32_t i = 0; i < s->values.count; i++) {
        Value v = s->values.items[i];
        Pieces pieces = pieces_of(s->run->arena, f->module, value_type(f, v));
        for (uint32_t piece = 0, lane = 0; piece < pieces.count; piece++)
            for (uint32_t j = 0; j < pieces.items[piece].lanes; j++, lane++, at++) {
                if (at == scalars->count)
                    ARENA_PUSH(s->in->arena, scalars,
                               scalar_new(s->in, pair,
                                          (CarriedScalar){side, v, lane,
                                                          .type = pieces.items[piece].type}));
                scalars->items[at]->actual[moment] = arrival.values[i].items[lane];
            }
    }
    if (side == SOURCE)
        pair->value_scalar_count = at;
}

static Lanes *header_values(const IterationStart *s, const LoopPair *pair, Arrival entry)
{
    Lanes *values = ARENA_ARRAY(s->run->arena, Lanes, s->values.count + 1);
    for (uint32_t i = 0, at = 0; i < s->values.count; i++) {
        values[i] = lanes_new(s->run->arena, entry.values[i].count);
        for (uint32_t lane = 0; lane < values[i].count; lane++)
            values[i].items[lane] = pair->scalars[s->run->side].items[at++]->actual[AT_HEADER];
    }
    return values;
}

/* Into and out of a loop */

typedef struct Outer {
    Scope scope;
    Region *written;
} Outer;

static void note_arrival(SymbolicRun *run, LoopPair *pair)
{
    pair->is_reached[run->side] = true;
    pair->extents[run->side] =
        (Extent){run->entered.count, run->accesses.count, .first_computed = run->computed.count};
}

static Outer enter(SymbolicRun *run, LoopPair *pair, State state)
{
    const LoopSite *target = pair->sites[TARGET];
    bool has_calls = target && (target->has_calls || pair->sites[SOURCE]->has_calls);
    Outer outer = {run->scope, run->written};
    run->scope = pair->scope;
    ARENA_PUSH(run->arena, &run->entered, pair->scope);
    run->state = state;
    if (has_calls)
        run->state.epoch = run_variable(run, unknown_name(UNKNOWN_SLOT, 1), EPOCH_BITS);
    if (target)
        run->state.last_loop = term_const(run->t, EPOCH_BITS, pair->scope);
    if (pair->written.count || has_calls)
        run_write(run, (Memory){MEMORY_LOOP,
                                .region = arena_copy(run->arena, &pair->written, sizeof(Region)),
                                .epoch = run->state.epoch, .frees = has_calls, .is_owned = !target,
                                .scope = pair->scope});
    run->written = ARENA_NEW(run->arena, Region);
    return outer;
}

static void leave(Induction *in, SymbolicRun *run, LoopPair *pair, Outer outer)
{
    in->is_spoiled |= region_add_all(&pair->written, run->written);
    pair->extents[run->side].end_access = run->accesses.count;
    pair->extents[run->side].end_computed = run->computed.count;
    run->scope = outer.scope;
    run->written = outer.written;
    if (run->written)
        region_add_all(run->written, &pair->written);
}

static void obligation(Induction *in, const LoopPair *pair, const Path *path, Term holds,
                       const char *failure)
{
    simulation_require(&in->simulation, (Obligation){path, holds, in->simulation.assumptions.count,
                                                     failure, .scope = pair->scope});
}

static void require_same_lifetimes(Induction *in, const LoopPair *pair, Side side, State entry,
                                   State latch)
{
    const Program *program = &in->simulation.programs[side];
    Memories *memories = &in->simulation.memories;
    for (uint32_t i = 0; i < program->locals.count; i++) {
        Term object = program->locals.items[i]->object;
        obligation(in, pair, latch.path,
                   term_eq(in->t, memory_is_alive(memories, entry.memory, object),
                           memory_is_alive(memories, latch.memory, object)),
                   "has a local whose lifetime crosses from one iteration to the next");
    }
}

/* The target */

static void run_target(Induction *in, SymbolicRun *run, LoopPair *pair)
{
    IterationStart s = iteration_start_at(in, run, pair->sites[TARGET], 0);
    Arrival entry = approach(&s);
    note_arrival(run, pair);
    read_scalars(&s, pair, entry, AT_ENTRY);
    Snapshot header = snapshot_new(in, pair, run, AT_HEADER);
    snapshot_add_scalars(&header, TARGET, NULL);
    Outer outer = enter(run, pair, entry.state);
    pair->states[AT_ENTRY] = entry.state;
    pair->states[AT_HEADER] = run->state;
    Arrival latch = iterate(&s, (Arrival){run->state, header_values(&s, pair, entry)}, 1);
    pair->states[AT_LATCH] = latch.state;
    read_scalars(&s, pair, latch.state.path ? latch : entry, AT_LATCH);
    leave(in, run, pair, outer);
}

/* The source */

static void require_memory(Snapshot *snapshot, const Path *path)
{
    Induction *in = snapshot->in;
    Memories *memories = &in->simulation.memories;
    const LoopPair *pair = snapshot->pair;
    CarriedScalars scalars = cells_in_use(in, pair);
    MemoryLocation *cells = ARENA_ARRAY(&in->simulation.arena, MemoryLocation, scalars.count + 1);
    for (uint32_t i = 0; i < scalars.count; i++) {
        CarriedScalar *scalar = scalars.items[i];
        cells[i] = cell_now(snapshot, scalar);
        scalar->bytes =
            memory_read(memories, snapshot->memories[SOURCE], cells[i].pointer, cells[i].size, 1);
        scalar->actual[snapshot->moment] =
            lanes_from_bytes(memories, scalar->bytes, (Piece){scalar->type, 1}).items[0];
        for (uint32_t j = 0; j < scalar->bytes.count && !scalar->is_patchy; j++)
            in->is_spoiled |= scalar->is_patchy =
                scalar->bytes.items[j].poison != scalar->bytes.items[0].poison;
    }
    Region scope = region_common(&pair->written, &region_shared);
    if (pair->sites[TARGET] && in->phase == PHASE_PROOF && scope.count)
        simulation_require_memory(
            &in->simulation,
            (Obligation){path, NO_TERM, in->simulation.assumptions.count,
                         "may not keep memory in step with the source", .scope = pair->scope},
            &(MemoryPair){memories, snapshot->memories[SOURCE], snapshot->memories[TARGET], &scope,
                          cells, scalars.count});
}

/* The source is at `arrival` where the target is at that moment, and all is as guessed. */
static void require_moment(const IterationStart *s, LoopPair *pair, Arrival arrival, Moment moment)
{
    Induction *in = s->in;
    State leader = pair->states[moment];
    if (!leader.path)
        return;
    obligation(in, pair, leader.path, states_are_abreast(in->t, arrival.state, leader),
               moment == AT_ENTRY ? "may enter the loop when the source does not"
                                  : "may go round again when the source does not");
    if (!arrival.state.path)
        return;
    simulation_assume(&in->simulation, leader.path,
                      leader.path == arrival.state.path ? TERM_TRUE : arrival.state.path->taken);
    arrival.state.path = leader.path;
    read_scalars(s, pair, arrival, moment);
    if (in->phase != PHASE_SURVEY && (moment == AT_ENTRY || pair->is_deep))
        peek(s, arrival);
    Snapshot snapshot = snapshot_new(in, pair, s->run, moment);
    snapshot.memories[SOURCE] = arrival.state.memory;
    snapshot.memories[TARGET] = leader.memory;
    require_memory(&snapshot, leader.path);
    for (Side side = SIDE_COUNT; side-- > SOURCE;)
        snapshot_add_scalars(&snapshot, side, leader.path);
    filter_facts(&snapshot, leader.path);
}

static Arrival start_iteration(const IterationStart *s, LoopPair *pair, Arrival entry)
{
    SymbolicRun *run = s->run;
    Snapshot header = snapshot_new(s->in, pair, run, AT_HEADER);
    for (Side side = SIDE_COUNT; side-- > SOURCE;)
        snapshot_add_scalars(&header, side, NULL);
    CarriedScalars cells = cells_in_use(s->in, pair);
    for (uint32_t i = 0; i < cells.count; i++)
        run_write(run, (Memory){MEMORY_STORE, .pointer = cell_now(&header, cells.items[i]).pointer,
                                .bytes = cell_bytes(run, pair, cells.items[i]), .align = 1});
    assume_facts(&header, run->state.path);
    return (Arrival){run->state, header_values(s, pair, entry)};
}

static void require_progress(Induction *in, const LoopPair *pair, State entry, State latch)
{
    State header = pair->states[AT_HEADER], leader = pair->states[AT_LATCH];
    const LoopSite *target = pair->sites[TARGET];
    if (!leader.path || !latch.path)
        return;
    require_same_lifetimes(in, pair, SOURCE, entry, latch);
    if (target)
        require_same_lifetimes(in, pair, TARGET, header, leader);
    else
        obligation(in, pair, leader.path,
                   states_are_abreast(in->t, leader,
                                      (State){leader.path, NULL, header.epoch, header.last_loop}),
                   "lacks a loop in which the source makes calls");
    if (target && target->must_end && !pair->sites[SOURCE]->must_end &&
        pair->sites[SOURCE]->must_progress)
        obligation(in, pair, leader.path, term_eq(in->t, leader.epoch, header.epoch),
                   "promises to return from a loop that has effects");
    /* The counter would run through every value, so a loop that rules out one of them ends. */
    if (!pair->sites[SOURCE]->must_progress && (!target || target->must_progress))
        obligation(in, pair, leader.path, term_not(in->t, term_is(in->t, pair->counter, -1)),
                   target ? "promises that a loop ends, which it might not"
                          : "lacks a loop that might never end");
}

/* Returns the source at the latch. */
static Arrival follow(const IterationStart *s, LoopPair *pair, Arrival entry)
{
    Induction *in = s->in;
    note_arrival(s->run, pair);
    require_moment(s, pair, entry, AT_ENTRY);
    check_steps_so_far(in);
    entry.state.path = pair->states[AT_ENTRY].path;
    Outer outer = enter(s->run, pair, entry.state);
    if (!pair->sites[TARGET])
        pair->states[AT_HEADER] = s->run->state;
    Arrival latch = iterate(s, start_iteration(s, pair, entry), pair->schedule.stride);
    if (!pair->sites[TARGET])
        pair->states[AT_LATCH] = latch.state;
    for (uint32_t i = 0; i < pair->scalars[SOURCE].count; i++)
        pair->scalars[SOURCE].items[i]->actual[AT_LATCH] =
            pair->scalars[SOURCE].items[i]->actual[AT_HEADER];
    require_moment(s, pair, latch, AT_LATCH);
    require_progress(in, pair, entry.state, latch.state);
    leave(in, s->run, pair, outer);
    check_steps_so_far(in);
    return latch;
}

/* The part of `arrival` that the target does not accompany along `path`. Dropping a path of the
 * source is always sound, since it can only make obligations fail. */
static Arrival apart_from(const IterationStart *s, Arrival arrival, const Path *path)
{
    Induction *in = s->in;
    arrival.state.path =
        path_if(&in->simulation.paths, arrival.state.path, term_not(in->t, path_taken(path)));
    Obligation never = {&path_always, term_not(in->t, path_taken(arrival.state.path)),
                        ALL_ASSUMPTIONS, .is_shallow = true};
    if (in->phase != PHASE_SURVEY &&
        prover_check(in->prover, &in->simulation, &never, FEASIBLE_SECONDS) == ANSWER_UNSATISFIABLE)
        arrival.state.path = NULL;
    return arrival;
}

static Arrival follow_partner(const IterationStart *s, LoopPair *pair, Arrival arrival)
{
    Arrival *remaining = NULL;
    arrival = iterate(s, arrival, pair->schedule.peeled);
    if (!arrival.state.path)
        return arrival;
    Arrival bypass = apart_from(s, arrival, pair->states[AT_ENTRY].path);
    Arrival onward = apart_from(s, follow(s, pair, arrival), pair->states[AT_LATCH].path);
    arrivals_add(s->run, &remaining, bypass.state, bypass.values);
    arrivals_add(s->run, &remaining, onward.state, onward.values);
    return arrivals_join(s->run, &remaining, s->values.count);
}

static LoopPair *next_partner(const Induction *in, const SymbolicRun *run, const LoopSite *site)
{
    for (uint32_t i = 0; i < in->pairs.count; i++) {
        LoopPair *pair = in->pairs.items[i];
        if (pair->sites[SOURCE] == site && pair->parent == run->scope && pair->is_reached[TARGET] &&
            !pair->is_reached[SOURCE])
            return pair;
    }
    return NULL;
}

static void run_with_partners(Induction *in, SymbolicRun *run, LoopPair *pair)
{
    IterationStart s = iteration_start_at(in, run, pair->sites[SOURCE], pair->schedule.cut);
    Arrival arrival = approach(&s);
    uint32_t trailing = LEAST_TRAILING;
    for (; pair && arrival.state.path; pair = next_partner(in, run, s.site)) {
        if (pair->schedule.cut != s.cut) {
            pair->schedule.cut = s.cut;
            pair->scalars[SOURCE].count = pair->facts.count = 0;
        }
        arrival = follow_partner(&s, pair, arrival);
        trailing = MAX(trailing, pair->schedule.stride + pair->schedule.peeled);
    }
    if (in->phase == PHASE_SURVEY || site_has_inner_loop(run->program, s.site))
        return;
    for (; trailing && arrival.state.path; trailing--)
        arrival = apart_from(&s, iterate(&s, arrival, 1), NULL);
}

static LoopPair *lone_pair(Induction *in, SymbolicRun *run, LoopSite *site)
{
    uint64_t key = (uint64_t)site->index << 32 | run->scope;
    uint32_t visit = idmap_get(&in->visits, key) + 1;
    idmap_put(&in->visits, key, visit);
    key = hash_mix(hash_mix(1, key), visit);
    if (!idmap_get(&in->lone, key)) {
        LoopPair *pair = pair_add(in, site, NULL, run->scope);
        pair->schedule.stride = site_has_inner_loop(run->program, site);
        pair->is_deep = true;
        idmap_put(&in->lone, key, pair->scope);
        in->is_spoiled = true;
    }
    return pair_of(in, idmap_get(&in->lone, key));
}

/* A loop that the target lacks is unrolled if its trip count is plain. Otherwise it has an
 * induction of its own, and once it is known to end, the iteration that is run can be taken for the
 * last. */
static void run_alone(Induction *in, SymbolicRun *run, LoopSite *site)
{
    LoopPair *pair = lone_pair(in, run, site);
    if (!pair->schedule.stride) {
        run_unrolled(run, site, pair->has_alternatives ? LONE_BOUND : 1);
        if (site->frame->waiting[site_loop(site)->header] && !pair->has_alternatives) {
            pair->schedule.stride = 1;
            in->is_spoiled = true;
        }
        return;
    }
    IterationStart s = iteration_start_at(in, run, site, 0);
    Arrival entry = approach(&s);
    pair->states[AT_ENTRY] = entry.state;
    simulation_assume(&in->simulation, follow(&s, pair, entry).state.path, TERM_FALSE);
}

bool run_paired_loop(void *induction, SymbolicRun *run, LoopSite *site)
{
    Induction *in = induction;
    LoopPair *pair = run->side == TARGET ? in->of_target[site->index] : next_partner(in, run, site);
    if (run->side == TARGET && pair)
        run_target(in, run, pair);
    else if (pair)
        run_with_partners(in, run, pair);
    else if (run->side == SOURCE)
        run_alone(in, run, site);
    return pair || run->side == SOURCE;
}
