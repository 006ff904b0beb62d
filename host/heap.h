/* Tuning the C library's allocator. */
#ifndef ASSAY_HOST_HEAP_H
#define ASSAY_HOST_HEAP_H

/* Page faults can be a third of the time that a compilation takes. This keeps freed memory for
 * reuse and asks for huge pages, which make forking dear: call it once, in a command that won't. */
void heap_prefer_few_faults(void);
/* For a process that frees all that it took for one program, and would fault the same pages in
 * again for the next. */
void heap_keep_freed(void);

#endif
