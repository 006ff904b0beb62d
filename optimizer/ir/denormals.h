/* How a function's float operations treat subnormal numbers: "denormal-fp-math". */
#ifndef ASSAY_IR_DENORMALS_H
#define ASSAY_IR_DENORMALS_H

#include "optimizer/ir/func.h"

typedef enum DenormalMode {
    DENORMAL_IEEE,
    DENORMAL_PRESERVE_SIGN,
    DENORMAL_POSITIVE_ZERO,
    DENORMAL_DYNAMIC, /* one of the others, whichever the processor is set to */
} DenormalMode;

typedef struct Denormals {
    DenormalMode output; /* a subnormal result may be flushed to zero */
    DenormalMode input;  /* a subnormal operand must be taken as zero */
} Denormals;

/* For values of the scalar type `t`. */
Denormals func_denormals(const Func *f, Type t);

#endif
