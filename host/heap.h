/* Tuning the C library's allocator. */
#ifndef ASSAY_HOST_HEAP_H
#define ASSAY_HOST_HEAP_H

/* For a process that frees all that it took for one function or program, and would fault the same
 * pages in again for the next. Huge pages are no remedy: they save under a tenth of a compilation,
 * and add up to a third in a virtual machine that hands its free ones back to the host. */
void heap_keep_freed(void);

#endif
