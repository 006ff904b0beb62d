/* AArch64: floats of 32 and 64 bits, scalar and in lanes. Each NaN that the processor gives is one
 * that the IR's operation may give. */
#include "machine-code/lift/aarch64.h"

#include <math.h>

static Type float_bits(const ArmInstruction *a)
{
    return arm_bit(a, 22) ? TYPE_I64 : TYPE_I32;
}

static Type real_type(Type bits)
{
    return bits == TYPE_I64 ? TYPE_DOUBLE : TYPE_FLOAT;
}

static uint32_t fraction_bits(Type t)
{
    return t == TYPE_I64 ? 52 : 23;
}

static Value scalar(ArmInstruction *a, RegisterField field)
{
    return lift_lane(a->l, *arm_vector(a, field), float_bits(a), 0);
}

static void set_scalar(ArmInstruction *a, Value bits)
{
    *arm_vector(a, RD) = lift_from_lanes(a->l, &bits, 1);
}

uint64_t arm_float_immediate(uint32_t encoded, Type t)
{
    uint64_t bias = t == TYPE_I64 ? 1023 : 127, exponent = bias - 3 + ((encoded >> 4 & 7) ^ 4);
    return (uint64_t)(encoded >> 7) << (t - 1) | (exponent << 4 | (encoded & 15))
                                                     << (fraction_bits(t) - 4);
}

/* Arithmetic, from bits to bits */

static Value apply_unary(Lifter *l, Op op, Value x)
{
    return lift_as_bits(l, lift_unary(l, op, lift_as_float(l, x)));
}

static Value apply_binary(Lifter *l, Op op, Value x, Value y)
{
    Value first = lift_as_float(l, x);
    return lift_as_bits(l, build_binary(lift_builder(l), op, 0, first, lift_as_float(l, y)));
}

static Value apply_compare(Lifter *l, Predicate predicate, Value x, Value y)
{
    Value first = lift_as_float(l, x);
    return lift_compare(l, predicate, first, lift_as_float(l, y));
}

static Value fused(Lifter *l, Value x, Value y, Value addend, bool subtracts)
{
    Value first = lift_as_float(l, subtracts ? apply_unary(l, OP_FNEG, x) : x);
    Value second = lift_as_float(l, y);
    return lift_as_bits(
        l, build_ternary(lift_builder(l), OP_FMA, first, second, lift_as_float(l, addend)));
}

static Value signals(Lifter *l, Value x)
{
    Value is_loud = lift_not(l, lift_part(l, x, fraction_bits(lift_width(l, x)) - 1, 1));
    return lift_binary(l, OP_AND, apply_compare(l, PRED_UNO, x, x), is_loud);
}

OPERATION(unary)
{
    return a->form->how ? apply_unary(a->l, a->form->how, x) : x;
}

OPERATION(binary)
{
    return apply_binary(a->l, a->form->how, x, y);
}

OPERATION(negated_product)
{
    return apply_unary(a->l, OP_FNEG, apply_binary(a->l, OP_FMUL, x, y));
}

OPERATION(distance)
{
    return apply_unary(a->l, OP_FABS, apply_binary(a->l, OP_FSUB, x, y));
}

OPERATION(accumulate)
{
    return fused(a->l, x, y, old, a->form->how == OP_FSUB);
}

/* A NaN counts only if it signals. */
OPERATION(extreme_number)
{
    Lifter *l = a->l;
    Value of_numbers =
        apply_binary(l, a->form->how == OP_MAXIMUM ? OP_MAXIMUMNUM : OP_MINIMUMNUM, x, y);
    Value of_all = binary(a, x, y, old), first_signals = signals(l, x);
    return lift_select(l, lift_binary(l, OP_OR, first_signals, signals(l, y)), of_all, of_numbers);
}

OPERATION(compare)
{
    return lift_resize(a->l, apply_compare(a->l, a->form->how, x, y), lift_width(a->l, x), true);
}

OPERATION(compare_magnitudes)
{
    x = apply_unary(a->l, OP_FABS, x);
    return compare(a, x, apply_unary(a->l, OP_FABS, y), old);
}

static void multiply_add(ArmInstruction *a)
{
    Value x = scalar(a, RN), y = scalar(a, RM), addend = scalar(a, RA);
    addend = arm_bit(a, 21) ? apply_unary(a->l, OP_FNEG, addend) : addend;
    set_scalar(a, fused(a->l, x, y, addend, arm_bit(a, 21) != arm_bit(a, 15)));
}

/* Conversions. Scaling by a power of two is exact here, or overflows where the result saturates. */

static Value scaled(Lifter *l, Value real, int exponent)
{
    Func *f = lift_builder(l)->f;
    return exponent ? build_binary(lift_builder(l), OP_FMUL, 0, real,
                                   const_float(f, value_type(f, real), ldexp(1, exponent)))
                    : real;
}

/* `how` rounds, unless that is toward zero. */
static Value integer_of(ArmInstruction *a, Value bits, Type t, bool is_unsigned, uint32_t point)
{
    Value real = scaled(a->l, lift_as_float(a->l, bits), (int)point);
    return build_cast(lift_builder(a->l), is_unsigned ? OP_FPTOUI_SAT : OP_FPTOSI_SAT, t,
                      a->form->how ? lift_unary(a->l, a->form->how, real) : real);
}

static Value float_of(Lifter *l, Value x, Type t, bool is_unsigned, uint32_t point)
{
    Value real = build_cast(lift_builder(l), is_unsigned ? OP_UITOFP : OP_SITOFP, real_type(t), x);
    return lift_as_bits(l, scaled(l, real, -(int)point));
}

static uint32_t lane_point(const ArmInstruction *a, Value y)
{
    uint64_t point;
    CHECK(lift_is_constant(a->l, y, &point));
    return (uint32_t)point;
}

static uint32_t scalar_point(const ArmInstruction *a)
{
    return arm_bit(a, 21) ? 0 : TYPE_I64 - arm_field(a, 15, 10);
}

OPERATION(to_integer)
{
    return integer_of(a, x, lift_width(a->l, x), arm_is_unsigned(a), lane_point(a, y));
}

OPERATION(from_integer)
{
    return float_of(a->l, x, lift_width(a->l, x), arm_is_unsigned(a), lane_point(a, y));
}

OPERATION(change_precision)
{
    bool widens = a->form->how == OP_FPEXT;
    Value real = lift_as_float(a->l, widens ? lift_part(a->l, x, 0, TYPE_I32) : x);
    return lift_as_bits(a->l, build_cast(lift_builder(a->l), a->form->how,
                                         widens ? TYPE_DOUBLE : TYPE_FLOAT, real));
}

static void to_general(ArmInstruction *a)
{
    arm_write(a, RD, integer_of(a, scalar(a, RN), arm_type(a), arm_bit(a, 16), scalar_point(a)));
}

static void from_general(ArmInstruction *a)
{
    set_scalar(a, float_of(a->l, arm_read(a, RN, arm_type(a)), float_bits(a), arm_bit(a, 16),
                           scalar_point(a)));
}

/* Moves and flags */

static void move_general(ArmInstruction *a)
{
    uint32_t index = arm_bit(a, 19);
    VectorValue *vector = arm_vector(a, RD);
    if (!arm_bit(a, 16))
        arm_write(a, RD, lift_lane(a->l, *arm_vector(a, RN), arm_type(a), index));
    else if (index)
        vector->halves[1] = arm_read(a, RN, TYPE_I64);
    else
        set_scalar(a, arm_read(a, RN, arm_type(a)));
}

static void move_immediate(ArmInstruction *a)
{
    Type t = float_bits(a);
    set_scalar(a, lift_constant(a->l, t, arm_float_immediate(arm_field(a, 20, 13), t)));
}

static Conditions comparison(ArmInstruction *a, Value y)
{
    static const Predicate predicates[CONDITION_COUNT] = {
        [IS_ZERO] = PRED_OEQ,         [IS_NEGATIVE] = PRED_OLT, [IS_BELOW] = PRED_OLT,
        [IS_OVERFLOW] = PRED_UNO,     [IS_LESS] = PRED_FULT,    [IS_BELOW_OR_ZERO] = PRED_OLE,
        [IS_LESS_OR_ZERO] = PRED_FULE};
    Value x = scalar(a, RN);
    Conditions c;
    for (Condition i = 0; i < CONDITION_COUNT; i++)
        c.of[i] =
            predicates[i] ? apply_compare(a->l, predicates[i], x, y) : lift_junk(a->l, TYPE_I1);
    return c;
}

static void compare_into_flags(ArmInstruction *a)
{
    *lift_conditions(a->l) =
        comparison(a, arm_bit(a, 3) ? lift_constant(a->l, float_bits(a), 0) : scalar(a, RM));
}

static void compare_on_condition(ArmInstruction *a)
{
    arm_compare_if(a, comparison(a, scalar(a, RM)));
}

static void select_on_condition(ArmInstruction *a)
{
    Value x = scalar(a, RN), y = scalar(a, RM);
    set_scalar(a, lift_select(a->l, arm_condition(a, 12), x, y));
}

static void convert_precision(ArmInstruction *a)
{
    set_scalar(a, change_precision(a, scalar(a, RN), NO_VALUE, NO_VALUE));
}

/* clang-format off */
#define ROW(pattern, operation, how, lanes) {pattern, arm_lanewise, how, operation, LANES_FLOAT | (lanes)}
#define ONE_SOURCE(opcode, how) ROW("00011110 0.1" opcode "10000", unary, how, LANES_SINGLE)
#define TWO_SOURCES(opcode, operation, how) ROW("00011110 0.1 ....." opcode "10", operation, how, 0)
#define WITH_GENERAL(mode, opcode) ".0011110 0.1" mode opcode "000000"

const ArmForm arm_float_forms[] = {
    ONE_SOURCE("000000", 0), ONE_SOURCE("000001", OP_FABS), ONE_SOURCE("000010", OP_FNEG),
    ONE_SOURCE("000011", OP_SQRT), ONE_SOURCE("001000", OP_ROUNDEVEN), ONE_SOURCE("001001", OP_CEIL),
    ONE_SOURCE("001010", OP_FLOOR), ONE_SOURCE("001011", OP_FTRUNC), ONE_SOURCE("001100", OP_ROUND),
    ONE_SOURCE("001110", OP_RINT), ONE_SOURCE("001111", OP_NEARBYINT),
    {"00011110 001 000101 10000", convert_precision, OP_FPEXT},
    {"00011110 011 000100 10000", convert_precision, OP_FPTRUNC},
    TWO_SOURCES("0000", binary, OP_FMUL), TWO_SOURCES("0001", binary, OP_FDIV),
    TWO_SOURCES("0010", binary, OP_FADD), TWO_SOURCES("0011", binary, OP_FSUB),
    TWO_SOURCES("0100", binary, OP_MAXIMUM), TWO_SOURCES("0101", binary, OP_MINIMUM),
    TWO_SOURCES("0110", extreme_number, OP_MAXIMUM), TWO_SOURCES("0111", extreme_number, OP_MINIMUM),
    TWO_SOURCES("1000", negated_product, 0),
    {"00011111 0", multiply_add},
    {"00011110 0.1 ..... 001000 ..... ..000", compare_into_flags},
    {"00011110 0.1 ..... .... 01", compare_on_condition},
    {"00011110 0.1 ..... .... 11", select_on_condition},
    {"00011110 0.1 ........ 100 00000", move_immediate},
    {WITH_GENERAL("00", "00."), to_general, OP_ROUNDEVEN},
    {WITH_GENERAL("01", "00."), to_general, OP_CEIL},
    {WITH_GENERAL("10", "00."), to_general, OP_FLOOR},
    {WITH_GENERAL("11", "00."), to_general},
    {WITH_GENERAL("00", "10."), to_general, OP_ROUND},
    {WITH_GENERAL("00", "01."), from_general},
    {".0011110 0.0 11 00.", to_general},
    {".0011110 0.0 00 01.", from_general},
    {"00011110 001 00 11. 000000", move_general},
    {"10011110 011 00 11. 000000", move_general},
    {"10011110 101 01 11. 000000", move_general},
    {0},
};

#define SINGLE(u, size, opcode, operation, how) ROW(TWO_REGISTERS(u, size, opcode), operation, how, LANES_SINGLE)
#define EXTREMES(opcode, across, operation) \
    ROW(THREE_SAME("0", "0.", opcode), operation, OP_MAXIMUM, 0), \
    ROW(THREE_SAME("0", "1.", opcode), operation, OP_MINIMUM, 0), \
    ROW(THREE_SAME("1", "0.", opcode), operation, OP_MAXIMUM, LANES_PAIRWISE), \
    ROW(THREE_SAME("1", "1.", opcode), operation, OP_MINIMUM, LANES_PAIRWISE), \
    {ACROSS_LANES("1", "0.", across), arm_across, OP_MAXIMUM, operation, LANES_FLOAT}, \
    {ACROSS_LANES("1", "1.", across), arm_across, OP_MINIMUM, operation, LANES_FLOAT}

const ArmForm arm_float_vector_forms[] = {
    EXTREMES("11000", "01100", extreme_number),
    EXTREMES("11110", "01111", binary),
    ROW(THREE_SAME("0", "0.", "11010"), binary, OP_FADD, 0),
    ROW(THREE_SAME("0", "1.", "11010"), binary, OP_FSUB, 0),
    ROW(THREE_SAME("1", "0.", "11010"), binary, OP_FADD, LANES_PAIRWISE),
    {ACROSS_LANES("1", "0.", "01101"), arm_across, OP_FADD, binary, LANES_FLOAT},
    ROW(THREE_SAME("1", "1.", "11010"), distance, 0, 0),
    ROW(THREE_SAME("1", "0.", "11011"), binary, OP_FMUL, 0),
    ROW(THREE_SAME("1", "0.", "11111"), binary, OP_FDIV, 0),
    ROW(THREE_SAME("0", "0.", "11001"), accumulate, OP_FADD, 0),
    ROW(THREE_SAME("0", "1.", "11001"), accumulate, OP_FSUB, 0),
    ROW(THREE_SAME("0", "0.", "11100"), compare, PRED_OEQ, 0),
    ROW(THREE_SAME("1", "0.", "11100"), compare, PRED_OGE, 0),
    ROW(THREE_SAME("1", "1.", "11100"), compare, PRED_OGT, 0),
    ROW(THREE_SAME("1", "0.", "11101"), compare_magnitudes, PRED_OGE, 0),
    ROW(THREE_SAME("1", "1.", "11101"), compare_magnitudes, PRED_OGT, 0),
    ROW(BY_ELEMENT("0", "1.", "1001"), binary, OP_FMUL, LANES_ELEMENT),
    ROW(BY_ELEMENT("0", "1.", "0001"), accumulate, OP_FADD, LANES_ELEMENT),
    ROW(BY_ELEMENT("0", "1.", "0101"), accumulate, OP_FSUB, LANES_ELEMENT),

    SINGLE("0", "1.", "01100", compare, PRED_OGT), SINGLE("1", "1.", "01100", compare, PRED_OGE),
    SINGLE("0", "1.", "01101", compare, PRED_OEQ), SINGLE("1", "1.", "01101", compare, PRED_OLE),
    SINGLE("0", "1.", "01110", compare, PRED_OLT), SINGLE("1", "1.", "11111", unary, OP_SQRT),
    SINGLE("0", "1.", "01111", unary, OP_FABS), SINGLE("1", "1.", "01111", unary, OP_FNEG),
    SINGLE("0", "0.", "11000", unary, OP_ROUNDEVEN), SINGLE("0", "1.", "11000", unary, OP_CEIL),
    SINGLE("0", "0.", "11001", unary, OP_FLOOR), SINGLE("0", "1.", "11001", unary, OP_FTRUNC),
    SINGLE("1", "0.", "11000", unary, OP_ROUND), SINGLE("1", "0.", "11001", unary, OP_RINT),
    SINGLE("1", "1.", "11001", unary, OP_NEARBYINT),
    SINGLE(".", "0.", "11010", to_integer, OP_ROUNDEVEN), SINGLE(".", "1.", "11010", to_integer, OP_CEIL),
    SINGLE(".", "0.", "11011", to_integer, OP_FLOOR), SINGLE(".", "1.", "11011", to_integer, 0),
    SINGLE(".", "0.", "11100", to_integer, OP_ROUND), SINGLE(".", "0.", "11101", from_integer, 0),
    ROW(BY_IMMEDIATE(".", "11111"), to_integer, 0, LANES_RIGHT),
    ROW(BY_IMMEDIATE(".", "11100"), from_integer, 0, LANES_RIGHT),
    ROW(TWO_REGISTERS("0", "01", "10110"), change_precision, OP_FPTRUNC, LANES_SINGLE | LANES_NARROW),
    ROW(TWO_REGISTERS("0", "01", "10111"), change_precision, OP_FPEXT, LANES_SINGLE | LANES_LONG),
    {0},
};
/* clang-format on */
