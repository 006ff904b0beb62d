/* Matches the phis of a rule, one edge at a time. A rule is proved for the one edge that was
 * taken, and three things checked here make that enough for any number of edges: all its phis are
 * in one block, every edge is of a kind that it lists, and a plain name stands for one value that
 * exists before the block is entered. */
#include "optimizer/rules/match.h"

#include <string.h>

enum {
    MAX_SIBLINGS_TRIED = 12, /* value numbering finds the twins that are further apart */
    FIRST_EDGE_TRIES = 2,    /* a commutative input can bind a plain name either way round */
};

/* Dominating the block is not enough: a sibling phi does that, yet on a back edge it has moved on
 * to the next iteration's value. */
static bool available_on_entry(const Match *m, Value v)
{
    if (!value_is_inst(m->f, v))
        return true;
    Block home = value_block(m->f, v);
    return home != m->block && dom_dominates(m->dom, home, m->block);
}

/* Any two inputs would do for the quick tests, but most rules are ruled out by two that differ from
 * each other and from the phi. */
static void sample_inputs(Match *m)
{
    const Func *f = m->f;
    Value first = m->root, second = m->root;
    for (uint32_t i = 0; i < operand_count(f, m->root) && second == m->root; i++) {
        Value input = operand(f, m->root, i);
        if (first == m->root)
            first = input;
        else if (input != first)
            second = input;
    }
    m->sampled_inputs[0] = first;
    m->sampled_inputs[1] = second == m->root ? first : second;
    for (uint32_t i = 0; i < COUNT_OF(m->sampled_inputs); i++)
        m->root_keys[i] = value_key(f, m->sampled_inputs[i]);
}

bool match_phi_root(Match *m)
{
    const Func *f = m->f;
    if (!m->dom || operand_count(f, m->root) == 0)
        return false;
    m->lanes = 0;
    m->block = value_block(f, m->root);
    sample_inputs(m);
    Value choice = block_terminator(f, m->dom->parent[m->block]);
    m->decider = value_op(f, choice);
    m->selector_key = operand_count(f, choice) ? value_key(f, operand(f, choice, 0)) : 0;
    return match_compiled(m, OP_PHI);
}

bool match_input(Match *m, NodeId phi, NodeId input)
{
    match_load(m, input, operand(m->f, m->values[phi], m->edge));
    return true;
}

/* The successor edge of `above` that every path to the current edge last left it by. */
static bool find_deciding_edge(const Match *m, Block above, uint32_t *index)
{
    const Func *f = m->f;
    Edge entering = pred_edge(f, m->block, m->edge);
    if (entering.block == above) {
        *index = entering.index;
        return true;
    }
    Block arm = entering.block;
    for (uint32_t i = 0; succ_count(f, above) == 2 && i < 2; i++)
        if (dom_dominates(m->dom, block_succ(f, above, i), entering.block))
            arm = block_succ(f, above, i);
    if (pred_count(f, arm) != 1 || block_pred(f, arm, 0) != above)
        return false;
    *index = pred_edge(f, arm, 0).index;
    return true;
}

bool match_guard(Match *m, uint32_t kind)
{
    const EdgeGuard *guard = &m->rule->guards[kind];
    Block above = m->dom->parent[m->block];
    Value choice = block_terminator(m->f, above);
    uint32_t index;
    if (value_op(m->f, choice) != (guard->kind == GUARD_CASE ? OP_SWITCH : OP_BRANCH) ||
        !find_deciding_edge(m, above, &index) || (index == 0) != (guard->kind == GUARD_WHEN))
        return false;
    match_load(m, guard->selector, operand(m->f, choice, 0));
    if (guard->kind == GUARD_CASE)
        match_load(m, guard->constant, operand(m->f, choice, index));
    return true;
}

bool match_has_bare_arms(const Match *m)
{
    const Func *f = m->f;
    Block above = m->dom->parent[m->block];
    for (uint32_t i = 0; i < pred_count(f, m->block); i++) {
        Block arm = block_pred(f, m->block, i);
        if (arm != above && (value_op(f, block_at(f, arm)->first) != OP_JUMP ||
                             pred_count(f, arm) != 1 || block_pred(f, arm, 0) != above))
            return false;
    }
    return true;
}

/* Compares the plain names of this kind of edge with their values, and lists those it binds. */
static bool bind_plain_names(Match *m, uint32_t edge, NodeId *bound, uint32_t *count)
{
    const Rule *rule = m->rule;
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        NodeId name = rule->nodes[id].operands[0];
        if (rule->nodes[id].kind != NODE_SAME || rule->nodes[id].edge != edge ||
            rule->nodes[name].edge != 0)
            continue;
        Value v = m->values[id];
        if (m->values[name] == NO_VALUE) {
            m->values[name] = v;
            bound[(*count)++] = name;
        }
        if (m->values[name] != v ||
            (rule->nodes[name].kind != NODE_PHI && !available_on_entry(m, v)))
            return false;
    }
    return true;
}

bool match_edge_kind(Match *m, uint32_t kind)
{
    const Rule *rule = m->rule;
    NodeId bound[MAX_RULE_NODES];
    uint32_t count = 0;
    Type types[MAX_RULE_TYPES];
    memcpy(types, m->types, sizeof types);
    bool agrees = bind_plain_names(m, kind + 1, bound, &count) && match_bind_types(m, kind + 1);
    if (!agrees || (m->skipped_matches && m->skipped_matches--)) {
        while (count)
            m->values[bound[--count]] = NO_VALUE;
        memcpy(m->types, types, sizeof types);
        return false;
    }
    for (NodeId id = 1; id < rule->pattern_end; id++)
        if (rule->nodes[id].edge == kind + 1 && (rule->nodes[id].traits & NODE_SHOWS_FLAGS))
            m->flags[id] &= match_flags_of(m->f, m->values[id]);
    m->edge_kind = kind;
    m->kinds_seen |= 1U << kind;
    return true;
}

bool match_select_edge(Match *m, uint32_t edge)
{
    m->edge = edge;
    return m->match_edge(m);
}

static void forget_edges(Match *m)
{
    const Rule *rule = m->rule;
    memset(m->types, 0, sizeof m->types);
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        m->flags[id] = FLAG_POISONING;
        if (rule->nodes[id].traits & NODE_ONLY_IN_PHI)
            m->values[id] = NO_VALUE;
    }
}

/* How many edges match, up to the first that does not. */
static uint32_t bind_edges(Match *m, uint32_t skipped_matches)
{
    forget_edges(m);
    m->skipped_matches = skipped_matches;
    m->kinds_seen = 0;
    uint32_t edge = 0;
    while (edge < pred_count(m->f, m->block) && match_select_edge(m, edge))
        edge++;
    return edge;
}

/* A kind of edge that does not occur leaves its plain names without a value. If it is an
 * operation, the rule would also rewrite a phi that it is not about. */
static bool is_complete(const Match *m)
{
    for (NodeId id = 1; id < m->rule->pattern_end; id++) {
        const RuleNode *node = &m->rule->nodes[id];
        if ((node->traits & NODE_ONLY_IN_PHI) && m->values[id] == NO_VALUE)
            return false;
        if (node->kind == NODE_OPERATION && node->edge && !(m->kinds_seen >> (node->edge - 1) & 1))
            return false;
    }
    return true;
}

/* With every name bound an edge may match in another way than before. It then matches that way
 * each time, so what is checked here is what the rewrite sees. */
static bool edges_allow_rewrite(Match *m)
{
    for (uint32_t edge = 0; edge < pred_count(m->f, m->block); edge++)
        if (!match_select_edge(m, edge) || !evaluate_conditions(m, m->edge_kind + 1) ||
            !rewrite_is_possible(m, m->edge_kind + 1))
            return false;
    return true;
}

static bool try_phis(Match *m)
{
    uint32_t matched = 1, edges = pred_count(m->f, m->block);
    for (uint32_t tries = 0; tries < FIRST_EDGE_TRIES && matched > 0; tries++) {
        matched = bind_edges(m, tries);
        if (matched == edges)
            return is_complete(m) && match_bind_types(m, 0) && match_complete_types(m) &&
                   edges_allow_rewrite(m) && evaluate_conditions(m, 0) &&
                   rewrite_is_possible(m, 0) && rewrite_apply(m);
    }
    return false;
}

static bool has_twin_input(const Func *f, Value a, Value b, uint32_t edge)
{
    Value x = operand(f, a, edge), y = operand(f, b, edge);
    return x == y || (x == a && y == b);
}

/* Siblings are many, so only those that agree on the first and the last edge are matched. */
static bool look_alike(const Func *f, Value a, Value b)
{
    return has_twin_input(f, a, b, 0) && has_twin_input(f, a, b, operand_count(f, a) - 1);
}

/* Only earlier phis are tried, so that of two twins the first survives. */
static bool try_siblings(Match *m)
{
    const Func *f = m->f;
    Value sibling = inst_at(f, m->root)->prev;
    for (uint32_t tried = 0; sibling && tried < MAX_SIBLINGS_TRIED; tried++) {
        m->values[m->rule->beside] = sibling;
        /* Fast-math flags on the sibling could make it poison where this phi is not. */
        if (look_alike(f, sibling, m->root) && inst_at(f, sibling)->flags == 0 && try_phis(m))
            return true;
        sibling = inst_at(f, sibling)->prev;
    }
    return false;
}

bool match_phis(Match *m, uint32_t form, EdgeMatcher *match_edge)
{
    if (!m->dom || m->lanes)
        return false;
    match_choose_form(m, form);
    const Rule *rule = m->rule;
    m->match_edge = match_edge;
    if (rule->beside)
        return try_siblings(m);
    m->block = NO_BLOCK;
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        if (rule->nodes[id].kind != NODE_PHI)
            continue;
        const Inst *phi = inst_at(m->f, m->values[id]);
        if ((m->block && phi->block != m->block) || (phi->flags && id != rule->left))
            return false;
        m->block = phi->block;
    }
    return try_phis(m);
}
