/* What the rest of a module shows about its internal symbols. The optimizer has an analysis of its
 * own for this, which must not be what checks it. */
#ifndef ASSAY_SMT_SEMANTICS_PRIVACY_H
#define ASSAY_SMT_SEMANTICS_PRIVACY_H

#include "optimizer/ir/func.h"
#include "smt/semantics/objects.h"

/* An internal variable that is only ever reached from its name. */
bool variable_is_contained(World *w, Side side, SymbolId symbol);

/* A constant of some function. */
typedef struct Passed {
    const Func *caller;
    Value value;
} Passed;

/* What every call passes for a parameter of the source, if that is internal and only ever called
 * directly. Otherwise the caller is NULL. */
Passed parameter_always_passed(World *w, SymbolId function, uint32_t index);

#endif
