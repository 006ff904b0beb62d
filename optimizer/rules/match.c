/* The steps of the generated matcher that do not concern phis. */
#include "optimizer/rules/match.h"

#include "optimizer/rules/builtins.h"

uint32_t rule_count(void)
{
    return compiled_rule_count + BUILTIN_COUNT;
}

const char *rule_name(RuleId rule)
{
    return rule < compiled_rule_count ? compiled_rule_names[rule]
                                      : builtin_name((Builtin)(rule - compiled_rule_count));
}

bool match_allowed(const Match *m, RuleId rule)
{
    return !m->hook || m->hook->allow(m->hook->context, rule);
}

static inline Key operand_key(const Match *m, Value v)
{
    const Inst *inst = inst_at(m->f, match_as_lane(m, v));
    if (inst->op != OP_CONST || !type_is_word(inst->type))
        return key_of((Op)inst->op, inst->predicate);
    return inst->bits == 0                      ? KEY_ZERO
           : inst->bits == 1                    ? KEY_ONE
           : inst->bits == low_mask(inst->type) ? KEY_ALL_ONES
                                                : KEY_OTHER_NUMBER;
}

static inline bool match_root(Match *m, uint32_t lanes)
{
    const Func *f = m->f;
    uint32_t count = operand_count(f, m->root);
    Value first = operand(f, m->root, 0), second = operand(f, m->root, count > 1);
    bool is_boolean = lanes || value_type(f, first) == TYPE_I1;
    m->lanes = lanes;
    m->root_keys[0] = operand_key(m, first);
    m->root_keys[1] = operand_key(m, second);
    m->root_keys[2] = count > 2
                          ? operand_key(m, operand(f, m->root, 2))
                          : (first == second ? KEY_IDENTICAL : 0) | (is_boolean ? KEY_BOOLEAN : 0);
    return match_compiled(m, value_key(f, m->root));
}

Value match_rules(Match *m, Value v)
{
    const Func *f = m->f;
    Op op = value_op(f, v);
    m->root = v;
    if (!op_is_foldable(op)) /* no rule covers memory or control */
        return NO_VALUE;
    if (op == OP_PHI)
        return match_phi_root(m) ? m->result : NO_VALUE;
    if (match_root(m, 0))
        return m->result;
    Type type = value_type(f, v);
    bool has_lanes = type >= TYPE_FIRST_DERIVED && type_is_vector(f->module, type);
    return has_lanes && match_root(m, type_lanes(f->module, type)) ? m->result : NO_VALUE;
}

bool match_open(Match *m, NodeId id, NodeId first, NodeId second, NodeId third)
{
    Value v = m->values[id];
    match_load(m, first, operand(m->f, v, 0));
    if (second)
        match_load(m, second, operand(m->f, v, 1));
    if (third)
        match_load(m, third, operand(m->f, v, 2));
    return true;
}

bool match_pair(Match *m, NodeId id, NodeId first, NodeId second, bool swapped)
{
    match_load(m, first, operand(m->f, m->values[id], swapped));
    match_load(m, second, operand(m->f, m->values[id], !swapped));
    return true;
}

bool match_address(Match *m, NodeId id, NodeId base, NodeId index, NodeId stride)
{
    Func *f = m->f;
    Value v = m->values[id];
    if (operand_count(f, v) != 2 || m->lanes)
        return false;
    match_load(m, stride, const_bits(f, TYPE_I64, type_size(f->module, inst_at(f, v)->aux)));
    return match_pair(m, id, base, index, false);
}

/* The node holds an OP_CONST. Its type is checked later, so a float may pass for now. */
bool match_integer(const Match *m, NodeId id, int64_t number)
{
    Value v = m->values[id];
    uint32_t width = scalar_bits(value_type(m->f, v));
    if (width <= 64)
        return const_unsigned(m->f, v) == ((uint64_t)number & low_mask(width));
    return width == MAX_FOLDED_BITS && arith_read(m->f, v) == (Uint128)number;
}

bool match_literal(const Match *m, NodeId id, NodeKind kind, int64_t number)
{
    Type type = value_type(m->f, m->values[id]);
    RuleNode literal = {.kind = (uint8_t)kind, .number = number};
    return scalar_bits(type) <= MAX_FOLDED_BITS &&
           arith_read(m->f, m->values[id]) == rule_literal(&literal, type, type);
}

bool match_power(Match *m, NodeId id, NodeId exponent)
{
    Func *f = m->f;
    Value v = m->values[id];
    if (!value_is_word_const(f, v) || !is_power_of_two(const_unsigned(f, v)))
        return false;
    m->values[exponent] = const_bits(f, value_type(f, v), floor_log2(const_unsigned(f, v)));
    return true;
}

Flags match_flags_of(const Func *f, Value v)
{
    Flags flags = inst_at(f, v)->flags;
    return flags & FLAG_INBOUNDS ? flags | FLAG_NUSW : flags;
}

bool match_flags(const Match *m, NodeId id, Flags required)
{
    return (match_flags_of(m->f, m->values[id]) & required) == required;
}

bool match_shares_no_choice(const Match *m, NodeId id)
{
    const Inst *inst = inst_at(m->f, m->values[id]);
    return !(inst->flags & FLAG_NSZ) ||
           (value_has_one_use(m->f, m->values[id]) && use_user(m->f, inst->first_use) == m->root);
}

bool match_may_have_type(const Match *m, NodeId id, Type type)
{
    return value_type(m->f, m->values[id]) == type || m->lanes;
}

bool match_once(const Match *m, NodeId id)
{
    return value_has_one_use(m->f, m->values[id]);
}

/* TYPE_VOID for a value that has not one for each lane, such as a select's one condition. */
static Type lane_type(const Match *m, Value v)
{
    const Module *module = m->f->module;
    Type type = value_type(m->f, v);
    if (value_op(m->f, v) == OP_CONST)
        return type;
    bool has_lanes = type_is_vector(module, type) && type_lanes(module, type) == m->lanes;
    return has_lanes ? type_scalar(module, type) : TYPE_VOID;
}

bool match_bind_types(Match *m, uint32_t edge)
{
    const Rule *rule = m->rule;
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        const RuleNode *node = &rule->nodes[id];
        if (node->edge != edge || (node->traits & NODE_ONLY_IN_PHI))
            continue;
        Type type = m->lanes ? lane_type(m, m->values[id]) : value_type(m->f, m->values[id]);
        if (!type)
            return false;
        if (m->types[node->type] == type)
            continue;
        if (m->types[node->type] || !type_set_has(rule->types[node->type], type))
            return false;
        m->types[node->type] = type;
    }
    return true;
}

bool match_complete_types(Match *m)
{
    const Rule *rule = m->rule;
    for (uint32_t i = 0; i < rule->type_count; i++)
        if (!m->types[i] && !(m->types[i] = type_set_only(rule->types[i])))
            return false;
    return rule->type_count == 1 || rule_casts_fit(rule, m->types);
}

bool match_finish(Match *m, uint32_t form)
{
    match_choose_form(m, form);
    for (uint32_t i = 0; i < MAX_RULE_TYPES; i++)
        m->types[i] = TYPE_VOID;
    return match_bind_types(m, 0) && match_complete_types(m) && evaluate_conditions(m, 0) &&
           rewrite_is_possible(m, 0) && rewrite_apply(m);
}
