/* Compiles a module, and links the code into this process. */
#include "optimizer/api/announce.h"
#include "optimizer/api/module.h"
#include "optimizer/backend/backend.h"
#include "optimizer/backend/elf.h"

#include <string.h>

typedef struct Export {
    const char *name;
    void *address;
    bool is_function;
} Export;

/* A host may keep very many, so nothing of the Object stays. */
struct AssayCode {
    CodeMemory memory;
    Announcement announcement;
    Export *exports; /* sorted by name, and followed by the names */
    uint32_t export_count;
    VEC(AssayFunction) destructors; /* the last runs first */
};

void assay_announce_to(AssayModule *module, unsigned tools)
{
    if (tools & ~(unsigned)(ASSAY_UNWINDER | ASSAY_GDB | ASSAY_PERF))
        api_fail(module, "%s: %#x is no set of AssayTool", __func__, tools);
    module->tools = tools;
}

static Object *compile(AssayModule *module, Module *m, BackendOptions options)
{
    options.level = 2;
    Diagnostic error;
    Object *object = backend_compile(m, &options, &error);
    if (!object)
        api_fail_with(module, &error);
    return object;
}

static Object *compile_for_process(AssayModule *module)
{
    Module *m = binding_separate_names(module);
    Object *object = compile(
        module, m,
        (BackendOptions){.architecture = HOST_ARCHITECTURE, .features = backend_host_features()});
    if (m != module->ir)
        module_free(m);
    for (ObjectSymbolId id = 1; object && id < object->symbols.count; id++) {
        ObjectSymbol *symbol = &object->symbols.items[id];
        if (symbol->section != SECTION_UNDEFINED)
            symbol->name = binding_plain_name(symbol->name);
    }
    return object;
}

static int compare_exports(const void *a, const void *b)
{
    return strcmp(((const Export *)a)->name, ((const Export *)b)->name);
}

static void list_exports(AssayCode *code, const Object *object)
{
    size_t most = object->symbols.count - SECTION_KIND_COUNT, name_bytes = 0;
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++)
        name_bytes += strlen(object->symbols.items[id].name) + 1;
    code->exports = heap_alloc(most * sizeof(Export) + name_bytes);
    char *names = (char *)(code->exports + most);
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++) {
        const ObjectSymbol *symbol = &object->symbols.items[id];
        if (symbol->section == SECTION_UNDEFINED)
            continue;
        code->exports[code->export_count++] =
            (Export){names, code_memory_address(&code->memory, id), symbol->is_function};
        names = stpcpy(names, symbol->name) + 1;
    }
    qsort(code->exports, code->export_count, sizeof(Export), compare_exports);
}

static void start_code(AssayCode *code, const Object *object)
{
    IdList functions = {0};
    link_initializers(object, SECTION_DESTRUCTORS, &functions);
    while (functions.count)
        VEC_PUSH(&code->destructors,
                 (AssayFunction)code_memory_address(&code->memory, VEC_POP(&functions)));
    link_initializers(object, SECTION_CONSTRUCTORS, &functions);
    for (uint32_t i = 0; i < functions.count; i++)
        ((AssayFunction)code_memory_address(&code->memory, functions.items[i]))();
    VEC_FREE(&functions);
}

AssayCode *assay_compile(AssayModule *module)
{
    Object *object = api_is_complete(module, __func__) ? compile_for_process(module) : NULL;
    if (!object)
        return NULL;
    AssayCode code = {0};
    Diagnostic error;
    bool loaded =
        code_memory_load(&code.memory, object, (Resolver){binding_resolve, module}, &error);
    if (loaded) {
        list_exports(&code, object);
        code.announcement = announce(&code.memory, module->tools);
        start_code(&code, object);
        link_plan_free(&code.memory.plan);
    } else {
        api_fail_with(module, &error);
    }
    object_free(object);
    return loaded ? heap_copy(&code, sizeof code) : NULL;
}

static void *find(const AssayCode *code, const char *name, bool is_function)
{
    const Export *found = bsearch(&(Export){name}, code->exports, code->export_count,
                                  sizeof(Export), compare_exports);
    return found && found->is_function == is_function ? found->address : NULL;
}

AssayFunction assay_function(const AssayCode *code, const char *name)
{
    return (AssayFunction)find(code, name, true);
}

void *assay_data(const AssayCode *code, const char *name)
{
    return find(code, name, false);
}

AssayFunction assay_replace(AssayCode *code, const char *name, AssayFunction function)
{
    Text variable = {0};
    text_format(&variable, TARGET_PREFIX "%s", name);
    AssayFunction *target = function ? find(code, variable.bytes, false) : NULL;
    text_free(&variable);
    return target ? __atomic_exchange_n(target, function, __ATOMIC_SEQ_CST) : NULL;
}

void assay_code_free(AssayCode *code)
{
    if (!code)
        return;
    while (code->destructors.count)
        VEC_POP (&code->destructors)();
    announcement_withdraw(code->announcement);
    code_memory_free(&code->memory);
    VEC_FREE(&code->destructors);
    free(code->exports);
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
    Object *object =
        api_is_complete(module, __func__) ? compile(module, module->ir, options) : NULL;
    Text file = {0};
    if (object) {
        elf_write(&file, object);
        object_free(object);
    }
    *size = file.length;
    return file.bytes;
}
