/* One way in which a compiler went wrong on a module, with all that is needed to see it again. */
#ifndef ASSAY_COMPILERS_FAILURE_H
#define ASSAY_COMPILERS_FAILURE_H

#include "fuzz/engines/machine.h"
#include "optimizer/ir/text/print.h"
#include "reference-interp/refinement/refine.h"

#include <jansson.h>

typedef enum FailureKind {
    FAILURE_NONE,
    /* Wrong code. These have a function and a witness. */
    FAILURE_WRONG_VALUE,
    FAILURE_NEW_POISON,
    FAILURE_NEW_UNDEFINED,   /* undefined behaviour; on a machine, a fault */
    FAILURE_WRONG_EFFECTS,   /* output, calls or side exits */
    FAILURE_WRONG_END,       /* returns, exits, aborts or never stops, unlike the source */
    FAILURE_WRONG_INDUCTION, /* the run contradicts the induction analysis: see induction_check.h */
    FAILURE_CONVENTION,      /* a callee-saved register or the stack's alignment */
    /* Only Z3 found an input that tells the two apart. Has a function. */
    FAILURE_REFUTED,
    /* The compiler itself. */
    FAILURE_WRONG_SYMBOL, /* one that other modules see has changed or is gone */
    FAILURE_INVALID_IR,
    FAILURE_ALLOCATION, /* the allocator's checker objected */
    FAILURE_CRASH,
    FAILURE_HANG,
    FAILURE_KIND_COUNT
} FailureKind;

/* From the least. */
typedef enum Severity {
    SEVERITY_POISON,
    SEVERITY_UNDEFINED,
    SEVERITY_WRONG, /* a wrong value or effect, a crash or a hang */
    SEVERITY_COUNT
} Severity;
#define SEVERITY_NAMES "poison|undefined|wrong"

/* How our compiler is run. */
typedef struct Configuration {
    uint32_t level;          /* of the optimizer */
    uint32_t backend_level;  /* see BackendOptions */
    uint64_t pass_stress;    /* PipelineOptions.stress_seed */
    uint64_t backend_stress; /* BackendOptions.stress_seed */
    bool host_features;      /* native code may use what this processor has and Unicorn lacks */
    bool has_step_limit;     /* for bisection: see PipelineOptions */
    uint64_t step_limit;
} Configuration;

/* What users get at a level, if `stress` is 0. */
static inline Configuration configuration_at(uint32_t level, uint64_t stress)
{
    return (Configuration){level, level, level ? stress : 0, stress, .host_features = true};
}

/* A zeroed Failure is none, and ready. It owns all that it points to. */
typedef struct Failure {
    FailureKind kind;
    /* ENGINE_INTERP: the optimizer is at fault. Otherwise the back end for that engine. */
    Engine engine;
    Configuration configuration;
    Text function; /* the entry, without its @ */
    RunInput witness;
    Text expected; /* one line each */
    Text actual;
    Text detail;       /* one line: what differs, or the compiler's last words */
    Text pass;         /* that crashed, hung or left invalid IR, where that is known */
    bool has_no_level; /* the compiler is not ours, so `configuration` means nothing */
} Failure;

/* Wrong code, in one function, and not a failure of the compiler itself. */
bool failure_is_wrong_code(const Failure *failure);
bool failure_has_witness(const Failure *failure);
Severity failure_severity(const Failure *failure);
const char *severity_name(Severity severity);

void failure_copy(Failure *to, const Failure *from);
void failure_free(Failure *failure);

/* "wrong-value", "new-poison", ... */
const char *failure_kind_name(FailureKind kind);
/* Starts the last words of a crash's `detail`, if they stand for its stack in this build. */
#define STACK_DIGEST " (stack "
/* Those words, or "". */
const char *failure_stack_digest(const Failure *failure);
/* Appends `detail` without them, its numbers and the names of values, which vary for one cause. */
void failure_detail_shape(Text *out, const Failure *failure);
/* For people, on several lines. `m` is the module that failed. */
void failure_describe(Text *out, const Failure *failure, const Module *m);
/* Its witness alone, if it has one, in the names that `m` uses. */
void failure_describe_witness(Text *out, const Failure *failure, const Module *m);
json_t *failure_to_json(const Failure *failure, const Module *m);
bool failure_from_json(Failure *failure, const json_t *object, Diagnostic *error);

/* A comment line, `; assay-replay: {...}`, that holds the kind, engine, configuration, function
 * and witness. `assay diff` tries it first, so a file that carries one replays by itself. */
void failure_print_header(Text *out, const Failure *failure);
/* False if `source` has no such line, or a damaged one. */
bool failure_read_header(Failure *failure, const char *source, size_t length);
/* The module under such a header, or NULL. */
Module *failure_read_case(Failure *failure, const Text *source);

/* Interprets the failure's function of both modules on its witness. True for a mismatch, whose
 * outcome in `after` is then appended to `actual`, unless that is NULL. */
bool failure_compare(const Failure *failure, const Module *before, const Module *after,
                     Dialect dialect, Comparison *comparison, Text *actual);

#endif
