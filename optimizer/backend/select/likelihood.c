/* Guesses which way a branch goes, from the strongest sign that applies (after Ball and Larus,
 * "Branch Prediction for Free"). The guesses steer spilling and layout, never correctness. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/ir/cfg.h"

#define COLD 0.0005f
#define UNEXPECTED 0.02f
#define LEAVES_LOOP 0.125f
#define SKIPS_LOOP 0.25f
#define UNUSUAL 0.375f
#define EVEN 0.5f

static float first_if(bool first, float probability)
{
    return first ? probability : 1 - probability;
}

static float condition_probability(const Selector *s, Value condition)
{
    const Func *f = s->f;
    int64_t expected, compared;
    if (value_op(f, condition) == OP_EXPECT &&
        select_immediate(s, operand(f, condition, 1), &expected))
        return first_if(!expected, UNEXPECTED);
    if (value_op(f, condition) == OP_PART &&
        op_shape(value_op(f, operand(f, condition, 0))) == SHAPE_OVERFLOW)
        return UNEXPECTED;
    if (value_op(f, condition) != OP_ICMP && value_op(f, condition) != OP_FCMP)
        return EVEN;
    Value left = operand(f, condition, 0);
    Predicate predicate = inst_at(f, condition)->predicate;
    bool constant = select_immediate(s, operand(f, condition, 1), &compared);
    switch (predicate) {
    case PRED_EQ:
    case PRED_NE:
        if (constant && value_op(f, left) == OP_EXPECT &&
            select_immediate(s, operand(f, left, 1), &expected))
            return first_if((expected == compared) != (predicate == PRED_EQ), UNEXPECTED);
        return value_op(f, left) == OP_AND ? EVEN : first_if(predicate == PRED_EQ, UNUSUAL);
    case PRED_OEQ:
    case PRED_FUNE: return first_if(predicate == PRED_OEQ, UNUSUAL);
    case PRED_UNO:
    case PRED_ORD: return first_if(predicate == PRED_UNO, UNEXPECTED);
    case PRED_SLT:
    case PRED_SGT:
        return constant && compared >= -1 && compared <= 1
                   ? first_if(predicate == PRED_SLT, UNUSUAL)
                   : EVEN;
    default: return EVEN;
    }
}

/* `to` starts a loop inside that of `from`, or is the last step before one or before a table. */
static bool starts_work(const Selector *s, Block from, Block to)
{
    const Func *f = s->f;
    if (value_op(f, block_terminator(f, to)) == OP_SWITCH && pred_count(f, to) == 1)
        return true;
    uint32_t depth = loop_depth(s->loops, from);
    return loop_depth(s->loops, to) > depth || (succ_count(f, to) == 1 && pred_count(f, to) == 1 &&
                                                loop_depth(s->loops, block_succ(f, to, 0)) > depth);
}

float branch_probability(const Selector *s, const bool *cold, Block b)
{
    const Func *f = s->f;
    Block first = block_succ(f, b, 0), second = block_succ(f, b, 1);
    LoopId loop = s->loops->innermost[b];
    bool first_leaves = !loop_contains(s->loops, loop, first);
    if (cold[first] != cold[second])
        return first_if(cold[first], COLD);
    if (branch_is_biased(f, b))
        return first_if(branch_is_rare(f, b, 0), UNEXPECTED);
    if (first_leaves != !loop_contains(s->loops, loop, second))
        return first_if(first_leaves, LEAVES_LOOP);
    float probability = condition_probability(s, operand(f, block_terminator(f, b), 0));
    if (probability > UNEXPECTED && probability < 1 - UNEXPECTED &&
        starts_work(s, b, first) != starts_work(s, b, second))
        return first_if(starts_work(s, b, second), SKIPS_LOOP);
    return probability;
}
