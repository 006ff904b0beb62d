#include "fuzz/campaign/evidence.h"

#include "fuzz/compilers/build.h"
#include "fuzz/engines/disassemble.h"
#include "host/json.h"
#include "optimizer/ir/text/read.h"

static void set_text(json_t *object, const char *key, Text *text)
{
    if (text->length)
        json_object_set_new(object, key, json_text(text->bytes, text->length));
    text_free(text);
}

static json_t *engine_results(Oracle *oracle, const Module *m, const Failure *failure)
{
    json_t *results = json_object();
    Failure asked = *failure, seen = {0};
    asked.kind = FAILURE_WRONG_VALUE;
    for (asked.engine = 0; asked.engine < ENGINE_COUNT; asked.engine++) {
        const Compiler *compiler = oracle_compiler(oracle);
        if (asked.engine == ENGINE_INTERP ? !compiler->optimizer
                                          : !compiler_has_engine(compiler, asked.engine))
            continue;
        oracle_recheck(oracle, (Unit){m}, &asked, &seen);
        const Text *result = seen.actual.length ? &seen.actual : &seen.detail;
        json_object_set_new(results, engine_name(asked.engine),
                            json_c_string(seen.kind ? text_string(result) : "no difference"));
    }
    failure_free(&seen);
    return results;
}

static json_t *machine_code(const Compiler *compiler, const Module *m, const Failure *failure)
{
    json_t *code = json_object();
    for (Engine engine = ENGINE_X86_64; engine <= ENGINE_AARCH64; engine++) {
        if (!compiler_has_engine(compiler, engine))
            continue;
        Build build = {compiler, {m}, failure->configuration};
        /* Native code may use instructions that the emulated engine's does not. */
        bool native =
            failure->engine == ENGINE_NATIVE &&
            engine_target(ENGINE_NATIVE).architecture == engine_target(engine).architecture;
        const Object *object = build_object(&build, native ? ENGINE_NATIVE : engine);
        Text listing = {0};
        Diagnostic ignored;
        if (object)
            disassemble(&listing, object, NULL, &ignored);
        set_text(code, engine_name(engine), &listing);
        build_free(&build);
    }
    return code;
}

static json_t *gather(Oracle *oracle, const Text *source)
{
    Failure failure = {0};
    Diagnostic ignored;
    json_t *evidence = NULL;
    Module *m = read_module(text_string(source), source->length, &ignored);
    if (m && failure_read_header(&failure, source->bytes, source->length) &&
        failure.kind != FAILURE_HANG) {
        evidence = json_object();
        const Compiler *compiler = oracle_compiler(oracle);
        Module *optimized = compiler_optimize(compiler, m, failure.configuration, NULL);
        Text after = {0};
        if (optimized)
            print_module(&after, optimized);
        set_text(evidence, "after", &after);
        if (failure_has_witness(&failure))
            json_object_set_new(evidence, "engines", engine_results(oracle, m, &failure));
        if (optimized && compiler->backend)
            json_object_set_new(evidence, "code", machine_code(compiler, m, &failure));
        module_free(optimized);
    }
    module_free(m);
    failure_free(&failure);
    return evidence;
}

json_t *evidence_gather(Oracle *oracle, CompilerCommands commands, const Text *source)
{
    Compiler narrowed = compiler_copy(oracle_compiler(oracle));
    narrowed.counters = NULL;
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        if (commands.stages[stage])
            tool_set_command(&narrowed.tools[stage], commands.stages[stage]);
    const Compiler *whole = oracle_swap_compiler(oracle, &narrowed);
    json_t *evidence = gather(oracle, source);
    oracle_swap_compiler(oracle, whole);
    compiler_close(&narrowed);
    return evidence;
}
