/* libassay's optimizer, with the verifier after each pass. */
#include "fuzz/compilers/build.h"

static void run_pipeline(void *argument)
{
    Build *build = argument;
    const Configuration *configuration = &build->configuration;
    PipelineOptions options = {.level = configuration->level,
                               .verify = true,
                               .has_avx2 =
                                   configuration->host_features && configuration->pass_stress % 2,
                               .stress_seed = configuration->pass_stress,
                               .has_step_limit = configuration->has_step_limit,
                               .step_limit = configuration->step_limit,
                               .counters = build->compiler->counters};
    pipeline_run(build->optimized, &options, &build->pipeline);
}

static void optimize(Build *build)
{
    if (!build->configuration.level && !build->configuration.pass_stress)
        return;
    build->optimized = module_clone(build->unit.module);
    if (build_contain(build, ENGINE_INTERP, run_pipeline, build) && build->pipeline.invalid)
        build_fail(build, FAILURE_INVALID_IR, ENGINE_INTERP, build->pipeline.error.message);
    if (!build_has_stopped(build))
        return;
    if (build->failure.kind && build->pipeline.steps)
        text_add(&build->failure.pass, pass_name(build->pipeline.last.pass));
    module_free(build->optimized);
    build->optimized = NULL;
    build->pipeline.last.function = NULL;
}

const Optimizer own_optimizer = {OWN_OPTIMIZER, .optimize = optimize};
