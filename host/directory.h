/* Listing and removing folders. */
#ifndef ASSAY_HOST_DIRECTORY_H
#define ASSAY_HOST_DIRECTORY_H

#include "optimizer/support/memory.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct Directory {
    Arena arena;
    VEC(const char *) names; /* in byte order */
} Directory;

/* The names in `path` that end in `suffix` and are not hidden. Empty if it cannot be read. */
Directory directory_list(const char *path, const char *suffix);
void directory_free(Directory *directory);

/* As rm -r. Links are removed, never followed. */
bool directory_remove(const char *path);

/* A new folder under $TMPDIR, which is removed even if this process is killed. */
typedef struct Scratch {
    char *path;
    int lifeline; /* a process waits for this pipe to close, and then removes the folder */
    pid_t janitor;
} Scratch;

/* False with errno set. */
bool scratch_open(Scratch *scratch);
/* Forked children must have ended. */
void scratch_close(Scratch *scratch);

#endif
