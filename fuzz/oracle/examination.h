/* The oracle's inner steps: one run of the source, held against one target. */
#ifndef ASSAY_ORACLE_EXAMINATION_H
#define ASSAY_ORACLE_EXAMINATION_H

#include "fuzz/oracle/limits.h"
#include "fuzz/oracle/oracle.h"
#include "reference-interp/inputs/steering.h"
#include "smt/validation/validate.h"

/* An input, and in `comparison.source` what the source does on it. */
typedef struct ReferenceRun {
    RunInput input;
    Comparison comparison;
    bool ran_out_of_fuel; /* on the last machine that took it */
} ReferenceRun;

struct Oracle {
    const Compiler *compiler;
    OracleOptions options;
    Machine *machines[ENGINE_COUNT];
    const Object *loaded[ENGINE_COUNT];
    uint64_t loaded_batch[ENGINE_COUNT]; /* see Build */
    Execution execution;                 /* the last, and how it ended */
    MachineEnd end;
    ReferenceRun *references; /* one for each of `machine_inputs`, and a spare */
    Outcome outcome;
    Diagnostic error; /* see oracle_error */
};

/* A module under test. */
typedef struct Examination {
    Oracle *oracle;
    const Compiler *compiler;
    Unit unit;
    const Module *source;         /* see build_source */
    InterpOptions interp_options; /* for the source and for what is made of it */
    Interp *interp;
    Steering *steering; /* once it is needed */
    RunLimits limits;
    IdList entries;
    VEC(Build) builds;
    Module *exported; /* owns the unit's module, if its functions had to be made visible */
} Examination;

/* Runs the source into `reference`. WASTE_NONE if there is something to compare. */
Waste reference_run(const Examination *exam, SymbolId entry, ReferenceRun *reference);

/* Each of these adds what it learns to `report`: an agreement, a failure, or why neither. */
void compare_optimized(const Examination *exam, Build *build, ReferenceRun *reference,
                       EntryReport *report);
void compare_machine(const Examination *exam, Build *build, Engine engine, ReferenceRun *reference,
                     EntryReport *report);
void compare_induction(const Examination *exam, Build *build, ReferenceRun *reference,
                       EntryReport *report);
void compare_machine_proof(const Examination *exam, Build *build, Engine engine,
                           EntryReport *report);
void compare_proof(const Examination *exam, Build *build, bool wants_witness, EntryReport *report);

/* Fails the build if its optimizer changed what other modules see of the data or the symbols. */
void compare_symbols(const Examination *exam, Build *build);

/* Under the oracle's limits. One of `target` and `machine` is NULL. */
Validation examination_validate(const Examination *exam, const Func *source, const Func *target,
                                const MachineRunner *machine);

/* Keeps the first reason that is given, unless a later one is that it is unsupported. */
void entry_note_waste(EntryReport *report, Waste waste, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
