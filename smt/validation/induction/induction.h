/* Proves a pair with loops for every trip count.
 *
 * Each loop of the target is paired with one of the source. Where both reach their headers, all
 * that the loops change is forgotten and replaced by unknowns, the source's being expressed by the
 * target's wherever a guess says how. One iteration of the target then runs against some of the
 * source. Control that leaves the loops goes on from there; control that comes round again ends in
 * obligations that every guess is true once more. Because the two come round together, either both
 * end or neither does.
 *
 * Guesses come from a survey, a run that relates nothing, and none is trusted: a proof is one
 * simulation all of whose obligations hold. */
#ifndef ASSAY_SMT_VALIDATION_INDUCTION_INDUCTION_H
#define ASSAY_SMT_VALIDATION_INDUCTION_INDUCTION_H

#include "smt/semantics/prover.h"

/* `settings` is a simulation that has not been run. Otherwise `why` says what was missing. */
bool prove_by_induction(const Simulation *settings, Prover *prover, Text *why);

#endif
