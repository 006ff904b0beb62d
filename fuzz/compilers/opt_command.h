/* What the harness knows about the passes on a command line of LLVM's opt. */
#ifndef ASSAY_COMPILERS_OPT_COMMAND_H
#define ASSAY_COMPILERS_OPT_COMMAND_H

#include "host/words.h"

/* The pipeline that changes nothing. */
#define NO_PASSES "verify"

/* What the command gives to -passes, or "default<O2>" for -O2. NULL if it chooses no passes. */
const char *opt_pipeline(Arena *arena, const char *command);
/* It runs opt by that name, with no option that might choose a pass. */
bool opt_is_bare(Arena *arena, const char *command);
/* The command must have a pipeline, or be bare. `options` are put after the new one. */
const char *opt_with_pipeline(Arena *arena, const char *command, const char *pipeline,
                              const char *options);
/* The options after the pipeline that only tune it, each after a space. */
Words opt_tuning(Arena *arena, const char *command);
/* The command without whatever opt's output is piped into. */
const char *opt_without_pipe(Arena *arena, const char *command);

/* The innermost passes of a pipeline, with their parameters. */
Words pipeline_passes(Arena *arena, const char *pipeline);
/* Without `count` of those from number `first` on, and without the adaptors that this empties. */
const char *pipeline_without(Arena *arena, const char *pipeline, uint32_t first, uint32_t count);
/* Without the parameters of any pass or adaptor. */
const char *pipeline_without_parameters(Arena *arena, const char *pipeline);
/* Each pipeline that has one adaptor or parameter less. */
Words pipeline_simplifications(Arena *arena, const char *pipeline);

#endif
