/* Every text from a record goes through markup_escape. Anchors are numbers. */
#include "cli/steps/step_page.h"

#include "host/json.h"
#include "host/markup.h"

#include <string.h>

static const char style[] =
    "body{max-width:none;padding-bottom:60vh}\n"
    "table{font-size:13px}td,th{padding:.1rem .3rem}\n"
    "thead th{position:sticky;top:0;background:Canvas;vertical-align:bottom}\n"
    "thead span{writing-mode:vertical-rl;transform:rotate(180deg);font-weight:400}\n"
    "tbody th{font-weight:400;max-width:22rem;overflow:hidden;text-overflow:ellipsis}\n"
    "tbody th[colspan]{font-weight:600;padding-top:.8rem;max-width:none}\n"
    "td{border-left:1px solid var(--wash)}td:nth-child(2){white-space:nowrap}\n"
    ".step{display:inline-block;min-width:1em;margin:1px;border-radius:3px;text-align:center;"
    "line-height:1.2;color:#fff;text-decoration:none}\n"
    ".proved{background:#2e8548}.refuted{background:#d1242f}.bounded,.unknown{background:#a76a00}"
    ".unsupported{background:#6e7781}\n"
    "aside{display:none;position:fixed;inset:45% 0 0;overflow:auto;padding:0 1rem 1rem;"
    "background:Canvas;border-top:2px solid var(--ink)}aside:target{display:block}\n"
    "aside pre{max-height:none}aside>a{float:right;margin:1rem}\n"
    "ins,del{display:block;text-decoration:none}ins{background:#2ea04333}del{background:#f8514933}"
    "\n";

/* So that colour is not the only sign. */
static const char *const marks[PROOF_VERDICT_COUNT] = {
    [PROOF_PROVED] = "&#10003;", [PROOF_BOUNDED] = "~",     [PROOF_REFUTED] = "&#10007;",
    [PROOF_UNKNOWN] = "?",       [PROOF_UNSUPPORTED] = "-",
};

typedef struct PageStep {
    uint32_t pass;
    uint32_t panel;
    ProofVerdict verdict;
} PageStep;

typedef struct PageRow {
    const char *source; /* the file, and its RUN line */
    const char *name;
    PageStep whole;
    VEC(PageStep) steps;
} PageRow;

static void add_difference(Text *out, const char *difference)
{
    Text line = {0};
    text_add(out, "<pre>");
    for (const char *rest = difference; *rest; rest += *rest == '\n') {
        const char *tag = *rest == '+' ? "ins" : *rest == '-' ? "del" : NULL;
        text_truncate(&line, 0);
        text_append(&line, rest, strcspn(rest, "\n"));
        rest += line.length;
        if (tag) {
            markup_element(out, tag, line.bytes);
        } else {
            markup_escape(out, line.bytes);
            text_add_char(out, '\n');
        }
    }
    text_add(out, "</pre>");
    text_free(&line);
}

static uint32_t add_panel(StepPage *page, const json_t *record)
{
    Text *out = &page->panels, title = {0};
    text_add(&title, json_string_at(record, "name"));
    if (json_object_get(record, "pass"))
        text_format(&title, ", step %lld, %s", json_integer_value(json_object_get(record, "step")),
                    json_string_at(record, "pass"));
    text_format(&title, ": %s", json_string_at(record, "verdict"));
    text_format(out, "<aside id=\"s%u\"><a href=\"#none\">close</a>", ++page->panel_count);
    markup_element(out, "h3", title.bytes);
    if (*json_string_at(record, "detail"))
        markup_element(out, "pre", json_string_at(record, "detail"));
    if (*record_attachment(record, "difference"))
        add_difference(out, record_attachment(record, "difference"));
    text_add(out, "</aside>\n");
    text_free(&title);
    return page->panel_count;
}

void step_page_add(StepPage *page, const json_t *record, uint32_t pass)
{
    if (record_is_unchanged(record))
        return;
    const char *source = arena_format(&page->arena, "%s %s", json_string_at(record, "file"),
                                      json_string_at(record, "run"));
    const char *name = arena_format(&page->arena, "%s", json_string_at(record, "name"));
    uint64_t key = hash_mix(hash_bytes(source, strlen(source)), hash_bytes(name, strlen(name)));
    page->open_rows.arena = &page->arena;
    uint32_t number = idmap_get(&page->open_rows, key);
    if (!number || page->rows.items[number - 1].whole.panel) {
        ARENA_PUSH(&page->arena, &page->rows, (PageRow){source, name});
        idmap_put(&page->open_rows, key, number = page->rows.count);
    }
    PageRow *row = &page->rows.items[number - 1];
    PageStep step = {pass, add_panel(page, record), record_verdict(record)};
    if (json_object_get(record, "pass"))
        ARENA_PUSH(&page->arena, &row->steps, step);
    else
        row->whole = step;
}

static void print_link(Text *out, PageStep step)
{
    const char *verdict = proof_verdict_text(step.verdict);
    text_format(out, "<a class=\"step %s\" href=\"#s%u\" title=\"%s\">%s</a>", verdict, step.panel,
                verdict, marks[step.verdict]);
}

static void print_row(Text *out, const PageRow *row, uint32_t pass_count)
{
    text_add(out, "<tr>");
    markup_element(out, "th", row->name);
    text_add(out, "<td>");
    if (row->whole.panel) {
        print_link(out, row->whole);
        text_format(out, " %s", proof_verdict_text(row->whole.verdict));
    }
    for (uint32_t pass = 0; pass < pass_count; pass++) {
        text_add(out, "<td>");
        for (uint32_t i = 0; i < row->steps.count; i++)
            if (row->steps.items[i].pass == pass)
                print_link(out, row->steps.items[i]);
    }
    text_add(out, "</tr>\n");
}

static void print_matrix(Text *out, const StepPage *page, const CountTable *passes)
{
    text_add(out, "<table><thead><tr><th>function<th>as a whole");
    for (uint32_t i = 0; i < passes->rows.count; i++) {
        text_add(out, "<th>");
        markup_element(out, "span", passes->rows.items[i].name);
    }
    text_add(out, "</tr></thead><tbody>\n");
    const char *source = " ";
    for (uint32_t i = 0; i < page->rows.count; i++) {
        const PageRow *row = &page->rows.items[i];
        if (strcmp(source, row->source) != 0) {
            text_format(out, "<tr><th colspan=\"%u\">", passes->rows.count + 2);
            markup_escape(out, source = row->source);
            text_add(out, "</tr>\n");
        }
        print_row(out, row, passes->rows.count);
    }
    text_add(out, "</tbody></table>\n");
}

void step_page_print(Text *out, const StepPage *page, const Summary *summary)
{
    markup_start_page(out, "assay validate", style);
    Text text = {0};
    summary_print_totals(&text, summary);
    markup_element(out, "pre", text_string(&text));
    text_truncate(&text, 0);
    summary_print_tables(&text, summary);
    text_add(out, "<details><summary>By pass and by cause</summary>");
    markup_element(out, "pre", text_string(&text));
    text_add(out, "</details>\n<p>Each mark is one step, and opens what the pass changed:");
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++)
        text_format(out, " <span class=\"step %s\">%s</span> %s", proof_verdict_text(verdict),
                    marks[verdict], proof_verdict_text(verdict));
    text_add(out, "</p>\n");
    print_matrix(out, page, &summary->passes);
    text_add(out, text_string(&page->panels));
    text_free(&text);
}

void step_page_free(StepPage *page)
{
    arena_free(&page->arena);
    text_free(&page->panels);
}
