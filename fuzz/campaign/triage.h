/* Decides whether a failure is new, and files it.
 *
 * A failure is reduced until its cause (see reduce.h) is one that is on file, or else to the end.
 * The causes on file are those of the --known folders that still reproduce, and those of the
 * campaign's own folder. Each worker has its own copy of this state, and learns of what the others
 * have filed from the folder. */
#ifndef ASSAY_CAMPAIGN_TRIAGE_H
#define ASSAY_CAMPAIGN_TRIAGE_H

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/shared_state.h"
#include "fuzz/checker/pairs.h"
#include "fuzz/reduce/reduce.h"

#define HANG_SHRINKING_SECONDS 60.0

typedef struct FiledCause {
    const char *cause;
    const char *folder; /* in the campaign's own */
    FindingStatus status;
} FiledCause;

typedef struct Baseline {
    const char *command;
    Compiler compiler;
    Text version;
} Baseline;

typedef struct Triage {
    Arena arena;
    FindingStore store;
    SharedState *shared; /* takes all errors once the triage is open */
    const Compiler *compiler;
    Text version;
    VEC(Baseline) baselines;
    VEC(FiledCause) causes;   /* that were on file at the start */
    Words folders;            /* in which failures were filed since */
    IdMap folder_by_likeness; /* an index into those, plus one */
} Triage;

/* Replays the known findings and the folder's own. Close it whatever this returns. */
bool triage_open(Triage *triage, const CampaignOptions *options, SharedState *shared,
                 const Compiler *compiler, Diagnostic *error);
void triage_close(Triage *triage);

void triage_failure(Triage *triage, Oracle *oracle, const Module *m, const Failure *failure,
                    uint64_t run);
/* Only saves it as unreduced, and appends the path. */
void triage_save(Triage *triage, const Compiler *compiler, const Module *m, const Failure *failure,
                 uint64_t run, Text *folder);
/* Reduces and files each unreduced finding of the compiler under test. */
void triage_saved_failures(Triage *triage, Oracle *oracle);
/* A failure that took a whole process down, so that the oracle cannot check it again. `replayer`
 * is the program that takes the input's path, or NULL for `assay diff`. */
void triage_fatal(Triage *triage, const Text *input, const Failure *failure, uint64_t run,
                  const char *replayer);
/* A pair on which the checker contradicts itself. The target follows the source in original.ll, in
 * comment lines that start with `;>`. */
void triage_pair(Triage *triage, const CheckerPair *pair, const char *kind, const char *detail,
                 uint64_t run);

/* For known.c */

/* Replays the findings that triage_open speaks of, and fills `causes`. */
bool known_load(Triage *triage, Oracle *oracle, Words folders, Diagnostic *error);
/* Sets "baselines" in `record`, if that is not NULL. True if any of them fails in the same way. */
bool triage_try_baselines(const Triage *triage, Oracle *oracle, const Module *m,
                          const Failure *failure, CompilerCommands commands, json_t *record);

#endif
