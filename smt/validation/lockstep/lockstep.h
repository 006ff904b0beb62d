/* Proves a pair piece by piece, so that the cost follows the size of the change.
 *
 * Blocks of the source are matched with blocks of the target. Each match is a cutpoint, at which
 * the two are to have the same memory, and some values of the source are bound to values of the
 * target that refine them. The code from one cutpoint up to the next ones is a segment. Each is
 * outlined as a pair of small functions that start from any such state, and that end by passing
 * what the next cutpoint binds to a call. If all those pairs are proved, the bindings are a
 * simulation relation, whatever cycles the cutpoints lie on.
 *
 * Cutpoints and bindings are guesses (alignment.c, partners.c), and a wrong one only makes a
 * segment fail. Then cutpoints are removed, and it is tried again as part of a larger one. The
 * other files are trusted. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_LOCKSTEP_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_LOCKSTEP_H

#include "optimizer/ir/func.h"

typedef struct SegmentPair {
    const Func *source;
    const Func *target;
    const bool *is_never_undef;             /* by parameter */
    const struct OuterScopes *outer_scopes; /* or NULL */
    double deadline;
    SymbolId sameness_check; /* see World */
} SegmentPair;

typedef struct SegmentProver {
    /* If it fails, it says why. */
    bool (*prove)(void *user, const SegmentPair *pair, Text *why);
    void *user;
    double deadline;      /* in thread_seconds */
    bool no_undef;        /* in the arguments */
    bool cuts_everywhere; /* even where that is slower */
    bool is_flat;         /* the target is machine code: see flat.h */
} SegmentProver;

/* The static checks must have passed on the whole pair. `why` gains the first segment that failed
 * in the last round, if there was one. */
bool prove_in_lockstep(const Func *source, const Func *target, SegmentProver prover, Text *why);

#endif
