/* Everything in a campaign's folder is named by what makes it distinct, so merging is copying by
 * name and keeping the better of two. Only the corpus needs more: libFuzzer picks a subset with the
 * same coverage. */
#include "fuzz/campaign/merge.h"

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/findings.h"
#include "fuzz/campaign/progress.h"
#include "host/file.h"
#include "host/json.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLE_COUNT = 100 };

typedef struct Merge {
    Arena arena;
    char out[PATH_MAX];
    char assay[PATH_MAX];
    Merged *merged;
    Diagnostic *error;
} Merge;

static const char *join(Merge *merge, const char *folder, const char *name)
{
    return arena_format(&merge->arena, "%s/%s", folder, name);
}

/* Of two with one name, the smaller stays. It is new if either was. */
static void keep_better(Finding *ours, Finding *theirs)
{
    FindingStatus status = MIN(finding_status(ours->record), finding_status(theirs->record));
    if (finding_smallest(theirs)->length < finding_smallest(ours)->length)
        SWAP(*ours, *theirs);
    finding_merge_hits(ours->record, theirs->record);
    finding_set_status(ours->record, status);
}

static bool merge_finding(Merge *merge, const char *area, const char *from, const char *name)
{
    const FindingStore store = {merge->out, merge->assay};
    Finding theirs, ours = {0};
    bool saved;
    if (finding_read(&theirs, from)) {
        const char *signature = json_string_at(theirs.record, "signature");
        const char *to =
            finding_place(&merge->arena, &store, area,
                          *signature && word_starts_with(name, signature) ? signature : name,
                          commands_from_json(theirs.record, ""));
        bool is_duplicate = finding_read(&ours, to);
        merge->merged->duplicates += is_duplicate && strcmp(area, NEW_FINDINGS) == 0;
        if (is_duplicate)
            keep_better(&ours, &theirs);
        saved = finding_publish(&store, is_duplicate ? &ours : &theirs, to, merge->error);
    } else {
        /* A campaign that is still running withdraws each finding that it has reduced. */
        saved = access(from, F_OK) != 0 ||
                diagnose(merge->error, 0, 0, "%s is not a whole finding", from);
    }
    finding_free(&theirs);
    finding_free(&ours);
    return saved;
}

static bool merge_findings(Merge *merge, const char *folder, const char *area)
{
    const char *from = join(merge, folder, area);
    Directory findings = directory_list(from, "");
    bool saved = true;
    for (uint32_t i = 0; saved && i < findings.names.count; i++)
        saved = merge_finding(merge, area, join(merge, from, findings.names.items[i]),
                              findings.names.items[i]);
    directory_free(&findings);
    return saved;
}

static double seconds_of(const json_t *object)
{
    return json_number_value(json_object_get(object, "seconds"));
}

static bool merge_record(Merge *merge, const char *from, const char *to)
{
    json_t *record = progress_read(from, merge->error);
    json_t *known = json_load_file(to, 0, NULL);
    bool saved = record && ((known && seconds_of(known) >= seconds_of(record)) ||
                            progress_write(to, record, merge->error));
    json_decref(known);
    json_decref(record);
    return saved;
}

static bool merge_progress(Merge *merge, const char *folder)
{
    const char *from = join(merge, folder, "progress"), *to = join(merge, merge->out, "progress");
    Directory records = directory_list(from, ".json");
    bool saved = true;
    for (uint32_t i = 0; saved && i < records.names.count; i++)
        saved = merge_record(merge, join(merge, from, records.names.items[i]),
                             join(merge, to, records.names.items[i]));
    directory_free(&records);
    return saved;
}

static bool merge_folder(Merge *merge, const char *folder)
{
    char path[PATH_MAX];
    if (realpath(folder, path) && strcmp(path, merge->out) == 0)
        return true;
    bool saved = merge_findings(merge, folder, NEW_FINDINGS) &&
                 merge_findings(merge, folder, KNOWN_FINDINGS) && merge_progress(merge, folder);
    for (FuzzTarget target = 0; saved && target < TARGET_COUNT; target++)
        saved = corpus_copy(corpus_folder(&merge->arena, folder, target),
                            corpus_folder(&merge->arena, merge->out, target), target, merge->error);
    return saved;
}

/* Summing */

/* The shard's last sample at or before `seconds`, or NULL. */
static const json_t *sample_at(const json_t *shard, double seconds)
{
    const json_t *samples = json_object_get(shard, "samples");
    size_t count = json_array_size(samples);
    while (count && seconds_of(json_array_get(samples, count - 1)) > seconds)
        count--;
    return count ? json_array_get(samples, count - 1) : NULL;
}

static json_t *joint_sample(const json_t *shards, double seconds)
{
    static const struct {
        const char *key;
        bool adds_up;
    } fields[] = {{"programs", true}, {"compared", true}, {"findings", false},
                  {"passes", false},  {"rules", false},   {"operations", false}};
    json_t *joint = json_pack("{sf}", "seconds", seconds);
    for (size_t k = 0; k < COUNT_OF(fields); k++) {
        json_int_t total = 0;
        for (size_t i = 0; i < json_array_size(shards); i++) {
            const json_t *sample = sample_at(json_array_get(shards, i), seconds);
            json_int_t count = json_integer_value(json_object_get(sample, fields[k].key));
            total = fields[k].adds_up ? total + count : MAX(total, count);
        }
        json_object_set_new(joint, fields[k].key, json_integer(total));
    }
    return joint;
}

static bool sum_progress(Merge *merge)
{
    Merged *merged = merge->merged;
    const char *folder = join(merge, merge->out, "progress");
    Directory records = directory_list(folder, ".json");
    bool read = true;
    for (uint32_t i = 0; read && i < records.names.count; i++) {
        json_t *record = progress_read(join(merge, folder, records.names.items[i]), merge->error);
        read = record != NULL;
        Tally tally;
        tally_from_json(&tally, json_object_get(record, "tally"));
        tally_add(&merged->tally, &tally);
        merged->seconds = MAX(merged->seconds, seconds_of(record));
        merged->own_compiler |= !commands_are_given(commands_from_json(record, ""));
        json_array_append_new(merged->shards, record);
    }
    directory_free(&records);
    for (uint32_t i = 0; i <= SAMPLE_COUNT; i++)
        json_array_append_new(
            merged->samples,
            joint_sample(merged->shards, merged->seconds * (i / (double)SAMPLE_COUNT)));
    return read;
}

/* The builtin driver keeps one program for each thing that it reaches, which is minimal already. */
static bool was_guided(const json_t *shards, FuzzTarget target)
{
    for (size_t i = 0; i < json_array_size(shards); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(shards, i), "target"));
        if (name && strcmp(name, target_name(target)) == 0)
            return true;
    }
    return false;
}

static void minimize_corpus(Merge *merge, FuzzTarget target)
{
    Merged *merged = merge->merged;
    const char *folder = corpus_folder(&merge->arena, merge->out, target);
    merged->corpus_before += corpus_size(folder, target);
    if (was_guided(merged->shards, target) &&
        !corpus_minimize(folder, target,
                         target_program(&merge->arena, merge->assay, DRIVER_LIBFUZZER, target),
                         join(merge, merge->out, "work")))
        merged->corpus_note = "the corpus is not minimized: that needs the libFuzzer targets";
    merged->corpus_after += corpus_size(folder, target);
}

bool campaign_merge(const char *const *folders, uint32_t count, const char *out, Merged *merged,
                    Diagnostic *error)
{
    *merged = (Merged){.shards = json_array(), .samples = json_array()};
    Merge merge = {.merged = merged, .error = error};
    bool done = true;
    for (uint32_t i = 0; done && i < count; i++)
        done = access(join(&merge, folders[i], "findings"), R_OK) == 0 ||
               access(join(&merge, folders[i], "progress"), R_OK) == 0 ||
               diagnose(error, 0, 0, "%s is not the folder of a campaign: %s", folders[i],
                        access(folders[i], R_OK) == 0 ? "it has no findings/" : strerror(errno));
    done = done && campaign_create_folders(out, error) &&
           ((realpath(out, merge.out) && realpath("/proc/self/exe", merge.assay)) ||
            diagnose(error, 0, 0, "cannot open %s: %s", out, strerror(errno)));
    for (uint32_t i = 0; done && i < count; i++)
        done = merge_folder(&merge, folders[i]);
    done = done && sum_progress(&merge);
    for (FuzzTarget target = 0; done && target < TARGET_COUNT; target++)
        minimize_corpus(&merge, target);
    if (done) {
        merged->findings = directory_list(join(&merge, merge.out, NEW_FINDINGS), "");
        merged->known = directory_list(join(&merge, merge.out, KNOWN_FINDINGS), "");
    }
    arena_free(&merge.arena);
    return done;
}

void merged_free(Merged *merged)
{
    directory_free(&merged->findings);
    directory_free(&merged->known);
    json_decref(merged->shards);
    json_decref(merged->samples);
}
