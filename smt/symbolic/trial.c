/* Runs both sides, and states what must hold between the two runs. */
#include "smt/symbolic/privacy.h"
#include "smt/symbolic/run.h"

static uint64_t assumption_key(Term guard, Term holds)
{
    return (uint64_t)guard << 32 | holds;
}

void trial_assume(Trial *trial, const Path *path, Term holds)
{
    uint64_t key = assumption_key(path_taken(path), holds);
    if (!path || holds == TERM_TRUE || idmap_get(&trial->assumed, key))
        return;
    ARENA_PUSH(&trial->arena, &trial->assumptions, (Assumption){path->taken, holds});
    idmap_put(&trial->assumed, key, trial->assumptions.count);
}

void trial_claim(Trial *trial, Claim claim)
{
    if (claim.path && claim.holds != TERM_TRUE)
        ARENA_PUSH(&trial->arena, &trial->claims, claim);
}

void trial_claim_memory(Trial *trial, Claim claim, const MemoryPair *pair)
{
    claim.easier = memory_keeps_step(pair);
    claim.holds = claim.easier == TERM_TRUE ? TERM_TRUE : memory_refines(pair);
    trial_claim(trial, claim);
}

/* The source has the very same hazard, here or on the way here. */
static bool is_assumed(const Trial *trial, const Claim *claim)
{
    for (const Path *path = claim->path; path; path = path->parent) {
        uint32_t position = idmap_get(&trial->assumed, assumption_key(path->taken, claim->holds));
        if (position && position <= claim->assumption_count)
            return true;
    }
    return false;
}

static void drop_assumed_claims(Trial *trial)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < trial->claims.count; i++)
        if (!is_assumed(trial, &trial->claims.items[i]))
            trial->claims.items[kept++] = trial->claims.items[i];
    trial->claims.count = kept;
}

/* Inputs */

static Term noalias_object(World *w, uint32_t index)
{
    uint64_t key = unknown_name(UNKNOWN_ARGUMENT, index);
    if (!idmap_get(&w->variables, key))
        idmap_put(&w->variables, key, object_add(w, (Object){OBJECT_FRESH, .may_be_null = true}));
    return idmap_get(&w->variables, key);
}

static void make_arguments(Trial *trial, Run *run)
{
    const Func *f = trial->programs[SOURCE].root->f;
    trial->arguments = ARENA_ARRAY(&trial->arena, Lanes, f->parameter_count + 1);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Type type = value_type(f, func_arg(i));
        Lanes lanes = run_unknown(run, f->module, type, unknown_name(UNKNOWN_ARGUMENT, i), NULL, 0,
                                  EXISTING_OBJECT_BITS);
        AttrBits bits = attrs_parameter(func_attrs(f), i)->bits;
        /* Unless the source breaks the promise, it acts as on an object of the parameter's own. */
        if (type == TYPE_PTR && bits & ATTR_NOALIAS) {
            Lane *pointer = &lanes.items[0];
            Term offset = offset_in_object(run->w, *pointer);
            pointer->object = noalias_object(run->w, i);
            pointer->bits = term_add(run->t, object_base(run->w, pointer->object), offset);
        }
        /* The source is undefined otherwise, so this loses nothing. */
        for (uint32_t j = 0; j < lanes.count && bits & ATTR_NOUNDEF; j++)
            lanes.items[j].poison = TERM_FALSE;
        Passed passed = trial->knows_callers && !(bits & ATTR_BYVAL)
                            ? parameter_always_passed(run->w, f->symbol, i)
                            : (Passed){0};
        trial->arguments[i] =
            passed.caller ? run_constant(run, passed.caller, passed.value) : lanes;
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

static bool is_like(const Action *source, const Action *target)
{
    if (source->signature != target->signature ||
        source->arguments.count != target->arguments.count ||
        source->promises.count != target->promises.count)
        return false;
    for (uint32_t i = 0; i < target->promises.count; i++)
        if (target->promises.items[i] & ~source->promises.items[i])
            return false;
    return true;
}

static Term locals_stay_alive(Trial *trial, const Memory *source, const Memory *target,
                              const Region *sees)
{
    Terms *t = trial->w->t;
    Term holds = TERM_TRUE;
    const Program *program = &trial->programs[TARGET];
    for (uint32_t i = 0; i < program->locals.count; i++) {
        Term object = program->locals.items[i]->object;
        if (region_holds(t, &region_visible, object) == TERM_TRUE ||
            region_holds(t, sees, object) == TERM_TRUE) {
            Term was_alive = memory_is_alive(&trial->memories, source, object);
            holds = term_and(
                t, holds,
                term_implies(t, was_alive, memory_is_alive(&trial->memories, target, object)));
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

static Term action_matches(Trial *trial, const Action *source, const Action *target,
                           Term (*compare)(const MemoryPair *))
{
    Terms *t = trial->w->t;
    Term holds = states_are_abreast(t, source->state, target->state);
    if (term_and(t, holds, target->state.path->taken) == TERM_FALSE)
        return TERM_FALSE;
    holds = term_and(t, holds, lanes_refine(trial->w, source->arguments, target->arguments));
    if (holds == TERM_FALSE || !target->sees || !target->sees->count)
        return holds;
    /* Both must also overwrite the same, for memory to be the same afterwards. */
    if (!region_covers(source->sees, target->sees) || !region_covers(target->sees, source->sees))
        return TERM_FALSE;
    const Memory *before = source->state.memory, *after = target->state.memory;
    holds = term_and(t, holds, locals_stay_alive(trial, before, after, target->sees));
    return term_and(t, holds,
                    compare(&(MemoryPair){&trial->memories, before, after, target->sees}));
}

static Term is_matched(Trial *trial, uint32_t index, Term (*compare)(const MemoryPair *))
{
    const Run *source = &trial->runs[SOURCE];
    const Action *target = &trial->runs[TARGET].actions.items[index];
    Term matched = TERM_FALSE;
    /* Starting at the same position usually ends the search at once. */
    for (uint32_t i = 0; i < source->actions.count && matched != TERM_TRUE; i++) {
        const Action *action = &source->actions.items[(index + i) % source->actions.count];
        if (is_like(action, target))
            matched = term_or(trial->w->t, matched, action_matches(trial, action, target, compare));
    }
    return matched;
}

static void claim_action(Trial *trial, uint32_t index)
{
    const Action *target = &trial->runs[TARGET].actions.items[index];
    Term easier = is_matched(trial, index, memory_keeps_step);
    if (easier != TERM_TRUE)
        trial_claim(trial, (Claim){target->state.path, is_matched(trial, index, memory_refines),
                                   ALL_ASSUMPTIONS, "may differ in a call or other effect",
                                   target->line, target->scope, .easier = easier});
}

static void claim_return(Trial *trial)
{
    World *w = trial->w;
    const Run *source = &trial->runs[SOURCE], *target = &trial->runs[TARGET];
    if (!target->state.path)
        return;
    Claim claim = {target->state.path, TERM_FALSE, ALL_ASSUMPTIONS,
                   "may return when the source does not, or after other calls"};
    claim.holds = states_are_abreast(w->t, source->state, target->state);
    trial_claim(trial, claim);
    if (!source->state.path)
        return;
    claim.failure = "may return something else";
    for (uint32_t i = 0; i < target->result.count; i++) {
        claim.holds = lane_refines(w, source->result.items[i], target->result.items[i]);
        trial_claim(trial, claim);
    }
    claim.failure = "may leave something else in memory";
    trial_claim_memory(trial, claim,
                       &(MemoryPair){&trial->memories, source->state.memory, target->state.memory,
                                     &region_lasting});
}

bool trial_run(Trial *trial)
{
    World *w = trial->w;
    Arena *arena = &trial->arena;
    trial->assumed = trial->loaded = trial->loaded_by_both = (IdMap){arena};
    trial->paths = (Paths){w->t, arena, {arena}};
    trial->memories = (Memories){w, arena, .read_index = {arena}, .alive = {arena}};
    Term zero = term_const(w->t, EPOCH_BITS, 0);
    State entry = {&path_always, memory_add(&trial->memories, (Memory){MEMORY_ENTRY}), zero, zero};
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        trial->runs[side] = (Run){{w->t, .choose = run_choose},
                                  trial,
                                  w,
                                  w->t,
                                  arena,
                                  side,
                                  &trial->programs[side],
                                  entry,
                                  .beyond_bound = TERM_FALSE,
                                  .choice_counts = {arena},
                                  .avoided = {arena}};
    make_arguments(trial, &trial->runs[SOURCE]);
    for (Side side = SIDE_COUNT; side-- > SOURCE;) {
        Run *run = &trial->runs[side];
        /* So that they are as they were whenever a loop around the call comes round. */
        for (uint32_t i = 0; trial->run_loop && i < run->program->locals.count; i++)
            if (run->program->locals.items[i]->frame->site)
                run_set_alive(run, run->program->locals.items[i]->object, TERM_FALSE);
        run->result = run_frame(run, run->program->root, trial->arguments);
    }
    if (w->trouble || trial->is_exhausted || trial->memories.is_exhausted)
        return false;
    if (trial->skips_outcome)
        return true;
    for (uint32_t i = 0; i < trial->runs[TARGET].actions.count; i++)
        claim_action(trial, i);
    claim_return(trial);
    drop_assumed_claims(trial);
    return !w->trouble && !trial->memories.is_exhausted;
}

void trial_free(Trial *trial)
{
    arena_free(&trial->arena);
}
