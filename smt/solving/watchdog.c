/* Z3's own timeout counts wall time, so a verdict would depend on how busy the machine is. A
 * thread watches the solving thread's CPU clock and Z3's heap instead, and interrupts. */
#include "smt/solving/watchdog.h"

#include "optimizer/support/check.h"

#include <pthread.h>
#include <stdbool.h>

enum { POLL_NANOSECONDS = 10 * 1000 * 1000, NANOSECONDS = 1000 * 1000 * 1000 };

typedef struct Watch {
    Z3_context z3;
    clockid_t clock;
    double deadline;
    uint64_t bytes;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool finished;
    const char *cap;
} Watch;

static void *watch_over(void *user)
{
    Watch *watch = user;
    pthread_mutex_lock(&watch->lock);
    while (!watch->finished) {
        if (clock_seconds(watch->clock) > watch->deadline)
            watch->cap = "timeout";
        else if (Z3_get_estimated_alloc_size() > watch->bytes)
            watch->cap = "out of memory";
        if (watch->cap)
            Z3_interrupt(watch->z3);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += POLL_NANOSECONDS;
        until.tv_sec += until.tv_nsec / NANOSECONDS;
        until.tv_nsec %= NANOSECONDS;
        pthread_cond_timedwait(&watch->wake, &watch->lock, &until);
    }
    pthread_mutex_unlock(&watch->lock);
    return NULL;
}

Z3_lbool watched_check(Z3_context z3, Z3_solver solver, double deadline, uint32_t megabytes,
                       const char **cap)
{
    Watch watch = {z3, .deadline = deadline, .bytes = (uint64_t)megabytes << 20,
                   .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    pthread_t thread;
    if (pthread_getcpuclockid(pthread_self(), &watch.clock) != 0 ||
        pthread_create(&thread, NULL, watch_over, &watch) != 0) {
        *cap = "cannot start a thread";
        return Z3_L_UNDEF;
    }
    Z3_lbool result = Z3_solver_check(z3, solver);
    pthread_mutex_lock(&watch.lock);
    watch.finished = true;
    pthread_cond_signal(&watch.wake);
    pthread_mutex_unlock(&watch.lock);
    pthread_join(thread, NULL);
    *cap = watch.cap;
    return result;
}
