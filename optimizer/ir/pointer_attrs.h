/* The arguments of captures(...) and initializes(...), which are kept as text. */
#ifndef ASSAY_IR_POINTER_ATTRS_H
#define ASSAY_IR_POINTER_ATTRS_H

#include "optimizer/ir/attrs.h"

/* What of a pointer may outlast a call. */
typedef uint32_t Captures;
enum {
    CAPTURES_NULLNESS = 1 << 0,
    CAPTURES_ADDRESS = 1 << 1 | CAPTURES_NULLNESS,
    CAPTURES_READ_PROVENANCE = 1 << 2,
    CAPTURES_PROVENANCE = 1 << 3 | CAPTURES_READ_PROVENANCE,
    CAPTURES_POINTER = CAPTURES_ADDRESS | CAPTURES_PROVENANCE,
    /* The same four bits again say what may do so through the result. */
    CAPTURES_RESULT_SHIFT = 4,
    CAPTURES_BY_RESULT = CAPTURES_POINTER << CAPTURES_RESULT_SHIFT,
    CAPTURES_ALL = CAPTURES_POINTER | CAPTURES_BY_RESULT,
};

/* What `captures` or `nocapture` allows. */
Captures attrs_captures(const Attrs *attrs);

/* From `low` up to but not including `high`, counted from the pointer. */
typedef struct ByteRange {
    int64_t low;
    int64_t high;
} ByteRange;

/* Visits the ranges of `initializes`. Start `cursor` at 0. */
bool attrs_next_initialized(const Attrs *attrs, uint32_t *cursor, ByteRange *range);
/* `attrs` lists a byte that `other` does not. */
bool attrs_initialize_more(const Attrs *attrs, const Attrs *other);

/* False if the argument of one of these two, or of dead_on_return, is of no known form. */
bool pointer_attribute_is_understood(const Attribute *attribute);

#endif
