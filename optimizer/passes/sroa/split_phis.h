/* Small structs that travel between blocks as one value. */
#ifndef ASSAY_PASSES_SROA_SPLIT_PHIS_H
#define ASSAY_PASSES_SROA_SPLIT_PHIS_H

#include "optimizer/ir/func.h"

/* Gives each part of such a phi its own. The simplifier must follow, to cancel the packing. */
bool split_packed_phis(Func *f, Arena *arena);

#endif
