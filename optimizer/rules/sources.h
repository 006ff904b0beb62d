/* The text that the matcher was generated from, file by file and in its order. */
#ifndef ASSAY_RULES_SOURCES_H
#define ASSAY_RULES_SOURCES_H

#include <stddef.h>

typedef struct RuleSource {
    const char *name;
    size_t length;
    const char *text;
} RuleSource;

extern const RuleSource rule_sources[];
extern const size_t rule_source_count;

#endif
