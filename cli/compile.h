/* What `compile` and `cc` share. */
#ifndef ASSAY_CLI_COMPILE_H
#define ASSAY_CLI_COMPILE_H

#include "cli/command.h"
#include "cli/input.h"
#include "optimizer/backend/backend.h"
#include "optimizer/passes/pipeline.h"

/* Optimizes the module and uses it up to make an object for a file, or reports why it cannot and
 * leaves `*object` NULL. The level is that of `passes`, and an unstated architecture the module's.
 */
ExitCode compile_input(Input *input, const PipelineOptions *passes, BackendOptions options,
                       Object **object);

#endif
