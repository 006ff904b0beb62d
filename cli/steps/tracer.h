/* A command that runs opt, clang or rustc, and the way to hand options to the LLVM inside it. */
#ifndef ASSAY_CLI_STEPS_TRACER_H
#define ASSAY_CLI_STEPS_TRACER_H

#include "host/words.h"
#include "optimizer/ir/text/print.h"

typedef enum TracerKind { TRACER_OPT, TRACER_CLANG, TRACER_RUSTC } TracerKind;

/* All its strings live in the arena that it was opened with. */
typedef struct Tracer {
    TracerKind kind;
    Dialect dialect;
    const char *identity; /* what it says of its version, and the size and age of its file */
    const char *head;     /* the shell command, up to and including the program */
    const char *tail;
    const char *program;
    bool takes_ir;     /* on standard input; otherwise it is given the source's path */
    bool follows_pipe; /* so its first dump may not be what the command was given */
} Tracer;

/* False if it is none of the three. */
bool tracer_open(Tracer *tracer, Arena *arena, const char *command);

/* The shell command. `options` are the program's, and `llvm_options` LLVM's. It writes IR to
 * standard output, and may leave files in `scratch`. */
Text tracer_command(const Tracer *tracer, Words options, Words llvm_options, const char *scratch);

#endif
