/* Counted loops, with induction variables of every class. A counter stays in a window that is
 * known not to wrap, often right at the edge of its type, or else steps to an exact end. */
#include "fuzz/generate/generator.h"

#include "optimizer/ir/cfg.h"

typedef struct Counter {
    Type type;
    Value start;
    Value bound;
    int64_t step;
    Predicate goes_on;
    Flags flags;
    uint64_t limit;
} Counter;

VariableSet some_assignables(Generator *g)
{
    VariableSet chosen = 1U << CHECKSUM;
    for (uint32_t n = between(g, 1, has(g, FEATURE_PRESSURE) ? 14 : 4); n > 0; n--)
        chosen |= 1U << some_assignable(g);
    return chosen;
}

uint32_t trips_allowed(const Generator *g, uint32_t wanted)
{
    return MIN(wanted, MOST_ITERATIONS / g->w.iterations);
}

void multiply_iterations(Generator *g, uint32_t trips)
{
    g->w.iterations *= trips;
    g->w.most_iterations = MAX(g->w.most_iterations, g->w.iterations);
}

/* base + sign * (0 to `most`), as a constant or computed. */
static Value offset_from(Generator *g, Type t, uint64_t base, bool upward, uint32_t most,
                         uint32_t constant_chance)
{
    if (percent(g, constant_chance)) {
        uint64_t distance = percent(g, 50) ? most : below(g, most + 1);
        return const_bits(g->f, t, upward ? base + distance : base - distance);
    }
    Value distance = expression_below(g, t, most + 1, 1);
    if (upward && !base)
        return distance;
    return build_binary(&g->at, upward ? OP_ADD : OP_SUB, 0, const_bits(g->f, t, base), distance);
}

static Counter windowed_counter(Generator *g, Type t, uint32_t trips)
{
    uint32_t stride = t > 8 || trips < 16 ? ONE_OF(g, uint32_t, 1, 1, 1, 2, 3, 4) : 1;
    uint32_t slack = percent(g, 70) ? 0 : 3;
    uint32_t reach = (trips - 1) * stride;
    uint64_t span = MAX(reach, slack) + stride;
    bool is_signed = percent(g, 55);
    bool upward = percent(g, 70);
    uint64_t signed_max = low_mask(t) >> 1;
    uint64_t low = percent(g, 55) ? 0
                   : is_signed ? ONE_OF(g, uint64_t, ~signed_max, signed_max - span, 0 - span / 2,
                                        0 - (uint64_t)stride)
                               : ONE_OF(g, uint64_t, low_mask(t) - span, signed_max - span / 2, 1);
    bool is_natural = low <= signed_max - span;
    uint64_t origin = upward ? low : low + span;

    Counter counter = {.type = t, .step = upward ? stride : -(int64_t)stride};
    counter.start = offset_from(g, t, origin, upward, slack, slack ? 50 : 100);
    counter.bound = offset_from(g, t, origin, upward, reach, 45);
    counter.goes_on = (is_signed ? PRED_SGT : PRED_UGT) + (upward ? 2U : 0) + percent(g, 35);
    if (percent(g, 65))
        counter.flags = (is_signed || is_natural ? FLAG_NSW : 0) |
                        (upward && (!is_signed || is_natural) ? FLAG_NUW : 0);
    counter.limit = is_natural ? low + span + 1 : UNKNOWN_MAX;
    return counter;
}

/* It may wrap on the way. The first test is never made at the start, so there is a trip at least.
 */
static Counter exact_counter(Generator *g, Type t, uint32_t trips)
{
    Counter counter = {.type = t, .goes_on = PRED_NE};
    counter.step = percent(g, 60) ? ONE_OF(g, int64_t, 1, 1, -1) : some_number(g, t);
    counter.start =
        percent(g, 50) ? const_int(g->f, t, some_number(g, t)) : defined_expression(g, t, 0);
    Value count = offset_from(g, t, 1, true, trips - 1, 40);
    if (value_is_constant(g->f, count) && value_is_word_const(g->f, counter.start)) {
        uint64_t distance = const_unsigned(g->f, count) * (uint64_t)counter.step;
        counter.bound = const_bits(g->f, t, const_unsigned(g->f, counter.start) + distance);
        return counter;
    }
    if (counter.step != 1)
        count = build_binary(&g->at, OP_MUL, 0, count, const_int(g->f, t, counter.step));
    counter.bound = build_binary(&g->at, OP_ADD, 0, counter.start, count);
    return counter;
}

static void test_counter(Generator *g, const Counter *counter, Value v, Label *go_on, Label *leave)
{
    bool inverted = percent(g, 40);
    bool swapped = percent(g, 15);
    Predicate predicate = inverted ? predicate_inverted(counter->goes_on) : counter->goes_on;
    Value test = swapped ? build_compare(&g->at, predicate_swapped(predicate), counter->bound, v)
                         : build_compare(&g->at, predicate, v, counter->bound);
    if (percent(g, 8)) {
        Value also = condition(g, 0);
        test = build_binary(&g->at, inverted ? OP_OR : OP_AND, 0, test, also);
    }
    branch_to(g, test, inverted ? leave : go_on, inverted ? go_on : leave);
}

static Value with_constant(Generator *g, Op op, Value x, int64_t number)
{
    return build_binary(&g->at, op, some_flags(g, op), x, const_int(g->f, type_of(g, x), number));
}

/* The next value of `k`, which makes it linear, polynomial, geometric, periodic or wrap-around. */
static Value stepped(Generator *g, Value k, Value counter, Value invariant)
{
    Type t = type_of(g, k);
    Value c = percent(g, 70) ? const_int(g->f, t, some_number(g, t)) : invariant;
    uint32_t kind = below(g, 12);
    Value i = kind >= 9 ? build_resize(&g->at, t, counter, percent(g, 50)) : NO_VALUE;
    switch (kind) {
    case 0: return build_binary(&g->at, OP_SUB, 0, c, k);
    case 1: return build_binary(&g->at, ONE_OF(g, Op, OP_XOR, OP_MUL, OP_AND, OP_OR), 0, k, c);
    case 2: return with_constant(g, ONE_OF(g, Op, OP_SHL, OP_LSHR, OP_ASHR), k, 1);
    case 3: {
        Op op = ONE_OF(g, Op, OP_SDIV, OP_UDIV, OP_SREM, OP_UREM);
        return with_constant(g, op, k, between(g, 2, 7));
    }
    case 4: {
        bool is_zero_test = percent(g, 50);
        Value test = build_compare(&g->at, is_zero_test ? PRED_EQ : PRED_NE, k,
                                   const_int(g->f, t, !is_zero_test));
        return build_resize(&g->at, t, test, false);
    }
    case 5: {
        Value narrow = build_resize(&g->at, MIN(t, TYPE_I8), with_constant(g, OP_ADD, k, 1), true);
        return build_resize(&g->at, t, narrow, percent(g, 60));
    }
    case 9: return build_binary(&g->at, OP_SUB, 0, c, i);
    case 10: i = with_constant(g, OP_MUL, i, between(g, 2, 5)); /* fall through */
    case 11:
        return build_binary(&g->at, OP_ADD, 0, k,
                            percent(g, 50) ? i : build_binary(&g->at, OP_ADD, 0, i, c));
    default: {
        Op op = percent(g, 75) ? OP_ADD : OP_SUB;
        return build_binary(&g->at, op, some_flags(g, op), k, c);
    }
    }
}

static VariableSet choose_inductions(Generator *g, VariableSet cyclic, Variables *invariants)
{
    VariableSet inductions = 0;
    for (uint32_t i = CHECKSUM + 1; i < g->w.variable_count; i++) {
        Type t = type_of(g, g->w.variables.values[i]);
        if (!(cyclic >> i & 1) || !type_is_int(t) || t < 4 || percent(g, 50))
            continue;
        inductions |= 1U << i;
        invariants->values[i] = leaf(g, t);
        if (percent(g, 50))
            assign(g, i, const_int(g->f, t, percent(g, 50) ? below(g, 2) : some_number(g, t)));
    }
    return inductions;
}

static void step_inductions(Generator *g, VariableSet inductions, const Variables *invariants,
                            Value counter, Value checked)
{
    for (uint32_t k = 0; k < g->w.variable_count; k++) {
        Value *v = &g->w.variables.values[k];
        if (!(inductions >> k & 1))
            continue;
        if (checked && percent(g, 50))
            *v = build_binary(&g->at, OP_ADD, 0, *v, convert(g, checked, type_of(g, *v)));
        else
            *v = stepped(g, *v, counter, invariants->values[k]);
    }
}

/* As C's `int previous;`, which holds nothing on the first trip and is read only on later ones.
 * Returns its phi, whose back edge the caller sets. */
static Value write_lagging_copy(Generator *g, Value i, Value start)
{
    Type t = type_of(g, i);
    Value previous = build_phi(g->f, value_block(g->f, i), t);
    bool is_undef = has(g, FEATURE_UNDEF) && percent(g, 50);
    operand_set(g->f, previous, 0, is_undef ? const_undef(g->f, t) : const_poison(g->f, t));
    Value is_later = build_compare(&g->at, PRED_NE, i, start);
    mix(g, build_select(&g->at, is_later, previous, start));
    return previous;
}

static void write_body(Generator *g, bool is_empty)
{
    Scope scope = scope_open(g);
    Label *latch = label_new(g);
    g->w.on_continue = latch;
    if (!is_empty)
        statements(g, 4);
    jump_to(g, latch);
    scope_close(g, scope);
    label_bind(g, latch, 0);
}

/* Leaving by `broken` changes the checksum. With `restored`, all that the loop did to the variables
 * is dropped, so only its effects and its way out are left to matter. */
static void write_exits(Generator *g, Label *leave, Label *broken, const Variables *restored)
{
    label_bind(g, leave, 0);
    if (restored)
        g->w.variables = *restored;
    if (broken == leave)
        return;
    if (!broken->arrivals.count) {
        block_delete(g->f, broken->block);
        return;
    }
    Label *end = label_new(g);
    jump_to(g, end);
    label_bind(g, broken, 0);
    if (restored)
        g->w.variables = *restored;
    mix(g, const_int(g->f, TYPE_I8, between(g, 1, 100)));
    jump_to(g, end);
    label_bind(g, end, 0);
}

void write_loop(Generator *g)
{
    uint32_t trips = trips_allowed(
        g, percent(g, 8) ? between(g, 2, 100) : ONE_OF(g, uint32_t, 2, 3, 4, 5, 8, 9, 17, 40));
    if (trips < 2)
        return;
    Writing outer = g->w;
    Type t = percent(g, 50) ? some_word_type(g) : ONE_OF(g, Type, 8, 32, 32, 64);
    Counter counter = percent(g, 70) ? windowed_counter(g, t, trips) : exact_counter(g, t, trips);
    VariableSet cyclic = some_assignables(g);
    Variables invariants = {0};
    VariableSet inductions = choose_inductions(g, cyclic, &invariants);
    LoopCheck check = plan_loop_check(g, counter.start, counter.step, trips);
    bool tests_first = percent(g, 45);
    Region total = percent(g, 25) ? some_accumulator(g) : (Region){NO_VALUE};

    Scope scope = scope_open(g);
    Variables before = g->w.variables;
    Label *header = label_new(g);
    Label *leave = label_new(g);
    if (!tests_first && percent(g, 50))
        test_counter(g, &counter, counter.start, header, leave);
    else
        jump_to(g, header);
    label_bind(g, header, cyclic);
    Value i = build_phi(g->f, header->block, t);
    operand_set(g->f, i, 0, counter.start);
    remember_below(g, i, counter.limit);
    if (tests_first) {
        Label *body = label_new(g);
        test_counter(g, &counter, i, body, leave);
        label_bind(g, body, 0);
    }
    g->w.assignable = cyclic & ~inductions;
    multiply_iterations(g, trips);
    Label *broken = percent(g, 35) ? label_new(g) : leave;
    g->w.on_break = broken;
    g->w.on_continue = NULL;
    bool totals_first = percent(g, 60);
    if (total.base && totals_first)
        accumulate(g, total, i);
    bool lags = has(g, FEATURE_POISON | FEATURE_UNDEF) && percent(g, 20);
    Value previous = lags ? write_lagging_copy(g, i, counter.start) : NO_VALUE;
    Value checked = write_loop_check(g, &check, i);
    write_body(g, (inductions || total.base) && percent(g, 30));
    if (total.base && !totals_first)
        accumulate(g, total, i);

    step_inductions(g, inductions, &invariants, i, checked);
    Value next = build_binary(&g->at, OP_ADD, counter.flags, i, const_int(g->f, t, counter.step));
    if (tests_first)
        jump_to(g, header);
    else
        test_counter(g, &counter, next, header, leave);
    operand_set(g->f, i, 1, next);
    if (previous)
        operand_set(g->f, previous, 1, i);

    scope_close(g, scope);
    g->w.assignable = outer.assignable;
    g->w.iterations = outer.iterations;
    g->w.on_break = outer.on_break;
    g->w.on_continue = outer.on_continue;
    bool is_idle = percent(g, 12);
    write_exits(g, leave, broken, is_idle ? &before : NULL);
    if (tests_first && !is_idle && percent(g, 50))
        mix(g, i);
}
