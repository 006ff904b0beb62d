/* The type lattice, held against what compiled traces do for every operation and pair of sets. */
#include "optimizer/trace/types.h"

#include "tests/unit/test.h"

#include <math.h>

enum { TYPE_COUNT = 6, SET_COUNT = 1 << TYPE_COUNT };

#define INT(value) \
    { \
        ASSAY_INT, \
        { \
            .integer = (value) \
        } \
    }
#define FLOAT(value) \
    { \
        ASSAY_FLOAT, \
        { \
            .number = (value) \
        } \
    }
static const AssayDynamic samples[] = {
    {ASSAY_NULL}, {ASSAY_BOOL, {1}}, {ASSAY_ARRAY}, {ASSAY_OBJECT}, INT(0),
    INT(1),       INT(-1),           INT(7),        INT(INT64_MAX), INT(INT64_MIN),
    FLOAT(0),     FLOAT(7),          FLOAT(-2.5),   FLOAT(0x1p63),  FLOAT(INFINITY),
    FLOAT(NAN),
};

static void note_slow_call(void *host, __attribute__((unused)) uint32_t operation,
                           AssayDynamic *operands)
{
    ++*(int *)host;
    operands[0] = (AssayDynamic){ASSAY_BOOL, {1}};
}

/* Sets slot 2 to slot 0 OP slot 1, knowing nothing of their types, and leaves. */
static AssayCode *compile_operation(AssayOperation operation)
{
    AssayTrace *trace = assay_trace_new(3, 0, note_slow_call);
    AssayTraced x = assay_trace_read(trace, 0, ASSAY_ANY_TYPE);
    AssayTraced y = assay_trace_read(trace, 1, ASSAY_ANY_TYPE);
    assay_trace_write(trace, 2, assay_trace_binary(trace, operation, x, y, ASSAY_ANY_TYPE));
    assay_trace_position(trace, 1);
    assay_trace_expect(trace, assay_trace_constant(trace, (AssayDynamic){ASSAY_BOOL}), true);
    AssayModule *module = assay_trace_build(trace);
    assay_optimize(module, 2);
    AssayCode *code = assay_compile(module);
    assert_non_null(code);
    assay_module_free(module);
    assay_trace_free(trace);
    return code;
}

static double as_float(AssayDynamic value)
{
    return value.type == ASSAY_INT ? (double)value.as.integer : value.as.number;
}

static AssayDynamic expected_result(AssayOperation operation, AssayDynamic x, AssayDynamic y)
{
    bool integers = x.type == ASSAY_INT && y.type == ASSAY_INT;
    __int128 i = x.as.integer, j = y.as.integer;
    double a = as_float(x), b = as_float(y);
    if (operation_compares(operation)) {
        bool on_integers[] = {i == j, i != j, i<j, i <= j, i> j, i >= j};
        bool on_floats[] = {a == b, a != b, a<b, a <= b, a> b, a >= b};
        return (AssayDynamic){ASSAY_BOOL,
                              {(integers ? on_integers : on_floats)[operation - ASSAY_TRACE_EQ]}};
    }
    __int128 exact[] = {i + j, i - j, i * j, 0, j ? i % j : 0, i & j, i | j, i ^ j};
    double rounded[] = {a + b, a - b, a * b, a / b};
    if (operation > ASSAY_TRACE_DIV ||
        (integers && operation != ASSAY_TRACE_DIV && exact[operation] == (int64_t)exact[operation]))
        return (AssayDynamic)INT((int64_t)exact[operation]);
    return (AssayDynamic)FLOAT(rounded[operation]);
}

/* The types that one run can give: any that the host may choose, if it made the slow call. */
static AssayTypes run(const AssayCode *code, AssayOperation operation, AssayDynamic x,
                      AssayDynamic y)
{
    AssayDynamic slots[3] = {x, y};
    int slow_calls = 0;
    assert_int_equal(((AssayTraceFunction)assay_function(code, "trace"))(slots, &slow_calls), 1);
    if (slow_calls)
        return operation_compares(operation) ? ASSAY_BOOL : ASSAY_ANY_TYPE;
    AssayDynamic expected = expected_result(operation, x, y);
    assert_int_equal(slots[2].type, expected.type);
    assert_true(
        slots[2].as.integer == expected.as.integer ||
        (expected.type == ASSAY_FLOAT && isnan(expected.as.number) && isnan(slots[2].as.number)));
    return (AssayTypes)slots[2].type;
}

TEST(transfer_rules_give_exactly_the_types_that_occur)
{
    for (AssayOperation operation = 0; operation < ASSAY_TRACE_HOST; operation++) {
        AssayTypes occur[SET_COUNT][SET_COUNT] = {{0}};
        AssayCode *code = compile_operation(operation);
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            for (size_t j = 0; j < COUNT_OF(samples); j++)
                occur[samples[i].type][samples[j].type] |=
                    run(code, operation, samples[i], samples[j]);
        assay_code_free(code);
        for (AssayTypes x = 0; x < SET_COUNT; x++) {
            for (AssayTypes y = 0; y < SET_COUNT; y++) {
                AssayTypes all = 0;
                for (uint32_t pair = 0; pair < TYPE_COUNT * TYPE_COUNT; pair++)
                    all |= occur[x & 1U << pair / TYPE_COUNT][y & 1U << pair % TYPE_COUNT];
                assert_int_equal(types_of(types_after(operation, x, y)), all);
            }
        }
    }
}

TEST(narrowing_drops_the_facts_that_cannot_apply)
{
    assert_int_equal(types_narrow(ASSAY_ANYTHING, ASSAY_ARRAY),
                     ASSAY_ARRAY | ASSAY_ANY_SHAPE | TYPES_OWNERS);
    assert_int_equal(types_narrow(ASSAY_ANYTHING, ASSAY_OBJECT), ASSAY_OBJECT | TYPES_OWNERS);
    assert_int_equal(types_narrow(ASSAY_ANYTHING, TYPES_NUMBER), TYPES_NUMBER);
    assert_int_equal(types_narrow(ASSAY_INT, ASSAY_FLOAT), 0);
}

TEST(an_entry_that_is_only_assumed_keeps_the_check_in_the_loop)
{
    assert_int_equal(place_check(STANDING_ASSUMED, STANDING_CERTAIN, false), CHECK_EACH_ITERATION);
    assert_int_equal(place_check(STANDING_ASSUMED, STANDING_ASSUMED, false), CHECK_EACH_ITERATION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfer_rules_give_exactly_the_types_that_occur),
        cmocka_unit_test(narrowing_drops_the_facts_that_cannot_apply),
        cmocka_unit_test(an_entry_that_is_only_assumed_keeps_the_check_in_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
