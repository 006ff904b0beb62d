/* What the rest of a module shows about the parameters of an internal function. */
#ifndef ASSAY_SMT_SEMANTICS_PRIVACY_H
#define ASSAY_SMT_SEMANTICS_PRIVACY_H

#include "optimizer/ir/func.h"
#include "smt/semantics/objects.h"

/* A constant of some function. */
typedef struct Passed {
    const Func *caller;
    Value value;
} Passed;

/* What every call passes for a parameter of the source, if that is internal and only ever called
 * directly. Otherwise the caller is NULL. */
Passed parameter_always_passed(World *w, SymbolId function, uint32_t index);

#endif
