/* A worker writes JSON Lines to a pipe: a record, or a number for its progress. */
#include "cli/steps/workers.h"

#include "host/directory.h"
#include "host/file.h"
#include "host/json.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16, PROGRESS_MILLISECONDS = 1000 };

typedef struct Worker {
    const Compilation *file;
    double weight;
    double done;
    pid_t process;
    int pipe;
    uint32_t jobs;
    bool has_ended;
    Text line;       /* that is not whole yet */
    json_t *records; /* that wait for those of earlier files */
} Worker;

typedef struct Workers {
    CompilationMethod method;
    const StepOptions *options;
    bool names_files;
    Worker *items;
    uint32_t count;
    uint32_t started;
    uint32_t finished; /* those before it have handed over everything */
    uint32_t free_jobs;
    double weight;
} Workers;

/* In the worker */

static void send_value(void *user, json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    int pipe = *(const int *)user;
    if (!line || !file_write_descriptor(pipe, line, strlen(line)) ||
        !file_write_descriptor(pipe, "\n", 1))
        _exit(EXIT_FAILURE);
    free(line);
    json_decref(value);
}

static void send_progress(void *user, double done)
{
    send_value(user, json_real(done));
}

static _Noreturn void work(const Workers *workers, const Worker *worker, int pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Text scratch = {0};
    text_format(&scratch, "%s/%u", workers->options->scratch, workers->started);
    StepOptions options = *workers->options;
    options.budget.jobs = worker->jobs;
    options.scratch = scratch.bytes;
    options.sink = (RecordSink){send_value, &pipe};
    options.progress = send_progress;
    if (!directory_create(scratch.bytes))
        _exit(EXIT_FAILURE);
    compilation_validate(worker->file, workers->method, &options);
    directory_remove(scratch.bytes);
    _exit(EXIT_SUCCESS);
}

/* In the parent */

static void end_worker(Workers *workers, Worker *worker, const char *trouble)
{
    if (trouble)
        json_array_append_new(worker->records,
                              record_new(worker->file->path, PROOF_UNKNOWN, trouble));
    worker->has_ended = true;
    worker->done = 1;
    workers->free_jobs += worker->jobs;
    text_free(&worker->line);
}

/* The last files get the jobs that no other file is left to take. */
static void start_worker(Workers *workers)
{
    Worker *worker = &workers->items[workers->started];
    worker->jobs = MAX(workers->free_jobs / (workers->count - workers->started), 1);
    worker->records = json_array();
    workers->free_jobs -= worker->jobs;
    int ends[2] = {-1, -1};
    worker->process = pipe2(ends, O_CLOEXEC) ? -1 : fork();
    if (!worker->process)
        work(workers, worker, ends[1]);
    workers->started++;
    worker->pipe = ends[0];
    close(ends[1]);
    if (worker->process < 0) {
        close(ends[0]);
        end_worker(workers, worker, "cannot start a process");
    }
}

static void take_lines(Worker *worker, const char *bytes, size_t length)
{
    for (const char *end = bytes + length, *newline; bytes < end; bytes = newline + 1) {
        newline = memchr(bytes, '\n', (size_t)(end - bytes));
        text_append(&worker->line, bytes, (size_t)((newline ? newline : end) - bytes));
        if (!newline)
            return;
        json_t *value = json_loads(worker->line.bytes, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        text_truncate(&worker->line, 0);
        if (json_is_number(value))
            worker->done = json_number_value(value);
        else if (value)
            json_array_append(worker->records, value);
        else
            json_array_append_new(worker->records, record_new(worker->file->path, PROOF_UNKNOWN,
                                                              "a verdict was lost on its way"));
        json_decref(value);
    }
}

static void read_from(Workers *workers, Worker *worker)
{
    char piece[PIECE_BYTES];
    ssize_t length = read(worker->pipe, piece, sizeof piece);
    if (length > 0)
        take_lines(worker, piece, (size_t)length);
    if (length > 0 || (length < 0 && errno == EINTR))
        return;
    close(worker->pipe);
    int status = 1;
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) {
    }
    end_worker(workers, worker, status ? "the process that was validating this file died" : NULL);
}

static void wait_for_some(Workers *workers)
{
    struct pollfd pipes[MAX_JOBS];
    Worker *owners[MAX_JOBS];
    nfds_t count = 0;
    for (uint32_t i = workers->finished; i < workers->started; i++)
        if (!workers->items[i].has_ended) {
            owners[count] = &workers->items[i];
            pipes[count++] = (struct pollfd){workers->items[i].pipe, POLLIN};
        }
    poll(pipes, count, count ? PROGRESS_MILLISECONDS : 0);
    for (nfds_t i = 0; i < count; i++)
        if (pipes[i].revents)
            read_from(workers, owners[i]);
}

static void hand_over(Workers *workers)
{
    const RecordSink *sink = &workers->options->sink;
    for (; workers->finished < workers->started; workers->finished++) {
        Worker *worker = &workers->items[workers->finished];
        for (size_t i = 0; i < json_array_size(worker->records); i++) {
            json_t *record = json_incref(json_array_get(worker->records, i));
            if (workers->names_files)
                json_object_set_new(record, "file", json_c_string(worker->file->path));
            sink->take(sink->user, record);
        }
        json_array_clear(worker->records);
        if (!worker->has_ended)
            break;
        json_decref(worker->records);
    }
    double done = 0;
    for (uint32_t i = 0; i < workers->started; i++)
        done += workers->items[i].weight * workers->items[i].done;
    workers->options->progress(sink->user, done / workers->weight);
}

void workers_validate(Compilations files, bool names_files, CompilationMethod method,
                      const StepOptions *options)
{
    Workers workers = {method,      options,
                       names_files, heap_alloc((files.count + 1) * sizeof(Worker)),
                       files.count, .free_jobs = options->budget.jobs};
    for (uint32_t i = 0; i < files.count; i++) {
        struct stat status = {0};
        stat(files.items[i].path, &status);
        workers.items[i] = (Worker){&files.items[i], (double)status.st_size + 1};
        workers.weight += workers.items[i].weight;
    }
    while (workers.finished < workers.count) {
        while (workers.free_jobs && workers.started < workers.count)
            start_worker(&workers);
        wait_for_some(&workers);
        hand_over(&workers);
    }
    free(workers.items);
}
