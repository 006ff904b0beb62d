/* Turns a solver's model into two functions, the sides of the rule, and has the interpreter
 * judge them. */
#ifndef ASSAY_SMT_RULE_PROOFS_COUNTEREXAMPLE_H
#define ASSAY_SMT_RULE_PROOFS_COUNTEREXAMPLE_H

#include "smt/rule-proofs/encode.h"
#include "smt/solving/solver.h"

/* Pointers that differ only in provenance look alike until both sides load from them. */
typedef enum Observation { OBSERVE_RESULT, OBSERVE_LOAD } Observation;

/* True of the models that the interpreter can lay out in memory. */
Term counterexample_is_replayable(const RuleEncoding *e, Observation observation);

/* If the interpreter finds that the sides differ on the solver's last model, appends that model to
 * `out` and returns true. */
bool counterexample_replay(const RuleEncoding *e, Solver *solver, Observation observation,
                           Text *out);

#endif
