/* Makes the nodes of a rule and keeps its names. A node inherits from its operands whether it
 * needs facts and which kind of edge it belongs to. */
#include "optimizer/rules/language/parser.h"

#include <string.h>
#include <strings.h>

NodeId node_new(RuleParser *p, const RuleToken *origin, NodeKind kind)
{
    if (p->rule.node_count == MAX_RULE_NODES)
        parser_fail(p, origin, "a rule has at most %d parts", MAX_RULE_NODES - 1);
    if (p->failed)
        return NO_NODE;
    NodeId id = p->rule.node_count++;
    bool is_constant = kind == NODE_CONSTANT || kind == NODE_POWER || node_is_literal(kind);
    bool needs_facts = kind == NODE_VALUE || (p->side == SIDE_LEFT && !is_constant);
    p->nodes[id] = (RuleNode){
        .kind = (uint8_t)kind,
        .edge = p->side == SIDE_LEFT ? p->edge : 0,
        .traits = is_constant   ? NODE_IS_CONSTANT
                  : needs_facts ? NODE_NEEDS_FACTS
                                : 0,
    };
    p->origins[id] = origin;
    p->leaders[id] = id;
    p->possible[id] = node_is_condition(kind) ? type_set_of(TYPE_I1) : all_types;
    return id;
}

void node_add_operand(RuleParser *p, NodeId id, NodeId added)
{
    RuleNode *node = &p->nodes[id];
    const RuleNode *part = &p->nodes[added];
    if (node->count == MAX_NODE_OPERANDS)
        parser_fail(p, p->origins[added], "too many operands");
    if (p->failed)
        return;
    node->operands[node->count++] = added;
    if (p->side == SIDE_LEFT || node->kind == NODE_WIDTH || node->kind == NODE_HAS_FLAG)
        return;
    node->traits |= part->traits & (NODE_NEEDS_FACTS | NODE_BUILDS);
    if (node->kind == NODE_PHI || part->edge == 0)
        return;
    if (node->edge != 0 && node->edge != part->edge)
        parser_fail(p, p->origins[id], "these starred names belong to different kinds of edge");
    node->edge = part->edge;
}

NodeId node_number(RuleParser *p, const RuleToken *origin, int64_t number)
{
    NodeId id = node_new(p, origin, NODE_NUMBER);
    p->nodes[id].number = number;
    return id;
}

/* 0 for an operation that rules do not cover. */
static uint32_t arity(Op op)
{
    if (op_has(op, TRAIT_APPROXIMATE) || op_rounds_to_integer(op))
        return 0;
    switch (op_shape(op)) {
    case SHAPE_INT_UNARY:
    case SHAPE_FLOAT_UNARY:
    case SHAPE_CAST: return 1;
    case SHAPE_INT_BINARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_THREE_WAY:
    case SHAPE_ICMP:
    case SHAPE_FCMP: return 2;
    case SHAPE_INT_TERNARY:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_SELECT:
    case SHAPE_GEP: return 3;
    default: return 0;
    }
}

bool node_find_operation(const char *name, RuleNode *node)
{
    static const char *const op_names[] = {
#define OP(id, text, shape, flags, traits) #id,
#include "optimizer/ir/ops.def"
#undef OP
    };
    for (Predicate predicate = 0; predicate < PRED_COUNT; predicate++) {
        bool is_float = !predicate_is_integer(predicate);
        if ((!is_float || name[0] == 'f') &&
            strcmp(name + is_float, predicate_text(predicate)) == 0) {
            node->op = is_float ? OP_FCMP : OP_ICMP;
            node->predicate = (uint8_t)predicate;
            return true;
        }
    }
    for (Op op = 0; op < OP_COUNT; op++) {
        if (name[0] >= 'a' && strcasecmp(name, op_names[op]) == 0 && arity(op) && op != OP_ICMP &&
            op != OP_FCMP) {
            node->op = (uint8_t)op;
            return true;
        }
    }
    return false;
}

static bool is_integer_arithmetic(Op op)
{
    Shape shape = op_shape(op);
    return shape == SHAPE_INT_UNARY || shape == SHAPE_INT_BINARY || shape == SHAPE_INT_TERNARY ||
           shape == SHAPE_ICMP || op == OP_SELECT || op == OP_TRUNC || op == OP_ZEXT ||
           op == OP_SEXT || op == OP_BITCAST;
}

static bool has_conditional_flags(const RuleNode *node)
{
    return node->flag_conditions[0] || node->flag_conditions[1] || node->flag_conditions[2];
}

void node_finish_operation(RuleParser *p, NodeId id)
{
    RuleNode *node = &p->nodes[id];
    Op op = (Op)node->op;
    if (op == OP_GEP && node->count == 2)
        node_add_operand(p, id, node_number(p, p->origins[id], 1));
    if (!p->failed && node->count != arity(op))
        parser_fail(p, p->origins[id], "'%s' takes %u operands", p->origins[id]->text, arity(op));
    if (p->failed)
        return;
    bool all_constant = true;
    for (uint32_t i = 0; i < node->count; i++)
        all_constant &= (p->nodes[node->operands[i]].traits & NODE_IS_CONSTANT) != 0;
    if (all_constant && p->side == SIDE_LEFT)
        parser_fail(p, p->origins[id],
                    "this can never match: an operation on constants is folded first");
    if (op == OP_GEP && !(p->nodes[node->operands[2]].traits & NODE_IS_CONSTANT))
        parser_fail(p, p->origins[id], "a stride must be a constant");
    if (all_constant && is_integer_arithmetic(op) && !has_conditional_flags(node))
        node->traits |= NODE_IS_CONSTANT;
    types_of_operation(p, id);
}

void node_mark_kept(RuleParser *p, NodeId id)
{
    RuleNode *node = &p->nodes[id];
    if (!rule_is_pattern(&p->rule, id) || (node->traits & NODE_IS_KEPT))
        return;
    node->traits |= NODE_IS_KEPT;
    for (uint32_t i = 0; i < node->count; i++)
        node_mark_kept(p, node->operands[i]);
}

NodeId name_find(const RuleParser *p, const char *text, NameKind kind)
{
    for (uint32_t i = 0; i < p->name_count; i++)
        if (p->names[i].kind == kind && strcmp(p->names[i].text, text) == 0)
            return p->names[i].node;
    return NO_NODE;
}

void name_bind(RuleParser *p, const RuleToken *name, NameKind kind, NodeId id)
{
    for (uint32_t i = 0; i < p->name_count; i++)
        if (strcmp(p->names[i].text, name->text) == 0)
            parser_fail(p, name, "'%s' already names something else", name->text);
    if (p->name_count == COUNT_OF(p->names))
        parser_fail(p, name, "too many names");
    if (!p->failed)
        p->names[p->name_count++] = (BoundName){name->text, kind, id};
}
