#include "fuzz/compilers/build.h"

#include "fuzz/compilers/llc_command.h"
#include "fuzz/engines/contain.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

/* A large module gets more time before the compiler is said to hang. */
#define SECONDS_PER_VALUE 1e-3

void build_fail(Build *build, FailureKind kind, Engine engine, const char *detail)
{
    build->failure.kind = kind;
    build->failure.engine = engine;
    build->failure.configuration = build->configuration;
    build->failure.has_no_level = !build->compiler->traits.configurable;
    text_append(&build->failure.detail, detail, strcspn(detail, "\n"));
}

bool build_contain(Build *build, Engine engine, void (*body)(void *), void *argument)
{
    Containment limits = {.seconds = build->compiler->seconds};
    EACH_SYMBOL (id, build->unit.module) {
        const Func *f = module_symbol(build->unit.module, id)->body;
        limits.seconds += f ? f->insts.count * SECONDS_PER_VALUE : 0;
    }
    Crash crash;
    if (contain(limits, body, argument, &crash))
        return true;
    if (crash.out_of_memory)
        text_add(&build->refusal, crash.message);
    else
        build_fail(build, crash.timed_out ? FAILURE_HANG : FAILURE_CRASH, engine, crash.message);
    return false;
}

static ToolRun run_on_reprint(Build *build, const Tool *tool)
{
    const Module *m = build->unit.module;
    Text text = {0};
    Diagnostic error;
    compiler_print(build->compiler, &text, m);
    build->reprinted = read_module(text_string(&text), text.length, &error);
    ToolRun run = {TOOL_REFUSED};
    if (build->reprinted)
        run = tool_run(tool, &text, tool->typed_pointers && !can_print_typed(m));
    else
        text_format(&run.detail, "it cannot be written for LLVM %u: %s", build->compiler->dialect,
                    error.message);
    text_free(&text);
    return run;
}

/* Whether the back end, if there is one, lays out memory as the module says. */
static bool keeps_layout(const Compiler *compiler, const Module *m)
{
    Architecture target = compiler_target(compiler, m);
    if (!target)
        return true;
    Module *like = module_new();
    module_set_layout(like, llc_data_layout(target, compiler->tools[STAGE_BACKEND].dialect),
                      &(Diagnostic){0});
    bool same = memcmp(&like->layout, &m->layout, sizeof m->layout) == 0;
    module_free(like);
    return same;
}

static ToolRun run_on_unit(Build *build, const Tool *tool)
{
    if (build->unit.text && keeps_layout(build->compiler, build->unit.module)) {
        ToolRun run = tool_run(tool, build->unit.text, false);
        if (run.end != TOOL_CANNOT_READ)
            return run;
        tool_run_free(&run);
    }
    return run_on_reprint(build, tool);
}

static ToolRun run_on_optimized(const Build *build, const Tool *tool)
{
    ToolRun run = tool_run(tool, &build->optimized_text, false);
    if (run.end != TOOL_CANNOT_READ || !tool->typed_pointers)
        return run;
    tool_run_free(&run);
    return tool_run(tool, &build->optimized_text, true);
}

bool build_run_tool(Build *build, Stage stage, Engine engine, Text *output)
{
    const Tool *tool = &build->compiler->tools[stage];
    ToolRun run = build->optimized ? run_on_optimized(build, tool) : run_on_unit(build, tool);
    const char *detail = text_string(&run.detail);
    switch (run.end) {
    case TOOL_SUCCEEDED:
        *output = run.output;
        run.output = (Text){0};
        break;
    case TOOL_CANNOT_READ:
    case TOOL_REFUSED: text_add(&build->refusal, detail); break;
    case TOOL_FAILED:
    case TOOL_CRASHED: build_fail(build, FAILURE_CRASH, engine, detail); break;
    case TOOL_HUNG: build_fail(build, FAILURE_HANG, engine, detail); break;
    }
    SWAP(build->messages, run.errors);
    tool_run_free(&run);
    return !build_has_stopped(build);
}

static const Module *source_so_far(const Build *build)
{
    return build->reprinted ? build->reprinted : build->unit.module;
}

const Module *build_source(Build *build)
{
    const Compiler *compiler = build->compiler;
    if (compiler->traits.starts_process && compiler->optimizer)
        build_optimized(build);
    else if (compiler->traits.starts_process)
        build_object(build, compiler->engines[0]);
    return source_so_far(build);
}

const Module *build_optimized(Build *build)
{
    const Optimizer *optimizer = build->compiler->optimizer;
    if (optimizer && !build->ran_optimizer) {
        build->ran_optimizer = true;
        optimizer->optimize(build);
    }
    if (build->optimized)
        return build->optimized;
    return optimizer && build_has_stopped(build) ? NULL : source_so_far(build);
}

const Object *build_object(Build *build, Engine engine)
{
    const Backend *backend = build->compiler->backend;
    bool goes_on = backend && build_optimized(build) && !build_has_stopped(build);
    return goes_on ? backend->compile(build, engine) : NULL;
}

bool build_finish(Build *build)
{
    build_optimized(build);
    for (uint32_t i = 0; i < build->compiler->engine_count; i++)
        build_object(build, build->compiler->engines[i]);
    return !build_has_stopped(build);
}

void build_free(Build *build)
{
    if (build->backend_state)
        build->compiler->backend->release(build);
    if (build->interp)
        interp_free(build->interp);
    module_free(build->reprinted);
    module_free(build->optimized);
    text_free(&build->optimized_text);
    failure_free(&build->failure);
    text_free(&build->refusal);
    text_free(&build->messages);
    *build = (Build){0};
}

Module *compiler_optimize(const Compiler *compiler, const Module *m, Configuration configuration,
                          PipelineResult *result)
{
    Build build = {compiler, {m}, configuration};
    Module *optimized = NULL;
    if (build_optimized(&build))
        optimized = build.optimized ? build.optimized : module_clone(m);
    build.optimized = NULL;
    if (result)
        *result = build.pipeline;
    build_free(&build);
    return optimized;
}
