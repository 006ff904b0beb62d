/* The folder against the interpreter. Each instruction of some generated programs is given
 * boundary constants, poison and undef; what it folds to must refine what it does. */
#include "fuzz/generate/generate.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/text/print.h"
#include "optimizer/rules/fold.h"
#include "reference-interp/refinement/refine.h"
#include "tests/unit/test.h"

#include <math.h>

enum { MODULES = 1500, TRIES = 24, ENOUGH = 600, MAX_OPERANDS = 8, MAX_MEMBERS = 64 };

typedef struct Trial {
    Random random;
    Comparison comparison;
    uint32_t agreed[OP_COUNT];
} Trial;

static Value some_integer(Random *random, Func *f, Type type)
{
    WideInt bits = {0};
    uint32_t place = random_below(random, scalar_bits(type));
    if (random_percent(random, 40))
        return const_int(f, type, (int64_t)random_below(random, 12) - 3);
    bits.words[place / 64] = UINT64_C(1) << place % 64;
    bits.words[0] -= random_below(random, 2);
    uint64_t flipped = random_percent(random, 30) ? UINT64_MAX : 0;
    bool is_scrambled = random_percent(random, 30);
    for (size_t i = 0; i < COUNT_OF(bits.words); i++)
        bits.words[i] ^= is_scrambled ? random_next(random) : flipped;
    return const_wide(f, type, bits);
}

static Value some_float(Random *random, Func *f, Type type)
{
    static const double edges[] = {0,      0.5,    1,      2.5,      3,         255.5,    0x1p31,
                                   0x1p32, 0x1p63, 0x1p64, 0x1p-149, 0x1p-1074, INFINITY, NAN};
    if (random_percent(random, 25))
        return const_bits(f, type, random_next(random));
    double edge = edges[random_below(random, COUNT_OF(edges))];
    return const_float(f, type, random_percent(random, 40) ? -edge : edge);
}

static Value some_constant(Random *random, Func *f, Type type)
{
    if (random_percent(random, 4))
        return random_percent(random, 50) ? const_poison(f, type) : const_undef(f, type);
    if (type_is_int(type) || type_is_float(type))
        return (type_is_int(type) ? some_integer : some_float)(random, f, type);
    if (type == TYPE_PTR || type_info(f->module, type)->count > MAX_MEMBERS)
        return const_zero(f, type);
    Value members[MAX_MEMBERS];
    for (uint32_t i = 0; i < type_info(f->module, type)->count; i++)
        members[i] = some_constant(random, f, type_member(f->module, type, i));
    return const_aggregate(f, type, members);
}

static bool must_stay(Op op, uint32_t index)
{
    return index >= (op == OP_EXTRACTVALUE ? 1 : 2) &&
           (op == OP_EXTRACTVALUE || op == OP_INSERTVALUE || op == OP_SHUFFLE);
}

static Builder start_function(Module *m, const char *name, Type result)
{
    Type type = type_function(m, result, NULL, 0, false);
    SymbolId symbol = module_find(m, name);
    symbol = symbol ? symbol : module_add(m, name, SYMBOL_FUNCTION, type);
    module_symbol(m, symbol)->type = type;
    return builder_at_end(func_define(m, symbol), ENTRY_BLOCK);
}

static void judge(Trial *trial, const Func *source, const Func *target, Op op)
{
    Interp *interp = interp_new(source->module, NULL);
    RunVerdict verdict =
        refine_replay((Subject){interp, source->symbol}, (Subject){interp, target->symbol},
                      &(RunInput){0}, (RefineOptions){.own_target = true}, &trial->comparison);
    if (verdict == RUN_MISMATCH) {
        Text text = {0};
        print_func(&text, source);
        print_func(&text, target);
        fail_msg("%s", text.bytes);
    }
    trial->agreed[op] += verdict == RUN_AGREE;
    interp_free(interp);
}

static void try_instruction(Trial *trial, const Func *from, Value v)
{
    Builder source = start_function(from->module, "unfolded", value_type(from, v));
    Value operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < operand_count(from, v); i++)
        operands[i] =
            must_stay(value_op(from, v), i)
                ? const_import(source.f, from, operand(from, v, i))
                : some_constant(&trial->random, source.f, value_type(from, operand(from, v, i)));
    Value copy = build_copy(&source, from, v, operands);
    build_ret(&source, copy);
    Value folded = fold_inst(source.f, copy, NULL);
    if (!folded)
        return;
    Builder target = start_function(from->module, "folded", value_type(from, v));
    build_ret(&target, const_import(target.f, source.f, folded));
    judge(trial, source.f, target.f, value_op(from, v));
}

static bool computes_on_values(const Func *f, Value v)
{
    return value_is_inst(f, v) && value_op(f, v) <= OP_INSERTVALUE && value_op(f, v) != OP_PHI &&
           operand_count(f, v) <= MAX_OPERANDS;
}

TEST(refines_what_the_interpreter_computes)
{
    Trial trial = {.random = {1}};
    for (uint64_t seed = 0; seed < MODULES; seed++) {
        Module *m = generate_module(&(GenerateOptions){.seed = seed, .style = STYLE_IDIOMS});
        for (SymbolId id = 1, end = m->symbols.count; id < end; id++) {
            const Func *f = module_symbol(m, id)->body;
            for (Value v = 1; f && v < f->insts.count; v++)
                for (uint32_t i = 0; computes_on_values(f, v) && i < TRIES; i++)
                    if (trial.agreed[value_op(f, v)] < ENOUGH)
                        try_instruction(&trial, f, v);
        }
        module_free(m);
    }
    for (Op op = OP_ADD; op <= OP_MAXIMUM; op++)
        if (!trial.agreed[op])
            fail_msg("%s was never folded", op_table[op].text);
    comparison_free(&trial.comparison);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(refines_what_the_interpreter_computes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
