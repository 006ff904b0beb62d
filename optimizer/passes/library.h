/* What is known about the C library. A function counts only if the module declares it, with the
 * standard type, and does not define it. */
#ifndef ASSAY_PASSES_LIBRARY_H
#define ASSAY_PASSES_LIBRARY_H

#include "optimizer/ir/inst.h"

/* `v` is a call to calloc. */
bool library_returns_zeros(const Func *f, Value v);

#endif
