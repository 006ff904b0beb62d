/* Operations on floats. Tests, signs and conversions to integers are spelled out on the bits, so
 * that only real arithmetic needs Z3's float theory. */
#include "smt/semantics/operation_float.h"

#include "smt/terms/floats.h"

/* The names of unknown functions, to which the operation is added. */
enum {
    NAME_APPROXIMATE = 0x1000,
    NAME_RELAXED = 0x2000,
    NAME_SUBJECT = 0x3000,
    NAME_DENORMAL_MODE = 0x4000
};

enum { RELAXING_FLAGS = FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC };

enum { BFLOAT_SHIFT = 16, X87_INTEGER_BIT = 63 };

/* Formats: a value is unpacked to the layout that terms compute in, and packed again. */

static uint32_t unpacked_width(Type type)
{
    return type == TYPE_BFLOAT ? 32 : type == TYPE_X86_FP80 ? X87_TERM_WIDTH : scalar_bits(type);
}

static Term unpacked(Terms *t, Type type, Term x)
{
    if (type == TYPE_BFLOAT)
        return term_concat(t, x, term_const(t, BFLOAT_SHIFT, 0));
    if (type != TYPE_X86_FP80)
        return x;
    return term_concat(t, term_extract(t, x, X87_INTEGER_BIT + 1, 16),
                       term_extract(t, x, 0, X87_INTEGER_BIT));
}

static Term packed(Terms *t, Type type, Term x)
{
    if (type == TYPE_BFLOAT) {
        Term high = term_extract(t, x, BFLOAT_SHIFT, 16);
        Term loses_nan =
            term_and(t, float_is_nan(t, x), term_is(t, term_extract(t, high, 0, 7), 0));
        return term_ite(t, loses_nan, term_or(t, high, term_const(t, 16, 1 << 6)), high);
    }
    if (type != TYPE_X86_FP80)
        return x;
    Term high = term_extract(t, x, X87_INTEGER_BIT, 16);
    Term integer_bit = term_not(t, term_is(t, term_extract(t, high, 0, 15), 0));
    return term_concat(t, high,
                       term_concat(t, integer_bit, term_extract(t, x, 0, X87_INTEGER_BIT)));
}

/* The nearest bfloat, still as a float. A carry out of the fraction is just what rounding does. */
static Term rounded_to_bfloat(Terms *t, Term x)
{
    Term last = term_zext(t, term_extract(t, x, BFLOAT_SHIFT, 1), 32);
    Term sum = term_add(t, term_add(t, x, last), term_const(t, 32, low_mask(BFLOAT_SHIFT - 1)));
    sum = term_ite(t, float_is_nan(t, x), term_of_bits(t, 32, float_quiet_nan_bits(32)), sum);
    return unpacked(t, TYPE_BFLOAT, term_extract(t, sum, BFLOAT_SHIFT, 16));
}

static Term has_quiet_bit(Terms *t, Term x)
{
    return term_extract(t, x, float_fraction_bits(term_width(t, x)) - 1, 1);
}

static Term is_signaling(Terms *t, Term x)
{
    return term_and(t, float_is_nan(t, x), term_not(t, has_quiet_bit(t, x)));
}

static Term exponent_field(Terms *t, Term x)
{
    uint32_t width = term_width(t, x);
    return term_extract(t, x, float_fraction_bits(width), float_exponent_bits(width));
}

static Term with_sign(Terms *t, Term sign, Term x)
{
    return term_concat(t, sign, float_magnitude(t, x));
}

/* A total order on what is not NaN, in which -0 is below +0. */
static Term is_below(Terms *t, Term x, Term y)
{
    Term a = float_magnitude(t, x), b = float_magnitude(t, y);
    return term_ite(t, term_sign(t, x), term_implies(t, term_sign(t, y), term_ult(t, b, a)),
                    term_and(t, term_not(t, term_sign(t, y)), term_ult(t, a, b)));
}

Term encode_float_predicate(Terms *t, Predicate predicate, Term x, Term y)
{
    if (predicate & PRED_UNO)
        return term_not(t, encode_float_predicate(t, predicate ^ PRED_TRUE, x, y));
    x = float_any_nan(t, x);
    y = float_any_nan(t, y);
    Term zeros = term_and(t, float_is_zero(t, x), float_is_zero(t, y)), holds = TERM_FALSE;
    if (predicate & PRED_OEQ)
        holds = term_or(t, zeros, term_eq(t, x, y));
    if (predicate & PRED_OGT)
        holds = term_or(t, holds, term_and(t, term_not(t, zeros), is_below(t, y, x)));
    if (predicate & PRED_OLT)
        holds = term_or(t, holds, term_and(t, term_not(t, zeros), is_below(t, x, y)));
    Term ordered = term_not(t, term_or(t, float_is_nan(t, x), float_is_nan(t, y)));
    return predicate == PRED_ORD ? ordered : term_and(t, ordered, holds);
}

static Term is_in_class(Terms *t, Term x, uint32_t mask)
{
    Term exponent = exponent_field(t, x), negative = term_sign(t, x), zero = float_is_zero(t, x);
    Term positive = term_not(t, negative), infinite = float_is_infinite(t, x);
    Term subnormal = term_and(t, term_is(t, exponent, 0), term_not(t, zero));
    Term normal = term_not(t, term_or(t, term_is(t, exponent, 0), term_is(t, exponent, -1)));
    const Term classes[][2] = {
        {float_is_nan(t, x), term_not(t, has_quiet_bit(t, x))},
        {float_is_nan(t, x), has_quiet_bit(t, x)},
        {negative, infinite},
        {negative, normal},
        {negative, subnormal},
        {negative, zero},
        {positive, zero},
        {positive, subnormal},
        {positive, normal},
        {positive, infinite},
    };
    Term result = TERM_FALSE;
    for (uint32_t i = 0; i < COUNT_OF(classes); i++)
        if (mask >> i & 1)
            result = term_or(t, result, term_and(t, classes[i][0], classes[i][1]));
    return result;
}

Term encode_float_class(Terms *t, Type type, Term x, uint32_t mask)
{
    return is_in_class(t, unpacked(t, type, x), mask);
}

/* Choices */

static uint32_t operand_total(const Operation *operation)
{
    return operation->operands[2].bits ? 3 : operation->operands[1].bits ? 2 : 1;
}

static uint32_t float_operand_count(const Operation *operation)
{
    if (!type_is_float(operation->operand_type))
        return 0;
    return op_shape(operation->op) == SHAPE_FLOAT_SCALE ? 1 : operand_total(operation);
}

static Term function_of_operands(Encoder *e, uint64_t name, uint32_t width, const Term *x)
{
    Term plain[3] = {0};
    for (uint32_t i = 0; i < operand_total(e->operation); i++)
        plain[i] = float_any_nan(e->t, x[i]);
    name += e->operation->op + ((uint64_t)(e->operation->result_type == TYPE_BFLOAT) << 16);
    return term_apply(e->t, name, width, plain, operand_total(e->operation));
}

static Term choose_bit(Encoder *e, Term about, uint32_t purpose)
{
    Term subject = term_apply(e->t, NAME_SUBJECT + purpose, 1, &about, 1);
    return chooser_choose(e->chooser, subject, 1);
}

enum {
    CHOOSE_FLUSH,
    CHOOSE_ZERO_SIGN,
    CHOOSE_RELAXED,
    CHOOSE_FUSED,
    CHOOSE_QUIET,
    CHOOSE_EITHER_ZERO
};

/* What nnan, ninf and nsz make of an operand or a result. */
static Term under_flags(Encoder *e, Term x)
{
    Terms *t = e->t;
    if (operation_flag(e->operation, FLAG_NNAN) != TERM_FALSE)
        encoding_poison_if(e, FLAG_NNAN, float_is_nan(t, x));
    if (operation_flag(e->operation, FLAG_NINF) != TERM_FALSE)
        encoding_poison_if(e, FLAG_NINF, float_is_infinite(t, x));
    Term nsz = operation_flag(e->operation, FLAG_NSZ);
    if (nsz == TERM_FALSE || e->operation->op == OP_FCMP)
        return x;
    Term may_flip = term_and(t, nsz, float_is_zero(t, x));
    if (may_flip == TERM_FALSE)
        return x;
    return term_ite(t, term_and(t, may_flip, choose_bit(e, x, CHOOSE_ZERO_SIGN)),
                    float_negated(t, x), x);
}

Term encode_passed_float(Encoder *e, Term x)
{
    Type type = e->operation->result_type;
    if (!type_is_float(type))
        return x;
    Term before = unpacked(e->t, type, x), after = under_flags(e, before);
    if (after == before || before == x)
        return after == before ? x : after;
    return with_sign(e->t, term_sign(e->t, after), x);
}

/* A dynamic mode is any of the others, but the same throughout. */
static Term flushed(Encoder *e, DenormalMode mode, bool is_output, Term x)
{
    Terms *t = e->t;
    if (mode == DENORMAL_IEEE)
        return x;
    Term actual = term_const(t, 2, mode),
         about = term_const(t, 32, 2 * term_width(t, x) + is_output);
    if (mode == DENORMAL_DYNAMIC)
        actual = term_apply(t, NAME_DENORMAL_MODE, 2, &about, 1);
    Term flushes =
        term_and(t, is_in_class(t, x, CLASS_NEGATIVE_SUBNORMAL | CLASS_POSITIVE_SUBNORMAL),
                 term_not(t, term_is(t, actual, DENORMAL_IEEE)));
    if (is_output && flushes != TERM_FALSE)
        flushes = term_and(t, flushes, choose_bit(e, x, CHOOSE_FLUSH));
    Term sign = term_and(t, term_sign(t, x), term_is(t, actual, DENORMAL_PRESERVE_SIGN));
    return term_ite(t, flushes, with_sign(t, sign, term_const(t, term_width(t, x), 0)), x);
}

static Term payload_in(Terms *t, Term nan, uint32_t width)
{
    uint32_t from = float_fraction_bits(term_width(t, nan)), to = float_fraction_bits(width);
    if (from >= to)
        return term_extract(t, nan, from - to, to);
    return term_concat(t, term_extract(t, nan, 0, from), term_const(t, to - from, 0));
}

/* The choice that passes on a NaN operand as a fold such as x - 0 or x * -1 does. Choices are made
 * relative to it, because a source with nothing to copy from the target chooses zero. */
static Term passing_choice(Encoder *e, const Term *x, bool swaps)
{
    Terms *t = e->t;
    Op op = e->operation->op;
    Term choice = term_const(t, NAN_CHOICE_BITS, 0);
    for (uint32_t i = 0; i < float_operand_count(e->operation); i++) {
        uint32_t index = swaps ? 1 - i : i;
        Term sign = term_sign(t, x[index]);
        if (op == OP_FSUB && index == 1)
            sign = term_not(t, sign);
        else if ((op == OP_FMUL || op == OP_FDIV) && term_is_const(t, x[1 - index]))
            sign = term_xor(t, sign, term_sign(t, x[1 - index]));
        Term own = term_concat(t, term_concat(t, sign, TERM_TRUE), term_const(t, 2, i + 1));
        choice = term_ite(t, float_is_nan(t, x[index]), own, choice);
    }
    return choice;
}

/* A NaN result has either sign, and the preferred payload or that of an operand, quieted or not. */
static Term with_chosen_nan(Encoder *e, Term result, const Term *x)
{
    Terms *t = e->t;
    if (float_is_nan(t, result) == TERM_FALSE)
        return result;
    uint32_t width = term_width(t, result), fraction = float_fraction_bits(width);
    /* So that both orders of the operands give one term. */
    bool swaps = op_has(e->operation->op, TRAIT_COMMUTES) && x[0] > x[1];
    Term choice = term_xor(t, chooser_choose(e->chooser, result, NAN_CHOICE_BITS),
                           passing_choice(e, x, swaps));
    Term which = term_extract(t, choice, 0, 2), keeps = term_extract(t, choice, 2, 1);
    Term quiet = term_signed_min(t, fraction), payload = quiet;
    uint32_t count = float_operand_count(e->operation);
    for (uint32_t i = 0; i < count; i++) {
        Term operand = x[swaps ? 1 - i : i], own = payload_in(t, operand, width);
        own = term_ite(t, term_and(t, keeps, term_not(t, term_is(t, own, 0))), own,
                       term_or(t, own, quiet));
        payload = term_ite(t, term_and(t, term_is(t, which, i + 1), float_is_nan(t, operand)), own,
                           payload);
    }
    Term top = term_concat(t, term_sign(t, choice), term_int(t, float_exponent_bits(width), -1));
    return term_binary(t, T_WITH_NAN, result, term_concat(t, top, payload));
}

/* Under these flags the result may be exact, or anything that a rewrite could make of it. */
static Term relaxed(Encoder *e, Term exact, const Term *x)
{
    Terms *t = e->t;
    Term flags = NO_TERM;
    for (Flags flag = FLAG_ARCP; flag & RELAXING_FLAGS; flag <<= 1) {
        Term is_set = operation_flag(e->operation, flag);
        flags = flags ? term_concat(t, is_set, flags) : is_set;
    }
    Term applies = term_not(t, term_is(t, flags, 0));
    if (applies == TERM_FALSE)
        return exact;
    e->meaning.approximate = true;
    uint32_t width = term_width(t, exact);
    Term other = term_apply(t, NAME_RELAXED, width,
                            (Term[]){function_of_operands(e, NAME_RELAXED, width, x), flags}, 2);
    return term_ite(t, term_and(t, applies, choose_bit(e, other, CHOOSE_RELAXED)), other, exact);
}

/* Arithmetic */

static Term extreme(Encoder *e, Op op, Term x, Term y)
{
    Terms *t = e->t;
    bool least = op == OP_MINNUM || op == OP_MINIMUM || op == OP_MINIMUMNUM;
    Term nan = term_of_bits(t, term_width(t, x), float_quiet_nan_bits(term_width(t, x)));
    Term x_nan = float_is_nan(t, x), y_nan = float_is_nan(t, y);
    Term takes_x = least ? is_below(t, x, y) : is_below(t, y, x);
    if (op == OP_MINIMUM || op == OP_MAXIMUM)
        return term_ite(t, term_or(t, x_nan, y_nan), nan, term_ite(t, takes_x, x, y));
    Term gives_nan = term_and(t, x_nan, y_nan);
    if (op == OP_MINNUM || op == OP_MAXNUM) {
        /* These may return either of two zeros, and a NaN for one that signals. */
        Term subject = function_of_operands(e, NAME_SUBJECT, 1, (Term[3]){MIN(x, y), MAX(x, y)});
        Term zeros = term_and(t, float_is_zero(t, x), float_is_zero(t, y));
        Term signals = term_or(t, is_signaling(t, x), is_signaling(t, y));
        takes_x =
            term_xor(t, takes_x, term_and(t, zeros, choose_bit(e, subject, CHOOSE_EITHER_ZERO)));
        gives_nan =
            term_or(t, gives_nan, term_and(t, signals, choose_bit(e, subject, CHOOSE_QUIET)));
    }
    takes_x = term_or(t, y_nan, term_and(t, term_not(t, x_nan), takes_x));
    return term_ite(t, gives_nan, nan, term_ite(t, takes_x, x, y));
}

static Term unary(Terms *t, TermOp op, uint32_t width, uint64_t aux, Term x)
{
    return term_make(t, op, width, aux, x, NO_TERM, NO_TERM);
}

static Term rounded(Terms *t, Rounding rounding, Term x)
{
    return unary(t, T_FROUND, term_width(t, x), rounding, x);
}

static Term approximate(Encoder *e, uint32_t width, const Term *x)
{
    e->meaning.approximate = true;
    return function_of_operands(e, NAME_APPROXIMATE, width, x);
}

static Term arithmetic(Encoder *e, const Term *x, uint32_t width)
{
    Terms *t = e->t;
    Op op = e->operation->op;
    switch (op) {
    case OP_FADD: return term_binary(t, T_FADD, x[0], x[1]);
    case OP_FSUB: return term_binary(t, T_FADD, x[0], float_negated(t, float_any_nan(t, x[1])));
    case OP_FMUL: return term_binary(t, T_FMUL, x[0], x[1]);
    case OP_FDIV: return term_binary(t, T_FDIV, x[0], x[1]);
    case OP_FREM: return term_binary(t, T_FREM, x[0], x[1]);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_MINIMUMNUM:
    case OP_MAXIMUMNUM: return extreme(e, op, x[0], x[1]);
    case OP_SQRT: return unary(t, T_FSQRT, width, 0, x[0]);
    case OP_FLOOR: return rounded(t, ROUND_DOWN, x[0]);
    case OP_CEIL: return rounded(t, ROUND_UP, x[0]);
    case OP_FTRUNC: return rounded(t, ROUND_TO_ZERO, x[0]);
    case OP_ROUND: return rounded(t, ROUND_AWAY, x[0]);
    case OP_ROUNDEVEN:
    case OP_RINT:
    case OP_NEARBYINT: return rounded(t, ROUND_EVEN, x[0]);
    case OP_FMA: return term_make(t, T_FMA, width, 0, x[0], x[1], x[2]);
    case OP_FMULADD: {
        Term fused = term_make(t, T_FMA, width, 0, x[0], x[1], x[2]);
        return term_ite(t, choose_bit(e, fused, CHOOSE_FUSED), fused,
                        term_binary(t, T_FADD, term_binary(t, T_FMUL, x[0], x[1]), x[2]));
    }
    case OP_FPTRUNC:
    case OP_FPEXT:
        return term_width(t, x[0]) == width ? float_any_nan(t, x[0])
                                            : unary(t, T_FCONVERT, width, 0, x[0]);
    case OP_MODF: {
        Term whole = rounded(t, ROUND_TO_ZERO, x[0]);
        Term rest = term_binary(t, T_FADD, x[0], float_negated(t, whole));
        e->meaning.second.bits = with_chosen_nan(e, under_flags(e, whole), x);
        return with_sign(t, term_sign(t, x[0]),
                         term_ite(t, float_is_infinite(t, x[0]), term_const(t, width, 0), rest));
    }
    case OP_FREXP:
        e->meaning.second.bits = approximate(e, 32, (Term[3]){term_not(t, x[0])});
        return approximate(e, width, x);
    default:
        e->meaning.unknown = op != OP_LDEXP && !op_has(op, TRAIT_APPROXIMATE);
        return approximate(e, width, x);
    }
}

/* Conversions to integers */

typedef struct Truncated {
    Term value;
    Term fits;
} Truncated;

static Truncated to_integer(Terms *t, Term x, uint32_t width, bool is_signed)
{
    x = float_any_nan(t, x);
    uint32_t from = term_width(t, x), fraction = float_fraction_bits(from);
    uint32_t room = MAX(MAX(width, fraction + 1), 16);
    uint64_t bias = float_bias(from);
    Term exponent = term_zext(t, exponent_field(t, x), room);
    Term point = term_const(t, room, bias + fraction), negative = term_sign(t, x);
    Term digits = term_zext(t, term_concat(t, TERM_TRUE, term_extract(t, x, 0, fraction)), room);
    Term magnitude = term_ite(t, term_ult(t, exponent, point),
                              term_binary(t, T_LSHR, digits, term_sub(t, point, exponent)),
                              term_binary(t, T_SHL, digits, term_sub(t, exponent, point)));
    magnitude = term_extract(t, magnitude, 0, width);
    Term fits = term_ult(t, exponent, term_const(t, room, MIN(bias + width, 2 * bias + 1)));
    Term least = term_signed_min(t, width);
    if (is_signed)
        fits = term_and(t, fits,
                        term_or(t, term_ult(t, magnitude, least),
                                term_and(t, negative, term_eq(t, magnitude, least))));
    else
        fits = term_and(t, fits, term_implies(t, negative, term_is(t, magnitude, 0)));
    return (Truncated){term_ite(t, negative, term_neg(t, magnitude), magnitude), fits};
}

static Term convert_to_integer(Encoder *e, Term x, uint32_t width)
{
    Terms *t = e->t;
    Op op = e->operation->op;
    bool is_signed = op != OP_FPTOUI && op != OP_FPTOUI_SAT;
    if (op_rounds_to_integer(op))
        x = rounded(t, op == OP_LROUND || op == OP_LLROUND ? ROUND_AWAY : ROUND_EVEN, x);
    Truncated result = to_integer(t, x, width, is_signed);
    if (op == OP_FPTOUI || op == OP_FPTOSI) {
        encoding_poison_if(e, 0, term_not(t, result.fits));
        return result.value;
    }
    if (op_rounds_to_integer(op))
        return term_ite(t, result.fits, result.value, chooser_choose(e->chooser, x, width));
    Term least = is_signed ? term_signed_min(t, width) : term_const(t, width, 0);
    Term limit = term_ite(t, float_is_nan(t, x), term_const(t, width, 0),
                          term_ite(t, term_sign(t, x), least, term_not(t, least)));
    return term_ite(t, result.fits, result.value, limit);
}

/* A float has over twice a bfloat's precision, so for most operations rounding twice is harmless.
 */
static bool rounds_well_through_float(const Operation *operation)
{
    if (operation->op == OP_FMA || operation->op == OP_FMULADD)
        return false;
    Type from = operation->operand_type;
    return scalar_bits(from) <= (type_is_int(from) ? FLT_MANT_DIG : 32U);
}

static Term in_result_format(Encoder *e, Term exact, const Term *x)
{
    if (e->operation->result_type != TYPE_BFLOAT)
        return exact;
    return rounded_to_bfloat(e->t, rounds_well_through_float(e->operation) ? exact
                                                                           : approximate(e, 32, x));
}

/* These touch the sign alone. */
static Term sign_operation(Encoder *e)
{
    Terms *t = e->t;
    Op op = e->operation->op;
    Term x = encode_passed_float(e, e->operation->operands[0].bits);
    if (op == OP_FNEG)
        return encode_passed_float(e, float_negated(t, x));
    Term sign = op == OP_FABS
                    ? TERM_FALSE
                    : term_sign(t, encode_passed_float(e, e->operation->operands[1].bits));
    return encode_passed_float(e, with_sign(t, sign, x));
}

/* What the x87 makes of an encoding that it never produces is left undefined. */
static Term admitted(Encoder *e, Term bits)
{
    Terms *t = e->t;
    Type type = e->operation->operand_type;
    Term x = unpacked(t, type, bits);
    if (type == TYPE_X86_FP80)
        encoding_poison_if(e, 0,
                           term_eq(t, term_extract(t, bits, X87_INTEGER_BIT, 1),
                                   term_is(t, exponent_field(t, x), 0)));
    if (e->operation->op != OP_IS_FPCLASS)
        x = flushed(e, e->operation->denormals.input, false, x);
    return under_flags(e, x);
}

static Term unpacked_result(Encoder *e)
{
    Terms *t = e->t;
    const Operation *operation = e->operation;
    uint32_t width = unpacked_width(operation->result_type);
    Term x[3];
    for (uint32_t i = 0; i < COUNT_OF(x); i++) {
        x[i] = operation->operands[i].bits;
        if (i < float_operand_count(operation))
            x[i] = admitted(e, x[i]);
    }
    switch (operation->op) {
    case OP_FCMP: return encode_float_predicate(t, operation->predicate, x[0], x[1]);
    case OP_IS_FPCLASS: return is_in_class(t, x[0], operation->class_mask);
    case OP_UITOFP:
        encoding_poison_if(e, FLAG_NNEG, term_sign(t, x[0]));
        return in_result_format(e, unary(t, T_FROM_UNSIGNED, width, 0, x[0]), x);
    case OP_SITOFP: return in_result_format(e, unary(t, T_FROM_SIGNED, width, 0, x[0]), x);
    case OP_CANONICALIZE: {
        Term result = with_chosen_nan(e, x[0], x);
        Term quiet = term_of_bits(t, width, float_quiet_nan_bits(width));
        Term number = flushed(e, operation->denormals.output, true, x[0]);
        return under_flags(e,
                           term_ite(t, float_is_nan(t, x[0]), term_or(t, result, quiet), number));
    }
    default:
        if (op_converts_float_to_integer(operation->op))
            return convert_to_integer(e, x[0], width);
        if (!type_is_float(operation->result_type)) {
            e->meaning.unknown = true;
            return term_const(t, width, 0);
        }
    }
    Term result = in_result_format(e, relaxed(e, arithmetic(e, x, width), x), x);
    return with_chosen_nan(e, under_flags(e, flushed(e, operation->denormals.output, true, result)),
                           x);
}

Term encode_float_operation(Encoder *e)
{
    Op op = e->operation->op;
    if (op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN)
        return sign_operation(e);
    Term result = packed(e->t, e->operation->result_type, unpacked_result(e));
    if (op == OP_MODF)
        e->meaning.second.bits = packed(e->t, e->operation->result_type, e->meaning.second.bits);
    return result;
}
