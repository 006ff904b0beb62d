/* Decides whether a difference between two runs convicts the target. It does only if the source
 * gives the same outcome under other layouts, under every choice, and when it leaves through any
 * guard. Agreement, the usual case, costs no further run. */
#include "reference-interp/refinement/refine.h"

#include "reference-interp/inputs/maker.h"
#include "reference-interp/library/unknown.h"
#include "reference-interp/machine/plan.h"
#include "reference-interp/refinement/compare.h"
#include "reference-interp/values/wide.h"

enum {
    MAX_ENUMERATED_BITS = 12,
    MAX_RERUNS = 1 << MAX_ENUMERATED_BITS,
    RERUN_STEPS = 1 << 22, /* for searching among choices and guards; a few runs are always made */
    FEW_RUNS = 3,
    RANDOM_FILLS = 4,
    FIXED_ATTEMPTS = 6, /* ways of making the target's choices */
    FURTHER_ATTEMPTS = 16,
    TINY_RUN_STEPS = 64,
    LAYOUTS_WITHOUT_CASTS = 2,
    SHORT_RUN_STEPS = 1 << 14,
    DEFAULT_INPUTS = 256,
    DEFAULT_SEARCH_STEPS = 1 << 22,
};

typedef struct Judge {
    Subject source;
    const Outcome *target;
    const RunInput *input;
    RefineOptions options;
    Comparison *comparison;
    uint64_t runs_left;
} Judge;

void comparison_free(Comparison *comparison)
{
    text_free(&comparison->detail);
    outcome_free(&comparison->source);
    outcome_free(&comparison->target);
    outcome_free(&comparison->scratch);
}

const char *run_verdict_text(RunVerdict verdict)
{
    static const char *const words[] = {[RUN_AGREE] = "agree",
                                        [RUN_MISMATCH] = "mismatch",
                                        [RUN_SOURCE_UNDEFINED] = "inconclusive",
                                        [RUN_INCONCLUSIVE] = "inconclusive",
                                        [RUN_UNSUPPORTED] = "unsupported"};
    return words[verdict];
}

void comparison_describe(Text *out, const Comparison *comparison, const RunInput *input,
                         const Func *source)
{
    input_describe(out, input, source);
    text_add(out, "source: ");
    outcome_describe(out, &comparison->source);
    text_add(out, "\ntarget: ");
    outcome_describe(out, &comparison->target);
    text_format(out, "\n%s%s", text_string(&comparison->detail),
                comparison->detail.length ? "\n" : "");
}

PRINTF_LIKE(3, 4)
static RunVerdict conclude(Comparison *comparison, RunVerdict verdict, const char *format, ...)
{
    comparison->difference = DIFFERENCE_NONE;
    text_truncate(&comparison->detail, 0);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&comparison->detail, format, arguments);
    va_end(arguments);
    return comparison->verdict = verdict;
}

static RunVerdict acquit(Comparison *comparison)
{
    comparison->difference = DIFFERENCE_NONE;
    text_truncate(&comparison->detail, 0);
    return comparison->verdict = RUN_AGREE;
}

static bool is_comparable(const Outcome *outcome)
{
    return outcome_finished(outcome) || outcome->end == END_DIVERGED;
}

/* For an outcome that is not comparable. */
static RunVerdict conclude_from_end(Comparison *comparison, const char *side,
                                    const Outcome *outcome)
{
    conclude(comparison,
             outcome->end == END_UNDEFINED     ? RUN_SOURCE_UNDEFINED
             : outcome->end == END_UNSUPPORTED ? RUN_UNSUPPORTED
                                               : RUN_INCONCLUSIVE,
             "%s: ", side);
    outcome_describe(&comparison->detail, outcome);
    return comparison->verdict;
}

static RunVerdict conclude_from_unchecked(Comparison *comparison, const char *unchecked)
{
    return conclude(comparison, RUN_INCONCLUSIVE, "the results differ, but %s is not modelled",
                    unchecked);
}

static OutcomePair pair_of(const Judge *j, const Outcome *source, const Outcome *target)
{
    return (OutcomePair){interp_module(j->source.interp), j->input, source, target};
}

static RunPlan source_plan(const Judge *j, Stance stance)
{
    RunPlan plan = plan_for(j->input, stance);
    plan.exact_library = j->options.own_target;
    /* With other choices the source may make other calls, which must act as the target's did. */
    plan.leader = j->target->concrete ? NULL : j->target;
    return plan;
}

static const Outcome *rerun(Judge *j, const RunPlan *plan)
{
    j->runs_left -= j->runs_left > 0;
    interp_run_plan(j->source.interp, j->source.entry, j->input, plan, &j->comparison->scratch);
    return &j->comparison->scratch;
}

/* What one more run of the source says: RUN_MISMATCH if it too rules the target out. */
static RunVerdict try_plan(Judge *j, const RunPlan *plan)
{
    const Outcome *source = rerun(j, plan);
    if (!is_comparable(source))
        return conclude_from_end(j->comparison, "the source, with other choices", source);
    if (source->doubt)
        return conclude_from_unchecked(j->comparison, source->doubt);
    return outcomes_compare(pair_of(j, source, j->target)) ? RUN_MISMATCH : acquit(j->comparison);
}

/* Moves `script` on to the next leaf of the tree of choices; false after the last. */
static bool advance_script(const ChoiceLog *log, uint64_t *script, uint32_t *length)
{
    for (*length = (uint32_t)MIN(log->count, MAX_RECORDED_CHOICES); *length; --*length) {
        uint32_t last = *length - 1;
        if (log->values[last] == log->masks[last])
            continue;
        for (uint32_t i = 0; i < last; i++)
            script[i] = log->values[i];
        script[last] = (log->values[last] - log->masks[last]) & log->masks[last];
        return true;
    }
    return false;
}

static uint32_t choice_bits(const ChoiceLog *log)
{
    uint32_t bits = 0;
    for (uint64_t i = 0; i < MIN(log->count, MAX_RECORDED_CHOICES); i++)
        bits += (uint32_t)__builtin_popcountll(log->masks[i]);
    return bits;
}

/* `complete` tells whether every possibility was tried. */
static RunVerdict enumerate_choices(Judge *j, RunPlan plan, bool *complete)
{
    uint64_t script[MAX_RECORDED_CHOICES];
    const ChoiceLog *log = interp_choices(j->source.interp);
    plan.script = script;
    plan.fill = FILL_VALUE;
    *complete = true;
    do {
        RunVerdict verdict = try_plan(j, &plan);
        if (verdict != RUN_MISMATCH)
            return verdict;
        *complete &= !log->incomplete;
        if (choice_bits(log) > MAX_ENUMERATED_BITS || !j->runs_left) {
            *complete = false;
            break;
        }
    } while (advance_script(log, script, &plan.script_length));
    return RUN_MISMATCH;
}

/* The likeliest way to match the target is to choose what it returned. */
static RunVerdict guess_choices(Judge *j, RunPlan plan)
{
    Datum result = j->target->result;
    const uint64_t guesses[] = {result.count ? result.scalars->bits.words[0] : 1, UINT64_MAX};
    RunVerdict verdict = RUN_MISMATCH;
    for (uint32_t i = 0;
         i < COUNT_OF(guesses) + RANDOM_FILLS && verdict == RUN_MISMATCH && j->runs_left; i++) {
        plan.fill = i < COUNT_OF(guesses) ? FILL_VALUE : FILL_RANDOM;
        plan.fill_value = i < COUNT_OF(guesses) ? guesses[i] : i;
        verdict = try_plan(j, &plan);
    }
    return verdict;
}

/* One run with every choice left open covers them all, and often settles the matter. */
static RunVerdict try_choices(Judge *j, RunPlan plan)
{
    RunPlan open = plan;
    open.stance = STANCE_OPEN;
    const Outcome *cover = rerun(j, &open);
    if (is_comparable(cover) && !cover->doubt) {
        if (outcomes_compare(pair_of(j, cover, j->target)))
            return RUN_MISMATCH;
        if (!interp_choices(j->source.interp)->beyond_nans)
            return acquit(j->comparison);
    }
    bool complete;
    RunVerdict verdict = enumerate_choices(j, plan, &complete);
    if (verdict == RUN_MISMATCH && !complete)
        verdict = guess_choices(j, plan);
    if (verdict != RUN_MISMATCH || complete)
        return verdict;
    return conclude(
        j->comparison, RUN_INCONCLUSIVE,
        "the results differ, but the source leaves too much to choice to rule that out");
}

/* A source's run only approximates what comes of undef. Run as a target, it shows what it can do.
 */
static RunVerdict try_settled_undef(Judge *j)
{
    Outcome *settled = &j->comparison->scratch;
    refine_rerun_target(j->source, j->input, j->comparison, settled);
    if (settled->doubt)
        return conclude_from_unchecked(j->comparison, settled->doubt);
    return is_comparable(settled) && !outcomes_compare(pair_of(j, settled, j->target))
               ? acquit(j->comparison)
               : RUN_MISMATCH;
}

static RunVerdict try_plan_and_choices(Judge *j, const RunPlan *plan)
{
    RunVerdict verdict = try_plan(j, plan);
    return verdict == RUN_MISMATCH && j->comparison->scratch.choice_count ? try_choices(j, *plan)
                                                                          : verdict;
}

static bool differ_either_way(const Judge *j, const Outcome *other)
{
    const Outcome *first = &j->comparison->source;
    return outcomes_compare(pair_of(j, first, other)) || outcomes_compare(pair_of(j, other, first));
}

static RunVerdict blame_addresses(Judge *j)
{
    return conclude(j->comparison, RUN_INCONCLUSIVE,
                    "the source's outcome depends on where objects lie");
}

/* The input's addresses are part of the input, except on a machine, which has its own. After
 * the other layouts comes one that reuses the addresses of dead objects. */
static RunVerdict try_layouts(Judge *j, uint32_t count)
{
    for (uint32_t step = 1; step <= count; step++) {
        RunPlan plan = source_plan(j, STANCE_SOURCE);
        plan.leader = NULL;
        plan.global_layout = plan.local_layout = plan.local_layout ^ step;
        if (step == LAYOUT_COUNT) {
            plan.global_layout = plan.local_layout = LAYOUT_PAGES;
            plan.reuses_addresses = true;
        }
        if (j->target->concrete)
            plan.input_layout = plan.local_layout;
        const Outcome *other = rerun(j, &plan);
        if (!is_comparable(other))
            return conclude_from_end(j->comparison, "the source, under another layout", other);
        if (differ_either_way(j, other))
            return blame_addresses(j);
    }
    return RUN_MISMATCH;
}

RunInput input_at_addresses_of(const RunInput *input, const Outcome *machine, Arena *arena)
{
    RunInput moved = *input;
    moved.objects.items =
        arena_copy(arena, moved.objects.items, moved.objects.count * sizeof(InputObject));
    for (uint32_t i = 0; i < MIN(moved.objects.count, machine->objects.count); i++)
        if (!moved.objects.items[i].global)
            moved.objects.items[i].address = machine->objects.items[i].address;
    return moved;
}

static RunVerdict try_machine_addresses(Judge *j)
{
    Arena arena = {0};
    RunInput moved = input_at_addresses_of(j->input, j->target, &arena);
    RunPlan plan = source_plan(j, STANCE_SOURCE);
    Outcome *other = &j->comparison->scratch;
    interp_run_plan(j->source.interp, j->source.entry, &moved, &plan, other);
    bool is_same = is_comparable(other) && !differ_either_way(j, other);
    arena_free(&arena);
    return is_same ? RUN_MISMATCH : blame_addresses(j);
}

static uint32_t count_side_exits(const Outcome *outcome)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < outcome->events.count; i++)
        count += outcome->events.items[i].kind == EVENT_SIDE_EXIT;
    return count;
}

static RunVerdict try_guards(Judge *j, uint64_t passed)
{
    RunPlan plan = source_plan(j, STANCE_SOURCE);
    for (plan.failing_guard = 1; plan.failing_guard <= passed && j->runs_left;
         plan.failing_guard++) {
        RunVerdict verdict = try_plan_and_choices(j, &plan);
        if (verdict != RUN_MISMATCH)
            return verdict;
    }
    if (plan.failing_guard > passed && count_side_exits(j->target) == 1)
        return RUN_MISMATCH;
    return conclude(j->comparison, RUN_INCONCLUSIVE,
                    "too many guards that the target may have left through");
}

/* A choice is one fixed value, so none can account for undef in the target's result. */
static bool result_gains_undef(Judge *j)
{
    Datum source = j->comparison->source.result, target = j->target->result;
    if (j->comparison->difference != DIFFERENCE_POISON || source.count != target.count)
        return false;
    RunPlan open = source_plan(j, STANCE_OPEN);
    const Outcome *cover = rerun(j, &open);
    if (cover->end != END_RETURNED || interp_choices(j->source.interp)->mixed)
        return false;
    for (uint32_t i = 0; i < MIN(source.count, cover->result.count); i++)
        if (!cover->result.scalars[i].poison && scalar_is_defined(&source.scalars[i]) &&
            !wideint_is_zero(target.scalars[i].undef))
            return true;
    return false;
}

/* The source ends in a function that it declares `noreturn`. The target calls that too, but without
 * the attribute, so its stand-in returns where the real one cannot. */
static bool target_passes_noreturn(const Judge *j)
{
    const Outcome *source = &j->comparison->source, *target = j->target;
    uint32_t count = source->events.count;
    if (source->end != END_EXITED || target->concrete || !count || target->events.count < count ||
        (target->end == END_EXITED && target->events.count == count))
        return false;
    const Event *last = &source->events.items[count - 1], *same = &target->events.items[count - 1];
    if (last->kind != EVENT_CALL || same->kind != EVENT_CALL ||
        strcmp(last->function, same->function) != 0)
        return false;
    const Module *m = pair_of(j, source, target).module;
    SymbolId callee = module_find(m, last->function);
    return callee && attrs_get(m, module_symbol(m, callee)->attrs)->function.bits & ATTR_NORETURN;
}

/* Only the source declares that some function has no effect, so the two have different stand-ins.
 */
static bool target_has_needless_event(const Judge *j)
{
    const Module *m = pair_of(j, &j->comparison->source, j->target).module;
    for (uint32_t i = 0; !j->target->concrete && i < j->target->events.count; i++) {
        const Event *event = &j->target->events.items[i];
        SymbolId callee = event->kind == EVENT_CALL ? module_find(m, event->function) : NO_SYMBOL;
        if (callee && module_symbol(m, callee)->kind == SYMBOL_FUNCTION &&
            !module_symbol(m, callee)->body && !unknown_is_event(m, module_symbol(m, callee)))
            return true;
    }
    return false;
}

static bool is_vector_variant(const Func *f, const char *name)
{
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            const char *variants =
                attrs_value(&attrs_get(f->module, inst_at(f, v)->attrs)->function,
                            STRING_ATTRIBUTE_VECTOR_FUNCTION_ABI_VARIANT);
            if (variants && strstr(variants, name))
                return true;
        }
    return false;
}

/* The target's result may rest on a stand-in for a function that computes what the source does, or
 * on one that answers differently because it is declared with less. */
static bool target_has_own_stand_in(const Judge *j)
{
    const Module *m = pair_of(j, &j->comparison->source, j->target).module;
    for (uint32_t i = 0; i < j->target->stand_ins.count; i++) {
        const char *name = j->target->stand_ins.items[i].name;
        SymbolId twin = module_find(m, name);
        if (twin && !module_symbol(m, twin)->body &&
            unknown_contract(m, module_symbol(m, twin)) != j->target->stand_ins.items[i].contract)
            return true;
        bool is_event = false;
        for (uint32_t k = 0; k < j->target->events.count; k++)
            is_event |= j->target->events.items[k].function == name;
        if (!is_event &&
            (!twin || is_vector_variant(module_symbol(m, j->source.entry)->body, name)))
            return true;
    }
    return false;
}

static RunVerdict confirm(Judge *j)
{
    Comparison *comparison = j->comparison;
    const Outcome *source = &comparison->source;
    const char *unchecked =
        source->doubt || j->options.own_target ? source->doubt : source->unmodelled;
    if (unchecked)
        return conclude_from_unchecked(comparison, unchecked);
    if (j->target->concrete && source->sees_lowered_errno)
        return conclude_from_unchecked(comparison, "errno, after math that becomes a call,");
    if (target_passes_noreturn(j) || target_has_needless_event(j))
        return conclude(comparison, RUN_INCONCLUSIVE,
                        "the target declares a function with fewer attributes");
    if (target_has_own_stand_in(j))
        return conclude(comparison, RUN_INCONCLUSIVE,
                        "the target has a stand-in of its own for an unknown function");
    if (!outcomes_share_calls(pair_of(j, source, j->target)))
        return conclude(comparison, RUN_INCONCLUSIVE,
                        "the calls differ, but some may be dropped or moved");
    j->runs_left = LAYOUT_COUNT + LAYOUTS_WITHOUT_CASTS + FEW_RUNS +
                   MIN(RERUN_STEPS / (source->steps + 1), MAX_RERUNS);

    RunVerdict verdict = try_layouts(j, LAYOUTS_WITHOUT_CASTS);
    ChoiceLog log = *interp_choices(j->source.interp);
    /* A load can turn an address into an integer unnoticed, so short runs try every layout. */
    if (verdict == RUN_MISMATCH && (log.exposed || source->steps < SHORT_RUN_STEPS))
        verdict = try_layouts(j, LAYOUT_COUNT - !log.exposed);
    /* Every layout has the stack and the heap above the rest, which a machine need not. */
    if (verdict == RUN_MISMATCH && j->target->concrete && log.ordered_objects)
        verdict = blame_addresses(j);
    if (verdict == RUN_MISMATCH && j->target->concrete && j->input->objects.count)
        verdict = try_machine_addresses(j);
    if (verdict == RUN_MISMATCH && source->choice_count && !result_gains_undef(j))
        verdict = try_choices(j, source_plan(j, STANCE_SOURCE));
    if (verdict == RUN_MISMATCH && log.approximated && !j->target->concrete)
        verdict = try_settled_undef(j);
    if (verdict == RUN_MISMATCH && j->options.early_exits && log.guards_passed &&
        outcome_side_exit(j->target))
        verdict = try_guards(j, log.guards_passed);
    return comparison->verdict = verdict;
}

RunVerdict refine_outcome(Subject source, const Outcome *target, const RunInput *input,
                          RefineOptions options, Comparison *comparison)
{
    if (!is_comparable(&comparison->source))
        return conclude_from_end(comparison, "the source", &comparison->source);
    if (!is_comparable(target) && target->end != END_UNDEFINED)
        return conclude_from_end(comparison, "the target", target);
    Judge judge = {source, target, input, options, comparison};
    OutcomePair pair = pair_of(&judge, &comparison->source, target);
    acquit(comparison);
    pair.detail = &comparison->detail;
    comparison->difference = outcomes_compare(pair);
    return comparison->difference ? confirm(&judge) : RUN_AGREE;
}

void refine_rerun_target(Subject target, const RunInput *input, const Comparison *comparison,
                         Outcome *outcome)
{
    static const RunPlan fills[FIXED_ATTEMPTS] = {{.fill = FILL_PLAIN},
                                                  {.fill = FILL_VALUE, .fill_value = UINT64_MAX},
                                                  {.fill = FILL_VALUE, .fill_value = 1},
                                                  {.fill = FILL_RANDOM, .fill_value = 1},
                                                  {.fill = FILL_RANDOM, .fill_value = 2},
                                                  {.fill = FILL_HINTS, .fill_value = 3}};
    uint32_t attempt = comparison->target_attempt;
    RunPlan plan = plan_for(input, STANCE_TARGET);
    plan.leader = &comparison->source;
    plan.fill = attempt < FIXED_ATTEMPTS ? fills[attempt].fill
                : attempt % 2            ? FILL_RANDOM
                                         : FILL_HINTS;
    plan.fill_value = attempt < FIXED_ATTEMPTS ? fills[attempt].fill_value : attempt;
    if (attempt == FIXED_ATTEMPTS) {
        plan.script = input->hints.items;
        plan.script_length = input->hints.count;
    }
    interp_run_plan(target.interp, target.entry, input, &plan, outcome);
}

static RunVerdict attempt_target(Subject target, Judge *j, uint32_t attempt)
{
    Comparison *comparison = j->comparison;
    comparison->target_attempt = attempt;
    if (!is_comparable(&comparison->source)) {
        outcome_reset(&comparison->target);
        return conclude_from_end(comparison, "the source", &comparison->source);
    }
    if (!pointers_are_alike(interp_module(j->source.interp), interp_module(target.interp))) {
        outcome_reset(&comparison->target);
        return conclude(comparison, RUN_UNSUPPORTED, "the modules differ in the width of pointers");
    }
    refine_rerun_target(target, j->input, comparison, &comparison->target);
    return refine_outcome(j->source, &comparison->target, j->input, j->options, comparison);
}

/* Fixes the undef bits of the target's result, and asks whether any value of the source's undef
 * gives that. A target's stance makes each such value a choice. */
static bool result_is_unreachable(Judge *j, uint64_t fill)
{
    Comparison *comparison = j->comparison;
    Datum result = comparison->target.result;
    for (Scalar *x = result.scalars; x < result.scalars + result.count; x++) {
        x->bits.words[0] |= x->undef.words[0] & fill;
        x->undef = wideint(0);
    }
    bool complete;
    j->runs_left = MAX_RERUNS + 1;
    if (comparison->target.end != END_RETURNED ||
        enumerate_choices(j, source_plan(j, STANCE_TARGET), &complete) != RUN_MISMATCH || !complete)
        return false;
    conclude(comparison, RUN_MISMATCH, "the result may be ");
    outcome_describe_datum(&comparison->detail, &comparison->target, result);
    text_add(&comparison->detail, ", which no value of the source's undef gives");
    comparison->difference = DIFFERENCE_VALUE;
    return true;
}

RunVerdict refine_target(Subject source, Subject target, const RunInput *input,
                         RefineOptions options, Comparison *comparison)
{
    Judge j = {source, &comparison->target, input, options, comparison};
    bool enumerates = options.enumerates_undef && interp_choices(source.interp)->approximated;
    RunVerdict verdict = attempt_target(target, &j, 0);
    if ((verdict > RUN_AGREE && verdict != RUN_INCONCLUSIVE) || options.takes_first_choices ||
        (!comparison->target.choice_count && !enumerates))
        return verdict;
    bool is_cheap =
        comparison->target.steps < TINY_RUN_STEPS && interp_choices(target.interp)->beyond_nans;
    uint32_t attempts = FIXED_ATTEMPTS + (is_cheap || input->hints.count ? FURTHER_ATTEMPTS : 0);
    for (uint32_t i = 1; i < attempts; i++) {
        verdict = attempt_target(target, &j, i);
        if (verdict == RUN_MISMATCH ||
            (enumerates && verdict == RUN_AGREE && i <= FIXED_ATTEMPTS &&
             result_is_unreachable(&j, i == 1 ? UINT64_MAX : hash_mix(i, 1))))
            return RUN_MISMATCH;
    }
    return attempt_target(target, &j, 0);
}

RunVerdict refine_replay(Subject source, Subject target, const RunInput *input,
                         RefineOptions options, Comparison *comparison)
{
    interp_run(source.interp, source.entry, input, &comparison->source);
    return refine_target(source, target, input, options, comparison);
}

/* Of the reasons for having no verdict, the one that says most. */
static RunVerdict summarize(const Search *search)
{
    static const RunVerdict order[] = {RUN_MISMATCH, RUN_AGREE, RUN_UNSUPPORTED, RUN_INCONCLUSIVE};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (search->counts[order[i]])
            return order[i];
    return RUN_SOURCE_UNDEFINED;
}

static const Func *body_of(Subject subject)
{
    return module_symbol(interp_module(subject.interp), subject.entry)->body;
}

RunVerdict refine_search(Subject source, Subject target, SearchOptions options, Search *search)
{
    Comparison *comparison = &search->comparison;
    for (size_t i = 0; i < COUNT_OF(search->counts); i++)
        search->counts[i] = 0;
    if (!body_of(source) || !body_of(target)) {
        input_reset(&search->input);
        return conclude(comparison, RUN_UNSUPPORTED, "a function has no body");
    }
    InputMaker *maker =
        input_maker_new(body_of(source), body_of(target),
                        (InputOptions){options.seed, .undef = options.undef_arguments});
    uint64_t count =
        MIN(options.inputs ? options.inputs : DEFAULT_INPUTS, input_maker_total(maker));
    uint64_t budget = options.steps ? options.steps : DEFAULT_SEARCH_STEPS, spent = 0, latest = 0;
    uint64_t first_with[RUN_UNSUPPORTED + 1] = {0};
    for (; latest < count && spent <= budget && !search->counts[RUN_MISMATCH]; latest++) {
        input_make(maker, latest, &search->input);
        RunVerdict verdict =
            refine_replay(source, target, &search->input, options.refine, comparison);
        if (!search->counts[verdict]++)
            first_with[verdict] = latest;
        spent += latest ? comparison->source.steps + comparison->target.steps : 0;
    }
    RunVerdict verdict = summarize(search);
    if (verdict != RUN_AGREE && first_with[verdict] + 1 != latest) {
        input_make(maker, first_with[verdict], &search->input);
        refine_replay(source, target, &search->input, options.refine, comparison);
    }
    input_maker_free(maker);
    return verdict;
}

void search_free(Search *search)
{
    run_input_free(&search->input);
    comparison_free(&search->comparison);
}
