/* assay reduce: shrinks a module that fails, and names what is at fault. */
#include "cli/command.h"

#include "cli/compiler_options.h"
#include "cli/input.h"
#include "cli/output.h"
#include "fuzz/reduce/reduce.h"
#include "host/clock.h"
#include "host/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SECONDS_BETWEEN_REPORTS 1.0

typedef struct Settings {
    CompilerCommands commands;
    const char *test;
    const char *entry;
    const char *output;
    const char *driver;
    uint64_t jobs;
    bool quiet;
} Settings;

typedef struct Progress {
    const Settings *settings;
    double last_report;
} Progress;

static volatile sig_atomic_t interrupted;

/* A second signal ends the process at once. */
static void on_signal(int number)
{
    interrupted = 1;
    signal(number, SIG_DFL);
}

static bool names_a_file(const char *path)
{
    return path && strcmp(path, "-") != 0;
}

/* Also saves the result so far, which a kill then cannot take away. */
static void report_progress(void *user, const Reduction *reduction, const char *step)
{
    Progress *progress = user;
    const Settings *settings = progress->settings;
    if (wall_seconds() - progress->last_report < SECONDS_BETWEEN_REPORTS)
        return;
    progress->last_report = wall_seconds();
    if (!settings->quiet)
        fprintf(stderr, "%u instructions after %" PRIu64 " tests (%s)\n", reduction->size,
                reduction->tests, step);
    if (reduction->size == reduction->original_size || !names_a_file(settings->output) ||
        file_is_stream(settings->output))
        return;
    Text text = {0};
    reduction_print(&text, reduction, settings->test);
    file_write(settings->output, text_string(&text), text.length);
    text_free(&text);
}

static ExitCode deliver(const Settings *settings, const Reduction *reduction)
{
    Text text = {0};
    reduction_print(&text, reduction, settings->test);
    bool written = output_write(settings->output, text_string(&text), text.length);
    text_free(&text);
    const Text *driver = &reduction->blame.driver;
    if (settings->driver && driver->length)
        written &= output_write(settings->driver, driver->bytes, driver->length);
    else if (settings->driver)
        fputs("assay: no driver is written, since this is no wrong code from --backend\n", stderr);
    if (!settings->quiet) {
        fprintf(stderr, "reduced %u instructions to %u in %" PRIu64 " tests\n",
                reduction->original_size, reduction->size, reduction->tests);
        if (reduction->blame.text.length)
            fprintf(stderr, "blame: %s\n", reduction->blame.text.bytes);
    }
    if (reduction->interrupted)
        fputs("assay: interrupted; the result is the best so far\n", stderr);
    else if (reduction->flaky)
        fputs("assay: the test is flaky: the result did not fail when it was tried again\n",
              stderr);
    return !written                                     ? EXIT_BAD_INPUT
           : reduction->interrupted || reduction->flaky ? EXIT_NO_VERDICT
                                                        : EXIT_OK;
}

static ExitCode reduce_input(const Settings *settings, const Input *input, Oracle *oracle,
                             const Failure *failure)
{
    Progress progress = {settings};
    ReduceOptions options = {
        oracle,          settings->test,    (uint32_t)MIN(settings->jobs, UINT32_MAX),
        report_progress, .user = &progress, .stop = &interrupted};
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    Reduction reduction;
    ReduceEnd end = reduce(input->module, failure, &options, &reduction);
    if (end == REDUCED && oracle && !interrupted &&
        !oracle_recheck(oracle, (Unit){reduction.module}, &reduction.failure, NULL)) {
        reduction_free(&reduction);
        options.keeps_command = true;
        end = reduce(input->module, failure, &options, &reduction);
    }
    ExitCode code = EXIT_NO_VERDICT;
    if (end == REDUCED)
        code = deliver(settings, &reduction);
    else if (interrupted)
        report_error("interrupted before anything was reduced");
    else if (end == REDUCE_FLAKY || failure)
        report_error("the test is flaky: %s fails on some runs and not on others", input->path);
    else
        code = report_error(
            "%s does not fail: the test must exit with 0 on it, as assay prints it, but gives %s",
            input->path, text_string(&reduction.refusal));
    reduction_free(&reduction);
    return code;
}

static const char *entry_name(const Settings *settings)
{
    return settings->entry ? settings->entry + (*settings->entry == '@') : NULL;
}

static ExitCode reduce_by_oracle(const Settings *settings, const Input *input)
{
    SymbolId entry = settings->entry ? module_find(input->module, entry_name(settings)) : NO_SYMBOL;
    const Symbol *symbol = entry ? module_symbol(input->module, entry) : NULL;
    if (settings->entry && !(symbol && symbol->body))
        return symbol && symbol->unsupported
                   ? report_error("@%s is unsupported: %s", symbol->name, symbol->unsupported)
                   : report_error("%s defines no function @%s", input->path, entry_name(settings));
    Compiler compiler;
    Diagnostic error;
    if (!compiler_open(&compiler, settings->commands, &error))
        return report_error("%s", error.message);
    Oracle *oracle = oracle_new(&compiler, NULL);
    Failure recorded = {0}, failure = {0};
    Text obstacle = {0};
    bool has_header = failure_read_header(&recorded, input->source.bytes, input->source.length);
    ExitCode code =
        reduce_find_failure(oracle, (Unit){input->module, &input->source},
                            has_header ? &recorded : NULL, entry_name(settings), &failure,
                            &obstacle)
            ? reduce_input(settings, input, oracle, &failure)
        : oracle_error(oracle)
            ? report_error("%s", oracle_error(oracle)->message)
            : report_error("%s does not fail, so there is nothing to reduce%s%s", input->path,
                           obstacle.length ? "; not compared: " : "", text_string(&obstacle));
    text_free(&obstacle);
    failure_free(&recorded);
    failure_free(&failure);
    oracle_free(oracle);
    compiler_close(&compiler);
    return code;
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    if (commands_are_given(settings->commands) && settings->test)
        return report_error("--test cannot be given with --optimizer or --backend");
    if (settings->entry && settings->test)
        return report_error("--entry cannot be given with --test, which alone says what fails");
    if (output_overwrites(settings->output, arguments) ||
        output_overwrites(settings->driver, arguments))
        return EXIT_BAD_INPUT;
    Input input;
    ExitCode code = EXIT_BAD_INPUT;
    if (input_load(&input, arguments->operands[0]))
        code = settings->test ? reduce_input(settings, &input, NULL, NULL)
                              : reduce_by_oracle(settings, &input);
    input_free(&input);
    return (int)code;
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    COMPILER_OPTIONS(FIELD(commands)),
    {"test", OPTION_STRING, FIELD(test), "CMD",
     "keep this command exiting with 0, given a candidate's path"},
    {"entry", OPTION_STRING, FIELD(entry), "NAME", "look for a failure of this function alone"},
    {"o", OPTION_STRING, FIELD(output), "OUT", "write here instead of to standard output"},
    {"c-driver", OPTION_STRING, FIELD(driver), "FILE",
     "with --backend, write a C program that shows the wrong result"},
    {"jobs", OPTION_COUNT, FIELD(jobs), "N", "test this many candidates at once (default 1)"},
    {"quiet", OPTION_FLAG, FIELD(quiet), NULL, "show no progress"},
    {0},
};

const Command command_reduce = {
    .name = "reduce",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "shrink a failing program and name the guilty pass",
    .description =
        "Works out how the input fails, and shrinks it while it fails in the same way and stays "
        "free of undefined behaviour. The result is one file that `assay diff` replays, with the "
        "input, both results and the blame in its header.\n\n"
        "Exits with 0 when it is done, 2 if the input does not fail, and 3 if the test is flaky or "
        "it was interrupted, which leaves the best result so far.",
    .examples = "assay reduce prog.ll -o small.ll\n"
                "assay reduce prog.ll --optimizer 'opt-22 -S -O2' --jobs 4\n"
                "assay reduce prog.ll --test ./interesting.sh",
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
