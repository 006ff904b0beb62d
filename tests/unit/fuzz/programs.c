#include "tests/unit/test.h"

#include "fuzz/campaign/programs.h"
#include "optimizer/backend/backend.h"
#include "optimizer/ir/text/read.h"

enum { RUNS = 150 };

static Object *compile_under_stress(Module *m, uint64_t seed)
{
    Diagnostic error;
    Architecture target = module_architecture(m) == ARCH_AARCH64 ? ARCH_AARCH64 : ARCH_X86_64;
    BackendOptions options = {.architecture = target, .level = 2, .stress_seed = seed | 1};
    Object *object = backend_compile(m, &options, &error);
    if (!object)
        fail_msg("%s", error.message);
    module_free(m);
    return object;
}

/* Or a finding would not replay. */
TEST(a_saved_program_compiles_to_the_same_code)
{
    Compiler compiler = compiler_own();
    for (uint64_t run = 0; run < RUNS; run++) {
        Program program = program_make(1, run, NULL, &compiler);
        Text text = {0};
        Diagnostic error;
        print_module(&text, program.module);
        Object *saved = compile_under_stress(read_module(text.bytes, text.length, &error), run);
        Object *checked = compile_under_stress(program.module, run);
        ByteList expected = checked->sections.items[SECTION_TEXT].bytes;
        ByteList actual = saved->sections.items[SECTION_TEXT].bytes;
        assert_int_equal(actual.count, expected.count);
        assert_memory_equal(actual.items, expected.items, expected.count);
        object_free(checked);
        object_free(saved);
        text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_saved_program_compiles_to_the_same_code)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
