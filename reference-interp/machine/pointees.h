/* The attributes that say what becomes of an argument, and of the memory behind it, by the time its
 * call ends: initializes, dead_on_unwind, dead_on_return and captures. */
#ifndef ASSAY_INTERP_POINTEES_H
#define ASSAY_INTERP_POINTEES_H

#include "optimizer/ir/pointer_attrs.h"
#include "reference-interp/machine/code.h"
#include "reference-interp/machine/memory.h"

typedef struct Pointee {
    TagId tag;
    uint32_t depth;
    Cell pointer;
    const Attrs *own; /* of the parameter */
    const Attrs *at_site;
    Captures captures;
    IdMap written;      /* by offset / 32: a bit for each byte, if it is written through the tag */
    VEC(int64_t) words; /* the keys of that */
    IdMap spoiled;      /* by offset: what a byte held before it was poisoned for an early load */
    VEC(Cell) holders;  /* where the pointer was stored for the caller to see */
} Pointee;

static inline bool attrs_concern_pointee(const Attrs *attrs)
{
    return attrs->listed_count || attrs->bits & (ATTR_DEAD_ON_UNWIND | ATTR_NOCAPTURE);
}

/* Each access through such an argument must take the checked path. */
bool attrs_follow_accesses(const Attrs *attrs);

/* `pointer` is an argument of the top frame, with a tag of its own. */
void pointees_add(Interp *interp, Cell pointer, const Attrs *own, const Attrs *at_site);
/* These two are called for each tag that the pointer is based on. */
bool pointee_check_access(Interp *interp, TagId tag, uint64_t address, uint64_t size, bool writes);
/* `holder` is the place that it is stored in, or null if only its address is taken. */
void pointee_note_capture(Interp *interp, TagId tag, Cell holder);
/* Called before each access, which sees none of the poison that an earlier read was given. */
void pointees_prepare_access(Interp *interp, Cell pointer, uint64_t size);
/* The top frame returns the value in `passing`, or unwinds. */
bool pointees_leave(Interp *interp, const Form *result);
/* Forgets those of the frames that are deeper than `depth`. */
void pointees_drop(Interp *interp, uint32_t depth);
/* An unknown function is called with these attributes. */
void pointees_note_call(Interp *interp, const Signature *site, const Signature *declared);

#endif
