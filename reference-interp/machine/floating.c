/* The meaning of the float operations, on one lane.
 *
 * real.h does the rounding. What is stated here is everything else: which results are poison,
 * and which are left to the implementation (a NaN's bits, a zero's sign, an approximation). */
#include "optimizer/ir/denormals.h"
#include "reference-interp/machine/machine.h"
#include "reference-interp/values/float_bits.h"

#include <limits.h>

enum {
    NAN_CLASSES = CLASS_SNAN | CLASS_QNAN,
    INFINITE_CLASSES = CLASS_NEGATIVE_INFINITY | CLASS_POSITIVE_INFINITY,
    ZERO_CLASSES = CLASS_NEGATIVE_ZERO | CLASS_POSITIVE_ZERO,
    SUBNORMAL_CLASSES = CLASS_NEGATIVE_SUBNORMAL | CLASS_POSITIVE_SUBNORMAL,
    REWRITING_FLAGS = FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC,
};

static Real real(const Scalar *x)
{
    return type_is_float(x->type) ? real_of_bits(x->type, x->bits) : 0;
}

static Scalar rounded(Type t, Real value)
{
    return (Scalar){.type = t, .bits = bits_of_real(t, value)};
}

static Scalar with_bits(Type t, Uint128 bits)
{
    return (Scalar){.type = t, .bits = wideint_of_128(bits)};
}

static bool is_nan(const Scalar *x)
{
    return bits_are_nan(x->type, wideint_low_128(x->bits));
}

static uint32_t class_of(Type t, Uint128 bits)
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
    Uint128 bits = wideint_low_128(value->bits), undef = wideint_low_128(value->undef);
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
    WideInt sign = wideint_of_128(float_fields(value.type).sign);
    return scalar_is_defined(&value) ? choose_in(interp, value, sign)
                                     : scalar_with_undef(value, wideint_or(value.undef, sign));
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
Scalar float_choose_nan(Interp *interp, Type t, Uint128 computed, bool may_signal)
{
    enum { NEGATIVE = 2, DROP_PAYLOAD = 1 };
    FloatFields fields = float_fields(t);
    Uint128 preferred = fields.exponent | fields.quiet;
    if (interp->plan->stance == STANCE_OPEN) {
        Uint128 open = (fields.sign | fields.fraction) & ~(may_signal ? 0 : fields.quiet);
        return scalar_with_undef(with_bits(t, preferred), wideint_of_128(open));
    }
    uint64_t choice =
        choose_bits(interp, NEGATIVE | DROP_PAYLOAD, computed & fields.sign ? NEGATIVE : 0);
    Uint128 magnitude = choice & DROP_PAYLOAD ? preferred : computed & ~fields.sign;
    interp->choices.incomplete = true;
    return with_bits(t, (choice & NEGATIVE ? fields.sign : 0) | magnitude | fields.quiet);
}

static Real applied(Type t, Op op, Real x, Real y, Real z)
{
    return real_rounded(float_format(t), real_compute(float_format(t), op, x, y, z));
}

/* No format tells a larger exponent apart. */
static int clamped_exponent(const Scalar *x)
{
    uint32_t width = scalar_bits(x->type);
    int size = (int)MIN(wideint_saturate(wideint_magnitude(x->bits, width)), INT_MAX / 2);
    return wideint_bit(x->bits, width - 1) ? -size : size;
}

static Real integer_power(Type t, Real base, const Scalar *exponent)
{
    uint32_t width = scalar_bits(exponent->type);
    WideInt count = wideint_magnitude(exponent->bits, width);
    Real power = 1;
    for (uint32_t bit = 0; bit < wideint_length(count); bit++) {
        if (wideint_bit(count, bit))
            power = applied(t, OP_FMUL, power, base, 0);
        base = applied(t, OP_FMUL, base, base, 0);
    }
    return wideint_bit(exponent->bits, width - 1) ? applied(t, OP_FDIV, 1, power, 0) : power;
}

/* Orders -0 below +0. */
static Real extremum(Op op, Real a, Real b)
{
    if (real_is_nan(a) || real_is_nan(b)) {
        bool propagates = op == OP_MINIMUM || op == OP_MAXIMUM;
        return propagates ? a + b : real_is_nan(a) ? b : a;
    }
    bool wants_least = op == OP_MINNUM || op == OP_MINIMUM || op == OP_MINIMUMNUM;
    bool a_is_least = a == b ? real_is_negative(a) : a < b;
    return wants_least == a_is_least ? a : b;
}

static Real whole_part(Op rounding, Real x)
{
    return real_compute(float_format(TYPE_FP128), rounding, x, 0, 0);
}

/* Scaling a binary128 may round, but the product that is rounded to `t` rounds once. */
static Real scaled(Type t, Real x, int exponent)
{
    int own = 0;
    Real fraction = real_fraction(x, &own);
    if (x == 0 || real_is_nan(x - x))
        return x;
    int total = MAX(MIN(own + exponent, 20000), -20000);
    return real_compute(float_format(t), OP_FMUL, real_scaled(fraction, total / 2),
                        real_scaled(1, total - total / 2), 0);
}

static Real compute(const Operation *operation)
{
    const Scalar *x = operation->operands;
    Type t = operation->result;
    Real a = real(&x[0]), b = real(&x[1]), c = real(&x[2]);
    switch (operation->op) {
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_MINIMUMNUM:
    case OP_MAXIMUMNUM: return extremum(operation->op, a, b);
    case OP_FMULADD: return applied(t, OP_FADD, applied(t, OP_FMUL, a, b, 0), c, 0);
    case OP_POWI: return integer_power(t, a, &x[1]);
    case OP_LDEXP: return scaled(t, a, clamped_exponent(&x[1]));
    case OP_FREXP: return real_fraction(a, &(int){0});
    case OP_MODF: return real_after_point(a);
    case OP_CANONICALIZE:
    case OP_FPTRUNC:
    case OP_FPEXT: return a;
    default: return real_compute(float_format(t), operation->op, a, b, c);
    }
}

/* Rounds once: the bits below the top 128 only break ties. */
static Scalar from_integer(const Operation *operation)
{
    const Scalar *x = &operation->operands[0];
    uint32_t width = scalar_bits(x->type);
    bool top = wideint_bit(x->bits, width - 1);
    if (top && operation->flags & FLAG_NNEG)
        return scalar_poison(operation->result);
    bool negative = top && operation->op == OP_SITOFP;
    WideInt size = negative ? wideint_magnitude(x->bits, width) : x->bits;
    uint32_t dropped = MAX(wideint_length(size), 128) - 128;
    Uint128 kept = wideint_low_128(wideint_shift_right(size, dropped)) |
                   (wideint_trailing_zeros(size) < dropped);
    Real value =
        real_scaled(real_from_integer(float_format(operation->result), kept), (int)dropped);
    return rounded(operation->result, negative ? -value : value);
}

static WideInt integer_of_whole(Real whole)
{
    int exponent;
    WideInt top = wideint_of_128(
        (Uint128)real_scaled(real_fraction(whole < 0 ? -whole : whole, &exponent), 128));
    WideInt size = exponent >= 128 ? wideint_shift_left(top, (uint32_t)(exponent - 128))
                                   : wideint_shift_right(top, (uint32_t)(128 - exponent));
    return whole < 0 ? wideint_negate(size) : size;
}

static Scalar to_integer(Interp *interp, const Operation *operation)
{
    Op op = operation->op;
    Type t = operation->result;
    uint32_t width = scalar_bits(t);
    bool is_signed = op != OP_FPTOUI && op != OP_FPTOUI_SAT;
    Op rounding = op == OP_LROUND || op == OP_LLROUND ? OP_ROUND
                  : op == OP_LRINT || op == OP_LLRINT ? OP_RINT
                                                      : OP_FTRUNC;
    Real whole = whole_part(rounding, real(&operation->operands[0]));
    Real limit = real_scaled(1, (int)(width - is_signed));
    if (whole < limit && whole >= (is_signed ? -limit : 0))
        return scalar_wide(t, integer_of_whole(whole));
    if (op == OP_FPTOUI || op == OP_FPTOSI)
        return scalar_poison(t);
    if (op != OP_FPTOUI_SAT && op != OP_FPTOSI_SAT)
        return choose_in(interp, scalar_wide(t, wideint_single_bit(width - 1)),
                         wideint_ones(width));
    if (whole > 0)
        return scalar_wide(t, wideint_ones(width - is_signed));
    return scalar_wide(t, is_signed && whole < 0 ? wideint_single_bit(width - 1) : wideint(0));
}

static bool compare(Predicate predicate, Real a, Real b)
{
    Predicate order = a == b ? PRED_OEQ : a > b ? PRED_OGT : a < b ? PRED_OLT : PRED_UNO;
    return predicate & order;
}

/* fneg, fabs and copysign touch the sign bit alone, even of a NaN. */
static Scalar change_sign(const Operation *operation)
{
    Scalar result = operation->operands[0];
    const Scalar *other = &operation->operands[1];
    WideInt sign = wideint_of_128(float_fields(result.type).sign);
    if (operation->op == OP_FNEG) {
        result.bits = wideint_xor(result.bits, wideint_without(sign, result.undef));
    } else {
        result.bits =
            wideint_or(wideint_without(result.bits, sign), wideint_and(other->bits, sign));
        result.undef =
            wideint_or(wideint_without(result.undef, sign), wideint_and(other->undef, sign));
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
    WideInt differing = wideint_or(wideint_xor(plain.bits, other.bits), other.undef);
    if (wideint_is_zero(differing))
        return plain;
    Scalar pick =
        (lenient ? choose_leniently : choose_in)(interp, scalar_of(TYPE_I1, 0), wideint(1));
    /* A NaN has more forms than the one at hand. */
    if (!scalar_is_defined(&pick) && (is_nan(&plain) || is_nan(&other)))
        return scalar_undef(plain.type);
    if (!scalar_is_defined(&pick))
        return scalar_with_undef(plain, wideint_or(plain.undef, differing));
    return pick.bits.words[0] ? other : plain;
}

/* A dynamic mode may be IEEE's, so a run takes it for that. */
static Scalar flushed(const Interp *interp, DenormalMode mode, Scalar x)
{
    if (mode == DENORMAL_IEEE || mode == DENORMAL_DYNAMIC || !scalar_is_defined(&x) ||
        !(float_classes(interp, &x) & SUBNORMAL_CLASSES))
        return x;
    Uint128 kept = mode == DENORMAL_PRESERVE_SIGN ? float_fields(x.type).sign : 0;
    return with_bits(x.type, wideint_low_128(x.bits) & kept);
}

static Denormals denormals_of(const Interp *interp, Type t)
{
    return func_denormals(top_frame(interp)->code->f, t);
}

/* The result of a rounding operation, with every liberty that it has. */
static Scalar arithmetic(Interp *interp, const Operation *operation, bool may_signal)
{
    Op op = operation->op;
    Type t = operation->result;
    Flags flags = operation->flags;
    const Scalar *x = operation->operands;
    Scalar result = rounded(t, compute(operation));
    if (op == OP_FMULADD) {
        Scalar once = rounded(t, applied(t, OP_FMA, real(&x[0]), real(&x[1]), real(&x[2])));
        if (!is_nan(&once) || !is_nan(&result))
            result = either_of(interp, result, once, false);
    } else if (op == OP_MINNUM || op == OP_MAXNUM) {
        if (may_signal && !is_nan(&result))
            return choose_approximation(interp, result);
        if (real(&x[0]) == 0 && real(&x[1]) == 0)
            result = either_of(interp, result, wideint_equal(result.bits, x[0].bits) ? x[1] : x[0],
                               true);
    }
    Scalar zero = flushed(interp, denormals_of(interp, t).output, result);
    /* The reference lets any result keep its bits, but LLVM counts on this one being flushed. */
    result = op == OP_CANONICALIZE ? either_of(interp, zero, result, true)
                                   : either_of(interp, result, zero, false);
    bool by_library = op_has(op, TRAIT_APPROXIMATE) &&
                      (!interp->plan->exact_library || op == OP_POWI || may_signal);
    const Frame *frame = top_frame(interp);
    bool is_reordered = frame->code->reordered && frame->code->reordered[frame->step->value] &&
                        !interp->plan->exact_library;
    if (flags & REWRITING_FLAGS || by_library || is_reordered)
        result = choose_approximation(interp, result);
    if (breaks_flags(interp, flags, &result))
        return scalar_poison(t);
    if (scalar_is_defined(&result) && is_nan(&result))
        return float_choose_nan(interp, t, wideint_low_128(result.bits),
                                may_signal && op != OP_CANONICALIZE);
    return loosen_zero(interp, flags, result);
}

static Scalar second_result(Interp *interp, const Operation *operation, Type t, bool may_signal)
{
    Real value = real(&operation->operands[0]);
    if (operation->op == OP_MODF) {
        Scalar whole = rounded(t, whole_part(OP_FTRUNC, value));
        return is_nan(&whole) ? float_choose_nan(interp, t, wideint_low_128(whole.bits), may_signal)
                              : loosen_zero(interp, operation->flags, whole);
    }
    if (real_is_nan(value - value))
        return choose_in(interp, scalar_of(t, 0), wideint_ones(scalar_bits(t)));
    int exponent;
    real_fraction(value, &exponent);
    return scalar_wide(t, wideint_sign_extend(wideint((uint32_t)exponent), 32));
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
            *x = with_bits(x->type, wideint_low_128(x->bits) | float_fields(x->type).quiet);
        }
        defined &= scalar_is_defined(x);
        if (defined && x->type == TYPE_X86_FP80 &&
            bits_made_canonical(x->type, wideint_low_128(x->bits)) != wideint_low_128(x->bits))
            machine_doubt(interp, "an x86_fp80 that is not canonical");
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

/* Optimizers drop an operation that changes nothing, such as x * 1, with its flushing. So a source
 * may give such an operand as it came. */
static Scalar result_with_flushing(Interp *interp, Operation *operation, bool may_signal)
{
    Operation given = *operation;
    Scalar *x = operation->operands;
    DenormalMode mode = denormals_of(interp, x->type).input;
    for (uint32_t i = 0; i < operation->count && type_is_float(x[i].type); i++)
        x[i] = flushed(interp, mode, x[i]);
    Scalar result = first_result(interp, operation, may_signal);
    for (uint32_t i = 0; mode && i < operation->count; i++) {
        if (wideint_equal(x[i].bits, given.operands[i].bits))
            continue;
        interp->outcome->flushed = true;
        if (type_is_float(given.result) && given.op != OP_CANONICALIZE && !result.poison &&
            compute(&given) == real(&given.operands[i]))
            result = either_of(interp, result, rounded(given.result, compute(&given)), true);
    }
    return result;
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
        results[0] = result_with_flushing(interp, operation, may_signal);
        if (splits)
            results[1] = second_result(interp, operation, second, may_signal);
    }
}

bool float_may_set_errno(const Operation *operation, const Scalar *result)
{
    Op op = operation->op;
    if ((op != OP_FREM && !op_is_intrinsic(op)) || op == OP_FABS || op == OP_COPYSIGN ||
        !type_is_float(result->type))
        return false;
    const unsigned normal = CLASS_POSITIVE_NORMAL | CLASS_NEGATIVE_NORMAL;
    return !scalar_is_defined(result) ||
           !(class_of(result->type, wideint_low_128(result->bits)) & normal);
}
