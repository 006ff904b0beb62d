/* Cutpoints, and the code between them. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_SEGMENT_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_SEGMENT_H

#include "smt/validation/lockstep/invariants.h"

typedef VEC(Binding) Bindings;

typedef struct Cutpoint {
    Block blocks[SIDE_COUNT];
    /* What its segment, or a later one, relies on. Each segment that leads here must show it. */
    Bindings bindings;
    IdMap bound; /* by the source's value: the target's */
    VEC(HeldValue) held;
    IdMap passed;   /* by the source's block: other cutpoints at which its segment does not stop */
    bool is_passed; /* by some segment */

    /* For the search. */
    uint64_t proved; /* the digest of its segment when that was proved */
    uint32_t failures;
    bool needs_facts;
    bool has_timed_out;
    bool is_reached;   /* as an end of segments from the entry on */
    IdList successors; /* the source's blocks of those at which its segment can end */
    uint32_t demands;  /* one more than all that they rely on, when it was last planned */
} Cutpoint;

typedef struct Lockstep {
    Body bodies[SIDE_COUNT];
    Alignment alignment;
    Cutpoint **cutpoints[SIDE_COUNT]; /* by Block */
    Limits *limits;                   /* by the target's phi */
    bool is_frozen;                   /* no binding may be added */
    Arena bindings_arena;

    /* For scopes.h, by the ids of metadata nodes. */
    IdMap scope_partners;
    IdMap domain_mentions; /* in the target */
    IdMap renewed_scopes;  /* of the target, whose partners are declared in a loop */
} Lockstep;

/* A cutpoint that a segment leads to. */
typedef struct SegmentExit {
    Cutpoint *cutpoint;
    bool is_reached[SIDE_COUNT];
    Bindings shown; /* those of its bindings that the segment does not merely pass on */
    IdList ahead;   /* instructions that the source is sure to run after it: see lookahead.c */
} SegmentExit;

/* A set of values, in the order of their arrival. */
typedef struct ValueSet {
    IdList list;
    IdMap has;
} ValueSet;

/* The blocks that a cutpoint reaches before one that it stops at. Several segments may hold one
 * block. */
typedef struct Segment {
    Lockstep *lockstep;
    Cutpoint *start;
    Arena *arena;
    ValueSet blocks[SIDE_COUNT];
    VEC(SegmentExit) exits;
    ValueSet live[SIDE_COUNT];   /* what it uses as that was at its start */
    ValueSet inputs[SIDE_COUNT]; /* those, and all that they are computed from by pure operations */
    IdMap guesses;               /* by the source's input: the target's value */
} Segment;

/* Returns whether it is new. */
bool value_set_add(ValueSet *set, Value v);

static inline bool value_set_has(const ValueSet *set, Value v)
{
    return idmap_get(&set->has, v);
}

static inline bool segment_is_first(const Segment *s)
{
    return s->start->blocks[SOURCE] == ENTRY_BLOCK;
}

static inline Limits limits_of(const Lockstep *lockstep, Value target)
{
    return value_op(lockstep->bodies[TARGET].f, target) == OP_PHI ? lockstep->limits[target]
                                                                  : (Limits){0};
}

/* segment.c */

/* Only its blocks and exits. */
Segment segment_walk(Lockstep *lockstep, Cutpoint *start, Arena *arena);
/* All but the guesses. Binds at `start` what the segment passes on. */
Segment segment_new(Lockstep *lockstep, Cutpoint *start, Arena *arena);
/* It is computed in the segment, perhaps again. */
bool segment_defines(const Segment *s, Side side, Value v);
/* False if the source's value is bound to another already, or nothing more may be bound. */
bool segment_bind(Segment *s, Binding binding);

/* Zeroed unless the start says that memory holds the target's `v`. */
HeldValue segment_held_value(const Segment *s, Value v);
/* Has the start say so, if it may. */
void segment_hold(Segment *s, HeldValue held);

/* lookahead.c */

/* The fingerprints of the loads and divisions that only the target's segment has. */
IdMap hoisted_prints(const Segment *s);
/* Those of the source from `start` on that have one of them, each after what it is computed from.
 */
IdList look_ahead(Segment *s, Block start, const IdMap *hoisted);

/* partners.c */

void guess_partners(Segment *s);
/* For a value of the source that is available at the start. NO_VALUE if there is none. */
Value guessed_partner(const Segment *s, Value v);

/* progress.c */

/* Its natural loop, or one around that, may not run for ever without an effect. */
bool loop_must_progress(const Body *body, LoopId loop);
/* A loop of the target with cutpoints, which must progress although the source's run beside it need
 * not; or NO_LOOP. */
LoopId find_unjustified_progress(Lockstep *lockstep);
/* The target's attributes say more about its cycles than that can justify. */
bool has_unjustified_cycle(const Lockstep *lockstep);

#endif
