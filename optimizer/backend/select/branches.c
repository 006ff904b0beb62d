/* Reshapes branches and returns, IR to IR, for the sake of the machine. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum { MAX_RETURN_COPIES = 8, MAX_SPLITS = 4 };

/* Conditions */

void simplify_branch(Func *f, Value v)
{
    Block b = value_block(f, v);
    Value condition = operand(f, v, 0);
    if (block_succ(f, b, 0) == block_succ(f, b, 1)) {
        block_keep_succ(f, b, 0);
    } else if (value_op(f, condition) == OP_XOR &&
               operand(f, condition, 1) == const_int(f, TYPE_I1, 1)) {
        operand_set(f, v, 0, operand(f, condition, 0));
        block_swap_succs(f, b, 0, 1);
        if (!value_is_used(f, condition))
            inst_delete(f, condition);
    }
}

typedef struct Junction {
    Value first;
    Value second;
    bool needs_both;
} Junction;

static bool read_junction(const Func *f, Value v, Junction *junction)
{
    Op op = value_op(f, v);
    if (op == OP_AND || op == OP_OR) {
        *junction = (Junction){operand(f, v, 0), operand(f, v, 1), op == OP_AND};
        return true;
    }
    for (uint32_t arm = 1; op == OP_SELECT && arm <= 2; arm++) {
        Value settled = operand(f, v, arm);
        if (value_op(f, settled) == OP_CONST && const_unsigned(f, settled) == (arm == 1)) {
            *junction = (Junction){operand(f, v, 0), operand(f, v, 3 - arm), arm == 2};
            return true;
        }
    }
    return false;
}

static bool is_test(const Func *f, Value v)
{
    Junction unused;
    return value_op(f, v) == OP_ICMP || value_op(f, v) == OP_FCMP || read_junction(f, v, &unused);
}

/* Returns the block that tests the second half of the condition, or NO_BLOCK. */
static Block split_condition(Func *f, Block b)
{
    Value branch = block_terminator(f, b), condition = operand(f, branch, 0);
    Junction junction;
    if (!read_junction(f, condition, &junction) || value_block(f, condition) != b ||
        !value_has_one_use(f, condition) ||
        (!is_test(f, junction.first) && !is_test(f, junction.second)))
        return NO_BLOCK;
    Block rest = block_split(f, branch);
    operand_set(f, branch, 0, junction.second);
    inst_delete(f, condition);
    Edge early = succ_edge(f, rest, junction.needs_both);
    Builder builder = builder_at_end(f, b);
    build_branch(&builder, junction.first, junction.needs_both ? rest : early.block,
                 junction.needs_both ? early.block : rest);
    edge_copy_phi_operands(f, b, junction.needs_both, early);
    if (branch_is_rare(f, rest, junction.needs_both))
        branch_set_rare(f, b, junction.needs_both);
    /* Uses are counted only now, since both halves may be one value. */
    if (value_block(f, junction.second) == b && value_has_one_use(f, junction.second) &&
        is_test(f, junction.second))
        inst_move(f, junction.second, rest, branch);
    return rest;
}

void split_conditions(Func *f, Block b)
{
    Block pending[MAX_SPLITS + 1] = {b};
    for (uint32_t done = 0, count = 1; done < count && count <= MAX_SPLITS;) {
        Block rest = split_condition(f, pending[done]);
        if (rest)
            pending[count++] = rest;
        else
            done++;
    }
}

/* Returns */

void copy_return(Func *f, Block b)
{
    Value ret = block_terminator(f, b);
    if (block_first_non_phi(f, b) != ret || pred_count(f, b) < 2 ||
        pred_count(f, b) > MAX_RETURN_COPIES)
        return;
    Value result = operand_count(f, ret) ? operand(f, ret, 0) : NO_VALUE;
    for (uint32_t i = pred_count(f, b); i-- > 0;) {
        Edge edge = pred_edge(f, b, i);
        Op op = value_op(f, block_terminator(f, edge.block));
        if (op == OP_SWITCH)
            continue;
        Value returned = result && value_block(f, result) == b ? operand(f, result, i) : result;
        Builder builder =
            builder_at_end(f, op == OP_JUMP ? edge.block : edge_split(f, edge.block, edge.index));
        block_remove_terminator(f, builder.block);
        build_ret(&builder, returned);
    }
    if (!pred_count(f, b))
        block_delete(f, b);
}
