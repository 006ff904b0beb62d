/* Fills a command's settings from its table of options, through getopt_long. */
#ifndef ASSAY_CLI_OPTIONS_H
#define ASSAY_CLI_OPTIONS_H

#include "cli/command.h"

#include <string.h>

typedef enum Parsed { PARSED_RUN, PARSED_HELP, PARSED_BADLY } Parsed;

/* argv[0] is the command's name. Reports what is wrong. Call options_free either way. */
Parsed options_parse(const Command *command, int argc, char **argv, void *settings,
                     Arguments *arguments);
void options_free(const Command *command, void *settings, Arguments *arguments);

#define EACH_OPTION(option, command) \
    for (const Option *option = (command)->options; option && option->name; option++)

/* Such a command also takes clang's options, for a module that is written in C. */
static inline bool command_reads_modules(const Command *command)
{
    return command->operands && strstr(command->operands, "IN");
}

static inline const char *option_dashes(const Option *option)
{
    return option->name[1] ? "--" : "-";
}

#endif
