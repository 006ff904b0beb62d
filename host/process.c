#include "host/process.h"

#include "host/clock.h"
#include "host/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 127,
    SHELL_SIGNAL_BASE = 128,
    CPU_SECONDS_PER_SECOND = 16,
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

/* Its own group lets us kill its children, and the death signal stops it if we are killed.
 * posix_spawn cannot ask for that signal, and fork is slow beside an emulator's mappings. */
static pid_t start(const char *const *argv, const int standard[3], double seconds)
{
    /* That signal misses its children, so one that spins must run out of CPU time instead. */
    struct rlimit cpu;
    getrlimit(RLIMIT_CPU, &cpu);
    if (seconds > 0 && seconds * (double)CPU_SECONDS_PER_SECOND + 1 < (double)cpu.rlim_cur)
        cpu.rlim_cur = (rlim_t)(seconds * (double)CPU_SECONDS_PER_SECOND + 1);
    pid_t child = vfork();
    if (child)
        return child;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &cpu);
    for (int i = 0; i < 3; i++)
        dup2(standard[i], i);
    execvp(argv[0], (char *const *)argv);
    _exit(CANNOT_START);
}

/* False if nothing came within the wait. */
static bool collect(struct pollfd pipes[2], long nanoseconds, ProcessResult *result)
{
    if (ppoll(pipes, 2, &(struct timespec){.tv_nsec = nanoseconds}, NULL) <= 0)
        return false;
    char buffer[1 << 16];
    for (int i = 0; i < 2; i++) {
        if (!pipes[i].revents)
            continue;
        ssize_t count = read(pipes[i].fd, buffer, sizeof buffer);
        if (count > 0)
            text_append(i ? &result->errors : &result->output, buffer, (size_t)count);
        else if (count == 0 || errno != EINTR)
            pipes[i].fd = -1;
    }
    return true;
}

static bool prints_too_much(const ProcessResult *result)
{
    return result->output.length + result->errors.length > MOST_OUTPUT_BYTES;
}

static void supervise(pid_t child, struct pollfd pipes[2], double seconds, ProcessResult *result)
{
    double deadline = wall_seconds() + seconds;
    int status = 0;
    for (long wait = FIRST_WAIT_NANOSECONDS; !waitpid(child, &status, WNOHANG);) {
        if ((seconds > 0 && wall_seconds() > deadline) || prints_too_much(result)) {
            kill(-child, SIGKILL);
            while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
            }
            result->end = PROCESS_TIMED_OUT;
            result->code = SIGKILL;
            return;
        }
        wait = collect(pipes, wait, result) ? FIRST_WAIT_NANOSECONDS
                                            : MIN(wait * 2, LONGEST_WAIT_NANOSECONDS);
    }
    while (!prints_too_much(result) && collect(pipes, 0, result)) {
    }
    result->end = WIFSIGNALED(status) ? PROCESS_SIGNALLED : PROCESS_EXITED;
    result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_run(const char *const *argv, const Text *input, double seconds, ProcessResult *result)
{
    *result = (ProcessResult){.code = CANNOT_START};
    text_append(&result->output, "", 0);
    text_append(&result->errors, "", 0);
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    int source = input_file(input);
    pid_t child = -1;
    if (source >= 0 && !pipe2(output, O_CLOEXEC) && !pipe2(errors, O_CLOEXEC))
        child = start(argv, (int[]){source, output[1], errors[1]}, seconds);
    if (child < 0)
        text_format(&result->errors, "cannot start %s: %s\n", argv[0], strerror(errno));
    close(source);
    close(output[1]);
    close(errors[1]);
    if (child > 0)
        supervise(child, (struct pollfd[]){{output[0], POLLIN}, {errors[0], POLLIN}}, seconds,
                  result);
    close(output[0]);
    close(errors[0]);
    return result->end == PROCESS_EXITED && result->code == 0;
}

bool process_run_shell(const char *command, const Text *input, double seconds,
                       ProcessResult *result)
{
    bool succeeded =
        process_run((const char *[]){"/bin/sh", "-c", command, NULL}, input, seconds, result);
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
