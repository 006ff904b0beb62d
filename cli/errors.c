/* Error messages, and suggestions for a mistyped word. */
#include "cli/command.h"
#include "host/markup.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 40 };

static Text last_error;

const char *last_reported_error(void)
{
    return text_string(&last_error);
}

void report_rendered_error(const char *message)
{
    fputs(message, stderr);
    text_truncate(&last_error, 0);
    text_append(&last_error, message, strcspn(message, "\n"));
}

ExitCode report_error(const char *format, ...)
{
    Text message = {0};
    Text shown = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    terminal_escape(&shown, message.bytes);
    fprintf(stderr, "assay: error: %s\n", text_string(&shown));
    text_free(&last_error);
    last_error = message;
    text_free(&shown);
    return EXIT_BAD_INPUT;
}

/* Insertions, deletions, changes and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED);
    size_t columns = strnlen(b, LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

ExitCode report_unknown(const char *what, const char *word, const char *const *known, size_t count)
{
    const char *nearest = NULL;
    size_t least = strlen(word + strspn(word, "-")) / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, known[i]);
        if (distance < least && distance < strlen(known[i] + strspn(known[i], "-"))) {
            least = distance;
            nearest = known[i];
        }
    }
    if (nearest)
        return report_error("unknown %s '%s'; did you mean '%s'?", what, word, nearest);
    return report_error("unknown %s '%s'", what, word);
}
