/* Explains a counterexample: the part of the input that was used, the value of each instruction on
 * both sides, and where the two first differ. */
#ifndef ASSAY_INTERP_REFINEMENT_TRACE_H
#define ASSAY_INTERP_REFINEMENT_TRACE_H

#include "reference-interp/refinement/refine.h"

/* Runs both functions again under `options`. `comparison` is what refine_replay made of `input`. */
void trace_describe(Text *out, const Func *const functions[2], InterpOptions options,
                    const RunInput *input, const Comparison *comparison);

#endif
