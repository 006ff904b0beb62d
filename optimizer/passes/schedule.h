/* Which passes run, and in what order. */
#ifndef ASSAY_PASSES_SCHEDULE_H
#define ASSAY_PASSES_SCHEDULE_H

#include "optimizer/passes/pipeline.h"

typedef uint64_t PassSet;

/* Stands in a PassSet for a call to pass_ask_for_clean_up. */
enum { PASS_REQUEST = PASS_COUNT };
_Static_assert(PASS_REQUEST < 64, "a PassSet has a bit for each pass");

typedef struct Scheduled {
    PassId pass;
    /* It runs again on a function only if one of these has changed that since. 0 always runs. */
    PassSet after;
    /* Skipped for a function that is about to be inlined at its only call. */
    bool deferrable;
} Scheduled;

typedef VEC(Scheduled) Schedule;

/* What `options` ask for, in `arena`. */
Schedule schedule_passes(const PipelineOptions *options, Arena *arena);

#endif
