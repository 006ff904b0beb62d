/* assay fuzz: runs a campaign and shows how it goes. */
#include "cli/command.h"

#include "cli/compiler_options.h"
#include "cli/output.h"
#include "cli/shard.h"
#include "fuzz/campaign/campaign.h"
#include "host/clock.h"
#include "host/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NOT_GIVEN UINT64_MAX
#define LOG_SECONDS 10.0

typedef struct Settings {
    double seconds;
    uint64_t runs;
    uint64_t seed;
    uint64_t jobs;
    const char *shard;
    const char *out;
    int driver;
    int target;
    CompilerCommands commands;
    const char *corpus;
    const char *junit;
    bool stop;
    bool json;
} Settings;

typedef struct Display {
    Verdicts verdicts;
    bool on_terminal;
    bool line_is_open;
    double next_log; /* on the wall clock; 0 before the first status */
} Display;

static void clear_status(Display *display)
{
    if (display->line_is_open)
        fputs("\r\033[K", stderr);
    display->line_is_open = false;
}

static void show_status(void *context, const CampaignStatus *status)
{
    Display *display = context;
    const Tally *tally = &status->tally;
    if (display->next_log <= 0) {
        fprintf(stderr, "seed %" PRIu64 "\n", status->seed);
        display->next_log = wall_seconds() + LOG_SECONDS;
    }
    if (!display->on_terminal && wall_seconds() < display->next_log)
        return;
    display->next_log = wall_seconds() + LOG_SECONDS;
    clear_status(display);
    fprintf(stderr, "%.0f s: %" PRIu64 " programs (%.0f/s), %.1f%% compared, %u findings%s",
            status->seconds, tally->programs, (double)tally->programs / MAX(status->seconds, 1e-3),
            100 * (double)tally->compared / (double)MAX(tally->programs, 1), status->findings,
            display->on_terminal ? "" : "\n");
    display->line_is_open = display->on_terminal;
}

static void show_finding(void *context, const char *folder, const json_t *record)
{
    static const char *const shown[] = {"kind", "detail", "expected", "actual", "replay"};
    Display *display = context;
    Text detail = {0};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const char *value = json_string_value(json_object_get(record, shown[i]));
        if (value)
            text_format(&detail, "%-8s  %s\n", shown[i], value);
    }
    clear_status(display);
    verdicts_add(&display->verdicts, display->verdicts.json ? strrchr(folder, '/') + 1 : folder,
                 run_verdict_text(RUN_MISMATCH), EXIT_FINDING, text_string(&detail),
                 json_pack("{so}", "folder", json_c_string(folder)));
    text_free(&detail);
}

static void show_notice(void *context, const char *message)
{
    clear_status(context);
    fprintf(stderr, "assay: %s\n", message);
}

static void print_summary_json(const CampaignStatus *status, bool own_compiler)
{
    json_t *counts = tally_to_json(&status->tally);
    json_t *line = json_copy(json_object_get(counts, "totals"));
    json_object_update_new(
        line, json_pack("{si sf so sO sO so}", "findings", (int)status->findings, "seconds",
                        status->seconds, "seed", json_sprintf("%" PRIu64, status->seed), "wasted",
                        json_object_get(counts, "wasted"), "runs", json_object_get(counts, "runs"),
                        "unreached", tally_unreached_json(&status->tally, own_compiler)));
    output_json(line);
    json_decref(counts);
}

static void summarize(const CampaignOptions *options, const CampaignStatus *status,
                      Verdicts *verdicts)
{
    bool compiles = options->target == TARGET_DIFFERENTIAL, compared = status->tally.compared > 0;
    Text summary = {0};
    tally_describe(&summary, &status->tally);
    if (compiles)
        tally_describe_unreached(&summary, &status->tally, !commands_are_given(options->commands));
    text_format(&summary, "findings    %u in %.1f s, with seed %" PRIu64 "\n", status->findings,
                status->seconds, status->seed);
    if (verdicts->json)
        print_summary_json(status, compiles && !commands_are_given(options->commands));
    else
        fputs(summary.bytes, stdout);
    if (!compared)
        show_notice(options->listener.context, "no program could be compared");
    verdicts_record(verdicts, "campaign", run_verdict_text(compared ? RUN_AGREE : RUN_INCONCLUSIVE),
                    compared ? EXIT_OK : EXIT_NO_VERDICT, summary.bytes);
    text_free(&summary);
}

static bool check_settings(const Settings *settings)
{
    if (settings->jobs < 1 || settings->jobs > MAX_JOBS)
        report_error("--jobs must be from 1 to %d", MAX_JOBS);
    else if (!settings->runs)
        report_error("--runs must be above zero");
    else if (commands_are_given(settings->commands) && settings->driver != DRIVER_BUILTIN)
        report_error("--optimizer needs the builtin driver: an outside program gives no coverage");
    else if (settings->target == TARGET_CHECKER &&
             (settings->driver != DRIVER_BUILTIN || commands_are_given(settings->commands)))
        report_error("--target checker takes no other driver and no compiler");
    else if (settings->target != TARGET_DIFFERENTIAL && settings->target != TARGET_CHECKER &&
             settings->driver == DRIVER_BUILTIN)
        report_error("--target %s needs --driver libfuzzer or afl",
                     target_name((FuzzTarget)settings->target));
    else
        return true;
    return false;
}

static int run(const void *given, const Arguments *arguments)
{
    (void)arguments;
    const Settings *settings = given;
    Shard shard;
    if (!check_settings(settings) || !shard_parse(settings->shard, &shard))
        return EXIT_BAD_INPUT;
    Display display = {{"fuzz", settings->json, settings->junit}, isatty(STDERR_FILENO)};
    CampaignOptions options = {.out = settings->out,
                               .driver = (CampaignDriver)settings->driver,
                               .target = (FuzzTarget)settings->target,
                               .commands = settings->commands,
                               .corpus = settings->corpus,
                               .seconds = settings->seconds,
                               .runs = settings->runs == NOT_GIVEN ? 0 : settings->runs,
                               /* Shards that each drew their own seed would not be one campaign. */
                               .has_seed = settings->seed != NOT_GIVEN || shard.count > 1,
                               .seed = settings->seed == NOT_GIVEN ? 0 : settings->seed,
                               .jobs = (uint32_t)settings->jobs,
                               .shard = shard.index,
                               .shards = shard.count,
                               .stop_at_finding = settings->stop,
                               .listener = {&display, show_status, show_finding, show_notice}};
    CampaignStatus status;
    Diagnostic error;
    bool ran = campaign_run(&options, &status, &error);
    clear_status(&display);
    if (ran)
        summarize(&options, &status, &display.verdicts);
    else
        verdicts_record(&display.verdicts, "campaign", "error", report_error("%s", error.message),
                        error.message);
    return (int)verdicts_finish(&display.verdicts);
}

#define FIELD(name) offsetof(Settings, name)

static const Option options[] = {
    {"time", OPTION_SECONDS, FIELD(seconds), "SECONDS", "stop after this long"},
    {"runs", OPTION_COUNT, FIELD(runs), "N", "stop once this many programs are done"},
    {"seed", OPTION_COUNT, FIELD(seed), "N", "which programs (default: the folder's, or random)"},
    {"jobs", OPTION_COUNT, FIELD(jobs), "N", "worker processes (default 1)"},
    {"shard", OPTION_STRING, FIELD(shard), "I/N", "take only every Nth program, from the Ith"},
    {"out", OPTION_STRING, FIELD(out), "DIR", "save and resume here (default assay-out)"},
    {"driver", OPTION_CHOICE, FIELD(driver), DRIVER_NAMES, "what chooses the programs"},
    {"target", OPTION_CHOICE, FIELD(target), TARGET_NAMES, "what is tested"},
    COMPILER_OPTIONS(FIELD(commands)),
    {"corpus", OPTION_STRING, FIELD(corpus), "DIR", "also mutate the .ll files of this folder"},
    {"stop-at-finding", OPTION_FLAG, FIELD(stop), NULL, "end at the first finding"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "print JSON Lines"},
    {"junit", OPTION_STRING, FIELD(junit), "FILE", "also write the findings as JUnit XML"},
    {0},
};

const Command command_fuzz = {
    .name = "fuzz",
    .summary = "generate programs and check each, until stopped",
    .description =
        "Checks generated programs as diff does. Each failure is reduced and saved in "
        "DIR/findings/SIGNATURE/, with a command that replays it. The same --out resumes.\n\n"
        "Exits with 1 after a finding, and with 3 if no program could be compared.",
    .examples = "assay fuzz --time 60 --jobs 4\n"
                "assay fuzz --time 600 --optimizer 'opt-14 -S -O2' --out llvm-14\n"
                "assay fuzz --time 60 --driver libfuzzer",
    .options = options,
    .defaults =
        &(const Settings){.runs = NOT_GIVEN, .seed = NOT_GIVEN, .jobs = 1, .out = "assay-out"},
    .settings_size = sizeof(Settings),
    .run = run,
};
