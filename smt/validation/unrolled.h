/* Decides a pair with its loops unrolled. This is the whole proof for code without loops, and the
 * source of counterexamples for all. */
#ifndef ASSAY_SMT_VALIDATION_UNROLLED_H
#define ASSAY_SMT_VALIDATION_UNROLLED_H

#include "smt/semantics/prover.h"
#include "smt/validation/tester.h"

typedef enum UnrolledResult {
    UNROLLED_PROVED,
    UNROLLED_BOUNDED,
    UNROLLED_REFUTED,    /* the tester's result has it */
    UNROLLED_UNREPLAYED, /* the solver has a model that the interpreter does not bear out */
    UNROLLED_UNDECIDED,
} UnrolledResult;

/* `settings` is a simulation that has not been run. The last two results are explained in `why`.
 */
UnrolledResult check_unrolled(const Simulation *settings, Prover *prover, Tester *tester,
                              Text *why);

/* Asks the solver for an input that takes the target to each of its accesses and calls, and replays
 * those. This finds the violations of attributes that only the interpreter checks. */
bool replay_each_path(const Simulation *settings, Prover *prover, Tester *tester);

/* Appends "line 7: the target may ...". */
void obligation_describe(Text *out, const Obligation *obligation);

#endif
