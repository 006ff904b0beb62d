/* A module on its way through a compiler, under one configuration. Each stage runs when it is first
 * asked for, with its crashes and hangs contained. */
#ifndef ASSAY_COMPILERS_BUILD_H
#define ASSAY_COMPILERS_BUILD_H

#include "fuzz/compilers/compiler.h"
#include "fuzz/compilers/failure.h"

/* A module to compile. */
typedef struct Unit {
    const Module *module;
    /* The file that it was read from, or NULL. A tool gets these very bytes if it can read them. */
    const Text *text;
} Unit;

/* Set the first four fields and zero the rest. */
struct Build {
    const Compiler *compiler;
    Unit unit;
    Configuration configuration;
    const IdList *entries; /* that will be called, by their ids in build_source; or NULL */

    Module *reprinted; /* what a tool was given in place of the unit, read back */
    bool ran_optimizer;
    Module *optimized;
    Interp *interp;          /* of `optimized`, once the oracle has run it */
    Text optimized_text;     /* as an outside optimizer wrote it */
    PipelineResult pipeline; /* of our own */

    Text messages; /* what the last tool wrote to standard error */
    void *backend_state;
    uint64_t batch; /* a hash of the object that it shares with other builds, or 0 */
    const char *obstacles[ENGINE_COUNT]; /* why there is no object, when that is no failure */

    /* After either of these, no stage runs. */
    Failure failure; /* of the compiler itself */
    Text refusal;    /* why a tool gave nothing, when that is no failure */
};

/* An optimizer may delete or change any other function. */
static inline bool symbol_must_be_kept(const Symbol *symbol)
{
    return symbol->linkage == LINKAGE_EXTERNAL || symbol->linkage == LINKAGE_WEAK ||
           symbol->linkage == LINKAGE_WEAK_ODR;
}

static inline bool build_has_stopped(const Build *build)
{
    return build->failure.kind || build->refusal.length;
}

/* What to judge the results against: the unit, or what a tool was given in its place, which has
 * other ids and may lack flags and attributes. It takes a tool's first run to know. */
const Module *build_source(Build *build);
/* NULL if the optimizer stopped the build. If it did nothing, or there is none, the source. */
const Module *build_optimized(Build *build);
/* NULL if the build has stopped, or for an obstacle. */
const Object *build_object(Build *build, Engine engine);
/* Runs every stage, for every engine. False if the build stopped. */
bool build_finish(Build *build);
void build_free(Build *build);

/* What the compiler's optimizer makes of `m`, or NULL if it stops. The caller frees it. `result`
 * may be NULL, and is filled by our own optimizer alone; its names last as long as the module. */
Module *compiler_optimize(const Compiler *compiler, const Module *m, Configuration configuration,
                          PipelineResult *result);

/* Is told of each batch on which a tool fails. */
typedef struct BatchWatcher {
    void (*failed)(void *context, const Module *joined, const Failure *failure); /* or NULL */
    void *context;
} BatchWatcher;

/* Starts a build of each module, in as few processes as it takes: a batch that stops is split
 * until the cause is alone. They must share no name but those of the C library. */
void build_batch(const Compiler *compiler, Module *const *modules, uint32_t count,
                 BatchWatcher watcher, Build *builds);

/* A build of `source`, which is part of what `whole` has built, that takes over `optimized`, the
 * same part of its output. `whole` must have finished. */
Build build_part(Build *whole, const Module *source, Module *optimized);

/* For the implementations */

/* Keeps the first line of `detail`. The engine is ENGINE_INTERP for the optimizer. */
void build_fail(Build *build, FailureKind kind, Engine engine, const char *detail);
/* Runs `body` in this process, under the compiler's time limit. False if it stopped the build. */
bool build_contain(Build *build, Engine engine, void (*body)(void *), void *argument);
/* Runs the stage's tool on what the build has so far. False if it stopped the build, whose failure
 * is then given to `engine`. */
bool build_run_tool(Build *build, Stage stage, Engine engine, Text *output);
/* The one module that the tool would be given; NULL if their targets differ. */
Module *batch_join(Module *const *modules, uint32_t count);

#endif
