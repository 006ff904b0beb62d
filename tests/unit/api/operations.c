/* The builder's math and bit operations, switches, data and variadic calls, compiled and called. */
#include "tests/unit/api/printed.h"

#include <math.h>
#include <stdio.h>

typedef int64_t (*OnIntegers)(int64_t, int64_t);
typedef double (*OnDoubles)(double, double);

typedef struct Built {
    AssayModule *module;
    AssayBuilder *b;
    AssayValue x, y;
    AssayCode *code;
} Built;

static Built begin(AssayType type)
{
    Built built = {assay_module_new()};
    built.b = assay_define(built.module, "f", type, (AssayType[]){type, type}, 2);
    built.x = assay_parameter(built.b, 0);
    built.y = assay_parameter(built.b, 1);
    return built;
}

static AssayFunction compile(Built *built, AssayValue result)
{
    assay_return(built->b, result);
    assay_finish(built->b);
    assay_optimize(built->module, 2);
    built->code = assay_compile(built->module);
    if (!built->code)
        fail_msg("%s", assay_error(built->module));
    return assay_function(built->code, "f");
}

static void end(Built *built)
{
    assay_code_free(built->code);
    assay_module_free(built->module);
}

TEST(integer_operations)
{
    static const struct {
        AssayUnary op;
        int64_t x, result;
    } unary[] = {{ASSAY_NEG, 5, -5},
                 {ASSAY_ABS, -5, 5},
                 {ASSAY_ABS, INT64_MIN, INT64_MIN},
                 {ASSAY_COMPLEMENT, 5, -6},
                 {ASSAY_CLZ, 0, 64},
                 {ASSAY_CLZ, 5, 61},
                 {ASSAY_CTZ, 0, 64},
                 {ASSAY_CTZ, 8, 3},
                 {ASSAY_POPCOUNT, -2, 63},
                 {ASSAY_BSWAP, 0x0102, 0x0201000000000000}};
    for (size_t i = 0; i < COUNT_OF(unary); i++) {
        Built f = begin(ASSAY_I64);
        uint64_t folded = 0;
        assay_constant(f.b, assay_unary(f.b, unary[i].op, assay_int(f.b, ASSAY_I64, unary[i].x)),
                       &folded);
        assert_int_equal(folded, unary[i].result);
        OnIntegers run = (OnIntegers)compile(&f, assay_unary(f.b, unary[i].op, f.x));
        assert_int_equal(run(unary[i].x, 0), unary[i].result);
        end(&f);
    }
    static const struct {
        AssayBinary op;
        int64_t x, y, result;
    } binary[] = {{ASSAY_MIN, -1, 2, -1},         {ASSAY_MAX, -1, 2, 2},
                  {ASSAY_UMIN, -1, 2, 2},         {ASSAY_UMAX, -1, 2, -1},
                  {ASSAY_ROTL, INT64_MIN, 66, 2}, {ASSAY_ROTR, 1, 1, INT64_MIN}};
    for (size_t i = 0; i < COUNT_OF(binary); i++) {
        Built f = begin(ASSAY_I64);
        OnIntegers run = (OnIntegers)compile(&f, assay_binary(f.b, binary[i].op, f.x, f.y));
        assert_int_equal(run(binary[i].x, binary[i].y), binary[i].result);
        end(&f);
    }
}

TEST(float_operations_give_what_libm_does)
{
    static double (*const unary[])(double) = {
        [ASSAY_ABS] = fabs,        [ASSAY_SQRT] = sqrt,   [ASSAY_FLOOR] = floor,
        [ASSAY_CEIL] = ceil,       [ASSAY_TRUNC] = trunc, [ASSAY_ROUND] = round,
        [ASSAY_ROUND_EVEN] = rint, [ASSAY_SIN] = sin,     [ASSAY_COS] = cos,
        [ASSAY_TAN] = tan,         [ASSAY_EXP] = exp,     [ASSAY_EXP2] = exp2,
        [ASSAY_LOG] = log,         [ASSAY_LOG2] = log2,   [ASSAY_LOG10] = log10};
    for (AssayUnary op = 0; op < COUNT_OF(unary); op++) {
        if (!unary[op])
            continue;
        Built f = begin(ASSAY_F64);
        OnDoubles run = (OnDoubles)compile(&f, assay_unary(f.b, op, f.x));
        assert_true(run(2.5, 0) == unary[op](2.5) && run(3.5, 0) == unary[op](3.5));
        end(&f);
    }
    static const OnDoubles binary[] = {[ASSAY_MIN] = fmin,
                                       [ASSAY_MAX] = fmax,
                                       [ASSAY_COPYSIGN] = copysign,
                                       [ASSAY_POW] = pow,
                                       [ASSAY_ATAN2] = atan2};
    for (AssayBinary op = 0; op < COUNT_OF(binary); op++) {
        if (!binary[op])
            continue;
        Built f = begin(ASSAY_F64);
        OnDoubles run = (OnDoubles)compile(&f, assay_binary(f.b, op, f.x, f.y));
        assert_true(run(2.5, -3) == binary[op](2.5, -3));
        end(&f);
    }
    Built f = begin(ASSAY_F64);
    OnDoubles run =
        (OnDoubles)compile(&f, assay_fma(f.b, f.x, f.x, assay_unary(f.b, ASSAY_NEG, f.y)));
    assert_true(run(1 + 0x1p-30, 1 + 0x1p-29) == 0x1p-60);
    end(&f);
}

/* 10 for 1 and 7, 20 for -3, and 30 for the rest. */
static AssayValue classify(AssayBuilder *b, AssayValue x)
{
    AssayPaths lists[3] = {0}, done = 0;
    AssayValue results[3];
    assay_switch(b, x, (AssayCase[]){{1, &lists[0]}, {-3, &lists[1]}, {7, &lists[0]}}, 3,
                 &lists[2]);
    for (int i = 0; i < 3; i++) {
        assay_merge(b, &lists[i]);
        results[i] = assay_int(b, ASSAY_I64, 10 + 10 * i);
        assay_end(b, &done);
    }
    assay_merge(b, &done);
    return assay_phi(b, results, 3);
}

TEST(a_switch_runs_and_folds)
{
    static const int64_t cases[][2] = {{1, 10}, {7, 10}, {-3, 20}, {0, 30}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Built f = begin(ASSAY_I64);
        uint64_t folded = 0;
        assay_constant(f.b, classify(f.b, assay_int(f.b, ASSAY_I64, cases[i][0])), &folded);
        assert_int_equal(folded, cases[i][1]);
        assert_int_equal(((OnIntegers)compile(&f, classify(f.b, f.x)))(cases[i][0], 0),
                         cases[i][1]);
        end(&f);
    }
}

TEST(data_strings_and_variadic_calls)
{
    Built f = begin(ASSAY_I64);
    AssayValue text = assay_symbol(f.b, "text"), three = assay_int(f.b, ASSAY_I64, 3);
    assay_define_data(f.module, "text", NULL, 64, 32, true);
    assay_define_data(f.module, "letters", "abc", 3, 1, false);
    AssayValue word = assay_stack(f.b, 8);
    assay_fill(f.b, word, assay_int(f.b, ASSAY_I8, 0), assay_int(f.b, ASSAY_I64, 8));
    assay_copy(f.b, word, assay_symbol(f.b, "letters"), three);
    AssayValue arguments[] = {text, assay_string(f.b, "%s %ld %.1f"), word, f.x,
                              assay_float(f.b, ASSAY_F64, 2.5)};
    AssayValue length = assay_call_variadic(f.b, ASSAY_I32, "sprintf", arguments, 5, 2);
    OnIntegers run = (OnIntegers)compile(&f, assay_convert(f.b, ASSAY_SIGNED, ASSAY_I64, length));
    assert_int_equal(run(42, 0), 10);
    assert_true(strcmp(assay_data(f.code, "text"), "abc 42 2.5") == 0);
    assert_int_equal((uintptr_t)assay_data(f.code, "text") % 32, 0);
    end(&f);
}

TEST(a_plain_call_reaches_a_variadic_function)
{
    Built f = begin(ASSAY_F64);
    assay_define_data(f.module, "text", NULL, 64, 1, true);
    AssayValue arguments[] = {assay_symbol(f.b, "text"), assay_string(f.b, "%.1f %.1f"), f.x, f.y};
    assay_call(f.b, ASSAY_I32, "sprintf", arguments, 4);
    ((OnDoubles)compile(&f, f.x))(2.5, 4);
    assert_true(strcmp(assay_data(f.code, "text"), "2.5 4.0") == 0);
    end(&f);
}

TEST(misuse_is_named)
{
    Built f = begin(ASSAY_I8);
    AssayPaths list = 0;
    assay_switch(f.b, f.x, (AssayCase[]){{-1, &list}, {255, &list}}, 2, &list);
    assert_error(f.module, "cases 0 and 1 are equal");
    end(&f);
    f = begin(ASSAY_I8);
    assay_unary(f.b, ASSAY_SQRT, f.x);
    assert_error(f.module, "no such operation on i8");
    end(&f);
    f = begin(ASSAY_F32);
    assay_call_variadic(f.b, ASSAY_VOID, "g", &f.x, 1, 0);
    assert_error(f.module, "widen it to f64");
    end(&f);
    f = begin(ASSAY_I8);
    assay_define_data(f.module, "f", NULL, 1, 1, true);
    assert_error(f.module, "@f is already defined");
    end(&f);
}

static double negated(double x)
{
    return -x;
}

/* The host's own "fabs" and "log", beside the operation that needs libm's log. */
TEST(bound_names_are_the_hosts_whenever_they_are_bound)
{
    for (int late = 0; late < 2; late++) {
        Built f = begin(ASSAY_F64);
        AssayValue own = assay_call(f.b, ASSAY_F64, "fabs", &f.x, 1);
        own = assay_binary(f.b, ASSAY_ADD, own, assay_call(f.b, ASSAY_F64, "log", &f.x, 1));
        assay_return(f.b, assay_binary(f.b, ASSAY_ADD, own, assay_unary(f.b, ASSAY_LOG, f.y)));
        assay_finish(f.b);
        assay_optimize(f.module, late ? 2 : 0);
        assay_bind(f.module, "fabs", (AssayFunction)negated);
        assay_bind(f.module, "log", (AssayFunction)negated);
        assay_optimize(f.module, late ? 0 : 2);
        f.code = assay_compile(f.module);
        assert_true(((OnDoubles)assay_function(f.code, "f"))(3, 1) == -6);
        end(&f);
    }
}

TEST(a_built_function_may_have_the_name_of_the_one_that_it_needs)
{
    Built f = {assay_module_new()};
    f.b = assay_define(f.module, "pow", ASSAY_F64, (AssayType[]){ASSAY_F64, ASSAY_F64}, 2);
    compile(&f, assay_binary(f.b, ASSAY_POW, assay_parameter(f.b, 1), assay_parameter(f.b, 0)));
    assert_true(((OnDoubles)assay_function(f.code, "pow"))(2, 3) == 9);
    end(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_operations),
        cmocka_unit_test(float_operations_give_what_libm_does),
        cmocka_unit_test(a_switch_runs_and_folds),
        cmocka_unit_test(data_strings_and_variadic_calls),
        cmocka_unit_test(a_plain_call_reaches_a_variadic_function),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(bound_names_are_the_hosts_whenever_they_are_bound),
        cmocka_unit_test(a_built_function_may_have_the_name_of_the_one_that_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
