#include "tests/unit/trace/scripts/platform.h"

#include "optimizer/api/module.h"
#include "optimizer/ir/verify.h"
#include "optimizer/trace/steps.h"

#include <string.h>

enum { HEAP_BYTES = 192 << 10, HEAP_ALIGN = 16, FUEL = 1000000 };

/* Loading takes the machine's memory back. The heap is its first block, so it keeps its address. */
static void load(Platform *platform, const Object *object)
{
    void *saved = heap_copy(platform->heap, platform->heap_used);
    CHECK(machine_load(platform->machine, object, &platform->problem));
    char *heap = machine_allocate(platform->machine, HEAP_BYTES, 1 << 16);
    CHECK(!platform->heap || heap == platform->heap);
    platform->heap = memcpy(heap, saved, platform->heap_used);
    platform->loaded = object;
    free(saved);
}

void platform_open(Platform *platform, Engine engine)
{
    *platform = (Platform){engine};
    platform->machine = machine_open(engine, &platform->problem);
    CHECK(platform->machine);
    Object *nothing = object_new(engine_target(engine).architecture);
    load(platform, nothing);
    object_free(nothing);
}

void *platform_allocate(Vm *vm, size_t size)
{
    Platform *platform = vm->platform;
    char *block = platform->heap + platform->heap_used;
    platform->heap_used += (size + HEAP_ALIGN - 1) / HEAP_ALIGN * HEAP_ALIGN;
    CHECK(platform->heap_used <= HEAP_BYTES);
    return memset(block, 0, size);
}

/* Stands in Statement.trace to say that the loop has one. */
static uint32_t elsewhere(__attribute__((unused)) Dynamic *slots,
                          __attribute__((unused)) void *host)
{
    internal_error("this trace lives in a machine");
}

void platform_compile(Vm *vm, Statement *loop, AssayModule *module)
{
    Platform *platform = vm->platform;
    CHECK(vm->statement_count <= MOST_STATEMENTS);
    BackendOptions options = engine_target(platform->engine);
    options.level = 2;
    options.check = true;
    Object **trace = &platform->traces[loop - vm->statements];
    Object *object = NULL;
    if (assay_error(module))
        diagnose(&platform->problem, 0, 0, "%s", assay_error(module));
    else if (verify_module(module->ir, &platform->problem))
        object = backend_compile(module->ir, &options, &platform->problem);
    object_free(*trace);
    *trace = object;
    platform->loaded = NULL;
    platform->compiled++;
    loop->trace = object ? elsewhere : NULL;
}

static bool serve(void *vm, HostCall *call)
{
    uint64_t in[3];
    for (size_t i = 0; i < COUNT_OF(in); i++)
        in[i] = host_call_argument(call, false);
    if (strcmp(call->name, SLOW_CALL_SYMBOL) == 0)
        operate(vm, (uint32_t)in[1], machine_pointer(in[2]));
    else
        call->result = trace_side_exit((uint32_t)in[0], machine_pointer(in[1]), (uint32_t)in[2]);
    return true;
}

uint32_t platform_enter(Vm *vm, const Statement *loop)
{
    Platform *platform = vm->platform;
    const Object *trace = platform->traces[loop - vm->statements];
    if (platform->loaded != trace)
        load(platform, trace);
    Word arguments[] = {{.bits = (uintptr_t)vm->slots}, {.bits = (uintptr_t)vm}};
    uint64_t address = machine_address(platform->machine, object_find(trace, TRACE_FUNCTION));
    machine_set_fuel(platform->machine, FUEL);
    MachineResult result =
        machine_call(platform->machine, address, arguments, 2, (Host){serve, vm});
    platform->entered++;
    if (result.end == MACHINE_RETURNED)
        return (uint32_t)result.integer;
    diagnose(&platform->problem, 0, 0, "the trace did not return: %s", result.reason);
    return vm->statement_count;
}

void platform_release(Vm *vm)
{
    Platform *platform = vm->platform;
    for (uint32_t i = 0; i < vm->statement_count; i++) {
        object_free(platform->traces[i]);
        platform->traces[i] = NULL;
    }
    platform->loaded = NULL;
    platform->heap_used = 0;
}
