/* The files of one program, linked as one module. Failures are reported here, on standard error. */
#ifndef ASSAY_CLI_PROGRAM_H
#define ASSAY_CLI_PROGRAM_H

#include "cli/input.h"

typedef struct LinkedProgram {
    VEC(Input) files;
    Module *module; /* a lone file's own */
    IdList file_of; /* by SymbolId; empty for a lone file */
} LinkedProgram;

/* Free it even after a failure. */
bool program_load(LinkedProgram *program, char *const *paths, int count);
/* The file that defines the symbol of this name; the first, if the name is NULL or unknown. */
const Input *program_file_of(const LinkedProgram *program, const char *name);
/* As input_report, for an error whose file is not known. */
void program_report(const LinkedProgram *program, const Diagnostic *error);
/* As input_report_unsupported, for every file. */
bool program_report_unsupported(const LinkedProgram *program);
void program_free(LinkedProgram *program);

#endif
