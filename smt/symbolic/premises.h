/* What a claim may rest on, and what is left of the claim once the premises that are plainly true
 * have been propagated through its ands, ors and nots. Most claims end here, without a solver. */
#ifndef ASSAY_SMT_SYMBOLIC_PREMISES_H
#define ASSAY_SMT_SYMBOLIC_PREMISES_H

#include "smt/symbolic/run.h"

typedef struct Premises {
    Arena arena;
    Term goal; /* given the premises, true exactly where the claim fails */
    IdList list;
    uint32_t assumed_count; /* those after so many are the World's facts */
    IdMap has;
} Premises;

/* `premises` starts zeroed. Release it by freeing its arena. */
void premises_gather(Premises *premises, const Trial *trial, const Claim *claim);

#endif
