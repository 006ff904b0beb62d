/* Simplifies each instruction with all that is known of its operands' bits and ranges, including
 * what dominating branches say. The rewrites are those of the simplifier's ranges stage.
 *
 * The walk is in dominator preorder. A value's facts are derived once, where it is defined, so
 * they hold at all its uses; a condition sharpens them only while the walk is below it. */
#include "optimizer/analysis/conditions.h"
#include "optimizer/passes/pass.h"

static void derive_here(FactCache *facts, Value v)
{
    if (value_is_inst(facts->f, v) && type_is_word(value_type(facts->f, v)))
        facts_set(facts, v, facts_derive(facts, v));
}

static bool visit(Func *f, Value v, FactCache *facts, const RuleHook *hook)
{
    Op op = value_op(f, v);
    if (op == OP_ASSUME || op == OP_GUARD)
        conditions_assume(facts->conditions, operand(f, v, 0));
    if (!type_is_word(value_type(f, v)) && op != OP_UITOFP)
        return false;
    derive_here(facts, v);
    Value first_new = f->insts.count;
    if (op == OP_LOAD || op == OP_CALL || op == OP_PHI ||
        simplify_inst_with_facts(f, v, facts, hook) == v)
        return false;
    for (Value made = first_new; made < f->insts.count; made++)
        derive_here(facts, made);
    return true;
}

bool run_ranges(PassContext *context)
{
    Func *f = context->f;
    const Dominators *dom = pass_dominators(context);
    FactCache facts = {f, context->scratch, .conditions = conditions_new(f, dom, context->scratch)};
    RuleHook hook = pass_rule_hook(context);
    bool changed = false;
    for (uint32_t i = 0; i < dom->order.count; i++) {
        conditions_enter(facts.conditions, dom->preorder[i]);
        EACH_INST (v, f, dom->preorder[i])
            changed |= visit(f, v, &facts, &hook);
    }
    return changed;
}
