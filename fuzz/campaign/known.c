/* What is on file when a campaign starts: the findings of the --known folders, and its own.
 *
 * Each is replayed with the compiler under test, and one that no longer reproduces excuses nothing.
 * No command that a file records is ever run: only its passes are handed to the user's command. */
#include "fuzz/campaign/triage.h"

#include "host/directory.h"
#include "host/file.h"
#include "host/json.h"
#include "optimizer/ir/text/read.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 8 };

typedef struct Replayed {
    const char *path;
    Finding finding;
    bool reproduces;
    Words causes;       /* as recorded, and as this compiler shows it */
    const char *folder; /* that stands for it in the campaign's own */
} Replayed;

typedef struct Loader {
    Triage *triage;
    Oracle *oracle;
    Arena *arena;
    VEC(Replayed) known;
    Diagnostic *error;
} Loader;

/* Replaying */

static void add_cause(Loader *loader, Replayed *replayed, const char *cause)
{
    if (*cause && !words_contain(replayed->causes, cause))
        ARENA_PUSH(loader->arena, &replayed->causes, arena_format(loader->arena, "%s", cause));
}

static bool is_still_minimal(void *context, const Reduction *reduction)
{
    (void)context;
    return reduction->size == reduction->original_size;
}

/* Another version may rewrite the same input in another way, and so give the cause other words. But
 * if no pass is to blame, what fails now may as well be another fault. */
static void find_cause(Loader *loader, Replayed *replayed, const Module *m, const Failure *failure,
                       const Compiler *narrowed)
{
    const Finding *finding = &replayed->finding;
    if (replayed->causes.count && strcmp(json_string_at(finding->record, "tool_version"),
                                         text_string(&loader->triage->version)) == 0)
        return;
    ReduceOptions options = {loader->oracle, .hang_seconds = HANG_SHRINKING_SECONDS};
    if (finding->files[FILE_REDUCED].length)
        options.is_enough = is_still_minimal;
    const Compiler *whole = oracle_swap_compiler(loader->oracle, narrowed);
    Reduction reduction;
    if (reduce(m, failure, &options, &reduction) == REDUCED &&
        (!replayed->causes.count || !reduction.blame.is_whole_tool))
        add_cause(loader, replayed, reduction.cause.bytes);
    reduction_free(&reduction);
    oracle_swap_compiler(loader->oracle, whole);
}

static bool replay_file(Loader *loader, Replayed *replayed, FindingFile file)
{
    const json_t *record = replayed->finding.record;
    Failure failure = {0};
    Compiler narrowed = {0};
    Module *m = failure_read_case(&failure, &replayed->finding.files[file]);
    CompilerCommands commands =
        file == FILE_REDUCED ? finding_commands(record) : finding_original_commands(record);
    bool fails = m && reduce_replay(loader->oracle, m, &failure, commands, NULL, &narrowed);
    if (fails && finding_smallest(&replayed->finding) == &replayed->finding.files[file])
        find_cause(loader, replayed, m, &failure, &narrowed);
    compiler_close(&narrowed);
    module_free(m);
    failure_free(&failure);
    return fails;
}

/* A whole program may well fail for another cause, so it is asked only for a back end, whose
 * reduced command cannot be carried over. What took down a process, or the checker, is not run
 * again. */
static void replay(Loader *loader, Replayed *replayed)
{
    const Finding *finding = &replayed->finding;
    bool is_fatal = word_starts_with(basename(replayed->path), "fatal-") ||
                    json_object_get(finding->record, "pair");
    add_cause(loader, replayed, json_string_at(finding->record, "cause"));
    if (is_fatal && !replayed->causes.count)
        add_cause(loader, replayed, basename(replayed->path));
    bool asks_original = !finding->files[FILE_REDUCED].length ||
                         loader->triage->store.commands.stages[STAGE_BACKEND];
    replayed->reproduces = is_fatal || replay_file(loader, replayed, FILE_REDUCED) ||
                           (asks_original && replay_file(loader, replayed, FILE_ORIGINAL));
}

/* Reading the --known folders */

static void add_known(Loader *loader, const char *path, Finding finding)
{
    Replayed replayed = {path, finding};
    replay(loader, &replayed);
    ARENA_PUSH(loader->arena, &loader->known, replayed);
}

/* A file without a header is taken for whatever failure it shows now, if any. */
static void find_failure(Loader *loader, const Module *m, Finding *finding, Failure *failure)
{
    Text source = finding->files[FILE_ORIGINAL], obstacle = {0};
    if (reduce_find_failure(loader->oracle, (Unit){m, &source}, NULL, NULL, failure, &obstacle)) {
        *finding = finding_new(&loader->triage->store, m, &source, failure, 0);
        text_free(&source);
    }
    text_free(&obstacle);
}

/* What `assay reduce` wrote has all that a record needs in its comments. */
static void describe_reduced(Loader *loader, const Module *m, Finding *finding,
                             const Failure *failure)
{
    const Text *source = &finding->files[FILE_ORIGINAL];
    ReductionComments comments = reduction_read_comments(loader->arena, source->bytes);
    finding->record = failure_to_json(failure, m);
    commands_to_json(finding->record, "", comments.commands);
    json_object_update_new(finding->record,
                           json_pack("{so so so}", "detail", json_c_string(comments.failure),
                                     "blame", json_c_string(comments.blame), "cause",
                                     json_c_string(comments.cause)));
    if (*comments.blame)
        text_add(&finding->files[FILE_REDUCED], source->bytes);
}

static bool load_file(Loader *loader, const char *path, const char *name)
{
    Finding finding = {0};
    Text *source = &finding.files[FILE_ORIGINAL];
    Failure failure = {0};
    Diagnostic reason;
    Module *m = NULL;
    if (!file_read(path, MAX_SOURCE_BYTES, source))
        diagnose(loader->error, 0, 0, "--known: cannot read %s: %s", path, strerror(errno));
    else if (!(m = read_module(source->bytes, source->length, &reason)))
        diagnose(loader->error, 0, 0, "--known: %s:%u: %s", path, reason.line, reason.message);
    else if (failure_read_header(&failure, source->bytes, source->length))
        describe_reduced(loader, m, &finding, &failure);
    else
        find_failure(loader, m, &finding, &failure);
    if (finding.record)
        add_known(loader, name, finding);
    else
        finding_free(&finding);
    bool loaded = m;
    module_free(m);
    failure_free(&failure);
    return loaded;
}

static bool has_entry(Loader *loader, const char *folder, const char *name)
{
    return access(arena_format(loader->arena, "%s/%s", folder, name), F_OK) == 0;
}

/* Its .ll files stand alone, so a damaged record costs nothing. */
static bool load_finding(Loader *loader, const char *folder)
{
    Finding finding;
    bool whole = finding_read(&finding, folder);
    if (whole && finding_status(finding.record) != STATUS_FIXED) {
        add_known(loader, folder, finding);
        return true;
    }
    const char *file = finding.files[FILE_REDUCED].length ? "reduced.ll" : "original.ll";
    finding_free(&finding);
    return whole || load_file(loader, arena_format(loader->arena, "%s/%s", folder, file), folder);
}

static bool load_path(Loader *loader, const char *path, uint32_t depth)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return diagnose(loader->error, 0, 0, "--known: cannot read %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode)) {
        const char *suffix = strrchr(path, '.');
        if (!suffix || strcmp(suffix, ".ll") != 0)
            return depth || diagnose(loader->error, 0, 0, "--known: %s is not a folder", path);
        return load_file(loader, path, arena_string(loader->arena, path, (size_t)(suffix - path)));
    }
    if (has_entry(loader, path, "original.ll") || has_entry(loader, path, "finding.json"))
        return load_finding(loader, path);
    bool is_campaign = has_entry(loader, path, NEW_FINDINGS) || has_entry(loader, path, "progress");
    Directory entries = directory_list(path, "");
    bool loaded = true;
    for (uint32_t i = 0; loaded && depth < DEEPEST_FOLDER && i < entries.names.count; i++) {
        const char *name = entries.names.items[i];
        if (!is_campaign || strcmp(name, NEW_FINDINGS) == 0 || strcmp(name, KNOWN_FINDINGS) == 0)
            loaded = load_path(loader, arena_format(loader->arena, "%s/%s", path, name), depth + 1);
    }
    directory_free(&entries);
    return loaded;
}

/* Filing */

static bool share_a_cause(const Replayed *a, const Replayed *b)
{
    for (uint32_t i = 0; i < a->causes.count; i++)
        if (words_contain(b->causes, a->causes.items[i]))
            return true;
    return strcmp(a->path, b->path) == 0;
}

static Replayed *find_known(Loader *loader, const Replayed *wanted)
{
    for (uint32_t i = 0; i < loader->known.count; i++) {
        Replayed *known = &loader->known.items[i];
        if (known->reproduces == wanted->reproduces && share_a_cause(known, wanted))
            return known;
    }
    return NULL;
}

static void file_causes(Loader *loader, const Replayed *replayed, FindingStatus status)
{
    for (uint32_t i = 0; i < replayed->causes.count; i++)
        ARENA_PUSH(loader->arena, &loader->triage->causes,
                   (FiledCause){replayed->causes.items[i], replayed->folder, status});
}

static bool is_in_baseline(Loader *loader, const Finding *finding, json_t *fields)
{
    Failure failure = {0};
    Module *m = failure_read_case(&failure, &finding->files[FILE_REDUCED]);
    text_add(&failure.actual, json_string_at(finding_failure(finding->record), "actual"));
    bool fails = m && triage_try_baselines(loader->triage, loader->oracle, m, &failure,
                                           finding_commands(finding->record), fields);
    module_free(m);
    failure_free(&failure);
    return fails;
}

/* Whether one of the folder's own is new depends on this session's --known and --baseline. */
static bool review_held(Loader *loader, Replayed *held)
{
    replay(loader, held);
    json_t *fields = json_pack("{sb}", "reproduces", held->reproduces);
    bool in_baseline = is_in_baseline(loader, &held->finding, fields);
    Replayed *known = find_known(loader, held);
    FindingStatus status = in_baseline ? STATUS_BASELINE : STATUS_NEW;
    if (known) {
        status = held->reproduces ? STATUS_KNOWN : STATUS_FIXED;
        known->folder = held->folder;
    }
    finding_set_status(fields, status);
    if (held->reproduces)
        file_causes(loader, held, status);
    bool saved = finding_update(&loader->triage->store, held->folder, 0, fields, loader->error);
    json_decref(fields);
    return saved;
}

static bool review_folder(Loader *loader)
{
    const FindingStore *store = &loader->triage->store;
    const char *area = arena_format(loader->arena, "%s/" NEW_FINDINGS, store->out);
    Directory folders = directory_list(area, "");
    bool saved = true;
    for (uint32_t i = 0; saved && i < folders.names.count; i++) {
        Replayed held = {arena_format(loader->arena, "%s/%s", area, folders.names.items[i])};
        held.folder = held.path;
        if (finding_read(&held.finding, held.path) && !finding_is_unreduced(basename(held.path)) &&
            finding_is_from(held.finding.record, store->commands))
            saved = review_held(loader, &held);
        finding_free(&held.finding);
    }
    directory_free(&folders);
    return saved;
}

static const char *place_for_copy(Loader *loader, const Replayed *known)
{
    const char *folder =
        finding_place(loader->arena, &loader->triage->store, KNOWN_FINDINGS, basename(known->path),
                      commands_from_json(known->finding.record, ""));
    for (const Replayed *other = loader->known.items; other < known; other++)
        if (other->folder && strcmp(other->folder, folder) == 0)
            return arena_format(loader->arena, "%s-%08" PRIx32, folder,
                                (uint32_t)hash_bytes(known->path, strlen(known->path)));
    return folder;
}

/* The copy counts this campaign's hits, and lets its folder serve as --known in turn. */
static bool copy_known(Loader *loader, Replayed *known)
{
    const FindingStore *store = &loader->triage->store;
    json_t *record = known->finding.record;
    known->folder = place_for_copy(loader, known);
    json_object_del(record, "hits_by_shard");
    finding_add_hits(record, store->shard, 0);
    Finding earlier;
    if (finding_read(&earlier, known->folder))
        finding_merge_hits(record, earlier.record);
    finding_free(&earlier);
    finding_set_status(record, known->reproduces ? STATUS_KNOWN : STATUS_FIXED);
    json_object_set_new(record, "known_from", json_c_string(known->path));
    json_object_set_new(record, "reproduces", json_boolean(known->reproduces));
    return finding_publish(store, &known->finding, known->folder, loader->error);
}

static bool file_known(Loader *loader, Replayed *known)
{
    if (!known->folder)
        known->folder = find_known(loader, known)->folder;
    if (!known->folder && !copy_known(loader, known))
        return false;
    if (known->reproduces)
        file_causes(loader, known, STATUS_KNOWN);
    return true;
}

bool known_load(Triage *triage, Oracle *oracle, Words folders, Diagnostic *error)
{
    Loader loader = {triage, oracle, &triage->arena, .error = error};
    bool loaded = true;
    for (uint32_t i = 0; loaded && i < folders.count; i++) {
        char path[PATH_MAX];
        loaded = realpath(folders.items[i], path)
                     ? load_path(&loader, arena_format(loader.arena, "%s", path), 0)
                     : diagnose(error, 0, 0, "--known: cannot read %s: %s", folders.items[i],
                                strerror(errno));
    }
    if (loaded && oracle_error(oracle)) {
        *error = *oracle_error(oracle);
        loaded = false;
    }
    loaded = loaded && review_folder(&loader);
    for (uint32_t i = 0; i < loader.known.count; i++) {
        loaded = loaded && file_known(&loader, &loader.known.items[i]);
        finding_free(&loader.known.items[i].finding);
    }
    return loaded;
}
