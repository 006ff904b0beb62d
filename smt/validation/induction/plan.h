/* What the parts of a proof by induction share. */
#ifndef ASSAY_SMT_VALIDATION_INDUCTION_PLAN_H
#define ASSAY_SMT_VALIDATION_INDUCTION_PLAN_H

#include "smt/semantics/samples.h"
#include "smt/semantics/sweep.h"

/* A loop's state on the way in, at the start of any iteration, and at the start of the next. */
typedef enum Moment { AT_ENTRY, AT_HEADER, AT_LATCH, MOMENT_COUNT } Moment;

/* Which objects a pointer may have in the course of a loop. */
typedef enum Reach { REACH_FIRST, REACH_STORED, REACH_ANY } Reach;

enum { COLOUR_COUNT = 6 };

/* Guesses and facts are written in the variables of the survey; see snapshot_translate. */
typedef struct Guess {
    Term number;
    Term poison;
    const struct CarriedScalar
        *copied; /* the target's scalar whose value and object it takes, or NULL */
} Guess;

/* One scalar that a loop carries: a lane of a value, or a cell of the source's memory that the
 * target may keep in a phi. */
typedef struct CarriedScalar {
    Side side;
    Value value; /* NO_VALUE for a cell */
    uint32_t lane;
    MemoryLocation cell;
    Type type;
    bool is_patchy;    /* a cell whose bytes may differ in being poison, or be those of a pointer */
    bool is_constant;  /* each iteration passes it on untouched */
    bool starts_open;  /* as undef or poison */
    bool may_be_undef; /* its variable stands for a set: see undef.h */
    Reach reach;

    /* Variables. A pointer's number is its offset in its object, and `start` is the first. */
    Term number;
    Term poison;
    Term start;
    Term start_poison;

    Lane actual[MOMENT_COUNT];   /* in the current simulation */
    Lanes bytes;                 /* of a cell, as last read */
    Term surveyed[MOMENT_COUNT]; /* its numbers */
    Term object;                 /* at the header, in the survey */
    Term step;                   /* what each iteration adds, or NO_TERM */
    uint64_t colours[COLOUR_COUNT];
    VEC(Guess) guesses; /* best first; past the last, it is an unknown of its own */
    uint32_t guess;
} CarriedScalar;

typedef VEC(CarriedScalar *) CarriedScalars;

/* A candidate for a loop's invariant. */
typedef struct CandidateFact {
    Term holds;
    Term in_source; /* if it says that these two are equal; else NO_TERM */
    Term in_target;
    bool is_refuted;
    uint32_t assumption; /* its position in the current simulation, plus one */
} CandidateFact;

/* How the source keeps pace with the target. */
typedef struct Schedule {
    uint32_t cut;    /* its iterations start at this position among the loop's blocks */
    uint32_t peeled; /* how many it runs first */
    uint32_t stride; /* how many for each of the target's; 0 if it is unrolled instead */
} Schedule;

/* Where a loop lies in a run's lists. */
typedef struct Extent {
    uint32_t entered;
    uint32_t first_access, end_access;
    uint32_t first_computed, end_computed;
} Extent;

/* A loop of the target with its partner, or one visit to a loop of the source that has none. */
typedef struct LoopPair {
    Scope scope;
    Scope parent;
    LoopSite *sites[SIDE_COUNT];
    Schedule schedule;
    VEC(Schedule) alternatives; /* the next is the last */
    bool has_alternatives;      /* they have been listed */
    bool is_surveyed;
    bool is_deep; /* counters are expressed by `counter`, and facts are sought */
    Region written;
    Term counter;                       /* of iterations */
    CarriedScalars scalars[SIDE_COUNT]; /* values first */
    uint32_t value_scalar_count;        /* of the source */
    VEC(CandidateFact) facts;
    VEC(Lane) surveyed[SIDE_COUNT]; /* what the loop computes, outside any loops within it */
    IdList earlier;                 /* the scopes that the survey had entered before it */

    /* Of the current simulation. */
    bool is_reached[SIDE_COUNT];
    State states[MOMENT_COUNT]; /* of the target, if there is one */
    Extent extents[SIDE_COUNT];
} LoopPair;

typedef enum Phase { PHASE_SURVEY, PHASE_FACTS, PHASE_PROOF } Phase;

typedef struct Induction {
    World *w;
    Terms *t;
    Arena *arena;
    Prover *prover;
    VEC(LoopPair *) pairs; /* by scope, less one */
    LoopPair **of_target;  /* by LoopSite.index */
    IdMap lone;            /* scopes, by the source's site, the scope around it and the visit */

    /* Of the current simulation. */
    Simulation simulation;
    Phase phase;
    bool is_spoiled; /* it went by a part of the plan that has since proved wrong */
    IdMap meanings;  /* of the variables of the loops that have been entered */
    IdMap visits;
    Scope first_deepened; /* since it began; or 0 */
    uint32_t checked;     /* obligations */
    Answer failure;       /* to the obligation after those, if it did not hold */
} Induction;

static inline LoopPair *pair_of(const Induction *in, Scope scope)
{
    return scope ? in->pairs.items[scope - 1] : NULL;
}

static inline const Guess *scalar_guess(const Induction *in, const CarriedScalar *scalar)
{
    return in->phase != PHASE_SURVEY && scalar->guess < scalar->guesses.count
               ? &scalar->guesses.items[scalar->guess]
               : NULL;
}

/* induction.c */

/* Checks the new obligations that carry the induction, and stops the simulation if one fails. */
void check_steps_so_far(Induction *in);

/* pairing.c */

void pair_loops(Induction *in, Program *programs);
LoopPair *pair_add(Induction *in, LoopSite *source, LoopSite *target, Scope parent);
bool site_has_inner_loop(const Program *program, const LoopSite *site);

/* schedules.c */

Schedule first_schedule(const LoopSite *source, const LoopSite *target);
/* After a survey. True if it changed the pair's schedule. */
bool list_schedules(Induction *in, LoopPair *pair);

/* stepping.c */

/* For Simulation.run_loop. */
bool run_paired_loop(void *induction, SymbolicRun *run, LoopSite *site);

/* scalars.c */

/* The state of one loop at one moment. */
typedef struct Snapshot {
    Induction *in;
    LoopPair *pair;
    SymbolicRun *run;
    Moment moment;
    const Memory *memories[SIDE_COUNT];
    IdMap values;
} Snapshot;

CarriedScalar *scalar_new(Induction *in, const LoopPair *pair, CarriedScalar description);
Term lane_number(World *w, Lane lane);
Snapshot snapshot_new(Induction *in, LoopPair *pair, SymbolicRun *run, Moment moment);
/* `x` with the state in place of the loop's variables. NO_TERM if it depends on anything else that
 * may change while the loop runs. */
Term snapshot_translate(Snapshot *snapshot, Term x);
/* Adds the scalars of one side, the target's first. AT_HEADER it makes their `actual` values; at
 * the other moments it reads them, and requires under `path` that they are as guessed. */
void snapshot_add_scalars(Snapshot *snapshot, Side side, const Path *path);
/* The scalar has no guess, and what was taken of it has failed. False if nothing weaker is left. */
bool scalar_weaken(CarriedScalar *scalar, const Obligation *failed);
/* The source's cells that are in use. */
CarriedScalars cells_in_use(const Induction *in, const LoopPair *pair);
MemoryLocation cell_now(Snapshot *snapshot, const CarriedScalar *scalar);
Lanes cell_bytes(SymbolicRun *run, const LoopPair *pair, const CarriedScalar *scalar);

/* survey.c */

/* After a simulation in PHASE_SURVEY. */
void survey_cells(Induction *in, LoopPair *pair);
void survey_loop(Induction *in, LoopPair *pair);
/* Whether a term of the survey is fixed while the loop runs, or a function of its state. */
bool is_invariant(Induction *in, const LoopPair *pair, Term x);
bool is_of_state(Induction *in, const LoopPair *pair, Term x);

/* guesses.c */

void colour_scalars(Induction *in);
void make_guesses(Induction *in, LoopPair *pair);
/* The scalar's guess has failed in the current simulation, which may show a better one. */
void guess_again(Induction *in, const LoopPair *pair, CarriedScalar *scalar);

/* facts.c */

void propose_facts(Induction *in, LoopPair *pair);

/* filter.c */

/* Refutes the facts that cannot be shown at that moment under `path`. */
void filter_facts(Snapshot *snapshot, const Path *path);
void assume_facts(Snapshot *snapshot, const Path *path);

#endif
