/* A fuzzing campaign. All that it saves goes under one folder, each file whole or not at all:
 *
 *   findings/, known/     see findings.h
 *   progress/             see progress.h
 *   corpus/TARGET/        see corpus.h
 *   work/                 anything else; it may be deleted between runs
 */
#ifndef ASSAY_CAMPAIGN_CAMPAIGN_H
#define ASSAY_CAMPAIGN_CAMPAIGN_H

#include "fuzz/campaign/tally.h"
#include "host/words.h"

typedef enum CampaignDriver { DRIVER_BUILTIN, DRIVER_LIBFUZZER, DRIVER_AFL } CampaignDriver;
#define DRIVER_NAMES "builtin|libfuzzer|afl"

/* The builtin driver runs the first and the last. For libFuzzer and AFL++, all but the last are
 * programs in fuzz/targets. */
typedef enum FuzzTarget {
    TARGET_DIFFERENTIAL,
    TARGET_ALLOCATOR,
    TARGET_READER,
    TARGET_RULES,
    TARGET_CHECKER,
    TARGET_COUNT
} FuzzTarget;
#define TARGET_NAMES "differential|allocator|reader|rules|checker"

enum { MAX_JOBS = 1024 };

typedef struct CampaignStatus {
    /* These include the earlier sessions of a campaign that was resumed. */
    uint64_t seed;
    double seconds;
    uint32_t findings; /* the new ones in the folder */
    Tally tally;

    /* Of this session alone. */
    uint64_t programs;
    uint64_t compared;
    uint64_t ignored_failures; /* below the least severity */
    bool saw_new_failure;      /* or one whose cause was not found in time */
} CampaignStatus;

/* Called in the process that called campaign_run. */
typedef struct CampaignListener {
    void *context;
    void (*status)(void *context, const CampaignStatus *status); /* a few times a second */
    /* Once for each new finding against the compiler under test, and at the end for each that is
     * known or fixed. The record is NULL if the folder is damaged. */
    void (*finding)(void *context, const char *folder, json_t *record);
    void (*notice)(void *context, const char *message);
} CampaignListener;

typedef struct CampaignOptions {
    const char *out;
    CampaignDriver driver;
    FuzzTarget target;
    CompilerCommands commands;
    const char *corpus; /* a folder of .ll files to mutate, or NULL */
    bool corpus_only;
    double seconds; /* of this session; 0 for no limit */
    uint64_t runs;  /* of this shard, over all sessions; 0 for no limit */
    bool has_seed;
    uint64_t seed;
    uint32_t jobs;
    uint32_t shard; /* below `shards` */
    uint32_t shards;
    Words known;     /* folders */
    Words baselines; /* commands */
    Severity least_severity;
    bool stop_at_finding;
    CampaignListener listener;
} CampaignOptions;

const char *driver_name(CampaignDriver driver);
const char *target_name(FuzzTarget target);
/* Where that target's program belongs, in the build tree or installation of the command `assay`. */
const char *target_program(Arena *arena, const char *assay, CampaignDriver driver,
                           FuzzTarget target);

/* Runs until a limit is reached, or SIGINT or SIGTERM arrives. False, with `error` set, if it
 * could not start or could not save. `status` is filled either way. */
bool campaign_run(const CampaignOptions *options, CampaignStatus *status, Diagnostic *error);

#endif
