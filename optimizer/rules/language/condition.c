/* Reads conditions, and the flags of an operation, which may depend on conditions. */
#include "optimizer/rules/language/parser.h"

#include <string.h>

static NodeId parse_joined(RuleParser *p, const char *sign, NodeKind kind,
                           NodeId (*parse_part)(RuleParser *))
{
    NodeId id = parse_part(p);
    while (parser_sees(p, sign)) {
        NodeId joined = node_new(p, parser_take(p), kind);
        node_add_operand(p, joined, id);
        node_add_operand(p, joined, parse_part(p));
        types_unify(p, p->nodes[joined].operands[0], joined);
        types_unify(p, p->nodes[joined].operands[1], joined);
        id = joined;
    }
    return id;
}

static NodeId parse_conjunction(RuleParser *p)
{
    return parse_joined(p, "&&", NODE_BOTH, parse_expression);
}

NodeId parse_condition(RuleParser *p)
{
    const RuleToken *origin = parser_peek(p, 0);
    NodeId id = parse_joined(p, "||", NODE_EITHER, parse_conjunction);
    if (p->nodes[id].traits & NODE_BUILDS)
        return parser_fail(p, origin, "a condition cannot use a new phi or 'settled'");
    return id;
}

/* The index for rule_flag. */
static uint32_t find_flag(RuleParser *p, Op op, const RuleToken *name)
{
    for (uint32_t i = 0; rule_flag(op, i); i++)
        if (strcmp(name->text, rule_flag_text(rule_flag(op, i))) == 0)
            return i;
    return parser_fail(p, name, "%s has no flag '%s' that rules carry", op_table[op].text,
                       name->text);
}

static NodeId has_flag(RuleParser *p, const RuleToken *origin, NodeId holder, Flags flag)
{
    NodeId id = node_new(p, origin, NODE_HAS_FLAG);
    node_add_operand(p, id, holder);
    p->nodes[id].flags = flag;
    return id;
}

static NodeId parse_flag_question(RuleParser *p, NodeId holder)
{
    const RuleToken *name = parser_take(p);
    Op op = (Op)p->nodes[holder].op;
    Flags flag = p->current_flag;
    if (parser_accept(p, "."))
        flag = rule_flag(op, find_flag(p, op, parser_expect_name(p)));
    if (!flag)
        return parser_fail(p, name, "say which flag is meant, as in '%s.nsw'", name->text);
    NodeId id = has_flag(p, name, holder, flag);
    /* What all edges share may be missing where the edge taken has it, so it is never negated. */
    if (p->nodes[holder].edge)
        p->nodes[id].traits |= NODE_NEEDS_FACTS;
    return id;
}

static bool suits_question(const RuleParser *p, NodeKind kind, NodeId subject)
{
    bool is_pattern = rule_is_pattern(&p->rule, subject);
    if (kind == NODE_FITS)
        return !is_pattern && p->nodes[subject].kind == NODE_OPERATION;
    return is_pattern && !(p->nodes[subject].traits & NODE_IS_CONSTANT);
}

static void parse_subject(RuleParser *p, const RuleToken *name, NodeId question)
{
    NodeKind kind = p->nodes[question].kind;
    NodeId subject = parse_operand(p);
    if (!suits_question(p, kind, subject))
        parser_fail(p, name, "'%s' takes %s", name->text,
                    kind == NODE_FITS ? "an operation" : "the name of a matched value");
    node_add_operand(p, question, subject);
}

NodeId parse_question(RuleParser *p)
{
    const RuleToken *name = parser_peek(p, 0);
    NodeId holder = name_find(p, name->text, NAME_FLAGS);
    if (holder)
        return parse_flag_question(p, holder);
    NodeKind kind = parser_accept(p, "fits")        ? NODE_FITS
                    : parser_accept(p, "defined")   ? NODE_DEFINED
                    : parser_accept(p, "once")      ? NODE_ONCE
                    : parser_accept(p, "same")      ? NODE_IDENTICAL
                    : parser_accept(p, "bare_arms") ? NODE_BARE_ARMS
                                                    : NODE_VALUE;
    if (kind == NODE_VALUE)
        return NO_NODE;
    if (node_is_about_profit(kind) && p->side != SIDE_WISH)
        return parser_fail(p, name, "'%s' is about profit, so it belongs after 'want'", name->text);
    if (kind == NODE_BARE_ARMS && !p->rule.edge_kinds)
        return parser_fail(p, name, "'bare_arms' needs a phi");
    NodeId id = node_new(p, name, kind);
    if (kind == NODE_BARE_ARMS || (kind == NODE_ONCE && !parser_sees(p, "(")))
        return id;
    parser_expect(p, "(");
    parse_subject(p, name, id);
    if (kind == NODE_IDENTICAL) {
        parser_expect(p, ",");
        parse_subject(p, name, id);
    }
    parser_expect(p, ")");
    return id;
}

static NodeId parse_flag_condition(RuleParser *p, Flags flag)
{
    Side side = p->side;
    p->side = SIDE_CONDITION;
    p->current_flag = flag;
    parser_expect(p, "[");
    const RuleToken *origin = parser_peek(p, 0);
    NodeId id = parse_condition(p);
    parser_expect(p, "]");
    types_restrict(p, id, type_set_of(TYPE_I1));
    if (p->nodes[id].edge)
        parser_fail(p, origin, "a flag cannot depend on a starred name");
    p->current_flag = 0;
    p->side = side;
    return id;
}

/* `.all[...]` reads its condition again for each flag. */
static void parse_every_flag(RuleParser *p, RuleNode *node, const RuleToken *name)
{
    NodeId holder = name_find(p, name->text, NAME_FLAGS);
    const RuleToken *start = p->token;
    if (!rule_flag((Op)node->op, 0) && !holder)
        parse_flag_condition(p, FLAG_NSW);
    for (uint32_t i = 0; rule_flag((Op)node->op, i); i++) {
        Flags flag = rule_flag((Op)node->op, i);
        p->token = start;
        node->flag_conditions[i] =
            holder ? has_flag(p, name, holder, flag) : parse_flag_condition(p, flag);
    }
}

void parse_flags(RuleParser *p, NodeId id)
{
    RuleNode *node = &p->nodes[id];
    Op op = (Op)node->op;
    while (parser_accept(p, ".")) {
        const RuleToken *name = parser_expect_name(p);
        bool is_capital = name->text[0] >= 'A' && name->text[0] <= 'Z';
        if (p->side == SIDE_LEFT && is_capital) {
            name_bind(p, name, NAME_FLAGS, id);
            node->traits |= NODE_SHOWS_FLAGS;
        } else if (p->side == SIDE_RIGHT &&
                   (name_find(p, name->text, NAME_FLAGS) || strcmp(name->text, "all") == 0)) {
            parse_every_flag(p, node, name);
        } else if (p->side == SIDE_RIGHT && parser_sees(p, "[")) {
            uint32_t index = find_flag(p, op, name);
            node->flag_conditions[index] = parse_flag_condition(p, rule_flag(op, index));
        } else {
            node->flags |= rule_flag(op, find_flag(p, op, name));
        }
    }
}
