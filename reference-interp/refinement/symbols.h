/* Refinement between a symbol of the source and one of the target: what the linker and other
 * modules see of it, and all the data that can be reached from it. */
#ifndef ASSAY_INTERP_REFINEMENT_SYMBOLS_H
#define ASSAY_INTERP_REFINEMENT_SYMBOLS_H

#include "reference-interp/refinement/refine.h"
#include "reference-interp/refinement/usage.h"

typedef struct SymbolChange {
    const char *name; /* without the @ */
    /* RUN_MISMATCH if the change is wrong, RUN_INCONCLUSIVE if it may be, RUN_AGREE for none. */
    RunVerdict verdict;
    const char *detail; /* one line */
} SymbolChange;

/* Set the fields above the gap. It remembers what it has compared. */
typedef struct SymbolComparer {
    const Module *source;
    const Module *target;
    Arena *arena;
    const Func *extra_bodies[2]; /* optional: see module_usage */

    ModuleUsage usages[2]; /* made on first use */
    IdMap agreed;          /* pairs of ids */
} SymbolComparer;

const ModuleUsage *symbol_comparer_usage(SymbolComparer *comparer, bool of_target);
/* Code that the optimizer could not see may use it. A change that relies on knowing every use is
 * right if they were known either before or after optimizing. Either id may be NO_SYMBOL. */
bool symbol_escapes_in_both(SymbolComparer *comparer, SymbolId source, SymbolId target);

/* Whether the two may be taken for one object. Either may be internal. The bodies of functions, and
 * their attributes other than those of the ABI, are left to the caller. */
SymbolChange symbols_compare(SymbolComparer *comparer, SymbolId source, SymbolId target);
/* The part of that which concerns how two functions are called. */
SymbolChange signatures_compare(SymbolComparer *comparer, SymbolId source, SymbolId target);
/* A short search tells the two functions apart; for NO_SYMBOL, the constructors and destructors. */
bool symbols_run_differently(const SymbolComparer *comparer, SymbolId source, SymbolId target);

static inline bool symbol_is_defined(const Symbol *symbol)
{
    return symbol->body || symbol->data || symbol->verbatim_defines;
}

#endif
