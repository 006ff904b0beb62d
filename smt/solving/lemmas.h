/* What the solver may be told about an operation that it takes for an unknown function. */
#ifndef ASSAY_SMT_SOLVING_LEMMAS_H
#define ASSAY_SMT_SOLVING_LEMMAS_H

#include "smt/terms/evaluate.h"

/* Two uses of a function on equal arguments are equal. */
Term lemma_of_congruence(Terms *t, Term x, Term y);
/* Equal for two uses whose arguments have values that the lemma takes for equal. */
uint64_t congruence_hash(const Terms *t, Term x, const Bits *operands);

/* A remainder is smaller than its divisor, which is most of what optimizers know about one. True
 * for any other term. */
Term lemma_of_remainder(Terms *t, Term x);

#endif
