/* The state of a reduction, and how a candidate is judged. */
#ifndef ASSAY_REDUCE_REDUCER_H
#define ASSAY_REDUCE_REDUCER_H

#include "fuzz/reduce/edit.h"
#include "fuzz/reduce/reduce.h"

typedef struct Reducer {
    ReduceOptions options;
    Reduction *best;
    RunTrace trace; /* of the best */
    Outside
        outside;    /* a copy whose command can change; its command is empty for our own compiler */
    Oracle *oracle; /* the caller's, or one with `outside` or a shorter patience */
    IdMap tried;    /* by the hash of a candidate */
    IdMap refused;  /* by other jobs, since the best last changed */
    Text script_path; /* of the folder that holds what a script is given */
    double script_seconds;
    bool slow_tests; /* so that more jobs are worth a fork */
} Reducer;

/* What a candidate may do, besides fail in the same way with no more instructions. */
typedef enum Licence {
    MAY_GROW = 1 << 0,
    /* Wrong output, a crash, a hang or new poison may turn out to come from a wrong value. */
    MAY_CHANGE_SYMPTOM = 1 << 1,
    MAY_SEARCH = 1 << 2, /* another input may stand in for the witness */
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
    return r->options.stop && *r->options.stop;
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

/* schedule.c: applies the cuts until none helps. */
void reducer_shrink(Reducer *r);

/* blame.c */
void reducer_blame(Reducer *r);
/* Replaces the module by what our own passes make of it before the fault. */
bool reducer_advance(Reducer *r);

/* opt_pipeline.c: drops passes from an `opt` command while the best still fails. */
bool reducer_shrink_pipeline(Reducer *r);
/* Appends the names of the command's passes. False if it does not list them. */
bool opt_pipeline_passes(Text *out, const char *command);

#endif
