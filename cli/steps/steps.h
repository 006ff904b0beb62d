/* One module on its way through a pipeline. Each function that a pass changes is a step, and is
 * validated. The records leave in order: first the steps, then one for each function as a whole. */
#ifndef ASSAY_CLI_STEPS_STEPS_H
#define ASSAY_CLI_STEPS_STEPS_H

#include "cli/proof_queue.h"
#include "cli/selection.h"
#include "cli/steps/dumps.h"
#include "cli/steps/revision.h"

typedef struct StepOptions {
    ProofBudget budget;
    Selection selection;
    bool shows_steps; /* else only the functions as a whole */
    bool wants_differences;
    const char *scratch; /* an empty folder */
    RecordSink sink;
    /* If not NULL, is told with the sink's user what part of the work is done, from 0 to 1. */
    void (*progress)(void *user, double done);
} StepOptions;

typedef struct Steps {
    const StepOptions *options;
    Dialect dialect;
    ProofQueue queue;
    uint32_t count;
    uint32_t comparisons; /* of a dump with the one before */
    json_t *totals;       /* by name: the function's record so far */
    json_t *doubted;      /* names of the functions whose step in this pass is not proved */
    json_t *incomplete;   /* by name: a hash of the last dump, where that could not be understood */
    Revision current;
    bool awaits_start;   /* `current` is the input, and the pipeline's first dump follows from it */
    bool forces_vectors; /* the command has an option that does */
    bool output_may_differ; /* a pass that prints no dump changes the meaning on purpose */
    CacheKey input;         /* under our own optimizer, of the module that it began with */
} Steps;

/* Do not move `steps` afterwards. */
void steps_start(Steps *steps, const StepOptions *options, Dialect dialect);
/* For DumpReader.take. */
void steps_take_dump(void *user, const Dump *dump);
/* Runs our own optimizer on `m`, which was read from `text`. */
void steps_run_own(Steps *steps, Module *m, const Text *text);
/* The compiler failed, or its input did, as `record` says. No function is then proved as a whole.
 */
void steps_abandon(Steps *steps, json_t *record);
void steps_finish(Steps *steps);

#endif
