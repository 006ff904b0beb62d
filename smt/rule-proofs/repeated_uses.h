/* Each use of a value with undef bits may see other bits, while the encoding gives a name one
 * value. Its proofs carry over if the right side looks at each name only once, because the left
 * side may then see the same bits at all its uses. */
#ifndef ASSAY_SMT_RULE_PROOFS_REPEATED_USES_H
#define ASSAY_SMT_RULE_PROOFS_REPEATED_USES_H

#include "optimizer/rules/rule.h"

/* A name that the right side uses twice and that may be undef, or NO_NODE. */
NodeId rule_repeated_name(const Rule *rule);

#endif
