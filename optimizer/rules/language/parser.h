/* The state of reading one form of one rule, shared by the files of the parser. After an error
 * the cursor stays at the end and new nodes are NO_NODE, so callers need not check each step. */
#ifndef ASSAY_RULES_LANGUAGE_PARSER_H
#define ASSAY_RULES_LANGUAGE_PARSER_H

#include "optimizer/rules/language/parse.h"
#include "optimizer/rules/language/token.h"

typedef enum Side { SIDE_LEFT, SIDE_RIGHT, SIDE_CONDITION, SIDE_WISH } Side;

typedef enum NameKind { NAME_NODE, NAME_FLAGS, NAME_TYPE } NameKind;

typedef struct BoundName {
    const char *text;
    NameKind kind;
    NodeId node;
} BoundName;

typedef struct RuleParser {
    const RuleToken *token;
    const RuleToken *end;
    RuleToken end_token;
    Diagnostic *error;
    bool failed;

    Side side;
    uint32_t depth;
    uint8_t edge;       /* as in RuleNode, of the phi input being read */
    Flags current_flag; /* whose condition is being read */
    BoundName names[MAX_RULE_NODES];
    uint32_t name_count;

    Rule rule;
    RuleNode nodes[MAX_RULE_NODES];
    const RuleToken *origins[MAX_RULE_NODES];
    /* Nodes of one type form a set, whose leader knows which types remain possible. */
    NodeId leaders[MAX_RULE_NODES];
    TypeSet possible[MAX_RULE_NODES];
    TypeSet types[MAX_RULE_TYPES];
} RuleParser;

/* cursor.c */
void parser_start(RuleParser *p, const RuleToken *first, const RuleToken *end, Diagnostic *error);
const RuleToken *parser_peek(const RuleParser *p, uint32_t ahead);
const RuleToken *parser_take(RuleParser *p);
bool parser_sees(const RuleParser *p, const char *text);
bool parser_accept(RuleParser *p, const char *text);
void parser_expect(RuleParser *p, const char *text);
const RuleToken *parser_expect_name(RuleParser *p);
/* Keeps the first error. Returns NO_NODE. */
NodeId parser_fail(RuleParser *p, const RuleToken *where, const char *format, ...)
    PRINTF_LIKE(3, 4);
NodeId parser_expected(RuleParser *p, const char *what);

/* nodes.c */
NodeId node_new(RuleParser *p, const RuleToken *origin, NodeKind kind);
void node_add_operand(RuleParser *p, NodeId id, NodeId added);
NodeId node_number(RuleParser *p, const RuleToken *origin, int64_t number);
/* `name` as a rule spells an operation or a compare. False if there is none. */
bool node_find_operation(const char *name, RuleNode *node);
/* Checks the operands, and states what the operation requires of types. */
void node_finish_operation(RuleParser *p, NodeId id);
void node_mark_kept(RuleParser *p, NodeId id);
/* NO_NODE if the name is not bound, or not as that kind. */
NodeId name_find(const RuleParser *p, const char *text, NameKind kind);
void name_bind(RuleParser *p, const RuleToken *name, NameKind kind, NodeId id);

/* infer.c */
extern const TypeSet all_types, integer_types, float_types, number_types;
void types_restrict(RuleParser *p, NodeId id, TypeSet set);
void types_unify(RuleParser *p, NodeId id, NodeId other);
void types_of_operation(RuleParser *p, NodeId id);
void types_of_number(RuleParser *p, NodeId id, RuleTokenKind kind);
/* TYPE_VOID unless `text` is a type that rules can name. */
Type types_named(const char *text);
/* `stated` limits each type that the rule leaves open. */
void types_finish(RuleParser *p, TypeSet stated);

/* expression.c */
NodeId parse_expression(RuleParser *p);
NodeId parse_operand(RuleParser *p); /* an expression that is no mere condition */

/* condition.c */
NodeId parse_condition(RuleParser *p);
/* `fits(...)` and the like, or a flag's name. NO_NODE if none starts here. */
NodeId parse_question(RuleParser *p);
void parse_flags(RuleParser *p, NodeId id);

#endif
