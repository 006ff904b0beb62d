/* Object sizes for every small object and offset. The fuzzer cannot check them: "unknown" is always
 * a right answer too, and it is the one that the checker reads. */
#include "optimizer/ir/constant.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/passes/pipeline.h"
#include "tests/unit/test.h"

enum { LARGEST = 6 };

static int64_t answer(const char *object, int size, int offset, bool least)
{
    Text text = {0};
    text_format(&text,
                "@global = global [%d x i8] zeroinitializer\n"
                "declare ptr @allocate(i32) allocsize(0)\n"
                "define i64 @f(ptr byval([%d x i8]) %%copy, ptr %%unknown) {\n"
                "  %%local = alloca i8, i32 %d\n"
                "  %%heap = call ptr @allocate(i32 %d)\n"
                "  %%p = getelementptr i8, ptr %s, i32 %d\n"
                "  %%n = call i64 @llvm.objectsize.i64.p0(ptr %%p, i1 %d, i1 true, i1 false)\n"
                "  ret i64 %%n\n"
                "}\n",
                size, size, size, size, object, offset, least);
    Diagnostic error;
    Module *m = read_module_to_compile(text.bytes, text.length, &error);
    assert_non_null(m);
    assert_true(pipeline_run(m, &(PipelineOptions){.level = 1, .verify = true}, NULL));
    const Func *f = module_symbol(m, module_find(m, "f"))->body;
    Value result = operand(f, block_terminator(f, ENTRY_BLOCK), 0);
    assert_int_equal(value_op(f, result), OP_CONST);
    int64_t number = const_signed(f, result);
    module_free(m);
    text_free(&text);
    return number;
}

static void known_objects_give_the_bytes_that_are_left(void **state)
{
    (void)state;
    static const char *const objects[] = {"@global", "%copy", "%local", "%heap"};
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        for (int size = 1; size <= LARGEST; size++)
            for (int offset = -1; offset <= size + 1; offset++)
                assert_int_equal(answer(objects[i], size, offset, offset % 2 != 0),
                                 offset >= 0 && offset < size ? size - offset : 0);
}

static void an_unknown_object_may_have_any_size(void **state)
{
    (void)state;
    assert_int_equal(answer("%unknown", 1, 0, false), -1);
    assert_int_equal(answer("%unknown", 1, 0, true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_objects_give_the_bytes_that_are_left),
        cmocka_unit_test(an_unknown_object_may_have_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
