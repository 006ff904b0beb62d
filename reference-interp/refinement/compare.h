/* Compares one run of a source with one run of a target. Choices and layouts are refine.c's. */
#ifndef ASSAY_INTERP_REFINEMENT_COMPARE_H
#define ASSAY_INTERP_REFINEMENT_COMPARE_H

#include "reference-interp/refinement/refine.h"

typedef struct OutcomePair {
    const Module *module; /* of the source */
    const RunInput *input;
    const Outcome *source; /* finished or diverged */
    const Outcome *target; /* the same, or undefined */
    Text *detail;          /* receives what differs; may be NULL */
} OutcomePair;

Difference outcomes_compare(OutcomePair pair);
/* The same for one value of each run. */
Difference data_compare(OutcomePair pair, Datum source, Datum target);

/* The target's calls of unknown functions are the source's, as far as it got, or else the source
 * has none that an optimizer may drop or move. */
bool outcomes_share_calls(OutcomePair pair);

#endif
