/* The memory and the calling convention that all machines share.
 *
 * Each machine reserves its address space once. An image is placed so that its first writable byte
 * falls where the data range starts, so no load changes what an emulator has mapped. Stub 0 is the
 * address that calls return to, and each imported function has one of the others. This file knows
 * the two conventions apart from the back ends, so it checks them on every call in or out. */
#include "fuzz/engines/cpu.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/support/bits.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define MEGABYTES(n) ((uint64_t)(n) << 20)
#define CODE_SIZE MEGABYTES(256)
#define DATA_SIZE MEGABYTES(2560)
#define STACK_SIZE MEGABYTES(256)
#define LEAST_STACK_SIZE MEGABYTES(80) /* above what oracle/limits.c counts on */
#define GAP_SIZE MEGABYTES(64)
/* Asking for the same addresses every time makes runs repeat. No sanitizer uses these. */
#define PREFERRED_BASE UINT64_C(0x200000000000)
#define PREFERRED_SPACING (UINT64_C(1) << 36)

enum {
    LARGE_BLOCK = 1 << 20, /* from here on, the kernel zeroes memory faster than we do */
    STALE_STACK_BYTES = 2048,
    STACK_HEADROOM = 256,
    IMPORTED_VARIABLE_SIZE = 4096,
    HOST_CALL_FUEL = 4,
};

typedef struct Convention {
    uint32_t integer_arguments;
    uint32_t integer_result;
    uint32_t preserved_count;
    uint32_t return_address_size; /* on the stack */
    const char *preserved[MAX_PRESERVED];
} Convention;

static const Convention system_v = {6, X86_RAX, 6, 8, {"rbx", "rbp", "r12", "r13", "r14", "r15"}};
static const Convention aapcs64 = {8,
                                   0,
                                   19,
                                   0,
                                   {"x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
                                    "x28", "x29", "d8", "d9", "d10", "d11", "d12", "d13", "d14",
                                    "d15"}};

struct Machine {
    const Convention *convention;
    Cpu *cpu;
    Range reserved;
    MemoryMap map;
    uint64_t page_size;
    bool process_symbols;

    LinkPlan plan;
    Range image; /* its code and constants */
    uint8_t *first_data;
    uint64_t *import_address; /* by ObjectSymbolId */
    IdList imports;           /* by stub */
    uint64_t heap_start;
    uint64_t heap_next;
    uint64_t stack_top; /* for the next call, which may be nested */
};

/* Engines */

static const char *const engine_names[ENGINE_COUNT] = {"native", "interp", "x86_64", "aarch64"};

const char *engine_name(Engine engine)
{
    return engine_names[engine];
}

Engine engine_find(const char *name)
{
    Engine engine = 0;
    while (engine < ENGINE_COUNT && strcmp(engine_names[engine], name) != 0)
        engine++;
    return engine;
}

BackendOptions engine_target(Engine engine)
{
    if (engine == ENGINE_NATIVE)
        return (BackendOptions){.architecture = HOST_ARCHITECTURE,
                                .features = backend_host_features()};
    return (BackendOptions){.architecture = engine == ENGINE_X86_64 ? ARCH_X86_64 : ARCH_AARCH64};
}

/* Memory */

static bool open_range(Range *range, uint64_t *next, uint64_t size)
{
    *range = (Range){*next, size};
    *next += size;
    return mprotect(machine_pointer(range->start), size, PROT_READ | PROT_WRITE) == 0;
}

/* Under `ulimit -v`, leaves room for the other machines and for the compiler. */
static uint64_t affordable(uint64_t size, uint64_t share)
{
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return MIN(size, align_up(limit.rlim_cur / share + 1, MEGABYTES(1)));
}

static bool reserve_memory(Machine *machine, Engine engine)
{
    uint64_t code = affordable(CODE_SIZE, 64), data = affordable(DATA_SIZE, 8);
    uint64_t stack = MAX(affordable(STACK_SIZE, 64), LEAST_STACK_SIZE);
    uint64_t size = code + data + stack + 4 * GAP_SIZE;
    void *memory = mmap(machine_pointer(PREFERRED_BASE + engine * PREFERRED_SPACING), size,
                        PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    machine->reserved = (Range){(uintptr_t)memory, size};
    MemoryMap *map = &machine->map;
    uint64_t next = align_up(machine->reserved.start, GAP_SIZE);
    bool opened = open_range(&map->stubs, &next, STUB_COUNT * STUB_SIZE);
    next = align_up(next + code, GAP_SIZE) - code;
    opened = opened && open_range(&map->code, &next, code) && open_range(&map->data, &next, data);
    next += GAP_SIZE;
    return opened && open_range(&map->stack, &next, stack);
}

static void zero_memory(const Machine *machine, uint64_t start, uint64_t size)
{
    if (size < LARGE_BLOCK) {
        memset(machine_pointer(start), 0, size);
        return;
    }
    uint64_t first = align_up(start, machine->page_size);
    uint64_t last = (start + size) & ~(machine->page_size - 1);
    memset(machine_pointer(start), 0, first - start);
    CHECK(madvise(machine_pointer(first), last - first, MADV_DONTNEED) == 0);
    memset(machine_pointer(last), 0, start + size - last);
}

void *machine_allocate(Machine *machine, uint64_t size, uint64_t align)
{
    uint64_t end = range_end(machine->map.data);
    uint64_t start = align > DATA_SIZE ? end + 1 : align_up(machine->heap_next, align);
    if (start > end || size > end - start)
        return NULL;
    machine->heap_next = start + size;
    zero_memory(machine, start, size);
    return machine_pointer(start);
}

uint64_t machine_accessible(const Machine *machine, uint64_t address, bool write)
{
    Range data = {machine->map.data.start, machine->heap_next - machine->map.data.start};
    if (range_holds(data, address))
        return range_end(data) - address;
    if (range_holds(machine->map.stack, address))
        return range_end(machine->map.stack) - address;
    return !write && range_holds(machine->image, address) ? range_end(machine->image) - address : 0;
}

Machine *machine_open(Engine engine, Diagnostic *error)
{
    CHECK(engine != ENGINE_INTERP);
    Machine *machine = heap_alloc(sizeof *machine);
    Architecture architecture = engine_target(engine).architecture;
    machine->convention = architecture == ARCH_X86_64 ? &system_v : &aapcs64;
    machine->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    if (!reserve_memory(machine, engine))
        diagnose(error, 0, 0, "cannot reserve address space for the %s engine: %s",
                 engine_name(engine), strerror(errno));
    else if (engine == ENGINE_NATIVE)
        machine->cpu = native_cpu_open(&machine->map);
    else
        machine->cpu = emulated_cpu_open(architecture, &machine->map, error);
    if (!machine->cpu) {
        machine_close(machine);
        return NULL;
    }
    machine->heap_start = machine->heap_next = machine->map.data.start;
    machine->stack_top = range_end(machine->map.stack) - STACK_HEADROOM;
    return machine;
}

/* Loading */

static void unload(Machine *machine)
{
    if (machine->image.size)
        machine->cpu->unload(machine->cpu, machine->image);
    if (machine->plan.object)
        link_plan_free(&machine->plan);
    free(machine->first_data);
    free(machine->import_address);
    machine->plan = (LinkPlan){0};
    machine->image = (Range){0};
    machine->first_data = NULL;
    machine->import_address = NULL;
    machine->imports.count = 0;
}

void machine_close(Machine *machine)
{
    if (!machine)
        return;
    unload(machine);
    if (machine->cpu)
        machine->cpu->close(machine->cpu);
    if (machine->reserved.size)
        munmap(machine_pointer(machine->reserved.start), machine->reserved.size);
    VEC_FREE(&machine->imports);
    free(machine);
}

static bool plan_image(Machine *machine, const Object *object, Diagnostic *error)
{
    LinkPlan plan;
    if (!link_plan(&plan, object, machine->page_size, error))
        return false;
    if (plan.align > machine->page_size) {
        uint64_t align = plan.align;
        link_plan_free(&plan);
        if (!link_plan(&plan, object, align, error))
            return false;
    }
    machine->plan = plan;
    if (plan.segments[SEGMENT_DATA].offset > machine->map.code.size || plan.align > GAP_SIZE)
        return diagnose(error, 0, 0, "code and constants take more than %" PRIu64 " MB",
                        machine->map.code.size >> 20);
    return true;
}

void machine_use_process_symbols(Machine *machine)
{
    machine->process_symbols = true;
}

static uint64_t process_symbol(const char *name)
{
    /* The C library has this one in its static part alone. */
    if (strcmp(name, "atexit") == 0)
        return (uintptr_t)atexit;
    return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

static bool place_imports(Machine *machine, Diagnostic *error)
{
    const Object *object = machine->plan.object;
    machine->import_address = heap_alloc(object->symbols.count * sizeof(uint64_t));
    machine->heap_start = machine->map.data.start + machine->plan.segments[SEGMENT_DATA].size;
    VEC_PUSH(&machine->imports, 0);
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++) {
        const ObjectSymbol *symbol = &object->symbols.items[id];
        if (symbol->section != SECTION_UNDEFINED)
            continue;
        if (machine->process_symbols) {
            machine->import_address[id] = process_symbol(symbol->name);
            if (machine->import_address[id] || symbol->binding == BINDING_WEAK)
                continue;
            if (!symbol->is_function)
                return diagnose(error, 0, 0, "@%s is not defined", symbol->name);
        }
        if (symbol->is_function) {
            machine->import_address[id] =
                machine->map.stubs.start + machine->imports.count * STUB_SIZE;
            VEC_PUSH(&machine->imports, id);
        } else {
            machine->import_address[id] = align_up(machine->heap_start, MAX(symbol->align, 64));
            machine->heap_start =
                machine->import_address[id] + MAX(symbol->size, IMPORTED_VARIABLE_SIZE);
        }
        if (machine->imports.count >= STUB_COUNT ||
            !range_holds(machine->map.data, machine->heap_start))
            return diagnose(error, 0, 0, "too many or too large imported symbols");
    }
    return true;
}

static bool resolve_import(void *context, const ObjectSymbol *symbol, uint64_t *address)
{
    const Machine *machine = context;
    *address = machine->import_address[symbol - machine->plan.object->symbols.items];
    return true;
}

bool machine_load(Machine *machine, const Object *object, Diagnostic *error)
{
    unload(machine);
    if (!plan_image(machine, object, error) || !place_imports(machine, error))
        return false;
    const Segment *segments = machine->plan.segments;
    uint64_t size = segments[SEGMENT_DATA].offset;
    Range image = {machine->map.data.start - size, size};
    zero_memory(machine, image.start, image.size);
    machine->first_data = heap_alloc(segments[SEGMENT_DATA].filled + 1);
    uint8_t *const memory[SEGMENT_COUNT] = {
        machine_pointer(image.start + segments[SEGMENT_CODE].offset),
        machine_pointer(image.start + segments[SEGMENT_CONSTANTS].offset), machine->first_data};
    if (!link_write(&machine->plan, image.start, (Resolver){resolve_import, machine}, memory,
                    error))
        return false;
    machine->image = image;
    machine->cpu->load(machine->cpu, image, &machine->plan);
    machine_reset(machine);
    return true;
}

void machine_reset(Machine *machine)
{
    uint64_t data = machine->map.data.start;
    uint64_t filled = machine->plan.segments[SEGMENT_DATA].filled;
    if (machine->heap_next > machine->heap_start + LARGE_BLOCK)
        zero_memory(machine, machine->heap_start, machine->heap_next - machine->heap_start);
    machine->heap_next = machine->heap_start;
    if (filled)
        memcpy(machine_pointer(data), machine->first_data, filled);
    zero_memory(machine, data + filled, machine->heap_start - data - filled);
    /* Code that reads a slot before writing it must not find the last run's right answer there. */
    memset(machine_pointer(machine->stack_top - STALE_STACK_BYTES), (uint8_t)JUNK,
           STALE_STACK_BYTES);
}

uint64_t machine_address(const Machine *machine, ObjectSymbolId id)
{
    if (machine->plan.object->symbols.items[id].section == SECTION_UNDEFINED)
        return machine->import_address[id];
    return machine->image.start + link_offset(&machine->plan, id);
}

/* Calls */

void machine_set_fuel(Machine *machine, uint64_t fuel)
{
    machine->cpu->fuel = fuel;
}

static uint64_t read_stack(const Machine *machine, uint64_t address)
{
    uint64_t word = JUNK;
    if (machine_accessible(machine, address, false) >= sizeof word)
        memcpy(&word, machine_pointer(address), sizeof word);
    return word;
}

static bool is_announced(const HostCall *call, uint32_t float_register)
{
    uint8_t count = (uint8_t)call->registers->integers[X86_RAX];
    return !call->floats_are_variadic || call->machine->convention != &system_v ||
           (float_register < count && count <= ARGUMENT_REGISTERS);
}

uint64_t host_call_argument(HostCall *call, bool is_float)
{
    if (is_float && call->floats_taken < ARGUMENT_REGISTERS) {
        uint32_t taken = call->floats_taken++;
        return is_announced(call, taken) ? call->registers->floats[taken] : JUNK;
    }
    if (!is_float && call->integers_taken < call->machine->convention->integer_arguments)
        return call->registers->integers[call->integers_taken++];
    call->stack += sizeof(uint64_t);
    return read_stack(call->machine, call->stack - sizeof(uint64_t));
}

static void clobber_arguments(Registers *registers)
{
    for (uint32_t i = 0; i < ARGUMENT_REGISTERS; i++)
        registers->integers[i] = registers->floats[i] = JUNK;
}

static Registers registers_for_call(const Machine *machine, uint64_t address, const Word *arguments,
                                    uint32_t count)
{
    const Convention *convention = machine->convention;
    Registers registers = {.pc = address, .link = machine->map.stubs.start};
    clobber_arguments(&registers);
    for (uint32_t i = 0; i < MAX_PRESERVED; i++)
        registers.preserved[i] = JUNK + hash_mix(0, i + 1) % (1 << 20) * 2;

    registers.sp = (machine->stack_top - count * sizeof(uint64_t)) & ~UINT64_C(15);
    uint64_t *stack = machine_pointer(registers.sp);
    uint32_t integers = 0, floats = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (arguments[i].is_float && floats < ARGUMENT_REGISTERS)
            registers.floats[floats++] = arguments[i].bits;
        else if (!arguments[i].is_float && integers < convention->integer_arguments)
            registers.integers[integers++] = arguments[i].bits;
        else
            *stack++ = arguments[i].bits;
    }
    if (convention->return_address_size) {
        registers.sp -= convention->return_address_size;
        *(uint64_t *)machine_pointer(registers.sp) = registers.link;
        registers.integers[X86_RAX] = floats;
    }
    return registers;
}

PRINTF_LIKE(4, 5)
static MachineResult ended(const Machine *machine, MachineEnd end, uint64_t pc, const char *format,
                           ...)
{
    MachineResult result = {.end = end};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.reason, sizeof result.reason, format, arguments);
    va_end(arguments);
    uint64_t offset = pc - machine->image.start;
    ObjectSymbolId id =
        range_holds(machine->image, pc) ? link_symbol_at(&machine->plan, offset) : 0;
    size_t length = strlen(result.reason);
    if (id)
        snprintf(result.reason + length, sizeof result.reason - length, " in @%s+0x%" PRIx64,
                 machine->plan.object->symbols.items[id].name,
                 offset - link_offset(&machine->plan, id));
    return result;
}

static MachineResult stopped(const Machine *machine, Stop stop, uint64_t pc)
{
    Range guard = {machine->map.stack.start - GAP_SIZE, GAP_SIZE};
    switch (stop.kind) {
    case STOP_TRAP: return ended(machine, MACHINE_TRAPPED, pc, "trap");
    case STOP_ARITHMETIC: return ended(machine, MACHINE_DIVISION_ERROR, pc, "division error");
    case STOP_OUT_OF_FUEL: return ended(machine, MACHINE_OUT_OF_FUEL, 0, "does not finish");
    case STOP_MISALIGNED_STACK:
        return ended(machine, MACHINE_BROKE_CONVENTION, pc, "misaligned stack at a call");
    case STOP_AT_STUB: return ended(machine, MACHINE_FAULTED, 0, "jump to a wild address");
    case STOP_BAD_ACCESS: break;
    }
    if (!range_holds(guard, stop.address))
        return ended(machine, MACHINE_FAULTED, pc, "bad access at 0x%" PRIx64, stop.address);
    zero_memory(machine, machine->map.stack.start, machine->map.stack.size);
    return ended(machine, MACHINE_STACK_OVERFLOW, pc, "stack overflow");
}

static MachineResult returned(const Machine *machine, const Registers *entry, const Registers *exit)
{
    const Convention *convention = machine->convention;
    if (exit->sp != entry->sp + convention->return_address_size)
        return ended(machine, MACHINE_BROKE_CONVENTION, entry->pc, "stack pointer not restored");
    for (uint32_t i = 0; i < convention->preserved_count; i++)
        if (exit->preserved[i] != entry->preserved[i])
            return ended(machine, MACHINE_BROKE_CONVENTION, entry->pc, "%s not preserved",
                         convention->preserved[i]);
    return (MachineResult){MACHINE_RETURNED, exit->integers[convention->integer_result],
                           exit->floats[0]};
}

/* Lets the host answer, and sets `registers` to return to the caller. */
static bool call_host(Machine *machine, Host host, ObjectSymbolId symbol, Registers *registers)
{
    const Convention *convention = machine->convention;
    HostCall call = {.symbol = symbol,
                     .name = machine->plan.object->symbols.items[symbol].name,
                     .result = JUNK,
                     .machine = machine,
                     .registers = registers,
                     .stack = registers->sp + convention->return_address_size};
    uint64_t outer_top = machine->stack_top;
    machine->stack_top = registers->sp - STACK_HEADROOM;
    bool go_on = host.call && host.call(host.context, &call);
    machine->stack_top = outer_top;

    registers->pc =
        convention->return_address_size ? read_stack(machine, registers->sp) : registers->link;
    registers->sp += convention->return_address_size;
    clobber_arguments(registers);
    registers->integers[convention->integer_result] = registers->floats[0] = call.result;
    return go_on;
}

MachineResult machine_call(Machine *machine, uint64_t address, const Word *arguments,
                           uint32_t count, Host host)
{
    Cpu *cpu = machine->cpu;
    if (machine->stack_top < machine->map.stack.start + LARGE_BLOCK)
        return ended(machine, MACHINE_STACK_OVERFLOW, address, "stack overflow");
    const Registers entry = registers_for_call(machine, address, arguments, count);
    Registers registers = entry;
    for (;;) {
        Stop stop = cpu->resume(cpu, &registers);
        uint64_t stub = (registers.pc - machine->map.stubs.start) / STUB_SIZE;
        if (stop.kind != STOP_AT_STUB || stub >= machine->imports.count)
            return stopped(machine, stop, registers.pc);
        if (stub == 0)
            return returned(machine, &entry, &registers);
        if (registers.sp % 16 != machine->convention->return_address_size ||
            !range_holds(machine->map.stack, registers.sp))
            return stopped(machine, (Stop){STOP_MISALIGNED_STACK}, 0);
        if (cpu->fuel < HOST_CALL_FUEL)
            return stopped(machine, (Stop){STOP_OUT_OF_FUEL}, 0);
        if (cpu->fuel != UNLIMITED_FUEL)
            cpu->fuel -= HOST_CALL_FUEL;
        if (!call_host(machine, host, machine->imports.items[stub], &registers))
            return (MachineResult){MACHINE_STOPPED};
    }
}
