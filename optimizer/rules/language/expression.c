/* Reads patterns and expressions by recursive descent. Both have one grammar; on the left side a
 * new name binds, and elsewhere it is an error. */
#include "optimizer/rules/language/parser.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

typedef struct Infix {
    const char *sign;
    const char *operation;
} Infix;

static const Infix arithmetic[] = {
    {"+", "add"},   {"-", "sub"},   {"*", "mul"},    {"&", "and"},    {"|", "or"},
    {"^", "xor"},   {"<<", "shl"},  {">>u", "lshr"}, {">>s", "ashr"}, {"/u", "udiv"},
    {"/s", "sdiv"}, {"%u", "urem"}, {"%s", "srem"},  {NULL, NULL},
};

static const Infix comparisons[] = {
    {"==", "eq"},  {"!=", "ne"},   {"<u", "ult"}, {"<=u", "ule"}, {">u", "ugt"}, {">=u", "uge"},
    {"<s", "slt"}, {"<=s", "sle"}, {">s", "sgt"}, {">=s", "sge"}, {NULL, NULL},
};

static NodeId parse_term(RuleParser *p);

static bool is_starred(const char *name)
{
    return name[0] && name[strlen(name) - 1] == '*';
}

static NodeId as_operand(RuleParser *p, NodeId id)
{
    if (node_is_condition(p->nodes[id].kind))
        return parser_fail(p, p->origins[id], "a condition cannot be used as a value");
    return id;
}

NodeId parse_operand(RuleParser *p)
{
    return as_operand(p, parse_expression(p));
}

static NodeId binary(RuleParser *p, const RuleToken *origin, const char *name, NodeId x, NodeId y)
{
    NodeId id = node_new(p, origin, NODE_OPERATION);
    node_find_operation(name, &p->nodes[id]);
    node_add_operand(p, id, as_operand(p, x));
    node_add_operand(p, id, as_operand(p, y));
    node_finish_operation(p, id);
    return id;
}

static void parse_annotation(RuleParser *p, NodeId id)
{
    if (!parser_accept(p, ":"))
        return;
    const RuleToken *name = parser_expect_name(p);
    NodeId other = name_find(p, name->text, NAME_TYPE);
    if (types_named(name->text))
        types_restrict(p, id, type_set_of(types_named(name->text)));
    else if (other)
        types_unify(p, id, other);
    else if (name->text[0] >= 'A' && name->text[0] <= 'Z')
        name_bind(p, name, NAME_TYPE, id);
    else
        parser_fail(p, name, "'%s' is neither a type of rules nor a capital that names one",
                    name->text);
}

static NodeId new_variable(RuleParser *p, const RuleToken *name)
{
    bool is_constant = name->text[0] >= 'A' && name->text[0] <= 'Z';
    NodeId id = node_new(p, name, is_constant ? NODE_CONSTANT : NODE_VALUE);
    if (is_constant)
        types_restrict(p, id, number_types);
    name_bind(p, name, NAME_NODE, id);
    return id;
}

static NodeId same_as(RuleParser *p, const RuleToken *name, NodeId target)
{
    NodeId id = node_new(p, name, NODE_SAME);
    node_add_operand(p, id, target);
    if (p->nodes[target].kind == NODE_CONSTANT)
        p->nodes[id].traits = NODE_IS_CONSTANT;
    types_unify(p, id, target);
    return id;
}

/* A plain name inside a phi is compared edge by edge with one node that stands outside. */
static NodeId plain_name_in_phi(RuleParser *p, const RuleToken *name, NodeId target)
{
    if (!target) {
        target = new_variable(p, name);
        p->nodes[target].edge = 0;
        p->nodes[target].traits |= NODE_ONLY_IN_PHI;
    }
    NodeKind kind = p->nodes[target].kind;
    if (kind == NODE_VALUE || kind == NODE_CONSTANT)
        p->nodes[target].traits |= NODE_FROM_ENTRY;
    else if (kind != NODE_PHI)
        parser_fail(p, name, "inside a phi, only a phi can be named again");
    return same_as(p, name, target);
}

static NodeId pattern_name(RuleParser *p, const RuleToken *name)
{
    NodeId target = name_find(p, name->text, NAME_NODE);
    if (!is_starred(name->text) && p->edge)
        return plain_name_in_phi(p, name, target);
    if (is_starred(name->text) && !p->edge)
        return parser_fail(p, name,
                           "a starred name belongs in a phi; put spaces round a product's '*'");
    if (!target)
        return new_variable(p, name);
    if (p->nodes[target].edge != p->edge)
        return parser_fail(p, name, "'%s' belongs to another kind of edge", name->text);
    if (!(p->nodes[target].traits & NODE_ONLY_IN_PHI))
        return same_as(p, name, target);
    p->nodes[target].traits &= (uint8_t)~NODE_ONLY_IN_PHI;
    return target;
}

static NodeId parse_name(RuleParser *p, const RuleToken *name)
{
    if (name->text[0] == '$')
        return parser_fail(p, name, "no 'for' gives '%s' a meaning", name->text);
    if (p->side == SIDE_LEFT)
        return pattern_name(p, name);
    NodeId id = name_find(p, name->text, NAME_NODE);
    if (!id)
        return parser_fail(p, name, "'%s' is not a value that the left side binds", name->text);
    if (p->side != SIDE_WISH)
        node_mark_kept(p, id);
    return id;
}

static NodeId parse_keyword(RuleParser *p, const RuleToken *name)
{
    static const struct {
        const char *text;
        NodeKind kind;
        int number;
        Type type;
    } keywords[] = {
        {"true", NODE_NUMBER, 1, TYPE_I1},
        {"false", NODE_NUMBER, 0, TYPE_I1},
        {"null", NODE_NUMBER, 0, TYPE_PTR},
        {"MIN", NODE_MIN},
        {"MAX", NODE_MAX},
        {"WIDTH", NODE_WIDTH},
        {"TOP", NODE_WIDTH, -1},
        {"poison", NODE_POISON},
        {"undef", NODE_UNDEF},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (strcmp(name->text, keywords[i].text) != 0)
            continue;
        NodeKind kind = keywords[i].kind;
        if (kind == NODE_UNDEF && p->side != SIDE_LEFT)
            return parser_fail(p, name, "a rule can match undef but not make it");
        NodeId id = node_new(p, name, kind);
        p->nodes[id].number = keywords[i].number;
        if (kind != NODE_POISON && kind != NODE_UNDEF)
            types_restrict(p, id, keywords[i].type ? type_set_of(keywords[i].type) : integer_types);
        return id;
    }
    return parse_name(p, name);
}

static void parse_guard(RuleParser *p)
{
    const RuleToken *origin = parser_peek(p, 0);
    if (!parser_accept(p, "when") && !parser_accept(p, "unless"))
        return;
    EdgeGuard *guard = &p->rule.guards[p->edge - 1];
    if (guard->kind != GUARD_NONE)
        parser_fail(p, origin, "this kind of edge already has a condition");
    guard->kind = strcmp(origin->text, "when") == 0 ? GUARD_WHEN : GUARD_UNLESS;
    if (guard->kind == GUARD_UNLESS || !parser_accept(p, "case")) {
        guard->selector = parse_operand(p);
        types_restrict(p, guard->selector, type_set_of(TYPE_I1));
        return;
    }
    guard->kind = GUARD_CASE;
    parser_expect(p, "(");
    guard->selector = parse_operand(p);
    parser_expect(p, ",");
    guard->constant = parse_operand(p);
    parser_expect(p, ")");
    types_unify(p, guard->selector, guard->constant);
    types_restrict(p, guard->selector, integer_types);
}

/* Nothing is built on an edge, so a new phi's input must exist there already. */
static void check_new_input(RuleParser *p, const RuleToken *origin, NodeId id)
{
    const RuleNode *input = &p->nodes[id];
    bool exists = input->kind == NODE_VALUE && (input->edge || (input->traits & NODE_FROM_ENTRY));
    if (!exists && input->kind != NODE_POISON && !(input->traits & NODE_IS_CONSTANT))
        parser_fail(p, origin, "a new phi's input is a constant or a name from a matched phi");
    if (input->edge && input->edge != p->edge)
        parser_fail(p, origin, "this input uses a starred name of another kind of edge");
}

static NodeId parse_phi(RuleParser *p, const RuleToken *origin, const RuleToken *name)
{
    if (p->edge)
        return parser_fail(p, origin, "a phi cannot be written inside a phi");
    NodeId id = node_new(p, origin, NODE_PHI);
    p->nodes[id].op = OP_PHI;
    if (name)
        name_bind(p, name, NAME_NODE, id);
    if (p->side != SIDE_LEFT)
        p->nodes[id].traits |= NODE_BUILDS | NODE_NEEDS_FACTS;
    parser_expect(p, "[");
    do {
        const RuleToken *start = parser_peek(p, 0);
        if (p->edge++ == MAX_NODE_OPERANDS)
            return parser_fail(p, start, "a phi has at most %d kinds of edge", MAX_NODE_OPERANDS);
        NodeId input = parse_operand(p);
        node_add_operand(p, id, input);
        types_unify(p, input, id);
        if (p->side == SIDE_LEFT)
            parse_guard(p);
        else
            check_new_input(p, start, input);
    } while (parser_accept(p, ","));
    parser_expect(p, "]");
    if (p->side == SIDE_LEFT && p->rule.edge_kinds == 0)
        p->rule.edge_kinds = p->edge;
    if (p->rule.edge_kinds != p->edge)
        parser_fail(p, origin,
                    "every phi of a rule lists the kinds of edge of the first one matched");
    p->edge = 0;
    return id;
}

/* pow2(K), width(x) or settled(x). */
static NodeId parse_special(RuleParser *p, const RuleToken *name, NodeKind kind)
{
    if ((kind == NODE_POWER) != (p->side == SIDE_LEFT))
        return parser_fail(p, name, "'%s' cannot be used on this side", name->text);
    NodeId id = node_new(p, name, kind);
    parse_annotation(p, id);
    parser_expect(p, "(");
    NodeId argument = parse_operand(p);
    parser_expect(p, ")");
    node_add_operand(p, id, argument);
    if (kind == NODE_POWER &&
        (p->nodes[argument].kind != NODE_CONSTANT || p->edge || argument < id))
        parser_fail(p, name, "pow2 takes a new capital name, outside any phi");
    if (kind == NODE_SETTLED)
        p->nodes[id].traits |= NODE_BUILDS | NODE_NEEDS_FACTS;
    else
        types_restrict(p, id, integer_types);
    if (kind == NODE_WIDTH)
        types_restrict(p, argument, number_types);
    else
        types_unify(p, id, argument);
    return id;
}

static NodeId parse_call(RuleParser *p, const RuleToken *name)
{
    if (strcmp(name->text, "pow2") == 0)
        return parse_special(p, name, NODE_POWER);
    if (strcmp(name->text, "width") == 0)
        return parse_special(p, name, NODE_WIDTH);
    if (strcmp(name->text, "settled") == 0)
        return parse_special(p, name, NODE_SETTLED);
    NodeId id = node_new(p, name, NODE_OPERATION);
    if (!node_find_operation(name->text, &p->nodes[id]))
        return parser_fail(p, name, "'%s' is not an operation that rules know", name->text);
    parse_flags(p, id);
    parse_annotation(p, id);
    parser_expect(p, "(");
    do {
        node_add_operand(p, id, parse_operand(p));
    } while (parser_accept(p, ","));
    parser_expect(p, ")");
    node_finish_operation(p, id);
    return id;
}

static bool sees_call(const RuleParser *p)
{
    uint32_t after_type = parser_sees(p, ":") ? 2 : 0;
    return parser_sees(p, ".") || strcmp(parser_peek(p, after_type)->text, "(") == 0;
}

static NodeId parse_named_pattern(RuleParser *p, const RuleToken *name)
{
    if (p->side != SIDE_LEFT || p->edge || is_starred(name->text))
        return parser_fail(p, name, "'@' gives a plain name to a pattern outside any phi");
    if (parser_sees(p, "phi"))
        return parse_phi(p, parser_take(p), name);
    NodeId id = parse_term(p);
    name_bind(p, name, NAME_NODE, id);
    return id;
}

static NodeId parse_atom(RuleParser *p)
{
    RuleTokenKind kind = parser_peek(p, 0)->kind;
    if (kind != WORD_NAME && kind != WORD_INTEGER && kind != WORD_FLOAT)
        return parser_expected(p, "a value");
    NodeId id = p->side >= SIDE_CONDITION ? parse_question(p) : NO_NODE;
    if (id)
        return id;
    const RuleToken *token = parser_take(p);
    if (kind != WORD_NAME) {
        id = node_number(p, token, token->number);
        types_of_number(p, id, kind);
    } else if (parser_accept(p, "@")) {
        return parse_named_pattern(p, token);
    } else if (strcmp(token->text, "phi") == 0) {
        return parse_phi(p, token, NULL);
    } else if (sees_call(p)) {
        return parse_call(p, token);
    } else {
        id = parse_keyword(p, token);
    }
    parse_annotation(p, id);
    return id;
}

static NodeId parse_prefixed(RuleParser *p)
{
    const RuleToken *origin = parser_peek(p, 0);
    if (parser_accept(p, "-")) {
        NodeId zero = node_number(p, origin, 0);
        return binary(p, origin, "sub", zero, parse_term(p));
    }
    if (parser_accept(p, "~")) {
        NodeId x = parse_term(p);
        return binary(p, origin, "xor", x, node_number(p, origin, -1));
    }
    if (p->side >= SIDE_CONDITION && parser_accept(p, "!")) {
        NodeId id = node_new(p, origin, NODE_NOT);
        node_add_operand(p, id, parse_term(p));
        types_restrict(p, p->nodes[id].operands[0], type_set_of(TYPE_I1));
        if (p->side == SIDE_CONDITION && (p->nodes[id].traits & NODE_NEEDS_FACTS))
            parser_fail(p, origin, "not knowing a fact proves nothing; state its opposite instead");
        return id;
    }
    if (!parser_accept(p, "("))
        return parse_atom(p);
    NodeId id = p->side >= SIDE_CONDITION ? parse_condition(p) : parse_expression(p);
    parser_expect(p, ")");
    return id;
}

static NodeId parse_term(RuleParser *p)
{
    if (p->depth == MAX_DEPTH)
        return parser_fail(p, parser_peek(p, 0), "a rule nests at most %d deep", MAX_DEPTH);
    p->depth++;
    NodeId id = parse_prefixed(p);
    p->depth--;
    return id;
}

static const Infix *seen_infix(const RuleParser *p, const Infix *table)
{
    while (table->sign && !parser_sees(p, table->sign))
        table++;
    return table->sign ? table : NULL;
}

static bool is_additive(const Infix *infix)
{
    return infix->sign[0] == '+' || infix->sign[0] == '-';
}

/* Arithmetic operators have no order of precedence, which nobody remembers alike. */
static NodeId parse_arithmetic(RuleParser *p)
{
    NodeId id = parse_term(p);
    const Infix *first = seen_infix(p, arithmetic);
    for (const Infix *infix = first; infix; infix = seen_infix(p, arithmetic)) {
        const RuleToken *origin = parser_take(p);
        if (infix != first && !(is_additive(infix) && is_additive(first)))
            return parser_fail(p, origin, "use brackets to mix '%s' with '%s'", first->sign,
                               infix->sign);
        id = binary(p, origin, infix->operation, id, parse_term(p));
    }
    return id;
}

NodeId parse_expression(RuleParser *p)
{
    NodeId id = parse_arithmetic(p);
    const Infix *infix = seen_infix(p, comparisons);
    if (!infix)
        return id;
    const RuleToken *origin = parser_take(p);
    return binary(p, origin, infix->operation, id, parse_arithmetic(p));
}
