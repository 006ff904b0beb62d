/* Modules and code: parsing, binding, objects, threads and leaks.
 * An argument says how many functions the tests for leaks and for packing compile. */
#include "tests/unit/api/printed.h"

#include <elf.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static long functions_to_compile = 500;

static AssayModule *parse(const char *text)
{
    return assay_module_parse(text, strlen(text));
}

TEST(bad_text_gives_its_position)
{
    AssayModule *module = parse("define i32 @f() {\n  ret i32 %missing\n}\n");
    assert_error(module, "2:11: ");
    assert_false(assay_optimize(module, 2));
    assert_null(assay_print(module));
    assay_module_free(module);
}

TEST(a_missing_name_or_handler_is_an_error)
{
    AssayModule *module = parse("declare void @nowhere()\n"
                                "define void @f() {\n  call void @nowhere()\n  ret void\n}\n");
    assert_null(assay_compile(module));
    assert_error(module, "nowhere");
    assay_module_free(module);

    module = assay_module_new();
    AssayBuilder *b = assay_define(module, "f", ASSAY_VOID, NULL, 0);
    assay_leave(b, 0, NULL, 0);
    assert_true(assay_finish(b));
    assert_null(assay_compile(module));
    assert_error(module, "assay_on_side_exit");
    assay_module_free(module);
}

TEST(code_outlives_its_module_and_has_run_its_constructors)
{
    AssayModule *module = parse("@count = global i32 0\n"
                                "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]"
                                " [{i32, ptr, ptr} {i32 65535, ptr @set, ptr null}]\n"
                                "define void @set() {\n  store i32 7, ptr @count\n  ret void\n}\n");
    AssayCode *code = assay_compile(module);
    assay_module_free(module);
    assert_int_equal(*(int32_t *)assay_data(code, "count"), 7);
    assert_true(!assay_function(code, "count") && !assay_function(code, "absent"));
    assay_code_free(code);
}

TEST(objects_are_made_for_either_target)
{
    AssayModule *module = parse("define i32 @f(i32 %x) {\n  ret i32 %x\n}\n");
    for (AssayTarget target = ASSAY_X86_64; target <= ASSAY_AARCH64; target++) {
        size_t size;
        Elf64_Ehdr *header = assay_compile_object(module, target, &size);
        assert_true(size > sizeof *header);
        assert_int_equal(header->e_machine, target == ASSAY_X86_64 ? EM_X86_64 : EM_AARCH64);
        free(header);
    }
    assay_module_free(module);
}

static AssayCode *compile_scaling(int64_t factor)
{
    AssayModule *module = assay_module_new();
    AssayBuilder *b = assay_define(module, "scale", ASSAY_I64, (AssayType[]){ASSAY_I64}, 1);
    assay_return(
        b, assay_binary(b, ASSAY_MUL, assay_parameter(b, 0), assay_int(b, ASSAY_I64, factor)));
    assay_finish(b);
    assay_optimize(module, 2);
    AssayCode *code = assay_compile(module);
    assay_module_free(module);
    return code;
}

static bool scales_by(const AssayCode *code, int64_t factor)
{
    return code && ((int64_t(*)(int64_t))assay_function(code, "scale"))(3) == 3 * factor;
}

static bool scaling_works(int64_t factor)
{
    AssayCode *code = compile_scaling(factor);
    bool works = scales_by(code, factor);
    assay_code_free(code);
    return works;
}

static void *count_working(void *count)
{
    for (int64_t factor = 0; factor < 100; factor++)
        *(int *)count += scaling_works(factor);
    return NULL;
}

TEST(threads_compile_at_once)
{
    pthread_t threads[4];
    int working[COUNT_OF(threads)] = {0};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_working, &working[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(working[i], 100);
    }
}

static unsigned long executable_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    unsigned long total = 0, start, end;
    for (char access[5]; fscanf(maps, "%lx-%lx %4s %*[^\n]", &start, &end, access) == 3;) {
        assert_false(access[1] == 'w' && access[2] == 'x');
        total += access[2] == 'x' ? end - start : 0;
    }
    fclose(maps);
    return total;
}

TEST(compiling_and_freeing_leaks_neither_heap_nor_code)
{
    /* malloc counts its own cache as in use, so let that fill first. */
    for (int64_t i = 0; i < 100; i++)
        assert_true(scaling_works(i));
    unsigned long code = executable_bytes();
    size_t heap = mallinfo2().uordblks;
    for (long i = 0; i < functions_to_compile; i++)
        assert_true(scaling_works(i % 100));
    assert_true(mallinfo2().uordblks <= heap + 4096);
    assert_int_equal(executable_bytes(), code);
}

TEST(live_functions_share_pages_and_reuse_room)
{
    unsigned long before = executable_bytes();
    size_t count = (size_t)functions_to_compile;
    AssayCode **codes = heap_alloc(count * sizeof(AssayCode *));
    for (size_t i = 0; i < count; i++)
        codes[i] = compile_scaling((int64_t)i);
    for (size_t i = 0; i < count; i += 2)
        assay_code_free(codes[i]);
    for (size_t i = 0; i < count; i += 2)
        codes[i] = compile_scaling(-(int64_t)i);
    assert_true(executable_bytes() - before <= 65536 + 64 * count);
    for (size_t i = 0; i < count; i++) {
        assert_true(scales_by(codes[i], i % 2 ? (int64_t)i : -(int64_t)i));
        assay_code_free(codes[i]);
    }
    free(codes);
    assert_int_equal(executable_bytes(), before);
}

TEST(a_child_process_does_not_change_its_parents_code)
{
    AssayCode *neighbour = compile_scaling(2), *code = compile_scaling(5);
    if (!fork()) {
        assay_code_free(code);
        _exit(!scaling_works(9));
    }
    int status = 1;
    wait(&status);
    assert_true(status == 0 && scales_by(code, 5));
    assay_code_free(code);
    assay_code_free(neighbour);
}

TEST(a_replaced_function_is_replaced_for_every_caller)
{
    AssayModule *module = parse("define i64 @inner(i64 %x) memory(none) {\n  ret i64 %x\n}\n"
                                "define i64 @scale(i64 %x) {\n"
                                "  %y = call i64 @inner(i64 %x)\n  ret i64 %y\n}\n");
    assert_true(assay_allow_replacing(module, "inner") && assay_optimize(module, 2));
    AssayCode *code = assay_compile(module), *better = compile_scaling(4);
    assert_true(scales_by(code, 1));
    AssayFunction original = assay_replace(code, "inner", assay_function(better, "scale"));
    assert_true(scales_by(code, 4));
    assert_int_equal(((int64_t(*)(int64_t))assay_function(code, "inner"))(2), 8);
    assay_replace(code, "inner", original);
    assert_true(scales_by(code, 1));
    assert_true(!assay_replace(code, "scale", original));
    assert_false(assay_allow_replacing(module, "scale"));
    assert_error(module, "before assay_optimize");
    assay_code_free(code);
    assay_code_free(better);
    assay_module_free(module);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        functions_to_compile = strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_text_gives_its_position),
        cmocka_unit_test(a_missing_name_or_handler_is_an_error),
        cmocka_unit_test(code_outlives_its_module_and_has_run_its_constructors),
        cmocka_unit_test(objects_are_made_for_either_target),
        cmocka_unit_test(threads_compile_at_once),
        cmocka_unit_test(compiling_and_freeing_leaks_neither_heap_nor_code),
        cmocka_unit_test(live_functions_share_pages_and_reuse_room),
        cmocka_unit_test(a_child_process_does_not_change_its_parents_code),
        cmocka_unit_test(a_replaced_function_is_replaced_for_every_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
