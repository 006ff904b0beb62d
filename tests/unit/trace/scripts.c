/* Random tracevm scripts print the same with and without the JIT, natively and in both emulators.
 * Arguments: how many scripts, and the first seed. */
#include "tests/unit/test.h"
#include "tests/unit/trace/scripts/generate.h"
#include "tests/unit/trace/scripts/platform.h"

#include <inttypes.h>

static uint64_t script_count = 300, first_seed;

static char *output_of(const char *source, Platform *platform, uint64_t hot)
{
    char *output;
    size_t size;
    Vm vm = {.output = open_memstream(&output, &size), .hot = hot, .platform = platform};
    assert_true(parse(&vm, "script", source));
    run(&vm);
    platform_release(&vm);
    fclose(vm.output);
    return output;
}

static void compare_engines(uint64_t seed, Platform *platforms, size_t count)
{
    Text source = {0};
    generate_script(&source, seed);
    char *expected = output_of(source.bytes, platforms, 0);
    for (Platform *platform = platforms; platform < platforms + count; platform++) {
        char *actual = output_of(source.bytes, platform, 1 + seed % 3);
        if (platform->problem.message[0] || strcmp(actual, expected) != 0) {
            fprintf(stderr, "%s\nexpected:\n%s\nactual:\n%s\n", source.bytes, expected, actual);
            fail_msg("seed %" PRIu64 " on %s: %s", seed, engine_name(platform->engine),
                     platform->problem.message[0] ? platform->problem.message : "wrong output");
        }
        free(actual);
    }
    free(expected);
    text_free(&source);
}

TEST(the_jit_changes_no_output)
{
    static const Engine engines[] = {ENGINE_NATIVE, ENGINE_X86_64, ENGINE_AARCH64};
    static Platform platforms[COUNT_OF(engines)];
    for (size_t i = 0; i < COUNT_OF(engines); i++)
        platform_open(&platforms[i], engines[i]);
    for (uint64_t seed = first_seed; seed < first_seed + script_count; seed++)
        compare_engines(seed, platforms, COUNT_OF(engines));
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        printf("%s: %" PRIu64 " scripts, %" PRIu64 " traces, entered %" PRIu64 " times\n",
               engine_name(engines[i]), script_count, platforms[i].compiled, platforms[i].entered);
        assert_true(platforms[i].compiled >= script_count && platforms[i].entered >= script_count);
        machine_close(platforms[i].machine);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        script_count = strtoull(argv[1], NULL, 10);
    if (argc > 2)
        first_seed = strtoull(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_jit_changes_no_output)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
