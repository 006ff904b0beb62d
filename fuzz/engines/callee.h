/* The harness as the callee: of a function that nobody defines, and of a compiler's own helpers. */
#ifndef ASSAY_ENGINES_CALLEE_H
#define ASSAY_ENGINES_CALLEE_H

#include "fuzz/engines/machine.h"
#include "reference-interp/library/library.h"
#include "reference-interp/values/input.h"

/* How the calls in a module pass arguments to one of its declarations. */
typedef struct UnknownCallee {
    const Module *module;
    SymbolId symbol;
    AbiSignature signature;
    AbiLayout layout;
    const char *undefined; /* what the ABI does not define, or NULL */
} UnknownCallee;

UnknownCallee callee_describe(Arena *arena, const Abi *abi, const Module *m, SymbolId symbol);
/* Records the call's event, and answers as the interpreter would. False when the run is over. */
bool callee_answer(const UnknownCallee *callee, Library *library, const RunInput *input,
                   HostCall *call);

/* Answers a call of a function of libgcc and compiler-rt, such as __divti3. Returns false if the
 * name is none of them. Otherwise `*fault` is NULL, or says why the call does not return. */
bool callee_answer_helper(HostCall *call, const char **fault);
/* The same for those on fp128, which cannot fail. */
bool callee_answer_quad_helper(HostCall *call);

#endif
