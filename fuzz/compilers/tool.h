/* Someone else's optimizer or back end: a shell command that takes IR on standard input. */
#ifndef ASSAY_COMPILERS_TOOL_H
#define ASSAY_COMPILERS_TOOL_H

#include "optimizer/ir/text/print.h"

typedef struct Tool {
    Text command;
    const char *role; /* for messages: "the optimizer" */
    Dialect dialect;  /* the newest that it reads */
    /* LLVM 14's opaque pointers are experimental and have bugs of their own. So a command that does
     * not ask for them gets typed ones wherever a module can be typed. */
    bool typed_pointers;
    double seconds; /* for one run */
    bool always_hangs;
    bool is_hasty; /* a timeout accuses nobody, so it is believed at once */
} Tool;

typedef enum ToolEnd {
    TOOL_SUCCEEDED, /* and wrote something */
    /* No fault of the tool's. */
    TOOL_CANNOT_READ, /* its parser or verifier rejects the input */
    TOOL_REFUSED,     /* it says that it lacks a feature */
    /* On valid input, each of these is a finding. */
    TOOL_FAILED, /* any other error */
    TOOL_CRASHED,
    TOOL_HUNG,
} ToolEnd;

typedef struct ToolRun {
    ToolEnd end;
    Text output;
    Text errors;
    Text detail; /* one line, unless it succeeded */
} ToolRun;

/* The smallest module that any tool must take. */
#define PLAIN_MODULE "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"

/* Runs the command on PLAIN_MODULE and returns that run. Unless it ends in an error, a few more
 * tiny modules show the tool's dialect. */
ToolRun tool_open(Tool *tool, const char *role);
void tool_version(const Tool *tool, Text *out);
void tool_set_command(Tool *tool, const char *command);
/* Close it too. */
Tool tool_copy(const Tool *tool);
void tool_close(Tool *tool);

/* With `opaque_pointers`, LLVM 14's opt and llc gain the flag that lets them read those. */
ToolRun tool_run(const Tool *tool, const Text *input, bool opaque_pointers);
/* Whether it succeeds on `source`. */
bool tool_accepts(const Tool *tool, const char *source);
void tool_run_free(ToolRun *run);

/* True if it ended with an error message, and neither crashed nor hung. */
static inline bool tool_gave_error(const ToolRun *run)
{
    return run->end == TOOL_CANNOT_READ || run->end == TOOL_REFUSED || run->end == TOOL_FAILED;
}

/* Whether `word` starts at `at` in the command, and not in the middle of another word. */
bool command_has_word_at(const char *command, const char *at, const char *word);

#endif
