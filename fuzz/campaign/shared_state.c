/* The shared state is a file in memory, so a full disk cannot fault it and other programs can map
 * it. */
#include "fuzz/campaign/shared_state.h"

#include "optimizer/support/bits.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ALWAYS_SAMPLED = 4 };

static SharedState *map_shared(int descriptor, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

SharedState *shared_create(uint32_t worker_count, int *descriptor)
{
    size_t size = sizeof(SharedState) + worker_count * sizeof(WorkerState);
    *descriptor = memfd_create("shared", MFD_CLOEXEC);
    SharedState *shared = *descriptor >= 0 && ftruncate(*descriptor, (off_t)size) == 0
                              ? map_shared(*descriptor, size)
                              : NULL;
    if (!shared)
        return NULL;
    shared->size = size;
    shared->worker_count = worker_count;
    for (uint32_t i = 0; i < worker_count; i++)
        shared->workers[i].run = NO_RUN;
    return shared;
}

SharedState *shared_attach(WorkerState **state)
{
    char *setting = getenv(SHARED_STATE_VARIABLE);
    uint64_t job = setting ? strtoull(setting, &setting, 10) : 0;
    int descriptor = setting && *setting == ':' ? open(setting + 1, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    struct stat status;
    SharedState *shared =
        fstat(descriptor, &status) == 0 ? map_shared(descriptor, (size_t)status.st_size) : NULL;
    close(descriptor);
    if (shared) {
        CHECK(shared->size == sizeof(SharedState) + shared->worker_count * sizeof(WorkerState));
        *state = &shared->workers[job % shared->worker_count];
    }
    return shared;
}

void shared_close(SharedState *shared)
{
    if (shared)
        munmap(shared, shared->size);
}

void shared_fail(SharedState *shared, const Diagnostic *error)
{
    if (!atomic_exchange(&shared->has_error, true))
        shared->error = *error;
    shared->stopping = true;
}

uint64_t shared_first_unfinished(const SharedState *shared)
{
    uint64_t first = shared->next_run;
    for (uint32_t i = 0; i < shared->worker_count; i++) {
        uint64_t run = shared->workers[i].run;
        first = MIN(first, run);
    }
    return first;
}

bool shared_is_severe(SharedState *shared, const Failure *failure)
{
    bool is_severe = failure_severity(failure) >= shared->least_severity;
    shared->ignored_failures += !is_severe;
    return is_severe;
}

bool shared_sample(SharedState *shared, uint64_t likeness)
{
    if (!shared->saw_new_cause)
        return true;
    uint32_t count = ++shared->likeness_counts[likeness % LIKENESS_SLOTS];
    return count <= ALWAYS_SAMPLED || is_power_of_two(count);
}
