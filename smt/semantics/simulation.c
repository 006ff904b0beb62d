/* Runs both sides, and states what must hold between the two runs. */
#include "smt/semantics/simulation.h"

#include "smt/semantics/access.h"
#include "smt/semantics/aliasing.h"
#include "smt/semantics/choices.h"
#include "smt/semantics/control.h"
#include "smt/semantics/flat.h"
#include "smt/semantics/pointees.h"
#include "smt/semantics/undef.h"
#include "smt/semantics/values.h"

static uint64_t assumption_key(Term guard, Term holds)
{
    return (uint64_t)guard << 32 | holds;
}

void simulation_assume(Simulation *simulation, const Path *path, Term holds)
{
    uint64_t key = assumption_key(path_taken(path), holds);
    if (!path || holds == TERM_TRUE || idmap_get(&simulation->assumed, key))
        return;
    ARENA_PUSH(&simulation->arena, &simulation->assumptions, (Assumption){path->taken, holds});
    idmap_put(&simulation->assumed, key, simulation->assumptions.count);
}

void simulation_require(Simulation *simulation, Obligation obligation)
{
    if (obligation.path && obligation.holds != TERM_TRUE)
        ARENA_PUSH(&simulation->arena, &simulation->obligations, obligation);
}

void simulation_require_memory(Simulation *simulation, Obligation obligation,
                               const MemoryPair *pair)
{
    obligation.easier = memory_keeps_step(pair);
    obligation.holds = obligation.easier == TERM_TRUE ? TERM_TRUE : memory_refines(pair);
    simulation_require(simulation, obligation);
}

/* The source has the very same hazard, here or on the way here. */
static bool is_assumed(const Simulation *simulation, const Obligation *obligation)
{
    for (const Path *path = obligation->path; path; path = path->parent) {
        uint32_t position =
            idmap_get(&simulation->assumed, assumption_key(path->taken, obligation->holds));
        if (position && position <= obligation->assumption_count)
            return true;
    }
    return false;
}

static void drop_assumed_obligations(Simulation *simulation)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < simulation->obligations.count; i++)
        if (!is_assumed(simulation, &simulation->obligations.items[i]))
            simulation->obligations.items[kept++] = simulation->obligations.items[i];
    simulation->obligations.count = kept;
}

/* Inputs */

static Term noalias_object(World *w, uint32_t index)
{
    uint64_t key = unknown_name(UNKNOWN_ARGUMENT, index);
    if (!idmap_get(&w->variables, key))
        idmap_put(&w->variables, key, object_add(w, (Object){OBJECT_FRESH, .may_be_null = true}));
    return idmap_get(&w->variables, key);
}

Term simulation_argument_is_undef(const Simulation *simulation, uint32_t index, uint32_t lane)
{
    const Attrs *attrs = attrs_parameter(func_attrs(simulation->w->functions[SOURCE]), index);
    const bool *is_never_undef = simulation->w->is_never_undef;
    if (!simulation->has_undef_arguments || attrs_rule_out_undef(attrs) ||
        (is_never_undef && is_never_undef[index]))
        return TERM_FALSE;
    return world_variable(simulation->w,
                          unknown_name(UNKNOWN_ARGUMENT, (uint64_t)(lane + 1) << 32 | index), 1);
}

static void allow_undef(Simulation *simulation, uint32_t index, Lanes lanes)
{
    for (uint32_t i = 0; i < lanes.count; i++) {
        Term flag = simulation_argument_is_undef(simulation, index, i);
        Lane lane = lanes.items[i];
        if (flag != TERM_FALSE)
            undef_declare(&simulation->runs[TARGET],
                          lane.object ? offset_in_object(simulation->w, lane) : lane.bits, flag,
                          UNDEF_ARGUMENT);
    }
}

/* The source's, when it makes its own choices. */
static const Lanes *reread_arguments(SymbolicRun *run)
{
    const Lanes *given = run->simulation->arguments;
    uint32_t count = run->program->root->f->parameter_count;
    Lanes *own = ARENA_ARRAY(run->arena, Lanes, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        own[i] = lanes_new(run->arena, given[i].count);
        for (uint32_t j = 0; j < given[i].count; j++)
            own[i].items[j] = undef_reread(run, given[i].items[j]);
    }
    return own;
}

static void make_arguments(Simulation *simulation, SymbolicRun *run)
{
    const Func *f = simulation->programs[SOURCE].root->f;
    simulation->arguments = ARENA_ARRAY(&simulation->arena, Lanes, f->parameter_count + 1);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Type type = value_type(f, func_arg(i));
        Lanes lanes = run_unknown(run, f->module, type, unknown_name(UNKNOWN_ARGUMENT, i), NULL, 0,
                                  EXISTING_OBJECT_BITS);
        AttrBits bits = attrs_parameter(func_attrs(f), i)->bits;
        allow_undef(simulation, i, lanes);
        /* A defined source acts as on an object of the parameter's own. So does a target that
         * writes no further bytes, which might be another pointer's. */
        if (type_is_pointer(type) && bits & ATTR_NOALIAS) {
            run->w->forbids_new_writes = true;
            Lane *pointer = &lanes.items[0];
            Term offset = offset_in_object(run->w, *pointer);
            pointer->object = noalias_object(run->w, i);
            pointer->bits = term_add(run->t, object_base(run->w, pointer->object), offset);
        }
        /* The source is undefined otherwise, so this loses nothing. */
        for (uint32_t j = 0; j < lanes.count && bits & ATTR_NOUNDEF; j++)
            lanes.items[j].poison = TERM_FALSE;
        simulation->arguments[i] = lanes;
    }
}

/* Outcomes */

static Term lanes_refine(World *w, Lanes source, Lanes target)
{
    Term holds = TERM_TRUE;
    for (uint32_t i = 0; i < target.count; i++)
        holds = term_and(w->t, holds, lane_refines(w, source.items[i], target.items[i]));
    return holds;
}

static bool is_like(const SymbolicEvent *source, const SymbolicEvent *target)
{
    if (source->signature != target->signature ||
        source->arguments.count != target->arguments.count ||
        source->asserted.count != target->asserted.count)
        return false;
    for (uint32_t i = 0; i < target->asserted.count; i++)
        if (target->asserted.items[i] & ~source->asserted.items[i])
            return false;
    for (uint32_t i = 0; i < target->listed.count; i++) {
        uint32_t j = 0;
        while (j < source->listed.count && source->listed.items[j] != target->listed.items[i])
            j++;
        if (j == source->listed.count)
            return false;
    }
    return true;
}

static Term locals_stay_alive(Simulation *simulation, const Memory *source, const Memory *target,
                              const Region *sees)
{
    Terms *t = simulation->w->t;
    Term holds = TERM_TRUE;
    const Program *program = &simulation->programs[TARGET];
    for (uint32_t i = 0; i < program->locals.count; i++) {
        Term object = program->locals.items[i]->object;
        if (region_holds(t, &region_visible, object) == TERM_TRUE ||
            region_holds(t, sees, object) == TERM_TRUE) {
            Term was_alive = memory_is_alive(&simulation->memories, source, object);
            holds = term_and(
                t, holds,
                term_implies(t, was_alive, memory_is_alive(&simulation->memories, target, object)));
        }
    }
    return holds;
}

Term states_are_abreast(Terms *t, State source, State target)
{
    if (!source.path)
        return TERM_FALSE;
    Term is_there = source.path == target.path ? TERM_TRUE : source.path->taken;
    return term_and(t, is_there,
                    term_and(t, term_eq(t, source.epoch, target.epoch),
                             term_eq(t, source.last_loop, target.last_loop)));
}

static Term event_matches(Simulation *simulation, const SymbolicEvent *source,
                          const SymbolicEvent *target, Term (*compare)(const MemoryPair *))
{
    Terms *t = simulation->w->t;
    Term holds = states_are_abreast(t, source->state, target->state);
    if (term_and(t, holds, target->state.path->taken) == TERM_FALSE)
        return TERM_FALSE;
    holds = term_and(t, holds, lanes_refine(simulation->w, source->arguments, target->arguments));
    if (holds == TERM_FALSE || !target->sees || !target->sees->count)
        return holds;
    /* Both must also overwrite the same, for memory to be the same afterwards. */
    if (!source->sees || !region_covers(source->sees, target->sees) ||
        !region_covers(target->sees, source->sees))
        return TERM_FALSE;
    const Memory *before = source->state.memory, *after = target->state.memory;
    holds = term_and(t, holds, locals_stay_alive(simulation, before, after, target->sees));
    return term_and(t, holds,
                    compare(&(MemoryPair){&simulation->memories, before, after, target->sees}));
}

static Term is_matched(Simulation *simulation, const SymbolicEvents *source,
                       const SymbolicEvent *target, uint32_t index,
                       Term (*compare)(const MemoryPair *))
{
    Term matched = TERM_FALSE;
    /* Starting at the same position usually ends the search at once. */
    for (uint32_t i = 0; i < source->count && matched != TERM_TRUE; i++) {
        const SymbolicEvent *event = &source->items[(index + i) % source->count];
        if (is_like(event, target))
            matched = term_or(simulation->w->t, matched,
                              event_matches(simulation, event, target, compare));
    }
    return matched;
}

static void require_matched(Simulation *simulation, const SymbolicEvents *source,
                            const SymbolicEvents *target, const char *failure)
{
    for (uint32_t i = 0; i < target->count; i++) {
        const SymbolicEvent *event = &target->items[i];
        Term easier = is_matched(simulation, source, event, i, memory_keeps_step);
        if (easier != TERM_TRUE)
            simulation_require(
                simulation, (Obligation){event->state.path,
                                         is_matched(simulation, source, event, i, memory_refines),
                                         ALL_ASSUMPTIONS, failure, event->line, event->scope,
                                         .easier = easier});
    }
}

static void require_return_matched(Simulation *simulation)
{
    World *w = simulation->w;
    const SymbolicRun *source = &simulation->runs[SOURCE], *target = &simulation->runs[TARGET];
    if (!target->state.path)
        return;
    Obligation obligation = {target->state.path, TERM_FALSE, ALL_ASSUMPTIONS,
                             "may return when the source does not, or after other calls"};
    obligation.holds = states_are_abreast(w->t, source->state, target->state);
    simulation_require(simulation, obligation);
    if (!source->state.path)
        return;
    obligation.failure = "may return something else";
    for (uint32_t i = 0; i < target->result.count; i++) {
        obligation.holds = lane_refines(w, source->result.items[i], target->result.items[i]);
        simulation_require(simulation, obligation);
    }
    obligation.failure = "may leave something else in memory";
    MemoryPair pair = {&simulation->memories, source->state.memory, target->state.memory,
                       &region_lasting};
    if (w->is_flat)
        flat_except_locals(simulation, &pair);
    simulation_require_memory(simulation, obligation, &pair);
}

static Term write_length(Terms *t, const Memory *write)
{
    return write->length ? write->length : term_const(t, 64, write->bytes.count);
}

static Term source_writes_too(Simulation *simulation, const Memory *write)
{
    World *w = simulation->w;
    Terms *t = w->t;
    const SymbolicRun *source = &simulation->runs[SOURCE];
    Term length = write_length(t, write),
         offset = world_variable(w, unknown_name(UNKNOWN_SPOT, 1), 64);
    Spot spot = {write->pointer.object, term_add(t, write->pointer.bits, offset)};
    Term is_covered = term_ule(t, length, offset);
    for (uint32_t i = 0; i < source->writes.count; i++) {
        Memory other = *source->writes.items[i];
        other.length = write_length(t, &other);
        if (other.condition == write->condition && other.length == length &&
            other.pointer.bits == write->pointer.bits && other.pointer.object == spot.object)
            return TERM_TRUE;
        is_covered = term_or(t, is_covered,
                             term_and(t, other.condition, memory_step_reaches(t, &other, spot)));
    }
    /* These count as written on entry. */
    const Func *f = w->functions[SOURCE];
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const Attrs *attrs = attrs_parameter(func_attrs(f), i);
        uint64_t size = MAX(attrs->dereferenceable,
                            attrs->bits & ATTR_SRET ? type_size(f->module, attrs->pointee) : 0);
        if (attrs->bits & ATTR_WRITABLE && type_is_pointer(value_type(f, func_arg(i)))) {
            Memory entry = {.pointer = simulation->arguments[i].items[0],
                            .length = term_const(t, 64, size)};
            is_covered = term_or(t, is_covered, memory_step_reaches(t, &entry, spot));
        }
    }
    return is_covered;
}

static void require_no_new_writes(Simulation *simulation)
{
    Terms *t = simulation->w->t;
    const SymbolicRun *target = &simulation->runs[TARGET];
    for (uint32_t i = 0; i < target->writes.count; i++) {
        const Memory *write = target->writes.items[i];
        Term matters = region_holds(t, &region_lasting, write->pointer.object);
        if (matters != TERM_FALSE)
            simulation_require(
                simulation,
                (Obligation){path_if(&simulation->paths, &path_always, write->condition),
                             term_implies(t, matters, source_writes_too(simulation, write)),
                             ALL_ASSUMPTIONS, "may write bytes that the source leaves alone"});
    }
}

bool simulation_run(Simulation *simulation)
{
    World *w = simulation->w;
    Arena *arena = &simulation->arena;
    simulation->assumed = simulation->loaded = simulation->loaded_by_both = (IdMap){arena};
    simulation->paths = (Paths){w->t, arena, {arena}};
    simulation->memories = (Memories){w, arena, .read_index = {arena}, .alive = {arena}};
    Term zero = term_const(w->t, EPOCH_BITS, 0);
    State entry = {&path_always, memory_add(&simulation->memories, (Memory){MEMORY_ENTRY}), zero,
                   zero};
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        simulation->runs[side] = (SymbolicRun){{w->t, .choose = run_choose},
                                               simulation,
                                               w,
                                               w->t,
                                               arena,
                                               side,
                                               &simulation->programs[side],
                                               entry,
                                               .beyond_bound = TERM_FALSE,
                                               .tag_index = {arena},
                                               .choice_counts = {arena},
                                               .avoided = {arena}};
    simulation->entry_memory = entry.memory;
    simulation->aliasing_assumptions = 0;
    simulation->notes_accesses = w->modules[SOURCE]->has_alias_metadata ||
                                 w->modules[TARGET]->has_alias_metadata ||
                                 has_dead_pointee(w->functions[SOURCE]);
    if (simulation->notes_accesses)
        simulation->retyping = program_retyping(w, &simulation->programs[SOURCE]);
    make_arguments(simulation, &simulation->runs[SOURCE]);
    for (Side side = SIDE_COUNT; side-- > SOURCE;) {
        SymbolicRun *run = &simulation->runs[side];
        /* So that they are as they were whenever a loop around the call comes round. */
        for (uint32_t i = 0; simulation->run_loop && i < run->program->locals.count; i++)
            if (run->program->locals.items[i]->frame->site)
                run_set_alive(run, run->program->locals.items[i]->object, TERM_FALSE);
        bool rereads = side == SOURCE && simulation->choosing == CHOOSE_ANY;
        simulation->target_shows_undef = rereads && undef_is_observable(&simulation->runs[TARGET]);
        run->result = run_frame(run, run->program->root,
                                rereads ? reread_arguments(run) : simulation->arguments);
        run_kill_dead_pointees(run, false);
    }
    if (w->trouble || simulation->is_exhausted || simulation->memories.is_exhausted)
        return false;
    if (simulation->skips_outcome)
        return true;
    const SymbolicRun *source = &simulation->runs[SOURCE], *target = &simulation->runs[TARGET];
    require_matched(simulation, &source->events, &target->events,
                    "may differ in a call or other effect");
    require_matched(simulation, &source->entries, &target->entries,
                    "may break the attributes of a call");
    require_no_new_writes(simulation);
    require_return_matched(simulation);
    simulation_require_aliasing(simulation);
    drop_assumed_obligations(simulation);
    return !w->trouble && !simulation->memories.is_exhausted;
}

void simulation_free(Simulation *simulation)
{
    arena_free(&simulation->arena);
}
