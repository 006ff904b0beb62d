/* What the supervisor needs from a driver: a set of worker processes, and what their ends mean. */
#ifndef ASSAY_CAMPAIGN_POOL_H
#define ASSAY_CAMPAIGN_POOL_H

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/triage.h"

typedef struct WorkerEnd {
    int status;   /* as from waitpid */
    bool stalled; /* the supervisor killed it for spending too long on one run */
} WorkerEnd;

typedef struct WorkerPool WorkerPool;
struct WorkerPool {
    const CampaignOptions *options;
    SharedState *shared;
    int shared_descriptor;
    Compiler compiler; /* under test */
    Triage triage;

    /* A driver's open function sets the rest. */
    void *state;
    uint32_t size;   /* at most one more than the jobs */
    int stop_signal; /* that asks a worker to stop; 0 if it watches the shared state */
    /* In a new process. `starts` counts this worker's earlier processes. */
    void (*work)(WorkerPool *pool, uint32_t job, uint32_t starts);
    /* In the supervisor, unless it has cut the worker short. True to start it again. */
    bool (*ended)(WorkerPool *pool, uint32_t job, WorkerEnd end);
    void (*close)(WorkerPool *pool);
};

/* `close` is set and must be called even if these fail. */
bool builtin_pool_open(WorkerPool *pool, Diagnostic *error);
bool guided_pool_open(WorkerPool *pool, Diagnostic *error); /* libFuzzer or AFL++ */

#endif
