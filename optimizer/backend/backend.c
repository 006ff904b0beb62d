/* The driver: takes each function through the stages, reusing two arenas. */
#include "optimizer/backend/backend.h"

#include "optimizer/backend/allocate/allocation.h"
#include "optimizer/backend/emit.h"
#include "optimizer/backend/select.h"
#include "optimizer/ir/exceptions.h"

typedef struct Compiler {
    const Target *target;
    const BackendOptions *options;
    Object *object;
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
    legal.features = c->options->features;
    legal.thread_locals = c->options->thread_locals;
    Func *f = c->options->consumes_bodies ? source : func_clone(source);
    bool lowered = legalize(f, &legal, c->error);
    if (lowered) {
        prepare_function(f, c->target, c->options);
        func_freeze(f);
        lowered = select_function(mir, f, c->target, c->options, c->object, &c->scratch, c->error);
    }
    if (f == source)
        func_symbol(f)->body = func_new(f->module, f->symbol);
    func_free(f);
    arena_reset(&c->scratch);
    return lowered;
}

/* Clang has written the module's own layout of a va_list into the code that reads one. */
static bool check_va_list(const Compiler *c, const Func *f)
{
    Architecture stated = module_architecture(f->module);
    if (stated == ARCH_UNSTATED || stated == c->options->architecture)
        return true;
    for (Value v = 1; v < f->insts.count; v++)
        if (value_op(f, v) == OP_VA_START || value_op(f, v) == OP_VA_COPY)
            return diagnose(c->error, inst_at(f, v)->line, 0,
                            "@%.100s is unsupported on this target: its va_list is that of %.60s",
                            func_symbol(f)->name, f->module->triple);
    return true;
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
    MirFunc mir = {.arena = &c->arena, .name = func_symbol(f)->name};
    if (!check_control(c, f) || !check_va_list(c, f) || !lower_to_mir(c, f, &mir))
        return false;
    /* One seed for all functions: a symbol's id or name would not survive saving and reducing. */
    const Allocation *allocation =
        allocate_registers(&mir, c->target, c->options->stress_seed, &c->scratch);
    arena_reset(&c->scratch);
    if (c->options->check && !check_allocation(&mir, c->target, allocation, c->error))
        return false;
    return emit_function(&mir, allocation, c->target, c->options, c->object,
                         object_symbol(c->object, m, id), c->error);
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

Object *backend_compile(Module *m, const BackendOptions *options, Diagnostic *error)
{
    Compiler c = {target_for(options->architecture), options, .error = error};
    if (!c.target) {
        diagnose(error, 0, 0, "there is no back end for this architecture");
        return NULL;
    }
    c.object = object_new(options->architecture);
    bool compiled = compile_functions(&c, m) && object_add_data(c.object, m, error);
    arena_free(&c.arena);
    arena_free(&c.scratch);
    if (compiled)
        return c.object;
    object_free(c.object);
    return NULL;
}
