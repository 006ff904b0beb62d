/* Functions that are the left side of a rewrite rule, or miss it by one detail. A rule that is
 * right but matched too eagerly goes wrong only on the near misses.
 *
 * Constants are drawn until the rule's conditions on them hold. A phi's kinds of edge become the
 * arms of a dispatch ahead of its block or, if they name a phi, of one that leads back to it. */
#include "fuzz/generate/generator.h"

#include "optimizer/rules/match.h"

enum { TRIES = 60, MOST_INPUTS = 6, MOST_ARMS = MAX_NODE_OPERANDS + 1, LONGEST_STRIDE = 40 };

typedef struct Instance {
    Generator *g;
    Match match; /* the rule, with the type and the value of each node */
    const RuleNode *nodes;
    NodeId spoiled; /* the node that is built wrongly, or NO_NODE */
    uint32_t next_parameter;
    /* Keeping a flag is often wrong only if every operation had it and the constants are large. */
    Flags shared_flags;
    bool has_extreme_constants;
} Instance;

static Type type_of_node(const Instance *in, NodeId id)
{
    return match_type(&in->match, id);
}

static Type some_type_in(Generator *g, TypeSet set)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        Type t = percent(g, 15) ? between(g, 1, 64)
                                : ONE_OF(g, Type, 1, 8, 8, 8, 8, 16, 16, 32, 32, 64, 128,
                                         TYPE_FLOAT, TYPE_DOUBLE, TYPE_PTR);
        if (type_set_has(set, t))
            return t;
    }
    return type_set_next(set, TYPE_VOID);
}

/* Every form has some types that fit, or it would have no proof. */
static void choose_types(Instance *in)
{
    const Rule *rule = in->match.rule;
    do {
        for (uint32_t k = 0; k < rule->type_count; k++)
            in->match.types[k] = some_type_in(in->g, rule->types[k]);
    } while (!rule_casts_fit(rule, in->match.types));
}

static bool suits_dialect(const Instance *in)
{
    for (NodeId id = 1; id < in->match.rule->pattern_end; id++)
        if (!op_suits_dialect(in->g, (Op)in->nodes[id].op) ||
            (in->nodes[id].kind == NODE_UNDEF && in->g->options->dialect))
            return false;
    return true;
}

static bool needs_facts(const Instance *in)
{
    for (uint32_t i = 0; i < in->match.rule->condition_count; i++)
        if (in->nodes[in->match.rule->conditions[i].node].traits & NODE_NEEDS_FACTS)
            return true;
    return false;
}

/* Constants */

static Value literal(Instance *in, NodeId id)
{
    const RuleNode *node = &in->nodes[id];
    Type t = type_of_node(in, id);
    return arith_constant(
        in->g->f, t, rule_literal(node, t, type_of_node(in, node->count ? node->operands[0] : id)));
}

static Value drawn_constant(Generator *g, Type t)
{
    if (type_is_word(t) && percent(g, 30))
        return constant_between(g, t, 0, t + 1);
    Value v = some_constant(g, t);
    return value_op(g->f, v) == OP_CONST ? v : const_zero(g->f, t);
}

/* Near a limit of its own type, or of a narrower one that the rule names. */
static Value extreme_constant(const Instance *in, Type t)
{
    Generator *g = in->g;
    Type other = in->match.types[below(g, MAX(in->match.rule->type_count, 1u))];
    uint32_t bits = type_is_word(other) && other < t ? other : t;
    uint64_t half = UINT64_C(1) << (bits - 1);
    uint64_t limit = ONE_OF(g, uint64_t, half, half, 0 - half, 2 * half);
    uint64_t distance = percent(g, 50) ? below(g, 3) : random_next(&g->random) & (half - 1) >> 1;
    return const_int(g->f, t, (int64_t)(percent(g, 60) ? limit - distance : limit + distance));
}

static Value constant_for(const Instance *in, Type t)
{
    return in->has_extreme_constants && type_is_word(t) && percent(in->g, 80)
               ? extreme_constant(in, t)
               : drawn_constant(in->g, t);
}

/* Also forgets the other nodes that have this `edge` field. */
static void draw_constants(Instance *in, uint32_t edge)
{
    const Rule *rule = in->match.rule;
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        NodeKind kind = in->nodes[id].kind;
        if (in->nodes[id].edge != edge)
            continue;
        in->match.values[id] = kind == NODE_CONSTANT   ? constant_for(in, type_of_node(in, id))
                               : node_is_literal(kind) ? literal(in, id)
                                                       : NO_VALUE;
    }
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        if (in->nodes[id].edge != edge || in->nodes[id].kind != NODE_POWER)
            continue;
        Type t = type_of_node(in, id);
        uint32_t bit = percent(in->g, 25) ? t - 1 : below(in->g, t);
        in->match.values[in->nodes[id].operands[0]] = const_bits(in->g->f, t, bit);
        in->match.values[id] = constant_mask(in->g, t, bit, bit + 1);
    }
}

static bool constants_suit(const Instance *in, uint32_t edge)
{
    const Rule *rule = in->match.rule;
    for (uint32_t i = 0; i < rule->condition_count; i++) {
        const RuleNode *node = &in->nodes[rule->conditions[i].node];
        if (node->edge == edge && (node->traits & NODE_IS_CONSTANT) &&
            !evaluate_condition(&in->match, rule->conditions[i].node))
            return false;
    }
    return true;
}

static void choose_constants(Instance *in, uint32_t edge)
{
    draw_constants(in, edge);
    for (uint32_t tries = percent(in->g, 85) ? TRIES : 0; tries && !constants_suit(in, edge);
         tries--)
        draw_constants(in, edge);
}

/* Nodes */

static Value next_argument(Instance *in, Type t)
{
    uint32_t next = in->next_parameter;
    Value earlier = next && percent(in->g, 15) ? func_arg(below(in->g, next)) : NO_VALUE;
    if (earlier && type_of(in->g, earlier) == t)
        return earlier;
    if (next == in->g->f->parameter_count || type_of(in->g, func_arg(next)) != t)
        return leaf(in->g, t);
    return func_arg(in->next_parameter++);
}

/* Some of its bits, or its range, are known. */
static Value bounded(Generator *g, Value x)
{
    Type t = type_of(g, x);
    Op op = ONE_OF(g, Op, OP_AND, OP_AND, OP_AND, OP_OR, OP_LSHR, OP_SHL, OP_ASHR);
    Value y = op_has(op, TRAIT_MAY_POISON) ? constant_between(g, t, 0, t) : drawn_constant(g, t);
    return build_binary(&g->at, op, 0, x, y);
}

static Value free_value(Instance *in, Type t)
{
    Generator *g = in->g;
    Value x = next_argument(in, t);
    if (type_is_word(t) && percent(g, needs_facts(in) ? 75 : 5))
        return bounded(g, x);
    return t != TYPE_PTR && percent(g, 10) ? expression_or_constant(g, t, 1) : x;
}

static Value build_node(Instance *in, NodeId id);

/* The name that a `same` condition pairs with this one, or NO_NODE. */
static NodeId wished_twin(const Instance *in, NodeId id)
{
    for (uint32_t i = 0; i < in->match.rule->condition_count; i++) {
        const RuleNode *node = &in->nodes[in->match.rule->conditions[i].node];
        if (node->kind == NODE_IDENTICAL && node->operands[1] == id && node->operands[0] != id)
            return node->operands[0];
    }
    return NO_NODE;
}

static Value named_value(Instance *in, NodeId id)
{
    NodeId twin = wished_twin(in, id);
    Value v = twin && percent(in->g, 80) ? in->match.values[twin] : NO_VALUE;
    return v ? v : free_value(in, type_of_node(in, id));
}

static Value build_operation(Instance *in, NodeId id)
{
    Generator *g = in->g;
    RuleNode node = in->nodes[id];
    Type t = type_of_node(in, id);
    Value operands[MAX_NODE_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++)
        operands[i] = build_node(in, node.operands[i]);
    if (id == in->spoiled) {
        node.flags = 0;
        if (node.op == OP_ICMP && percent(g, 70))
            node.predicate = (uint8_t)some_int_predicate(g);
        else if (op_shape(node.op) == SHAPE_INT_BINARY && percent(g, 30))
            node.op = (uint8_t)some_op_like(g, node.op);
    }
    if (node.op == OP_GEP)
        operands[2] =
            const_bits(g->f, TYPE_I64, const_unsigned(g->f, operands[2]) % LONGEST_STRIDE);
    if (node.count == 2 && type_of(g, operands[0]) == type_of(g, operands[1]) &&
        percent(g, op_has(node.op, TRAIT_COMMUTES) || id == in->spoiled ? 25 : 0)) {
        Value first = operands[0];
        operands[0] = operands[1];
        operands[1] = first;
    }
    Flags flags =
        in->shared_flags ? op_table[node.op].flags & in->shared_flags : some_flags(g, node.op);
    return build_rule_operation(&g->at, &node, t, node.flags | flags, operands);
}

static Value spoil_leaf(Generator *g, Value v)
{
    if (value_is_word_const(g->f, v))
        return const_int(g->f, type_of(g, v),
                         (int64_t)(const_unsigned(g->f, v) + ONE_OF(g, uint64_t, 1, UINT64_MAX)));
    return type_of(g, v) == TYPE_PTR ? v : expression_or_constant(g, type_of(g, v), 0);
}

static Value build_node(Instance *in, NodeId id)
{
    Generator *g = in->g;
    Value *v = &in->match.values[id];
    Type t = type_of_node(in, id);
    NodeKind kind = in->nodes[id].kind;
    if (!*v)
        *v = kind == NODE_OPERATION ? build_operation(in, id)
             : kind == NODE_SAME    ? build_node(in, in->nodes[id].operands[0])
             : kind == NODE_UNDEF   ? const_undef(g->f, t)
             : kind == NODE_POISON  ? const_poison(g->f, t)
                                    : named_value(in, id);
    return id == in->spoiled && kind != NODE_OPERATION ? spoil_leaf(g, *v) : *v;
}

/* Phis */

typedef struct Arms {
    uint32_t count;
    uint32_t kinds[MOST_ARMS];
} Arms;

static bool leads_back(const Instance *in, uint32_t kind)
{
    for (NodeId id = 1; id < in->match.rule->pattern_end; id++)
        if (in->nodes[id].edge == kind + 1 && in->nodes[id].kind == NODE_SAME &&
            in->nodes[in->nodes[id].operands[0]].kind == NODE_PHI)
            return true;
    return false;
}

static Arms list_arms(const Instance *in, bool back)
{
    Arms arms = {0};
    for (uint32_t kind = 0; kind < in->match.rule->edge_kinds; kind++)
        if (leads_back(in, kind) == back)
            arms.kinds[arms.count++] = kind;
    if (arms.count == 1 && (in->match.rule->edge_kinds == 1 || percent(in->g, 25)))
        arms.kinds[arms.count++] = arms.kinds[0];
    return arms;
}

/* Returns the index of the new edge. */
static uint32_t write_arm(Instance *in, Block start, uint32_t kind, Block join)
{
    Generator *g = in->g;
    const Rule *rule = in->match.rule;
    Scope scope = scope_open(g);
    Value inputs[MAX_RULE_NODES] = {0};
    g->at = builder_at_end(g->f, start);
    choose_constants(in, kind + 1);
    if (rule->guards[kind].kind == GUARD_CASE) {
        Edge edge = pred_edge(g->f, start, 0);
        NodeId name = rule->guards[kind].constant;
        name = in->nodes[name].kind == NODE_SAME ? in->nodes[name].operands[0] : name;
        if (edge.index)
            in->match.values[name] = operand(g->f, block_terminator(g->f, edge.block), edge.index);
    }
    for (NodeId id = 1; id < rule->pattern_end; id++)
        if (in->nodes[id].kind == NODE_PHI)
            inputs[id] = build_node(in, in->nodes[id].operands[kind]);
    build_jump(&g->at, join);
    uint32_t edge = pred_count(g->f, join) - 1;
    for (NodeId id = 1; id < rule->pattern_end; id++)
        if (inputs[id])
            operand_set(g->f, in->match.values[id], edge, inputs[id]);
    scope_close(g, scope);
    return edge;
}

/* Case i goes to block i, which is new; the last is the default. */
static void write_cases(Generator *g, Value selector, Block *blocks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = block_new(g->f);
    Value v = build_switch(&g->at, selector, blocks[count - 1]);
    for (uint32_t i = 0; i + 1 < count && (i < 2 || type_of(g, selector) != TYPE_I1); i++)
        switch_add_case(g->f, v, const_int(g->f, type_of(g, selector), i), blocks[i]);
}

static void write_entering_arms(Instance *in, Block join)
{
    Generator *g = in->g;
    Arms arms = list_arms(in, false);
    EdgeGuard guard = in->match.rule->guards[arms.kinds[0]];
    choose_constants(in, arms.kinds[0] + 1);
    /* A bare diamond becomes a select before any rule sees its phi's users. */
    bool branches = arms.count == 2 && (guard.kind ? guard.kind != GUARD_CASE : percent(g, 50));
    Value selector =
        guard.kind ? build_node(in, guard.selector) : leaf(g, branches ? TYPE_I1 : TYPE_I8);
    Block blocks[MOST_ARMS];
    if (branches) {
        bool inverted = guard.kind == GUARD_UNLESS;
        blocks[0] = block_new(g->f);
        blocks[1] = block_new(g->f);
        build_branch(&g->at, selector, blocks[inverted], blocks[!inverted]);
    } else {
        write_cases(g, selector, blocks, arms.count);
    }
    for (uint32_t i = 0; i < arms.count; i++)
        write_arm(in, blocks[i], arms.kinds[i], join);
}

/* Each edge that leads back is taken once. */
static void write_returning_arms(Instance *in, Block join)
{
    Generator *g = in->g;
    Arms arms = list_arms(in, true);
    g->at = builder_at_end(g->f, join);
    if (!arms.count)
        return;
    Value trip = build_phi(g->f, join, TYPE_I8);
    for (uint32_t edge = 0; edge < pred_count(g->f, join); edge++)
        operand_set(g->f, trip, edge, const_zero(g->f, TYPE_I8));
    Value next = build_binary(&g->at, OP_ADD, 0, trip, const_int(g->f, TYPE_I8, 1));
    Block blocks[MOST_ARMS + 1];
    write_cases(g, trip, blocks, arms.count + 1);
    for (uint32_t i = 0; i < arms.count; i++)
        operand_set(g->f, trip, write_arm(in, blocks[i], arms.kinds[i], join), next);
    g->at = builder_at_end(g->f, blocks[arms.count]);
}

static void write_phis(Instance *in)
{
    Block join = block_new(in->g->f);
    for (NodeId id = 1; id < in->match.rule->pattern_end; id++) {
        if (in->nodes[id].kind == NODE_PHI)
            in->match.values[id] = build_phi(in->g->f, join, type_of_node(in, id));
        else if (in->nodes[id].kind == NODE_VALUE && !in->nodes[id].edge)
            build_node(in, id);
    }
    write_entering_arms(in, join);
    write_returning_arms(in, join);
}

/* The function */

/* A node that is returned too, which gives it a second use; or NO_NODE. */
static NodeId choose_second_result(const Instance *in)
{
    const Rule *rule = in->match.rule;
    if (rule->beside)
        return rule->beside;
    NodeId id = (NodeId)between(in->g, 1, rule->pattern_end - 1U);
    bool is_inner = in->nodes[id].kind == NODE_OPERATION && !in->nodes[id].edge && id != rule->left;
    return is_inner && percent(in->g, 50) ? id : NO_NODE;
}

static void start_function(Instance *in, uint32_t number, Type result)
{
    Type parameters[MOST_INPUTS];
    uint32_t count = 0;
    for (NodeId id = 1; id < in->match.rule->pattern_end && count + 1 < MOST_INPUTS; id++)
        if (in->nodes[id].kind == NODE_VALUE)
            parameters[count++] = type_of_node(in, id);
    if (in->match.rule->edge_kinds || !count)
        parameters[count++] = TYPE_I8;
    start_idiom_function(in->g, number, result, parameters, count);
    in->match.f = in->g->f;
}

bool write_instance_of(Generator *g, uint32_t number, uint32_t form)
{
    Instance in = {.g = g};
    match_choose_form(&in.match, form);
    const Rule *rule = in.match.rule;
    in.nodes = rule->nodes;
    if (!suits_dialect(&in))
        return false;
    choose_types(&in);
    in.shared_flags = percent(g, 40) ? (Flags)random_next(&g->random) & FLAG_POISONING : 0;
    in.has_extreme_constants = percent(g, in.shared_flags ? 50 : 25);
    if (percent(g, 40))
        in.spoiled = (NodeId)between(g, 1, rule->pattern_end - 1U);
    NodeId second = choose_second_result(&in);
    Type types[] = {type_of_node(&in, rule->left), second ? type_of_node(&in, second) : TYPE_VOID};
    Type result = second ? type_struct(g->m, NULL, types, 2, false) : types[0];
    start_function(&in, number, result);
    choose_constants(&in, 0);
    if (rule->edge_kinds)
        write_phis(&in);
    Value v = build_node(&in, rule->left);
    if (second) {
        v = build_insert_field(&g->at, const_poison(g->f, result), v, 0);
        v = build_insert_field(&g->at, v, build_node(&in, second), 1);
    }
    build_ret(&g->at, v);
    return true;
}

void write_rule_instance(Generator *g, uint32_t number)
{
    while (!write_instance_of(g, number, below(g, compiled_form_count)))
        continue;
}
