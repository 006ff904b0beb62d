/* assay compile: writes an ELF object, or a listing of its code. */
#include "cli/command.h"

#include "cli/input.h"
#include "cli/output.h"
#include "fuzz/engines/disassemble.h"
#include "host/heap.h"
#include "optimizer/backend/backend.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/backend/elf.h"
#include "optimizer/passes/pipeline.h"

#include <string.h>
#include <unistd.h>

enum { TARGET_UNSTATED = -1 };

typedef struct Settings {
    int level;
    int target;
    const char *output;
    uint64_t stress;
    bool listing;
    bool host_features;
    bool verify;
    bool scalar;
} Settings;

static Architecture chosen_architecture(const Settings *settings, const Module *m)
{
    static const Architecture targets[] = {ARCH_X86_64, ARCH_AARCH64};
    if (settings->target != TARGET_UNSTATED)
        return targets[settings->target];
    return module_architecture(m) == ARCH_UNSTATED ? HOST_ARCHITECTURE : module_architecture(m);
}

static ExitCode write_object(const Settings *settings, const Object *object)
{
    Text bytes = {0};
    Diagnostic error;
    ExitCode code = EXIT_OK;
    if (!settings->listing)
        elf_write(&bytes, object);
    else if (!disassemble(&bytes, object, NULL, &error))
        code = report_error("%s", error.message);
    if (code == EXIT_OK && !output_write(settings->output, text_string(&bytes), bytes.length))
        code = EXIT_BAD_INPUT;
    text_free(&bytes);
    return code;
}

static ExitCode compile(const Settings *settings, const Input *input)
{
    PipelineOptions passes = {.level = (uint32_t)settings->level,
                              .verify = settings->verify,
                              .vector_width = settings->scalar};
    PipelineResult result;
    if (!pipeline_run(input->module, &passes, &result)) {
        report_error("%s made invalid IR: %s", pass_name(result.last.pass), result.error.message);
        return EXIT_FINDING;
    }
    BackendOptions options = {
        .architecture = chosen_architecture(settings, input->module),
        .level = passes.level,
        .features = settings->host_features ? backend_host_features() : 0,
        .thread_locals = true,
        .consumes_bodies = true,
        .check = settings->verify,
        .stress_seed = settings->stress,
    };
    Diagnostic error = {0};
    Object *object = backend_compile(input->module, &options, &error);
    if (!object) {
        input_report(input, &error);
        return strstr(error.message, BACKEND_FAULT) == error.message ? EXIT_FINDING
                                                                     : EXIT_BAD_INPUT;
    }
    ExitCode code = write_object(settings, object);
    object_free(object);
    return code;
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    if (!settings->listing && !settings->output && isatty(STDOUT_FILENO))
        return (int)report_error("an object is binary; name a file with -o, or list it with -S");
    heap_prefer_few_faults();
    Input input = {0};
    ExitCode code = EXIT_BAD_INPUT;
    if (input_load(&input, arguments->operands[0]) && !input_report_unsupported(&input)) {
        input_drop_long_text(&input);
        code = compile(settings, &input);
    }
    input_free(&input);
    return (int)code;
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    {"O", OPTION_CHOICE, FIELD(level), "0|1|2", "the level of optimization (default 2)"},
    {"target", OPTION_CHOICE, FIELD(target), "x86_64|aarch64",
     "the processor (default: that of the module's triple, or this one)"},
    {"S", OPTION_FLAG, FIELD(listing), NULL, "list the machine code instead"},
    {"o", OPTION_STRING, FIELD(output), "OUT", "write here instead of to standard output"},
    {"host-features", OPTION_FLAG, FIELD(host_features), NULL,
     "use popcnt and BMI if this processor has them"},
    {"no-vectorize", OPTION_FLAG, FIELD(scalar), NULL, "leave every loop scalar"},
    {"verify", OPTION_FLAG, FIELD(verify), NULL, "check each pass and each register allocation"},
    {"stress", OPTION_COUNT, FIELD(stress), "SEED", "use few registers and unusual block orders"},
    {0},
};

const Command command_compile = {
    .name = "compile",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "compile a module to an ELF object",
    .description = "The object is position-independent and follows the System V or AAPCS64\n"
                   "calling convention, so it links with what gcc and clang make. Clang passes\n"
                   "structs differently for each target: give it the same --target.",
    .examples = "assay compile prog.ll -o prog.o\n"
                "assay compile prog.ll --target aarch64 -S",
    .options = options,
    .defaults = &(const Settings){.level = MAX_LEVEL, .target = TARGET_UNSTATED},
    .settings_size = sizeof(Settings),
    .run = run,
};
