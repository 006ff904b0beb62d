/* Holds what the induction analysis predicts against what the interpreter sees. A mistake shows
 * here even when no pass happens to act on it. */
#ifndef ASSAY_ORACLE_INDUCTION_CHECK_H
#define ASSAY_ORACLE_INDUCTION_CHECK_H

#include "optimizer/analysis/induction.h"
#include "reference-interp/values/input.h"

/* Set the first two fields and zero the rest. Free `violation`. */
typedef struct InductionCheck {
    uint64_t fuel; /* for the interpreter */
    /* If not NULL, sees each function's analysis before it is used; tests falsify it. */
    void (*tamper)(const Func *f, const Loops *loops, Inductions *inductions);
    uint64_t confirmed; /* how often a prediction was put to the test and held */
    Text violation;
} InductionCheck;

/* Runs `entry`. False if a description, range, closed form, settled comparison or trip count is
 * wrong in a run that finishes without undefined behaviour. */
bool induction_check(InductionCheck *check, const Module *m, SymbolId entry, const RunInput *input);

#endif
