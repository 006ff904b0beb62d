/* A target's vector intrinsics, by the scalar steps of their recipes. */
#include "optimizer/ir/simd.h"
#include "reference-interp/machine/machine.h"

static Scalar selected(Interp *interp, Scalar *x)
{
    if (!x[0].poison && !scalar_is_defined(&x[0]) && !settle_undef(interp, x, 1)) {
        interp->choices.mixed = true;
        return x[1].poison || x[2].poison ? scalar_poison(x[1].type) : scalar_undef(x[1].type);
    }
    return x[0].poison ? scalar_poison(x[1].type) : x[x[0].bits.words[0] ? 1 : 2];
}

static Scalar evaluate_step(Interp *interp, Value v, const SimdStep *step, const Scalar *values)
{
    if (step->op == OP_CONST)
        return scalar_wide(step->type, step->bits);
    if (step->op == OP_ARG) {
        Value x = operand(top_frame(interp)->code->f, v, step->operands[0]);
        return cells_read(lane_cells(interp, x, step->operands[1]), step->type);
    }
    Operation operation = {step->op, .predicate = step->predicate, .result = step->type,
                           .count = step->count};
    for (uint32_t i = 0; i < step->count; i++)
        operation.operands[i] = values[step->operands[i]];
    Scalar results[2] = {operation.operands[0]};
    if (step->op == OP_SELECT)
        return selected(interp, operation.operands);
    if (step->op != OP_BITCAST)
        evaluate_scalars(interp, &operation, results);
    results[0].type = step->type;
    return results[0];
}

void evaluate_simd(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    arena_reset(&interp->scratch);
    SimdSteps recipe = simd_steps(f, v, &interp->scratch);
    Scalar *values = ARENA_ARRAY(&interp->scratch, Scalar, recipe.steps.count);
    for (uint32_t i = 0; i < recipe.steps.count; i++)
        values[i] = evaluate_step(interp, v, &recipe.steps.items[i], values);
    for (uint32_t lane = 0; lane < type_lanes(f->module, value_type(f, v)); lane++)
        cells_write(lane_cells(interp, v, lane), &values[recipe.lanes[lane]]);
    interp->fuel -= recipe.steps.count / 4;
}
