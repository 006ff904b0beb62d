/* What a report shows of a finding besides its program. It is gathered when the finding is made, so
 * that a report runs nothing and stays true after the fault is fixed. */
#ifndef ASSAY_CAMPAIGN_EVIDENCE_H
#define ASSAY_CAMPAIGN_EVIDENCE_H

#include "fuzz/campaign/findings.h"

/* Writes pair.ll, and sets "evidence" in the record to {"after": the optimizer's output,
 * "engines": {ENGINE: its result on the witness}, "code": {TARGET: disassembly}, "messages": a
 * failing tool's standard error}, less whatever does not apply or cannot be made. */
void evidence_gather(Oracle *oracle, Finding *finding);

#endif
