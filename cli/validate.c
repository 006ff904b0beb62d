/* assay validate: proves that optimized functions refine the originals. */
#include "cli/command.h"

#include "cli/input.h"
#include "cli/proofs.h"
#include "cli/shard.h"
#include "fuzz/compilers/build.h"
#include "optimizer/analysis/references.h"

#include <string.h>

typedef struct Settings {
    ProofSettings proof;
    const char *optimizer;
    const char *shard;
    bool each;
} Settings;

typedef struct Session {
    Proofs proofs;
    Compiler compiler;
    Shard functions; /* those of each module that are ours to do */
    ExitCode trouble;
} Session;

static bool defines_function(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION && (symbol->body || symbol->verbatim_defines);
}

static const Symbol *find_function(const Module *m, const char *name)
{
    SymbolId id = module_find(m, name);
    return id && defines_function(module_symbol(m, id)) ? module_symbol(m, id) : NULL;
}

static IdList own_functions(const Session *session, const Module *m, Arena *arena)
{
    IdList list = {0};
    uint32_t number = 0;
    EACH_SYMBOL (id, m)
        if (defines_function(module_symbol(m, id)) &&
            number++ % session->functions.count == session->functions.index)
            ARENA_PUSH(arena, &list, id);
    return list;
}

static void add_verdict(Session *session, const char *name, ProofVerdict verdict,
                        const char *detail)
{
    Validation validation = {verdict};
    text_add(&validation.detail, detail);
    proofs_add_verdict(&session->proofs, name, validation);
}

static void add_pair(Session *session, const Symbol *source, const Symbol *target,
                     ValidateOptions options)
{
    if (source->body && target->body)
        proofs_add_pair(&session->proofs, source->body, target->body, options);
    else
        add_verdict(session, source->name, PROOF_UNSUPPORTED,
                    source->body ? target->unsupported : source->unsupported);
}

/* An optimizer may specialize an internal function for its callers, or remove it. Whoever called
 * it is then validated with the call seen through. */
static void pair_modules(Session *session, const Module *source, const Module *target)
{
    Arena arena = {0};
    bool *is_reached = ARENA_ARRAY(&arena, bool, source->symbols.count);
    IdList reached = symbols_bottom_up(source, false, &arena);
    for (uint32_t i = 0; i < reached.count; i++)
        is_reached[reached.items[i]] = true;
    IdList functions = own_functions(session, source, &arena);
    for (uint32_t i = 0; i < functions.count; i++) {
        const Symbol *before = module_symbol(source, functions.items[i]);
        const Symbol *after = find_function(target, before->name);
        ValidateOptions options = {.dialect = session->compiler.dialect,
                                   .knows_callers =
                                       symbol_is_local(before) && is_reached[functions.items[i]]};
        if (after)
            add_pair(session, before, after, options);
        else if (before->linkage == LINKAGE_EXTERNAL || before->linkage == LINKAGE_WEAK ||
                 before->linkage == LINKAGE_WEAK_ODR)
            add_verdict(session, before->name, PROOF_UNSUPPORTED, "the target does not define it");
    }
    arena_free(&arena);
}

static void validate_outside(Session *session, const Input *input)
{
    Build build = {&session->compiler, {input->module, &input->source}};
    if (build_optimized(&build)) {
        pair_modules(session, build_source(&build), build.optimized);
    } else {
        bool is_finding = build.failure.kind;
        report_error("%s: the optimizer %s: %s", input->path,
                     is_finding ? "failed" : "gave no module",
                     text_string(is_finding ? &build.failure.detail : &build.refusal));
        session->trouble =
            exit_code_worst(session->trouble, is_finding ? EXIT_FINDING : EXIT_BAD_INPUT);
    }
    build_free(&build);
}

/* One pass at a time, because each step is far easier to prove than the whole. */
static void validate_own(Session *session, Module *m)
{
    Arena arena = {0};
    Proofs *proofs = &session->proofs;
    IdList functions = own_functions(session, m, &arena);
    const char **names = ARENA_ARRAY(&arena, const char *, functions.count + 1);
    Validation *totals = ARENA_ARRAY(&arena, Validation, m->symbols.count);
    for (SymbolId id = 0; id < m->symbols.count; id++)
        totals[id].verdict = PROOF_UNSUPPORTED;
    for (uint32_t i = 0; i < functions.count; i++) {
        const Symbol *symbol = module_symbol(m, functions.items[i]);
        names[i] = symbol->name;
        if (symbol->body)
            totals[functions.items[i]].verdict = PROOF_PROVED;
        else
            text_add(&totals[functions.items[i]].detail, symbol->unsupported);
    }
    proofs->totals = totals;
    proofs->total_count = m->symbols.count;
    proofs->steps = 0;
    PipelineResult result;
    if (!pipeline_run(m,
                      &(PipelineOptions){MAX_LEVEL, .verify = true, .on_change = proofs_add_step,
                                         .user = proofs},
                      &result)) {
        report_error("%s made invalid IR: %s", pass_name(result.last.pass), result.error.message);
        session->trouble = EXIT_FINDING;
    }
    proofs_wait(proofs);
    proofs->totals = NULL;
    for (uint32_t i = 0; i < functions.count; i++)
        if (result.invalid && totals[functions.items[i]].verdict == PROOF_PROVED)
            add_verdict(session, names[i], PROOF_UNKNOWN, "the optimizer did not finish");
        else
            proofs_add_verdict(proofs, names[i], totals[functions.items[i]]);
    arena_free(&arena);
}

static bool load_functions(Session *session, Input *input, const char *path)
{
    if (input_load(input, path)) {
        EACH_SYMBOL (id, input->module)
            if (defines_function(module_symbol(input->module, id)))
                return true;
        report_error("%s defines no function", input->path);
    }
    session->trouble = exit_code_worst(session->trouble, EXIT_BAD_INPUT);
    return false;
}

static void validate_file(Session *session, const char *path)
{
    Input input = {0};
    if (load_functions(session, &input, path)) {
        const Symbol *source = find_function(input.module, "src");
        const Symbol *target = find_function(input.module, "tgt");
        if (session->compiler.traits.starts_process)
            validate_outside(session, &input);
        else if (!source || !target)
            validate_own(session, input.module);
        else if (!session->functions.index)
            add_pair(session, source, target, (ValidateOptions){0});
    }
    input_free(&input);
}

static void validate_two_files(Session *session, char *const *paths)
{
    Input source = {0}, target = {0};
    if (load_functions(session, &source, paths[0]) && load_functions(session, &target, paths[1])) {
        pair_modules(session, source.module, target.module);
        if (!session->proofs.queue.count && session->functions.count == 1)
            session->trouble = report_error("%s and %s define no function of the same name",
                                            source.path, target.path);
    }
    input_free(&source);
    input_free(&target);
}

static void validate_all(Session *session, const Settings *settings, const Arguments *arguments)
{
    uint32_t count = (uint32_t)arguments->operand_count;
    if (count == 2 && !settings->each && !settings->optimizer) {
        validate_two_files(session, arguments->operands);
        return;
    }
    Shard files = {0, 1};
    if (count > 1) {
        files = session->functions;
        session->functions = (Shard){0, 1};
    }
    for (uint64_t i = files.index; i < count; i += files.count) {
        session->proofs.file = count > 1 ? arguments->operands[i] : NULL;
        validate_file(session, arguments->operands[i]);
    }
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    Session session = {0};
    Diagnostic error;
    if (!shard_parse(settings->shard, &session.functions) ||
        !proofs_start(&session.proofs, &settings->proof, "validate"))
        return EXIT_BAD_INPUT;
    if (!compiler_open(&session.compiler, (CompilerCommands){{settings->optimizer}}, &error))
        session.trouble = report_error("%s", error.message);
    else
        validate_all(&session, settings, arguments);
    compiler_close(&session.compiler);
    return (int)exit_code_worst(proofs_finish(&session.proofs), session.trouble);
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    {"optimizer", OPTION_STRING, FIELD(optimizer), "CMD",
     "validate this command's output instead of ours"},
    {"each", OPTION_FLAG, FIELD(each), NULL,
     "take two files as two inputs, not as source and target"},
    {"shard", OPTION_STRING, FIELD(shard), "I/N",
     "do every Nth file, or every Nth function of one"},
    PROOF_OPTIONS(FIELD(proof)),
    {0},
};

const Command command_validate = {
    .name = "validate",
    .operands = "IN [OUT]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "prove that optimized functions refine the originals",
    .description =
        "Given two modules, it pairs their functions by name. Given one, it holds @tgt against\n"
        "@src if both are there, and otherwise validates what an optimizer makes of the module.\n"
        "More than two files, or any number with --optimizer or --each, are taken one by one.\n"
        "\n"
        "The verdicts are proved (exit 0), refuted (1), unsupported (2), and bounded or unknown "
        "(3).",
    .examples = "assay validate before.ll after.ll\n"
                "assay validate pair.ll --save counterexamples\n"
                "assay validate tests/*.ll --optimizer 'opt-22 -S -passes=gvn' --jobs 8 --json",
    .options = options,
    .defaults = &(const Settings){{0}},
    .settings_size = sizeof(Settings),
    .run = run,
};
