#include "cli/proofs.h"

#include "host/clock.h"
#include "host/file.h"
#include "host/json.h"
#include "host/markup.h"
#include "optimizer/ir/text/read.h"
#include "smt/solving/solver.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <string.h>

enum { PROGRESS_SECONDS = 10, MAX_SAVED_NAME = 60 };

#define DEFAULT_SAVE_FOLDER "assay-out/refuted"

static uint32_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static bool create_folder(const char *folder)
{
    if (directory_create(folder))
        return true;
    report_error("cannot create %s: %s", folder, strerror(errno));
    return false;
}

bool proofs_start(Proofs *proofs, const ProofSettings *settings, const char *suite)
{
    ProofBudget budget = {
        .options = {.seconds = settings->timeout,
                    .megabytes = (uint32_t)MIN(settings->megabytes, UINT32_MAX),
                    .skip_testing = settings->no_search,
                    .no_undef = settings->no_undef,
                    .wants_reproducers = settings->save != NULL,
                    .wants_cross_check = settings->cross_check,
                    .solver = solver_options(&settings->solver)},
        .jobs = (uint32_t)MIN(settings->jobs ? settings->jobs : core_count(), MAX_JOBS),
    };
    *proofs = (Proofs){settings,
                       {suite, settings->json, settings->junit},
                       {budget, {proofs_report, proofs}},
                       .last_progress = wall_seconds()};
    if (!solver_settings_start(&settings->solver) ||
        (settings->save && !create_folder(settings->save)))
        return false;
    proofs->names = json_object();
    proofs->missing_links = json_object();
    return true;
}

/* The cache */

static const char *default_cache_folder(Arena *arena)
{
    const char *root = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return root && *root == '/' ? arena_format(arena, "%s/assay", root)
           : home && *home      ? arena_format(arena, "%s/.cache/assay", home)
                                : NULL;
}

/* The program's bytes stand for its version, so that no rebuild meets stale verdicts. */
static bool identify(ProofBudget *budget)
{
    const ValidateOptions *options = &budget->options;
    Text text = {0};
    bool is_read = file_read("/proc/self/exe", MAX_SOURCE_BYTES, &text);
    text_format(&text, "%s %a %u %d %d %d %d %d", solver_version(), validate_seconds(options),
                options->megabytes, options->wants_reproducers, options->solver.z3_alone,
                options->no_undef, options->skip_testing, options->wants_cross_check);
    budget->identity = cache_key_add((CacheKey){0}, text.bytes, text.length);
    text_free(&text);
    return is_read;
}

bool proofs_use_cache(Proofs *proofs, const char *folder, Arena *arena)
{
    ProofBudget *budget = &proofs->queue.budget;
    const char *chosen = folder ? folder : default_cache_folder(arena);
    /* A verdict from the cache would leave its queries out. */
    if (!chosen || proofs->settings->solver.dump_folder)
        return true;
    if (identify(budget) && cache_open(chosen))
        budget->cache = chosen;
    else if (folder)
        report_error("cannot keep a cache in %s: %s", folder, strerror(errno));
    return budget->cache || !folder;
}

/* Reporting */

static void add_as_file_name(Text *path, const char *name)
{
    for (size_t i = 0; name[i] && i < MAX_SAVED_NAME; i++)
        text_add_char(path, isalnum((unsigned char)name[i]) ? name[i] : '_');
    if (*name)
        text_add_char(path, '.');
}

/* A name that had to be cut or respelled gains a hash, so that no file replaces another's. */
static void add_saved_stem(Text *path, const json_t *record)
{
    const char *file = json_string_at(record, "file"), *name = json_string_at(record, "name");
    const char *run = json_string_at(record, "run");
    add_as_file_name(path, file + strlen(file) - MIN(strlen(file), MAX_SAVED_NAME));
    size_t start = path->length;
    add_as_file_name(path, name);
    if (*run || strlen(file) > MAX_SAVED_NAME ||
        strncmp(path->bytes + start, name, strlen(name)) != 0) {
        CacheKey key = cache_key_add_string(cache_key_add_string((CacheKey){0}, file), name);
        text_format(path, "%08x.", (uint32_t)cache_key_add_string(key, run).words[0]);
    }
    add_as_file_name(path, json_string_at(record, "target"));
    if (json_object_get(record, "step"))
        text_format(path, "%lld.", json_integer_value(json_object_get(record, "step")));
}

static void save_attachments(const Proofs *proofs, const json_t *record, Text *detail)
{
    static const char *const kinds[] = {"before", "after", "source", "target"};
    const char *folder = proofs->settings->save ? proofs->settings->save : DEFAULT_SAVE_FOLDER;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *module = record_attachment(record, kinds[i]);
        if (!*module || !create_folder(folder))
            continue;
        Text path = {0};
        text_format(&path, "%s/", folder);
        add_saved_stem(&path, record);
        text_format(&path, "%s.ll", kinds[i]);
        if (output_write(path.bytes, module, strlen(module)))
            text_format(detail, "\nsaved %s", path.bytes);
        text_free(&path);
    }
}

static void add_title(Text *title, const json_t *record)
{
    const char *file = json_string_at(record, "file"), *name = json_string_at(record, "name");
    if (*file && strcmp(file, name) != 0)
        text_format(title, "%s: ", file);
    if (json_object_get(record, "run"))
        text_format(title, "%s: ", json_string_at(record, "run"));
    text_add(title, name);
    if (json_object_get(record, "target"))
        text_format(title, ", %s", json_string_at(record, "target"));
    if (json_object_get(record, "pass"))
        text_format(title, ", step %lld, %s", json_integer_value(json_object_get(record, "step")),
                    json_string_at(record, "pass"));
}

static void print_counts(const Proofs *proofs, const char *end)
{
    const char *separator = "";
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++, separator = ", ")
        fprintf(stderr, "%s%u %s", separator, proofs->counts[verdict], proof_verdict_text(verdict));
    if (proofs->unchanged)
        fprintf(stderr, ", %u unchanged", proofs->unchanged);
    fputs(end, stderr);
}

bool proofs_progress_is_due(Proofs *proofs)
{
    if (wall_seconds() < proofs->last_progress + (double)PROGRESS_SECONDS)
        return false;
    proofs->last_progress = wall_seconds();
    return true;
}

static void note_link(Proofs *proofs, const json_t *record)
{
    const char *file = json_string_at(record, "file"), *target = json_string_at(record, "target");
    Text text = {0};
    text_format(&text, "%s%s%s", file, *file ? ": " : "", json_string_at(record, "name"));
    json_t *name = json_text(text.bytes, text.length);
    json_t *links = json_object_get(proofs->missing_links, json_string_value(name));
    if (!links)
        json_object_set_new(proofs->missing_links, json_string_value(name), links = json_array());
    const char *link = *target                           ? target
                       : json_object_get(record, "pass") ? json_string_at(record, "pass")
                                                         : "its IR";
    if (record_verdict(record) != PROOF_PROVED)
        json_array_append_new(links,
                              json_sprintf("%s (%s)", link, json_string_at(record, "verdict")));
    json_decref(name);
    text_free(&text);
}

static void print_chain(const Proofs *proofs)
{
    Text text = {0}, shown = {0};
    size_t whole = 0;
    const char *name;
    json_t *links;
    json_object_foreach (proofs->missing_links, name, links) {
        whole += !json_array_size(links);
        for (size_t i = 0; i < json_array_size(links); i++)
            text_format(&text, "%s%s%s%s", i ? "" : "\n  ", i ? "" : name, i ? ", " : " lacks ",
                        json_string_value(json_array_get(links, i)));
    }
    terminal_escape(&shown, text_string(&text));
    fprintf(stderr, "%zu of %zu functions are proved from their IR to machine code%s\n", whole,
            json_object_size(proofs->missing_links), text_string(&shown));
    text_free(&text);
    text_free(&shown);
}

static void count(Proofs *proofs, const json_t *record)
{
    ProofVerdict verdict = record_verdict(record);
    json_object_set_new(proofs->names, json_string_at(record, "name"), json_true());
    if (proofs->follows_chain)
        note_link(proofs, record);
    if (verdict == PROOF_PROVED && record_is_unchanged(record))
        proofs->unchanged++;
    else
        proofs->counts[verdict]++;
    if (verdict == PROOF_REFUTED && !proofs->first_wrong_pass.length)
        terminal_escape(&proofs->first_wrong_pass, json_string_at(record, "pass"));
    if (!proofs->is_summarized && proofs_progress_is_due(proofs)) {
        fputs("assay: ", stderr);
        print_counts(proofs, " so far\n");
    }
}

static void announce(Proofs *proofs, const char *compared)
{
    if (!*compared || !strcmp(compared, text_string(&proofs->announced)))
        return;
    Text line = {0};
    terminal_escape(&line, compared);
    fflush(stdout);
    fprintf(stderr, "assay: comparing %s\n", line.bytes);
    text_free(&line);
    text_truncate(&proofs->announced, 0);
    text_add(&proofs->announced, compared);
}

void proofs_report(void *user, json_t *record)
{
    Proofs *proofs = user;
    ProofVerdict verdict = record_verdict(record);
    Text title = {0}, detail = {0};
    text_add(&detail, json_string_at(record, "detail"));
    save_attachments(proofs, record, &detail);
    if (proofs->verdicts.json)
        text_add(&title, json_string_at(record, "name"));
    else
        add_title(&title, record);
    if (!proofs->verdicts.json)
        announce(proofs, json_string_at(record, "compared"));
    count(proofs, record);
    bool is_silent = *record_attachment(record, "reported") && !proofs->verdicts.json;
    json_object_del(record, "attached");
    json_object_del(record, "detail");
    if (is_silent)
        verdicts_record(&proofs->verdicts, title.bytes, proof_verdict_text(verdict),
                        exit_code_of_proof(verdict), detail.bytes);
    else
        verdicts_add(&proofs->verdicts, title.bytes, proof_verdict_text(verdict),
                     exit_code_of_proof(verdict), detail.bytes, json_incref(record));
    json_decref(record);
    text_free(&title);
    text_free(&detail);
}

/* Asking */

void proofs_describe(Proofs *proofs, const char *format, ...)
{
    text_truncate(&proofs->compared, 0);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&proofs->compared, format, arguments);
    va_end(arguments);
}

static json_t *with_context(const Proofs *proofs, json_t *record)
{
    if (proofs->file)
        json_object_set_new(record, "file", json_c_string(proofs->file));
    if (proofs->compared.length)
        json_object_set_new(record, "compared", json_c_string(proofs->compared.bytes));
    return record;
}

void proofs_add_pair(Proofs *proofs, FunctionPair pair, json_t *record)
{
    proof_queue_add_pair(&proofs->queue, pair, with_context(proofs, record), NULL);
}

void proofs_add_record(Proofs *proofs, json_t *record)
{
    proof_queue_add_record(&proofs->queue, with_context(proofs, record));
}

void proofs_add_error(Proofs *proofs, json_t *record)
{
    record_attach(record, "reported", json_string("yes"));
    proofs_add_record(proofs, record);
}

FunctionPair pair_of_change(const PassChange *change)
{
    return (FunctionPair){change->before, change->after,
                          .knows_callers = change->whole_module && change->pass == PASS_ARGUMENTS,
                          .is_own_step = true};
}

json_t *record_of_step(const char *name, const char *pass, uint32_t step)
{
    json_t *record = record_new(name, PROOF_UNKNOWN, NULL);
    json_object_update_new(record,
                           json_pack("{s:o, s:i}", "pass", json_c_string(pass), "step", (int)step));
    return record;
}

bool proofs_add_step(void *user, const PassChange *change)
{
    Proofs *proofs = user;
    proofs_add_pair(
        proofs, pair_of_change(change),
        record_of_step(func_symbol(change->after)->name, pass_name(change->pass), ++proofs->steps));
    return true;
}

ExitCode proofs_finish(Proofs *proofs)
{
    proof_queue_drain(&proofs->queue);
    uint32_t total = proofs->unchanged;
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++)
        total += proofs->counts[verdict];
    if (total > 1 && !proofs->verdicts.json && !proofs->is_summarized)
        print_counts(proofs, "\n");
    if (proofs->follows_chain)
        print_chain(proofs);
    json_decref(proofs->missing_links);
    if (proofs->first_wrong_pass.length)
        fprintf(stderr, "assay: the first wrong pass is %s\n", proofs->first_wrong_pass.bytes);
    text_free(&proofs->first_wrong_pass);
    text_free(&proofs->compared);
    text_free(&proofs->announced);
    json_decref(proofs->names);
    return verdicts_finish(&proofs->verdicts);
}
