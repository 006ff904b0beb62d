/* Moves a computation down to the branch that needs it, so that other paths skip it. It never
 * moves into a loop, and moves out of one if only the exit uses it. Users go first, so a whole
 * expression follows its root. */
#include "optimizer/passes/pass.h"

enum { MAX_USES = 8, MAX_CLIMB = 16 };

typedef struct Sinker {
    Func *f;
    const Dominators *dom;
    const Loops *loops;
} Sinker;

/* A block near the uses that dominates them all; the value's own if none is found. */
static Block above_uses(const Sinker *s, Value v)
{
    const Func *f = s->f;
    Block common = NO_BLOCK;
    uint32_t uses = 0;
    uint32_t climbed = 0;
    EACH_USE (use, f, v) {
        Block needed = use_block(f, use);
        if (needed == value_block(f, v) || ++uses > MAX_USES)
            return value_block(f, v);
        if (common == NO_BLOCK)
            common = needed;
        for (; !dom_dominates(s->dom, common, needed); common = s->dom->parent[common])
            if (++climbed > MAX_CLIMB)
                return value_block(f, v);
    }
    return common != NO_BLOCK ? common : value_block(f, v);
}

static bool is_conditional(const Func *f, Block b)
{
    return pred_count(f, b) == 1 && succ_count(f, block_pred(f, b, 0)) > 1;
}

/* The highest block on the way down that runs less often than the home. Going further would
 * keep the operands alive for longer. */
static Block destination(const Sinker *s, Value v)
{
    Block home = value_block(s->f, v);
    Block best = NO_BLOCK;
    Block b = above_uses(s, v);
    for (uint32_t climbed = 0; b != home; b = s->dom->parent[b]) {
        if (++climbed > MAX_CLIMB)
            return NO_BLOCK;
        if (is_conditional(s->f, b) && loop_contains(s->loops, s->loops->innermost[b], home))
            best = b;
    }
    return best;
}

static bool sink_from(const Sinker *s, Block home)
{
    Func *f = s->f;
    bool changed = false;
    bool written = false;
    EACH_INST_BACKWARD (v, f, home) {
        Traits traits = inst_traits(f, v);
        written |= (traits & TRAIT_WRITES) != 0;
        if (value_op(f, v) == OP_PHI)
            break;
        if (traits & (TRAIT_WRITES | TRAIT_MAY_LEAVE | TRAIT_PINNED | TRAIT_TERMINATES))
            continue;
        Block to = destination(s, v);
        if (to == NO_BLOCK ||
            (inst_depends_on_memory(f, v) && (written || block_pred(f, to, 0) != home)))
            continue;
        inst_move(f, v, to, block_first_non_phi(f, to));
        changed = true;
    }
    return changed;
}

bool run_sink(PassContext *context)
{
    Sinker s = {context->f, pass_dominators(context), pass_loops(context)};
    bool changed = false;
    for (uint32_t i = s.dom->order.count; i-- > 0;)
        if (s.dom->first_child[s.dom->order.items[i]] != NO_BLOCK)
            changed |= sink_from(&s, s.dom->order.items[i]);
    return changed;
}
