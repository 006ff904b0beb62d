/* Holds what the induction analysis claims against what the interpreter sees. A false claim shows
 * here even when no pass happens to act on it. */
#ifndef ASSAY_ORACLE_CLAIMS_H
#define ASSAY_ORACLE_CLAIMS_H

#include "optimizer/analysis/induction.h"
#include "reference-interp/values/input.h"

/* Set the first two fields and zero the rest. Free `violation`. */
typedef struct ClaimCheck {
    uint64_t fuel; /* for the interpreter */
    /* If not NULL, sees each function's analysis before it is used; tests falsify it. */
    void (*tamper)(const Func *f, const Loops *loops, Inductions *inductions);
    uint64_t confirmed; /* how often a claim was put to the test and held */
    Text violation;
} ClaimCheck;

/* Runs `entry`. False if a description, range, closed form, settled comparison or trip count is
 * wrong in a run that finishes without undefined behaviour. */
bool claims_hold(ClaimCheck *check, const Module *m, SymbolId entry, const RunInput *input);

#endif
