/* Fuzzes the checker: makes pairs of modules that nearly refine each other, and cross-checks them.
 */
#ifndef ASSAY_CHECKER_PAIRS_H
#define ASSAY_CHECKER_PAIRS_H

#include "optimizer/support/random.h"
#include "smt/validation/cross_check.h"

typedef struct CheckerPair {
    Text source;
    Text target;
    ValidateOptions options;
} CheckerPair;

/* Starts from `parent` if that is not NULL, and from its @src and @tgt if it has both. */
CheckerPair pair_make(Random *random, const Module *parent);
void pair_free(CheckerPair *pair);

/* Takes the functions in turn, callees first, and returns the check of the last that it came to. */
CrossCheck pair_check(const CheckerPair *pair);

#endif
