/* The part of cmocka's interface that the JIT's tests use. Debian has no cmocka for its cross
 * compiler. The first failure ends the program. */
#ifndef ASSAY_TESTS_DATA_CROSS_CMOCKA_H
#define ASSAY_TESTS_DATA_CROSS_CMOCKA_H

#include <stdio.h>
#include <stdlib.h>

#define fail_msg(...) (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), exit(1))
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s\n", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uint64_t)(a) == (uint64_t)(b))
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_in_range(n, least, most) assert_true((n) >= (least) && (n) <= (most))
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)

struct CMUnitTest {
    void (*run)(void **state);
};

static inline int run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tests[i].run(NULL);
    printf("%zu tests passed\n", count);
    return 0;
}

#define cmocka_unit_test(test) ((struct CMUnitTest){test})
#define cmocka_run_group_tests(tests, setup, teardown) \
    run_tests(tests, sizeof(tests) / sizeof *(tests))

#endif
