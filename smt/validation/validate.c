/* The order of attempts, cheapest first: a few runs in the interpreter, a proof, a longer search in
 * the interpreter, and loops unrolled further and further. Calls to defined functions are first
 * taken on trust where both sides make them, and seen through if that proves nothing. */
#include "smt/validation/validate.h"

#include "host/clock.h"
#include "smt/validation/induction/induction.h"
#include "smt/validation/static_checks.h"
#include "smt/validation/unrolled.h"

enum { FIRST_BOUND = 2, LAST_BOUND = 32 };

/* Of the time that is left. */
#define INDUCTION_SHARE 0.75
#define SEARCH_SHARE 0.2
#define DEEPER_SHARE 0.15

typedef struct Validator {
    const Func *source;
    const Func *target;
    const ValidateOptions *options;
    double deadline;
    SolverSession session;
    Tester tester;
    Validation result;
    bool has_searched;
    bool has_opaque_calls;
    bool is_settled;
} Validator;

static double share_of_time(const Validator *v, double share)
{
    double now = thread_seconds();
    return now + (v->deadline - now) * share;
}

static void settle_as_proved(Validator *v)
{
    v->is_settled = true;
    v->result.verdict = PROOF_PROVED;
    text_truncate(&v->result.detail, 0);
    if (v->target->unmodelled)
        text_format(&v->result.detail, "%s was ignored", v->target->unmodelled);
}

static void search_once(Validator *v)
{
    if (!v->has_searched && !v->is_settled && !v->options->skip_testing)
        v->is_settled = tester_search(&v->tester, share_of_time(v, SEARCH_SHARE));
    v->has_searched = true;
}

static void explain(Validator *v, const char *why)
{
    if (!v->result.detail.length)
        text_add(&v->result.detail, why);
}

/* `broken` is a promise of the target that cannot be checked, which leaves only refutation. */
static void unroll(Validator *v, Simulation settings, Prover *prover, const char *broken)
{
    Text why = {0};
    UnrolledResult result = UNROLLED_BOUNDED;
    prover->deadline = v->deadline;
    for (settings.bound = FIRST_BOUND; result == UNROLLED_BOUNDED && settings.bound <= LAST_BOUND;
         settings.bound *= 2) {
        settings.deadline = prover->deadline;
        result = check_unrolled(&settings, prover, &v->tester, &why);
        if (result == UNROLLED_BOUNDED && !broken) {
            v->result.verdict = PROOF_BOUNDED;
            v->result.bound = MAX(v->result.bound, settings.bound);
        }
        if (settings.bound == FIRST_BOUND)
            prover->deadline = share_of_time(v, DEEPER_SHARE);
    }
    if (result == UNROLLED_PROVED && !broken)
        settle_as_proved(v);
    else if (result == UNROLLED_REFUTED)
        v->is_settled = true;
    else if (v->result.verdict != PROOF_BOUNDED)
        explain(v, broken ? broken : text_string(&why));
    text_free(&why);
}

static void prove(Validator *v, World *w, bool inline_all)
{
    check_function_attributes(w);
    const char *broken = w->trouble;
    w->trouble = NULL;
    Program programs[SIDE_COUNT] = {{0}};
    programs_build(w, inline_all, programs);
    if (w->trouble) {
        explain(v, w->trouble);
        return;
    }
    programs_pair_locals(w, programs);
    v->has_opaque_calls = programs[SOURCE].opaque.count || programs[TARGET].opaque.count;
    Prover prover = {w, solver_new(w->t, &v->session), share_of_time(v, INDUCTION_SHARE),
                     v->options->megabytes};
    Simulation settings = {w, programs, v->options->dialect ? v->options->dialect : NEWEST_DIALECT,
                           .deadline = prover.deadline, .knows_callers = v->options->knows_callers};
    if (!broken && (programs[SOURCE].loops.count || programs[TARGET].loops.count)) {
        Text why = {0};
        if (prove_by_induction(&settings, &prover, &why))
            settle_as_proved(v);
        else
            explain(v, text_string(&why));
        text_free(&why);
        search_once(v);
    }
    if (!v->is_settled && !w->trouble)
        unroll(v, settings, &prover, broken);
    solver_free(prover.solver);
    prover_free(&prover);
}

static void attempt(Validator *v, bool inline_all)
{
    World w;
    Terms *t = solver_terms_new(&v->session);
    world_start(&w, t, v->source, v->target);
    if (functions_are_identical(&w))
        settle_as_proved(v);
    else if (w.trouble)
        explain(v, w.trouble);
    else
        prove(v, &w, inline_all);
    world_free(&w);
    terms_free(t);
}

static void decide(Validator *v)
{
    v->is_settled = !v->options->skip_testing && tester_quick_search(&v->tester);
    if (!v->is_settled)
        attempt(v, false);
    if (!v->is_settled && v->has_opaque_calls && v->result.verdict != PROOF_BOUNDED)
        attempt(v, true);
    search_once(v);
    if (v->result.verdict != PROOF_BOUNDED) {
        v->result.bound = 0;
        return;
    }
    Text detail = {0};
    text_format(&detail, "no difference up to %u iterations of each loop\n%s", v->result.bound,
                text_string(&v->result.detail));
    text_free(&v->result.detail);
    v->result.detail = detail;
}

Validation validate_pair(const Func *source, const Func *target, const ValidateOptions *options)
{
    double start = thread_seconds();
    Validator v = {source,
                   target,
                   options,
                   start + validate_seconds(options),
                   .session = {options->solver, func_symbol(source)->name},
                   .result = {PROOF_UNKNOWN}};
    if (!have_same_signature(source, target)) {
        v.result.verdict = options->knows_callers ? PROOF_UNKNOWN : PROOF_UNSUPPORTED;
        explain(&v, "the two functions have different types");
        return v.result;
    }
    v.tester = tester_new(source, target, options, &v.result);
    decide(&v);
    tester_free(&v.tester);
    v.result.decider = v.session.decider;
    v.result.seconds = thread_seconds() - start;
    return v.result;
}

void validation_free(Validation *validation)
{
    text_free(&validation->detail);
    for (size_t i = 0; i < COUNT_OF(validation->reproducers); i++)
        text_free(&validation->reproducers[i]);
}
