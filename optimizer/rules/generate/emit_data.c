/* Writes parsed rules as constant tables, so that no program reads their text to start. */
#include "optimizer/rules/generate/emit.h"

#include <inttypes.h>

static void emit_node(Text *out, const RuleNode *n)
{
    text_format(out, "    {%u,%u,%u,%u,%u,%u,%u,{%u,%u,%u,%u},{%u,%u,%u},%u,", n->kind, n->op,
                n->predicate, n->type, n->edge, n->traits, n->count, n->operands[0], n->operands[1],
                n->operands[2], n->operands[3], n->flag_conditions[0], n->flag_conditions[1],
                n->flag_conditions[2], n->flags);
    text_format(out, "(int64_t)0x%" PRIx64 "u},\n", (uint64_t)n->number);
}

static void emit_parts(Text *out, const RuleBook *book)
{
    const RuleForm *end = book->forms.items + book->forms.count;
    text_add(out, "static const RuleNode nodes[] = {\n");
    for (const RuleForm *form = book->forms.items; form < end; form++)
        for (NodeId id = 0; id < form->rule.node_count; id++)
            emit_node(out, &form->rule.nodes[id]);
    text_add(out, "};\n\nstatic const TypeSet types[] = {\n");
    for (const RuleForm *form = book->forms.items; form < end; form++)
        for (uint32_t i = 0; i < form->rule.type_count; i++)
            text_format(out, "    {0x%" PRIx64 "u,%u},\n", form->rule.types[i].widths,
                        form->rule.types[i].rest);
    text_add(out, "};\n\n");
}

static void emit_rule(Text *out, const Rule *rule)
{
    text_format(out, "    {%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,{", rule->id, rule->stages,
                rule->node_count, rule->pattern_end, rule->type_count, rule->condition_count,
                rule->edge_kinds, rule->left, rule->beside, rule->right);
    for (uint32_t i = 0; i < MAX(rule->edge_kinds, 1U); i++)
        text_format(out, "{%u,%u,%u},", rule->guards[i].kind, rule->guards[i].selector,
                    rule->guards[i].constant);
    text_add(out, "},{");
    for (uint32_t i = 0; i < MAX(rule->condition_count, 1U); i++)
        text_format(out, "{%u,%u},", rule->conditions[i].node, rule->conditions[i].is_wish);
    text_add(out, "}");
}

static void emit_forms(Text *out, const RuleBook *book)
{
    uint32_t nodes = 0, types = 0;
    text_add(out, "const Rule compiled_forms[] = {\n");
    for (uint32_t i = 0; i < book->forms.count; i++) {
        const Rule *rule = &book->forms.items[i].rule;
        emit_rule(out, rule);
        text_format(out, ",nodes + %u,types + %u},\n", nodes, types);
        nodes += rule->node_count;
        types += rule->type_count;
    }
    text_format(out, "};\nconst uint32_t compiled_form_count = %u;\n\n", book->forms.count);
}

static void emit_names(Text *out, const RuleBook *book)
{
    const RuleForm *forms = book->forms.items;
    text_add(out, "const char *const compiled_rule_names[] = {\n");
    for (uint32_t i = 0; i < book->forms.count; i++)
        if (i == 0 || forms[i].rule.id != forms[i - 1].rule.id)
            text_format(out, "    \"%s\",\n", forms[i].name);
    text_format(out, "};\nconst uint32_t compiled_rule_count = %u;\n\n", book->rule_count);
}

void emit_rule_data(Text *out, const RuleBook *book)
{
    emit_parts(out, book);
    emit_forms(out, book);
    emit_names(out, book);
}
