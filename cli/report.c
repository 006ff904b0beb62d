#include "cli/command.h"
#include "cli/output.h"
#include "fuzz/report/page.h"

#include <inttypes.h>

typedef struct ReportSettings {
    const char *out;
    int severity;
} ReportSettings;

static bool write_page(const Merged *merged, const char *out, Severity least)
{
    Text page = {0}, path = {0};
    report_page(&page, merged, out, least);
    text_format(&path, "%s/index.html", out);
    bool written = output_write(path.bytes, page.bytes, page.length);
    if (written)
        printf("%s: %" PRIu64 " programs, %u findings (%u duplicates dropped), a corpus of %u "
               "(from %u)\n",
               path.bytes, merged->tally.programs, merged->findings.names.count, merged->duplicates,
               merged->corpus_after, merged->corpus_before);
    text_free(&page);
    text_free(&path);
    return written;
}

static int run_report(const void *untyped, const Arguments *arguments)
{
    const ReportSettings *settings = untyped;
    Merged merged;
    Diagnostic error;
    ExitCode code = EXIT_OK;
    if (!campaign_merge((const char *const *)arguments->operands,
                        (uint32_t)arguments->operand_count, settings->out, &merged, &error))
        code = report_error("%s", error.message);
    else if (!write_page(&merged, settings->out, (Severity)settings->severity))
        code = EXIT_BAD_INPUT;
    if (merged.corpus_note)
        fprintf(stderr, "assay: %s\n", merged.corpus_note);
    merged_free(&merged);
    return code;
}

const Command command_report = {
    .name = "report",
    .operands = "DIR...",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "merge campaign folders and write an HTML page",
    .description = "Merges the folders of campaigns or shards into one, without duplicate findings "
                   "and with a minimized corpus, and writes index.html there. The page stands "
                   "alone. Exits with 0 once it is written, whatever the campaigns found.",
    .examples = "assay report assay-out\n"
                "assay report shards/* --out merged",
    .options = (const Option[]){{"out", OPTION_STRING, offsetof(ReportSettings, out), "DIR",
                                 "the merged folder (default assay-report)"},
                                {"severity", OPTION_CHOICE, offsetof(ReportSettings, severity),
                                 SEVERITY_NAMES,
                                 "leave less severe findings off the page (default poison)"},
                                {0}},
    .defaults = &(const ReportSettings){.out = "assay-report"},
    .settings_size = sizeof(ReportSettings),
    .run = run_report,
};
