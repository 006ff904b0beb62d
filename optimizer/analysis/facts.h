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

/* An integer operation, compare, select, trunc or extension, as far as facts can follow it. */
typedef struct FactsOperation {
    Op op;
    Flags flags;
    Predicate predicate;
    uint32_t width;
    uint32_t operand_width; /* of the first operand */
    Facts operands[3];
} FactsOperation;

/* Completes each view of `facts` from the others. */
Facts facts_sharpen(Facts facts, uint32_t width);
/* Unknown for an operation that facts do not follow. */
Facts facts_of_operation(const FactsOperation *operation);
/* The operation, with its flags, is neither undefined nor poison unless an operand is poison. */
bool facts_rule_out_poison(const FactsOperation *operation);

static inline bool facts_are_constant(Facts facts)
{
    return facts.unsigned_min == facts.unsigned_max;
}

/* Looks a few instructions deep from `v`, in bounded time, and needs no other analysis. */
Facts value_facts(const Func *f, Value v);

/* Remembers facts, so that asking about every value takes linear time and sees further. Set the
 * first two fields and zero the rest. */
typedef struct FactCache {
    const Func *f;
    Arena *arena;                  /* NULL remembers nothing */
    bool skips_phis;               /* in an unfinished function, where a phi may yet gain inputs */
    struct Conditions *conditions; /* if not NULL, what they have learnt is added to each answer */
    IdList slots;                  /* by Value: an index into `known`, or 0 */
    VEC(Facts) known;
    IdList pending;
} FactCache;

Facts facts_get(FactCache *cache, Value v);
/* From the facts of its operands, whatever is remembered about `v` itself. */
Facts facts_derive(FactCache *cache, Value v);
void facts_set(FactCache *cache, Value v, Facts facts);
/* Call before replacing `v`: what its users were known by may have rested on its flags. */
void facts_forget_users(FactCache *cache, Value v);

/* These two take a value of any type, and also look only a few instructions deep.
 * No bit of it is undef, so that all its uses see one value. It may be poison. */
bool value_is_never_undef(const Func *f, Value v);
/* Neither undef nor poison. */
bool value_is_well_defined(const Func *f, Value v);

#endif
