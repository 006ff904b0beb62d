/* Pointers and indices of fewer than 64 bits. A pointer's lane still has 64, and the bits above the
 * pointer's width are dropped wherever they could be seen. Each `type` is that of the pointer. */
#ifndef ASSAY_SMT_SEMANTICS_NARROW_POINTERS_H
#define ASSAY_SMT_SEMANTICS_NARROW_POINTERS_H

#include "smt/semantics/objects.h"
#include "smt/semantics/operation.h"

/* Only scalar types mean the same in both modules. */
static inline PointerLayout world_layout(const World *w, Type type)
{
    CHECK(!type_is_derived(type));
    return pointer_layout(w->modules[SOURCE], type);
}

/* Adds the facts that keep an object, or an unknown pointer, within the address space. */
void confine_object(World *w, Type type, Term base, Term size);
void confine_address(World *w, Type type, Term address);
/* Gives up if those facts could contradict each other, or the sides differ in width. */
void check_objects_fit(World *w, Type type);

/* The part of an address that getelementptr changes, and the address with that part replaced. */
Term address_index(World *w, Type type, Term address);
Term address_with_index(World *w, Type type, Term address, Term index);

/* Prepares the operands of a comparison of pointers, or of a conversion. */
void narrow_operands(World *w, Operation *operation);
Term narrow_undef(World *w, const Operation *operation, Term undef);

/* Between the lane of a pointer and one as wide as the pointer. */
Lane pointer_shortened(World *w, Type type, Lane pointer);
Lane pointer_lengthened(World *w, Type type, Lane pointer);
/* The mask of llvm.ptrmask, with ones above the index. */
Lane mask_lengthened(World *w, Type type, Lane mask);

#endif
