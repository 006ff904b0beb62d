/* Attributes of functions, parameters, results and call sites. A load's !range, !nonnull,
 * !noundef, !align and !dereferenceable mean what a result's attributes do, and are kept as such.
 * Attributes are interned in their module and never change: to edit, copy and intern again. */
#ifndef ASSAY_IR_ATTRS_H
#define ASSAY_IR_ATTRS_H

#include "optimizer/ir/metadata.h"

/* An integer of up to MAX_INT_BITS, low word first, zero above its width. Storage only. */
typedef struct WideInt {
    uint64_t words[MAX_INT_BITS / 64];
} WideInt;

/* Whether the words from `first` up are all zero. */
static inline bool wide_is_clear_from(const WideInt *n, uint32_t first)
{
    uint64_t any = 0;
    for (uint32_t i = first; i < COUNT_OF(n->words); i++)
        any |= n->words[i];
    return !any;
}

/* From `low` up to but not including `high`; it may wrap. Equal ends mean empty. */
typedef struct AttrRange {
    WideInt low;
    WideInt high;
} AttrRange;

/* The accesses that memory(...) can rule out. */
enum {
    MEMORY_READ_ARGUMENT = 1 << 0,
    MEMORY_WRITE_ARGUMENT = 1 << 1,
    MEMORY_READ_INACCESSIBLE = 1 << 2,
    MEMORY_WRITE_INACCESSIBLE = 1 << 3,
    MEMORY_READ_OTHER = 1 << 4,
    MEMORY_WRITE_OTHER = 1 << 5,
    MEMORY_READ_ERRNO = 1 << 6,
    MEMORY_WRITE_ERRNO = 1 << 7,
    MEMORY_READS = 0x55,
    MEMORY_WRITES = 0xaa,
    MEMORY_ALL = 0xff,
};

/* One attribute or metadata attachment. */
typedef struct Attribute {
    AttrKind kind;
    AttrSyntax syntax;
    const char *name;
    const char *value;    /* what is inside its parentheses or quotes, or NULL */
    const Metadata *node; /* of an attachment */
} Attribute;

/* The attributes of one position. Zero says nothing. ATTR_NOCAPTURE is also captures(none), and a
 * function's readnone, readonly and writeonly are in `memory_denied`. */
typedef struct Attrs {
    AttrBits bits;
    uint8_t memory_denied;
    uint16_t nofpclass; /* FloatClass bits */
    Type pointee;       /* of byval or sret */
    uint32_t range_count;
    const AttrRange *ranges; /* the value is in one of them; only !range has several */
    uint64_t align;
    uint64_t stack_align; /* alignstack(N) */
    uint64_t dereferenceable;
    uint64_t dereferenceable_or_null;
    uint32_t listed_count;
    const Attribute *listed; /* all that have no bit or field */
    /* Set by attrs_intern: the name of the first of those that bears on the meaning in a way that
     * the checker does not know, or NULL. */
    const char *unmodelled;
} Attrs;

typedef struct AttrList {
    Attrs function;
    Attrs result;
    uint32_t parameter_count; /* may stop short of the function's: use attrs_parameter */
    const Attrs *parameters;  /* by argument, so a call's operand i + 1; an intrinsic's operand i */
    const char *convention;   /* "fastcc" and the like, or NULL. All are compiled as C's. */
    Attrs metadata;           /* the attachments of the instruction or symbol, all listed */
} AttrList;

typedef uint32_t AttrsId;
enum { NO_ATTRS = 0 };

/* Copies whatever `list` points to. An empty list gives NO_ATTRS. */
AttrsId attrs_intern(Module *m, const AttrList *list);
AttrsId attrs_import(Module *m, const Module *from, AttrsId id);
extern const AttrList no_attrs;

static inline const Attrs *attrs_parameter(const AttrList *list, uint32_t index)
{
    return index < list->parameter_count ? &list->parameters[index] : &no_attrs.result;
}

/* A listed attribute of that kind, or NULL. */
const Attribute *attrs_find(const Attrs *attrs, AttrKind kind);
/* Its value, "" if it has none, or NULL if it is not listed. */
const char *attrs_value(const Attrs *attrs, AttrKind kind);
/* Whether a value of "target-features" has each item of the list `wanted` that starts with +. */
bool features_include(const char *features, const char *wanted);
/* The node of an attachment, or NULL. */
const Metadata *attrs_node(const AttrList *list, AttrKind kind);
/* With the name and syntax of its row. */
Attribute attribute_of_kind(AttrKind kind);
/* Its row's class, unless its value says nothing, or it is a list of loop properties. */
AttrClasses attribute_classes(const Attribute *attribute);
/* It bears on the meaning in a way that the checker does not know. */
bool attribute_is_unmodelled(const Attribute *attribute);

/* Visits all that a position states: bits, fields and the list. Start `cursor` at 0. */
bool attrs_next(const Attrs *attrs, uint32_t *cursor, Attribute *attribute);
#define EACH_ATTRIBUTE(attribute, attrs) \
    for (uint32_t attribute##_cursor = 0, attribute##_once = 1; attribute##_once; \
         attribute##_once = 0) \
        for (Attribute attribute; attrs_next(attrs, &attribute##_cursor, &attribute);)

/* These two edit a copy that is to be interned. A new list is made in `arena`. */
void attrs_remove(Attrs *attrs, const Attribute *attribute, Arena *arena);
/* Replaces a listed one of the same name. */
void attrs_add_listed(Attrs *attrs, Attribute attribute, Arena *arena);

#endif
