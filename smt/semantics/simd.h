/* Symbolic execution of a target's vector intrinsics, by the scalar steps of their recipes. */
#ifndef ASSAY_SMT_SEMANTICS_SIMD_H
#define ASSAY_SMT_SEMANTICS_SIMD_H

#include "smt/semantics/simulation.h"

Lanes run_simd(SymbolicRun *run, Frame *frame, Value v);

#endif
