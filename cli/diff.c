/* assay diff: holds the optimizer and every engine against the interpreter. */
#include "cli/command.h"

#include "cli/compiler_options.h"
#include "cli/output.h"
#include "cli/program.h"
#include "fuzz/oracle/oracle.h"
#include "host/json.h"

#include <string.h>

enum {
    STEERED_INPUTS = 16,
    LEVEL_COUNT = MAX_LEVEL + 1,
    MOST_CONFIGURATIONS = 2 * LEVEL_COUNT + 1
};

typedef struct Settings {
    CompilerCommands commands;
    const char *junit;
    uint64_t seed;
    uint64_t stress;
    uint64_t inputs;
    uint64_t fuel;
    bool json;
    bool link;
} Settings;

typedef struct Diff {
    const Settings *settings;
    Oracle *oracle;
    Verdicts verdicts;
    bool names_files;
    const Arguments *arguments;
} Diff;

static json_t *entry_fields(const Input *input, const EntryReport *entry)
{
    json_t *runs = json_object();
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        json_object_set_new(runs, engine_name(engine), json_integer(entry->compared[engine]));
    json_t *failure = entry->failure.kind ? failure_to_json(&entry->failure, input->module) : NULL;
    return json_pack("{so so so*}", "file", json_c_string(input->path), "runs", runs, "failure",
                     failure);
}

static void report_entry(Diff *diff, const Input *input, const EntryReport *entry)
{
    static const ExitCode codes[] = {[RUN_AGREE] = EXIT_OK,
                                     [RUN_MISMATCH] = EXIT_FINDING,
                                     [RUN_INCONCLUSIVE] = EXIT_NO_VERDICT,
                                     [RUN_UNSUPPORTED] = EXIT_BAD_INPUT};
    Text name = {0}, detail = {0};
    if (diff->names_files)
        text_format(&name, "%s: ", input->path);
    text_add(&name, module_symbol(input->module, entry->entry)->name);
    if (entry->failure.kind)
        failure_describe(&detail, &entry->failure, input->module);
    else if (entry->detail.length)
        text_format(&detail, "%s: %s",
                    entry->verdict == RUN_AGREE ? "left out" : "nothing compared",
                    entry->detail.bytes);
    if (entry->stand_ins.length && entry->verdict != RUN_UNSUPPORTED)
        text_format(&detail, "%srun with %s",
                    detail.length && detail.bytes[detail.length - 1] != '\n' ? "\n" : "",
                    entry->stand_ins.bytes);
    verdicts_add(&diff->verdicts, text_string(&name), run_verdict_text(entry->verdict),
                 codes[entry->verdict], text_string(&detail), entry_fields(input, entry));
    text_free(&name);
    text_free(&detail);
}

static uint32_t list_configurations(uint64_t stress, const Failure *recorded, Configuration *list)
{
    uint32_t count = 0;
    if (recorded->kind)
        list[count++] = recorded->configuration;
    for (uint32_t level = 0; level < LEVEL_COUNT; level++)
        list[count++] = configuration_at(level, 0);
    for (uint32_t level = 0; stress && level < LEVEL_COUNT; level++)
        list[count++] = configuration_at(level, stress);
    return count;
}

static void diff_program(Diff *diff, const LinkedProgram *program)
{
    bool is_linked = program->files.count > 1;
    const Input *input =
        is_linked ? &(Input){program_file_of(program, "main")->path, .module = program->module}
                  : program->files.items;
    Failure recorded = {0};
    failure_read_header(&recorded, text_string(&input->source), input->source.length);
    Configuration configurations[MOST_CONFIGURATIONS];
    CheckOptions options = {.configurations = configurations,
                            .configuration_count = list_configurations(diff->settings->stress,
                                                                       &recorded, configurations),
                            .seed = diff->settings->seed,
                            .steered_inputs = diff->settings->inputs ? 0 : STEERED_INPUTS,
                            .recorded = recorded.kind ? &recorded : NULL,
                            .main_arguments = diff->arguments->passed_on,
                            .main_argument_count = (uint32_t)diff->arguments->passed_on_count};
    CheckReport report = {0};
    oracle_check(diff->oracle, (Unit){input->module, is_linked ? NULL : &input->source}, &options,
                 &report);
    for (uint32_t i = 0; i < report.entries.count; i++)
        report_entry(diff, input, &report.entries.items[i]);
    if (!report.entries.count)
        verdicts_add(&diff->verdicts, input->path, run_verdict_text(RUN_INCONCLUSIVE),
                     EXIT_NO_VERDICT, "nothing compared: it defines no function", NULL);
    report_free(&report);
    failure_free(&recorded);
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    Compiler compiler;
    Diagnostic error;
    if (!compiler_open(&compiler, settings->commands, &error))
        return report_error("%s", error.message);
    OracleOptions options = {.fuel = settings->fuel,
                             .inputs = (uint32_t)MIN(settings->inputs, UINT32_MAX),
                             .steps = settings->inputs ? UINT64_MAX : 0};
    Diff diff = {settings,
                 oracle_new(&compiler, &options),
                 {"diff", settings->json, settings->junit},
                 arguments->operand_count > 1 && !settings->json && !settings->link,
                 arguments};
    int together = settings->link ? arguments->operand_count : 1;
    for (int i = 0; i < arguments->operand_count; i += together) {
        LinkedProgram program;
        if (program_load(&program, arguments->operands + i, together))
            diff_program(&diff, &program);
        else
            verdicts_record(&diff.verdicts, arguments->operands[i], "unreadable", EXIT_BAD_INPUT,
                            NULL);
        program_free(&program);
    }
    const Diagnostic *trouble = oracle_error(diff.oracle);
    if (trouble)
        verdicts_record(&diff.verdicts, "engines", "error", report_error("%s", trouble->message),
                        trouble->message);
    oracle_free(diff.oracle);
    compiler_close(&compiler);
    return (int)verdicts_finish(&diff.verdicts);
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    COMPILER_OPTIONS(FIELD(commands)),
    {"link", OPTION_FLAG, FIELD(link), NULL,
     "link the files as one program; @main gets the words after --"},
    {"seed", OPTION_COUNT, FIELD(seed), "N", "of the generated inputs (default 0)"},
    {"inputs", OPTION_COUNT, FIELD(inputs), "N", "inputs for each function (default up to 256)"},
    {"fuel", OPTION_COUNT, FIELD(fuel), "N",
     "instructions for one run (default 2^30 for @main, else 2^20)"},
    {"stress", OPTION_COUNT, FIELD(stress), "SEED",
     "also try shuffled passes, flipped heuristics and few registers"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "print JSON Lines"},
    {"junit", OPTION_STRING, FIELD(junit), "FILE", "also write the verdicts as JUnit XML"},
    {0},
};

const Command command_diff = {
    .name = "diff",
    .operands = "IN... [-- ARG...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .passes_on_with = "link",
    .summary = "check that optimizing and compiling keep a program's meaning",
    .description =
        "Runs a module in the interpreter, then optimized, then on every engine at every level: "
        "@main if there is one, and otherwise each function on generated arguments and memory. A "
        "finding's own input is tried first.\n\n"
        "The verdicts are agree (exit 0), mismatch (1), unsupported (2) and inconclusive (3).",
    .examples = "assay diff prog.ll\n"
                "assay diff prog.c other.ll --json\n"
                "assay diff --link main.c util.c -- input.txt\n"
                "assay diff prog.ll --optimizer 'opt-22 -S -passes=gvn'",
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
