/* Turns a solver's model into an input for the interpreter, which has the last word. */
#ifndef ASSAY_SMT_COUNTEREXAMPLE_H
#define ASSAY_SMT_COUNTEREXAMPLE_H

#include "reference-interp/input.h"
#include "smt/solver.h"
#include "smt/symbolic/run.h"

/* That the objects in `formula` are small and lie where the interpreter can put them. */
Term model_is_modest(const Trial *trial, Term formula);

/* `solver` holds a model of `formula`. Replaces what `input` held. */
void input_from_model(Trial *trial, Solver *solver, Term formula, bool keeps_addresses,
                      RunInput *input);

#endif
