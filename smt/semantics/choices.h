/* The nondeterministic choices of a symbolic run. */
#ifndef ASSAY_SMT_SEMANTICS_CHOICES_H
#define ASSAY_SMT_SEMANTICS_CHOICES_H

#include "smt/semantics/simulation.h"

/* A variable that may differ in each iteration of the run's current scope. */
Term run_variable(SymbolicRun *run, uint64_t name, uint32_t width);
bool run_has_entered(const SymbolicRun *run, Scope scope);
/* One that the target made. */
typedef struct Choice {
    Term subject;
    Term variable;
    Term guard;
    Scope scope;
    uint32_t line;
    bool is_read;
} Choice;

/* A choice that is made once, and holds for every use of its result. */
Term run_choose(Chooser *chooser, Term subject, uint32_t width);
/* What one use of something undef sees. See undef.h. */
Term run_choose_read(SymbolicRun *run, Term subject, uint32_t width);
/* What the target last chose about just that, or NO_TERM. */
Term run_choice_of_target(const SymbolicRun *run, Term subject, uint32_t width);

#endif
