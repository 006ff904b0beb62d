/* The folder's float half. */
#ifndef ASSAY_RULES_FOLD_FLOAT_H
#define ASSAY_RULES_FOLD_FLOAT_H

#include "optimizer/rules/fold.h"

/* A scalar operation with a float operand or result, on OP_CONST operands; or NO_VALUE. */
Value fold_float(Func *f, FoldOperation operation, const Value *operands, uint32_t count);

#endif
