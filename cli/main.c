#include "cli/help.h"
#include "cli/options.h"
#include "cli/output.h"
#include "optimizer/support/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Every command that has this option reads its operands, and none means to lose one. */
static bool junit_overwrites(const Command *command, const void *settings,
                             const Arguments *arguments)
{
    EACH_OPTION (option, command)
        if (strcmp(option->name, "junit") == 0)
            return output_overwrites(
                *(const char *const *)((const char *)settings + option->offset), arguments);
    return false;
}

static int run_command(const Command *command, int argc, char **argv)
{
    void *settings = heap_alloc(command->settings_size);
    if (command->defaults)
        memcpy(settings, command->defaults, command->settings_size);
    Arguments arguments = {0};
    int code = EXIT_OK;
    switch (options_parse(command, argc, argv, settings, &arguments)) {
    case PARSED_RUN:
        code = junit_overwrites(command, settings, &arguments) ? EXIT_BAD_INPUT
                                                               : command->run(settings, &arguments);
        break;
    case PARSED_HELP: help_for_command(command); break;
    case PARSED_BADLY:
        fprintf(stderr, "Try 'assay %s --help'.\n", command->name);
        code = command->usage_exit_code ? command->usage_exit_code : EXIT_BAD_INPUT;
    }
    options_free(command, settings, &arguments);
    free(settings);
    return code;
}

static const Command *find_command(const char *name)
{
    const char *names[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        names[i] = commands[i]->name;
        if (!strcmp(name, names[i]))
            return commands[i];
    }
    report_unknown("command", name, names, COMMAND_COUNT);
    return NULL;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        help_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *word = argv[1];
    bool wants_help = !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
    if (wants_help && argc == 2) {
        help_overview(stdout);
    } else if (!strcmp(word, "--version")) {
        puts("assay " ASSAY_VERSION);
    } else if (!strcmp(word, "--man")) {
        help_manual_page();
    } else if (!strcmp(word, "--bash-completion")) {
        help_bash_completion();
    } else {
        const Command *command = find_command(wants_help ? argv[2] : word);
        if (!command)
            return EXIT_BAD_INPUT;
        if (!wants_help)
            return run_command(command, argc - 1, argv + 1);
        help_for_command(command);
    }
    return EXIT_OK;
}

static void ignore_signal(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    /* A write past `ulimit -f` then fails like any other. Unlike SIG_IGN, children do not inherit
     * this. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    int code = dispatch(argc, argv);
    if ((fflush(stdout) || ferror(stdout)) && code == EXIT_OK)
        return report_error("cannot write to standard output: %s", strerror(errno));
    return code;
}
