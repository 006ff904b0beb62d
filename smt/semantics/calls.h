/* Symbolic execution of calls and other observable events. */
#ifndef ASSAY_SMT_SEMANTICS_CALLS_H
#define ASSAY_SMT_SEMANTICS_CALLS_H

#include "smt/semantics/simulation.h"

Lanes run_call(SymbolicRun *run, Frame *frame, Value v);
/* Makes it the next event. */
void run_record(SymbolicRun *run, SymbolicEvent event);
/* An event that is no call: a volatile access, a trap or a side exit. */
Lanes run_event(SymbolicRun *run, Frame *frame, Value v, Type result, const Region *sees);

#endif
