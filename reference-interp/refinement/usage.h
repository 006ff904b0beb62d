/* What a module's own code does with each of its symbols. The optimizer has an analysis of its own
 * for this, which must not be what checks it. */
#ifndef ASSAY_INTERP_REFINEMENT_USAGE_H
#define ASSAY_INTERP_REFINEMENT_USAGE_H

#include "optimizer/ir/func.h"

typedef struct SymbolUsage {
    /* Its address is put to some use other than a simple access, or a direct call of its type. */
    bool escapes;
    bool is_compared; /* or may be: anything but an access or a call sees its address */
    bool is_callback; /* a function that is passed to one with `!callback` metadata */
    bool is_read;
    bool is_written;
    /* An exported function stores an unbounded value in it, so it may hold anything. */
    bool takes_any_value;
} SymbolUsage;

typedef struct ModuleUsage {
    const Module *module;
    SymbolUsage *symbols; /* by SymbolId; definitions outside the subset are not counted */
    IdList refused;       /* those definitions */
} ModuleUsage;

/* `extra` is NULL, or a body that the module no longer holds. */
ModuleUsage module_usage(const Module *m, const Func *extra, Arena *arena);

/* The text of a definition outside the subset may name `symbol`. */
bool verbatim_may_name(const Symbol *refused, const Symbol *symbol);
/* It is internal, and only ever accessed or called by its name. */
bool symbol_is_private(const ModuleUsage *usage, SymbolId id);

#endif
