/* A campaign's corpus: for each target, a folder of text files. libFuzzer's and AFL++'s are named
 * by their contents, and the builtin driver's by the pass or rule that each was first to reach. */
#ifndef ASSAY_CAMPAIGN_CORPUS_H
#define ASSAY_CAMPAIGN_CORPUS_H

#include "fuzz/campaign/campaign.h"

enum { MAX_INPUT_BYTES = 1 << 18 };

const char *corpus_folder(Arena *arena, const char *out, FuzzTarget target);
const char *corpus_suffix(FuzzTarget target);
uint32_t corpus_size(const char *folder, FuzzTarget target);

/* Saves `input` unless the folder has one of that name which is no longer. A NULL name is made from
 * the contents. */
bool corpus_add(const char *folder, FuzzTarget target, const char *name, const Text *input,
                Diagnostic *error);
bool corpus_copy(const char *from, const char *to, FuzzTarget target, Diagnostic *error);
/* Deletes the files that add no coverage to smaller ones. False, with nothing deleted, if
 * `libfuzzer` cannot be run. `work` is a folder for scratch. */
bool corpus_minimize(const char *folder, FuzzTarget target, const char *libfuzzer,
                     const char *work);

#endif
