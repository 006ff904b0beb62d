/* The state of matching rules against one instruction, and the steps that the generated matcher
 * is made of. That code tests shapes only: it loads operands into the slots of a rule's nodes and
 * compares them. Types, conditions and the right side are then taken from the rule's data. */
#ifndef ASSAY_RULES_MATCH_H
#define ASSAY_RULES_MATCH_H

#include "optimizer/ir/builder.h"
#include "optimizer/rules/simplify.h"

/* What the matcher dispatches on: the operation, or for a compare its predicate. */
typedef uint8_t Key;

/* An operand of the root that is an integer constant has one of these instead. Where the root has
 * no third operand, that key says how the other two are related. */
enum {
    KEY_ZERO = (int)OP_COUNT + PRED_COUNT,
    KEY_ONE,
    KEY_ALL_ONES,
    KEY_OTHER_NUMBER,
    KEY_COUNT,
    KEY_IDENTICAL = 1 << 0,
    KEY_BOOLEAN = 1 << 1,
};
_Static_assert(KEY_COUNT <= UINT8_MAX, "a key is one byte");

static inline Key key_of(Op op, uint32_t predicate)
{
    return (Key)(op == OP_ICMP || op == OP_FCMP ? OP_COUNT + predicate : op);
}

static inline Key value_key(const Func *f, Value v)
{
    return key_of(value_op(f, v), inst_at(f, v)->predicate);
}

typedef struct Match Match;

/* Generated: matches the current edge against each kind that the rule lists. */
typedef bool EdgeMatcher(Match *m);

struct Match {
    Func *f;
    const Dominators *dom;  /* NULL turns the phi rules off */
    const bool *never_runs; /* with `dom`: the blocks that constant branches are known to cut off */
    FactCache *facts;
    const RuleHook *hook;
    RuleStage stage;

    Value root;
    /* Not 0 when the root is a vector and the rule is applied to each of its lanes. A constant
     * that is the same in all of them is then loaded as that scalar. */
    uint32_t lanes;
    Key root_keys[3]; /* of its operands */
    /* For a phi: two of its inputs, and what ends the block above. */
    Value sampled_inputs[2];
    Op decider;
    Key selector_key;
    Value result; /* of the rewrite that was made */

    const Rule *rule;
    Value values[MAX_RULE_NODES];
    Key keys[MAX_RULE_NODES];
    Flags flags[MAX_RULE_NODES]; /* inside a phi, those that all edges so far share */
    Type types[MAX_RULE_TYPES];

    Value after_phis; /* where the last rewrite of a phi was built, or NO_VALUE */
    EdgeMatcher *match_edge;
    Block block; /* of the phis */
    uint32_t edge;
    uint32_t edge_kind;
    uint32_t kinds_seen;      /* a bit for each */
    uint32_t skipped_matches; /* ways to match the first edge that were already tried */
};

/* Generated from the rules files. */
extern const Rule compiled_forms[];
extern const uint32_t compiled_form_count;
extern const char *const compiled_rule_names[];
extern const uint32_t compiled_rule_count;
bool match_compiled(Match *m, Key key);

/* Applies the first rule that matches `v`. Returns what replaces it, or NO_VALUE. */
Value match_rules(Match *m, Value v);
bool match_phi_root(Match *m);
bool match_allowed(const Match *m, RuleId rule);

/* Steps of the generated code (match.c, match_phi.c) */

/* These three put an instruction's operands in the given slots, which may be NO_NODE. */
bool match_open(Match *m, NodeId id, NodeId first, NodeId second, NodeId third);
bool match_pair(Match *m, NodeId id, NodeId first, NodeId second, bool swapped);
bool match_address(Match *m, NodeId id, NodeId base, NodeId index, NodeId stride);
bool match_integer(const Match *m, NodeId id, int64_t number);
bool match_literal(const Match *m, NodeId id, NodeKind kind, int64_t number);
bool match_power(Match *m, NodeId id, NodeId exponent);
bool match_flags(const Match *m, NodeId id, Flags required);
/* With nsz an instruction may choose the sign of a zero, and all its users see one choice. A rule
 * that looks through it makes that choice again, so nothing but the root may see it. */
bool match_shares_no_choice(const Match *m, NodeId id);
bool match_may_have_type(const Match *m, NodeId id, Type type);
bool match_once(const Match *m, NodeId id);
/* The shape matches. True if the rest does too, and the rewrite was made. */
bool match_finish(Match *m, uint32_t form);

bool match_phis(Match *m, uint32_t form, EdgeMatcher *match_edge);
bool match_input(Match *m, NodeId phi, NodeId input);
bool match_guard(Match *m, uint32_t kind);
/* The shape of this kind of edge matches. True if it agrees with the other edges. */
bool match_edge_kind(Match *m, uint32_t kind);

/* Shared by those steps */

static inline Value match_as_lane(const Match *m, Value v)
{
    Value element = UNLIKELY(m->lanes) ? const_splat_element(m->f, v) : NO_VALUE;
    return element ? element : v;
}

static inline void match_load(Match *m, NodeId id, Value v)
{
    v = match_as_lane(m, v);
    m->values[id] = v;
    m->keys[id] = value_key(m->f, v);
}

static inline Type match_type(const Match *m, NodeId id)
{
    return m->types[m->rule->nodes[id].type];
}

static inline void match_choose_form(Match *m, uint32_t form)
{
    m->rule = &compiled_forms[form];
}

/* The flags of `v`, with nusw wherever inbounds implies it. */
Flags match_flags_of(const Func *f, Value v);
/* Checks the types of the loaded patterns with this `edge` field, and records them. */
bool match_bind_types(Match *m, uint32_t edge);
/* Gives the remaining types theirs. False if one is open or a cast is impossible. */
bool match_complete_types(Match *m);
/* Loads the slots for one edge of the phis. */
bool match_select_edge(Match *m, uint32_t edge);
bool match_has_bare_arms(const Match *m);

/* evaluate.c */

/* False if the constant expression is poison or undefined. */
bool evaluate_constant(const Match *m, NodeId id, Uint128 *bits);
bool evaluate_condition(const Match *m, NodeId id);
/* Those of the rule's conditions that have this `edge` field. */
bool evaluate_conditions(const Match *m, uint32_t edge);

/* rewrite.c */

/* The constants of the right side, as far as they have this `edge` field, can be computed. */
bool rewrite_is_possible(const Match *m, uint32_t edge);
/* Builds the right side into `m->result`, if the hook allows. */
bool rewrite_apply(Match *m);
/* base + index * stride, with the element type that every address of that stride gets. */
Value build_address(Builder *b, Flags flags, Value base, Value index, uint64_t stride);
Type address_element(Module *m, uint64_t stride);
/* The instruction for `node` on the given operands. A stride is a constant among them. */
Value build_rule_operation(Builder *b, const RuleNode *node, Type type, Flags flags,
                           const Value *operands);

#endif
