/* Symbolic execution of masked accesses and of the intrinsics that permute lanes. */
#ifndef ASSAY_SMT_SEMANTICS_MASKED_H
#define ASSAY_SMT_SEMANTICS_MASKED_H

#include "smt/semantics/simulation.h"

Lanes run_masked(SymbolicRun *run, Frame *frame, Value v);
Lanes run_permutation(SymbolicRun *run, Frame *frame, Value v);

#endif
