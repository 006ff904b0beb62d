/* Other people's programs as parents of mutants: LLVM's tests, and what clang makes of real C.
 * A folder may be huge, so a file is read only when it is drawn. */
#ifndef ASSAY_CAMPAIGN_SEEDS_H
#define ASSAY_CAMPAIGN_SEEDS_H

#include "fuzz/generate/generate.h"
#include "host/run_lines.h"

typedef struct SeedFolder {
    Arena arena;
    Words paths;
    Words texts;           /* in place of paths, for the files that are built in */
    VEC(uint64_t) weights; /* the sum up to and including each file */
} SeedFolder;

/* Lists the .ll files at any depth. Fails if none of them gives a seed. */
bool seed_folder_open(SeedFolder *folder, const char *path, Diagnostic *error);
/* The tests of our own passes and back ends. */
void seed_folder_open_own(SeedFolder *folder);
void seed_folder_close(SeedFolder *folder);
/* A small file as it is, or NULL. */
Module *seed_folder_draw_whole(const SeedFolder *folder, Random *random);

/* What one file gives. */
typedef struct Seeds {
    Arena arena;
    /* Each is a function or one of its loops, with all that it names. It is small, lies within the
     * subset, and is defined on some input. */
    VEC(Module *) modules;
    Words options; /* of one of the file's RUN lines for opt; empty if it has none */
} Seeds;

/* About `count` from a random file that has any; empty if many have none. */
Seeds seeds_draw(const SeedFolder *folder, uint32_t count, Random *random,
                 const GenerateOptions *options);
void seeds_free(Seeds *seeds);

#endif
