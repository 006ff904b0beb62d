/* The register allocator against its symbolic checker, for both targets and mostly under stress.
 * Nothing is optimized or run, so this gets through more programs than the differential target. */
#include "fuzz/campaign/programs.h"
#include "fuzz/compilers/build.h"
#include "fuzz/targets/mutate_text.h"
#include "fuzz/targets/target.h"
#include "optimizer/ir/text/read.h"

enum { UNSTRESSED_PERIOD = 4, COMPILE_SECONDS = 15 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Tally *tally = target_begin();
    Diagnostic error;
    Module *m = read_module((const char *)data, size, &error);
    if (!m) {
        target_count(tally, false);
        return 0;
    }
    uint64_t seed = text_seed((Bytes){data, size});
    Compiler compiler = compiler_own();
    compiler.seconds = COMPILE_SECONDS;
    Build build = {&compiler,
                   {m},
                   {.backend_level = program_configuration(seed).backend_level,
                    .backend_stress = seed % UNSTRESSED_PERIOD ? seed : 0}};
    bool compiled = build_object(&build, ENGINE_X86_64);
    compiled |= build_object(&build, ENGINE_AARCH64) != NULL;
    target_count(tally, compiled || build.failure.kind);
    if (build.failure.kind)
        target_fail(m, &build.failure);
    build_free(&build);
    module_free(m);
    return 0;
}
