#include "optimizer/passes/edit.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"

enum { MAX_DELETED_AT_ONCE = 16 };

uint32_t succ_taken_for(const Func *f, Value terminator, Value constant)
{
    if (value_op(f, terminator) == OP_BRANCH)
        return const_unsigned(f, constant) ? 0 : 1;
    for (uint32_t i = 1; i < operand_count(f, terminator); i++)
        if (operand(f, terminator, i) == constant)
            return i;
    return 0;
}

bool fold_constant_branch(Func *f, Block b)
{
    Value terminator = block_terminator(f, b);
    if (succ_count(f, b) < 2 || value_op(f, operand(f, terminator, 0)) != OP_CONST)
        return false;
    block_keep_succ(f, b, succ_taken_for(f, terminator, operand(f, terminator, 0)));
    return true;
}

bool *find_cycle_entries(const Func *f, IdList order, Arena *arena)
{
    bool *entries = ARENA_ARRAY(arena, bool, f->blocks.count);
    bool *passed = ARENA_ARRAY(arena, bool, f->blocks.count);
    for (uint32_t i = 0; i < order.count; i++) {
        Block b = order.items[i];
        passed[b] = true;
        for (uint32_t j = 0; j < succ_count(f, b); j++)
            entries[block_succ(f, b, j)] |= passed[block_succ(f, b, j)];
    }
    return entries;
}

void delete_if_unused(Func *f, Value v)
{
    Value queue[MAX_DELETED_AT_ONCE] = {v};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        v = queue[next];
        if (!value_is_inst(f, v) || value_is_used(f, v) || inst_has_effects(f, v))
            continue;
        for (uint32_t i = 0; i < operand_count(f, v) && count < MAX_DELETED_AT_ONCE; i++)
            queue[count++] = operand(f, v, i);
        inst_delete(f, v);
    }
}
