/* The table of commands, and the help, manual page and completion that are written from it. */
#ifndef ASSAY_CLI_HELP_H
#define ASSAY_CLI_HELP_H

#include "cli/command.h"

#include <stdio.h>

enum {
#define COMMAND(name) COMMAND_INDEX_##name,
#include "cli/commands.def"
#undef COMMAND
    COMMAND_COUNT
};

extern const Command *const commands[COMMAND_COUNT];

void help_overview(FILE *out);
void help_for_command(const Command *command);
void help_manual_page(void);
void help_bash_completion(void);

#endif
