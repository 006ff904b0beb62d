/* The processor inside a Machine. It runs from given registers until the code reaches a stub, which
 * stands for an imported function or for the return to the host, or until something goes wrong. */
#ifndef ASSAY_ENGINES_CPU_H
#define ASSAY_ENGINES_CPU_H

#include "fuzz/engines/machine.h"
#include "optimizer/backend/link.h"

enum { STUB_SIZE = 16, STUB_COUNT = 8192 };

typedef struct Range {
    uint64_t start;
    uint64_t size;
} Range;

static inline bool range_holds(Range range, uint64_t address)
{
    return address - range.start < range.size;
}

static inline uint64_t range_end(Range range)
{
    return range.start + range.size;
}

typedef struct MemoryMap {
    Range stubs;
    Range code; /* and constants */
    Range data;
    Range heap;
    Range stack;
} MemoryMap;

typedef enum StopKind {
    STOP_AT_STUB, /* the only one after which all registers are known; otherwise just the PC */
    STOP_TRAP,
    STOP_UNKNOWN_INSTRUCTION, /* which this processor lacks, or which is none */
    STOP_BAD_ACCESS,
    STOP_ARITHMETIC,
    STOP_OUT_OF_FUEL,
    STOP_MISALIGNED_STACK,
} StopKind;

typedef struct Stop {
    StopKind kind;
    uint64_t address; /* of a bad access */
} Stop;

typedef struct Cpu Cpu;
struct Cpu {
    uint64_t fuel;
    /* Brackets each change of the code. `image` is all of it that is not writable. */
    void (*unload)(Cpu *cpu, Range image);
    void (*load)(Cpu *cpu, Range image, const LinkPlan *plan);
    Stop (*resume)(Cpu *cpu, Registers *registers);
    void (*close)(Cpu *cpu);
};

/* Every range of `map` is mapped for reading and writing. */
Cpu *native_cpu_open(const MemoryMap *map);
/* NULL, with `error` set, if Unicorn cannot start. */
Cpu *emulated_cpu_open(Architecture architecture, const MemoryMap *map, Diagnostic *error);

#endif
