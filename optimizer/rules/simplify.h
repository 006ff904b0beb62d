/* The simplifier: folds constants and applies the rewrite rules until none matches. It deletes
 * what becomes unused, and never adds or removes a block or an edge. */
#ifndef ASSAY_RULES_SIMPLIFY_H
#define ASSAY_RULES_SIMPLIFY_H

#include "optimizer/analysis/facts.h"
#include "optimizer/ir/dominators.h"
#include "optimizer/rules/rule.h"

/* Every rewrite has a number below rule_count(): the rules, then the few written in C. */
typedef uint32_t RuleId;
uint32_t rule_count(void);
const char *rule_name(RuleId rule);

/* Asked just before each rewrite, which happens only if `allow` returns true. Coverage counts
 * the calls, and bisection refuses all after the nth. Wherever a hook is taken it may be NULL. */
typedef struct RuleHook {
    bool (*allow)(void *context, RuleId rule);
    void *context;
} RuleHook;

/* True if anything changed. Blocks that cannot run are left alone. `seen` is a heap list that
 * starts empty and is kept between runs on one function: what an earlier run left as it is now is
 * skipped.
 */
bool simplify_func(Func *f, const Dominators *dom, RuleStage stage, const RuleHook *hook,
                   IdList *seen);

/* Simplifies one instruction that is in a block, and returns the value that now stands for it:
 * `v` itself, or another, in which case its uses have moved there and `v` is deleted. New
 * instructions go just before it. Nothing else is changed or deleted, so the caller's other ids
 * stay good and the function may be unfinished. Phis are returned as they are. */
Value simplify_inst(Func *f, Value v, const RuleHook *hook);

/* For a pass that knows more than the instructions show: simplify_inst in STAGE_RANGES, taking
 * `facts` to hold where `v` stands. It neither forgets nor replaces any of them. */
Value simplify_inst_with_facts(Func *f, Value v, FactCache *facts, const RuleHook *hook);

#endif
