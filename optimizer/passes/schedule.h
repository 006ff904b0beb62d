/* Which passes run, and in what order. */
#ifndef ASSAY_PASSES_SCHEDULE_H
#define ASSAY_PASSES_SCHEDULE_H

#include "optimizer/passes/pipeline.h"

/* The PassIds that `options` ask for, in `arena`. */
IdList schedule_passes(const PipelineOptions *options, Arena *arena);

#endif
