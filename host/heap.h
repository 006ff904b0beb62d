/* Tuning the C library's allocator for a short run. */
#ifndef ASSAY_HOST_HEAP_H
#define ASSAY_HOST_HEAP_H

/* Page faults can be a third of the time that a compilation takes. This keeps freed memory for
 * reuse and asks for huge pages, which make forking dear: call it once, in a command that won't. */
void heap_prefer_few_faults(void);

#endif
