/* One file that is validated step by step: a source under an optimizer, a test under its RUN lines,
 * an entry of a compilation database, or a saved log. */
#ifndef ASSAY_CLI_STEPS_COMPILATION_H
#define ASSAY_CLI_STEPS_COMPILATION_H

#include "cli/steps/steps.h"
#include "cli/steps/tracer.h"

typedef struct Compilation {
    const char *path;
    const char *compiler; /* of a database entry; otherwise NULL */
    Words flags;          /* of that entry, for clang, with the source's path */
} Compilation;

typedef VEC(Compilation) Compilations;

/* How every file of a run is compiled. */
typedef struct CompilationMethod {
    const Tracer *optimizer; /* NULL for our own, or for a database entry's compiler */
    bool uses_run_lines;
} CompilationMethod;

bool compilation_is_log(const char *path);
/* Bad input gets a record too. */
void compilation_validate(const Compilation *compilation, CompilationMethod method,
                          const StepOptions *options);

#endif
