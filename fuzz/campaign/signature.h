/* Names for failures that have not been reduced, or cannot be. */
#ifndef ASSAY_CAMPAIGN_SIGNATURE_H
#define ASSAY_CAMPAIGN_SIGNATURE_H

#include "fuzz/oracle/oracle.h"

/* A cheap guess: failures with equal results here often have one cause. */
uint64_t failure_likeness(const Compiler *compiler, const Module *m, const Failure *failure);

/* For a failure that took a process down. It is safe as a file's name, and serves as its cause. */
const char *signature_of_fatal(Arena *arena, const Failure *failure);
/* The same for one that did not happen again. */
const char *signature_of_flaky(Arena *arena, const Failure *failure, uint64_t likeness);

#endif
