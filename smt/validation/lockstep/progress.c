/* The two sides pass their cutpoints together, so if one runs for ever the other does. That is
 * undefined behaviour in a target's loop that must progress, unless it is in the source too. */
#include "smt/validation/lockstep/segment.h"

static bool function_must_progress(const Func *f)
{
    return func_attrs(f)->function.bits & (ATTR_MUSTPROGRESS | ATTR_WILLRETURN);
}

bool loop_must_progress(const Body *body, LoopId loop)
{
    const Func *f = body->f;
    for (; loop; loop = body->loops->items[loop].parent) {
        Block header = body->loops->items[loop].header;
        for (uint32_t i = 0; i < pred_count(f, header); i++) {
            Block latch = block_pred(f, header, i);
            if (loop_contains(body->loops, loop, latch) &&
                inst_at(f, block_terminator(f, latch))->flags & FLAG_MUST_PROGRESS)
                return true;
        }
    }
    return false;
}

/* The segment can leave the source's loop and come back. */
static bool reenters(Lockstep *lockstep, Cutpoint *cutpoint, LoopId loop)
{
    const Body *source = &lockstep->bodies[SOURCE];
    Arena arena = {0};
    Segment s = segment_walk(lockstep, cutpoint, &arena);
    Block header = source->loops->items[loop].header;
    bool found = false;
    for (uint32_t i = 0; i < pred_count(source->f, header); i++) {
        Block from = block_pred(source->f, header, i);
        found |=
            !loop_contains(source->loops, loop, from) && value_set_has(&s.blocks[SOURCE], from);
    }
    arena_free(&arena);
    return found;
}

/* While the target goes from cutpoint to cutpoint in `loop`, the source stays in such a loop. */
static bool is_justified(Lockstep *lockstep, const Loop *loop)
{
    const Body *source = &lockstep->bodies[SOURCE];
    LoopId around = NO_LOOP;
    bool has_cutpoint = false;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        const Cutpoint *cutpoint = lockstep->cutpoints[TARGET][loop->blocks[i]];
        if (cutpoint && !has_cutpoint)
            around = source->loops->innermost[cutpoint->blocks[SOURCE]];
        has_cutpoint |= cutpoint != NULL;
        while (cutpoint && !loop_contains(source->loops, around, cutpoint->blocks[SOURCE]))
            around = source->loops->items[around].parent;
    }
    if (!has_cutpoint || !loop_must_progress(source, around))
        return !has_cutpoint;
    while (loop_must_progress(source, source->loops->items[around].parent))
        around = source->loops->items[around].parent;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        Cutpoint *cutpoint = lockstep->cutpoints[TARGET][loop->blocks[i]];
        if (cutpoint && reenters(lockstep, cutpoint, around))
            return false;
    }
    return true;
}

LoopId find_unjustified_progress(Lockstep *lockstep)
{
    const Body *target = &lockstep->bodies[TARGET];
    if (function_must_progress(lockstep->bodies[SOURCE].f))
        return NO_LOOP;
    for (LoopId id = 1; id < target->loops->count; id++) {
        const Loop *loop = &target->loops->items[id];
        if (!function_must_progress(target->f) && !loop_must_progress(target, id))
            continue;
        if (!is_justified(lockstep, loop))
            return id;
        id = loop->last_nested;
    }
    return NO_LOOP;
}

bool has_unjustified_cycle(const Lockstep *lockstep)
{
    const Body *target = &lockstep->bodies[TARGET];
    const Func *source = lockstep->bodies[SOURCE].f;
    const Attrs *attrs = &func_attrs(target->f)->function;
    bool is_irreducible = target->loops->items[NO_LOOP].irreducible;
    /* A run that must progress and has no effect must end. */
    if (attrs->bits & ~func_attrs(source)->function.bits & ATTR_WILLRETURN &&
        (!function_must_progress(source) || ~attrs->memory_denied & MEMORY_WRITES))
        return is_irreducible || target->loops->count > 1;
    return is_irreducible && function_must_progress(target->f) && !function_must_progress(source);
}
