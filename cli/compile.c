/* assay compile: writes an ELF object, or a listing of its code. */
#include "cli/compile.h"

#include "cli/output.h"
#include "fuzz/engines/disassemble.h"
#include "host/heap.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/backend/elf.h"

#include <stdio.h>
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

ExitCode compile_input(Input *input, const PipelineOptions *passes, BackendOptions options,
                       Object **object)
{
    *object = NULL;
    if (input_report_unsupported(input))
        return EXIT_BAD_INPUT;
    options.source_map =
        source_map_read(&input->arena, text_string(&input->source), input->source.length);
    input_drop_long_text(input);
    PipelineResult result;
    if (!pipeline_run(input->module, passes, &result)) {
        report_error("%s made invalid IR: %s", pass_name(result.last.pass), result.error.message);
        return EXIT_FINDING;
    }
    if (options.architecture == ARCH_UNSTATED)
        options.architecture = module_architecture(input->module);
    if (options.architecture == ARCH_UNSTATED)
        options.architecture = HOST_ARCHITECTURE;
    options.level = passes->level;
    options.check = passes->verify;
    options.for_file = options.consumes_bodies = true;
    Text warnings = {0};
    options.warnings = &warnings;
    Diagnostic error = {0};
    *object = backend_compile(input->module, &options, &error);
    for (const char *line = text_string(&warnings); *line; line = strchr(line, '\n') + 1)
        fprintf(stderr, "%s: warning: %.*s\n", input->path, (int)strcspn(line, "\n"), line);
    text_free(&warnings);
    if (*object)
        return EXIT_OK;
    input_report(input, &error);
    return strstr(error.message, BACKEND_FAULT) == error.message ? EXIT_FINDING : EXIT_BAD_INPUT;
}

static int run(const void *given, const Arguments *arguments)
{
    static const Architecture targets[] = {ARCH_X86_64, ARCH_AARCH64};
    const Settings *settings = given;
    if (!settings->listing && !settings->output && isatty(STDOUT_FILENO))
        return (int)report_error("an object is binary; name a file with -o, or list it with -S");
    if (output_overwrites(settings->output, arguments))
        return EXIT_BAD_INPUT;
    heap_keep_freed();
    PipelineOptions passes = {.level = (uint32_t)settings->level,
                              .verify = settings->verify,
                              .vector_width = settings->scalar};
    BackendOptions options = {
        .architecture =
            settings->target == TARGET_UNSTATED ? ARCH_UNSTATED : targets[settings->target],
        .features = settings->host_features ? backend_host_features() : 0,
        .stress_seed = settings->stress,
    };
    passes.has_avx2 = options.features & CPU_X86_AVX2;
    Input input = {0};
    Object *object = NULL;
    ExitCode code = EXIT_BAD_INPUT;
    if (input_load_for(&input, arguments->operands[0], options.architecture))
        code = compile_input(&input, &passes, options, &object);
    if (object)
        code = write_object(settings, object);
    object_free(object);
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
     "use popcnt, BMI and AVX2 if this processor has them"},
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
                   "calling convention, so it links with what gcc and clang make. C is translated\n"
                   "for the same target. IR from clang is too only if clang had that --target.",
    .examples = "assay compile prog.ll -o prog.o\n"
                "assay compile prog.ll --target aarch64 -S",
    .options = options,
    .defaults = &(const Settings){.level = MAX_LEVEL, .target = TARGET_UNSTATED},
    .settings_size = sizeof(Settings),
    .run = run,
};
