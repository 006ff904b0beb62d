/* The loop vectorizer: see plan.h. */
#include "optimizer/passes/vectorize/vectorize.h"

#include "optimizer/passes/vectorize/plan.h"

enum { FEW_ITERATIONS = 64 };

static bool make_plan(VectorPlan *plan, Alias *alias)
{
    static const char no_room[] = "the function has grown too much";
    if (!plan->pass->room)
        return plan_refuse(plan, no_room);
    if (!plan_survey(plan) || !plan_accesses(plan, alias))
        return false;
    plan_forms(plan);
    bool has_vectors = false;
    for (uint32_t i = 0; i < plan->node_count; i++)
        has_vectors |= plan->nodes[i].role == ROLE_VECTOR || plan->nodes[i].wanted_as_vector;
    if (!has_vectors)
        return plan_refuse(plan, "nothing in it would use a vector");
    return plan_width(plan) && plan_overlap_tests(plan) &&
           (loop_reserve(plan->pass, MAIN_LOOP_OVERHEAD + plan->node_count) ||
            plan_refuse(plan, no_room));
}

bool loop_suits_vectors(LoopPass *pass, const LoopShape *shape)
{
    FactCache facts = {pass->f};
    VectorPlan plan = {pass, pass->f, *shape, &facts};
    return pass->context->options->vector_width != 1 && make_plan(&plan, pass_alias(pass->context));
}

static void remark(const VectorPlan *plan)
{
    PassContext *context = plan->pass->context;
    uint32_t line = loop_line(plan->f, &plan->shape);
    if (plan->refusal)
        pass_remark(context, line, "loop not vectorized: %s", plan->refusal);
    else
        pass_remark(context, line, "loop vectorized with %u lanes%s", plan->width,
                    plan->tests.count ? ", behind a run-time test for overlap" : "");
}

bool run_vectorize(PassContext *context)
{
    LoopPass pass;
    if (context->options->vector_width == 1 || !loop_pass_begin(&pass, context))
        return false;
    loops_close_innermost(&pass);
    Alias *alias = pass_alias(context);
    FactCache facts = {pass.f, pass.arena};
    VEC(VectorPlan) plans = {0};
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        VectorPlan plan = {&pass, pass.f, .facts = &facts};
        if (!loop_shape(&pass, loop, &plan.shape) || !plan.shape.innermost)
            continue;
        if (make_plan(&plan, alias))
            ARENA_PUSH(pass.arena, &plans, plan);
        remark(&plan);
        /* Few rounds are better unrolled. */
        if (!plan.refusal && induction_trip_count(pass.inductions, loop)->most < FEW_ITERATIONS)
            pass_ask_for_clean_up(context);
    }
    for (uint32_t i = 0; i < plans.count; i++)
        plan_emit(&plans.items[i]);
    return pass.changed;
}
