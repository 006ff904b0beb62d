/* Everything that came from a campaign's folder goes through markup_escape. Anchors are numbers. */
#include "fuzz/report/page.h"

#include "fuzz/campaign/writeup.h"
#include "fuzz/report/chart.h"
#include "host/json.h"
#include "host/line_diff.h"
#include "host/markup.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_SHOWN_BYTES = 64 << 10 };

static const char style[] =
    "article{border-top:2px solid var(--line);margin-top:2rem}\n"
    ".row{display:flex;flex-wrap:wrap;gap:.5rem 1.5rem;margin:1rem 0}\n"
    ".row>section{flex:1 1 24rem;min-width:0}.row>figure{flex:1 1 12rem}\n"
    "svg path{fill:#3b78c433;stroke:var(--ink);stroke-width:1.5}\n"
    "svg text{fill:currentColor;font-size:13px}\n"
    "#index{width:100%}#index td:nth-child(-n+2),#index td:nth-child(4){white-space:nowrap}\n"
    "#index small{display:block;opacity:.75}label{margin:0 1rem 0 .2rem}\n"
    ".tag{padding:.05rem .5rem;border-radius:1rem;background:var(--wash);font-size:13px}\n"
    ".tag.wrong,.tag.new{background:#f8514944}.tag.undefined{background:#d2992244}\n"
    ".tag.fixed{background:#2ea04344}\n"
    "body:has(#wrong:not(:checked)) .is-wrong,body:has(#poison:not(:checked)) .is-poison,\n"
    "body:has(#undefined:not(:checked)) .is-undefined,body:has(#old:not(:checked)) .is-old"
    "{display:none}\n";

typedef struct Entry {
    const char *name;
    Finding finding;
} Entry;

typedef VEC(Entry) Entries;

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

static const char *shortened(Arena *arena, const char *text)
{
    return strnlen(text, MOST_SHOWN_BYTES + 1) <= MOST_SHOWN_BYTES
               ? text
               : arena_format(arena, "%.*s\n[cut here; the finding's folder has the rest]",
                              MOST_SHOWN_BYTES, text);
}

static void listing(Text *out, Arena *arena, const char *title, const char *text)
{
    if (!text || !*text)
        return;
    text_add(out, "<section>");
    markup_element(out, "h4", title);
    listing_html(out, shortened(arena, text));
    text_add(out, "</section>\n");
}

static void tag(Text *out, const char *class, const char *text)
{
    text_format(out, "<span class=\"tag %s\">", class);
    markup_escape(out, text);
    text_add(out, "</span>");
}

/* By which the check boxes hide it. */
static void open_filtered(Text *out, const char *name, const json_t *record)
{
    text_format(out, "<%s class=\"is-%s%s\"", name, severity_name(finding_severity(record)),
                finding_status(record) == STATUS_NEW ? "" : " is-old");
}

static void command_rows(Text *out, const json_t *record)
{
    row(out, "Optimizer", json_string_at(record, "optimizer"));
    row(out, "With drawn passes", json_string_at(record, "drawn_optimizer"));
    row(out, "Back end", json_string_at(record, "backend"));
    row(out, "Version", json_string_at(record, "tool_version"));
    const json_t *shows = json_object_get(record, "original_command_shows_it");
    if (shows && !commands_are_equal(finding_commands(record), finding_original_commands(record)))
        row(out, "That command",
            json_is_true(shows) ? "shows it in the reduced file too"
                                : "hides it in the reduced file");
    Text baselines = {0};
    writeup_baselines(&baselines, record);
    row(out, "Baselines", baselines.bytes);
    text_free(&baselines);
    row(out, "Known from", json_string_at(record, "known_from"));
    row(out, "Replay", json_string_at(record, "replay"));
}

static void facts(Text *out, const json_t *record, const Text *witness)
{
    const json_t *failure = finding_failure(record);
    json_t *engines = json_object_get(json_object_get(record, "evidence"), "engines"), *value;
    const char *key;
    text_add(out, "\n<table>\n");
    row(out, "Blame", json_string_at(record, "blame"));
    row(out, "Cause", json_string_at(record, "cause"));
    row(out, "What differs", json_string_at(failure, "detail"));
    row(out, "Function", json_string_at(failure, "function"));
    if (json_object_get(failure, "witness"))
        row(out, "Witness", witness->length ? witness->bytes : "no arguments");
    row(out, "Expected", json_string_at(failure, "expected"));
    if (!json_object_size(engines))
        row(out, "Actual", json_string_at(failure, "actual"));
    json_object_foreach (engines, key, value)
        row(out, key, json_string_value(value));
    command_rows(out, record);
    text_add(out, "</table>\n");
}

static void listings(Text *out, const Finding *finding, const char *before)
{
    Arena arena = {0};
    json_t *evidence = json_object_get(finding->record, "evidence"), *value;
    const char *after = json_string_at(evidence, "after"), *key;
    const char *title = finding->files[FILE_REDUCED].length ? "Before" : "Before, not reduced";
    if (*after && strcmp(before, after) != 0)
        line_diff_html(out, title, shortened(&arena, before), "After", shortened(&arena, after));
    else
        listing(out, &arena, title, before);
    text_add(out, "<div class=\"row\">\n");
    json_object_foreach (json_object_get(evidence, "code"), key, value)
        listing(out, &arena, key, json_string_value(value));
    listing(out, &arena, "Standard error", json_string_at(evidence, "messages"));
    listing(out, &arena, "driver.c", finding->files[FILE_DRIVER].bytes);
    text_add(out, "</div>\n");
    arena_free(&arena);
}

static void article(Text *out, const Entry *entry, uint32_t anchor)
{
    Text before = {0}, witness = {0}, markdown = {0};
    writeup_listing(&entry->finding, &before, &witness);
    writeup_markdown(&markdown, &entry->finding);
    open_filtered(out, "article", entry->finding.record);
    text_format(out, " id=\"f%u\">", anchor);
    markup_element(out, "h3", entry->name);
    facts(out, entry->finding.record, &witness);
    listings(out, &entry->finding, text_string(&before));
    text_add(out, "<details><summary>A report to paste, in Markdown</summary>");
    markup_element(out, "pre", markdown.bytes);
    text_add(out, "</details></article>\n");
    text_free(&before);
    text_free(&witness);
    text_free(&markdown);
}

static void index_row(Text *out, const Entry *entry, uint32_t anchor)
{
    const json_t *record = entry->finding.record, *failure = finding_failure(record);
    const char *status = finding_status_name(finding_status(record));
    Severity severity = finding_severity(record);
    open_filtered(out, "tr", record);
    text_add(out, "><td>");
    tag(out, status, status);
    text_add(out, "</td><td>");
    tag(out, severity_name(severity),
        json_string_at(finding_severity(failure) == severity ? failure : record, "kind"));
    text_format(out, "</td><td><a href=\"#f%u\">", anchor);
    markup_escape(out, entry->name);
    text_add(out, "</a>");
    markup_element(out, "small", json_string_at(failure, "detail"));
    text_format(out, "</td><td>%" PRIu64 "</td>", finding_hits(record));
    const char *version = json_string_at(record, "tool_version");
    markup_element(out, "td", *version ? version : "not recorded");
    text_add(out, "</tr>\n");
}

static void index_table(Text *out, Entries entries)
{
    static const char *const filters[][2] = {{"wrong", "wrong values and crashes"},
                                             {"undefined", "undefined behaviour"},
                                             {"poison", "poison only"},
                                             {"old", "known and fixed"}};
    text_add(out, "<p>Show: ");
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        text_format(out, "<input type=\"checkbox\" id=\"%s\" checked><label for=\"%s\">%s</label>",
                    filters[i][0], filters[i][0], filters[i][1]);
    text_add(out, "</p>\n<table id=\"index\">\n<tr><th>Status</th><th>Kind</th><th>Finding</th>"
                  "<th>Hits</th><th>Version</th></tr>\n");
    for (uint32_t i = 0; i < entries.count; i++)
        index_row(out, &entries.items[i], i);
    text_add(out, "</table>\n");
}

static int by_rank(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    int order = finding_rank(a->finding.record, b->finding.record);
    return order ? order : strcmp(a->name, b->name);
}

static void read_entries(Entries *entries, const Directory *names, const char *folder,
                         const char *area, Severity least)
{
    for (uint32_t i = 0; i < names->names.count; i++) {
        Entry entry = {names->names.items[i]};
        Text path = {0};
        text_format(&path, "%s/%s/%s", folder, area, entry.name);
        if (finding_read(&entry.finding, path.bytes) &&
            finding_severity(entry.finding.record) >= least)
            VEC_PUSH(entries, entry);
        else
            finding_free(&entry.finding);
        text_free(&path);
    }
}

static void findings(Text *out, const Merged *merged, const char *folder, Severity least)
{
    Entries entries = {0};
    read_entries(&entries, &merged->findings, folder, NEW_FINDINGS, least);
    read_entries(&entries, &merged->known, folder, KNOWN_FINDINGS, least);
    uint32_t counts[STATUS_COUNT] = {0};
    for (uint32_t i = 0; i < entries.count; i++)
        counts[finding_status(entries.items[i].finding.record)]++;
    text_format(out, "<h2>Findings: %u new, %u known, %u fixed</h2>\n", counts[STATUS_NEW],
                counts[STATUS_KNOWN] + counts[STATUS_BASELINE], counts[STATUS_FIXED]);
    if (entries.count) {
        qsort(entries.items, entries.count, sizeof(Entry), by_rank);
        index_table(out, entries);
    }
    for (uint32_t i = 0; i < entries.count; i++) {
        article(out, &entries.items[i], i);
        finding_free(&entries.items[i].finding);
    }
    VEC_FREE(&entries);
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

void report_page(Text *out, const Merged *merged, const char *folder, Severity least)
{
    Text css = {0};
    text_format(&css, "%s%s", style, line_diff_style);
    markup_start_page(out, "assay report", css.bytes);
    text_free(&css);
    progress(out, merged);
    findings(out, merged, folder, least);
    text_add(out, "</html>\n");
}
