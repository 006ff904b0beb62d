/* Runs other programs, and contains their crashes and hangs. A child gets a process group of its
 * own, which is killed when the child ends or times out, and when we die, even by SIGKILL. */
#ifndef ASSAY_HOST_PROCESS_H
#define ASSAY_HOST_PROCESS_H

#include "optimizer/support/text.h"

#include <stdbool.h>

typedef enum ProcessEnd { PROCESS_EXITED, PROCESS_SIGNALLED, PROCESS_TIMED_OUT } ProcessEnd;

typedef struct ProcessResult {
    ProcessEnd end;
    int code; /* the exit code (127 if it could not start) or the signal */
    Text output;
    Text errors;
} ProcessResult;

/* Runs `argv`, found on PATH, with `input` (which may be NULL) on its standard input. After
 * `seconds` (0 for no limit) it is killed. True if it exited with 0. */
bool process_run(const char *const *argv, const Text *input, double seconds, ProcessResult *result);
/* The same for a shell command. A command that dies of a signal counts as signalled. */
bool process_run_shell(const char *command, const Text *input, double seconds,
                       ProcessResult *result);

/* Takes standard error in pieces, as it comes. False kills the child, as a timeout does. */
typedef struct ErrorStream {
    bool (*take)(void *context, const char *bytes, size_t length);
    void *context;
} ErrorStream;

/* As process_run, but `result->errors` gets none of the child's. Time in `take` is not counted. */
bool process_stream(const char *const *argv, const Text *input, double seconds, ErrorStream errors,
                    ProcessResult *result);
bool process_stream_shell(const char *command, const Text *input, double seconds,
                          ErrorStream errors, ProcessResult *result);
void process_result_free(ProcessResult *result);

/* Appends `word` so that a shell reads it back unchanged. */
void shell_quote(Text *out, const char *word);

#endif
