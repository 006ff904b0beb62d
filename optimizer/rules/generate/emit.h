/* The parts of the C that the generator writes. match.h declares what they define. */
#ifndef ASSAY_RULES_GENERATE_EMIT_H
#define ASSAY_RULES_GENERATE_EMIT_H

#include "optimizer/rules/language/parse.h"

void emit_rule_data(Text *out, const RuleBook *book);
void emit_matcher(Text *out, const RuleBook *book);

#endif
