/* Everything that came from a campaign's folder goes through markup_escape. Anchors are numbers. */
#include "fuzz/report/page.h"

#include "fuzz/campaign/findings.h"
#include "fuzz/report/chart.h"
#include "host/file.h"
#include "host/markup.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

enum { MOST_SHOWN_BYTES = 64 << 10 };

static const char style[] = "article{border-top:2px solid var(--line);margin-top:2rem}\n"
                            ".row{display:flex;flex-wrap:wrap;gap:.5rem 1.5rem;margin:1rem 0}\n"
                            ".row>section{flex:1 1 24rem;min-width:0}.row>figure{flex:1 1 12rem}\n"
                            "svg path{fill:#3b78c433;stroke:var(--ink);stroke-width:1.5}\n"
                            "svg text{fill:currentColor;font-size:13px}\n";

typedef struct Entry {
    const char *name;
    json_t *record;
    const char *blame;
} Entry;

/* NULL if there is no such string. */
static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void row(Text *out, const char *heading, const char *text)
{
    if (!text || !*text)
        return;
    text_add(out, "<tr>");
    markup_element(out, "th", heading);
    text_add(out, "<td>");
    markup_element(out, "code", text);
    text_add(out, "</td></tr>\n");
}

static void listing(Text *out, const char *title, const char *text)
{
    if (!text || !*text)
        return;
    Text shown = {0};
    text_append(&shown, text, strnlen(text, MOST_SHOWN_BYTES));
    if (text[shown.length])
        text_add(&shown, "\n[cut here; the finding's folder has the rest]");
    text_add(out, "<section>");
    markup_element(out, "h4", title);
    markup_element(out, "pre", shown.bytes);
    text_add(out, "</section>\n");
    text_free(&shown);
}

/* Without the comments at its top, which say what the table beside it does. */
static void program(Text *out, const char *folder, const Entry *entry)
{
    Text path = {0}, source = {0};
    bool reduced = json_object_get(entry->record, "reduced") != NULL;
    text_format(&path, "%s/findings/%s/%s.ll", folder, entry->name,
                reduced ? "reduced" : "original");
    file_read(path.bytes, MAX_SOURCE_BYTES, &source);
    const char *body = text_string(&source);
    while ((*body == ';' || *body == '\n') && strchr(body, '\n'))
        body = strchr(body, '\n') + 1;
    listing(out, reduced ? "Before, reduced" : "Before, not reduced", body);
    text_free(&path);
    text_free(&source);
}

static void finding(Text *out, const char *folder, const Entry *entry, uint32_t anchor)
{
    const json_t *reduced = json_object_get(entry->record, "reduced");
    const json_t *failure = json_is_object(reduced) ? reduced : entry->record;
    json_t *evidence = json_object_get(entry->record, "evidence"), *value;
    const char *key;
    text_format(out, "<article id=\"f%u\">", anchor);
    markup_element(out, "h3", entry->name);
    text_add(out, "\n<table>\n");
    row(out, "Blame", entry->blame);
    row(out, "Optimizer", string_at(entry->record, "optimizer"));
    row(out, "What differs", string_at(failure, "detail"));
    row(out, "Function", string_at(failure, "function"));
    const char *arguments = string_at(failure, "arguments");
    row(out, "Witness", arguments && !*arguments ? "no arguments" : arguments);
    row(out, "Expected", string_at(failure, "expected"));
    if (!json_object_size(json_object_get(evidence, "engines")))
        row(out, "Actual", string_at(failure, "actual"));
    json_object_foreach (json_object_get(evidence, "engines"), key, value)
        row(out, key, json_string_value(value));
    row(out, "Replay", string_at(entry->record, "replay"));
    text_add(out, "</table>\n<div class=\"row\">\n");
    program(out, folder, entry);
    listing(out, "After", string_at(evidence, "after"));
    text_add(out, "</div>\n<div class=\"row\">\n");
    json_object_foreach (json_object_get(evidence, "code"), key, value)
        listing(out, key, json_string_value(value));
    text_add(out, "</div></article>\n");
}

static int by_blame(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    int order = strcmp(a->blame, b->blame);
    return order ? order : strcmp(a->name, b->name);
}

static void index_by_blame(Text *out, const Entry *entries, uint32_t count)
{
    text_add(out, "<table>\n<tr><th>Blame</th><th>Findings</th></tr>\n");
    for (uint32_t i = 0; i < count;) {
        const char *blame = entries[i].blame;
        text_add(out, "<tr>");
        markup_element(out, "td", blame);
        text_add(out, "<td>");
        for (; i < count && strcmp(entries[i].blame, blame) == 0; i++) {
            text_format(out, "<a href=\"#f%u\">", i);
            markup_escape(out, entries[i].name);
            text_add(out, "</a><br>");
        }
        text_add(out, "</td></tr>\n");
    }
    text_add(out, "</table>\n");
}

static void findings(Text *out, const Directory *names, const char *folder)
{
    Arena arena = {0};
    uint32_t count = names->names.count;
    Entry *entries = ARENA_ARRAY(&arena, Entry, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = names->names.items[i];
        json_t *record = finding_record(arena_format(&arena, "%s/findings/%s", folder, name));
        const char *blame = string_at(record, "blame");
        entries[i] = (Entry){name, record, blame ? blame : "not known"};
    }
    qsort(entries, count, sizeof *entries, by_blame);
    text_format(out, "<h2>Findings: %u</h2>\n", count);
    if (count)
        index_by_blame(out, entries, count);
    for (uint32_t i = 0; i < count; i++) {
        finding(out, folder, &entries[i], i);
        json_decref(entries[i].record);
    }
    arena_free(&arena);
}

static void progress(Text *out, const Merged *merged)
{
    size_t shards = json_array_size(merged->shards);
    text_format(out, "<p>%zu %s, the longest of %.0f seconds.</p>\n<div class=\"row\">\n", shards,
                shards == 1 ? "shard" : "shards", merged->seconds);
    report_chart(out, merged->samples, "programs", "Programs");
    report_chart(out, merged->samples, "compared", "Compared");
    report_chart(out, merged->samples, "operations", "Operations reached");
    if (merged->own_compiler) {
        report_chart(out, merged->samples, "passes", "Passes reached");
        report_chart(out, merged->samples, "rules", "Rules fired");
    }
    text_add(out, "</div>\n");
    Text summary = {0};
    tally_describe(&summary, &merged->tally);
    tally_describe_unreached(&summary, &merged->tally, merged->own_compiler);
    text_add(out, "<details><summary>What was compared, wasted and never reached</summary>");
    markup_element(out, "pre", summary.bytes);
    text_add(out, "</details>\n");
    text_free(&summary);
}

void report_page(Text *out, const Merged *merged, const char *folder)
{
    markup_start_page(out, "assay report", style);
    progress(out, merged);
    findings(out, &merged->findings, folder);
    text_add(out, "</html>\n");
}
