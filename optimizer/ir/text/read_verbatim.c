/* Copies a symbol that is outside the subset, so that printing the module loses nothing that runs.
 * The copy must stand without the parts of the module that we do not keep: attribute groups are
 * written out in place, and metadata and comdats are left out. */
#include "optimizer/ir/text/reader.h"

static void copy_token(Reader *r)
{
    text_append(&r->verbatim, r->token.start.at, (size_t)(r->next.at - r->token.start.at));
    lex(r);
}

static void trim_end(Text *text, const char *unwanted)
{
    size_t length = text->length;
    while (length && strchr(unwanted, text->bytes[length - 1]))
        length--;
    text_truncate(text, length);
}

/* Where something was left out, the next token may now start a line, and must not run into the one
 * before. */
static void copy_spacing(Reader *r, bool follows_copy)
{
    size_t gap = (size_t)(r->token.start.at - r->previous_end);
    bool starts_line = r->verbatim.length && r->verbatim.bytes[r->verbatim.length - 1] == '\n';
    if (starts_line || memchr(r->previous_end, '\n', gap)) {
        trim_end(&r->verbatim, " \n");
        text_add(&r->verbatim,
                 r->token.kind == TOKEN_LABEL || r->token.kind == '}' ? "\n" : "\n  ");
    } else if (gap || (!follows_copy && !strchr(",()[]{}", *r->token.start.at))) {
        text_add_char(&r->verbatim, ' ');
    }
}

/* Inside a group these are spelt `align=8`, which is valid nowhere else. */
static bool skip_group_alignment(Reader *r)
{
    if ((!at_keyword(r, KEYWORD_ALIGN) && !at_keyword(r, KEYWORD_ALIGNSTACK)) || *r->next.at != '=')
        return false;
    lex(r);
    lex(r);
    read_count(r);
    return true;
}

static void copy_attributes(Reader *r, const Entity *group)
{
    lex_from(r, group->start);
    while (r->token.start.at < group->end && !accept(r, '{'))
        lex(r);
    TokenKind previous = TOKEN_END;
    for (int depth = 0; r->token.start.at < group->end && (depth || r->token.kind != '}');) {
        require_attribute_token(r, previous, depth);
        depth += (r->token.kind == '(') - (r->token.kind == ')');
        if (skip_group_alignment(r)) {
            previous = TOKEN_END;
            continue;
        }
        if (r->token.start.at != r->previous_end || previous == TOKEN_END)
            text_add_char(&r->verbatim, ' ');
        previous = r->token.kind;
        copy_token(r);
    }
}

static void copy_group(Reader *r)
{
    const Entity *group = find_entity(r, ENTITY_GROUP);
    Position resume = r->next;
    trim_end(&r->verbatim, " \n");
    if (group)
        copy_attributes(r, group);
    lex_from(r, resume);
}

static void skip_with_brackets(Reader *r)
{
    lex(r);
    if (r->token.kind == '(')
        lex_skip_brackets(r);
}

/* Where the copy's last line starts, if the token is the callee of a hint that we drop; else NULL.
 */
static const char *line_of_dropped_call(const Reader *r)
{
    static const char *const starts[] = {"\n  call void ", "\n  tail call void "};
    if (!is_dropped_intrinsic(r->token.text, r->token.length) || *r->next.at != '(')
        return NULL;
    const char *line = strrchr(text_string(&r->verbatim), '\n');
    for (size_t i = 0; line && i < COUNT_OF(starts); i++)
        if (!strcmp(line, starts[i]))
            return line;
    return NULL;
}

/* Its attachments go like any others. */
static void drop_call(Reader *r, const char *line)
{
    text_truncate(&r->verbatim, (size_t)(line - r->verbatim.bytes));
    skip_with_brackets(r);
    while (r->token.kind == TOKEN_GROUP && r->token.numbered)
        lex(r);
}

static void copy_global(Reader *r)
{
    const Token *name = &r->token;
    SymbolId id = module_find_bytes(r->module, name->text, name->length);
    if (id && is_known_intrinsic(r, name->text, name->length))
        module_symbol(r->module, id)->unsupported = "an intrinsic that unsupported code calls";
    if (!name->numbered) {
        copy_token(r);
        return;
    }
    text_format(&r->verbatim, "@\"%.*s\"", (int)name->length, name->text);
    lex(r);
}

static void copy_metadata(Reader *r)
{
    bool is_attachment = !r->token.numbered && *r->next.at != '(';
    if (is_attachment) {
        trim_end(&r->verbatim, " ,");
        lex(r);
    } else {
        text_add(&r->verbatim, "!{}");
    }
    skip_metadata(r);
}

/* False if the token was left out or replaced. */
static bool copy_or_drop(Reader *r)
{
    TokenKind kind = r->token.kind;
    const char *line = kind == TOKEN_GLOBAL ? line_of_dropped_call(r) : NULL;
    if (line) {
        drop_call(r, line);
    } else if (kind == TOKEN_GROUP && r->token.numbered) {
        copy_group(r);
    } else if (kind == TOKEN_GROUP || at_keyword(r, KEYWORD_COMDAT)) {
        trim_end(&r->verbatim, kind == TOKEN_GROUP ? "" : " ,");
        skip_with_brackets(r);
    } else if (kind == TOKEN_METADATA) {
        copy_metadata(r);
    } else {
        (kind == TOKEN_GLOBAL ? copy_global : copy_token)(r);
        return true;
    }
    return false;
}

const char *copy_verbatim(Reader *r, const Entity *entity)
{
    text_truncate(&r->verbatim, 0);
    r->outside_symbol = true;
    require_nested_brackets(r, entity);
    bool follows_copy = true;
    for (lex_from(r, entity->start); r->token.start.at < entity->end;) {
        if (!follows_copy)
            require_free_standing_token(r);
        copy_spacing(r, follows_copy);
        follows_copy = copy_or_drop(r);
        trim_end(&r->verbatim, " ");
    }
    trim_end(&r->verbatim, " \n");
    r->outside_symbol = false;
    return arena_string(&r->module->arena, r->verbatim.bytes, r->verbatim.length);
}
