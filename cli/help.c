#include "cli/help.h"

#include "cli/options.h"

#include <string.h>

enum { HELP_COLUMN = 26, PAGE_WIDTH = 100 };

const Command *const commands[COMMAND_COUNT] = {
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
#undef COMMAND
};

#define PURPOSE "an SSA optimizer and JIT for LLVM's text IR, and the harness that checks it"
#define EXIT_CODES \
    "0 all agree or all proved; 1 a finding; 2 bad usage, bad input or unsupported input; 3 no " \
    "verdict. 'run' exits as the program does, or with 125 when it cannot run it."

static const Option clang_options = {
    .name = "I",
    .value = "DIR, -D NAME, ...",
    .help =
        "for C input, clang's -I, -D, -U, -include, -isystem, -std=, -f..., -m..., -W... and -g",
};

/* Continues from `column`, and starts each further line at `indent`. */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " \n");
        if (!first && (text[-1] == '\n' || column + 1 + length > PAGE_WIDTH))
            column = fprintf(out, "\n%*s", indent, "") - 1;
        else if (!first)
            column += fprintf(out, " ");
        column += fprintf(out, "%.*s", length, text);
        text += length + (text[length] != '\0');
    }
    fputc('\n', out);
}

void help_overview(FILE *out)
{
    fputs("assay: " PURPOSE "\n\nUsage: assay COMMAND [OPTION...] [FILE...]\n\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\n'assay COMMAND --help' gives a command's options and examples. '-' is standard input.\n"
        "assay --version, --man and --bash-completion print what they say.\n\n",
        out);
    print_wrapped(out, "Exit codes: " EXIT_CODES, 0, 0);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void print_option(const Option *option)
{
    int column = printf("  %s%s %s", option_dashes(option), option->name, or_empty(option->value));
    if (column >= HELP_COLUMN)
        column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(stdout, option->help, HELP_COLUMN, HELP_COLUMN);
}

void help_for_command(const Command *command)
{
    printf("Usage: assay %s [OPTION...] %s\n\n", command->name, or_empty(command->operands));
    print_wrapped(stdout, command->description ? command->description : command->summary, 0, 0);
    puts("\nOptions:");
    EACH_OPTION (option, command)
        print_option(option);
    if (command_reads_modules(command))
        print_option(&clang_options);
    print_option(&(Option){.name = "help", .help = "show this text"});
    puts("\nExamples:");
    for (const char *line = or_empty(command->examples); *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}

static void print_roff(const char *text)
{
    fputs("\\&", stdout);
    for (const char *c = text; *c; c++) {
        if (*c == '\\' || *c == '-' || *c == '\'' || *c == '\n')
            fputs(*c == '\\' ? "\\e" : *c == '-' ? "\\-" : *c == '\'' ? "\\(aq" : "\n\\&", stdout);
        else
            putchar(*c);
    }
    putchar('\n');
}

static void print_manual_section(const Command *command)
{
    printf(".SS assay %s [OPTION...] %s\n", command->name, or_empty(command->operands));
    print_roff(command->description ? command->description : command->summary);
    EACH_OPTION (option, command) {
        char heading[PAGE_WIDTH];
        snprintf(heading, sizeof heading, "%s%s %s", option_dashes(option), option->name,
                 or_empty(option->value));
        fputs(".TP\n.B\n", stdout);
        print_roff(heading);
        print_roff(option->help);
    }
    puts(".PP\n.EX");
    print_roff(or_empty(command->examples));
    puts(".EE");
}

void help_manual_page(void)
{
    puts(".TH ASSAY 1 \"\" \"assay " ASSAY_VERSION "\"\n.SH NAME\nassay \\- " PURPOSE "\n"
         ".SH SYNOPSIS\n.B assay\nCOMMAND [OPTION...] [FILE...]\n.SH COMMANDS");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        print_manual_section(commands[i]);
    puts(".SH EXIT STATUS");
    print_roff(EXIT_CODES);
}

static void print_completion_cases(const Command *command)
{
    EACH_OPTION (option, command)
        if (option->kind == OPTION_CHOICE)
            printf("    '%s %s%s '*) words='%s' ;;\n", command->name, option_dashes(option),
                   option->name, option->value);
    printf("    '%s '*' -'*) words='--help", command->name);
    EACH_OPTION (option, command)
        printf("|%s%s", option_dashes(option), option->name);
    puts("' ;;");
}

void help_bash_completion(void)
{
    puts("_assay() {\n    local words=\n    case \"${COMP_WORDS[1]} $3 $2\" in");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        print_completion_cases(commands[i]);
    fputs("    esac\n    ((COMP_CWORD == 1)) && words='--help|--version", stdout);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("|%s", commands[i]->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$2\")\n}\n"
         "complete -o default -F _assay assay");
}
