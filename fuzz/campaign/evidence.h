/* What a report shows of a finding besides its program. It is gathered when the finding is made, so
 * that a report runs nothing and stays true after the fault is fixed. */
#ifndef ASSAY_CAMPAIGN_EVIDENCE_H
#define ASSAY_CAMPAIGN_EVIDENCE_H

#include "fuzz/oracle/oracle.h"

/* {"after": the optimizer's output, "engines": {ENGINE: its result on the witness},
 *  "code": {TARGET: disassembly}}, less whatever does not apply or cannot be made.
 * `source` is a program under the header of its failure. NULL if it is not.
 * `command` stands in for that of the oracle's outside optimizer, if it has one. */
json_t *evidence_gather(Oracle *oracle, const char *command, const Text *source);

#endif
