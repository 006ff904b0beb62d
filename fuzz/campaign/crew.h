/* What the supervisor needs from a driver: a set of worker processes, and what their ends mean. */
#ifndef ASSAY_CAMPAIGN_CREW_H
#define ASSAY_CAMPAIGN_CREW_H

#include "fuzz/campaign/board.h"
#include "fuzz/campaign/campaign.h"

typedef struct WorkerEnd {
    int status;   /* as from waitpid */
    bool stalled; /* the supervisor killed it for spending too long on one run */
} WorkerEnd;

typedef struct Crew Crew;
struct Crew {
    const CampaignOptions *options;
    Board *board;
    int board_descriptor;

    /* A driver's open function sets the rest. */
    void *state;
    uint32_t size;   /* at most one more than the jobs */
    int stop_signal; /* that asks a worker to stop; 0 if it watches the board */
    /* In a new process. `starts` counts this worker's earlier lives. */
    void (*work)(Crew *crew, uint32_t job, uint32_t starts);
    /* In the supervisor, unless it has cut the worker short. True to start it again. */
    bool (*ended)(Crew *crew, uint32_t job, WorkerEnd end);
    void (*close)(Crew *crew);
};

/* `close` is set and must be called even if these fail. */
bool builtin_crew_open(Crew *crew, Diagnostic *error);
bool guided_crew_open(Crew *crew, Diagnostic *error); /* libFuzzer or AFL++ */

#endif
