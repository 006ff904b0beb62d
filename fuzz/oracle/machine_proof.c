/* A counterexample to a proof about machine code counts only if the code, run on an engine, differs
 * from the interpreter on it. */
#include "fuzz/oracle/machine_proof.h"

#include "fuzz/compilers/outside_backend.h"
#include "fuzz/engines/disassemble.h"
#include "fuzz/oracle/examination.h"
#include "reference-interp/inputs/maker.h"

enum { SEARCH_INPUTS = 512, SEARCH_STEPS = 1 << 21, JUNK_PATTERNS = 2, MOST_LISTED_BYTES = 1024 };

static void try_input(const BuiltCode *built, const Examination *exam, ReferenceRun *reference,
                      EntryReport *report)
{
    if (reference_run(exam, report->entry, reference) ||
        !outcome_finished(&reference->comparison.source))
        return;
    bool needs_hardware =
        built->build->obstacles[built->engine] &&
        engine_target(built->engine).architecture == engine_target(ENGINE_NATIVE).architecture;
    compare_machine(exam, built->build, needs_hardware ? ENGINE_NATIVE : built->engine, reference,
                    report);
}

/* An engine's unknown functions give results, and do nothing else. */
static void replay(const BuiltCode *built, const Examination *exam, const RunInput *given,
                   EntryReport *report)
{
    ReferenceRun *reference = built->oracle->references;
    RunInput *input = &reference->input;
    run_input_copy(input, given);
    input->calls_use_memory = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < input->answers.count; i++) {
        CallAnswer answer = input->answers.items[i];
        if (!answer.function)
            input->answers.items[kept++] =
                (CallAnswer){.event = answer.event, .result = answer.result};
    }
    input->answers.count = kept;
    if (!input_fits(input, module_symbol(exam->source, report->entry)->body))
        return;
    for (input->layout = 0; input->layout < JUNK_PATTERNS && !report->failure.kind; input->layout++)
        try_input(built, exam, reference, report);
}

static void search(const BuiltCode *built, const Examination *exam, EntryReport *report)
{
    ReferenceRun *reference = built->oracle->references;
    InputMaker *maker = input_maker_new(module_symbol(exam->source, report->entry)->body, NULL,
                                        (InputOptions){.concrete = true});
    uint64_t count = MIN(input_maker_total(maker), SEARCH_INPUTS), steps = 0;
    for (uint64_t i = 0; i < count && steps < SEARCH_STEPS && !report->failure.kind &&
                         report->waste != WASTE_UNSUPPORTED;
         i++) {
        input_make(maker, i, &reference->input);
        try_input(built, exam, reference, report);
        steps += reference->comparison.source.steps;
    }
    input_maker_free(maker);
}

static void describe(Text *out, const BuiltCode *built, const Module *m, const Failure *failure)
{
    const Object *object = built->code.object;
    const char *name = text_string(&failure->function);
    failure_describe(out, failure, m);
    if (object->symbols.items[object->symbol_of.items[module_find(m, name)]].size <=
        MOST_LISTED_BYTES)
        disassemble(out, object, name, &(Diagnostic){0});
    failure_print_header(out, failure);
}

static bool differs(const MachineRunner *runner, const char *function, const RunInput *input,
                    Text *detail)
{
    const BuiltCode *built = (const BuiltCode *)runner;
    const Compiler *compiler = built->build->compiler;
    const Module *m = build_optimized(built->build);
    Examination exam = {built->oracle, compiler, {m}, m, compiler_interp_options(compiler, m)};
    exam.interp = interp_new(m, &exam.interp_options);
    exam.limits = limits_of(m);
    EntryReport report = {module_find(m, function)};
    if (input)
        replay(built, &exam, input, &report);
    else
        search(built, &exam, &report);
    bool is_wrong = report.failure.kind;
    if (is_wrong) {
        text_truncate(detail, 0);
        describe(detail, built, m, &report.failure);
    }
    failure_free(&report.failure);
    text_free(&report.detail);
    interp_free(exam.interp);
    return is_wrong;
}

BuiltCode built_code(Oracle *oracle, Build *build, Engine engine)
{
    const Object *object = build_object(build, engine);
    if (!object && compiler_has_outside_backend(build->compiler) && !build_has_stopped(build))
        object = outside_backend_object(build);
    bool suits = object && object->architecture == engine_target(engine).architecture;
    return (BuiltCode){{{differs}, suits ? object : NULL}, oracle, build, engine};
}

void compare_machine_proof(const Examination *exam, Build *build, Engine engine,
                           EntryReport *report)
{
    BuiltCode built = built_code(exam->oracle, build, engine);
    const Module *m = build_optimized(build);
    const char *name = module_symbol(exam->source, report->entry)->name;
    const Func *source = built.code.object && module_find(m, name)
                             ? module_symbol(m, module_find(m, name))->body
                             : NULL;
    if (!source)
        return;
    Validation validation = examination_validate(exam, source, NULL, &built.code.runner);
    report->proof_tried = true;
    report->proved |= validation.verdict == PROOF_PROVED;
    /* The witness goes the way of any other, so that the finding needs no solver to replay. */
    Failure found = {0};
    ReferenceRun *reference = exam->oracle->references;
    if (validation.verdict == PROOF_REFUTED &&
        failure_read_header(&found, validation.detail.bytes, validation.detail.length)) {
        run_input_copy(&reference->input, &found.witness);
        if (!reference_run(exam, report->entry, reference))
            compare_machine(exam, build, found.engine, reference, report);
    }
    failure_free(&found);
    validation_free(&validation);
}
