/* What inlining one call would add, given what the call passes. */
#ifndef ASSAY_PASSES_INLINE_COST_H
#define ASSAY_PASSES_INLINE_COST_H

#include "optimizer/ir/inst.h"

enum { INSTRUCTION_COST = 5, CALL_COST = 30 };

/* Serves every call to one callee. */
typedef struct CostModel CostModel;

/* `order` is the callee's reverse postorder. The callee may gain constants. */
CostModel *cost_model_new(Func *callee, IdList order, Arena *arena);
/* Stops counting once the cost has reached `limit`. */
int64_t cost_of_inlining(CostModel *model, const Func *caller, Value call, int64_t limit);

/* No call costs more, given the callee's instructions and how many of them are calls. */
int64_t cost_at_most(const Func *callee, uint32_t size, uint32_t calls);

#endif
