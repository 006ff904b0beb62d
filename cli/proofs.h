/* Runs the validations of `assay validate` and `assay opt --validate`, several at a time, and
 * reports them in the order in which they were asked for. */
#ifndef ASSAY_CLI_PROOFS_H
#define ASSAY_CLI_PROOFS_H

#include "cli/output.h"
#include "cli/solver.h"
#include "optimizer/passes/pipeline.h"

/* The options that both commands have. */
typedef struct ProofSettings {
    double timeout;
    uint64_t megabytes;
    uint64_t jobs;
    const char *junit;
    const char *save;
    bool json;
    SolverSettings solver;
} ProofSettings;

/* clang-format off */
#define PROOF_OPTIONS(base) \
    {"timeout", OPTION_SECONDS, (base) + offsetof(ProofSettings, timeout), "SECONDS", \
     "CPU time for each proof (default 10)"}, \
    {"memory", OPTION_COUNT, (base) + offsetof(ProofSettings, megabytes), "MB", \
     "the solver's memory for each proof (default 2048)"}, \
    {"jobs", OPTION_COUNT, (base) + offsetof(ProofSettings, jobs), "N", \
     "proofs at a time (default: one for each core)"}, \
    {"json", OPTION_FLAG, (base) + offsetof(ProofSettings, json), NULL, \
     "print the verdicts as JSON Lines"}, \
    {"junit", OPTION_STRING, (base) + offsetof(ProofSettings, junit), "FILE", \
     "also write the verdicts as JUnit XML"}, \
    {"save", OPTION_STRING, (base) + offsetof(ProofSettings, save), "DIR", \
     "write each counterexample there as two runnable modules"}, \
    SOLVER_OPTIONS((base) + offsetof(ProofSettings, solver))
/* clang-format on */

typedef struct Proofs {
    const ProofSettings *settings;
    Verdicts verdicts;
    const char *file; /* if not NULL, it is reported with each verdict asked for from now on */
    uint32_t jobs;
    uint32_t running;
    VEC(struct Proof) queue;
    uint32_t reported;
    uint32_t counts[PROOF_VERDICT_COUNT];
    uint32_t steps;
    const char *first_wrong_pass; /* or NULL */
    double last_progress;
    Arena arena;
    /* If not NULL, the steps of each function are summed up here, by SymbolId, and not reported. */
    Validation *totals;
    uint32_t total_count;
} Proofs;

/* False if the settings are bad, which it reports. */
bool proofs_start(Proofs *proofs, const ProofSettings *settings, const char *suite);

/* The functions may change as soon as these return. */
void proofs_add_pair(Proofs *proofs, const Func *source, const Func *target,
                     ValidateOptions options);
/* For PipelineOptions.on_change. */
bool proofs_add_step(void *proofs, const PassChange *change);
/* A verdict that needs no proof. Takes over `validation`. */
void proofs_add_verdict(Proofs *proofs, const char *name, Validation validation);

void proofs_wait(Proofs *proofs);
ExitCode proofs_finish(Proofs *proofs);

#endif
