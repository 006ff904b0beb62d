/* Reads a file of rules. */
#ifndef ASSAY_RULES_LANGUAGE_PARSE_H
#define ASSAY_RULES_LANGUAGE_PARSE_H

#include "optimizer/rules/rule.h"

enum { RULES_VERSION = 1, MAX_RULE_FORMS = 256, MAX_BOOK_FORMS = 16384 };

/* One form of a rule, with what only people need. */
typedef struct RuleForm {
    Rule rule;
    const char *name;
    const char *choices;      /* what `for` put in, as "$op = add"; or "" */
    const char *const *names; /* by node: its name, or NULL */
    const char *const *flag_names;
    uint32_t line;
} RuleForm;

/* A zeroed one is empty. Rules are numbered in the order read, and their forms are adjacent. */
typedef struct RuleBook {
    Arena arena;
    VEC(RuleForm) forms;
    uint32_t rule_count;
    IdMap by_name;
} RuleBook;

/* Adds the rules of `source`, which need not end in NUL and is not kept. */
bool rules_parse(RuleBook *book, const char *source, size_t length, Diagnostic *error);
void rules_free(RuleBook *book);

#endif
