/* Regroups (x op y) op z inside a loop, for an integer operation that allows it. Two invariant
 * operands come together, so that their part can leave the loop. Failing that, the value that the
 * loop carries is combined last, so that an iteration waits for one operation and not two.
 *
 * The new instructions carry no flags. A narrow sum with nsw or nuw is left alone,
 * since widening an index depends on that flag. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/builder.h"

typedef enum Rank { RANK_INVARIANT, RANK_VARYING, RANK_CARRIED } Rank;

typedef struct Regrouper {
    Func *f;
    const Loops *loops;
    LoopId loop;
} Regrouper;

static Rank rank_of(const Regrouper *r, Value v)
{
    Block home = value_block(r->f, v);
    if (home == NO_BLOCK || !loop_contains(r->loops, r->loop, home))
        return RANK_INVARIANT;
    bool accumulates = value_op(r->f, v) == OP_PHI && home == r->loops->items[r->loop].header &&
                       value_has_one_use(r->f, v);
    return accumulates ? RANK_CARRIED : RANK_VARYING;
}

static bool may_be_index(const Func *f, Value v)
{
    if (value_type(f, v) == TYPE_I64 || !(inst_at(f, v)->flags & (FLAG_NSW | FLAG_NUW)))
        return false;
    EACH_USE (use, f, v) {
        Op op = value_op(f, use_user(f, use));
        if (op == OP_SEXT || op == OP_ZEXT || op == OP_GEP || op == OP_ICMP || op == OP_SHL)
            return true;
    }
    return false;
}

static bool regroup(const Regrouper *r, Value v, uint32_t side)
{
    Func *f = r->f;
    Op op = value_op(f, v);
    Value inner = operand(f, v, side);
    Value z = operand(f, v, 1 - side);
    if (value_op(f, inner) != op || value_block(f, inner) != value_block(f, v) ||
        !value_has_one_use(f, inner))
        return false;
    bool swapped = rank_of(r, operand(f, inner, 0)) < rank_of(r, operand(f, inner, 1));
    Value x = operand(f, inner, swapped);
    Value y = operand(f, inner, !swapped);
    /* A constant stays outermost, where the simplifier and addressing modes expect it. */
    if (rank_of(r, x) <= MAX(rank_of(r, y), rank_of(r, z)) || value_is_constant(f, y) ||
        value_is_constant(f, z) || may_be_index(f, v))
        return false;
    Builder at = builder_before(f, v);
    inst_replace(f, v, build_binary(&at, op, 0, x, build_binary(&at, op, 0, y, z)));
    inst_delete(f, inner);
    return true;
}

bool run_reassociate(PassContext *context)
{
    Func *f = context->f;
    Regrouper r = {f, pass_loops(context), NO_LOOP};
    bool changed = false;
    EACH_BLOCK (b, f) {
        r.loop = r.loops->innermost[b];
        if (r.loop == NO_LOOP)
            continue;
        EACH_INST (v, f, b)
            if (op_has(value_op(f, v), TRAIT_ASSOCIATES))
                changed |= regroup(&r, v, 0) || regroup(&r, v, 1);
    }
    return changed;
}
