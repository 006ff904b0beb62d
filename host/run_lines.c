#include "host/run_lines.h"

#include <string.h>

static const char *option_name(const char *word)
{
    return word + strspn(word, "-");
}

static bool is_dropped(const char *word)
{
    static const char *const exact[] = {"S", "f", "", "disable-output", "stats", "debug"};
    static const char *const prefixes[] = {"debug-only", "debug-pass", "print-", "time-passes"};
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        if (!strcmp(option_name(word), exact[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (word_starts_with(option_name(word), prefixes[i]))
            return true;
    return false;
}

/* A substitution such as %t, a path, or an option or pass that loads code or writes files. */
static bool reaches_files(const char *word)
{
    static const char *const signs[] = {"%",     "/",       "@",          "-output",
                                        "-file", "-plugin", "-directory", "-path",
                                        "dot-",  "view-",   "-write-",    "-save-"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(word, signs[i]))
            return true;
    return !strcmp(option_name(word), "load") || word_starts_with(option_name(word), "load=");
}

static bool read_options(Arena *arena, const char *line, Words *options)
{
    bool is_operator, reads_test = false;
    const char *word = shell_next_word(arena, &line, &is_operator);
    if (!word || strcmp(word, "opt") != 0)
        return false;
    while ((word = shell_next_word(arena, &line, &is_operator)) &&
           !(is_operator && strchr("|&;", *word))) {
        if (!strcmp(word, "%s"))
            reads_test = true;
        else if (is_operator ? *word == '>' : !strcmp(option_name(word), "o"))
            shell_next_word(arena, &line, &is_operator);
        else if (is_operator || is_dropped(word) || word_starts_with(option_name(word), "o=") ||
                 (!strcmp(word, "2") && *line == '>'))
            continue;
        else if (reaches_files(word))
            return false;
        else
            ARENA_PUSH(arena, options, word);
    }
    return reads_test;
}

static bool is_listed(RunLines lines, Words options)
{
    for (uint32_t i = 0; i < lines.count; i++) {
        bool is_same = lines.items[i].count == options.count;
        for (uint32_t k = 0; k < options.count && is_same; k++)
            is_same = !strcmp(lines.items[i].items[k], options.items[k]);
        if (is_same)
            return true;
    }
    return false;
}

RunLines run_lines_for_opt(Arena *arena, const char *test)
{
    RunLines lines = {0};
    Text line = {0};
    while ((test = strstr(test, "RUN:"))) {
        test += strlen("RUN:");
        size_t length = strcspn(test, "\r\n");
        while (length && test[length - 1] == ' ')
            length--;
        bool goes_on = length && test[length - 1] == '\\';
        text_append(&line, test, length - goes_on);
        if (goes_on)
            continue;
        Words options = {0};
        if (read_options(arena, line.bytes, &options) && !is_listed(lines, options))
            ARENA_PUSH(arena, &lines, options);
        text_truncate(&line, 0);
    }
    text_free(&line);
    return lines;
}
