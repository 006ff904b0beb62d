/* A C program that shows an outside back end's wrong code to someone who does not have assay. */
#ifndef ASSAY_COMPILERS_C_DRIVER_H
#define ASSAY_COMPILERS_C_DRIVER_H

#include "fuzz/engines/execute.h"

typedef struct DriverCase {
    const Execution *execution;
    const char *command;
    const Text *source; /* what the command was given */
    const RunInput *input;
    const Outcome *expected; /* from the interpreter */
    const Outcome *actual;   /* from the machine */
    MachineEnd end;
} DriverCase;

/* One file, which holds the IR and says how to build itself. The program exits with 0 if the code
 * does what was expected wherever the machine's run did not. */
void c_driver_print(Text *out, const DriverCase *shown);

#endif
