#include "host/heap.h"

#include "optimizer/support/bits.h"
#include "optimizer/support/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_HEAP_BYTES = 256 << 10,
    HUGE_PAGE_BYTES = 2 << 20,
    PADDING_BYTES = 32 << 20,
    MAPPED_BYTES = 4 << 20
};

/* Holds the heap's small pages, so that all later blocks come from huge ones. */
static void *volatile filler;

void heap_prefer_few_faults(void)
{
    if (!mallopt(M_TOP_PAD, PADDING_BYTES) || !mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES) ||
        !mallopt(M_TRIM_THRESHOLD, 2 * PADDING_BYTES))
        return;
    /* A request that the first heap cannot meet adds the padding, and touches only its own ends. */
    char *start = heap_resize(NULL, FIRST_HEAP_BYTES);
    uintptr_t first = align_up((uintptr_t)start + 2 * (size_t)FIRST_HEAP_BYTES, HUGE_PAGE_BYTES);
    uintptr_t end = (uintptr_t)sbrk(0);
    size_t skipped = first - (uintptr_t)start;
    if (first < end)
        madvise(start + skipped, end - first, MADV_HUGEPAGE);
    filler = heap_resize(start, skipped);
}

void heap_keep_freed(void)
{
    enum { KEPT_BYTES = 32 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
}
