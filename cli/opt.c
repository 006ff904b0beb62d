/* assay opt: optimizes a module and prints it. */
#include "cli/command.h"

#include "cli/input.h"
#include "cli/proofs.h"
#include "host/heap.h"
#include "optimizer/ir/text/print.h"
#include "optimizer/passes/pipeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NO_THRESHOLD INT64_MIN
#define NO_STEP_LIMIT UINT64_MAX

enum { MAX_VECTOR_WIDTH = 64 };

typedef struct Settings {
    int level;
    const char *passes;
    const char *output;
    int64_t inline_threshold;
    uint64_t vector_width;
    uint64_t stress;
    uint64_t steps;
    bool remarks;
    bool verify;
    bool time;
    bool validate;
    ProofSettings proof;
} Settings;

typedef VEC(PassId) PassList;

static void report_unknown_pass(const char *name, size_t length)
{
    const char *known[PASS_COUNT];
    for (PassId pass = 0; pass < PASS_COUNT; pass++)
        known[pass] = pass_name(pass);
    Text word = {0};
    text_append(&word, name, length);
    report_unknown("pass", text_string(&word), known, PASS_COUNT);
    text_free(&word);
}

static bool parse_passes(const char *names, PassList *passes)
{
    do {
        size_t length = strcspn(names, ",");
        PassId pass = pass_find(names, length);
        if (pass == PASS_COUNT) {
            report_unknown_pass(names, length);
            return false;
        }
        VEC_PUSH(passes, pass);
        names += length;
    } while (*names++);
    return true;
}

static bool check_settings(const Settings *settings)
{
    uint64_t width = settings->vector_width;
    int64_t threshold = settings->inline_threshold;
    if (width > MAX_VECTOR_WIDTH || (width & (width - 1)))
        report_error("--vector-width must be a power of two from 1 to %d", MAX_VECTOR_WIDTH);
    else if (threshold != NO_THRESHOLD && (threshold < INT32_MIN || threshold > INT32_MAX))
        report_error("--inline-threshold must fit in 32 bits");
    else if (!settings->validate &&
             (settings->proof.json || settings->proof.junit || settings->proof.save))
        report_error("--json, --junit and --save need --validate");
    else
        return true;
    return false;
}

static PipelineOptions pipeline_options(const Settings *settings, const PassList *passes)
{
    return (PipelineOptions){
        .level = (uint32_t)settings->level,
        .passes = passes->items,
        .pass_count = passes->count,
        .has_inline_threshold = settings->inline_threshold != NO_THRESHOLD,
        .inline_threshold = (int32_t)MAX(settings->inline_threshold, INT32_MIN),
        .vector_width = (uint32_t)settings->vector_width,
        .verify = settings->verify,
        .stress_seed = settings->stress,
        .has_step_limit = settings->steps != NO_STEP_LIMIT,
        .step_limit = settings->steps,
    };
}

static void print_times(const double *seconds, const PipelineCounters *counters)
{
    fprintf(stderr, "%-16s %12s %8s\n", "pass", "microseconds", "changes");
    for (PassId pass = 0; pass < PASS_COUNT; pass++)
        if (seconds[pass] > 0)
            fprintf(stderr, "%-16s %12.0f %8" PRIu64 "\n", pass_name(pass), seconds[pass] * 1e6,
                    counters->passes[pass]);
}

static void print_step(const PipelineResult *result)
{
    const PipelineStep *step = &result->last;
    fprintf(stderr, "step %" PRIu64 ": %s", result->steps, pass_name(step->pass));
    if (step->rule)
        fprintf(stderr, ", rule %s", step->rule);
    if (step->function)
        fprintf(stderr, ", on @%s", step->function);
    fputc('\n', stderr);
}

static ExitCode optimize(const Settings *settings, const PassList *passes, Module *m,
                         Proofs *proofs)
{
    Text remarks = {0};
    double seconds[PASS_COUNT] = {0};
    PipelineCounters counters = {0};
    PipelineOptions options = pipeline_options(settings, passes);
    options.remarks = settings->remarks ? &remarks : NULL;
    options.pass_seconds = settings->time ? seconds : NULL;
    options.counters = &counters;
    options.verify |= proofs != NULL;
    options.on_change = proofs ? proofs_add_step : NULL;
    options.user = proofs;

    PipelineResult result;
    bool finished = pipeline_run(m, &options, &result);
    fputs(text_string(&remarks), stderr);
    text_free(&remarks);
    if (settings->time)
        print_times(seconds, &counters);
    if (result.steps && (options.has_step_limit || !finished))
        print_step(&result);
    if (result.invalid)
        report_error("%s made invalid IR: %s", pass_name(result.last.pass), result.error.message);
    return finished ? EXIT_OK : EXIT_FINDING;
}

static ExitCode optimize_validated(const Settings *settings, const PassList *passes, Module *m)
{
    Proofs proofs;
    if (!proofs_start(&proofs, &settings->proof, "opt"))
        return EXIT_BAD_INPUT;
    proofs.verdicts.on_standard_error = !settings->output || !strcmp(settings->output, "-");
    ExitCode code = optimize(settings, passes, m, &proofs);
    return exit_code_worst(code, proofs_finish(&proofs));
}

static ExitCode write_module(const char *path, const Module *m)
{
    Text text = {0};
    print_module(&text, m);
    bool written = output_write(path, text_string(&text), text.length);
    text_free(&text);
    return written ? EXIT_OK : EXIT_BAD_INPUT;
}

/* A refused symbol is printed as it came, but a command that fails replaces no file. */
static ExitCode process(const Settings *settings, const PassList *passes, const Input *input)
{
    ExitCode refusal = input_report_unsupported(input) ? EXIT_BAD_INPUT : EXIT_OK;
    if (refusal != EXIT_OK && settings->output)
        return refusal;
    ExitCode code = settings->validate ? optimize_validated(settings, passes, input->module)
                                       : optimize(settings, passes, input->module, NULL);
    /* Nothing may come between the lines of JSON. */
    if ((code == EXIT_OK || code == EXIT_NO_VERDICT) && (settings->output || !settings->proof.json))
        code = exit_code_worst(code, write_module(settings->output, input->module));
    return exit_code_worst(code, refusal);
}

/* The passes drop metadata, so it is read only to be printed again or checked against. */
static bool load(const Settings *settings, Input *input, const char *path)
{
    return settings->validate || settings->level == 0 ? input_load(input, path)
                                                      : input_load_for(input, path, ARCH_UNSTATED);
}

static int run(const void *given, const Arguments *arguments)
{
    const Settings *settings = given;
    /* IR may be optimized in place, but nothing else can be had back from it. */
    const char *suffix = strrchr(arguments->operands[0], '.');
    if (suffix && strcmp(suffix, ".ll") != 0 && output_overwrites(settings->output, arguments))
        return EXIT_BAD_INPUT;
    PassList passes = {0};
    heap_keep_freed();
    Input input = {0};
    ExitCode code = EXIT_BAD_INPUT;
    if (check_settings(settings) &&
        (!settings->passes || parse_passes(settings->passes, &passes)) &&
        load(settings, &input, arguments->operands[0]))
        code = process(settings, &passes, &input);
    input_free(&input);
    VEC_FREE(&passes);
    return (int)code;
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    {"O", OPTION_CHOICE, FIELD(level), "0|1|2", "the level of optimization (default 2)"},
    {"passes", OPTION_STRING, FIELD(passes), "A,B", "run these passes instead of a level's"},
    {"o", OPTION_STRING, FIELD(output), "OUT", "write here instead of to standard output"},
    {"validate", OPTION_FLAG, FIELD(validate), NULL, "prove each change that a pass makes"},
    PROOF_OPTIONS(FIELD(proof)),
    {"remarks", OPTION_FLAG, FIELD(remarks), NULL,
     "say what was inlined or vectorized, or why not"},
    {"inline-threshold", OPTION_INTEGER, FIELD(inline_threshold), "N",
     "inline the calls that cost less than this"},
    {"vector-width", OPTION_COUNT, FIELD(vector_width), "N", "vectorize with this many lanes"},
    {"verify", OPTION_FLAG, FIELD(verify), NULL, "check that each pass leaves valid IR"},
    {"time", OPTION_FLAG, FIELD(time), NULL, "print the CPU time of each pass"},
    {"stress", OPTION_COUNT, FIELD(stress), "SEED", "shuffle the passes and flip their heuristics"},
    {"steps", OPTION_COUNT, FIELD(steps), "N", "stop after N passes and rules, and name the last"},
    {0},
};

const Command command_opt = {
    .name = "opt",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "optimize a module and print it",
    .description = "Runs the passes of a level, or those of --passes in the order given:\n"
#define PASS(id, name, function, scope, summary) "\n  " name ": " summary
#include "optimizer/passes/passes.def"
#undef PASS
    ,
    .examples = "assay opt prog.ll -o fast.ll\n"
                "assay opt prog.ll --validate --json\n"
                "assay opt prog.ll --passes sroa,inline --inline-threshold 50 --remarks",
    .options = options,
    .defaults = &(const Settings){.level = MAX_LEVEL,
                                  .inline_threshold = NO_THRESHOLD,
                                  .steps = NO_STEP_LIMIT},
    .settings_size = sizeof(Settings),
    .run = run,
};
