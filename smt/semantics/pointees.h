/* Assume bundles, and the attributes that say what becomes of the memory behind an argument. */
#ifndef ASSAY_SMT_SEMANTICS_POINTEES_H
#define ASSAY_SMT_SEMANTICS_POINTEES_H

#include "smt/semantics/simulation.h"

void run_assume_bundle(SymbolicRun *run, Frame *frame, Value v);

/* A parameter is dead_on_unwind or dead_on_return. */
bool has_dead_pointee(const Func *f);
/* The outermost function returns or unwinds: what those attributes call dead becomes poison. */
void run_kill_dead_pointees(SymbolicRun *run, bool unwinds);
/* Before a call that is not seen through: forgets what it initializes, if it cannot read that. */
void run_forget_initialized(SymbolicRun *run, Frame *frame, Value call, const Lanes *arguments);

#endif
