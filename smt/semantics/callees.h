/* What may be assumed of a function that is called. Where both modules have it, what the one says
 * of its behaviour holds in the other too, as far as that is justified: for a definition by its
 * own verdict, and for a function of the C library by that library's interface. */
#ifndef ASSAY_SMT_SEMANTICS_CALLEES_H
#define ASSAY_SMT_SEMANTICS_CALLEES_H

#include "smt/semantics/objects.h"

/* The bits that say what a callee does, as opposed to which values it takes and how. */
enum {
    FUNCTION_BEHAVIOUR_BITS = ATTR_NOUNWIND | ATTR_NORECURSE | ATTR_NOSYNC | ATTR_NOFREE |
                              ATTR_WILLRETURN | ATTR_MUSTPROGRESS | ATTR_NORETURN |
                              ATTR_SPECULATABLE,
    POINTER_BEHAVIOUR_BITS = ATTR_NOCAPTURE | ATTR_READNONE | ATTR_READONLY | ATTR_WRITEONLY |
                             ATTR_RETURNED | ATTR_NOFREE,
    /* With those that also bind the caller. */
    PARAMETER_BEHAVIOUR_BITS =
        POINTER_BEHAVIOUR_BITS | ATTR_NOALIAS | ATTR_WRITABLE | ATTR_DEAD_ON_UNWIND,
};

/* The function that `call` names, if the call is of its type; or NULL. */
const Symbol *direct_callee(const Func *f, Value call);
bool returns_only_poison(const Func *f);
/* Its attributes as its own module states them. */
const AttrList *callee_attrs(const Func *f, Value call);
/* The same with the other module's. Gives up (see World) on a declaration of the target that
 * asserts what nothing justifies. */
const AttrList *callee_contract(World *w, Side side, const Func *f, Value call);
/* Gives up if a call of the target says more of a C library function than is true. */
void check_library_call(World *w, const Func *f, Value call);

/* With those that follow from them and from the accesses that are `denied`. */
AttrBits function_bits_implied(AttrBits bits, uint8_t denied);
AttrBits pointer_bits_implied(AttrBits bits, AttrBits function_bits, uint8_t denied);

/* The spelling of the lowest bit, or NULL. */
const char *attr_bits_name(AttrBits bits);

/* No other definition can take its place at link time, not even an equivalent one. */
static inline bool symbol_is_exact(const Symbol *symbol)
{
    return (symbol->body || symbol->data) &&
           (symbol_is_local(symbol) || symbol->linkage == LINKAGE_EXTERNAL);
}

#endif
