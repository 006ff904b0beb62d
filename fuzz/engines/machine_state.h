/* What machine.c and machine_call.c share. */
#ifndef ASSAY_ENGINES_MACHINE_STATE_H
#define ASSAY_ENGINES_MACHINE_STATE_H

#include "fuzz/engines/cpu.h"

#define MEGABYTES(n) ((uint64_t)(n) << 20)
#define GAP_SIZE MEGABYTES(8)
#define STACK_GUARD_SIZE MEGABYTES(64)

enum {
    LARGE_BLOCK = 1 << 20, /* from here on, the kernel zeroes memory faster than we do */
    STACK_HEADROOM = 256,
};

struct Machine {
    const Abi *abi;
    Cpu *cpu;
    Range image_space; /* reserved for stubs, code and data */
    Range run_space;   /* and for the heap and the stack */
    MemoryMap map;
    uint64_t page_size;
    bool process_symbols;
    uint64_t junk;

    LinkPlan plan;
    Range image; /* its code and constants */
    uint8_t *first_data;
    uint64_t *import_address; /* by ObjectSymbolId */
    IdList imports;           /* by stub */
    uint64_t data_end;        /* past the image's variables and the imported ones */
    uint64_t heap_next;
    uint64_t stack_top; /* for the next call, which may be nested */
};

void machine_zero(const Machine *machine, uint64_t start, uint64_t size);

#endif
