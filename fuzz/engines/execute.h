/* Runs a module's functions on a machine as the interpreter would: from a RunInput to an Outcome,
 * with the modelled C library, and with unknown functions as events. */
#ifndef ASSAY_ENGINES_EXECUTE_H
#define ASSAY_ENGINES_EXECUTE_H

#include "fuzz/engines/entry.h"

/* Why the module cannot run on `engine` as it does in the interpreter, or NULL. */
const char *execute_obstacle(const Module *m, Engine engine);

/* Puts a declaration in place of each symbol outside the subset, so that the rest can be compiled.
 */
void execute_declare_unsupported(Module *m);

typedef struct Execution {
    Machine *machine; /* with `object` loaded */
    const Object *object;
    const Module *module; /* that `object` was compiled from */
    SymbolId entry;
    SymbolId callable; /* what entry_prepare returned */
    uint64_t fuel;
    /* Its `refuse_unknown_calls`, `print` and `print_context` apply. */
    InterpOptions options;
    /* The machine uses the process's symbols. Destructors are then left to the process's exit. */
    bool real_library;
    bool calls_helpers;  /* the code may call libgcc's functions, as another compiler's does */
    const Module *whole; /* `module` before execute_declare_unsupported, or NULL */
} Execution;

/* What fills the open bits under `input`. Half of the layouts invert it, to try each bit both ways.
 */
static inline uint64_t execute_junk(const RunInput *input)
{
    return input->layout % 2 ? ~JUNK : JUNK;
}

/* Runs from fresh memory, replacing what `outcome` held. Its objects point into the machine. */
MachineEnd execute_input(const Execution *execution, const RunInput *input, Outcome *outcome);

#endif
