/* A back end inverts branches and turns switches into searches, and so changes the reverse
 * postorder. It stays the same if each branch is followed by what it tests: equal before unequal,
 * and less before greater. */
#include "smt/validation/lockstep/alignment.h"

typedef struct RankedBlock {
    int64_t rank;
    Block block;
} RankedBlock;

typedef VEC(RankedBlock) RankedBlocks;

static bool compare_comes_first(const Func *f, const Fingerprint *prints, Value test)
{
    Predicate predicate = predicate_as_unsigned((Predicate)inst_at(f, test)->predicate);
    Value x = operand(f, test, 0), y = operand(f, test, 1);
    if (!value_is_constant(f, y) && (value_is_constant(f, x) || prints[x].fine > prints[y].fine))
        predicate = predicate_swapped(predicate);
    return predicate == PRED_EQ || predicate == PRED_ULT || predicate == PRED_ULE;
}

static bool is_sign_bit(const Func *f, Value shift)
{
    return value_op(f, shift) == OP_LSHR && value_is_word_const(f, operand(f, shift, 1)) &&
           const_unsigned(f, operand(f, shift, 1)) + 1 == scalar_bits(value_type(f, shift));
}

static bool true_comes_first(const Func *f, const Fingerprint *prints, Value test)
{
    bool is_inverted = false;
    for (; value_op(f, test) == OP_XOR && value_op(f, operand(f, test, 1)) == OP_CONST;
         test = operand(f, test, 0))
        is_inverted ^= !const_is_zero(f, operand(f, test, 1));
    if (value_op(f, test) == OP_ICMP)
        return compare_comes_first(f, prints, test) != is_inverted;
    return (value_op(f, test) == OP_TRUNC && is_sign_bit(f, operand(f, test, 0))) != is_inverted;
}

static int64_t rank_of_edge(const Func *f, const Fingerprint *prints, Value branch, uint32_t edge)
{
    if (value_op(f, branch) == OP_BRANCH)
        return edge ^ !true_comes_first(f, prints, operand(f, branch, 0));
    return value_op(f, branch) == OP_SWITCH && edge &&
                   value_is_word_const(f, operand(f, branch, edge))
               ? const_signed(f, operand(f, branch, edge))
               : INT64_MAX;
}

static int compare_ranks(const void *a, const void *b)
{
    const RankedBlock *x = a, *y = b;
    return (x->rank > y->rank) - (x->rank < y->rank);
}

static RankedBlocks ranked_successors(const Func *f, const Fingerprint *prints, Block b,
                                      Arena *arena)
{
    RankedBlocks list = {0};
    for (uint32_t i = 0; i < succ_count(f, b); i++)
        ARENA_PUSH(
            arena, &list,
            (RankedBlock){rank_of_edge(f, prints, block_terminator(f, b), i), block_succ(f, b, i)});
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_ranks);
    return list;
}

IdList blocks_in_test_order(const Body *body, const Fingerprint *prints)
{
    const Func *f = body->f;
    uint32_t count = body->dom->order.count, unfilled = count;
    Block *order = ARENA_ARRAY(body->arena, Block, count);
    RankedBlocks *unwalked = ARENA_ARRAY(body->arena, RankedBlocks, f->blocks.count);
    bool *is_seen = ARENA_ARRAY(body->arena, bool, f->blocks.count);
    IdList path = {0};
    for (Block next = ENTRY_BLOCK; next || path.count;) {
        if (next && !is_seen[next]) {
            is_seen[next] = true;
            unwalked[next] = ranked_successors(f, prints, next, body->arena);
            ARENA_PUSH(body->arena, &path, next);
        }
        RankedBlocks *left = &unwalked[VEC_LAST(&path)];
        next = left->count ? VEC_POP(left).block : NO_BLOCK;
        if (!next)
            order[--unfilled] = VEC_POP(&path);
    }
    return (IdList){order, count, count};
}
