/* The builder: what it folds and shares, how paths merge, side exits, and misuse. */
#include "optimizer/support/random.h"
#include "tests/unit/api/printed.h"

/* Each test builds i64 @f(i64 x, i64 y, ptr p). */
static AssayModule *module;
static AssayBuilder *b;
static AssayValue x, y, p;

static void begin(void)
{
    assay_module_free(module);
    module = assay_module_new();
    b = assay_define(module, "f", ASSAY_I64, (AssayType[]){ASSAY_I64, ASSAY_I64, ASSAY_PTR}, 3);
    x = assay_parameter(b, 0);
    y = assay_parameter(b, 1);
    p = assay_parameter(b, 2);
}

static void finish(AssayValue result)
{
    assay_return(b, result);
    if (!assay_finish(b))
        fail_msg("%s", assay_error(module));
}

static AssayValue number(int64_t value)
{
    return assay_int(b, ASSAY_I64, value);
}

static AssayValue truth(bool value)
{
    return assay_int(b, ASSAY_I1, value);
}

static AssayValue x_is(AssayCompare compare, int64_t value)
{
    return assay_compare(b, compare, x, number(value));
}

enum { MOST_VALUES = 48 };
static uint64_t left_with[MOST_VALUES];
static uint32_t left_count;

static uint64_t on_side_exit(uint32_t exit, const uint64_t *snapshot, uint32_t count)
{
    memcpy(left_with, snapshot, count * sizeof *snapshot);
    left_count = count;
    return 1000 + exit;
}

static int64_t call(int64_t first, int64_t second, void *pointer)
{
    assay_on_side_exit(module, on_side_exit);
    AssayCode *code = assay_compile(module);
    if (!code)
        fail_msg("%s", assay_error(module));
    int64_t result =
        ((int64_t(*)(int64_t, int64_t, void *))assay_function(code, "f"))(first, second, pointer);
    assay_code_free(code);
    return result;
}

TEST(merging_nothing_has_no_effect_and_one_path_goes_straight_on)
{
    begin();
    AssayPaths list = 0;
    assay_merge(b, &list);
    assay_end(b, &list);
    assay_merge(b, &list);
    assert_int_equal(list, 0);
    assert_int_equal(assay_phi(b, &x, 1), x);
    finish(x);
    assert_int_equal(count_in(module, "br "), 0);
}

static void merge_three_paths(void)
{
    AssayPaths list = 0;
    assay_end_unless(b, x_is(ASSAY_NE, 0), &list);
    assay_end_unless(b, x_is(ASSAY_NE, 1), &list);
    assay_end(b, &list);
    assay_merge(b, &list);
}

TEST(phi_inputs_follow_the_order_in_which_paths_ended)
{
    begin();
    merge_three_paths();
    assert_int_equal(assay_phi(b, (AssayValue[]){y, y, y}, 3), y);
    finish(assay_phi(b, (AssayValue[]){number(10), number(20), y}, 3));
    assert_int_equal(count_in(module, "phi"), 1);
    assert_int_equal(call(0, 30, NULL), 10);
    assert_int_equal(call(1, 30, NULL), 20);
    assert_int_equal(call(2, 30, NULL), 30);
}

TEST(a_dead_path_keeps_its_place_among_the_inputs)
{
    begin();
    AssayPaths never = 0, both = 0;
    assay_end_unless(b, truth(true), &never);
    assay_end(b, &both);
    assay_merge(b, &never);
    AssayValue unused = assay_binary(b, ASSAY_MUL, x, y);
    assay_end(b, &both);
    assay_merge(b, &both);
    assert_int_equal(assay_phi(b, (AssayValue[]){x, unused}, 2), x);
    finish(x);
    assert_int_equal(count_in(module, "mul") + count_in(module, "br "), 0);
}

TEST(a_loop_gets_its_back_edges_afterwards)
{
    begin();
    AssayValue now[] = {x, number(0)};
    AssayLoop loop = assay_loop(b, now, 2);
    AssayPaths done = 0, odd = 0;
    assay_end_unless(b, assay_compare(b, ASSAY_NE, now[0], number(1)), &done);
    AssayValue steps = assay_binary(b, ASSAY_ADD, now[1], number(1));
    AssayValue low_bit = assay_convert(b, ASSAY_UNSIGNED, ASSAY_I1, now[0]);
    assay_end_unless(b, assay_not(b, low_bit), &odd);
    assay_repeat(b, loop, (AssayValue[]){assay_binary(b, ASSAY_DIV, now[0], number(2)), steps}, 2);
    assay_merge(b, &odd);
    AssayValue tripled = assay_binary(b, ASSAY_MUL, now[0], number(3));
    assay_repeat(b, loop, (AssayValue[]){assay_binary(b, ASSAY_ADD, tripled, number(1)), steps}, 2);
    assay_merge(b, &done);
    finish(now[1]);
    assert_int_equal(call(27, 0, NULL), 111);
    assert_true(assay_optimize(module, 2));
    assert_int_equal(call(27, 0, NULL), 111);
}

TEST(pure_operations_fold_and_are_shared_where_the_first_is_available)
{
    begin();
    assert_int_equal(assay_binary(b, ASSAY_MUL, number(6), number(7)), number(42));
    AssayValue sum = assay_binary(b, ASSAY_ADD, x, y);
    AssayPaths other = 0;
    assay_end_unless(b, x_is(ASSAY_LT, 0), &other);
    assert_int_equal(assay_binary(b, ASSAY_ADD, y, x), sum);
    AssayValue product = assay_binary(b, ASSAY_MUL, x, y);
    assay_return(b, product);
    assay_merge(b, &other);
    assert_int_not_equal(assay_binary(b, ASSAY_MUL, x, y), product);
    assert_int_not_equal(assay_binary(b, ASSAY_SUB, x, y), assay_binary(b, ASSAY_SUB, y, x));
}

TEST(a_load_is_known_until_something_may_overwrite_it)
{
    begin();
    AssayValue loaded = assay_load(b, ASSAY_I64, p, 0);
    assay_store(b, p, 8, x);
    assert_int_equal(assay_load(b, ASSAY_I64, p, 0), loaded);
    assert_int_equal(assay_load(b, ASSAY_I64, p, 8), x);
    assay_store(b, p, 15, assay_int(b, ASSAY_I8, 0));
    assert_int_not_equal(assay_load(b, ASSAY_I64, p, 8), x);
    assay_store(b, assay_element(b, p, y, 8), 0, x);
    AssayValue after_store = assay_load(b, ASSAY_I64, p, 0);
    assert_int_not_equal(after_store, loaded);
    assay_call(b, ASSAY_VOID, "anything", NULL, 0);
    AssayValue after_call = assay_load(b, ASSAY_I64, p, 0);
    assert_int_not_equal(after_call, after_store);
    assay_loop(b, NULL, 0);
    assert_int_not_equal(assay_load(b, ASSAY_I64, p, 0), after_call);
}

TEST(a_guard_on_true_is_nothing_and_one_on_false_always_leaves)
{
    begin();
    assay_guard(b, truth(true), 1, &x, 1);
    assay_guard(b, truth(false), 2, &y, 1);
    finish(x);
    assert_int_equal(count_in(module, "guard"), 0);
    assert_int_equal(count_in(module, "\"deopt\""), 1);
    assert_int_equal(call(5, 6, NULL), 1002);
    assert_int_equal(left_with[0], 6);
}

TEST(a_guard_or_branch_settles_its_condition_until_a_merge)
{
    begin();
    assay_guard(b, x_is(ASSAY_LT, 10), 1, NULL, 0);
    assert_int_equal(x_is(ASSAY_LT, 10), truth(true));
    assert_int_equal(x_is(ASSAY_GE, 10), truth(false));
    AssayPaths otherwise = 0, both = 0;
    AssayValue zero = x_is(ASSAY_EQ, 0);
    assay_end_unless(b, assay_not(b, zero), &otherwise);
    assert_int_equal(x_is(ASSAY_EQ, 0), truth(false));
    assay_end(b, &both);
    assay_merge(b, &otherwise);
    assert_int_equal(assay_select(b, zero, x, y), x);
    assay_end(b, &both);
    assay_merge(b, &both);
    assert_int_equal(x_is(ASSAY_EQ, 0), zero);
}

TEST(a_snapshot_holds_registers_spills_and_constants)
{
    int64_t memory[MOST_VALUES];
    AssayValue snapshot[MOST_VALUES];
    begin();
    for (int32_t i = 0; i < MOST_VALUES; i++) {
        memory[i] = i * i;
        snapshot[i] = assay_binary(b, ASSAY_ADD, assay_load(b, ASSAY_I64, p, 8 * i), y);
    }
    snapshot[0] = number(INT64_MIN);
    snapshot[1] = assay_convert(b, ASSAY_SIGNED, ASSAY_F64, y);
    snapshot[2] = assay_int(b, ASSAY_I8, -1);
    AssayValue absolute = assay_call(b, ASSAY_I64, "labs", &x, 1);
    assay_guard(b, assay_compare(b, ASSAY_EQ, absolute, x), 7, snapshot, MOST_VALUES);
    finish(x);
    for (unsigned level = 0; level <= 2; level += 2) {
        assert_true(assay_optimize(module, level));
        assert_int_equal(call(3, 2, memory), 3);
        assert_int_equal(call(-3, 2, memory), 1007);
        assert_int_equal(left_count, MOST_VALUES);
        assert_int_equal(left_with[0], UINT64_C(1) << 63);
        assert_int_equal(left_with[1], UINT64_C(0x4000000000000000));
        assert_int_equal(left_with[2], 255);
        for (int i = 3; i < MOST_VALUES; i++)
            assert_int_equal(left_with[i], i * i + 2);
    }
}

static void assert_checked(AssayBinary op, AssayValue left, AssayValue right, AssayValue result,
                           bool overflows)
{
    AssayValue flag;
    assert_int_equal(assay_checked(b, op, left, right, &flag), result);
    assert_int_equal(flag, truth(overflows));
}

TEST(checked_arithmetic_folds)
{
    begin();
    assert_checked(ASSAY_ADD, number(2), number(3), number(5), false);
    assert_checked(ASSAY_SUB, number(2), number(3), number(-1), false);
    assert_checked(ASSAY_MUL, number(2), number(3), number(6), false);
    assert_checked(ASSAY_ADD, x, number(0), x, false);
    assert_checked(ASSAY_SUB, x, number(0), x, false);
    assert_checked(ASSAY_MUL, number(1), x, x, false);
    assert_checked(ASSAY_MUL, x, number(0), number(0), false);
    assert_checked(ASSAY_ADD, number(INT64_MAX), number(1), number(INT64_MIN), true);
    assert_checked(ASSAY_SUB, number(INT64_MIN), number(1), number(INT64_MAX), true);
    assert_checked(ASSAY_MUL, number(-1), number(INT64_MIN), number(INT64_MIN), true);
    AssayValue flag, inner = assay_checked(b, ASSAY_ADD, x, y, &flag);
    assert_checked(ASSAY_ADD, inner, number(0), inner, false);
    assert_int_not_equal(assay_checked(b, ASSAY_SUB, number(0), x, &flag), x);
    uint64_t bits;
    assert_false(assay_constant(b, flag, &bits));
    assert_true(assay_constant(b, number(9), &bits) && bits == 9);
}

TEST(checked_arithmetic_leaves_on_overflow)
{
    const int64_t overflowing[][2] = {{INT64_MAX, 1}, {INT64_MIN, 1}, {-1, INT64_MIN}};
    const int64_t results[] = {9, 3, 18};
    for (AssayBinary op = ASSAY_ADD; op <= ASSAY_MUL; op++) {
        begin();
        AssayValue flag, result = assay_checked(b, op, x, y, &flag);
        assay_guard(b, assay_not(b, flag), 4, NULL, 0);
        finish(result);
        assert_int_equal(call(6, 3, NULL), results[op]);
        assert_int_equal(call(overflowing[op][0], overflowing[op][1], NULL), 1004);
    }
}

static int64_t twice(int64_t value)
{
    return 2 * value;
}

TEST(host_functions_data_and_the_stack_can_be_reached)
{
    static const int64_t table[] = {100, 200};
    begin();
    assay_bind(module, "twice", (AssayFunction)twice);
    assay_bind_data(module, "table", table);
    AssayValue cell = assay_stack(b, 8);
    AssayValue entry = assay_element(b, assay_symbol(b, "table"), x, sizeof *table);
    assay_store(b, cell, 0, assay_load(b, ASSAY_I64, entry, 0));
    AssayValue doubled = assay_call(b, ASSAY_I64, "twice", &y, 1);
    doubled = assay_call_indirect(b, ASSAY_I64, assay_symbol(b, "twice"), &doubled, 1);
    AssayValue half = assay_binary(b, ASSAY_MUL, assay_convert(b, ASSAY_SIGNED, ASSAY_F64, doubled),
                                   assay_float(b, ASSAY_F64, 0.5));
    finish(assay_binary(b, ASSAY_ADD, assay_load(b, ASSAY_I64, cell, 0),
                        assay_convert(b, ASSAY_SIGNED, ASSAY_I64, half)));
    assert_true(assay_optimize(module, 2));
    assert_int_equal(call(1, 7, NULL), 214);
}

TEST(wrong_types_and_values_are_named)
{
    begin();
    assay_binary(b, ASSAY_ADD, x, assay_int(b, ASSAY_I32, 1));
    assay_return(b, p);
    assert_error(module, "assay_binary in @f: type mismatch: the second operand is i32, not i64");
    begin();
    assay_binary(b, ASSAY_XOR, p, p);
    assert_error(module, "no such operation on ptr");
    begin();
    assay_guard(b, x, 0, NULL, 0);
    assert_error(module, "assay_guard in @f: type mismatch: the condition is i64, not i1");
    begin();
    assay_return(b, 12345);
    assert_error(module, "the result is no value of this function");
    begin();
    assay_call(b, ASSAY_VOID, "f", &x, 1);
    assert_error(module, "@f has another type");
    begin();
    AssayPaths list = 0;
    assay_end_unless(b, x_is(ASSAY_EQ, 0), &list);
    AssayValue sometimes = assay_binary(b, ASSAY_ADD, x, y);
    assay_end(b, &list);
    assay_merge(b, &list);
    assay_return(b, sometimes);
    assert_error(module, "not defined on every path");
}

TEST(unfinished_work_is_named)
{
    AssayPaths list = 0;
    begin();
    assert_null(assay_compile(module));
    assert_error(module, "@f is unfinished");
    begin();
    assert_false(assay_finish(b));
    assert_error(module, "unfinished block: the last path has not ended");
    begin();
    assay_end(b, &list);
    assay_binary(b, ASSAY_ADD, x, y);
    assert_error(module, "no path is open");
    begin();
    list = 0;
    assay_end(b, &list);
    assert_false(assay_finish(b));
    assert_error(module, "never merged");
    begin();
    merge_three_paths();
    assay_phi(b, (AssayValue[]){x, y}, 2);
    assert_error(module, "2 inputs for a merge of 3 paths");
    begin();
    finish(x);
    assay_return(b, x);
    assert_error(module, "already finished");
    begin();
    list = 0;
    assay_end_unless(b, x_is(ASSAY_EQ, 0), &list);
    AssayLoop loop = assay_loop(b, NULL, 0);
    assay_return(b, x);
    assay_merge(b, &list);
    assay_repeat(b, loop, NULL, 0);
    assert_error(module, "without entering the loop");
}

/* One call with any arguments, right or wrong. */
static void call_at_random(Random *random, AssayPaths lists[2])
{
    AssayValue v[3], flag;
    for (size_t i = 0; i < COUNT_OF(v); i++)
        v[i] = random_percent(random, 60) ? 1 + random_below(random, 2) : random_below(random, 12);
    uint32_t n = random_below(random, 4), kind = random_below(random, 10);
    AssayPaths *list = &lists[n % 2];
    switch (random_below(random, 16)) {
    case 0: assay_binary(b, kind, v[0], v[1]); break;
    case 1: assay_checked(b, n, v[0], v[1], &flag); break;
    case 2: assay_convert(b, n, kind, v[0]); break;
    case 3: assay_store(b, p, (int32_t)n, assay_load(b, kind, p, 0)); break;
    case 4: assay_end(b, list); /* fall through */
    case 5: assay_merge(b, list); break;
    case 6: assay_phi(b, v, n); break;
    case 7: assay_loop(b, v, n % 2); break;
    case 8: assay_repeat(b, 1, v, n % 2); break;
    case 9: assay_guard(b, n ? x_is(kind, n) : truth(false), 0, v, n); break;
    case 10: assay_call(b, kind, "labs", v, n); break;
    case 11: assay_select(b, x_is(kind, n), v[0], v[1]); break;
    default: assay_end_unless(b, n ? x_is(kind, n) : truth(kind % 2), list); break;
    }
}

TEST(any_calls_give_an_error_or_a_valid_function)
{
    int valid = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        Random random = {seed};
        AssayPaths lists[2] = {0};
        begin();
        for (uint32_t calls = random_below(&random, 14); calls > 0; calls--)
            call_at_random(&random, lists);
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            assay_end(b, &lists[i]);
            assay_merge(b, &lists[i]);
        }
        assay_return(b, x);
        if (assay_finish(b))
            valid += count_in(module, "define");
    }
    assert_in_range(valid, 2000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merging_nothing_has_no_effect_and_one_path_goes_straight_on),
        cmocka_unit_test(phi_inputs_follow_the_order_in_which_paths_ended),
        cmocka_unit_test(a_dead_path_keeps_its_place_among_the_inputs),
        cmocka_unit_test(a_loop_gets_its_back_edges_afterwards),
        cmocka_unit_test(pure_operations_fold_and_are_shared_where_the_first_is_available),
        cmocka_unit_test(a_load_is_known_until_something_may_overwrite_it),
        cmocka_unit_test(a_guard_on_true_is_nothing_and_one_on_false_always_leaves),
        cmocka_unit_test(a_guard_or_branch_settles_its_condition_until_a_merge),
        cmocka_unit_test(a_snapshot_holds_registers_spills_and_constants),
        cmocka_unit_test(checked_arithmetic_folds),
        cmocka_unit_test(checked_arithmetic_leaves_on_overflow),
        cmocka_unit_test(host_functions_data_and_the_stack_can_be_reached),
        cmocka_unit_test(wrong_types_and_values_are_named),
        cmocka_unit_test(unfinished_work_is_named),
        cmocka_unit_test(any_calls_give_an_error_or_a_valid_function),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    assay_module_free(module);
    return failed;
}
