/* Pointers and indices of fewer than 64 bits. A pointer's lane still has 64, and the bits above the
 * pointer's width are dropped wherever they could be seen. */
#ifndef ASSAY_SMT_SEMANTICS_NARROW_POINTERS_H
#define ASSAY_SMT_SEMANTICS_NARROW_POINTERS_H

#include "smt/semantics/objects.h"
#include "smt/semantics/operation.h"

static inline const DataLayout *world_layout(const World *w)
{
    return &w->modules[SOURCE]->layout;
}

/* Adds the facts that keep an object, or an unknown pointer, within the address space. */
void confine_object(World *w, Term base, Term size);
void confine_address(World *w, Term address);
/* Gives up if those facts could contradict each other, or the sides differ in width. */
void check_objects_fit(World *w);

/* The part of an address that getelementptr changes, and the address with that part replaced. */
Term address_index(World *w, Term address);
Term address_with_index(World *w, Term address, Term index);

/* Prepares the operands of a comparison of pointers, or of a conversion. */
void narrow_operands(World *w, Operation *operation);
Term narrow_undef(World *w, Op op, Term undef);

/* Between the lane of a pointer and one as wide as the pointer. */
Lane pointer_shortened(World *w, Lane pointer);
Lane pointer_lengthened(World *w, Lane pointer);
/* The mask of llvm.ptrmask, with ones above the index. */
Lane mask_lengthened(World *w, Lane mask);

#endif
