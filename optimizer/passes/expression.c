#include "optimizer/passes/expression.h"

static bool may_swap(Op op)
{
    return op_has(op, TRAIT_COMMUTES) || op == OP_ICMP || op == OP_FCMP;
}

uint64_t expression_hash(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    uint64_t hash = hash_mix(inst->op, (uint64_t)inst->type << 32 | inst->aux);
    if (may_swap(inst->op)) {
        Value x = operand(f, v, 0);
        Value y = operand(f, v, 1);
        return hash_mix(hash, (uint64_t)MIN(x, y) << 32 | MAX(x, y));
    }
    for (uint32_t i = 0; i < inst->operand_count; i++)
        hash = hash_mix(hash, operand(f, v, i));
    return hash;
}

static bool same_apart_from_predicate(const Inst *a, const Inst *b)
{
    return a->op == b->op && a->type == b->type && a->aux == b->aux &&
           a->operand_count == b->operand_count && !((a->flags ^ b->flags) & FLAG_VOLATILE) &&
           (a->op != OP_CALL || a->attrs == b->attrs);
}

bool expression_equals(const Func *f, Value a, Value b)
{
    const Inst *first = inst_at(f, a);
    const Inst *second = inst_at(f, b);
    if (!same_apart_from_predicate(first, second))
        return false;
    if (may_swap(first->op) && operand(f, a, 0) == operand(f, b, 1) &&
        operand(f, a, 1) == operand(f, b, 0) &&
        (op_has(first->op, TRAIT_COMMUTES) ||
         first->predicate == predicate_swapped(second->predicate)))
        return true;
    for (uint32_t i = 0; i < first->operand_count; i++)
        if (operand(f, a, i) != operand(f, b, i))
            return false;
    return first->predicate == second->predicate;
}

void expression_absorb(Func *f, Value kept, Value twin)
{
    Inst *inst = inst_at(f, kept);
    const Inst *other = inst_at(f, twin);
    inst->flags &= other->flags;
    inst->align_log2 = MIN(inst->align_log2, other->align_log2);
    if (inst->attrs != other->attrs)
        inst->attrs = NO_ATTRS;
}
