/* A module's life, its error, and what is done to it as a whole short of compiling. */
#include "optimizer/api/module.h"

#include "optimizer/api/builder.h"
#include "optimizer/backend/backend.h"
#include "optimizer/ir/clone.h"
#include "optimizer/ir/text/print.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/passes/pipeline.h"

bool api_fail(AssayModule *module, const char *format, ...)
{
    if (module->error.length)
        return false;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&module->error, format, arguments);
    va_end(arguments);
    return false;
}

bool api_fail_with(AssayModule *module, const Diagnostic *error)
{
    if (!error->line)
        return api_fail(module, "%s", error->message);
    return api_fail(module, "%u:%u: %s", error->line, MAX(error->column, 1), error->message);
}

bool api_is_complete(AssayModule *module, const char *caller)
{
    for (uint32_t i = 0; i < module->builders.count; i++) {
        const AssayBuilder *b = module->builders.items[i];
        if (!b->finished)
            return api_fail(module, "%s: @%s is unfinished; call assay_finish", caller, b->name);
    }
    return !module->error.length;
}

static AssayModule *wrap(Module *ir)
{
    AssayModule *module = heap_alloc(sizeof *module);
    module->ir = ir;
    module->tools = ASSAY_UNWINDER | ASSAY_GDB;
    return module;
}

AssayModule *assay_module_new(void)
{
    return wrap(module_new());
}

AssayModule *assay_module_parse(const char *text, size_t length)
{
    Diagnostic error;
    Module *ir = read_module_to_compile(text, length, &error);
    AssayModule *module = wrap(ir ? ir : module_new());
    if (!ir)
        api_fail_with(module, &error);
    return module;
}

void assay_module_free(AssayModule *module)
{
    if (!module)
        return;
    for (uint32_t i = 0; i < module->builders.count; i++)
        arena_free(&module->builders.items[i]->arena);
    text_free(&module->error);
    module_free(module->ir);
    module_free(module->unoptimized);
    arena_free(&module->arena);
    free(module);
}

const char *assay_error(const AssayModule *module)
{
    return module->error.bytes;
}

bool assay_optimize(AssayModule *module, unsigned level)
{
    if (level > MAX_LEVEL)
        return api_fail(module, "%s: level %u is not 0, 1 or 2", __func__, level);
    if (!api_is_complete(module, __func__))
        return false;
    if (binding_mark_declarations(module) && level && !module->unoptimized) {
        module->unoptimized = module_clone(module->ir);
        module->grew_since_optimized = false;
    }
    module->level = MAX(module->level, level);
    PipelineOptions options = {.level = level, .has_avx2 = backend_host_features() & CPU_X86_AVX2};
    return pipeline_run(module->ir, &options, NULL);
}

char *assay_print(AssayModule *module)
{
    if (!api_is_complete(module, __func__))
        return NULL;
    Text text = {0};
    print_module(&text, module->ir);
    return text.bytes ? text.bytes : heap_alloc(1);
}
