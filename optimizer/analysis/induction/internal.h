/* What the files of the induction analysis share:
 *   algebra.c     arithmetic on descriptions, and closed forms
 *   derive.c      the description of an instruction, given those of its operands
 *   classify.c    the walk over strongly connected components, and the header phis
 *   trip_count.c  exit tests
 *   ranges.c      what is known on entry to a loop, and what follows inside it */
#ifndef ASSAY_ANALYSIS_INDUCTION_INTERNAL_H
#define ASSAY_ANALYSIS_INDUCTION_INTERNAL_H

#include "optimizer/analysis/induction.h"

/* A value as it is, and extended to 64 bits either way. Keeping all three is how no-wrap flags
 * are used: the sign extension of `add nsw` is the sum of its operands' sign extensions. An
 * extension that no flag gave is left NULL, and induction_view makes it when it is needed. */
typedef enum View { VIEW_PLAIN, VIEW_SIGNED, VIEW_UNSIGNED, VIEW_COUNT } View;

typedef struct Views {
    const Induction *as[VIEW_COUNT];
} Views;

typedef struct ValueState {
    Views inside;  /* in its innermost loop */
    Views outside; /* as an invariant of the loops that it is not in; found on demand */
    uint32_t visit;
    uint32_t lowest_visit;
} ValueState;

/* `x predicate y` holds on entry. It is never a greater-than. */
typedef struct Condition {
    Predicate predicate;
    Scev x;
    Scev y;
} Condition;

typedef struct LoopState {
    uint32_t own_size; /* instructions outside its inner loops; 0 in a small function */
    bool admitted;
    bool counted;         /* `trip` has been looked for */
    bool extension_wraps; /* some extension is narrow, which the trip count might mend */
    bool mends_extensions;
    bool conditions_known;
    uint32_t leading_conditions;
    uint32_t exit_edges;
    TripCount trip;
    IdList components; /* those classified so far in turn, each followed by NO_VALUE */
    VEC(Condition) conditions;
} LoopState;

typedef struct WalkFrame {
    Value v;
    uint32_t next_operand;
} WalkFrame;

struct Inductions {
    const Func *f;
    const Dominators *dom;
    const Loops *loops;
    Arena *arena;
    Scevs pool;
    VEC(const Induction *) descriptions;
    IdMap description_index;
    VEC(const Induction *) invariants; /* by Scev */
    VEC(ValueState *) values;          /* by Value; NULL until needed */
    IdList sequence; /* by Value: program order within a loop, from 1; 0 until needed */
    VEC(WalkFrame) frames;
    IdList open;       /* visited values whose component is not finished */
    IdMap facts_index; /* into `facts`, plus one */
    VEC(Facts) facts;
    bool exits_counted;
    LoopState *states;      /* by LoopId */
    uint32_t outer_queries; /* how many questions to enclosing loops are open */
};

/* algebra.c. Each gives NULL for NULL, for NO_SCEV, and when the result has no class. */
const Induction *induction_intern(Inductions *inductions, Induction x);
const Induction *induction_invariant(Inductions *inductions, Scev value);
const Induction *induction_wrap(Inductions *inductions, Scev first, const Induction *rest);
const Induction *induction_periodic(Inductions *inductions, const Scev *values, uint32_t count);
const Induction *induction_binary(Inductions *inductions, Op op, const Induction *x,
                                  const Induction *y);
/* Extending a linear value gives a narrow one: it might wrap. */
const Induction *induction_resize(Inductions *inductions, Type to, const Induction *x,
                                  bool is_signed);
/* What `x` is one iteration later. */
const Induction *induction_advance(Inductions *inductions, const Induction *x);

/* derive.c */
ValueState *induction_add_state(Inductions *inductions, Value v);

static inline ValueState *induction_state(Inductions *inductions, Value v)
{
    return v < inductions->values.count && inductions->values.items[v]
               ? inductions->values.items[v]
               : induction_add_state(inductions, v);
}

bool induction_is_outside(const Inductions *inductions, LoopId loop, Value v);
/* What is known so far: it starts no analysis. */
Views induction_views(Inductions *inductions, LoopId loop, Value v);
Views induction_derive(Inductions *inductions, LoopId loop, Value v);
const Induction *induction_view(Inductions *inductions, LoopId loop, Views views, View view);
/* Keeps the views in which both agree. */
Views induction_merge(Views a, Views b);

/* classify.c */
/* The loop is reducible, and was asked about before the analysis outgrew its bound. */
bool induction_admits(Inductions *inductions, LoopId loop);
/* Classifies `v` and all that it depends on, without asking for the trip count. */
Views induction_classify(Inductions *inductions, LoopId loop, Value v);

/* ranges.c */
/* The i1 `v` equals `truth` only if its first operand and `*second` both do. */
bool condition_needs_both(const Func *f, Value v, bool truth, Value *second);
/* Truncating to `narrow` and extending by `op` gives `x` back. */
bool induction_fits(Inductions *inductions, LoopId loop, Scev x, Type narrow, Op op);
Facts induction_entry_facts(Inductions *inductions, LoopId loop, Scev x);
/* The linear `x` does not wrap in any iteration. */
bool induction_never_wraps(Inductions *inductions, LoopId loop, const Induction *x, bool is_signed);

#endif
