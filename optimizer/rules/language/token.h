/* The words of a rules file. */
#ifndef ASSAY_RULES_LANGUAGE_TOKEN_H
#define ASSAY_RULES_LANGUAGE_TOKEN_H

#include "optimizer/support/diagnostic.h"
#include "optimizer/support/memory.h"

typedef enum RuleTokenKind {
    WORD_END,
    WORD_NAME, /* it may begin with $ and end with a star */
    WORD_INTEGER,
    WORD_FLOAT,
    WORD_SIGN,
} RuleTokenKind;

typedef struct RuleToken {
    RuleTokenKind kind;
    const char *text;
    uint32_t line;
    uint32_t column;
    int64_t number; /* a float's is a double's bits */
} RuleToken;

typedef VEC(RuleToken) RuleTokens;

/* Appends the words of `source`, then a WORD_END in column 1. */
bool rules_tokenize(RuleTokens *tokens, Arena *arena, const char *source, size_t length,
                    Diagnostic *error);

#endif
