/* Functions that end the run, call back into the program or ask about the world. Its environment
 * is empty, so that every run is repeatable. */
#include "reference-interp/library/call.h"
#include "reference-interp/library/unknown.h"

#include "optimizer/support/bits.h"

#include <signal.h>

static uint64_t run_exit(LibraryCall *call)
{
    if (call->function->id == LIB_exit)
        call_exit_handlers(call);
    if (!call->stopped)
        call->library->outcome->exit_code = (int)call->arguments[0];
    return call_stop(call, END_EXITED, "%s", call_name(call));
}

static uint64_t run_abort(LibraryCall *call)
{
    call_raise(call, SIGABRT);
    return call_stop(call, END_ABORTED, "abort");
}

static uint64_t run_assert_fail(LibraryCall *call)
{
    return call_stop(call, END_ABORTED, "assertion failed: %s",
                     call_string(call, 0, call->arguments[0], UINT64_MAX)->bytes);
}

static uint64_t run_getenv(LibraryCall *call)
{
    call_string(call, 0, call->arguments[0], UINT64_MAX);
    return 0;
}

static int32_t compare(LibraryCall *call, uint64_t function, uint64_t a, uint64_t b)
{
    Scalar arguments[] = {scalar_of(TYPE_PTR, a), scalar_of(TYPE_PTR, b)};
    return (int32_t)call_back(call, function, (Datum){COUNT_OF(arguments), arguments}, TYPE_I32);
}

static uint64_t run_bsearch(LibraryCall *call)
{
    const uint64_t *a = call->arguments;
    for (uint64_t low = 0, high = a[2]; low < high && !call->stopped;) {
        uint64_t middle = (low + high) / 2, element = a[1] + middle * a[3];
        int32_t order = compare(call, a[4], a[0], element);
        if (!order)
            return element;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return 0;
}

typedef struct Sorter {
    LibraryCall *call;
    uint64_t size;
    uint64_t spare; /* as large as the array */
} Sorter;

/* A stable merge sort, as glibc's is. It recurses only as deep as the count has bits. */
static void merge_sort(const Sorter *s, uint64_t first, uint64_t count)
{
    if (count < 2 || s->call->stopped)
        return;
    uint64_t middle = first + count / 2 * s->size, end = first + count * s->size;
    merge_sort(s, first, count / 2);
    merge_sort(s, middle, count - count / 2);
    uint64_t left = first, right = middle, merged = 0;
    for (; left < middle && right < end && !s->call->stopped; merged += s->size) {
        uint64_t *taken =
            compare(s->call, s->call->arguments[3], left, right) <= 0 ? &left : &right;
        call_move(s->call, s->spare + merged, *taken, s->size);
        *taken += s->size;
    }
    call_move(s->call, first + merged, left, middle - left);
    call_move(s->call, first, s->spare, merged);
}

static uint64_t run_qsort(LibraryCall *call)
{
    uint64_t count = call->arguments[1], size = call->arguments[2], total;
    if (__builtin_mul_overflow(count, size, &total))
        total = UINT64_MAX;
    if (count < 2 || !size)
        return 0;
    call_move(call, call->arguments[0], call->arguments[0], total); /* checks the whole array */
    Sorter sorter = {call, size, call_allocate(call, total, 1)};
    merge_sort(&sorter, call->arguments[0], count);
    call_release(call, sorter.spare);
    return 0;
}

static uint64_t run_side_exit(LibraryCall *call)
{
    Library *library = call->library;
    uint32_t exit = (uint32_t)call->arguments[0], count = (uint32_t)call->arguments[2];
    if (count > MAX_SCALARS)
        return call_stop(call, END_UNSUPPORTED, "too large a snapshot");
    Datum words = {count, ARENA_ARRAY(&library->outcome->arena, Scalar, count)};
    for (uint32_t i = 0; i < count; i++)
        words.scalars[i] = scalar_of(
            TYPE_I64, call_load(call, call->arguments[1] + i * sizeof(uint64_t), sizeof(uint64_t)));
    library_add_event(library, (Event){EVENT_SIDE_EXIT, .exit = exit, .arguments = words});
    return unknown_side_exit_answer(library, exit);
}

const LibraryFunction control_functions[] = {
    {LIB_exit, run_exit},
    {LIB__exit, run_exit},
    {LIB__Exit, run_exit},
    {LIB_abort, run_abort},
    {LIB___assert_fail, run_assert_fail},
    {LIB_getenv, run_getenv},
    {LIB_qsort, run_qsort},
    {LIB_bsearch, run_bsearch},
    {LIB_assay_side_exit, run_side_exit},
    {NO_LIBFUNC},
};
