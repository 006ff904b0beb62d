#include "cli/proofs.h"

#include "host/clock.h"
#include "host/file.h"
#include "host/json.h"
#include "smt/validation/contained.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <string.h>

enum { MAX_JOBS = 512, PROGRESS_SECONDS = 10, MILLISECONDS = 1000, MAX_SAVED_NAME = 100 };

typedef struct Proof {
    const char *name;
    const char *file;
    const char *pass; /* of a step */
    uint32_t step;
    SymbolId symbol;
    bool is_running;
    ValidationJob job;
    Validation validation;
} Proof;

static uint32_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

bool proofs_start(Proofs *proofs, const ProofSettings *settings, const char *suite)
{
    *proofs = (Proofs){
        settings, {suite, settings->json, settings->junit}, .last_progress = wall_seconds()};
    proofs->jobs = (uint32_t)MIN(settings->jobs ? settings->jobs : core_count(), MAX_JOBS);
    if (!solver_settings_start(&settings->solver))
        return false;
    if (!settings->save || directory_create(settings->save))
        return true;
    report_error("cannot create %s: %s", settings->save, strerror(errno));
    return false;
}

/* Reporting */

static void add_as_file_name(Text *path, const char *name)
{
    for (size_t i = 0; name[i] && i < MAX_SAVED_NAME; i++)
        text_add_char(path, isalnum((unsigned char)name[i]) ? name[i] : '_');
    text_add_char(path, '.');
}

static void save_reproducers(Proofs *proofs, Proof *proof)
{
    static const char *const sides[] = {"source", "target"};
    Validation *validation = &proof->validation;
    for (size_t i = 0; i < COUNT_OF(sides) && validation->reproducers[i].length; i++) {
        Text path = {0};
        text_format(&path, "%s/", proofs->settings->save);
        if (proof->file)
            add_as_file_name(&path, proof->file + strlen(proof->file) -
                                        MIN(strlen(proof->file), MAX_SAVED_NAME));
        add_as_file_name(&path, proof->name);
        if (proof->pass)
            text_format(&path, "%u.", proof->step);
        text_format(&path, "%s.ll", sides[i]);
        const Text *module = &validation->reproducers[i];
        if (output_write(path.bytes, module->bytes, module->length))
            text_format(&validation->detail, "\nsaved %s", path.bytes);
        text_free(&path);
    }
}

static json_t *json_fields(const Proof *proof)
{
    json_t *fields = json_pack("{s:f}", "seconds", proof->validation.seconds);
    static const char *const deciders[] = {
        [DECIDER_TERMS] = "none", [DECIDER_CADICAL] = "cadical", [DECIDER_Z3] = "z3"};
    if (proof->validation.verdict == PROOF_PROVED)
        json_object_set_new(fields, "solver", json_string(deciders[proof->validation.decider]));
    if (proof->file)
        json_object_set_new(fields, "file", json_c_string(proof->file));
    if (proof->pass)
        json_object_update_new(
            fields, json_pack("{s:s, s:i}", "pass", proof->pass, "step", (int)proof->step));
    if (proof->validation.verdict == PROOF_BOUNDED)
        json_object_set_new(fields, "bound", json_integer(proof->validation.bound));
    return fields;
}

static void report(Proofs *proofs, Proof *proof)
{
    Validation *validation = &proof->validation;
    while (validation->detail.length &&
           validation->detail.bytes[validation->detail.length - 1] == '\n')
        text_truncate(&validation->detail, validation->detail.length - 1);
    save_reproducers(proofs, proof);
    Text name = {0};
    if (proof->file && !proofs->verdicts.json)
        text_format(&name, "%s: ", proof->file);
    text_add(&name, proof->name);
    if (proof->pass && !proofs->verdicts.json)
        text_format(&name, ", step %u, %s", proof->step, proof->pass);
    proofs->counts[validation->verdict]++;
    if (validation->verdict == PROOF_REFUTED && !proofs->first_wrong_pass)
        proofs->first_wrong_pass = proof->pass;
    verdicts_add(&proofs->verdicts, text_string(&name), proof_verdict_text(validation->verdict),
                 exit_code_of_proof(validation->verdict), text_string(&validation->detail),
                 json_fields(proof));
    text_free(&name);
}

static uint32_t severity(ProofVerdict verdict)
{
    return verdict == PROOF_REFUTED ? PROOF_VERDICT_COUNT : verdict;
}

/* A function's verdict is that of its first worst step. */
static void add_to_total(Validation *total, Proof *proof)
{
    Validation *step = &proof->validation;
    total->seconds += step->seconds;
    total->decider = MAX(total->decider, step->decider);
    bool is_shallower = step->verdict == total->verdict && step->bound < total->bound;
    if (severity(step->verdict) <= severity(total->verdict) && !is_shallower)
        return;
    Validation worse = {step->verdict, step->bound, total->seconds};
    text_format(&worse.detail, "step %u, %s: %s", proof->step, proof->pass,
                text_string(&step->detail));
    memcpy(worse.reproducers, step->reproducers, sizeof worse.reproducers);
    memset(step->reproducers, 0, sizeof step->reproducers);
    validation_free(total);
    *total = worse;
}

static void print_counts(const Proofs *proofs, const char *end)
{
    const char *separator = "";
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++, separator = ", ")
        fprintf(stderr, "%s%u %s", separator, proofs->counts[verdict], proof_verdict_text(verdict));
    fputs(end, stderr);
}

static void report_finished(Proofs *proofs)
{
    for (; proofs->reported < proofs->queue.count; proofs->reported++) {
        Proof *proof = &proofs->queue.items[proofs->reported];
        if (proof->is_running)
            break;
        if (proof->pass && proofs->totals)
            add_to_total(&proofs->totals[proof->symbol], proof);
        else
            report(proofs, proof);
        validation_free(&proof->validation);
    }
    if (wall_seconds() > proofs->last_progress + (double)PROGRESS_SECONDS) {
        fprintf(stderr, "assay: %u proofs done; ", proofs->queue.count - proofs->running);
        print_counts(proofs, " so far\n");
        proofs->last_progress = wall_seconds();
    }
}

/* Running */

static void wait_for_some(Proofs *proofs)
{
    struct pollfd pipes[MAX_JOBS];
    Proof *owners[MAX_JOBS];
    nfds_t count = 0;
    for (uint32_t i = proofs->reported; i < proofs->queue.count; i++)
        if (proofs->queue.items[i].is_running) {
            owners[count] = &proofs->queue.items[i];
            pipes[count++] = (struct pollfd){proofs->queue.items[i].job.pipe, POLLIN};
        }
    poll(pipes, count, PROGRESS_SECONDS * MILLISECONDS);
    for (nfds_t i = 0; i < count; i++)
        if (pipes[i].revents) {
            owners[i]->validation = validation_finish(owners[i]->job);
            owners[i]->is_running = false;
            proofs->running--;
        }
    report_finished(proofs);
}

static void enqueue(Proofs *proofs, const char *name, Proof proof)
{
    proof.name = arena_string(&proofs->arena, name, strlen(name));
    proof.file = proofs->file;
    proofs->running += proof.is_running;
    VEC_PUSH(&proofs->queue, proof);
    report_finished(proofs);
}

static void launch(Proofs *proofs, const Func *source, const Func *target, ValidateOptions options,
                   Proof proof)
{
    while (proofs->running >= proofs->jobs)
        wait_for_some(proofs);
    options.seconds = proofs->settings->timeout;
    options.megabytes = (uint32_t)MIN(proofs->settings->megabytes, UINT32_MAX);
    options.wants_reproducers = proofs->settings->save != NULL;
    options.solver = solver_options(&proofs->settings->solver);
    proof.job = validation_start(source, target, &options);
    proof.is_running = proof.job.pipe >= 0;
    if (!proof.is_running)
        proof.validation = validation_finish(proof.job);
    enqueue(proofs, func_symbol(source)->name, proof);
}

void proofs_add_pair(Proofs *proofs, const Func *source, const Func *target,
                     ValidateOptions options)
{
    launch(proofs, source, target, options, (Proof){0});
}

bool proofs_add_step(void *user, const PassChange *change)
{
    Proofs *proofs = user;
    const Func *f = change->after;
    Proof proof = {.pass = pass_name(change->pass), .step = ++proofs->steps, .symbol = f->symbol};
    bool is_wanted = !proofs->totals || (f->symbol < proofs->total_count &&
                                         proofs->totals[f->symbol].verdict != PROOF_UNSUPPORTED);
    bool knows_callers = change->whole_module && change->pass == PASS_ARGUMENTS;
    if (is_wanted)
        launch(proofs, change->before, f, (ValidateOptions){.knows_callers = knows_callers}, proof);
    return true;
}

void proofs_add_verdict(Proofs *proofs, const char *name, Validation validation)
{
    enqueue(proofs, name, (Proof){.validation = validation});
}

void proofs_wait(Proofs *proofs)
{
    while (proofs->running)
        wait_for_some(proofs);
}

ExitCode proofs_finish(Proofs *proofs)
{
    proofs_wait(proofs);
    if (proofs->queue.count > 1 && !proofs->verdicts.json)
        print_counts(proofs, "\n");
    VEC_FREE(&proofs->queue);
    arena_free(&proofs->arena);
    return verdicts_finish(&proofs->verdicts);
}
