/* Calls a compiled function of any signature on the arguments of a RunInput. */
#ifndef ASSAY_ENGINES_ENTRY_H
#define ASSAY_ENGINES_ENTRY_H

#include "fuzz/engines/machine.h"
#include "reference-interp/machine/interp.h"

/* Call before compiling. Returns `entry` if both ABIs say how to call it, and otherwise a new
 * wrapper. NO_SYMBOL if its signature is too large. */
SymbolId entry_prepare(Module *m, SymbolId entry);

/* The wrapper takes the address of these slots: one for each scalar of the arguments, then of the
 * result. */
enum { WRAPPER_SLOT_SIZE = sizeof(WideInt) };

typedef struct EntryCall {
    Machine *machine;
    Host host;
    const Module *module;
    SymbolId entry;
    uint64_t address;         /* of `entry` */
    uint64_t wrapper_address; /* of what entry_prepare returned */
    const RunInput *input;
} EntryCall;

/* `outcome` must list where the input's objects are. Sets its `result`. */
MachineResult entry_call(const EntryCall *call, Outcome *outcome);

#endif
