/* Compiles a module to machine code. Each function is cloned, legalized, prepared, selected into
 * machine IR, given registers, laid out and encoded. No optimization pass runs here. */
#ifndef ASSAY_BACKEND_BACKEND_H
#define ASSAY_BACKEND_BACKEND_H

#include "optimizer/backend/object.h"
#include "optimizer/ir/text/source_map.h"

/* Instructions beyond a target's baseline (x86-64: SSE4.2 without these; AArch64: v8.0). */
typedef uint32_t CpuFeatures;
enum {
    CPU_X86_POPCNT = 1 << 0, /* which Unicorn 2.0 lacks */
    CPU_X86_BMI = 1 << 1,    /* lzcnt, tzcnt, andn, shlx, shrx, sarx and rorx */
    CPU_X86_AVX2 = 1 << 2,
    CPU_X86_FMA = 1 << 3, /* only with AVX2 */
};

typedef struct BackendOptions {
    Architecture architecture;
    /* 0 skips the work that only makes code faster; 1 and 2 are alike. */
    uint32_t level;
    CpuFeatures features;
    /* For an ELF file. Otherwise it is for link.h: all code is in one section, no definition can
     * be replaced, and a thread-local variable is an ordinary one. */
    bool for_file;
    /* In a file, each function or variable gets its own section, which a linker can drop. */
    bool function_sections;
    bool data_sections;
    const SourceMap *source_map; /* for line tables in a file, or NULL */
    /* For the checker's engines: leaves out unwind tables, and all requests that do not bear on
     * what the code computes, such as stack protectors. */
    bool meaning_only;
    Text *warnings; /* if not NULL, gains a line for each */
    /* Each function is used up and left empty, which saves copying it and holding it. */
    bool consumes_bodies;
    /* Prove each register allocation with the symbolic checker. */
    bool check;
    /* If not 0, seeds choices that are correct but unusual: few registers, arbitrary evictions,
     * long branches, other block orders. */
    uint64_t stress_seed;
} BackendOptions;

/* What the processor that runs this process has. */
CpuFeatures backend_host_features(void);

/* Returns NULL with `error` set for a module outside the subset or past a limit. A message that
 * starts with BACKEND_FAULT is our own bug, caught by the checker. No function or variable of `m`
 * changes, unless it is consumed, but it may gain types and declarations of library functions. */
Object *backend_compile(Module *m, const BackendOptions *options, Diagnostic *error);

#define BACKEND_FAULT "register allocation: "

#endif
