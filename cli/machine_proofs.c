#include "cli/machine_proofs.h"

#include "cli/input.h"
#include "cli/pairing.h"
#include "fuzz/compilers/outside_backend.h"
#include "fuzz/oracle/machine_proof.h"
#include "host/json.h"

/* A long run of @main would use up the time of its proof. */
enum { REPLAY_FUEL = 1 << 20 };

typedef struct MachineProofs {
    Proofs *proofs;
    const MachineSettings *settings;
    Selection selection;
    Compiler compiler;
    Oracle *oracle;
} MachineProofs;

bool machine_settings_check(const MachineSettings *settings, const char *optimizer)
{
    for (uint32_t i = 0; i < settings->targets.count; i++) {
        Engine engine = engine_find(settings->targets.items[i]);
        if (engine != ENGINE_X86_64 && engine != ENGINE_AARCH64) {
            report_error("--target takes x86_64 or aarch64, not '%s'", settings->targets.items[i]);
            return false;
        }
    }
    if (settings->targets.count && (settings->backend || optimizer)) {
        report_error(
            "--target is for our own compiler, so it takes neither --backend nor --optimizer");
        return false;
    }
    return true;
}

static json_t *record_for(const char *name, Engine engine, ProofVerdict verdict, const char *detail)
{
    json_t *record = record_new(name, verdict, detail);
    json_object_set_new(record, "target", json_string(engine_name(engine)));
    return record;
}

/* Why the function has no code of the compiler under test, or NULL. */
static const char *lack_of_code(const BuiltCode *built, SymbolId id)
{
    const Symbol *symbol = module_symbol(build_optimized(built->build), id);
    if (!symbol->body)
        return symbol->unsupported;
    if (!built->code.object)
        return built->build->obstacles[built->engine];
    return compiler_has_outside_backend(built->build->compiler) &&
                   outside_backend_refused(built->build, id)
               ? "GlobalISel is unable to compile it"
               : NULL;
}

static void validate_functions(MachineProofs *p, const BuiltCode *built, const IdList *functions)
{
    const Module *m = build_optimized(built->build);
    for (uint32_t i = 0; i < functions->count; i++) {
        const Symbol *symbol = module_symbol(m, functions->items[i]);
        const char *lack = lack_of_code(built, functions->items[i]);
        if (lack)
            proofs_add_record(p->proofs,
                              record_for(symbol->name, built->engine, PROOF_UNSUPPORTED, lack));
        else
            proofs_add_pair(p->proofs,
                            (FunctionPair){symbol->body, .dialect = p->compiler.dialect,
                                           .machine = &built->code.runner},
                            record_for(symbol->name, built->engine, PROOF_UNKNOWN, NULL));
    }
}

static void report_stop(MachineProofs *p, const Build *build, const char *path)
{
    const Text *why = build->failure.kind ? &build->failure.detail : &build->refusal;
    report_error("%s: the compiler %s: %s", path, build->failure.kind ? "failed" : "gave no code",
                 text_string(why));
    proofs_add_error(p->proofs, build->failure.kind
                                    ? record_of_failure(path, build->failure.kind, text_string(why))
                                    : record_new(path, PROOF_UNSUPPORTED, last_reported_error()));
}

/* What a back end alone was given may have gained the harness's wrappers. */
static bool is_users(const MachineProofs *p, const Input *input, const Symbol *symbol)
{
    return p->compiler.optimizer || module_find(input->module, symbol->name);
}

static void list_functions(const MachineProofs *p, const Input *input, const Module *m,
                           IdList *functions)
{
    uint32_t position = 0;
    EACH_SYMBOL (id, m)
        if (defines_function(module_symbol(m, id)) && is_users(p, input, module_symbol(m, id)) &&
            module_symbol(m, id)->linkage != LINKAGE_AVAILABLE_EXTERNALLY &&
            selection_has(&p->selection, module_symbol(m, id)->name, position++))
            VEC_PUSH(functions, id);
}

/* A finding says under which configuration our compiler went wrong. */
static Configuration configuration_for(const MachineProofs *p, const Input *input)
{
    if (!p->compiler.traits.configurable)
        return (Configuration){0};
    Failure failure = {0};
    Configuration configuration =
        failure_read_header(&failure, input->source.bytes, input->source.length) &&
                !p->proofs->follows_chain
            ? failure.configuration
            : (Configuration){MAX_LEVEL, MAX_LEVEL};
    failure_free(&failure);
    return configuration;
}

static void validate_module(MachineProofs *p, const Input *input)
{
    IdList functions = {0};
    Build build = {
        &p->compiler, {input->module, &input->source}, configuration_for(p, input), &functions};
    build_source(&build);
    if (!build_has_stopped(&build) && build_optimized(&build))
        list_functions(p, input, build_optimized(&build), &functions);
    for (Engine engine = ENGINE_X86_64; engine <= ENGINE_AARCH64 && !build_has_stopped(&build);
         engine++) {
        if (!p->settings->backend && !words_contain(p->settings->targets, engine_name(engine)))
            continue;
        BuiltCode built = built_code(p->oracle, &build, engine);
        if (!build_has_stopped(&build) && (built.code.object || !p->settings->backend))
            validate_functions(p, &built, &functions);
    }
    if (build_has_stopped(&build))
        report_stop(p, &build, input->path);
    build_free(&build);
    VEC_FREE(&functions);
}

ExitCode validate_machine_code_of(Proofs *proofs, const MachineSettings *settings,
                                  const char *optimizer, Words files, Selection selection)
{
    MachineProofs p = {proofs, settings, selection};
    Diagnostic error;
    if (!compiler_open(&p.compiler, (CompilerCommands){{optimizer, settings->backend}}, &error))
        return report_error("%s", error.message);
    /* Only the proofs' own processes use its machines, so none is ever stale. */
    p.oracle = oracle_new(&p.compiler, &(OracleOptions){.fuel = REPLAY_FUEL});
    Shard share = files.count > 1 ? selection.shard : (Shard){0, 1};
    p.selection.shard = files.count > 1 ? (Shard){0, 1} : selection.shard;
    for (uint64_t i = share.index; i < files.count; i += share.count) {
        Input input = {0};
        proofs->file = files.count > 1 ? files.items[i] : NULL;
        if (input_load(&input, files.items[i]))
            validate_module(&p, &input);
        else
            proofs_add_error(proofs,
                             record_new(files.items[i], PROOF_UNSUPPORTED, last_reported_error()));
        input_free(&input);
    }
    oracle_free(p.oracle);
    compiler_close(&p.compiler);
    return EXIT_OK;
}
