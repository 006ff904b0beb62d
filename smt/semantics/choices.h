/* The nondeterministic choices of a symbolic run. */
#ifndef ASSAY_SMT_SEMANTICS_CHOICES_H
#define ASSAY_SMT_SEMANTICS_CHOICES_H

#include "smt/semantics/simulation.h"

/* A variable that may differ in each iteration of the run's current scope. */
Term run_variable(SymbolicRun *run, uint64_t name, uint32_t width);
bool run_has_entered(const SymbolicRun *run, Scope scope);
Term run_choose(Chooser *chooser, Term subject, uint32_t width);

#endif
