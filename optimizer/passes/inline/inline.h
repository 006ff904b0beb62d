/* What the driver asks the inliner. */
#ifndef ASSAY_PASSES_INLINE_INLINE_H
#define ASSAY_PASSES_INLINE_INLINE_H

#include "optimizer/passes/pass.h"

/* A guess that `context->f` has one call, which will be inlined. */
bool inline_is_expected(PassContext *context);

#endif
