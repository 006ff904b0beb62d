#ifndef ASSAY_REPORT_CHART_H
#define ASSAY_REPORT_CHART_H

#include "optimizer/support/text.h"

#include <jansson.h>

/* Appends an inline SVG figure: the samples' field `key` over their "seconds". */
void report_chart(Text *out, const json_t *samples, const char *key, const char *title);

#endif
