/* Puts a copy of a callee's body in place of a call. */
#ifndef ASSAY_PASSES_INLINE_SPLICE_H
#define ASSAY_PASSES_INLINE_SPLICE_H

#include "optimizer/ir/inst.h"

/* `order` is the reverse postorder of `callee`, which is not `f` and whose allocas are all static.
 * Takes time in proportion to the callee and to what follows the call in its block. */
void splice_call(Func *f, Value call, const Func *callee, IdList order, Arena *arena);

#endif
