/* Where a trace checks types and shapes, and which paths its operations get. */
#include "optimizer/trace/steps.h"
#include "tests/unit/api/printed.h"

enum {
    P,
    OTHER,
    SLOT_COUNT,
    NUMBER = TYPES_NUMBER,
    PACKED_INTS = ASSAY_PACKED | ASSAY_HOLDING(ASSAY_INT)
};

static AssayTrace *trace;
static AssayModule *module;

/* The host's one operation: slot P becomes a float. */
static void change_slot(void *slots, __attribute__((unused)) uint32_t operation,
                        __attribute__((unused)) AssayDynamic *operands)
{
    AssayDynamic *slot = (AssayDynamic *)slots + P;
    *slot = (AssayDynamic){ASSAY_FLOAT, {.number = (double)slot->as.integer}};
}

static void begin(AssayTypes promised)
{
    assay_trace_free(trace);
    trace = assay_trace_new(SLOT_COUNT, 0, change_slot);
    assay_trace_promise(trace, P, promised);
}

static void build(void)
{
    assay_module_free(module);
    module = assay_trace_build(trace);
}

static uint32_t run(AssayDynamic slots[SLOT_COUNT])
{
    assay_optimize(module, 2);
    AssayCode *code = assay_compile(module);
    assert_non_null(code);
    uint32_t position = ((AssayTraceFunction)assay_function(code, "trace"))(slots, slots);
    assay_code_free(code);
    return position;
}

static AssayTraced integer(int64_t value)
{
    return assay_trace_constant(trace, (AssayDynamic){ASSAY_INT, {value}});
}

static AssayTraced unknown(AssayEffect effect, AssayTypes seen)
{
    AssayTraced value = assay_trace_call(trace, ASSAY_TRACE_HOST, effect, NULL, 0, seen);
    assay_trace_position(trace, 9);
    return value;
}

/* Reads slot P as an int and uses it. */
static AssayTraced begin_with_phi(AssayTypes promised)
{
    begin(promised);
    AssayTraced phi = assay_trace_read(trace, P, ASSAY_INT);
    assay_trace_binary(trace, ASSAY_TRACE_LT, phi, integer(0), 0);
    return phi;
}

static AssayTraced with_one(AssayOperation operation, AssayTraced x, AssayTypes seen)
{
    return assay_trace_binary(trace, operation, x, integer(1), seen);
}

/* Closes the loop with `back` in slot P, and counts the tests for an int around and in it. */
static void assert_checks(AssayTraced phi, AssayTraced back, int at_entry, int inside)
{
    assay_trace_write(trace, P, back);
    build();
    assert_int_equal(count_from(module, " phi ", ", 4\n"), inside);
    assert_int_equal(count_in(module, ", 4\n"), at_entry + inside);
    assert_int_equal(assay_trace_types(trace, phi) == ASSAY_INT, inside == 0);
}

TEST(int_and_int_need_no_check)
{
    AssayTraced phi = begin_with_phi(ASSAY_INT);
    assert_checks(phi, with_one(ASSAY_TRACE_XOR, phi, 0), 0, 0);
}

TEST(int_and_assumed_int_keep_the_check)
{
    AssayTraced phi = begin_with_phi(ASSAY_INT);
    assert_checks(phi, unknown(ASSAY_PURE, ASSAY_INT), 0, 1);
}

TEST(any_and_int_are_checked_once)
{
    AssayTraced phi = begin_with_phi(ASSAY_ANYTHING);
    assert_checks(phi, with_one(ASSAY_TRACE_XOR, phi, 0), 1, 0);
    phi = begin_with_phi(ASSAY_ANYTHING);
    assert_checks(phi, with_one(ASSAY_TRACE_ADD, phi, ASSAY_INT), 1, 0);
}

TEST(any_and_another_assumed_int_change_nothing)
{
    AssayTraced phi = begin_with_phi(ASSAY_ANYTHING);
    assert_checks(phi, unknown(ASSAY_PURE, ASSAY_INT), 0, 1);
}

TEST(arithmetic_that_could_overflow_gains_a_guard)
{
    for (AssayOperation operation = ASSAY_TRACE_ADD; operation <= ASSAY_TRACE_SUB; operation++) {
        AssayTraced phi = begin_with_phi(ASSAY_ANYTHING), back = with_one(operation, phi, NUMBER);
        assert_checks(phi, back, 1, 0);
        assert_int_equal(assay_trace_types(trace, back), ASSAY_INT);
        assert_int_equal(count_in(module, "double"), 0);
    }
}

TEST(another_number_or_a_float_is_checked_each_iteration)
{
    AssayTraced phi = begin_with_phi(ASSAY_ANYTHING);
    assert_checks(phi, unknown(ASSAY_PURE, NUMBER), 0, 1);
    phi = begin_with_phi(ASSAY_ANYTHING);
    assert_checks(phi, with_one(ASSAY_TRACE_DIV, phi, 0), 0, 1);
}

TEST(only_a_slot_read_and_then_written_gets_a_phi)
{
    AssayTraced invariant = begin_with_phi(ASSAY_ANYTHING);
    assay_trace_write(trace, OTHER, invariant);
    assay_trace_write(trace, OTHER,
                      with_one(ASSAY_TRACE_XOR, assay_trace_read(trace, OTHER, 0), 0));
    build();
    assert_false(slot_has_phi(&trace->slots[P]) || slot_has_phi(&trace->slots[OTHER]));
    assert_int_equal(count_from(module, "br label", "guard"), 0);
    assert_int_equal(count_in(module, "guard"), 1);
}

TEST(an_aliased_slot_stays_in_the_frame_and_is_checked_each_time)
{
    begin(ASSAY_ANYTHING);
    assay_trace_alias(trace, P);
    AssayTraced value = assay_trace_read(trace, P, ASSAY_INT);
    assay_trace_write(trace, P, with_one(ASSAY_TRACE_ADD, value, ASSAY_INT));
    assay_trace_position(trace, 1);
    assay_trace_call(trace, ASSAY_TRACE_HOST, ASSAY_MUTATES, NULL, 0, 0);
    build();
    assert_int_equal(count_in(module, " phi "), 0);
    AssayDynamic slots[SLOT_COUNT] = {{ASSAY_INT, {41}}};
    assert_int_equal(run(slots), 0);
    assert_true(slots[P].type == ASSAY_FLOAT && slots[P].as.number == 42);
}

static CheckPlace shape_check(AssayTypes promised, bool replaced, bool mutated)
{
    begin(promised);
    AssayTraced array = assay_trace_read(trace, P, ASSAY_ARRAY);
    assay_trace_length(trace, array, PACKED_INTS);
    AssayTraced other = unknown(mutated ? ASSAY_MUTATES : ASSAY_PURE, ASSAY_ARRAY);
    assay_trace_write(trace, P, replaced ? other : array);
    build();
    CheckPlace place = trace_step(trace, array)->shape.place;
    assert_int_equal(count_in(module, ", 1088\n"), place != CHECK_NEVER);
    assert_int_equal(count_from(module, " phi ", ", 1088\n"), place == CHECK_EACH_ITERATION);
    return place;
}

TEST(the_packed_assumption_moves_by_the_same_rules)
{
    assert_int_equal(shape_check(ASSAY_ARRAY | PACKED_INTS, false, false), CHECK_NEVER);
    assert_int_equal(shape_check(ASSAY_ARRAY | PACKED_INTS, true, false), CHECK_EACH_ITERATION);
    assert_int_equal(shape_check(ASSAY_ARRAY, false, false), CHECK_AT_ENTRY);
    assert_int_equal(shape_check(ASSAY_ANYTHING, false, false), CHECK_AT_ENTRY);
    assert_int_equal(shape_check(ASSAY_ANYTHING, true, false), CHECK_EACH_ITERATION);
    assert_int_equal(shape_check(ASSAY_ARRAY | PACKED_INTS, false, true), CHECK_EACH_ITERATION);
}

TEST(a_sole_owner_stays_so_until_it_is_copied)
{
    begin(ASSAY_OBJECT | ASSAY_SOLE);
    AssayTraced object = assay_trace_read(trace, P, 0);
    build();
    assert_int_equal(assay_trace_types(trace, object), ASSAY_OBJECT | ASSAY_SOLE);
    assay_trace_write(trace, OTHER, object);
    build();
    assert_int_equal(assay_trace_types(trace, object), ASSAY_OBJECT | TYPES_OWNERS);
}

static AssayTraced on_both(AssayOperation operation, AssayTypes first, AssayTypes second)
{
    begin(first);
    assay_trace_promise(trace, OTHER, second);
    AssayTraced x = assay_trace_read(trace, P, 0), y = assay_trace_read(trace, OTHER, 0);
    return assay_trace_binary(trace, operation, x, y, 0);
}

static void assert_sum_has(AssayTypes first, AssayTypes second, int tests, int float_sums,
                           int slow_calls)
{
    on_both(ASSAY_TRACE_ADD, first, second);
    build();
    assert_int_equal(count_in(module, "icmp"), tests);
    assert_int_equal(count_in(module, "fadd"), float_sums);
    assert_int_equal(count_in(module, SLOW_CALL_SYMBOL), slow_calls);
}

TEST(a_sum_has_a_path_for_each_pair_and_one_slow_call)
{
    assert_sum_has(ASSAY_FLOAT, ASSAY_INT, 0, 1, 0);
    assert_sum_has(ASSAY_INT, ASSAY_INT, 0, 1, 0);
    assert_sum_has(NUMBER, ASSAY_FLOAT, 1, 2, 0);
    assert_sum_has(NUMBER, NUMBER, 3, 4, 0);
    assert_sum_has(ASSAY_ANYTHING, ASSAY_ANYTHING, 6, 4, 1);
    assert_sum_has(ASSAY_NULL, ASSAY_INT, 0, 0, 1);
}

TEST(a_compare_that_feeds_a_branch_builds_no_bool)
{
    AssayTraced less = on_both(ASSAY_TRACE_LT, NUMBER, NUMBER);
    assay_trace_expect(trace, less, true);
    build();
    assert_int_equal(count_in(module, " phi "), 0);
    assert_int_equal(count_in(module, "\"deopt\""), 1);
    assert_int_equal(count_in(module, "fcmp"), 3);
}

TEST(overflow_of_an_assumed_int_resumes_before_the_sum)
{
    begin(ASSAY_ANYTHING);
    AssayTraced value = assay_trace_read(trace, P, ASSAY_INT);
    assay_trace_write(trace, OTHER, value);
    assay_trace_position(trace, 5);
    assay_trace_write(trace, P, with_one(ASSAY_TRACE_ADD, value, ASSAY_INT));
    build();
    AssayDynamic slots[SLOT_COUNT] = {{ASSAY_INT, {INT64_MAX - 3}}, {ASSAY_NULL}};
    assert_int_equal(run(slots), 5);
    assert_true(slots[P].type == ASSAY_INT && slots[P].as.integer == INT64_MAX);
    assert_memory_equal(&slots[OTHER], &slots[P], sizeof *slots);
}

TEST(misuse_is_named)
{
    begin(ASSAY_ANYTHING);
    assay_trace_read(trace, SLOT_COUNT, 0);
    build();
    assert_error(module, "assay_trace_read: there is no such slot");
    begin(ASSAY_ANYTHING);
    assay_trace_call(trace, ASSAY_TRACE_HOST, ASSAY_OUTPUT, NULL, 0, 0);
    assay_trace_read(trace, P, 0);
    build();
    assert_error(module, "would repeat an effect");
    begin(ASSAY_ANYTHING);
    assay_trace_expect(trace, 77, true);
    build();
    assert_error(module, "no value of this trace");
    begin(ASSAY_ANYTHING);
    while (integer(0))
        continue;
    build();
    assert_error(module, "ASSAY_MAX_TRACE_STEPS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(int_and_int_need_no_check),
        cmocka_unit_test(int_and_assumed_int_keep_the_check),
        cmocka_unit_test(any_and_int_are_checked_once),
        cmocka_unit_test(any_and_another_assumed_int_change_nothing),
        cmocka_unit_test(arithmetic_that_could_overflow_gains_a_guard),
        cmocka_unit_test(another_number_or_a_float_is_checked_each_iteration),
        cmocka_unit_test(only_a_slot_read_and_then_written_gets_a_phi),
        cmocka_unit_test(an_aliased_slot_stays_in_the_frame_and_is_checked_each_time),
        cmocka_unit_test(the_packed_assumption_moves_by_the_same_rules),
        cmocka_unit_test(a_sole_owner_stays_so_until_it_is_copied),
        cmocka_unit_test(a_sum_has_a_path_for_each_pair_and_one_slow_call),
        cmocka_unit_test(a_compare_that_feeds_a_branch_builds_no_bool),
        cmocka_unit_test(overflow_of_an_assumed_int_resumes_before_the_sum),
        cmocka_unit_test(misuse_is_named),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    assay_trace_free(trace);
    assay_module_free(module);
    return failed;
}
