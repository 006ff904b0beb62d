#include "cli/steps/revision.h"

#include "optimizer/ir/text/read.h"

#include <string.h>

Revision revision_new(Span text)
{
    Revision revision = {.text = json_stringn_nocheck(text.start, text.length)};
    revision.key = cache_key_add(revision.key, text.start, text.length);
    text.start = json_string_value(revision.text);
    revision.outline = outline_new(text);
    revision.symbol_keys = heap_alloc((revision.outline.entries.count + 1) * sizeof(CacheKey));
    Text expanded = {0};
    for (uint32_t i = 0; i < revision.outline.entries.count; i++) {
        const Entry *entry = &revision.outline.entries.items[i];
        if (!entry_is_symbol(entry))
            continue;
        text_truncate(&expanded, 0);
        outline_expand(&revision.outline, entry, &expanded);
        revision.symbol_keys[i] = cache_key_add((CacheKey){0}, expanded.bytes, expanded.length);
    }
    text_free(&expanded);
    revision.module = read_module(text.start, text.length, &revision.error);
    return revision;
}

void revision_free(Revision *revision)
{
    json_decref(revision->text);
    outline_free(&revision->outline);
    free(revision->symbol_keys);
    module_free(revision->module);
    *revision = (Revision){0};
}

static const CacheKey *key_of(const Revision *revision, const Entry *entry)
{
    return &revision->symbol_keys[entry - revision->outline.entries.items];
}

bool revision_differs_in(const Revision *revision, const Entry *entry, const Revision *other)
{
    const Entry *twin = outline_find(&other->outline, entry->name);
    return !twin || memcmp(key_of(revision, entry), key_of(other, twin), sizeof(CacheKey)) != 0;
}

bool revision_has_module_of(const Revision *revision, const Text *text)
{
    return revision->text &&
           !strncmp(json_string_value(revision->text), text->bytes, strcspn(text->bytes, "\n") + 1);
}

static bool span_has(Span span, const char *word)
{
    return memmem(span.start, span.length, word, strlen(word)) != NULL;
}

/* The number of the function's own attribute group, or an empty span. */
static Span own_group(const Entry *function)
{
    const char *newline = memchr(function->text.start, '\n', function->text.length);
    Span header = {function->text.start, newline ? (size_t)(newline - function->text.start) : 0};
    for (Span reference; span_next_reference(&header, &reference);)
        if (reference.start[0] == '#')
            return reference;
    return (Span){function->text.start, 0};
}

/* A pass over one function leaves its own attributes alone, so those of the last dump still hold.
 */
bool revision_can_take(const Revision *revision, const Entry *function)
{
    const Entry *old = outline_find(&revision->outline, function->name);
    Span group = own_group(function), rest = function->text;
    bool knows_module = revision->text && json_string_value(revision->text)[0] == ';';
    if (group.length && (!old || !own_group(old).length))
        return false;
    for (Span reference; span_next_reference(&rest, &reference);)
        if (reference.start[0] == '@' ? reference.start != function->name.start &&
                                            !span_starts_with(reference, "@llvm.") &&
                                            !outline_find(&revision->outline, reference)
                                      : reference.start != group.start)
            return false;
    /* Otherwise the layout is not known. */
    return knows_module || !(span_has(function->text, "ptr") || span_has(function->text, "*") ||
                             span_has(function->text, "bitcast"));
}

static void append_with_group(Text *out, const Entry *function, Span group)
{
    Span own = own_group(function);
    const char *rest = own.start + own.length;
    text_append(out, function->text.start, (size_t)(own.start - function->text.start));
    text_append(out, group.start, own.length ? group.length : 0);
    text_append(out, rest, (size_t)(function->text.start + function->text.length - rest));
}

Revision revision_with(const Revision *revision, const Entry *function)
{
    const Entry *old = outline_find(&revision->outline, function->name);
    const char *start = revision->text ? json_string_value(revision->text) : "";
    const char *end = start + json_string_length(revision->text);
    Span replaced = old ? old->text : (Span){end, 0};
    Text text = {0};
    text_append(&text, start, (size_t)(replaced.start - start));
    append_with_group(&text, function, own_group(old ? old : function));
    text_append(&text, replaced.start + replaced.length,
                (size_t)(end - replaced.start) - replaced.length);
    Revision next = revision_new(span_of(&text));
    text_free(&text);
    return next;
}
