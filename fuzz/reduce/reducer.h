/* The state of a reduction, and how a candidate is judged. */
#ifndef ASSAY_REDUCE_REDUCER_H
#define ASSAY_REDUCE_REDUCER_H

#include "fuzz/reduce/edit.h"
#include "fuzz/reduce/reduce.h"
#include "host/clock.h"
#include "host/words.h"

typedef struct Reducer {
    ReduceOptions options;
    Reduction *best;
    RunTrace trace;   /* of the best */
    Oracle *oracle;   /* the caller's, with the best's compiler under test; NULL under a script */
    IdMap tried;      /* by the hash of a candidate */
    IdMap refused;    /* by other jobs, since the best last changed */
    Text script_path; /* of the folder that holds what a script is given */
    double script_seconds;
    double deadline;  /* for shrinking, by wall_seconds; or 0 */
    bool slow_tests;  /* so that more jobs are worth a fork */
    bool is_narrowed; /* the command has been shrunk, so the blame is worth asking for */
    bool has_enough;
    uint32_t size_when_asked;
} Reducer;

/* What a candidate may do, besides fail in the same way with no more instructions. */
typedef enum Licence {
    MAY_GROW = 1 << 0,
    /* Wrong output, a crash, a hang or new poison may turn out to come from a wrong value. */
    MAY_CHANGE_SYMPTOM = 1 << 1,
    MAY_SEARCH = 1 << 2,  /* another input may stand in for the witness */
    MAY_BLEMISH = 1 << 3, /* see trace.h */
} Licence;

typedef struct Candidate {
    Module *module; /* read back from `text`, so that it is what the file will be */
    Text text;
    Failure failure;
    RunTrace trace;
    uint64_t hash;
    uint32_t licences;
} Candidate;

static inline bool reducer_is_stopped(const Reducer *r)
{
    return r->has_enough || (r->options.stop && *r->options.stop) ||
           (r->deadline > 0 && wall_seconds() > r->deadline);
}

/* Whether `m` fails in the recorded way, which updates the recorded results. */
bool reducer_confirm(Reducer *r, const Module *m, Failure *failure);

/* False if the module is invalid, too large, or was tried before. Free the candidate either way. */
bool candidate_prepare(const Reducer *r, const Module *m, const Failure *failure, uint32_t licences,
                       Candidate *candidate);
bool candidate_fails(Reducer *r, Candidate *candidate);
void candidate_note_tried(Reducer *r, const Candidate *candidate);
/* Makes a candidate that fails the best. */
void candidate_accept(Reducer *r, Candidate *candidate, const char *step);
void candidate_free(Candidate *candidate);
/* All of these in turn. */
bool reducer_try(Reducer *r, const Module *m, const Failure *failure, uint32_t licences,
                 const char *step);

/* reduce.c: asks the caller whether the best is enough, if it is small and has shrunk. */
void reducer_offer(Reducer *r);

/* cause.c: from the module, the failure and the blame. */
void reduction_name_cause(Reduction *reduction);

/* schedule.c: applies the cuts until none helps. */
void reducer_shrink(Reducer *r);

/* strategies.c: what only one implementation of a stage can do. */
/* Takes passes and options off a tool's command while the best still fails. */
bool reducer_shrink_command(Reducer *r);
/* Replaces the module by what the compiler makes of it before the fault. */
bool reducer_advance(Reducer *r);
/* Makes the command easier to read, once the module is final. */
void reducer_tidy_command(Reducer *r);
/* Also names the cause. */
void reducer_blame(Reducer *r);

/* Keeps `command` as the stage's if the best still fails under it. */
bool reducer_try_command(Reducer *r, Stage stage, const char *command);

/* blame.c: for our own compiler */
bool own_optimizer_advance(Reducer *r);
bool own_backend_advance(Reducer *r);
void own_optimizer_blame(const Reducer *r, Blame *blame);
void own_backend_blame(const Reducer *r, Blame *blame);

/* opt_pipeline.c: for a command that runs `opt` */
bool opt_shrink_pipeline(Reducer *r);
void opt_tidy_pipeline(Reducer *r);
/* Ways to run the passes of the command `earlier`, which may be NULL, with `command`. */
Words opt_carry_over(Arena *arena, const char *command, const char *earlier);
void opt_blame(const Reducer *r, Blame *blame);

/* llc_blame.c: for an outside back end */
bool llc_shrink_options(Reducer *r);
void llc_blame(const Reducer *r, Blame *blame);

#endif
