/* Holds one module against another, function by function. */
#ifndef ASSAY_CLI_PAIRING_H
#define ASSAY_CLI_PAIRING_H

#include "cli/proofs.h"
#include "cli/selection.h"
#include "fuzz/compilers/failure.h"

bool defines_function(const Symbol *symbol);
/* NULL unless the module defines it. */
const Symbol *find_function(const Module *m, const char *name);
/* For two results of find_function that do not both have a body. */
const char *why_unsupported(const Symbol *source, const Symbol *target);

/* A finding against the compiler itself, such as a crash. */
json_t *record_of_failure(const char *name, FailureKind kind, const char *detail);

/* A record for each difference that the verdicts on the functions do not cover. */
void compare_modules_to(const Module *source, const Module *target, RecordSink sink);

typedef struct ModulePair {
    const Module *source;
    const Module *target;
    const Text *source_text; /* NULL if it was not read from one */
    const Text *target_text;
    Dialect dialect;
} ModulePair;

/* Pairs functions of the same name, and returns how many verdicts it has asked for. */
uint32_t pair_modules(Proofs *proofs, ModulePair modules, const Selection *selection);
/* Pairs @src with @tgt, and each @src_NAME with @tgt_NAME. False if the module has no such pair. */
bool pair_within(Proofs *proofs, const Module *m, const Text *text, const Selection *selection);

#endif
