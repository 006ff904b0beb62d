/* Holds the lifters against the processor, or against Unicorn for another target's code.
 *
 * forms/TARGET.s has a function for each form of each instruction. It loads registers and flags
 * from a block of memory, runs the instruction, and stores them all back. What the machine leaves
 * in the block must be what the lifted function may leave. FORM_INPUTS sets how many blocks each
 * form gets. */
#include "fuzz/engines/contain.h"
#include "fuzz/engines/disassemble.h"
#include "fuzz/engines/execute.h"
#include "host/process.h"
#include "machine-code/elf_reader.h"
#include "machine-code/lift/lift.h"
#include "optimizer/ir/builder.h"
#include "optimizer/support/random.h"
#include "reference-interp/refinement/refine.h"
#include "reference-interp/values/float_bits.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum {
    BLOCK_BYTES = 144,
    FLAGS_OFFSET = 128,
    USUAL_INPUTS = 40,
    ASSEMBLER_SECONDS = 120,
    FUEL = 1000
};

static uint64_t some_integer(Random *random, uint32_t bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1), near = random_below(random, 3) - UINT64_C(1);
    switch (random_below(random, 6)) {
    case 0: return near;
    case 1: return sign + near;
    case 2: return (UINT64_C(1) << random_below(random, bits)) + near;
    case 3: return random_below(random, 2 * bits + 2);
    default: return random_next(random);
    }
}

static uint64_t some_float(Random *random, Type t)
{
    static const double magnitudes[] = {0,      0.5,    1,      1.5,    2.5,      3,
                                        0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p-140, INFINITY};
    FloatFields fields = float_fields(t);
    Uint128 bits = bits_of_real(t, magnitudes[random_below(random, COUNT_OF(magnitudes))]).words[0];
    if (random_percent(random, 30))
        bits = bits_of_real(t, random_below(random, 100000) / 7.0).words[0];
    else if (random_percent(random, 10))
        bits = fields.exponent | 1 | (random_percent(random, 50) ? fields.quiet : 0);
    else if (random_percent(random, 30))
        bits += random_below(random, 3) - UINT64_C(1);
    return (uint64_t)(bits ^ (random_percent(random, 40) ? fields.sign : 0));
}

/* In lanes of one kind, some of them equal. */
static void fill_block(uint8_t *block, uint64_t seed)
{
    static const Type kinds[] = {TYPE_I8,    TYPE_I16,    TYPE_I32, TYPE_I64,
                                 TYPE_FLOAT, TYPE_DOUBLE, TYPE_I32, TYPE_I64};
    Random random = {hash_mix(1, seed)};
    Type t = kinds[seed % COUNT_OF(kinds)];
    uint32_t size = scalar_bits(t) / 8;
    for (uint32_t at = 0; at < BLOCK_BYTES; at += size) {
        uint64_t bits = type_is_float(t) ? some_float(&random, t) : some_integer(&random, t);
        uint32_t back = 8U << random_below(&random, 3);
        memcpy(block + at,
               at >= back && random_percent(&random, 15) ? block + at - back : (uint8_t *)&bits,
               size);
    }
}

static Object *assemble(const char *target)
{
    Text command = {0};
    text_format(&command,
                "llvm-mc-22 -triple=%s-linux-gnu -filetype=obj "
                "\"$ASSAY_ROOT/tests/unit/machine-code/forms/%s.s\"",
                target, target);
    ProcessResult result;
    if (!process_run_shell(command.bytes, NULL, ASSEMBLER_SECONDS, &result))
        fail_msg("%s", text_string(&result.errors));
    Object *object =
        elf_read(result.output.bytes, result.output.length, &(Diagnostic){0}, &(ElfError){0});
    assert_non_null(object);
    process_result_free(&result);
    text_free(&command);
    return object;
}

/* The lifter asks only for its type. */
static Func *stand_in(const char *name)
{
    Module *m = module_new();
    Func *f = func_define(m, module_add(m, name, SYMBOL_FUNCTION,
                                        type_function(m, TYPE_VOID, &(Type){TYPE_PTR}, 1, false)));
    Builder at = builder_at_end(f, ENTRY_BLOCK);
    build_ret(&at, NO_VALUE);
    return f;
}

/* The interpreter need not then search for the bits that the machine happened to leave. */
static void poison_junk(Func *f)
{
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (value_op(f, v) == OP_FREEZE)
                inst_replace(f, v, operand(f, v, 0));
}

static bool has_junk_outside_flags(const Outcome *outcome)
{
    const uint8_t *undef = outcome->objects.items->undef;
    for (uint32_t i = 0; undef && i < FLAGS_OFFSET; i++)
        if (undef[i])
            return true;
    return false;
}

/* Appends what is wrong, if anything. */
static void compare_form(const Execution *execution, const Func *lifted, uint64_t inputs,
                         Text *complaint)
{
    Subject subject = {interp_new(lifted->module, &(InterpOptions){0}), lifted->symbol};
    RunInput input = {0};
    Comparison comparison = {0};
    Outcome outcome = {0};
    uint64_t agreed = 0;
    for (uint64_t i = 0; i < inputs && !complaint->length; i++) {
        input_reset(&input);
        Scalar *pointer = ARENA_NEW(&input.arena, Scalar);
        *pointer = (Scalar){TYPE_PTR, .object = input_add_object(&input, NULL, BLOCK_BYTES, 32)};
        ARENA_PUSH(&input.arena, &input.arguments, (Datum){1, pointer});
        fill_block(input.objects.items->bytes,
                   i + 8 * execution->object->symbol_of.items[lifted->symbol] * inputs);
        interp_run(subject.interp, subject.entry, &input, &comparison.source);
        if (comparison.source.end != END_RETURNED)
            continue;
        bool is_telling = !has_junk_outside_flags(&comparison.source);
        if (execute_input(execution, &input, &outcome) == MACHINE_UNKNOWN_INSTRUCTION) {
            agreed = inputs; /* this processor lacks it */
            break;
        }
        RunVerdict verdict =
            refine_outcome(subject, &outcome, &input, (RefineOptions){0}, &comparison);
        agreed += verdict == RUN_AGREE && is_telling;
        if (verdict == RUN_MISMATCH) {
            text_format(complaint, "%s, from ", text_string(&comparison.detail));
            for (uint32_t k = 0; k < BLOCK_BYTES; k++)
                text_format(complaint, "%s%02x", k % 8 ? "" : " ", input.objects.items->bytes[k]);
        }
    }
    if (!complaint->length && agreed < inputs / 10)
        text_add(complaint, "it is undefined on nearly every input");
    outcome_free(&outcome);
    comparison_free(&comparison);
    run_input_free(&input);
    interp_free(subject.interp);
}

static bool check_form(Machine *machine, Object *object, ObjectSymbolId id, uint64_t inputs)
{
    const ObjectSymbol *symbol = &object->symbols.items[id];
    Func *f = stand_in(symbol->name);
    object_bind(object, f->module);
    Lifted lifted = lift_function(f, object);
    Text complaint = {0};
    if (lifted.target) {
        Func *target = module_symbol(lifted.modules[1], f->symbol)->body;
        poison_junk(target);
        compare_form(&(Execution){machine, object, f->module, f->symbol, f->symbol, FUEL}, target,
                     inputs, &complaint);
    } else {
        text_add(&complaint, lifted.trouble);
    }
    bool is_right = !complaint.length;
    if (!is_right) {
        const ObjectSymbol *label = &object->symbols.items[object_find(
            object, arena_format(&lifted.arena, "%s.tested", symbol->name))];
        const ByteList *code = &object_section(object, label->section)->bytes;
        text_add(&complaint, "\n    in ");
        disassemble_one(&complaint, object->architecture, code->items + label->offset,
                        code->count - label->offset);
        puts(complaint.bytes);
    }
    text_free(&complaint);
    lifted_free(&lifted);
    module_free(f->module);
    return is_right;
}

static void check_target(Engine engine)
{
    const char *wanted = getenv("FORM_INPUTS");
    bool is_native =
        engine_target(engine).architecture == engine_target(ENGINE_NATIVE).architecture;
    Object *object = assemble(engine_name(engine));
    Diagnostic error;
    contain_claim_signals();
    Machine *machine = machine_open(is_native ? ENGINE_NATIVE : engine, &error);
    assert_true(machine && machine_load(machine, object, &error));
    uint32_t forms = 0, wrong = 0;
    for (ObjectSymbolId id = 0; id < object->symbols.count; id++) {
        if (!object->symbols.items[id].is_function)
            continue;
        forms++;
        wrong +=
            !check_form(machine, object, id, wanted ? strtoull(wanted, NULL, 10) : USUAL_INPUTS);
    }
    printf("%u forms of %s\n", forms, engine_name(engine));
    machine_close(machine);
    object_free(object);
    assert_true(forms && !wrong);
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

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(x86_64), cmocka_unit_test(aarch64)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
