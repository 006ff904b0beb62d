#ifndef ASSAY_TESTS_UNIT_TRACE_SCRIPTS_GENERATE_H
#define ASSAY_TESTS_UNIT_TRACE_SCRIPTS_GENERATE_H

#include "optimizer/support/text.h"

#include <stdint.h>

/* Appends a tracevm script that ends, and prints all its state when it does. */
void generate_script(Text *out, uint64_t seed);

#endif
