/* Takes comparisons, bounds checks and guards out of loops.
 *
 *   - A comparison that the counters' ranges decide becomes a constant.
 *   - A check that leaves the loop, on a value with stride 0 or 1 either way, is tried before the
 *     loop for the first and last iterations. If all pass, a copy without them runs.
 *   - A short loop that branches on an invariant gets a copy for each direction. */
#include "optimizer/passes/loop/duplicate.h"
#include "optimizer/passes/loop/expand.h"

enum { MAX_VERSIONED_SIZE = 120, MAX_UNSWITCHED_SIZE = 40, MAX_CHECKS = 8 };

/* A branch or guard whose condition is `outcome` in every iteration, if all of `tests` hold. */
typedef struct Check {
    Value user;
    bool outcome;
    Scev tests[3];
} Check;

typedef struct Versioning {
    LoopShape shape;
    VEC(Check) checks;
    Value invariant_branch;
} Versioning;

/* Such a test is settled only in a loop of one iteration, which `unroll` finds. */
static bool decides_back_edge(const LoopPass *pass, LoopId loop, Value v)
{
    const Func *f = pass->f;
    Block b = value_block(f, v), header = pass->loops->items[loop].header;
    return succ_count(f, b) == 2 && operand(f, block_terminator(f, b), 0) == v &&
           (block_succ(f, b, 0) == header || block_succ(f, b, 1) == header);
}

static void decide_compares(LoopPass *pass, LoopId loop, IdList *decided)
{
    Func *f = pass->f;
    EACH_OWN_BLOCK (b, pass->loops, loop)
        EACH_INST (v, f, b) {
            if (value_op(f, v) != OP_ICMP || value_type(f, v) != TYPE_I1 || !value_is_used(f, v) ||
                decides_back_edge(pass, loop, v))
                continue;
            Predicate predicate = (Predicate)inst_at(f, v)->predicate;
            for (int truth = 1; truth >= 0; truth--, predicate = predicate_inverted(predicate))
                if (induction_proves(pass->inductions, loop, b, predicate, operand(f, v, 0),
                                     operand(f, v, 1))) {
                    ARENA_PUSH(pass->arena, decided, v);
                    ARENA_PUSH(pass->arena, decided, const_bits(f, TYPE_I1, (uint64_t)truth));
                    break;
                }
        }
}

/* The last iteration that can reach `b`. */
static Scev last_iteration(LoopPass *pass, LoopId loop, Block b)
{
    Block exiting = induction_trip_count(pass->inductions, loop)->exiting;
    Scev count = induction_back_edges(pass->inductions, loop);
    bool after_test = count && b != exiting && dom_dominates(pass->dom, exiting, b);
    return after_test ? scev_add_constant(pass->pool, count, UINT64_MAX) : count;
}

static bool plan_range_tests(LoopPass *pass, LoopId loop, Value compare, Check *check)
{
    const Func *f = pass->f;
    Scevs *pool = pass->pool;
    const Induction *sides[] = {induction_of(pass->inductions, loop, operand(f, compare, 0)),
                                induction_of(pass->inductions, loop, operand(f, compare, 1))};
    if (!sides[0] || !sides[1] ||
        (value_op(f, check->user) == OP_BRANCH &&
         value_block(f, check->user) == induction_trip_count(pass->inductions, loop)->exiting))
        return false;
    bool swapped = sides[0]->kind == INDUCTION_INVARIANT;
    const Induction *x = sides[swapped], *bound = sides[!swapped];
    Predicate predicate = (Predicate)inst_at(f, compare)->predicate;
    predicate = swapped ? predicate_swapped(predicate) : predicate;
    predicate = check->outcome ? predicate : predicate_inverted(predicate);
    Scev last = last_iteration(pass, loop, value_block(f, check->user));
    int64_t step;
    if (x->kind != INDUCTION_LINEAR || bound->kind != INDUCTION_INVARIANT || !last ||
        predicate == PRED_EQ || predicate == PRED_NE || !type_is_word(x->type) ||
        !scev_is_constant(pool, x->step, &step) || (step != 1 && step != -1) ||
        (scev_type(pool, last) > x->type &&
         induction_trip_count(pass->inductions, loop)->most > low_mask(x->type)))
        return false;
    last = induction_at(pass->inductions, x, last);
    Predicate in_order = predicate_is_signed(predicate) ? PRED_SLE : PRED_ULE;
    check->tests[0] = scev_compare(pool, predicate, x->start, bound->start);
    check->tests[1] = scev_compare(pool, predicate, last, bound->start);
    check->tests[2] =
        scev_compare(pool, step > 0 ? in_order : predicate_swapped(in_order), x->start, last);
    for (uint32_t i = 0; i < COUNT_OF(check->tests); i++)
        if (!scev_can_expand(pool, check->tests[i]) || scev_is_zero(pool, check->tests[i]))
            return false;
    return true;
}

static void plan_check(LoopPass *pass, Versioning *plan, Value user, bool outcome)
{
    LoopId loop = plan->shape.id;
    Value condition = operand(pass->f, user, 0);
    Check check = {user, outcome};
    if (!loop_defines(pass, loop, condition))
        check.tests[0] = scev_compare(pass->pool, PRED_EQ, scev_value(pass->pool, condition),
                                      scev_constant(pass->pool, TYPE_I1, outcome));
    else if (value_op(pass->f, condition) != OP_ICMP ||
             !plan_range_tests(pass, loop, condition, &check))
        return;
    if (check.tests[0] && plan->checks.count < MAX_CHECKS)
        ARENA_PUSH(pass->arena, &plan->checks, check);
}

static void plan_instruction(LoopPass *pass, Versioning *plan, Value v)
{
    const Func *f = pass->f;
    LoopId loop = plan->shape.id;
    Block b = value_block(f, v);
    bool invariant = !loop_defines(pass, loop, operand(f, v, 0));
    if (value_op(f, v) == OP_GUARD) {
        plan_check(pass, plan, v, true);
        return;
    }
    bool stays_if_true = loop_has_block(pass, loop, block_succ(f, b, 0));
    if (stays_if_true == loop_has_block(pass, loop, block_succ(f, b, 1)))
        plan->invariant_branch = invariant ? v : plan->invariant_branch;
    else if (b != plan->shape.latch)
        plan_check(pass, plan, v, stays_if_true);
}

static bool plan_loop(LoopPass *pass, Versioning *plan)
{
    const Func *f = pass->f;
    EACH_LOOP_BLOCK (b, pass->loops, plan->shape.id)
        EACH_INST (v, f, b)
            if ((value_op(f, v) == OP_GUARD || value_op(f, v) == OP_BRANCH) &&
                !value_is_constant(f, operand(f, v, 0)))
                plan_instruction(pass, plan, v);
    if (!plan->checks.count && !plan->invariant_branch)
        return false;
    LoopContents contents = loop_contents(pass, plan->shape.id);
    uint32_t limit = plan->checks.count ? MAX_VERSIONED_SIZE : MAX_UNSWITCHED_SIZE;
    return contents.can_clone && pass_heuristic(pass->context, contents.size <= limit) &&
           loop_reserve(pass, contents.size);
}

static Value build_entry_condition(LoopPass *pass, const Versioning *plan)
{
    Expander expander = expander_new(pass->pool, loop_before_entry(pass->f, &plan->shape));
    if (!plan->checks.count)
        return build_unary(&expander.at, OP_FREEZE, 0, operand(pass->f, plan->invariant_branch, 0));
    Value all = NO_VALUE;
    for (uint32_t i = 0; i < plan->checks.count; i++) {
        const Check *check = &plan->checks.items[i];
        for (uint32_t t = 0; t < COUNT_OF(check->tests) && check->tests[t]; t++)
            all = build_both(&expander.at, all, expand(&expander, check->tests[t], FREEZE_POISON));
    }
    return all;
}

static void settle(Func *f, Value user, bool outcome)
{
    if (value_op(f, user) == OP_GUARD)
        inst_delete(f, user);
    else
        branch_settle(f, value_block(f, user), !outcome);
}

static void carry_out(LoopPass *pass, const Versioning *plan, Value condition)
{
    Func *f = pass->f;
    CloneMap copy = loop_version(pass, &plan->shape, condition);
    for (uint32_t i = 0; i < plan->checks.count; i++)
        settle(f, cloned_value(&copy, plan->checks.items[i].user), plan->checks.items[i].outcome);
    if (!plan->checks.count) {
        settle(f, cloned_value(&copy, plan->invariant_branch), true);
        settle(f, plan->invariant_branch, false);
    }
}

bool run_loop_compares(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    IdList decided = {0}; /* pairs of a comparison and its result */
    for (LoopId loop = 1; loop < pass.loops->count; loop++)
        decide_compares(&pass, loop, &decided);
    for (uint32_t i = 0; i < decided.count; i += 2)
        inst_replace(pass.f, decided.items[i], decided.items[i + 1]);
    if (decided.count)
        pass_ask_for_clean_up(context);
    return pass.changed || decided.count;
}

bool run_loop_checks(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    VEC(Versioning) plans = {0};
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        Versioning plan = {0};
        if (loop_shape(&pass, loop, &plan.shape) && plan.shape.innermost && plan_loop(&pass, &plan))
            ARENA_PUSH(pass.arena, &plans, plan);
    }
    /* All conditions come first: copying a loop repairs the uses of its values, not SCEVs. */
    Value *conditions = ARENA_ARRAY(pass.arena, Value, plans.count);
    for (uint32_t i = 0; i < plans.count; i++)
        conditions[i] = build_entry_condition(&pass, &plans.items[i]);
    if (plans.count)
        loops_close_innermost(&pass);
    for (uint32_t i = 0; i < plans.count; i++)
        carry_out(&pass, &plans.items[i], conditions[i]);
    return pass.changed;
}
