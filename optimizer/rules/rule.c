/* What every reader of a rule must agree on: its type sets, flags, casts and literals. */
#include "optimizer/rules/rule.h"

Type type_set_next(TypeSet set, Type t)
{
    while (++t <= TYPE_PTR)
        if (type_set_of(t).rest != TYPES_OTHER && type_set_has(set, t))
            return t;
    return TYPE_VOID;
}

Type type_set_only(TypeSet set)
{
    if (set.widths)
        return !set.rest && is_power_of_two(set.widths) ? type_int(floor_log2(set.widths) + 1)
                                                        : TYPE_VOID;
    switch (set.rest) {
    case TYPES_I128: return TYPE_I128;
    case TYPES_FLOAT: return TYPE_FLOAT;
    case TYPES_DOUBLE: return TYPE_DOUBLE;
    case TYPES_PTR: return TYPE_PTR;
    default: return TYPE_VOID;
    }
}

Flags rule_flag(Op op, uint32_t index)
{
    Flags flags = op_table[op].flags & FLAG_POISONING;
    while (index--)
        flags &= flags - 1;
    return flags & -flags;
}

const char *rule_flag_text(Flags flag)
{
    return flag == FLAG_EDGE_POISON ? "poison" : flag_text(flag);
}

bool rule_casts_fit(const Rule *rule, const Type *types)
{
    for (NodeId id = 1; id < rule->node_count; id++) {
        const RuleNode *node = &rule->nodes[id];
        if (node->count != 1)
            continue;
        uint32_t to = scalar_bits(types[node->type]);
        uint32_t from = scalar_bits(types[rule->nodes[node->operands[0]].type]);
        bool widens = node->op == OP_ZEXT || node->op == OP_SEXT;
        if ((widens && from >= to) || (node->op == OP_TRUNC && from <= to) ||
            (node->op == OP_BITCAST && from != to))
            return false;
    }
    return true;
}

Uint128 rule_literal(const RuleNode *node, Type type, Type measured)
{
    Uint128 mask = arith_mask(scalar_bits(type));
    switch (node->kind) {
    case NODE_MIN: return mask - (mask >> 1);
    case NODE_MAX: return mask >> 1;
    case NODE_WIDTH: return (Uint128)(scalar_bits(measured) + node->number) & mask;
    default:
        if (type_is_float(type))
            return format_convert(float_format(type), float_format(TYPE_DOUBLE),
                                  (uint64_t)node->number);
        return (Uint128)node->number & mask;
    }
}
