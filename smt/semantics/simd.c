#include "smt/semantics/simd.h"

#include "optimizer/ir/simd.h"
#include "smt/semantics/values.h"

static Lane run_step(SymbolicRun *run, Frame *frame, Value v, const SimdStep *steps, uint32_t index,
                     const Lane *values)
{
    const SimdStep *step = &steps[index];
    if (step->op == OP_CONST)
        return lane_defined(run->t, term_wide(run->t, scalar_bits(step->type), step->bits),
                            NO_TERM);
    if (step->op == OP_ARG)
        return run_value(run, frame, operand(frame->f, v, step->operands[0]))
            .items[step->operands[1]];
    if (step->op == OP_BITCAST)
        return values[step->operands[0]];
    Lane operands[3] = {{0}};
    for (uint32_t i = 0; i < step->count; i++)
        operands[i] = values[step->operands[i]];
    Type from = steps[step->operands[step->op == OP_SELECT]].type;
    return run_operation(run,
                         (Operation){step->op, step->predicate, .operand_type = from, step->type},
                         operands, step->count, NULL);
}

Lanes run_simd(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    SimdSteps recipe = simd_steps(f, v, run->arena);
    Lanes values = lanes_new(run->arena, recipe.steps.count);
    for (uint32_t i = 0; i < values.count; i++)
        values.items[i] = run_step(run, frame, v, recipe.steps.items, i, values.items);
    Lanes result = lanes_new(run->arena, type_lanes(f->module, value_type(f, v)));
    for (uint32_t lane = 0; lane < result.count; lane++)
        result.items[lane] = values.items[recipe.lanes[lane]];
    return result;
}
