/* Tokens, and the errors that point at them. The source ends in SOURCE_PADDING zeros, so no loop
 * tests for its end.
 *
 * Reading is a large part of compiling, so `lex` takes the commonest tokens itself, without a call,
 * and leaves all else to lex_anything. */
#include "optimizer/ir/text/reader.h"

#include <stdio.h>

enum { SHOWN_TOKEN_BYTES = 40 };

void read_fail(Reader *r, Position position, const char *format, ...)
{
    const char *line_start = position.at;
    while (line_start > r->source && line_start[-1] != '\n')
        line_start--;
    r->error->line = position.line;
    r->error->column = (uint32_t)(position.at - line_start) + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(r->error->message, sizeof r->error->message, format, arguments);
    va_end(arguments);
    longjmp(r->on_error, 1);
}

void read_refuse(Reader *r, const char *format, ...)
{
    char feature[sizeof r->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(feature, sizeof feature, format, arguments);
    va_end(arguments);
    if (r->outside_symbol)
        read_fail(r, r->token.start, "unsupported: %s", feature);
    r->unsupported = arena_string(&r->module->arena, feature, strlen(feature));
    longjmp(r->on_unsupported, 1);
}

void read_expected(Reader *r, const char *what)
{
    const Token *token = &r->token;
    if (token->word->refused)
        read_refuse(r, "%s", token->word->refused);
    if (token->kind == TOKEN_END)
        read_fail(r, token->start, "expected %s, but the input ends", what);
    r->met_unknown_syntax = true;
    int shown = (int)MIN(r->next.at - token->start.at, SHOWN_TOKEN_BYTES);
    read_fail(r, token->start, "expected %s, found '%.*s'", what, shown, token->start.at);
}

const uint8_t lex_byte_classes[256] = {
    ['0' ... '9'] = BYTE_OF_NAME, ['a' ... 'z'] = BYTE_OF_NAME, ['A' ... 'Z'] = BYTE_OF_NAME,
    ['-'] = BYTE_OF_NAME,         ['$'] = BYTE_OF_NAME,         ['.'] = BYTE_OF_NAME,
    ['_'] = BYTE_OF_NAME,         [128 ... 255] = BYTE_OF_NAME, [','] = BYTE_PUNCTUATION,
    ['='] = BYTE_PUNCTUATION,     ['*'] = BYTE_PUNCTUATION,     [':'] = BYTE_PUNCTUATION,
    ['|'] = BYTE_PUNCTUATION,     ['('] = BYTE_PUNCTUATION,     [')'] = BYTE_PUNCTUATION,
    ['['] = BYTE_PUNCTUATION,     [']'] = BYTE_PUNCTUATION,     ['{'] = BYTE_PUNCTUATION,
    ['}'] = BYTE_PUNCTUATION,     ['<'] = BYTE_PUNCTUATION,     ['>'] = BYTE_PUNCTUATION,
};

static inline bool is_punctuation(char c)
{
    return lex_byte_classes[(uint8_t)c] == BYTE_PUNCTUATION;
}

static int hex_digit(char c)
{
    unsigned letter = (unsigned)((c | ' ') - 'a');
    return is_digit(c) ? c - '0' : letter < 6 ? (int)letter + 10 : -1;
}

static void unescape(Reader *r)
{
    Token *token = &r->token;
    char *plain = arena_alloc(&r->arena, token->length);
    uint32_t length = 0;
    for (const char *c = token->text; c < token->text + token->length; c++) {
        if (c[0] == '\\' && hex_digit(c[1]) >= 0 && hex_digit(c[2]) >= 0) {
            plain[length++] = (char)(hex_digit(c[1]) * 16 + hex_digit(c[2]));
            c += 2;
        } else {
            plain[length++] = *c;
            c += c[0] == '\\' && c[1] == '\\';
        }
    }
    token->text = plain;
    token->length = length;
}

/* Returns the closing quote. */
static const char *skip_string(Reader *r, const char *open)
{
    Position start = {open, r->next.line};
    for (const char *c = open + 1;; c++) {
        c += strcspn(c, "\"\n");
        if (*c == '"')
            return c;
        if (c == r->source_end)
            read_fail(r, start, "this string has no closing quote");
        if (!*c)
            read_fail(r, start, "this string holds a NUL byte; write it as \\00");
        r->next.line++;
    }
}

static const char *lex_string(Reader *r, const char *open)
{
    const char *close = skip_string(r, open);
    r->token.text = open + 1;
    r->token.length = (uint32_t)(close - open - 1);
    if (memchr(open, '\\', (size_t)(close - open)))
        unescape(r);
    return close + 1;
}

static inline const char *lex_digits(Token *token, const char *c)
{
    uint64_t number = 0;
    for (; is_digit(*c); c++)
        number = number < UINT64_MAX / 10 ? number * 10 + (uint64_t)(*c - '0') : UINT64_MAX;
    token->number = number;
    return c;
}

static inline const char *lex_name(Token *token, const char *start)
{
    const char *digits_end = lex_digits(token, start);
    const char *c = digits_end;
    while (is_name_byte(*c))
        c++;
    token->text = start;
    token->length = (uint32_t)(c - start);
    token->numbered = c == digits_end && c != start;
    return c;
}

static void require_name(Reader *r)
{
    if (!r->token.length || memchr(r->token.text, '\0', r->token.length))
        read_fail(r, r->token.start, "a name cannot be empty or hold a zero byte");
}

static inline const char *lex_after_sigil(Reader *r, TokenKind kind, const char *sigil)
{
    r->token.kind = kind;
    const char *end = sigil[1] == '"' ? lex_string(r, sigil + 1) : lex_name(&r->token, sigil + 1);
    /* The outline gives @"" the next free number. */
    bool is_unnamed = kind == TOKEN_GLOBAL && sigil[1] == '"' && !r->token.length;
    if ((sigil[1] == '"' || !r->token.length) && !is_unnamed)
        require_name(r);
    return end;
}

static const char *lex_number(Reader *r, const char *start, const char *end)
{
    Token *token = &r->token;
    const char *digits = start + (*start == '-' || *start == '+');
    const char *digits_end = lex_digits(token, digits);
    if (digits_end == end && digits != end) {
        token->kind = TOKEN_INTEGER;
    } else if (start[0] == '0' && start[1] == 'x') {
        token->kind = TOKEN_HEX;
    } else if (*digits_end == 'x' && digits != digits_end) { /* <2x i32> */
        token->kind = TOKEN_INTEGER;
        end = digits_end;
        token->numbered = digits == start;
    } else if (*digits_end == '.' && digits != digits_end) {
        token->kind = TOKEN_FLOAT;
        if (*end == '+')
            end = lex_digits(token, end + 1);
    }
    token->text = start;
    token->length = (uint32_t)(end - start);
    return end;
}

static inline const char *lex_bare(Reader *r, const char *start)
{
    Token *token = &r->token;
    const char *end = lex_name(token, start + (*start == '+'));
    token->kind = TOKEN_WORD;
    if (*end == ':') {
        token->kind = TOKEN_LABEL;
        require_name(r);
        return end + 1;
    }
    if (token->numbered)
        token->kind = TOKEN_INTEGER;
    else if (is_digit(*start) || *start == '-' || *start == '+')
        return lex_number(r, start, end);
    else if (*start == 'i' && is_digit(start[1]) && lex_digits(token, start + 1) == end)
        token->kind = TOKEN_INT_TYPE;
    else if ((token->word = words_find(&r->words, start, token->length))->text)
        return end;
    else if (*start == 'c' && start[1] == '"')
        return token->kind = TOKEN_BYTES, lex_string(r, end);
    else if ((*start == 'u' || *start == 's') && start[1] == '0' && start[2] == 'x')
        token->kind = TOKEN_HEX;
    else if (*start == '$')
        return lex_after_sigil(r, TOKEN_AUXILIARY, start);
    else if (token_is(token, "..."))
        token->kind = TOKEN_ELLIPSIS;
    return end;
}

static const char *lex_quoted(Reader *r, const char *open)
{
    const char *end = lex_string(r, open);
    r->token.kind = *end == ':' ? TOKEN_LABEL : TOKEN_STRING;
    if (*end == ':')
        require_name(r);
    return end + (*end == ':');
}

static const char *skip_block_comment(Reader *r, const char *open)
{
    const char *close = strstr(open + 2, "*/");
    if (!close)
        read_fail(r, (Position){open, r->next.line}, "this comment has no end");
    for (const char *c = open; c < close; c++)
        r->next.line += *c == '\n';
    return close + 2;
}

static inline const char *skip_blanks(Reader *r, const char *c)
{
    for (;;) {
        while (*c == ' ')
            c++;
        if (*c > ';')
            return c;
        if (*c == '\n' || *c == '\t' || *c == '\r' || *c == '\f')
            r->next.line += *c++ == '\n';
        else if (*c == ';')
            c += strcspn(c, "\r\n");
        else if (c[0] == '/' && c[1] == '*')
            c = skip_block_comment(r, c);
        else
            return c;
    }
}

static inline const char *lex_token(Reader *r, const char *c)
{
    switch (*c) {
    case '%': return lex_after_sigil(r, TOKEN_LOCAL, c);
    case '@': return lex_after_sigil(r, TOKEN_GLOBAL, c);
    case '#': return lex_after_sigil(r, TOKEN_GROUP, c);
    case '^': return lex_after_sigil(r, TOKEN_AUXILIARY, c);
    case '"': return lex_quoted(r, c);
    default:
        if (*c == '!' && is_name_byte(c[1]))
            return lex_after_sigil(r, TOKEN_METADATA, c);
        if (*c == '!' || is_punctuation(*c))
            return r->token.kind = (unsigned char)*c, c + 1;
        if (is_name_byte(*c) || *c == '+')
            return lex_bare(r, c);
        if (c != r->source_end)
            read_fail(
                r, r->token.start,
                *c > ' ' && *c < 0x7f ? "unexpected character '%c'" : "unexpected byte 0x%02x", *c);
        r->token.kind = TOKEN_END;
        return c;
    }
}

static __attribute__((noinline)) void lex_anything(Reader *r, const char *c)
{
    c = skip_blanks(r, c);
    r->token = (Token){.start = {c, r->next.line}, .text = c, .word = r->words.entries};
    r->next.at = lex_token(r, c);
}

/* Where the digits end, if there are a few and nothing else belongs to their token; else NULL. */
static inline const char *scan_small_number(const char *digits, uint64_t *number)
{
    const char *c = digits;
    for (*number = 0; is_digit(*c); c++)
        *number = *number * 10 + (uint64_t)(*c - '0');
    return c == digits || c > digits + WORD_DIGITS || is_name_byte(*c) || *c == ':' ? NULL : c;
}

static inline void set_token(Reader *r, TokenKind kind, const char *start, const char *text,
                             const char *end)
{
    r->token.kind = kind;
    r->token.start.at = start;
    r->token.start.line = r->next.line;
    r->token.text = text;
    r->token.length = (uint32_t)(end - text);
    r->token.numbered = false;
    r->token.word = r->words.entries;
    r->next.at = end;
}

/* %12, !12, i12 or 12. */
static inline bool lex_numbered(Reader *r, TokenKind kind, const char *c)
{
    uint64_t number;
    const char *digits = c + (kind != TOKEN_INTEGER);
    const char *end = scan_small_number(digits, &number);
    if (!end)
        return false;
    set_token(r, kind, c, kind == TOKEN_INT_TYPE ? c : digits, end);
    r->token.numbered = kind != TOKEN_INT_TYPE;
    r->token.number = number;
    return true;
}

static inline bool lex_short_word(Reader *r, const char *c)
{
    const char *end = c + 1;
    while (is_name_byte(*end))
        end++;
    if (end >= c + SPELLING_BYTES || *end == ':')
        return false;
    const Word *word = words_find_short(&r->words, c, (size_t)(end - c));
    set_token(r, TOKEN_WORD, c, c, end);
    r->token.word = word;
    return word->text != NULL;
}

static inline bool lex_common(Reader *r, const char *c)
{
    if (is_punctuation(*c)) {
        set_token(r, *c, c, c + 1, c + 1);
        return true;
    }
    if (*c == '%')
        return lex_numbered(r, TOKEN_LOCAL, c);
    if (*c == '@' && is_name_byte(c[1])) {
        set_token(r, TOKEN_GLOBAL, c, c + 1, c + 1);
        r->next.at = lex_name(&r->token, c + 1);
        return true;
    }
    if (*c >= 'a' && *c <= 'z')
        return *c == 'i' && is_digit(c[1]) ? lex_numbered(r, TOKEN_INT_TYPE, c)
                                           : lex_short_word(r, c);
    return lex_numbered(r, *c == '!' ? TOKEN_METADATA : TOKEN_INTEGER, c);
}

void lex(Reader *r)
{
    const char *c = r->previous_end = r->next.at;
    if (*c == '\n') {
        r->next.line++;
        c += c[1] == ' ' ? 2 : 1;
    }
    c += *c == ' ';
    if (!lex_common(r, c))
        lex_anything(r, c);
}

bool lex_past_number(Reader *r, size_t distance, uint64_t *number)
{
    const char *end = scan_small_number(r->next.at + distance, number);
    if (!end)
        return false;
    r->next.at = end;
    lex(r);
    return true;
}

void lex_from(Reader *r, Position position)
{
    r->next = position;
    lex(r);
}

/* In blocks of a fixed size, which the compiler turns into vector compares. */
static uint32_t count_lines(const char *c, const char *end)
{
    enum { BLOCK = 64 };
    uint32_t lines = 0;
    for (; end - c >= BLOCK; c += BLOCK) {
        uint8_t in_block = 0;
        for (int i = 0; i < BLOCK; i++)
            in_block = (uint8_t)(in_block + (c[i] == '\n'));
        lines += in_block;
    }
    for (; c < end; c++)
        lines += *c == '\n';
    return lines;
}

void lex_skip_brackets(Reader *r)
{
    char open = *r->token.start.at;
    char close = open == '(' ? ')' : open == '[' ? ']' : '}';
    const char stops[] = {open, close, '"', ';', '/', '\0'};
    const char *c = r->next.at, *counted = c;
    for (uint32_t depth = 1; depth; c++) {
        c += strcspn(c, stops);
        if (*c == '"' || (c[0] == '/' && c[1] == '*')) {
            r->next.line += count_lines(counted, c);
            counted = c = *c == '"' ? skip_string(r, c) : skip_block_comment(r, c) - 1;
        } else if (*c == ';') {
            c += strcspn(c, "\r\n") - 1;
        } else if (c == r->source_end) {
            read_fail(r, r->token.start, "this '%c' is never closed", open);
        } else if (*c == open || *c == close) {
            depth = *c == open ? depth + 1 : depth - 1;
        }
    }
    r->next.line += count_lines(counted, c);
    r->next.at = c;
    lex(r);
}

void read_expected_punctuation(Reader *r, TokenKind punctuation)
{
    read_expected(r, (char[]){'\'', (char)punctuation, '\'', '\0'});
}

void expect_keyword(Reader *r, Keyword keyword, const char *quoted)
{
    if (!accept_keyword(r, keyword))
        read_expected(r, quoted);
}

uint64_t read_count(Reader *r)
{
    if (r->token.kind != TOKEN_INTEGER || !r->token.numbered)
        read_expected(r, "a number");
    uint64_t count = r->token.number;
    lex(r);
    return count;
}

uint64_t read_alignment(Reader *r)
{
    Position position = r->token.start;
    uint64_t align = read_count(r);
    if (!is_power_of_two(align) || floor_log2(align) > MAX_ALIGN_LOG2)
        read_fail(r, position, "an alignment must be a power of two, at most 2^%d", MAX_ALIGN_LOG2);
    return align;
}

const char *read_string(Reader *r)
{
    if (r->token.kind != TOKEN_STRING)
        read_expected(r, "a string");
    const char *string = arena_string(&r->module->arena, r->token.text, r->token.length);
    lex(r);
    return string;
}

void nest(Reader *r)
{
    if (++r->nesting > MAX_NESTING)
        read_fail(r, r->token.start, "nested more than %d deep", MAX_NESTING);
}
