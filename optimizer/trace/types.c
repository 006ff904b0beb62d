#include "optimizer/trace/types.h"

AssayTypes types_narrow(AssayTypes facts, AssayTypes types)
{
    types &= types_of(facts);
    AssayTypes applicable = (types & ASSAY_ARRAY ? ASSAY_ANY_SHAPE : 0) |
                            (types & (ASSAY_ARRAY | ASSAY_OBJECT) ? TYPES_OWNERS : 0);
    return types | (facts & applicable);
}

AssayTypes types_after(AssayOperation operation, AssayTypes x, AssayTypes y)
{
    AssayTypes either = types_of(x | y);
    if (!types_of(x) || !types_of(y))
        return 0;
    if (operation_compares(operation))
        return ASSAY_BOOL;
    switch (operation) {
    case ASSAY_TRACE_ADD:
    case ASSAY_TRACE_SUB:
    case ASSAY_TRACE_MUL:
        return either & ~(AssayTypes)TYPES_NUMBER ? ASSAY_ANYTHING
                                                  : ASSAY_FLOAT | (x & y & ASSAY_INT);
    case ASSAY_TRACE_DIV: return either & ~(AssayTypes)TYPES_NUMBER ? ASSAY_ANYTHING : ASSAY_FLOAT;
    case ASSAY_TRACE_AND:
    case ASSAY_TRACE_OR:
    case ASSAY_TRACE_XOR: return either == ASSAY_INT ? ASSAY_INT : ASSAY_ANYTHING;
    default: return ASSAY_ANYTHING; /* the slow call decides a remainder by zero */
    }
}

CheckPlace place_check(Standing entry, Standing back, bool aliased)
{
    if (aliased)
        return CHECK_EACH_ITERATION;
    if (entry != STANDING_OTHER)
        return entry == STANDING_CERTAIN && back == STANDING_CERTAIN ? CHECK_NEVER
                                                                     : CHECK_EACH_ITERATION;
    return back == STANDING_OTHER || back == STANDING_ASSUMED ? CHECK_EACH_ITERATION
                                                              : CHECK_AT_ENTRY;
}
