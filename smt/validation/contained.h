/* A validation in a child process. The child has its own copy of both functions from the moment it
 * starts, so the caller may change or free them while it works. */
#ifndef ASSAY_SMT_VALIDATION_CONTAINED_H
#define ASSAY_SMT_VALIDATION_CONTAINED_H

#include "smt/validation/validate.h"

#include <sys/types.h>

typedef struct ValidationJob {
    pid_t child;
    int pipe;       /* becomes readable when the child is done; negative if it could not start */
    double seconds; /* that it may take */
} ValidationJob;

ValidationJob validation_start(const Func *source, const Func *target,
                               const ValidateOptions *options);
/* Waits for the result. */
Validation validation_finish(ValidationJob job);

#endif
