/* Sums are built with their constant last, where an addressing mode can take it. */
#include "optimizer/passes/loop/expand.h"

#include "optimizer/analysis/facts.h"

Expander expander_new(const Scevs *pool, Builder at)
{
    return (Expander){pool, at, {.arena = pool->arena}};
}

bool scev_can_expand(const Scevs *pool, Scev x)
{
    return x != NO_SCEV && !scev_node(pool, x)->may_trap;
}

Value build_offset(Builder *at, Value x, Value offset)
{
    Func *f = at->f;
    if (value_op(f, offset) == OP_CONST && const_is_zero(f, offset))
        return x;
    if (value_type(f, x) == TYPE_PTR)
        return build_gep(at, 0, TYPE_I8, x, offset);
    return value_op(f, x) == OP_CONST && const_is_zero(f, x)
               ? offset
               : build_binary(at, OP_ADD, 0, x, offset);
}

Value build_constant_offset(Builder *at, Value x, uint64_t offset)
{
    return build_offset(at, x, const_bits(at->f, type_of_offsets(value_type(at->f, x)), offset));
}

Value build_both(Builder *at, Value x, Value y)
{
    return x && y ? build_select(at, x, y, const_zero(at->f, value_type(at->f, y))) : x ? x : y;
}

/* sum + atom * factor */
static Value add_multiple(Builder *at, Value sum, Value atom, uint64_t factor)
{
    Func *f = at->f;
    Type t = value_type(f, atom);
    if (value_type(f, sum) == TYPE_PTR && is_power_of_two(factor) && factor <= sizeof(uint64_t))
        return build_gep(at, 0, type_int((uint32_t)factor * 8), sum, atom);
    if (value_type(f, sum) != TYPE_PTR && factor == low_mask(t) && t != TYPE_I1)
        return build_binary(at, OP_SUB, 0, sum, atom);
    if (factor != 1)
        atom = is_power_of_two(factor)
                   ? build_binary(at, OP_SHL, 0, atom, const_bits(f, t, floor_log2(factor)))
                   : build_binary(at, OP_MUL, 0, atom, const_bits(f, t, factor));
    return build_offset(at, sum, atom);
}

static Value expand_sum(Expander *expander, Scev x, Freezing freezing)
{
    const ScevNode *node = scev_node(expander->pool, x);
    Scev base = node->type == TYPE_PTR ? scev_base(expander->pool, x) : NO_SCEV;
    Value sum = base ? expand(expander, base, freezing) : const_zero(expander->at.f, node->type);
    for (int negative = 0; negative <= 1; negative++)
        for (uint32_t i = 0; i < node->addend_count; i++) {
            Addend addend = node->addends[i];
            if (addend.atom != base &&
                (sign_extend(addend.factor, scalar_bits(node->type)) < 0) == negative)
                sum = add_multiple(&expander->at, sum, expand(expander, addend.atom, freezing),
                                   addend.factor);
        }
    return build_constant_offset(&expander->at, sum, node->constant);
}

static Value expand_operation(Expander *expander, const ScevNode *node, Freezing freezing)
{
    Value operands[COUNT_OF(node->operands)] = {0};
    uint32_t count = 0;
    for (; count < COUNT_OF(operands) && node->operands[count]; count++)
        operands[count] = expand(expander, node->operands[count], freezing);
    if (node->op == OP_ICMP)
        return build_compare(&expander->at, node->predicate, operands[0], operands[1]);
    Value v = build(&expander->at, node->op, node->type, operands, count);
    bool may_poison =
        op_has(node->op, TRAIT_MAY_POISON) && !value_is_well_defined(expander->at.f, v);
    return may_poison && freezing == FREEZE_POISON ? build_unary(&expander->at, OP_FREEZE, 0, v)
                                                   : v;
}

static Value expand_atom(Builder *at, Value v, Freezing freezing)
{
    bool as_is =
        freezing == FREEZE_NOTHING || (freezing == FREEZE_UNDEF ? value_is_never_undef(at->f, v)
                                                                : value_is_well_defined(at->f, v));
    return as_is ? v : build_unary(at, OP_FREEZE, 0, v);
}

Value expand(Expander *expander, Scev x, Freezing freezing)
{
    uint64_t key = x | (uint64_t)freezing << 32;
    Value v = idmap_get(&expander->made, key);
    if (v)
        return v;
    const ScevNode *node = scev_node(expander->pool, x);
    switch (node->kind) {
    case SCEV_SUM: v = expand_sum(expander, x, freezing); break;
    case SCEV_VALUE: v = expand_atom(&expander->at, node->value, freezing); break;
    case SCEV_OPERATION: v = expand_operation(expander, node, freezing); break;
    }
    idmap_put(&expander->made, key, v);
    return v;
}
