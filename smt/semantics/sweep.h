/* Keeps the source's terms in step with the target's. When the source computes something in its own
 * way that the target seems to compute too, the solver is asked whether the two are equal, and if
 * so the source goes on with the target's term. All that follows then cancels, so the cost of a
 * proof follows the size of the change. Hardware checkers call this SAT sweeping. */
#ifndef ASSAY_SMT_SEMANTICS_SWEEP_H
#define ASSAY_SMT_SEMANTICS_SWEEP_H

#include "smt/semantics/prover.h"
#include "smt/semantics/samples.h"

/* Serves one simulation. */
typedef struct Sweep {
    Prover *prover;
    Sample samples[SAMPLE_COUNT];
    bool is_indexed;
    IdMap known;                           /* the target's terms */
    IdMap computed;                        /* by bits: positions in the target's list, plus one */
    IdMap suggested;                       /* see sweep_suggest */
    VEC(struct SweepCandidate) candidates; /* the same terms, with their values */
    IdList missed;                         /* equations that seemed true and could not be proved */
} Sweep;

Sweep sweep_new(Prover *prover);
void sweep_free(Sweep *sweep);

/* An equality that rests on an invariant, so that no sample would show it. */
void sweep_suggest(Sweep *sweep, Term in_source, Term in_target);

/* Each gives what is equal to its argument wherever the source is now and it is not poison. */
/* What the target stores in that cell, if that refines `value`; else `value`. The source then has
 * no behaviour that it lacked, and later loads give both sides the same terms. */
Lane sweep_stored(SymbolicRun *run, MemoryLocation cell, Lane value);
Lanes sweep_value(SymbolicRun *run, Lanes value);
Term sweep_decision(SymbolicRun *run, Term selector);

#endif
