/* The meaning of the float operations, on one lane.
 *
 * The host does the rounding. What is stated here is everything else: which results are poison,
 * and which are left to the implementation (a NaN's bits, a zero's sign, an approximation). */
#include "reference-interp/machine/machine.h"
#include "reference-interp/values/float_bits.h"

#include <limits.h>
#include <math.h>

enum {
    NAN_CLASSES = CLASS_SNAN | CLASS_QNAN,
    INFINITE_CLASSES = CLASS_NEGATIVE_INFINITY | CLASS_POSITIVE_INFINITY,
    ZERO_CLASSES = CLASS_NEGATIVE_ZERO | CLASS_POSITIVE_ZERO,
    REWRITING_FLAGS = FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC,
};

static double real(const Scalar *x)
{
    return type_is_float(x->type) ? real_of_bits(x->type, x->bits.words[0]) : 0;
}

static uint32_t class_of(Type t, uint64_t bits)
{
    FloatFields fields = float_fields(t);
    bool negative = bits & fields.sign;
    if (bits_are_nan(t, bits))
        return bits & fields.quiet ? CLASS_QNAN : CLASS_SNAN;
    if ((bits & fields.exponent) == fields.exponent)
        return negative ? CLASS_NEGATIVE_INFINITY : CLASS_POSITIVE_INFINITY;
    if (bits & fields.exponent)
        return negative ? CLASS_NEGATIVE_NORMAL : CLASS_POSITIVE_NORMAL;
    if (bits & fields.fraction)
        return negative ? CLASS_NEGATIVE_SUBNORMAL : CLASS_POSITIVE_SUBNORMAL;
    return negative ? CLASS_NEGATIVE_ZERO : CLASS_POSITIVE_ZERO;
}

uint32_t float_classes(const Interp *interp, const Scalar *value)
{
    uint64_t bits = value->bits.words[0], undef = value->undef.words[0];
    FloatFields fields = float_fields(value->type);
    if (!(undef & ~fields.sign))
        return class_of(value->type, bits) | class_of(value->type, bits | undef);
    if (bits_are_nan(value->type, bits))
        return bits & fields.quiet ? CLASS_QNAN : NAN_CLASSES;
    /* An open NaN that may be signalling has no fixed bit to tell it from infinity. */
    bool open_nan = interp->plan->stance == STANCE_OPEN && !interp->choices.beyond_nans &&
                    (bits & fields.exponent) == fields.exponent &&
                    (undef & fields.fraction) == fields.fraction;
    return open_nan ? NAN_CLASSES : CLASS_ALL;
}

static bool breaks_flags(const Interp *interp, Flags flags, const Scalar *value)
{
    if (!(flags & (FLAG_NNAN | FLAG_NINF)) || !type_is_float(value->type))
        return false;
    uint32_t classes = float_classes(interp, value);
    return (flags & FLAG_NNAN && classes & NAN_CLASSES) ||
           (flags & FLAG_NINF && classes & INFINITE_CLASSES);
}

static Scalar loosen_zero(Interp *interp, Flags flags, Scalar value)
{
    if (!(flags & FLAG_NSZ) || !type_is_float(value.type) ||
        !(float_classes(interp, &value) & ZERO_CLASSES))
        return value;
    WideInt sign = u256(float_fields(value.type).sign);
    return scalar_is_defined(&value) ? choose_in(interp, value, sign)
                                     : scalar_with_undef(value, u256_or(value.undef, sign));
}

Scalar float_apply_flags(Interp *interp, Flags flags, Scalar value)
{
    if (value.poison || !(flags & (FLAG_NNAN | FLAG_NINF | FLAG_NSZ)))
        return value;
    if (!scalar_is_defined(&value) && interp->plan->stance == STANCE_TARGET)
        settle_undef(interp, &value, 1);
    if (breaks_flags(interp, flags, &value))
        return scalar_poison(value.type);
    return loosen_zero(interp, flags, value);
}

/* A new NaN has any sign, and either no payload or an operand's, which need not be quieted. */
Scalar float_choose_nan(Interp *interp, Type t, uint64_t computed, bool may_signal)
{
    FloatFields fields = float_fields(t);
    uint64_t preferred = fields.exponent | fields.quiet;
    if (interp->plan->stance == STANCE_OPEN) {
        uint64_t open = (fields.sign | fields.fraction) & ~(may_signal ? 0 : fields.quiet);
        return scalar_with_undef(scalar_of(t, preferred), u256(open));
    }
    const uint64_t drop_payload = 1;
    uint64_t choice = choose_bits(interp, fields.sign | drop_payload, computed & fields.sign);
    uint64_t magnitude = choice & drop_payload ? preferred : computed & ~fields.sign;
    interp->choices.incomplete = true;
    return scalar_of(t, (choice & fields.sign) | magnitude | fields.quiet);
}

typedef struct UnaryFunction {
    double (*for_double)(double);
    float (*for_float)(float);
} UnaryFunction;

#define BOTH(name) \
    { \
        name, name##f \
    }
static const UnaryFunction unary_functions[OP_COUNT] = {
    [OP_SQRT] = BOTH(sqrt),      [OP_FLOOR] = BOTH(floor),
    [OP_CEIL] = BOTH(ceil),      [OP_FTRUNC] = BOTH(trunc),
    [OP_ROUND] = BOTH(round),    [OP_ROUNDEVEN] = BOTH(nearbyint),
    [OP_RINT] = BOTH(nearbyint), [OP_NEARBYINT] = BOTH(nearbyint),
    [OP_SIN] = BOTH(sin),        [OP_COS] = BOTH(cos),
    [OP_TAN] = BOTH(tan),        [OP_ASIN] = BOTH(asin),
    [OP_ACOS] = BOTH(acos),      [OP_ATAN] = BOTH(atan),
    [OP_SINH] = BOTH(sinh),      [OP_COSH] = BOTH(cosh),
    [OP_TANH] = BOTH(tanh),      [OP_EXP] = BOTH(exp),
    [OP_EXP2] = BOTH(exp2),      [OP_EXP10] = BOTH(exp10),
    [OP_LOG] = BOTH(log),        [OP_LOG2] = BOTH(log2),
    [OP_LOG10] = BOTH(log10),
};
#undef BOTH

/* Double has over twice float's precision, so rounding twice is harmless for + - * and /. */
static double rounded(Type t, double value)
{
    return native_float_is_single(t) ? (double)(float)value : value;
}

static double fused(Type t, double a, double b, double c)
{
    return native_float_is_single(t) ? (double)fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static int clamped_exponent(const Scalar *x)
{
    uint32_t width = scalar_bits(x->type);
    int size = (int)MIN(u256_saturate(u256_magnitude(x->bits, width)), INT_MAX);
    return u256_bit(x->bits, width - 1) ? -size : size;
}

static double integer_power(Type t, double base, const Scalar *exponent)
{
    uint32_t width = scalar_bits(exponent->type);
    WideInt count = u256_magnitude(exponent->bits, width);
    double power = 1;
    for (uint32_t bit = 0; bit < u256_length(count); bit++) {
        if (u256_bit(count, bit))
            power = rounded(t, power * base);
        base = rounded(t, base * base);
    }
    return u256_bit(exponent->bits, width - 1) ? 1 / power : power;
}

/* Orders -0 below +0. */
static double extremum(Op op, double a, double b)
{
    if (isnan(a) || isnan(b)) {
        bool propagates = op == OP_MINIMUM || op == OP_MAXIMUM;
        return propagates ? a + b : isnan(a) ? b : a;
    }
    bool wants_least = op == OP_MINNUM || op == OP_MINIMUM || op == OP_MINIMUMNUM;
    bool a_is_least = a == b ? signbit(a) != 0 : a < b;
    return wants_least == a_is_least ? a : b;
}

static double compute(const Operation *operation)
{
    const Scalar *x = operation->operands;
    Type t = operation->result;
    bool single = native_float_is_single(t);
    double a = real(&x[0]), b = real(&x[1]), c = real(&x[2]);
    switch (operation->op) {
    case OP_FADD: return a + b;
    case OP_FSUB: return a - b;
    case OP_FMUL: return a * b;
    case OP_FDIV: return a / b;
    case OP_FREM: return fmod(a, b);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_MINIMUMNUM:
    case OP_MAXIMUMNUM: return extremum(operation->op, a, b);
    case OP_POW: return single ? (double)powf((float)a, (float)b) : pow(a, b);
    case OP_ATAN2: return single ? (double)atan2f((float)a, (float)b) : atan2(a, b);
    case OP_FMA: return fused(t, a, b, c);
    case OP_FMULADD: return rounded(t, a * b) + c;
    case OP_POWI: return integer_power(t, a, &x[1]);
    case OP_LDEXP: return ldexp(a, clamped_exponent(&x[1]));
    case OP_FREXP: return frexp(a, &(int){0});
    case OP_MODF: return modf(a, &(double){0});
    case OP_CANONICALIZE:
    case OP_FPTRUNC:
    case OP_FPEXT: return a;
    default: break;
    }
    const UnaryFunction *function = &unary_functions[operation->op];
    CHECK(function->for_double);
    return single ? (double)function->for_float((float)a) : function->for_double(a);
}

/* Rounds once: the bits below the top 64 only break ties. */
static Scalar from_integer(const Operation *operation)
{
    const Scalar *x = &operation->operands[0];
    uint32_t width = scalar_bits(x->type);
    bool top = u256_bit(x->bits, width - 1);
    if (top && operation->flags & FLAG_NNEG)
        return scalar_poison(operation->result);
    bool negative = top && operation->op == OP_SITOFP;
    WideInt size = negative ? u256_magnitude(x->bits, width) : x->bits;
    uint32_t dropped = MAX(u256_length(size), 64) - 64;
    uint64_t kept =
        u256_shift_right(size, dropped).words[0] | (u256_trailing_zeros(size) < dropped);
    double value = native_float_is_single(operation->result) ? (double)(float)kept : (double)kept;
    value = ldexp(value, (int)dropped);
    return scalar_of(operation->result, bits_of_real(operation->result, negative ? -value : value));
}

static WideInt integer_of_whole(double whole)
{
    int exponent;
    uint64_t top = (uint64_t)ldexp(frexp(fabs(whole), &exponent), 64);
    WideInt size = exponent >= 64 ? u256_shift_left(u256(top), (uint32_t)(exponent - 64))
                                  : u256_shift_right(u256(top), (uint32_t)(64 - exponent));
    return whole < 0 ? u256_negate(size) : size;
}

static Scalar to_integer(Interp *interp, const Operation *operation)
{
    Op op = operation->op;
    Type t = operation->result;
    uint32_t width = scalar_bits(t);
    bool is_signed = op != OP_FPTOUI && op != OP_FPTOUI_SAT;
    double value = real(&operation->operands[0]);
    double whole = op == OP_LROUND || op == OP_LLROUND ? round(value)
                   : op == OP_LRINT || op == OP_LLRINT ? nearbyint(value)
                                                       : trunc(value);
    double limit = ldexp(1, (int)(width - is_signed));
    if (whole < limit && whole >= (is_signed ? -limit : 0))
        return scalar_wide(t, integer_of_whole(whole));
    if (op == OP_FPTOUI || op == OP_FPTOSI)
        return scalar_poison(t);
    if (op != OP_FPTOUI_SAT && op != OP_FPTOSI_SAT)
        return choose_in(interp, scalar_wide(t, u256_single_bit(width - 1)), u256_ones(width));
    if (whole > 0)
        return scalar_wide(t, u256_ones(width - is_signed));
    return scalar_wide(t, is_signed && whole < 0 ? u256_single_bit(width - 1) : u256(0));
}

static bool compare(Predicate predicate, double a, double b)
{
    Predicate order = a == b ? PRED_OEQ : a > b ? PRED_OGT : a < b ? PRED_OLT : PRED_UNO;
    return predicate & order;
}

/* fneg, fabs and copysign touch the sign bit alone, even of a NaN. */
static Scalar change_sign(const Operation *operation)
{
    Scalar result = operation->operands[0];
    const Scalar *other = &operation->operands[1];
    uint64_t sign = float_fields(result.type).sign;
    uint64_t *bits = &result.bits.words[0], *undef = &result.undef.words[0];
    if (operation->op == OP_FNEG) {
        *bits ^= sign & ~*undef;
    } else {
        *bits = (*bits & ~sign) | (other->bits.words[0] & sign);
        *undef = (*undef & ~sign) | (other->undef.words[0] & sign);
    }
    return result;
}

static Scalar test_class(Interp *interp, Operation *operation)
{
    Scalar *x = &operation->operands[0];
    if (!scalar_is_defined(x) && interp->plan->stance == STANCE_TARGET)
        settle_undef(interp, x, 1);
    uint32_t classes = float_classes(interp, x);
    if (classes & operation->aux && classes & ~operation->aux) {
        interp->choices.approximated = true;
        return scalar_undef(TYPE_I1);
    }
    return scalar_of(TYPE_I1, (classes & operation->aux) != 0);
}

static Scalar either_of(Interp *interp, Scalar plain, Scalar other, bool lenient)
{
    WideInt differing = u256_or(u256_xor(plain.bits, other.bits), other.undef);
    if (u256_is_zero(differing))
        return plain;
    Scalar pick = (lenient ? choose_leniently : choose_in)(interp, scalar_of(TYPE_I1, 0), u256(1));
    if (!scalar_is_defined(&pick))
        return scalar_with_undef(plain, u256_or(plain.undef, differing));
    return pick.bits.words[0] ? other : plain;
}

/* The result of a rounding operation, with every liberty that it has. */
static Scalar arithmetic(Interp *interp, const Operation *operation, bool may_signal)
{
    Op op = operation->op;
    Type t = operation->result;
    Flags flags = operation->flags;
    const Scalar *x = operation->operands;
    Scalar result = scalar_of(t, bits_of_real(t, compute(operation)));
    if (op == OP_FMULADD) {
        double once = fused(t, real(&x[0]), real(&x[1]), real(&x[2]));
        if (!isnan(once) || !isnan(real(&result)))
            result = either_of(interp, result, scalar_of(t, bits_of_real(t, once)), false);
    } else if (op == OP_MINNUM || op == OP_MAXNUM) {
        if (may_signal && !isnan(real(&result)))
            return choose_approximation(interp, result);
        if (real(&x[0]) == 0 && real(&x[1]) == 0)
            result =
                either_of(interp, result, u256_equal(result.bits, x[0].bits) ? x[1] : x[0], true);
    }
    bool by_library = op_has(op, TRAIT_APPROXIMATE) &&
                      (!interp->plan->exact_library || op == OP_POWI || may_signal);
    if (flags & REWRITING_FLAGS || by_library)
        result = choose_approximation(interp, result);
    if (breaks_flags(interp, flags, &result))
        return scalar_poison(t);
    if (scalar_is_defined(&result) && bits_are_nan(t, result.bits.words[0]))
        return float_choose_nan(interp, t, result.bits.words[0],
                                may_signal && op != OP_CANONICALIZE);
    return loosen_zero(interp, flags, result);
}

static Scalar second_result(Interp *interp, const Operation *operation, Type t, bool may_signal)
{
    double value = real(&operation->operands[0]);
    if (operation->op == OP_MODF) {
        Scalar whole = scalar_of(t, bits_of_real(t, trunc(value)));
        return isnan(value) ? float_choose_nan(interp, t, whole.bits.words[0], may_signal)
                            : loosen_zero(interp, operation->flags, whole);
    }
    if (!isfinite(value))
        return choose_in(interp, scalar_of(t, 0), u256_ones(scalar_bits(t)));
    int exponent;
    frexp(value, &exponent);
    return scalar_wide(t, u256_sign_extend(u256((uint32_t)exponent), 32));
}

/* Replaces each operand that is some NaN by one NaN. False if undef bits remain. */
static bool pin_operands(Interp *interp, Operation *operation, bool *may_signal)
{
    bool defined = true;
    for (uint32_t i = 0; i < operation->count; i++) {
        Scalar *x = &operation->operands[i];
        if (!scalar_is_defined(x) && interp->plan->stance == STANCE_TARGET)
            settle_undef(interp, x, 1);
        uint32_t classes = type_is_float(x->type) ? float_classes(interp, x) : CLASS_ALL;
        if (!(classes & ~(uint32_t)NAN_CLASSES)) {
            *may_signal |= classes & CLASS_SNAN;
            *x = scalar_of(x->type, x->bits.words[0] | float_fields(x->type).quiet);
        }
        defined &= scalar_is_defined(x);
    }
    return defined;
}

static Scalar from_undef(Interp *interp, const Operation *operation, Type t)
{
    Op op = operation->op;
    interp->choices.approximated = true;
    interp->choices.mixed |= operation->count > 1;
    if (op == OP_FCMP && (operation->predicate == PRED_FALSE || operation->predicate == PRED_TRUE))
        return scalar_of(t, operation->predicate == PRED_TRUE);
    bool may_poison = op_has(op, TRAIT_MAY_POISON) || operation->flags & FLAG_POISONING;
    return may_poison ? scalar_poison(t) : scalar_undef(t);
}

static bool admit_operands(Interp *interp, Operation *operation)
{
    /* Comparing ignores the sign of zero anyway. */
    Flags flags = operation->op == OP_FCMP ? operation->flags & ~(Flags)FLAG_NSZ : operation->flags;
    for (uint32_t i = 0; i < operation->count; i++) {
        Scalar *x = &operation->operands[i];
        if (type_is_float(x->type))
            *x = float_apply_flags(interp, flags, *x);
        if (x->poison)
            return false;
    }
    return true;
}

static Scalar first_result(Interp *interp, const Operation *operation, bool may_signal)
{
    const Scalar *x = operation->operands;
    if (operation->op == OP_FCMP)
        return scalar_of(TYPE_I1, compare(operation->predicate, real(&x[0]), real(&x[1])));
    if (type_is_int(x->type))
        return from_integer(operation);
    if (type_is_int(operation->result))
        return to_integer(interp, operation);
    return arithmetic(interp, operation, may_signal);
}

void float_evaluate(Interp *interp, Operation *operation, Scalar results[2])
{
    Op op = operation->op;
    bool splits = op_shape(op) == SHAPE_FLOAT_SPLIT;
    Type second = splits ? operation->aux : TYPE_I1;
    bool may_signal = false;
    if (!admit_operands(interp, operation)) {
        results[0] = scalar_poison(operation->result);
        results[1] = scalar_poison(second);
    } else if (op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN) {
        results[0] = loosen_zero(interp, operation->flags, change_sign(operation));
    } else if (op == OP_IS_FPCLASS) {
        results[0] = test_class(interp, operation);
    } else if (!pin_operands(interp, operation, &may_signal)) {
        results[0] = from_undef(interp, operation, operation->result);
        results[1] = from_undef(interp, operation, second);
    } else {
        results[0] = first_result(interp, operation, may_signal);
        if (splits)
            results[1] = second_result(interp, operation, second, may_signal);
    }
}
