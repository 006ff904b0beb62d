/* Symbolic execution of atomics and fences. */
#ifndef ASSAY_SMT_SEMANTICS_ATOMICS_H
#define ASSAY_SMT_SEMANTICS_ATOMICS_H

#include "smt/semantics/simulation.h"

Lanes run_atomic(SymbolicRun *run, Frame *frame, Value v);

#endif
