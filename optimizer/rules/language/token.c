/* Splits a rules file into words. A star that touches a name belongs to it, as does a minus that
 * touches a digit, and the `u` or `s` that ends an operator such as `<u`. */
#include "optimizer/rules/language/token.h"

#include <errno.h>
#include <string.h>

enum { MAX_WORD_LENGTH = 64 };

typedef struct Scanner {
    const char *at;
    const char *end;
} Scanner;

static char peek(const Scanner *s, size_t ahead)
{
    return (size_t)(s->end - s->at) > ahead ? s->at[ahead] : '\0';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_char(char c)
{
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool starts_with(const Scanner *s, const char *text)
{
    return (size_t)(s->end - s->at) >= strlen(text) && memcmp(s->at, text, strlen(text)) == 0;
}

static size_t name_end(const Scanner *s, size_t length)
{
    while (is_name_char(peek(s, length)))
        length++;
    return length;
}

/* 0 if no word starts here. */
static size_t measure(const Scanner *s, RuleTokenKind *kind)
{
    static const char *const signs[] = {
        "<=u", "<=s", ">=u", ">=s", ">>u", ">>s", "<u", "<s", ">u", ">s", "/u", "/s", "%u",
        "%s",  "<<",  "==",  "!=",  "=>",  "&&",  "||", "..", "(",  ")",  "[",  "]",  ",",
        ":",   ".",   "@",   "=",   "+",   "-",   "*",  "&",  "|",  "^",  "~",  "!"};
    char c = peek(s, 0);
    if (is_digit(c) || (c == '-' && is_digit(peek(s, 1)))) {
        size_t length = name_end(s, 1);
        bool has_fraction = peek(s, length) == '.' && is_digit(peek(s, length + 1));
        *kind = has_fraction ? WORD_FLOAT : WORD_INTEGER;
        return has_fraction ? name_end(s, length + 1) : length;
    }
    if (is_name_char(c) || c == '$') {
        size_t length = name_end(s, 1);
        *kind = WORD_NAME;
        return length + (peek(s, length) == '*');
    }
    *kind = WORD_SIGN;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (starts_with(s, signs[i]))
            return strlen(signs[i]);
    return 0;
}

static bool read_number(RuleToken *token)
{
    char *end;
    errno = 0;
    if (token->kind == WORD_FLOAT) {
        double number = strtod(token->text, &end);
        memcpy(&token->number, &number, sizeof number);
    } else {
        token->number = strtoll(token->text, &end, strchr(token->text, 'x') ? 16 : 10);
    }
    return errno == 0 && *end == '\0';
}

static bool reject_character(const RuleToken *token, char c, Diagnostic *error)
{
    if (c == '<' || c == '>' || c == '/' || c == '%')
        return diagnose(error, token->line, token->column,
                        "end this operator with 'u' for unsigned or 's' for signed");
    return diagnose(error, token->line, token->column, "unexpected character");
}

bool rules_tokenize(RuleTokens *tokens, Arena *arena, const char *source, size_t length,
                    Diagnostic *error)
{
    Scanner s = {source + byte_order_mark_length(source, length), source + length};
    const char *line_start = s.at;
    uint32_t line = 1;
    for (bool in_comment = false; s.at < s.end;) {
        char c = *s.at;
        if (c == '\r' && s.at + 1 < s.end && peek(&s, 1) != '\n')
            return diagnose(error, line, (uint32_t)(s.at - line_start) + 1,
                            "a line ends in LF or CR LF, not in CR alone");
        in_comment = c != '\n' && (in_comment || c == '#');
        if (in_comment || c == ' ' || c == '\t' || c == '\r' || c == '\n') {
            s.at++;
            line += c == '\n';
            line_start = c == '\n' ? s.at : line_start;
            continue;
        }
        RuleToken token = {.line = line, .column = (uint32_t)(s.at - line_start) + 1};
        size_t size = measure(&s, &token.kind);
        if (size == 0)
            return reject_character(&token, c, error);
        if (size > MAX_WORD_LENGTH)
            return diagnose(error, line, token.column, "a word has at most %d characters",
                            MAX_WORD_LENGTH);
        token.text = arena_string(arena, s.at, size);
        if ((token.kind == WORD_INTEGER || token.kind == WORD_FLOAT) && !read_number(&token))
            return diagnose(error, line, token.column, "'%s' is not a number that fits 64 bits",
                            token.text);
        ARENA_PUSH(arena, tokens, token);
        s.at += size;
    }
    ARENA_PUSH(arena, tokens, (RuleToken){WORD_END, "", line, 1, 0});
    return true;
}
