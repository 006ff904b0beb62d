/* The memory that a campaign's supervisor shares with its workers. A worker may die at any moment,
 * so there are no locks: each writes only its own state, and runs are taken by one counter. */
#ifndef ASSAY_CAMPAIGN_SHARED_STATE_H
#define ASSAY_CAMPAIGN_SHARED_STATE_H

#include "fuzz/campaign/findings.h"
#include "fuzz/campaign/tally.h"

#include <limits.h>
#include <stdatomic.h>

#define NO_RUN UINT64_MAX
/* In the environment of a libFuzzer or AFL++ target: "JOB:PATH". */
#define SHARED_STATE_VARIABLE "ASSAY_FUZZ_STATE"

enum { LIKENESS_SLOTS = 1 << 16 };

typedef enum Activity {
    ACTIVITY_CHECKING, /* the program of `run` */
    ACTIVITY_BATCHING, /* compiling several programs together */
    ACTIVITY_REDUCING, /* which may take any time */
} Activity;

typedef struct WorkerState {
    _Atomic uint64_t run; /* the first that the worker has taken and not finished */
    _Atomic uint64_t end; /* of the runs that it has taken */
    _Atomic Activity activity;
    Tally tally;
} WorkerState;

typedef struct SharedState {
    size_t size;
    char out[PATH_MAX];
    char assay[PATH_MAX];
    char shard[NAME_MAX];
    uint64_t seed;
    Severity least_severity;
    uint32_t worker_count;

    _Atomic uint64_t next_run;
    _Atomic uint32_t retired; /* libFuzzer or AFL++ jobs that are over */
    _Atomic bool stopping;
    _Atomic bool has_error;
    Diagnostic error;

    /* The verdict rests on these, whatever became of the files. */
    _Atomic bool saw_new_cause;
    _Atomic uint32_t open_failures;    /* seen, and not yet traced to a cause */
    _Atomic uint64_t ignored_failures; /* for being below `least_severity` */
    _Atomic uint32_t likeness_counts[LIKENESS_SLOTS];
    WorkerState workers[];
} SharedState;

/* `*descriptor` stays open, for other programs to attach by. NULL with errno set on failure. */
SharedState *shared_create(uint32_t worker_count, int *descriptor);
/* The shared state and state that SHARED_STATE_VARIABLE names, or NULL. */
SharedState *shared_attach(WorkerState **state);
void shared_close(SharedState *shared);

/* Ends the campaign with this error, unless it has one already. */
void shared_fail(SharedState *shared, const Diagnostic *error);
/* Every run before this one is finished. */
uint64_t shared_first_unfinished(const SharedState *shared);

/* False, after counting it, for a failure below the least severity. */
bool shared_is_severe(SharedState *shared, const Failure *failure);
/* Whether to reduce a failure. One fault may fail thousands of programs, so once the campaign has a
 * new cause, only the first few of each likeness are reduced, and then ever fewer. Until then all
 * are, since any might be the new one. */
bool shared_sample(SharedState *shared, uint64_t likeness);

static inline FindingStore shared_store(const SharedState *shared, CompilerCommands commands)
{
    return (FindingStore){shared->out, shared->assay, shared->shard, commands, shared->seed};
}

#endif
