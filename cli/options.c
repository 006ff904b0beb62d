#include "cli/options.h"

#include "cli/input.h"
#include "host/words.h"
#include "optimizer/support/memory.h"
#include "optimizer/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What getopt_long returns for an operand, and for the first long option. */
enum { OPERAND = 1, FIRST_LONG = 256, MOST_OPTIONS = 32 };

typedef struct Syntax {
    char letters[2 * MOST_OPTIONS + sizeof "-:h"];
    struct option words[MOST_OPTIONS + 2];
} Syntax;

static void describe_syntax(const Command *command, Syntax *syntax)
{
    char *letter = stpcpy(syntax->letters, "-:h");
    struct option *word = syntax->words;
    *word++ = (struct option){"help", no_argument, NULL, 'h'};
    EACH_OPTION (option, command) {
        int index = (int)(option - command->options);
        bool takes_value = option->kind != OPTION_FLAG;
        CHECK(index < MOST_OPTIONS);
        if (option->name[1])
            *word++ = (struct option){option->name, takes_value, NULL, FIRST_LONG + index};
        else
            letter = stpcpy(stpcpy(letter, option->name), takes_value ? ":" : "");
    }
}

static const Option *option_for(const Command *command, int code)
{
    EACH_OPTION (option, command)
        if (option->name[1] ? code == FIRST_LONG + (option - command->options)
                            : code == option->name[0])
            return option;
    return NULL;
}

static bool set_choice(const Option *option, const char *text, int *field)
{
    const char *choice = option->value;
    for (int index = 0;; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && !memcmp(choice, text, length)) {
            *field = index;
            return true;
        }
        if (!choice[length])
            return false;
        choice += length + 1;
    }
}

static bool set_value(const Option *option, const char *text, void *field)
{
    char *end = NULL;
    errno = 0;
    switch (option->kind) {
    case OPTION_FLAG: return *(bool *)field = true;
    case OPTION_STRING: *(const char **)field = text; return *text != '\0';
    case OPTION_STRINGS: VEC_PUSH((Words *)field, text); return *text != '\0';
    case OPTION_CHOICE: return set_choice(option, text, field);
    case OPTION_COUNT:
        *(uint64_t *)field = strtoumax(text, &end, 10);
        return isdigit((unsigned char)*text) && !*end && !errno;
    case OPTION_INTEGER:
        *(int64_t *)field = strtoimax(text, &end, 10);
        return *text && !*end && !errno;
    case OPTION_SECONDS:
        *(double *)field = strtod(text, &end);
        return !*end && isfinite(*(double *)field) && *(double *)field > 0;
    }
    return false;
}

static void report_bad_value(const Option *option, const char *text)
{
    const char *wanted = option->kind == OPTION_COUNT     ? "a whole number, zero or more"
                         : option->kind == OPTION_INTEGER ? "a whole number"
                         : option->kind == OPTION_SECONDS ? "a number of seconds above zero"
                                                          : option->value;
    report_error("%s%s takes %s, not '%s'", option_dashes(option), option->name, wanted, text);
}

static void report_unknown_option(const Command *command, const char *argument)
{
    Arena arena = {0};
    const char *known[MOST_OPTIONS + 1] = {"--help"};
    size_t count = 1;
    EACH_OPTION (option, command)
        known[count++] = arena_format(&arena, "%s%s", option_dashes(option), option->name);
    report_unknown("option", arena_string(&arena, argument, strcspn(argument, "=")), known, count);
    arena_free(&arena);
}

static bool take_option(const Command *command, int code, const char *argument, void *settings)
{
    bool is_misused = code == '?' || code == ':';
    const Option *option = option_for(command, is_misused ? optopt : code);
    if (!option)
        report_unknown_option(command, argument);
    else if (is_misused)
        report_error("%s%s %s", option_dashes(option), option->name,
                     code == ':' ? "needs a value" : "takes no value");
    else if (!set_value(option, optarg, (char *)settings + option->offset))
        report_bad_value(option, optarg);
    else
        return true;
    return false;
}

static bool check_operand_count(const Command *command, const Arguments *arguments)
{
    if (arguments->operand_count < command->least_operands)
        report_error("'%s' needs %s", command->name, command->operands);
    else if (command->most_operands != ANY_NUMBER &&
             arguments->operand_count > command->most_operands)
        report_error("unexpected argument '%s'", arguments->operands[command->most_operands]);
    else
        return true;
    return false;
}

static Parsed take_all_words(int argc, char **argv, Arguments *arguments)
{
    for (int i = 1; i < argc; i++)
        arguments->operands[arguments->operand_count++] = argv[i];
    return argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) ? PARSED_HELP
                                                                               : PARSED_RUN;
}

/* Moves getopt past those that come next. */
static bool take_clang_options(const Command *command, int argc, char **argv)
{
    while (command_reads_modules(command)) {
        int length = clang_option_length(argv + optind, argc - optind);
        if (length == 0)
            break;
        if (optind + length > argc) {
            report_error("%s needs a value", argv[optind]);
            return false;
        }
        while (length--)
            input_add_clang_option(argv[optind++]);
    }
    return true;
}

static bool passes_on(const Command *command, const void *settings)
{
    EACH_OPTION (option, command)
        if (command->passes_on_with && strcmp(option->name, command->passes_on_with) == 0)
            return *(const bool *)((const char *)settings + option->offset);
    return command->passes_on;
}

Parsed options_parse(const Command *command, int argc, char **argv, void *settings,
                     Arguments *arguments)
{
    Syntax syntax = {0};
    describe_syntax(command, &syntax);
    arguments->operands = heap_alloc((size_t)argc * sizeof(char *));
    if (command->takes_any_words)
        return take_all_words(argc, argv, arguments);
    for (;;) {
        if (!take_clang_options(command, argc, argv))
            return PARSED_BADLY;
        int at = optind;
        int code = getopt_long(argc, argv, syntax.letters, syntax.words, NULL);
        if (code == -1)
            break;
        if (code == 'h')
            return PARSED_HELP;
        if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (!take_option(command, code, argv[at], settings))
            return PARSED_BADLY;
    }
    while (!passes_on(command, settings) && optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    arguments->passed_on = argv + optind;
    arguments->passed_on_count = argc - optind;
    return check_operand_count(command, arguments) ? PARSED_RUN : PARSED_BADLY;
}

void options_free(const Command *command, void *settings, Arguments *arguments)
{
    EACH_OPTION (option, command)
        if (option->kind == OPTION_STRINGS)
            VEC_FREE((Words *)((char *)settings + option->offset));
    free(arguments->operands);
}
