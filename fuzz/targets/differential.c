/* The differential oracle. Each input is tried as hard as in the builtin driver, but not proved. */
#include "fuzz/campaign/programs.h"
#include "fuzz/targets/mutate_text.h"
#include "fuzz/targets/target.h"
#include "host/heap.h"
#include "optimizer/ir/text/read.h"

static const double sanitizer_slowdown = 5;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Compiler compiler;
    static Oracle *oracle;
    Tally *tally = target_begin();
    if (!oracle) {
        heap_keep_freed();
        compiler = compiler_own();
        compiler.counters = &tally->pipeline;
        program_limit_time(&compiler);
        oracle = program_oracle(&compiler);
        compiler.seconds *= sanitizer_slowdown;
    }
    Diagnostic error;
    Module *m = read_module((const char *)data, size, &error);
    if (!m) {
        target_count(tally, false);
        return 0;
    }
    Program program = {m, text_seed((Bytes){data, size})};
    Configuration configuration = program_configuration(program.seed);
    CheckOptions options = program_check_options(&program, &compiler);
    options.configurations = &configuration;
    options.configuration_count = 1;
    options.prove = false;
    CheckReport report = {0};
    oracle_check(oracle, (Unit){m}, &options, &report);
    tally_program(tally, m, &report);
    if (report_failure(&report))
        target_fail(m, report_failure(&report));
    report_free(&report);
    module_free(m);
    return 0;
}
