/* Where LLVM's passes do not claim that a step refines what came before it. */
#ifndef ASSAY_CLI_STEPS_CONTRACTS_H
#define ASSAY_CLI_STEPS_CONTRACTS_H

#include "optimizer/ir/func.h"

/* The pass instruments, renames, or lowers to a runtime, so it changes the meaning on purpose.
 * It is named by its class or its option. */
bool pass_changes_meaning(const char *pass);
/* An option that forces the vectorizer lets it reorder sums and products of floats. `after` is the
 * text of one function and what it needs. */
bool pass_reorders_floats(const char *pass, const char *after);
/* The lowering of coroutines runs other passes within itself, and its own changes to variables then
 * show in their steps. */
bool module_is_being_lowered(const char *text);
/* The inliner empties a discardable function some steps before it deletes it. */
bool pass_is_deleting(const char *pass, const Symbol *after);

#endif
