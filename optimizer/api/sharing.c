/* What the builder already knows on a path: its dominators, their values and their conditions.
 * The tree has Myers's skew-binary jump pointers, so a long chain of branches stays cheap. */
#include "optimizer/api/builder.h"
#include "optimizer/passes/expression.h"
#include "optimizer/rules/fold.h"

Block builder_new_block(AssayBuilder *b, Block parent, bool dead)
{
    const BuiltBlock *above = built_block(b, parent);
    const BuiltBlock *skipped = built_block(b, above->skip);
    bool doubles =
        above->depth - skipped->depth == skipped->depth - built_block(b, skipped->skip)->depth;
    ARENA_PUSH(&b->arena, &b->blocks,
               (BuiltBlock){.parent = parent,
                            .skip = doubles ? skipped->skip : parent,
                            .depth = above->depth + 1,
                            .dead = dead || above->dead});
    return block_new(b->at.f);
}

static Block ancestor_at(const AssayBuilder *b, Block block, uint32_t depth)
{
    while (built_block(b, block)->depth > depth) {
        const BuiltBlock *at = built_block(b, block);
        block = built_block(b, at->skip)->depth >= depth ? at->skip : at->parent;
    }
    return block;
}

bool builder_dominates(const AssayBuilder *b, Block above, Block below)
{
    return ancestor_at(b, below, built_block(b, above)->depth) == above;
}

Block builder_common_dominator(const AssayBuilder *b, Block x, Block y)
{
    x = ancestor_at(b, x, built_block(b, y)->depth);
    y = ancestor_at(b, y, built_block(b, x)->depth);
    while (x != y) {
        const BuiltBlock *first = built_block(b, x), *second = built_block(b, y);
        bool apart = first->skip != second->skip;
        x = apart ? first->skip : first->parent;
        y = apart ? second->skip : second->parent;
    }
    return x;
}

/* The condition under any assay_not, which flips `*truth`. */
static Value without_negation(const Func *f, Value condition, bool *truth)
{
    while (value_op(f, condition) == OP_XOR && value_is_word_const(f, operand(f, condition, 1))) {
        *truth ^= const_unsigned(f, operand(f, condition, 1));
        condition = operand(f, condition, 0);
    }
    return condition;
}

static uint64_t settled_key(const Func *f, Value condition, bool truth)
{
    condition = without_negation(f, condition, &truth);
    return (uint64_t)condition << 1 | truth;
}

void builder_settle(AssayBuilder *b, Value condition, bool truth, Block block)
{
    idmap_add(&b->settled, settled_key(b->at.f, condition, truth), block);
}

Value builder_settled(AssayBuilder *b, Value condition)
{
    for (int truth = 0; truth < 2; truth++) {
        uint64_t key = settled_key(b->at.f, condition, truth);
        IDMAP_EACH (block, &b->settled, key)
            if (builder_dominates(b, block, b->at.block))
                return const_int(b->at.f, TYPE_I1, truth);
    }
    return condition;
}

static Value find_twin(const AssayBuilder *b, Value v, uint64_t hash)
{
    const Func *f = b->at.f;
    IDMAP_EACH (twin, &b->expressions, hash)
        if (expression_equals(f, twin, v) &&
            builder_dominates(b, value_block(f, twin), b->at.block))
            return twin;
    return NO_VALUE;
}

/* The constant that the compare `v` is because its opposite is settled, or NO_VALUE. */
static Value settled_by_opposite(AssayBuilder *b, Value v, uint64_t hash)
{
    Func *f = b->at.f;
    Predicate predicate = inst_at(f, v)->predicate;
    inst_at(f, v)->predicate = (uint8_t)predicate_inverted(predicate);
    Value opposite = find_twin(b, v, hash);
    inst_at(f, v)->predicate = (uint8_t)predicate;
    Value known = opposite ? builder_settled(b, opposite) : NO_VALUE;
    return known == opposite ? NO_VALUE : const_int(f, TYPE_I1, !const_unsigned(f, known));
}

Value builder_share(AssayBuilder *b, Value v)
{
    Func *f = b->at.f;
    uint64_t hash = expression_hash(f, v);
    Value known = fold_inst(f, v, NULL);
    if (!known && (value_op(f, v) == OP_ICMP || value_op(f, v) == OP_FCMP))
        known = settled_by_opposite(b, v, hash);
    if (!known)
        known = find_twin(b, v, hash);
    if (!known) {
        idmap_add(&b->expressions, hash, v);
        return v;
    }
    inst_delete(f, v);
    return value_type(f, known) == TYPE_I1 ? builder_settled(b, known) : known;
}
