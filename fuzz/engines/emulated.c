/* A processor emulated by Unicorn, over the machine's memory.
 *
 * One block hook does what Unicorn cannot do cheaply or at all: it counts fuel, stops at stubs, and
 * checks the stack's alignment where a function starts. Three defects of Unicorn 2.0 shape the
 * rest. Rewritten code runs stale unless its translations are removed. The buffer of translations
 * only grows, and crashes when full, so the engine is replaced now and then. An exception leaves
 * state behind that hides the next one, so every run starts from a saved context.
 *
 * That buffer takes 1 GiB of address space. Where there is no room for two, the processors of a
 * thread take turns to have an engine. */
#include "fuzz/engines/cpu.h"
#include "fuzz/engines/unicorn.h"

#include <string.h>
#include <sys/mman.h>

enum { LOADS_PER_ENGINE = 2000, CODE_BYTES_PER_ENGINE = 1 << 21, ENGINE_BYTES = 1056 << 20 };
enum { MAX_MOVED = 2 * MAX_REGISTERS, X86_DIVIDE_ERROR = 0, A64_UNDEFINED = 1 };

typedef struct EmulatedCpu {
    Cpu cpu;
    Architecture architecture;
    MemoryMap map;
    Unicorn uc;
    uc_engine *engine;
    uc_context *clean;
    uint32_t loads;
    uint64_t code_bytes;

    Range code;
    uint8_t *starts_function; /* for each byte of `code` */

    /* Unicorn's number for each field of `registers`, and where the field is. */
    Registers registers;
    int numbers[MAX_MOVED];
    void *fields[MAX_MOVED];
    int moved;

    Stop stop;
    uint64_t block; /* the last one entered */
} EmulatedCpu;

static bool is_x86(const EmulatedCpu *e)
{
    return e->architecture == ARCH_X86_64;
}

static void stop_with(EmulatedCpu *e, StopKind kind)
{
    e->stop.kind = kind;
    e->uc.emu_stop(e->engine);
}

static bool stack_is_aligned_for_entry(const EmulatedCpu *e)
{
    uint64_t sp;
    e->uc.reg_read(e->engine, is_x86(e) ? (int)UC_X86_REG_RSP : (int)UC_ARM64_REG_SP, &sp);
    return sp % 16 == (is_x86(e) ? 8 : 0);
}

static void on_block(uc_engine *engine, uint64_t address, uint32_t size, void *context)
{
    (void)engine;
    (void)size;
    EmulatedCpu *e = context;
    e->block = address;
    if (UNLIKELY(!range_holds(e->code, address))) {
        e->stop.address = address;
        stop_with(e, range_holds(e->map.stubs, address) ? STOP_AT_STUB : STOP_BAD_ACCESS);
    } else if (UNLIKELY(e->starts_function[address - e->code.start]) &&
               !stack_is_aligned_for_entry(e)) {
        stop_with(e, STOP_MISALIGNED_STACK);
    } else if (UNLIKELY(e->cpu.fuel == 0)) {
        stop_with(e, STOP_OUT_OF_FUEL);
    } else {
        e->cpu.fuel--;
    }
}

static void on_exception(uc_engine *engine, uint32_t vector, void *context)
{
    (void)engine;
    EmulatedCpu *e = context;
    if (is_x86(e))
        stop_with(e, vector == X86_DIVIDE_ERROR ? STOP_ARITHMETIC : STOP_TRAP);
    else
        stop_with(e, vector == A64_UNDEFINED ? STOP_UNKNOWN_INSTRUCTION : STOP_TRAP);
}

static bool on_bad_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *context)
{
    (void)engine;
    (void)type;
    (void)size;
    (void)value;
    ((EmulatedCpu *)context)->stop = (Stop){STOP_BAD_ACCESS, address};
    return false;
}

static void move_register(EmulatedCpu *e, int number, uint64_t *field)
{
    e->numbers[e->moved] = number;
    e->fields[e->moved++] = field;
}

static void list_x86_registers(EmulatedCpu *e)
{
    static const int first[] = {UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX,
                                UC_X86_REG_RSP, UC_X86_REG_RBP, UC_X86_REG_RSI, UC_X86_REG_RDI};
    for (int i = 0; i < 16; i++) {
        move_register(e, i < 8 ? first[i] : UC_X86_REG_R8 + i - 8, &e->registers.integers[i]);
        move_register(e, UC_X86_REG_XMM0 + i, e->registers.vectors[i]);
    }
}

static void list_aarch64_registers(EmulatedCpu *e)
{
    static const int last[] = {UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_SP};
    for (int i = 0; i < MAX_REGISTERS; i++) {
        move_register(e, i < 29 ? UC_ARM64_REG_X0 + i : last[i - 29], &e->registers.integers[i]);
        move_register(e, UC_ARM64_REG_Q0 + i, e->registers.vectors[i]);
    }
}

static uc_err map_range(const EmulatedCpu *e, Range range, uint32_t protection)
{
    return e->uc.mem_map_ptr(e->engine, range.start, range.size, protection,
                             machine_pointer(range.start));
}

static uc_err add_hook(EmulatedCpu *e, int type, void (*function)(void))
{
    void *callback;
    memcpy(&callback, &function, sizeof callback);
    uc_hook hook;
    return e->uc.hook_add(e->engine, &hook, type, callback, e, UINT64_C(1), UINT64_C(0));
}

/* Unicorn ends the process if it cannot map its buffer of translations. */
static bool has_room_for_engine(void)
{
    void *room =
        mmap(NULL, ENGINE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, ENGINE_BYTES) == 0;
}

static uc_err start_engine(EmulatedCpu *e)
{
    uc_err error = is_x86(e) ? e->uc.open(UC_ARCH_X86, UC_MODE_64, &e->engine)
                             : e->uc.open(UC_ARCH_ARM64, UC_MODE_ARM, &e->engine);
    /* The default processors lack SSE4, and AArch64's half floats, dot products and atomics. */
    if (!error)
        error = e->uc.ctl(e->engine, UC_CTL_WRITE(UC_CTL_CPU_MODEL, 1),
                          is_x86(e) ? (int)UC_CPU_X86_HASWELL : (int)UC_CPU_ARM64_MAX);
    error = error ? error : map_range(e, e->map.stubs, UC_PROT_READ | UC_PROT_EXEC);
    error = error ? error : map_range(e, e->map.code, UC_PROT_READ | UC_PROT_EXEC);
    error = error ? error : map_range(e, e->map.data, UC_PROT_READ | UC_PROT_WRITE);
    error = error ? error : map_range(e, e->map.heap, UC_PROT_READ | UC_PROT_WRITE);
    error = error ? error : map_range(e, e->map.stack, UC_PROT_READ | UC_PROT_WRITE);
    error = error ? error : add_hook(e, UC_HOOK_BLOCK, (void (*)(void))on_block);
    error = error ? error : add_hook(e, UC_HOOK_INTR, (void (*)(void))on_exception);
    error = error ? error : add_hook(e, UC_HOOK_MEM_INVALID, (void (*)(void))on_bad_access);
    error = error ? error : e->uc.context_alloc(e->engine, &e->clean);
    if (error)
        return error;
    return e->uc.context_save(e->engine, e->clean);
}

static void stop_engine(EmulatedCpu *e)
{
    if (e->clean)
        e->uc.context_free(e->clean);
    if (e->engine)
        e->uc.close(e->engine);
    e->clean = NULL;
    e->engine = NULL;
    e->loads = 0;
    e->code_bytes = 0;
}

static _Thread_local EmulatedCpu *last_started;

static uc_err start_in_turn(EmulatedCpu *e)
{
    if (last_started && !has_room_for_engine())
        stop_engine(last_started);
    last_started = e;
    return has_room_for_engine() ? start_engine(e) : UC_ERR_NOMEM;
}

static void emulated_unload(Cpu *cpu, Range image)
{
    (void)image;
    EmulatedCpu *e = (EmulatedCpu *)cpu;
    if (e->loads >= LOADS_PER_ENGINE || e->code_bytes >= CODE_BYTES_PER_ENGINE) {
        stop_engine(e);
    } else if (e->engine && e->code.size) {
        e->uc.ctl(e->engine, UC_CTL_WRITE(UC_CTL_TB_REMOVE_CACHE, 2), e->code.start,
                  range_end(e->code));
    }
}

static void emulated_load(Cpu *cpu, Range image, const LinkPlan *plan)
{
    EmulatedCpu *e = (EmulatedCpu *)cpu;
    e->code = (Range){image.start, plan->segments[SEGMENT_CODE].filled};
    e->loads++;
    e->code_bytes += e->code.size;
    free(e->starts_function);
    e->starts_function = heap_alloc(e->code.size + 1);
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < plan->object->symbols.count; id++) {
        const ObjectSymbol *symbol = &plan->object->symbols.items[id];
        if (symbol->is_function && symbol->section != SECTION_UNDEFINED)
            e->starts_function[MIN(link_offset(plan, id), e->code.size)] = true;
    }
}

static Stop emulated_resume(Cpu *cpu, Registers *registers)
{
    EmulatedCpu *e = (EmulatedCpu *)cpu;
    if (!e->engine && start_in_turn(e) != UC_ERR_OK)
        internal_error("out of memory starting Unicorn");
    e->registers = *registers;
    e->uc.context_restore(e->engine, e->clean);
    e->uc.reg_write_batch(e->engine, e->numbers, e->fields, e->moved);

    /* The hooks say why it stopped, except after an invalid instruction. */
    e->stop = (Stop){STOP_UNKNOWN_INSTRUCTION};
    e->block = registers->pc;
    e->uc.emu_start(e->engine, registers->pc, range_end(e->map.stubs) - STUB_SIZE, 0, 0);

    if (e->stop.kind == STOP_AT_STUB) {
        e->uc.reg_read_batch(e->engine, e->numbers, e->fields, e->moved);
        *registers = e->registers;
    }
    registers->pc = e->block;
    if (e->stop.kind == STOP_UNKNOWN_INSTRUCTION)
        e->uc.reg_read(e->engine, is_x86(e) ? (int)UC_X86_REG_RIP : (int)UC_ARM64_REG_PC,
                       &registers->pc);
    return e->stop;
}

static void emulated_close(Cpu *cpu)
{
    EmulatedCpu *e = (EmulatedCpu *)cpu;
    stop_engine(e);
    if (last_started == e)
        last_started = NULL;
    free(e->starts_function);
    free(e);
}

Cpu *emulated_cpu_open(Architecture architecture, const MemoryMap *map, Diagnostic *error)
{
    Unicorn uc;
    if (!unicorn_load(&uc, error))
        return NULL;
    EmulatedCpu *e = heap_alloc(sizeof *e);
    e->uc = uc;
    e->cpu = (Cpu){UNLIMITED_FUEL, emulated_unload, emulated_load, emulated_resume, emulated_close};
    e->architecture = architecture;
    e->map = *map;
    if (is_x86(e)) {
        list_x86_registers(e);
        /* A stub is translated, though never run. int3 ends its block, as zeros do on AArch64. */
        memset(machine_pointer(map->stubs.start), 0xcc, map->stubs.size);
    } else {
        list_aarch64_registers(e);
    }
    uc_err failure = start_in_turn(e);
    if (!failure)
        return &e->cpu;
    emulated_close(&e->cpu);
    diagnose(error, 0, 0, "Unicorn cannot start: %s",
             failure == UC_ERR_NOMEM
                 ? "it needs 1 GiB of address space; raise `ulimit -v` to 2000000"
                 : uc.strerror(failure));
    return NULL;
}
