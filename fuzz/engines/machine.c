/* A machine's memory, and the loading of code into it.
 *
 * Each machine reserves its address space once. An image is placed so that its first writable byte
 * falls where the data range starts, so no load changes what an emulator has mapped. Stub 0 is the
 * address that calls return to, and each imported function has one of the others. */
#include "fuzz/engines/machine_state.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/support/bits.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define CODE_SIZE MEGABYTES(256)
#define DATA_SIZE MEGABYTES(2048)
#define HEAP_SIZE MEGABYTES(2560)
#define STACK_SIZE MEGABYTES(256)
#define LEAST_STACK_SIZE MEGABYTES(80) /* above what oracle/limits.c counts on */
#define SPACE_FOR_THE_REST MEGABYTES(1800)
/* Asking for the same addresses every time makes runs repeat. No sanitizer uses these. */
#define PREFERRED_BASE UINT64_C(0x200000000000)
#define PREFERRED_SPACING (UINT64_C(1) << 36)
#define LOW_BASE MEGABYTES(256)
#define LOW_CODE_SIZE MEGABYTES(32)
#define LOW_DATA_SIZE MEGABYTES(128)
#define LOW_LIMIT MEGABYTES(2047)

enum { STALE_STACK_BYTES = 2048, IMPORTED_VARIABLE_SIZE = 4096 };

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

/* Under `ulimit -v`, leaves room for Unicorn, the other machines and the compiler. */
static uint64_t affordable(uint64_t size, uint64_t share)
{
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    uint64_t spare = limit.rlim_cur - MIN(limit.rlim_cur, SPACE_FOR_THE_REST);
    return MIN(size, align_up(spare / share + MEGABYTES(4), MEGABYTES(1)));
}

static bool reserve(Range *range, uint64_t wanted, uint64_t size)
{
    void *memory = mmap(machine_pointer(wanted), size, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *range = memory == MAP_FAILED ? (Range){0} : (Range){(uintptr_t)memory, size};
    return range->size;
}

static void release(Range *range)
{
    if (range->size)
        munmap(machine_pointer(range->start), range->size);
    *range = (Range){0};
}

static bool reserve_low(Range *range, uint64_t size)
{
    for (uint64_t start = LOW_BASE; start + size <= LOW_LIMIT; start += GAP_SIZE) {
        if (reserve(range, start, size) && range_end(*range) <= LOW_LIMIT)
            return true;
        release(range);
    }
    errno = ENOMEM;
    return false;
}

static bool reserve_image(Machine *machine, uint64_t wanted, bool low)
{
    uint64_t code = affordable(low ? LOW_CODE_SIZE : CODE_SIZE, 64);
    uint64_t data = MIN(affordable(DATA_SIZE, 24), low ? LOW_DATA_SIZE : DATA_SIZE);
    uint64_t size = code + data + 2 * GAP_SIZE;
    Range *space = &machine->image_space;
    if (!(low ? reserve_low(space, size) : reserve(space, wanted, size)))
        return false;
    MemoryMap *map = &machine->map;
    uint64_t next = space->start;
    bool opened = open_range(&map->stubs, &next, STUB_COUNT * STUB_SIZE);
    next = align_up(next + code, GAP_SIZE) - code;
    return opened && open_range(&map->code, &next, code) && open_range(&map->data, &next, data);
}

static bool reserve_memory(Machine *machine, Engine engine, bool low)
{
    uint64_t wanted = PREFERRED_BASE + (engine + (low ? ENGINE_COUNT : 0)) * PREFERRED_SPACING;
    uint64_t heap = affordable(HEAP_SIZE, 12);
    uint64_t stack = MAX(affordable(STACK_SIZE, 64), LEAST_STACK_SIZE);
    if (!reserve_image(machine, wanted, low) ||
        !reserve(&machine->run_space, wanted + PREFERRED_SPACING / 2,
                 heap + STACK_GUARD_SIZE + stack + GAP_SIZE))
        return false;
    uint64_t next = machine->run_space.start;
    bool opened = open_range(&machine->map.heap, &next, heap);
    next += STACK_GUARD_SIZE;
    return opened && open_range(&machine->map.stack, &next, stack);
}

void machine_zero(const Machine *machine, uint64_t start, uint64_t size)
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
    uint64_t end = range_end(machine->map.heap);
    uint64_t start = align > HEAP_SIZE ? end + 1 : align_up(machine->heap_next, align);
    if (start > end || size > end - start)
        return NULL;
    machine->heap_next = start + size;
    machine_zero(machine, start, size);
    return machine_pointer(start);
}

uint64_t machine_accessible(const Machine *machine, uint64_t address, bool write)
{
    const MemoryMap *map = &machine->map;
    const Range writable[] = {{map->heap.start, machine->heap_next - map->heap.start},
                              {map->data.start, machine->data_end - map->data.start},
                              map->stack};
    for (size_t i = 0; i < COUNT_OF(writable); i++)
        if (range_holds(writable[i], address))
            return range_end(writable[i]) - address;
    return !write && range_holds(machine->image, address) ? range_end(machine->image) - address : 0;
}

static Machine *open_machine(Engine engine, bool low, Diagnostic *error)
{
    CHECK(engine != ENGINE_INTERP);
    Machine *machine = heap_alloc(sizeof *machine);
    Architecture architecture = engine_target(engine).architecture;
    machine->abi = abi_of(architecture);
    machine->junk = JUNK;
    machine->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    if (!reserve_memory(machine, engine, low))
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
    machine->data_end = machine->map.data.start;
    machine->heap_next = machine->map.heap.start;
    machine->stack_top = range_end(machine->map.stack) - STACK_HEADROOM;
    return machine;
}

Machine *machine_open(Engine engine, Diagnostic *error)
{
    return open_machine(engine, false, error);
}

Machine *machine_open_low(Engine engine, Diagnostic *error)
{
    return open_machine(engine, true, error);
}

const Abi *machine_abi(const Machine *machine)
{
    return machine->abi;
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
    release(&machine->image_space);
    release(&machine->run_space);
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
    if (plan.segments[SEGMENT_DATA].size > machine->map.data.size)
        return diagnose(error, 0, 0, "variables take more than %" PRIu64 " MB",
                        machine->map.data.size >> 20);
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
    machine->data_end = machine->map.data.start + machine->plan.segments[SEGMENT_DATA].size;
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
            machine->import_address[id] = align_up(machine->data_end, MAX(symbol->align, 64));
            machine->data_end =
                machine->import_address[id] + MAX(symbol->size, IMPORTED_VARIABLE_SIZE);
        }
        if (machine->imports.count >= STUB_COUNT ||
            !range_holds(machine->map.data, machine->data_end))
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
    machine_zero(machine, image.start, image.size);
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
    uint64_t allocated = machine->heap_next - machine->map.heap.start;
    if (allocated > LARGE_BLOCK)
        machine_zero(machine, machine->map.heap.start, allocated);
    machine->heap_next = machine->map.heap.start;
    if (filled)
        memcpy(machine_pointer(data), machine->first_data, filled);
    machine_zero(machine, data + filled, machine->data_end - data - filled);
    /* Code that reads a slot before writing it must not find the last run's right answer there. */
    memset(machine_pointer(machine->stack_top - STALE_STACK_BYTES), (uint8_t)machine->junk,
           STALE_STACK_BYTES);
}

uint64_t machine_address(const Machine *machine, ObjectSymbolId id)
{
    if (machine->plan.object->symbols.items[id].section == SECTION_UNDEFINED)
        return machine->import_address[id];
    return machine->image.start + link_offset(&machine->plan, id);
}
