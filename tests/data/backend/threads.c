/* Four threads count with each kind of atomic update, and under a spin lock. */
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 20000 };

static _Atomic long added;
static _Atomic unsigned short wrapped;
static _Atomic double summed;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static long guarded;
static int swapped;

static void *work(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        atomic_fetch_add_explicit(&added, 3, memory_order_relaxed);
        wrapped--;
        summed += 1;
        int seen = 0;
        while (!__atomic_compare_exchange_n(&swapped, &seen, seen + 1, 1, __ATOMIC_ACQ_REL,
                                            __ATOMIC_RELAXED)) {
        }
        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
            sched_yield();
        guarded++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
    }
    return unused;
}

int main(void)
{
    enum { TOTAL = THREADS * ROUNDS };
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], 0);
    return added != 3 * TOTAL || wrapped != (unsigned short)-TOTAL || summed != TOTAL ||
           guarded != TOTAL || swapped != TOTAL;
}
