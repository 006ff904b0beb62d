/* Two kinds of knowledge: the Facts of one integer, and which ways two values can compare.
 * Each is a stack of records that name the block from which they hold. In preorder, a block that
 * does not dominate the current one never will again, so stale records are dropped when met. */
#include "optimizer/analysis/conditions.h"

enum { MAX_CONDITION_DEPTH = 4 };

/* The ways that two integers can compare, signed and unsigned. Floats use their predicate's. */
typedef uint8_t Outcomes;
enum {
    EQUAL = 1 << 0,
    LESS_BELOW = 1 << 1,
    LESS_ABOVE = 1 << 2,
    GREATER_BELOW = 1 << 3,
    GREATER_ABOVE = 1 << 4,
    LESS = LESS_BELOW | LESS_ABOVE,
    GREATER = GREATER_BELOW | GREATER_ABOVE,
    BELOW = LESS_BELOW | GREATER_BELOW,
    ABOVE = LESS_ABOVE | GREATER_ABOVE,
};

static const Outcomes integer_outcomes[PRED_COUNT] = {
    [PRED_EQ] = EQUAL,          [PRED_NE] = LESS | GREATER,   [PRED_UGT] = ABOVE,
    [PRED_UGE] = ABOVE | EQUAL, [PRED_ULT] = BELOW,           [PRED_ULE] = BELOW | EQUAL,
    [PRED_SGT] = GREATER,       [PRED_SGE] = GREATER | EQUAL, [PRED_SLT] = LESS,
    [PRED_SLE] = LESS | EQUAL,
};

typedef struct Record {
    Block scope;
    uint32_t previous;
    union {
        Facts facts;
        Outcomes outcomes;
    };
} Record;

struct Conditions {
    const Func *f;
    const Dominators *dom;
    Arena *arena;
    Block block;
    VEC(Record) records; /* from index 1 */
    uint32_t value_count;
    uint32_t *value_records; /* by value: the newest */
    IdMap pair_index;        /* from two values to an index into `pair_records`, plus one */
    IdList pair_records;
};

Conditions *conditions_new(const Func *f, const Dominators *dom, Arena *arena)
{
    Conditions *c = ARENA_NEW(arena, Conditions);
    *c = (Conditions){.f = f, .dom = dom, .arena = arena, .pair_index = {.arena = arena}};
    c->value_count = f->insts.count;
    c->value_records = ARENA_ARRAY(arena, uint32_t, c->value_count);
    ARENA_PUSH(arena, &c->records, (Record){0});
    return c;
}

static const Record *current(const Conditions *c, uint32_t *newest)
{
    while (*newest && !dom_dominates(c->dom, c->records.items[*newest].scope, c->block))
        *newest = c->records.items[*newest].previous;
    return *newest ? &c->records.items[*newest] : NULL;
}

static Record *push_record(Conditions *c, uint32_t *newest)
{
    ARENA_EXPECT(c->arena, &c->records, c->value_count);
    ARENA_PUSH(c->arena, &c->records, (Record){.scope = c->block, .previous = *newest});
    *newest = c->records.count - 1;
    return &VEC_LAST(&c->records);
}

const Facts *conditions_about(Conditions *c, Value v)
{
    const Record *record = v < c->value_count ? current(c, &c->value_records[v]) : NULL;
    return record ? &record->facts : NULL;
}

static bool is_extension(const Func *f, Value v)
{
    return value_op(f, v) == OP_ZEXT || value_op(f, v) == OP_SEXT;
}

/* What has been learnt about the operand of an extension, or of a sum with a constant. */
static const Facts *about_operand(Conditions *c, Value v)
{
    const Func *f = c->f;
    bool follows = is_extension(f, v) ||
                   (value_op(f, v) == OP_ADD && value_is_word_const(f, operand(f, v, 1)));
    return follows ? conditions_about(c, operand(f, v, 0)) : NULL;
}

static Facts within_signed(Facts facts, int64_t least, int64_t most, uint32_t width)
{
    facts = facts_given(facts, PRED_SGE, facts_constant((uint64_t)least & low_mask(width), width),
                        width);
    return facts_given(facts, PRED_SLE, facts_constant((uint64_t)most & low_mask(width), width),
                       width);
}

static Facts through_operand(const Func *f, Value v, Facts facts, const Facts *inner)
{
    uint32_t width = value_type(f, v);
    if (value_op(f, v) == OP_ZEXT)
        return within_signed(facts, (int64_t)inner->unsigned_min, (int64_t)inner->unsigned_max,
                             width);
    int64_t added = value_op(f, v) == OP_ADD ? const_signed(f, operand(f, v, 1)) : 0;
    int64_t least;
    int64_t most;
    if (__builtin_add_overflow(inner->signed_min, added, &least) ||
        __builtin_add_overflow(inner->signed_max, added, &most) ||
        least != sign_extend((uint64_t)least, width) || most != sign_extend((uint64_t)most, width))
        return facts;
    return within_signed(facts, least, most, width);
}

Facts conditions_facts(Conditions *c, Value v)
{
    Facts facts = value_facts(c->f, v);
    const Facts *learnt = conditions_about(c, v);
    if (learnt)
        facts = facts_intersect(facts, *learnt, value_type(c->f, v));
    const Facts *inner = about_operand(c, v);
    return inner ? through_operand(c->f, v, facts, inner) : facts;
}

/* Most of what is learnt is never asked for, so learning looks behind few operations. */
static Facts facts_at_hand(Conditions *c, Value v)
{
    Op op = value_op(c->f, v);
    const Facts *learnt = conditions_about(c, v);
    if (learnt)
        return *learnt;
    bool bounded = op == OP_CONST || op == OP_ZEXT || op == OP_AND || op == OP_UREM;
    return bounded || about_operand(c, v) ? conditions_facts(c, v)
                                          : facts_unknown(value_type(c->f, v));
}

static void learn_facts(Conditions *c, Value v, Facts facts)
{
    if (!value_is_constant(c->f, v) && v < c->value_count)
        push_record(c, &c->value_records[v])->facts = facts;
}

/* A comparison with its operands in ascending order. */
typedef struct Relation {
    uint64_t pair;
    Outcomes outcomes;
} Relation;

static Relation relation_of(Predicate predicate, Value x, Value y)
{
    if (x > y)
        predicate = predicate_swapped(predicate);
    return (Relation){(uint64_t)MIN(x, y) << 32 | MAX(x, y), predicate_is_integer(predicate)
                                                                 ? integer_outcomes[predicate]
                                                                 : (Outcomes)predicate};
}

static void learn_relation(Conditions *c, Relation relation)
{
    uint32_t number = idmap_get(&c->pair_index, relation.pair);
    if (!number) {
        ARENA_PUSH(c->arena, &c->pair_records, 0);
        number = c->pair_records.count;
        idmap_put(&c->pair_index, relation.pair, number);
    }
    uint32_t *newest = &c->pair_records.items[number - 1];
    const Record *known = current(c, newest);
    Outcomes outcomes = known ? known->outcomes & relation.outcomes : relation.outcomes;
    push_record(c, newest)->outcomes = outcomes;
}

static void learn_comparison(Conditions *c, Predicate predicate, Value x, Value y)
{
    /* What only this comparison uses, nothing else will ask about. */
    bool left_matters = !value_has_one_use(c->f, x);
    bool right_matters = !value_has_one_use(c->f, y) && !value_is_constant(c->f, y);
    Type type = value_type(c->f, x);
    if (left_matters && !value_has_one_use(c->f, y))
        learn_relation(c, relation_of(predicate, x, y));
    if (!type_is_word(type) || (!left_matters && !right_matters))
        return;
    Facts left = facts_at_hand(c, x);
    Facts right = facts_at_hand(c, y);
    if (left_matters)
        learn_facts(c, x, facts_given(left, predicate, right, type));
    if (right_matters)
        learn_facts(c, y, facts_given(right, predicate_swapped(predicate), left, type));
}

static bool is_bool_constant(const Func *f, Value v, bool truth)
{
    return value_op(f, v) == OP_CONST && const_unsigned(f, v) == truth;
}

static void learn_condition(Conditions *c, Value v, bool truth, uint32_t depth)
{
    const Func *f = c->f;
    learn_facts(c, v, facts_constant(truth, 1));
    if (depth == MAX_CONDITION_DEPTH)
        return;
    Op op = value_op(f, v);
    if (op == OP_ICMP || op == OP_FCMP) {
        Predicate predicate = inst_at(f, v)->predicate;
        learn_comparison(c, truth ? predicate : predicate_inverted(predicate), operand(f, v, 0),
                         operand(f, v, 1));
    } else if (op == (truth ? OP_AND : OP_OR)) {
        learn_condition(c, operand(f, v, 0), truth, depth + 1);
        learn_condition(c, operand(f, v, 1), truth, depth + 1);
    } else if (op == OP_SELECT && is_bool_constant(f, operand(f, v, truth ? 2 : 1), !truth)) {
        learn_condition(c, operand(f, v, 0), truth, depth + 1);
        learn_condition(c, operand(f, v, truth ? 1 : 2), truth, depth + 1);
    } else if (op == OP_XOR && is_bool_constant(f, operand(f, v, 1), true)) {
        learn_condition(c, operand(f, v, 0), !truth, depth + 1);
    }
}

void conditions_assume(Conditions *c, Value v)
{
    learn_condition(c, v, true, 0);
}

void conditions_enter(Conditions *c, Block b)
{
    const Func *f = c->f;
    c->block = b;
    if (pred_count(f, b) != 1)
        return;
    Edge edge = pred_edge(f, b, 0);
    Value terminator = block_terminator(f, edge.block);
    if (value_op(f, terminator) == OP_BRANCH) {
        learn_condition(c, operand(f, terminator, 0), edge.index == 0, 0);
    } else if (value_op(f, terminator) == OP_SWITCH && edge.index > 0) {
        Value label = operand(f, terminator, edge.index);
        if (value_is_word_const(f, label))
            learn_facts(c, operand(f, terminator, 0),
                        facts_constant(const_unsigned(f, label), value_type(f, label)));
    }
}

static bool has_learnt_of(Conditions *c, Value v)
{
    return conditions_about(c, v) || about_operand(c, v);
}

Truth conditions_decide(Conditions *c, Value compare)
{
    const Func *f = c->f;
    Predicate predicate = inst_at(f, compare)->predicate;
    Value x = operand(f, compare, 0);
    Value y = operand(f, compare, 1);
    Relation asked = relation_of(predicate, x, y);
    uint32_t number = idmap_get(&c->pair_index, asked.pair);
    const Record *known = number ? current(c, &c->pair_records.items[number - 1]) : NULL;
    if (known && !(known->outcomes & asked.outcomes))
        return TRUTH_FALSE;
    if (known && !(known->outcomes & ~asked.outcomes))
        return TRUTH_TRUE;
    if (!type_is_word(value_type(f, x)) || (!has_learnt_of(c, x) && !has_learnt_of(c, y)))
        return TRUTH_UNKNOWN;
    Facts left = conditions_facts(c, x);
    return facts_compare(predicate, left, conditions_facts(c, y));
}
