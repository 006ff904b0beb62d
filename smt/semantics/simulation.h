/* Symbolic execution. A simulation runs the target and then the source on the same unknown input,
 * each along all of its paths at once, and ends with a list of proof obligations that together
 * imply refinement.
 *
 * What the source must not do to stay defined becomes an assumption, and what the target must not
 * do becomes an obligation. Calls are events, numbered in order. An event's result and its effect
 * on memory are unknown functions of its number, the same for both sides, and events of equal
 * number must match. */
#ifndef ASSAY_SMT_SEMANTICS_SIMULATION_H
#define ASSAY_SMT_SEMANTICS_SIMULATION_H

#include "optimizer/ir/text/print.h"
#include "smt/semantics/comparison.h"
#include "smt/semantics/run.h"

/* Memory as a call that only reads was given it. */
typedef struct MemoryVersion {
    const Memory *memory;
    Term epoch;
    Term version;
} MemoryVersion;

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
    Scope scope;                  /* the loop that it concerns */
    struct CarriedScalar *scalar; /* if the obligation is a guess about this state of that loop */
    Term easier;                  /* implies `holds`, and is tried first; or NO_TERM */
    bool is_shallow;              /* a candidate lemma that is not worth following through memory */
    bool is_swept;                /* one of sweep.h */
} Obligation;

typedef enum Choosing {
    /* The source repeats the target's choice about the same thing. If that fails nothing follows.
     */
    CHOOSE_LIKE_TARGET,
    /* The same, but only where that is plain from the terms. */
    CHOOSE_LIKE_TARGET_IN_LOOPS,
    CHOOSE_ANY, /* the source's choices are left for the solver to quantify */
} Choosing;

/* What the source sees where it uses a value twice that may be undef. */
typedef enum Rereading {
    REREAD_SAME,     /* unless the target has the very same operation */
    REREAD_FORWARD,  /* the target's reads, from the first operand to the last */
    REREAD_BACKWARD, /* or from the last to the first */
    REREADING_COUNT
} Rereading;

/* A write without a tag erases the type of memory, so that conflicting tags may meet there. */
typedef struct Retyping {
    bool by_write;       /* to anything but a contained local */
    bool locals_in_loop; /* by such a write, or a new lifetime */
    bool others_in_loop; /* by such a write, or a call that is not seen through */
} Retyping;

struct Simulation {
    World *w;
    Program *programs;
    Dialect dialect;
    Choosing choosing;
    Rereading rereading;
    uint32_t bound; /* on the iterations of a loop that is unrolled */
    double deadline;
    bool has_undef_arguments;
    /* Runs a loop that control has reached. If it is NULL or declines, the loop is unrolled. */
    bool (*run_loop)(void *user, SymbolicRun *run, LoopSite *site);
    void *user;
    bool skips_outcome;  /* no obligations are made about calls or the return */
    struct Sweep *sweep; /* or NULL */

    Arena arena;
    Paths paths;
    Memories memories;
    Lanes *arguments;
    struct UndefState *undef; /* see undef.h; NULL until there is any */
    bool target_shows_undef;  /* known under CHOOSE_ANY: see undef_is_observable */
    SymbolicRun runs[SIDE_COUNT];
    VEC(Assumption) assumptions;
    IdMap assumed; /* by guard and condition */
    VEC(Obligation) obligations;
    VEC(struct Choice) choices; /* the target's */
    VEC(MemoryVersion) versions;
    VEC(struct PastScan) scans;
    IdMap loaded; /* the terms that loads gave, as Side plus one */
    IdMap loaded_by_both;
    const Memory *entry_memory;
    bool is_cautious;    /* an obligation forbids what is only too hard to encode */
    bool notes_accesses; /* see aliasing.h */
    Retyping retyping;   /* of the source */
    uint32_t aliasing_assumptions;
    bool is_approximate;
    bool is_exhausted; /* of time or steps */
};

/* Set the fields above `arena` first. False if there is trouble (see World) or it is exhausted. */
bool simulation_run(Simulation *simulation);
void simulation_free(Simulation *simulation);
/* That one scalar of an argument is undef. */
Term simulation_argument_is_undef(const Simulation *simulation, uint32_t index, uint32_t lane);
void simulation_assume(Simulation *simulation, const Path *path, Term holds);
void simulation_require(Simulation *simulation, Obligation obligation);
/* Completes `obligation`, and makes it. */
void simulation_require_memory(Simulation *simulation, Obligation obligation,
                               const MemoryPair *pair);
/* Given that `target` is reached: `source` is too, after the same events and loops. */
Term states_are_abreast(Terms *t, State source, State target);

#endif
