/* The interpreter's part in a validation: it looks for a counterexample, and replays those that the
 * solver proposes. Nothing else may refute a pair. */
#ifndef ASSAY_SMT_VALIDATION_TESTER_H
#define ASSAY_SMT_VALIDATION_TESTER_H

#include "reference-interp/refinement/refine.h"
#include "smt/validation/validate.h"

typedef struct Tester {
    const Func *functions[2];
    const ValidateOptions *options;
    Validation *result;
    Module *copy; /* holds the source, if its own module has moved on */
    InterpOptions interp_options;
    Subject subjects[2];
    Search search;
    bool tries_undef; /* as arguments */
} Tester;

Tester tester_new(const Func *source, const Func *target, const ValidateOptions *options,
                  Validation *result);
void tester_free(Tester *tester);

/* Each returns true if it found a difference, which is then in the result. */
bool tester_quick_search(Tester *tester);
bool tester_search(Tester *tester, double deadline);
bool tester_replay(Tester *tester, const RunInput *input);

#endif
