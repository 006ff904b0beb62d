/* Flips one bit in one instruction of code that is proved. If the mutant is proved too, no engine
 * may tell it from the source. MUTATIONS sets how many are made for each target. */
#include "fuzz/compilers/build.h"
#include "fuzz/engines/contain.h"
#include "fuzz/generate/generate.h"
#include "fuzz/oracle/examination.h"
#include "fuzz/oracle/machine_proof.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { USUAL_MUTATIONS = 60, PER_FUNCTION = 10, PROGRAM_PERIOD = 3, PROGRAM_SIZE = 12 };

#define PROOF_SECONDS 0.25

typedef struct Counts {
    uint64_t mutants;
    uint64_t verdicts[PROOF_VERDICT_COUNT];
} Counts;

static ProofVerdict verdict_of(const BuiltCode *built, const Func *f)
{
    ValidateOptions options = {
        .seconds = PROOF_SECONDS, .skip_testing = true, .machine = &built->code.runner};
    /* The machine would keep the bytes that it last saw. */
    built->oracle->loaded[built->engine] = NULL;
    Validation validation = validate_machine_code(f, &options);
    ProofVerdict verdict = validation.verdict;
    validation_free(&validation);
    return verdict;
}

static void mutate_function(const BuiltCode *built, const Func *f, Random *random, Counts *counts)
{
    const Object *object = built->code.object;
    const ObjectSymbol *symbol = &object->symbols.items[object->symbol_of.items[f->symbol]];
    uint8_t *code = object_section(object, symbol->section)->bytes.items + symbol->offset;
    for (uint32_t i = 0; i < PER_FUNCTION; i++, counts->mutants++) {
        uint32_t bit = random_below(random, 8 * (uint32_t)symbol->size);
        code[bit / 8] ^= (uint8_t)(1U << bit % 8);
        ProofVerdict verdict = verdict_of(built, f);
        Text detail = {0};
        if (verdict == PROOF_PROVED &&
            built->code.runner.differs(&built->code.runner, symbol->name, NULL, &detail))
            fail_msg("%s is proved with bit %u flipped, but:\n%s", symbol->name, bit, detail.bytes);
        counts->verdicts[verdict]++;
        code[bit / 8] ^= (uint8_t)(1U << bit % 8);
        text_free(&detail);
    }
}

static void mutate_module_of(Oracle *oracle, Engine engine, uint64_t seed, Counts *counts)
{
    bool is_program = seed % PROGRAM_PERIOD == 0;
    Module *m =
        generate_module(&(GenerateOptions){seed, is_program ? STYLE_PROGRAM : STYLE_IDIOMS,
                                           is_program ? PROGRAM_SIZE : 1, .for_backend = seed % 2});
    IdList entries = {0};
    Build build = {oracle->compiler, {m}, {MAX_LEVEL, MAX_LEVEL}, &entries};
    const Module *optimized = build_optimized(&build);
    EACH_SYMBOL (id, optimized)
        if (module_symbol(optimized, id)->body && symbol_must_be_kept(module_symbol(optimized, id)))
            VEC_PUSH(&entries, id);
    BuiltCode built = built_code(oracle, &build, engine);
    Random random = {hash_mix(1, seed)};
    for (uint32_t i = 0; built.code.object && i < entries.count; i++) {
        const Func *f = module_symbol(optimized, entries.items[i])->body;
        if (verdict_of(&built, f) == PROOF_PROVED)
            mutate_function(&built, f, &random, counts);
    }
    VEC_FREE(&entries);
    build_free(&build);
    module_free(m);
}

static void check_target(Engine engine)
{
    const char *given = getenv("MUTATIONS");
    uint64_t wanted = given ? strtoull(given, NULL, 10) : USUAL_MUTATIONS;
    Compiler compiler;
    contain_claim_signals();
    assert_true(compiler_open(&compiler, (CompilerCommands){{NULL}}, &(Diagnostic){0}));
    Oracle *oracle = oracle_new(&compiler, NULL);
    Counts counts = {0};
    for (uint64_t seed = 1; counts.mutants < wanted && seed <= wanted; seed++)
        mutate_module_of(oracle, engine, seed, &counts);
    printf("mutants for %s:", engine_name(engine));
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++)
        printf(" %" PRIu64 " %s", counts.verdicts[verdict], proof_verdict_text(verdict));
    putchar('\n');
    oracle_free(oracle);
    compiler_close(&compiler);
    assert_true(counts.mutants >= wanted && counts.verdicts[PROOF_REFUTED] >= wanted / 10);
}

static void x86_64(void **state)
{
    (void)state;
    check_target(ENGINE_X86_64);
}

static void aarch64(void **state)
{
    (void)state;
    check_target(ENGINE_AARCH64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(x86_64), cmocka_unit_test(aarch64)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
