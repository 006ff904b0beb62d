/* Values of terms on made-up inputs, to guess which are equal before the solver is asked. */
#ifndef ASSAY_SMT_SEMANTICS_SAMPLES_H
#define ASSAY_SMT_SEMANTICS_SAMPLES_H

#include "smt/terms/evaluate.h"

/* In the first samples numbers are small and positive, as they must be for most programs to stay
 * defined and most invariants to hold. Nothing is poison in any. */
enum { SMALL_SAMPLES = 8, SAMPLE_COUNT = 12 };
/* From this one on, an if-then-else is a mix of both arms, so that a rare arm affects the value.
 */
enum { BLENDED_SAMPLE = SAMPLE_COUNT };

typedef struct Sample {
    Valuation valuation; /* first, so that its callback can find the rest */
    uint32_t number;
} Sample;

/* Release it with valuation_free. */
Sample sample_new(const Terms *t, uint32_t number);

static inline Bits sample_value(Sample *sample, Term x)
{
    return valuation_get(&sample->valuation, x);
}

#endif
