/* Validates files side by side, each in a process of its own, and hands over their records in the
 * order of the files. */
#ifndef ASSAY_CLI_STEPS_WORKERS_H
#define ASSAY_CLI_STEPS_WORKERS_H

#include "cli/steps/compilation.h"

/* The jobs of `options` are shared out, and its progress is that of all the files. With
 * `names_files`, each record says which it is from. */
void workers_validate(Compilations files, bool names_files, CompilationMethod method,
                      const StepOptions *options);

#endif
