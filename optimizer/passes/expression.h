/* When two instructions compute the same thing. Flags and attributes that only add poison are
 * left out of the comparison, and so is the order of operands where it does not matter. */
#ifndef ASSAY_PASSES_EXPRESSION_H
#define ASSAY_PASSES_EXPRESSION_H

#include "optimizer/ir/func.h"

uint64_t expression_hash(const Func *f, Value v);
bool expression_equals(const Func *f, Value a, Value b);
/* `kept` is to stand for its twin as well, so it keeps only the flags and attributes of both. */
void expression_absorb(Func *f, Value kept, Value twin);

#endif
