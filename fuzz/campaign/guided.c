/* Campaigns guided by coverage. Each job is libFuzzer or AFL++ running a program of fuzz/targets,
 * which counts on the shared state and saves the failures that it meets. One more worker, the
 * collector, does what would be slow in an instrumented process: it reduces those failures, turns
 * the crashes that the fuzzers keep into findings, copies their queues into the corpus, and runs
 * those under the sanitizers if the fuzzers go without. */
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/pool.h"
#include "fuzz/campaign/programs.h"
#include "host/directory.h"
#include "host/file.h"
#include "host/process.h"
#include "host/words.h"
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
    REPLAYED_AT_ONCE = 64,
    INPUT_SECONDS = 60,
    COLLECT_NANOSECONDS = 200 * 1000 * 1000,
    CANNOT_START = 127,
};

typedef struct Guided {
    Arena arena;

    const char *libfuzzer;
    const char
        *replayer;    /* that or its twin with sanitizers, which runs the files that it is given */
    Words unreplayed; /* inputs that only a program without them has run */
    const char *corpus;
    const char *work;
    IdMap collected; /* by a hash of the path */
} Guided;

static const char *job_folder(const WorkerPool *pool, uint32_t job)
{
    Guided *guided = pool->state;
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
static bool find_programs(const WorkerPool *pool, Diagnostic *error)
{
    Arena *arena = &((Guided *)pool->state)->arena;
    const char *assay = pool->shared->assay, *home = folder_above(arena, assay);
    const char *program =
        target_program(arena, assay, pool->options->driver, pool->options->target);
    if (!is_in_build_tree(arena, assay))
        return access(program, X_OK) == 0 ||
               diagnose(error, 0, 0,
                        "%s is missing: build the target fuzz-targets, then install again",
                        program);
    struct stat ours, theirs;
    if (stat(assay, &ours) == 0 && stat(program, &theirs) == 0 && theirs.st_mtime >= ours.st_mtime)
        return true;

    const CampaignListener *listener = &pool->options->listener;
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
                             home, basename(program));
}

/* The fuzzers */

static uint64_t runs_left(const WorkerPool *pool)
{
    uint64_t done = pool->shared->next_run, runs = pool->options->runs;
    return !runs ? INT32_MAX : done < runs ? (runs - done - 1) / pool->options->jobs + 1 : 0;
}

static void exec_libfuzzer(const WorkerPool *pool, const char *folder, uint32_t seed)
{
    Guided *guided = pool->state;
    Arena *arena = &guided->arena;
    /* Unicorn frees its blocks late, which makes libFuzzer look for a leak after every input. */
    bool leaks = pool->options->target != TARGET_DIFFERENTIAL;
    const char *argv[] = {guided->libfuzzer, arena_format(arena, "-seed=%u", seed),
                          arena_format(arena, "-runs=%" PRIu64, MIN(runs_left(pool), INT32_MAX)),
                          arena_format(arena, "-max_len=%d", MAX_INPUT_BYTES),
                          arena_format(arena, "-timeout=%d", INPUT_SECONDS),
                          arena_format(arena, "-detect_leaks=%d", leaks),
                          arena_format(arena, "-artifact_prefix=%s/crashes/", folder),
                          "-len_control=0",
                          /* How often an edge ran tells large programs apart, and little else. */
                          "-use_counters=0", "-entropic=0",
                          /* which takes time in the square of the features */ "-print_funcs=0",
                          arena_format(arena, "%s/queue", folder), guided->corpus, NULL};
    directory_create(arena_format(arena, "%s/queue", folder));
    directory_create(arena_format(arena, "%s/crashes", folder));
    execv(argv[0], (char *const *)argv);
}

static void exec_afl(const WorkerPool *pool, uint32_t job, uint32_t seed)
{
    static const char *const switches[] = {
        "AFL_NO_UI",        "AFL_NO_AFFINITY", "AFL_SKIP_CPUFREQ",
        "AFL_DISABLE_TRIM", "AFL_FAST_CAL",    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES"};
    Guided *guided = pool->state;
    Arena *arena = &guided->arena;
    FuzzTarget target = pool->options->target;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        setenv(switches[i], "1", true);
    if (target != TARGET_RULES)
        setenv("AFL_CUSTOM_MUTATOR_LIBRARY",
               arena_format(arena, "%s/afl-mutator.so", targets_folder(arena, pool->shared->assay)),
               true);
    if (target <= TARGET_ALLOCATOR)
        setenv("AFL_CUSTOM_MUTATOR_ONLY", "1", true);
    const char *argv[] = {"afl-fuzz",
                          arena_format(arena, "-i%s", guided->corpus),
                          arena_format(arena, "-o%s", guided->work),
                          arena_format(arena, "-Sjob%u", job),
                          arena_format(arena, "-s%u", seed),
                          arena_format(arena, "-E%" PRIu64, runs_left(pool)),
                          arena_format(arena, "-G%d", MAX_INPUT_BYTES),
                          arena_format(arena, "-t%d", INPUT_SECONDS * 1000),
                          "--",
                          target_program(arena, pool->shared->assay, DRIVER_AFL, target),
                          NULL};
    execvp(argv[0], (char *const *)argv);
}

static void run_fuzzer(WorkerPool *pool, uint32_t job, uint32_t starts)
{
    if (!runs_left(pool))
        return;
    Guided *guided = pool->state;
    const char *folder = job_folder(pool, job);
    int log = open(arena_format(&guided->arena, "%s.log", folder),
                   O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    setenv(
        SHARED_STATE_VARIABLE,
        arena_format(&guided->arena, "%u:/proc/%d/fd/%d", job, getppid(), pool->shared_descriptor),
        true);
    uint64_t stream = hash_mix(hash_mix(pool->options->shard, job), starts);
    uint32_t seed =
        (uint32_t)hash_mix(hash_mix(pool->shared->seed, stream), pool->shared->next_run);
    if (pool->options->driver == DRIVER_AFL)
        exec_afl(pool, job, seed);
    else
        exec_libfuzzer(pool, folder, seed % INT32_MAX + 1);
    _exit(CANNOT_START);
}

/* The collector */

static bool add_to_corpus(const WorkerPool *pool, const Text *input, Diagnostic *error)
{
    return corpus_add(((Guided *)pool->state)->corpus, pool->options->target, NULL, input, error);
}

static bool keep_input(WorkerPool *pool, const char *path, const Text *input, Diagnostic *error)
{
    Guided *guided = pool->state;
    if (guided->replayer != guided->libfuzzer)
        ARENA_PUSH(&guided->arena, &guided->unreplayed, arena_format(&guided->arena, "%s", path));
    return add_to_corpus(pool, input, error);
}

/* Runs the input alone to learn how it fails. One that then passes is still reported. */
static bool keep_crash(WorkerPool *pool, const char *path, const Text *input, Diagnostic *error)
{
    const Guided *guided = pool->state;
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
    triage_fatal(&pool->triage, input, &failure, 0, guided->replayer);
    failure_free(&failure);
    process_result_free(&result);
    *error = pool->shared->error;
    return !pool->shared->has_error;
}

/* Whether they all pass; `has_report` tells whether a sanitizer spoke. */
static bool replay(const Guided *guided, const char *const *paths, uint32_t count, bool *has_report)
{
    Words argv = {0};
    VEC_PUSH(&argv, guided->replayer);
    VEC_PUSH(&argv, "-detect_leaks=0");
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(&argv, paths[i]);
    VEC_PUSH(&argv, NULL);
    ProcessResult result;
    bool passes = process_run(argv.items, NULL, (double)INPUT_SECONDS * count, &result);
    *has_report = strstr(text_string(&result.errors), "Sanitizer:") != NULL;
    process_result_free(&result);
    VEC_FREE(&argv);
    return passes;
}

/* Any failure but a sanitizer's report is one that the fuzzer has met too. */
static bool replay_kept(WorkerPool *pool, Diagnostic *error)
{
    Guided *guided = pool->state;
    Words *paths = &guided->unreplayed;
    bool kept = true, has_report;
    while (kept && paths->count) {
        uint32_t count = MIN(paths->count, REPLAYED_AT_ONCE);
        const char *const *batch = paths->items + (paths->count -= count);
        if (replay(guided, batch, count, &has_report))
            continue;
        for (uint32_t i = 0; kept && i < count; i++) {
            Text input = {0};
            if (!replay(guided, batch + i, 1, &has_report) && has_report &&
                file_read(batch[i], MAX_INPUT_BYTES, &input))
                kept = keep_crash(pool, batch[i], &input, error);
            text_free(&input);
        }
    }
    return kept;
}

typedef bool Keeper(WorkerPool *pool, const char *path, const Text *input, Diagnostic *error);

/* A fuzzer creates a file before it writes it, so an empty one is left for the next round. */
static bool collect_folder(WorkerPool *pool, const char *folder, const char *suffix, Keeper *keep,
                           Diagnostic *error)
{
    Guided *guided = pool->state;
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
            kept = keep(pool, path, &input, error);
        }
        text_free(&input);
    }
    directory_free(&files);
    return kept;
}

static bool collect_job(WorkerPool *pool, uint32_t job, Diagnostic *error)
{
    static const struct {
        const char *folder;
        Keeper *keep;
    } kinds[] = {{"queue", keep_input}, {"crashes", keep_crash}, {"hangs", keep_crash}};
    bool kept = true;
    for (size_t i = 0; kept && i < COUNT_OF(kinds); i++) {
        Text folder = {0};
        text_format(&folder, "%s/job%u/%s", ((Guided *)pool->state)->work, job, kinds[i].folder);
        kept = collect_folder(pool, folder.bytes, "", kinds[i].keep, error);
        text_free(&folder);
    }
    return kept;
}

/* A reduction that killed an earlier collector is not tried again. */
static void run_collector(WorkerPool *pool, uint32_t starts)
{
    Oracle *oracle = program_oracle(&pool->compiler);
    Diagnostic error;
    bool kept = true;
    for (bool last = false; kept && !last;) {
        nanosleep(&(struct timespec){.tv_nsec = COLLECT_NANOSECONDS}, NULL);
        last = pool->shared->retired == pool->options->jobs;
        for (uint32_t job = 0; kept && job < pool->options->jobs; job++)
            kept = collect_job(pool, job, &error);
        if (kept && (last || ((Guided *)pool->state)->unreplayed.count >= REPLAYED_AT_ONCE))
            kept = replay_kept(pool, &error);
        if (!starts)
            triage_saved_failures(&pool->triage, oracle);
    }
    if (!kept)
        shared_fail(pool->shared, &error);
    oracle_free(oracle);
}

/* The pool */

static void work(WorkerPool *pool, uint32_t job, uint32_t starts)
{
    if (job == pool->options->jobs)
        run_collector(pool, starts);
    else
        run_fuzzer(pool, job, starts);
}

static void fail_with_log(WorkerPool *pool, uint32_t job, WorkerEnd end)
{
    Diagnostic error;
    if (WIFEXITED(end.status) && WEXITSTATUS(end.status) == CANNOT_START)
        diagnose(&error, 0, 0, "cannot run %s",
                 pool->options->driver == DRIVER_AFL ? "afl-fuzz: install the package afl++"
                                                     : ((Guided *)pool->state)->libfuzzer);
    else
        diagnose(&error, 0, 0, "%s gave up; see %s.log", driver_name(pool->options->driver),
                 job_folder(pool, job));
    shared_fail(pool->shared, &error);
}

/* libFuzzer stops at its first crash, which it saves; AFL++ carries on by itself. */
static bool ended(WorkerPool *pool, uint32_t job, WorkerEnd end)
{
    if (job == pool->options->jobs)
        return end.status != 0;
    Guided *guided = pool->state;
    Directory crashes =
        directory_list(arena_format(&guided->arena, "%s/crashes", job_folder(pool, job)), "");
    bool failed = end.status != 0 && !pool->shared->stopping;
    bool again = failed && pool->options->driver == DRIVER_LIBFUZZER && crashes.names.count;
    directory_free(&crashes);
    if (failed && !again)
        fail_with_log(pool, job, end);
    pool->shared->retired += !again;
    return again;
}

static void close_guided(WorkerPool *pool)
{
    Guided *guided = pool->state;
    idmap_free(&guided->collected);
    arena_free(&guided->arena);
    free(guided);
}

static bool seed_with_programs(const WorkerPool *pool, Diagnostic *error)
{
    bool seeded = true;
    for (uint32_t i = 0; seeded && i < FIRST_SEEDS; i++) {
        Text text = {0};
        Program program = program_make(pool->shared->seed, i, NULL, &pool->compiler);
        print_module(&text, program.module);
        seeded = add_to_corpus(pool, &text, error);
        module_free(program.module);
        text_free(&text);
    }
    return seeded;
}

/* Each paragraph of our own rules is a seed. */
static bool seed_with_rules(const WorkerPool *pool, Diagnostic *error)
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
            seeded = add_to_corpus(pool, &seed, error);
            text_free(&seed);
        }
    }
    return seeded;
}

static bool seed_corpus(WorkerPool *pool, Diagnostic *error)
{
    const CampaignOptions *options = pool->options;
    FuzzTarget target = options->target;
    if (options->corpus && !corpus_size(options->corpus, target))
        return diagnose(error, 0, 0, "%s holds no %s file", options->corpus, corpus_suffix(target));
    if (options->corpus &&
        !collect_folder(pool, options->corpus, corpus_suffix(target), keep_input, error))
        return false;
    if (corpus_size(((Guided *)pool->state)->corpus, target))
        return true;
    return target == TARGET_RULES ? seed_with_rules(pool, error) : seed_with_programs(pool, error);
}

bool guided_pool_open(WorkerPool *pool, Diagnostic *error)
{
    const CampaignOptions *options = pool->options;
    Guided *guided = pool->state = heap_alloc(sizeof *guided);
    pool->size = options->jobs + 1;
    pool->stop_signal = SIGINT;
    pool->work = work;
    pool->ended = ended;
    pool->close = close_guided;

    const char *out = pool->shared->out, *target = target_name(options->target);
    guided->corpus = corpus_folder(&guided->arena, out, options->target);
    guided->libfuzzer = guided->replayer =
        target_program(&guided->arena, pool->shared->assay, DRIVER_LIBFUZZER, options->target);
    if (options->target == TARGET_DIFFERENTIAL)
        guided->replayer = arena_format(&guided->arena, "%s-sanitized", guided->libfuzzer);
    guided->work = arena_format(&guided->arena, "%s/work/%s-%s-%u", out,
                                driver_name(options->driver), target, options->shard);
    if (!find_programs(pool, error))
        return false;
    /* What an interrupted session left behind is collected before its folder is reused. */
    for (uint32_t job = 0; access(job_folder(pool, job), F_OK) == 0; job++)
        if (!collect_job(pool, job, error))
            return false;
    if (!replay_kept(pool, error))
        return false;
    directory_remove(guided->work);
    idmap_clear(&guided->collected);
    if (!directory_create(guided->work))
        return diagnose(error, 0, 0, "cannot create %s: %s", guided->work, strerror(errno));
    return seed_corpus(pool, error);
}
