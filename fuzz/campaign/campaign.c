/* The supervisor. It runs no new program itself, so nothing that one does can end the campaign.
 * It keeps the workers alive, adds up their counts, and saves how far they have all come. Workers
 * die with it, and a run that was cut short is done again when the campaign resumes. */
#include "fuzz/campaign/pool.h"
#include "fuzz/campaign/programs.h"
#include "fuzz/campaign/progress.h"
#include "host/clock.h"
#include "host/directory.h"
#include "host/json.h"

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
/* How long workers get to finish what they hold once the campaign is to stop. */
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

typedef enum Announcement { UNSEEN, PASSED_OVER, ANNOUNCED } Announcement;

typedef struct Supervisor {
    WorkerPool pool;
    Progress progress;
    CampaignStatus earlier; /* as the session began */
    Worker *workers;
    sigset_t outer_mask;
    double start;
    double last_save;
    double stop_time; /* 0 until it is stopping */
    double kill_time;
    bool is_interrupted;
    IdMap announced; /* by the hash of a finding's path */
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
    uint64_t run = state->activity == ACTIVITY_REDUCING ? NO_RUN : state->run;
    if (run == NO_RUN || run != worker->watched_run) {
        worker->watched_run = run;
        worker->watched_since = clock_seconds(clock);
    } else if (clock_seconds(clock) > worker->watched_since + STALL_CPU_SECONDS) {
        worker->stalled = true;
        kill(worker->pid, SIGKILL);
    }
}

/* An outside tool is left to reach its own time limit, or its hang would go unseen. */
static bool is_overdue(const Supervisor *s, uint32_t job)
{
    if (s->stop_time <= 0)
        return false;
    if (s->is_interrupted || job == s->pool.options->jobs ||
        s->pool.shared->workers[job].activity == ACTIVITY_REDUCING)
        return wall_seconds() > s->kill_time;
    return !s->pool.compiler.traits.starts_process &&
           wall_seconds() > s->stop_time + GRACE_TO_CHECK;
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

/* A folder may also hold what other compilers did wrong, which is no finding of this campaign. */
static bool is_to_be_listed(const Supervisor *s, const json_t *record, bool at_end)
{
    const CampaignOptions *options = s->pool.options;
    if (finding_status(record) == STATUS_NEW)
        return finding_is_from(record, options->commands) &&
               finding_severity(record) >= options->least_severity;
    return at_end && (options->known.count || options->baselines.count) &&
           json_object_get(json_object_get(record, "hits_by_shard"), s->pool.shared->shard);
}

/* A damaged finding may be anybody's, so it counts. */
static void announce_finding(Supervisor *s, const char *folder, bool holds_new, bool at_end)
{
    const CampaignListener *listener = &s->pool.options->listener;
    uint64_t key = hash_bytes(folder, strlen(folder));
    Announcement before = idmap_get(&s->announced, key);
    if (before == ANNOUNCED || (before == PASSED_OVER && !at_end))
        return;
    Finding finding;
    bool whole = finding_read(&finding, folder);
    bool listed = whole ? is_to_be_listed(s, finding.record, at_end)
                        : holds_new && at_end && access(folder, F_OK) == 0;
    idmap_put(&s->announced, key, listed ? ANNOUNCED : PASSED_OVER);
    s->findings += listed && (!whole || finding_status(finding.record) == STATUS_NEW);
    if (listed && listener->finding)
        listener->finding(listener->context, folder, whole ? finding.record : NULL);
    finding_free(&finding);
}

/* An unreduced finding may yet turn out to be a duplicate, so it is announced only at the end. */
static void announce_findings(Supervisor *s, const char *area, bool at_end)
{
    Text path = {0};
    text_format(&path, "%s/%s", s->pool.options->out, area);
    Directory folders = directory_list(path.bytes, "");
    for (uint32_t i = 0; i < folders.names.count; i++) {
        const char *name = folders.names.items[i];
        if (at_end || !finding_is_unreduced(name))
            announce_finding(s, arena_format(&folders.arena, "%s/%s", path.bytes, name),
                             strcmp(area, NEW_FINDINGS) == 0, at_end);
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
    announce_findings(s, NEW_FINDINGS, at_end);
    if (at_end)
        announce_findings(s, KNOWN_FINDINGS, true);
    status->findings = s->findings;
    for (uint32_t job = 0; job < shared->worker_count; job++)
        tally_add(&status->tally, &shared->workers[job].tally);
    status->programs = status->tally.programs - s->earlier.tally.programs;
    status->compared = status->tally.compared - s->earlier.tally.compared;
    status->ignored_failures = shared->ignored_failures;
    status->saw_new_failure = shared->saw_new_cause || shared->open_failures;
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
        s->is_interrupted |= arrived == SIGINT || arrived == SIGTERM || s->pool.shared->has_error ||
                             (options->stop_at_finding && s->progress.status.findings);
        if (s->is_interrupted)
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
    shared->least_severity = pool->options->least_severity;
    const char *record = basename(s->progress.path.bytes);
    snprintf(shared->shard, sizeof shared->shard, "%.*s", (int)strcspn(record, "."), record);
    return true;
}

static bool open_pool(WorkerPool *pool, Diagnostic *error)
{
    const CampaignOptions *options = pool->options;
    if (!compiler_open(&pool->compiler, options->commands, error))
        return false;
    program_limit_time(&pool->compiler);
    return triage_open(&pool->triage, options, pool->shared, &pool->compiler, error) &&
           (options->driver == DRIVER_BUILTIN ? builtin_pool_open(pool, error)
                                              : guided_pool_open(pool, error));
}

bool campaign_run(const CampaignOptions *options, CampaignStatus *status, Diagnostic *error)
{
    /* A write past a file size limit must fail like any other. */
    signal(SIGXFSZ, SIG_IGN);
    Supervisor s = {.pool = {.options = options, .shared_descriptor = -1}};
    bool ran = campaign_create_folders(options->out, error) &&
               progress_open(&s.progress, options, error) && open_shared(&s, error) &&
               open_pool(&s.pool, error);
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
    triage_close(&s.pool.triage);
    compiler_close(&s.pool.compiler);
    shared_close(s.pool.shared);
    if (s.pool.shared_descriptor >= 0)
        close(s.pool.shared_descriptor);
    progress_close(&s.progress);
    idmap_free(&s.announced);
    free(s.workers);
    return ran;
}
