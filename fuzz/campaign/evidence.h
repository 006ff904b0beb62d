/* What a report shows of a finding besides its program. It is gathered when the finding is made, so
 * that a report runs nothing and stays true after the fault is fixed. */
#ifndef ASSAY_CAMPAIGN_EVIDENCE_H
#define ASSAY_CAMPAIGN_EVIDENCE_H

#include "fuzz/oracle/oracle.h"

/* {"after": the optimizer's output, "engines": {ENGINE: its result on the witness},
 *  "code": {TARGET: disassembly}}, less whatever does not apply or cannot be made.
 * `source` is a program under the header of its failure. NULL if it is not.
 * `commands` stand in for those of the oracle's compiler. */
json_t *evidence_gather(Oracle *oracle, CompilerCommands commands, const Text *source);

#endif
