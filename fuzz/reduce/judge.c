/* Decides whether a candidate still fails. For wrong code the interpreter goes first: it turns away
 * a candidate that is undefined or runs much longer before any compiler is started, and one that
 * rests on a choice, undef or poison which the best so far does without. */
#include "fuzz/reduce/reducer.h"

#include "host/file.h"
#include "host/process.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/ir/verify.h"

#include <string.h>
#include <unistd.h>

enum { FIRST_FUEL = 1 << 30, SCRIPT_FUEL = 1 << 26, SPARE_FUEL = 1000, ENDLESS_FUEL = 1 << 16 };
enum { MAX_QUOTED = 200 };

void candidate_free(Candidate *candidate)
{
    module_free(candidate->module);
    text_free(&candidate->text);
    failure_free(&candidate->failure);
    run_trace_forget(&candidate->trace);
}

bool candidate_prepare(const Reducer *r, const Module *m, const Failure *failure, uint32_t licences,
                       Candidate *candidate)
{
    *candidate = (Candidate){.licences = licences};
    Diagnostic error;
    if ((!(licences & MAY_GROW) && module_size(m) > r->best->size) || !verify_module(m, &error))
        return false;
    failure_print_header(&candidate->text, failure);
    size_t header = candidate->text.length;
    print_module_for(&candidate->text, m, r->best->dialect);
    candidate->hash = hash_bytes(candidate->text.bytes, candidate->text.length);
    if (idmap_get(&r->tried, candidate->hash))
        return false;
    memmove(candidate->text.bytes, candidate->text.bytes + header, candidate->text.length - header);
    text_truncate(&candidate->text, candidate->text.length - header);
    failure_copy(&candidate->failure, failure);
    candidate->module = read_module(candidate->text.bytes, candidate->text.length, &error);
    return candidate->module;
}

void candidate_note_tried(Reducer *r, const Candidate *candidate)
{
    idmap_put(&r->tried, candidate->hash, 1);
    r->best->tests++;
}

static bool script_accepts(const Reducer *r, const Text *text)
{
    Text path = {0}, command = {0};
    text_format(&path, "%s/candidate-%d.ll", r->script_path.bytes, getpid());
    text_format(&command, "%s ", r->options.script);
    shell_quote(&command, path.bytes);
    ProcessResult result = {0};
    bool accepted = file_write(path.bytes, text_string(text), text->length) &&
                    process_run_shell(command.bytes, NULL, r->script_seconds, &result);
    if (!r->best->module) {
        text_truncate(&r->best->refusal, 0);
        text_format(&r->best->refusal, "exit code %d%s%.*s", result.code,
                    result.errors.length ? ", " : "",
                    (int)MIN(strcspn(text_string(&result.errors), "\n"), MAX_QUOTED),
                    text_string(&result.errors));
    }
    process_result_free(&result);
    text_free(&path);
    text_free(&command);
    return accepted;
}

static InterpOptions interp_options(const Reducer *r, const Candidate *candidate, uint64_t fuel)
{
    InterpOptions options = compiler_interp_options(&r->best->compiler, candidate->module);
    options.fuel = fuel;
    return options;
}

static uint64_t fuel_for_candidates(const Reducer *r)
{
    if (!r->trace.functions)
        return FIRST_FUEL;
    return r->trace.blemishes & BLEMISH_ENDLESS ? ENDLESS_FUEL : 2 * r->trace.steps + SPARE_FUEL;
}

/* A program that was defined stays so for as long as it has a @main, since a script that runs it
 * could make nothing of undefined behaviour. */
static bool main_is_clean(const Reducer *r, Candidate *candidate)
{
    SymbolId id = module_find(candidate->module, "main");
    const Func *f = id ? module_symbol(candidate->module, id)->body : NULL;
    if (!f || (r->best->module && !r->trace.functions))
        return true;
    RunInput input = {0};
    input_for_main(&input, f, 1, (const char *[]){"program"});
    bool ends =
        run_trace_record(&candidate->trace, candidate->module, id, &input,
                         interp_options(r, candidate, MIN(fuel_for_candidates(r), SCRIPT_FUEL)));
    run_input_free(&input);
    return !r->best->module || (ends && !(candidate->trace.blemishes & ~r->trace.blemishes));
}

static SymbolId witnessed_entry(const Candidate *candidate)
{
    SymbolId id = module_find(candidate->module, text_string(&candidate->failure.function));
    const Func *f = id ? module_symbol(candidate->module, id)->body : NULL;
    return f && input_fits(&candidate->failure.witness, f) ? id : NO_SYMBOL;
}

/* Its end is END_RETURNED for any way of finishing. */
static RunEnd end_of_run(const Reducer *r, const Candidate *candidate, SymbolId entry,
                         uint64_t fuel)
{
    InterpOptions options = interp_options(r, candidate, fuel);
    Interp *interp = interp_new(candidate->module, &options);
    Outcome outcome = {0};
    interp_run(interp, entry, &candidate->failure.witness, &outcome);
    RunEnd end = outcome_finished(&outcome) ? END_RETURNED : outcome.end;
    outcome_free(&outcome);
    interp_free(interp);
    return end;
}

/* An endless loop is noticed only once the fuel is gone, so the first run starts with little. */
static uint64_t fuel_for_witness(const Reducer *r, const Candidate *candidate, SymbolId entry)
{
    return !r->trace.functions && end_of_run(r, candidate, entry, ENDLESS_FUEL) == END_DIVERGED
               ? ENDLESS_FUEL
               : fuel_for_candidates(r);
}

/* Much quicker than recording a trace, and it turns most candidates away. */
static bool runs_to_an_end(const Reducer *r, const Candidate *candidate, SymbolId entry)
{
    RunEnd end = end_of_run(r, candidate, entry, fuel_for_witness(r, candidate, entry));
    bool may_diverge = !r->trace.functions || r->trace.blemishes & BLEMISH_ENDLESS;
    return end == END_RETURNED || (may_diverge && end == END_DIVERGED);
}

static bool is_clean(const Reducer *r, Candidate *candidate)
{
    SymbolId entry = witnessed_entry(candidate);
    /* A target that makes poison may need some that goes unused in the source. */
    bool is_free = !r->trace.functions || candidate->licences & MAY_BLEMISH;
    uint32_t allowed = is_free ? UINT32_MAX : r->trace.blemishes;
    if (candidate->failure.kind == FAILURE_NEW_POISON)
        allowed |= BLEMISH_POISON;
    return entry &&
           run_trace_record(&candidate->trace, candidate->module, entry,
                            &candidate->failure.witness,
                            interp_options(r, candidate, fuel_for_witness(r, candidate, entry))) &&
           !(candidate->trace.blemishes & ~allowed);
}

static bool is_same_failure(const Failure *wanted, const Failure *seen, uint32_t licences)
{
    if (!seen->kind || seen->engine != wanted->engine ||
        strcmp(text_string(&seen->function), text_string(&wanted->function)) != 0)
        return false;
    if (seen->kind == wanted->kind)
        return true;
    bool is_symptom = wanted->kind == FAILURE_WRONG_EFFECTS || wanted->kind == FAILURE_WRONG_END ||
                      wanted->kind == FAILURE_NEW_UNDEFINED || wanted->kind == FAILURE_NEW_POISON;
    return licences & MAY_CHANGE_SYMPTOM && is_symptom && seen->kind == FAILURE_WRONG_VALUE;
}

static bool search_for_witness(const Reducer *r, Candidate *candidate)
{
    Failure *failure = &candidate->failure;
    CheckReport report = {0};
    oracle_check(r->oracle, (Unit){candidate->module}, &(CheckOptions){&failure->configuration, 1},
                 &report);
    bool found = false;
    for (uint32_t i = 0; i < report.entries.count && !found; i++)
        if ((found =
                 is_same_failure(failure, &report.entries.items[i].failure, candidate->licences)))
            failure_copy(failure, &report.entries.items[i].failure);
    report_free(&report);
    return found;
}

static bool oracle_accepts(const Reducer *r, const Module *m, Failure *failure, uint32_t licences)
{
    Failure seen = {0};
    bool same = oracle_recheck(r->oracle, (Unit){m}, failure, &seen) ||
                (failure_has_witness(failure) && is_same_failure(failure, &seen, licences));
    if (same)
        failure_copy(failure, &seen);
    failure_free(&seen);
    return same;
}

bool candidate_fails(Reducer *r, Candidate *candidate)
{
    if (r->options.script)
        return main_is_clean(r, candidate) && script_accepts(r, &candidate->text);
    if (!failure_has_witness(&candidate->failure))
        return oracle_accepts(r, candidate->module, &candidate->failure, 0);
    SymbolId entry = witnessed_entry(candidate);
    bool ends = entry && runs_to_an_end(r, candidate, entry);
    bool fails =
        (ends && oracle_accepts(r, candidate->module, &candidate->failure, candidate->licences)) ||
        (ends && candidate->licences & MAY_SEARCH && search_for_witness(r, candidate));
    return fails && is_clean(r, candidate);
}

bool reducer_confirm(Reducer *r, const Module *m, Failure *failure)
{
    if (!r->options.script)
        return oracle_accepts(r, m, failure, 0);
    Text text = {0};
    print_module_for(&text, m, r->best->dialect);
    bool accepted = script_accepts(r, &text);
    text_free(&text);
    return accepted;
}

void candidate_accept(Reducer *r, Candidate *candidate, const char *step)
{
    Reduction *best = r->best;
    module_free(best->module);
    best->module = candidate->module;
    candidate->module = NULL;
    failure_copy(&best->failure, &candidate->failure);
    run_trace_forget(&r->trace);
    r->trace = candidate->trace;
    candidate->trace = (RunTrace){0};
    best->size = module_size(best->module);
    if (r->options.progress)
        r->options.progress(r->options.user, best, step);
}

bool reducer_try(Reducer *r, const Module *m, const Failure *failure, uint32_t licences,
                 const char *step)
{
    Candidate candidate;
    bool fails = false;
    if (candidate_prepare(r, m, failure, licences, &candidate)) {
        candidate_note_tried(r, &candidate);
        fails = candidate_fails(r, &candidate);
    }
    if (fails)
        candidate_accept(r, &candidate, step);
    candidate_free(&candidate);
    return fails;
}
