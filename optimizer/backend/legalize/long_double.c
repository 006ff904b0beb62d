/* The two formats of long double. Their values are held as bits, and compared as bits. Arithmetic
 * on fp128 is left to the compiler's run-time library. Each operation on x86_fp80 is a short trip
 * through the x87 by way of one stack slot, so nothing stays on its stack across other code. */
#include "optimizer/backend/legalize/lowering.h"

/* An opcode byte, then the digit that extends it or, if there is no address, a second byte. */
enum {
    FLD_32 = 0xd900,
    FLD_64 = 0xdd00,
    FLD_80 = 0xdb05,
    FILD_64 = 0xdf05,
    FSTP_32 = 0xd903,
    FSTP_64 = 0xdd03,
    FSTP_80 = 0xdb07,
    FISTTP_64 = 0xdd01,
    FADDP = 0xdec1,
    FSUBP = 0xdee9,
    FMULP = 0xdec9,
    FDIVP = 0xdef9,
    FSQRT = 0xd9fa,
};

static Value x87_slot(Legalizer *z)
{
    if (z->x87_slot == NO_VALUE)
        z->x87_slot = legal_stack_slot(z, TYPE_X86_FP80);
    return z->x87_slot;
}

static void x87_emit(Legalizer *z, uint32_t instruction, Value address)
{
    legal_emit_final(z, (FoldOperation){OP_X87, .aux = instruction}, &address, address != NO_VALUE);
}

void legal_x87_push(Legalizer *z, Value x)
{
    Type t = type_of(z, x);
    legal_store(z, x87_slot(z), x, 1, 0);
    x87_emit(z,
             t == TYPE_FLOAT    ? FLD_32
             : t == TYPE_DOUBLE ? FLD_64
             : t == TYPE_I64    ? FILD_64
                                : FLD_80,
             x87_slot(z));
}

Value legal_x87_pop(Legalizer *z, Type t)
{
    x87_emit(z,
             t == TYPE_FLOAT    ? FSTP_32
             : t == TYPE_DOUBLE ? FSTP_64
             : t == TYPE_I64    ? FISTTP_64
                                : FSTP_80,
             x87_slot(z));
    return legal_load(z, t, x87_slot(z), 1, 0);
}

static Value x87_convert(Legalizer *z, Type to, Value x)
{
    legal_x87_push(z, x);
    return legal_x87_pop(z, to);
}

/* The letters for a type in the names of run-time functions. */
static const char *mode_of(Type t)
{
    switch (t) {
    case TYPE_I64: return "di";
    case TYPE_I128: return "ti";
    case TYPE_FLOAT: return "sf";
    case TYPE_DOUBLE: return "df";
    case TYPE_X86_FP80: return "xf";
    default: return "tf";
    }
}

static Value call_conversion(Legalizer *z, const char *stem, Type to, Value x)
{
    bool between_floats = type_is_float(to) && type_is_float(type_of(z, x));
    const char *name = arena_format(&z->arena, "__%s%s%s%s", stem, mode_of(type_of(z, x)),
                                    mode_of(to), between_floats ? "2" : "");
    return legal_call_library(z, name, to, &x, 1);
}

static Value arithmetic(Legalizer *z, const char *name, uint32_t instruction, Value x, Value y)
{
    if (type_of(z, x) == TYPE_FP128)
        return legal_call_library(z, name, TYPE_FP128, (Value[]){x, y}, y ? 2 : 1);
    legal_x87_push(z, x);
    if (y)
        legal_x87_push(z, y);
    x87_emit(z, instruction, NO_VALUE);
    return legal_x87_pop(z, TYPE_X86_FP80);
}

static Value from_integer(Legalizer *z, Type to, Value x, bool is_signed)
{
    uint32_t width = scalar_bits(type_of(z, x));
    x = resize(z, width <= WORD_BITS ? TYPE_I64 : TYPE_I128, x, is_signed);
    if (to == TYPE_FP128 || width > WORD_BITS)
        return call_conversion(z, is_signed ? "float" : "floatun", to, x);
    Value result = x87_convert(z, to, x);
    if (is_signed || width < WORD_BITS)
        return result;
    Value unwrapped = binary(z, OP_FADD, result, const_float(z->f, to, 0x1p64));
    return choose(z, compare_with(z, PRED_SLT, x, 0), unwrapped, result);
}

/* NO_VALUE where the way of the shorter formats serves. */
static Value to_integer(Legalizer *z, Type to, Value x, bool is_signed)
{
    Type whole = type_is_word(to) ? TYPE_I64 : TYPE_I128;
    if (type_of(z, x) == TYPE_FP128 || whole == TYPE_I128)
        return cast(z, OP_TRUNC, to, call_conversion(z, is_signed ? "fix" : "fixuns", whole, x));
    return is_signed || to != whole ? cast(z, OP_TRUNC, to, x87_convert(z, whole, x)) : NO_VALUE;
}

/* A signed integer in the same order as `x`, unless that is a NaN. */
static Value order_key(Legalizer *z, Value x, Value *is_nan)
{
    const FloatFormat *format = float_format(type_of(z, x));
    Value bits = resize(z, TYPE_I128, cast(z, OP_BITCAST, type_int(format->bits), x), true);
    Value size = binary(z, OP_AND, bits, legal_bits_below(z, TYPE_I128, format->bits - 1U));
    *is_nan = compare(z, PRED_UGT, size, const_uint128(z->f, TYPE_I128, format_infinity(format)));
    if (type_of(z, x) == TYPE_X86_FP80) {
        /* The x87 takes an exponent without the integer bit for a NaN. */
        Value has_exponent = compare(z, PRED_UGT, size, legal_bits_below(z, TYPE_I128, 64));
        Value lacks_bit = compare_with(z, PRED_SGE, cast(z, OP_TRUNC, TYPE_I64, bits), 0);
        *is_nan = binary(z, OP_OR, *is_nan, binary(z, OP_AND, has_exponent, lacks_bit));
    }
    return choose(z, compare_with(z, PRED_SLT, bits, 0), negated(z, size), size);
}

static Value comparison(Legalizer *z, Predicate predicate, Value x, Value y)
{
    static const Predicate on_keys[] = {
        [PRED_OEQ] = PRED_EQ,  [PRED_OGT] = PRED_SGT, [PRED_OGE] = PRED_SGE,
        [PRED_OLT] = PRED_SLT, [PRED_OLE] = PRED_SLE, [PRED_ONE] = PRED_NE};
    if (predicate & PRED_UNO)
        return inverted(z, comparison(z, predicate_inverted(predicate), x, y));
    if (predicate == PRED_FALSE)
        return const_zero(z->f, TYPE_I1);
    Value x_is_nan, y_is_nan, a = order_key(z, x, &x_is_nan), b = order_key(z, y, &y_is_nan);
    Value ordered = inverted(z, binary(z, OP_OR, x_is_nan, y_is_nan));
    return predicate == PRED_ORD ? ordered
                                 : binary(z, OP_AND, ordered, compare(z, on_keys[predicate], a, b));
}

Value legal_lower_long_double(Legalizer *z, Value v)
{
    Op op = value_op(z->f, v);
    Value x = operand(z->f, v, 0), y = operand_if_any(z->f, v, 1);
    Type t = type_of(z, v);
    switch (op) {
    case OP_FADD: return arithmetic(z, "__addtf3", FADDP, x, y);
    case OP_FSUB: return arithmetic(z, "__subtf3", FSUBP, x, y);
    case OP_FMUL: return arithmetic(z, "__multf3", FMULP, x, y);
    case OP_FDIV: return arithmetic(z, "__divtf3", FDIVP, x, y);
    case OP_SQRT: return arithmetic(z, "sqrtf128", FSQRT, x, y);
    case OP_FCMP: return comparison(z, inst_at(z->f, v)->predicate, x, y);
    case OP_FPEXT:
    case OP_FPTRUNC:
        if (t == TYPE_FP128 || type_of(z, x) == TYPE_FP128)
            return call_conversion(z, op == OP_FPEXT ? "extend" : "trunc", t, x);
        return x87_convert(z, t, x);
    case OP_SITOFP:
    case OP_UITOFP: return from_integer(z, t, x, op == OP_SITOFP);
    case OP_FPTOSI:
    case OP_FPTOUI: return to_integer(z, t, x, op == OP_FPTOSI);
    default: return NO_VALUE;
    }
}

static const char *unsupported_format_in(const Legalizer *z, Type t)
{
    t = type_scalar(z->m, t);
    if (t == TYPE_HALF || t == TYPE_BFLOAT ||
        (t == TYPE_X86_FP80 && z->target->architecture != ARCH_X86_64))
        return float_format(t)->text;
    if (!type_is_aggregate(z->m, t))
        return NULL;
    uint64_t count = type_kind(z->m, t) == KIND_ARRAY ? 1 : type_info(z->m, t)->count;
    const char *format = NULL;
    for (uint64_t i = 0; i < count && !format; i++)
        format = unsupported_format_in(z, type_member(z->m, t, i));
    return format;
}

const char *legal_unsupported_floats(Legalizer *z, Value v)
{
    Type t = type_of(z, v);
    const char *format = unsupported_format_in(z, t);
    for (uint32_t i = 0; i < operand_count(z->f, v) && !format; i++)
        format = unsupported_format_in(z, type_of(z, operand(z->f, v, i)));
    if (format)
        return arena_format(&z->arena, "values of type %s, on this target", format);
    if (op_shape(value_op(z->f, v)) != SHAPE_CAST || value_op(z->f, v) == OP_BITCAST)
        return NULL;
    Type from = type_scalar(z->m, type_of(z, operand(z->f, v, 0))), to = type_scalar(z->m, t);
    if ((type_is_long_double(from) || type_is_long_double(to)) &&
        MAX(scalar_bits(from), scalar_bits(to)) > 128)
        return "a conversion between long double and an integer of over 128 bits";
    return NULL;
}
