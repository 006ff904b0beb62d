/* The reference interpreter. Prepare a module once, then run its functions on any number of
 * inputs: functions are decoded on first use, and a run costs only what it touches. */
#ifndef ASSAY_INTERP_MACHINE_INTERP_H
#define ASSAY_INTERP_MACHINE_INTERP_H

#include "reference-interp/values/input.h"
#include "reference-interp/values/outcome.h"

/* Sees a run from inside, at some cost in speed. Any function may be NULL. */
typedef struct Observer {
    void *context;
    /* A defined function starts; `arguments` has one entry for each parameter. */
    void (*enter)(void *context, const Func *f, const Datum *arguments);
    void (*leave)(void *context, const Func *f);
    /* Control enters `b`. The values of its phis follow. */
    void (*block)(void *context, const Func *f, Block b);
    /* An instruction gave a result. `datum` is valid during the call. */
    void (*value)(void *context, const Func *f, Value v, Datum datum);
    /* Bytes of one of the input's objects (an index plus one) are read. */
    void (*read)(void *context, uint32_t object, uint64_t offset, uint64_t size);
} Observer;

/* Zero gives each field its default. */
typedef struct InterpOptions {
    uint64_t fuel;         /* instructions; UINT64_MAX for no limit */
    uint64_t memory_limit; /* bytes that the program holds or has printed */
    uint32_t depth_limit;  /* calls */
    const Observer *observer;
    /* For running a program rather than comparing it: a call to an unknown function ends the run
     * as unsupported, and is no event. */
    bool refuse_unknown_calls;
    /* Checks type tags, scopes and invariant loads, which slows every access. Otherwise they count
     * as unmodelled. Two runs that are compared should agree in this. */
    bool checks_aliasing;
    /* A volatile access of an address in no object is defined: a load gives zero, and a store ends
     * the run unless the function is willreturn. */
    bool has_devices;
    bool real_files; /* see library/files.h */
    /* If set, receives standard output (1) and error (2) as they are written, in place of the
     * Outcome. */
    void (*print)(void *context, int stream, const char *bytes, size_t length);
    void *print_context;
    /* LLVM 14's meaning for version 14 to 16 sources: a load that breaks its !range, !nonnull or
     * !align is undefined behaviour, and a shuffle's undef lane is undef. 0 means today's. */
    uint32_t llvm_version;
    bool plain_steps; /* takes no quick step for an instruction that has a plain one */
} InterpOptions;

enum { DEFAULT_FUEL = 1 << 24, DEFAULT_MEMORY_LIMIT = 1 << 30, DEFAULT_DEPTH_LIMIT = 100000 };

typedef struct Interp Interp;

/* `m` must outlive the result and stay unchanged. `options` may be NULL. */
Interp *interp_new(const Module *m, const InterpOptions *options);
void interp_free(Interp *interp);
const Module *interp_module(const Interp *interp);
void interp_set_fuel(Interp *interp, uint64_t fuel);
/* Of all its runs so far. */
uint64_t interp_total_steps(const Interp *interp);

/* Runs `entry` from fresh memory, replacing what `outcome` held. Every choice gets its plainest
 * value: freeze gives 0, and float operations round as written. NO_SYMBOL runs the constructors
 * and destructors alone. */
void interp_run(Interp *interp, SymbolId entry, const RunInput *input, Outcome *outcome);

#endif
