#include "host/heap.h"

#include <malloc.h>

enum { KEPT_BYTES = 32 << 20 };

void heap_keep_freed(void)
{
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
}
