#include "host/heap.h"

#include "optimizer/support/bits.h"
#include "optimizer/support/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, PADDING_BYTES = 32 << 20, MAPPED_BYTES = 4 << 20 };

/* Holds the heap's small pages, so that all later blocks come from huge ones. */
static void *volatile filler;

void heap_prefer_few_faults(void)
{
    if (!mallopt(M_TOP_PAD, PADDING_BYTES) || !mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES) ||
        !mallopt(M_TRIM_THRESHOLD, 2 * PADDING_BYTES))
        return;
    char *start = heap_resize(NULL, HUGE_PAGE_BYTES);
    uintptr_t first = align_up((uintptr_t)start + 1, HUGE_PAGE_BYTES);
    uintptr_t end = (uintptr_t)sbrk(0);
    size_t skipped = first - (uintptr_t)start;
    if (first < end)
        madvise(start + skipped, end - first, MADV_HUGEPAGE);
    filler = heap_resize(start, skipped);
}
