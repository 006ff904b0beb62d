#include "fuzz/campaign/evidence.h"

#include "fuzz/compilers/build.h"
#include "fuzz/engines/disassemble.h"
#include "host/json.h"
#include "optimizer/ir/import.h"
#include "optimizer/ir/text/read.h"

enum { MOST_MESSAGE_BYTES = 8 << 10 };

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

static void rename_freely(Module *m, SymbolId id, const char *name, const Module *other)
{
    while (module_find(m, name) || module_find(other, name))
        name = arena_format(&m->arena, "%s.", name);
    module_rename(m, id, name);
}

/* The two share their variables and declarations, and each has its own copy of a callee. */
static void print_pair(Text *out, const Module *before, const Module *after, const char *entry,
                       Dialect dialect)
{
    Module *pair = module_clone(before), *target = module_clone(after), *wanted = module_new();
    SymbolId source_entry = module_find(pair, entry), target_entry = module_find(target, entry);
    if (target_entry && !module_find(pair, "src") && !module_find(pair, "tgt")) {
        module_rename(pair, source_entry, "src");
        EACH_SYMBOL (id, target) {
            const Symbol *symbol = module_symbol(target, id);
            if (symbol->body)
                rename_freely(target, id,
                              id == target_entry
                                  ? "tgt"
                                  : arena_format(&target->arena, "%s.tgt", symbol->name),
                              pair);
        }
        module_add(wanted, "tgt", SYMBOL_VARIABLE, TYPE_PTR);
        module_import(pair, target, wanted);
        print_module_for(out, pair, dialect ? dialect : NEWEST_DIALECT);
    }
    module_free(pair);
    module_free(target);
    module_free(wanted);
}

/* The optimizer's output is read back, so that a message gives a line of the listing. */
static void describe_output(Finding *finding, json_t *evidence, const Module *m,
                            const Failure *failure, Dialect dialect)
{
    const char *listing = json_string_at(evidence, "after");
    Module *after = read_module(listing, strlen(listing), &(Diagnostic){0});
    if (after)
        print_pair(&finding->files[FILE_PAIR], m, after, text_string(&failure->function), dialect);
    Comparison comparison = {0};
    Text actual = {0};
    if (after && failure->kind == FAILURE_NEW_UNDEFINED &&
        failure_compare(failure, m, after, dialect, &comparison, &actual)) {
        json_t *reduced = json_object_get(finding->record, "reduced");
        set_text(reduced, "detail", &comparison.detail);
        set_text(reduced, "actual", &actual);
        json_object_set(json_object_get(evidence, "engines"), engine_name(ENGINE_INTERP),
                        json_object_get(reduced, "actual"));
    }
    comparison_free(&comparison);
    module_free(after);
}

static void add_messages(json_t *evidence, Oracle *oracle, const Module *m, const Failure *failure)
{
    Explanation explanation = {0};
    oracle_explain(oracle, (Unit){m}, failure, NULL, &explanation);
    text_truncate(&explanation.messages, MOST_MESSAGE_BYTES);
    set_text(evidence, "messages", &explanation.messages);
    explanation_free(&explanation);
}

static void gather(Oracle *oracle, Finding *finding, const Module *m, const Failure *failure)
{
    json_t *evidence = json_object();
    json_object_set_new(finding->record, "evidence", evidence);
    const Compiler *compiler = oracle_compiler(oracle);
    Module *optimized = compiler_optimize(compiler, m, failure->configuration, NULL);
    Text after = {0};
    if (optimized && compiler->optimizer)
        print_module(&after, optimized);
    set_text(evidence, "after", &after);
    if (failure_has_witness(failure))
        json_object_set_new(evidence, "engines", engine_results(oracle, m, failure));
    if (!failure_is_wrong_code(failure))
        add_messages(evidence, oracle, m, failure);
    else if (optimized && failure->engine == ENGINE_INTERP)
        describe_output(finding, evidence, m, failure, compiler->dialect);
    if (optimized && compiler->backend)
        json_object_set_new(evidence, "code", machine_code(compiler, m, failure));
    module_free(optimized);
}

void evidence_gather(Oracle *oracle, Finding *finding)
{
    CompilerCommands commands = finding_commands(finding->record);
    Compiler narrowed = compiler_copy(oracle_compiler(oracle));
    narrowed.counters = NULL;
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        if (commands.stages[stage])
            tool_set_command(&narrowed.tools[stage], commands.stages[stage]);
    const Compiler *whole = oracle_swap_compiler(oracle, &narrowed);
    Failure failure = {0};
    Module *m = failure_read_case(&failure, finding_smallest(finding));
    if (m && failure.kind != FAILURE_HANG)
        gather(oracle, finding, m, &failure);
    module_free(m);
    failure_free(&failure);
    oracle_swap_compiler(oracle, whole);
    compiler_close(&narrowed);
}
