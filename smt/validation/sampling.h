/* Evaluates a function's formulas on concrete inputs, to hold them against the interpreter. */
#ifndef ASSAY_SMT_VALIDATION_SAMPLING_H
#define ASSAY_SMT_VALIDATION_SAMPLING_H

#include "reference-interp/refinement/refine.h"

typedef struct Formulas Formulas;

/* Encodes `f` both as a source and as a target. NULL if it cannot be encoded. */
Formulas *formulas_new(const Func *f, double seconds);
void formulas_free(Formulas *formulas);

/* `outcome` is that of a run on `input` that made no choice and exposed no address. The answer is
 * RUN_INCONCLUSIVE where the formulas leave the matter open, as they do after an unknown call.
 * RUN_MISMATCH is explained in `why`. */
RunVerdict formulas_compare(Formulas *formulas, const RunInput *input, const Outcome *outcome,
                            Text *why);

#endif
