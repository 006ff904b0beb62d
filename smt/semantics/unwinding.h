/* Symbolic execution of exceptions. */
#ifndef ASSAY_SMT_SEMANTICS_UNWINDING_H
#define ASSAY_SMT_SEMANTICS_UNWINDING_H

#include "smt/semantics/simulation.h"

/* A call that is not seen through. How it ends is an unknown function, `name`, of `inputs`. */
typedef struct CallEnd {
    Frame *frame;
    Value call;
    uint64_t name;
    const Term *inputs;
    uint32_t input_count;
    Term returns;
    bool sees_all; /* the memory that outlasts the function was compared at the call */
} CallEnd;

/* Follows the exception that the call may throw instead of returning. Gives the condition on which
 * it does, and leaves the run's state as it was. */
Term run_may_throw(SymbolicRun *run, const CallEnd *end);
void run_resume(SymbolicRun *run, Frame *frame, Value v);
Lanes run_landing_pad(SymbolicRun *run, Frame *frame, Value v);
Lanes run_type_id(SymbolicRun *run, Frame *frame, Value v);

#endif
