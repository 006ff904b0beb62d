/* How far one shard of a campaign has come: a file DIR/progress/NAME.json that is always whole.
 *
 *   {"version": 1, "driver": "builtin", "seed": "7", "shard": [0, 1], "optimizer": CMD or null,
 *    "target": for libFuzzer and AFL++,
 *    "next": the first run not known to be done, "seconds": wall time over all sessions,
 *    "tally": {"totals", "wasted", "runs", "passes", "rules", "operations": {NAME: COUNT}},
 *    "samples": [{"seconds", "programs", "compared", "findings", "passes", "rules",
 *                 "operations": how many were reached}]}
 */
#ifndef ASSAY_CAMPAIGN_PROGRESS_H
#define ASSAY_CAMPAIGN_PROGRESS_H

#include "fuzz/campaign/campaign.h"

typedef struct Progress {
    Text path;
    json_t *record;
    uint64_t next;
    CampaignStatus status;
} Progress;

/* Resumes the record with these options, or starts one. Without a seed in the options, it takes
 * the seed of such a record, or else a random one. */
bool progress_open(Progress *progress, const CampaignOptions *options, Diagnostic *error);
/* Stores `next` and `status`, and a sample if one is due. */
bool progress_save(Progress *progress, Diagnostic *error);
void progress_close(Progress *progress);

/* A record by itself. NULL if it is damaged. */
json_t *progress_read(const char *path, Diagnostic *error);
bool progress_write(const char *path, const json_t *record, Diagnostic *error);

#endif
