/* What a step changed, as the lines of a unified diff. */
#ifndef ASSAY_CLI_STEPS_DIFFERENCE_H
#define ASSAY_CLI_STEPS_DIFFERENCE_H

#include "optimizer/support/text.h"

#include <jansson.h>

/* Attaches it to the record as "difference". Frees both texts. */
void attach_difference(json_t *record, Text before, Text after);

#endif
