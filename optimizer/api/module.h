/* What lies behind the public AssayModule. */
#ifndef ASSAY_API_MODULE_H
#define ASSAY_API_MODULE_H

#include "assay/builder.h"
#include "optimizer/backend/object.h"

/* Before a replaceable function's name: the variable that holds the address to call. */
#define TARGET_PREFIX "assay.target."

typedef struct BoundName {
    const char *name;
    uintptr_t address;
} BoundName;

struct AssayModule {
    Module *ir;
    Arena arena;
    Text error;
    VEC(BoundName) bound; /* a later one overrides */
    VEC(AssayBuilder *) builders;
    unsigned tools;
    unsigned level;      /* the highest that it was optimized at */
    Module *unoptimized; /* kept while a name that the optimizer relied on may yet be bound */
    bool grew_since_optimized;
};

/* Keeps the message unless there is one already. Always returns false. */
bool api_fail(AssayModule *module, const char *format, ...) PRINTF_LIKE(2, 3);
bool api_fail_with(AssayModule *module, const Diagnostic *error);
/* There is no error and no unfinished function. `caller` names the public function. */
bool api_is_complete(AssayModule *module, const char *caller);

/* binding.c */
/* Makes bound declarations `nobuiltin`. True if any of the C library's remain. */
bool binding_mark_declarations(AssayModule *module);
/* The module to compile for this process: `module->ir`, or a copy for the caller to free, in which
 * the host's symbols have left the C library's names to the back end. */
Module *binding_separate_names(const AssayModule *module);
/* The name that a symbol had before that. */
const char *binding_plain_name(const char *name);
/* For a Resolver whose context is the module. */
bool binding_resolve(void *context, const ObjectSymbol *symbol, uint64_t *address);

#endif
