/* Joins the folders of several campaigns or shards into one, which can itself be merged or resumed.
 * Merging a folder twice adds nothing, and a shard that was killed gives all that it had saved. */
#ifndef ASSAY_CAMPAIGN_MERGE_H
#define ASSAY_CAMPAIGN_MERGE_H

#include "fuzz/campaign/tally.h"
#include "host/directory.h"

/* What the merged folder holds. */
typedef struct Merged {
    Directory findings; /* the names of the folders in OUT/findings; see findings.h */
    Directory known;    /* the same for OUT/known */
    uint32_t duplicates;
    uint32_t corpus_before; /* files */
    uint32_t corpus_after;
    const char *corpus_note; /* why the corpus could not be minimized, or NULL */

    json_t *shards;    /* an array of the progress records; see progress.h */
    Tally tally;       /* their sum */
    bool own_compiler; /* some shard tested it */
    double seconds;    /* of the longest */
    /* As in a progress record, with the shards side by side from second 0. Programs are summed;
     * for findings and for what was reached, each sample has the most that one shard had. */
    json_t *samples;
} Merged;

/* `out` is created, and may be one of `folders`; no other is changed. Of one compiler's
 * findings with one signature the smallest stays. Call merged_free whatever this returns. */
bool campaign_merge(const char *const *folders, uint32_t count, const char *out, Merged *merged,
                    Diagnostic *error);
void merged_free(Merged *merged);

#endif
