#include "host/process.h"

#include "host/clock.h"
#include "host/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 127,
    SHELL_SIGNAL_BASE = 128,
    MOST_OUTPUT_BYTES = 1 << 28, /* a program that prints more is taken to be stuck in a loop */
    FIRST_WAIT_NANOSECONDS = 50 * 1000,
    LONGEST_WAIT_NANOSECONDS = 20 * 1000 * 1000,
};

/* A file rather than a pipe: the child need not read it all, and we never block writing it. */
static int input_file(const Text *input)
{
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    if (descriptor >= 0 && input &&
        (!file_write_descriptor(descriptor, input->bytes, input->length) ||
         lseek(descriptor, 0, SEEK_SET))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

/* When one end of the pipe closes, the kernel sends SIGKILL to the group that owns the other. Only
 * the parent keeps the ends, so this needs no handler and no watcher, and works however it dies. */
static void tie_group_to(const int lifeline[2])
{
    setpgid(0, 0);
    for (int i = 0; i < 2; i++) {
        fcntl(lifeline[i], F_SETOWN, -getpgrp());
        fcntl(lifeline[i], F_SETSIG, SIGKILL);
        fcntl(lifeline[i], F_SETFL, O_ASYNC);
    }
}

/* posix_spawn cannot tie the group, and fork is slow beside an emulator's mappings. */
static pid_t start(const char *const *argv, const int standard[3], const int lifeline[2])
{
    pid_t child = vfork();
    if (child)
        return child;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    tie_group_to(lifeline);
    for (int i = 0; i < 3; i++)
        dup2(standard[i], i);
    execvp(argv[0], (char *const *)argv);
    _exit(CANNOT_START);
}

typedef struct Child {
    pid_t pid;
    struct pollfd pipes[2]; /* standard output and error */
    ErrorStream errors;
    double deadline;
    bool is_unwanted;
    ProcessResult *result;
} Child;

static void deliver(Child *child, bool is_error, const char *bytes, size_t length)
{
    ProcessResult *result = child->result;
    if (is_error && child->errors.take) {
        double start = wall_seconds();
        child->is_unwanted |= !child->errors.take(child->errors.context, bytes, length);
        child->deadline += wall_seconds() - start;
    } else {
        text_append(is_error ? &result->errors : &result->output, bytes, length);
        child->is_unwanted |= result->output.length + result->errors.length > MOST_OUTPUT_BYTES;
    }
}

/* False if nothing came within the wait. */
static bool collect(Child *child, long nanoseconds)
{
    if (ppoll(child->pipes, 2, &(struct timespec){.tv_nsec = nanoseconds}, NULL) <= 0)
        return false;
    char buffer[1 << 16];
    for (int i = 0; i < 2; i++) {
        if (!child->pipes[i].revents)
            continue;
        ssize_t count = read(child->pipes[i].fd, buffer, sizeof buffer);
        if (count > 0)
            deliver(child, i, buffer, (size_t)count);
        else if (count == 0 || errno != EINTR)
            child->pipes[i].fd = -1;
    }
    return true;
}

static void supervise(Child *child)
{
    int status = 0;
    for (long wait = FIRST_WAIT_NANOSECONDS; !waitpid(child->pid, &status, WNOHANG);) {
        if (child->is_unwanted || wall_seconds() > child->deadline) {
            child->is_unwanted = true;
            kill(-child->pid, SIGKILL);
            kill(child->pid, SIGKILL);
            while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) {
            }
            break;
        }
        wait =
            collect(child, wait) ? FIRST_WAIT_NANOSECONDS : MIN(wait * 2, LONGEST_WAIT_NANOSECONDS);
    }
    while (!child->is_unwanted && collect(child, 0)) {
    }
    child->result->end = child->is_unwanted    ? PROCESS_TIMED_OUT
                         : WIFSIGNALED(status) ? PROCESS_SIGNALLED
                                               : PROCESS_EXITED;
    child->result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_stream(const char *const *argv, const Text *input, double seconds, ErrorStream errors,
                    ProcessResult *result)
{
    *result = (ProcessResult){.code = CANNOT_START};
    text_append(&result->output, "", 0);
    text_append(&result->errors, "", 0);
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    int lifeline[2] = {-1, -1};
    int source = input_file(input);
    pid_t pid = -1;
    if (source >= 0 && !pipe2(out, O_CLOEXEC) && !pipe2(err, O_CLOEXEC) &&
        !pipe2(lifeline, O_CLOEXEC))
        pid = start(argv, (int[]){source, out[1], err[1]}, lifeline);
    if (pid < 0)
        text_format(&result->errors, "cannot start %s: %s\n", argv[0], strerror(errno));
    close(source);
    close(out[1]);
    close(err[1]);
    if (pid > 0)
        supervise(&(Child){.pid = pid,
                           .pipes = {{out[0], POLLIN}, {err[0], POLLIN}},
                           .errors = errors,
                           .deadline = seconds > 0 ? wall_seconds() + seconds : HUGE_VAL,
                           .result = result});
    close(lifeline[0]);
    close(lifeline[1]);
    close(out[0]);
    close(err[0]);
    return result->end == PROCESS_EXITED && result->code == 0;
}

bool process_run(const char *const *argv, const Text *input, double seconds, ProcessResult *result)
{
    return process_stream(argv, input, seconds, (ErrorStream){0}, result);
}

bool process_run_shell(const char *command, const Text *input, double seconds,
                       ProcessResult *result)
{
    return process_stream_shell(command, input, seconds, (ErrorStream){0}, result);
}

bool process_stream_shell(const char *command, const Text *input, double seconds,
                          ErrorStream errors, ProcessResult *result)
{
    bool succeeded = process_stream((const char *[]){"/bin/sh", "-c", command, NULL}, input,
                                    seconds, errors, result);
    int signal_number = result->code - SHELL_SIGNAL_BASE;
    if (result->end == PROCESS_EXITED && signal_number > 0 && signal_number <= SIGSYS) {
        result->end = PROCESS_SIGNALLED;
        result->code = signal_number;
    }
    return succeeded;
}

void process_result_free(ProcessResult *result)
{
    text_free(&result->output);
    text_free(&result->errors);
}

void shell_quote(Text *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@%";
    if (*word && !word[strspn(word, plain)]) {
        text_add(out, word);
        return;
    }
    text_add_char(out, '\'');
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_add(out, "'\\''");
        else
            text_add_char(out, *c);
    }
    text_add_char(out, '\'');
}
