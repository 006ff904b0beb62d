/* The order of attempts, cheapest first: a few runs in the interpreter, a proof, a longer search in
 * the interpreter, and loops unrolled further and further. Calls to defined functions are first
 * taken on trust where both sides make them, and seen through if that proves nothing. */
#include "smt/validation/validate.h"

#include "host/clock.h"
#include "optimizer/ir/inst.h"
#include "smt/semantics/allocation.h"
#include "smt/semantics/models.h"
#include "smt/validation/callers.h"
#include "smt/validation/induction/induction.h"
#include "smt/validation/lockstep/lockstep.h"
#include "smt/validation/static_checks.h"
#include "smt/validation/unrolled.h"

enum { FIRST_BOUND = 2, LAST_BOUND = 32, LARGE_FUNCTION = 50, HUGE_FUNCTION = 600 };

/* Of the time that is left. */
#define LOCKSTEP_SHARE 0.7
#define HUGE_LOCKSTEP_SHARE 0.9
#define INDUCTION_SHARE 0.75
#define SEARCH_SHARE 0.2
#define DEEPER_SHARE 0.15
#define BRIEF_SHARE 0.1

#define BRIEF_SECONDS 0.05

typedef struct Validator {
    const Func *source;
    const Func *target;
    const ValidateOptions *options;
    double deadline;
    SolverSession *session;
    const SegmentPair *segment; /* if that is what the two are: then only a proof is of use */
    bool forbids_new_writes;    /* see World */
    Tester tester;
    Validation result;
    bool has_searched;
    bool has_opaque_calls;
    bool holds_without_undef;
    bool models_library;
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

/* True if it proves the pair. `broken` is what cannot be checked, which leaves only refutation. */
static bool unroll(Validator *v, Simulation settings, Prover *prover, const char *broken)
{
    Text why = {0};
    UnrolledResult result = UNROLLED_BOUNDED;
    prover->deadline = v->deadline;
    for (settings.bound = FIRST_BOUND; result == UNROLLED_BOUNDED && settings.bound <= LAST_BOUND;
         settings.bound *= 2) {
        settings.deadline = prover->deadline;
        result = check_unrolled(&settings, prover, &v->tester, &why);
        if (settings.bound == FIRST_BOUND && result != UNROLLED_REFUTED &&
            (broken || result == UNROLLED_UNREPLAYED) &&
            replay_each_path(&settings, prover, &v->tester))
            result = UNROLLED_REFUTED;
        if (result == UNROLLED_BOUNDED && !broken) {
            v->result.verdict = PROOF_BOUNDED;
            v->result.bound = MAX(v->result.bound, settings.bound);
        }
        if (settings.bound == FIRST_BOUND)
            prover->deadline = share_of_time(v, DEEPER_SHARE);
    }
    bool is_proved = result == UNROLLED_PROVED && !broken;
    v->is_settled = result == UNROLLED_REFUTED;
    if (!v->is_settled && !is_proved && v->result.verdict != PROOF_BOUNDED)
        explain(v, broken ? broken : text_string(&why));
    text_free(&why);
    return is_proved;
}

static bool unroll_segment(Validator *v, Simulation settings, Prover *prover)
{
    Text why = {0};
    settings.bound = FIRST_BOUND;
    settings.deadline = prover->deadline = v->deadline;
    bool is_proved = check_unrolled(&settings, prover, NULL, &why) == UNROLLED_PROVED;
    explain(v, text_string(&why));
    text_free(&why);
    return is_proved;
}

static bool prove_under(Validator *v, Simulation settings, Prover *prover, const char *broken)
{
    settings.deadline = prover->deadline = share_of_time(v, INDUCTION_SHARE);
    if (!broken &&
        (settings.programs[SOURCE].loops.count || settings.programs[TARGET].loops.count)) {
        Text why = {0};
        bool is_proved = prove_by_induction(&settings, prover, &why);
        explain(v, is_proved ? "" : text_string(&why));
        text_free(&why);
        if (is_proved)
            return true;
        search_once(v);
    }
    if (v->segment) {
        explain(v, broken ? broken : "");
        return !broken && !settings.w->trouble && unroll_segment(v, settings, prover);
    }
    return !v->is_settled && !settings.w->trouble && unroll(v, settings, prover, broken);
}

/* Otherwise the source can take undef for one value, and the first proof covers that. */
static bool target_reads_possible_undef(const Validator *v)
{
    for (uint32_t i = 0; i < v->source->parameter_count && !v->options->no_undef; i++)
        if (!attrs_rule_out_undef(attrs_parameter(func_attrs(v->source), i)) &&
            !(v->segment && v->segment->is_never_undef[i]) &&
            (value_is_used(v->target, func_arg(i)) ||
             attrs_rule_out_undef(attrs_parameter(func_attrs(v->target), i))))
            return true;
    return false;
}

/* The second proof repeats most obligations of the first, and the prover remembers those. */
static bool prove_with_undef(Validator *v, Simulation settings, Prover *prover)
{
    v->holds_without_undef = v->tester.tries_undef = settings.has_undef_arguments = true;
    v->has_searched = false;
    v->result.verdict = PROOF_UNKNOWN;
    v->result.bound = 0;
    text_truncate(&v->result.detail, 0);
    return prove_under(v, settings, prover, NULL);
}

static void prove(Validator *v, World *w, bool inline_all)
{
    Program programs[SIDE_COUNT] = {{0}};
    programs_build(w, inline_all, programs);
    if (w->trouble) {
        explain(v, w->trouble);
        return;
    }
    programs_pair_locals(w, programs);
    programs_elide_allocations(w, programs);
    v->has_opaque_calls = programs[SOURCE].opaque.count || programs[TARGET].opaque.count;
    if (!w->is_flat) /* machine code promises nothing */
        check_function_attributes(w);
    check_modelled(w, programs);
    const char *broken = w->trouble;
    w->trouble = NULL;
    Prover prover = {w, solver_new(w->t, v->session), .megabytes = v->options->megabytes,
                     .prefers_integers = v->segment != NULL};
    Simulation settings = {w, programs, v->options->dialect ? v->options->dialect : NEWEST_DIALECT};
    if (prove_under(v, settings, &prover, broken) &&
        (!target_reads_possible_undef(v) || prove_with_undef(v, settings, &prover)))
        settle_as_proved(v);
    solver_free(prover.solver);
    prover_free(&prover);
}

/* An optimizer may leave nothing of a function that cannot be called. */
static bool is_emptied(World *w)
{
    const Func *target = w->functions[TARGET];
    return value_op(target, block_at(target, ENTRY_BLOCK)->first) == OP_UNREACHABLE &&
           function_is_unreachable(w);
}

static void attempt(Validator *v, bool inline_all)
{
    World w;
    Terms *t = solver_terms_new(v->session);
    world_start(&w, t, v->source, v->target);
    w.models_library = v->models_library;
    w.forbids_new_writes = v->forbids_new_writes;
    if (v->segment) {
        w.is_never_undef = v->segment->is_never_undef;
        w.outer_scopes = v->segment->outer_scopes;
        w.sameness_check = v->segment->sameness_check;
    }
    w.is_flat = v->options->machine != NULL;
    if ((!w.is_flat && functions_are_identical(&w)) ||
        (v->options->knows_callers && is_emptied(&w)))
        settle_as_proved(v);
    else if (w.trouble)
        explain(v, w.trouble);
    else
        prove(v, &w, inline_all);
    world_free(&w);
    terms_free(t);
}

/* A library call that both sides make is cheapest to prove as one of an unknown function. */
static void attempt_with_and_without_library(Validator *v)
{
    uint64_t before = library_calls_fingerprint(v->source),
             after = library_calls_fingerprint(v->target);
    v->models_library = before != after;
    attempt(v, false);
    if (!v->is_settled && (before || after)) {
        v->models_library = before == after;
        attempt(v, false);
    }
    v->models_library = before != after;
}

static void attempt_whole(Validator *v)
{
    attempt_with_and_without_library(v);
    if (!v->is_settled && v->has_opaque_calls && !v->options->machine &&
        v->result.verdict != PROOF_BOUNDED && !v->holds_without_undef)
        attempt(v, true);
}

/* Lockstep */

static bool prove_segment(void *user, const SegmentPair *pair, Text *why)
{
    const Validator *whole = user;
    ValidateOptions options = {.megabytes = whole->options->megabytes,
                               whole->options->dialect,
                               .skip_testing = true,
                               .machine = whole->options->machine};
    Validator v = {pair->source,
                   pair->target,
                   &options,
                   pair->deadline,
                   whole->session,
                   pair,
                   whole->forbids_new_writes,
                   .result = {PROOF_UNKNOWN}};
    attempt_with_and_without_library(&v);
    text_add(why, text_string(&v.result.detail));
    validation_free(&v.result);
    return v.is_settled;
}

static bool has_noalias_parameter(const Func *f)
{
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (attrs_parameter(func_attrs(f), i)->bits & ATTR_NOALIAS)
            return true;
    return false;
}

/* If it fails, `why` says where. */
static void attempt_in_lockstep(Validator *v, double share, Text *why)
{
    World w;
    Terms *t = solver_terms_new(v->session);
    world_start(&w, t, v->source, v->target);
    w.is_flat = v->options->machine != NULL;
    bool is_identical = !w.is_flat && functions_are_identical(&w);
    if (!w.is_flat)
        check_function_attributes(&w);
    v->forbids_new_writes = w.forbids_new_writes || has_noalias_parameter(v->source);
    SegmentProver prover = {
        prove_segment, v, share_of_time(v, share), v->options->no_undef, v->options->lockstep_only,
        w.is_flat};
    if (is_identical || (!w.trouble && prove_in_lockstep(v->source, v->target, prover, why)))
        settle_as_proved(v);
    world_free(&w);
    terms_free(t);
}

static bool is_small_and_acyclic(const Func *f)
{
    Arena arena = {0};
    const Loops *loops = loops_compute(f, dom_compute(f, &arena), &arena);
    bool is_acyclic = loops->count == 1 && !loops->items[NO_LOOP].irreducible;
    arena_free(&arena);
    return is_acyclic && func_size(f) < LARGE_FUNCTION;
}

/* Lockstep could cut it somewhere. */
static bool has_several_parts(const Func *f)
{
    uint32_t count = 0;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            count += inst_has_effects(f, v) || v == block_terminator(f, b);
    return count > 2;
}

static void attempt_whole_briefly(Validator *v)
{
    double deadline = v->deadline;
    v->deadline = MIN(share_of_time(v, BRIEF_SHARE), thread_seconds() + BRIEF_SECONDS);
    attempt_whole(v);
    v->deadline = deadline;
    if (v->is_settled)
        return;
    /* The longer attempt will say why. */
    text_truncate(&v->result.detail, 0);
    v->holds_without_undef = v->tester.tries_undef = v->has_searched = false;
}

/* Most small functions are quickest to prove whole. */
static void attempt_proofs(Validator *v)
{
    Text why = {0};
    bool may_try_whole = !v->options->lockstep_only;
    if (may_try_whole && is_small_and_acyclic(v->source)) {
        may_try_whole = has_several_parts(v->source);
        (may_try_whole ? attempt_whole_briefly : attempt_whole)(v);
    }
    if (!v->is_settled)
        attempt_in_lockstep(v,
                            !may_try_whole                         ? 1
                            : func_size(v->source) > HUGE_FUNCTION ? HUGE_LOCKSTEP_SHARE
                                                                   : LOCKSTEP_SHARE,
                            &why);
    if (!v->is_settled && may_try_whole)
        attempt_whole(v);
    if (!v->is_settled && why.length)
        text_format(&v->result.detail, "%sin lockstep: %s", v->result.detail.length ? "\n" : "",
                    why.bytes);
    text_free(&why);
}

static void decide(Validator *v)
{
    /* A difference that an internal function's callers may rule out is no reason to stop. */
    bool searches_first =
        !v->options->skip_testing && !v->options->knows_callers && !v->options->machine;
    v->is_settled = searches_first && tester_quick_search(&v->tester);
    if (!v->is_settled)
        attempt_proofs(v);
    search_once(v);
    if (!v->is_settled && !v->tester.tries_undef && !v->options->skip_testing &&
        target_reads_possible_undef(v)) {
        v->tester.tries_undef = true;
        v->is_settled = tester_quick_search(&v->tester);
    }
}

static void add_summary(Validator *v)
{
    Text detail = {0};
    if (v->holds_without_undef && v->result.verdict != PROOF_PROVED)
        text_add(&detail, "it holds if no argument is undef, which --no-undef assumes\n");
    if (v->result.verdict == PROOF_BOUNDED)
        text_format(&detail, "no difference up to %u iterations of each loop\n", v->result.bound);
    else
        v->result.bound = 0;
    text_add(&detail, text_string(&v->result.detail));
    text_free(&v->result.detail);
    v->result.detail = detail;
}

/* False if the two cannot be called in the same way, which is then the verdict. */
static bool check_interfaces(Validator *v, ValidateOptions *options)
{
    Arena arena = {0};
    SymbolComparer symbols = {v->source->module, v->target->module, &arena, {v->source, v->target}};
    options->knows_callers =
        options->knows_callers &&
        !symbol_escapes_in_both(&symbols, v->source->symbol, v->target->symbol);
    if (!have_same_signature(v->source, v->target)) {
        v->result.verdict = options->knows_callers ? PROOF_UNKNOWN : PROOF_UNSUPPORTED;
        explain(v, "the two functions have different types");
    } else if (!options->knows_callers) {
        SymbolChange change = signatures_compare(&symbols, v->source->symbol, v->target->symbol);
        v->result.verdict = change.verdict ? PROOF_REFUTED : PROOF_UNKNOWN;
        explain(v, change.verdict ? change.detail : "");
    }
    arena_free(&arena);
    return !v->result.detail.length;
}

Validation validate_pair(const Func *source, const Func *target, const ValidateOptions *given)
{
    double start = thread_seconds();
    ValidateOptions own = *given, *options = &own;
    SolverSession session = {options->solver, func_symbol(source)->name};
    Validator v = {source,   target,
                   options,  start + validate_seconds(options),
                   &session, .result = {PROOF_UNKNOWN}};
    if (!options->machine && !check_interfaces(&v, options))
        return v.result;
    InformedSource informed =
        options->knows_callers ? source_informed_by_callers(source, target) : (InformedSource){0};
    v.source = informed.f ? informed.f : source;
    v.tester = tester_new(v.source, target, options, &v.result);
    decide(&v);
    add_summary(&v);
    tester_free(&v.tester);
    informed_source_free(informed);
    v.result.decider = session.decider;
    v.result.seconds = thread_seconds() - start;
    return v.result;
}

void validation_free(Validation *validation)
{
    text_free(&validation->detail);
    text_free(&validation->witness);
    for (size_t i = 0; i < COUNT_OF(validation->reproducers); i++) {
        text_free(&validation->reproducers[i]);
        text_free(&validation->modules[i]);
    }
}
