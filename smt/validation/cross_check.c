#include "smt/validation/cross_check.h"

#include "host/clock.h"
#include "reference-interp/inputs/maker.h"
#include "reference-interp/machine/plan.h"
#include "reference-interp/refinement/compare.h"
#include "smt/validation/sampling.h"
#include "smt/validation/tester.h"

enum { SAMPLE_INPUTS = 12, SAMPLE_FUEL = 1 << 11, SAMPLE_MEMORY = 1 << 22 };

#define SEARCH_SHARE 0.02

const char *contradiction_name(Contradiction contradiction)
{
    static const char *const names[] = {"none", "false-proof", "formulas", "quick-steps"};
    return names[contradiction];
}

static void contradict(CrossCheck *check, Contradiction contradiction, const Text *why)
{
    Validation *validation = &check->validation;
    check->contradiction = contradiction;
    if (validation->verdict != PROOF_REFUTED)
        validation->verdict = PROOF_UNKNOWN;
    text_truncate(&validation->detail, 0);
    text_format(&validation->detail, "the checker contradicts itself: %s", text_string(why));
}

static void attack_proof(CrossCheck *check, const Func *source, const Func *target,
                         const ValidateOptions *options)
{
    Validation found = {PROOF_UNKNOWN};
    Tester tester = tester_new(source, target, options, &found);
    tester.tries_undef = !options->no_undef;
    double deadline = thread_seconds() + validate_seconds(options) * SEARCH_SHARE;
    if (tester_search(&tester, deadline) && found.verdict == PROOF_REFUTED) {
        Text why = {0};
        text_format(&why, "a proof was found, yet it or a function that it calls differs on:\n%s",
                    text_string(&found.detail));
        check->validation.verdict = PROOF_REFUTED;
        contradict(check, CONTRADICTION_FALSE_PROOF, &why);
        text_free(&why);
    }
    tester_free(&tester);
    validation_free(&found);
}

/* One function, on sample inputs. */
typedef struct Sampling {
    const Func *f;
    Interp *quick;
    Interp *plain;
    Formulas *formulas;
    RunInput input;
    Outcome outcome;
    Outcome plain_outcome;
    Text why;
} Sampling;

static bool plain_steps_differ(Sampling *s)
{
    const Outcome *quick = &s->outcome, *plain = &s->plain_outcome;
    interp_run(s->plain, s->f->symbol, &s->input, &s->plain_outcome);
    /* The two notice an endless loop at different times. */
    if (quick->end == END_LIMIT || plain->end == END_LIMIT)
        return false;
    bool differ = quick->end != plain->end;
    if (!differ && outcome_finished(quick))
        differ = outcomes_compare((OutcomePair){s->f->module, &s->input, quick, plain}) ||
                 outcomes_compare((OutcomePair){s->f->module, &s->input, plain, quick});
    if (differ) {
        text_add(&s->why, "by the interpreter's plain steps, it ");
        outcome_describe(&s->why, plain);
    }
    return differ;
}

static bool was_deterministic(const Sampling *s)
{
    const ChoiceLog *log = interp_choices(s->quick);
    return !s->outcome.choice_count && !s->outcome.doubt && !log->exposed && !log->approximated &&
           !log->mixed;
}

static Contradiction try_input(Sampling *s, uint32_t *agreed)
{
    interp_run(s->quick, s->f->symbol, &s->input, &s->outcome);
    if (plain_steps_differ(s))
        return CONTRADICTION_QUICK_STEPS;
    if (!s->formulas || !was_deterministic(s))
        return CONTRADICTION_NONE;
    RunVerdict verdict = formulas_compare(s->formulas, &s->input, &s->outcome, &s->why);
    *agreed += verdict == RUN_AGREE;
    return verdict == RUN_MISMATCH ? CONTRADICTION_FORMULAS : CONTRADICTION_NONE;
}

static void sample(CrossCheck *check, const Func *f, const char *side, double seconds)
{
    InterpOptions options = {SAMPLE_FUEL, SAMPLE_MEMORY, .checks_aliasing = true};
    Sampling s = {f, interp_new(f->module, &options), .formulas = formulas_new(f, seconds)};
    options.plain_steps = true;
    s.plain = interp_new(f->module, &options);
    InputMaker *maker = input_maker_new(f, NULL, (InputOptions){f->insts.count});
    for (uint64_t i = 0; i < MIN(input_maker_total(maker), SAMPLE_INPUTS); i++) {
        input_make(maker, i, &s.input);
        Contradiction contradiction = try_input(&s, &check->agreed);
        if (!contradiction)
            continue;
        text_format(&s.why, "\nrunning the %s on:\n", side);
        input_describe(&s.why, &s.input, f);
        text_add(&s.why, "interpreter: ");
        outcome_describe(&s.why, &s.outcome);
        contradict(check, contradiction, &s.why);
        break;
    }
    input_maker_free(maker);
    text_free(&s.why);
    outcome_free(&s.outcome);
    outcome_free(&s.plain_outcome);
    run_input_free(&s.input);
    formulas_free(s.formulas);
    interp_free(s.quick);
    interp_free(s.plain);
}

CrossCheck cross_check(const Func *source, const Func *target, const ValidateOptions *options)
{
    ValidateOptions unaided = *options;
    unaided.skip_testing = true;
    CrossCheck check = {.validation = validate_pair(source, target, &unaided)};
    if (check.validation.verdict == PROOF_PROVED)
        attack_proof(&check, source, target, options);
    if (!check.contradiction)
        sample(&check, target, "target", validate_seconds(options));
    /* The interpreter runs only the body that a module holds. */
    if (!check.contradiction && func_symbol(source)->body == source)
        sample(&check, source, "source", validate_seconds(options));
    return check;
}
