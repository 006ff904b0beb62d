/* Compares the type tags and invariant loads that two runs used on the input's objects. */
#ifndef ASSAY_INTERP_REFINEMENT_TAGS_H
#define ASSAY_INTERP_REFINEMENT_TAGS_H

#include "reference-interp/values/outcome.h"

/* If so, says where in `detail`. */
bool target_adds_tag(const Outcome *source, const Outcome *target, Text *detail);

#endif
