/* Infers a rule's types by unification. Each set of nodes that share a type keeps the types that
 * are still possible. Whatever stays open is a type variable, which the left side must bind. */
#include "optimizer/rules/language/parser.h"

#include <string.h>

const TypeSet all_types = {UINT64_MAX, UINT8_MAX};
const TypeSet integer_types = {UINT64_MAX, TYPES_I128};
const TypeSet float_types = {0, TYPES_FLOAT | TYPES_DOUBLE};
const TypeSet number_types = {UINT64_MAX, TYPES_I128 | TYPES_FLOAT | TYPES_DOUBLE};

static NodeId leader_of(const RuleParser *p, NodeId id)
{
    while (p->leaders[id] != id)
        id = p->leaders[id];
    return id;
}

static bool narrow(TypeSet *set, TypeSet by)
{
    set->widths &= by.widths;
    set->rest &= by.rest;
    return set->widths || set->rest;
}

void types_restrict(RuleParser *p, NodeId id, TypeSet set)
{
    if (!p->failed && !narrow(&p->possible[leader_of(p, id)], set))
        parser_fail(p, p->origins[id], "no type suits '%s' here", p->origins[id]->text);
}

void types_unify(RuleParser *p, NodeId id, NodeId other)
{
    types_restrict(p, id, p->possible[leader_of(p, other)]);
    if (!p->failed)
        p->leaders[leader_of(p, other)] = leader_of(p, id);
}

static void types_of_cast(RuleParser *p, NodeId id, NodeId source)
{
    TypeSet from = integer_types, to = integer_types;
    switch (p->nodes[id].op) {
    case OP_FPTRUNC:
        from = type_set_of(TYPE_DOUBLE);
        to = type_set_of(TYPE_FLOAT);
        break;
    case OP_FPEXT:
        from = type_set_of(TYPE_FLOAT);
        to = type_set_of(TYPE_DOUBLE);
        break;
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: from = float_types; break;
    case OP_UITOFP:
    case OP_SITOFP: to = float_types; break;
    case OP_PTRTOINT: from = type_set_of(TYPE_PTR); break;
    case OP_INTTOPTR: to = type_set_of(TYPE_PTR); break;
    case OP_BITCAST: from = to = number_types; break;
    default: break;
    }
    types_restrict(p, source, from);
    types_restrict(p, id, to);
}

static void types_of_comparison(RuleParser *p, NodeId id, TypeSet operands, TypeSet result)
{
    const RuleNode *node = &p->nodes[id];
    types_unify(p, node->operands[0], node->operands[1]);
    types_restrict(p, node->operands[0], operands);
    types_restrict(p, id, result);
}

static void types_all_alike(RuleParser *p, NodeId id, uint32_t first, TypeSet set)
{
    types_restrict(p, id, set);
    for (uint32_t i = first; i < p->nodes[id].count; i++)
        types_unify(p, p->nodes[id].operands[i], id);
}

void types_of_operation(RuleParser *p, NodeId id)
{
    static const TypeSet whole_byte_pairs = {UINT64_C(0x8000800080008000), TYPES_I128};
    static const TypeSet comparable = {UINT64_MAX, TYPES_I128 | TYPES_PTR};
    static const TypeSet several_bits = {UINT64_MAX - 1, TYPES_I128};
    const RuleNode *node = &p->nodes[id];
    TypeSet truth = type_set_of(TYPE_I1);
    switch (op_shape((Op)node->op)) {
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY: types_all_alike(p, id, 0, float_types); break;
    case SHAPE_ICMP: types_of_comparison(p, id, comparable, truth); break;
    case SHAPE_FCMP: types_of_comparison(p, id, float_types, truth); break;
    case SHAPE_THREE_WAY: types_of_comparison(p, id, integer_types, several_bits); break;
    case SHAPE_CAST: types_of_cast(p, id, node->operands[0]); break;
    case SHAPE_SELECT:
        types_restrict(p, node->operands[0], truth);
        types_all_alike(p, id, 1, all_types);
        break;
    case SHAPE_GEP:
        types_restrict(p, id, type_set_of(TYPE_PTR));
        types_unify(p, node->operands[0], id);
        types_restrict(p, node->operands[1], type_set_of(TYPE_I64));
        types_restrict(p, node->operands[2], type_set_of(TYPE_I64));
        break;
    default: types_all_alike(p, id, 0, node->op == OP_BSWAP ? whole_byte_pairs : integer_types);
    }
}

/* A number has only the types that hold it exactly, as signed or as unsigned. */
void types_of_number(RuleParser *p, NodeId id, RuleTokenKind kind)
{
    int64_t number = p->nodes[id].number;
    if (kind == WORD_FLOAT) {
        double wide;
        memcpy(&wide, &number, sizeof wide);
        types_restrict(p, id, (float)wide == wide ? float_types : type_set_of(TYPE_DOUBLE));
        return;
    }
    uint64_t significant = number < 0 ? ~(uint64_t)number << 1 | 1 : (uint64_t)number | 1;
    types_restrict(p, id, (TypeSet){UINT64_MAX << floor_log2(significant), TYPES_I128});
}

Type types_named(const char *text)
{
    if (text[0] == 'i' && text[1] >= '1' && text[1] <= '9') {
        char *end;
        unsigned long width = strtoul(text + 1, &end, 10);
        return !*end && (width <= 64 || width == 128) ? type_int((uint32_t)width) : TYPE_VOID;
    }
    return strcmp(text, "float") == 0    ? TYPE_FLOAT
           : strcmp(text, "double") == 0 ? TYPE_DOUBLE
           : strcmp(text, "ptr") == 0    ? TYPE_PTR
                                         : TYPE_VOID;
}

/* Sets with the same fixed type share an entry. */
static uint8_t add_type(RuleParser *p, NodeId id, TypeSet stated)
{
    TypeSet set = p->possible[leader_of(p, id)];
    const RuleToken *origin = p->origins[id];
    if (type_set_only(set)) {
        for (uint8_t i = 0; i < p->rule.type_count; i++)
            if (type_set_only(p->types[i]) == type_set_only(set))
                return i;
    } else if (!rule_is_pattern(&p->rule, id)) {
        return parser_fail(p, origin, "nothing decides the type of '%s'; add ':TYPE'",
                           origin->text);
    } else if (!narrow(&set, stated)) {
        return parser_fail(p, origin, "none of the stated types suits '%s'", origin->text);
    }
    if (p->rule.type_count == MAX_RULE_TYPES)
        return parser_fail(p, origin, "a rule has at most %d types", MAX_RULE_TYPES);
    p->types[p->rule.type_count] = set;
    return p->rule.type_count++;
}

void types_finish(RuleParser *p, TypeSet stated)
{
    uint8_t entry_after[MAX_RULE_NODES] = {0};
    for (NodeId id = 1; id < p->rule.node_count && !p->failed; id++) {
        NodeId leader = leader_of(p, id);
        if (!entry_after[leader])
            entry_after[leader] = add_type(p, id, stated) + 1;
        p->nodes[id].type = entry_after[leader] - 1;
    }
}
