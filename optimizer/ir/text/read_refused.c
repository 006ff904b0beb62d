/* The checks on a symbol that is outside the subset. It is never parsed, so these ensure only that
 * the copy which read_verbatim.c makes reads back as the same tokens. */
#include "optimizer/ir/text/reader.h"

/* After a gap it would give an earlier token a new meaning. */
static bool binds_to_previous(const Token *token)
{
    return token->kind == '=' || token->kind == '(';
}

void require_free_standing_token(Reader *r)
{
    if (binds_to_previous(&r->token))
        read_fail(r, r->token.start, "unexpected '%c'", (char)r->token.kind);
}

/* Unknown attributes pass, but nothing that would mean something else outside a group. */
static bool may_be_in_attribute(const Token *token, int depth)
{
    switch (token->word->keyword) {
    case KEYWORD_ATTRIBUTES:
    case KEYWORD_COMDAT:
    case KEYWORD_DECLARE:
    case KEYWORD_DEFINE:
    case KEYWORD_MODULE:
    case KEYWORD_SOURCE_FILENAME:
    case KEYWORD_TARGET:
    case KEYWORD_USELISTORDER:
    case KEYWORD_USELISTORDER_BB: return false;
    default: break;
    }
    switch (token->kind) {
    case TOKEN_WORD:
    case TOKEN_STRING:
    case TOKEN_INTEGER:
    case '(':
    case '=': return true;
    case TOKEN_INT_TYPE:
    case TOKEN_LABEL:
    case TOKEN_LOCAL:
    case ')':
    case ',':
    case '*': return depth > 0;
    default: return false;
    }
}

void require_attribute_token(Reader *r, TokenKind previous, int depth)
{
    bool follows_name = previous == TOKEN_WORD || previous == TOKEN_STRING;
    if (!may_be_in_attribute(&r->token, depth) || (binds_to_previous(&r->token) && !follows_name))
        read_expected(r, "an attribute");
}

/* The outline matches only one kind of bracket at a time. What is left out must hide no half of a
 * pair. */
void require_nested_brackets(Reader *r, const Entity *entity)
{
    VEC(TokenKind) awaited = {0};
    for (lex_from(r, entity->start); r->token.start.at < entity->end; lex(r)) {
        TokenKind kind = r->token.kind;
        if (kind == '(' || kind == '[' || kind == '{')
            ARENA_PUSH(&r->body_arena, &awaited, kind == '(' ? ')' : kind == '[' ? ']' : '}');
        else if ((kind == ')' || kind == ']' || kind == '}') &&
                 (!awaited.count || VEC_POP(&awaited) != kind))
            read_fail(r, r->token.start, "this '%c' closes nothing", (char)kind);
    }
    if (awaited.count)
        read_expected_punctuation(r, VEC_LAST(&awaited));
}
