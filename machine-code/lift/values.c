/* Builds the lifted IR, folding just enough that a value which is taken apart and put together
 * again, or moved by a constant, is recognized. */
#include "machine-code/lift/state.h"

enum { WORD_BITS = 64, DEEPEST_PUSH = 6 };

void lift_give_up(Lifter *l, const char *format, ...)
{
    if (l->trouble)
        return;
    va_list arguments;
    va_start(arguments, format);
    l->trouble = arena_vformat(&l->lifted->arena, format, arguments);
    va_end(arguments);
}

void start_line(Lifter *l, const char *failure)
{
    LiftedLine line = VEC_LAST(&l->lifted->lines);
    line.failure = failure;
    l->at.line = FIRST_LIFTED_LINE + l->lifted->lines.count;
    VEC_PUSH(&l->lifted->lines, line);
}

void lift_require(Lifter *l, Value holds, const char *failure)
{
    uint64_t bits;
    if (lift_is_constant(l, holds, &bits) && bits)
        return;
    uint32_t line = l->at.line;
    start_line(l, failure);
    build(&l->at, OP_ASSUME, TYPE_VOID, &holds, 1);
    l->at.line = line;
}

Builder *lift_builder(Lifter *l)
{
    return &l->at;
}

uint32_t lift_width(const Lifter *l, Value x)
{
    return scalar_bits(value_type(lifted_func(l), x));
}

Value lift_constant(Lifter *l, Type t, uint64_t bits)
{
    return const_bits(lifted_func(l), t, bits);
}

bool lift_is_constant(const Lifter *l, Value x, uint64_t *bits)
{
    bool is_constant = value_is_word_const(lifted_func(l), x);
    *bits = is_constant ? const_unsigned(lifted_func(l), x) : 0;
    return is_constant;
}

Value lift_junk(Lifter *l, Type t)
{
    return build_unary(&l->at, OP_FREEZE, 0, const_poison(lifted_func(l), t));
}

bool value_is_junk(const Lifter *l, Value x)
{
    return value_op(lifted_func(l), x) == OP_FREEZE && !any_place_of(l, x).kind;
}

/* Arithmetic */

Value lift_unary(Lifter *l, Op op, Value x)
{
    return build_unary(&l->at, op, 0, x);
}

bool fold_binary(Op op, uint32_t width, uint64_t x, uint64_t y, uint64_t *result)
{
    switch (op) {
    case OP_ADD: *result = x + y; break;
    case OP_SUB: *result = x - y; break;
    case OP_MUL: *result = x * y; break;
    case OP_AND: *result = x & y; break;
    case OP_OR: *result = x | y; break;
    case OP_XOR: *result = x ^ y; break;
    case OP_SHL: *result = x << y % WORD_BITS; break;
    default: return false;
    }
    *result &= low_mask(width);
    return op != OP_SHL || y < width;
}

static Value with_constant(Lifter *l, Op op, Value x, uint64_t bits)
{
    uint32_t width = lift_width(l, x);
    Place place = place_of(l, x);
    if (!bits && (op == OP_AND || op == OP_MUL))
        return lift_constant(l, width, 0);
    if (!bits && (op == OP_ADD || op == OP_SUB || op == OP_OR || op == OP_XOR || op_is_shift(op)))
        return x;
    if ((op == OP_AND && bits == low_mask(width)) || (op == OP_MUL && bits == 1))
        return x;
    if (op == OP_LSHR && bits < width)
        return lift_resize(l, lift_part(l, x, (uint32_t)bits, width - (uint32_t)bits), width,
                           false);
    if (place.kind && (op == OP_ADD || op == OP_SUB) && (int64_t)bits == (int32_t)bits) {
        place.offset += op == OP_ADD ? (int64_t)bits : -(int64_t)bits;
        return place_value(l, place);
    }
    return place.kind == PLACE_FRAME ? frame_fold_bitwise(l, op, place, bits) : NO_VALUE;
}

Value lift_binary(Lifter *l, Op op, Value x, Value y)
{
    uint64_t a, b, result;
    uint32_t width = lift_width(l, x);
    bool is_first_known = lift_is_constant(l, x, &a), is_second_known = lift_is_constant(l, y, &b);
    if (is_first_known && is_second_known && fold_binary(op, width, a, b, &result))
        return lift_constant(l, width, result);
    if (x == y && (op == OP_AND || op == OP_OR))
        return x;
    if (x == y && (op == OP_XOR || op == OP_SUB))
        return lift_constant(l, width, 0);
    Value folded = is_second_known                                ? with_constant(l, op, x, b)
                   : is_first_known && op_has(op, TRAIT_COMMUTES) ? with_constant(l, op, y, a)
                                                                  : NO_VALUE;
    return folded ? folded : build_binary(&l->at, op, 0, x, y);
}

Value lift_not(Lifter *l, Value x)
{
    return lift_binary(l, OP_XOR, x, const_int(lifted_func(l), lift_width(l, x), -1));
}

Value lift_shift(Lifter *l, Op op, Value x, uint32_t count)
{
    uint32_t width = lift_width(l, x);
    if (count >= width && op != OP_ASHR)
        return lift_constant(l, width, 0);
    return lift_binary(l, op, x, lift_constant(l, width, MIN(count, width - 1)));
}

Value lift_compare(Lifter *l, Predicate predicate, Value x, Value y)
{
    bool are_constants =
        value_is_word_const(lifted_func(l), x) && value_is_word_const(lifted_func(l), y);
    if (predicate_is_equality(predicate) && (x == y || are_constants))
        return lift_constant(l, TYPE_I1, (x == y) == (predicate == PRED_EQ));
    return build_compare(&l->at, predicate, x, y);
}

Value lift_select(Lifter *l, Value condition, Value if_true, Value if_false)
{
    uint64_t bits;
    if (lift_is_constant(l, condition, &bits) || if_true == if_false)
        return bits ? if_true : if_false;
    return build_select(&l->at, condition, if_true, if_false);
}

Value lift_overflows(Lifter *l, Op op, Value x, Value y)
{
    return build_extract_field(&l->at, build_overflow(&l->at, op, x, y), 1);
}

/* Parts */

static Value part_within(Lifter *l, Value x, uint32_t low, uint32_t bits, uint32_t depth);

static Value part_of_join(Lifter *l, Value x, uint32_t low, uint32_t bits, uint32_t depth)
{
    const Func *f = lifted_func(l);
    Value upper = operand(f, x, 0), lower = operand(f, x, 1);
    uint32_t seam = lift_width(l, lower);
    if (low >= seam)
        return part_within(l, upper, low - seam, bits, depth);
    if (low + bits <= seam)
        return part_within(l, lower, low, bits, depth);
    Value above = part_within(l, upper, 0, low + bits - seam, depth);
    return lift_join(l, above, part_within(l, lower, low, seam - low, depth));
}

/* Narrow integers and lanes are computed in wider registers. Moving the cut to the operands gives
 * the source's own operation back. */
static Value part_of_bitwise(Lifter *l, Value x, uint32_t low, uint32_t bits, uint32_t depth)
{
    const Func *f = lifted_func(l);
    Op op = value_op(f, x);
    uint32_t first = op == OP_SELECT;
    Value a = operand(f, x, first), b = operand(f, x, first + 1);
    bool has_lanes = value_op(f, a) == OP_JOIN || value_op(f, b) == OP_JOIN;
    if (depth == DEEPEST_PUSH || bits == 1 || !(has_lanes || (!low && bits < TYPE_I32)))
        return NO_VALUE;
    a = part_within(l, a, low, bits, depth + 1);
    b = part_within(l, b, low, bits, depth + 1);
    return first ? lift_select(l, operand(f, x, 0), a, b) : lift_binary(l, op, a, b);
}

static Value part_within(Lifter *l, Value x, uint32_t low, uint32_t bits, uint32_t depth)
{
    Func *f = lifted_func(l);
    Value part = NO_VALUE;
    uint64_t known;
    CHECK(bits && low + bits <= lift_width(l, x));
    if (bits == lift_width(l, x))
        return x;
    if (lift_is_constant(l, x, &known))
        return lift_constant(l, bits, known >> low);
    switch (value_op(f, x)) {
    case OP_PART: return part_within(l, operand(f, x, 0), low + inst_at(f, x)->aux, bits, depth);
    case OP_JOIN: return part_of_join(l, x, low, bits, depth);
    case OP_SEXT:
        if (low + bits <= lift_width(l, operand(f, x, 0)))
            return part_within(l, operand(f, x, 0), low, bits, depth);
        break;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SELECT: part = part_of_bitwise(l, x, low, bits, depth); break;
    default: break;
    }
    if (!part) {
        part = build(&l->at, OP_PART, bits, &x, 1);
        inst_at(f, part)->aux = low;
    }
    return part;
}

Value lift_part(Lifter *l, Value x, uint32_t low, uint32_t bits)
{
    return part_within(l, x, low, bits, 0);
}

Value lift_join(Lifter *l, Value high, Value low)
{
    const Func *f = lifted_func(l);
    uint32_t seam = lift_width(l, low), width = seam + lift_width(l, high);
    uint64_t upper, lower;
    if (width <= WORD_BITS && lift_is_constant(l, high, &upper) && lift_is_constant(l, low, &lower))
        return lift_constant(l, width, upper << seam | lower);
    if (value_op(f, high) == OP_PART && value_op(f, low) == OP_PART &&
        operand(f, high, 0) == operand(f, low, 0) &&
        inst_at(f, high)->aux == inst_at(f, low)->aux + seam)
        return lift_part(l, operand(f, low, 0), inst_at(f, low)->aux, width);
    return build(&l->at, OP_JOIN, width, (Value[]){high, low}, 2);
}

Value lift_insert(Lifter *l, Value whole, uint32_t low, Value part)
{
    uint32_t end = low + lift_width(l, part), width = lift_width(l, whole);
    if (low)
        part = lift_join(l, part, lift_part(l, whole, 0, low));
    return end < width ? lift_join(l, lift_part(l, whole, end, width - end), part) : part;
}

Value lift_resize(Lifter *l, Value x, Type t, bool is_signed)
{
    uint32_t width = lift_width(l, x);
    uint64_t bits;
    if (t <= width)
        return lift_part(l, x, 0, t);
    if (!is_signed)
        return lift_join(l, lift_constant(l, t - width, 0), x);
    return lift_is_constant(l, x, &bits) ? const_int(lifted_func(l), t, sign_extend(bits, width))
                                         : build_cast(&l->at, OP_SEXT, t, x);
}

Value lift_sign(Lifter *l, Value x)
{
    return lift_part(l, x, lift_width(l, x) - 1, 1);
}

Value lift_saturate(Lifter *l, Value x, Type t, bool is_signed)
{
    uint32_t width = lift_width(l, x);
    uint64_t most = low_mask(t - is_signed);
    Value least = const_int(lifted_func(l), width, is_signed ? (int64_t)~most : 0);
    x = lift_binary(l, OP_SMIN, lift_binary(l, OP_SMAX, x, least), lift_constant(l, width, most));
    return lift_part(l, x, 0, t);
}

Value lift_as_float(Lifter *l, Value bits)
{
    return build_cast(&l->at, OP_BITCAST, lift_width(l, bits) == 32 ? TYPE_FLOAT : TYPE_DOUBLE,
                      bits);
}

Value lift_as_bits(Lifter *l, Value real)
{
    return build_cast(&l->at, OP_BITCAST, lift_width(l, real), real);
}

/* Registers */

Value lift_integer(Lifter *l, uint32_t number)
{
    return l->state.integers[number];
}

void lift_set_integer(Lifter *l, uint32_t number, Value x)
{
    CHECK(value_type(lifted_func(l), x) == TYPE_I64);
    l->state.integers[number] = x;
}

VectorValue *lift_vector(Lifter *l, uint32_t number)
{
    return &l->state.vectors[number];
}

Value lift_lane(Lifter *l, VectorValue vector, Type lane, uint32_t index)
{
    return lift_part(l, vector.halves[index * lane / WORD_BITS], index * lane % WORD_BITS, lane);
}

VectorValue lift_with_lane(Lifter *l, VectorValue vector, uint32_t index, Value lane)
{
    uint32_t low = index * lift_width(l, lane);
    Value *half = &vector.halves[low / WORD_BITS];
    *half = lift_insert(l, *half, low % WORD_BITS, lane);
    return vector;
}

VectorValue lift_from_lanes(Lifter *l, const Value *lanes, uint32_t count)
{
    VectorValue vector = {{NO_VALUE}};
    for (uint32_t i = 0, low = 0; i < count; low += lift_width(l, lanes[i++])) {
        Value *half = &vector.halves[low / WORD_BITS];
        *half = *half ? lift_join(l, lanes[i], *half) : lanes[i];
    }
    for (size_t i = 0; i < COUNT_OF(vector.halves); i++)
        vector.halves[i] = vector.halves[i] ? lift_resize(l, vector.halves[i], TYPE_I64, false)
                                            : lift_constant(l, TYPE_I64, 0);
    return vector;
}

/* Conditions */

Conditions *lift_conditions(Lifter *l)
{
    return &l->state.conditions;
}

Conditions conditions_from(Lifter *l, Value zero, Value negative, Value below, Value overflow)
{
    Conditions c = {{zero, negative, below, overflow, lift_junk(l, TYPE_I1)}};
    c.of[IS_BELOW_OR_ZERO] = lift_binary(l, OP_OR, below, zero);
    c.of[IS_LESS] = lift_binary(l, OP_XOR, negative, overflow);
    c.of[IS_LESS_OR_ZERO] = lift_binary(l, OP_OR, c.of[IS_LESS], zero);
    return c;
}

Conditions conditions_of_subtraction(Lifter *l, Value x, Value y)
{
    static const Predicate tests[CONDITION_COUNT] = {[IS_ZERO] = PRED_EQ,
                                                     [IS_BELOW] = PRED_ULT,
                                                     [IS_BELOW_OR_ZERO] = PRED_ULE,
                                                     [IS_LESS] = PRED_SLT,
                                                     [IS_LESS_OR_ZERO] = PRED_SLE};
    Conditions c;
    for (Condition i = 0; i < CONDITION_COUNT; i++)
        c.of[i] = tests[i] ? lift_compare(l, tests[i], x, y) : NO_VALUE;
    c.of[IS_NEGATIVE] = lift_sign(l, lift_binary(l, OP_SUB, x, y));
    c.of[IS_OVERFLOW] = lift_overflows(l, OP_SSUB_OVERFLOW, x, y);
    c.of[IS_PARITY_EVEN] = lift_junk(l, TYPE_I1);
    return c;
}

Conditions conditions_of_logic(Lifter *l, Value result, bool is_below)
{
    Value zero = lift_constant(l, lift_width(l, result), 0);
    Value is_zero = lift_compare(l, PRED_EQ, result, zero);
    Conditions c =
        conditions_from(l, is_zero, lift_sign(l, result), lift_constant(l, TYPE_I1, is_below),
                        lift_constant(l, TYPE_I1, 0));
    c.of[IS_LESS_OR_ZERO] = lift_compare(l, PRED_SLE, result, zero);
    return c;
}

Conditions conditions_select(Lifter *l, Value condition, Conditions if_true, Conditions if_false)
{
    for (Condition i = 0; i < CONDITION_COUNT; i++)
        if_true.of[i] = lift_select(l, condition, if_true.of[i], if_false.of[i]);
    return if_true;
}
