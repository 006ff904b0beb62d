/* The table of attributes and metadata kinds (attrs.def). The reader, the printer, comparisons, the
 * reducer and the generator go by it. A name that it lacks has the kind ATTRIBUTE_UNKNOWN. */
#ifndef ASSAY_IR_ATTR_TABLE_H
#define ASSAY_IR_ATTR_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum AttrKind {
    ATTRIBUTE_UNKNOWN,
#define BIT(name, ...) ATTRIBUTE_##name,
#define ATTRIBUTE(name, ...) ATTRIBUTE_##name,
#define STRING(name, ...) STRING_ATTRIBUTE_##name,
#define METADATA(name, ...) METADATA_##name,
#define LOOP_PROPERTY(name, ...) LOOP_PROPERTY_##name,
#define MODULE_FLAG(name, ...) MODULE_FLAG_##name,
#include "optimizer/ir/attrs.def"
    ATTRIBUTE_KIND_COUNT
} AttrKind;

/* ATTR_NOUNDEF and so on: one for each BIT row. */
typedef uint32_t AttrBits;
enum {
#define BIT(name, ...) ATTR_POSITION_##name,
#include "optimizer/ir/attrs.def"
    ATTR_BIT_COUNT
};
enum {
#define BIT(name, ...) ATTR_##name = 1 << ATTR_POSITION_##name,
#include "optimizer/ir/attrs.def"
};

typedef enum AttrSyntax {
    SYNTAX_WORD,   /* nounwind */
    SYNTAX_STRING, /* "frame-pointer"="all" */
    SYNTAX_METADATA,
    SYNTAX_LOOP_PROPERTY,
    SYNTAX_MODULE_FLAG,
} AttrSyntax;

typedef enum AttrPayload {
    PAYLOAD_NONE,
    PAYLOAD_TEXT,     /* optional, and kept as written */
    PAYLOAD_BOOLEAN,  /* the same, but "false" says nothing */
    PAYLOAD_DENORMAL, /* the same, but "ieee" says nothing */
    PAYLOAD_POINTEE,
    PAYLOAD_ALIGN,
    PAYLOAD_BYTES,
    PAYLOAD_CLASSES, /* of floats */
    PAYLOAD_RANGE,
    PAYLOAD_MEMORY,
    PAYLOAD_OLD_MEMORY, /* a word that memory(...) has replaced, and is read as that */
    PAYLOAD_NODE,
    PAYLOAD_RESULT, /* metadata that is read as the result attribute of the same name */
    PAYLOAD_LOOP,   /* a node of loop properties, which gives it their classes */
    PAYLOAD_DEBUG,
} AttrPayload;

/* What stating an attribute does. */
typedef uint32_t AttrClasses;
enum {
    ATTR_CLASS_POISON = 1 << 0, /* a violation gives poison */
    ATTR_CLASS_UB = 1 << 1,     /* a violation is undefined behaviour */
    ATTR_CLASS_MODE = 1 << 2,   /* changes what operations mean, so dropping it matters too */
    ATTR_CLASS_ABI = 1 << 3,
    ATTR_CLASS_CODE = 1 << 4, /* asks something of code generation; the IR means the same */
    ATTR_CLASS_HINT = 1 << 5, /* the only class that anybody may drop or add */
    ATTR_CLASS_UNKNOWN = 1 << 6,

    /* A target may drop these, but must justify adding one. */
    ATTR_CLASSES_ASSERTED = ATTR_CLASS_POISON | ATTR_CLASS_UB,
    /* A target may neither add nor drop these. */
    ATTR_CLASSES_FIXED = ATTR_CLASS_MODE | ATTR_CLASS_ABI | ATTR_CLASS_UNKNOWN,
    ATTR_CLASSES_MEANING = ATTR_CLASSES_ASSERTED | ATTR_CLASSES_FIXED,
    ATTR_CLASSES_ALL = ATTR_CLASSES_MEANING | ATTR_CLASS_CODE | ATTR_CLASS_HINT,
};

typedef enum AttrSupport {
    SUPPORT_KEPT,     /* printed again; if it bears on the meaning, that is not modelled */
    SUPPORT_MODELLED, /* the checker knows its meaning */
    SUPPORT_DROPPED,
    SUPPORT_REFUSED, /* puts its symbol outside the subset */
} AttrSupport;

typedef struct AttrInfo {
    const char *text;
    uint8_t length;
    uint8_t since; /* the first LLVM that has it, or 14 */
    AttrSyntax syntax;
    AttrPayload payload;
    AttrClasses class;
    AttrSupport support;
    AttrBits bit;
} AttrInfo;

extern const AttrInfo attr_table[ATTRIBUTE_KIND_COUNT];

AttrKind attr_kind_named(AttrSyntax syntax, const char *name, size_t length);
/* The row of one bit. */
AttrKind attr_kind_of_bit(AttrBits bit);
/* The bits of all rows that have one of these classes. */
AttrBits attr_bits_of(AttrClasses classes);

#endif
