/* Loads the files that a command is given. Failures are reported here, on standard error. */
#ifndef ASSAY_CLI_INPUT_H
#define ASSAY_CLI_INPUT_H

#include "optimizer/ir/func.h"

typedef struct Input {
    const char *path; /* for messages */
    Text source;
    Module *module;
} Input;

/* `-` is standard input. Loads the text alone. */
bool input_load_text(Input *input, const char *path);
/* Also reads it as IR. A .c file goes through clang first, and a .bc file through llvm-dis. */
bool input_load(Input *input, const char *path);
/* `file:line:column: error:`, with the line and a caret. */
void input_report(const Input *input, const Diagnostic *error);
/* Reports each definition that is outside the subset; true if there was any. */
bool input_report_unsupported(const Input *input);
/* Frees a very long text, once it has been read. Later messages then quote no line. */
void input_drop_long_text(Input *input);
void input_free(Input *input);

#endif
