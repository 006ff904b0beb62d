/* libassay's back ends, with the register allocator's checker. */
#include "fuzz/compilers/build.h"

#include "fuzz/compilers/build_flags.h"
#include "fuzz/engines/foreign_variadics.h"
#include "machine-code/elf_reader.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/backend/elf.h"

#include <string.h>

/* Of the stress seeds, one in so many takes the code through an object file. */
enum { FILE_PERIOD = 7, FILE_REMAINDER = 5 };

typedef struct OwnCode {
    Module *lowered;     /* the optimized module, with the same ids, made ready to compile */
    Module *portable;    /* the same, for a target whose va_list is another; or NULL */
    SymbolId *callables; /* by the SymbolId of an entry: see entry_prepare */
    Object *objects[ENGINE_COUNT];
} OwnCode;

static bool open_backend(Compiler *compiler, Diagnostic *error)
{
    (void)error;
    static const Engine engines[] = {ENGINE_X86_64, ENGINE_AARCH64, ENGINE_NATIVE};
    memcpy(compiler->engines, engines, sizeof engines);
    compiler->engine_count = COUNT_OF(engines);
    return true;
}

static OwnCode *lower(Build *build)
{
    OwnCode *code = heap_alloc(sizeof *code);
    Module *m = code->lowered = module_clone(build_optimized(build));
    execute_declare_unsupported(m);
    code->callables = ARENA_ARRAY(&m->arena, SymbolId, m->symbols.count);
    for (uint32_t i = 0; build->entries && i < build->entries->count; i++) {
        SymbolId entry = build->entries->items[i];
        if (module_symbol(m, entry)->body && symbol_is_emitted(m, entry))
            code->callables[entry] = entry_prepare(m, entry);
    }
    return code;
}

typedef struct Compilation {
    Module *module;
    BackendOptions options;
    Object *object;
    Diagnostic error;
} Compilation;

static void run_backend(void *argument)
{
    Compilation *c = argument;
    c->object = backend_compile(c->module, &c->options, &c->error);
}

/* As `assay compile` does, with the options of some build, and reads the file back. */
static void run_backend_for_file(void *argument)
{
    Compilation *c = argument;
    Module *m = module_clone(c->module);
    BackendOptions options = c->options;
    options.for_file = options.consumes_bodies = true;
    options.meaning_only = false;
    build_flags_draw(m, &options, options.stress_seed);
    Object *written = backend_compile(m, &options, &c->error);
    if (written) {
        Text bytes = {0};
        elf_write(&bytes, written);
        c->object = elf_read(bytes.bytes, bytes.length, &c->error, &(ElfError){0});
        if (!c->object)
            internal_error("the object file does not read back: %s", c->error.message);
        object_bind(c->object, c->module);
        text_free(&bytes);
    }
    object_free(written);
    module_free(m);
}

/* The engines have one thread and no other objects. */
static bool survives_file(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->flags & SYMBOL_THREAD_LOCAL || symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
            return false;
    }
    return true;
}

static Module *module_for(OwnCode *code, Engine engine)
{
    if (!variadics_are_foreign(code->lowered, engine))
        return code->lowered;
    if (!code->portable) {
        code->portable = module_clone(code->lowered);
        variadics_make_portable(code->portable);
    }
    return code->portable;
}

static void compile_for(Build *build, OwnCode *code, Engine engine)
{
    Compilation c = {.module = module_for(code, engine), .options = engine_target(engine)};
    c.options.level = build->configuration.backend_level;
    c.options.stress_seed = build->configuration.backend_stress;
    c.options.check = c.options.meaning_only = true;
    bool for_file =
        c.options.stress_seed % FILE_PERIOD == FILE_REMAINDER && survives_file(c.module);
    if (!build_contain(build, engine, for_file ? run_backend_for_file : run_backend, &c))
        return;
    if (c.object)
        code->objects[engine] = c.object;
    else if (strncmp(c.error.message, BACKEND_FAULT, strlen(BACKEND_FAULT)) == 0)
        build_fail(build, FAILURE_ALLOCATION, engine, c.error.message);
    else
        build->obstacles[engine] = arena_format(&code->lowered->arena, "%s", c.error.message);
}

static const Object *compile(Build *build, Engine engine)
{
    if (engine == ENGINE_NATIVE &&
        !(build->configuration.host_features && backend_host_features())) {
        Engine twin = HOST_ARCHITECTURE == ARCH_X86_64 ? ENGINE_X86_64 : ENGINE_AARCH64;
        const Object *shared = compile(build, twin);
        build->obstacles[engine] = build->obstacles[twin];
        return shared;
    }
    if (!build->backend_state)
        build->backend_state = lower(build);
    OwnCode *code = build->backend_state;
    if (!code->objects[engine] && !build->obstacles[engine])
        compile_for(build, code, engine);
    return code->objects[engine];
}

static const char *find_entry(Build *build, const char *name, Execution *execution)
{
    const OwnCode *code = build->backend_state;
    execution->module = code->lowered;
    execution->entry = module_find(code->lowered, name);
    execution->callable = code->callables[execution->entry];
    return execution->callable ? NULL : "it is not compiled, or its signature is too large";
}

static void release(Build *build)
{
    OwnCode *code = build->backend_state;
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        if (code->objects[engine])
            object_free(code->objects[engine]);
    module_free(code->lowered);
    module_free(code->portable);
    free(code);
}

const Backend own_backend = {OWN_BACKEND, open_backend, compile, find_entry, .release = release};
