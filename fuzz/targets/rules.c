/* The parser of rules, on any bytes. What it accepts must be a rule that its readers can follow
 * without further checks. What it refuses must come with a message that can be shown. */
#include "fuzz/targets/target.h"
#include "optimizer/rules/language/parse.h"

static void check_node(const Rule *rule, NodeId id)
{
    const RuleNode *node = &rule->nodes[id];
    CHECK(node->type < rule->type_count && node->edge <= rule->edge_kinds);
    CHECK(node->kind != NODE_PHI || node->count == rule->edge_kinds);
    for (uint32_t i = 0; i < node->count; i++) {
        NodeId part = node->operands[i];
        CHECK(part != NO_NODE && part < rule->node_count);
        CHECK(!rule_is_pattern(rule, id) || rule_is_pattern(rule, part));
    }
    for (uint32_t i = 0; i < MAX_NODE_FLAGS; i++)
        CHECK(node->flag_conditions[i] < rule->node_count);
}

static void check_rule(const Rule *rule)
{
    CHECK(rule->left != NO_NODE && rule_is_pattern(rule, rule->left));
    CHECK(rule->right != NO_NODE && rule->right < rule->node_count);
    CHECK(rule->nodes[rule->left].type == rule->nodes[rule->right].type);
    for (NodeId id = 1; id < rule->node_count; id++)
        check_node(rule, id);
    for (uint32_t i = 0; i < rule->type_count; i++)
        CHECK(rule->types[i].widths || rule->types[i].rest);
    for (uint32_t i = 0; i < rule->condition_count; i++)
        CHECK(type_set_only(rule->types[rule->nodes[rule->conditions[i].node].type]) == TYPE_I1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_count(target_begin(), true);
    RuleBook book = {0};
    Diagnostic error;
    Text message = {0};
    if (!rules_parse(&book, (const char *)data, size, &error))
        diagnostic_render(&message, &error, "input", (const char *)data, size);
    for (uint32_t i = 0; i < book.forms.count; i++)
        check_rule(&book.forms.items[i].rule);
    text_free(&message);
    rules_free(&book);
    return 0;
}
