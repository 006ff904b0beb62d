/* Decides what is run on which inputs.
 *
 * For each entry, the source runs once on each input and every target is held against that run.
 * The first useful inputs are concrete and are kept for the machines; the rest may be poison and
 * go to the interpreter alone. The optimizer is judged before any back end and an emulator before
 * the hardware, so a failure names the earliest stage, and wild code seldom runs in this process.
 */
#include "fuzz/oracle/examination.h"

#include "fuzz/compilers/c_driver.h"
#include "fuzz/compilers/outside_backend.h"
#include "fuzz/compilers/slice.h"
#include "fuzz/engines/contain.h"
#include "fuzz/engines/disassemble.h"
#include "reference-interp/inputs/maker.h"

#include <string.h>

enum {
    DEFAULT_INPUTS = 256,
    DEFAULT_BACKEND_INPUTS = 8192, /* they take less time than starting llc does */
    DEFAULT_MACHINE_INPUTS = 16,
    DEFAULT_STEPS = 1 << 22,
    TRIES_PER_MACHINE_INPUT = 8,
    STEPS_TO_START_A_RUN = 20,
    ENTRIES_PER_SLICE = 16,
    STEERING_FUEL = 2000,
    UNCHANGED_RUNS = 2,
    RERUN_DISCOUNT = 16, /* so that the usual few runs of a target cost next to no input */
};

#define DEFAULT_PROOF_SECONDS 2.0

#define SET_DEFAULT(field, value) ((field) = (field) > 0 ? (field) : (value))

Oracle *oracle_new(const Compiler *compiler, const OracleOptions *options)
{
    contain_claim_signals();
    Oracle *oracle = heap_alloc(sizeof *oracle);
    oracle->compiler = compiler;
    if (options)
        oracle->options = *options;
    SET_DEFAULT(oracle->options.inputs,
                compiler_has_outside_backend(compiler) ? DEFAULT_BACKEND_INPUTS : DEFAULT_INPUTS);
    SET_DEFAULT(oracle->options.machine_inputs, DEFAULT_MACHINE_INPUTS);
    SET_DEFAULT(oracle->options.steps, DEFAULT_STEPS);
    SET_DEFAULT(oracle->options.proof_seconds, DEFAULT_PROOF_SECONDS);
    oracle->references = heap_alloc((oracle->options.machine_inputs + 1) * sizeof(ReferenceRun));
    return oracle;
}

void oracle_free(Oracle *oracle)
{
    if (!oracle)
        return;
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        machine_close(oracle->machines[engine]);
    for (uint32_t i = 0; i <= oracle->options.machine_inputs; i++) {
        run_input_free(&oracle->references[i].input);
        comparison_free(&oracle->references[i].comparison);
    }
    free(oracle->references);
    outcome_free(&oracle->outcome);
    free(oracle);
}

const Compiler *oracle_compiler(const Oracle *oracle)
{
    return oracle->compiler;
}

const Diagnostic *oracle_error(const Oracle *oracle)
{
    return oracle->error.message[0] ? &oracle->error : NULL;
}

const Compiler *oracle_swap_compiler(Oracle *oracle, const Compiler *compiler)
{
    const Compiler *former = oracle->compiler;
    oracle->compiler = compiler;
    return former;
}

/* Reports */

static void entry_report_free(EntryReport *entry)
{
    failure_free(&entry->failure);
    text_free(&entry->detail);
    text_free(&entry->stand_ins);
}

static void report_clear(CheckReport *report)
{
    while (report->entries.count)
        entry_report_free(&VEC_POP(&report->entries));
}

void report_free(CheckReport *report)
{
    report_clear(report);
    VEC_FREE(&report->entries);
}

const Failure *report_failure(const CheckReport *report)
{
    for (uint32_t i = 0; i < report->entries.count; i++)
        if (report->entries.items[i].failure.kind)
            return &report->entries.items[i].failure;
    return NULL;
}

/* Examinations */

static bool is_definition(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION && (symbol->body || symbol->verbatim_defines);
}

static void list_entries(const Module *m, EntryChoice choice, bool kept_only, IdList *entries)
{
    SymbolId only = choice.name         ? module_find(m, choice.name)
                    : choice.skips_main ? NO_SYMBOL
                                        : module_find(m, "main");
    if (only && is_definition(module_symbol(m, only)) &&
        (!kept_only || symbol_must_be_kept(module_symbol(m, only)))) {
        VEC_PUSH(entries, only);
        return;
    }
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (!choice.name && is_definition(symbol) && (!kept_only || symbol_must_be_kept(symbol)) &&
            !(choice.skips_main && strcmp(symbol->name, "main") == 0))
            VEC_PUSH(entries, id);
    }
}

/* A module that shows nothing to the outside is tested as if it showed everything. */
static void choose_entries(Examination *exam, EntryChoice choice)
{
    if (!choice.exports_all)
        list_entries(exam->source, choice, true, &exam->entries);
    if (exam->entries.count)
        return;
    list_entries(exam->source, choice, false, &exam->entries);
    exam->source = exam->exported = module_clone(exam->source);
    exam->unit = (Unit){exam->exported};
    for (uint32_t i = 0; i < exam->entries.count; i++)
        module_symbol(exam->exported, exam->entries.items[i])->linkage = LINKAGE_EXTERNAL;
}

static void use_source(Examination *exam, const Module *source)
{
    if (exam->interp)
        interp_free(exam->interp);
    exam->source = source;
    exam->interp_options = compiler_interp_options(exam->compiler, source);
    exam->interp_options.memory_limit = exam->oracle->options.memory_limit;
    exam->interp = interp_new(source, &exam->interp_options);
}

/* A new object may have the address of one that was freed. A batch's is known by its hash. */
static void forget_loaded_code(Oracle *oracle)
{
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        if (!oracle->loaded_batch[engine])
            oracle->loaded[engine] = NULL;
}

static void examination_begin(Examination *exam, Oracle *oracle, Unit unit, EntryChoice choice)
{
    *exam = (Examination){oracle, oracle->compiler, unit, unit.module};
    choose_entries(exam, choice);
    use_source(exam, exam->source);
    exam->limits = limits_of(unit.module);
    forget_loaded_code(oracle);
}

/* From here on the source is what the compiler was given, whose symbols may have other ids. */
static void add_build(Examination *exam, Build build)
{
    build.entries = &exam->entries;
    VEC_PUSH(&exam->builds, build);
    const Module *source = build_source(&VEC_LAST(&exam->builds));
    if (source == exam->source)
        return;
    for (uint32_t i = 0; i < exam->entries.count; i++)
        exam->entries.items[i] =
            module_find(source, module_symbol(exam->source, exam->entries.items[i])->name);
    use_source(exam, source);
}

static void add_builds(Examination *exam, const CheckOptions *options)
{
    if (options->build && !exam->exported) {
        add_build(exam, *options->build);
        return;
    }
    if (options->build)
        build_free(options->build);
    if (!exam->compiler->traits.configurable) {
        add_build(exam, (Build){exam->compiler, exam->unit});
        return;
    }
    const Configuration *listed = options->configurations;
    for (uint32_t i = 0; i < (listed ? options->configuration_count : MAX_LEVEL + 1); i++)
        add_build(exam,
                  (Build){exam->compiler, exam->unit, listed ? listed[i] : configuration_at(i, 0)});
}

/* False if the build has stopped, or its optimizer leaves the module as it is. */
static bool is_optimized(Build *build)
{
    return build_optimized(build) && build->optimized;
}

static const char *compiler_refusal(const Examination *exam)
{
    for (uint32_t i = 0; i < exam->builds.count; i++)
        if (exam->builds.items[i].refusal.length)
            return exam->builds.items[i].refusal.bytes;
    return NULL;
}

static const Failure *compiler_failure(const Examination *exam)
{
    for (uint32_t i = 0; i < exam->builds.count; i++)
        if (exam->builds.items[i].failure.kind)
            return &exam->builds.items[i].failure;
    return NULL;
}

static void examination_end(Examination *exam)
{
    interp_free(exam->interp);
    steering_free(exam->steering);
    for (uint32_t i = 0; i < exam->builds.count; i++)
        build_free(&exam->builds.items[i]);
    module_free(exam->exported);
    VEC_FREE(&exam->builds);
    VEC_FREE(&exam->entries);
}

/* Checking everything */

typedef struct EntryCheck {
    Examination *exam;
    EntryReport *report;
    const Func *f;
    uint64_t seed;
    uint64_t steps;
    uint32_t kept; /* references, for the machines */
    InputMaker *concrete;
    uint64_t tries; /* of its inputs */
    bool is_spared; /* see `spares_unchanged` */
} EntryCheck;

/* The builds that are still to be tried, until something fails. */
#define EACH_BUILD(build, check) \
    for (Build *build = (check)->exam->builds.items; \
         build < (check)->exam->builds.items + (check)->exam->builds.count && !has_failed(check); \
         build++)

static bool has_failed(const EntryCheck *check)
{
    return check->report->failure.kind || compiler_failure(check->exam);
}

static void note_wasted_source(EntryReport *report, Waste waste, const Outcome *source)
{
    if (report->waste && waste != WASTE_UNSUPPORTED)
        return;
    Text description = {0};
    outcome_describe(&description, source);
    entry_note_waste(report, waste, "%s", text_string(&description));
    text_free(&description);
}

static uint64_t steps_so_far(const Examination *exam)
{
    uint64_t steps = interp_total_steps(exam->interp);
    for (uint32_t i = 0; i < exam->builds.count; i++)
        if (exam->builds.items[i].interp)
            steps += interp_total_steps(exam->builds.items[i].interp);
    return steps;
}

/* True if the source's run is one that a machine can be held against. */
static bool try_input(EntryCheck *check, ReferenceRun *reference)
{
    Waste waste = reference_run(check->exam, check->report->entry, reference);
    const Outcome *source = &reference->comparison.source;
    check->steps += source->steps + STEPS_TO_START_A_RUN;
    if (!check->report->stand_ins.length)
        outcome_describe_stand_ins(&check->report->stand_ins, source);
    if (waste) {
        note_wasted_source(check->report, waste, source);
        return false;
    }
    if (!outcome_finished(source))
        note_wasted_source(check->report, WASTE_LIMIT, source);
    uint64_t before = steps_so_far(check->exam);
    EACH_BUILD(build, check)
    if (is_optimized(build))
        compare_optimized(check->exam, build, reference, check->report);
    if (check->exam->oracle->options.charges_reruns)
        check->steps += (steps_so_far(check->exam) - before) / RERUN_DISCOUNT;
    return outcome_finished(source);
}

static bool may_try_more(const EntryCheck *check)
{
    return check->steps < check->exam->oracle->options.steps && !has_failed(check);
}

static void try_concrete_inputs(EntryCheck *check)
{
    Oracle *oracle = check->exam->oracle;
    uint32_t wanted = oracle->options.machine_inputs;
    if (!check->concrete)
        check->concrete =
            input_maker_new(check->f, NULL, (InputOptions){.seed = check->seed, .concrete = true});
    uint64_t total = input_maker_total(check->concrete);
    /* The first inputs of every function are alike, so start anywhere. */
    uint64_t first = total > wanted ? check->seed % MIN(total, DEFAULT_INPUTS) : 0;
    uint64_t end = MIN(total, check->tries + (uint64_t)wanted * TRIES_PER_MACHINE_INPUT);
    for (check->kept = 0; check->tries < end && check->kept < wanted && may_try_more(check);) {
        ReferenceRun *reference = &oracle->references[check->kept];
        input_make(check->concrete, (first + check->tries++) % total, &reference->input);
        check->kept += try_input(check, reference);
    }
}

/* It is the same on both sides, and names nothing whose meaning the optimizer could change. */
static bool is_unchanged(const Func *f, const Module *optimized)
{
    for (Value v = 1; v < f->insts.count; v++) {
        if (value_op(f, v) != OP_DELETED && inst_at(f, v)->attrs) /* metadata prints as a number */
            return false;
        if (value_op(f, v) != OP_SYMBOL)
            continue;
        const Symbol *symbol = module_symbol(f->module, inst_at(f, v)->aux);
        if (symbol->kind != SYMBOL_VARIABLE || symbol_is_local(symbol))
            return false;
    }
    const Func *twin = module_symbol(optimized, module_find(optimized, func_symbol(f)->name))->body;
    return twin && funcs_print_alike(f, twin);
}

static void try_all_kinds_of_input(EntryCheck *check)
{
    Oracle *oracle = check->exam->oracle;
    Build *last = &VEC_LAST(&check->exam->builds);
    if (!is_optimized(last))
        return;
    const Module *optimized = last->optimized;
    SymbolId twin = module_find(optimized, func_symbol(check->f)->name);
    InputMaker *maker =
        input_maker_new(check->f, twin ? module_symbol(optimized, twin)->body : NULL,
                        (InputOptions){.seed = check->seed + 1});
    uint64_t count = MIN(input_maker_total(maker), oracle->options.inputs);
    ReferenceRun *spare = &oracle->references[oracle->options.machine_inputs];
    check->is_spared = oracle->options.spares_unchanged && !check->exam->compiler->backend &&
                       is_unchanged(check->f, optimized);
    uint64_t runs_left = check->is_spared ? UNCHANGED_RUNS : count;
    for (uint64_t i = 0; i < count && runs_left && may_try_more(check); i++) {
        input_make(maker, i, &spare->input);
        runs_left -= try_input(check, spare);
    }
    input_maker_free(maker);
}

/* Emulators come first. A run that used up their fuel and is no failure, because a choice steers
 * its loop, would hold the processor until its timer ends. */
static bool would_stall(const Compiler *compiler, uint32_t engine, const ReferenceRun *reference)
{
    return engine > 0 && compiler->engines[engine] == ENGINE_NATIVE && reference->ran_out_of_fuel;
}

static void try_machines(EntryCheck *check)
{
    ReferenceRun *references = check->exam->oracle->references;
    const Compiler *compiler = check->exam->compiler;
    EACH_BUILD(build, check)
    for (uint32_t i = 0; i < compiler->engine_count; i++)
        for (uint32_t k = 0; k < check->kept && !has_failed(check); k++)
            if (!would_stall(compiler, i, &references[k]))
                compare_machine(check->exam, build, compiler->engines[i], &references[k],
                                check->report);
}

/* An outside back end is the only stage that differs from the source, so it gets every input. One
 * engine is enough for the rest. */
static void try_more_on_one_machine(EntryCheck *check)
{
    Examination *exam = check->exam;
    const Compiler *compiler = exam->compiler;
    uint32_t i = 0;
    while (i < compiler->engine_count && !check->report->compared[compiler->engines[i]])
        i++;
    while (i < compiler->engine_count && check->kept &&
           check->tries < exam->oracle->options.inputs) {
        try_concrete_inputs(check);
        for (uint32_t k = 0; k < check->kept && !has_failed(check); k++)
            compare_machine(exam, exam->builds.items, compiler->engines[i],
                            &exam->oracle->references[k], check->report);
    }
}

static void try_steered_inputs(EntryCheck *check, uint32_t count)
{
    Examination *exam = check->exam;
    InterpOptions options = exam->interp_options;
    options.fuel = STEERING_FUEL;
    if (!exam->steering)
        exam->steering = steering_new(exam->source, options);
    InputMaker *maker =
        input_maker_new(check->f, NULL, (InputOptions){.seed = check->seed + 2, .concrete = true});
    Random random = {check->seed};
    ReferenceRun *reference = exam->oracle->references;
    for (uint32_t i = 0; i < count && !has_failed(check); i++) {
        input_make(maker, random_next(&random) % MIN(input_maker_total(maker), UINT16_MAX),
                   &reference->input);
        if (!steering_move(exam->steering, check->f, &random, &reference->input))
            continue;
        check->kept = try_input(check, reference);
        try_machines(check);
    }
    input_maker_free(maker);
}

static void try_more_on_every_machine(EntryCheck *check, uint32_t rounds)
{
    for (; rounds && check->kept && !has_failed(check); rounds--) {
        check->steps -= MIN(check->steps, check->exam->oracle->options.steps);
        try_concrete_inputs(check);
        try_machines(check);
    }
}

static void make_main_input(const Func *f, const CheckOptions *options, RunInput *input)
{
    const char **argv = heap_alloc((options->main_argument_count + 1) * sizeof *argv);
    argv[0] = "program";
    for (uint32_t i = 0; i < options->main_argument_count; i++)
        argv[i + 1] = options->main_arguments[i];
    input_for_main(input, f, (int)options->main_argument_count + 1, argv);
    free(argv);
}

static void check_entry(Examination *exam, const CheckOptions *options, EntryReport *report)
{
    const Symbol *symbol = module_symbol(exam->source, report->entry);
    if (!symbol->body || compiler_refusal(exam)) {
        entry_note_waste(report, WASTE_UNSUPPORTED, "%s",
                         symbol->body ? compiler_refusal(exam) : symbol->unsupported);
        return;
    }
    EntryCheck check = {exam, report, symbol->body,
                        hash_mix(options->seed, hash_bytes(symbol->name, strlen(symbol->name)))};
    Oracle *oracle = exam->oracle;
    if (strcmp(symbol->name, "main") == 0) {
        make_main_input(check.f, options, &oracle->references[0].input);
        check.kept = try_input(&check, &oracle->references[0]);
    } else {
        if (exam->compiler->backend)
            try_concrete_inputs(&check);
        try_all_kinds_of_input(&check);
    }
    if (check.is_spared)
        return;
    try_machines(&check);
    if (check.concrete && compiler_has_outside_backend(exam->compiler))
        try_more_on_one_machine(&check);
    if (check.concrete)
        try_more_on_every_machine(&check, options->machine_rounds);
    input_maker_free(check.concrete);
    if (exam->compiler->traits.uses_induction && !options->skip_induction && check.kept &&
        !has_failed(&check))
        compare_induction(exam, &VEC_LAST(&exam->builds), &oracle->references[check.kept - 1],
                          report);
    if (options->steered_inputs && strcmp(symbol->name, "main") != 0 && !has_failed(&check))
        try_steered_inputs(&check, options->steered_inputs);
    EACH_BUILD(build, &check)
    if (options->prove && is_optimized(build))
        compare_proof(exam, build, true, report);
    for (Engine engine = ENGINE_X86_64; options->prove && engine <= ENGINE_AARCH64; engine++)
        EACH_BUILD(build, &check)
    if (report->compared[engine])
        compare_machine_proof(exam, build, engine, report);
}

/* A function that could not be run must still be compiled. */
static void finish_builds(Examination *exam)
{
    for (uint32_t i = 0; i < exam->builds.count && !compiler_failure(exam); i++)
        if (build_finish(&exam->builds.items[i]))
            compare_symbols(exam, &exam->builds.items[i]);
}

static void conclude(const Examination *exam, EntryReport *report)
{
    if (!report->failure.kind && compiler_failure(exam))
        failure_copy(&report->failure, compiler_failure(exam));
    /* Only runs of the last stage's output earn an agreement. */
    const Compiler *compiler = exam->compiler;
    bool compared = !compiler->backend && report->compared[ENGINE_INTERP], left_out = false;
    for (uint32_t i = 0; i < compiler->engine_count; i++) {
        compared |= report->compared[compiler->engines[i]] != 0;
        left_out |= !report->compared[compiler->engines[i]];
    }
    if (compiler_refusal(exam))
        entry_note_waste(report, WASTE_UNSUPPORTED, "%s", compiler_refusal(exam));
    if (oracle_error(exam->oracle)) {
        entry_note_waste(report, WASTE_UNSUPPORTED, "%s", exam->oracle->error.message);
        compared = false;
    }
    if (report->failure.kind)
        report->verdict = RUN_MISMATCH;
    else if (compared)
        report->verdict = RUN_AGREE;
    else
        report->verdict = report->waste == WASTE_UNSUPPORTED ? RUN_UNSUPPORTED : RUN_INCONCLUSIVE;
    if (report->verdict <= RUN_MISMATCH) {
        report->waste = WASTE_NONE;
        if (!left_out)
            text_truncate(&report->detail, 0);
    }
}

/* NULL unless the module is large, and every build has given its code. */
static Slicer *slicer_for(Examination *exam)
{
    if (exam->entries.count <= ENTRIES_PER_SLICE)
        return NULL;
    VEC(const Module *) modules = {0};
    VEC_PUSH(&modules, exam->source);
    bool finished = true;
    for (uint32_t i = 0; i < exam->builds.count && finished; i++) {
        finished = build_finish(&exam->builds.items[i]);
        VEC_PUSH(&modules, exam->builds.items[i].optimized);
    }
    Slicer *slicer = finished ? slicer_new(modules.items, modules.count) : NULL;
    VEC_FREE(&modules);
    return slicer;
}

static void check_entries(Examination *exam, const CheckOptions *options, EntryReport *reports,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!reports[i].failure.kind)
            check_entry(exam, options, &reports[i]);
}

static void check_in_slice(Examination *whole, Slicer *slicer, const CheckOptions *options,
                           EntryReport *reports, uint32_t count)
{
    const char *names[ENTRIES_PER_SLICE];
    for (uint32_t i = 0; i < count; i++)
        names[i] = module_symbol(whole->source, reports[i].entry)->name;
    if (!slicer || !slicer_choose(slicer, names, count)) {
        check_entries(whole, options, reports, count);
        return;
    }
    Module *source = slicer_cut(slicer, whole->source);
    Examination exam = {whole->oracle, whole->compiler, {source}, .exported = source};
    use_source(&exam, source);
    exam.limits = limits_of(source);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(&exam.entries, reports[i].entry = module_find(source, names[i]));
    for (uint32_t i = 0; i < whole->builds.count; i++) {
        Build *build = &whole->builds.items[i];
        add_build(&exam, build_part(build, source, slicer_cut(slicer, build->optimized)));
    }
    forget_loaded_code(exam.oracle);
    check_entries(&exam, options, reports, count);
    forget_loaded_code(exam.oracle);
    for (uint32_t i = 0; i < count && compiler_failure(&exam); i++)
        failure_copy(&reports[i].failure, compiler_failure(&exam));
    examination_end(&exam);
}

void oracle_check(Oracle *oracle, Unit unit, const CheckOptions *options, CheckReport *report)
{
    report_clear(report);
    Failure replayed = {0};
    if (options->recorded && failure_is_wrong_code(options->recorded))
        oracle_recheck(oracle, unit, options->recorded, &replayed);
    Examination exam;
    examination_begin(&exam, oracle, unit, options->entries);
    IdList original = {0};
    for (uint32_t i = 0; i < exam.entries.count; i++)
        VEC_PUSH(&original, exam.entries.items[i]);
    add_builds(&exam, options);

    for (uint32_t i = 0; i < exam.entries.count; i++) {
        VEC_PUSH(&report->entries, (EntryReport){.entry = exam.entries.items[i]});
        EntryReport *entry = &VEC_LAST(&report->entries);
        if (replayed.kind &&
            entry->entry == module_find(exam.source, text_string(&replayed.function)))
            failure_copy(&entry->failure, &replayed);
    }
    Slicer *slicer = slicer_for(&exam);
    for (uint32_t i = 0; i < exam.entries.count; i += ENTRIES_PER_SLICE)
        check_in_slice(&exam, slicer, options, report->entries.items + i,
                       MIN(exam.entries.count - i, ENTRIES_PER_SLICE));
    slicer_free(slicer);
    failure_free(&replayed);
    finish_builds(&exam);
    for (uint32_t i = 0; i < report->entries.count; i++) {
        conclude(&exam, &report->entries.items[i]);
        report->entries.items[i].entry = original.items[i];
    }
    VEC_FREE(&original);
    examination_end(&exam);
}

/* Checking one failure */

static bool same_failure(const Failure *wanted, const Failure *seen)
{
    if (seen->kind != wanted->kind || seen->engine != wanted->engine)
        return false;
    if (wanted->kind != FAILURE_CRASH || !wanted->detail.length)
        return true;
    Text a = {0}, b = {0};
    failure_detail_shape(&a, wanted);
    failure_detail_shape(&b, seen);
    bool same = strcmp(text_string(&a), text_string(&b)) == 0;
    text_free(&a);
    text_free(&b);
    return same;
}

/* False unless the source has the entry, and does something on the witness that can be compared. */
static bool run_witness(Examination *exam, const Failure *wanted, EntryReport *report)
{
    report->entry = module_find(exam->source, text_string(&wanted->function));
    const Func *f = report->entry ? module_symbol(exam->source, report->entry)->body : NULL;
    if (!f || !symbol_must_be_kept(func_symbol(f)))
        return false;
    exam->entries.count = 0;
    VEC_PUSH(&exam->entries, report->entry);
    if (!failure_has_witness(wanted))
        return true;
    ReferenceRun *reference = exam->oracle->references;
    run_input_copy(&reference->input, &wanted->witness);
    return input_fits(&reference->input, f) && !reference_run(exam, report->entry, reference);
}

static void recheck(Examination *exam, const Failure *wanted, EntryReport *report)
{
    bool has_entry = failure_is_wrong_code(wanted);
    if (has_entry && !run_witness(exam, wanted, report))
        return;
    if (wanted->engine != ENGINE_INTERP && !compiler_has_engine(exam->compiler, wanted->engine))
        return;
    const Module *first_source = exam->source;
    bool configurable = exam->compiler->traits.configurable;
    add_build(exam, (Build){exam->compiler, exam->unit,
                            configurable ? wanted->configuration : (Configuration){0}});
    if (has_entry && exam->source != first_source && !run_witness(exam, wanted, report))
        return;
    Build *build = exam->builds.items;
    if (wanted->kind == FAILURE_REFUTED)
        compare_proof(exam, build, false, report);
    else if (wanted->kind == FAILURE_WRONG_INDUCTION)
        compare_induction(exam, build, exam->oracle->references, report);
    else if (has_entry && wanted->engine == ENGINE_INTERP)
        compare_optimized(exam, build, exam->oracle->references, report);
    else if (has_entry)
        compare_machine(exam, build, wanted->engine, exam->oracle->references, report);
    else if (wanted->kind == FAILURE_WRONG_SYMBOL)
        compare_symbols(exam, build);
    else if (wanted->engine == ENGINE_INTERP)
        build_optimized(build);
    else
        build_object(build, wanted->engine);
}

static void explain(Examination *exam, const EntryReport *report, Explanation *explanation)
{
    Build *build = exam->builds.items;
    explanation->refused = compiler_refusal(exam) || report->waste == WASTE_UNSUPPORTED;
    if (!build)
        return;
    text_add(&explanation->messages, text_string(&build->messages));
    const Oracle *oracle = exam->oracle;
    if (!explanation->wants_driver || !failure_has_witness(&report->failure) ||
        report->failure.engine == ENGINE_INTERP)
        return;
    disassemble(&explanation->code, oracle->execution.object, NULL, &(Diagnostic){0});
    Text source = {0};
    outside_backend_input(build, &source);
    c_driver_print(&explanation->driver,
                   &(DriverCase){&oracle->execution,
                                 exam->compiler->tools[STAGE_BACKEND].command.bytes, &source,
                                 &oracle->references->input, &oracle->references->comparison.source,
                                 &oracle->outcome, oracle->end});
    text_free(&source);
}

void explanation_free(Explanation *explanation)
{
    text_free(&explanation->messages);
    text_free(&explanation->code);
    text_free(&explanation->driver);
}

bool oracle_recheck(Oracle *oracle, Unit unit, const Failure *wanted, Failure *seen)
{
    return oracle_explain(oracle, unit, wanted, seen, NULL);
}

bool oracle_explain(Oracle *oracle, Unit unit, const Failure *wanted, Failure *seen,
                    Explanation *explanation)
{
    Examination exam;
    examination_begin(&exam, oracle, unit, (EntryChoice){0});
    EntryReport report = {0};
    recheck(&exam, wanted, &report);
    const Failure *failure = compiler_failure(&exam) ? compiler_failure(&exam) : &report.failure;
    bool same = failure->kind && same_failure(wanted, failure);
    if (seen)
        failure_copy(seen, failure);
    if (explanation)
        explain(&exam, &report, explanation);
    entry_report_free(&report);
    examination_end(&exam);
    return same;
}
