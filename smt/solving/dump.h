/* Writes a query that has been answered as SMT-LIB, for anyone to check with the z3 command. */
#ifndef ASSAY_SMT_SOLVING_DUMP_H
#define ASSAY_SMT_SOLVING_DUMP_H

#include "smt/solving/solver.h"

/* `asserted` is all that the solver was given: formulas, and lemmas about what `query->encoding`
 * takes for unknown. Returns false, with errno set, if the file cannot be written. */
bool dump_query(const SolverSession *session, Terms *t, const Query *query, IdList asserted,
                Answer answer);

#endif
