/* What other loop passes may ask of the vectorizer. */
#ifndef ASSAY_PASSES_VECTORIZE_VECTORIZE_H
#define ASSAY_PASSES_VECTORIZE_VECTORIZE_H

#include "optimizer/passes/loop/form.h"

/* The vectorizer would take this innermost loop as it is now. */
bool loop_suits_vectors(LoopPass *pass, const LoopShape *shape);

#endif
