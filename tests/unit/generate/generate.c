#include "tests/unit/test.h"

#include "fuzz/generate/generate.h"
#include "optimizer/ir/verify.h"
#include "reference-interp/machine/interp.h"

#include <stdlib.h>

enum { SEEDS = 400 };

static uint64_t seed_count(void)
{
    const char *wanted = getenv("ASSAY_SEEDS");
    return wanted ? strtoull(wanted, NULL, 10) : SEEDS;
}

static Text checked_text(const Module *m, uint64_t seed)
{
    Diagnostic error;
    if (!verify_module(m, &error))
        fail_msg("seed %ju: %s", (uintmax_t)seed, error.message);
    Text text = {0};
    print_module(&text, m);
    return text;
}

static void decorate_some(Module *m, uint64_t seed)
{
    if (seed % 3 == 0)
        decorate_module(m, &(GenerateOptions){.seed = seed, .dialect = NEWEST_DIALECT});
}

TEST(modules_verify_and_survive_printing)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        GenerateOptions options = {.seed = seed, .style = seed % 2, .with_main = seed % 4 == 0};
        Module *m = generate_module(&options);
        decorate_some(m, seed);
        Text first = checked_text(m, seed);
        Module *again = read_or_fail(first.bytes);
        Text second = checked_text(again, seed);
        assert_string_equal(first.bytes, second.bytes);
        text_free(&first);
        text_free(&second);
        module_free(m);
        module_free(again);
    }
}

TEST(programs_with_a_main_are_defined)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        Module *m = generate_module(&(GenerateOptions){.seed = seed, .with_main = true});
        decorate_some(m, seed);
        SymbolId main = module_find(m, "main");
        RunInput input = {0};
        input_for_main(&input, module_symbol(m, main)->body, 1, (const char *[]){"program"});
        Interp *interp = interp_new(m, &(InterpOptions){.checks_aliasing = m->has_alias_metadata});
        Outcome outcome = {0};
        interp_run(interp, main, &input, &outcome);
        if (!outcome_finished(&outcome))
            fail_msg("seed %ju: %s", (uintmax_t)seed, outcome.reason);
        outcome_free(&outcome);
        interp_free(interp);
        run_input_free(&input);
        module_free(m);
    }
}

TEST(mutants_verify_and_differ)
{
    enum { ROUNDS = 4 };
    uint64_t changed = 0;
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        GenerateOptions options = {.seed = seed, .style = seed % 2};
        Module *m = generate_module(&options);
        Module *donor = generate_module(&(GenerateOptions){.seed = ~seed, .style = seed / 2 % 2});
        Text before = checked_text(m, seed);
        for (int round = 0; round < ROUNDS; round++) {
            options.seed += UINT32_MAX;
            mutate_module(m, donor, &options);
            Text after = checked_text(m, seed);
            changed += strcmp(before.bytes, after.bytes) != 0;
            text_free(&before);
            before = after;
        }
        text_free(&before);
        module_free(m);
        module_free(donor);
    }
    assert_true(changed > seed_count() * ROUNDS * 9 / 10);
}

TEST(variations_keep_the_shape_and_reach_each_kind)
{
    static const char source[] = "define i1 @f(i32 %x, float %y) {\n"
                                 "  %a = shl i32 %x, 31\n"
                                 "  %b = icmp ult i32 %a, %x\n"
                                 "  %c = fcmp olt float %y, 0.0\n"
                                 "  %d = and i1 %b, %c\n"
                                 "  ret i1 %d\n"
                                 "}\n";
    static const char *const wanted[] = {"shl nsw", "fcmp nsz", "fcmp ole",  "icmp sgt",
                                         "-0.0",    "select",   "i16 %0, 15"};
    Text all = {0};
    for (uint64_t seed = 0; seed < 10 * seed_count(); seed++) {
        Module *m = read_or_fail(source);
        const Symbol *symbol = module_symbol(m, module_find(m, "f"));
        uint32_t size = func_size(symbol->body);
        vary_module(m, &(GenerateOptions){.seed = seed, .style = STYLE_IDIOMS});
        assert_int_equal(func_size(symbol->body), size);
        print_module(&all, m);
        module_free(m);
    }
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!strstr(all.bytes, wanted[i]))
            fail_msg("no variation has `%s`", wanted[i]);
    text_free(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modules_verify_and_survive_printing),
        cmocka_unit_test(programs_with_a_main_are_defined),
        cmocka_unit_test(mutants_verify_and_differ),
        cmocka_unit_test(variations_keep_the_shape_and_reach_each_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
