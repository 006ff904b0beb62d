/* Calls a compiled function of any signature on the arguments of a RunInput. */
#ifndef ASSAY_ENGINES_ENTRY_H
#define ASSAY_ENGINES_ENTRY_H

#include "fuzz/engines/machine.h"
#include "reference-interp/machine/interp.h"

/* False if both ABIs say how to call it. */
bool entry_needs_wrapper(const Module *m, SymbolId entry);
/* Whether a vector of over 128 bits passes between functions that are for different processors. */
bool module_mixes_vector_conventions(const Module *m);
/* Call before compiling. Returns `entry` itself, or a new wrapper if it needs one. NO_SYMBOL if its
 * signature is too large. */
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
