/* Facts about objects that matter only once pointers into them are compared. */
#ifndef ASSAY_SMT_SEMANTICS_COMPARED_POINTERS_H
#define ASSAY_SMT_SEMANTICS_COMPARED_POINTERS_H

#include "smt/semantics/run.h"

/* `pointers` are the two operands of an icmp. */
void describe_compared_pointers(SymbolicRun *run, const Lane *pointers);

#endif
