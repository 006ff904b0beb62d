/* Holds the parts of the checker against each other on one pair. */
#ifndef ASSAY_SMT_VALIDATION_CROSS_CHECK_H
#define ASSAY_SMT_VALIDATION_CROSS_CHECK_H

#include "smt/validation/validate.h"

typedef enum Contradiction {
    CONTRADICTION_NONE,
    CONTRADICTION_FALSE_PROOF, /* proved without the interpreter, which then refutes it */
    CONTRADICTION_FORMULAS,    /* on some input they differ from the interpreter */
    CONTRADICTION_QUICK_STEPS, /* the interpreter's differ from its plain ones */
} Contradiction;

typedef struct CrossCheck {
    Contradiction contradiction;
    /* The verdict with the interpreter's search off. A contradiction withdraws a proof, and is
     * described here. */
    Validation validation;
    uint32_t agreed; /* inputs on which the formulas and the interpreter were compared */
} CrossCheck;

/* The pair counts as falsely proved also if it is a function that both call that differs. */
CrossCheck cross_check(const Func *source, const Func *target, const ValidateOptions *options);

const char *contradiction_name(Contradiction contradiction);

#endif
