/* The builtin driver. Each worker claims runs from the board and checks their programs: one at a
 * time for our compiler, and joined into batches for an outside optimizer, whose start-up costs far
 * more than a small function. */
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/crew.h"
#include "fuzz/campaign/programs.h"
#include "fuzz/engines/contain.h"
#include "optimizer/rules/simplify.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

enum {
    BATCH_SIZE = 256,
    /* Z3 takes as long as a hundred runs do. */
    OWN_PROOF_PERIOD = 2048,
    OUTSIDE_PROOF_PERIOD = 256,
    CLAIMS_PERIOD = 3,
    KEPT_HEAP_BYTES = 32 << 20,
    /* Each contained crash leaks, so a worker is then replaced. */
    CRASHES_PER_WORKER = 64,
    TURN_NANOSECONDS = 2 * 1000 * 1000,
    KILL_NANOSECONDS = 500 * 1000 * 1000,
};

#define OUTSIDE_SECONDS 5.0
#define GENERATOR_SECONDS 20.0

typedef struct Builtin {
    Outside outside;
    Corpus corpus;
} Builtin;

typedef struct Worker {
    const Crew *crew;
    Board *board;
    Slot *slot;
    FindingStore store;
    bool passes_kept[PASS_COUNT]; /* in the corpus */
    bool rules_kept[MAX_RULES];
} Worker;

/* A shard's runs are numbered from 0; this is the number across all shards. */
static uint64_t global_run(const Crew *crew, uint64_t run)
{
    return run * crew->options->shards + crew->options->shard;
}

static Program make_program(const Crew *crew, uint64_t run)
{
    const Builtin *builtin = crew->state;
    return program_make(crew->board->seed, global_run(crew, run), &builtin->corpus,
                        crew->options->optimizer ? &builtin->outside : NULL);
}

/* Batches start at the same runs however many jobs there are. The first few are small, so that an
 * optimizer that fails on everything shows it at once. */
static uint64_t claim_end(const Crew *crew, uint64_t first)
{
    uint64_t size = crew->options->optimizer ? MIN(MAX(first, 1), BATCH_SIZE) : 1;
    uint64_t end = (first / size + 1) * size;
    return crew->options->runs ? MIN(end, crew->options->runs) : end;
}

/* Returns how many runs were claimed, from `slot->run` on. */
static uint32_t claim_runs(Worker *w)
{
    uint64_t first = w->board->next_run, end;
    do {
        w->slot->run = first;
        end = claim_end(w->crew, first);
        if (end <= first || w->board->stopping || contain_crash_count() >= CRASHES_PER_WORKER) {
            w->slot->run = NO_RUN;
            return 0;
        }
    } while (!atomic_compare_exchange_weak(&w->board->next_run, &first, end));
    return (uint32_t)(end - first);
}

/* Which failure of a kind is reduced depends on the order in which they come. A campaign of a
 * fixed number of runs must repeat exactly, so there they wait for all earlier runs. */
static void await_turn(const Worker *w)
{
    while (w->crew->options->runs && !w->board->stopping &&
           board_first_unfinished(w->board) < w->slot->run)
        nanosleep(&(struct timespec){.tv_nsec = TURN_NANOSECONDS}, NULL);
}

static void file_failure(Worker *w, const Module *m, const Failure *failure, uint64_t run)
{
    await_turn(w);
    Text name = {0};
    Diagnostic error;
    w->slot->is_reducing = true;
    if (!findings_add(&w->store, m, failure, global_run(w->crew, run), &name, &error) ||
        (name.length && !findings_reduce(&w->store, name.bytes, &error)))
        board_fail(w->board, &error);
    w->slot->is_reducing = false;
    text_free(&name);
}

/* `text` is that of `m` once this has been called. */
static void keep_as(Worker *w, const Module *m, Text *text, const char *kind, const char *name)
{
    if (!text->length)
        print_module(text, m);
    Arena arena = {0};
    Diagnostic error;
    if (!corpus_add(corpus_folder(&arena, w->board->out, TARGET_DIFFERENTIAL), TARGET_DIFFERENTIAL,
                    arena_format(&arena, "%s-%s.ll", kind, name), text, &error))
        board_fail(w->board, &error);
    arena_free(&arena);
}

/* A program joins the corpus if it is the first to reach a pass or a rule. */
static void keep_if_new(Worker *w, const Module *m)
{
    const PipelineCounters *counters = &w->slot->tally.pipeline;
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

static void check_program(Worker *w, Program program, OutsideRun *outside_run, uint64_t run)
{
    uint64_t period = outside_run ? OUTSIDE_PROOF_PERIOD : OWN_PROOF_PERIOD;
    Configuration configuration = program_configuration(program.seed);
    CheckPlan plan = {&configuration, 1,
                      program.seed,   program.seed % period == 0,
                      outside_run,    .skip_claims = program.seed % CLAIMS_PERIOD != 0};

    Report report = {0};
    oracle_check(w->store.oracle, program.module, &plan, &report);
    tally_program(&w->slot->tally, program.module, &report);
    if (report_failure(&report))
        file_failure(w, program.module, report_failure(&report), run);
    keep_if_new(w, program.module);
    report_free(&report);
}

/* Stops early if the campaign does. `slot->run` is then the first run that is left. */
static bool check_runs(Worker *w, uint32_t count)
{
    const Builtin *builtin = w->crew->state;
    bool outside = w->crew->options->optimizer != NULL, finished = true;
    Program programs[BATCH_SIZE];
    Module *modules[BATCH_SIZE] = {0};
    OutsideRun outside_runs[BATCH_SIZE];
    uint64_t first = w->slot->run;
    for (uint32_t i = 0; i < count; i++) {
        programs[i] = make_program(w->crew, first + i);
        modules[i] = programs[i].module;
    }
    if (outside)
        outside_run_batch(&builtin->outside, modules, count, outside_runs);
    for (uint32_t i = 0; i < count; i++) {
        finished = finished && !w->board->has_error && (i == 0 || !w->board->stopping);
        if (finished)
            check_program(w, programs[i], outside ? &outside_runs[i] : NULL, first + i);
        else if (outside)
            outside_run_free(&outside_runs[i]);
        finished = finished && !w->board->has_error;
        w->slot->run += finished;
        module_free(modules[i]);
    }
    return finished;
}

static void set_up_process(void)
{
    /* Each program frees all that it took, and the next would fault the same pages in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    /* A cluster's scheduler signals every process of a job; the supervisor answers for us all. */
    sigset_t requests;
    sigemptyset(&requests);
    sigaddset(&requests, SIGINT);
    sigaddset(&requests, SIGTERM);
    sigprocmask(SIG_BLOCK, &requests, NULL);
}

static void work(Crew *crew, uint32_t job, uint32_t starts)
{
    Builtin *builtin = crew->state;
    const char *optimizer = crew->options->optimizer;
    set_up_process();
    Worker w = {crew, crew->board, &crew->board->slots[job]};
    OracleOptions options =
        program_oracle_options(optimizer ? &builtin->outside : NULL, &w.slot->tally.pipeline);
    w.store = board_store(w.board, optimizer, oracle_new(&options));
    keep_if_new(&w, NULL); /* for what an earlier worker in this slot reached */

    Diagnostic error;
    if (job == 0 && starts == 0 && !findings_reduce_all(&w.store, &error))
        board_fail(w.board, &error);
    for (uint32_t count = claim_runs(&w); count && check_runs(&w, count);)
        count = claim_runs(&w);
    oracle_free(w.store.oracle);
}

typedef struct Printing {
    const Crew *crew;
    uint64_t run;
    Text text;
} Printing;

static void print_program(void *argument)
{
    Printing *printing = argument;
    Program program = make_program(printing->crew, printing->run);
    print_module(&printing->text, program.module);
    module_free(program.module);
}

/* The generator may be what killed the worker, so it too runs contained. */
static void file_death(Crew *crew, uint64_t run, WorkerEnd end)
{
    /* If the whole job is being killed, we are next, and the worker's death is no finding. */
    if (!end.stalled && WIFSIGNALED(end.status) && WTERMSIG(end.status) == SIGKILL)
        nanosleep(&(struct timespec){.tv_nsec = KILL_NANOSECONDS}, NULL);
    Printing printing = {crew, run};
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
    FindingStore store = board_store(crew->board, crew->options->optimizer, NULL);
    Diagnostic error;
    if (!findings_add_fatal(&store, &printing.text, &failure, global_run(crew, run), NULL, &error))
        board_fail(crew->board, &error);
    failure_free(&failure);
    text_free(&printing.text);
}

static bool ended(Crew *crew, uint32_t job, WorkerEnd end)
{
    Slot *slot = &crew->board->slots[job];
    /* One that died while reducing has saved its finding already. */
    if (end.status != 0 && slot->run != NO_RUN && !slot->is_reducing) {
        file_death(crew, slot->run, end);
        slot->tally.programs++;
        slot->tally.failures++;
    }
    if (end.status != 0)
        slot->run = NO_RUN;
    slot->is_reducing = false;
    return claim_end(crew, crew->board->next_run) > crew->board->next_run;
}

static void close_builtin(Crew *crew)
{
    Builtin *builtin = crew->state;
    outside_close(&builtin->outside);
    corpus_free(&builtin->corpus);
    free(builtin);
}

bool builtin_crew_open(Crew *crew, Diagnostic *error)
{
    const CampaignOptions *options = crew->options;
    Builtin *builtin = crew->state = heap_alloc(sizeof *builtin);
    crew->size = options->jobs;
    crew->work = work;
    crew->ended = ended;
    crew->close = close_builtin;
    if (options->optimizer && !outside_open(&builtin->outside, options->optimizer, error))
        return false;
    builtin->outside.seconds = MIN(builtin->outside.seconds, OUTSIDE_SECONDS);
    return !options->corpus || corpus_load(&builtin->corpus, options->corpus, error);
}
