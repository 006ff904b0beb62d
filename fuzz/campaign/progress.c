/* Each driver, optimizer, shard and seed has its own file, so campaigns can share a folder, and
 * folders can be merged by copying. Samples grow sparser with time, which keeps the file small. */
#include "fuzz/campaign/progress.h"

#include "host/directory.h"
#include "host/file.h"
#include "host/json.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

/* The next sample is due once the campaign is this much older. */
#define SAMPLE_GROWTH 1.02

static uint64_t choose_seed(const char *folder, const Text *stem)
{
    uint32_t fresh;
    uint64_t seed = getentropy(&fresh, sizeof fresh) == 0 ? fresh : (uint32_t)getpid();
    Directory records = directory_list(folder, ".json");
    for (uint32_t i = 0; i < records.names.count; i++)
        if (strncmp(records.names.items[i], stem->bytes, stem->length) == 0)
            seed = strtoull(records.names.items[i] + stem->length, NULL, 10);
    directory_free(&records);
    return seed;
}

static bool has_usual_target(const CampaignOptions *options)
{
    return options->driver == DRIVER_BUILTIN && options->target == TARGET_DIFFERENTIAL;
}

static void name_record(Progress *progress, const CampaignOptions *options)
{
    Text stem = {0};
    text_add(&stem, driver_name(options->driver));
    if (!has_usual_target(options))
        text_format(&stem, "-%s", target_name(options->target));
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++) {
        const char *command = options->commands.stages[stage];
        if (command)
            text_format(&stem, "-%08" PRIx32, (uint32_t)hash_bytes(command, strlen(command)));
    }
    text_format(&stem, "-shard%uof%u-seed", options->shard, options->shards);
    Text *path = &progress->path;
    text_format(path, "%s/progress", options->out);
    progress->status.seed = options->has_seed ? options->seed : choose_seed(path->bytes, &stem);
    text_format(path, "/%s%" PRIu64 ".json", stem.bytes, progress->status.seed);
    text_free(&stem);
}

json_t *progress_read(const char *path, Diagnostic *error)
{
    json_t *record = json_load_file(path, 0, NULL);
    if (json_integer_value(json_object_get(record, "version")) == FORMAT_VERSION &&
        json_is_array(json_object_get(record, "samples")))
        return record;
    json_decref(record);
    diagnose(error, 0, 0, "%s is damaged or of another version; delete it to go on", path);
    return NULL;
}

bool progress_write(const char *path, const json_t *record, Diagnostic *error)
{
    char *text = json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(9));
    bool saved = file_write(path, text, strlen(text)) ||
                 diagnose(error, 0, 0, "cannot write %s: %s", path, strerror(errno));
    free(text);
    return saved;
}

bool progress_open(Progress *progress, const CampaignOptions *options, Diagnostic *error)
{
    *progress = (Progress){0};
    name_record(progress, options);
    if (access(progress->path.bytes, F_OK) != 0) {
        progress->record =
            json_pack("{si ss ss* so s[ii] sn s[]}", "version", FORMAT_VERSION, "driver",
                      driver_name(options->driver), "target",
                      has_usual_target(options) ? NULL : target_name(options->target), "seed",
                      json_sprintf("%" PRIu64, progress->status.seed), "shard", (int)options->shard,
                      (int)options->shards, "optimizer", "samples");
        commands_to_json(progress->record, "", options->commands);
        return true;
    }
    json_t *record = progress->record = progress_read(progress->path.bytes, error);
    if (!record)
        return false;
    progress->next = (uint64_t)json_integer_value(json_object_get(record, "next"));
    progress->status.seconds = json_number_value(json_object_get(record, "seconds"));
    tally_from_json(&progress->status.tally, json_object_get(record, "tally"));
    return true;
}

static double sample_seconds(const json_t *samples, size_t from_end)
{
    const json_t *sample = json_array_get(samples, json_array_size(samples) - from_end);
    return json_number_value(json_object_get(sample, "seconds"));
}

/* The last sample is always the present. It stays once it is far enough from the one before. */
static void add_sample(json_t *samples, const CampaignStatus *status)
{
    if (sample_seconds(samples, 1) < sample_seconds(samples, 2) * SAMPLE_GROWTH)
        json_array_remove(samples, json_array_size(samples) - 1);
    const Tally *tally = &status->tally;
    json_t *sample = json_pack("{sf sI sI si}", "seconds", status->seconds, "programs",
                               (json_int_t)tally->programs, "compared", (json_int_t)tally->compared,
                               "findings", (int)status->findings);
    for (Reach reach = 0; reach < REACH_COUNT; reach++)
        json_object_set_new(sample, reach_name(reach), json_integer(tally_reached(tally, reach)));
    json_array_append_new(samples, sample);
}

bool progress_save(Progress *progress, Diagnostic *error)
{
    add_sample(json_object_get(progress->record, "samples"), &progress->status);
    json_object_set_new(progress->record, "next", json_integer((json_int_t)progress->next));
    json_object_set_new(progress->record, "seconds", json_real(progress->status.seconds));
    json_object_set_new(progress->record, "tally", tally_to_json(&progress->status.tally));
    return progress_write(progress->path.bytes, progress->record, error);
}

void progress_close(Progress *progress)
{
    json_decref(progress->record);
    text_free(&progress->path);
}
