#include "cli/steps/summary.h"

#include "host/json.h"
#include "host/words.h"

#include <ctype.h>
#include <string.h>

enum { MOST_CAUSES = 20, MOST_CAUSE_BYTES = 110, PASS_COLUMNS = 36 };

static void count(VerdictCounts *row, const json_t *record)
{
    row->total++;
    row->counts[record_verdict(record)]++;
    row->seconds += json_number_value(json_object_get(record, "seconds"));
}

static uint32_t count_under(CountTable *table, Arena *arena, const char *name, const json_t *record)
{
    uint64_t hash = hash_bytes(name, strlen(name));
    table->index.arena = arena;
    if (!idmap_get(&table->index, hash)) {
        ARENA_PUSH(arena, &table->rows,
                   (VerdictCounts){arena_format(arena, "%s", name), table->rows.count});
        idmap_put(&table->index, hash, table->rows.count);
    }
    uint32_t place = idmap_get(&table->index, hash) - 1;
    count(&table->rows.items[place], record);
    return place;
}

/* The reason without what sets one function apart from the next: its names and numbers. */
static void add_cause(Text *cause, const json_t *record)
{
    const char *c = json_string_at(record, "detail");
    if (word_starts_with(c, "step ") && strstr(c, ": "))
        c = strstr(c, ": ") + strlen(": ");
    if (record_verdict(record) == PROOF_BOUNDED && strchr(c, '\n'))
        c = strchr(c, '\n') + 1;
    text_add(cause, "");
    for (char last = ' '; *c && *c != '\n' && cause->length < MOST_CAUSE_BYTES; last = c[-1]) {
        bool is_name = *c == '%' || (*c == '@' && !word_starts_with(c, "@llvm."));
        if (is_name || (last == ' ' && isdigit((unsigned char)*c))) {
            text_add(cause, *c == '%' ? "%X" : *c == '@' ? "@X" : "N");
            c += strcspn(c, " ,:;)\n");
        } else {
            text_add_char(cause, *c++);
        }
    }
}

uint32_t summary_add(Summary *summary, const json_t *record)
{
    ProofVerdict verdict = record_verdict(record);
    bool is_step = json_object_get(record, "pass"), has_steps = json_object_get(record, "steps");
    if (record_is_unchanged(record)) {
        summary->unchanged++;
        return 0;
    }
    count(is_step ? &summary->steps : has_steps ? &summary->functions : &summary->files, record);
    if (verdict != PROOF_PROVED && verdict != PROOF_REFUTED &&
        !(has_steps && summary->steps.total)) {
        Text cause = {0};
        add_cause(&cause, record);
        count_under(&summary->causes, &summary->arena, cause.bytes, record);
        text_free(&cause);
    }
    return is_step ? count_under(&summary->passes, &summary->arena, json_string_at(record, "pass"),
                                 record)
                   : 0;
}

static int most_first(const void *left, const void *right)
{
    const VerdictCounts *a = left, *b = right;
    return a->total != b->total ? (a->total < b->total) - (a->total > b->total)
                                : (a->order > b->order) - (a->order < b->order);
}

static VerdictCounts *sorted_rows(const CountTable *table)
{
    VerdictCounts *rows = heap_copy(table->rows.items, table->rows.count * sizeof *rows);
    qsort(rows, table->rows.count, sizeof *rows, most_first);
    return rows;
}

static void print_passes(Text *out, const CountTable *table)
{
    text_format(out, "%-*s %6s", PASS_COLUMNS, "pass", "steps");
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++)
        text_format(out, " %s", proof_verdict_text(verdict));
    text_add(out, " seconds\n");
    VerdictCounts *rows = sorted_rows(table);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        text_format(out, "%-*s %6u", PASS_COLUMNS, rows[i].name, rows[i].total);
        for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++)
            text_format(out, " %*u", (int)strlen(proof_verdict_text(verdict)),
                        rows[i].counts[verdict]);
        text_format(out, " %7.1f\n", rows[i].seconds);
    }
    text_add_char(out, '\n');
    free(rows);
}

static void print_causes(Text *out, const CountTable *table)
{
    text_add(out, "undecided, by cause:\n");
    VerdictCounts *rows = sorted_rows(table);
    uint32_t others = 0;
    for (uint32_t i = 0; i < table->rows.count; i++)
        if (i < MOST_CAUSES)
            text_format(out, "%6u  %s\n", rows[i].total, rows[i].name);
        else
            others += rows[i].total;
    if (others)
        text_format(out, "%6u  other causes\n", others);
    text_add_char(out, '\n');
    free(rows);
}

static void print_line(Text *out, const char *title, const VerdictCounts *row)
{
    if (!row->total)
        return;
    text_format(out, "%s: %u", title, row->total);
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++) {
        if (row->counts[verdict])
            text_format(out, ", %u %s", row->counts[verdict], proof_verdict_text(verdict));
        if (row->counts[verdict] && verdict == PROOF_PROVED)
            text_format(out, " (%u%%)", (uint32_t)(100ULL * row->counts[verdict] / row->total));
    }
    text_add_char(out, '\n');
}

void summary_print_tables(Text *out, const Summary *summary)
{
    if (summary->passes.rows.count)
        print_passes(out, &summary->passes);
    if (summary->causes.rows.count)
        print_causes(out, &summary->causes);
}

void summary_print_totals(Text *out, const Summary *summary)
{
    print_line(out, "steps", &summary->steps);
    print_line(out, "changed functions", &summary->functions);
    if (summary->unchanged)
        text_format(out, "unchanged functions: %u\n", summary->unchanged);
    print_line(out, "not followed to the end", &summary->files);
}

void summary_free(Summary *summary)
{
    arena_free(&summary->arena);
}
