/* What is known of one side before it runs: the calls that are seen through, each as a frame of
 * its own, and the loops and locals of all those frames. */
#ifndef ASSAY_SMT_SEMANTICS_PROGRAM_H
#define ASSAY_SMT_SEMANTICS_PROGRAM_H

#include "optimizer/analysis/loops.h"
#include "smt/semantics/callees.h"

typedef struct Frame Frame;

/* An alloca, or the copy that a byval parameter points to. */
typedef struct Local {
    Frame *frame;
    Value value;
    Type type;
    bool has_size;
    bool is_contained; /* see OBJECT_CONTAINED */
    bool is_lent;      /* to an event that promises not to capture it */
    bool starts_dead;  /* until a lifetime marker */
    uint64_t size;
    uint64_t align;
    uint32_t unit; /* the size of its smallest access */
    uint32_t use_count;
    Term object;
} Local;

/* One symbolic execution of a frame, or of a loop's body. */
typedef struct Visit {
    uint32_t number;
    Scope scope;
} Visit;

typedef struct LoopSite {
    Frame *frame;
    LoopId id;
    uint32_t index; /* in Program.loops */
    struct LoopSite *parent;
    IdList escaping;    /* the values that are defined inside and used outside */
    bool has_calls;     /* or other events */
    bool must_progress; /* it ends, or keeps having effects */
    bool must_end;
    struct LoopExit *exits; /* of the current run */
    Visit visit;
} LoopSite;

struct Frame {
    const Func *f;
    Frame *parent;
    uint32_t index;
    uint32_t depth;
    AttrBits bits; /* of its function and its call */
    const Dominators *dom;
    const Loops *loops;
    LoopSite *site;             /* the loop around the call, if any */
    LoopSite **sites;           /* by LoopId */
    Frame **callees;            /* by Value */
    const AttrList **contracts; /* by Value, for a call: see callee_contract */
    Local **locals;             /* by Value */
    bool *stays_private;  /* by Value, for a call that allocates: nothing else learns the address */
    uint32_t *allocation; /* by Value: counts the program's allocating calls, from 1 */
    const struct LibraryModel **models; /* by Value: see models.h */
    Term *elided; /* by Value: the local that stands for its block; see allocation.h */

    Value call;          /* in the parent */
    IdList declarations; /* of alias scopes */

    /* Of the current run. */
    Visit visit;
    struct Arrival **landing; /* by Block: the exceptions on their way to its landingpad */
    Lanes *values;
    struct Arrival **waiting; /* by Block */
    struct Arrival *returns;
};

typedef struct Program {
    Frame *root;
    VEC(Frame *) frames;
    VEC(LoopSite *) loops; /* outer before inner, earlier before later */
    VEC(Local *) locals;
    VEC(const Symbol *) opaque; /* the defined callee of each call that is not seen through */
    VEC(Local *) blocks;        /* stand-ins for the calls that return new memory */
    uint32_t allocation_count;
    uint32_t size;
    bool may_throw;
    bool has_landing_pads;
    bool orders_pointers; /* compares some other than for equality */
} Program;

/* Sees through the calls that one side has more of than the other, or through all that it can. */
void programs_build(World *w, bool inline_all, Program *programs);
/* Gives each local its object, the same one on both sides where they seem to be the same. */
void programs_pair_locals(World *w, Program *programs);

static inline const Loop *site_loop(const LoopSite *site)
{
    return &site->frame->loops->items[site->id];
}

/* What the validator knows about a function of the C library. */
typedef enum Builtin {
    BUILTIN_NONE,
    BUILTIN_MALLOC,
    BUILTIN_CALLOC,
    BUILTIN_FREE,
    BUILTIN_MEMCPY,
    BUILTIN_MEMMOVE,
    BUILTIN_MEMSET,
    BUILTIN_FFS,
    BUILTIN_OPERATION, /* one of the IR's means the same */
} Builtin;

/* Sets `*op` for BUILTIN_OPERATION. */
Builtin call_builtin(const Func *f, Value call, Op *op);
/* It is not seen through, and its result is `noalias` or from malloc or calloc. */
bool call_allocates(const Frame *frame, Value call);
/* An exception from this call would be undefined behaviour. */
bool call_must_not_throw(const Frame *frame, Value call);

#endif
