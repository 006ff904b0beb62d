/* Steps through the words of one statement, and reports what was expected. */
#include "optimizer/rules/language/parser.h"

#include <stdio.h>
#include <string.h>

void parser_start(RuleParser *p, const RuleToken *first, const RuleToken *end, Diagnostic *error)
{
    memset(p, 0, sizeof *p);
    p->token = first;
    p->end = end;
    p->error = error;
    const RuleToken *last = end - 1;
    p->end_token =
        (RuleToken){WORD_END, "", last->line, last->column + (uint32_t)strlen(last->text)};
    p->rule.node_count = 1;
    p->rule.pattern_end = MAX_RULE_NODES;
    p->origins[NO_NODE] = first;
}

const RuleToken *parser_peek(const RuleParser *p, uint32_t ahead)
{
    return !p->failed && p->end - p->token > ahead ? p->token + ahead : &p->end_token;
}

const RuleToken *parser_take(RuleParser *p)
{
    const RuleToken *token = parser_peek(p, 0);
    p->token += token->kind != WORD_END;
    return token;
}

bool parser_sees(const RuleParser *p, const char *text)
{
    return strcmp(parser_peek(p, 0)->text, text) == 0;
}

bool parser_accept(RuleParser *p, const char *text)
{
    return parser_sees(p, text) && parser_take(p);
}

NodeId parser_fail(RuleParser *p, const RuleToken *where, const char *format, ...)
{
    if (p->failed)
        return NO_NODE;
    p->failed = true;
    p->error->line = where->line;
    p->error->column = where->column;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error->message, sizeof p->error->message, format, arguments);
    va_end(arguments);
    return NO_NODE;
}

NodeId parser_expected(RuleParser *p, const char *what)
{
    const RuleToken *token = parser_peek(p, 0);
    if (token->kind == WORD_END)
        return parser_fail(p, token, "expected %s (a line that goes on with a rule is indented)",
                           what);
    return parser_fail(p, token, "expected %s, not '%s'", what, token->text);
}

void parser_expect(RuleParser *p, const char *text)
{
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    if (!parser_accept(p, text))
        parser_expected(p, quoted);
}

const RuleToken *parser_expect_name(RuleParser *p)
{
    if (parser_peek(p, 0)->kind != WORD_NAME)
        parser_expected(p, "a name");
    return parser_take(p);
}
