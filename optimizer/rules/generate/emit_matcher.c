/* Writes the code that finds the rules whose shape an instruction has.
 *
 * Each form becomes one chain of tests, run once for every order of its commutative operands.
 * Few chains run at all: the instruction's own key picks a list of candidates, and the keys of its
 * operands each give a mask of those that remain possible. The survivors are tried in the order
 * in which the rules were written. */
#include "optimizer/rules/generate/emit.h"
#include "optimizer/rules/match.h"

#include <inttypes.h>

enum { GROUP_SIZE = 64, ROOT_OPERANDS = 3 };

static Key node_key(const RuleNode *node, bool swapped)
{
    Predicate predicate = (Predicate)node->predicate;
    if (node->traits & NODE_IS_CONSTANT)
        return OP_CONST;
    if (node->kind == NODE_POISON || node->kind == NODE_UNDEF)
        return node->kind == NODE_POISON ? OP_POISON : OP_UNDEF;
    return key_of((Op)node->op, swapped ? predicate_swapped(predicate) : predicate);
}

static bool takes_any_key(const RuleNode *node)
{
    return (node->kind == NODE_VALUE || node->kind == NODE_SAME) &&
           !(node->traits & NODE_IS_CONSTANT);
}

/* The simplifier puts a constant second, so a pattern that does too has only one order. */
static bool may_swap(const Rule *rule, NodeId id)
{
    const RuleNode *node = &rule->nodes[id];
    return node->kind == NODE_OPERATION &&
           (op_has((Op)node->op, TRAIT_COMMUTES) || node->op == OP_ICMP || node->op == OP_FCMP) &&
           !(rule->nodes[node->operands[1]].traits & NODE_IS_CONSTANT);
}

/* The tests of one form */

typedef struct Chain {
    Text tests;
    const Rule *rule;
    uint32_t swaps; /* bits of `order` in use */
} Chain;

static void add_test(Chain *chain, const char *format, ...) PRINTF_LIKE(2, 3);

static void add_test(Chain *chain, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&chain->tests, format, arguments);
    va_end(arguments);
    text_add(&chain->tests, " &&\n            ");
}

static void test_constant(Chain *chain, NodeId id)
{
    const RuleNode *node = &chain->rule->nodes[id];
    bool is_float = chain->rule->types[node->type].rest & (TYPES_FLOAT | TYPES_DOUBLE);
    uint64_t number = (uint64_t)node->number;
    if (node->kind == NODE_POWER)
        add_test(chain, "match_power(m, %u, %u)", id, node->operands[0]);
    else if (node->kind == NODE_NUMBER && !is_float)
        add_test(chain, "match_integer(m, %u, (int64_t)0x%" PRIx64 "u)", id, number);
    else if (node_is_literal(node->kind) || node->kind == NODE_POISON)
        add_test(chain, "match_literal(m, %u, %u, (int64_t)0x%" PRIx64 "u)", id, node->kind,
                 number);
}

static void test_pattern(Chain *chain, NodeId id);

/* `swapped` is C for whether the operands are taken the other way round. */
static void test_operands(Chain *chain, NodeId id, const char *swapped)
{
    const RuleNode *node = &chain->rule->nodes[id];
    const NodeId *in = node->operands;
    if (node->flags)
        add_test(chain, "match_flags(m, %u, %u)", id, node->flags);
    if (id != chain->rule->left && node->op != OP_FCMP && (op_table[node->op].flags & FLAG_NSZ))
        add_test(chain, "match_shares_no_choice(m, %u)", id);
    if (node->op == OP_GEP)
        add_test(chain, "match_address(m, %u, %u, %u, %u)", id, in[0], in[1], in[2]);
    else if (may_swap(chain->rule, id))
        add_test(chain, "match_pair(m, %u, %u, %u, %s)", id, in[0], in[1], swapped);
    else
        add_test(chain, "match_open(m, %u, %u, %u, %u)", id, in[0], in[1], in[2]);
    for (uint32_t i = 0; i < node->count; i++)
        test_pattern(chain, in[i]);
}

static void test_pattern(Chain *chain, NodeId id)
{
    const RuleNode *node = &chain->rule->nodes[id];
    Text swapped = {0};
    if (may_swap(chain->rule, id))
        text_format(&swapped, "(order & %u)", 1U << chain->swaps++);
    if (swapped.length && node_key(node, true) != node_key(node, false))
        add_test(chain, "m->keys[%u] == (%s ? %u : %u)", id, swapped.bytes, node_key(node, true),
                 node_key(node, false));
    else if (!takes_any_key(node))
        add_test(chain, "m->keys[%u] == %u", id, node_key(node, false));
    Type type = type_set_only(chain->rule->types[node->type]);
    if (type && node->kind == NODE_VALUE)
        add_test(chain, "match_may_have_type(m, %u, %u)", id, type);
    if (node->traits & NODE_WANTS_ONCE)
        add_test(chain, "match_once(m, %u)", id);
    if (node->kind == NODE_OPERATION)
        test_operands(chain, id, swapped.bytes);
    else if (node->traits & NODE_IS_CONSTANT)
        test_constant(chain, id);
    text_free(&swapped);
}

static void test_repeated_names(Chain *chain, uint32_t edge)
{
    const RuleNode *nodes = chain->rule->nodes;
    for (NodeId id = 1; id < chain->rule->pattern_end; id++) {
        NodeId name = nodes[id].operands[0];
        if (nodes[id].kind == NODE_SAME && nodes[id].edge == edge && nodes[name].edge == edge)
            add_test(chain, "m->values[%u] == m->values[%u]", id, name);
    }
}

/* The caller has added the last call to the tests. */
static void emit_chain(Text *out, Chain *chain)
{
    if (chain->swaps)
        text_format(out, "    for (uint32_t order = 0; order < %u; order++)\n", 1U << chain->swaps);
    text_format(out, "    {\n        if (%s)\n            return true;\n    }\n",
                chain->tests.bytes);
    text_free(&chain->tests);
}

static void emit_edge_kind(Text *out, const Rule *rule, uint32_t kind)
{
    Chain chain = {.rule = rule};
    for (NodeId id = 1; id < rule->pattern_end; id++) {
        if (rule->nodes[id].kind != NODE_PHI)
            continue;
        add_test(&chain, "match_input(m, %u, %u)", id, rule->nodes[id].operands[kind]);
        test_pattern(&chain, rule->nodes[id].operands[kind]);
    }
    const EdgeGuard *guard = &rule->guards[kind];
    if (guard->kind != GUARD_NONE) {
        add_test(&chain, "match_guard(m, %u)", kind);
        test_pattern(&chain, guard->selector);
    }
    if (guard->kind == GUARD_CASE)
        test_pattern(&chain, guard->constant);
    test_repeated_names(&chain, kind + 1);
    text_format(&chain.tests, "match_edge_kind(m, %u)", kind);
    emit_chain(out, &chain);
}

/* Most phis match no rule, which two of their inputs and the branch above them can show long
 * before the edges are matched. */

static bool is_plain_name(const Rule *rule, NodeId id)
{
    const RuleNode *node = &rule->nodes[id];
    return node->kind == NODE_SAME && rule->nodes[node->operands[0]].edge == 0;
}

static void write_key_test(Text *out, const Rule *rule, NodeId id, const char *key)
{
    const RuleNode *node = &rule->nodes[id];
    if (takes_any_key(node))
        return;
    text_format(out, " && (%s == %u", key, node_key(node, false));
    if (may_swap(rule, id) && node_key(node, true) != node_key(node, false))
        text_format(out, " || %s == %u", key, node_key(node, true));
    text_add(out, ")");
}

static void write_edge_test(Text *out, const Rule *rule, uint32_t edge, uint32_t kind)
{
    NodeId input = rule->nodes[rule->left].operands[kind];
    const EdgeGuard *guard = &rule->guards[kind];
    write_key_test(out, rule, input, edge ? "m->root_keys[1]" : "m->root_keys[0]");
    if (is_plain_name(rule, input) && rule->nodes[input].operands[0] == rule->left)
        text_format(out, " && m->sampled_inputs[%u] == m->root", edge);
    if (guard->kind == GUARD_NONE)
        return;
    text_format(out, " && m->decider == %u", guard->kind == GUARD_CASE ? OP_SWITCH : OP_BRANCH);
    write_key_test(out, rule, guard->selector, "m->selector_key");
}

static void test_first_edges(Chain *chain)
{
    const Rule *rule = chain->rule;
    const RuleNode *phi = &rule->nodes[rule->left];
    Text any = {0};
    for (uint32_t first = 0; first < phi->count; first++) {
        for (uint32_t second = 0; second < phi->count; second++) {
            text_add(&any, " ||\n             (true");
            write_edge_test(&any, rule, 0, first);
            write_edge_test(&any, rule, 1, second);
            if (first == second && is_plain_name(rule, phi->operands[first]))
                text_add(&any, " && m->sampled_inputs[0] == m->sampled_inputs[1]");
            text_add(&any, ")");
        }
    }
    add_test(chain, "(false%s)", text_string(&any));
    text_free(&any);
    for (uint32_t i = 0; i < rule->condition_count; i++)
        if (rule->nodes[rule->conditions[i].node].kind == NODE_BARE_ARMS)
            add_test(chain, "match_has_bare_arms(m)");
}

static void emit_form(Text *out, const RuleForm *form, uint32_t index)
{
    const Rule *rule = &form->rule;
    text_format(out, "/* %s %s */\n", form->name, form->choices);
    if (rule->edge_kinds) {
        text_format(out, "static bool edge_%u(Match *m)\n{\n", index);
        for (uint32_t kind = 0; kind < rule->edge_kinds; kind++)
            emit_edge_kind(out, rule, kind);
        text_add(out, "    return false;\n}\n\n");
    }
    text_format(out, "static bool form_%u(Match *m, bool swapped)\n{\n", index);
    text_format(out, "    (void)swapped;\n    m->values[%u] = m->root;\n", rule->left);
    Chain chain = {.rule = rule};
    if (rule->nodes[rule->left].kind == NODE_OPERATION)
        test_operands(&chain, rule->left, "swapped");
    else
        test_first_edges(&chain);
    test_repeated_names(&chain, 0);
    if (rule->edge_kinds)
        text_format(&chain.tests, "match_phis(m, %u, edge_%u)", index, index);
    else
        text_format(&chain.tests, "match_finish(m, %u)", index);
    emit_chain(out, &chain);
    text_add(out, "    return false;\n}\n\n");
}

/* Choosing among the forms */

typedef struct Candidate {
    const Rule *rule;
    uint32_t form;
    bool swapped;
} Candidate;

typedef struct Group {
    Candidate members[GROUP_SIZE];
    uint32_t count;
} Group;

/* At one width or another, -1 is also 1, and 255 is also -1. */
static bool number_allows(int64_t number, Key key)
{
    if (key == KEY_ZERO || number == 0)
        return key == KEY_ZERO && number == 0;
    if (key == KEY_ONE)
        return number == 1 || number == -1;
    return number != 1 && (key == KEY_ALL_ONES || number != -1);
}

static bool pattern_allows(const Rule *rule, NodeId id, Key key)
{
    const RuleNode *node = &rule->nodes[id];
    if (key >= KEY_ZERO && node->kind == NODE_NUMBER)
        return number_allows(node->number, key);
    key = key >= KEY_ZERO ? OP_CONST : key;
    return takes_any_key(node) || key == node_key(node, false) ||
           (may_swap(rule, id) && key == node_key(node, true));
}

static bool relation_allows(const Rule *rule, const RuleNode *root, Key key)
{
    const RuleNode *first = &rule->nodes[root->operands[0]];
    const RuleNode *second = &rule->nodes[root->operands[1]];
    bool is_repeated = second->kind == NODE_SAME && second->operands[0] == root->operands[0];
    bool is_boolean = type_set_only(rule->types[first->type]) == TYPE_I1;
    return (!is_repeated || (key & KEY_IDENTICAL)) && (!is_boolean || (key & KEY_BOOLEAN));
}

/* Whether the root's key at `place` may be `key`. */
static bool candidate_allows(const Candidate *candidate, uint32_t place, Key key)
{
    const Rule *rule = candidate->rule;
    const RuleNode *root = &rule->nodes[rule->left];
    if (root->kind == NODE_PHI) {
        for (uint32_t kind = 0; kind < root->count; kind++)
            if (place == 2 || pattern_allows(rule, root->operands[kind], key))
                return true;
        return false;
    }
    if (place == 2 && root->count == 2)
        return relation_allows(rule, root, key);
    return place >= (root->op == OP_GEP ? 2U : root->count) ||
           pattern_allows(rule, root->operands[place == 2 ? 2 : place ^ candidate->swapped], key);
}

static uint64_t group_mask(const Group *group, uint32_t place, Key key)
{
    uint64_t mask = 0;
    for (uint32_t i = 0; i < group->count; i++)
        mask |= (uint64_t)candidate_allows(&group->members[i], place, key) << i;
    return mask;
}

static void emit_operand_filter(Text *out, const Group *group, uint32_t place)
{
    /* No pattern asks for this key, so its mask is that of every key not asked for. */
    uint64_t otherwise = group_mask(group, place, OP_DELETED);
    if (otherwise == low_mask(group->count))
        return;
    const Rule *rule = group->members[0].rule;
    bool is_relation = place == 2 && rule->nodes[rule->left].count == 2;
    uint32_t keys = is_relation ? (KEY_IDENTICAL | KEY_BOOLEAN) + 1 : KEY_COUNT;
    text_format(out, "    switch (m->root_keys[%u]) {\n", place);
    for (uint32_t key = 0; key < keys; key++) {
        uint64_t mask = group_mask(group, place, (Key)key);
        if (mask != otherwise)
            text_format(out, "    case %u: possible &= 0x%" PRIx64 "u; break;\n", key, mask);
    }
    text_format(out, "    default: possible &= 0x%" PRIx64 "u;\n    }\n", otherwise);
}

static void emit_group(Text *out, Group *group, uint32_t number)
{
    text_format(out, "static bool group_%u(Match *m)\n{\n", number);
    text_add(out, "    static const uint64_t in_stage[] = {");
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        uint64_t mask = 0;
        for (uint32_t i = 0; i < group->count; i++)
            mask |= (uint64_t)(group->members[i].rule->stages >> stage & 1) << i;
        text_format(out, "0x%" PRIx64 "u, ", mask);
    }
    text_add(out, "};\n    uint64_t possible = in_stage[m->stage];\n");
    for (uint32_t place = 0; place < ROOT_OPERANDS; place++)
        emit_operand_filter(out, group, place);
    text_add(out, "    for (bool fired = false; possible; possible &= possible - 1) {\n"
                  "        switch (__builtin_ctzll(possible)) {\n");
    for (uint32_t i = 0; i < group->count; i++)
        text_format(out, "        case %u: fired = form_%u(m, %u); break;\n", i,
                    group->members[i].form, group->members[i].swapped);
    text_add(out, "        }\n        if (fired)\n            return true;\n"
                  "    }\n    return false;\n}\n\n");
    group->count = 0;
}

/* Emits the groups for roots with `key`, numbered from `number`. Returns the next number. */
static uint32_t emit_groups(Text *out, const RuleBook *book, Key key, uint32_t number)
{
    Group group = {.count = 0};
    for (uint32_t i = 0; i < book->forms.count; i++) {
        const Rule *rule = &book->forms.items[i].rule;
        for (uint32_t swapped = 0; swapped <= may_swap(rule, rule->left); swapped++) {
            if (node_key(&rule->nodes[rule->left], swapped) == key)
                group.members[group.count++] = (Candidate){rule, i, swapped};
            if (group.count == GROUP_SIZE)
                emit_group(out, &group, number++);
        }
    }
    if (group.count)
        emit_group(out, &group, number++);
    return number;
}

void emit_matcher(Text *out, const RuleBook *book)
{
    for (uint32_t i = 0; i < book->forms.count; i++)
        emit_form(out, &book->forms.items[i], i);
    Text cases = {0};
    for (uint32_t key = 0, group = 0; key < KEY_COUNT; key++) {
        uint32_t end = emit_groups(out, book, (Key)key, group);
        if (group < end)
            text_format(&cases, "    case %u: return ", key);
        for (; group < end; group++)
            text_format(&cases, "group_%u(m)%s", group, group + 1 < end ? " || " : ";\n");
    }
    text_format(out,
                "bool match_compiled(Match *m, Key key)\n{\n    switch (key) {\n%s"
                "    default: return false;\n    }\n}\n",
                text_string(&cases));
    text_free(&cases);
}
