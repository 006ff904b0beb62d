/* assay validate: proves that optimized functions refine the originals. */
#include "cli/command.h"

#include "cli/input.h"
#include "cli/machine_proofs.h"
#include "cli/pairing.h"
#include "cli/steps/compilation.h"
#include "cli/steps/each_pass.h"
#include "fuzz/compilers/build.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

typedef struct Settings {
    ProofSettings proof;
    EachPassSettings passes;
    MachineSettings machine;
    Words functions;
    const char *shard;
    const char *cache;
    bool no_cache;
    bool each;
} Settings;

typedef struct Session {
    Proofs proofs;
    Compiler compiler;
    Selection selection; /* of each module's functions */
} Session;

static void add_record(void *user, json_t *record)
{
    Session *session = user;
    proofs_add_record(&session->proofs, record);
}

/* An error that has been reported also stands among the verdicts. */
static void add_error(Session *session, const char *path)
{
    proofs_describe(&session->proofs, "%s", "");
    proofs_add_error(&session->proofs, record_new(path, PROOF_UNSUPPORTED, last_reported_error()));
}

static void validate_outside(Session *session, const Input *input)
{
    Build build = {&session->compiler, {input->module, &input->source}};
    if (build_optimized(&build)) {
        proofs_describe(&session->proofs, "each function with what the optimizer makes of it");
        ModulePair modules = {build_source(&build), build.optimized,
                              build.reprinted ? NULL : &input->source, &build.optimized_text,
                              session->compiler.dialect};
        pair_modules(&session->proofs, modules, &session->selection);
    } else if (build.failure.kind) {
        report_error("%s: the optimizer failed: %s", input->path,
                     text_string(&build.failure.detail));
        proofs_add_error(&session->proofs, record_of_failure(input->path, build.failure.kind,
                                                             text_string(&build.failure.detail)));
    } else {
        report_error("%s: the optimizer gave no module: %s", input->path,
                     text_string(&build.refusal));
        add_error(session, input->path);
    }
    build_free(&build);
}

/* One pass at a time, because each step is far easier to prove than the whole. */
static void validate_own(Session *session, const Input *input)
{
    proof_queue_drain(&session->proofs.queue);
    proofs_describe(&session->proofs, "each function with what assay's own -O2 makes of it");
    StepOptions options = {session->proofs.queue.budget, session->selection,
                           .sink = {add_record, session}};
    Steps steps;
    steps_start(&steps, &options, NEWEST_DIALECT);
    steps_run_own(&steps, input->module, &input->source);
    steps_finish(&steps);
}

static bool load(Session *session, Input *input, const char *path, bool needs_function)
{
    if (input_load(input, path)) {
        if (!needs_function)
            return true;
        EACH_SYMBOL (id, input->module)
            if (defines_function(module_symbol(input->module, id)))
                return true;
        report_error("%s defines no function", input->path);
    }
    add_error(session, path);
    return false;
}

static void validate_file(Session *session, const char *path)
{
    Input input = {0};
    if (load(session, &input, path, true)) {
        if (session->compiler.traits.starts_process)
            validate_outside(session, &input);
        else if (!pair_within(&session->proofs, input.module, &input.source, &session->selection))
            validate_own(session, &input);
    }
    input_free(&input);
}

static void adopt_layout(Input *source, const Module *target)
{
    Module *m = !source->module->layout_text && target->layout_text
                    ? read_module_under(&source->source, target->layout_text, &(Diagnostic){0})
                    : NULL;
    if (m)
        SWAP(source->module, m);
    module_free(m);
}

static void validate_two_files(Session *session, Words paths)
{
    Input source = {0}, target = {0};
    if (load(session, &source, paths.items[0], false) &&
        load(session, &target, paths.items[1], false)) {
        adopt_layout(&source, target.module);
        ModulePair modules = {source.module, target.module, &source.source, &target.source};
        proofs_describe(&session->proofs, "%s with %s", source.path, target.path);
        if (!pair_modules(&session->proofs, modules, &session->selection) &&
            !selection_is_partial(&session->selection)) {
            report_error("%s and %s define no function of the same name", source.path, target.path);
            add_error(session, source.path);
        }
    }
    input_free(&source);
    input_free(&target);
}

static void validate_one_by_one(Session *session, Words paths)
{
    Shard files = {0, 1};
    if (paths.count > 1) {
        files = session->selection.shard;
        session->selection.shard = (Shard){0, 1};
    }
    for (uint64_t i = files.index; i < paths.count; i += files.count) {
        session->proofs.file = paths.count > 1 ? paths.items[i] : NULL;
        validate_file(session, paths.items[i]);
    }
}

static ExitCode validate_whole(Session *session, const Settings *settings, Words paths)
{
    Diagnostic error;
    const char *optimizer = settings->passes.optimizer;
    if (!compiler_open(&session->compiler, (CompilerCommands){{optimizer}}, &error))
        return report_error("%s", error.message);
    if (paths.count == 2 && !settings->each && !optimizer)
        validate_two_files(session, paths);
    else
        validate_one_by_one(session, paths);
    compiler_close(&session->compiler);
    return EXIT_OK;
}

static bool check_settings(const Settings *settings, const EachPassSettings *passes, Words paths)
{
    if (!paths.count && !passes->build)
        report_error("'validate' needs IN [OUT], or -p BUILD");
    else if (passes->uses_run_lines && (!passes->optimizer || passes->build))
        report_error("--run-lines needs tests and an --optimizer such as opt-22");
    else if (passes->html && !passes->shows_steps)
        report_error("--html needs --each-pass or -p");
    else if (settings->cache && settings->no_cache)
        report_error("give --cache or --no-cache, not both");
    else if (machine_code_is_wanted(&settings->machine) &&
             (passes->build || passes->uses_run_lines))
        report_error("--target and --backend take files, not -p or --run-lines");
    else if (settings->machine.backend && passes->shows_steps && !passes->optimizer)
        report_error("--each-pass with --backend needs an --optimizer");
    else
        return machine_settings_check(&settings->machine, passes->optimizer);
    return false;
}

/* A run in which nothing was compared must not pass. A shard cannot tell. */
static ExitCode check_something_was_done(Proofs *proofs, Selection selection)
{
    proof_queue_drain(&proofs->queue);
    if (selection.shard.count > 1)
        return EXIT_OK;
    for (uint32_t i = 0; i < selection.names.count; i++)
        if (!json_object_get(proofs->names, selection.names.items[i]))
            return report_error("no function named '%s' was validated", selection.names.items[i]);
    return json_object_size(proofs->names) ? EXIT_OK
                                           : report_error("there is no function to validate");
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    Arena arena = {0};
    Words paths = {0};
    for (int i = 0; i < arguments->operand_count; i++)
        ARENA_PUSH(&arena, &paths, arguments->operands[i]);
    EachPassSettings passes = settings->passes;
    passes.shows_steps |=
        passes.build || (paths.count && !passes.optimizer && compilation_is_log(paths.items[0]));
    bool goes_by_steps = passes.shows_steps || passes.uses_run_lines;
    Session session = {.selection = {settings->functions}};
    ExitCode code = EXIT_BAD_INPUT;
    if (check_settings(settings, &passes, paths) &&
        shard_parse(settings->shard, &session.selection.shard) &&
        proofs_start(&session.proofs, &settings->proof, "validate")) {
        Selection selection = session.selection;
        bool uses_cache = settings->cache || (goes_by_steps && !settings->no_cache);
        bool has_machine_code = machine_code_is_wanted(&settings->machine);
        session.proofs.follows_chain = goes_by_steps && has_machine_code;
        if (!uses_cache || proofs_use_cache(&session.proofs, settings->cache, &arena))
            code = goes_by_steps ? validate_each_pass(&session.proofs, &passes, paths, selection)
                   : has_machine_code ? EXIT_OK
                                      : validate_whole(&session, settings, paths);
        if (code == EXIT_OK && has_machine_code)
            code = validate_machine_code_of(&session.proofs, &settings->machine, passes.optimizer,
                                            paths, selection);
        if (code == EXIT_OK)
            code = check_something_was_done(&session.proofs, selection);
        code = exit_code_worst(proofs_finish(&session.proofs), code);
    }
    arena_free(&arena);
    return code;
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    {"optimizer", OPTION_STRING, FIELD(passes.optimizer), "CMD",
     "validate this command's output instead of ours"},
    {"backend", OPTION_STRING, FIELD(machine.backend), "CMD",
     "validate this command's machine code"},
    {"target", OPTION_STRINGS, FIELD(machine.targets), "x86_64|aarch64",
     "validate our own machine code; may be repeated"},
    {"each-pass", OPTION_FLAG, FIELD(passes.shows_steps), NULL,
     "give a verdict for each function that each pass changes"},
    {"p", OPTION_STRING, FIELD(passes.build), "BUILD",
     "do that for the files of BUILD/compile_commands.json"},
    {"run-lines", OPTION_FLAG, FIELD(passes.uses_run_lines), NULL,
     "run opt with the options of each file's RUN lines"},
    {"html", OPTION_STRING, FIELD(passes.html), "FILE", "write a page of functions against passes"},
    {"function", OPTION_STRINGS, FIELD(functions), "NAME", "only this function; may be repeated"},
    {"each", OPTION_FLAG, FIELD(each), NULL,
     "take two files as two inputs, not as source and target"},
    {"shard", OPTION_STRING, FIELD(shard), "I/N",
     "do every Nth file, or an Nth of the functions of one"},
    {"cache", OPTION_STRING, FIELD(cache), "DIR",
     "keep verdicts there (default, pass by pass: ~/.cache/assay)"},
    {"no-cache", OPTION_FLAG, FIELD(no_cache), NULL, "neither use nor keep earlier verdicts"},
    PROOF_OPTIONS(FIELD(proof)),
    {0},
};

const Command command_validate = {
    .name = "validate",
    .operands = "IN [OUT]",
    .most_operands = ANY_NUMBER,
    .summary = "prove that optimized functions refine the originals",
    .description =
        "Given two modules, it compares their symbols and data, and pairs their functions by "
        "name.\n"
        "Given one, it holds @tgt against @src and each @tgt_NAME against @src_NAME. If there is\n"
        "no such pair, it validates what an optimizer makes of the module.\n"
        "More than two files, or any number with --optimizer or --each, are taken one by one.\n"
        "\n"
        "--each-pass follows opt, clang, rustc or our own optimizer through its pipeline. IN may\n"
        "also be a log that LLVM wrote under -print-changed -print-module-scope.\n"
        "\n"
        "--target and --backend hold each function against its machine code. With --each-pass\n"
        "as well, that is the last link of a chain from the source to the bytes.\n"
        "\n"
        "The verdicts are proved (exit 0), refuted (1), unsupported (2), and bounded or unknown "
        "(3).",
    .examples = "assay validate before.ll after.ll\n"
                "assay validate pair.ll --save counterexamples\n"
                "assay validate prog.c --optimizer 'clang-22 -O2' --each-pass --html steps.html\n"
                "assay validate prog.ll --backend 'llc-22 -O2 -mtriple=aarch64-linux-gnu'\n"
                "assay validate prog.c --each-pass --target x86_64 --target aarch64\n"
                "assay validate -p build --timeout 2\n"
                "assay validate tests/*.ll --run-lines --optimizer opt-22 --jobs 8 --json",
    .options = options,
    .defaults = &(const Settings){{0}},
    .settings_size = sizeof(Settings),
    .run = run,
};
