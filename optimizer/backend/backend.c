/* The driver: takes each function through the stages, reusing two arenas. */
#include "optimizer/backend/backend.h"

#include "optimizer/backend/allocate/allocation.h"
#include "optimizer/backend/debug_info.h"
#include "optimizer/backend/emit.h"
#include "optimizer/backend/select.h"
#include "optimizer/backend/small_objects.h"
#include "optimizer/ir/exceptions.h"

typedef struct Compiler {
    const Target *target;
    const BackendOptions *options;
    Object *object;
    Requests requests; /* the module's */
    DebugInfo debug;
    Diagnostic *error;
    Arena arena;   /* for one function */
    Arena scratch; /* for one stage */
} Compiler;

CpuFeatures backend_host_features(void)
{
    CpuFeatures features = 0;
#if defined(__x86_64__)
    /* The compiler's run-time library has asked once already; cpuid is slow in a guest. */
    if (__builtin_cpu_supports("popcnt"))
        features |= CPU_X86_POPCNT;
    /* Every processor with BMI2 has lzcnt. */
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        features |= CPU_X86_BMI;
    if (__builtin_cpu_supports("avx2"))
        features |= CPU_X86_AVX2;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        features |= CPU_X86_FMA;
#endif
    return features;
}

static const Target *target_for(Architecture architecture)
{
    switch (architecture) {
    case ARCH_X86_64: return &target_x86_64;
    case ARCH_AARCH64: return &target_aarch64;
    default: return NULL;
    }
}

static bool lower_to_mir(Compiler *c, Func *source, MirFunc *mir)
{
    LegalTarget legal = c->target->legal;
    BackendOptions options = *c->options;
    legal.features = options.features = mir->requests.features;
    legal.thread_locals = options.for_file;
    Func *f = c->options->consumes_bodies ? source : func_clone(source);
    if (options.level)
        promote_small_objects(f, &c->scratch);
    if (options.level && c->target->rewrite_before_legalizing)
        c->target->rewrite_before_legalizing(f);
    bool lowered = legalize(f, &legal, c->error);
    if (lowered) {
        mir->guard_slot = protect_stack(f, &mir->requests);
        prepare_function(f, c->target, &options, &mir->requests);
        mir->doubled.arena = mir->arena;
        if (options.level && (options.features & CPU_X86_AVX2) && c->target->double_vectors)
            c->target->double_vectors(f, &mir->doubled, &c->scratch);
        func_freeze(f);
        lowered = select_function(mir, f, c->target, &options, c->object, &c->scratch, c->error);
    }
    if (f == source)
        func_symbol(f)->body = func_new(f->module, f->symbol);
    func_free(f);
    arena_reset(&c->scratch);
    return lowered;
}

static bool check_control(const Compiler *c, const Func *f)
{
    const char *rigid = func_rigid_control(f);
    return !rigid ||
           diagnose(c->error, 0, 0, "@%.100s is unsupported: %s", func_symbol(f)->name, rigid);
}

static bool compile_function(Compiler *c, const Module *m, SymbolId id)
{
    Func *f = module_symbol(m, id)->body;
    arena_reset(&c->arena);
    MirFunc mir = {.arena = &c->arena, .name = func_symbol(f)->name, .requests = c->requests};
    if (!check_control(c, f) || !requests_of_function(&mir.requests, f, c->options, c->error) ||
        !lower_to_mir(c, f, &mir))
        return false;
    /* One seed for all functions: a symbol's id or name would not survive saving and reducing. */
    const Allocation *allocation =
        allocate_registers(&mir, c->target, c->options->stress_seed, &c->scratch);
    arena_reset(&c->scratch);
    if (c->options->check && !check_allocation(&mir, c->target, allocation, c->error))
        return false;
    ObjectSymbolId symbol = object_symbol(c->object, m, id);
    if (!emit_function(&mir, allocation, c->target, c->options, c->object, symbol,
                       object_code_section(c->object, m, id), c->error))
        return false;
    if (c->options->source_map)
        debug_info_add_function(&c->debug, symbol, module_symbol(m, id)->line, &mir);
    return true;
}

static bool compile_functions(Compiler *c, Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->body && symbol_is_emitted(m, id) && !compile_function(c, m, id)) {
            c->error->line = c->error->line ? c->error->line : symbol->line;
            return false;
        }
    }
    return true;
}

static bool compile_module(Compiler *c, Module *m)
{
    const BackendOptions *options = c->options;
    Object *object = c->object;
    object->for_file = options->for_file;
    object->function_sections = options->function_sections;
    object->data_sections = options->data_sections;
    object_note_retained(object, m);
    if (options->source_map)
        c->debug = debug_info_start(object, options->source_map);
    if (!requests_of_module(&c->requests, m, options, object, c->error) ||
        !compile_functions(c, m) || !object_add_data(object, m, c->error))
        return false;
    if (options->source_map)
        debug_info_finish(&c->debug);
    if (!options->for_file)
        unwind_terminate(object);
    else if (object->protections)
        object_note_protections(object);
    return object->sections.count <= MAX_SECTIONS ||
           diagnose(c->error, 0, 0, "the object would have more than %d sections", MAX_SECTIONS);
}

Object *backend_compile(Module *m, const BackendOptions *options, Diagnostic *error)
{
    Compiler c = {target_for(options->architecture), options, .error = error};
    if (!c.target) {
        diagnose(error, 0, 0, "there is no back end for this architecture");
        return NULL;
    }
    c.object = object_new(options->architecture);
    bool compiled = compile_module(&c, m);
    arena_free(&c.arena);
    arena_free(&c.scratch);
    if (compiled)
        return c.object;
    object_free(c.object);
    return NULL;
}
