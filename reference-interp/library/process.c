/* The state of a whole program's process: exit handlers, jump buffers, signals and the locale. No
 * signal arrives but those that the program raises, and the only locale is C's. */
#include "reference-interp/library/call.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>

enum { PROCESS_ID = 1000, SIGNAL_SET_BYTES = 128, HANDLER_DEFAULT = 0, HANDLER_IGNORE = 1 };

/* Exit handlers */

static uint64_t run_atexit(LibraryCall *call)
{
    VEC_PUSH(&call->library->state->exit_handlers,
             (ExitHandler){call->arguments[0], call->arguments[1]});
    return 0;
}

void call_exit_handlers(LibraryCall *call)
{
    LibraryState *state = call->library->state;
    while (state->exit_handlers.count && !call->stopped) {
        ExitHandler handler = VEC_POP(&state->exit_handlers);
        Scalar argument = scalar_of(TYPE_PTR, handler.argument);
        call_back(call, handler.function, (Datum){1, &argument}, TYPE_VOID);
    }
}

bool library_run_exit_handlers(Library *library)
{
    LibraryCall call = call_begin(library, library_find("exit"));
    call_exit_handlers(&call);
    return !call.stopped;
}

/* Jumps. The buffer holds a number, which is the same on every engine; the host keeps the rest. */

static uint64_t run_setjmp(LibraryCall *call)
{
    Library *library = call->library;
    LibraryRun *run = &library->state->run;
    JumpBuffer buffer = {call->arguments[0], ++run->jumps};
    call_store(call, buffer.address, buffer.number, sizeof buffer.number);
    call_store(call, buffer.address + sizeof buffer.number, run->callbacks, sizeof run->callbacks);
    if (!call->stopped)
        library->host.set_jump(library->host.context, buffer);
    return 0;
}

static uint64_t run_longjmp(LibraryCall *call)
{
    Library *library = call->library;
    uint64_t address = call->arguments[0], number = call_load(call, address, sizeof number);
    uint32_t callbacks = library->state->run.callbacks;
    if (call_load(call, address + sizeof number, sizeof callbacks) < callbacks)
        call_stop(call, END_UNSUPPORTED, "longjmp out of a function that the library called");
    uint32_t value = call->arguments[1] ? (uint32_t)call->arguments[1] : 1;
    if (!call->stopped && !library->host.long_jump(library->host.context, number, value))
        call_stop(call, END_UNDEFINED, "longjmp to no setjmp, or to a function that has returned");
    return 0;
}

/* Signals */

static bool is_signal(uint64_t number)
{
    return number - 1 < SIGNAL_COUNT;
}

static uint64_t signal_bit(uint64_t number)
{
    return UINT64_C(1) << (number - 1);
}

/* NULL, with errno set, if its action cannot be changed. */
static SignalAction *action_argument(LibraryCall *call)
{
    uint64_t number = call->arguments[0];
    if (is_signal(number) && number != SIGKILL && number != SIGSTOP)
        return &call->library->state->signals[number - 1];
    call_set_errno(call, EINVAL);
    return NULL;
}

static uint64_t run_signal(LibraryCall *call)
{
    SignalAction *action = action_argument(call);
    if (!action)
        return UINT64_MAX;
    uint64_t old = action->handler;
    bool resets = call->function->id == LIB___sysv_signal;
    *action = (SignalAction){call->arguments[1], resets ? SA_RESETHAND | SA_NODEFER : SA_RESTART};
    call->library->state->run.handles_signals = true;
    return old;
}

/* `struct sigaction` is the same on both targets and here. */
static uint64_t run_sigaction(LibraryCall *call)
{
    const uint64_t flags = offsetof(struct sigaction, sa_flags);
    uint64_t wanted = call->arguments[1], report = call->arguments[2];
    SignalAction *action = action_argument(call);
    if (!action)
        return UINT64_MAX;
    SignalAction old = *action;
    if (wanted)
        *action = (SignalAction){call_load(call, wanted, sizeof old.handler),
                                 (uint32_t)call_load(call, wanted + flags, sizeof old.flags)};
    if (report) {
        call_fill(call, report, 0, sizeof(struct sigaction));
        call_store(call, report, old.handler, sizeof old.handler);
        call_store(call, report + flags, old.flags, sizeof old.flags);
    }
    call->library->state->run.handles_signals = true;
    return 0;
}

void call_raise(LibraryCall *call, int number)
{
    LibraryState *state = call->library->state;
    SignalAction action = state->signals[number - 1];
    if (state->run.blocked_signals & signal_bit((uint64_t)number) || action.flags & SA_SIGINFO)
        call_stop(call, END_UNSUPPORTED, "raising a signal that is blocked or has SA_SIGINFO");
    else if (action.handler == HANDLER_DEFAULT && number == SIGABRT)
        call_stop(call, END_ABORTED, "abort");
    else if (action.handler == HANDLER_DEFAULT)
        call_stop(call, END_UNSUPPORTED, "the default action of signal %d", number);
    if (action.flags & SA_RESETHAND)
        state->signals[number - 1] = (SignalAction){0};
    Scalar argument = scalar_of(TYPE_I32, (uint64_t)number);
    if (action.handler != HANDLER_IGNORE)
        call_back(call, action.handler, (Datum){1, &argument}, TYPE_VOID);
}

static uint64_t run_raise(LibraryCall *call)
{
    if (call->arguments[0] && !is_signal(call->arguments[0]))
        return call_fail(call, EINVAL);
    if (call->arguments[0])
        call_raise(call, (int)call->arguments[0]);
    return 0;
}

static uint64_t run_fill_set(LibraryCall *call)
{
    call_fill(call, call->arguments[0], call->function->id == LIB_sigfillset ? 0xff : 0,
              SIGNAL_SET_BYTES);
    return 0;
}

static uint64_t run_set_member(LibraryCall *call)
{
    if (!is_signal(call->arguments[1]))
        return call_fail(call, EINVAL);
    uint64_t set = call_load(call, call->arguments[0], 8), bit = signal_bit(call->arguments[1]);
    if (call->function->id == LIB_sigismember)
        return (set & bit) != 0;
    call_store(call, call->arguments[0],
               call->function->id == LIB_sigaddset ? set | bit : set & ~bit, 8);
    return 0;
}

static uint64_t run_sigprocmask(LibraryCall *call)
{
    uint64_t *blocked = &call->library->state->run.blocked_signals, old = *blocked;
    if (call->arguments[1]) {
        uint64_t how = call->arguments[0], set = call_load(call, call->arguments[1], 8);
        *blocked = how == SIG_BLOCK ? old | set : how == SIG_UNBLOCK ? old & ~set : set;
    }
    if (call->arguments[2]) {
        call_fill(call, call->arguments[2], 0, SIGNAL_SET_BYTES);
        call_store(call, call->arguments[2], old, 8);
    }
    return 0;
}

static uint64_t run_getpid(LibraryCall *call)
{
    (void)call;
    return PROCESS_ID;
}

/* The locale */

static uint64_t run_setlocale(LibraryCall *call)
{
    const char *name =
        call->arguments[1] ? call_string(call, 0, call->arguments[1], UINT64_MAX)->bytes : "";
    bool is_c = !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
    return is_c ? call_static_string(call, "C") : 0;
}

/* Strings come first in `struct lconv`, and then numbers, each CHAR_MAX for "not available". */
static uint64_t run_localeconv(LibraryCall *call)
{
    const size_t numbers = offsetof(struct lconv, int_frac_digits);
    uint64_t *address = &call->library->state->run.conventions;
    if (*address)
        return *address;
    *address = call_static(call, &(struct lconv){0}, sizeof(struct lconv));
    for (size_t offset = 0; offset < numbers; offset += sizeof(uint64_t))
        call_store(call, *address + offset, call_static_string(call, offset ? "" : "."),
                   sizeof(uint64_t));
    bool char_is_signed = call->library->host.architecture != ARCH_AARCH64;
    call_fill(call, *address + numbers, char_is_signed ? SCHAR_MAX : UCHAR_MAX,
              sizeof(struct lconv) - numbers);
    return *address;
}

const LibraryFunction process_functions[] = {
    {LIB_atexit, run_atexit},
    {LIB___cxa_atexit, run_atexit},
    {LIB_setjmp, run_setjmp},
    {LIB__setjmp, run_setjmp},
    {LIB___sigsetjmp, run_setjmp},
    {LIB_longjmp, run_longjmp},
    {LIB__longjmp, run_longjmp},
    {LIB_siglongjmp, run_longjmp},
    {LIB___longjmp_chk, run_longjmp},
    {LIB_signal, run_signal},
    {LIB___sysv_signal, run_signal},
    {LIB_sigaction, run_sigaction},
    {LIB_raise, run_raise},
    {LIB_sigemptyset, run_fill_set},
    {LIB_sigfillset, run_fill_set},
    {LIB_sigaddset, run_set_member},
    {LIB_sigdelset, run_set_member},
    {LIB_sigismember, run_set_member},
    {LIB_sigprocmask, run_sigprocmask},
    {LIB_pthread_sigmask, run_sigprocmask},
    {LIB_getpid, run_getpid},
    {LIB_setlocale, run_setlocale},
    {LIB_localeconv, run_localeconv},
    {NO_LIBFUNC},
};
