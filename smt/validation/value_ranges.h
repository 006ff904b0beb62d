/* Shows from the code alone that a value stays within a range, following it back through the calls
 * of internal functions. The optimizer's own analyses must not be what checks an optimizer. */
#ifndef ASSAY_SMT_VALIDATION_VALUE_RANGES_H
#define ASSAY_SMT_VALIDATION_VALUE_RANGES_H

#include "reference-interp/refinement/usage.h"

/* `first` and the `extent` numbers after it, modulo the type's width. A pointer's range says only
 * whether it holds null. */
typedef struct ValueRange {
    uint64_t first;
    uint64_t extent;
} ValueRange;

/* False if they state no single range, and no `nonnull`. */
bool range_of_attrs(const Attrs *attrs, Type type, ValueRange *range);

typedef struct CallPlace {
    const Func *f;
    Value value;
} CallPlace;

typedef VEC(CallPlace) CallPlaces;

/* In the module of `version`, which stands for its symbol's body there. */
CallPlaces calls_of(const Func *version, SymbolId callee, Arena *arena);

typedef struct RangeFinder {
    const Func *version;
    Arena *arena;
    ModuleUsage usage;
    IdMap asked; /* the questions behind the current one */
} RangeFinder;

RangeFinder range_finder_new(const Func *version, Arena *arena);
/* Or is poison. */
bool value_lies_in(RangeFinder *finder, const Func *f, Value v, ValueRange range);

#endif
