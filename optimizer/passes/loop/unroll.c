/* Unrolling of innermost loops. `unroll` replaces a loop with a small constant count by its
 * iterations. `unroll-partly` gives a short counted loop a main loop of several copies. */
#include "optimizer/passes/edit.h"
#include "optimizer/passes/loop/duplicate.h"
#include "optimizer/passes/vectorize/vectorize.h"

enum {
    MAX_UNROLLED_SIZE = 160,
    MAX_COPIED_SIZE = 2000,
    MAX_UNROLLED_ITERATIONS = 32,
    LEAST_LANES = 4,
    MAX_UNROLLED_LEVELS = 3,
    CONTROL_SIZE = 3, /* the increment, compare and branch, which fold away */
    MAX_MAIN_LOOP_SIZE = 28,
    MAX_FACTOR = 4,
    MIN_ROUNDS = 4,
};

typedef struct Unrolling {
    LoopShape shape;
    uint32_t copies;
} Unrolling;

/* `copies` gives 0 for a loop that stays as it is. `*nested` is set if one that did not lay in
 * another loop. */
static bool unroll_each(PassContext *context, uint32_t (*copies)(LoopPass *, const LoopShape *),
                        void (*unroll)(LoopPass *, const Unrolling *), bool *nested)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    loops_close_innermost(&pass);
    VEC(Unrolling) plans = {0};
    for (LoopId loop = 1; loop < pass.loops->count && pass.room; loop++) {
        Unrolling plan;
        if (loop_shape(&pass, loop, &plan.shape) && plan.shape.innermost &&
            (plan.copies = copies(&pass, &plan.shape)) != 0)
            ARENA_PUSH(pass.arena, &plans, plan);
    }
    for (uint32_t i = 0; i < plans.count; i++) {
        *nested |= pass.loops->items[plans.items[i].shape.id].parent != NO_LOOP;
        unroll(&pass, &plans.items[i]);
    }
    return pass.changed;
}

/* The instructions that become constants in each copy: those of counters with constant starts. */
static uint32_t count_folding(LoopPass *pass, const LoopShape *shape)
{
    const Func *f = pass->f;
    IdMap folds = {.arena = pass->arena};
    uint32_t count = 0;
    EACH_PHI (phi, f, shape->header)
        if (value_is_constant(f, loop_initial(f, shape, phi)) &&
            induction_of(pass->inductions, shape->id, phi))
            idmap_put(&folds, phi, 1);
    EACH_LOOP_BLOCK (b, pass->loops, shape->id)
        EACH_INST (v, f, b) {
            Op op = value_op(f, v);
            bool known = op != OP_PHI && op != OP_JUMP && !op_has(op, TRAIT_READS | TRAIT_WRITES);
            for (uint32_t i = 0; known && i < operand_count(f, v); i++)
                known = value_is_constant(f, operand(f, v, i)) ||
                        idmap_get(&folds, operand(f, v, i)) || (op == OP_GEP && i == 0);
            count += known;
            if (known && op != OP_GEP)
                idmap_put(&folds, v, 1);
        }
    return count;
}

/* Unrolling could put these elements in registers, or fold them. */
static bool indexes_local_or_constant(const LoopPass *pass, LoopId loop)
{
    Alias *alias = pass_alias(pass->context);
    EACH_LOOP_BLOCK (b, pass->loops, loop)
        EACH_INST (v, pass->f, b)
            if (value_op(pass->f, v) == OP_LOAD || value_op(pass->f, v) == OP_STORE) {
                Location location = alias_location_of(alias, v);
                if ((value_op(pass->f, location.object) == OP_ALLOCA &&
                     alias_is_private(alias, location.object)) ||
                    alias_is_constant(alias, &location))
                    return true;
            }
    return false;
}

/* Only a level's schedule is sure to run the vectorizer later. */
static bool is_better_vectorized(LoopPass *pass, const LoopShape *shape, uint64_t iterations)
{
    return iterations % LEAST_LANES == 0 && !pass->context->options->passes &&
           !indexes_local_or_constant(pass, shape->id) && loop_suits_vectors(pass, shape);
}

static uint32_t all_iterations(LoopPass *pass, const LoopShape *shape)
{
    Scev count = induction_back_edges(pass->inductions, shape->id);
    uint64_t back_edges;
    if (!scev_evaluate(pass->pool, count, NULL, NULL, &back_edges) ||
        back_edges >= MAX_UNROLLED_ITERATIONS)
        return 0;
    LoopContents contents = loop_contents(pass, shape->id);
    uint64_t growth = back_edges * (contents.size - count_folding(pass, shape));
    uint64_t limit = contents.has_calls ? MAX_UNROLLED_SIZE / 4 : MAX_UNROLLED_SIZE;
    return contents.can_clone && back_edges * contents.size <= MAX_COPIED_SIZE &&
                   pass_heuristic(pass->context,
                                  growth <= limit &&
                                      !is_better_vectorized(pass, shape, back_edges + 1)) &&
                   loop_reserve(pass, back_edges * contents.size)
               ? (uint32_t)back_edges + 1
               : 0;
}

static void skip_test(Func *f, Block b, uint32_t taken)
{
    Value test = operand(f, block_terminator(f, b), 0);
    branch_settle(f, b, taken);
    if (value_is_inst(f, test) && !value_is_used(f, test))
        inst_delete(f, test);
}

static void unroll_fully(LoopPass *pass, const Unrolling *plan)
{
    Func *f = pass->f;
    const TripCount *trip = induction_trip_count(pass->inductions, plan->shape.id);
    uint32_t leaves = loop_has_block(pass, plan->shape.id, block_succ(f, trip->exiting, 0));
    const CloneMap *maps = loop_peel(pass, &plan->shape, plan->copies - 1);
    for (uint32_t i = 0; i + 1 < plan->copies && trip->whole_test; i++)
        skip_test(f, cloned_block(&maps[i], trip->exiting), !leaves);
    skip_test(f, trip->exiting, leaves);
}

bool run_unroll(PassContext *context)
{
    bool changed = false, nested = true;
    for (uint32_t level = 0; nested && level < MAX_UNROLLED_LEVELS; level++) {
        nested = false;
        changed |= unroll_each(context, all_iterations, unroll_fully, &nested);
        if (nested) {
            EACH_BLOCK (b, context->f)
                fold_constant_branch(context->f, b);
            cfg_remove_unreachable(context->f);
        }
    }
    return changed;
}

/* The vectorizer has chosen how much such a loop does in a round. */
static bool has_vectors(const Func *f, Block b)
{
    EACH_INST (v, f, b)
        if (!type_is_scalar(value_type(f, v)) && type_is_vector(f->module, value_type(f, v)))
            return true;
    return false;
}

static uint32_t partial_factor(LoopPass *pass, const LoopShape *shape)
{
    if (shape->header != shape->latch || loop_resumes_another(pass->f, shape) ||
        has_vectors(pass->f, shape->header))
        return 0;
    LoopContents contents = loop_contents(pass, shape->id);
    if (contents.has_calls || !contents.can_clone || (contents.traits & TRAIT_MAY_LEAVE))
        return 0;
    uint32_t factor = MAX_FACTOR;
    while (factor > 1 &&
           factor * (contents.size - MIN(contents.size, CONTROL_SIZE)) > MAX_MAIN_LOOP_SIZE)
        factor /= 2;
    if (!pass_heuristic(pass->context, factor > 1) || !loop_is_counted(pass, shape))
        return 0;
    uint64_t most = induction_trip_count(pass->inductions, shape->id)->most;
    return pass_heuristic(pass->context,
                          most >= MIN_ROUNDS * factor &&
                              !scev_is_costly(pass->pool, loop_iterations(pass, shape->id))) &&
                   loop_reserve(pass, MAIN_LOOP_OVERHEAD + factor * contents.size)
               ? MAX(factor, 2)
               : 0;
}

/* Appends one iteration. `current` holds the header phis' values in it, in their order. */
static void copy_iteration(Builder *at, const LoopShape *shape, Value *current, CloneMap *map)
{
    Func *f = at->f;
    uint32_t phis = 0;
    EACH_INST (v, f, shape->header) {
        if (value_op(f, v) == OP_PHI)
            idmap_put(&map->values, v, current[phis++]);
        else if (v != block_terminator(f, shape->header))
            clone_inst(map, at, v);
    }
    phis = 0;
    EACH_PHI (phi, f, shape->header)
        current[phis++] = cloned_value(map, loop_update(f, shape, phi));
}

static void unroll_partly(LoopPass *pass, const Unrolling *plan)
{
    Func *f = pass->f;
    const LoopShape *shape = &plan->shape;
    MainLoop main_loop = main_loop_add(pass, shape, plan->copies, NO_VALUE);
    IdList phis = {0};
    EACH_PHI (phi, f, shape->header)
        ARENA_PUSH(pass->arena, &phis, build_phi(f, main_loop.shape.header, value_type(f, phi)));
    Value *current = arena_copy(pass->arena, phis.items, phis.count * sizeof(Value));
    CloneMap map = clone_map_new(f, f, pass->arena);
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
    bool nested = false;
    return unroll_each(context, partial_factor, unroll_partly, &nested);
}
