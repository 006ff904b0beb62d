/* Gives a rule its meaning. Names are variables that may be poison, and flags that the rule can
 * see are variables too. What the matcher learns from facts is assumed only as far as facts hold:
 * of values that are not poison.
 *
 * A phi is its input over the edge taken, so one case for each kind of edge covers any number of
 * edges. A phi that reads itself is proved by induction on the visits to its block. */
#include "smt/rule-proofs/encode.h"

enum { ADDRESS_BITS = 64 };

static RuleValue value_of(RuleEncoding *e, NodeId id);

static const Rule *rule_of(const RuleEncoding *e)
{
    return &e->of->form->rule;
}

static void assume(RuleEncoding *e, Term fact)
{
    e->assumed = term_and(e->t, e->assumed, fact);
}

static Term is_not_poison(const RuleEncoding *e, RuleValue value)
{
    return term_not(e->t, value.scalar.poison);
}

static RuleValue plain_value(const RuleEncoding *e, Term bits)
{
    Term nowhere = term_const(e->t, ADDRESS_BITS, 0);
    return (RuleValue){{bits, TERM_FALSE}, nowhere, nowhere};
}

/* No object spans half the address space or wraps round its end. */
static void give_any_object(RuleEncoding *e, RuleValue *value)
{
    Terms *t = e->t;
    value->low = term_variable(t, ADDRESS_BITS);
    value->high = term_variable(t, ADDRESS_BITS);
    assume(e, term_ule(t, value->low, value->high));
    assume(e, term_not(t, term_sign(t, term_sub(t, value->high, value->low))));
}

static RuleValue any_value(RuleEncoding *e, Type type)
{
    RuleValue value = plain_value(e, term_variable(e->t, scalar_bits(type)));
    value.scalar.poison = term_variable(e->t, 1);
    if (type == TYPE_PTR)
        give_any_object(e, &value);
    return value;
}

/* Proving may pick the choices of what is replaced. What is kept, or decided a branch, is given. */
static Chooser *chooser_for(RuleEncoding *e, NodeId id)
{
    bool is_replaced =
        rule_is_pattern(rule_of(e), id) && !(rule_of(e)->nodes[id].traits & NODE_IS_KEPT);
    return is_replaced && !e->in_guard ? &e->source_choices : &e->other_choices;
}

static RuleValue undef_value(RuleEncoding *e, NodeId id, Type type)
{
    Chooser *chooser = chooser_for(e, id);
    RuleValue value = plain_value(e, chooser_choose(chooser, NO_TERM, scalar_bits(type)));
    if (type == TYPE_PTR) {
        value.low = chooser_choose(chooser, NO_TERM, ADDRESS_BITS);
        value.high = chooser_choose(chooser, NO_TERM, ADDRESS_BITS);
    }
    return value;
}

static RuleValue name_value(RuleEncoding *e, NodeId id, Type type)
{
    RuleValue value = any_value(e, type);
    if (rule_of(e)->nodes[id].kind == NODE_CONSTANT)
        value.scalar.poison = TERM_FALSE;
    for (const Pin *pin = e->of->pins; pin < e->of->pins + MAX_PINS; pin++) {
        Term number = term_const(e->t, scalar_bits(type), pin->value);
        if (pin->name == id && pin->value < scalar_bits(type))
            value.scalar.bits = number;
        else if (pin->name == id)
            assume(e, term_ule(e->t, number, value.scalar.bits));
    }
    return value;
}

static RuleValue literal_value(const RuleEncoding *e, NodeId id, Type type)
{
    const RuleNode *node = &rule_of(e)->nodes[id];
    Uint128 bits = rule_literal(node, type, case_type(e->of, node->count ? node->operands[0] : id));
    WideInt wide = {{(uint64_t)bits, (uint64_t)(bits >> 64)}};
    return plain_value(e, term_wide(e->t, scalar_bits(type), wide));
}

static RuleValue power_value(RuleEncoding *e, NodeId exponent, uint32_t width)
{
    Terms *t = e->t;
    Term amount = value_of(e, exponent).scalar.bits;
    assume(e, term_ult(t, amount, term_const(t, width, MIN(width, 64U))));
    return plain_value(e, term_binary(t, T_SHL, term_const(t, width, 1), amount));
}

static Term refines(const RuleEncoding *e, RuleValue source, RuleValue target)
{
    Terms *t = e->t;
    Term same_object =
        term_and(t, term_eq(t, source.low, target.low), term_eq(t, source.high, target.high));
    return term_and(t, encode_refines(t, source.scalar, target.scalar),
                    term_or(t, source.scalar.poison, same_object));
}

static RuleValue earlier_value(RuleEncoding *e, NodeId phi)
{
    if (!e->earlier[phi].scalar.bits)
        e->earlier[phi] = any_value(e, case_type(e->of, phi));
    return e->earlier[phi];
}

/* Conditions */

/* `bound` is true wherever the matcher could find the condition true. `exact` implies that it
 * is true outright, and not merely because a value is poison. */
typedef struct Truths {
    Term bound;
    Term exact;
} Truths;

static Term flag_of(RuleEncoding *e, NodeId id, Flags flag)
{
    const RuleNode *node = &rule_of(e)->nodes[id];
    /* This edge shows nothing of the flags that edges of another kind share. */
    if (node->edge && node->edge != e->of->edge)
        return term_variable(e->t, 1);
    value_of(e, id);
    for (uint32_t i = 0; i < MAX_NODE_FLAGS; i++)
        if (flag && rule_flag((Op)node->op, i) == flag)
            return e->flags[id][i];
    return TERM_FALSE;
}

static Term is_unusable(RuleEncoding *e, NodeId id)
{
    Term poison = value_of(e, id).scalar.poison;
    return term_or(e->t, poison, e->fails[id]);
}

static Truths fits(RuleEncoding *e, NodeId id)
{
    const RuleNode *node = &rule_of(e)->nodes[id];
    Term exact = term_not(e->t, is_unusable(e, id)), bound = exact;
    for (uint32_t i = 0; i < node->count && !(node->traits & NODE_IS_CONSTANT); i++)
        bound = term_or(e->t, bound, is_unusable(e, node->operands[i]));
    return (Truths){bound, exact};
}

static Truths expression_holds(RuleEncoding *e, NodeId id)
{
    Term unusable = is_unusable(e, id);
    Term exact = term_and(e->t, term_not(e->t, unusable), value_of(e, id).scalar.bits);
    bool is_constant = rule_of(e)->nodes[id].traits & NODE_IS_CONSTANT;
    return (Truths){is_constant ? exact : term_or(e->t, exact, unusable), exact};
}

static Truths holds(RuleEncoding *e, NodeId id)
{
    Terms *t = e->t;
    const RuleNode *node = &rule_of(e)->nodes[id];
    NodeId first = node->operands[0];
    Term truth;
    switch (node->kind) {
    case NODE_BOTH:
    case NODE_EITHER: {
        Truths a = holds(e, first), b = holds(e, node->operands[1]);
        TermOp join = node->kind == NODE_BOTH ? T_AND : T_OR;
        return (Truths){term_binary(t, join, a.bound, b.bound),
                        term_binary(t, join, a.exact, b.exact)};
    }
    case NODE_NOT:
        /* Only a wish negates what rests on facts, and the matcher may fail to know anything. */
        truth = node->traits & NODE_NEEDS_FACTS ? TERM_TRUE : term_not(t, holds(e, first).exact);
        break;
    case NODE_HAS_FLAG: truth = flag_of(e, first, node->flags); break;
    case NODE_FITS: return fits(e, first);
    case NODE_DEFINED: truth = is_not_poison(e, value_of(e, first)); break;
    case NODE_ONCE:
    case NODE_IDENTICAL:
    case NODE_BARE_ARMS: truth = term_variable(t, 1); break;
    default: return expression_holds(e, id);
    }
    return (Truths){truth, truth};
}

/* Operations */

/* A flag that the rule neither shows nor keeps can only add poison to the left side. */
static void give_flags(RuleEncoding *e, NodeId id, Operation *operation)
{
    const RuleNode *node = &rule_of(e)->nodes[id];
    bool is_open = node->traits & (NODE_SHOWS_FLAGS | NODE_IS_KEPT);
    bool takes_flags = node->op != OP_SELECT || type_is_float(operation->result_type);
    Term inbounds = TERM_FALSE;
    for (uint32_t i = 0; i < MAX_NODE_FLAGS; i++) {
        Flags flag = takes_flags ? rule_flag((Op)node->op, i) : 0;
        Term set = !flag                      ? TERM_FALSE
                   : node->flags & flag       ? TERM_TRUE
                   : node->flag_conditions[i] ? holds(e, node->flag_conditions[i]).bound
                   : is_open                  ? term_variable(e->t, 1)
                                              : TERM_FALSE;
        if (flag)
            operation->flag_terms[floor_log2(flag)] = set;
        inbounds = flag == FLAG_INBOUNDS ? set : inbounds;
        e->flags[id][i] = set;
    }
    for (uint32_t i = 0; i < MAX_NODE_FLAGS; i++)
        if (rule_flag((Op)node->op, i) == FLAG_NUSW)
            operation->flag_terms[floor_log2(FLAG_NUSW)] = e->flags[id][i] =
                term_or(e->t, e->flags[id][i], inbounds);
    if (takes_flags && (node->traits & NODE_IS_KEPT) && (op_table[node->op].flags & FLAG_NSZ))
        operation->flag_terms[floor_log2(FLAG_NSZ)] = term_variable(e->t, 1);
}

static Term is_inside(Terms *t, RuleValue pointer, Term address)
{
    return term_and(t, term_ule(t, pointer.low, address), term_ule(t, address, pointer.high));
}

static RuleValue address_value(RuleEncoding *e, const Operation *gep, RuleValue base)
{
    Terms *t = e->t;
    Term from = base.scalar.bits, index = gep->operands[1].bits, stride = gep->operands[2].bits;
    Term offset = term_mul(t, index, stride), to = term_add(t, from, offset);
    Term went_down = term_ult(t, to, from);
    Term inside = term_and(t, is_inside(t, base, from), is_inside(t, base, to));
    const struct {
        Flags flag;
        Term broken;
    } flags[] = {
        {FLAG_NUSW, term_or(t, term_binary(t, T_SMUL_OVERFLOWS, index, stride),
                            term_xor(t, went_down, term_sign(t, offset)))},
        {FLAG_NUW, term_or(t, term_binary(t, T_UMUL_OVERFLOWS, index, stride), went_down)},
        {FLAG_INBOUNDS, term_not(t, term_or(t, term_is(t, index, 0), inside))},
    };
    Term poison = term_or(t, base.scalar.poison, gep->operands[1].poison);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        poison = term_or(t, poison,
                         term_and(t, gep->flag_terms[floor_log2(flags[i].flag)], flags[i].broken));
    return (RuleValue){{to, poison}, base.low, base.high};
}

static RuleValue operation_value(RuleEncoding *e, NodeId id, Type type)
{
    Terms *t = e->t;
    const RuleNode *node = &rule_of(e)->nodes[id];
    Operation operation = {.op = (Op)node->op,
                           .predicate = (Predicate)node->predicate,
                           .operand_type = case_type(e->of, node->operands[node->op == OP_SELECT]),
                           .result_type = type};
    RuleValue in[3] = {0};
    for (uint32_t i = 0; i < node->count; i++) {
        in[i] = value_of(e, node->operands[i]);
        operation.operands[i] = in[i].scalar;
    }
    give_flags(e, id, &operation);
    if (node->op == OP_GEP)
        return address_value(e, &operation, in[0]);
    Meaning meaning = encode_operation(chooser_for(e, id), &operation);
    CHECK(!meaning.unknown);
    e->fails[id] = meaning.undefined;
    RuleValue value = plain_value(e, meaning.result.bits);
    value.scalar.poison = meaning.result.poison;
    if (node->op == OP_INTTOPTR)
        give_any_object(e, &value);
    if (node->op == OP_SELECT) {
        value.low = term_ite(t, in[0].scalar.bits, in[1].low, in[2].low);
        value.high = term_ite(t, in[0].scalar.bits, in[1].high, in[2].high);
    }
    return value;
}

static RuleValue new_value(RuleEncoding *e, NodeId id)
{
    const RuleNode *node = &rule_of(e)->nodes[id];
    Type type = case_type(e->of, id);
    if (node_reads_phi(rule_of(e), id))
        return earlier_value(e, node->operands[0]);
    switch (node->kind) {
    case NODE_VALUE:
    case NODE_CONSTANT: return name_value(e, id, type);
    case NODE_POWER: return power_value(e, node->operands[0], scalar_bits(type));
    case NODE_UNDEF: return undef_value(e, id, type);
    case NODE_OPERATION: return operation_value(e, id, type);
    case NODE_PHI: return value_of(e, node->operands[e->of->edge - 1]);
    case NODE_SAME:
    case NODE_SETTLED: return value_of(e, node->operands[0]); /* a freeze would only refine it */
    case NODE_POISON: {
        RuleValue value = plain_value(e, term_const(e->t, scalar_bits(type), 0));
        value.scalar.poison = TERM_TRUE;
        return value;
    }
    default: return literal_value(e, id, type);
    }
}

static RuleValue value_of(RuleEncoding *e, NodeId id)
{
    if (e->values[id].scalar.bits)
        return e->values[id];
    const RuleNode *node = &rule_of(e)->nodes[id];
    e->fails[id] = TERM_FALSE;
    RuleValue value = e->values[id] = new_value(e, id);
    if (node->traits & NODE_IS_CONSTANT)
        e->fails[id] = term_or(e->t, e->fails[id], value.scalar.poison);
    for (uint32_t i = 0; i < node->count && node->kind != NODE_WIDTH; i++)
        if (e->fails[node->operands[i]])
            e->fails[id] = term_or(e->t, e->fails[id], e->fails[node->operands[i]]);
    return value;
}

/* The whole rule */

/* Branching on poison is undefined, so what decided the edge is none. */
static void assume_guard(RuleEncoding *e, EdgeGuard guard)
{
    if (guard.kind == GUARD_NONE)
        return;
    e->in_guard = true;
    RuleValue selector = value_of(e, guard.selector);
    Term taken = guard.kind == GUARD_CASE ? value_of(e, guard.constant).scalar.bits
                                          : term_truth(guard.kind == GUARD_WHEN);
    e->in_guard = false;
    assume(e, is_not_poison(e, selector));
    assume(e, term_eq(e->t, selector.scalar.bits, taken));
}

/* On the visit before, the rule held. That says something only of a right side that is a phi of
 * the block, or that cannot have changed since. */
static void assume_induction(RuleEncoding *e)
{
    const Rule *rule = rule_of(e);
    const RuleNode *right = &rule->nodes[rule->right];
    if (rule->nodes[rule->left].kind != NODE_PHI || !e->earlier[rule->left].scalar.bits)
        return;
    if (rule->right == rule->beside)
        assume(e, refines(e, e->earlier[rule->left], earlier_value(e, rule->beside)));
    else if (right->kind == NODE_VALUE || (right->traits & NODE_IS_CONSTANT))
        assume(e, refines(e, e->earlier[rule->left], value_of(e, rule->right)));
}

/* The rewriter declines unless it can compute every constant of the right side. */
static void assume_constants(RuleEncoding *e, NodeId id, bool *seen)
{
    const RuleNode *node = &rule_of(e)->nodes[id];
    if (seen[id] || rule_is_pattern(rule_of(e), id))
        return;
    seen[id] = true;
    if (node->traits & NODE_IS_CONSTANT)
        assume(e, term_not(e->t, e->fails[id]));
    else if (node->kind == NODE_PHI)
        assume_constants(e, node->operands[e->of->edge - 1], seen);
    else
        for (uint32_t i = 0; i < node->count; i++)
            assume_constants(e, node->operands[i], seen);
}

static void assume_conditions(RuleEncoding *e)
{
    const Rule *rule = rule_of(e);
    for (uint32_t i = 0; i < rule->condition_count; i++) {
        RuleCondition condition = rule->conditions[i];
        uint8_t edge = rule->nodes[condition.node].edge;
        if (edge && edge != e->of->edge)
            continue;
        Truths truths = holds(e, condition.node);
        e->matches = term_and(e->t, e->matches, truths.exact);
        if (!condition.is_wish)
            assume(e, truths.bound);
    }
}

void rule_encode(RuleEncoding *e, Terms *t, const RuleCase *of)
{
    const Rule *rule = &of->form->rule;
    e->t = e->source_choices.terms = e->other_choices.terms = t;
    e->of = of;
    e->assumed = e->matches = TERM_TRUE;
    RuleValue left = value_of(e, rule->left), right = value_of(e, rule->right);
    assume_constants(e, rule->right, (bool[MAX_RULE_NODES]){0});
    assume_conditions(e);
    if (of->edge)
        assume_guard(e, rule->guards[of->edge - 1]);
    assume_induction(e);
    Term differs = term_or(t, e->fails[rule->right], term_not(t, refines(e, left, right)));
    e->wrong = term_and(t, term_not(t, e->fails[rule->left]), differs);
}

void rule_encoding_free(RuleEncoding *e)
{
    VEC_FREE(&e->source_choices.variables);
    VEC_FREE(&e->other_choices.variables);
}
