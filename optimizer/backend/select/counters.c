/* Arranges a loop's counter so that it and its next value are not live together, and so can share
 * one register. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum { MAX_SINK_DISTANCE = 64 };

static bool reads(const Func *f, Value user, Value v)
{
    for (uint32_t i = 0; i < operand_count(f, user); i++)
        if (operand(f, user, i) == v)
            return true;
    return false;
}

static bool is_step(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return (op == OP_ADD || op == OP_SUB || op == OP_GEP) && value_is_constant(f, operand(f, v, 1));
}

/* Moves `x + constant` down to its first user, past the last users of x, which may include
 * addresses that get folded into later loads. Then the two are not live together. */
static void sink_step(Func *f, Value step)
{
    Value place = inst_at(f, step)->next, last = block_terminator(f, value_block(f, step));
    for (uint32_t n = 0; place != last && !reads(f, place, step); n++) {
        if (n == MAX_SINK_DISTANCE)
            return;
        place = inst_at(f, place)->next;
    }
    /* Nothing may come between a bundle and its parts or joins. */
    if (value_op(f, place) != OP_JOIN && value_op(f, inst_at(f, place)->prev) != OP_JOIN &&
        (place != last || value_op(f, inst_at(f, place)->prev) != OP_PART))
        inst_move(f, step, value_block(f, step), place);
}

/* After a loop of one block, the counter's last value is found again from its next. */
static void undo_step_on_exit(Func *f, Value phi, Value step)
{
    Block loop = value_block(f, phi);
    if (value_block(f, step) != loop || value_op(f, block_terminator(f, loop)) != OP_BRANCH ||
        (block_succ(f, loop, 0) != loop && block_succ(f, loop, 1) != loop) ||
        !value_is_word_const(f, operand(f, step, 1)))
        return;
    Value undone = NO_VALUE;
    EACH_USE (use, f, phi) {
        if (value_block(f, use_user(f, use)) == loop)
            continue;
        if (!undone) {
            Block exit = edge_split(f, loop, block_succ(f, loop, 0) == loop);
            Builder b = builder_before(f, block_terminator(f, exit));
            Value amount = operand(f, step, 1);
            Value back = const_bits(f, value_type(f, amount), -const_unsigned(f, amount));
            undone = build_copy(&b, f, step, (Value[]){step, back});
        }
        use_set(f, use, undone);
    }
}

void tune_counter(Func *f, Value phi)
{
    for (uint32_t i = 0; i < operand_count(f, phi); i++) {
        Value step = operand(f, phi, i);
        if (!is_step(f, step))
            continue;
        sink_step(f, step);
        if (operand(f, step, 0) == phi)
            undo_step_on_exit(f, phi, step);
    }
}
