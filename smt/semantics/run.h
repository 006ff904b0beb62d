/* Symbolic execution. A simulation runs the target and then the source on the same unknown input,
 * each along all of its paths at once, and ends with a list of claims that together imply
 * refinement.
 *
 * What the source must not do to stay defined becomes an assumption, and what the target must not
 * do becomes an obligation. Calls are events, numbered in order. An event's result and its effect
 * on memory are unknown functions of its number, the same for both sides, and it is claimed that
 * events of equal number match. */
#ifndef ASSAY_SMT_SEMANTICS_RUN_H
#define ASSAY_SMT_SEMANTICS_RUN_H

#include "optimizer/ir/text/print.h"
#include "smt/semantics/comparison.h"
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

typedef struct Action {
    State state; /* before it */
    uint64_t signature;
    Lanes arguments;
    IdList promises;    /* attribute bits; the target may make no more than the source */
    const Region *sees; /* or NULL */
    uint32_t line;
    Scope scope;
    /* For a counterexample. */
    const Func *f;
    Value value;
    Lanes result;
    Term returns;
} Action;

typedef struct Access {
    const Path *path;
    MemoryLocation cell;
    Piece piece;
    bool writes;
} Access;

/* Memory as a call that only reads was given it. */
typedef struct View {
    const Memory *memory;
    Term epoch;
    Term version;
} View;

/* A scalar that an instruction gave. */
typedef struct Computed {
    Lane lane;
    Scope scope;
    uint32_t line;
} Computed;

typedef struct Assumption {
    Term guard;
    Term holds;
} Assumption;

#define ALL_ASSUMPTIONS UINT32_MAX

typedef struct Obligation {
    const Path *path;
    Term holds;
    uint32_t assumption_count; /* it may rest on so many of the first */
    const char *failure;       /* what it means if it does not hold; NULL for a candidate lemma */
    uint32_t line;
    Scope scope;       /* the loop that it concerns */
    struct Slot *slot; /* if the obligation is a guess about this state of that loop */
    Term easier;       /* implies `holds`, and is tried first; or NO_TERM */
    bool is_shallow;   /* a candidate lemma that is not worth following through memory */
} Obligation;

typedef enum Choosing {
    /* The source repeats the target's choice about the same thing. If that fails nothing follows.
     */
    CHOOSE_LIKE_TARGET,
    /* The same, but a NaN's bits are an unknown function of the operation, on both sides. */
    CHOOSE_LIKE_TARGET_IN_LOOPS,
    CHOOSE_ANY, /* the source's choices are left for the solver to quantify */
} Choosing;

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
    uint32_t line;
    uint64_t steps;
    VEC(Action) actions;
    VEC(Action) queries; /* the calls that are no events */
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

struct Simulation {
    World *w;
    Program *programs;
    Dialect dialect;
    Choosing choosing;
    uint32_t bound; /* on the iterations of a loop that is unrolled */
    double deadline;
    bool knows_callers; /* see ValidateOptions */
    /* Runs a loop that control has reached. If it is NULL or declines, the loop is unrolled. */
    bool (*run_loop)(void *user, SymbolicRun *run, LoopSite *site);
    void *user;
    bool skips_outcome;  /* no obligations are made about calls or the return */
    struct Sweep *sweep; /* or NULL */

    Arena arena;
    Paths paths;
    Memories memories;
    Lanes *arguments;
    SymbolicRun runs[SIDE_COUNT];
    VEC(Assumption) assumptions;
    IdMap assumed; /* by guard and condition */
    VEC(Obligation) obligations;
    VEC(struct Choice) choices; /* the target's */
    VEC(View) views;
    IdMap loaded; /* the terms that loads gave, as Side plus one */
    IdMap loaded_by_both;
    bool is_approximate;
    bool is_exhausted; /* of time or steps */
};

/* Set the fields above `arena` first. False if there is trouble (see World) or it is exhausted. */
bool simulation_run(Simulation *simulation);
void simulation_free(Simulation *simulation);
void simulation_assume(Simulation *simulation, const Path *path, Term holds);
void simulation_require(Simulation *simulation, Obligation obligation);
/* Completes `obligation`, and makes it. */
void simulation_require_memory(Simulation *simulation, Obligation obligation,
                               const MemoryPair *pair);
/* Given that `target` is reached: `source` is too, after the same events and loops. */
Term states_are_abreast(Terms *t, State source, State target);

/* control.c */

/* Leaves the state and the result of the function's return in `run`. */
Lanes run_frame(SymbolicRun *run, Frame *frame, const Lanes *arguments);
void run_return(SymbolicRun *run, Frame *frame, Lanes result);
/* The blocks at positions `begin` up to `end` of a loop, and the loops within them. */
void run_blocks(SymbolicRun *run, Frame *frame, LoopId loop, uint32_t begin, uint32_t end);
/* Runs up to `bound` iterations, and more while their number is certain. */
void run_unrolled(SymbolicRun *run, LoopSite *site, uint32_t bound);
/* Takes all from `list` and joins them. The path is NULL if there were none. */
Arrival arrivals_join(SymbolicRun *run, Arrival **list, uint32_t value_count);
void arrivals_add(SymbolicRun *run, Arrival **list, State state, Lanes *values);

/* values.c */

Lanes run_constant(SymbolicRun *run, const Func *f, Value v);
Lanes run_value(SymbolicRun *run, Frame *frame, Value v);
/* Computes an instruction that is neither a phi nor a terminator. */
Lanes run_instruction(SymbolicRun *run, Frame *frame, Value v);
/* The operation that a vector reduction repeats. */
Op reduced_op(Op op);
/* Behaviour is undefined here if `condition` holds. */
void run_undefined_if(SymbolicRun *run, Term condition, const char *failure);
/* The lane's bits, with a new choice for those that are undef. */
Term run_resolve(SymbolicRun *run, Lane lane);
Lane run_operation(SymbolicRun *run, Operation operation, const Lane *operands, uint32_t count,
                   Lane *second);
/* Lanes of `type` whose every part is an unknown function, called `name`, of `inputs`. */
Lanes run_unknown(SymbolicRun *run, const Module *m, Type type, uint64_t name, const Term *inputs,
                  uint32_t input_count, uint32_t object_bits);

/* choices.c */

/* A variable that may differ in each iteration of the run's current scope. */
Term run_variable(SymbolicRun *run, uint64_t name, uint32_t width);
bool run_has_entered(const SymbolicRun *run, Scope scope);
Term run_choose(Chooser *chooser, Term subject, uint32_t width);

/* access.c */

Lanes run_access(SymbolicRun *run, Frame *frame, Value v);
void run_write(SymbolicRun *run, Memory step);
void run_check_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes);
void run_bulk(SymbolicRun *run, Op op, Lane to, Lane from, Lane length);
void run_start_local(SymbolicRun *run, const Local *local);
void run_set_alive(SymbolicRun *run, Term object, Term alive);

/* calls.c */

Lanes run_call(SymbolicRun *run, Frame *frame, Value v);
/* An event that is no call: a volatile access, a trap or a side exit. */
Lanes run_event(SymbolicRun *run, Frame *frame, Value v, Type result, const Region *sees);
Lanes run_apply_attrs(SymbolicRun *run, Lanes value, const Attrs *attrs);

#endif
