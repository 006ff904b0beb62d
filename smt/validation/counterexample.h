/* Turns a solver's model into an input for the interpreter, which has the last word. */
#ifndef ASSAY_SMT_VALIDATION_COUNTEREXAMPLE_H
#define ASSAY_SMT_VALIDATION_COUNTEREXAMPLE_H

#include "reference-interp/values/input.h"
#include "smt/semantics/simulation.h"
#include "smt/solving/solver.h"

/* That the objects in `formula` are small and lie where the interpreter can put them. */
Term model_is_modest(const Simulation *simulation, Term formula);

/* `solver` holds a model of `formula`. Replaces what `input` held. */
void input_from_model(Simulation *simulation, Solver *solver, Term formula, bool keeps_addresses,
                      RunInput *input);

/* first_wrong.c: where the target first departs from the source under the model; or 0. */
uint32_t first_wrong_line(Simulation *simulation, Solver *solver, const Obligation *broken);

#endif
