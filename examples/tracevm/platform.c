/* Memory and machine code in this process. Nothing is collected while a script runs. */
#include "tracevm.h"

#include <stdlib.h>

typedef struct Allocation {
    struct Allocation *older;
    max_align_t bytes[];
} Allocation;

void *platform_allocate(Vm *vm, size_t size)
{
    Allocation *allocation = calloc(1, sizeof *allocation + size);
    if (!allocation) {
        fputs("tracevm: out of memory\n", stderr);
        exit(1);
    }
    allocation->older = vm->platform;
    vm->platform = allocation;
    return allocation->bytes;
}

void platform_compile(__attribute__((unused)) Vm *vm, Statement *loop, AssayModule *module)
{
    assay_code_free(loop->code);
    loop->code = assay_compile(module);
    loop->trace = loop->code ? (AssayTraceFunction)assay_function(loop->code, "trace") : NULL;
}

uint32_t platform_enter(Vm *vm, const Statement *loop)
{
    return loop->trace(vm->slots, vm);
}

void platform_release(Vm *vm)
{
    for (uint32_t i = 0; i < vm->statement_count; i++)
        assay_code_free(vm->statements[i].code);
    for (Allocation *next = vm->platform, *older; next; next = older) {
        older = next->older;
        free(next);
    }
}
