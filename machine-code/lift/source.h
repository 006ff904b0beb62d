/* The source of a proof about machine code: a copy that is at least as defined as the original, and
 * what the lifter must know of it. */
#ifndef ASSAY_MACHINE_CODE_LIFT_SOURCE_H
#define ASSAY_MACHINE_CODE_LIFT_SOURCE_H

#include "machine-code/abi.h"

typedef struct CallSite {
    Value call;
    SymbolId callee; /* or NO_SYMBOL */
    AbiLayout layout;
    const char *undefined; /* what the ABI does not define, or NULL */
    AttrsId passing;       /* its attributes, less what they promise */
    bool never_returns;
} CallSite;

typedef struct Source {
    Module *m;
    const Module *original;
    Func *f;
    AbiLayout layout;
    AttrsId passing;
    VEC(CallSite) sites;
    IdList globals;    /* that it names */
    bool *is_defined;  /* by SymbolId: in the original module */
    uint32_t red_zone; /* the ABI's, or 0 */
    bool had_volatile;
    const char *unsupported;
} Source;

/* The caller frees `m`, which holds the rest. */
Source source_prepare(const Func *original, const Abi *abi);

#endif
