/* A SAT solver for the many small queries of a proof, on which Z3 spends tens of milliseconds
 * before it starts to search. Clauses may be added between calls, and what was learned is kept. */
#ifndef ASSAY_SMT_SOLVING_SAT_H
#define ASSAY_SMT_SOLVING_SAT_H

#include "smt/solving/solver.h"

/* Twice the variable, plus one if it is negated. Variable 0 is always true. */
typedef uint32_t Literal;
enum { LITERAL_TRUE = 0, LITERAL_FALSE = 1 };

typedef struct Sat Sat;

Sat *sat_new(void);
void sat_free(Sat *sat);

Literal sat_variable(Sat *sat);
uint32_t sat_variable_count(const Sat *sat);
/* At most MAX_CLAUSE literals, of distinct variables. */
enum { MAX_CLAUSE = 4 };
void sat_add(Sat *sat, const Literal *literals, uint32_t count);

/* `deadline` is in thread_seconds. */
Answer sat_solve(Sat *sat, double deadline);
/* After a satisfiable answer and until a clause is added. */
bool sat_holds(const Sat *sat, Literal literal);

#endif
