#include "tests/unit/test.h"

#include "fuzz/campaign/programs.h"
#include "fuzz/reduce/reduce.h"

TEST(a_hang_that_is_out_of_time_still_gets_a_cause)
{
    CompilerCommands commands = {0};
    commands.stages[STAGE_OPTIMIZER] =
        "text=$(cat); case $text in *udiv*) sleep 30 ;; esac; printf '%s\\n' \"$text\"";
    Compiler compiler;
    Diagnostic error;
    assert_true(compiler_open(&compiler, commands, &error));
    Module *m = read_or_fail("define i8 @f(i8 %x) {\n"
                             "  %a = add i8 %x, 1\n"
                             "  %b = udiv i8 %a, 3\n"
                             "  ret i8 %b\n"
                             "}\n");
    ReduceOptions options = {program_oracle(&compiler), .hang_seconds = 1e-9};
    Reduction reduction;
    Failure hang = {.kind = FAILURE_HANG, .engine = ENGINE_INTERP};
    assert_int_equal(reduce(m, &hang, &options, &reduction), REDUCED);
    assert_int_equal(reduction.size, reduction.original_size);
    assert_false(reduction.interrupted);
    assert_string_equal(reduction.cause.bytes, "hang in outside: add, udiv");
    reduction_free(&reduction);
    oracle_free(options.oracle);
    module_free(m);
    compiler_close(&compiler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hang_that_is_out_of_time_still_gets_a_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
