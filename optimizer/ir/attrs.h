/* Attributes of functions, parameters, results and call sites. A load's !range, !nonnull,
 * !noundef, !align and !dereferenceable mean what a result's attributes do, and are kept as such.
 * Attributes are interned in their module and never change: to edit, copy and intern again. */
#ifndef ASSAY_IR_ATTRS_H
#define ASSAY_IR_ATTRS_H

#include "optimizer/ir/type.h"

/* An integer of up to MAX_INT_BITS, low word first, zero above its width. Storage only. */
typedef struct WideInt {
    uint64_t words[MAX_INT_BITS / 64];
} WideInt;

/* From `low` up to but not including `high`; it may wrap. Equal ends mean empty. */
typedef struct AttrRange {
    WideInt low;
    WideInt high;
} AttrRange;

typedef uint32_t AttrBits;
enum {
    ATTR_NOUNDEF = 1 << 0,
    ATTR_NONNULL = 1 << 1,
    ATTR_ZEROEXT = 1 << 2,
    ATTR_SIGNEXT = 1 << 3,
    ATTR_BYVAL = 1 << 4,
    ATTR_SRET = 1 << 5,
    ATTR_NOALIAS = 1 << 6,
    ATTR_NOCAPTURE = 1 << 7, /* also captures(none) */
    ATTR_READNONE = 1 << 8,  /* these three on parameters; functions use `memory_denied` */
    ATTR_READONLY = 1 << 9,
    ATTR_WRITEONLY = 1 << 10,
    ATTR_RETURNED = 1 << 11,
    ATTR_WRITABLE = 1 << 12,
    ATTR_DEAD_ON_UNWIND = 1 << 13,
    ATTR_NOFREE = 1 << 14,
    ATTR_NORETURN = 1 << 15,
    ATTR_WILLRETURN = 1 << 16,
    ATTR_MUSTPROGRESS = 1 << 17,
    ATTR_NOUNWIND = 1 << 18,
    ATTR_NORECURSE = 1 << 19,
    ATTR_NOSYNC = 1 << 20,
    ATTR_SPECULATABLE = 1 << 21,
    ATTR_NOINLINE = 1 << 22,
    ATTR_ALWAYSINLINE = 1 << 23,
    ATTR_INLINEHINT = 1 << 24,
    ATTR_COLD = 1 << 25,
    ATTR_RETURNS_TWICE = 1 << 26,
    ATTR_NULL_POINTER_IS_VALID = 1 << 27,
    ATTR_NOBUILTIN = 1 << 28,
};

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

/* The attributes of one position. Zero says nothing. */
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
    const char *other;      /* the text of all further attributes, printed again; or NULL */
    const char *unmodelled; /* the first of those that can change the meaning, or NULL */
} Attrs;

typedef struct AttrList {
    Attrs function;
    Attrs result;
    uint32_t parameter_count; /* may stop short of the function's: use attrs_parameter */
    const Attrs *parameters;  /* by argument, so a call's operand i + 1; an intrinsic's operand i */
    const char *convention;   /* "fastcc" and the like, or NULL. All are compiled as C's. */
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

#endif
