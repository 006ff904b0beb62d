/* A module's text, cut into its top-level entries without reading it as IR. That is enough to tell
 * which symbols a pass changed, even those outside our subset, and to cut one out with all it
 * needs. The text must be as LLVM prints it. */
#ifndef ASSAY_CLI_STEPS_OUTLINE_H
#define ASSAY_CLI_STEPS_OUTLINE_H

#include "optimizer/support/hash.h"
#include "optimizer/support/text.h"

typedef struct Span {
    const char *start;
    size_t length;
} Span;

typedef enum EntryKind {
    ENTRY_DEFINITION, /* of a function */
    ENTRY_DECLARATION,
    ENTRY_VARIABLE,   /* or an alias */
    ENTRY_ATTRIBUTES, /* #0 */
    ENTRY_METADATA,   /* !0 */
    ENTRY_TYPE,
    ENTRY_TARGET, /* the layout or the triple */
    ENTRY_OTHER,  /* comdats, named metadata and the like */
} EntryKind;

typedef struct Entry {
    EntryKind kind;
    Span name; /* as it is referred to, with its @, #, ! or % */
    Span text; /* with its newline */
} Entry;

/* It points into the text, which must outlive it. */
typedef struct Outline {
    VEC(Entry) entries;
    IdMap by_name;
} Outline;

Outline outline_new(Span module);
void outline_free(Outline *outline);
const Entry *outline_find(const Outline *outline, Span name);

/* NULL unless the module defines a function of that name, which is as Symbol.name has it. */
const Entry *outline_definition(const Outline *outline, const char *name);

static inline bool entry_is_symbol(const Entry *entry)
{
    return entry->kind == ENTRY_DEFINITION || entry->kind == ENTRY_DECLARATION ||
           entry->kind == ENTRY_VARIABLE;
}

/* Whether the two have one target, and mean the same by each type's name. */
bool outlines_share_types(const Outline *a, const Outline *b);

bool span_starts_with(Span span, const char *prefix);
static inline Span span_of(const Text *text)
{
    return (Span){text_string(text), text->length};
}

/* A symbol's name as Symbol.name has it. */
const char *entry_symbol_name(const Entry *entry, Arena *arena);

/* Takes the next @name, #0 or !0 from the front of `text`. False if there is none. */
bool span_next_reference(Span *text, Span *reference);

/* The entry with its attribute groups and metadata spelled out, and no comments or debug locations.
 * LLVM renumbers groups and nodes across the module, and this text does not depend on that. */
void outline_expand(const Outline *outline, const Entry *entry, Text *out);

/* Whether both modules surely have the same text for that symbol. Their texts may have any shape.
 */
bool outlines_agree_on(const Outline *a, const Outline *b, const char *symbol);

/* A module of `root` and all that it refers to. `root` is visible to other modules there. */
void outline_slice(const Outline *outline, const Entry *root, Text *out);

#endif
