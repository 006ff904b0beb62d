/* Signal handlers on a stack of their own jump back to the innermost contain(). One periodic timer
 * of CPU time serves every limit, so entering and leaving only links and unlinks a frame. Outside
 * any frame a signal goes to whoever handled it before, such as libFuzzer or a sanitizer. */
#include "fuzz/engines/contain.h"

#include "optimizer/support/check.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { TICKS_PER_SECOND = 50, HANDLER_STACK_SIZE = 1 << 18 };
/* How long a timeout waits for the PC to come out of a library. */
enum { GRACE_TICKS = 2 * TICKS_PER_SECOND };

typedef struct Frame {
    sigjmp_buf landing;
    Containment limits;
    uint64_t deadline; /* a tick, or 0 */
    Crash *crash;
    struct Frame *outer;
} Frame;

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

static struct sigaction earlier_actions[NSIG];
static Frame *volatile innermost;
static volatile uint64_t ticks;
static uint64_t crash_count;
static bool installed;
static bool timer_running;

/* From the linker. */
extern const char __executable_start[];
extern const char etext[];

static uintptr_t interrupted_pc(const void *context)
{
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    return (uintptr_t)machine->gregs[REG_RIP];
#else
    return (uintptr_t)machine->pc;
#endif
}

static _Noreturn void leave(Frame *frame)
{
    innermost = frame->outer;
    siglongjmp(frame->landing, 1);
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context)
{
    Frame *frame = innermost;
    if (frame) {
        *frame->crash = (Crash){
            .signal = signal, .pc = interrupted_pc(context), .address = (uintptr_t)info->si_addr};
        leave(frame);
    }
    const struct sigaction *earlier = &earlier_actions[signal];
    if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(signal, info, context);
        return;
    }
    sigaction(signal, earlier, NULL);
    raise(signal);
}

static bool may_leave_at(const Frame *frame, uintptr_t pc)
{
    return pc - frame->limits.code < frame->limits.code_size ||
           (pc >= (uintptr_t)__executable_start && pc < (uintptr_t)etext) ||
           ticks > frame->deadline + GRACE_TICKS;
}

static void on_tick(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    ticks++;
    uintptr_t pc = interrupted_pc(context);
    for (Frame *frame = innermost; frame; frame = frame->outer) {
        if (frame->deadline && ticks > frame->deadline && may_leave_at(frame, pc)) {
            *frame->crash = (Crash){.timed_out = true, .pc = pc, .message = "does not finish"};
            leave(frame);
        }
    }
}

static void forget_timer(void)
{
    timer_running = false;
}

void contain_claim_signals(void)
{
    /* A sanitizer has set up a stack already, and frees it itself. */
    static char handler_stack[HANDLER_STACK_SIZE];
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);

    /* With SA_NODEFER there is no signal mask to restore after a jump. */
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction earlier;
        sigaction(fatal_signals[i], &action, &earlier);
        if (earlier.sa_sigaction != on_fatal_signal || !(earlier.sa_flags & SA_SIGINFO))
            earlier_actions[fatal_signals[i]] = earlier;
    }
    action.sa_sigaction = on_tick;
    sigaction(SIGVTALRM, &action, NULL);
    if (!installed)
        pthread_atfork(NULL, NULL, forget_timer);
    installed = true;
}

static uint64_t deadline_after(double seconds)
{
    if (!timer_running) {
        struct timeval period = {.tv_usec = 1000000 / TICKS_PER_SECOND};
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
        timer_running = true;
    }
    return ticks + 1 + (uint64_t)(seconds * (double)TICKS_PER_SECOND);
}

bool contain(Containment limits, void (*body)(void *), void *argument, Crash *crash)
{
    if (!installed)
        contain_claim_signals();
    Frame frame;
    frame.limits = limits;
    frame.deadline = limits.seconds > 0 ? deadline_after(limits.seconds) : 0;
    frame.crash = crash;
    frame.outer = innermost;
    if (sigsetjmp(frame.landing, 0)) {
        crash_count++;
        if (crash->signal)
            snprintf(crash->message, sizeof crash->message, "%s", strsignal(crash->signal));
        return false;
    }
    innermost = &frame;
    body(argument);
    innermost = frame.outer;
    return true;
}

uint64_t contain_crash_count(void)
{
    return crash_count;
}

/* The linker sends every call of internal_error here. */
_Noreturn void __wrap_internal_error(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void __real_internal_error(const char *format, ...) PRINTF_LIKE(1, 2);

void __wrap_internal_error(const char *format, ...)
{
    Crash crash = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(crash.message, sizeof crash.message, format, arguments);
    va_end(arguments);
    crash.out_of_memory = strncmp(format, "out of memory", strlen("out of memory")) == 0;
    if (!innermost && crash.out_of_memory) {
        fflush(stdout);
        fprintf(stderr, "assay: error: %s\n", crash.message);
        _Exit(EXIT_OUT_OF_MEMORY);
    }
    if (!innermost)
        __real_internal_error("%s", crash.message);
    *innermost->crash = crash;
    leave(innermost);
}
