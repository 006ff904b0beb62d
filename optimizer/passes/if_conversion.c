/* Replaces a branch around a few cheap instructions by selects.
 *
 * Both arms then always run, so they must be safe to speculate. Their flags can stay: a select
 * does not pass on the poison of the side that it does not choose. A store that ends both arms
 * is first merged into one. Merges are visited in reverse postorder, so inner conditions go first
 * and a nest can collapse in one run. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum {
    MAX_COST = 6, /* of both arms and the selects */
    MAX_ARM_LENGTH = 12,
    MIDDLE_COST = 2,
    SLOW_COST = 8,
};

/* A branch whose two ways meet again at once. An arm is NO_BLOCK where the edge is direct. */
typedef struct Diamond {
    Block head;
    Block arms[2];
    Block join;
    uint32_t inputs[2]; /* the operands that the join's phis take */
} Diamond;

static bool is_arm(const Func *f, Block b)
{
    return pred_count(f, b) == 1 && value_op(f, block_terminator(f, b)) == OP_JUMP &&
           value_op(f, block_at(f, b)->first) != OP_PHI;
}

static bool match_diamond(const Func *f, Block join, uint32_t pred, Diamond *d)
{
    Block arm = block_pred(f, join, pred);
    if (!is_arm(f, arm))
        return false;
    *d = (Diamond){.head = block_pred(f, arm, 0), .join = join};
    if (value_op(f, block_terminator(f, d->head)) != OP_BRANCH)
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        Edge edge = succ_edge(f, d->head, side);
        if (edge.block != join && is_arm(f, edge.block)) {
            d->arms[side] = edge.block;
            edge = succ_edge(f, edge.block, 0);
        }
        if (edge.block != join)
            return false;
        d->inputs[side] = edge.index;
    }
    return true;
}

static uint32_t cost_of(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_BITCAST:
    case OP_FREEZE:
    case OP_PTRTOINT:
    case OP_INTTOPTR: return 0;
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FNEG:
    case OP_FABS:
    case OP_MUL:
    case OP_LOAD: return MIDDLE_COST;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return SLOW_COST;
    default: {
        Shape shape = op_shape(value_op(f, v));
        bool computes_float = shape == SHAPE_FLOAT_UNARY || shape == SHAPE_FLOAT_BINARY ||
                              shape == SHAPE_FLOAT_TERNARY || shape == SHAPE_FLOAT_SCALE ||
                              shape == SHAPE_FLOAT_SPLIT;
        return computes_float ? SLOW_COST : 1;
    }
    }
}

/* The last instruction of an arm, if it is a plain store. */
static Value closing_store(const Func *f, Block arm)
{
    Value v = arm != NO_BLOCK ? inst_at(f, block_terminator(f, arm))->prev : NO_VALUE;
    return value_op(f, v) == OP_STORE && inst_is_simple(f, v) ? v : NO_VALUE;
}

static bool have_twin_stores(const Func *f, const Diamond *d)
{
    Value first = closing_store(f, d->arms[0]);
    Value second = closing_store(f, d->arms[1]);
    return first != NO_VALUE && second != NO_VALUE &&
           operand(f, first, 0) == operand(f, second, 0) &&
           value_type(f, operand(f, first, 1)) == value_type(f, operand(f, second, 1));
}

static bool add_arm_cost(Alias *alias, Block arm, bool skip_store, uint32_t *cost)
{
    const Func *f = alias_func(alias);
    if (arm == NO_BLOCK)
        return true;
    Value end = skip_store ? closing_store(f, arm) : block_terminator(f, arm);
    uint32_t length = 0;
    for (Value v = block_at(f, arm)->first; v != end; v = inst_at(f, v)->next) {
        if (++length > MAX_ARM_LENGTH || !alias_can_speculate(alias, v))
            return false;
        *cost += cost_of(f, v);
    }
    return true;
}

static uint32_t select_cost(const Func *f, Value x, Value y)
{
    Type type = value_type(f, x);
    if (x == y)
        return 0;
    return type_is_aggregate(f->module, type) ? SLOW_COST : type_is_float(type) ? MIDDLE_COST : 1;
}

static bool should_convert(PassContext *context, Alias *alias, const Diamond *d, bool stores)
{
    const Func *f = context->f;
    uint32_t cost = stores;
    if (!add_arm_cost(alias, d->arms[0], stores, &cost) ||
        !add_arm_cost(alias, d->arms[1], stores, &cost))
        return false;
    EACH_PHI (phi, f, d->join)
        cost += select_cost(f, operand(f, phi, d->inputs[0]), operand(f, phi, d->inputs[1]));
    return pass_heuristic(context, cost <= MAX_COST && !branch_is_biased(f, d->head));
}

static void hoist_arm(Func *f, Block arm, Value branch)
{
    EACH_INST (v, f, arm) {
        if (v == block_terminator(f, arm) || value_op(f, v) == OP_STORE)
            break;
        inst_move(f, v, value_block(f, branch), branch);
        inst_make_speculative(f, v);
    }
}

static Value choose(Builder *at, Value condition, Value if_true, Value if_false)
{
    return if_true == if_false ? if_true : build_select(at, condition, if_true, if_false);
}

static void convert(Func *f, const Diamond *d, bool stores)
{
    Value branch = block_terminator(f, d->head);
    Value condition = operand(f, branch, 0);
    for (uint32_t side = 0; side < 2; side++)
        if (d->arms[side] != NO_BLOCK)
            hoist_arm(f, d->arms[side], branch);
    Builder at = builder_before(f, branch);
    if (stores) {
        Value first = closing_store(f, d->arms[0]);
        Value second = closing_store(f, d->arms[1]);
        build_store(&at, operand(f, first, 0),
                    choose(&at, condition, operand(f, first, 1), operand(f, second, 1)),
                    MIN(inst_align(f, first), inst_align(f, second)));
        inst_delete(f, first);
    }
    EACH_PHI (phi, f, d->join)
        operand_set(
            f, phi, d->inputs[0],
            choose(&at, condition, operand(f, phi, d->inputs[0]), operand(f, phi, d->inputs[1])));
    block_keep_succ(f, d->head, 0);
    if (d->arms[1] != NO_BLOCK)
        block_delete(f, d->arms[1]);
    if (d->arms[0] != NO_BLOCK)
        block_merge_succ(f, d->head);
}

static bool convert_into(PassContext *context, Alias *alias, Block join)
{
    Func *f = context->f;
    bool changed = false;
    for (uint32_t pred = 0; pred < pred_count(f, join);) {
        Diamond d;
        if (!match_diamond(f, join, pred, &d) ||
            !should_convert(context, alias, &d, have_twin_stores(f, &d))) {
            pred++;
            continue;
        }
        convert(f, &d, have_twin_stores(f, &d));
        changed = true;
        /* The head may now be an arm itself. */
        pred = MIN(pred, succ_edge(f, d.head, 0).index);
    }
    if (changed && pred_count(f, join) == 1)
        block_merge_succ(f, block_pred(f, join, 0));
    return changed;
}

/* The value that the branch of `b` compares with a constant, by order and not for equality. */
static Value bounded_value(const Func *f, Block b)
{
    Value branch = block_terminator(f, b);
    Value test = value_op(f, branch) == OP_BRANCH ? operand(f, branch, 0) : NO_VALUE;
    bool bounds = value_op(f, test) == OP_ICMP &&
                  !predicate_is_equality(inst_at(f, test)->predicate) &&
                  value_is_word_const(f, operand(f, test, 1));
    return bounds ? operand(f, test, 0) : NO_VALUE;
}

static bool bring_same_values(const Func *f, Edge first, Edge second)
{
    EACH_PHI (phi, f, first.block)
        if (operand(f, phi, first.index) != operand(f, phi, second.index))
            return false;
    return true;
}

/* `low <= x && x <= high` arrives as two branches with a target in common. As one condition the
 * simplifier makes it a single comparison. `b` holds the second test and nothing else. */
static bool join_range_tests(Func *f, Block b)
{
    Value x = pred_count(f, b) == 1 ? bounded_value(f, b) : NO_VALUE;
    if (x == NO_VALUE)
        return false;
    Edge in = pred_edge(f, b, 0);
    Value branch = block_terminator(f, b);
    Value test = operand(f, branch, 0);
    Edge shared = succ_edge(f, in.block, in.index == 0 && succ_count(f, in.block) > 1);
    uint32_t side = block_succ(f, b, 1) == shared.block;
    if (bounded_value(f, in.block) != x || block_at(f, b)->first != test ||
        inst_at(f, test)->next != branch || block_succ(f, b, side) != shared.block ||
        !bring_same_values(f, shared, succ_edge(f, b, side)) ||
        ((inst_at(f, branch)->flags | inst_at(f, block_terminator(f, in.block))->flags) &
         FLAG_MUST_PROGRESS))
        return false;
    Builder at = builder_before(f, branch);
    Value first = operand(f, block_terminator(f, in.block), 0);
    Value settled = const_bits(f, TYPE_I1, side == 0);
    operand_set(f, branch, 0,
                build_select(&at, first, in.index ? settled : test, in.index ? test : settled));
    block_keep_succ(f, in.block, in.index);
    block_merge_succ(f, in.block);
    return true;
}

bool run_if_conversion(PassContext *context)
{
    Func *f = context->f;
    Alias *alias = pass_alias(context);
    IdList order = pass_dominators(context)->order;
    bool changed = false;
    for (uint32_t i = 0; i < order.count; i++) {
        Block b = order.items[i];
        changed |= pred_count(f, b) > 1 ? convert_into(context, alias, b) : join_range_tests(f, b);
    }
    return changed;
}
