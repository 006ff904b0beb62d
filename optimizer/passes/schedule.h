/* Which passes run, and in what order. */
#ifndef ASSAY_PASSES_SCHEDULE_H
#define ASSAY_PASSES_SCHEDULE_H

#include "optimizer/passes/pipeline.h"

/* Marks the passes of a run that is skipped unless a pass has called pass_ask_for_clean_up since
 * the last such run. */
enum { ON_REQUEST = 1 << 16 };

/* The PassIds that `options` ask for, some with that mark, in `arena`. */
IdList schedule_passes(const PipelineOptions *options, Arena *arena);

#endif
