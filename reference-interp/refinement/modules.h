/* Refinement between two modules, apart from the bodies of their functions. */
#ifndef ASSAY_INTERP_REFINEMENT_MODULES_H
#define ASSAY_INTERP_REFINEMENT_MODULES_H

#include "reference-interp/refinement/symbols.h"

typedef VEC(SymbolChange) SymbolChanges;

/* The worst change to each symbol that is not internal, and under the name "module" to the layout,
 * the triple and the flags. What an optimizer may do is not listed, so most results are empty.
 * They live as long as `arena` and both modules. */
SymbolChanges modules_compare(const Module *source, const Module *target, Arena *arena);
/* Every symbol of both modules that may have changed, internal ones too. */
SymbolChanges modules_changed_symbols(const Module *source, const Module *target, Arena *arena);

#endif
