/* Judges targets by refinement, which reference-interp/refinement/refine.h decides. The one
 * judgement made here is that a predictable compiler's code has run far too long or too deep: see
 * limits.h. */
#include "fuzz/oracle/examination.h"

#include "fuzz/engines/execute.h"
#include "fuzz/oracle/induction_check.h"
#include "reference-interp/refinement/modules.h"
#include "smt/validation/machine_code.h"

#include <string.h>

enum { OUTSIDE_LEEWAY = 16 }; /* times the fuel that our own code gets */
enum { MAIN_FUEL = 1 << 30, FUNCTION_FUEL = 1 << 20, INDUCTION_FUEL = 1 << 16 };
enum { SHORT_RUN_STEPS = 64 };

void entry_note_waste(EntryReport *report, Waste waste, const char *format, ...)
{
    if (report->waste == WASTE_UNSUPPORTED || (report->waste && waste != WASTE_UNSUPPORTED))
        return;
    report->waste = waste;
    text_truncate(&report->detail, 0);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&report->detail, format, arguments);
    va_end(arguments);
}

static const char *entry_name(const Examination *exam, const EntryReport *report)
{
    return module_symbol(exam->source, report->entry)->name;
}

Waste reference_run(const Examination *exam, SymbolId entry, ReferenceRun *reference)
{
    uint64_t fuel = exam->oracle->options.fuel;
    if (!fuel)
        fuel = entry == module_find(exam->source, "main") ? MAIN_FUEL : FUNCTION_FUEL;
    interp_set_fuel(exam->interp, fuel);
    interp_run(exam->interp, entry, &reference->input, &reference->comparison.source);
    switch (reference->comparison.source.end) {
    case END_UNDEFINED: return WASTE_UNDEFINED;
    case END_LIMIT: return WASTE_LIMIT;
    case END_UNSUPPORTED: return WASTE_UNSUPPORTED;
    default: return WASTE_NONE;
    }
}

static Failure *begin_failure(const Examination *exam, const Build *build, FailureKind kind,
                              Engine engine, EntryReport *report)
{
    Failure *failure = &report->failure;
    failure->kind = kind;
    failure->engine = engine;
    failure->configuration = build->configuration;
    failure->has_no_level = !build->compiler->traits.configurable;
    text_add(&failure->function, entry_name(exam, report));
    return failure;
}

static void witness(Failure *failure, const ReferenceRun *reference, const Outcome *target,
                    const char *detail)
{
    run_input_copy(&failure->witness, &reference->input);
    outcome_describe(&failure->expected, &reference->comparison.source);
    outcome_describe(&failure->actual, target);
    text_add(&failure->detail, detail);
}

static void note_comparison(const Examination *exam, const Build *build, Engine engine,
                            const ReferenceRun *reference, const Outcome *target,
                            EntryReport *report)
{
    static const FailureKind kinds[] = {
        [DIFFERENCE_NONE] = FAILURE_WRONG_VALUE,
        [DIFFERENCE_VALUE] = FAILURE_WRONG_VALUE,
        [DIFFERENCE_POISON] = FAILURE_NEW_POISON,
        [DIFFERENCE_UNDEFINED] = FAILURE_NEW_UNDEFINED,
        [DIFFERENCE_EFFECTS] = FAILURE_WRONG_EFFECTS,
        [DIFFERENCE_END] = FAILURE_WRONG_END,
    };
    const Comparison *comparison = &reference->comparison;
    const char *detail = text_string(&comparison->detail);
    switch (comparison->verdict) {
    case RUN_AGREE: report->compared[engine]++; break;
    case RUN_MISMATCH:
        witness(begin_failure(exam, build, kinds[comparison->difference], engine, report),
                reference, target, detail);
        break;
    case RUN_SOURCE_UNDEFINED: entry_note_waste(report, WASTE_UNDEFINED, "%s", detail); break;
    case RUN_INCONCLUSIVE:
        entry_note_waste(report, target->end == END_LIMIT ? WASTE_LIMIT : WASTE_CHOICE, "%s: %s",
                         engine_name(engine), detail);
        break;
    case RUN_UNSUPPORTED:
        entry_note_waste(report, WASTE_UNSUPPORTED, "%s: %s", engine_name(engine), detail);
        break;
    }
}

static RefineOptions refine_options(const Examination *exam)
{
    return (RefineOptions){.own_target = exam->compiler->traits.predictable, .early_exits = true};
}

/* The source finishes after about as many steps whatever is chosen and wherever things lie. */
static bool has_settled_length(const Examination *exam, SymbolId entry, ReferenceRun *reference,
                               const Outcome *target)
{
    const Outcome *source = &reference->comparison.source;
    bool settled = outcome_finished(source) && !source->choice_count && !source->doubt;
    uint32_t first_layout = reference->input.layout;
    for (uint32_t layout = 0; settled && layout < LAYOUT_COUNT; layout++) {
        reference->input.layout = layout;
        interp_run(exam->interp, entry, &reference->input, &reference->comparison.scratch);
        settled = reference->comparison.scratch.steps == source->steps;
    }
    reference->input.layout = first_layout;
    if (settled && target->concrete) {
        Arena arena = {0};
        RunInput moved = input_at_addresses_of(&reference->input, target, &arena);
        interp_run(exam->interp, entry, &moved, &reference->comparison.scratch);
        settled = reference->comparison.scratch.steps == source->steps;
        arena_free(&arena);
    }
    return settled;
}

/* Our optimizer trusts type tags. Checking them is slow, and would set aside programs that break
 * them harmlessly, so the source is held to them only once a difference shows. */
static void excuse_broken_tags(const Examination *exam, const ReferenceRun *reference,
                               EntryReport *report)
{
    InterpOptions options = exam->interp_options;
    if (!report->failure.kind || options.checks_aliasing || !exam->source->has_alias_metadata)
        return;
    options.checks_aliasing = true;
    options.fuel = limits_interp_fuel(reference->comparison.source.steps);
    Interp *interp = interp_new(exam->source, &options);
    Outcome outcome = {0};
    interp_run(interp, report->entry, &reference->input, &outcome);
    if (outcome.end == END_UNDEFINED) {
        Text why = {0};
        outcome_describe(&why, &outcome);
        failure_free(&report->failure);
        entry_note_waste(report, WASTE_UNDEFINED, "%s", text_string(&why));
        text_free(&why);
    }
    outcome_free(&outcome);
    interp_free(interp);
}

/* NULL, with the reason in `report`, if the optimizer gave no such function. */
static const Func *optimized_entry(const Examination *exam, Build *build, EntryReport *report)
{
    const Module *m = build_optimized(build);
    if (!m)
        return NULL;
    SymbolId id = module_find(m, entry_name(exam, report));
    const Symbol *symbol = id ? module_symbol(m, id) : NULL;
    if (!symbol || !symbol->body)
        entry_note_waste(report, WASTE_UNSUPPORTED, "after optimizing: %s",
                         symbol && symbol->unsupported ? symbol->unsupported : "it has no body");
    return symbol ? symbol->body : NULL;
}

void compare_optimized(const Examination *exam, Build *build, ReferenceRun *reference,
                       EntryReport *report)
{
    const Func *f = optimized_entry(exam, build, report);
    if (!f)
        return;
    if (!build->interp)
        build->interp = interp_new(f->module, &exam->interp_options);
    Comparison *comparison = &reference->comparison;
    /* A source that never ends has used all its fuel, and a right target will use all of its own.
     */
    uint64_t fuel = comparison->source.end == END_DIVERGED
                        ? comparison->source.steps
                        : limits_interp_fuel(comparison->source.steps);
    interp_set_fuel(build->interp, fuel);
    /* A long run is too dear to repeat, and seldom shows what a short one does not. */
    RefineOptions options = refine_options(exam);
    options.takes_first_choices = comparison->source.steps > SHORT_RUN_STEPS;
    refine_target((Subject){exam->interp, report->entry}, (Subject){build->interp, f->symbol},
                  &reference->input, options, comparison);
    const Outcome *target = &comparison->target;
    if (exam->compiler->traits.predictable && comparison->verdict == RUN_INCONCLUSIVE &&
        target->end == END_LIMIT && target->steps >= fuel &&
        has_settled_length(exam, report->entry, reference, target))
        witness(begin_failure(exam, build, FAILURE_WRONG_END, ENGINE_INTERP, report), reference,
                target, "it runs on long after the source has finished");
    else
        note_comparison(exam, build, ENGINE_INTERP, reference, target, report);
    excuse_broken_tags(exam, reference, report);
}

void compare_symbols(const Examination *exam, Build *build)
{
    if (!build_optimized(build) || !build->optimized)
        return;
    Arena arena = {0};
    SymbolChanges changes = modules_compare(exam->source, build->optimized, &arena);
    for (uint32_t i = 0; i < changes.count && !build_has_stopped(build); i++)
        if (changes.items[i].verdict == RUN_MISMATCH)
            build_fail(build, FAILURE_WRONG_SYMBOL, ENGINE_INTERP, changes.items[i].detail);
    arena_free(&arena);
}

void compare_induction(const Examination *exam, Build *build, ReferenceRun *reference,
                       EntryReport *report)
{
    const Func *f = reference->comparison.source.steps < INDUCTION_FUEL
                        ? optimized_entry(exam, build, report)
                        : NULL;
    InductionCheck check = {INDUCTION_FUEL};
    if (f && !(induction_check(&check, exam->source, report->entry, &reference->input) &&
               induction_check(&check, f->module, f->symbol, &reference->input))) {
        Failure *failure =
            begin_failure(exam, build, FAILURE_WRONG_INDUCTION, ENGINE_INTERP, report);
        run_input_copy(&failure->witness, &reference->input);
        text_add(&failure->detail, text_string(&check.violation));
    }
    text_free(&check.violation);
}

static Machine *machine_with(Oracle *oracle, Engine engine, const Object *object, uint64_t batch,
                             Diagnostic *error)
{
    bool low =
        compiler_has_outside_backend(oracle->compiler) && object->architecture == ARCH_X86_64;
    if (!oracle->machines[engine])
        oracle->machines[engine] = (low ? machine_open_low : machine_open)(engine, error);
    Machine *machine = oracle->machines[engine];
    if (!machine)
        oracle->error = *error;
    if (machine && (oracle->loaded[engine] != object || oracle->loaded_batch[engine] != batch))
        oracle->loaded[engine] = machine_load(machine, object, error) ? object : NULL;
    oracle->loaded_batch[engine] = batch;
    return oracle->loaded[engine] ? machine : NULL;
}

static bool prepare_execution(const Examination *exam, Build *build, Engine engine,
                              EntryReport *report, Execution *execution)
{
    const Object *object = build_object(build, engine);
    if (build_has_stopped(build) || (!object && !build->obstacles[engine]))
        return false;
    Diagnostic error;
    const char *obstacle = build->obstacles[engine];
    *execution = (Execution){.object = object};
    if (object)
        obstacle = exam->compiler->backend->find_entry(build, entry_name(exam, report), execution);
    Machine *machine =
        obstacle ? NULL : machine_with(exam->oracle, engine, object, build->batch, &error);
    if (!machine) {
        entry_note_waste(report, WASTE_UNSUPPORTED, "%s: %s", engine_name(engine),
                         obstacle ? obstacle : error.message);
        return false;
    }
    execution->machine = machine;
    return true;
}

/* A back end by itself keeps a run's length within a factor, whoever wrote it. */
static bool has_run_away(const Examination *exam, MachineEnd end, uint64_t steps)
{
    if (!exam->compiler->traits.predictable)
        return !exam->compiler->optimizer && end == MACHINE_OUT_OF_FUEL;
    return end == MACHINE_OUT_OF_FUEL ||
           (end == MACHINE_STACK_OVERFLOW && limits_stack_must_suffice(exam->limits, steps));
}

static void note_broken_convention(Failure *failure, MachineEnd end)
{
    /* See passing_take. */
    if (failure->kind == FAILURE_NEW_POISON)
        text_add(&failure->detail, ", where undef is a value that is not extended as it must be");
    if (failure->kind == FAILURE_NEW_POISON || (failure->kind && end == MACHINE_BROKE_CONVENTION))
        failure->kind = FAILURE_CONVENTION;
}

static void run_on_machine(const Examination *exam, Build *build, Engine engine,
                           ReferenceRun *reference, EntryReport *report)
{
    Execution execution;
    reference->ran_out_of_fuel = false;
    if (!prepare_execution(exam, build, engine, report, &execution))
        return;
    bool is_outside = compiler_has_outside_backend(exam->compiler);
    uint64_t steps = reference->comparison.source.steps;
    execution.fuel = limits_machine_fuel(exam->limits, is_outside ? OUTSIDE_LEEWAY * steps : steps);
    execution.whole = build_optimized(build);
    Outcome *target = &exam->oracle->outcome;
    MachineEnd end = execute_input(&execution, &reference->input, target);
    exam->oracle->execution = execution;
    exam->oracle->end = end;
    reference->ran_out_of_fuel = end == MACHINE_OUT_OF_FUEL;
    if (end == MACHINE_UNKNOWN_INSTRUCTION && is_outside) {
        entry_note_waste(report, WASTE_UNSUPPORTED, "%s: %s", engine_name(engine), target->reason);
        return;
    }
    refine_outcome((Subject){exam->interp, report->entry}, target, &reference->input,
                   refine_options(exam), &reference->comparison);
    if (has_run_away(exam, end, steps) &&
        has_settled_length(exam, report->entry, reference, target))
        witness(begin_failure(exam, build, FAILURE_WRONG_END, engine, report), reference, target,
                target->reason);
    else
        note_comparison(exam, build, engine, reference, target, report);
    note_broken_convention(&report->failure, end);
}

void compare_machine(const Examination *exam, Build *build, Engine engine, ReferenceRun *reference,
                     EntryReport *report)
{
    run_on_machine(exam, build, engine, reference, report);
    /* Our own code keeps to what the emulator is known to get right. Another compiler's is
     * convicted only by the processor, where that can run it. */
    if (report->failure.kind && compiler_has_outside_backend(exam->compiler) &&
        engine != ENGINE_NATIVE &&
        engine_target(engine).architecture == engine_target(ENGINE_NATIVE).architecture) {
        failure_free(&report->failure);
        run_on_machine(exam, build, ENGINE_NATIVE, reference, report);
    }
    excuse_broken_tags(exam, reference, report);
}

/* An optimizer may use what it knows of a variable that no other module sees, which a proof about
 * one function cannot follow. */
static bool has_hidden_state(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->kind == SYMBOL_VARIABLE && symbol_is_local(symbol) &&
            !(symbol->flags & SYMBOL_CONSTANT))
            return true;
    }
    return false;
}

Validation examination_validate(const Examination *exam, const Func *source, const Func *target,
                                const MachineRunner *machine)
{
    bool is_quick = exam->oracle->options.quick_proofs;
    ValidateOptions options = {.seconds = exam->oracle->options.proof_seconds,
                               .dialect = exam->compiler->dialect,
                               .skip_testing = true,
                               .no_undef = is_quick,
                               .solver.without_z3 = is_quick,
                               .machine = machine};
    if (!is_quick)
        return validate_pair_contained(source, target, &options);
    return machine ? validate_machine_code(source, &options)
                   : validate_pair(source, target, &options);
}

void compare_proof(const Examination *exam, Build *build, bool wants_witness, EntryReport *report)
{
    const Func *target = optimized_entry(exam, build, report);
    if (!target || has_hidden_state(exam->source))
        return;
    const OracleOptions *options = &exam->oracle->options;
    Validation validation =
        examination_validate(exam, module_symbol(exam->source, report->entry)->body, target, NULL);
    report->proof_tried = true;
    report->proved = validation.verdict == PROOF_PROVED;
    /* With a witness it is a failure like any other, which is much quicker to reduce. */
    ReferenceRun *spare = &exam->oracle->references[options->machine_inputs];
    if (validation.verdict == PROOF_REFUTED && wants_witness && validation.witness.length &&
        input_parse(&spare->input, validation.witness.bytes, validation.witness.length,
                    &(Diagnostic){0}) &&
        !reference_run(exam, report->entry, spare))
        compare_optimized(exam, build, spare, report);
    if (validation.verdict == PROOF_REFUTED && !report->failure.kind)
        text_add(&begin_failure(exam, build, FAILURE_REFUTED, ENGINE_INTERP, report)->detail,
                 text_string(&validation.detail));
    validation_free(&validation);
}
