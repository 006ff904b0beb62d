/* The supervisor. It runs no program itself, so nothing that a program does can end the campaign.
 * It keeps the workers alive, adds up their counts, and saves how far they have all come. Workers
 * die with it, and a run that was cut short is done again when the campaign resumes. */
#include "fuzz/campaign/pool.h"
#include "fuzz/campaign/progress.h"
#include "host/clock.h"
#include "host/directory.h"
#include "host/file.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NANOSECONDS = 100 * 1000 * 1000 };
#define SAVE_SECONDS 1.0
#define STALL_CPU_SECONDS 120.0
/* How long workers get to finish what they hold. A reduction gets longest, unless interrupted. */
#define GRACE_TO_REDUCE 30.0
#define GRACE_TO_CHECK 8.0
#define GRACE_AT_INTERRUPT 1.0

typedef struct Worker {
    pid_t pid; /* 0 when it is not running */
    uint32_t starts;
    uint64_t watched_run;
    double watched_since; /* on its CPU clock */
    bool stalled;
} Worker;

typedef struct Supervisor {
    WorkerPool pool;
    Progress progress;
    CampaignStatus earlier; /* as the sitting began */
    Worker *workers;
    sigset_t outer_mask;
    double start;
    double last_save;
    double stop_time; /* 0 until it is stopping */
    double kill_time;
    IdMap announced;
    uint32_t findings;
} Supervisor;

const char *driver_name(CampaignDriver driver)
{
    static const char *const names[] = {"builtin", "libfuzzer", "afl"};
    return names[driver];
}

const char *target_name(FuzzTarget target)
{
    static const char *const names[] = {"differential", "allocator", "reader", "rules", "checker"};
    return names[target];
}

static void start_worker(Supervisor *s, uint32_t job)
{
    Worker *worker = &s->workers[job];
    pid_t parent = getpid();
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        /* In a group of its own, a terminal's Ctrl-C reaches it only through us. */
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &s->outer_mask, NULL);
        if (getppid() == parent)
            s->pool.work(&s->pool, job, worker->starts);
        exit(0);
    }
    *worker = (Worker){MAX(pid, 0), worker->starts + 1, NO_RUN};
    Diagnostic error;
    if (pid < 0 && !diagnose(&error, 0, 0, "cannot start a worker: %s", strerror(errno)))
        shared_fail(s->pool.shared, &error);
}

static void watch_for_stall(Worker *worker, const WorkerState *state)
{
    clockid_t clock;
    if (clock_getcpuclockid(worker->pid, &clock) != 0)
        return;
    uint64_t run = state->is_reducing ? NO_RUN : state->run;
    if (run == NO_RUN || run != worker->watched_run) {
        worker->watched_run = run;
        worker->watched_since = clock_seconds(clock);
    } else if (clock_seconds(clock) > worker->watched_since + STALL_CPU_SECONDS) {
        worker->stalled = true;
        kill(worker->pid, SIGKILL);
    }
}

static bool is_overdue(const Supervisor *s, uint32_t job)
{
    bool reduces = s->pool.shared->workers[job].is_reducing || job == s->pool.options->jobs;
    double limit = reduces ? s->kill_time : MIN(s->kill_time, s->stop_time + GRACE_TO_CHECK);
    return s->stop_time > 0 && wall_seconds() > limit;
}

/* False once the worker is gone for good. */
static bool tend_worker(Supervisor *s, uint32_t job)
{
    Worker *worker = &s->workers[job];
    if (!worker->pid)
        return false;
    bool cut_short = is_overdue(s, job);
    if (cut_short) {
        kill(-worker->pid, SIGKILL);
        kill(worker->pid, SIGKILL);
    }
    int status;
    if (waitpid(worker->pid, &status, cut_short ? 0 : WNOHANG) != worker->pid) {
        watch_for_stall(worker, &s->pool.shared->workers[job]);
        return true;
    }
    worker->pid = 0;
    if (cut_short && job < s->pool.options->jobs)
        s->pool.shared->retired++;
    if (!cut_short && s->pool.ended(&s->pool, job, (WorkerEnd){status, worker->stalled}) &&
        !s->pool.shared->stopping)
        start_worker(s, job);
    return worker->pid != 0;
}

static void stop_within(Supervisor *s, double seconds)
{
    s->pool.shared->stopping = true;
    for (uint32_t job = 0; s->kill_time <= 0 && job < s->pool.options->jobs; job++)
        if (s->workers[job].pid && s->pool.stop_signal)
            kill(s->workers[job].pid, s->pool.stop_signal);
    s->stop_time = s->stop_time > 0 ? s->stop_time : wall_seconds();
    double when = wall_seconds() + seconds;
    s->kill_time = s->kill_time > 0 ? MIN(s->kill_time, when) : when;
}

/* A folder may also hold what other optimizers did wrong, which is no finding of this campaign. */
static bool announce_finding(const CampaignOptions *options, const char *name)
{
    Text folder = {0};
    text_format(&folder, "%s/findings/%s", options->out, name);
    json_t *record = finding_record(folder.bytes);
    bool ours = record && finding_is_from(record, options->commands);
    if (ours && options->listener.finding)
        options->listener.finding(options->listener.context, folder.bytes, record);
    json_decref(record);
    text_free(&folder);
    return ours;
}

/* An unreduced finding may yet turn out to be a duplicate, so it is announced only at the end. */
static void announce_findings(Supervisor *s, bool at_end)
{
    Text path = {0};
    text_format(&path, "%s/findings", s->pool.options->out);
    Directory folders = directory_list(path.bytes, "");
    for (uint32_t i = 0; i < folders.names.count; i++) {
        const char *name = folders.names.items[i];
        uint64_t key = hash_bytes(name, strlen(name));
        if ((at_end || !finding_is_unreduced(name)) && !idmap_get(&s->announced, key)) {
            idmap_put(&s->announced, key, 1);
            s->findings += announce_finding(s->pool.options, name);
        }
    }
    directory_free(&folders);
    text_free(&path);
}

static void take_stock(Supervisor *s, bool at_end)
{
    SharedState *shared = s->pool.shared;
    CampaignStatus *status = &s->progress.status;
    double now = wall_seconds();
    s->progress.next = shared_first_unfinished(shared);
    *status = s->earlier;
    status->seconds += now - s->start;
    announce_findings(s, at_end);
    status->findings = s->findings;
    for (uint32_t job = 0; job < shared->worker_count; job++)
        tally_add(&status->tally, &shared->workers[job].tally);
    Diagnostic error;
    if (at_end || now > s->last_save + SAVE_SECONDS) {
        s->last_save = now;
        if (!progress_save(&s->progress, &error))
            shared_fail(shared, &error);
    }
    const CampaignListener *listener = &s->pool.options->listener;
    if (listener->status && !at_end)
        listener->status(listener->context, status);
}

static void supervise(Supervisor *s)
{
    const CampaignOptions *options = s->pool.options;
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, &s->outer_mask);
    s->start = wall_seconds();
    for (uint32_t job = 0; job < s->pool.size; job++)
        start_worker(s, job);

    for (bool working = true; working;) {
        int arrived = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = POLL_NANOSECONDS});
        if (arrived == SIGINT || arrived == SIGTERM || s->pool.shared->has_error ||
            (options->stop_at_finding && s->progress.status.findings))
            stop_within(s, GRACE_AT_INTERRUPT);
        if (options->seconds > 0 && wall_seconds() - s->start >= options->seconds)
            stop_within(s, GRACE_TO_REDUCE);
        working = false;
        for (uint32_t job = 0; job < s->pool.size; job++)
            working |= tend_worker(s, job);
        take_stock(s, !working);
    }
    sigprocmask(SIG_SETMASK, &s->outer_mask, NULL);
}

bool campaign_create_folders(const char *out, Diagnostic *error)
{
    static const char *const folders[] = {"findings", "progress", "work/seen"};
    bool created = true;
    for (size_t i = 0; created && i < COUNT_OF(folders); i++) {
        Text path = {0};
        text_format(&path, "%s/%s", out, folders[i]);
        created = (*out && directory_create(path.bytes)) ||
                  diagnose(error, 0, 0, "cannot create %s: %s", path.bytes, strerror(errno));
        text_free(&path);
    }
    return created;
}

static bool open_shared(Supervisor *s, Diagnostic *error)
{
    WorkerPool *pool = &s->pool;
    SharedState *shared = pool->shared =
        shared_create(pool->options->jobs + 1, &pool->shared_descriptor);
    if (!shared || !realpath(pool->options->out, shared->out) ||
        !realpath("/proc/self/exe", shared->assay))
        return diagnose(error, 0, 0, "cannot start the campaign: %s", strerror(errno));
    shared->seed = s->progress.status.seed;
    shared->next_run = s->progress.next;
    return true;
}

bool campaign_run(const CampaignOptions *options, CampaignStatus *status, Diagnostic *error)
{
    /* A write past a file size limit must fail like any other. */
    signal(SIGXFSZ, SIG_IGN);
    Supervisor s = {.pool = {.options = options, .shared_descriptor = -1}};
    bool ran = campaign_create_folders(options->out, error) &&
               progress_open(&s.progress, options, error) && open_shared(&s, error) &&
               (options->driver == DRIVER_BUILTIN ? builtin_pool_open(&s.pool, error)
                                                  : guided_pool_open(&s.pool, error));
    if (ran) {
        s.earlier = s.progress.status;
        if (s.progress.next && options->listener.notice)
            options->listener.notice(options->listener.context,
                                     "resuming; the totals include what the folder had done");
        s.workers = heap_alloc(s.pool.size * sizeof(Worker));
        supervise(&s);
        ran = !s.pool.shared->has_error;
        *error = s.pool.shared->error;
    }
    *status = s.progress.status;
    if (s.pool.close)
        s.pool.close(&s.pool);
    shared_close(s.pool.shared);
    if (s.pool.shared_descriptor >= 0)
        close(s.pool.shared_descriptor);
    progress_close(&s.progress);
    idmap_free(&s.announced);
    free(s.workers);
    return ran;
}
