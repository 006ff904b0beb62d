/* Z3 does not always heed an interrupt, and sometimes crashes. The kernel's limit on CPU time ends
 * the first, and neither takes more than the child with it. */
#include "smt/validation/contained.h"

#include "host/file.h"
#include "optimizer/ir/strip.h"
#include "smt/validation/cross_check.h"
#include "smt/validation/machine_code.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPARE_SECONDS = 3, MAX_REPORT_BYTES = 1 << 30, TEXT_COUNT = 6 };

#define LONGEST_LIMIT 1e9

/* The texts follow it. */
typedef struct Report {
    Validation validation;
    size_t lengths[TEXT_COUNT];
} Report;

static Text *text_of(Validation *validation, size_t index)
{
    Text *texts[TEXT_COUNT] = {&validation->detail,         &validation->reproducers[0],
                               &validation->reproducers[1], &validation->witness,
                               &validation->modules[0],     &validation->modules[1]};
    return texts[index];
}

static Validation validate_functions(const Func *source, const Func *target,
                                     const ValidateOptions *options)
{
    return options->wants_cross_check ? cross_check(source, target, options).validation
                                      : validate_pair(source, target, options);
}

/* It changes the module, of which this process has its own copy. */
static Validation validate_own_step(const Func *before, const Func *after,
                                    const ValidateOptions *options)
{
    Module *m = after->module;
    Func *source = func_clone(before);
    func_restore_tags(source);
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            func_restore_tags(module_symbol(m, id)->body);
    Validation validation = validate_functions(source, after, options);
    if (options->wants_modules &&
        (validation.verdict == PROOF_REFUTED ||
         (validation.verdict != PROOF_PROVED && options->wants_reproducers))) {
        print_module(&validation.modules[1], m);
        module_symbol(m, after->symbol)->body = source;
        print_module(&validation.modules[0], m);
    }
    return validation;
}

static _Noreturn void work(const Func *source, const Func *target, const ValidateOptions *options,
                           int pipe)
{
    rlim_t seconds = (rlim_t)MIN(validate_seconds(options) * 1.25, LONGEST_LIMIT) + SPARE_SECONDS;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    Validation validation = options->machine       ? validate_machine_code(source, options)
                            : options->is_own_step ? validate_own_step(source, target, options)
                                                   : validate_functions(source, target, options);
    Report report = {
        {validation.verdict, validation.bound, validation.seconds, validation.decider}};
    for (size_t i = 0; i < TEXT_COUNT; i++)
        report.lengths[i] = text_of(&validation, i)->length;
    bool is_sent = file_write_descriptor(pipe, &report, sizeof report);
    for (size_t i = 0; i < TEXT_COUNT && is_sent; i++)
        is_sent =
            file_write_descriptor(pipe, text_string(text_of(&validation, i)), report.lengths[i]);
    _exit(!is_sent);
}

ValidationJob validation_start(const Func *source, const Func *target,
                               const ValidateOptions *options)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (ValidationJob){.pipe = -1};
    pid_t child = fork();
    if (!child)
        work(source, target, options, ends[1]);
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    return (ValidationJob){child, child < 0 ? -1 : ends[0], validate_seconds(options)};
}

static bool unpack(const Text *received, Validation *validation)
{
    Report report;
    if (received->length < sizeof report)
        return false;
    memcpy(&report, received->bytes, sizeof report);
    size_t length = sizeof report;
    for (size_t i = 0; i < TEXT_COUNT; i++)
        length += report.lengths[i];
    if (received->length != length)
        return false;
    *validation = report.validation;
    const char *next = received->bytes + sizeof report;
    for (size_t i = 0; i < TEXT_COUNT; next += report.lengths[i++])
        text_append(text_of(validation, i), next, report.lengths[i]);
    return true;
}

Validation validation_finish(ValidationJob job)
{
    Validation validation = {PROOF_UNKNOWN};
    if (job.pipe < 0) {
        text_add(&validation.detail, "cannot start a process");
        validation.was_interrupted = true;
        return validation;
    }
    Text received = {0};
    file_read_descriptor(job.pipe, MAX_REPORT_BYTES, &received);
    close(job.pipe);
    int status = 0;
    struct rusage usage = {0};
    while (wait4(job.child, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    if (!unpack(&received, &validation)) {
        bool was_stopped = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
        validation.seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
        validation.was_interrupted = validation.seconds < job.seconds;
        text_add(&validation.detail,
                 was_stopped ? "the solver overran its time or memory" : "the solver crashed");
    }
    text_free(&received);
    return validation;
}

Validation validate_pair_contained(const Func *source, const Func *target,
                                   const ValidateOptions *options)
{
    return validation_finish(validation_start(source, target, options));
}
