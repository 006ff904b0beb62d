/* What the vectorizer decides about one innermost loop before it changes anything:
 *   survey.c    can its instructions and phis run in lanes?
 *   accesses.c  how each load and store is done, and whether they may change places
 *   forms.c     which values become vectors, and of how narrow a type
 *   cost.c      how many lanes, if any
 *   emit.c      builds the main loop; the original does the iterations that are left over
 *
 * A round of the main loop does `width` iterations, one instruction at a time for all of them.
 * Branches become masks. Pointers are never put in vectors. */
#ifndef ASSAY_PASSES_VECTORIZE_PLAN_H
#define ASSAY_PASSES_VECTORIZE_PLAN_H

#include "optimizer/passes/loop/duplicate.h"

enum { REGISTER_BITS = 128, MAX_WIDTH = 64, MAX_ACCESSES = 64, MAX_GROUP = 4 };

typedef enum Role {
    ROLE_UNUSED,
    ROLE_PROGRESSION, /* linear or invariant, so made from its description */
    ROLE_REDUCTION,   /* a header phi that each lane accumulates by itself */
    ROLE_RECURRENCE,  /* a header phi that is the previous iteration's value */
    ROLE_VECTOR,      /* one vector instruction */
    ROLE_LANES,       /* one scalar instruction for each lane */
} Role;

typedef enum Pattern {
    PATTERN_SCATTERED, /* lane by lane */
    PATTERN_UNIFORM,   /* a load from one address */
    PATTERN_FORWARD,
    PATTERN_BACKWARD,
    PATTERN_GROUPED, /* with others it covers each record of `group_size` elements */
} Pattern;

typedef struct Node Node;

typedef struct MemoryAccess {
    Node *node;
    bool is_store;
    Type type;
    int64_t size;
    const Induction *address; /* a progression, or NULL */
    bool has_stride;
    int64_t stride;
    Pattern pattern;
    /* It may not touch memory in the lanes that are masked off, so they go to a spare slot. */
    bool diverted;
    uint32_t group_size;
    uint32_t group_index;
    struct MemoryAccess *group[MAX_GROUP]; /* by ascending address */
    uint32_t position;                     /* of the node at which it happens */
} MemoryAccess;

struct Node {
    Value v;
    uint32_t position; /* in program order */
    Role role;
    bool conditional;
    bool escapes;
    const Induction *progression;
    Node *reduction; /* the phi whose sum passes through here */
    Op combine;      /* of a reduction's phi */
    MemoryAccess *access;
    bool wanted_as_vector;
    bool wanted_as_lanes;
    Type lane;         /* may be narrower than the value; extending it gives the needed bits */
    bool is_signed;    /* how to extend it */
    Type operand_lane; /* TYPE_VOID to take the operands whole */
};

/* Accesses that only a test at run time can tell apart; `first` comes earlier. */
typedef struct Overlap {
    const MemoryAccess *first;
    const MemoryAccess *second;
} Overlap;

typedef struct VectorPlan {
    LoopPass *pass;
    Func *f;
    LoopShape shape;
    FactCache *facts;
    Node *nodes;
    uint32_t node_count;
    IdMap node_index; /* by Value: the position plus one */
    MemoryAccess *accesses;
    uint32_t access_count;
    VEC(Overlap) overlaps;
    uint32_t safe_width; /* the most lanes that the dependences allow */
    uint32_t reload_lag; /* the fewest iterations after which a load reads a store, or 0 */
    uint32_t width;
    bool mirrored;       /* lane 0 is the last iteration, so backward accesses need no shuffle */
    IdList tests;        /* i1 SCEVs that must hold for the main loop to run */
    const char *refusal; /* why not */
} VectorPlan;

/* NULL for a value from outside the loop. */
static inline Node *plan_node(const VectorPlan *plan, Value v)
{
    uint32_t index = idmap_get(&plan->node_index, v);
    return index ? &plan->nodes[index - 1] : NULL;
}

static inline bool plan_refuse(VectorPlan *plan, const char *reason)
{
    plan->refusal = reason;
    return false;
}

static inline bool type_fills_lanes(Type t)
{
    return t == TYPE_I8 || t == TYPE_I16 || t == TYPE_I32 || t == TYPE_I64 ||
           type_is_native_float(t);
}

/* The steps, in order. Each that can fail says why in `refusal`. */
bool plan_survey(VectorPlan *plan);
bool plan_accesses(VectorPlan *plan, Alias *alias);
void plan_forms(VectorPlan *plan);
bool plan_width(VectorPlan *plan);
bool plan_overlap_tests(VectorPlan *plan);
void plan_emit(VectorPlan *plan);

/* The lane type in which a vector node takes operand `index`. */
Type plan_operand_lane(const VectorPlan *plan, const Node *node, uint32_t index);

#endif
