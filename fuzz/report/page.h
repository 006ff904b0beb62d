/* Merged campaigns as one HTML page, with no script and nothing to fetch. */
#ifndef ASSAY_REPORT_PAGE_H
#define ASSAY_REPORT_PAGE_H

#include "fuzz/campaign/merge.h"

/* `folder` is where the campaigns were merged. Findings below `least` are left out. */
void report_page(Text *out, const Merged *merged, const char *folder, Severity least);

#endif
