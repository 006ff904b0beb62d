/* Tells failures with different causes apart, and gives those with one cause one name. */
#ifndef ASSAY_CAMPAIGN_SIGNATURE_H
#define ASSAY_CAMPAIGN_SIGNATURE_H

#include "fuzz/campaign/findings.h"

/* A guess made without reducing: equal for most failures of one cause. */
uint64_t failure_likeness(const FindingStore *store, const Module *m, const Failure *failure);

/* A signature is safe as a file's name. */
void signature_of_fatal(Text *signature, const Failure *failure);
/* Also gives the text of reduced.ll and adds the blame to `record`, unless it no longer fails. */
void signature_by_reducing(const FindingStore *store, const Module *m, const Failure *failure,
                           Text *signature, Text *reduced, json_t *record);

#endif
