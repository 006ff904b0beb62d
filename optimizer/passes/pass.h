/* What a pass is given. A pass is `bool run_NAME(PassContext *)` with a line in passes.def. It
 * returns whether it changed anything, and leaves valid IR.
 *
 * Between passes every block is reachable: the driver removes those that a pass cuts off. It may
 * also compact the function, so no id means anything from one pass to the next. */
#ifndef ASSAY_PASSES_PASS_H
#define ASSAY_PASSES_PASS_H

#include "optimizer/analysis/alias.h"
#include "optimizer/analysis/loops.h"
#include "optimizer/passes/pipeline.h"
#include "optimizer/rules/simplify.h"

typedef struct PassContext {
    Module *module;
    Func *f;        /* NULL in a module pass, outside pass_edit */
    Arena *scratch; /* emptied after each pass */
    const PipelineOptions *options;
    struct Driver *driver;
} PassContext;

#define PASS(id, name, function, scope, summary) bool function(PassContext *context);
#include "optimizer/passes/passes.def"
#undef PASS

/* Of `context->f` as it is now: computed again only if Func.cfg_version has changed. A result
 * stays readable, though stale, until one of these two is called after such a change. */
const Dominators *pass_dominators(PassContext *context);
const Loops *pass_loops(PassContext *context);
/* A new analysis in the scratch arena, which knows what was inferred about the module. */
Alias *pass_alias(PassContext *context);

/* For simplify_func: what it has seen of `context->f`. */
IdList *pass_simplified(PassContext *context);

/* What the last survey found about the module's symbols, or NULL if there has been none. */
GlobalUsage *pass_global_usage(PassContext *context);
/* For module passes: takes time in proportion to the module. */
GlobalUsage *pass_survey_module(PassContext *context);
/* The inliner may copy only so many instructions in one run over a module, in proportion to its
 * size. The first says whether there is room, and the second uses it. */
bool pass_may_copy(PassContext *context, uint32_t count);
void pass_note_copy(PassContext *context, uint32_t count);
/* The pass has copied or settled code, so the schedule's next clean-up has work to do. */
void pass_ask_for_clean_up(PassContext *context);
/* For a pass that has changed something, though not the body, and so returns false. */
void pass_count_change(PassContext *context);

/* Wrap each decision that is about profit, never one about correctness. It returns `choice`,
 * except that stress mode sometimes returns the opposite. */
bool pass_heuristic(PassContext *context, bool choice);

/* Ask once a rule has matched and before it changes anything; it must fire if and only if this
 * is true. `rule` is below MAX_RULES, and `name` is static. */
bool pass_rule_may_fire(PassContext *context, uint32_t rule, const char *name);
/* The same, for the functions of rules/simplify.h. */
RuleHook pass_rule_hook(PassContext *context);

/* Adds "function:line: pass: message" to the remarks, if they were asked for. */
void pass_remark(PassContext *context, uint32_t line, const char *format, ...) PRINTF_LIKE(3, 4);

/* How a module pass changes a body: `edit` runs with `context->f` set to `f`, and the driver
 * treats what it does as the run of a function pass. Returns what `edit` does. */
bool pass_edit(PassContext *context, Func *f, bool (*edit)(PassContext *, void *), void *user);

#endif
