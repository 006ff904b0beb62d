#include "fuzz/campaign/triage.h"

#include "fuzz/campaign/evidence.h"
#include "fuzz/campaign/programs.h"
#include "fuzz/campaign/signature.h"
#include "host/clock.h"
#include "host/directory.h"
#include "host/json.h"
#include "optimizer/ir/text/read.h"

#include <inttypes.h>
#include <string.h>

/* A baseline stands in for the last outside stage. Against our own compiler it is an optimizer. */
static bool open_baseline(Triage *triage, const char *command, Diagnostic *error)
{
    CompilerCommands commands = triage->store.commands;
    commands.stages[commands.stages[STAGE_BACKEND] ? STAGE_BACKEND : STAGE_OPTIMIZER] = command;
    Baseline baseline = {command};
    Diagnostic reason;
    if (!compiler_open(&baseline.compiler, commands, &reason))
        return diagnose(error, 0, 0, "--baseline %s: %s", command, reason.message);
    program_limit_time(&baseline.compiler);
    compiler_version(&baseline.compiler, &baseline.version);
    ARENA_PUSH(&triage->arena, &triage->baselines, baseline);
    return true;
}

bool triage_open(Triage *triage, const CampaignOptions *options, SharedState *shared,
                 const Compiler *compiler, Diagnostic *error)
{
    *triage = (Triage){
        .store = shared_store(shared, options->commands), .shared = shared, .compiler = compiler};
    compiler_version(compiler, &triage->version);
    for (uint32_t i = 0; i < options->baselines.count; i++)
        if (!open_baseline(triage, options->baselines.items[i], error))
            return false;
    Oracle *oracle = program_oracle(compiler);
    bool loaded = known_load(triage, oracle, options->known, error);
    oracle_free(oracle);
    return loaded;
}

void triage_close(Triage *triage)
{
    for (uint32_t i = 0; i < triage->baselines.count; i++) {
        compiler_close(&triage->baselines.items[i].compiler);
        text_free(&triage->baselines.items[i].version);
    }
    text_free(&triage->version);
    idmap_free(&triage->folder_by_likeness);
    arena_free(&triage->arena);
}

/* Another wrong value from the same input is another bug. */
static bool baseline_fails(const Baseline *baseline, Oracle *oracle, const Module *m,
                           const Failure *failure, CompilerCommands commands)
{
    const Compiler *tested = oracle_swap_compiler(oracle, &baseline->compiler);
    Failure seen = {0};
    bool fails = reduce_replay(oracle, m, failure, commands, &seen, NULL) &&
                 (failure->kind != FAILURE_WRONG_VALUE ||
                  strcmp(text_string(&seen.actual), text_string(&failure->actual)) == 0);
    failure_free(&seen);
    oracle_swap_compiler(oracle, tested);
    return fails;
}

bool triage_try_baselines(const Triage *triage, Oracle *oracle, const Module *m,
                          const Failure *failure, CompilerCommands commands, json_t *record)
{
    json_t *results = json_array();
    bool any = false;
    for (uint32_t i = 0; i < triage->baselines.count && (record || !any); i++) {
        const Baseline *baseline = &triage->baselines.items[i];
        bool fails = baseline_fails(baseline, oracle, m, failure, commands);
        json_array_append_new(
            results, json_pack("{so so sb}", "command", json_c_string(baseline->command), "version",
                               json_c_string(text_string(&baseline->version)), "fails", fails));
        any |= fails;
    }
    if (record && triage->baselines.count)
        json_object_set(record, "baselines", results);
    json_decref(results);
    return any;
}

/* One failure on its way to a folder. */
typedef struct Filing {
    Triage *triage;
    Oracle *oracle;
    Arena arena;
    const char *folder; /* once it has one */
    FindingStatus status;
} Filing;

static const char *place(Filing *filing, FindingStatus status, const char *signature)
{
    const FindingStore *store = &filing->triage->store;
    return finding_place(&filing->arena, store,
                         status == STATUS_NEW ? NEW_FINDINGS : KNOWN_FINDINGS, signature,
                         store->commands);
}

static bool holds(const char *folder, FindingStatus status)
{
    Finding finding;
    bool held = finding_read(&finding, folder) && finding_status(finding.record) == status &&
                !json_is_false(json_object_get(finding.record, "reproduces"));
    finding_free(&finding);
    return held;
}

/* A folder that is gone, damaged or out of date does not count, so the failure is saved again. */
static const char *find_folder(Filing *filing, FindingStatus status, const char *cause,
                               const char *signature)
{
    const Triage *triage = filing->triage;
    for (uint32_t i = 0; i < triage->causes.count; i++) {
        const FiledCause *filed = &triage->causes.items[i];
        if (filed->status == status && strcmp(filed->cause, cause) == 0 &&
            (status == STATUS_KNOWN || holds(filed->folder, status)))
            return filed->folder;
    }
    const char *folder = status == STATUS_KNOWN ? NULL : place(filing, status, signature);
    return folder && holds(folder, status) ? folder : NULL;
}

/* Sets the folder if there is one. Without `reduction`, no baseline is asked. */
static bool look_up(Filing *filing, const char *cause, const char *signature,
                    const Reduction *reduction)
{
    static const FindingStatus order[] = {STATUS_KNOWN, STATUS_BASELINE, STATUS_NEW};
    for (size_t i = 0; i < COUNT_OF(order) && !filing->folder; i++) {
        filing->status = order[i];
        filing->folder = find_folder(filing, order[i], cause, signature);
        if (filing->folder && order[i] == STATUS_BASELINE &&
            !(reduction && triage_try_baselines(filing->triage, filing->oracle, reduction->module,
                                                &reduction->failure,
                                                compiler_commands(&reduction->compiler), NULL)))
            filing->folder = NULL;
    }
    return filing->folder;
}

static bool is_on_file(void *context, const Reduction *reduction)
{
    return look_up(context, reduction->cause.bytes, reduction->signature.bytes, reduction);
}

static void count_hit(Triage *triage, const char *folder)
{
    Diagnostic error;
    if (!finding_update(&triage->store, folder, 1, NULL, &error))
        shared_fail(triage->shared, &error);
}

/* Counts a hit if the filing has a folder, and else gives it one. False if that cannot be saved. */
static bool file(Filing *filing, Finding *finding, const char *cause, const char *signature)
{
    Triage *triage = filing->triage;
    if (filing->status == STATUS_NEW)
        triage->shared->saw_new_cause = true;
    if (filing->folder) {
        count_hit(triage, filing->folder);
        return true;
    }
    json_object_update_new(finding->record,
                           json_pack("{so so so}", "signature", json_c_string(signature), "cause",
                                     json_c_string(cause), "tool_version",
                                     json_c_string(text_string(&triage->version))));
    finding_set_status(finding->record, filing->status);
    finding_add_hits(finding->record, triage->store.shard, 1);
    filing->folder = place(filing, filing->status, signature);
    Diagnostic error;
    bool saved = finding_publish(&triage->store, finding, filing->folder, &error);
    if (!saved)
        shared_fail(triage->shared, &error);
    return saved;
}

static void describe_reduction(Filing *filing, Finding *finding, const Reduction *reduction,
                               double seconds)
{
    json_t *record = finding->record;
    CompilerCommands commands = compiler_commands(&reduction->compiler);
    reduction_print(&finding->files[FILE_REDUCED], reduction, NULL);
    text_add(&finding->files[FILE_DRIVER], text_string(&reduction->blame.driver));
    commands_to_json(record, "reduced_", commands);
    json_object_update_new(
        record,
        json_pack(
            "{so so s{sI sI sf} sb}", "blame", json_c_string(text_string(&reduction->blame.text)),
            "reduced", failure_to_json(&reduction->failure, reduction->module), "reduction",
            "instructions", (json_int_t)reduction->size, "tests", (json_int_t)reduction->tests,
            "seconds", seconds, "original_command_shows_it",
            oracle_recheck(filing->oracle, (Unit){reduction->module}, &reduction->failure, NULL)));
    evidence_gather(filing->oracle, finding);
    if (triage_try_baselines(filing->triage, filing->oracle, reduction->module, &reduction->failure,
                             commands, record))
        filing->status = STATUS_BASELINE;
}

static bool reduce_and_file(Filing *filing, Finding *finding, const Module *m,
                            const Failure *failure)
{
    double start = cpu_seconds();
    Reduction reduction;
    ReduceOptions options = {filing->oracle, .is_enough = is_on_file, .user = filing,
                             .hang_seconds = HANG_SHRINKING_SECONDS};
    bool filed;
    if (reduce(m, failure, &options, &reduction) == REDUCED) {
        if (!is_on_file(filing, &reduction))
            describe_reduction(filing, finding, &reduction, cpu_seconds() - start);
        filed = file(filing, finding, reduction.cause.bytes, reduction.signature.bytes);
    } else {
        const char *signature = signature_of_flaky(
            &filing->arena, failure, failure_likeness(oracle_compiler(filing->oracle), m, failure));
        look_up(filing, signature, signature, NULL);
        filed = file(filing, finding, signature, signature);
    }
    reduction_free(&reduction);
    return filed;
}

static Finding save(Triage *triage, const Compiler *compiler, const Module *m,
                    const Failure *failure, uint64_t run, Text *folder)
{
    Text input = {0};
    compiler_print(compiler, &input, m);
    Finding finding = finding_new(&triage->store, m, &input, failure, run);
    if (!commands_are_equal(compiler_commands(compiler), compiler_commands(triage->compiler)))
        commands_to_json(finding.record, "drawn_", compiler_commands(compiler));
    Arena arena = {0};
    Diagnostic error;
    const char *path = finding_save_unreduced(&arena, &triage->store, &finding, &error);
    if (path)
        text_add(folder, path);
    else
        shared_fail(triage->shared, &error);
    arena_free(&arena);
    text_free(&input);
    return finding;
}

void triage_save(Triage *triage, const Compiler *compiler, const Module *m, const Failure *failure,
                 uint64_t run, Text *folder)
{
    Finding finding = save(triage, compiler, m, failure, run, folder);
    finding_free(&finding);
}

static void remember(Triage *triage, uint64_t likeness, const char *folder)
{
    uint32_t index = 0;
    while (index < triage->folders.count && strcmp(triage->folders.items[index], folder) != 0)
        index++;
    if (index == triage->folders.count)
        ARENA_PUSH(&triage->arena, &triage->folders, arena_format(&triage->arena, "%s", folder));
    idmap_put(&triage->folder_by_likeness, likeness, index + 1);
}

void triage_failure(Triage *triage, Oracle *oracle, const Module *m, const Failure *failure,
                    uint64_t run)
{
    uint64_t likeness = failure_likeness(oracle_compiler(oracle), m, failure);
    if (!shared_sample(triage->shared, likeness)) {
        uint32_t last = idmap_get(&triage->folder_by_likeness, likeness);
        if (last)
            count_hit(triage, triage->folders.items[last - 1]);
        return;
    }
    Text unreduced = {0};
    Finding finding = save(triage, oracle_compiler(oracle), m, failure, run, &unreduced);
    Filing filing = {triage, oracle};
    if (reduce_and_file(&filing, &finding, m, failure) && unreduced.length)
        finding_withdraw(&triage->store, unreduced.bytes);
    remember(triage, likeness, filing.folder);
    arena_free(&filing.arena);
    finding_free(&finding);
    text_free(&unreduced);
}

static void triage_saved(Triage *triage, Oracle *oracle, const char *folder)
{
    Finding finding;
    Failure failure = {0};
    Diagnostic ignored;
    const Text *source = &finding.files[FILE_ORIGINAL];
    Module *m = finding_read(&finding, folder) &&
                        finding_is_from(finding.record, triage->store.commands) &&
                        failure_from_json(&failure, finding.record, &ignored)
                    ? read_module(source->bytes, source->length, &ignored)
                    : NULL;
    Filing filing = {triage, oracle};
    CompilerCommands drawn = commands_from_json(finding.record, "drawn_");
    Compiler narrowed = {0};
    const Compiler *whole = oracle_compiler(oracle);
    if (m && commands_are_given(drawn) &&
        reduce_replay(oracle, m, &failure, drawn, NULL, &narrowed))
        oracle_swap_compiler(oracle, &narrowed);
    if (m && reduce_and_file(&filing, &finding, m, &failure))
        finding_withdraw(&triage->store, folder);
    oracle_swap_compiler(oracle, whole);
    compiler_close(&narrowed);
    arena_free(&filing.arena);
    module_free(m);
    failure_free(&failure);
    finding_free(&finding);
}

void triage_saved_failures(Triage *triage, Oracle *oracle)
{
    Text path = {0};
    text_format(&path, "%s/" NEW_FINDINGS, triage->store.out);
    Directory folders = directory_list(path.bytes, "");
    for (uint32_t i = 0; i < folders.names.count && !triage->shared->has_error; i++)
        if (finding_is_unreduced(folders.names.items[i]))
            triage_saved(triage, oracle,
                         arena_format(&folders.arena, "%s/%s", path.bytes, folders.names.items[i]));
    directory_free(&folders);
    text_free(&path);
}

static void file_as_it_is(Triage *triage, Finding *finding, const char *signature)
{
    Filing filing = {triage};
    look_up(&filing, signature, signature, NULL);
    file(&filing, finding, signature, signature);
    arena_free(&filing.arena);
}

void triage_fatal(Triage *triage, const Text *input, const Failure *failure, uint64_t run,
                  const char *replayer)
{
    Finding finding = finding_new(&triage->store, NULL, input, failure, run);
    if (replayer)
        json_object_set_new(finding.record, "replayer", json_c_string(replayer));
    file_as_it_is(triage, &finding, signature_of_fatal(&triage->arena, failure));
    finding_free(&finding);
}

void triage_pair(Triage *triage, const CheckerPair *pair, const char *kind, const char *detail,
                 uint64_t run)
{
    Finding finding = {json_pack("{si sb ss so so sI}", "version", 1, "pair", true, "kind", kind,
                                 "detail", json_c_string(detail), "seed",
                                 json_sprintf("%" PRIu64, triage->store.seed), "run",
                                 (json_int_t)run)};
    Text *both = &finding.files[FILE_ORIGINAL];
    text_format(both, "%s\n", text_string(&pair->source));
    for (const char *line = text_string(&pair->target), *end; (end = strchr(line, '\n'));
         line = end + 1)
        text_format(both, ";>%.*s\n", (int)(end - line), line);
    file_as_it_is(triage, &finding,
                  arena_format(&triage->arena, "checker-%s-%08" PRIx32, kind,
                               (uint32_t)hash_bytes(both->bytes, both->length)));
    finding_free(&finding);
}
