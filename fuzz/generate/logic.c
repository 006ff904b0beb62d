/* Idioms of truth values, and of selects that stand in for an operation. Optimizers merge these
 * into fewer instructions, and must then not let out poison that a select was hiding. */
#include "fuzz/generate/idioms.h"

enum { ATOM_COUNT = 3 };

static Value connect(Generator *g, Value first, Value second)
{
    Type t = type_of(g, first);
    switch (below(g, 7)) {
    case 0:
    case 1: return build_select(&g->at, first, second, const_zero(g->f, t));
    case 2:
    case 3: return build_select(&g->at, first, const_int(g->f, t, -1), second);
    default:
        return idiom_binary(g, ONE_OF(g, Op, OP_AND, OP_AND, OP_OR, OP_OR, OP_XOR), first, second);
    }
}

/* Tests with one form, which is when they can be merged: of the same bits, or of each operand. */
static Value sibling_tests(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    Predicate predicate = percent(g, 60) ? between(g, PRED_EQ, PRED_NE) : some_int_predicate(g);
    Op op = percent(g, 70) ? OP_AND : some_total_op(g, t);
    Value constant =
        percent(g, 60) ? const_int(g->f, t, -(int64_t)percent(g, 25)) : some_constant(g, t);
    Value tests[2];
    for (uint32_t i = 0; i < COUNT_OF(tests); i++) {
        Value mask = percent(g, 50) ? some_constant(g, t) : percent(g, 60) ? y : leaf(g, t);
        Value tested = percent(g, 25) ? (i ? y : x) : idiom_binary(g, op, x, mask);
        Value bound = percent(g, 60) ? constant : percent(g, 70) ? mask : x;
        tests[i] = build_compare(&g->at, percent(g, 75) ? predicate : some_int_predicate(g), tested,
                                 bound);
    }
    return connect(g, tests[0], tests[1]);
}

/* What a branch tells of `x` bears on the test behind it. */
static Value short_circuit(Generator *g, Value x, Value y)
{
    Label *end = open_guarded(g, idiom_compare(g, x, some_constant(g, type_of(g, x))));
    Scope scope = scope_open(g);
    Value second = test_of(g, percent(g, 60) ? nudged(g, x) : x, y);
    scope_close(g, scope);
    return close_guarded(g, end, second, const_int(g->f, TYPE_I1, percent(g, 50)));
}

/* Range checks and bit tests, joined eagerly, by a select that hides the second one's poison, or by
 * a branch. */
Value two_tests(Generator *g, Value x, Value y)
{
    if (type_is_int(lane_type(g, type_of(g, x))) && percent(g, 35))
        return sibling_tests(g, x, y);
    bool may_branch = (has(g, FEATURE_BRANCHES) || g->options->style == STYLE_IDIOMS) &&
                      !g->lanewise && type_is_scalar(type_of(g, x)) && g->risk != RISK_POISON;
    if (may_branch && percent(g, 25))
        return short_circuit(g, x, y);
    Value first = test_of(g, x, y);
    return connect(g, first, percent(g, 70) ? test_of(g, x, y) : test_of(g, y, x));
}

static Value formula_over(Generator *g, const Value *atoms, uint32_t depth)
{
    Value v = atoms[below(g, ATOM_COUNT)];
    if (depth) {
        Value first = formula_over(g, atoms, below(g, depth));
        Value second = formula_over(g, atoms, depth - 1);
        v = percent(g, 15)   ? idiom_select(g, v, first, second)
            : percent(g, 50) ? connect(g, first, second)
                             : connect(g, second, first);
    }
    return percent(g, 22) ? idiom_binary(g, OP_XOR, v, const_int(g->f, type_of(g, v), -1)) : v;
}

Value boolean_formula(Generator *g, Value x, Value y)
{
    Type t = type_with_scalar(g->m, type_of(g, x), TYPE_I1);
    Value atoms[ATOM_COUNT];
    for (uint32_t i = 0; i < ATOM_COUNT; i++)
        atoms[i] = type_of(g, x) == t && i < 2 ? (i ? y : x)
                   : percent(g, 50)            ? leaf(g, t)
                                               : test_of(g, i == 1 ? y : x, i == 1 ? x : y);
    return formula_over(g, atoms, between(g, 2, 3));
}

/* Any operation of the palette on `x`, and perhaps `y`, that the present risk allows. */
static Value applied(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    Op op = g->ops.items[below(g, g->ops.count)];
    bool is_int = type_is_int(lane_type(g, t));
    if (is_int && op_shape(op) == SHAPE_INT_UNARY && op != OP_BSWAP)
        return remember(g, build_unary(&g->at, op, some_flags(g, op), x));
    if (!is_int || op_shape(op) != SHAPE_INT_BINARY || g->risk != RISK_UNDEFINED)
        op = some_total_op(g, t);
    Value other = percent(g, 35) ? some_constant(g, t) : y;
    return percent(g, 50) ? idiom_binary(g, op, x, other) : idiom_binary(g, op, other, x);
}

/* A select that treats one value apart, where the general arm may or may not give the same. */
Value special_case(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    bool is_int = type_is_int(lane_type(g, t));
    Value point = percent(g, 50) ? const_zero(g->f, t) : percent(g, 65) ? some_constant(g, t) : y;
    Value tested = percent(g, 70) ? x : applied(g, x, y);
    Predicate equal = is_int ? PRED_EQ : ONE_OF(g, Predicate, PRED_OEQ, PRED_OEQ, PRED_FUEQ);
    Value test = percent(g, 75) ? build_compare(&g->at, equal, tested, point)
                                : idiom_compare(g, tested, point);
    Value general = applied(g, percent(g, 60) ? x : tested, y);
    if (percent(g, 35))
        general = applied(g, general, percent(g, 50) ? x : y);
    Value width = is_int ? const_int(g->f, t, lane_type(g, t)) : point;
    Value special =
        percent(g, 15) ? some_constant(g, t) : ONE_OF(g, Value, point, point, x, y, y, width);
    return percent(g, 85) ? build_select(&g->at, test, special, general)
                          : idiom_select(g, test, special, general);
}

static Value checked_twin(Generator *g, Value x, Value y)
{
    Op op = ONE_OF(g, Op, OP_ADD, OP_SUB, OP_MUL);
    Op checked = (op == OP_ADD   ? OP_SADD_OVERFLOW
                  : op == OP_SUB ? OP_SSUB_OVERFLOW
                                 : OP_SMUL_OVERFLOW);
    Value plain = idiom_binary(g, op, x, y);
    Value pair = build_overflow(&g->at, checked + percent(g, 50), x, y);
    Value wrapped = remember(g, build_extract_field(&g->at, pair, 0));
    Value overflowed = build_extract_field(&g->at, pair, 1);
    Value test = percent(g, 60) ? overflowed : connect(g, overflowed, test_of(g, wrapped, x));
    Value other = percent(g, 50) ? wrapped : some_constant(g, type_of(g, x));
    return idiom_select(g, test, other, percent(g, 60) ? plain : wrapped);
}

/* One operation twice, but for its flags or one operand. Whichever copy stays must suit both uses.
 */
Value near_twins(Generator *g, Value x, Value y)
{
    Type t = type_of(g, x);
    y = percent(g, 40) ? some_constant(g, t) : y;
    if (type_is_int(lane_type(g, t)) && percent(g, 20))
        return checked_twin(g, x, y);
    Value first = applied(g, x, y);
    Value second = build_copy(&g->at, g->f, first, NULL);
    uint32_t changed = percent(g, 50) ? below(g, 2) : 2;
    Op op = value_op(g->f, first);
    for (uint32_t i = 0; i < operand_count(g->f, first); i++)
        operand_set(g->f, second, i,
                    i == changed ? expression_or_constant(g, t, 0) : operand(g->f, first, i));
    inst_at(g->f, second)->flags = some_flags(g, op);
    if (percent(g, 35))
        return idiom_binary(g, some_total_op(g, t), first, second);
    Value test = percent(g, 50) ? leaf(g, type_with_scalar(g->m, t, TYPE_I1)) : test_of(g, x, y);
    return idiom_select(g, test, perhaps_nudged(g, first), second);
}
