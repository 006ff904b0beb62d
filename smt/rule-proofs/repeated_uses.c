#include "smt/rule-proofs/repeated_uses.h"

enum { MANY = 2 };

typedef struct Count {
    const Rule *rule;
    NodeId name;
    bool known[MAX_RULE_NODES];
    uint8_t uses[MAX_RULE_NODES];
} Count;

static uint32_t count_uses(Count *count, NodeId id);

/* Only one arm of a select, or one input of a phi, reaches the result. */
static uint32_t count_in_operands(Count *count, const RuleNode *node)
{
    uint32_t first_arm = node->kind == NODE_PHI ? 0 : node->op == OP_SELECT ? 1 : node->count;
    uint32_t always = 0, in_arm = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        uint32_t uses = count_uses(count, node->operands[i]);
        always += i < first_arm ? uses : 0;
        in_arm = i < first_arm ? in_arm : MAX(in_arm, uses);
    }
    return always + in_arm;
}

static uint32_t count_uses(Count *count, NodeId id)
{
    const RuleNode *node = &count->rule->nodes[id];
    if (id == count->name)
        return 1;
    if (node->kind == NODE_SETTLED || (node->traits & NODE_IS_CONSTANT) || count->known[id])
        return count->uses[id];
    count->known[id] = true;
    uint32_t uses = count_in_operands(count, node);
    /* Whatever a matched value sees within itself, it saw on the left too. */
    count->uses[id] = (uint8_t)MIN(uses, rule_is_pattern(count->rule, id) ? 1U : MANY);
    return count->uses[id];
}

static bool is_known_defined(const Rule *rule, NodeId name)
{
    for (uint32_t i = 0; i < rule->condition_count; i++) {
        const RuleNode *node = &rule->nodes[rule->conditions[i].node];
        if (!rule->conditions[i].is_wish && node->kind == NODE_DEFINED && node->operands[0] == name)
            return true;
    }
    return false;
}

NodeId rule_repeated_name(const Rule *rule)
{
    for (NodeId name = 1; name < rule->pattern_end; name++) {
        NodeKind kind = rule->nodes[name].kind;
        if ((kind != NODE_VALUE && kind != NODE_UNDEF) || is_known_defined(rule, name))
            continue;
        Count count = {rule, name};
        uint32_t uses = count_uses(&count, rule->right);
        for (NodeId id = rule->pattern_end; id < rule->node_count; id++)
            if (rule->nodes[id].kind == NODE_SETTLED)
                uses += count_uses(&count, rule->nodes[id].operands[0]);
        if (uses >= MANY)
            return name;
    }
    return NO_NODE;
}
