/* Runs the optimizer and the back ends for the oracle, and turns whatever goes wrong inside them
 * into a Failure. */
#include "fuzz/oracle/build.h"

#include "fuzz/engines/contain.h"
#include "fuzz/engines/execute.h"
#include "optimizer/backend/code_memory.h"

#include <string.h>

/* A large module gets more time before the compiler is said to hang. */
#define SECONDS_PER_VALUE 1e-3

static void fail(Build *build, FailureKind kind, Engine engine, const char *message)
{
    build->failure.kind = kind;
    build->failure.engine = engine;
    build->failure.configuration = build->configuration;
    text_append(&build->failure.detail, message, strcspn(message, "\n"));
}

static bool run_stage(Build *build, Engine engine, void (*stage)(void *), void *argument)
{
    Containment limits = {.seconds = build->options->compile_seconds};
    EACH_SYMBOL (id, build->source) {
        const Func *f = module_symbol(build->source, id)->body;
        limits.seconds += f ? f->insts.count * SECONDS_PER_VALUE : 0;
    }
    Crash crash;
    if (contain(limits, stage, argument, &crash))
        return true;
    fail(build, crash.timed_out ? FAILURE_HANG : FAILURE_CRASH, engine, crash.message);
    return false;
}

static void optimize(void *argument)
{
    Build *build = argument;
    const Configuration *configuration = &build->configuration;
    PipelineOptions options = {.level = configuration->level,
                               .verify = true,
                               .stress_seed = configuration->pass_stress,
                               .has_step_limit = configuration->has_step_limit,
                               .step_limit = configuration->step_limit,
                               .counters = build->options->counters};
    pipeline_run(build->optimized, &options, &build->pipeline);
}

const Module *build_optimized(Build *build)
{
    if (build->failure.kind)
        return NULL;
    if (!build_has_passes(build))
        return build->source;
    if (build->optimized)
        return build->optimized;
    build->optimized = module_clone(build->source);
    if (run_stage(build, ENGINE_INTERP, optimize, build) && build->pipeline.invalid)
        fail(build, FAILURE_INVALID_IR, ENGINE_INTERP, build->pipeline.error.message);
    if (!build->failure.kind)
        return build->optimized;
    if (build->pipeline.steps)
        text_add(&build->failure.pass, pass_name(build->pipeline.last.pass));
    return NULL;
}

static void lower(Build *build, const Module *optimized)
{
    Module *m = build->lowered = module_clone(optimized);
    execute_declare_unsupported(m);
    build->callables = ARENA_ARRAY(&m->arena, SymbolId, build->source->symbols.count);
    for (uint32_t i = 0; i < build->entries->count; i++) {
        SymbolId entry = build->entries->items[i];
        if (module_symbol(m, entry)->body && symbol_is_emitted(m, entry))
            build->callables[entry] = entry_prepare(m, entry);
    }
}

typedef struct Compilation {
    Module *module;
    BackendOptions options;
    Object *object;
    Diagnostic error;
} Compilation;

static void compile(void *argument)
{
    Compilation *c = argument;
    c->object = backend_compile(c->module, &c->options, &c->error);
}

static void compile_for(Build *build, Engine engine)
{
    Compilation c = {.module = build->lowered, .options = engine_target(engine)};
    c.options.level = build->configuration.backend_level;
    c.options.stress_seed = build->configuration.backend_stress;
    c.options.check = true;
    if (!run_stage(build, engine, compile, &c))
        return;
    if (c.object)
        build->objects[engine] = c.object;
    else if (strncmp(c.error.message, BACKEND_FAULT, strlen(BACKEND_FAULT)) == 0)
        fail(build, FAILURE_ALLOCATION, engine, c.error.message);
    else
        build->obstacles[engine] = arena_format(&build->lowered->arena, "%s", c.error.message);
}

const Object *build_object(Build *build, Engine engine)
{
    if (engine == ENGINE_NATIVE &&
        !(build->configuration.host_features && backend_host_features())) {
        Engine twin = HOST_ARCHITECTURE == ARCH_X86_64 ? ENGINE_X86_64 : ENGINE_AARCH64;
        const Object *shared = build_object(build, twin);
        build->obstacles[engine] = build->obstacles[twin];
        return shared;
    }
    const Module *optimized = build_optimized(build);
    if (!optimized || build->objects[engine] || build->obstacles[engine])
        return optimized ? build->objects[engine] : NULL;
    if (!build->lowered)
        lower(build, optimized);
    build->obstacles[engine] = execute_obstacle(optimized, engine);
    if (!build->obstacles[engine])
        compile_for(build, engine);
    return build->objects[engine];
}

void build_free(Build *build)
{
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        if (build->objects[engine])
            object_free(build->objects[engine]);
    if (build->interp)
        interp_free(build->interp);
    module_free(build->lowered);
    module_free(build->optimized);
    failure_free(&build->failure);
}
