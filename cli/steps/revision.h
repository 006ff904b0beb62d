/* A module between two passes. */
#ifndef ASSAY_CLI_STEPS_REVISION_H
#define ASSAY_CLI_STEPS_REVISION_H

#include "cli/steps/outline.h"
#include "host/cache.h"
#include "optimizer/ir/func.h"

/* A zeroed one is no module at all. */
typedef struct Revision {
    json_t *text; /* a string, which proofs that are under way share */
    CacheKey key;
    Outline outline;
    CacheKey *symbol_keys; /* by entry, of what outline_expand gives */
    Module *module;        /* NULL if it cannot be read */
    Diagnostic error;
} Revision;

Revision revision_new(Span text);
void revision_free(Revision *revision);

/* Whether `other` lacks this symbol of `revision`, or has it with other text. */
bool revision_differs_in(const Revision *revision, const Entry *entry, const Revision *other);
/* Whether `text` has the same module identifier. */
bool revision_has_module_of(const Revision *revision, const Text *text);

/* Without -print-module-scope, LLVM prints a function with the numbers of its attribute groups and
 * metadata, but not their contents. This tells whether it can be understood all the same. */
bool revision_can_take(const Revision *revision, const Entry *function);
/* The module with such a function put in. */
Revision revision_with(const Revision *revision, const Entry *function);

#endif
