/* What only one processor's programs hold: its vector intrinsics, and inline assembly. Every engine
 * runs them all the same. */
#include "fuzz/generate/generator.h"
#include "optimizer/ir/simd.h"

enum { TRIES = 40 };

static Type some_first_operand(Generator *g, const SimdIntrinsic *simd)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        Type lane = ONE_OF(g, Type, 8, 16, 32, 64, TYPE_FLOAT, TYPE_DOUBLE);
        Type t = type_vector(g->m, lane, ONE_OF(g, uint32_t, 64, 128) / scalar_bits(lane));
        if (simd_type(g->m, simd, 'T', t))
            return t;
    }
    return TYPE_VOID;
}

static Value some_operand(Generator *g, const SimdIntrinsic *simd, char letter, Type first,
                          Type result)
{
    uint32_t bits = scalar_bits(lane_type(g, result));
    Type t = letter == 'B' ? result : simd_type(g->m, simd, letter, first);
    switch (letter) {
    case 'p': return const_int(g->f, t, below(g, 8));
    case 's': return const_int(g->f, t, below(g, bits));
    case 'r': return const_int(g->f, t, between(g, 1, bits));
    case 'i':
    case 'B': return expression_below(g, t, 70, 0);
    default: return without_nan(g, defined_expression(g, t, 1));
    }
}

void write_vector_intrinsic(Generator *g)
{
    uint32_t row = below(g, simd_intrinsic_count), count = 0;
    const SimdIntrinsic *simd = &simd_intrinsics[row];
    Type first = some_first_operand(g, simd);
    if (first == TYPE_VOID)
        return;
    Type result = simd_type(g->m, simd, simd->signature[0], first);
    if (simd->signature[0] == 'B' && percent(g, 50))
        result = type_vector(g->m, TYPE_I8, 8);
    Value operands[3];
    for (const char *letter = simd->signature + strlen("T:"); *letter; letter++)
        operands[count++] = some_operand(g, simd, *letter, first, result);
    Value v = build(&g->at, OP_SIMD, result, operands, count);
    inst_at(g->f, v)->aux = row;
    mix(g, remember(g, v));
}

/* Hides a value from the optimizer. */
void write_empty_assembly(Generator *g)
{
    static const char name[] = "asm sideeffect \"\", \"=r,0,~{memory}\"";
    SymbolId id = module_declare(g->m, name, type_function(g->m, TYPE_VOID, NULL, 0, false));
    module_symbol(g->m, id)->flags = SYMBOL_ASSEMBLY;
    Type t = ONE_OF(g, Type, 8, 16, 32, 64);
    Value x = defined_expression(g, t, 1);
    Type function = type_function(g->m, t, &t, 1, false);
    mix(g, remember(g, build_call(&g->at, function, const_symbol(g->f, id), &x, 1)));
}
