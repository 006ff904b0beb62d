/* A finding on disk: a folder that appears all at once.
 *
 *   original.ll    the program, under a header with which `assay diff` replays the failure
 *   reduced.ll     the same failure in a few lines
 *   pair.ll        for an optimizer's wrong code, the function before and after as @src and @tgt
 *   driver.c       for an outside back end's wrong code, a program that shows it
 *   issue.md       a bug report to paste
 *   finding.json   the fields of failure_to_json, and those that docs/campaigns.md lists
 *
 * New findings lie in DIR/findings/, and those that were already accounted for in DIR/known/. A
 * failure is first saved under a name that starts with UNREDUCED_PREFIX, then under its signature.
 */
#ifndef ASSAY_CAMPAIGN_FINDINGS_H
#define ASSAY_CAMPAIGN_FINDINGS_H

#include "fuzz/oracle/oracle.h"

#define UNREDUCED_PREFIX "unreduced-"
#define NEW_FINDINGS "findings"
#define KNOWN_FINDINGS "known"

typedef enum FindingStatus {
    STATUS_NEW,
    STATUS_KNOWN,    /* a --known folder has its cause */
    STATUS_BASELINE, /* a --baseline fails in the same way */
    STATUS_FIXED,    /* it is from a --known folder, and no longer reproduces */
    STATUS_COUNT
} FindingStatus;

typedef enum FindingFile {
    FILE_ORIGINAL,
    FILE_REDUCED,
    FILE_PAIR,
    FILE_DRIVER,
    FINDING_FILES
} FindingFile;

typedef struct Finding {
    json_t *record;
    Text files[FINDING_FILES]; /* empty for those that it lacks */
} Finding;

/* A campaign's folder, and who is writing to it. */
typedef struct FindingStore {
    const char *out;
    const char *assay;         /* the command's path, for the replay command */
    const char *shard;         /* under which hits are counted: the name of its progress record */
    CompilerCommands commands; /* as the user gave them */
    uint64_t seed;
} FindingStore;

/* `m` is NULL if the failure took a process down; `input` is the contents of original.ll. */
Finding finding_new(const FindingStore *store, const Module *m, const Text *input,
                    const Failure *failure, uint64_t run);
/* False if it is gone or damaged. Free it either way. */
bool finding_read(Finding *finding, const char *folder);
void finding_free(Finding *finding);
/* reduced.ll, or else original.ll. */
const Text *finding_smallest(const Finding *finding);
bool finding_is_unreduced(const char *name);

/* Questions to a finding.json */

bool finding_is_from(const json_t *record, CompilerCommands commands);
FindingStatus finding_status(const json_t *record);
const char *finding_status_name(FindingStatus status);
void finding_set_status(json_t *record, FindingStatus status);
/* The failure of the smallest file, and the commands under which that one fails. */
const json_t *finding_failure(const json_t *record);
CompilerCommands finding_commands(const json_t *record);
/* Those under which original.ll fails: the user's, perhaps with passes that the campaign drew. */
CompilerCommands finding_original_commands(const json_t *record);
/* The worse of the two files' failures. */
Severity finding_severity(const json_t *record);
uint64_t finding_hits(const json_t *record);
void finding_add_hits(json_t *record, const char *shard, uint64_t hits);
/* Keeps the larger count of each shard, so that merging a folder twice adds nothing. */
void finding_merge_hits(json_t *record, const json_t *other);
/* Negative if `a` is to be looked at first: the new, then the severe, then the frequent. */
int finding_rank(const json_t *a, const json_t *b);

/* Writing. These return false, with `error` set, if they cannot. */

bool campaign_create_folders(const char *out, Diagnostic *error);
/* The folder for a finding of these commands: OUT/AREA/NAME, with a suffix if that is damaged or
 * another compiler's. */
const char *finding_place(Arena *arena, const FindingStore *store, const char *area,
                          const char *name, CompilerCommands commands);
/* Replaces whatever is at `folder`. */
bool finding_publish(const FindingStore *store, Finding *finding, const char *folder,
                     Diagnostic *error);
void finding_withdraw(const FindingStore *store, const char *folder);
/* Adds to the shard's hits, and sets `fields`, which may be NULL. A finding that is gone or damaged
 * is left so. */
bool finding_update(const FindingStore *store, const char *folder, uint64_t hits, json_t *fields,
                    Diagnostic *error);

/* Saves a failure as it is, and returns its folder or NULL. */
const char *finding_save_unreduced(Arena *arena, const FindingStore *store, Finding *finding,
                                   Diagnostic *error);

#endif
