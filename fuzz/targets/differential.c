/* The differential oracle. A hash of the input chooses the level, the stress and the arguments. */
#include "fuzz/campaign/programs.h"
#include "fuzz/targets/target.h"
#include "optimizer/ir/text/read.h"

static const double sanitizer_slowdown = 5;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Compiler compiler;
    static Oracle *oracle;
    Tally *tally = target_begin();
    if (!oracle) {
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
    uint64_t seed = hash_bytes(data, size);
    Configuration configuration = program_configuration(seed);
    CheckReport report = {0};
    oracle_check(oracle, (Unit){m}, &(CheckOptions){&configuration, 1, seed}, &report);
    tally_program(tally, m, &report);
    if (report_failure(&report))
        target_fail(m, report_failure(&report));
    report_free(&report);
    module_free(m);
    return 0;
}
