/* Compiles a module, and links the code into this process. */
#include "optimizer/api/module.h"
#include "optimizer/backend/backend.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/backend/elf.h"
#include "optimizer/backend/legalize/legalize.h"

#include <dlfcn.h>
#include <string.h>

struct AssayCode {
    Object *object;
    CodeMemory memory;
};

static void bind(AssayModule *module, const char *name, uintptr_t address)
{
    Arena *arena = &module->ir->arena;
    ARENA_PUSH(arena, &module->bound,
               (BoundName){arena_string(arena, name, strlen(name)), address});
}

void assay_bind(AssayModule *module, const char *name, AssayFunction function)
{
    bind(module, name, (uintptr_t)function);
}

void assay_bind_data(AssayModule *module, const char *name, const void *data)
{
    bind(module, name, (uintptr_t)data);
}

void assay_on_side_exit(AssayModule *module, AssaySideExit handler)
{
    bind(module, SIDE_EXIT_SYMBOL, (uintptr_t)handler);
}

static bool resolve(void *context, const ObjectSymbol *symbol, uint64_t *address)
{
    AssayModule *module = context;
    for (uint32_t i = module->bound.count; i-- > 0;) {
        if (strcmp(module->bound.items[i].name, symbol->name) == 0) {
            *address = module->bound.items[i].address;
            return true;
        }
    }
    if (strcmp(symbol->name, SIDE_EXIT_SYMBOL) == 0)
        return api_fail(module, "assay_compile: there are guards; call assay_on_side_exit first");
    *address = (uintptr_t)dlsym(RTLD_DEFAULT, symbol->name);
    return *address != 0;
}

static Object *compile(AssayModule *module, BackendOptions options, const char *caller)
{
    if (!api_is_complete(module, caller))
        return NULL;
    options.level = 2;
    Diagnostic error;
    Object *object = backend_compile(module->ir, &options, &error);
    if (!object)
        api_fail_with(module, &error);
    return object;
}

static void run_initializers(const AssayCode *code, SectionKind kind)
{
    IdList functions = {0};
    link_initializers(code->object, kind, &functions);
    for (uint32_t i = 0; i < functions.count; i++)
        ((AssayFunction)code_memory_address(&code->memory, functions.items[i]))();
    VEC_FREE(&functions);
}

AssayCode *assay_compile(AssayModule *module)
{
    BackendOptions host = {.architecture = HOST_ARCHITECTURE, .features = backend_host_features()};
    AssayCode code = {.object = compile(module, host, __func__)};
    if (!code.object)
        return NULL;
    Diagnostic error;
    if (!code_memory_load(&code.memory, code.object, (Resolver){resolve, module}, &error)) {
        api_fail_with(module, &error);
        object_free(code.object);
        return NULL;
    }
    run_initializers(&code, SECTION_CONSTRUCTORS);
    return heap_copy(&code, sizeof code);
}

static void *find(const AssayCode *code, const char *name, bool is_function)
{
    ObjectSymbolId id = object_find(code->object, name);
    const ObjectSymbol *symbol = &code->object->symbols.items[id];
    bool found = id && symbol->section != SECTION_UNDEFINED && symbol->is_function == is_function;
    return found ? code_memory_address(&code->memory, id) : NULL;
}

AssayFunction assay_function(const AssayCode *code, const char *name)
{
    return (AssayFunction)find(code, name, true);
}

void *assay_data(const AssayCode *code, const char *name)
{
    return find(code, name, false);
}

void assay_code_free(AssayCode *code)
{
    if (!code)
        return;
    run_initializers(code, SECTION_DESTRUCTORS);
    code_memory_free(&code->memory);
    object_free(code->object);
    free(code);
}

void *assay_compile_object(AssayModule *module, AssayTarget target, size_t *size)
{
    static const Architecture architectures[] = {[ASSAY_HOST] = HOST_ARCHITECTURE,
                                                 [ASSAY_X86_64] = ARCH_X86_64,
                                                 [ASSAY_AARCH64] = ARCH_AARCH64};
    BackendOptions options = {
        .architecture = target < COUNT_OF(architectures) ? architectures[target] : ARCH_OTHER,
        .for_file = true};
    Object *object = compile(module, options, __func__);
    Text file = {0};
    if (object) {
        elf_write(&file, object);
        object_free(object);
    }
    *size = file.length;
    return file.bytes;
}
