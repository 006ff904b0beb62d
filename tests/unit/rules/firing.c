/* Every rule fires in the compiled matcher, on instances that the generator builds from its left
 * side, and what the simplifier then makes of them refines them. */
#include "fuzz/generate/generate.h"
#include "optimizer/ir/verify.h"
#include "optimizer/passes/pipeline.h"
#include "optimizer/rules/match.h"
#include "reference-interp/refinement/refine.h"
#include "tests/unit/test.h"

enum { LEAST_SEEDS = 12, MOST_SEEDS = 3000, INPUTS = 24, MIXED_MODULES = 1000 };

static const Func *only_function(const Module *m)
{
    SymbolId id = m->symbols.count - 1;
    while (!module_symbol(m, id)->body)
        id--;
    return module_symbol(m, id)->body;
}

static bool is_refined(const Module *before, const Module *after)
{
    Subject source = {interp_new(before, NULL), only_function(before)->symbol};
    Subject target = {interp_new(after, NULL), source.entry};
    Search search = {0};
    SearchOptions options = {.refine.own_target = true, .inputs = INPUTS};
    RunVerdict verdict = refine_search(source, target, options, &search);
    if (verdict == RUN_MISMATCH) {
        Text text = {0};
        print_module(&text, before);
        print_module(&text, after);
        comparison_describe(&text, &search.comparison, &search.input, only_function(before));
        fail_msg("%s", text.bytes);
    }
    search_free(&search);
    interp_free(source.interp);
    interp_free(target.interp);
    return verdict == RUN_AGREE;
}

static PassId pass_of(const Rule *rule)
{
    return rule->stages & 1 << STAGE_CANONICAL ? PASS_SIMPLIFY
           : rule->stages & 1 << STAGE_RANGES  ? PASS_RANGES
                                               : PASS_LOWER;
}

/* Two rules that undid each other would use up the simplifier's budget, which is far above this. */
static void check_progress(const Func *before, const PipelineResult *result)
{
    if (result->steps <= 6 * (uint64_t)before->insts.count)
        return;
    Text text = {0};
    print_func(&text, before);
    fail_msg("%s goes round in circles on\n%s", result->last.rule, text.bytes);
}

static bool fires_and_refines(uint32_t form, uint64_t seed)
{
    static PipelineCounters counters;
    Rule rule = compiled_forms[form];
    Module *before = generate_rule_instance(form, seed), *after = module_clone(before);
    PipelineOptions options = {.passes = (PassId[]){pass_of(&rule)},
                               .pass_count = 1,
                               .verify = true,
                               .counters = &counters};
    PipelineResult result;
    counters.rules[rule.id] = 0;
    if (!pipeline_run(after, &options, &result))
        fail_msg("%s, seed %u: %s", rule_name(rule.id), (uint32_t)seed, result.error.message);
    check_progress(only_function(before), &result);
    bool fired = counters.rules[rule.id] > 0;
    bool refined = (fired || seed < LEAST_SEEDS) && is_refined(before, after);
    module_free(before);
    module_free(after);
    return fired && refined;
}

TEST(every_form_fires_and_is_validated)
{
    uint32_t silent = 0;
    for (uint32_t form = 0; form < compiled_form_count; form++) {
        bool fired = false;
        for (uint64_t seed = 0; seed < (fired ? LEAST_SEEDS : MOST_SEEDS); seed++)
            fired |= fires_and_refines(form, seed);
        if (!fired)
            print_error("form %u, of %s, never fired\n", form, rule_name(compiled_forms[form].id));
        silent += !fired;
    }
    assert_int_equal(silent, 0);
}

TEST(rules_do_not_undo_each_other)
{
    for (uint64_t seed = 0; seed < MIXED_MODULES; seed++) {
        Module *m = generate_module(&(GenerateOptions){.seed = seed, .style = seed % 2});
        for (SymbolId id = 1; id < m->symbols.count; id++) {
            Func *f = module_symbol(m, id)->body;
            if (!f)
                continue;
            Func *before = func_clone(f);
            PipelineOptions options = {.passes = (PassId[]){PASS_RANGES, PASS_LOWER},
                                       .pass_count = 2};
            PipelineResult result;
            assert_true(pipeline_run_func(f, &options, &result));
            check_progress(before, &result);
            func_free(before);
        }
        module_free(m);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_fires_and_is_validated),
        cmocka_unit_test(rules_do_not_undo_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
