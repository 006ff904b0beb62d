/* Unrolling of innermost loops. `unroll` replaces a loop with a small constant count by its
 * iterations. `unroll-partly` gives a short counted loop a main loop of several copies. */
#include "optimizer/passes/loop/duplicate.h"

enum {
    MAX_UNROLLED_SIZE = 200,
    MAX_UNROLLED_ITERATIONS = 32,
    CONTROL_SIZE = 3, /* the increment, compare and branch, which fold away */
    MAX_MAIN_LOOP_SIZE = 28,
    MAX_FACTOR = 4,
    MIN_ROUNDS = 4,
};

typedef struct Plan {
    LoopShape shape;
    uint32_t copies;
} Plan;

/* `copies` gives 0 for a loop that stays as it is. */
static bool unroll_each(PassContext *context, uint32_t (*copies)(LoopPass *, const LoopShape *),
                        void (*unroll)(LoopPass *, const Plan *))
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    loops_close_innermost(&pass);
    VEC(Plan) plans = {0};
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        Plan plan;
        if (loop_shape(&pass, loop, &plan.shape) && plan.shape.innermost &&
            (plan.copies = copies(&pass, &plan.shape)) != 0)
            ARENA_PUSH(pass.arena, &plans, plan);
    }
    for (uint32_t i = 0; i < plans.count; i++)
        unroll(&pass, &plans.items[i]);
    return pass.changed;
}

static uint32_t all_iterations(LoopPass *pass, const LoopShape *shape)
{
    Formula count = induction_back_edges(pass->inductions, shape->id);
    uint64_t back_edges;
    if (!formula_evaluate(pass->pool, count, NULL, NULL, &back_edges) ||
        back_edges >= MAX_UNROLLED_ITERATIONS)
        return 0;
    LoopContents contents = loop_contents(pass, shape->id);
    uint64_t growth = back_edges * (contents.size - MIN(contents.size, CONTROL_SIZE));
    uint64_t limit = contents.has_calls ? MAX_UNROLLED_SIZE / 4 : MAX_UNROLLED_SIZE;
    return contents.can_clone && pass_heuristic(pass->context, growth <= limit)
               ? (uint32_t)back_edges + 1
               : 0;
}

static void unroll_fully(LoopPass *pass, const Plan *plan)
{
    Func *f = pass->f;
    const TripCount *trip = induction_trip_count(pass->inductions, plan->shape.id);
    uint32_t leaves = loop_has_block(pass, plan->shape.id, block_succ(f, trip->exiting, 0));
    const CloneMap *maps = loop_peel(pass, &plan->shape, plan->copies - 1);
    for (uint32_t i = 0; i + 1 < plan->copies && trip->whole_test; i++)
        branch_settle(f, cloned_block(&maps[i], trip->exiting), !leaves);
    branch_settle(f, trip->exiting, leaves);
}

bool run_unroll(PassContext *context)
{
    return unroll_each(context, all_iterations, unroll_fully);
}

/* Such a loop finishes what a main loop began, so it is short. */
static bool resumes_another(const Func *f, const LoopShape *shape)
{
    EACH_PHI (phi, f, shape->header) {
        Value initial = loop_initial(f, shape, phi);
        if (value_op(f, initial) != OP_PHI || value_block(f, initial) != shape->preheader)
            return false;
    }
    return true;
}

static uint32_t partial_factor(LoopPass *pass, const LoopShape *shape)
{
    if (shape->header != shape->latch)
        return 0;
    LoopContents contents = loop_contents(pass, shape->id);
    if (contents.has_calls || !contents.can_clone || (contents.traits & TRAIT_MAY_LEAVE))
        return 0;
    uint32_t factor = MAX_FACTOR;
    while (factor > 1 &&
           factor * (contents.size - MIN(contents.size, CONTROL_SIZE)) > MAX_MAIN_LOOP_SIZE)
        factor /= 2;
    if (!pass_heuristic(pass->context, factor > 1 && !resumes_another(pass->f, shape)) ||
        !loop_is_counted(pass, shape))
        return 0;
    uint64_t most = induction_trip_count(pass->inductions, shape->id)->most;
    return pass_heuristic(pass->context, most >= MIN_ROUNDS * factor) ? MAX(factor, 2) : 0;
}

/* Appends one iteration. `current` holds the header phis' values in it, in their order. */
static void copy_iteration(Builder *at, const LoopShape *shape, Value *current, CloneMap *map)
{
    Func *f = at->f;
    uint32_t phis = 0;
    EACH_INST (v, f, shape->header) {
        if (value_op(f, v) == OP_PHI) {
            idmap_put(&map->values, v, current[phis++]);
        } else if (v != block_terminator(f, shape->header)) {
            Value copy = build_copy(at, f, v, NULL);
            for (uint32_t i = 0; i < operand_count(f, v); i++)
                operand_set(f, copy, i, cloned_value(map, operand(f, v, i)));
            idmap_put(&map->values, v, copy);
        }
    }
    phis = 0;
    EACH_PHI (phi, f, shape->header)
        current[phis++] = cloned_value(map, loop_update(f, shape, phi));
}

static void unroll_partly(LoopPass *pass, const Plan *plan)
{
    Func *f = pass->f;
    const LoopShape *shape = &plan->shape;
    MainLoop main_loop = main_loop_add(pass, shape, plan->copies, NO_VALUE);
    IdList phis = {0};
    EACH_PHI (phi, f, shape->header)
        ARENA_PUSH(pass->arena, &phis, build_phi(f, main_loop.shape.header, value_type(f, phi)));
    Value *current = arena_copy(pass->arena, phis.items, phis.count * sizeof(Value));
    CloneMap map = clone_map_new(pass->arena);
    Builder at = builder_before(f, block_first_non_phi(f, main_loop.shape.header));
    for (uint32_t i = 0; i < plan->copies; i++)
        copy_iteration(&at, shape, current, &map);

    uint32_t back = loop_back_index(f, &main_loop.shape), i = 0;
    EACH_PHI (phi, f, shape->header) {
        operand_set(f, phis.items[i], !back, loop_initial(f, shape, phi));
        operand_set(f, phis.items[i], back, current[i]);
        main_loop_resume_with(f, &main_loop, phi, current[i++]);
    }
    EACH_PHI (phi, f, main_loop.exit)
        main_loop_exit_with(f, &main_loop, phi, cloned_value(&map, operand(f, phi, 0)));
}

bool run_unroll_partly(PassContext *context)
{
    return unroll_each(context, partial_factor, unroll_partly);
}
