/* The oracle's inner steps: one run of the source, held against one target. */
#ifndef ASSAY_ORACLE_TRIAL_H
#define ASSAY_ORACLE_TRIAL_H

#include "fuzz/oracle/build.h"
#include "fuzz/oracle/limits.h"

/* An input, and in `comparison.source` what the source does on it. */
typedef struct Trial {
    RunInput input;
    Comparison comparison;
} Trial;

struct Oracle {
    OracleOptions options;
    Machine *machines[ENGINE_COUNT];
    const Object *loaded[ENGINE_COUNT];
    Trial *trials; /* one for each of `machine_inputs`, and a spare */
    Outcome outcome;
};

/* A module under test. */
typedef struct Examination {
    Oracle *oracle;
    const Module *source;
    Interp *interp;
    RunLimits limits;
    IdList entries;
    VEC(Build) builds;

    Module *exported;   /* owns `source`, if its functions had to be made visible */
    OutsideRun outside; /* owns `source`, under an outside optimizer */
} Examination;

/* Runs the source into `trial`. WASTE_NONE if there is something to compare. */
Waste trial_run_source(const Examination *exam, SymbolId entry, Trial *trial);

/* Each of these adds what it learns to `report`: an agreement, a failure, or why neither. */
void trial_optimized(const Examination *exam, Build *build, Trial *trial, EntryReport *report);
void trial_machine(const Examination *exam, Build *build, Engine engine, Trial *trial,
                   EntryReport *report);
void trial_claims(const Examination *exam, Build *build, Trial *trial, EntryReport *report);
void trial_proof(const Examination *exam, Build *build, EntryReport *report);

/* Keeps the first reason that is given, unless a later one is that it is unsupported. */
void entry_note_waste(EntryReport *report, Waste waste, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
