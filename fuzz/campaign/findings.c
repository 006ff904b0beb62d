/* Folders are built under work/ and renamed into place, so a kill leaves none half written. */
#include "fuzz/campaign/findings.h"

#include "fuzz/campaign/writeup.h"
#include "host/directory.h"
#include "host/file.h"
#include "host/json.h"
#include "host/process.h"
#include "host/words.h"
#include "optimizer/ir/text/read.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const file_names[FINDING_FILES] = {"original.ll", "reduced.ll", "pair.ll",
                                                      "driver.c"};

Finding finding_new(const FindingStore *store, const Module *m, const Text *input,
                    const Failure *failure, uint64_t run)
{
    Finding finding = {failure_to_json(failure, m)};
    json_object_set_new(finding.record, "seed", json_sprintf("%" PRIu64, store->seed));
    json_object_set_new(finding.record, "run", json_integer((json_int_t)run));
    commands_to_json(finding.record, "", store->commands);
    if (m)
        failure_print_header(&finding.files[FILE_ORIGINAL], failure);
    text_append(&finding.files[FILE_ORIGINAL], text_string(input), input->length);
    return finding;
}

bool finding_read(Finding *finding, const char *folder)
{
    Arena arena = {0};
    *finding = (Finding){json_load_file(arena_format(&arena, "%s/finding.json", folder), 0, NULL)};
    Failure failure = {0};
    bool whole = json_object_get(finding->record, "pair") ||
                 failure_from_json(&failure, finding->record, &(Diagnostic){0});
    failure_free(&failure);
    for (FindingFile file = 0; file < FINDING_FILES; file++)
        whole &= file_read(arena_format(&arena, "%s/%s", folder, file_names[file]),
                           MAX_SOURCE_BYTES, &finding->files[file]) ||
                 file != FILE_ORIGINAL;
    arena_free(&arena);
    return whole &&
           (finding->files[FILE_REDUCED].length || !json_object_get(finding->record, "reduced"));
}

void finding_free(Finding *finding)
{
    json_decref(finding->record);
    for (FindingFile file = 0; file < FINDING_FILES; file++)
        text_free(&finding->files[file]);
}

static FindingFile smallest_file(const Finding *finding)
{
    return finding->files[FILE_REDUCED].length ? FILE_REDUCED : FILE_ORIGINAL;
}

const Text *finding_smallest(const Finding *finding)
{
    return &finding->files[smallest_file(finding)];
}

bool finding_is_unreduced(const char *name)
{
    return word_starts_with(name, UNREDUCED_PREFIX);
}

/* Records */

/* A command that is not UTF-8 is compared as JSON holds it. */
bool finding_is_from(const json_t *record, CompilerCommands commands)
{
    json_t *ours = json_object();
    commands_to_json(ours, "", commands);
    bool same = commands_are_equal(commands_from_json(ours, ""), commands_from_json(record, ""));
    json_decref(ours);
    return same;
}

const char *finding_status_name(FindingStatus status)
{
    static const char *const names[STATUS_COUNT] = {"new", "known", "baseline", "fixed"};
    return names[status];
}

FindingStatus finding_status(const json_t *record)
{
    FindingStatus status = STATUS_COUNT - 1;
    while (status && strcmp(finding_status_name(status), json_string_at(record, "status")) != 0)
        status--;
    return status;
}

void finding_set_status(json_t *record, FindingStatus status)
{
    json_object_set_new(record, "status", json_string(finding_status_name(status)));
}

const json_t *finding_failure(const json_t *record)
{
    const json_t *reduced = json_object_get(record, "reduced");
    return json_is_object(reduced) ? reduced : record;
}

CompilerCommands finding_original_commands(const json_t *record)
{
    CompilerCommands drawn = commands_from_json(record, "drawn_");
    return commands_are_given(drawn) ? drawn : commands_from_json(record, "");
}

CompilerCommands finding_commands(const json_t *record)
{
    CompilerCommands cut = commands_from_json(record, "reduced_");
    return commands_are_given(cut) ? cut : finding_original_commands(record);
}

static Severity severity_of(const json_t *object)
{
    Failure failure = {0};
    failure_from_json(&failure, object, &(Diagnostic){0});
    Severity severity = failure_severity(&failure);
    failure_free(&failure);
    return severity;
}

Severity finding_severity(const json_t *record)
{
    Severity original = severity_of(record), reduced = severity_of(finding_failure(record));
    return MAX(original, reduced);
}

uint64_t finding_hits(const json_t *record)
{
    const json_t *hits = json_object_get(record, "hits");
    return hits ? (uint64_t)json_integer_value(hits) : 1;
}

static json_int_t hits_of_shard(const json_t *record, const char *shard)
{
    return json_integer_value(json_object_get(json_object_get(record, "hits_by_shard"), shard));
}

void finding_add_hits(json_t *record, const char *shard, uint64_t hits)
{
    if (!json_is_object(json_object_get(record, "hits_by_shard")))
        json_object_set_new(record, "hits_by_shard", json_object());
    json_t *shards = json_object_get(record, "hits_by_shard"), *count;
    json_object_set_new(shards, shard,
                        json_integer(hits_of_shard(record, shard) + (json_int_t)hits));
    json_int_t total = 0;
    json_object_foreach (shards, shard, count)
        total += json_integer_value(count);
    json_object_set_new(record, "hits", json_integer(total));
}

void finding_merge_hits(json_t *record, const json_t *other)
{
    const char *shard;
    json_t *count;
    json_object_foreach (json_object_get(other, "hits_by_shard"), shard, count) {
        json_int_t more = json_integer_value(count) - hits_of_shard(record, shard);
        finding_add_hits(record, shard, (uint64_t)MAX(more, 0));
    }
}

int finding_rank(const json_t *a, const json_t *b)
{
    int order = (int)finding_status(a) - (int)finding_status(b);
    order = order ? order : (int)finding_severity(b) - (int)finding_severity(a);
    return order ? order
                 : (finding_hits(a) < finding_hits(b)) - (finding_hits(a) > finding_hits(b));
}

/* Writing */

bool campaign_create_folders(const char *out, Diagnostic *error)
{
    static const char *const folders[] = {NEW_FINDINGS, KNOWN_FINDINGS, "progress", "work"};
    bool created = true;
    for (size_t i = 0; created && i < COUNT_OF(folders); i++) {
        Text path = {0};
        text_format(&path, "%s/%s", out, folders[i]);
        created = (*out && directory_create(path.bytes)) ||
                  diagnose(error, 0, 0, "cannot create %s: %s", path.bytes, strerror(errno));
        text_free(&path);
    }
    return created;
}

const char *finding_place(Arena *arena, const FindingStore *store, const char *area,
                          const char *name, CompilerCommands commands)
{
    Text options = {0};
    commands_print_options(&options, commands);
    const char *plain = arena_format(arena, "%s/%s/%s", store->out, area, name);
    const char *suffixed = arena_format(
        arena, "%s-%08" PRIx32, plain, (uint32_t)hash_bytes(text_string(&options), options.length));
    text_free(&options);
    Finding there;
    bool is_ours = finding_read(&there, plain) && finding_is_from(there.record, commands);
    finding_free(&there);
    return is_ours || (access(plain, F_OK) != 0 && access(suffixed, F_OK) != 0) ? plain : suffixed;
}

/* Empty and this process's own, though other hosts may share the campaign's folder. */
static char *new_work_folder(Arena *arena, const FindingStore *store)
{
    return mkdtemp(arena_format(arena, "%s/work/finding-XXXXXX", store->out));
}

static void set_replay_command(const FindingStore *store, Finding *finding, const char *folder)
{
    const char *replayer = json_string_at(finding->record, "replayer");
    Text command = {0}, path = {0};
    text_format(&path, "%s/%s", folder, file_names[smallest_file(finding)]);
    bool is_pair = json_object_get(finding->record, "pair");
    if (is_pair) {
        text_add(&command, "sed -n 's/^;>//p' ");
        shell_quote(&command, path.bytes);
        text_add(&command, " | ");
    }
    shell_quote(&command, *replayer ? replayer : store->assay);
    text_add(&command, is_pair ? " validate --cross-check " : *replayer ? " " : " diff ");
    shell_quote(&command, path.bytes);
    text_add(&command, is_pair ? " -" : "");
    commands_print_options(&command, finding_commands(finding->record));
    json_object_set_new(finding->record, "replay", json_c_string(command.bytes));
    text_free(&command);
    text_free(&path);
}

static bool write_file(Arena *arena, const char *folder, const char *name, const Text *text)
{
    return file_write(arena_format(arena, "%s/%s", folder, name), text_string(text), text->length);
}

static bool write_record(Arena *arena, const Finding *finding, const char *folder)
{
    char *dump = json_dumps(finding->record, JSON_INDENT(2));
    Text record = {0}, issue = {0};
    text_format(&record, "%s\n", dump);
    writeup_markdown(&issue, finding);
    bool written = write_file(arena, folder, "finding.json", &record) &&
                   write_file(arena, folder, "issue.md", &issue);
    free(dump);
    text_free(&record);
    text_free(&issue);
    return written;
}

static bool cannot_save(const FindingStore *store, Diagnostic *error)
{
    return diagnose(error, 0, 0, "cannot save a finding in %s: %s", store->out, strerror(errno));
}

void finding_withdraw(const FindingStore *store, const char *folder)
{
    Arena arena = {0};
    const char *work = new_work_folder(&arena, store);
    if (work)
        rename(folder, work);
    directory_remove(work ? work : folder);
    arena_free(&arena);
}

bool finding_publish(const FindingStore *store, Finding *finding, const char *folder,
                     Diagnostic *error)
{
    if (!campaign_create_folders(store->out, error))
        return false;
    set_replay_command(store, finding, folder);
    json_object_set_new(finding->record, "severity",
                        json_string(severity_name(finding_severity(finding->record))));
    Arena arena = {0};
    const char *work = new_work_folder(&arena, store);
    bool published = work && chmod(work, 0755) == 0 && write_record(&arena, finding, work);
    for (FindingFile file = 0; published && file < FINDING_FILES; file++)
        if (file == FILE_ORIGINAL || finding->files[file].length)
            published = write_file(&arena, work, file_names[file], &finding->files[file]);
    if (published && renameat2(AT_FDCWD, work, AT_FDCWD, folder, RENAME_EXCHANGE) != 0) {
        /* There is nothing to exchange with, or the file system cannot. */
        finding_withdraw(store, folder);
        published = rename(work, folder) == 0 || errno == ENOTEMPTY || errno == EEXIST;
    }
    if (!published)
        cannot_save(store, error);
    if (work)
        directory_remove(work);
    arena_free(&arena);
    return published;
}

bool finding_update(const FindingStore *store, const char *folder, uint64_t hits, json_t *fields,
                    Diagnostic *error)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return true;
    flock(lock, LOCK_EX);
    Arena arena = {0};
    Finding finding;
    bool updated = true;
    if (finding_read(&finding, folder)) {
        /* Version 0.1.0 counted no hits, and had seen at least one. */
        if (!json_object_get(finding.record, "hits"))
            finding_add_hits(finding.record, "earlier", 1);
        finding_add_hits(finding.record, store->shard, hits);
        json_object_update(finding.record, fields);
        set_replay_command(store, &finding, folder);
        updated =
            write_record(&arena, &finding, folder) || errno == ENOENT || cannot_save(store, error);
    }
    finding_free(&finding);
    arena_free(&arena);
    close(lock);
    return updated;
}

const char *finding_save_unreduced(Arena *arena, const FindingStore *store, Finding *finding,
                                   Diagnostic *error)
{
    const Text *original = &finding->files[FILE_ORIGINAL];
    const char *name = arena_format(arena, UNREDUCED_PREFIX "%016" PRIx64,
                                    hash_bytes(original->bytes, original->length));
    const char *folder = finding_place(arena, store, NEW_FINDINGS, name, store->commands);
    return finding_publish(store, finding, folder, error) ? folder : NULL;
}
