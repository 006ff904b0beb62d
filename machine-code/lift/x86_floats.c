/* x86-64: arithmetic, comparisons and conversions of floats, scalar and packed. Each NaN that the
 * processor gives is one that the IR's operation may give. */
#include "machine-code/lift/x86.h"

#include <math.h>

enum { MOST_LANES = 4 };
enum { SCALAR, PACKED };

typedef Value FloatOperation(X86Instruction *x, Value a, Value b);

/* On the lanes as floats. The result is bits; a scalar one leaves the other lanes alone. */
static void each_lane(X86Instruction *x, FloatOperation *operation)
{
    Lifter *l = x->l;
    Type lane = x->form->lane;
    bool is_packed = x->form->variant == PACKED;
    VectorValue a = x86_read_vector(x, 0), b = is_packed ? x86_read_vector(x, 1) : a;
    Value lanes[MOST_LANES];
    for (uint32_t i = 0; i < (is_packed ? X86_PART_BITS / lane : 1); i++) {
        Value second =
            lift_as_float(l, is_packed ? lift_lane(l, b, lane, i) : x86_read(x, 1, lane));
        lanes[i] = operation(x, lift_as_float(l, lift_lane(l, a, lane, i)), second);
    }
    x86_write_vector(x, is_packed ? lift_from_lanes(l, lanes, X86_PART_BITS / lane)
                                  : lift_with_lane(l, a, 0, lanes[0]));
}

#define LANEWISE(name) \
    static Value name##_lane(X86Instruction *x, Value a, Value b); \
    static void name(X86Instruction *x) \
    { \
        each_lane(x, name##_lane); \
    } \
    static Value name##_lane(X86Instruction *x, Value a, Value b)

LANEWISE(arithmetic)
{
    Op op = x->form->how;
    return lift_as_bits(x->l, op == OP_SQRT ? lift_unary(x->l, op, b)
                                            : build_binary(lift_builder(x->l), op, 0, a, b));
}

/* The second operand, unless the comparison holds. */
LANEWISE(extreme)
{
    return lift_as_bits(x->l, lift_select(x->l, lift_compare(x->l, x->form->how, a, b), a, b));
}

LANEWISE(compare)
{
    /* AVX adds the second eight, and then all again with other exceptions. */
    enum { IN_SSE = 8, IN_AVX = 32 };
    static const Predicate predicates[] = {
        PRED_OEQ,  PRED_OLT,  PRED_OLE,  PRED_UNO,   PRED_FUNE, PRED_FUGE, PRED_FUGT, PRED_ORD,
        PRED_FUEQ, PRED_FULT, PRED_FULE, PRED_FALSE, PRED_ONE,  PRED_OGE,  PRED_OGT,  PRED_TRUE};
    /* Capstone moves this operand into the mnemonic. */
    uint8_t control = x->decoded->bytes[x->decoded->size - 1];
    x->is_refused |= control >= (x->is_avx ? IN_AVX : IN_SSE); /* the other bits are reserved */
    Predicate predicate = predicates[control % COUNT_OF(predicates)];
    return lift_resize(x->l, lift_compare(x->l, predicate, a, b), x->form->lane, true);
}

LANEWISE(round_off)
{
    enum { AS_MXCSR_SAYS = 4, FIRST_RESERVED = 16 };
    static const Op modes[] = {OP_ROUNDEVEN, OP_FLOOR, OP_CEIL, OP_FTRUNC};
    uint32_t control = x86_control_byte(x);
    x->is_refused |= control >= FIRST_RESERVED;
    (void)a;
    return lift_as_bits(
        x->l, lift_unary(x->l, modes[control & AS_MXCSR_SAYS ? 0 : control % COUNT_OF(modes)], b));
}

/* `how` has the three digits of the mnemonic, which number the factors and the addend among the
 * destination and the two sources; and which of them to negate. */
enum { NEGATES_ADDEND = 1 << 12, NEGATES_PRODUCT = 1 << 13 };

static void fuse(X86Instruction *x)
{
    Lifter *l = x->l;
    Type lane = x->form->lane;
    uint32_t how = x->form->how;
    bool is_packed = x->form->variant == PACKED;
    VectorValue vectors[] = {
        *x86_operand_part(x, x->operands, x->part), x86_read_vector(x, 0),
        is_packed ? x86_read_vector(x, 1)
                  : (VectorValue){{lift_resize(l, x86_read(x, 1, lane), TYPE_I64, false)}}};
    VectorValue result = vectors[0];
    for (uint32_t i = 0; i < (is_packed ? X86_PART_BITS / lane : 1); i++) {
        Value terms[COUNT_OF(vectors)];
        for (uint32_t k = 0; k < COUNT_OF(terms); k++)
            terms[k] =
                lift_as_float(l, lift_lane(l, vectors[(how >> 4 * (2 - k) & 3) - 1], lane, i));
        Value first = how & NEGATES_PRODUCT ? lift_unary(l, OP_FNEG, terms[0]) : terms[0];
        Value addend = how & NEGATES_ADDEND ? lift_unary(l, OP_FNEG, terms[2]) : terms[2];
        Value sum = build_ternary(lift_builder(l), OP_FMA, first, terms[1], addend);
        result = lift_with_lane(l, result, i, lift_as_bits(l, sum));
    }
    x86_write_vector(x, result);
}

static void compare_into_flags(X86Instruction *x)
{
    static const Predicate predicates[CONDITION_COUNT] = {[IS_ZERO] = PRED_FUEQ,
                                                          [IS_BELOW] = PRED_FULT,
                                                          [IS_PARITY_EVEN] = PRED_UNO,
                                                          [IS_BELOW_OR_ZERO] = PRED_FULE,
                                                          [IS_LESS_OR_ZERO] = PRED_FUEQ};
    Lifter *l = x->l;
    Value a = lift_as_float(l, x86_read(x, 0, x->form->lane)),
          b = lift_as_float(l, x86_read(x, 1, x->form->lane));
    for (Condition i = 0; i < CONDITION_COUNT; i++)
        lift_conditions(l)->of[i] =
            predicates[i] ? lift_compare(l, predicates[i], a, b) : lift_constant(l, TYPE_I1, 0);
}

/* Conversions. `how` is the cast, or OP_RINT for an fptosi that rounds. */

/* Whatever does not fit gives the least integer, which is also what the least float that fits does.
 */
static Value to_integer(Lifter *l, Value real, Type t)
{
    Func *f = lift_builder(l)->f;
    Value limit = const_float(f, value_type(f, real), ldexp(1, (int)t - 1));
    Value fits = lift_compare(l, PRED_OLT, lift_unary(l, OP_FABS, real), limit);
    return lift_select(l, fits, build_cast(lift_builder(l), OP_FPTOSI, t, real),
                       lift_constant(l, t, UINT64_C(1) << (t - 1)));
}

static Value converted(X86Instruction *x, Value bits, Type to)
{
    Lifter *l = x->l;
    Op op = x->form->how;
    Value from = op == OP_SITOFP ? bits : lift_as_float(l, bits);
    if (op == OP_FPTOSI || op == OP_RINT)
        return to_integer(l, op == OP_RINT ? lift_unary(l, op, from) : from, to);
    return lift_as_bits(
        l, build_cast(lift_builder(l), op, to == TYPE_I32 ? TYPE_FLOAT : TYPE_DOUBLE, from));
}

/* To `variant` bits from `lane`; either is 0 for a general register's. */
static void convert_scalar(X86Instruction *x)
{
    Type from = x->form->lane, to = x->form->variant;
    Type general = x->is_wide ? TYPE_I64 : TYPE_I32;
    Value result = converted(x, x86_read(x, 1, from ? from : general), to ? to : general);
    if (to)
        x86_write_vector(x, lift_with_lane(x->l, x86_read_vector(x, 0), 0, result));
    else
        x86_write(x, 0, result);
}

static void convert_packed(X86Instruction *x)
{
    Type from = x->form->lane, to = x->form->variant;
    uint32_t count = X86_PART_BITS / MAX(from, to);
    VectorValue vector =
        from < to ? (VectorValue){{x86_read(x, 1, TYPE_I64)}} : x86_read_vector(x, 1);
    Value lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = converted(x, lift_lane(x->l, vector, from, i), to);
    x86_write_vector(x, lift_from_lanes(x->l, lanes, count));
}

#define ROW X86_SSE_ROW
#define EVERY_FORMAT(name, lift, how) \
    ROW(name##SS, lift, how, 32, SCALAR), ROW(name##SD, lift, how, 64, SCALAR), \
        ROW(name##PS, lift, how, 32, PACKED), ROW(name##PD, lift, how, 64, PACKED)
#define FUSED(name, how) \
    X86_AVX_ROW(name##SS, fuse, how, 32, SCALAR), X86_AVX_ROW(name##SD, fuse, how, 64, SCALAR), \
        X86_AVX_ROW(name##PS, fuse, how, 32, PACKED), X86_AVX_ROW(name##PD, fuse, how, 64, PACKED)
#define EVERY_ORDER(name, signs) \
    FUSED(name##132, 0x132 | (signs)), FUSED(name##213, 0x213 | (signs)), \
        FUSED(name##231, 0x231 | (signs))

/* clang-format off */
const X86Form x86_float_forms[] = {
    EVERY_FORMAT(ADD, arithmetic, OP_FADD), EVERY_FORMAT(SUB, arithmetic, OP_FSUB),
    EVERY_FORMAT(MUL, arithmetic, OP_FMUL), EVERY_FORMAT(DIV, arithmetic, OP_FDIV),
    EVERY_FORMAT(SQRT, arithmetic, OP_SQRT),
    EVERY_FORMAT(MIN, extreme, PRED_OLT), EVERY_FORMAT(MAX, extreme, PRED_OGT),
    EVERY_FORMAT(ROUND, round_off, 0),
    EVERY_FORMAT(CMP, compare, 0),
    EVERY_FORMAT(CMPEQ, compare, 0), EVERY_FORMAT(CMPNEQ, compare, 0),
    EVERY_FORMAT(CMPLT, compare, 0), EVERY_FORMAT(CMPNLT, compare, 0),
    EVERY_FORMAT(CMPLE, compare, 0), EVERY_FORMAT(CMPNLE, compare, 0),
    EVERY_FORMAT(CMPORD, compare, 0), EVERY_FORMAT(CMPUNORD, compare, 0),
    EVERY_ORDER(FMADD, 0), EVERY_ORDER(FMSUB, NEGATES_ADDEND),
    EVERY_ORDER(FNMADD, NEGATES_PRODUCT), EVERY_ORDER(FNMSUB, NEGATES_PRODUCT | NEGATES_ADDEND),
    ROW(UCOMISS, compare_into_flags, .lane = 32), ROW(UCOMISD, compare_into_flags, .lane = 64),
    ROW(COMISS, compare_into_flags, .lane = 32), ROW(COMISD, compare_into_flags, .lane = 64),

    ROW(CVTSI2SS, convert_scalar, OP_SITOFP, 0, 32), ROW(CVTSI2SD, convert_scalar, OP_SITOFP, 0, 64),
    ROW(CVTTSS2SI, convert_scalar, OP_FPTOSI, 32, 0), ROW(CVTTSD2SI, convert_scalar, OP_FPTOSI, 64, 0),
    ROW(CVTSS2SI, convert_scalar, OP_RINT, 32, 0), ROW(CVTSD2SI, convert_scalar, OP_RINT, 64, 0),
    ROW(CVTSS2SD, convert_scalar, OP_FPEXT, 32, 64), ROW(CVTSD2SS, convert_scalar, OP_FPTRUNC, 64, 32),
    ROW(CVTDQ2PS, convert_packed, OP_SITOFP, 32, 32), ROW(CVTDQ2PD, convert_packed, OP_SITOFP, 32, 64),
    ROW(CVTTPS2DQ, convert_packed, OP_FPTOSI, 32, 32), ROW(CVTTPD2DQ, convert_packed, OP_FPTOSI, 64, 32),
    ROW(CVTPS2DQ, convert_packed, OP_RINT, 32, 32), ROW(CVTPD2DQ, convert_packed, OP_RINT, 64, 32),
    ROW(CVTPS2PD, convert_packed, OP_FPEXT, 32, 64), ROW(CVTPD2PS, convert_packed, OP_FPTRUNC, 64, 32),
    X86_AVX_ROW(CVTTPD2DQX, convert_packed, OP_FPTOSI, 64, 32),
    X86_AVX_ROW(CVTPD2DQX, convert_packed, OP_RINT, 64, 32),
    X86_AVX_ROW(CVTPD2PSX, convert_packed, OP_FPTRUNC, 64, 32),
    {0},
};
/* clang-format on */
