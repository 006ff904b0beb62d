/* Translation validation: does one function refine another? */
#ifndef ASSAY_SMT_VALIDATION_VALIDATE_H
#define ASSAY_SMT_VALIDATION_VALIDATE_H

#include "optimizer/ir/func.h"
#include "optimizer/ir/text/print.h"
#include "reference-interp/values/input.h"
#include "smt/solving/options.h"

typedef enum ProofVerdict {
    PROOF_PROVED,
    PROOF_BOUNDED, /* no difference up to `bound` iterations of each loop */
    PROOF_REFUTED, /* by a run in the interpreter, or by how the two are called */
    PROOF_UNKNOWN,
    PROOF_UNSUPPORTED,
    PROOF_VERDICT_COUNT
} ProofVerdict;

#define DEFAULT_VALIDATE_SECONDS 10.0

/* Stands in for the interpreter where the target was lifted from machine code: see machine_code.h.
 */
typedef struct MachineRunner {
    /* Runs the source and the code on `input`, or with NULL on generated inputs. Returns true, and
     * says how in `detail`, if they differ. */
    bool (*differs)(const struct MachineRunner *runner, const char *function, const RunInput *input,
                    Text *detail);
} MachineRunner;

/* A zeroed one asks for the defaults. */
typedef struct ValidateOptions {
    double seconds; /* of CPU time */
    uint32_t megabytes;
    Dialect dialect;   /* the LLVM version whose meaning counts */
    bool skip_testing; /* the caller has already run both on generated inputs */
    /* The optimizer saw every call of the source. What they all keep to is assumed (callers.h), and
     * a counterexample that they might never pass gives no verdict. */
    bool knows_callers;
    bool no_undef;      /* in the arguments */
    bool lockstep_only; /* for testing: no other method, and a cutpoint wherever one can be */
    bool wants_reproducers;
    bool wants_cross_check; /* of a contained validation: see cross_check.h */
    /* Of a contained validation too. The source is an earlier body of the target, whose module our
     * optimizer is working on, and the type tags that it remembers count (strip.h). */
    bool is_own_step;
    bool wants_modules; /* of such a step that is refuted; with `wants_reproducers`, that is not
                           proved */
    SolverOptions solver;
    const MachineRunner *machine; /* or NULL */
} ValidateOptions;

static inline double validate_seconds(const ValidateOptions *options)
{
    return options->seconds > 0 ? options->seconds : DEFAULT_VALIDATE_SECONDS;
}

typedef struct Validation {
    ProofVerdict verdict;
    uint32_t bound;
    double seconds; /* of CPU time */
    Decider decider;
    bool was_interrupted; /* by something other than its limits, so another try may do better */
    /* Why there is no proof; when refuted, the arguments, the memory and both outcomes. */
    Text detail;
    /* If wanted: modules whose @main calls the source, and the target, on the counterexample. */
    Text reproducers[2];
    Text modules[2];     /* if wanted: the module before and after an own step */
    uint32_t wrong_line; /* of a lifted target that is refuted, or 0 */
    Text witness;        /* the counterexample, as input_print writes it */
} Validation;

/* The two may be of one module or of two; symbols of the same name are the same object. Z3 runs in
 * this process, so its crash is the caller's. */
Validation validate_pair(const Func *source, const Func *target, const ValidateOptions *given);
/* The same in a child process, whose crash or overrun gives PROOF_UNKNOWN. With `options->machine`
 * it is validate_machine_code, and has no target. */
Validation validate_pair_contained(const Func *source, const Func *target,
                                   const ValidateOptions *options);
void validation_free(Validation *validation);

const char *proof_verdict_text(ProofVerdict verdict);

#endif
