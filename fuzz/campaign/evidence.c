#include "fuzz/campaign/evidence.h"

#include "fuzz/engines/disassemble.h"
#include "fuzz/oracle/build.h"
#include "host/json.h"
#include "optimizer/ir/text/read.h"

enum { COMPILE_SECONDS = 2 };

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
        if (oracle_outside(oracle) && asked.engine != ENGINE_INTERP)
            continue;
        oracle_recheck(oracle, m, &asked, &seen);
        const Text *result = seen.actual.length ? &seen.actual : &seen.detail;
        json_object_set_new(results, engine_name(asked.engine),
                            json_c_string(seen.kind ? text_string(result) : "no difference"));
    }
    failure_free(&seen);
    return results;
}

static json_t *machine_code(const Module *m, const Failure *failure)
{
    json_t *code = json_object();
    for (Engine engine = ENGINE_X86_64; engine <= ENGINE_AARCH64; engine++) {
        Build build = {.options = &(OracleOptions){.compile_seconds = COMPILE_SECONDS},
                       .source = m,
                       .entries = &(IdList){0},
                       .configuration = failure->configuration};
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
        Module *optimized = oracle_optimize(oracle, m, &failure.configuration, NULL);
        Text after = {0};
        if (optimized)
            print_module(&after, optimized);
        set_text(evidence, "after", &after);
        if (failure_has_witness(&failure))
            json_object_set_new(evidence, "engines", engine_results(oracle, m, &failure));
        if (optimized && !oracle_outside(oracle))
            json_object_set_new(evidence, "code", machine_code(m, &failure));
        module_free(optimized);
    }
    module_free(m);
    failure_free(&failure);
    return evidence;
}

json_t *evidence_gather(Oracle *oracle, const char *command, const Text *source)
{
    if (!oracle_outside(oracle))
        return gather(oracle, source);
    Outside outside = outside_with_command(oracle_outside(oracle), command);
    OracleOptions options = *oracle_options(oracle);
    options.outside = &outside;
    Oracle *narrowed = oracle_new(&options);
    json_t *evidence = gather(narrowed, source);
    oracle_free(narrowed);
    outside_close(&outside);
    return evidence;
}
