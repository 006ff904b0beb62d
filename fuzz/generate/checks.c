/* Tests that what follows depends on: guards, checks inside loops, and operations that are defined
 * only past a test. An optimizer must move nothing above them. */
#include "fuzz/generate/generator.h"

static uint32_t take_snapshot(Generator *g, Value *snapshot)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < g->w.variable_count; i++) {
        Value v = g->w.variables.values[i];
        if (type_is_word(type_of(g, v)) || type_is_float(type_of(g, v)))
            snapshot[count++] = without_nan(g, v);
    }
    return count;
}

static bool may_side_exit(const Generator *g)
{
    return g->w.is_entry && has(g, FEATURE_GUARDS);
}

static void number_exit(Generator *g, Value v)
{
    inst_at(g->f, v)->aux = v;
}

static void guard_on(Generator *g, Value holds)
{
    Value operands[MOST_VARIABLES + 1] = {remember(g, holds)};
    if (percent(g, 85)) {
        uint32_t count = 1 + take_snapshot(g, operands + 1);
        number_exit(g, build(&g->at, OP_GUARD, TYPE_VOID, operands, count));
        return;
    }
    Label *stay = label_new(g);
    Label *leave = label_new(g);
    branch_to(g, holds, stay, leave);
    label_bind(g, leave, 0);
    uint32_t count = take_snapshot(g, operands);
    number_exit(g, build(&g->at, OP_DEOPTIMIZE, TYPE_VOID, operands, count));
    label_bind(g, stay, 0);
}

static Value likely_condition(Generator *g)
{
    if (percent(g, 15))
        return condition(g, 0);
    Type t = some_word_type(g);
    Value small = expression_below(g, t, 16, 1);
    return build_compare(&g->at, ONE_OF(g, Predicate, PRED_NE, PRED_ULT), small,
                         const_int(g->f, t, 15));
}

/* Most guards hold, or the rest of the function would seldom run. */
void write_guard(Generator *g)
{
    if (may_side_exit(g))
        guard_on(g, likely_condition(g));
}

/* True, but only on this path: a fact for the optimizer to use in the wrong place. */
void write_assumption(Generator *g)
{
    Type t = some_word_type(g);
    uint32_t limit = between(g, 2, 100);
    Value x = expression_below(g, t, limit, 1);
    Value fact = g->risk == RISK_UNDEFINED
                     ? condition(g, 1)
                     : build_compare(&g->at, PRED_ULT, x, const_bits(g->f, t, limit));
    if (percent(g, 50)) {
        build(&g->at, OP_ASSUME, TYPE_VOID, &fact, 1);
    } else {
        Label *holds = label_new(g);
        Label *never = label_new(g);
        branch_to(g, fact, holds, never);
        label_bind(g, never, 0);
        if (percent(g, 30))
            build(&g->at, OP_TRAP, TYPE_VOID, NULL, 0);
        build_unreachable(&g->at);
        label_bind(g, holds, 0);
    }
    mix(g, x);
}

/* From -1 to 2, so often just outside of what an operation allows. */
static Value borderline(Generator *g, Type t)
{
    Value small = expression_below(g, t, 4, 0);
    return build_binary(&g->at, OP_ADD, 0, small, const_int(g->f, t, -1));
}

/* Whether `y` is a good second operand for `op`, or index for a load. */
static Value allows(Generator *g, Op op, Value y)
{
    Type t = type_of(g, y);
    if (op == OP_UDIV || op == OP_UREM)
        return build_compare(&g->at, PRED_NE, y, const_zero(g->f, t));
    if (op == OP_SDIV || op == OP_SREM)
        return build_compare(&g->at, PRED_SGT, y, const_zero(g->f, t));
    return build_compare(&g->at, PRED_ULT, y, const_int(g->f, t, 3));
}

static Op some_partial_op(Generator *g)
{
    return ONE_OF(g, Op, OP_UDIV, OP_UREM, OP_SDIV, OP_SREM, OP_SHL, OP_LSHR);
}

static Value load_element(Generator *g, Type t, Region region, Value index)
{
    Value address = build_gep(&g->at, FLAG_INBOUNDS, t, region.base, index);
    return build_load(&g->at, t, address, MIN(region.align, t / 8));
}

/* A load that is safe anywhere, with promises that hold only past a test. The test's own load is
 * volatile, so that it cannot stand for the other. */
static Value make_promising_load(Generator *g, Type t, Region region)
{
    AttrRange *range = ARENA_NEW(&g->arena, AttrRange);
    range->high.words[0] = UINT64_C(1) << between(g, 1, t - 1);
    Value otherwise = expression_or_constant(g, t, 0);
    Value seen = build_load(&g->at, t, region.base, region.align);
    inst_at(g->f, seen)->flags = FLAG_VOLATILE;
    Value limit = const_bits(g->f, t, range->high.words[0]);
    Label *end = open_guarded(g, build_compare(&g->at, PRED_ULT, seen, limit));
    Value v = build_load(&g->at, t, region.base, region.align);
    Attrs promises = {.bits = ATTR_NOUNDEF, .ranges = range, .range_count = 1};
    inst_at(g->f, v)->attrs = attrs_intern(g->m, &(AttrList){.result = promises});
    return close_guarded(g, end, v, otherwise);
}

/* The product of two neighbours is even, which few analyses know. */
static Value opaque_false(Generator *g)
{
    Value x = defined_expression(g, TYPE_I32, 0);
    Value next = build_binary(&g->at, OP_ADD, 0, x, const_int(g->f, TYPE_I32, 1));
    return build_cast(&g->at, OP_TRUNC, TYPE_I1, build_binary(&g->at, OP_MUL, 0, x, next));
}

/* What never runs may be undefined, however narrowly: this load reaches a little past an end of the
 * region, or claims more alignment than it has. */
static Value make_forbidden_load(Generator *g, Type t, Region region)
{
    uint32_t size = t / 8;
    int64_t excess = between(g, 1, size);
    int64_t offset = ONE_OF(g, int64_t, region.size - size + excess, region.size - size + excess,
                            -excess, size / 2);
    Value otherwise = expression_or_constant(g, t, 0);
    Label *end = open_guarded(g, opaque_false(g));
    Value address = build_gep(&g->at, 0, TYPE_I8, region.base, const_int(g->f, TYPE_I64, offset));
    Value v = build_load(&g->at, t, address, offset == size / 2 || percent(g, 30) ? size : 1);
    return close_guarded(g, end, v, otherwise);
}

Value make_guarded(Generator *g, Type t, uint32_t depth)
{
    if (!type_is_int(t) || t < 4)
        return NO_VALUE;
    Region region;
    bool loads = t >= TYPE_I8 && is_power_of_two(t) && percent(g, 40) &&
                 some_region(g, 3 * t / 8, false, &region);
    if (loads && percent(g, 35))
        return make_forbidden_load(g, t, region);
    if (loads && type_is_word(t) && dialect_has_ranges(g) && percent(g, 40))
        return make_promising_load(g, t, region);
    Op op = loads ? OP_LOAD : some_partial_op(g);
    Value x = expression(g, t, depth);
    Value y = borderline(g, loads ? TYPE_I64 : t);
    Value otherwise = expression_or_constant(g, t, 0);
    Label *end = open_guarded(g, allows(g, op, y));
    Value v = loads ? load_element(g, t, region, y) : build_binary(&g->at, op, 0, x, y);
    return close_guarded(g, end, v, otherwise);
}

static void plan_poison_check(Generator *g, LoopCheck *check, Type t)
{
    Op op = ONE_OF(g, Op, OP_SHL, OP_LSHR);
    Value distance = borderline(g, t);
    Value shifted = build_binary(&g->at, op, 0, leaf(g, t), distance);
    Value other = some_constant(g, t);
    check->x = build_compare(&g->at, some_int_predicate(g), shifted, other);
    check->y = allows(g, op, distance);
    check->is_occasional = true;
}

LoopCheck plan_loop_check(Generator *g, Value start, int64_t step, uint32_t trips)
{
    Type t = type_of(g, start);
    if (percent(g, may_side_exit(g) ? 25 : 55))
        return (LoopCheck){CHECK_NONE};
    LoopCheck check = {between(g, CHECK_BOUND, CHECK_POISON)};
    check.is_occasional = percent(g, 35);
    if (check.kind == CHECK_POISON) {
        plan_poison_check(g, &check, t);
    } else if (check.kind == CHECK_BOUND) {
        Value distance = percent(g, 30) ? constant_between(g, t, 0, trips + 2)
                                        : expression_below(g, t, 2 * trips, 1);
        check.x = build_binary(&g->at, step < 0 ? OP_SUB : OP_ADD, 0, start, distance);
        check.predicate =
            ONE_OF(g, Predicate, PRED_UGT, PRED_SGT) + (step < 0 ? 0 : 2) + below(g, 2);
    } else if (check.kind == CHECK_OPERAND) {
        check.x = leaf(g, t);
        check.y = borderline(g, t);
    } else {
        bool is_likely = check.kind == CHECK_INVARIANT && !check.is_occasional;
        check.x = is_likely ? likely_condition(g) : condition(g, 0);
    }
    return check;
}

static void leave_unless(Generator *g, Value holds)
{
    if (may_side_exit(g) && percent(g, 70)) {
        guard_on(g, holds);
        return;
    }
    Label *stay = label_new(g);
    branch_to(g, holds, stay, g->w.on_break);
    label_bind(g, stay, 0);
}

static Value write_check(Generator *g, const LoopCheck *check, Value counter)
{
    switch (check->kind) {
    case CHECK_NONE: break;
    case CHECK_BOUND:
        if (percent(g, 30))
            counter = build_binary(&g->at, OP_ADD, 0, counter,
                                   const_int(g->f, type_of(g, counter), ONE_OF(g, int, -1, 1, 2)));
        leave_unless(g, build_compare(&g->at, check->predicate, counter, check->x));
        break;
    case CHECK_INVARIANT: leave_unless(g, check->x); break;
    case CHECK_OPERAND: {
        Op op = some_partial_op(g);
        leave_unless(g, allows(g, op, check->y));
        return remember(g, build_binary(&g->at, op, 0, check->x, check->y));
    }
    case CHECK_BRANCH:
    case CHECK_POISON: write_if_on(g, check->x); break;
    }
    return NO_VALUE;
}

static Value on_some_trips(Generator *g, Value counter)
{
    Type t = type_of(g, counter);
    Value bit = const_int(g->f, t, 1 << below(g, 3));
    Value masked = build_binary(&g->at, OP_AND, 0, counter, bit);
    return build_compare(&g->at, ONE_OF(g, Predicate, PRED_EQ, PRED_NE), masked,
                         const_zero(g->f, t));
}

Value write_loop_check(Generator *g, const LoopCheck *check, Value counter)
{
    if (!check->is_occasional)
        return write_check(g, check, counter);
    Value is_due = on_some_trips(g, counter);
    if (check->kind == CHECK_POISON)
        is_due = build_binary(&g->at, OP_AND, 0, is_due, check->y);
    Label *end = open_guarded(g, is_due);
    Scope scope = scope_open(g);
    mix(g, counter);
    Value checked = write_check(g, check, counter);
    if (checked)
        mix(g, checked);
    jump_to(g, end);
    scope_close(g, scope);
    label_bind(g, end, 0);
    return NO_VALUE;
}
