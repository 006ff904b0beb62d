/* Making inputs, and carrying them as text and as IR. */
#include "optimizer/ir/verify.h"
#include "reference-interp/inputs/maker.h"
#include "reference-interp/inputs/reproducer.h"
#include "reference-interp/machine/interp.h"
#include "tests/unit/test.h"

static const char rich_source[] = "@\"odd name\" = global [4 x i16] zeroinitializer\n"
                                  "declare void @use(ptr)\n"
                                  "define i8 @f(ptr dereferenceable(8) %p, <2 x float> %v, i200 "
                                  "%w, i8 noundef range(i8 3, 9) %n) {\n"
                                  "  %q = load ptr, ptr %p, align 1\n"
                                  "  call void @use(ptr @\"odd name\")\n"
                                  "  ret i8 %n\n"
                                  "}\n";

static void assert_round_trip(const RunInput *input)
{
    Text first = {0}, second = {0};
    RunInput parsed = {0}, copy = {0};
    Diagnostic error;
    input_print(&first, input);
    if (!input_parse(&parsed, first.bytes, first.length, &error))
        fail_msg("%s: %s", first.bytes, error.message);
    run_input_copy(&copy, &parsed);
    run_input_free(&parsed);
    input_print(&second, &copy);
    assert_string_equal(first.bytes, second.bytes);
    run_input_free(&copy);
    text_free(&first);
    text_free(&second);
}

TEST(made_inputs_respect_attributes_and_survive_as_text)
{
    Module *m = read_or_fail(rich_source);
    const Func *f = func_named(m, "f");
    Interp *interp = interp_new(m, NULL);
    InputMaker *maker = input_maker_new(f, NULL, (InputOptions){.seed = 1});
    RunInput input = {0};
    Outcome outcome = {0};
    for (uint64_t i = 0; i < 200; i++) {
        input_make(maker, i, &input);
        assert_true(input_fits(&input, f));
        assert_round_trip(&input);
        interp_run(interp, f->symbol, &input, &outcome);
        assert_true(outcome_finished(&outcome));
    }
    outcome_free(&outcome);
    run_input_free(&input);
    input_maker_free(maker);
    interp_free(interp);
    module_free(m);
}

TEST(few_cases_are_all_covered)
{
    Module *m = read_or_fail("define void @f(i2 %a, i1 noundef %b) { ret void }");
    InputMaker *maker = input_maker_new(func_named(m, "f"), NULL, (InputOptions){0});
    assert_int_equal(input_maker_total(maker), 10);
    RunInput input = {0};
    uint32_t seen = 0;
    for (uint64_t i = 0; i < 10; i++) {
        input_make(maker, i, &input);
        const Scalar *a = input.arguments.items[0].scalars, *b = input.arguments.items[1].scalars;
        seen |= 1U << (2 * (a->poison ? 4 : a->bits.words[0]) + b->bits.words[0]);
    }
    assert_int_equal(seen, 0x3ff);
    run_input_free(&input);
    input_maker_free(maker);
    module_free(m);
}

TEST(malformed_text_is_refused)
{
    static const char *const texts[] = {
        "",
        "v2",
        "v1x",
        "v1 what",
        "v1 arg=i0:0",
        "v1 arg=i8:100",
        "v1 arg=i9999:0",
        "v1 arg=ptr:0#1",
        "v1 bytes=00",
        "v1 object=1,1,0 bytes=0000",
        "v1 object=1,3,0",
        "v1 object=ffffffff,1,0",
        "v1 object=4,1,0 pointer=0,1,0",
        "v1 layout=8",
        "v1 answer=0,0 write=1,0,1 bytes=00",
    };
    RunInput input = {0};
    Diagnostic error;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (input_parse(&input, texts[i], strlen(texts[i]), &error))
            fail_msg("accepted: %s", texts[i]);
    const char *answered = "v1 object=2,1,0 answer=0,0 given= gives=i8:5?f0 write=1,0,2 bytes=0102";
    assert_true(input_parse(&input, answered, strlen(answered), &error));
    assert_round_trip(&input);
    run_input_free(&input);
}

TEST(a_runnable_module_prints_the_result_and_memory)
{
    Module *m = read_or_fail("define i8 @f(ptr %p, i8 %x) {\n"
                             "  %old = load i8, ptr %p\n  store i8 %x, ptr %p\n  ret i8 %old\n}");
    const char *text = "v1 arg=ptr:1#1 arg=i8:7f object=3,1,0 bytes=01fe03";
    RunInput input = {0};
    Diagnostic error;
    assert_true(input_parse(&input, text, strlen(text), &error));
    Module *runnable = input_runnable_module(&input, func_named(m, "f"));
    assert_true(verify_module(runnable, &error));
    Interp *interp = interp_new(runnable, NULL);
    Outcome outcome = {0};
    interp_run(interp, module_find(runnable, "main"), &(RunInput){0}, &outcome);
    assert_string_equal(text_string(&outcome.output), "result: -2\n@object1: 01 7f 03\n");
    outcome_free(&outcome);
    interp_free(interp);
    run_input_free(&input);
    module_free(runnable);
    module_free(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(made_inputs_respect_attributes_and_survive_as_text),
        cmocka_unit_test(few_cases_are_all_covered),
        cmocka_unit_test(malformed_text_is_refused),
        cmocka_unit_test(a_runnable_module_prints_the_result_and_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
