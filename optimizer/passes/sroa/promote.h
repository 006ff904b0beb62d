/* SSA construction. */
#ifndef ASSAY_PASSES_SROA_PROMOTE_H
#define ASSAY_PASSES_SROA_PROMOTE_H

#include "optimizer/passes/pass.h"

/* Turns each alloca that is only loaded and stored whole, as one type, into values and phis. */
bool promote_allocas(PassContext *context);
/* The same outside a pass. Every block must be reachable. */
void promote_allocas_of(Func *f, const Dominators *dom, Arena *arena);

#endif
