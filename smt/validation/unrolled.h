/* Decides a pair with its loops unrolled. This is the whole proof for code without loops, and the
 * source of counterexamples for all. */
#ifndef ASSAY_SMT_VALIDATION_UNROLLED_H
#define ASSAY_SMT_VALIDATION_UNROLLED_H

#include "smt/semantics/prover.h"
#include "smt/validation/tester.h"

typedef enum Finding {
    FINDING_NONE,
    FINDING_NONE_WITHIN_BOUND,
    FINDING_REPLAYED,   /* the tester's result has it */
    FINDING_UNREPLAYED, /* the solver has a model that the interpreter does not bear out */
    FINDING_UNDECIDED,
} Finding;

/* `settings` is a simulation that has not been run. The last two findings are explained in `why`.
 */
Finding check_unrolled(const Simulation *settings, Prover *prover, Tester *tester, Text *why);

/* Appends "line 7: the target may ...". */
void obligation_describe(Text *out, const Obligation *obligation);

#endif
