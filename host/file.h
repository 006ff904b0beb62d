/* Whole files. On failure these return false with errno set. */
#ifndef ASSAY_HOST_FILE_H
#define ASSAY_HOST_FILE_H

#include "optimizer/support/text.h"

#include <stdbool.h>

/* Appends to `out`. Fails with EFBIG past `limit` bytes. */
bool file_read(const char *path, size_t limit, Text *out);
bool file_read_descriptor(int descriptor, size_t limit, Text *out);
/* A device, a pipe, or a name for one of our descriptors such as /dev/stdout. */
bool file_is_stream(const char *path);
/* Writes beside `path` and renames, so a failure or a kill leaves any old file as it was. A stream
 * is written to as it stands. */
bool file_write(const char *path, const void *bytes, size_t length);
bool file_write_descriptor(int descriptor, const void *bytes, size_t length);
/* As mkdir -p. */
bool directory_create(const char *path);

#endif
