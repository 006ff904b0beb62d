/* The differential oracle: does the compiler under test keep a module's meaning?
 *
 * The module runs in the interpreter. What the compiler's optimizer makes of it is interpreted
 * again, and what its back end makes runs on each machine. Every run must refine the first. The
 * entries are @main if there is one, and otherwise every function that other modules can see.
 *
 * A crash or hang of the compiler is a Failure like any other. No function here changes the module
 * that it is given. One thread of a process may use oracles, and they survive fork. */
#ifndef ASSAY_ORACLE_ORACLE_H
#define ASSAY_ORACLE_ORACLE_H

#include "fuzz/compilers/build.h"
#include "reference-interp/refinement/refine.h"

/* Zero gives each field its default. */
typedef struct OracleOptions {
    uint64_t fuel;           /* instructions for one run of the source */
    uint64_t memory_limit;   /* bytes that one run may hold */
    uint32_t inputs;         /* for each function, before and after optimizing */
    uint32_t machine_inputs; /* for each function on each machine */
    uint64_t steps;          /* once a function has run this long, it gets no more inputs */
    bool charges_reruns; /* `steps` also counts the target's runs, and the source's further ones */
    /* With no back end, a function that the optimizer left alone is run just enough to count. */
    bool spares_unchanged;
    double proof_seconds; /* of CPU time, for one function */
    bool quick_proofs;    /* in this process, without Z3, and for arguments that are not undef */
} OracleOptions;

typedef struct Oracle Oracle;

/* Cheap: each machine is opened when it is first needed. `options` may be NULL. */
Oracle *oracle_new(const Compiler *compiler, const OracleOptions *options);
void oracle_free(Oracle *oracle);
const Compiler *oracle_compiler(const Oracle *oracle);
/* Why an engine could not start, or NULL. From then on nothing agrees. */
const Diagnostic *oracle_error(const Oracle *oracle);
/* Puts another compiler under test, and returns the one that was. */
const Compiler *oracle_swap_compiler(Oracle *oracle, const Compiler *compiler);

/* Why an entry was not compared. */
typedef enum Waste {
    WASTE_NONE,
    WASTE_UNDEFINED,   /* the source is undefined on every input tried */
    WASTE_LIMIT,       /* it ran out of fuel, stack or memory */
    WASTE_CHOICE,      /* the results depend on choices that could not be settled */
    WASTE_UNSUPPORTED, /* it is outside the subset, ours or a tool's */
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
    Text stand_ins;  /* see outcome_describe_stand_ins */
} EntryReport;

/* A zeroed CheckReport is ready, and one can serve any number of checks. */
typedef struct CheckReport {
    VEC(EntryReport) entries;
} CheckReport;

void report_free(CheckReport *report);
/* The first failure, or NULL. A failure of the compiler itself is given to every entry. */
const Failure *report_failure(const CheckReport *report);

/* Zero gives the entries that are described above. */
typedef struct EntryChoice {
    const char *name; /* this function alone */
    bool skips_main;
    bool exports_all; /* internal functions too are entries */
} EntryChoice;

typedef struct CheckOptions {
    const Configuration *configurations; /* NULL: each level, without stress */
    uint32_t configuration_count;
    uint64_t seed; /* of the inputs */
    bool prove;    /* also give each function that agreed to the prover */
    /* If not NULL, the one build to check, from build_batch. The check takes and frees it. */
    Build *build;
    bool skip_induction;         /* see induction_check.h */
    const Failure *recorded;     /* if not NULL, its witness is tried first */
    char *const *main_arguments; /* after its name */
    uint32_t main_argument_count;
    EntryChoice entries;
    uint32_t steered_inputs; /* for each function, besides the others: see steering.h */
    uint32_t machine_rounds; /* how many more times the machines get their number of inputs */
} CheckOptions;

void oracle_check(Oracle *oracle, Unit unit, const CheckOptions *options, CheckReport *report);

/* Does the unit fail as `wanted` says: in the same kind, on that engine, under that configuration,
 * for that function and witness? Does only what that takes, and the source runs first, so a
 * candidate that is undefined on the witness costs no compiling. A crash must have the same
 * message, digits and names apart. `seen`, if not NULL, receives whatever failure did occur, or
 * FAILURE_NONE. */
bool oracle_recheck(Oracle *oracle, Unit unit, const Failure *wanted, Failure *seen);

typedef struct Explanation {
    bool wants_driver; /* set by the caller, for an outside back end */
    bool refused;      /* by the compiler, or by the engine */
    Text messages;     /* the last tool's standard error */
    Text code;         /* these two only for wrong code: the disassembly, and see c_driver.h */
    Text driver;
} Explanation;

/* The same, with more to say. */
bool oracle_explain(Oracle *oracle, Unit unit, const Failure *wanted, Failure *seen,
                    Explanation *explanation);
void explanation_free(Explanation *explanation);

#endif
