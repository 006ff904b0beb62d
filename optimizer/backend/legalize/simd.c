/* A vector intrinsic becomes the plain vector operation that means the same, or else its target's
 * instruction, or else the scalar steps of its recipe. */
#include "optimizer/ir/simd.h"
#include "optimizer/backend/legalize/lowering.h"

static Value as_reduction(Legalizer *z, const SimdIntrinsic *simd, Type t, Value x)
{
    bool is_signed = simd->traits & SIMD_SIGNED;
    if (simd->traits & SIMD_DOUBLES)
        x = resize(z, integers_like(z, type_of(z, x), 2 * lane_bits(z, type_of(z, x))), x,
                   is_signed);
    Type lane = type_scalar(z->m, type_of(z, x));
    return resize(z, t, legal_emit(z, (FoldOperation){simd->op, lane}, &x, 1), is_signed);
}

/* NO_VALUE if there is none. */
static Value as_plain_operation(Legalizer *z, Value v)
{
    const SimdIntrinsic *simd = inst_simd(z->f, v);
    Type t = type_of(z, v);
    Value operands[] = {operand(z->f, v, 0), operand_if_any(z->f, v, 1)};
    if (simd->recipe == RECIPE_LANEWISE && !simd->encoding)
        return legal_emit(z, (FoldOperation){simd->op, t}, operands, operand_count(z->f, v));
    if (simd->recipe == RECIPE_ACROSS && type_is_int(t))
        return as_reduction(z, simd, t, operands[0]);
    if (simd->recipe == RECIPE_SHIFT && value_is_word_const(z->f, operands[1]) &&
        const_unsigned(z->f, operands[1]) < lane_bits(z, t))
        return binary_with(z, simd->op, operands[0], const_signed(z->f, operands[1]));
    return NO_VALUE;
}

static bool is_in_registers(const Legalizer *z, Type t)
{
    return legal_form(z->m, t) == FORM_LEGAL || legal_form(z->m, t) == FORM_REGISTERS;
}

/* A vector of 64 bits is the low half of its one piece. */
static Value as_instruction(Legalizer *z, Value v)
{
    const SimdIntrinsic *simd = inst_simd(z->f, v);
    Type t = type_of(z, v), first = type_of(z, operand(z->f, v, 0));
    if (simd->architecture != z->target->architecture || !simd->encoding || !is_in_registers(z, t))
        return NO_VALUE;
    Value operands[3];
    for (uint32_t i = 0; i < operand_count(z->f, v); i++)
        operands[i] = legal_piece(z, operand(z->f, v, i), 0);
    bool in_half = type_bits(z->m, first) < VECTOR_BITS ||
                   (type_is_vector(z->m, t) && type_bits(z->m, t) < VECTOR_BITS);
    FoldOperation operation = {OP_SIMD, legal_piece_type(z->m, t, 0),
                               .aux = inst_at(z->f, v)->aux | (in_half ? SIMD_IN_HALF : 0U)};
    Value result = legal_emit_final(z, operation, operands, operand_count(z->f, v));
    return legal_join(z, t, &result);
}

static Value emit_step(Legalizer *z, Value v, const SimdStep *step, const Value *values)
{
    if (step->op == OP_CONST)
        return const_wide(z->f, step->type, step->bits);
    if (step->op == OP_ARG) {
        Value x = operand(z->f, v, step->operands[0]);
        return type_is_scalar(type_of(z, x)) ? x : legal_lane(z, x, step->operands[1]);
    }
    Value operands[3];
    for (uint32_t i = 0; i < step->count; i++)
        operands[i] = values[step->operands[i]];
    return legal_emit(z, (FoldOperation){step->op, step->type, .predicate = step->predicate},
                      operands, step->count);
}

static Value by_recipe(Legalizer *z, Value v)
{
    SimdSteps recipe = simd_steps(z->f, v, &z->arena);
    Value *values = new_values(z, recipe.steps.count), lanes[MAX_SIMD_LANES] = {0};
    for (uint32_t i = 0; i < recipe.steps.count; i++)
        values[i] = emit_step(z, v, &recipe.steps.items[i], values);
    Type t = type_of(z, v);
    for (uint32_t i = 0; i < type_lanes(z->m, t); i++)
        lanes[i] = values[recipe.lanes[i]];
    return type_is_scalar(t) ? lanes[0] : legal_from_lanes(z, t, lanes);
}

Value legal_lower_simd(Legalizer *z, Value v)
{
    Value result = as_plain_operation(z, v);
    result = result ? result : as_instruction(z, v);
    return result ? result : by_recipe(z, v);
}
