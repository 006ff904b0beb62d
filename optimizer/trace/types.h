/* The lattice of dynamic types, its transfer rules, and the rule for moving a check out of a loop.
 * The rules follow the tracing JIT of PHP. */
#ifndef ASSAY_TRACE_TYPES_H
#define ASSAY_TRACE_TYPES_H

#include "assay/trace.h"

enum { TYPES_NUMBER = ASSAY_INT | ASSAY_FLOAT, TYPES_OWNERS = ASSAY_SOLE | ASSAY_SHARED };

static inline AssayTypes types_of(AssayTypes facts)
{
    return facts & ASSAY_ANY_TYPE;
}

static inline AssayTypes types_held(AssayTypes facts)
{
    return facts / ASSAY_HOLDING(1) & ASSAY_ANY_TYPE;
}

static inline bool operation_compares(uint32_t operation)
{
    return operation >= ASSAY_TRACE_EQ && operation < ASSAY_TRACE_HOST;
}

/* Keeps only `types`, and the facts that can apply to what is left. */
AssayTypes types_narrow(AssayTypes facts, AssayTypes types);
/* What arithmetic or a compare may give. */
AssayTypes types_after(AssayOperation operation, AssayTypes x, AssayTypes y);

/* How one input of a loop phi stands to what the loop assumes of that phi. */
typedef enum Standing {
    STANDING_OTHER,            /* it may differ, and nothing will check it */
    STANDING_CERTAIN,          /* int */
    STANDING_ASSUMED,          /* int?: to be checked where it is used */
    STANDING_SELF_CHECKED,     /* int?: a guard against overflow proves it */
    STANDING_UNLESS_OVERFLOWS, /* int/float: such a guard would prove it */
} Standing;

typedef enum CheckPlace { CHECK_EACH_ITERATION, CHECK_AT_ENTRY, CHECK_NEVER } CheckPlace;

CheckPlace place_check(Standing entry, Standing back, bool aliased);

#endif
