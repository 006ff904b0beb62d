/* Induction variables and trip counts.
 *
 * An integer of at most 64 bits, or a pointer, is described as a function of i = 0, 1, ..., the
 * number of back edges that its innermost loop has taken since it was entered. Arithmetic wraps.
 * A description holds in every execution in which the value is neither poison nor undef.
 *
 * Values and trip counts are analysed on demand, in time linear in what they depend on within
 * their loop. Irreducible loops have no descriptions, and neither have those that come after some
 * thousands of others, which bounds the memory. */
#ifndef ASSAY_ANALYSIS_INDUCTION_H
#define ASSAY_ANALYSIS_INDUCTION_H

#include "optimizer/analysis/facts.h"
#include "optimizer/analysis/loops.h"
#include "optimizer/analysis/scev.h"

typedef enum InductionClass {
    INDUCTION_INVARIANT,  /* start */
    INDUCTION_LINEAR,     /* start + step * i */
    INDUCTION_NARROW,     /* the linear `rest`, extended by `op` */
    INDUCTION_POLYNOMIAL, /* start + step * i + growth * i * (i - 1) / 2 */
    INDUCTION_GEOMETRIC,  /* start, `op` (mul, sdiv or udiv) by step i times over, plus offset */
    INDUCTION_WRAP,       /* start, then what `rest` was one iteration earlier */
    INDUCTION_PERIODIC,   /* start, then the starts along `rest`, and round again */
} InductionClass;

enum { MAX_INDUCTION_CHAIN = 32 };

/* Interned: equal descriptions are one pointer. NULL stands for "none". */
typedef struct Induction {
    InductionClass kind;
    Type type;
    Op op;
    Scev start;
    Scev step;
    Scev growth;
    Scev offset;
    uint32_t length; /* of the chain through `rest`, this link included: a period */
    const struct Induction *rest;
} Induction;

static inline bool induction_is_affine(const Induction *x)
{
    return x->kind == INDUCTION_INVARIANT || x->kind == INDUCTION_LINEAR;
}

/* How often one exit's test lets the loop go on, as an unsigned number. So a loop that tests first
 * runs its body `count` times, and one that tests last `count` + 1 times. */
typedef struct TripCount {
    Scev count;       /* NO_SCEV if unknown */
    Scev entry_test;  /* an i1, or NO_SCEV for true; when it is false the count is 0 */
    Scev finite_test; /* likewise; when it is false nothing is known */
    bool exact;       /* no other edge leaves the loop; otherwise it is an upper bound */
    bool whole_test;  /* nothing else decides the branch in `exiting` */
    Block exiting;    /* where the test is; it dominates every back edge */
    uint64_t most;    /* a bound that needs neither test; UINT64_MAX if there is none */
} TripCount;

typedef struct Inductions Inductions;

/* Everything lives in `arena`. Answers about a loop hold as long as its blocks, the branches that
 * lead to it and the values that it uses stay. */
Inductions *inductions_new(const Func *f, const Dominators *dom, const Loops *loops, Arena *arena);
Scevs *inductions_scevs(Inductions *inductions);

/* `v` is defined outside `loop`, or in it; in an inner loop it has no description. */
const Induction *induction_of(Inductions *inductions, LoopId loop, Value v);
/* The description of `v` extended to 64 bits. It is linear only if `v` does not wrap. */
const Induction *induction_extended(Inductions *inductions, LoopId loop, Value v, bool is_signed);
/* Invariant if `step` is 0. */
const Induction *induction_linear(Inductions *inductions, Scev start, Scev step);
/* Takes `x` as the description of `v`, a value of `loop`, in what is analysed from now on. */
void induction_assume(Inductions *inductions, LoopId loop, Value v, const Induction *x);
/* The closed form in iteration `i`, an unsigned integer of any width. May be NO_SCEV. */
Scev induction_at(Inductions *inductions, const Induction *x, Scev i);

const TripCount *induction_trip_count(Inductions *inductions, LoopId loop);
/* The count with its entry test folded in, or NO_SCEV if it needs a finiteness test. */
Scev induction_back_edges(Inductions *inductions, LoopId loop);

/* The values that the integer `v` can have in `where`, a block of `loop`. */
Facts induction_range(Inductions *inductions, LoopId loop, Value v, Block where);
/* True if the comparison holds whenever `where`, a block of `loop`, is reached. */
bool induction_proves(Inductions *inductions, LoopId loop, Block where, Predicate predicate,
                      Value x, Value y);

/* The same about two SCEVs, on entry to `loop`. */
bool induction_proves_on_entry(Inductions *inductions, LoopId loop, Predicate predicate, Scev x,
                               Scev y);

/* The branches that lead to `loop` contradict each other. */
bool induction_never_entered(Inductions *inductions, LoopId loop);

/* Appends every loop of `f` with its trip count, descriptions and ranges. */
void induction_print(Text *out, const Func *f);

/* The position in `blocks` of the next block after `position` that no inner loop holds. */
static inline uint32_t loop_next_own(const Loops *loops, LoopId loop, uint32_t position)
{
    const Loop *info = &loops->items[loop];
    for (position++; position < info->block_count;) {
        LoopId inner = loops->innermost[info->blocks[position]];
        if (inner == loop)
            break;
        position += loops->items[inner].block_count;
    }
    return position;
}

#define EACH_OWN_BLOCK(b, loops, loop) \
    for (Block b##_at = 0, b; b##_at < (loops)->items[loop].block_count && \
                              (b = (loops)->items[loop].blocks[b##_at], true); \
         b##_at = loop_next_own(loops, loop, b##_at))

/* With the blocks of inner loops. */
#define EACH_LOOP_BLOCK(b, loops, loop) \
    for (Block b##_at = 0, b; b##_at < (loops)->items[loop].block_count && \
                              (b = (loops)->items[loop].blocks[b##_at], true); \
         b##_at++)

#endif
