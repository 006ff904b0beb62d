/* The proofs of `assay validate` and `assay opt --validate`: their options, and what becomes of
 * each verdict. */
#ifndef ASSAY_CLI_PROOFS_H
#define ASSAY_CLI_PROOFS_H

#include "cli/output.h"
#include "cli/proof_queue.h"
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
    bool no_search;
    bool cross_check;
    bool no_undef;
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
     "write each counterexample there as two runnable modules, and each undecided step"}, \
    {"no-search", OPTION_FLAG, (base) + offsetof(ProofSettings, no_search), NULL, \
     "let the interpreter only replay the solver's counterexamples"}, \
    {"cross-check", OPTION_FLAG, (base) + offsetof(ProofSettings, cross_check), NULL, \
     "the same, then test each proof and its formulas against the interpreter"}, \
    {"no-undef", OPTION_FLAG, (base) + offsetof(ProofSettings, no_undef), NULL, \
     "assume that no argument is undef"}, \
    SOLVER_OPTIONS((base) + offsetof(ProofSettings, solver))
/* clang-format on */

typedef struct Proofs {
    const ProofSettings *settings;
    Verdicts verdicts;
    ProofQueue queue; /* that delivers to proofs_report */
    const char *file; /* if not NULL, it is reported with each verdict asked for from now on */
    Text compared;    /* likewise, unless it is empty: see proofs_describe */
    Text announced;
    uint32_t counts[PROOF_VERDICT_COUNT]; /* of all but the unchanged */
    uint32_t unchanged;
    uint32_t steps;
    json_t *names; /* of all that have a verdict */
    Text first_wrong_pass;
    double last_progress;
    bool is_summarized;    /* by the caller, who also tells the progress */
    bool follows_chain;    /* from IR through the passes to machine code */
    json_t *missing_links; /* by function: what was not proved, each with its verdict */
} Proofs;

/* False if the settings are bad, which it reports. Do not move `proofs` afterwards. */
bool proofs_start(Proofs *proofs, const ProofSettings *settings, const char *suite);
/* Keeps verdicts in `folder`, or with NULL in the user's cache. False if it cannot, which it
 * reports. */
bool proofs_use_cache(Proofs *proofs, const char *folder, Arena *arena);

/* Says what the verdicts that are asked for from now on compare: "@src with @tgt". */
void proofs_describe(Proofs *proofs, const char *format, ...) PRINTF_LIKE(2, 3);

FunctionPair pair_of_change(const PassChange *change);
/* One without a verdict yet. */
json_t *record_of_step(const char *name, const char *pass, uint32_t step);

/* These take over the record. */
void proofs_add_pair(Proofs *proofs, FunctionPair pair, json_t *record);
void proofs_add_record(Proofs *proofs, json_t *record);
/* For an error that has been reported as text: only JSON and JUnit show it again. */
void proofs_add_error(Proofs *proofs, json_t *record);
/* For PipelineOptions.on_change. */
bool proofs_add_step(void *proofs, const PassChange *change);
/* For a RecordSink: saves what is attached, and prints the verdict at once. */
void proofs_report(void *user, json_t *record);

/* Whether it is time for another line of progress. */
bool proofs_progress_is_due(Proofs *proofs);
ExitCode proofs_finish(Proofs *proofs);

#endif
