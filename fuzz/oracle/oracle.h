/* The differential oracle: does the compiler under test keep a module's meaning?
 *
 * The module runs in the interpreter. It is then optimized, with the verifier after each pass, and
 * interpreted again; then compiled, with the allocator's checker, and run on each machine. Every
 * run must refine the first. An outside optimizer's output is only interpreted. The entries are
 * @main if there is one, and otherwise every function that other modules can see.
 *
 * A crash or hang of the compiler is a Failure like any other. No function here changes the module
 * that it is given. One thread of a process may use oracles, and they survive fork. */
#ifndef ASSAY_ORACLE_ORACLE_H
#define ASSAY_ORACLE_ORACLE_H

#include "fuzz/oracle/failure.h"
#include "fuzz/oracle/outside.h"
#include "optimizer/passes/pipeline.h"
#include "reference-interp/refinement/refine.h"

/* Zero gives each field its default. */
typedef struct OracleOptions {
    const Outside *outside;     /* NULL for our own compiler */
    uint64_t fuel;              /* instructions for one run of the source */
    uint32_t inputs;            /* for each function, before and after optimizing */
    uint32_t machine_inputs;    /* for each function on each machine */
    uint64_t steps;             /* once a function has run this long, it gets no more inputs */
    double compile_seconds;     /* of CPU time, past which the compiler hangs */
    double proof_seconds;       /* of CPU time, for one function */
    PipelineCounters *counters; /* or NULL */
} OracleOptions;

typedef struct Oracle Oracle;

/* Cheap: each machine is opened when it is first needed. */
Oracle *oracle_new(const OracleOptions *options);
void oracle_free(Oracle *oracle);
/* NULL for our own compiler, and if `oracle` is. */
const Outside *oracle_outside(const Oracle *oracle);
const OracleOptions *oracle_options(const Oracle *oracle);

/* Why an entry was not compared. */
typedef enum Waste {
    WASTE_NONE,
    WASTE_UNDEFINED,   /* the source is undefined on every input tried */
    WASTE_LIMIT,       /* it ran out of fuel, stack or memory */
    WASTE_CHOICE,      /* the results depend on choices that could not be settled */
    WASTE_UNSUPPORTED, /* it is outside the subset, ours or an outside optimizer's */
    WASTE_COUNT
} Waste;

typedef struct EntryReport {
    SymbolId entry;
    RunVerdict verdict; /* never RUN_SOURCE_UNDEFINED */
    Waste waste;
    uint32_t compared[ENGINE_COUNT]; /* runs that agreed */
    bool proof_tried;
    bool proved;
    Failure failure; /* of a mismatch */
    Text detail;     /* why there is no verdict, or what was left out */
} EntryReport;

/* A zeroed Report is ready, and one can serve any number of checks. */
typedef struct Report {
    VEC(EntryReport) entries;
} Report;

void report_free(Report *report);
/* The first failure, or NULL. A failure of the compiler itself is given to every entry. */
const Failure *report_failure(const Report *report);

typedef struct CheckPlan {
    const Configuration *configurations; /* NULL: each level, without stress */
    uint32_t configuration_count;
    uint64_t seed; /* of the inputs */
    bool prove;    /* also give each function that agreed to Z3 */
    /* If not NULL, the outside optimizer's run on the module, which the check takes and frees. */
    OutsideRun *outside_run;
    bool skip_claims;        /* see claims.h */
    const Failure *recorded; /* if not NULL, its witness is tried first */
} CheckPlan;

void oracle_check(Oracle *oracle, const Module *m, const CheckPlan *plan, Report *report);

/* Does `m` fail as `wanted` says: in the same kind, on that engine, under that configuration, for
 * that function and witness? Does only what that takes, and the source runs first, so a candidate
 * that is undefined on the witness costs no compiling. A crash must have the same message, digits
 * and names apart. `seen`, if not NULL, receives whatever failure did occur, or FAILURE_NONE. */
bool oracle_recheck(Oracle *oracle, const Module *m, const Failure *wanted, Failure *seen);

/* What the optimizer under test makes of `m`, or NULL if it fails. The caller frees it. `result`
 * may be NULL, and is filled for our own optimizer alone; its names last as long as the module. */
Module *oracle_optimize(Oracle *oracle, const Module *m, const Configuration *configuration,
                        PipelineResult *result);

#endif
