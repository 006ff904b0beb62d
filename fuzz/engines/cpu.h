/* The processor inside a Machine. It runs from given registers until the code reaches a stub, which
 * stands for an imported function or for the return to the host, or until something goes wrong. */
#ifndef ASSAY_ENGINES_CPU_H
#define ASSAY_ENGINES_CPU_H

#include "fuzz/engines/machine.h"
#include "optimizer/backend/link.h"

enum { STUB_SIZE = 16, STUB_COUNT = 8192, ARGUMENT_REGISTERS = 8, MAX_PRESERVED = 19 };
enum { X86_RAX = 6 };

/* What a register holds when nothing may rely on it. No valid address, and large in every width. */
#define JUNK UINT64_C(0xdeadbeefa5c3e1f7)

/* The registers that matter at a call. native.c knows these offsets. */
typedef struct Registers {
    uint64_t integers[ARGUMENT_REGISTERS]; /* rdi, rsi, rdx, rcx, r8, r9, rax; or x0 to x7 */
    uint64_t floats[ARGUMENT_REGISTERS];   /* their low halves */
    uint64_t preserved[MAX_PRESERVED];     /* rbx, rbp, r12 to r15; or x19 to x29, d8 to d15 */
    uint64_t pc;
    uint64_t sp;
    uint64_t link; /* x30 */
} Registers;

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
    Range data; /* and the heap */
    Range stack;
} MemoryMap;

typedef enum StopKind {
    STOP_AT_STUB, /* the only one after which all registers are known; otherwise just the PC */
    STOP_TRAP,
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
