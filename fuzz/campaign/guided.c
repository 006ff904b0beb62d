/* Campaigns guided by coverage. Each job is libFuzzer or AFL++ running a program of fuzz/targets,
 * which counts on the board and saves the failures that it meets. One more worker, the collector,
 * does what would be slow in an instrumented process: it reduces those failures, turns the crashes
 * that the fuzzers keep into findings, and copies their queues into the corpus. */
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/crew.h"
#include "fuzz/campaign/programs.h"
#include "host/directory.h"
#include "host/file.h"
#include "host/process.h"
#include "optimizer/rules/language/parse.h"
#include "optimizer/rules/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_SEEDS = 16,

    INPUT_SECONDS = 60,
    COLLECT_NANOSECONDS = 200 * 1000 * 1000,
    CANNOT_START = 127,
};

typedef struct Guided {
    Arena arena;

    const char *replayer; /* the libFuzzer program, which runs the files that it is given */
    const char *corpus;
    const char *work;
    IdMap collected; /* by a hash of the path */
} Guided;

static const char *job_folder(const Crew *crew, uint32_t job)
{
    Guided *guided = crew->state;
    return arena_format(&guided->arena, "%s/job%u", guided->work, job);
}

/* The targets' programs */

static const char *folder_above(Arena *arena, const char *path)
{
    return arena_string(arena, path, (size_t)(strrchr(path, '/') - path));
}

static bool is_in_build_tree(Arena *arena, const char *assay)
{
    return access(arena_format(arena, "%s/CMakeCache.txt", folder_above(arena, assay)), F_OK) == 0;
}

static const char *targets_folder(Arena *arena, const char *assay)
{
    return arena_format(arena, "%s/%s", folder_above(arena, assay),
                        is_in_build_tree(arena, assay) ? "fuzz-targets" : "../libexec/assay");
}

const char *target_program(Arena *arena, const char *assay, CampaignDriver driver,
                           FuzzTarget target)
{
    return arena_format(arena, "%s/%s-%s", targets_folder(arena, assay), driver_name(driver),
                        target_name(target));
}

/* In a build tree they are made when they are first wanted, and again once the command is newer. */
static bool find_programs(const Crew *crew, Diagnostic *error)
{
    Arena *arena = &((Guided *)crew->state)->arena;
    const char *assay = crew->board->assay, *home = folder_above(arena, assay);
    const char *program =
        target_program(arena, assay, crew->options->driver, crew->options->target);
    if (!is_in_build_tree(arena, assay))
        return access(program, X_OK) == 0 ||
               diagnose(error, 0, 0,
                        "%s is missing: build the target fuzz-targets, then install again",
                        program);
    struct stat ours, theirs;
    if (stat(assay, &ours) == 0 && stat(program, &theirs) == 0 && theirs.st_mtime >= ours.st_mtime)
        return true;

    const CampaignListener *listener = &crew->options->listener;
    if (listener->notice)
        listener->notice(listener->context, "building the instrumented targets");
    const char *build[] = {"flock", home,       "cmake",        "--build",
                           home,    "--target", "fuzz-targets", NULL};
    ProcessResult result = {0};
    bool built = process_run(build, NULL, 0, &result) && utimensat(AT_FDCWD, program, NULL, 0) == 0;
    process_result_free(&result);
    return built || diagnose(error, 0, 0,
                             "`cmake --build %s --target fuzz-targets` does not make %s; it needs "
                             "the packages clang-14, libclang-rt-14-dev and afl++",
                             home, strrchr(program, '/') + 1);
}

/* The fuzzers */

static uint64_t runs_left(const Crew *crew)
{
    uint64_t done = crew->board->next_run, runs = crew->options->runs;
    return !runs ? INT32_MAX : done < runs ? (runs - done - 1) / crew->options->jobs + 1 : 0;
}

static void exec_libfuzzer(const Crew *crew, const char *folder, uint32_t seed)
{
    Guided *guided = crew->state;
    Arena *arena = &guided->arena;
    /* Unicorn frees its blocks late, which makes libFuzzer look for a leak after every input. */
    bool leaks = crew->options->target != TARGET_DIFFERENTIAL;
    const char *argv[] = {guided->replayer,
                          arena_format(arena, "-seed=%u", seed),
                          arena_format(arena, "-runs=%" PRIu64, MIN(runs_left(crew), INT32_MAX)),
                          arena_format(arena, "-max_len=%d", MAX_INPUT_BYTES),
                          arena_format(arena, "-timeout=%d", INPUT_SECONDS),
                          arena_format(arena, "-detect_leaks=%d", leaks),
                          arena_format(arena, "-artifact_prefix=%s/crashes/", folder),
                          "-len_control=0",
                          arena_format(arena, "%s/queue", folder),
                          guided->corpus,
                          NULL};
    directory_create(arena_format(arena, "%s/queue", folder));
    directory_create(arena_format(arena, "%s/crashes", folder));
    execv(argv[0], (char *const *)argv);
}

static void exec_afl(const Crew *crew, uint32_t job, uint32_t seed)
{
    static const char *const switches[] = {
        "AFL_NO_UI",        "AFL_NO_AFFINITY", "AFL_SKIP_CPUFREQ",
        "AFL_DISABLE_TRIM", "AFL_FAST_CAL",    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES"};
    Guided *guided = crew->state;
    Arena *arena = &guided->arena;
    FuzzTarget target = crew->options->target;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        setenv(switches[i], "1", true);
    if (target != TARGET_RULES)
        setenv("AFL_CUSTOM_MUTATOR_LIBRARY",
               arena_format(arena, "%s/afl-mutator.so", targets_folder(arena, crew->board->assay)),
               true);
    if (target <= TARGET_ALLOCATOR)
        setenv("AFL_CUSTOM_MUTATOR_ONLY", "1", true);
    const char *argv[] = {"afl-fuzz",
                          arena_format(arena, "-i%s", guided->corpus),
                          arena_format(arena, "-o%s", guided->work),
                          arena_format(arena, "-Sjob%u", job),
                          arena_format(arena, "-s%u", seed),
                          arena_format(arena, "-E%" PRIu64, runs_left(crew)),
                          arena_format(arena, "-G%d", MAX_INPUT_BYTES),
                          arena_format(arena, "-t%d", INPUT_SECONDS * 1000),
                          "--",
                          target_program(arena, crew->board->assay, DRIVER_AFL, target),
                          NULL};
    execvp(argv[0], (char *const *)argv);
}

static void run_fuzzer(Crew *crew, uint32_t job, uint32_t starts)
{
    if (!runs_left(crew))
        return;
    Guided *guided = crew->state;
    const char *folder = job_folder(crew, job);
    int log = open(arena_format(&guided->arena, "%s.log", folder),
                   O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    setenv(
        BOARD_VARIABLE,
        arena_format(&guided->arena, "%u:/proc/%d/fd/%d", job, getppid(), crew->board_descriptor),
        true);
    uint64_t stream = hash_mix(hash_mix(crew->options->shard, job), starts);
    uint32_t seed = (uint32_t)hash_mix(hash_mix(crew->board->seed, stream), crew->board->next_run);
    if (crew->options->driver == DRIVER_AFL)
        exec_afl(crew, job, seed);
    else
        exec_libfuzzer(crew, folder, seed % INT32_MAX + 1);
    _exit(CANNOT_START);
}

/* The collector */

static bool add_to_corpus(const Crew *crew, const Text *input, Diagnostic *error)
{
    return corpus_add(((Guided *)crew->state)->corpus, crew->options->target, NULL, input, error);
}

static bool keep_input(Crew *crew, const char *path, const Text *input, Diagnostic *error)
{
    (void)path;
    return add_to_corpus(crew, input, error);
}

/* Runs the input alone to learn how it fails. One that then passes is still reported. */
static bool keep_crash(Crew *crew, const char *path, const Text *input, Diagnostic *error)
{
    const Guided *guided = crew->state;
    ProcessResult result;
    process_run((const char *[]){guided->replayer, path, NULL}, NULL, INPUT_SECONDS, &result);
    bool hung = result.end == PROCESS_TIMED_OUT;
    Failure failure = {.kind = hung ? FAILURE_HANG : FAILURE_CRASH, .engine = ENGINE_INTERP};
    const char *errors = text_string(&result.errors);
    const char *summary = strstr(errors, "assay: ");
    summary = summary ? summary : strstr(errors, "SUMMARY: ");
    if (summary)
        text_append(&failure.detail, summary, strcspn(summary, "\n"));
    else
        text_add(&failure.detail, hung ? "does not finish" : "fails only after other inputs");
    FindingStore store = board_store(crew->board, NULL, NULL);
    bool kept = findings_add_fatal(&store, input, &failure, 0, guided->replayer, error);
    failure_free(&failure);
    process_result_free(&result);
    return kept;
}

typedef bool Keeper(Crew *crew, const char *path, const Text *input, Diagnostic *error);

/* A fuzzer creates a file before it writes it, so an empty one is left for the next round. */
static bool collect_folder(Crew *crew, const char *folder, const char *suffix, Keeper *keep,
                           Diagnostic *error)
{
    Guided *guided = crew->state;
    Directory files = directory_list(folder, suffix);
    bool kept = true;
    for (uint32_t i = 0; kept && i < files.names.count; i++) {
        const char *path = arena_format(&files.arena, "%s/%s", folder, files.names.items[i]);
        uint64_t key = hash_bytes(path, strlen(path));
        Text input = {0};
        if (!idmap_get(&guided->collected, key) && !strstr(files.names.items[i], "README") &&
            !strstr(files.names.items[i], "slow-unit") &&
            file_read(path, MAX_INPUT_BYTES, &input) && input.length) {
            idmap_put(&guided->collected, key, 1);
            kept = keep(crew, path, &input, error);
        }
        text_free(&input);
    }
    directory_free(&files);
    return kept;
}

static bool collect_job(Crew *crew, uint32_t job, Diagnostic *error)
{
    static const struct {
        const char *folder;
        Keeper *keep;
    } kinds[] = {{"queue", keep_input}, {"crashes", keep_crash}, {"hangs", keep_crash}};
    bool kept = true;
    for (size_t i = 0; kept && i < COUNT_OF(kinds); i++) {
        Text folder = {0};
        text_format(&folder, "%s/job%u/%s", ((Guided *)crew->state)->work, job, kinds[i].folder);
        kept = collect_folder(crew, folder.bytes, "", kinds[i].keep, error);
        text_free(&folder);
    }
    return kept;
}

/* A reduction that killed an earlier collector is not tried again. */
static void run_collector(Crew *crew, uint32_t starts)
{
    FindingStore store = board_store(crew->board, NULL, oracle_new(NULL));
    Diagnostic error;
    bool kept = true;
    for (bool last = false; kept && !last;) {
        nanosleep(&(struct timespec){.tv_nsec = COLLECT_NANOSECONDS}, NULL);
        last = crew->board->retired == crew->options->jobs;
        for (uint32_t job = 0; kept && job < crew->options->jobs; job++)
            kept = collect_job(crew, job, &error);
        kept = kept && (starts || findings_reduce_all(&store, &error));
    }
    if (!kept)
        board_fail(crew->board, &error);
    oracle_free(store.oracle);
}

/* The crew */

static void work(Crew *crew, uint32_t job, uint32_t starts)
{
    if (job == crew->options->jobs)
        run_collector(crew, starts);
    else
        run_fuzzer(crew, job, starts);
}

static void fail_with_log(Crew *crew, uint32_t job, WorkerEnd end)
{
    Diagnostic error;
    if (WIFEXITED(end.status) && WEXITSTATUS(end.status) == CANNOT_START)
        diagnose(&error, 0, 0, "cannot run %s",
                 crew->options->driver == DRIVER_AFL ? "afl-fuzz: install the package afl++"
                                                     : ((Guided *)crew->state)->replayer);
    else
        diagnose(&error, 0, 0, "%s gave up; see %s.log", driver_name(crew->options->driver),
                 job_folder(crew, job));
    board_fail(crew->board, &error);
}

/* libFuzzer stops at its first crash, which it saves; AFL++ carries on by itself. */
static bool ended(Crew *crew, uint32_t job, WorkerEnd end)
{
    if (job == crew->options->jobs)
        return end.status != 0;
    Guided *guided = crew->state;
    Directory crashes =
        directory_list(arena_format(&guided->arena, "%s/crashes", job_folder(crew, job)), "");
    bool failed = end.status != 0 && !crew->board->stopping;
    bool again = failed && crew->options->driver == DRIVER_LIBFUZZER && crashes.names.count;
    directory_free(&crashes);
    if (failed && !again)
        fail_with_log(crew, job, end);
    crew->board->retired += !again;
    return again;
}

static void close_guided(Crew *crew)
{
    Guided *guided = crew->state;
    idmap_free(&guided->collected);
    arena_free(&guided->arena);
    free(guided);
}

static bool seed_with_programs(const Crew *crew, Diagnostic *error)
{
    bool seeded = true;
    for (uint32_t i = 0; seeded && i < FIRST_SEEDS; i++) {
        Text text = {0};
        Program program = program_make(crew->board->seed, i, NULL, NULL);
        print_module(&text, program.module);
        seeded = add_to_corpus(crew, &text, error);
        module_free(program.module);
        text_free(&text);
    }
    return seeded;
}

/* Each paragraph of our own rules is a seed. */
static bool seed_with_rules(const Crew *crew, Diagnostic *error)
{
    bool seeded = true;
    for (const RuleSource *file = rule_sources; file < rule_sources + rule_source_count; file++) {
        for (size_t at = 0, length; seeded && at < file->length; at += length + 1) {
            const char *start = file->text + at, *end = memmem(start, file->length - at, "\n\n", 2);
            length = end ? (size_t)(end + 1 - start) : file->length - at;
            Text seed = {0};
            if (at)
                text_format(&seed, "version %d\n", RULES_VERSION);
            text_append(&seed, start, length);
            seeded = add_to_corpus(crew, &seed, error);
            text_free(&seed);
        }
    }
    return seeded;
}

static bool seed_corpus(Crew *crew, Diagnostic *error)
{
    const CampaignOptions *options = crew->options;
    FuzzTarget target = options->target;
    if (options->corpus && !corpus_size(options->corpus, target))
        return diagnose(error, 0, 0, "%s holds no %s file", options->corpus, corpus_suffix(target));
    if (options->corpus &&
        !collect_folder(crew, options->corpus, corpus_suffix(target), keep_input, error))
        return false;
    if (corpus_size(((Guided *)crew->state)->corpus, target))
        return true;
    return target == TARGET_RULES ? seed_with_rules(crew, error) : seed_with_programs(crew, error);
}

bool guided_crew_open(Crew *crew, Diagnostic *error)
{
    const CampaignOptions *options = crew->options;
    Guided *guided = crew->state = heap_alloc(sizeof *guided);
    crew->size = options->jobs + 1;
    crew->stop_signal = SIGINT;
    crew->work = work;
    crew->ended = ended;
    crew->close = close_guided;

    const char *out = crew->board->out, *target = target_name(options->target);
    guided->corpus = corpus_folder(&guided->arena, out, options->target);
    guided->replayer =
        target_program(&guided->arena, crew->board->assay, DRIVER_LIBFUZZER, options->target);
    guided->work = arena_format(&guided->arena, "%s/work/%s-%s-%u", out,
                                driver_name(options->driver), target, options->shard);
    if (!find_programs(crew, error))
        return false;
    /* What an interrupted sitting left behind is collected before its folder is reused. */
    for (uint32_t job = 0; access(job_folder(crew, job), F_OK) == 0; job++)
        if (!collect_job(crew, job, error))
            return false;
    directory_remove(guided->work);
    idmap_clear(&guided->collected);
    if (!directory_create(guided->work))
        return diagnose(error, 0, 0, "cannot create %s: %s", guided->work, strerror(errno));
    return seed_corpus(crew, error);
}
