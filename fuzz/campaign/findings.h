/* The findings of a campaign. Each is a folder DIR/findings/SIGNATURE/ that appears all at once:
 *
 *   original.ll    the program, under a header with which `assay diff` replays the failure
 *   finding.json   the fields of failure_to_json, and "seed", "run", "optimizer" and "replay";
 *                  once reduced, also "blame" and "reduced", which is that file's failure,
 *                  "reduced_optimizer", cut to the blamed passes, and "evidence" (see evidence.h)
 *   reduced.ll     once reduced
 *
 * A failure is first saved as it is, under a name that starts with UNREDUCED_PREFIX. Reducing it
 * gives the signature. If that folder exists already, the failure was a duplicate and is dropped.
 */
#ifndef ASSAY_CAMPAIGN_FINDINGS_H
#define ASSAY_CAMPAIGN_FINDINGS_H

#include "fuzz/checker/pairs.h"
#include "fuzz/oracle/oracle.h"

#define UNREDUCED_PREFIX "unreduced-"

typedef struct FindingStore {
    const char *out;
    const char *assay;         /* the command's path, for the replay command */
    CompilerCommands commands; /* as the user gave them */
    uint64_t seed;
    Oracle *oracle;
} FindingStore;

bool finding_is_unreduced(const char *name);
/* The contents of a folder's finding.json, or NULL. */
json_t *finding_record(const char *folder);
bool finding_is_from(const json_t *record, CompilerCommands commands);

/* The rest return false, with `error` set, if they cannot write. */

/* Saves a failure of run number `run`, unless so many like it were seen that it is surely a
 * duplicate. Appends the folder's name to `name` if it was saved. */
bool findings_add(const FindingStore *store, const Module *m, const Failure *failure, uint64_t run,
                  Text *name, Diagnostic *error);
/* Reduces one that findings_add saved, and files it under its signature. */
bool findings_reduce(const FindingStore *store, const char *name, Diagnostic *error);
/* The same for each that is waiting and came from the same optimizer. */
bool findings_reduce_all(const FindingStore *store, Diagnostic *error);

/* Copies a finding of the campaign in the folder `from`, unless the store has one of that name
 * which is no larger. */
bool findings_adopt(const FindingStore *store, const char *from, const char *name,
                    Diagnostic *error);

/* A pair on which the checker contradicts itself. The target follows the source in original.ll, in
 * comment lines that start with `;>`. */
bool findings_add_pair(const FindingStore *store, const CheckerPair *pair, const char *kind,
                       const char *detail, uint64_t run, Diagnostic *error);

/* A failure that took a whole process down, so that the oracle cannot check it again. `replayer`
 * is the program that takes the input's path, or NULL for `assay diff`. */
bool findings_add_fatal(const FindingStore *store, const Text *input, const Failure *failure,
                        uint64_t run, const char *replayer, Diagnostic *error);

#endif
