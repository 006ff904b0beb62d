/* Optimizes a module, at a level or by a list of passes. */
#ifndef ASSAY_PASSES_PIPELINE_H
#define ASSAY_PASSES_PIPELINE_H

#include "optimizer/ir/func.h"

typedef enum PassId {
#define PASS(id, name, function, scope, summary) PASS_##id,
#include "optimizer/passes/passes.def"
#undef PASS
    PASS_COUNT
} PassId;

enum { MAX_LEVEL = 2, MAX_RULES = 1024 };

/* What changed something. Runs add to the counts, so one set can serve a whole campaign. */
typedef struct PipelineCounters {
    uint64_t passes[PASS_COUNT];
    uint64_t rules[MAX_RULES];
} PipelineCounters;

/* One run of a pass that changed a function. Nothing here outlives the call. */
typedef struct PassChange {
    PassId pass;
    const Func *before; /* a copy that belongs to the same module, though no symbol has it */
    const Func *after;
    /* The change rests on the rest of the module (what all callers pass, that a global is never
     * written), so the two bodies alone may not show that it is right. */
    bool whole_module;
} PassChange;

/* Zeroed options do nothing: level 0 has no passes. */
typedef struct PipelineOptions {
    uint32_t level;
    const PassId *passes; /* if not NULL, these run in order instead of the level's */
    uint32_t pass_count;

    bool has_inline_threshold;
    int32_t inline_threshold;
    uint32_t vector_width; /* forces this many lanes, so 1 forbids vectors; 0 leaves it to the cost
                              model */

    bool has_avx2; /* in every function, whatever its target features say */

    bool verify; /* after each pass; a failure ends the run */
    /* Not 0: shuffles, drops and repeats the level's passes, and flips heuristics. */
    uint64_t stress_seed;
    /* A step is one run of a pass, or one firing of a rule within it. Steps past the limit are
     * skipped, so the least limit that shows a fault names its cause: see PipelineResult. */
    bool has_step_limit;
    uint64_t step_limit;

    Text *remarks;              /* if not NULL, gains a line for each decision */
    PipelineCounters *counters; /* or NULL */
    double *pass_seconds;       /* if not NULL, PASS_COUNT sums of CPU time to add to */
    /* If not NULL, called after each change. Returning false ends the run. */
    bool (*on_change)(void *user, const PassChange *change);
    void *user;
} PipelineOptions;

typedef struct PipelineStep {
    PassId pass;
    const char *rule;     /* NULL unless the step is a rule's firing */
    const char *function; /* lives as long as the module; NULL for a module pass */
} PipelineStep;

typedef struct PipelineResult {
    uint64_t steps;    /* how many were taken */
    PipelineStep last; /* the last of them */
    bool invalid;      /* the verifier rejected what `last.pass` made, as `error` says */
    Diagnostic error;
} PipelineResult;

/* False if the verifier or `on_change` ended the run. `result` may be NULL. */
bool pipeline_run(Module *m, const PipelineOptions *options, PipelineResult *result);
/* The same for one function; module passes are left out and no other function changes. */
bool pipeline_run_func(Func *f, const PipelineOptions *options, PipelineResult *result);

const char *pass_name(PassId pass);
/* PASS_COUNT if there is none of that name. */
PassId pass_find(const char *name, size_t length);

#endif
