/* A rewrite rule as data. The parser makes it from text; the matcher generator, the rewriter, the
 * prover and the instance builder all read this one form. docs/rules.md describes the language. */
#ifndef ASSAY_RULES_RULE_H
#define ASSAY_RULES_RULE_H

#include "optimizer/analysis/arithmetic.h"

enum {
    MAX_RULE_NODES = 160,
    MAX_RULE_TYPES = 12,
    MAX_RULE_CONDITIONS = 16,
    MAX_NODE_OPERANDS = 4,
    MAX_NODE_FLAGS = 3, /* the poisoning flags of any one operation */
};

typedef enum RuleStage {
    STAGE_CANONICAL,
    STAGE_RANGES, /* within the ranges pass, where facts are sharper and already computed */
    /* Adds the rules that hide an operation from analysis, such as division by multiplying.
     * It runs once, after the loop passes. */
    STAGE_LOWERING,
    STAGE_COUNT
} RuleStage;

enum {
    TYPES_I128 = 1 << 0,
    TYPES_FLOAT = 1 << 1,
    TYPES_DOUBLE = 1 << 2,
    TYPES_PTR = 1 << 3,
    TYPES_OTHER = 1 << 4, /* vectors, aggregates and the remaining widths */
};

typedef struct TypeSet {
    uint64_t widths; /* bit n stands for i(n + 1) */
    uint8_t rest;
} TypeSet;

static inline TypeSet type_set_of(Type t)
{
    if (type_is_word(t))
        return (TypeSet){UINT64_C(1) << (t - 1), 0};
    return (TypeSet){0, t == TYPE_PTR      ? TYPES_PTR
                        : t == TYPE_DOUBLE ? TYPES_DOUBLE
                        : t == TYPE_FLOAT  ? TYPES_FLOAT
                        : t == TYPE_I128   ? TYPES_I128
                                           : TYPES_OTHER};
}

static inline bool type_set_has(TypeSet set, Type t)
{
    TypeSet one = type_set_of(t);
    return (set.widths & one.widths) || (set.rest & one.rest);
}

/* The scalar type after `t` in the set, starting from and ending with TYPE_VOID. */
Type type_set_next(TypeSet set, Type t);

typedef uint8_t NodeId;
enum { NO_NODE = 0 };

typedef enum NodeKind {
    /* Patterns. The other sides name what they matched by using their ids. */
    NODE_VALUE,
    NODE_CONSTANT,
    NODE_POWER, /* a power of two; the operand is a NODE_CONSTANT for its exponent */
    NODE_SAME,  /* the operand once more; inside a phi, every mention of a plain name */
    NODE_UNDEF,
    /* Anywhere */
    NODE_NUMBER, /* `number` is an integer, a double's bits, or 0 for null */
    NODE_MIN,
    NODE_MAX,
    NODE_WIDTH, /* plus `number`; of the operand's type, or without one of its own */
    NODE_POISON,
    NODE_OPERATION, /* a getelementptr has a base, an index and a stride */
    NODE_PHI,       /* operand k is the input over an edge of kind k */
    NODE_SETTLED,   /* the operand, with its undef bits chosen once for all uses */
    /* Conditions. Any i1 expression is one too. */
    NODE_BOTH,
    NODE_EITHER,
    NODE_NOT,
    NODE_HAS_FLAG, /* the matched operand has `flags` */
    NODE_FITS,     /* the operand, an operation, makes no poison of its own */
    NODE_DEFINED,
    NODE_ONCE,
    NODE_IDENTICAL, /* the two operands matched one value */
    NODE_BARE_ARMS,
} NodeKind;

static inline bool node_is_literal(NodeKind kind)
{
    return kind == NODE_NUMBER || kind == NODE_MIN || kind == NODE_MAX || kind == NODE_WIDTH;
}

static inline bool node_is_about_profit(NodeKind kind)
{
    return kind == NODE_ONCE || kind == NODE_IDENTICAL || kind == NODE_BARE_ARMS;
}

static inline bool node_is_condition(NodeKind kind)
{
    return kind == NODE_BOTH || kind == NODE_EITHER || kind == NODE_NOT || kind == NODE_HAS_FLAG ||
           kind == NODE_FITS || kind == NODE_DEFINED || node_is_about_profit(kind);
}

enum {
    NODE_IS_CONSTANT = 1 << 0, /* its bits can be computed while matching */
    NODE_NEEDS_FACTS = 1 << 1, /* it depends on a value that is not constant */
    NODE_BUILDS = 1 << 2,      /* it holds a phi or `settled`, so no condition can use it */
    NODE_WANTS_ONCE = 1 << 3,  /* a pattern that matches only an instruction with one use */
    NODE_IS_KEPT = 1 << 4,     /* a pattern that another side names, or a part of one */
    NODE_SHOWS_FLAGS = 1 << 5, /* a pattern with a name for its flags */
    NODE_FROM_ENTRY = 1 << 6,  /* a plain name that occurs in a phi, so exists before its block */
    NODE_ONLY_IN_PHI = 1 << 7, /* and nowhere else on the left */
};

typedef struct RuleNode {
    uint8_t kind;
    uint8_t op;
    uint8_t predicate;
    uint8_t type; /* an index into the rule's types */
    uint8_t edge; /* 1 + the kind of edge on which alone it has a value; or 0 */
    uint8_t traits;
    uint8_t count;
    NodeId operands[MAX_NODE_OPERANDS];
    NodeId flag_conditions[MAX_NODE_FLAGS]; /* for each of rule_flag(op, i), when it is set too */
    Flags flags;                            /* required on the left, given on the right */
    int64_t number;
} RuleNode;

typedef enum GuardKind { GUARD_NONE, GUARD_WHEN, GUARD_UNLESS, GUARD_CASE } GuardKind;

/* What the branch or switch above a phi's block has decided on one kind of edge. */
typedef struct EdgeGuard {
    uint8_t kind;
    NodeId selector;
    NodeId constant; /* of GUARD_CASE */
} EdgeGuard;

typedef struct RuleCondition {
    NodeId node;
    bool is_wish; /* from `want`, so the prover ignores it */
} RuleCondition;

/* A rule with `for` has several forms, each a Rule with the same id. */
typedef struct Rule {
    uint16_t id;
    uint8_t stages; /* a bit for each RuleStage */
    uint8_t node_count;
    uint8_t pattern_end; /* the nodes below it are patterns */
    uint8_t type_count;
    uint8_t condition_count;
    uint8_t edge_kinds; /* 0 without a phi */
    NodeId left;
    NodeId beside; /* a second phi of the block, or NO_NODE */
    NodeId right;
    EdgeGuard guards[MAX_NODE_OPERANDS];
    RuleCondition conditions[MAX_RULE_CONDITIONS]; /* all must hold; cheap ones come first */
    const RuleNode *nodes;
    const TypeSet *types;
} Rule;

static inline bool rule_is_pattern(const Rule *rule, NodeId id)
{
    return id < rule->pattern_end;
}

/* The `index`th flag of `op` that can make poison, or 0. Rules carry no others. */
Flags rule_flag(Op op, uint32_t index);
const char *rule_flag_text(Flags flag);
/* The one type of a set that has no other; otherwise TYPE_VOID. */
Type type_set_only(TypeSet set);
/* With these types, every cast of the rule is one that the IR has. */
bool rule_casts_fit(const Rule *rule, const Type *types);
/* The bits of a NODE_NUMBER, NODE_MIN, NODE_MAX or NODE_WIDTH of the given type. `measured` is the
 * type whose width the last one gives. */
Uint128 rule_literal(const RuleNode *node, Type type, Type measured);

#endif
