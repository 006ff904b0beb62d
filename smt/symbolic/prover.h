/* Decides the claims of a trial. A function assumes hundreds of things and a claim needs a few, so
 * the solver starts with those nearest to it and is given another only when a model breaks it. */
#ifndef ASSAY_SMT_SYMBOLIC_PROVER_H
#define ASSAY_SMT_SYMBOLIC_PROVER_H

#include "smt/solver.h"
#include "smt/symbolic/run.h"

/* Set the first four fields. One prover serves all the trials of a World, and remembers. */
typedef struct Prover {
    World *w;
    Solver *solver;
    double deadline; /* in thread_seconds */
    uint32_t megabytes;

    uint32_t patience;  /* each claim gets 2 to this power times the seconds that are asked for */
    bool has_timed_out; /* on some claim */
    const char *reason; /* for the last unknown answer */
    VEC(struct Support) supports; /* by Term */
    IdMap proofs;                 /* by formula: where its premises start in `premises`, plus one */
    IdList premises;              /* lists that end with NO_TERM */
    IdMap failures;               /* by the hash of a formula and all its premises: Answer */
} Prover;

void prover_free(Prover *prover);

/* Unsatisfiable if the claim holds. A model may break assumptions that have no bearing on it. */
Answer prover_check(Prover *prover, const Trial *trial, const Claim *claim, double seconds);
/* The same, but a satisfiable answer always comes with a model. */
Answer prover_find_model(Prover *prover, const Trial *trial, const Claim *claim, double seconds);
/* That the claim is false although all that it may assume is true. */
Term claim_violation(const Trial *trial, const Claim *claim);

/* About how many of their unknowns they have in common, in percent; 0 only if they have none. */
uint32_t prover_kinship(Prover *prover, Term x, Term y);

#endif
