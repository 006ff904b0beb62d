/* A finding as people are to read it. */
#ifndef ASSAY_CAMPAIGN_WRITEUP_H
#define ASSAY_CAMPAIGN_WRITEUP_H

#include "fuzz/campaign/findings.h"

/* The smallest file as assay prints it, which is also how the evidence has the optimizer's output,
 * and the witness in that listing's names. Nothing is run. */
void writeup_listing(const Finding *finding, Text *listing, Text *witness);
/* A line for each baseline: whether it fails too, its command and its version. */
void writeup_baselines(Text *out, const json_t *record);
/* A bug report for the compiler's own tracker. */
void writeup_markdown(Text *out, const Finding *finding);

#endif
