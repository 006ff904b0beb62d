/* The part of the solver that deals with a Query's universal variables. */
#ifndef ASSAY_SMT_SOLVING_QUANTIFIER_H
#define ASSAY_SMT_SOLVING_QUANTIFIER_H

#include "smt/solving/solver.h"

/* Tries to decide by a few instances. Takes the time that it used off `query`. */
Answer quantifier_instantiate(Solver *solver, Query *query);
/* Makes the query fit for Z3's own quantifiers, by spelling out what the uses of each unknown
 * function have in common. False if their arguments depend on a universal variable. */
bool quantifier_hoist_functions(Terms *t, Query *query);

/* From solver.c. */
Terms *solver_terms(const Solver *solver);
SolverSession *solver_session(const Solver *solver);

#endif
