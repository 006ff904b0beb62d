/* Loads the files that a command is given. Failures are reported here, on standard error. */
#ifndef ASSAY_CLI_INPUT_H
#define ASSAY_CLI_INPUT_H

#include "cli/clang.h"
#include "optimizer/ir/func.h"

typedef struct Input {
    const char *path; /* for messages */
    Text source;
    Module *module;
    Words front_end;     /* the command that made `source` from C, if any */
    Text standard_input; /* what that command read */
    Arena arena;
} Input;

/* `-` is standard input. Loads the text alone. */
bool input_load_text(Input *input, const char *path);
/* Turns a loaded text into IR: C and C++ go through clang, and bitcode through llvm-dis. */
bool input_make_ir(Input *input);
/* Also reads that. */
bool input_read(Input *input);
/* Loads and reads. */
bool input_load(Input *input, const char *path);
/* The same to compile it: C is translated for `target`, unless that is ARCH_UNSTATED. */
bool input_load_for(Input *input, const char *path, Architecture target);
/* Reads the IR of a `clang -cc1` job that would generate code. Clang's warnings are shown. */
bool input_load_job(Input *input, Words job);
/* For all later loads of C. `word` must stay valid. */
void input_add_clang_option(const char *word);
Words input_clang_options(void);
/* Whether the name is that of a C or C++ file. */
bool input_is_c(const char *path);
/* `file:line:column: error:`, with the line and a caret. For C, the place is in the C. */
void input_report(const Input *input, const Diagnostic *error);
/* Reports each definition that is outside the subset; true if there was any. */
bool input_report_unsupported(const Input *input);
/* Frees a very long text, once it has been read. Later messages then quote no line. */
void input_drop_long_text(Input *input);
void input_free(Input *input);

#endif
