/* Listing and removing folders. */
#ifndef ASSAY_HOST_DIRECTORY_H
#define ASSAY_HOST_DIRECTORY_H

#include "optimizer/support/memory.h"

#include <stdbool.h>

typedef struct Directory {
    Arena arena;
    VEC(const char *) names; /* in byte order */
} Directory;

/* The names in `path` that end in `suffix` and are not hidden. Empty if it cannot be read. */
Directory directory_list(const char *path, const char *suffix);
void directory_free(Directory *directory);

/* As rm -r. Links are removed, never followed. */
bool directory_remove(const char *path);

#endif
