/* Calls a compiled function of any signature on the arguments of a RunInput. */
#ifndef ASSAY_ENGINES_ENTRY_H
#define ASSAY_ENGINES_ENTRY_H

#include "fuzz/engines/machine.h"
#include "reference-interp/machine/interp.h"

/* Call before compiling. Returns the function to call in place of `entry`: itself if it takes and
 * returns only words, and otherwise a new wrapper. NO_SYMBOL if its signature is too large. */
SymbolId entry_prepare(Module *m, SymbolId entry);

typedef struct EntryCall {
    Machine *machine;
    Host host;
    const Module *module;
    SymbolId entry;
    bool wrapped;
    uint64_t address; /* of what entry_prepare returned */
    const RunInput *input;
} EntryCall;

/* `outcome` must list where the input's objects are. Sets its `result`. */
MachineResult entry_call(const EntryCall *call, Outcome *outcome);

#endif
