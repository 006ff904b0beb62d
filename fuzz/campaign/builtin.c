/* The builtin driver. Each worker takes runs from the shared state and checks their programs: one
 * at a time for our compiler, and joined into batches for an outside optimizer, whose start-up
 * costs far more than a small function. */
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/pool.h"
#include "fuzz/campaign/programs.h"
#include "fuzz/engines/contain.h"
#include "host/heap.h"
#include "optimizer/rules/simplify.h"
#include "optimizer/support/bits.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

enum {
    BATCH_SIZE = 256,
    PAIRS_FROM_CORPUS = 30, /* percent */
    /* Each contained crash leaks, so a worker is then replaced. */
    CRASHES_PER_WORKER = 64,
    TURN_NANOSECONDS = 2 * 1000 * 1000,
    KILL_NANOSECONDS = 500 * 1000 * 1000,
};

#define GENERATOR_SECONDS 20.0

typedef struct Builtin {
    SeedFolder seeds;
    bool has_themes;
    Theme theme;
    uint64_t theme_end; /* the run after the last that it is for; 0 without one */
} Builtin;

typedef struct Worker {
    WorkerPool *pool;
    SharedState *shared;
    WorkerState *state;
    Oracle *oracle;
    uint64_t inherited_crashes; /* the supervisor's, when it forked */
    /* The smallest batch so far that made the tool fail, until one of its programs does. */
    Module *suspect;
    Failure suspicion;
    Text suspect_folder;
    bool passes_kept[PASS_COUNT]; /* in the corpus */
    bool rules_kept[MAX_RULES];
    Module *const *batch; /* the programs that were built with the current one */
    uint32_t batch_size;
} Worker;

/* A shard's runs are numbered from 0; this is the number across all shards. */
static uint64_t global_run(const WorkerPool *pool, uint64_t run)
{
    return run * pool->options->shards + pool->options->shard;
}

/* Groups start at the same runs however many jobs there are. The first few are small, so that an
 * optimizer that fails on everything shows it at once. */
static uint64_t group_end(uint64_t run, uint64_t largest)
{
    uint64_t size = run ? MIN(UINT64_C(1) << floor_log2(run), largest) : 1;
    return (run / size + 1) * size;
}

/* A tool's batch is a shard's own runs, which must share their passes. Otherwise themes follow the
 * numbers across shards, so that sharding changes no program. */
static uint64_t theme_end_of(const WorkerPool *pool, uint64_t run)
{
    uint32_t size = theme_size(&pool->compiler);
    return pool->compiler.traits.starts_process ? global_run(pool, group_end(run, size))
                                                : group_end(global_run(pool, run), size);
}

static Theme *theme_of(const WorkerPool *pool, uint64_t run)
{
    Builtin *builtin = pool->state;
    uint64_t end = builtin->has_themes ? theme_end_of(pool, run) : 1;
    if (end != builtin->theme_end) {
        theme_free(&builtin->theme);
        builtin->theme = theme_draw(hash_mix(hash_mix(2, pool->shared->seed), end), &builtin->seeds,
                                    pool->options->corpus_only, &pool->compiler);
        builtin->theme_end = end;
    }
    return &builtin->theme;
}

static Program make_program(const WorkerPool *pool, uint64_t run)
{
    const Theme *theme = theme_of(pool, run);
    return program_make(pool->shared->seed, global_run(pool, run), &theme->seeds, &theme->compiler);
}

static uint64_t batch_end(const WorkerPool *pool, uint64_t first)
{
    const Builtin *builtin = pool->state;
    uint64_t end = group_end(first, !pool->compiler.traits.starts_process ? 1
                                    : builtin->has_themes ? theme_size(&pool->compiler)
                                                          : BATCH_SIZE);
    return pool->options->runs ? MIN(end, pool->options->runs) : end;
}

/* Returns how many runs were taken, from `state->run` on. */
static uint32_t take_runs(Worker *w)
{
    uint64_t first = w->shared->next_run, end;
    do {
        w->state->end = first;
        w->state->run = first;
        end = batch_end(w->pool, first);
        if (end <= first || w->shared->stopping ||
            contain_crash_count() - w->inherited_crashes >= CRASHES_PER_WORKER) {
            w->state->run = NO_RUN;
            return 0;
        }
    } while (!atomic_compare_exchange_weak(&w->shared->next_run, &first, end));
    w->state->end = end;
    return (uint32_t)(end - first);
}

/* Which failure of a kind is reduced depends on the order in which they come. A campaign of a
 * fixed number of runs must repeat exactly, so there they wait for all earlier runs. */
static void await_turn(const Worker *w)
{
    while (w->pool->options->runs && !w->shared->stopping &&
           shared_first_unfinished(w->shared) < w->state->run)
        nanosleep(&(struct timespec){.tv_nsec = TURN_NANOSECONDS}, NULL);
}

/* A saved batch stands for its failure, so the search within it may be cut short like a reduction.
 */
static void resume_checking(Worker *w)
{
    w->state->activity = w->suspect ? ACTIVITY_REDUCING : ACTIVITY_CHECKING;
}

/* Alone, a program has other addresses, and so may need another input to fail. */
static void find_witness_alone(const Worker *w, const Module *m, const Failure *failure,
                               Failure *found)
{
    CheckReport report = {0};
    oracle_check(w->oracle, (Unit){m}, &(CheckOptions){&failure->configuration, 1}, &report);
    for (uint32_t i = 0; i < report.entries.count && !found->kind; i++)
        if (report.entries.items[i].failure.kind == failure->kind)
            failure_copy(found, &report.entries.items[i].failure);
    report_free(&report);
}

/* A pass may get a function wrong only beside another program's, and then the batch is the input.
 */
static Module *guilty_batch(const Worker *w, const Failure *failure)
{
    Module *joined = batch_join(w->batch, w->batch_size);
    if (joined && oracle_recheck(w->oracle, (Unit){joined}, failure, NULL))
        return joined;
    module_free(joined);
    return NULL;
}

static void file_failure(Worker *w, const Module *m, const Failure *failure)
{
    if (!shared_is_severe(w->shared, failure))
        return;
    w->shared->open_failures++;
    await_turn(w);
    w->state->activity = ACTIVITY_REDUCING;
    Module *batch = NULL;
    Failure alone = {0};
    if (w->batch_size > 1 && failure_is_wrong_code(failure) &&
        !oracle_recheck(w->oracle, (Unit){m}, failure, NULL)) {
        find_witness_alone(w, m, failure, &alone);
        batch = alone.kind ? NULL : guilty_batch(w, failure);
    }
    triage_failure(&w->pool->triage, w->oracle, batch ? batch : m, alone.kind ? &alone : failure,
                   global_run(w->pool, w->state->run));
    failure_free(&alone);
    module_free(batch);
    resume_checking(w);
    w->shared->open_failures--;
}

static void clear_suspect(Worker *w)
{
    if (!w->suspect)
        return;
    if (w->suspect_folder.length)
        finding_withdraw(&w->pool->triage.store, w->suspect_folder.bytes);
    module_free(w->suspect);
    w->suspect = NULL;
    failure_free(&w->suspicion);
    text_free(&w->suspect_folder);
    resume_checking(w);
    w->shared->open_failures--;
}

/* Halving a batch that hangs is slow, so the batch is saved in case the campaign ends. */
static void suspect_batch(void *context, const Module *joined, const Failure *failure)
{
    Worker *w = context;
    Text folder = {0};
    w->shared->open_failures++;
    w->state->activity = ACTIVITY_REDUCING;
    triage_save(&w->pool->triage, oracle_compiler(w->oracle), joined, failure,
                global_run(w->pool, w->state->run), &folder);
    clear_suspect(w);
    w->suspect = module_clone(joined);
    w->suspect_folder = folder;
    failure_copy(&w->suspicion, failure);
    resume_checking(w);
}

/* A batch may crash a tool that takes each of its programs alone. One that times out is only slow.
 */
static void settle_suspect(Worker *w)
{
    if (w->suspect && w->suspicion.kind != FAILURE_HANG)
        file_failure(w, w->suspect, &w->suspicion);
    clear_suspect(w);
}

/* Each function may fail for a cause of its own. A failure of the compiler is given to them all. */
static void file_failures(Worker *w, const Module *m, const CheckReport *report)
{
    bool compiler_failed = false;
    for (uint32_t i = 0; i < report->entries.count; i++) {
        const Failure *failure = &report->entries.items[i].failure;
        if (!failure->kind || (compiler_failed && !failure_is_wrong_code(failure)))
            continue;
        compiler_failed |= !failure_is_wrong_code(failure);
        file_failure(w, m, failure);
    }
    if (compiler_failed)
        clear_suspect(w);
}

/* `text` is that of `m` once this has been called. */
static void keep_as(Worker *w, const Module *m, Text *text, const char *kind, const char *name)
{
    if (!text->length)
        print_module(text, m);
    Arena arena = {0};
    Diagnostic error;
    if (!corpus_add(corpus_folder(&arena, w->shared->out, TARGET_DIFFERENTIAL), TARGET_DIFFERENTIAL,
                    arena_format(&arena, "%s-%s.ll", kind, name), text, &error))
        shared_fail(w->shared, &error);
    arena_free(&arena);
}

/* A program joins the corpus if it is the first to reach a pass or a rule. */
static void keep_if_new(Worker *w, const Module *m)
{
    const PipelineCounters *counters = &w->state->tally.pipeline;
    Text text = {0};
    for (PassId pass = 0; pass < PASS_COUNT; pass++) {
        if (m && counters->passes[pass] && !w->passes_kept[pass])
            keep_as(w, m, &text, "pass", pass_name(pass));
        w->passes_kept[pass] = counters->passes[pass];
    }
    for (RuleId rule = 0, count = rule_count(); rule < count; rule++) {
        if (m && counters->rules[rule] && !w->rules_kept[rule])
            keep_as(w, m, &text, "rule", rule_name(rule));
        w->rules_kept[rule] = counters->rules[rule];
    }
    text_free(&text);
}

static void check_program(Worker *w, Program program, Build *build)
{
    if (build->compiler->traits.configurable)
        build->configuration = program_configuration(program.seed);
    CheckOptions options = program_check_options(&program, build->compiler);
    options.build = build;
    CheckReport report = {0};
    oracle_check(w->oracle, (Unit){program.module}, &options, &report);
    tally_program(&w->state->tally, program.module, &report);
    if (oracle_error(w->oracle))
        shared_fail(w->shared, oracle_error(w->oracle));
    file_failures(w, program.module, &report);
    keep_if_new(w, program.module);
    report_free(&report);
}

/* The checker's own campaign */

static CheckerPair make_pair(const WorkerPool *pool, uint64_t run)
{
    const SeedFolder *folder = &((const Builtin *)pool->state)->seeds;
    Random random = {hash_mix(hash_mix(1, pool->shared->seed), global_run(pool, run))};
    Module *parent = folder->paths.count && random_percent(&random, PAIRS_FROM_CORPUS)
                         ? seed_folder_draw_whole(folder, &random)
                         : NULL;
    CheckerPair pair = pair_make(&random, parent);
    module_free(parent);
    return pair;
}

static bool check_pair(Worker *w)
{
    CheckerPair pair = make_pair(w->pool, w->state->run);
    CrossCheck check = pair_check(&pair);
    Tally *tally = &w->state->tally;
    tally->programs++;
    tally->proofs_tried++;
    tally->proofs += check.validation.verdict == PROOF_PROVED;
    tally->compared +=
        check.agreed || check.validation.verdict == PROOF_PROVED || check.contradiction;
    tally->runs[ENGINE_INTERP] += check.agreed;
    tally->failures += check.contradiction != CONTRADICTION_NONE;
    if (check.contradiction)
        triage_pair(&w->pool->triage, &pair, contradiction_name(check.contradiction),
                    text_string(&check.validation.detail), global_run(w->pool, w->state->run));
    validation_free(&check.validation);
    pair_free(&pair);
    w->state->run += !w->shared->has_error;
    return !w->shared->has_error;
}

/* Stops early if the campaign does. `state->run` is then the first run that is left. */
static bool check_runs(Worker *w, uint32_t count)
{
    if (w->pool->options->target == TARGET_CHECKER)
        return check_pair(w);
    bool finished = true;
    Program programs[BATCH_SIZE];
    Module *modules[BATCH_SIZE] = {0};
    Build *builds = heap_alloc(count * sizeof(Build));
    uint64_t first = w->state->run;
    w->state->activity = count > 1 ? ACTIVITY_BATCHING : ACTIVITY_CHECKING;
    for (uint32_t i = 0; i < count; i++) {
        programs[i] = make_program(w->pool, first + i);
        modules[i] = programs[i].module;
    }
    oracle_swap_compiler(w->oracle, &theme_of(w->pool, first)->compiler);
    build_batch(oracle_compiler(w->oracle), modules, count, (BatchWatcher){suspect_batch, w},
                builds);
    w->batch = modules;
    w->batch_size = count;
    resume_checking(w);
    for (uint32_t i = 0; i < count; i++) {
        finished =
            finished && !w->shared->has_error && (i == 0 || w->suspect || !w->shared->stopping);
        if (finished)
            check_program(w, programs[i], &builds[i]);
        else
            build_free(&builds[i]);
        finished = finished && !w->shared->has_error;
        if (finished && i == count - 1)
            settle_suspect(w);
        w->state->run += finished;
    }
    while (w->batch_size)
        module_free(modules[--w->batch_size]);
    w->batch = NULL;
    free(builds);
    return finished;
}

static void set_up_process(void)
{
    heap_keep_freed();
    /* A cluster's scheduler signals every process of a job; the supervisor answers for us all. */
    sigset_t requests;
    sigemptyset(&requests);
    sigaddset(&requests, SIGINT);
    sigaddset(&requests, SIGTERM);
    sigprocmask(SIG_BLOCK, &requests, NULL);
}

static void work(WorkerPool *pool, uint32_t job, uint32_t starts)
{
    set_up_process();
    Worker w = {pool, pool->shared, &pool->shared->workers[job], program_oracle(&pool->compiler),
                contain_crash_count()};
    pool->compiler.counters = &w.state->tally.pipeline;
    keep_if_new(&w, NULL); /* for what an earlier worker in this state reached */
    if (job == 0 && starts == 0) {
        w.state->activity = ACTIVITY_REDUCING;
        triage_saved_failures(&pool->triage, w.oracle);
        w.state->activity = ACTIVITY_CHECKING;
    }
    /* What a worker that died had taken is done singly, so that the next death names its program.
     */
    bool goes_on = true;
    while (goes_on && w.state->run < w.state->end)
        goes_on = !w.shared->stopping && check_runs(&w, 1);
    for (uint32_t count; goes_on && (count = take_runs(&w));)
        goes_on = check_runs(&w, count);
    oracle_free(w.oracle);
}

typedef struct Printing {
    const WorkerPool *pool;
    uint64_t run;
    Text text;
    CheckerPair pair;
} Printing;

static void print_program(void *argument)
{
    Printing *printing = argument;
    if (printing->pool->options->target == TARGET_CHECKER) {
        printing->pair = make_pair(printing->pool, printing->run);
        return;
    }
    Program program = make_program(printing->pool, printing->run);
    print_module(&printing->text, program.module);
    module_free(program.module);
}

/* The generator may be what killed the worker, so it too runs contained. */
static void file_death(WorkerPool *pool, uint64_t run, WorkerEnd end)
{
    /* If the whole job is being killed, we are next, and the worker's death is no finding. */
    if (!end.stalled && WIFSIGNALED(end.status) && WTERMSIG(end.status) == SIGKILL)
        nanosleep(&(struct timespec){.tv_nsec = KILL_NANOSECONDS}, NULL);
    Printing printing = {pool, run};
    Crash crash;
    bool printed =
        contain((Containment){.seconds = GENERATOR_SECONDS}, print_program, &printing, &crash);
    Failure failure = {.kind = end.stalled ? FAILURE_HANG : FAILURE_CRASH, .engine = ENGINE_INTERP};
    text_add(&failure.detail, printed ? "a worker " : "the generator ");
    if (end.stalled)
        text_add(&failure.detail, "does not finish");
    else if (WIFSIGNALED(end.status))
        text_format(&failure.detail, "died: %s", strsignal(WTERMSIG(end.status)));
    else
        text_format(&failure.detail, "exited with %d", WEXITSTATUS(end.status));
    run = global_run(pool, run);
    if (printing.pair.source.length)
        triage_pair(&pool->triage, &printing.pair, failure_kind_name(failure.kind),
                    failure.detail.bytes, run);
    else
        triage_fatal(&pool->triage, &printing.text, &failure, run, NULL);
    pair_free(&printing.pair);
    failure_free(&failure);
    text_free(&printing.text);
}

static bool ended(WorkerPool *pool, uint32_t job, WorkerEnd end)
{
    WorkerState *state = &pool->shared->workers[job];
    if (WIFEXITED(end.status) && WEXITSTATUS(end.status) == EXIT_OUT_OF_MEMORY) {
        shared_fail(pool->shared, &(Diagnostic){.message = "a worker ran out of memory"});
    } else if (end.status != 0 && state->run < state->end && state->activity != ACTIVITY_BATCHING) {
        /* One that died while reducing has saved and counted its failure already. */
        if (state->activity == ACTIVITY_CHECKING) {
            file_death(pool, state->run, end);
            state->tally.programs++;
            state->tally.compared++;
            state->tally.failures++;
        }
        state->run++;
    }
    state->activity = ACTIVITY_CHECKING;
    if (state->run < state->end)
        return true;
    state->run = NO_RUN;
    return batch_end(pool, pool->shared->next_run) > pool->shared->next_run;
}

static void close_builtin(WorkerPool *pool)
{
    Builtin *builtin = pool->state;
    theme_free(&builtin->theme);
    seed_folder_close(&builtin->seeds);
    free(builtin);
}

bool builtin_pool_open(WorkerPool *pool, Diagnostic *error)
{
    const CampaignOptions *options = pool->options;
    Builtin *builtin = pool->state = heap_alloc(sizeof *builtin);
    pool->size = options->jobs;
    pool->work = work;
    pool->ended = ended;
    pool->close = close_builtin;
    if (!options->corpus && !pool->compiler.traits.starts_process &&
        options->target != TARGET_CHECKER)
        seed_folder_open_own(&builtin->seeds);
    builtin->has_themes =
        options->corpus || builtin->seeds.texts.count || theme_draws_passes(&pool->compiler, false);
    return !options->corpus || seed_folder_open(&builtin->seeds, options->corpus, error);
}
