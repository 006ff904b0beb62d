/* Builds the right side of a rule that has matched. Everything that could stop it is checked
 * first, so a rewrite is made whole or not at all. Instructions are always new, and have only the
 * flags that the rule gives them. */
#include "optimizer/rules/match.h"

#include <string.h>

#define MAX_STRIDE UINT32_MAX

Type address_element(Module *m, uint64_t stride)
{
    if (stride <= 8 && is_power_of_two(stride) &&
        type_size(m, type_int(8 * (uint32_t)stride)) == stride)
        return type_int(8 * (uint32_t)stride);
    return type_array(m, TYPE_I8, stride);
}

Value build_address(Builder *b, Flags flags, Value base, Value index, uint64_t stride)
{
    return build_gep(b, flags, address_element(b->f->module, stride), base, index);
}

Value build_rule_operation(Builder *b, const RuleNode *node, Type type, Flags flags,
                           const Value *operands)
{
    if (node->op == OP_GEP)
        return build_address(b, flags, operands[0], operands[1], const_unsigned(b->f, operands[2]));
    Value v = build(b, (Op)node->op, type, operands, node->count);
    /* A select takes fast-math flags only when it chooses between floats. */
    inst_at(b->f, v)->flags = node->op == OP_SELECT && !type_is_float(type) ? 0 : flags;
    inst_at(b->f, v)->predicate = node->predicate;
    return v;
}

static bool can_build(const Match *m, NodeId id, uint32_t edge)
{
    const RuleNode *node = &m->rule->nodes[id];
    Uint128 bits;
    if (rule_is_pattern(m->rule, id))
        return true;
    if (node->traits & NODE_IS_CONSTANT)
        return node->edge != edge || evaluate_constant(m, id, &bits);
    if (node->op == OP_GEP && edge == 0 &&
        (m->lanes || !evaluate_constant(m, node->operands[2], &bits) || bits > MAX_STRIDE))
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        if (!can_build(m, node->operands[i], edge))
            return false;
    return true;
}

bool rewrite_is_possible(const Match *m, uint32_t edge)
{
    return can_build(m, m->rule->right, edge);
}

static Type built_type(const Match *m, NodeId id)
{
    return m->lanes ? type_vector(m->f->module, match_type(m, id), m->lanes) : match_type(m, id);
}

static Value in_each_lane(const Match *m, NodeId id, Value v)
{
    return m->lanes && value_op(m->f, v) == OP_CONST ? const_splat(m->f, built_type(m, id), v) : v;
}

static Value leaf_value(Match *m, NodeId id)
{
    Uint128 bits = 0;
    if (rule_is_pattern(m->rule, id))
        return in_each_lane(m, id, m->values[id]);
    if (m->rule->nodes[id].kind == NODE_POISON)
        return const_poison(m->f, built_type(m, id));
    CHECK(evaluate_constant(m, id, &bits));
    return in_each_lane(m, id, arith_constant(m->f, match_type(m, id), bits));
}

static Value new_phi(Match *m, NodeId id)
{
    Value phi = build_phi(m->f, m->block, match_type(m, id));
    for (uint32_t edge = 0; edge < pred_count(m->f, m->block); edge++) {
        CHECK(match_select_edge(m, edge));
        operand_set(m->f, phi, edge, leaf_value(m, m->rule->nodes[id].operands[m->edge_kind]));
    }
    return phi;
}

static Flags given_flags(const Match *m, const RuleNode *node)
{
    Flags flags = node->flags;
    for (uint32_t i = 0; i < MAX_NODE_FLAGS; i++)
        if (node->flag_conditions[i] && evaluate_condition(m, node->flag_conditions[i]))
            flags |= rule_flag((Op)node->op, i);
    return flags;
}

static Value settle(const Match *m, Builder *b, Value v)
{
    bool needless = !m->facts->skips_phis && value_is_never_undef(m->f, v);
    return needless ? v : build_unary(b, OP_FREEZE, 0, v);
}

static Value build_node(Match *m, Builder *b, NodeId id)
{
    const RuleNode *node = &m->rule->nodes[id];
    if (rule_is_pattern(m->rule, id) || (node->traits & NODE_IS_CONSTANT) ||
        node->kind == NODE_POISON)
        return leaf_value(m, id);
    if (m->values[id])
        return m->values[id];
    if (node->kind == NODE_PHI)
        return m->values[id] = new_phi(m, id);
    Value in[MAX_NODE_OPERANDS] = {0};
    for (uint32_t i = 0; i < node->count; i++)
        in[i] = build_node(m, b, node->operands[i]);
    return m->values[id] =
               node->kind == NODE_SETTLED
                   ? settle(m, b, in[0])
                   : build_rule_operation(b, node, built_type(m, id), given_flags(m, node), in);
}

/* Walking over all the phis for each of them would take quadratic time. */
static Value first_after_phis(Match *m)
{
    const Func *f = m->f;
    Value v = m->after_phis;
    if (!value_is_inst(f, v) || value_block(f, v) != m->block)
        v = block_first_non_phi(f, m->block);
    while (value_op(f, inst_at(f, v)->prev) != OP_PHI)
        v = inst_at(f, v)->prev;
    return m->after_phis = v;
}

bool rewrite_apply(Match *m)
{
    const Rule *rule = m->rule;
    if (!match_allowed(m, rule->id))
        return false;
    memset(m->values + rule->pattern_end, 0,
           (rule->node_count - rule->pattern_end) * sizeof(Value));
    Builder b = builder_before(m->f, m->root);
    if (value_op(m->f, m->root) == OP_PHI && !rule_is_pattern(rule, rule->right))
        b.before = first_after_phis(m);
    m->result = build_node(m, &b, rule->right);
    return true;
}
