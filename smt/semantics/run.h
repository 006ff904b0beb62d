/* The state of one side's symbolic execution, and what it has recorded. */
#ifndef ASSAY_SMT_SEMANTICS_RUN_H
#define ASSAY_SMT_SEMANTICS_RUN_H

#include "smt/semantics/memory.h"
#include "smt/semantics/operation.h"
#include "smt/semantics/path.h"
#include "smt/semantics/program.h"

enum { EPOCH_BITS = 16 };

typedef struct State {
    const Path *path; /* NULL once control has stopped */
    const Memory *memory;
    Term epoch;     /* how many events there have been */
    Term last_loop; /* names the paired loop that was entered last */
} State;

/* Control on its way into a block, with the values for its phis; or out of a function. */
typedef struct Arrival {
    State state;
    Lanes *values;
    struct Arrival *next;
} Arrival;

typedef struct SymbolicEvent {
    State state; /* before it */
    uint64_t signature;
    Lanes arguments;
    IdList asserted;    /* attribute bits; the target may assert no more than the source */
    IdList listed;      /* likewise, hashes of the other attributes */
    const Region *sees; /* or NULL */
    uint32_t line;
    Scope scope;
    /* For a counterexample. */
    const Func *f;
    Value value;
    Lanes result;
    Term returns;
    Term throws; /* or NO_TERM */
} SymbolicEvent;

typedef VEC(SymbolicEvent) SymbolicEvents;

typedef struct Access {
    const Path *path;
    MemoryLocation cell;
    Piece piece;
    bool writes;
    Scope scope;
    Lane stored; /* by a store of one scalar */
} Access;

/* A scalar that an instruction gave. */
typedef struct Computed {
    Lane lane;
    Scope scope;
    uint32_t line;
    const Path *path;
} Computed;

typedef struct Simulation Simulation;

typedef struct SymbolicRun {
    Chooser chooser; /* first, so that its callback can find the rest */
    Simulation *simulation;
    World *w;
    Terms *t;
    Arena *arena;
    Side side;
    Program *program;
    State state;
    const Func *function; /* and the line, of the instruction that is being run */
    uint32_t line;
    Frame *frame; /* and its instruction that is being run */
    Value instruction;
    uint32_t visits;
    VEC(struct AnnotatedAccess) annotated; /* see aliasing.h */
    VEC(const struct TypeTag *) tags;
    IdMap tag_index;
    uint64_t steps;
    SymbolicEvents events;
    SymbolicEvents queries;     /* the calls that are no events */
    SymbolicEvents entries;     /* the calls that are seen through */
    VEC(const Memory *) writes; /* those of the program's own instructions */
    VEC(const Memory *) call_writes;
    VEC(Access) accesses;
    VEC(Computed) computed;
    Term beyond_bound;       /* some loop went on past the simulation's bound */
    Region *written;         /* if not NULL, gains each object that is written */
    const LoopSite *peeking; /* runs ahead in this loop only to learn what would be undefined */
    Scope scope;             /* the innermost loop that control is in */
    IdList entered;          /* the scopes that it is or has been in */
    IdMap avoided; /* by a condition that would have been undefined: the path on which it would */
    IdMap choice_counts; /* by subject */
    uint32_t choice_count;
    Lanes result; /* with `state`, when the run is over */
} SymbolicRun;

#endif
