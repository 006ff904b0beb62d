/* assay run: runs one function of a module as a program. */
#include "cli/command.h"

#include "cli/program.h"
#include "fuzz/compilers/link_modules.h"
#include "fuzz/engines/execute.h"
#include "fuzz/engines/foreign_variadics.h"
#include "optimizer/passes/pipeline.h"
#include "optimizer/support/bits.h"
#include "reference-interp/library/cxx_library.h"
#include "reference-interp/values/float_bits.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NO_LEVEL = -1, EXIT_BY_SIGNAL = 128 };

typedef struct Settings {
    int level;
    int engine;
    const char *entry;
} Settings;

typedef struct Launch {
    Engine engine;
    uint32_t level;
    LinkedProgram program;
    const Input *file; /* the first */
    Module *module;    /* the program's, optimized */
    SymbolId entry;
    RunInput input;
    Outcome outcome;
} Launch;

/* Arguments */

static bool parse_integer(const char *word, Scalar *scalar)
{
    bool negative = *word == '-';
    const char *digits = word + negative;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    uint32_t width = scalar_bits(scalar->type);
    uint64_t most = low_mask(MIN(width, 64));
    uint64_t bits = negative ? -magnitude : magnitude;
    *scalar = scalar_of(scalar->type, bits);
    for (uint32_t done = 64; negative && magnitude && done < width; done += 64)
        scalar->bits.words[done / 64] = low_mask(MIN(width - done, 64));
    return *digits >= '0' && *digits <= '9' && !*end && !errno &&
           magnitude <= (negative && width <= 64 ? most / 2 + 1 : most);
}

static bool parse_float(const char *word, Scalar *scalar)
{
    char *end;
    scalar->bits =
        bits_of_real(scalar->type, scalar->type == TYPE_FLOAT    ? (Real)strtof(word, &end)
                                   : scalar->type == TYPE_DOUBLE ? (Real)strtod(word, &end)
                                                                 : (Real)strtold(word, &end));
    return *word && !*end;
}

static bool parse_argument(Launch *launch, Type t, const char *word)
{
    if (!type_is_scalar(t))
        return false;
    RunInput *input = &launch->input;
    Datum datum = datum_new(&input->arena, launch->module, t);
    ARENA_PUSH(&input->arena, &input->arguments, datum);
    if (t != TYPE_PTR)
        return type_is_int(t) ? parse_integer(word, datum.scalars)
                              : parse_float(word, datum.scalars);
    datum.scalars->object = input_add_object(input, NULL, strlen(word) + 1, 1);
    memcpy(VEC_LAST(&input->objects).bytes, word, strlen(word));
    return true;
}

static bool is_main(const Launch *launch)
{
    return launch->entry == module_find(launch->module, "main");
}

static bool make_arguments(Launch *launch, const Arguments *arguments)
{
    const Symbol *symbol = module_symbol(launch->module, launch->entry);
    const TypeInfo *signature = type_info(launch->module, symbol->type);
    int count = arguments->passed_on_count;
    if (is_main(launch)) {
        const char **argv = ARENA_ARRAY(&launch->module->arena, const char *, count + 1);
        argv[0] = launch->file->path;
        memcpy(argv + 1, arguments->passed_on, (size_t)count * sizeof *argv);
        input_for_main(&launch->input, symbol->body, count + 1, argv);
        return true;
    }
    if (signature->count != (uint64_t)count)
        return !report_error("@%s takes %u arguments after --, not %d", symbol->name,
                             (unsigned)signature->count, count);
    for (int i = 0; i < count; i++)
        if (!parse_argument(launch, signature->members[i], arguments->passed_on[i]))
            return !report_error("'%s' does not fit the type of parameter %d of @%s",
                                 arguments->passed_on[i], i + 1, symbol->name);
    return true;
}

static bool find_entry(Launch *launch, const char *name)
{
    name += *name == '@';
    launch->entry = module_find(launch->module, name);
    Symbol *symbol = launch->entry ? module_symbol(launch->module, launch->entry) : NULL;
    if (symbol && symbol->body) {
        symbol->linkage = LINKAGE_EXTERNAL;
        return true;
    }
    if (!symbol || !symbol->verbatim_defines || !program_report_unsupported(&launch->program))
        report_error("%s defines no function @%s; --entry names another", launch->file->path, name);
    return false;
}

/* Running */

static void print_stream(void *context, int stream, const char *bytes, size_t length)
{
    (void)context;
    fwrite(bytes, 1, length, stream == STDERR_FILENO ? stderr : stdout);
}

static const InterpOptions as_a_program = {
    .fuel = UINT64_MAX, .refuse_unknown_calls = true, .real_files = true, .print = print_stream};

static void report_end(const Launch *launch)
{
    const Outcome *outcome = &launch->outcome;
    Text description = {0};
    outcome_describe(&description, outcome);
    Diagnostic error;
    diagnose(&error, outcome->line, 0, "%s", text_string(&description));
    fflush(stdout);
    if (outcome->line)
        input_report(program_file_of(&launch->program, outcome->function), &error);
    else
        report_error("%s", outcome->concrete ? outcome->reason : error.message);
    if (outcome->poison_source.line) {
        diagnose(&error, outcome->poison_source.line, 0, "the poison arose here");
        input_report(program_file_of(&launch->program, outcome->poison_source.function), &error);
    }
    if (outcome->end == END_UNSUPPORTED)
        program_report_unsupported(&launch->program);
    text_free(&description);
}

/* An exit code keeps eight bits of a result, so any other function's is also shown. */
static int result_code(const Launch *launch)
{
    Datum result = launch->outcome.result;
    if (result.count && !is_main(launch)) {
        Text text = {0};
        datum_describe(&text, result);
        fflush(stdout);
        fprintf(stderr, "returns %s\n", text_string(&text));
        text_free(&text);
    }
    if (result.count != 1 || !type_is_int(result.scalars->type))
        return EXIT_OK;
    if (!result.scalars->poison)
        return (uint8_t)result.scalars->bits.words[0];
    report_error("the exit code is poison");
    return EXIT_CANNOT_RUN;
}

static int exit_code(const Launch *launch, MachineEnd end)
{
    const Outcome *outcome = &launch->outcome;
    if (outcome->end == END_RETURNED)
        return result_code(launch);
    if (outcome->end == END_EXITED)
        return (uint8_t)outcome->exit_code;
    report_end(launch);
    if (outcome->end == END_ABORTED)
        return EXIT_BY_SIGNAL + SIGABRT;
    if (end == MACHINE_DIVISION_ERROR)
        return EXIT_BY_SIGNAL + SIGFPE;
    bool faulted = end == MACHINE_FAULTED || end == MACHINE_STACK_OVERFLOW;
    return faulted ? EXIT_BY_SIGNAL + SIGSEGV : EXIT_CANNOT_RUN;
}

static int interpret(Launch *launch)
{
    InterpOptions options = as_a_program;
    options.checks_aliasing = launch->module->has_alias_metadata && !input_is_c(launch->file->path);
    Interp *interp = interp_new(launch->module, &options);
    interp_run(interp, launch->entry, &launch->input, &launch->outcome);
    int code = exit_code(launch, MACHINE_RETURNED);
    interp_free(interp);
    return code;
}

/* The program's own exit handlers have run by now. What it leaves allocated is no leak of ours. */
static void leave_at_once(int code, void *unused)
{
    (void)unused;
    fflush(NULL);
    _exit(code);
}

static int run_loaded(Launch *launch, const Execution *execution)
{
    if (execution->real_library)
        on_exit(leave_at_once, NULL);
    int code = exit_code(launch, execute_input(execution, &launch->input, &launch->outcome));
    if (!execution->real_library)
        return code;
    if (launch->outcome.end == END_RETURNED)
        exit(code);
    leave_at_once(code, NULL);
    return code;
}

static int compile_and_run(Launch *launch)
{
    Module *m = launch->module;
    if (variadics_are_foreign(m, launch->engine))
        variadics_make_portable(m);
    execute_declare_unsupported(m);
    Execution execution = {.module = m,
                           .entry = launch->entry,
                           .callable = entry_prepare(m, launch->entry),
                           .fuel = UNLIMITED_FUEL,
                           .options = as_a_program,
                           .real_library = launch->engine == ENGINE_NATIVE};
    if (!execution.callable) {
        report_error("%s is unsupported on the %s engine: too large a signature",
                     launch->file->path, engine_name(launch->engine));
        return EXIT_CANNOT_RUN;
    }
    BackendOptions options = engine_target(launch->engine);
    options.level = launch->level;
    Diagnostic error;
    Object *object = backend_compile(m, &options, &error);
    execution.object = object;
    execution.machine = object ? machine_open(launch->engine, &error) : NULL;
    if (execution.machine && execution.real_library)
        machine_use_process_symbols(execution.machine);
    int code = EXIT_CANNOT_RUN;
    if (execution.machine && machine_load(execution.machine, object, &error)) {
        code = run_loaded(launch, &execution);
    } else {
        program_report(&launch->program, &error);
        program_report_unsupported(&launch->program);
    }
    machine_close(execution.machine);
    if (object)
        object_free(object);
    return code;
}

/* A copy of the program, with what the interpreter needs of the C++ library. */
static Module *module_to_run(const Launch *launch)
{
    Module *program = launch->program.module;
    Module *library = launch->engine == ENGINE_INTERP ? cxx_library_for(program) : NULL;
    if (!library)
        return module_clone(program);
    LinkedPart parts[] = {{launch->file->path, program}, {"the C++ library", library}};
    IdList part_of = {0};
    Diagnostic error;
    Module *linked = modules_link(parts, 2, &part_of, &error);
    VEC_FREE(&part_of);
    module_free(library);
    return linked ? linked : module_clone(program);
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    Launch launch = {.engine = (Engine)settings->engine, .level = (uint32_t)settings->level};
    if (settings->level == NO_LEVEL)
        launch.level = launch.engine == ENGINE_INTERP ? 0 : MAX_LEVEL;
    if (!program_load(&launch.program, arguments->operands, arguments->operand_count)) {
        program_free(&launch.program);
        return EXIT_CANNOT_RUN;
    }
    launch.file = launch.program.files.items;
    launch.module = module_to_run(&launch);
    int code = EXIT_CANNOT_RUN;
    if (find_entry(&launch, settings->entry) && make_arguments(&launch, arguments)) {
        pipeline_run(launch.module, &(PipelineOptions){.level = launch.level}, NULL);
        code = launch.engine == ENGINE_INTERP ? interpret(&launch) : compile_and_run(&launch);
    }
    outcome_free(&launch.outcome);
    run_input_free(&launch.input);
    module_free(launch.module);
    program_free(&launch.program);
    return code;
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    {"O", OPTION_CHOICE, FIELD(level), "0|1|2",
     "the level of optimization (default 2; none for interp)"},
    {"engine", OPTION_CHOICE, FIELD(engine), ENGINE_NAMES, "where it runs (default native)"},
    {"entry", OPTION_STRING, FIELD(entry), "F", "the function to call (default main)"},
    {0},
};

const Command command_run = {
    .name = "run",
    .operands = "IN... [-- ARG...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .passes_on = true,
    .usage_exit_code = EXIT_CANNOT_RUN,
    .summary = "run a program on one engine",
    .description =
        "Several files are linked as one program. The native engine calls the real C library. The "
        "interpreter and the emulated engines, "
        "x86_64 and aarch64, call a modelled one. @main gets the arguments as argv; another entry "
        "gets one for each parameter, a number or, for a pointer, a string.\n\n"
        "Exits as the program does, with 128 plus the signal if it aborts or faults, and with 125 "
        "if it cannot be run or the interpreter meets undefined behaviour.",
    .examples = "assay run prog.ll -- first second\n"
                "assay run prog.ll --engine interp\n"
                "assay run prog.ll -O1 --engine aarch64 --entry gcd -- 12 18",
    .options = options,
    .defaults = &(const Settings){.level = NO_LEVEL, .entry = "main"},
    .settings_size = sizeof(Settings),
    .run = run,
};
