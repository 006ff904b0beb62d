/* What a run has seen of type tags, scopes and invariant loads. */
#ifndef ASSAY_INTERP_ALIASING_H
#define ASSAY_INTERP_ALIASING_H

#include "reference-interp/machine/memory.h"

typedef struct Aliasing {
    bool is_on;
    uint64_t clock; /* counts accesses and scope declarations */
    Arena arena;    /* of all below, for one run */
    IdMap tag_index;
    VEC(const TypeTag *) tags;
    IdMap word_index; /* by address / 8 */
    VEC(struct WordHistory) words;
    IdMap scoped_index; /* by frame and address / 8 */
    VEC(struct ScopedAccess) scoped;
    IdMap times; /* by frame, and instruction or scope */
    bool has_invariant_load;
} Aliasing;

void aliasing_start(Interp *interp);
/* The top frame's instruction makes an access that is valid otherwise. */
bool aliasing_check_access(Interp *interp, const Object *object, uint64_t address, uint64_t size,
                           bool writes);
/* The same instruction has copied `size` bytes. */
void aliasing_note_copy(Interp *interp, Access to, Access from, uint64_t size);
void aliasing_declare_scope(Interp *interp, Value v);
/* An unknown function is called. */
void aliasing_note_call(Interp *interp);
/* Leaves the tags on the input's objects in the Outcome. */
void aliasing_finish(Interp *interp);

#endif
