/* Someone else's optimizer: a shell command from IR on standard input to IR on standard output. */
#ifndef ASSAY_ORACLE_OUTSIDE_H
#define ASSAY_ORACLE_OUTSIDE_H

#include "optimizer/ir/text/print.h"

typedef struct Outside {
    /* As it is run: instcombine gains no-verify-fixpoint where it needs that. */
    Text command;
    /* LLVM 14's opaque pointers are experimental and have bugs of their own. So a command that does
     * not ask for them gets typed ones, and gains the flag only for a module that cannot be typed.
     */
    bool typed_pointers;

    /* The newest that it reads, and so the meaning to judge by: pass it on as
     * InterpOptions.llvm_version and ValidateOptions.dialect. */
    Dialect dialect;
    double seconds; /* for one run; outside_open sets a default */
    bool always_hangs;
} Outside;

/* Probes the command with a few tiny modules. Fails if it optimizes none of them. */
bool outside_open(Outside *outside, const char *command, Diagnostic *error);
/* The same optimizer under another command line, which is not probed. Close it too. */
Outside outside_with_command(const Outside *outside, const char *command);
void outside_close(Outside *outside);

/* The text that the optimizer is given for `m`. `outside` is NULL for our own. */
void outside_print(const Outside *outside, Text *out, const Module *m);

typedef enum OutsideEnd {
    OUTSIDE_OPTIMIZED,
    OUTSIDE_CRASHED,    /* a signal, or IR that its verifier or ours rejects: a finding */
    OUTSIDE_HUNG,       /* a finding */
    OUTSIDE_REFUSED,    /* it exited with an error, as for input that it does not know */
    OUTSIDE_UNREADABLE, /* we cannot read what it wrote */
} OutsideEnd;

typedef struct OutsideRun {
    OutsideEnd end;
    /* The text that it was given, read back. Judge `target` against this, because its dialect may
     * lack flags and attributes of the original. */
    Module *source;
    Module *target; /* NULL unless optimized */
    Text detail;    /* one line, unless optimized */
} OutsideRun;

OutsideRun outside_run(const Outside *outside, const Module *m);
/* The same for many modules in as few processes as it takes: a batch that fails is halved until the
 * cause is alone. They must share no name but those of the C library. */
void outside_run_batch(const Outside *outside, Module *const *modules, uint32_t count,
                       OutsideRun *runs);
void outside_run_free(OutsideRun *run);

#endif
