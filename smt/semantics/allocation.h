/* What is known of the allocators of C, C++ and Rust, beyond their being events. */
#ifndef ASSAY_SMT_SEMANTICS_ALLOCATION_H
#define ASSAY_SMT_SEMANTICS_ALLOCATION_H

#include "smt/semantics/simulation.h"

/* Fills Frame.elided for allocations that the source has more of than the target. */
void programs_elide_allocations(World *w, Program *programs);
/* Such a call, which allocates or frees. */
Lanes run_elided_call(SymbolicRun *run, const Frame *frame, Value v, const Lanes *arguments);
/* Call after any other call has returned `result`. */
void run_describe_block(SymbolicRun *run, const Func *f, Value v, const Lanes *arguments,
                        Lanes result);

#endif
