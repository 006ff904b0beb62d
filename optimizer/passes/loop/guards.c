/* Takes invariant guards out of loops. Such a guard needs to pass only once, but its snapshot is
 * right only where it stands. So the first iteration is peeled, and the guard stays in that copy
 * alone. That copy lies in the enclosing loop, if there is one, whose turn comes in the next round.
 *
 * A guard on what an invariant address holds is peeled too. If nothing in the loop writes there,
 * `loads` and `gvn` then find the loop's own load and guard to be repetitions. */
#include "optimizer/passes/loop/duplicate.h"

enum { MAX_PEELED_SIZE = 1000, MAX_ROUNDS = 4, MAX_CONDITION_DEPTH = 5 };

typedef struct Peeling {
    LoopShape shape;
    IdList guards; /* whose conditions are made outside the loop */
} Peeling;

static bool may_repeat(const LoopPass *pass, LoopId loop, Value v, uint32_t depth)
{
    const Func *f = pass->f;
    if (!loop_defines(pass, loop, v))
        return true;
    if (!depth || value_op(f, v) == OP_PHI || value_op(f, v) == OP_CALL || operand_count(f, v) > 3)
        return false;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (!may_repeat(pass, loop, operand(f, v, i), depth - 1))
            return false;
    return true;
}

/* Only the first round peels for loads, or every round would. */
static bool find_guards(LoopPass *pass, Peeling *peeling, bool for_loads)
{
    const Func *f = pass->f;
    LoopId loop = peeling->shape.id;
    bool found = false;
    EACH_OWN_BLOCK (b, pass->loops, loop)
        EACH_INST (v, f, b) {
            if (value_op(f, v) != OP_GUARD || !loop_always_runs(pass, &peeling->shape, b))
                continue;
            found |= may_repeat(pass, loop, operand(f, v, 0), for_loads ? MAX_CONDITION_DEPTH : 0);
            if (!loop_defines(pass, loop, operand(f, v, 0)))
                ARENA_PUSH(pass->arena, &peeling->guards, v);
        }
    return found;
}

static bool can_peel(LoopPass *pass, LoopId loop)
{
    if (pass->loops->items[loop].block_count > MAX_PEELED_SIZE)
        return false;
    LoopContents contents = loop_contents(pass, loop);
    return contents.can_clone && pass_heuristic(pass->context, contents.size <= MAX_PEELED_SIZE) &&
           loop_reserve(pass, contents.size);
}

/* True if a loop inside another one was peeled. */
static bool peel_loops(LoopPass *pass, bool for_loads)
{
    VEC(Peeling) peelings = {0};
    bool *waits = ARENA_ARRAY(pass->arena, bool, pass->loops->count), nested = false;
    for (LoopId loop = pass->loops->count - 1; loop != NO_LOOP; loop--) {
        Peeling peeling = {0};
        LoopId parent = pass->loops->items[loop].parent;
        bool found = !waits[loop] && loop_shape(pass, loop, &peeling.shape) &&
                     find_guards(pass, &peeling, for_loads);
        waits[parent] |= found || waits[loop];
        if (found && can_peel(pass, loop)) {
            ARENA_PUSH(pass->arena, &peelings, peeling);
            nested |= parent != NO_LOOP;
        }
    }
    if (peelings.count)
        loops_close_innermost(pass);
    for (uint32_t at = 0; at < peelings.count; at++) {
        const Peeling *p = &peelings.items[at];
        loop_peel(pass, &p->shape, 1);
        for (uint32_t i = 0; i < p->guards.count; i++)
            inst_delete(pass->f, p->guards.items[i]);
    }
    return nested;
}

static bool has_guards(const Func *f)
{
    for (Value v = 1; v < f->insts.count; v++)
        if (value_op(f, v) == OP_GUARD)
            return true;
    return false;
}

bool run_loop_guards(PassContext *context)
{
    bool changed = false, again = has_guards(context->f);
    LoopPass pass;
    for (uint32_t round = 0; again && round < MAX_ROUNDS && loop_pass_begin(&pass, context);
         round++) {
        again = peel_loops(&pass, round == 0);
        changed |= pass.changed;
    }
    return changed;
}
