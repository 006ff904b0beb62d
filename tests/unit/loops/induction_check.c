#include "tests/unit/test.h"

#include "fuzz/generate/generate.h"
#include "fuzz/oracle/induction_check.h"
#include "host/file.h"
#include "optimizer/passes/pipeline.h"
#include "reference-interp/inputs/maker.h"

enum { FUEL = 1 << 14, SEEDS = 300 };

/* False at the first wrong prediction. */
static bool check_module(InductionCheck *check, const Module *m, uint64_t inputs)
{
    bool holds = true;
    RunInput input = {0};
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        InputMaker *maker = f ? input_maker_new(f, NULL, (InputOptions){.seed = id}) : NULL;
        for (uint64_t i = 0; f && holds && i < MIN(inputs, input_maker_total(maker)); i++) {
            input_make(maker, i, &input);
            holds = induction_check(check, m, id, &input);
        }
        if (f)
            input_maker_free(maker);
    }
    run_input_free(&input);
    return holds;
}

TEST(predictions_hold_for_the_documented_cases)
{
    static const char *const names[] = {"classes", "derived", "trip-counts", "exit-values"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Text path = {0}, source = {0};
        text_format(&path, "%s/tests/ir/loops/%s.ll", getenv("ASSAY_ROOT"), names[i]);
        assert_true(file_read(path.bytes, SIZE_MAX, &source));
        Module *m = read_or_fail(source.bytes);
        InductionCheck check = {FUEL};
        if (!check_module(&check, m, 24))
            fail_msg("%s: %s", names[i], check.violation.bytes);
        assert_true(check.confirmed > 1000);
        text_free(&check.violation);
        text_free(&path);
        text_free(&source);
        module_free(m);
    }
}

TEST(predictions_hold_for_generated_programs)
{
    InductionCheck check = {FUEL};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Module *m = generate_module(&(GenerateOptions){.seed = seed});
        pipeline_run(m, &(PipelineOptions){.level = (uint32_t)seed % 3}, NULL);
        if (!check_module(&check, m, 2))
            fail_msg("seed %ju: %s", (uintmax_t)seed, check.violation.bytes);
        module_free(m);
    }
    assert_true(check.confirmed > 10000);
    text_free(&check.violation);
}

static void falsify_step(const Func *f, const Loops *loops, Inductions *inductions)
{
    Value phi = block_at(f, loops->items[1].header)->first;
    Induction *x = (Induction *)induction_of(inductions, 1, phi);
    x->step = scev_add_constant(inductions_scevs(inductions), x->step, 1);
}

static void falsify_count(const Func *f, const Loops *loops, Inductions *inductions)
{
    (void)f;
    (void)loops;
    TripCount *trip = (TripCount *)induction_trip_count(inductions, 1);
    trip->count = scev_add_constant(inductions_scevs(inductions), trip->count, 1);
    trip->most++;
}

TEST(wrong_predictions_are_caught)
{
    Module *m = read_or_fail("define void @f() {\n"
                             "entry:\n"
                             "  br label %loop\n"
                             "loop:\n"
                             "  %i = phi i8 [ 0, %entry ], [ %next, %loop ]\n"
                             "  %next = add i8 %i, 1\n"
                             "  %more = icmp ult i8 %next, 9\n"
                             "  br i1 %more, label %loop, label %exit\n"
                             "exit:\n"
                             "  ret void\n"
                             "}\n");
    InductionCheck check = {FUEL, falsify_step};
    assert_false(check_module(&check, m, 1));
    assert_string_equal(check.violation.bytes,
                        "the description of %i in @f is wrong in iteration 1");
    check.tamper = falsify_count;
    assert_false(check_module(&check, m, 1));
    assert_non_null(strstr(check.violation.bytes, "trip count"));
    text_free(&check.violation);
    module_free(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predictions_hold_for_the_documented_cases),
        cmocka_unit_test(predictions_hold_for_generated_programs),
        cmocka_unit_test(wrong_predictions_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
