/* What lies behind the public AssayModule. */
#ifndef ASSAY_API_MODULE_H
#define ASSAY_API_MODULE_H

#include "assay/builder.h"
#include "optimizer/ir/module.h"

typedef struct BoundName {
    const char *name;
    uintptr_t address;
} BoundName;

struct AssayModule {
    Module *ir;
    Text error;
    VEC(BoundName) bound; /* in the arena of `ir`; a later one overrides */
    VEC(AssayBuilder *) builders;
};

/* Keeps the message unless there is one already. Always returns false. */
bool api_fail(AssayModule *module, const char *format, ...) PRINTF_LIKE(2, 3);
bool api_fail_with(AssayModule *module, const Diagnostic *error);
/* There is no error and no unfinished function. `caller` names the public function. */
bool api_is_complete(AssayModule *module, const char *caller);

#endif
