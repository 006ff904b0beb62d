/* Replaces what a loop leaves behind by its closed form at the trip count, and deletes the loops
 * that then do nothing. Deleting one can empty the loop around it, so the pass goes a few rounds.
 */
#include "optimizer/passes/loop/expand.h"
#include "optimizer/passes/loop/form.h"

enum { MAX_ROUNDS = 4, CHEAP_SCEV_SIZE = 6 };

static bool has_effects(const LoopContents *contents)
{
    return contents->traits & (TRAIT_WRITES | TRAIT_MAY_LEAVE);
}

static Scev exit_value(LoopPass *pass, LoopId loop, Value v)
{
    Scev x = induction_at(pass->inductions, induction_of(pass->inductions, loop, v),
                          induction_back_edges(pass->inductions, loop));
    return scev_can_expand(pass->pool, x) ? x : NO_SCEV;
}

static bool all_have_closed_forms(LoopPass *pass, LoopId loop)
{
    EACH_OWN_BLOCK (b, pass->loops, loop)
        EACH_INST (v, pass->f, b)
            if (loop_value_escapes(pass, loop, v) && !exit_value(pass, loop, v))
                return false;
    return true;
}

/* Leaving the loop shows that the count is not poison, and a linear value carries the poison of
 * its start. A step counts only after the first iteration. */
static Freezing freezing_for(const LoopPass *pass, const Induction *x)
{
    int64_t step;
    bool is_plain = x->kind == INDUCTION_INVARIANT ||
                    (x->kind == INDUCTION_LINEAR && scev_is_constant(pass->pool, x->step, &step));
    return is_plain ? FREEZE_UNDEF : FREEZE_POISON;
}

/* A phi with one operand would stand before the closed form that replaces the operand. */
static void remove_trivial_phis(LoopPass *pass)
{
    EACH_BLOCK (b, pass->f)
        if (pred_count(pass->f, b) == 1)
            EACH_PHI (phi, pass->f, b) {
                inst_replace(pass->f, phi, operand(pass->f, phi, 0));
                pass->changed = true;
            }
}

static bool leaves_an_induction(LoopPass *pass, LoopId loop)
{
    EACH_OWN_BLOCK (b, pass->loops, loop)
        EACH_INST (v, pass->f, b)
            if (loop_value_escapes(pass, loop, v) && induction_of(pass->inductions, loop, v))
                return true;
    return false;
}

static void replace_exit_values(LoopPass *pass, const LoopShape *shape)
{
    Func *f = pass->f;
    LoopId loop = shape->id;
    if (!leaves_an_induction(pass, loop))
        return;
    const TripCount *trip = induction_trip_count(pass->inductions, loop);
    if (!trip->exact || trip->finite_test)
        return;
    bool will_go = false;
    if (shape->innermost) {
        LoopContents contents = loop_contents(pass, loop);
        will_go = !has_effects(&contents) && all_have_closed_forms(pass, loop);
    }
    Block exit =
        block_succ(f, trip->exiting, loop_has_block(pass, loop, block_succ(f, trip->exiting, 0)));
    Expander expander = expander_new(pass->pool, builder_before(f, block_first_non_phi(f, exit)));
    EACH_OWN_BLOCK (b, pass->loops, loop)
        EACH_INST (v, f, b) {
            Scev x = loop_value_escapes(pass, loop, v) ? exit_value(pass, loop, v) : NO_SCEV;
            if (!x || !pass_heuristic(pass->context,
                                      will_go || scev_node(pass->pool, x)->size <= CHEAP_SCEV_SIZE))
                continue;
            Freezing freezing = freezing_for(pass, induction_of(pass->inductions, loop, v));
            loop_replace_outside_uses(pass, loop, v, expand(&expander, x, freezing));
            pass->changed = true;
        }
}

static bool must_end(LoopPass *pass, const LoopShape *shape)
{
    const Func *f = pass->f;
    return (func_attrs(f)->function.bits & (ATTR_MUSTPROGRESS | ATTR_WILLRETURN)) ||
           (inst_at(f, block_terminator(f, shape->latch))->flags & FLAG_MUST_PROGRESS) ||
           induction_back_edges(pass->inductions, shape->id);
}

/* The exit to go to instead, or NO_BLOCK if the loop is needed. */
static Block bypass_for(LoopPass *pass, const LoopShape *shape)
{
    LoopContents contents = loop_contents(pass, shape->id);
    if (has_effects(&contents) || contents.exit_count != 1)
        return NO_BLOCK;
    EACH_LOOP_BLOCK (b, pass->loops, shape->id)
        EACH_INST (v, pass->f, b)
            if (loop_value_escapes(pass, shape->id, v))
                return NO_BLOCK;
    return must_end(pass, shape) ? contents.exit : NO_BLOCK;
}

/* True if a loop inside another one went. */
static bool delete_idle_loops(LoopPass *pass)
{
    Func *f = pass->f;
    IdList bypasses = {0}; /* pairs of a preheader and an exit */
    bool nested = false;
    for (LoopId loop = 1; loop < pass->loops->count; loop++) {
        LoopShape shape;
        Block exit =
            loop_shape(pass, loop, &shape) && shape.innermost ? bypass_for(pass, &shape) : NO_BLOCK;
        if (!exit)
            continue;
        ARENA_PUSH(pass->arena, &bypasses, shape.preheader);
        ARENA_PUSH(pass->arena, &bypasses, exit);
        nested |= pass->loops->items[loop].parent != NO_LOOP;
    }
    for (uint32_t i = 0; i < bypasses.count; i += 2)
        edge_redirect(f, bypasses.items[i], 0, bypasses.items[i + 1]);
    pass->changed |= bypasses.count != 0;
    return nested && cfg_remove_unreachable(f);
}

bool run_exit_values(PassContext *context)
{
    bool changed = false;
    LoopPass pass;
    for (uint32_t round = 0; round < MAX_ROUNDS && loop_pass_begin(&pass, context); round++) {
        remove_trivial_phis(&pass);
        for (LoopId loop = 1; loop < pass.loops->count; loop++) {
            LoopShape shape;
            if (loop_shape(&pass, loop, &shape))
                replace_exit_values(&pass, &shape);
        }
        bool again = delete_idle_loops(&pass);
        changed |= pass.changed;
        if (!again)
            break;
    }
    return changed;
}
