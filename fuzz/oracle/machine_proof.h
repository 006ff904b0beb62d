/* What a proof about a build's machine code needs from the engines. */
#ifndef ASSAY_ORACLE_MACHINE_PROOF_H
#define ASSAY_ORACLE_MACHINE_PROOF_H

#include "fuzz/oracle/oracle.h"
#include "smt/validation/machine_code.h"

typedef struct BuiltCode {
    MachineCode code; /* first; its `object` is NULL if there is none */
    Oracle *oracle;
    Build *build;
    Engine engine;
} BuiltCode;

/* The code that the build makes for an emulated engine's target, even if no engine can run it. It
 * is held against build_optimized. Give `&built.code.runner` to the validator. */
BuiltCode built_code(Oracle *oracle, Build *build, Engine engine);

#endif
