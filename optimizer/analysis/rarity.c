#include "optimizer/analysis/rarity.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"

static bool has_cold_call(const Func *f, Block b)
{
    EACH_INST (v, f, b)
        if (value_op(f, v) == OP_CALL && (call_attr_bits(f, v) & ATTR_COLD))
            return true;
    return false;
}

bool *find_doomed_blocks(const Func *f, const Block *order, uint32_t count, bool with_calls,
                         Arena *arena)
{
    bool *doomed = ARENA_ARRAY(arena, bool, f->blocks.count);
    for (uint32_t i = count; i-- > 0;) {
        Block b = order[i];
        doomed[b] = value_op(f, block_terminator(f, b)) != OP_RET;
        for (uint32_t j = 0; j < succ_count(f, b); j++)
            doomed[b] &= doomed[block_succ(f, b, j)];
        doomed[b] = doomed[b] || (with_calls && has_cold_call(f, b));
    }
    return doomed;
}

bool *find_rare_blocks(const Func *f, const Block *order, uint32_t count, Arena *arena)
{
    const bool *doomed = find_doomed_blocks(f, order, count, false, arena);
    bool *rare = ARENA_ARRAY(arena, bool, f->blocks.count);
    for (uint32_t i = 1; i < count; i++) {
        Block b = order[i];
        bool all_rare = true;
        for (uint32_t p = 0; p < pred_count(f, b) && all_rare; p++) {
            Edge in = pred_edge(f, b, p);
            all_rare = rare[in.block] || branch_is_rare(f, in.block, in.index) ||
                       (doomed[b] && !doomed[in.block]);
        }
        rare[b] = all_rare;
    }
    return rare;
}
