/* What the rest of a module shows about an internal function that is only ever called directly. */
#ifndef ASSAY_SMT_VALIDATION_CALLERS_H
#define ASSAY_SMT_VALIDATION_CALLERS_H

#include "optimizer/ir/func.h"

/* A source that acts like another wherever its module calls it. */
typedef struct InformedSource {
    Func *f;      /* NULL if the callers show nothing */
    Module *copy; /* that holds it; NULL if it stands beside the original's module */
} InformedSource;

/* Constants that every call passes take their parameters' place. A range or `nonnull` that the
 * target gives a parameter is taken over if every call keeps to it. A result that the target's
 * module never uses is poison. */
InformedSource source_informed_by_callers(const Func *source, const Func *target);
void informed_source_free(InformedSource informed);

#endif
