/* Follows opt, clang or rustc through its pipeline, by the IR that it can print. */
#ifndef ASSAY_CLI_STEPS_FOLLOW_H
#define ASSAY_CLI_STEPS_FOLLOW_H

#include "cli/steps/steps.h"
#include "cli/steps/tracer.h"

typedef struct Invocation {
    const Tracer *tracer;
    Words options;     /* beyond the command's own; they name the source unless it takes IR */
    const Text *input; /* or NULL */
    const char *name;  /* for a verdict on the run as a whole */
    double seconds;    /* for a run that prints no dumps */
} Invocation;

void follow(const Invocation *invocation, const StepOptions *options);

#endif
