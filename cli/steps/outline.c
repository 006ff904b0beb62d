#include "cli/steps/outline.h"

#include <ctype.h>
#include <string.h>

static const char *span_end(Span span)
{
    return span.start + span.length;
}

static bool spans_equal(Span a, Span b)
{
    return a.length == b.length && !memcmp(a.start, b.start, a.length);
}

static Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

bool span_starts_with(Span span, const char *prefix)
{
    return span.length >= strlen(prefix) && !memcmp(span.start, prefix, strlen(prefix));
}

/* Takes the first line, with its newline, from the front of `text`. */
static Span next_line(Span *text)
{
    const char *newline = memchr(text->start, '\n', text->length);
    Span line = newline ? span_between(text->start, newline + 1) : *text;
    *text = span_between(span_end(line), span_end(*text));
    return line;
}

static const char *past(const char *from, const char *end, char closing)
{
    const char *found = memchr(from, closing, (size_t)(end - from));
    return found ? found + 1 : end;
}

static const char *past_name(const char *c, const char *end)
{
    if (c < end && *c == '"')
        return past(c + 1, end, '"');
    while (c < end && (isalnum((unsigned char)*c) || strchr("-$._", *c)))
        c++;
    return c;
}

bool span_next_reference(Span *text, Span *reference)
{
    const char *c = text->start, *end = span_end(*text);
    while (c < end) {
        char sigil = *c++;
        if (sigil == '"' || sigil == ';') {
            c = past(c, end, sigil == ';' ? '\n' : '"');
        } else if (sigil == '@' ||
                   ((sigil == '#' || sigil == '!') && c < end && isdigit((unsigned char)*c))) {
            *reference = span_between(c - 1, past_name(c, end));
            *text = span_between(span_end(*reference), end);
            return true;
        }
    }
    return false;
}

static EntryKind kind_of(Span line)
{
    if (span_starts_with(line, "define "))
        return ENTRY_DEFINITION;
    if (span_starts_with(line, "declare "))
        return ENTRY_DECLARATION;
    if (span_starts_with(line, "attributes "))
        return ENTRY_ATTRIBUTES;
    if (line.start[0] == '!' && isdigit((unsigned char)line.start[1]))
        return ENTRY_METADATA;
    if (span_starts_with(line, "target "))
        return ENTRY_TARGET;
    if (line.start[0] == '%')
        return ENTRY_TYPE;
    return line.start[0] == '@' ? ENTRY_VARIABLE : ENTRY_OTHER;
}

/* A declaration's metadata stands before its name. */
static Span name_in(Span line, EntryKind kind)
{
    if (kind == ENTRY_TYPE)
        return span_between(line.start, past_name(line.start + 1, span_end(line)));
    if (kind == ENTRY_TARGET)
        return span_between(line.start, past_name(line.start + strlen("target "), span_end(line)));
    char sigil = kind == ENTRY_ATTRIBUTES ? '#' : kind == ENTRY_METADATA ? '!' : '@';
    for (Span name; kind != ENTRY_OTHER && span_next_reference(&line, &name);)
        if (name.start[0] == sigil)
            return name;
    return (Span){0};
}

Outline outline_new(Span module)
{
    Outline outline = {0};
    for (Span rest = module; rest.length;) {
        Span line = next_line(&rest);
        if (line.start[0] == ';' || line.start[0] == '\n')
            continue;
        Entry entry = {kind_of(line), name_in(line, kind_of(line)), line};
        if (!entry.name.length)
            entry.kind = ENTRY_OTHER;
        while (entry.kind == ENTRY_DEFINITION && line.start[0] != '}' && rest.length)
            line = next_line(&rest);
        entry.text = span_between(entry.text.start, span_end(line));
        VEC_PUSH(&outline.entries, entry);
        if (entry.name.length)
            idmap_add(&outline.by_name, hash_bytes(entry.name.start, entry.name.length),
                      outline.entries.count);
    }
    return outline;
}

void outline_free(Outline *outline)
{
    VEC_FREE(&outline->entries);
    idmap_free(&outline->by_name);
}

const Entry *outline_find(const Outline *outline, Span name)
{
    IDMAP_EACH (number, &outline->by_name, hash_bytes(name.start, name.length)) {
        const Entry *entry = &outline->entries.items[number - 1];
        if (spans_equal(entry->name, name))
            return entry;
    }
    return NULL;
}

const Entry *outline_definition(const Outline *outline, const char *name)
{
    Text spelled = {0};
    text_format(&spelled, "@%s", name);
    const Entry *entry = outline_find(outline, span_of(&spelled));
    if (!entry) {
        text_truncate(&spelled, 1);
        text_add_char(&spelled, '"');
        for (const unsigned char *c = (const unsigned char *)name; *c; c++)
            text_format(&spelled,
                        *c == '\\'                 ? "\\%c"
                        : isprint(*c) && *c != '"' ? "%c"
                                                   : "\\%02X",
                        *c);
        text_add_char(&spelled, '"');
        entry = outline_find(outline, span_of(&spelled));
    }
    text_free(&spelled);
    return entry && entry->kind == ENTRY_DEFINITION ? entry : NULL;
}

static bool keeps_types(const Outline *a, const Outline *b)
{
    for (uint32_t i = 0; i < a->entries.count; i++) {
        const Entry *entry = &a->entries.items[i];
        if (entry->kind != ENTRY_TYPE && entry->kind != ENTRY_TARGET)
            continue;
        const Entry *other = outline_find(b, entry->name);
        if (other ? !spans_equal(entry->text, other->text) : entry->kind == ENTRY_TARGET)
            return false;
    }
    return true;
}

bool outlines_share_types(const Outline *a, const Outline *b)
{
    return keeps_types(a, b) && keeps_types(b, a);
}

const char *entry_symbol_name(const Entry *entry, Arena *arena)
{
    size_t quoted = entry->name.length > 2 && entry->name.start[1] == '"';
    char *name =
        arena_string(arena, entry->name.start + 1 + quoted, entry->name.length - 1 - 2 * quoted);
    char *to = name;
    for (const char *c = name; *c; c++) {
        bool is_code = *c == '\\' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        *to++ = is_code ? (char)strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c;
        c += is_code ? 2 : c[0] == '\\' && c[1] == '\\';
    }
    *to = '\0';
    return name;
}

/* Entries in the order in which they were first referred to. */
typedef struct Reached {
    const Outline *outline;
    IdList order;
    IdMap positions; /* plus one */
} Reached;

static uint32_t reach(Reached *reached, const Entry *entry)
{
    uint32_t index = (uint32_t)(entry - reached->outline->entries.items);
    if (!idmap_get(&reached->positions, index)) {
        VEC_PUSH(&reached->order, index);
        idmap_put(&reached->positions, index, reached->order.count);
    }
    return idmap_get(&reached->positions, index) - 1;
}

static void reached_free(Reached *reached)
{
    VEC_FREE(&reached->order);
    idmap_free(&reached->positions);
}

/* What follows `#0 = ` or `!0 = `, without the newline. */
static Span contents_of(const Entry *entry)
{
    const char *end = span_end(entry->text) - (span_end(entry->text)[-1] == '\n');
    return span_between(MIN(span_end(entry->name) + strlen(" = "), end), end);
}

static bool is_debug_node(const Entry *entry)
{
    Span contents = contents_of(entry);
    return span_starts_with(contents, "!DI") || span_starts_with(contents, "distinct !DI");
}

static Span without_comment(Span line)
{
    const char *c = line.start, *end = span_end(line);
    while (c < end && *c != ';' && *c != '\n')
        c = *c == '"' ? past(c + 1, end, '"') : c + 1;
    while (c > line.start && c[-1] == ' ')
        c--;
    return span_between(line.start, c);
}

static void expand_line(Reached *nodes, Span line, Text *out)
{
    const char *copied = line.start, *end = span_end(line);
    for (Span reference; span_next_reference(&line, &reference);) {
        const Entry *entry =
            reference.start[0] == '@' ? NULL : outline_find(nodes->outline, reference);
        if (!entry)
            continue;
        text_append(out, copied, (size_t)(reference.start - copied));
        copied = span_end(reference);
        if (entry->kind == ENTRY_ATTRIBUTES)
            text_append(out, contents_of(entry).start, contents_of(entry).length);
        else if (is_debug_node(entry))
            text_add(out, "!DI");
        else
            text_format(out, "!%u", reach(nodes, entry));
    }
    text_append(out, copied, (size_t)(end - copied));
    text_add_char(out, '\n');
}

void outline_expand(const Outline *outline, const Entry *entry, Text *out)
{
    Reached nodes = {outline};
    for (Span rest = entry->text; rest.length;) {
        Span line = without_comment(next_line(&rest));
        if (line.length && !span_starts_with(line, "    #dbg_"))
            expand_line(&nodes, line, out);
    }
    for (uint32_t i = 0; i < nodes.order.count; i++) {
        text_format(out, "!%u = ", i);
        expand_line(&nodes, contents_of(&outline->entries.items[nodes.order.items[i]]), out);
    }
    reached_free(&nodes);
}

/* Text that LLVM did not print may break its lines anywhere, and an entry is then cut short. */
static bool is_whole(const Text *text)
{
    int64_t depth = 0;
    const char *end = text->bytes + text->length;
    for (const char *c = text->bytes; c < end; c = *c == '"' ? past(c + 1, end, '"') : c + 1)
        depth += (*c == '{') - (*c == '}');
    return !depth && !strstr(text->bytes, "= \n") && !strstr(text->bytes, "=\n");
}

static Text expand_definition(const Outline *outline, const char *symbol)
{
    Text text = {0};
    const Entry *entry = outline_definition(outline, symbol);
    if (entry)
        outline_expand(outline, entry, &text);
    return text;
}

bool outlines_agree_on(const Outline *a, const Outline *b, const char *symbol)
{
    Text x = expand_definition(a, symbol), y = expand_definition(b, symbol);
    bool agree = x.length && spans_equal(span_of(&x), span_of(&y)) && is_whole(&x) &&
                 outlines_share_types(a, b);
    text_free(&x);
    text_free(&y);
    return agree;
}

static void append_exported(Text *out, Span definition)
{
    static const char *const local[] = {"define internal ", "define private "};
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if (span_starts_with(definition, local[i])) {
            text_add(out, "define ");
            definition = span_between(definition.start + strlen(local[i]), span_end(definition));
        }
    text_append(out, definition.start, definition.length);
}

static bool is_context(const Entry *entry)
{
    return entry->kind == ENTRY_TYPE || entry->kind == ENTRY_TARGET || entry->kind == ENTRY_OTHER;
}

void outline_slice(const Outline *outline, const Entry *root, Text *out)
{
    Reached needed = {outline};
    reach(&needed, root);
    for (uint32_t i = 0; i < outline->entries.count; i++)
        if (is_context(&outline->entries.items[i]))
            reach(&needed, &outline->entries.items[i]);
    for (uint32_t i = 0; i < needed.order.count; i++) {
        Span rest = outline->entries.items[needed.order.items[i]].text;
        for (Span reference; span_next_reference(&rest, &reference);)
            if (outline_find(outline, reference))
                reach(&needed, outline_find(outline, reference));
    }
    for (uint32_t i = 0; i < outline->entries.count; i++) {
        const Entry *entry = &outline->entries.items[i];
        if (entry == root)
            append_exported(out, entry->text);
        else if (idmap_get(&needed.positions, i))
            text_append(out, entry->text.start, entry->text.length);
    }
    reached_free(&needed);
}
