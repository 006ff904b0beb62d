/* assay fuzz: runs a campaign and shows how it goes. */
#include "cli/command.h"

#include "cli/compiler_options.h"
#include "cli/output.h"
#include "cli/shard.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/findings.h"
#include "host/clock.h"
#include "host/json.h"
#include "host/markup.h"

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
    bool corpus_only;
    Words known;
    Words baselines;
    int severity;
    const char *junit;
    bool stop;
    bool json;
} Settings;

typedef struct Listed {
    char *folder;
    json_t *record;
} Listed;

typedef struct Display {
    Verdicts verdicts;
    bool on_terminal;
    bool line_is_open;
    double next_log; /* on the wall clock; 0 before the first status */
    VEC(Listed) listed;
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

static void describe_finding(Text *detail, const json_t *record)
{
    static const char *const shown[] = {"kind", "detail", "expected", "actual"};
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        if (*json_string_at(finding_failure(record), shown[i]))
            text_format(detail, "%-8s  %s\n", shown[i],
                        json_string_at(finding_failure(record), shown[i]));
    text_format(detail, "%-8s  %s\n", "replay", json_string_at(record, "replay"));
    if (json_is_false(json_object_get(record, "reproduces")))
        text_add(detail, "it no longer reproduces; delete its folder if it is fixed\n");
}

static void show_finding(void *context, const char *folder, json_t *record)
{
    Display *display = context;
    FindingStatus status = finding_status(record);
    Text detail = {0};
    if (record)
        VEC_PUSH(&display->listed,
                 (Listed){heap_copy(folder, strlen(folder) + 1), json_incref(record)});
    else
        text_add(&detail, "this finding is damaged; replay its .ll files, then delete its folder");
    if (record && status == STATUS_NEW)
        describe_finding(&detail, record);
    clear_status(display);
    /* In text, the summary lists those that are not new. */
    if (status == STATUS_NEW || display->verdicts.json)
        verdicts_add(&display->verdicts, display->verdicts.json ? basename(folder) : folder,
                     status == STATUS_NEW ? run_verdict_text(RUN_MISMATCH)
                                          : finding_status_name(status),
                     status == STATUS_NEW ? EXIT_FINDING : EXIT_OK, text_string(&detail),
                     json_pack("{so sO* sO*}", "folder", json_c_string(folder), "severity",
                               json_object_get(record, "severity"), "cause",
                               json_object_get(record, "cause")));
    text_free(&detail);
}

static void show_notice(void *context, const char *message)
{
    clear_status(context);
    fprintf(stderr, "assay: %s\n", message);
}

static uint32_t count_listed(const Display *display, FindingStatus status)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < display->listed.count; i++)
        count += finding_status(display->listed.items[i].record) == status;
    return count;
}

static void print_summary_json(const Display *display, const CampaignStatus *status,
                               bool own_compiler)
{
    json_t *counts = tally_to_json(&status->tally);
    json_t *line = json_copy(json_object_get(counts, "totals"));
    json_object_update_new(
        line, json_pack("{si sf so sO sO so}", "findings", (int)status->findings, "seconds",
                        status->seconds, "seed", json_sprintf("%" PRIu64, status->seed), "wasted",
                        json_object_get(counts, "wasted"), "runs", json_object_get(counts, "runs"),
                        "unreached", tally_unreached_json(&status->tally, own_compiler)));
    for (FindingStatus kind = STATUS_KNOWN; kind < STATUS_COUNT; kind++)
        json_object_set_new(line, finding_status_name(kind),
                            json_integer(count_listed(display, kind)));
    output_json(line);
    json_decref(counts);
}

static int by_rank(const void *first, const void *second)
{
    const Listed *a = first, *b = second;
    int order = finding_rank(a->record, b->record);
    return order ? order : strcmp(a->folder, b->folder);
}

/* Hits have been added since each was announced. */
static void list_findings(Text *out, Display *display)
{
    for (uint32_t i = 0; i < display->listed.count; i++) {
        Finding now;
        if (finding_read(&now, display->listed.items[i].folder))
            SWAP(display->listed.items[i].record, now.record);
        finding_free(&now);
    }
    if (display->listed.count)
        qsort(display->listed.items, display->listed.count, sizeof(Listed), by_rank);
    for (uint32_t i = 0; i < display->listed.count; i++) {
        const Listed *listed = &display->listed.items[i];
        uint64_t hits = finding_hits(listed->record);
        text_format(out, "%-11s %-9s %5" PRIu64 " %s  ",
                    finding_status_name(finding_status(listed->record)),
                    severity_name(finding_severity(listed->record)), hits,
                    hits == 1 ? "hit " : "hits");
        terminal_escape(out, basename(listed->folder));
        text_add_char(out, '\n');
    }
}

/* Why this session cannot pass, whatever it found; or NULL. Most of what a fuzzer of bytes makes is
 * bound to be refused. */
static const char *lack_of_verdict(const CampaignOptions *options, const CampaignStatus *status)
{
    if (!status->programs && options->runs && status->tally.programs)
        return "no program was checked, since this folder has done its --runs; raise --runs, or "
               "give another --seed or --out";
    if (!status->programs)
        return "no program could be compared in the time; raise --time";
    if (!status->compared)
        return "no program could be compared; `assay gen | assay diff -` with the same options "
               "says why";
    bool makes_programs = options->target != TARGET_READER && options->target != TARGET_RULES;
    if (makes_programs && (2 * status->compared < status->programs ||
                           2 * status->tally.compared < status->tally.programs))
        return "most programs could not be compared; the line `wasted` says why";
    return NULL;
}

static void summarize(const CampaignOptions *options, const CampaignStatus *status,
                      Display *display)
{
    bool compiles = options->target == TARGET_DIFFERENTIAL;
    Text summary = {0};
    tally_describe(&summary, &status->tally);
    if (compiles)
        tally_describe_unreached(&summary, &status->tally, !commands_are_given(options->commands));
    if (status->ignored_failures)
        text_format(&summary, "ignored     %" PRIu64 " failures below --severity %s\n",
                    status->ignored_failures, severity_name(options->least_severity));
    list_findings(&summary, display);
    text_format(&summary, "findings    %u", status->findings);
    if (options->known.count || options->baselines.count)
        text_format(&summary, " new, %u known and %u fixed",
                    count_listed(display, STATUS_KNOWN) + count_listed(display, STATUS_BASELINE),
                    count_listed(display, STATUS_FIXED));
    text_format(&summary, " in %.1f s, with seed %" PRIu64 "\n", status->seconds, status->seed);
    if (display->verdicts.json)
        print_summary_json(display, status, compiles && !commands_are_given(options->commands));
    else
        fputs(summary.bytes, stdout);
    const char *lack = lack_of_verdict(options, status);
    if (lack)
        show_notice(display, lack);
    verdicts_record(&display->verdicts, "campaign",
                    run_verdict_text(lack ? RUN_INCONCLUSIVE : RUN_AGREE),
                    lack ? EXIT_NO_VERDICT : EXIT_OK, summary.bytes);
    text_free(&summary);
}

static bool check_settings(const Settings *settings)
{
    if (settings->jobs < 1 || settings->jobs > MAX_JOBS)
        report_error("--jobs must be from 1 to %d", MAX_JOBS);
    else if (settings->corpus_only && (!settings->corpus || settings->driver != DRIVER_BUILTIN))
        report_error("--corpus-only needs --corpus and the builtin driver");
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
                               .corpus_only = settings->corpus_only,
                               .seconds = settings->seconds,
                               .runs = settings->runs == NOT_GIVEN ? 0 : settings->runs,
                               /* Shards that each drew their own seed would not be one campaign. */
                               .has_seed = settings->seed != NOT_GIVEN || shard.count > 1,
                               .seed = settings->seed == NOT_GIVEN ? 0 : settings->seed,
                               .jobs = (uint32_t)settings->jobs,
                               .shard = shard.index,
                               .shards = shard.count,
                               .known = settings->known,
                               .baselines = settings->baselines,
                               .least_severity = (Severity)settings->severity,
                               .stop_at_finding = settings->stop,
                               .listener = {&display, show_status, show_finding, show_notice}};
    CampaignStatus status;
    Diagnostic error;
    bool ran = campaign_run(&options, &status, &error);
    clear_status(&display);
    if (status.saw_new_failure && !status.findings)
        verdicts_add(&display.verdicts, "unsaved", run_verdict_text(RUN_MISMATCH), EXIT_FINDING,
                     "a new failure was seen, but its folder is gone or could not be written",
                     NULL);
    if (ran)
        summarize(&options, &status, &display);
    else
        verdicts_record(&display.verdicts, "campaign", "error", report_error("%s", error.message),
                        error.message);
    for (uint32_t i = 0; i < display.listed.count; i++) {
        free(display.listed.items[i].folder);
        json_decref(display.listed.items[i].record);
    }
    VEC_FREE(&display.listed);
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
    {"corpus", OPTION_STRING, FIELD(corpus), "DIR",
     "also mutate the functions and loops of the .ll files under this folder"},
    {"corpus-only", OPTION_FLAG, FIELD(corpus_only), NULL, "generate no programs besides"},
    {"known", OPTION_STRINGS, FIELD(known), "DIR",
     "a campaign's folder, or one of reduced files, whose causes are not new; may be repeated"},
    {"baseline", OPTION_STRINGS, FIELD(baselines), "CMD",
     "another version of the tool, whose failures are not new; may be repeated"},
    {"severity", OPTION_CHOICE, FIELD(severity), SEVERITY_NAMES,
     "ignore failures that are less severe (default poison, which ignores none)"},
    {"stop-at-finding", OPTION_FLAG, FIELD(stop), NULL, "end at the first new finding"},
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
        "Exits with 1 if it saw a new failure or the folder holds one, and with 3 if it compared "
        "fewer than half of its programs.",
    .examples = "assay fuzz --time 60 --jobs 4\n"
                "assay fuzz --time 600 --optimizer 'opt-14 -S -O2' --out llvm-14\n"
                "assay fuzz --time 600 --optimizer 'opt-22 -S -O2' --known corpus/found\n"
                "assay fuzz --time 60 --driver libfuzzer",
    .options = options,
    .defaults =
        &(const Settings){.runs = NOT_GIVEN, .seed = NOT_GIVEN, .jobs = 1, .out = "assay-out"},
    .settings_size = sizeof(Settings),
    .run = run,
};
