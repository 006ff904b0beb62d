/* What widening and strength reduction both ask about a loop's counters. */
#ifndef ASSAY_PASSES_LOOP_COUNTERS_H
#define ASSAY_PASSES_LOOP_COUNTERS_H

#include "optimizer/passes/loop/form.h"

enum { MAX_COUNTER_DISTANCE = 8 };

/* A header phi that the linear value `v` is computed from, or NO_VALUE. Whenever that phi is
 * poison `v` is too, so `v` may be computed from it in another way. */
static inline Value counter_behind(LoopPass *pass, const LoopShape *shape, Value v)
{
    const Func *f = pass->f;
    for (uint32_t steps = 0; steps < MAX_COUNTER_DISTANCE && v; steps++) {
        Op op = value_op(f, v);
        if (op == OP_PHI || op == OP_SELECT)
            return op == OP_PHI && value_block(f, v) == shape->header ? v : NO_VALUE;
        Value varying = NO_VALUE;
        for (uint32_t i = operand_count(f, v); i-- > 0;)
            if (loop_defines(pass, shape->id, operand(f, v, i))) {
                const Induction *x = induction_of(pass->inductions, shape->id, operand(f, v, i));
                varying = x && x->kind == INDUCTION_LINEAR ? operand(f, v, i) : varying;
            }
        v = varying;
    }
    return NO_VALUE;
}

static inline bool is_linear_with_constant_step(const LoopPass *pass, const Induction *x,
                                                int64_t *step)
{
    return x && x->kind == INDUCTION_LINEAR && scev_is_constant(pass->pool, x->step, step);
}

#endif
