/* What is known about an integer: its known bits, and its range read as unsigned and as signed.
 * Facts hold whenever the value is not poison, and for every choice of its undef bits. They cover
 * scalar integers of up to 64 bits (type_is_word); ask about nothing else. */
#ifndef ASSAY_ANALYSIS_FACTS_H
#define ASSAY_ANALYSIS_FACTS_H

#include "optimizer/ir/constant.h"

/* Both ends of a range are included, and neither range wraps. The three views are kept as sharp
 * as each other allows. `zeros` and `ones` are clear above the width. */
typedef struct Facts {
    uint64_t zeros;
    uint64_t ones;
    uint64_t unsigned_min;
    uint64_t unsigned_max;
    int64_t signed_min;
    int64_t signed_max;
} Facts;

typedef enum Truth { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE } Truth;

Facts facts_unknown(uint32_t width);
Facts facts_constant(uint64_t bits, uint32_t width);
/* True of a value of which either is true. */
Facts facts_union(Facts a, Facts b);
/* True of a value of which both are true. If there is none, the result is arbitrary. */
Facts facts_intersect(Facts a, Facts b, uint32_t width);
/* `a`, given that `a predicate b` holds. */
Facts facts_given(Facts a, Predicate predicate, Facts b, uint32_t width);
Truth facts_compare(Predicate predicate, Facts a, Facts b);

static inline bool facts_are_constant(Facts facts)
{
    return facts.unsigned_min == facts.unsigned_max;
}

/* Looks a few instructions deep from `v`, in bounded time, and needs no other analysis. */
Facts value_facts(const Func *f, Value v);

/* These two take a value of any type, and also look only a few instructions deep.
 * No bit of it is undef, so that all its uses see one value. It may be poison. */
bool value_is_never_undef(const Func *f, Value v);
/* Neither undef nor poison. */
bool value_is_well_defined(const Func *f, Value v);

#endif
