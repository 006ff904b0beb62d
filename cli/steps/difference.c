#include "cli/steps/difference.h"

#include "cli/proof_queue.h"
#include "host/json.h"
#include "host/line_diff.h"

enum { CONTEXT_LINES = 3, MOST_BYTES = 24 << 10 };

static bool is_near_change(LineDiff lines, uint32_t at)
{
    for (uint32_t i = at - MIN(at, CONTEXT_LINES); i <= at + CONTEXT_LINES && i < lines.count; i++)
        if (!lines.items[i].before_number || !lines.items[i].after_number)
            return true;
    return false;
}

void attach_difference(json_t *record, Text before, Text after)
{
    Arena arena = {0};
    LineDiff lines = line_diff(&arena, text_string(&before), text_string(&after));
    Text out = {0};
    uint32_t i = 0;
    for (bool was_shown = true; i < lines.count && out.length < MOST_BYTES; i++) {
        const DiffLine *line = &lines.items[i];
        bool is_shown = is_near_change(lines, i);
        if (is_shown && !was_shown)
            text_format(&out, "@@ line %u\n", MAX(line->before_number, line->after_number));
        if (is_shown)
            text_format(&out, "%c%s\n",
                        !line->before_number  ? '+'
                        : !line->after_number ? '-'
                                              : ' ',
                        line->text);
        was_shown = is_shown;
    }
    if (i < lines.count)
        text_format(&out, "@@ %u more lines are left out\n", lines.count - i);
    record_attach(record, "difference", json_c_string(text_string(&out)));
    text_free(&out);
    text_free(&before);
    text_free(&after);
    arena_free(&arena);
}
