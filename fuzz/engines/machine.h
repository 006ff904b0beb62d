/* A place where compiled code runs: this processor, or an emulated one.
 *
 * A machine's memory lies at the same addresses for the code and for the host, so the two share
 * pointers. Each function that the code imports is a call to the host. Traps, runaway loops and
 * stack overflow end a call and are reported, as is a broken calling convention. */
#ifndef ASSAY_ENGINES_MACHINE_H
#define ASSAY_ENGINES_MACHINE_H

#include "machine-code/abi.h"
#include "optimizer/backend/backend.h"

typedef enum Engine {
    ENGINE_NATIVE,
    ENGINE_INTERP, /* no machine */
    ENGINE_X86_64,
    ENGINE_AARCH64,
    ENGINE_COUNT
} Engine;

#define ENGINE_NAMES "native|interp|x86_64|aarch64"

const char *engine_name(Engine engine);
/* ENGINE_COUNT if there is none of that name. */
Engine engine_find(const char *name);
/* The architecture and features to compile for. */
BackendOptions engine_target(Engine engine);

typedef struct Machine Machine;

/* NULL, with `error` set, if its memory cannot be reserved. */
Machine *machine_open(Engine engine, Diagnostic *error);
/* The same, but code and variables lie below 2 GiB, where x86-64 code that is not position
 * independent needs them. The heap and the stack do not. */
Machine *machine_open_low(Engine engine, Diagnostic *error);
const Abi *machine_abi(const Machine *machine);
void machine_close(Machine *machine);

/* For the native engine: later loads bind each import that this process has, such as the real C
 * library's functions, in place of the host. */
void machine_use_process_symbols(Machine *machine);

/* Replaces the loaded code. `object` must last until the next load. A variable that it imports
 * gets zeroed memory. Constructors are the caller's to run. */
bool machine_load(Machine *machine, const Object *object, Diagnostic *error);
/* Gives variables their first values again, and takes back all that machine_allocate gave. */
void machine_reset(Machine *machine);
/* Of any symbol of the object, defined or imported. */
uint64_t machine_address(const Machine *machine, ObjectSymbolId id);

/* Zeroed memory that the code can read and write, until the next load or reset; or NULL. */
void *machine_allocate(Machine *machine, uint64_t size, uint64_t align);
/* How many bytes from `address` on may be read, or written; 0 for a wild pointer. */
uint64_t machine_accessible(const Machine *machine, uint64_t address, bool write);

static inline void *machine_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* What a register holds when nothing may rely on it. No valid address, and large in every width. */
#define JUNK UINT64_C(0xdeadbeefa5c3e1f7)

/* By their numbers: see abi.h. native.c knows these offsets. */
typedef struct Registers {
    uint64_t integers[MAX_REGISTERS];
    uint64_t vectors[MAX_REGISTERS][2];
    uint64_t pc;
} Registers;

/* Sets what fills every register, bit and stack slot that the convention leaves open. */
void machine_set_junk(Machine *machine, uint64_t junk);
uint64_t machine_junk(const Machine *machine);

/* An argument: an integer or pointer, or the bits of a float or double. */
typedef struct Word {
    bool is_float;
    uint64_t bits;
} Word;

typedef enum MachineEnd {
    MACHINE_RETURNED,
    MACHINE_STOPPED,             /* by the host */
    MACHINE_TRAPPED,             /* by an instruction that is there to trap */
    MACHINE_UNKNOWN_INSTRUCTION, /* to this engine, at least */
    MACHINE_FAULTED,             /* a bad access or a bad jump */
    MACHINE_DIVISION_ERROR,
    MACHINE_STACK_OVERFLOW,
    MACHINE_OUT_OF_FUEL,
    MACHINE_BROKE_CONVENTION, /* lost a callee-saved register, or misaligned the stack */
} MachineEnd;

/* The code's call of an imported function. */
typedef struct HostCall {
    ObjectSymbolId symbol;
    const char *name;
    uint64_t result; /* goes to both the integer and the float result register */
    /* For a host that needs more than words. `returned` has junk in each register that the callee
     * may change. A host that writes a result there sets `wrote_registers`. */
    const Registers *registers;
    Registers *returned;
    bool wrote_registers;
    uint64_t stack_arguments;
    /* Set by the host. On x86-64 it then gets only the float registers that `al` announces. */
    bool floats_are_variadic;
    /* For host_call_argument. */
    const Machine *machine;
    uint32_t integers_taken;
    uint32_t floats_taken;
    uint64_t stack;
} HostCall;

/* The next argument, fixed or variadic. Bits above a narrow one are arbitrary. */
uint64_t host_call_argument(HostCall *call, bool is_float);
void host_call_long_double(HostCall *call, Type type, uint64_t words[2]);

typedef struct Host {
    /* Returns false to stop the run. May call machine_call again. */
    bool (*call)(void *context, HostCall *call);
    void *context;
} Host;

typedef struct MachineResult {
    MachineEnd end;
    uint64_t integer; /* the result registers */
    uint64_t floating;
    char reason[160]; /* unless it returned or was stopped */
} MachineResult;

#define UNLIMITED_FUEL UINT64_MAX

/* Sets what the calls that follow may use together: blocks of emulated code, or as much time on
 * this processor as they could possibly take. A new machine has no limit. */
void machine_set_fuel(Machine *machine, uint64_t fuel);
/* Calls the function at `address` by the C convention. */
MachineResult machine_call(Machine *machine, uint64_t address, const Word *arguments,
                           uint32_t count, Host host);

/* A call with arguments of any kind. Begin it, write the arguments over the junk in `registers` and
 * at `stack_arguments`, run it, and read the result from `registers`. */
typedef struct MachineCall {
    Registers registers;
    uint64_t stack_arguments;
    uint64_t stack_bytes;
} MachineCall;

void machine_begin_call(Machine *machine, uint64_t address, uint64_t stack_bytes,
                        MachineCall *call);
MachineResult machine_run_call(Machine *machine, MachineCall *call, Host host);

#endif
