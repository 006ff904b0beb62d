#include "cli/steps/each_pass.h"

#include "cli/steps/database.h"
#include "cli/steps/step_page.h"
#include "cli/steps/workers.h"
#include "host/clock.h"
#include "host/directory.h"
#include "host/markup.h"

#include <errno.h>
#include <string.h>

enum { MINUTE = 60, LONGEST_IN_SECONDS = 2 * MINUTE };

typedef struct StepReport {
    Proofs *proofs;
    const EachPassSettings *settings;
    Summary summary;
    StepPage page;
    double start;
} StepReport;

static void take_record(void *user, json_t *record)
{
    StepReport *report = user;
    uint32_t pass = summary_add(&report->summary, record);
    if (report->settings->html)
        step_page_add(&report->page, record, pass);
    proofs_report(report->proofs, record);
}

static void tell_progress(void *user, double done)
{
    StepReport *report = user;
    if (done <= 0 || done >= 1 || !proofs_progress_is_due(report->proofs))
        return;
    const VerdictCounts *counts =
        report->settings->shows_steps ? &report->summary.steps : &report->summary.functions;
    double left = (wall_seconds() - report->start) * (1 - done) / done;
    bool is_soon = left < (double)LONGEST_IN_SECONDS;
    fprintf(stderr, "assay: %.0f%% done, about %.0f %s left; %u of %u proved, %u refuted\n",
            100 * done, is_soon ? left : left / (double)MINUTE, is_soon ? "seconds" : "minutes",
            counts->counts[PROOF_PROVED], counts->total, counts->counts[PROOF_REFUTED]);
}

static ExitCode finish_report(StepReport *report)
{
    Text text = {0}, shown = {0};
    summary_print_tables(&text, &report->summary);
    summary_print_totals(&text, &report->summary);
    terminal_escape(&shown, text_string(&text));
    fputs(text_string(&shown), stderr);
    text_truncate(&text, 0);
    if (report->settings->html)
        step_page_print(&text, &report->page, &report->summary);
    bool is_written = !text.length || output_write(report->settings->html, text.bytes, text.length);
    text_free(&text);
    text_free(&shown);
    step_page_free(&report->page);
    summary_free(&report->summary);
    return is_written ? EXIT_OK : EXIT_BAD_INPUT;
}

static ExitCode validate_files(Proofs *proofs, const EachPassSettings *settings, Compilations files,
                               const Tracer *optimizer, Selection selection)
{
    bool names_files = files.count > 1 || settings->build;
    if (files.count > 1) {
        uint32_t kept = 0;
        for (uint64_t i = selection.shard.index; i < files.count; i += selection.shard.count)
            files.items[kept++] = files.items[i];
        files.count = kept;
        selection.shard = (Shard){0, 1};
    }
    Scratch scratch;
    if (!scratch_open(&scratch))
        return report_error("cannot make a temporary folder: %s", strerror(errno));
    StepReport report = {proofs, settings, .start = wall_seconds()};
    StepOptions options = {proofs->queue.budget,   selection,    settings->shows_steps,
                           settings->html != NULL, scratch.path, {take_record, &report},
                           tell_progress};
    proofs->is_summarized = true;
    workers_validate(files, names_files, (CompilationMethod){optimizer, settings->uses_run_lines},
                     &options);
    scratch_close(&scratch);
    return finish_report(&report);
}

static bool open_optimizer(Tracer *tracer, Arena *arena, const EachPassSettings *settings)
{
    if (!tracer_open(tracer, arena, settings->optimizer))
        report_error("only opt, clang and rustc can be followed through their passes, and '%s "
                     "--version' names no version of LLVM",
                     tracer->program ? tracer->program : settings->optimizer);
    else if (settings->uses_run_lines && tracer->kind != TRACER_OPT)
        report_error("--run-lines needs opt, not %s", tracer->program);
    else if (settings->build && tracer->kind == TRACER_RUSTC)
        report_error("-p needs clang or opt, not %s", tracer->program);
    else
        return true;
    return false;
}

ExitCode validate_each_pass(Proofs *proofs, const EachPassSettings *settings, Words files,
                            Selection selection)
{
    Arena arena = {0};
    Tracer tracer;
    Compilations list = {0};
    for (uint32_t i = 0; i < files.count && !settings->build; i++)
        ARENA_PUSH(&arena, &list, (Compilation){files.items[i]});
    ExitCode code = EXIT_BAD_INPUT;
    if ((!settings->optimizer || open_optimizer(&tracer, &arena, settings)) &&
        (!settings->build || database_read(&arena, settings->build, files, &list)))
        code =
            validate_files(proofs, settings, list, settings->optimizer ? &tracer : NULL, selection);
    arena_free(&arena);
    return code;
}
