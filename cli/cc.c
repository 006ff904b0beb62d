/* assay cc: a C compiler with clang's command line.
 *
 * Clang's driver knows what its options mean, where each output goes and how to link, so it is
 * asked for its plan (-###). Each job that would generate code prints unoptimized IR instead, which
 * we compile. The others, which preprocess, assemble or link, run as they stand. */
#include "cli/assembly.h"
#include "cli/compile.h"
#include "cli/output.h"
#include "host/directory.h"
#include "host/heap.h"
#include "host/process.h"
#include "optimizer/backend/elf.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOOL_NOT_FOUND = 127 };

typedef struct Build {
    Arena arena;
    Words command;      /* clang and its arguments */
    const char *folder; /* for the files that pass from job to job */
    ClangJobs jobs;
    Words notes;          /* what else the driver has printed */
    Words failed_outputs; /* the jobs that need one are skipped */
} Build;

/* These ask something of LLVM's passes or code generator without leaving a mark in the IR. */
static const struct {
    const char *prefix; /* of an argument of clang -cc1 */
    const char *option;
} refused_options[] = {
    {"-fprofile-arcs", "-fprofile-arcs"},
    {"-ftest-coverage", "-ftest-coverage"},
    {"-coverage-data-file", "--coverage"},
    {"-coverage-notes-file", "--coverage"},
    {"-fprofile-instrument=", "-fprofile-generate"},
    {"-fsanitize-coverage", "-fsanitize-coverage"},
    {"-fmemory-profile", "-fmemory-profile"},
    {"-fxray-instrument", "-fxray-instrument"},
    {"-fpass-plugin", "-fpass-plugin"},
    {"-fembed-bitcode", "-fembed-bitcode"},
    {"-femulated-tls", "-femulated-tls"},
    {"-fno-use-init-array", "-fno-use-init-array"},
    {"-fbasic-block-sections=", "-fbasic-block-sections"},
    {"-fstack-size-section", "-fstack-size-section"},
    {"-stack-usage-file", "-fstack-usage"},
    {"-split-dwarf-output", "-gsplit-dwarf"},
    {"-ftrap-function", "-ftrap-function"},
    {"-fcuda-is-device", "code for a GPU"},
};

/* The driver's plan */

/* To clang, a processor's name alone means that there is no operating system. */
static const char *complete_target(Arena *arena, const char *target)
{
    return arena_format(arena, "--target=%s%s", target, strchr(target, '-') ? "" : "-linux-gnu");
}

static Words clang_command(Arena *arena, const Arguments *arguments)
{
    Words words = {0};
    ARENA_PUSH(arena, &words, clang_program(arena));
    if (isatty(STDERR_FILENO) && !getenv("NO_COLOR"))
        ARENA_PUSH(arena, &words, "-fcolor-diagnostics");
    for (int i = 0; i < arguments->operand_count; i++) {
        const char *word = arguments->operands[i];
        if (word_starts_with(word, "--target="))
            word = complete_target(arena, word + strlen("--target="));
        else if (!strcmp(word, "--target") && i + 1 < arguments->operand_count)
            word = complete_target(arena, arguments->operands[++i]);
        ARENA_PUSH(arena, &words, word);
    }
    return words;
}

static bool is_front_end(Words job)
{
    return job.count > 1 && !strcmp(job.items[1], "-cc1");
}

/* The last action wins, and -Xclang can add one. */
static bool generates_code(Words job)
{
    static const char *const others[] = {
        "-E", "-fsyntax-only", "-emit-llvm", "-emit-llvm-bc", "-emit-pch", "-ast-dump"};
    bool generates = false;
    for (uint32_t i = 2; is_front_end(job) && i < job.count; i++) {
        generates |= !strcmp(job.items[i], "-emit-obj") || !strcmp(job.items[i], "-S");
        for (size_t k = 0; k < COUNT_OF(others); k++)
            generates &= strcmp(job.items[i], others[k]) != 0;
    }
    return generates;
}

static bool defers_to_linker(Words job)
{
    return is_front_end(job) && (words_contain(job, "-flto=full") ||
                                 words_contain(job, "-flto=thin") || words_contain(job, "-flto"));
}

static bool any_job(const Build *build, bool (*holds)(Words job))
{
    for (uint32_t i = 0; i < build->jobs.count; i++)
        if (holds(build->jobs.items[i]))
            return true;
    return false;
}

/* False if the driver rejects the command, which before clang 17 its exit code does not show. */
static bool ask_for_plan(Build *build)
{
    Arena *arena = &build->arena;
    Words words = {0};
    ARENA_PUSH(arena, &words, build->command.items[0]);
    ARENA_PUSH(arena, &words, "-###");
    for (uint32_t i = 1; i < build->command.count; i++)
        ARENA_PUSH(arena, &words, build->command.items[i]);
    ProcessResult result;
    bool accepted = process_run(words_argv(arena, words), NULL, 0, &result);
    build->notes.count = 0;
    build->jobs = clang_parse_jobs(arena, result.errors.bytes, &build->notes);
    for (uint32_t i = 0; i < build->notes.count; i++)
        accepted &= !strstr(build->notes.items[i], "error: ");
    if (result.end == PROCESS_EXITED && result.code == TOOL_NOT_FOUND)
        report_error("cc needs %s on PATH; install the package 'clang'", words.items[0]);
    process_result_free(&result);
    return accepted;
}

/* Under -flto LLVM would generate the code in the linker, so each file is compiled at once. */
static bool make_plan(Build *build)
{
    if (!ask_for_plan(build))
        return false;
    if (!any_job(build, defers_to_linker))
        return true;
    ARENA_PUSH(&build->arena, &build->command, "-fno-lto");
    return ask_for_plan(build);
}

static void print_notes(const Build *build, bool verbose)
{
    for (uint32_t i = 0; i < build->notes.count; i++) {
        const char *note = build->notes.items[i];
        if (verbose || strstr(note, "error: ") || strstr(note, "warning: ") ||
            strstr(note, "note: "))
            fprintf(stderr, "%s\n", note);
    }
}

/* Jobs */

static void print_job(Words job)
{
    Text line = {0};
    for (uint32_t i = 0; i < job.count; i++) {
        text_add_char(&line, ' ');
        shell_quote(&line, job.items[i]);
    }
    fprintf(stderr, "%s\n", line.bytes);
    text_free(&line);
}

/* With our own standard input, output and error. */
static ExitCode run_tool(Build *build, Words words)
{
    const char *const *argv = words_argv(&build->arena, words);
    pid_t child;
    int status = 0;
    int cause = posix_spawnp(&child, argv[0], NULL, NULL, (char *const *)argv, environ);
    if (cause)
        return report_error("cannot run %s: %s", argv[0], strerror(cause));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return report_error("cannot wait for %s: %s", argv[0], strerror(errno));
    if (WIFSIGNALED(status))
        return report_error("%s was killed: %s", argv[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) ? EXIT_BAD_INPUT : EXIT_OK;
}

static ExitCode check_options(Words job)
{
    const char *triple = words_value(job, "-triple");
    if (!triple || !(word_starts_with(triple, "x86_64-") || word_starts_with(triple, "aarch64-")) ||
        !(strstr(triple, "-linux") || strstr(triple, "-elf")))
        return report_error("there is no back end for the target %s", triple ? triple : "");
    for (uint32_t i = 0; i + 1 < job.count; i++)
        for (size_t k = 0; k < COUNT_OF(refused_options); k++)
            if (word_starts_with(job.items[i], refused_options[k].prefix))
                return report_error("%s is unsupported", refused_options[k].option);
    return EXIT_OK;
}

static PipelineOptions passes_for(Words job)
{
    static const PassId required[] = {PASS_INLINE};
    const char *level = "0";
    for (uint32_t i = 0; i + 1 < job.count; i++)
        if (word_starts_with(job.items[i], "-O"))
            level = job.items[i] + strlen("-O");
    /* No call is cheap enough for this threshold, so only always_inline is obeyed. */
    if (*level == '0')
        return (PipelineOptions){.passes = required,
                                 .pass_count = COUNT_OF(required),
                                 .has_inline_threshold = true,
                                 .inline_threshold = INT32_MIN};
    /* -O1 is also our smallest code, since it neither unrolls nor vectorizes. */
    return (PipelineOptions){.level = strchr("1gsz", *level) ? 1 : MAX_LEVEL,
                             .vector_width = !words_contain(job, "-vectorize-loops")};
}

/* Replaces `text` by the object that clang's assembler makes of it. */
static bool assemble(Arena *arena, Words job, Text *text)
{
    const char *target = arena_format(arena, "--target=%s", words_value(job, "-triple"));
    const char *argv[] = {job.items[0], target, "-c", "-x", "assembler", "-", "-o", "-", NULL};
    ProcessResult result;
    bool assembled = process_run(argv, text, 0, &result);
    fputs(text_string(&result.errors), stderr);
    if (!assembled)
        report_error("%s: the file-scope asm could not be assembled", VEC_LAST(&job));
    text_truncate(text, 0);
    text_append(text, text_string(&result.output), result.output.length);
    process_result_free(&result);
    return assembled;
}

/* `text` is the file-scope asm. If there is any, it shares symbols with our code, so the assembler
 * must be given both. */
static bool write_output(Arena *arena, Words job, const Object *object, Text *text)
{
    bool wants_assembly = words_contain(job, "-S");
    if (!wants_assembly && !text->length) {
        elf_write(text, object);
    } else {
        assembly_write(text, object);
        if (!wants_assembly && !assemble(arena, job, text))
            return false;
    }
    return output_write(words_value(job, "-o"), text->bytes, text->length);
}

static ExitCode compile_job(Words job)
{
    ExitCode code = check_options(job);
    Input input = {0};
    if (code != EXIT_OK || !input_load_job(&input, job))
        return EXIT_BAD_INPUT;
    PipelineOptions passes = passes_for(job);
    Object *object;
    BackendOptions options = {.function_sections = words_contain(job, "-ffunction-sections"),
                              .data_sections = words_contain(job, "-fdata-sections")};
    Text text = {0};
    assembly_take_from_module(&text, input.module);
    code = compile_input(&input, &passes, options, &object);
    if (object && !write_output(&input.arena, job, object, &text))
        code = EXIT_BAD_INPUT;
    text_free(&text);
    object_free(object);
    input_free(&input);
    return code;
}

static bool needs_failed_output(const Build *build, Words job)
{
    for (uint32_t i = 0; i < build->failed_outputs.count; i++)
        if (words_contain(job, build->failed_outputs.items[i]))
            return true;
    return false;
}

static ExitCode run_jobs(Build *build, bool verbose)
{
    ExitCode worst = EXIT_OK;
    for (uint32_t i = 0; i < build->jobs.count; i++) {
        Words job = build->jobs.items[i];
        ExitCode code = worst;
        if (!needs_failed_output(build, job)) {
            if (verbose)
                print_job(job);
            code = generates_code(job) ? compile_job(job) : run_tool(build, job);
        }
        if (code != EXIT_OK && words_value(job, "-o"))
            ARENA_PUSH(&build->arena, &build->failed_outputs, words_value(job, "-o"));
        worst = exit_code_worst(worst, code);
    }
    return worst;
}

/* Temporary files */

static const Build *volatile interruptible;

static void remove_files_and_die(int signal_number)
{
    const Build *build = interruptible;
    for (uint32_t i = 0; i < build->jobs.count; i++) {
        const char *output = words_value(build->jobs.items[i], "-o");
        if (output && word_starts_with(output, build->folder))
            unlink(output);
    }
    rmdir(build->folder);
    raise(signal_number);
}

/* NULL undoes it. Signals that were ignored stay so. */
static void clean_up_on_signals(const Build *build)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    struct sigaction action = {.sa_handler = build ? remove_files_and_die : SIG_DFL,
                               .sa_flags = (int)SA_RESETHAND};
    interruptible = build ? build : interruptible;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        if (!sigaction(signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    interruptible = build;
}

/* The driver only names its temporary files, so they need a folder where the names stay free. */
static bool make_folder(Build *build)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    build->folder = mkdtemp(arena_format(&build->arena, "%s/assay-XXXXXX", parent));
    if (build->folder && !setenv("TMPDIR", build->folder, true))
        return true;
    report_error("cannot make a folder in %s: %s", parent, strerror(errno));
    return false;
}

/* Clang itself would, and gcc refuses. */
static bool overwrites_input(const Build *build)
{
    const char *output = words_value(build->command, "-o");
    for (uint32_t i = 1; i < build->command.count; i++) {
        char *word = (char *)build->command.items[i];
        if (word != output && output_overwrites(output, &(Arguments){&word, 1}))
            return true;
    }
    return false;
}

static ExitCode build_all(Build *build)
{
    bool verbose = words_contain(build->command, "-v");
    if (!make_plan(build)) {
        print_notes(build, false);
        return EXIT_BAD_INPUT;
    }
    clean_up_on_signals(build);
    /* With no code to generate, clang itself does best: it answers queries such as --version. */
    if (!any_job(build, generates_code) || words_contain(build->command, "-###"))
        return run_tool(build, build->command);
    print_notes(build, verbose);
    heap_keep_freed();
    return run_jobs(build, verbose);
}

static int run(const void *settings, const Arguments *arguments)
{
    (void)settings;
    Build build = {0};
    build.command = clang_command(&build.arena, arguments);
    ExitCode code = EXIT_BAD_INPUT;
    if (!overwrites_input(&build) && make_folder(&build)) {
        code = build_all(&build);
        directory_remove(build.folder);
        clean_up_on_signals(NULL);
    }
    arena_free(&build.arena);
    return code;
}

const Command command_cc = {
    .name = "cc",
    .operands = "FILE...",
    .most_operands = ANY_NUMBER,
    .takes_any_words = true,
    .summary = "compile and link C, with clang's options",
    .description =
        "A C compiler for make, configure and CMake. It takes clang's options. Clang is\n"
        "the front end, assay optimizes and generates all the code, and the system\n"
        "links. What assay cannot compile is refused by name. $ASSAY_CLANG names\n"
        "another clang than the one on PATH.",
    .examples = "assay cc -O2 -g main.c util.c -lm -o prog\n"
                "assay cc --target=aarch64-linux-gnu -O2 -c util.c\n"
                "make CC='assay cc'",
    .run = run,
};
