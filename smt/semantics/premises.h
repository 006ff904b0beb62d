/* What an obligation may rest on, and what is left of the obligation once the premises that are
 * plainly true have been propagated through its ands, ors and nots. Most obligations end here,
 * without a solver. */
#ifndef ASSAY_SMT_SEMANTICS_PREMISES_H
#define ASSAY_SMT_SEMANTICS_PREMISES_H

#include "smt/semantics/simulation.h"

typedef struct Premises {
    Arena arena;
    Term goal; /* given the premises, true exactly where the obligation fails */
    IdList list;
    uint32_t assumed_count; /* those after so many are the World's facts */
    IdMap has;
} Premises;

/* `premises` starts zeroed. Release it by freeing its arena. */
void premises_gather(Premises *premises, const Simulation *simulation,
                     const Obligation *obligation);

#endif
