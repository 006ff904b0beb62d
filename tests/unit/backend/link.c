/* Data emission, the in-memory linker and native code memory, on objects that need no encoder. */
#include "optimizer/backend/code_memory.h"
#include "tests/unit/test.h"

#include <inttypes.h>
#include <stdio.h>

static Object *data_of(const char *source, Diagnostic *error)
{
    Module *m = read_or_fail(source);
    Object *object = object_new(HOST_ARCHITECTURE);
    if (!object_add_data(object, m, error)) {
        object_free(object);
        object = NULL;
    }
    module_free(m);
    return object;
}

static int answer(void)
{
    return 42;
}

static bool resolve_answer(void *context, const ObjectSymbol *symbol, uint64_t *address)
{
    (void)context;
    *address = (uintptr_t)answer;
    return strcmp(symbol->name, "answer") == 0;
}

static const Resolver resolver = {resolve_answer};

static char *address_of(const CodeMemory *memory, const char *name)
{
    return code_memory_address(memory, object_find(memory->plan.object, name));
}

/* Adds a function that only jumps to @answer, wherever that is. Returns its section's symbol. */
static ObjectSymbolId add_jump_to_answer(Object *object)
{
    ObjectSymbolId target = object_find(object, "answer");
    if (HOST_ARCHITECTURE == ARCH_X86_64) {
        object_append(object, SECTION_TEXT, "\xe9\0\0\0\0", 5);
        object_relocate(object, SECTION_TEXT, (Relocation){1, RELOCATE_X86_CALL, target, -4});
    } else {
        object_append(object, SECTION_TEXT, "\0\0\0\x14", 4);
        object_relocate(object, SECTION_TEXT, (Relocation){0, RELOCATE_A64_JUMP, target});
    }
    return SECTION_TEXT;
}

static void assert_access(const void *address, const char *expected)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    char access[5] = "";
    uintptr_t start, end;
    while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &start, &end, access) == 3 &&
           ((uintptr_t)address < start || (uintptr_t)address >= end)) {
    }
    fclose(maps);
    assert_string_equal(access, expected);
}

TEST(code_calls_the_host_and_no_page_is_both_writable_and_executable)
{
    Diagnostic error;
    Object *object = data_of("declare i32 @answer()\n"
                             "@pointer = constant ptr @answer\n"
                             "@counter = global i32 1\n",
                             &error);
    ObjectSymbolId jump = add_jump_to_answer(object);
    CodeMemory memory = {0};
    for (int i = 0; i < 3; i++) {
        assert_true(code_memory_load(&memory, object, resolver, &error));
        assert_int_equal(((int (*)(void))code_memory_address(&memory, jump))(), 42);
        assert_int_equal((*(int *)address_of(&memory, "counter"))++, 1);
    }
    assert_access(code_memory_address(&memory, jump), "r-xp");
    assert_access(address_of(&memory, "pointer"), "r--p");
    assert_access(address_of(&memory, "counter"), "rw-p");
    code_memory_free(&memory);
    object_free(object);
}

TEST(initializers_hold_addresses_and_their_differences)
{
    Diagnostic error;
    Object *object = data_of(
        "@missing = extern_weak global i8\n"
        "@bytes = global [8 x i8] zeroinitializer, align 16384\n"
        "@middle = alias i8, ptr getelementptr (i8, ptr @bytes, i64 4)\n"
        "@addresses = constant [2 x ptr] [ptr getelementptr (i8, ptr @middle, i64 1), ptr "
        "@missing]\n"
        "@table = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @bytes to i64),"
        " i64 ptrtoint (ptr @table to i64)) to i32)]\n",
        &error);
    CodeMemory memory = {0};
    assert_true(code_memory_load(&memory, object, resolver, &error));
    char *bytes = address_of(&memory, "bytes"), *table = address_of(&memory, "table");
    assert_int_equal((uintptr_t)bytes % 16384, 0);
    assert_ptr_equal(((char **)address_of(&memory, "addresses"))[0], bytes + 5);
    assert_null(((char **)address_of(&memory, "addresses"))[1]);
    assert_ptr_equal(table + ((int32_t *)table)[1], bytes);
    code_memory_free(&memory);
    object_free(object);
}

TEST(zeros_are_never_written)
{
    Diagnostic error;
    Object *object = data_of("@zeros = global [1000000000 x i8] zeroinitializer\n"
                             "@one = global i8 1\n",
                             &error);
    LinkPlan plan;
    assert_true(link_plan(&plan, object, 4096, &error));
    assert_true(plan.segments[SEGMENT_DATA].size > 1000000000);
    assert_int_equal(plan.segments[SEGMENT_DATA].filled, 1);
    link_plan_free(&plan);
    object_free(object);
}

TEST(failures_name_their_symbol)
{
    Diagnostic error;
    assert_null(data_of("@vast = global [3000000000 x i8] zeroinitializer\n", &error));
    assert_non_null(strstr(error.message, "@vast"));

    Object *object = data_of("@absent = external global i8\n@p = global ptr @absent\n", &error);
    CodeMemory memory = {0};
    assert_false(code_memory_load(&memory, object, resolver, &error));
    assert_string_equal(error.message, "undefined symbol @absent");
    object_free(object);
}

TEST(constructors_run_by_priority_and_destructors_the_other_way)
{
#define ENTRY(priority, name) "{i32, ptr, ptr} {i32 " #priority ", ptr @" #name ", ptr null}"
#define LIST \
    " = appending global [3 x {i32, ptr, ptr}] [" ENTRY(65535, b) "," ENTRY(101, a) "," ENTRY( \
        65535, c) "]\n"
    Object *object = data_of("declare void @a()\ndeclare void @b()\ndeclare void @c()\n"
                             "@llvm.global_ctors" LIST "@llvm.global_dtors" LIST,
                             &(Diagnostic){0});
    IdList order = {0};
    link_initializers(object, SECTION_CONSTRUCTORS, &order);
    link_initializers(object, SECTION_DESTRUCTORS, &order);
    assert_int_equal(order.count, 6);
    for (uint32_t i = 0; i < order.count; i++)
        assert_int_equal(object->symbols.items[order.items[i]].name[0], "abccba"[i]);
    VEC_FREE(&order);
    object_free(object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_calls_the_host_and_no_page_is_both_writable_and_executable),
        cmocka_unit_test(initializers_hold_addresses_and_their_differences),
        cmocka_unit_test(zeros_are_never_written),
        cmocka_unit_test(failures_name_their_symbol),
        cmocka_unit_test(constructors_run_by_priority_and_destructors_the_other_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
