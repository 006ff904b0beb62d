/* One case of a rule as terms: fixed types, and for phis the kind of edge that was taken. */
#ifndef ASSAY_SMT_RULE_PROOFS_ENCODE_H
#define ASSAY_SMT_RULE_PROOFS_ENCODE_H

#include "optimizer/rules/language/parse.h"
#include "smt/semantics/operation.h"

enum { MAX_PINS = 2 };

/* A name that is taken to equal `value`; or to be at least that, if it is the name's width. */
typedef struct Pin {
    NodeId name; /* or NO_NODE */
    uint32_t value;
} Pin;

typedef struct RuleCase {
    const RuleForm *form;
    Type types[MAX_RULE_TYPES];
    uint8_t edge; /* 1 + the kind taken, or 0 without phis */
    Pin pins[MAX_PINS];
} RuleCase;

/* A pointer also carries the ends of its object, which stand for its provenance. */
typedef struct RuleValue {
    TermScalar scalar;
    Term low;
    Term high;
} RuleValue;

typedef struct RuleEncoding {
    Terms *t;
    const RuleCase *of;
    Chooser source_choices;
    Chooser other_choices;
    RuleValue values[MAX_RULE_NODES];  /* zero for a node that this case does not use */
    RuleValue earlier[MAX_RULE_NODES]; /* what a phi held before the edge was taken */
    Term flags[MAX_RULE_NODES][MAX_NODE_FLAGS];
    Term fails[MAX_RULE_NODES]; /* it or a part is undefined; for a constant, or poison */
    bool in_guard;

    Term assumed; /* all that is known once the rule has matched */
    Term matches; /* implies that the conditions can be seen to hold */
    Term wrong;   /* the right side does not refine the left */
} RuleEncoding;

/* `e` is zeroed, and `of` outlives it. */
void rule_encode(RuleEncoding *e, Terms *t, const RuleCase *of);
void rule_encoding_free(RuleEncoding *e);

static inline Type case_type(const RuleCase *of, NodeId id)
{
    return of->types[of->form->rule.nodes[id].type];
}

/* The phi whose earlier value the node reads, or NO_NODE. */
static inline NodeId node_reads_phi(const Rule *rule, NodeId id)
{
    const RuleNode *node = &rule->nodes[id];
    bool reads =
        node->kind == NODE_SAME && node->edge && rule->nodes[node->operands[0]].kind == NODE_PHI;
    return reads ? node->operands[0] : NO_NODE;
}

#endif
