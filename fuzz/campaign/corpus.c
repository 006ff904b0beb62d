#include "fuzz/campaign/corpus.h"

#include "host/directory.h"
#include "host/file.h"
#include "host/process.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *corpus_folder(Arena *arena, const char *out, FuzzTarget target)
{
    return arena_format(arena, "%s/corpus/%s", out, target_name(target));
}

const char *corpus_suffix(FuzzTarget target)
{
    return target == TARGET_RULES ? ".rules" : ".ll";
}

uint32_t corpus_size(const char *folder, FuzzTarget target)
{
    Directory files = directory_list(folder, corpus_suffix(target));
    uint32_t count = files.names.count;
    directory_free(&files);
    return count;
}

static uint64_t hash_input(const Text *input)
{
    return hash_bytes(text_string(input), input->length);
}

bool corpus_add(const char *folder, FuzzTarget target, const char *name, const Text *input,
                Diagnostic *error)
{
    Text path = {0};
    if (name)
        text_format(&path, "%s/%s", folder, name);
    else
        text_format(&path, "%s/%016" PRIx64 "%s", folder, hash_input(input), corpus_suffix(target));
    struct stat known;
    bool added = input->length > MAX_INPUT_BYTES ||
                 (stat(path.bytes, &known) == 0 && (size_t)known.st_size <= input->length) ||
                 ((access(folder, F_OK) == 0 || directory_create(folder)) &&
                  file_write(path.bytes, text_string(input), input->length)) ||
                 diagnose(error, 0, 0, "cannot write %s: %s", path.bytes, strerror(errno));
    text_free(&path);
    return added;
}

static bool read_input(Directory *files, const char *folder, uint32_t index, Text *input)
{
    text_truncate(input, 0);
    return file_read(arena_format(&files->arena, "%s/%s", folder, files->names.items[index]),
                     MAX_INPUT_BYTES, input);
}

bool corpus_copy(const char *from, const char *to, FuzzTarget target, Diagnostic *error)
{
    Directory files = directory_list(from, corpus_suffix(target));
    Text input = {0};
    bool copied = true;
    for (uint32_t i = 0; copied && i < files.names.count; i++)
        if (read_input(&files, from, i, &input))
            copied = corpus_add(to, target, files.names.items[i], &input, error);
    text_free(&input);
    directory_free(&files);
    return copied;
}

/* libFuzzer names its copies itself, so the originals are known by their contents. */
static void keep_only(const char *folder, FuzzTarget target, const char *copies)
{
    Directory chosen = directory_list(copies, "");
    Directory files = directory_list(folder, corpus_suffix(target));
    IdMap wanted = {0};
    Text input = {0};
    for (uint32_t i = 0; i < chosen.names.count; i++)
        if (read_input(&chosen, copies, i, &input))
            idmap_put(&wanted, hash_input(&input), 1);
    for (uint32_t i = 0; chosen.names.count && i < files.names.count; i++)
        if (read_input(&files, folder, i, &input) && !idmap_get(&wanted, hash_input(&input)))
            unlink(arena_format(&files.arena, "%s/%s", folder, files.names.items[i]));
    text_free(&input);
    idmap_free(&wanted);
    directory_free(&files);
    directory_free(&chosen);
}

bool corpus_minimize(const char *folder, FuzzTarget target, const char *libfuzzer, const char *work)
{
    Arena arena = {0};
    const char *scratch = mkdtemp(arena_format(&arena, "%s/minimize-XXXXXX", work));
    const char *copies = scratch ? arena_format(&arena, "%s/chosen", scratch) : NULL;
    ProcessResult result = {0};
    bool minimized =
        copies && directory_create(copies) &&
        process_run((const char *[]){libfuzzer, "-merge=1", "-detect_leaks=0", "-use_counters=0",
                                     arena_format(&arena, "-artifact_prefix=%s/", scratch), copies,
                                     folder, NULL},
                    NULL, 0, &result);
    if (minimized)
        keep_only(folder, target, copies);
    if (scratch)
        directory_remove(scratch);
    process_result_free(&result);
    arena_free(&arena);
    return minimized;
}
