/* Removes what nothing observable depends on.
 *
 * Marking from the instructions that have effects finds dead values, cycles of phis included.
 * A sweep against the flow of control then removes each branch whose arms have become empty and
 * meet again; that can free its condition and empty the arm around it in turn. Loops are kept,
 * since they may not end. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/cfg.h"

static bool *mark_live(const Func *f, Arena *arena)
{
    bool *live = ARENA_ARRAY(arena, bool, f->insts.count);
    IdList pending = {0};
    EACH_BLOCK (b, f) {
        EACH_INST (root, f, b) {
            if (live[root] || !inst_has_effects(f, root))
                continue;
            live[root] = true;
            ARENA_PUSH(arena, &pending, root);
            while (pending.count) {
                Value v = VEC_POP(&pending);
                for (uint32_t i = 0; i < operand_count(f, v); i++) {
                    Value used = operand(f, v, i);
                    if (!live[used] && value_is_inst(f, used))
                        ARENA_PUSH(arena, &pending, used);
                    live[used] = true;
                }
            }
        }
    }
    return live;
}

static bool remove_dead_values(Func *f, Arena *arena)
{
    const bool *live = mark_live(f, arena);
    bool changed = false;
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            if (!live[v]) {
                inst_delete(f, v);
                changed = true;
            }
        }
    }
    return changed;
}

/* `through` holds, for an empty block, the first one after it that is not. */
static Block destination(const Func *f, const Block *through, Block b, uint32_t succ)
{
    Block next = block_succ(f, b, succ);
    return through[next] != NO_BLOCK ? through[next] : next;
}

static bool arms_agree(const Func *f, const Block *through, Block b)
{
    Block first = destination(f, through, b, 0);
    for (uint32_t i = 1; i < succ_count(f, b); i++) {
        if (destination(f, through, b, i) != first)
            return false;
    }
    return value_op(f, block_at(f, first)->first) != OP_PHI;
}

static void remove_unused(Func *f, Block b)
{
    EACH_INST_BACKWARD (v, f, b)
        if (!value_is_used(f, v) && !inst_has_effects(f, v))
            inst_delete(f, v);
}

static bool remove_dead_branches(PassContext *context)
{
    Func *f = context->f;
    const Dominators *dom = pass_dominators(context);
    Block *through = ARENA_ARRAY(context->scratch, Block, f->blocks.count);
    bool changed = false;
    for (uint32_t i = dom->order.count; i-- > 0;) {
        Block b = dom->order.items[i];
        if (succ_count(f, b) > 1 && arms_agree(f, through, b)) {
            block_keep_succ(f, b, 0);
            changed = true;
        }
        if (changed)
            remove_unused(f, b);
        if (value_op(f, block_at(f, b)->first) == OP_JUMP)
            through[b] = destination(f, through, b, 0);
    }
    return changed;
}

bool run_dce(PassContext *context)
{
    bool changed = remove_dead_values(context->f, context->scratch);
    return remove_dead_branches(context) || changed;
}
