/* The passes that run the simplifier (rules/simplify.h) over a function. */
#include "optimizer/passes/pass.h"

static bool may_fire(void *context, RuleId rule)
{
    return pass_rule_may_fire(context, rule, rule_name(rule));
}

RuleHook pass_rule_hook(PassContext *context)
{
    return (RuleHook){may_fire, context};
}

static bool run_stage(PassContext *context, RuleStage stage)
{
    RuleHook hook = pass_rule_hook(context);
    return simplify_func(context->f, pass_dominators(context), stage, &hook,
                         pass_simplified(context));
}

bool run_simplify(PassContext *context)
{
    return run_stage(context, STAGE_CANONICAL);
}

bool run_lower(PassContext *context)
{
    return run_stage(context, STAGE_LOWERING);
}
