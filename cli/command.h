/* A subcommand, declared as data. Its options fill a struct of its own, and the same table
 * gives --help, the manual page and shell completion. */
#ifndef ASSAY_CLI_COMMAND_H
#define ASSAY_CLI_COMMAND_H

#include "optimizer/support/check.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any int, because `run` passes on the program's own. */
typedef int ExitCode;
enum {
    EXIT_OK = 0,
    EXIT_FINDING = 1,
    EXIT_BAD_INPUT = 2, /* also bad usage and unsupported input */
    EXIT_NO_VERDICT = 3,
    EXIT_CANNOT_RUN = 125,
};

/* Over several functions or files, 1 outranks 2, which outranks 3. */
static inline ExitCode exit_code_worst(ExitCode a, ExitCode b)
{
    return a == EXIT_OK ? b : b == EXIT_OK ? a : MIN(a, b);
}

typedef enum OptionKind {
    OPTION_FLAG,    /* bool */
    OPTION_STRING,  /* const char * */
    OPTION_STRINGS, /* Words, of host/words.h: the option may be repeated */
    OPTION_COUNT,   /* uint64_t */
    OPTION_INTEGER, /* int64_t */
    OPTION_SECONDS, /* double, above zero */
    OPTION_CHOICE,  /* int: the word's index in `value`, as in "builtin|libfuzzer|afl" */
} OptionKind;

typedef struct Option {
    const char *name; /* "jobs" for --jobs; one letter for a short option, as "o" or "O" */
    OptionKind kind;
    size_t offset;     /* of the field in the command's settings */
    const char *value; /* the placeholder in the help; NULL for a flag */
    const char *help;
} Option;

typedef struct Arguments {
    char **operands;
    int operand_count;
    char **passed_on; /* what follows `--`, for a command that sets `passes_on` */
    int passed_on_count;
} Arguments;

enum { ANY_NUMBER = -1 };

typedef struct Command {
    const char *name;
    const char *operands; /* "IN [OUT]" */
    int least_operands;
    int most_operands;
    bool passes_on;
    const char *passes_on_with; /* or only under the flag of this name */
    bool takes_any_words;       /* every argument is an operand, even if it looks like an option */
    int usage_exit_code;        /* 0 for EXIT_BAD_INPUT */
    const char *summary;        /* one line */
    const char *description;
    const char *examples;  /* one command a line */
    const Option *options; /* ends with a zeroed entry */
    const void *defaults;  /* the settings before any option */
    size_t settings_size;
    int (*run)(const void *settings, const Arguments *arguments);
} Command;

/* Each is defined in the file of its name. */
#define COMMAND(name) extern const Command command_##name;
#include "cli/commands.def"
#undef COMMAND

/* Prints `assay: error: ...` and returns EXIT_BAD_INPUT. */
ExitCode report_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same for a message that has its place and its last newline. */
void report_rendered_error(const char *message);
/* For a verdict that stands for the error. */
const char *last_reported_error(void);
/* Reports "unknown WHAT 'word'", suggesting the nearest of `known`. Returns EXIT_BAD_INPUT. */
ExitCode report_unknown(const char *what, const char *word, const char *const *known, size_t count);

#endif
