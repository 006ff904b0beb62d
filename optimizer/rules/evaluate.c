/* Evaluates a rule's constants and conditions for one match. Constants are computed exactly. An
 * expression over other values is computed on their facts, and holds only if those decide it. */
#include "optimizer/rules/match.h"

static bool compute(const Match *m, const RuleNode *node, Uint128 *bits)
{
    Uint128 in[3] = {0};
    for (uint32_t i = 0; i < node->count; i++)
        if (!evaluate_constant(m, node->operands[i], &in[i]))
            return false;
    uint32_t width = scalar_bits(m->types[node->type]);
    uint32_t from = scalar_bits(match_type(m, node->operands[0]));
    switch (node->op) {
    case OP_ICMP:
        *bits = arith_compare((Predicate)node->predicate, from, in[0], in[1]);
        return !(node->flags & FLAG_SAMESIGN) || (in[0] ^ in[1]) >> (from - 1) == 0;
    case OP_SELECT: *bits = in[0] ? in[1] : in[2]; return node->flags == 0;
    case OP_BITCAST: *bits = in[0]; return true;
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
        return arith_resize((Op)node->op, node->flags, from, width, in[0], bits) == COMPUTED_VALUE;
    default: return arith_compute((Op)node->op, node->flags, width, in, bits) == COMPUTED_VALUE;
    }
}

bool evaluate_constant(const Match *m, NodeId id, Uint128 *bits)
{
    const RuleNode *node = &m->rule->nodes[id];
    if (rule_is_pattern(m->rule, id)) {
        *bits = arith_read(m->f, m->values[id]);
        return true;
    }
    if (node->kind == NODE_OPERATION)
        return compute(m, node, bits);
    *bits =
        rule_literal(node, match_type(m, id), match_type(m, node->count ? node->operands[0] : id));
    return true;
}

static bool evaluate_facts(const Match *m, NodeId id, Facts *facts);

static bool gather_facts(const Match *m, NodeId id, FactsOperation *operation)
{
    const RuleNode *node = &m->rule->nodes[id];
    if (node->kind != NODE_OPERATION || !type_is_word(match_type(m, id)))
        return false;
    *operation = (FactsOperation){(Op)node->op, node->flags, (Predicate)node->predicate,
                                  scalar_bits(match_type(m, id)),
                                  scalar_bits(match_type(m, node->operands[0]))};
    for (uint32_t i = 0; i < node->count; i++)
        if (!evaluate_facts(m, node->operands[i], &operation->operands[i]))
            return false;
    return true;
}

static bool evaluate_facts(const Match *m, NodeId id, Facts *facts)
{
    Type type = match_type(m, id);
    if (!type_is_word(type) || m->lanes)
        return false;
    if (rule_is_pattern(m->rule, id)) {
        *facts = facts_get(m->facts, m->values[id]);
    } else if (m->rule->nodes[id].traits & NODE_IS_CONSTANT) {
        Uint128 bits;
        if (!evaluate_constant(m, id, &bits))
            return false;
        *facts = facts_constant((uint64_t)bits, scalar_bits(type));
    } else {
        FactsOperation operation;
        if (!gather_facts(m, id, &operation))
            return false;
        *facts = facts_of_operation(&operation);
    }
    return true;
}

static bool has_flag(const Match *m, NodeId holder, Flags flag)
{
    bool in_phi = m->rule->nodes[holder].edge != 0;
    return (in_phi ? m->flags[holder] : match_flags_of(m->f, m->values[holder])) & flag;
}

static bool fits(const Match *m, NodeId id)
{
    Uint128 bits;
    FactsOperation operation;
    if (m->rule->nodes[id].traits & NODE_IS_CONSTANT)
        return evaluate_constant(m, id, &bits);
    return gather_facts(m, id, &operation) && facts_rule_out_poison(&operation);
}

static bool is_true(const Match *m, NodeId id)
{
    Uint128 bits;
    Facts facts;
    if (m->rule->nodes[id].traits & NODE_IS_CONSTANT)
        return evaluate_constant(m, id, &bits) && bits;
    return evaluate_facts(m, id, &facts) && facts.ones;
}

bool evaluate_condition(const Match *m, NodeId id)
{
    const RuleNode *node = &m->rule->nodes[id];
    NodeId first = node->operands[0], second = node->operands[1];
    switch (node->kind) {
    case NODE_BOTH: return evaluate_condition(m, first) && evaluate_condition(m, second);
    case NODE_EITHER: return evaluate_condition(m, first) || evaluate_condition(m, second);
    case NODE_NOT: return !evaluate_condition(m, first);
    case NODE_HAS_FLAG: return has_flag(m, first, node->flags);
    case NODE_FITS: return fits(m, first);
    case NODE_DEFINED:
        return !m->facts->skips_phis && value_is_well_defined(m->f, m->values[first]);
    case NODE_ONCE: return first && match_once(m, first);
    case NODE_IDENTICAL: return m->values[first] == m->values[second];
    case NODE_BARE_ARMS: return match_has_bare_arms(m);
    default: return is_true(m, id);
    }
}

bool evaluate_conditions(const Match *m, uint32_t edge)
{
    const Rule *rule = m->rule;
    for (uint32_t i = 0; i < rule->condition_count; i++) {
        NodeId id = rule->conditions[i].node;
        if (rule->nodes[id].edge == edge && !evaluate_condition(m, id))
            return false;
    }
    return true;
}
