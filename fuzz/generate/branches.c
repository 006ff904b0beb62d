/* Control flow other than counted loops. */
#include "fuzz/generate/generator.h"

enum {
    USUAL_TARGETS = 5,
    MOST_TARGETS = 24,
    USUAL_CASES = 12,
    MOST_CASES = 300,
    WIDEST_SPAN = 1 << 17
};

/* The same test again, or one that it settles or nearly does, gives jump threading its work. */
static Value branch_condition(Generator *g)
{
    Value earlier = percent(g, 25) ? defined_expression(g, TYPE_I1, 0) : NO_VALUE;
    if (value_op(g->f, earlier) != OP_ICMP || type_of(g, operand(g->f, earlier, 0)) == TYPE_PTR)
        return earlier ? earlier : condition(g, 1);
    Value x = operand(g->f, earlier, 0);
    Value y = operand(g->f, earlier, 1);
    if (value_is_word_const(g->f, y))
        y = const_bits(g->f, type_of(g, y), const_unsigned(g->f, y) + below(g, 3) - 1);
    return remember(g, build_compare(&g->at, some_int_predicate(g), x, y));
}

static void write_arm(Generator *g, Label *start, Label *end, Value test)
{
    Scope scope = scope_open(g);
    label_bind(g, start, 0);
    /* What was tested is known here, and must not be assumed anywhere else. */
    if (value_op(g->f, test) == OP_ICMP && type_of(g, operand(g->f, test, 0)) != TYPE_PTR)
        remember(g, operand(g->f, test, 0));
    statements(g, 2);
    if (percent(g, 15))
        assign(g, CHECKSUM, some_constant(g, some_int_type(g)));
    jump_to(g, end);
    scope_close(g, scope);
}

void write_if(Generator *g)
{
    write_if_on(g, branch_condition(g));
}

void write_if_on(Generator *g, Value test)
{
    Label *then = label_new(g);
    Label *otherwise = percent(g, 50) ? label_new(g) : NULL;
    Label *end = label_new(g);
    Label *skip = otherwise ? otherwise : end;
    if (percent(g, 20)) {
        Label *second = label_new(g);
        Scope scope = scope_open(g);
        branch_to(g, test, second, percent(g, 50) ? skip : then);
        label_bind(g, second, 0);
        branch_to(g, branch_condition(g), then, skip);
        scope_close(g, scope);
    } else if (percent(g, 70)) {
        branch_to(g, test, then, skip);
    } else {
        branch_to(g, test, skip, then);
    }
    write_arm(g, then, end, test);
    if (otherwise)
        write_arm(g, otherwise, end, test);
    label_bind(g, end, 0);
}

/* A power of two, most often a register's width. */
static uint32_t some_boundary(Generator *g)
{
    return ONE_OF(g, uint32_t, 8, 16, 32, 32, 64, 64, 64, 128, 256);
}

static bool aims_at_lowering(const Generator *g)
{
    return g->options->for_backend || g->focus == write_switch;
}

/* Offsets from the first case: a run with a few gaps, or scattered over a span whose ends are both
 * cases. */
static void draw_cases(Generator *g, uint32_t *offsets, uint32_t count)
{
    bool is_scattered = count > 1 && percent(g, aims_at_lowering(g) ? 70 : 45);
    uint32_t span =
        percent(g, 30) ? long_tail(g, 1, 20, WIDEST_SPAN) : some_boundary(g) - 2 + below(g, 4);
    for (uint32_t i = 0, step = 0; i < count; i++, step += 1 + percent(g, 15)) {
        step += i > USUAL_CASES && percent(g, 5) ? below(g, MOST_CASES) : 0;
        offsets[i] = !is_scattered || !i ? step : i + 1 == count ? span : below(g, span);
    }
}

/* Squeezed into the cases' range, or made to be one of them or its neighbour. */
static Value draw_selector(Generator *g, Type t, const uint32_t *offsets, uint32_t count)
{
    uint32_t last = offsets[count - 1];
    if (last < USUAL_CASES || percent(g, 40))
        return expression_below(g, t, last + 3, 1);
    Value step = expression_below(g, t, 4, 1);
    uint64_t near = offsets[percent(g, 50) ? count - 1 : below(g, count)];
    Value selector = build_binary(&g->at, OP_ADD, 0, step, const_bits(g->f, t, near - 1));
    Value test = condition(g, 0);
    return build_select(&g->at, test, selector, defined_expression(g, t, 0));
}

/* The last target is the default. */
static Value write_dispatch(Generator *g, Label *const *targets, uint32_t count)
{
    Type t = has(g, FEATURE_ODD_WIDTHS | FEATURE_WIDE) ? some_int_type(g) : some_word_type(g);
    bool shares_targets = percent(g, aims_at_lowering(g) ? 85 : 50);
    uint32_t cases = shares_targets ? long_tail(g, count + 1, count + USUAL_CASES / 2, MOST_CASES)
                                    : between(g, count - 1, count);
    if (g->options->for_backend && percent(g, 20))
        cases = between(g, MOST_TARGETS, 80);
    if (percent(g, 8)) { /* they take up much of a narrow type */
        t = has(g, FEATURE_ODD_WIDTHS) ? between(g, 3, 8) : TYPE_I8;
        cases = MAX(between(g, 1U << (t - 2), 1U << t), count);
    }
    uint32_t offsets[MOST_CASES];
    draw_cases(g, offsets, cases);
    uint64_t first = percent(g, 60) ? 0 : (uint64_t)some_number(g, t);
    if (percent(g, 25)) /* the last case lies at or beside a power of two */
        first = (uint64_t)some_boundary(g) - 1 + below(g, 3) - offsets[cases - 1];
    uint64_t spacing = percent(g, 80) ? 1 : between(g, 2, 1000);
    Value selector = draw_selector(g, t, offsets, cases);
    if (spacing > 1)
        selector = build_binary(&g->at, OP_MUL, 0, selector, const_bits(g->f, t, spacing));
    if (first)
        selector = build_binary(&g->at, OP_ADD, 0, selector, const_int(g->f, t, (int64_t)first));
    if (percent(g, 35)) { /* at times it lies anywhere, or near zero, wherever the cases are */
        Value other = percent(g, 50) ? defined_expression(g, t, 1) : expression_below(g, t, 2, 0);
        selector = percent(g, 50) ? other : build_select(&g->at, condition(g, 0), selector, other);
    }
    Value v = build_switch(&g->at, selector, targets[count - 1]->block);
    for (uint32_t i = 0; i < cases; i++) {
        Value constant = const_int(g->f, t, (int64_t)(first + offsets[i] * spacing));
        bool is_new = true;
        for (uint32_t j = 1; j < operand_count(g->f, v); j++)
            is_new &= operand(g->f, v, j) != constant;
        if (is_new)
            switch_add_case(g->f, v, constant, targets[i < count ? i : below(g, count)]->block);
    }
    for (uint32_t i = 0; i < count; i++)
        label_arrive(g, targets[i]);
    return v;
}

/* In a narrow type two cases can coincide, which leaves a target that nothing reaches. */
static bool is_reached(Generator *g, const Label *label)
{
    if (label->arrivals.count)
        return true;
    Builder nowhere = builder_at_end(g->f, label->block);
    build_unreachable(&nowhere);
    return false;
}

static uint32_t make_labels(Generator *g, Label **labels, uint32_t least, uint32_t most)
{
    uint32_t count = between(g, least, most);
    for (uint32_t i = 0; i < count; i++)
        labels[i] = label_new(g);
    return count;
}

void write_switch(Generator *g)
{
    Label *targets[MOST_TARGETS];
    uint32_t most = aims_at_lowering(g) && percent(g, 50)
                        ? 3
                        : long_tail(g, USUAL_TARGETS, USUAL_TARGETS, MOST_TARGETS);
    uint32_t count = make_labels(g, targets, 2, most);
    bool has_default = percent(g, 60);
    Label *end = has_default ? label_new(g) : targets[count - 1];
    write_dispatch(g, targets, count);
    for (uint32_t i = 0; i < count - !has_default; i++)
        if (is_reached(g, targets[i]))
            write_arm(g, targets[i], i + 1 < count && percent(g, 20) ? targets[i + 1] : end,
                      NO_VALUE);
    label_bind(g, end, 0);
}

void write_early_exit(Generator *g)
{
    Label *target = percent(g, 60) ? g->w.on_break : g->w.on_continue;
    if (!target && (!g->w.may_return || percent(g, 70)))
        return;
    Value test = branch_condition(g);
    Label *leave = target ? target : label_new(g);
    Label *stay = label_new(g);
    branch_to(g, test, leave, stay);
    if (!target) {
        Scope scope = scope_open(g);
        label_bind(g, leave, 0);
        write_return(g);
        scope_close(g, scope);
    }
    label_bind(g, stay, 0);
}

/* A switch too may close a cycle. */
static void branch_back(Generator *g, Value test, Label *back, Label *on)
{
    if (!has(g, FEATURE_SWITCHES) || percent(g, 60)) {
        branch_to(g, test, back, on);
        return;
    }
    Value v = build_switch(&g->at, build_resize(&g->at, TYPE_I8, test, false), on->block);
    switch_add_case(g->f, v, const_int(g->f, TYPE_I8, 1), back->block);
    label_arrive(g, back);
    label_arrive(g, on);
}

/* Blocks that branch among themselves at will, entered at two places: the loops are irreducible
 * as often as not. Only an edge that has tested the fuel may go backward. */
void write_web(Generator *g)
{
    uint32_t rounds = trips_allowed(g, between(g, 2, 10));
    if (rounds < 2 || g->w.variable_count == MOST_VARIABLES)
        return;
    Writing outer = g->w;
    Value entry_test = condition(g, 1);
    g->w.assignable = some_assignables(g);
    multiply_iterations(g, rounds);
    uint32_t fuel = add_variable(g, const_int(g->f, TYPE_I32, rounds));
    Label *labels[MOST_TARGETS + 1];
    uint32_t count = make_labels(
        g, labels, 2, long_tail(g, USUAL_TARGETS - 1, USUAL_TARGETS - 1, MOST_TARGETS / 2));
    labels[count] = label_new(g);
    branch_to(g, entry_test, labels[0], labels[below(g, count)]);
    for (uint32_t i = 0; i < count; i++) {
        Scope scope = scope_open(g);
        label_bind(g, labels[i], g->w.assignable | 1U << fuel);
        statements(g, 2);
        if (percent(g, 40)) {
            branch_to(g, condition(g, 0), labels[between(g, i + 1, count)], labels[i + 1]);
        } else {
            Value *left = &g->w.variables.values[fuel];
            *left = build_binary(&g->at, OP_ADD, FLAG_NSW, *left, const_int(g->f, TYPE_I32, -1));
            Value goes_on = build_compare(&g->at, PRED_SGT, *left, const_zero(g->f, TYPE_I32));
            branch_back(g, goes_on, labels[below(g, i + 1)], labels[i + 1]);
        }
        scope_close(g, scope);
    }
    label_bind(g, labels[count], 0);
    g->w.variable_count--;
    g->w.assignable = outer.assignable;
    g->w.iterations = outer.iterations;
}

/* Machines have their own branches, each with its own reach, for a bit, a sign, zero and the rest.
 */
static Value branch_condition_of_any_form(Generator *g)
{
    Type t = ONE_OF(g, Type, TYPE_I32, TYPE_I64);
    uint32_t form = below(g, 5), bit = below(g, t);
    if (form == 0)
        return condition(g, 1);
    Value x = form == 1 ? expression_below(g, t, 2, 1) : defined_expression(g, t, 0);
    if (form > 2)
        x = build_binary(&g->at, OP_AND, 0, x, constant_mask(g, t, bit, bit + 1));
    return build_compare(&g->at, form == 2 ? PRED_SLT : ONE_OF(g, Predicate, PRED_EQ, PRED_NE), x,
                         const_zero(g->f, t));
}

void write_long_arm(Generator *g, uint32_t size)
{
    Scope scope = scope_open(g);
    Label *ends[3];
    uint32_t count = between(g, 1, COUNT_OF(ends));
    for (uint32_t i = 0; i < count; i++)
        ends[i] = open_guarded(g, branch_condition_of_any_form(g));
    Value *checksum = &g->w.variables.values[CHECKSUM];
    for (uint32_t i = 0; i < size; i++) {
        Value constant = const_bits(g->f, type_of(g, *checksum), random_next(&g->random));
        *checksum = build_binary(&g->at, i % 2 ? OP_XOR : OP_ADD, 0, *checksum, constant);
    }
    while (count--) {
        jump_to(g, ends[count]);
        label_bind(g, ends[count], 0);
        mix(g, const_int(g->f, TYPE_I64, count + 1));
    }
    scope_close(g, scope);
}

typedef enum ArmKind { ARMS_ANY, ARMS_CONSTANT, ARMS_ALIKE, ARMS_RESTATE, ARM_KINDS } ArmKind;

static Value arm_value(Generator *g, ArmKind kind, Op shared_op, Value shared, uint32_t depth)
{
    Type t = type_of(g, shared);
    if (kind == ARMS_CONSTANT || (kind == ARMS_RESTATE && percent(g, 50)))
        return some_constant(g, t);
    if (kind != ARMS_ALIKE)
        return percent(g, 30) ? shared : expression(g, t, depth);
    Value x = expression(g, t, 0);
    return build_binary(&g->at, shared_op, some_flags(g, shared_op), x, shared);
}

/* The constant that the dispatch `v` has for its only edge to `target`, if that is what `t` is. */
static Value restated(Generator *g, Value v, const Label *target, Type t)
{
    uint32_t index = pred_edge(g->f, target->block, 0).index;
    if (type_of(g, operand(g->f, v, 0)) != t)
        return NO_VALUE;
    if (value_op(g->f, v) == OP_BRANCH)
        return const_int(g->f, t, index == 0);
    return operand(g->f, v, index);
}

static Value choice_among_arms(Generator *g, Type t, uint32_t depth, ArmKind kind, uint32_t least,
                               uint32_t most)
{
    Op shared_op = type_is_float(lane_type(g, t)) ? OP_FMUL : some_op_like(g, OP_ADD);
    Value shared = expression_or_constant(g, t, 0);
    Label *targets[MOST_TARGETS];
    uint32_t count = make_labels(g, targets, least, most);
    if (count > 2)
        write_dispatch(g, targets, count);
    else {
        Value test = branch_condition(g);
        branch_to(g, test, targets[0], targets[1]);
    }
    Value dispatch = block_terminator(g->f, g->at.block);

    Label *end = label_new(g);
    Value values[MOST_TARGETS];
    for (uint32_t i = 0; i < count; i++) {
        if (!is_reached(g, targets[i]))
            continue;
        Scope scope = scope_open(g);
        label_bind(g, targets[i], 0);
        Value v = kind == ARMS_RESTATE ? restated(g, dispatch, targets[i], t) : NO_VALUE;
        values[end->arrivals.count] = v ? v : arm_value(g, kind, shared_op, shared, depth);
        jump_to(g, end);
        scope_close(g, scope);
    }
    label_bind(g, end, 0);
    Value phi = build_phi(g->f, end->block, t);
    for (uint32_t i = 0; i < end->arrivals.count; i++)
        operand_set(g->f, phi, i, values[i]);
    return phi;
}

/* A conditional expression, whose arms often have the likeness that a phi rule looks for. */
Value make_phi(Generator *g, Type t, uint32_t depth)
{
    Value guarded = percent(g, 15) ? make_guarded(g, t, depth) : NO_VALUE;
    if (guarded)
        return guarded;
    bool switches = has(g, FEATURE_SWITCHES) && !g->lanewise;
    ArmKind kind = switches && percent(g, 25) ? ARMS_CONSTANT : below(g, ARM_KINDS);
    return choice_among_arms(g, t, depth, kind, 2, !switches ? 2 : kind == ARMS_CONSTANT ? 8 : 4);
}

Value make_dispatch(Generator *g, Type t)
{
    return choice_among_arms(g, t, 1, percent(g, 50) ? ARMS_ANY : ARMS_RESTATE, 3,
                             percent(g, 70) ? 3 : 8);
}
