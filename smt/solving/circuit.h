/* Terms as gates, for CaDiCaL. What the encoding leaves unknown becomes an input. */
#ifndef ASSAY_SMT_SOLVING_CIRCUIT_H
#define ASSAY_SMT_SOLVING_CIRCUIT_H

#include "smt/solving/solver.h"
#include "smt/terms/evaluate.h"

typedef struct Circuit Circuit;

/* The `hidden` terms, if that is not NULL, are inputs too. */
Circuit *circuit_new(const Terms *t, Encoding encoding, const IdMap *hidden);
void circuit_free(Circuit *circuit);

/* No term below `fact` is wider than EVALUATED_WIDTH. */
void circuit_assume(Circuit *circuit, Term fact);
/* Takes one from the remainders that have become inputs. NO_TERM if none is left. */
Term circuit_next_unknown_remainder(Circuit *circuit);
/* `deadline` is in thread_seconds. A circuit that has grown too large gives no answer. */
Answer circuit_solve(Circuit *circuit, double deadline);
/* The hidden terms that it has met. */
IdList circuit_hidden_inputs(const Circuit *circuit);
/* After a satisfiable answer. False if `x` is no part of the circuit. */
bool circuit_value(const Circuit *circuit, Term x, Bits *value);

#endif
