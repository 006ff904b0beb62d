/* llvm.is.constant and llvm.objectsize. The compiler may give any answer that is safe. */
#ifndef ASSAY_SMT_SEMANTICS_QUERIES_H
#define ASSAY_SMT_SEMANTICS_QUERIES_H

#include "smt/semantics/simulation.h"

Lanes run_query(SymbolicRun *run, Frame *frame, Value v);

#endif
