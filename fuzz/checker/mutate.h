/* Small changes to a module, which need not keep its meaning or keep it defined. Operations, flags
 * and attributes are drawn from their tables, so a new row is fuzzed without a change here. */
#ifndef ASSAY_CHECKER_MUTATE_H
#define ASSAY_CHECKER_MUTATE_H

#include "optimizer/ir/func.h"
#include "optimizer/support/random.h"

/* Each changes the text of a valid module into that of another. False if it was left as it is. */
bool mutate_code(Text *module, Random *random);
bool mutate_attributes(Text *module, Random *random);

/* Changes both or neither. */
void mutate_pointers(Text *source, Text *target, Random *random);

/* Takes `mutant`, as it is printed, if it reads, lies within the subset and is new. */
bool replace_if_valid(Text *module, const Text *mutant);

#endif
