/* Decides the obligations of a simulation. A function assumes hundreds of things and an obligation
 * needs a few, so the solver starts with those nearest to it and is given another only when a model
 * breaks it. */
#ifndef ASSAY_SMT_SEMANTICS_PROVER_H
#define ASSAY_SMT_SEMANTICS_PROVER_H

#include "smt/semantics/simulation.h"
#include "smt/solving/solver.h"

/* Set the first four fields. One prover serves all the simulations of a World, and remembers. */
typedef struct Prover {
    World *w;
    Solver *solver;
    double deadline; /* in thread_seconds */
    uint32_t megabytes;
    bool prefers_integers; /* its obligations are those of a segment, and mostly about counters */

    uint32_t
        patience; /* each obligation gets 2 to this power times the seconds that are asked for */
    bool has_timed_out;           /* on some obligation */
    const char *reason;           /* for the last unknown answer */
    VEC(struct Support) supports; /* by Term */
    IdMap proofs;                 /* by formula: where its premises start in `premises`, plus one */
    IdList premises;              /* lists that end with NO_TERM */
    IdMap failures;               /* by the hash of a formula and all its premises: Answer */
} Prover;

void prover_free(Prover *prover);

/* Unsatisfiable if the obligation holds. A model may break assumptions that have no bearing on it.
 */
Answer prover_check(Prover *prover, const Simulation *simulation, const Obligation *obligation,
                    double seconds);
/* The same, but a satisfiable answer always comes with a model. */
Answer prover_find_model(Prover *prover, const Simulation *simulation, const Obligation *obligation,
                         double seconds);
/* That the obligation is false although all that it may assume is true. */
Term obligation_violation(const Simulation *simulation, const Obligation *obligation);

/* About how many of their unknowns they have in common, in percent; 0 only if they have none. */
uint32_t prover_kinship(Prover *prover, Term x, Term y);

#endif
