/* The shortest edit script, by the greedy search of Myers, "An O(ND) Difference Algorithm and Its
 * Variations". Diagonal k holds the points with x - y = k, where x and y count the lines taken
 * from each side. Round d finds how far each diagonal reaches with d edits. */
#include "host/line_diff.h"

#include "host/markup.h"
#include "host/words.h"

#include <ctype.h>
#include <string.h>

/* Memory grows with the square of the edits. Past this, all that is left counts as replaced. */
enum { MOST_EDITS = 2000 };

const char line_diff_style[] =
    "table.listing{border-collapse:collapse;table-layout:fixed;width:100%;margin:.5em 0;"
    "font:12.5px/1.45 ui-monospace,monospace;border:1px solid #8884}"
    "table.listing th{font:600 13px system-ui,sans-serif;text-align:left;padding:.3em .6em;"
    "background:#8882}"
    "table.listing td{border:0;padding:0 .6em;vertical-align:top;white-space:pre-wrap;"
    "overflow-wrap:anywhere}"
    "table.listing col.number{width:4em}"
    "table.listing td.number{text-align:right;color:#888;user-select:none}"
    "table.listing td.removed{background:#f8514922}table.listing td.added{background:#2ea04322}"
    "table.listing del{background:#f8514955;text-decoration:none}"
    "table.listing ins{background:#2ea04355;text-decoration:none}";

static Words split_lines(Arena *arena, const char *text)
{
    Words lines = {0};
    for (const char *rest = text; *rest; rest += *rest == '\n') {
        size_t length = strcspn(rest, "\n");
        ARENA_PUSH(arena, &lines, arena_string(arena, rest, length));
        rest += length;
    }
    return lines;
}

/* The neighbouring diagonal from which round `d` steps onto `k`. */
static int previous_diagonal(const int *reach, int d, int k)
{
    return k == -d || (k != d && reach[k - 1] < reach[k + 1]) ? k + 1 : k - 1;
}

static int after_edit(int *const *rounds, int d, int k)
{
    if (d == 0)
        return 0;
    int from = previous_diagonal(rounds[d - 1], d, k);
    return rounds[d - 1][from] + (from < k);
}

static void trace_back(int *const *rounds, int edits, int k, uint32_t *partners)
{
    for (int d = edits; d >= 0; d--) {
        for (int x = after_edit(rounds, d, k); x < rounds[d][k]; x++)
            partners[x] = (uint32_t)(x - k + 1);
        if (d)
            k = previous_diagonal(rounds[d - 1], d, k);
    }
}

/* For each line of `a`, the number of its partner in `b`, or 0. */
static uint32_t *match_lines(Arena *arena, Words a, Words b)
{
    uint32_t *partners = ARENA_ARRAY(arena, uint32_t, a.count + 1);
    for (; a.count && b.count && !strcmp(VEC_LAST(&a), VEC_LAST(&b)); b.count--)
        partners[--a.count] = b.count;
    int width = (int)a.count;
    int height = (int)b.count;
    int **rounds = ARENA_ARRAY(arena, int *, MOST_EDITS + 1);
    for (int d = 0; d <= MOST_EDITS; d++) {
        rounds[d] = ARENA_ARRAY(arena, int, 2 * d + 1) + d;
        for (int k = -d; k <= d; k += 2) {
            int x = after_edit(rounds, d, k);
            while (x < width && x - k < height && !strcmp(a.items[x], b.items[x - k]))
                x++;
            rounds[d][k] = x;
            if (x >= width && x - k >= height) {
                trace_back(rounds, d, k, partners);
                return partners;
            }
        }
    }
    trace_back(rounds, 0, 0, partners);
    return partners;
}

LineDiff line_diff(Arena *arena, const char *before, const char *after)
{
    Words a = split_lines(arena, before);
    Words b = split_lines(arena, after);
    uint32_t *partners = match_lines(arena, a, b);
    partners[a.count] = b.count + 1;
    LineDiff diff = {0};
    uint32_t next = 1;
    for (uint32_t i = 0; i <= a.count; i++) {
        for (; next < partners[i]; next++)
            ARENA_PUSH(arena, &diff, (DiffLine){b.items[next - 1], 0, next});
        if (i < a.count)
            ARENA_PUSH(arena, &diff, (DiffLine){a.items[i], i + 1, partners[i]});
        next += partners[i] != 0;
    }
    return diff;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || (c & 0x80) || (c && strchr("%@._", c));
}

static void add_escaped_part(Text *out, const char *text, size_t length)
{
    Text part = {0};
    text_append(&part, text, length);
    markup_escape(out, text_string(&part));
    text_free(&part);
}

/* Marks the words between the start and the end that `line` shares with `other`. */
static void add_marked(Text *out, const char *line, const char *other, const char *tag)
{
    size_t start = 0;
    while (line[start] && line[start] == other[start])
        start++;
    while (start && is_in_word(line[start - 1]))
        start--;
    size_t end = strlen(line);
    for (size_t j = strlen(other); end > start && j > start && line[end - 1] == other[j - 1]; j--)
        end--;
    while (is_in_word(line[end]))
        end++;
    add_escaped_part(out, line, start);
    text_format(out, "<%s>", tag);
    add_escaped_part(out, line + start, end - start);
    text_format(out, "</%s>", tag);
    markup_escape(out, line + end);
}

static void add_cells(Text *out, const DiffLine *line, const DiffLine *opposite, bool is_before)
{
    if (!line) {
        text_add(out, "<td class=number></td><td></td>");
        return;
    }
    bool differs = line != opposite;
    text_format(out, "<td class=number>%u</td><td%s>",
                is_before ? line->before_number : line->after_number,
                !differs    ? ""
                : is_before ? " class=removed"
                            : " class=added");
    if (differs && opposite)
        add_marked(out, line->text, opposite->text, is_before ? "del" : "ins");
    else
        markup_escape(out, line->text);
    text_add(out, "</td>");
}

static void add_row(Text *out, const DiffLine *before, const DiffLine *after)
{
    text_add(out, "<tr>");
    add_cells(out, before, after, true);
    add_cells(out, after, before, false);
    text_add(out, "</tr>\n");
}

/* A common line, or a run of removed lines beside the added ones that follow. Returns how many. */
static uint32_t add_rows(Text *out, const DiffLine *lines, uint32_t count)
{
    uint32_t removed = 0;
    uint32_t added = 0;
    while (removed < count && !lines[removed].after_number)
        removed++;
    while (removed + added < count && !lines[removed + added].before_number)
        added++;
    if (!removed && !added)
        add_row(out, lines, lines);
    for (uint32_t i = 0; i < removed || i < added; i++)
        add_row(out, i < removed ? &lines[i] : NULL, i < added ? &lines[removed + i] : NULL);
    return MAX(removed + added, 1);
}

void line_diff_html(Text *out, const char *before_title, const char *before,
                    const char *after_title, const char *after)
{
    Arena arena = {0};
    LineDiff diff = line_diff(&arena, before, after);
    text_add(out, "<table class=listing><col class=number><col><col class=number><col>\n"
                  "<tr><th colspan=2>");
    markup_escape(out, before_title);
    text_add(out, "</th><th colspan=2>");
    markup_escape(out, after_title);
    text_add(out, "</th></tr>\n");
    for (uint32_t i = 0; i < diff.count;)
        i += add_rows(out, diff.items + i, diff.count - i);
    text_add(out, "</table>\n");
    arena_free(&arena);
}

void listing_html(Text *out, const char *listing)
{
    Arena arena = {0};
    Words lines = split_lines(&arena, listing);
    text_add(out, "<table class=listing><col class=number><col>\n");
    for (uint32_t i = 0; i < lines.count; i++) {
        DiffLine line = {lines.items[i], i + 1, i + 1};
        text_add(out, "<tr>");
        add_cells(out, &line, &line, true);
        text_add(out, "</tr>\n");
    }
    text_add(out, "</table>\n");
    arena_free(&arena);
}
