/* <pthread.h>, for a program of one thread. A mutex keeps its type where glibc's initializers put
 * it, and how often it is held in its first word. */
#include "reference-interp/library/call.h"

#include <errno.h>
#include <pthread.h>

enum { TYPE_OFFSET = 16, MUTEX_BYTES = 40, WORD = 4, THREAD_ID = 1 };

static uint64_t run_mutex_init(LibraryCall *call)
{
    uint64_t type = call->arguments[1] ? call_load(call, call->arguments[1], WORD) : 0;
    call_fill(call, call->arguments[0], 0, MUTEX_BYTES);
    call_store(call, call->arguments[0] + TYPE_OFFSET, type, WORD);
    return 0;
}

static uint64_t times_held(LibraryCall *call)
{
    return call_load(call, call->arguments[0], WORD);
}

static uint64_t mutex_type(LibraryCall *call)
{
    return call_load(call, call->arguments[0] + TYPE_OFFSET, WORD);
}

static uint64_t run_mutex_destroy(LibraryCall *call)
{
    return times_held(call) ? EBUSY : 0;
}

static uint64_t run_mutex_lock(LibraryCall *call)
{
    uint64_t held = times_held(call), type = mutex_type(call);
    if (!held || type == PTHREAD_MUTEX_RECURSIVE) {
        call_store(call, call->arguments[0], held + 1, WORD);
        return 0;
    }
    if (call->function->id == LIB_pthread_mutex_trylock)
        return EBUSY;
    return type == PTHREAD_MUTEX_ERRORCHECK
               ? EDEADLK
               : call_stop(call, END_UNDEFINED, "a mutex is locked twice by its one thread");
}

static uint64_t run_mutex_unlock(LibraryCall *call)
{
    uint64_t held = times_held(call);
    if (held) {
        call_store(call, call->arguments[0], held - 1, WORD);
        return 0;
    }
    return mutex_type(call) == PTHREAD_MUTEX_NORMAL
               ? call_stop(call, END_UNDEFINED, "a mutex that is not held is unlocked")
               : EPERM;
}

/* The attribute's one word is the type, which pthread_mutexattr_init leaves zero. */
static uint64_t run_set_type(LibraryCall *call)
{
    if (call->arguments[1] > PTHREAD_MUTEX_ERRORCHECK)
        return EINVAL;
    call_store(call, call->arguments[0], call->arguments[1], WORD);
    return 0;
}

static uint64_t run_once(LibraryCall *call)
{
    if (!call_load(call, call->arguments[0], WORD)) {
        call_store(call, call->arguments[0], 1, WORD);
        call_back(call, call->arguments[1], (Datum){0}, TYPE_VOID);
    }
    return 0;
}

static uint64_t run_self(LibraryCall *call)
{
    (void)call;
    return THREAD_ID;
}

/* Nobody waits on a condition, so there is nobody to wake. */
static uint64_t run_without_effect(LibraryCall *call)
{
    (void)call;
    return 0;
}

const LibraryFunction thread_functions[] = {
    {LIB_pthread_mutex_init, run_mutex_init},
    {LIB_pthread_mutex_destroy, run_mutex_destroy},
    {LIB_pthread_mutex_lock, run_mutex_lock},
    {LIB_pthread_mutex_trylock, run_mutex_lock},
    {LIB_pthread_mutex_unlock, run_mutex_unlock},
    {LIB_pthread_mutexattr_init, run_set_type},
    {LIB_pthread_mutexattr_settype, run_set_type},
    {LIB_pthread_mutexattr_destroy, run_without_effect},
    {LIB_pthread_cond_init, run_without_effect},
    {LIB_pthread_cond_destroy, run_without_effect},
    {LIB_pthread_cond_signal, run_without_effect},
    {LIB_pthread_cond_broadcast, run_without_effect},
    {LIB_pthread_once, run_once},
    {LIB_pthread_self, run_self},
    {NO_LIBFUNC},
};
