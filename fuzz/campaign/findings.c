/* Saves, reduces and groups failures.
 *
 * One fault may fail thousands of programs, and reducing each would take all the time. So failures
 * are first counted by a rough likeness that costs little to compute, and only the 1st, 2nd, 4th,
 * 8th... of each likeness is saved and reduced. A count is the length of a file, which any number
 * of processes can add to. Folders are built under work/ and renamed into place. */
#include "fuzz/campaign/findings.h"

#include "fuzz/campaign/evidence.h"
#include "fuzz/campaign/signature.h"
#include "host/directory.h"
#include "host/file.h"
#include "host/json.h"
#include "host/process.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/support/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The contents of a finding's folder. */
typedef struct Finding {
    Arena arena; /* for paths */
    const char *name;
    json_t *record;
    Text original;
    Text reduced; /* empty until then */
} Finding;

static void finding_free(Finding *finding)
{
    arena_free(&finding->arena);
    json_decref(finding->record);
    text_free(&finding->original);
    text_free(&finding->reduced);
}

static const char *folder_of(const FindingStore *store, Finding *finding)
{
    return arena_format(&finding->arena, "%s/findings/%s", store->out, finding->name);
}

static const char *file_of(const FindingStore *store, Finding *finding, const char *file)
{
    return arena_format(&finding->arena, "%s/%s", folder_of(store, finding), file);
}

/* Empty and this process's own, though other hosts may share the campaign's folder. */
static char *new_work_folder(const FindingStore *store, Finding *finding)
{
    return mkdtemp(arena_format(&finding->arena, "%s/work/finding-XXXXXX", store->out));
}

/* The command under which the smallest file fails: later passes may hide the fault in that one. */
static CompilerCommands failing_commands(const Finding *finding)
{
    CompilerCommands cut = commands_from_json(finding->record, "reduced_");
    return commands_are_given(cut) ? cut : commands_from_json(finding->record, "");
}

static json_t *pair_replay_command(const FindingStore *store, Finding *finding)
{
    Text command = {0};
    text_add(&command, "sed -n 's/^;>//p' ");
    shell_quote(&command, file_of(store, finding, "original.ll"));
    text_add(&command, " | ");
    shell_quote(&command, store->assay);
    text_add(&command, " validate --cross-check ");
    shell_quote(&command, file_of(store, finding, "original.ll"));
    json_t *string = json_sprintf("%s -", command.bytes);
    text_free(&command);
    return string;
}

static json_t *replay_command(const FindingStore *store, Finding *finding)
{
    if (json_object_get(finding->record, "pair"))
        return pair_replay_command(store, finding);
    const char *replayer = json_string_value(json_object_get(finding->record, "replayer"));
    Text command = {0};
    shell_quote(&command, replayer ? replayer : store->assay);
    text_add(&command, replayer ? " " : " diff ");
    shell_quote(&command,
                file_of(store, finding, finding->reduced.length ? "reduced.ll" : "original.ll"));
    commands_print_options(&command, failing_commands(finding));
    json_t *string = json_c_string(command.bytes);
    text_free(&command);
    return string;
}

static bool write_file(Finding *finding, const char *folder, const char *name, const Text *text)
{
    return file_write(arena_format(&finding->arena, "%s/%s", folder, name), text_string(text),
                      text->length);
}

/* If there is a finding of that name already, it stays as it is. */
static bool publish(const FindingStore *store, Finding *finding, Diagnostic *error)
{
    json_object_set_new(finding->record, "replay", replay_command(store, finding));
    char *dump = json_dumps(finding->record, JSON_INDENT(2));
    Text record = {0};
    text_format(&record, "%s\n", dump);
    free(dump);

    const char *work = new_work_folder(store, finding);
    bool published =
        work && chmod(work, 0755) == 0 &&
        write_file(finding, work, "original.ll", &finding->original) &&
        write_file(finding, work, "finding.json", &record) &&
        (!finding->reduced.length || write_file(finding, work, "reduced.ll", &finding->reduced)) &&
        (rename(work, folder_of(store, finding)) == 0 || errno == ENOTEMPTY || errno == EEXIST);
    if (!published)
        diagnose(error, 0, 0, "cannot save a finding in %s: %s", store->out, strerror(errno));
    if (work)
        directory_remove(work);
    text_free(&record);
    return published;
}

static void withdraw(const FindingStore *store, Finding *finding)
{
    const char *work = new_work_folder(store, finding);
    if (work) {
        rename(folder_of(store, finding), work);
        directory_remove(work);
    }
}

static json_t *new_record(const FindingStore *store, const Module *m, const Failure *failure,
                          uint64_t run)
{
    json_t *record = failure_to_json(failure, m);
    json_object_set_new(record, "seed", json_sprintf("%" PRIu64, store->seed));
    json_object_set_new(record, "run", json_integer((json_int_t)run));
    commands_to_json(record, "", store->commands);
    return record;
}

/* Adding */

static int open_count(const FindingStore *store, Finding *finding, uint64_t likeness)
{
    return open(arena_format(&finding->arena, "%s/work/seen/%016" PRIx64, store->out, likeness),
                O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
}

bool findings_add(const FindingStore *store, const Module *m, const Failure *failure, uint64_t run,
                  Text *name, Diagnostic *error)
{
    Finding finding = {0};
    int count = open_count(store, &finding, failure_likeness(store, m, failure));
    bool saved = true;
    if (count < 0 || is_power_of_two((uint64_t)lseek(count, 0, SEEK_END) + 1)) {
        failure_print_header(&finding.original, failure);
        compiler_print(oracle_compiler(store->oracle), &finding.original, m);
        text_format(name, UNREDUCED_PREFIX "%016" PRIx64,
                    hash_bytes(finding.original.bytes, finding.original.length));
        finding.name = name->bytes;
        finding.record = new_record(store, m, failure, run);
        saved = publish(store, &finding, error);
    }
    /* Counted last, so that a failure that could not be saved is not taken for a duplicate. */
    if (count >= 0) {
        if (saved)
            file_write_descriptor(count, ".", 1);
        close(count);
    }
    finding_free(&finding);
    return saved;
}

bool findings_add_fatal(const FindingStore *store, const Text *input, const Failure *failure,
                        uint64_t run, const char *replayer, Diagnostic *error)
{
    Text name = {0};
    signature_of_fatal(&name, failure);
    Finding finding = {.name = name.bytes, .record = new_record(store, NULL, failure, run)};
    if (replayer)
        json_object_set_new(finding.record, "replayer", json_c_string(replayer));
    text_append(&finding.original, text_string(input), input->length);
    bool saved = publish(store, &finding, error);
    finding_free(&finding);
    text_free(&name);
    return saved;
}

bool findings_add_pair(const FindingStore *store, const CheckerPair *pair, const char *kind,
                       const char *detail, uint64_t run, Diagnostic *error)
{
    Finding finding = {0};
    text_format(&finding.original, "%s\n", text_string(&pair->source));
    for (const char *line = text_string(&pair->target), *end; (end = strchr(line, '\n'));
         line = end + 1)
        text_format(&finding.original, ";>%.*s\n", (int)(end - line), line);
    finding.name =
        arena_format(&finding.arena, "checker-%s-%08" PRIx32, kind,
                     (uint32_t)hash_bytes(finding.original.bytes, finding.original.length));
    finding.record = json_pack("{si sb ss so so sI}", "version", 1, "pair", true, "kind", kind,
                               "detail", json_c_string(detail), "seed",
                               json_sprintf("%" PRIu64, store->seed), "run", (json_int_t)run);
    commands_to_json(finding.record, "", store->commands);
    bool saved = publish(store, &finding, error);
    finding_free(&finding);
    return saved;
}

/* Reducing */

json_t *finding_record(const char *folder)
{
    Text path = {0};
    text_format(&path, "%s/finding.json", folder);
    json_t *record = json_load_file(path.bytes, 0, NULL);
    text_free(&path);
    return record;
}

bool finding_is_from(const json_t *record, CompilerCommands commands)
{
    json_t *ours = json_object();
    commands_to_json(ours, "", commands);
    bool same = commands_are_equal(commands_from_json(ours, ""), commands_from_json(record, ""));
    json_decref(ours);
    return same;
}

/* False if it is gone or damaged. */
static bool read_files(const FindingStore *store, Finding *finding)
{
    finding->record = finding_record(folder_of(store, finding));
    file_read(file_of(store, finding, "reduced.ll"), MAX_SOURCE_BYTES, &finding->reduced);
    return json_is_object(finding->record) &&
           file_read(file_of(store, finding, "original.ll"), MAX_SOURCE_BYTES, &finding->original);
}

/* NULL also if it is another optimizer's. */
static Module *load(const FindingStore *store, Finding *finding, Failure *failure)
{
    Diagnostic ignored;
    if (!read_files(store, finding) || !failure_from_json(failure, finding->record, &ignored) ||
        !finding_is_from(finding->record, store->commands))
        return NULL;
    return read_module(finding->original.bytes, finding->original.length, &ignored);
}

bool findings_reduce(const FindingStore *store, const char *name, Diagnostic *error)
{
    Finding finding = {.name = name};
    Failure failure = {0};
    Text signature = {0};
    Module *m = load(store, &finding, &failure);
    bool saved = true;
    if (m) {
        signature_by_reducing(store, m, &failure, &signature, &finding.reduced, finding.record);
        const Text *smallest = finding.reduced.length ? &finding.reduced : &finding.original;
        json_object_set_new(finding.record, "evidence",
                            evidence_gather(store->oracle, failing_commands(&finding), smallest));
        finding.name = signature.bytes;
        saved = publish(store, &finding, error);
        finding.name = name;
        if (saved)
            withdraw(store, &finding);
    }
    module_free(m);
    text_free(&signature);
    failure_free(&failure);
    finding_free(&finding);
    return saved;
}

bool findings_reduce_all(const FindingStore *store, Diagnostic *error)
{
    Text path = {0};
    text_format(&path, "%s/findings", store->out);
    Directory folders = directory_list(path.bytes, "");
    bool saved = true;
    for (uint32_t i = 0; saved && i < folders.names.count; i++)
        if (finding_is_unreduced(folders.names.items[i]))
            saved = findings_reduce(store, folders.names.items[i], error);
    directory_free(&folders);
    text_free(&path);
    return saved;
}

/* Merging */

static size_t smallest_size(const Finding *finding)
{
    return finding->reduced.length ? finding->reduced.length : finding->original.length;
}

bool findings_adopt(const FindingStore *store, const char *from, const char *name,
                    Diagnostic *error)
{
    Finding theirs = {.name = name}, ours = {.name = name};
    const FindingStore source = {.out = from};
    bool adopted = read_files(&source, &theirs);
    if (!adopted) {
        /* A campaign that is still running withdraws each finding that it has reduced. */
        adopted = access(folder_of(&source, &theirs), F_OK) != 0 ||
                  diagnose(error, 0, 0, "%s is not a whole finding", folder_of(&source, &theirs));
    } else if (!read_files(store, &ours) || smallest_size(&theirs) < smallest_size(&ours)) {
        withdraw(store, &ours);
        adopted = publish(store, &theirs, error);
    }
    finding_free(&theirs);
    finding_free(&ours);
    return adopted;
}

bool finding_is_unreduced(const char *name)
{
    return strncmp(name, UNREDUCED_PREFIX, strlen(UNREDUCED_PREFIX)) == 0;
}
