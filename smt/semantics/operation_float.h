/* What operation.c and operation_float.c share. */
#ifndef ASSAY_SMT_SEMANTICS_OPERATION_FLOAT_H
#define ASSAY_SMT_SEMANTICS_OPERATION_FLOAT_H

#include "smt/semantics/operation.h"

typedef struct Encoder {
    Terms *t;
    Chooser *chooser;
    const Operation *operation;
    Meaning meaning; /* its poison starts as that of any operand */
} Encoder;

Term operation_flag(const Operation *operation, Flags flag);
/* With a `flag` of 0, whatever the flags. */
void encoding_poison_if(Encoder *e, Flags flag, Term condition);

/* These two return the result's bits. The second applies the flags of a select or a phi. */
Term encode_float_operation(Encoder *e);
Term encode_passed_float(Encoder *e, Term x);
Term encode_float_predicate(Terms *t, Predicate predicate, Term x, Term y);

#endif
