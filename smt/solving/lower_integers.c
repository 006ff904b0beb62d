/* Terms as mathematical integers, for products and quotients that are too wide to blast into bits.
 * Each term stands for any integer congruent to it, with a bound on its size, and is reduced only
 * where its exact value matters and the bound does not already show it. Z3's arithmetic stalls on
 * every needless `mod`. */
#include "optimizer/support/bits.h"
#include "smt/solving/lower.h"

static Z3_ast number(Lowering *l, int64_t value)
{
    return Z3_mk_int64(l->z3, value, Z3_mk_int_sort(l->z3));
}

static Z3_ast plus(Lowering *l, Z3_ast x, Z3_ast y)
{
    return Z3_mk_add(l->z3, 2, (Z3_ast[]){x, y});
}

static Z3_ast minus(Lowering *l, Z3_ast x, Z3_ast y)
{
    return Z3_mk_sub(l->z3, 2, (Z3_ast[]){x, y});
}

static Z3_ast times(Lowering *l, Z3_ast x, Z3_ast y)
{
    return Z3_mk_mul(l->z3, 2, (Z3_ast[]){x, y});
}

static Z3_ast power(Lowering *l, uint32_t exponent)
{
    enum { STEP = 62 };
    Z3_ast result = number(l, INT64_C(1) << exponent % STEP);
    for (; exponent >= STEP; exponent -= STEP)
        result = Z3_simplify(l->z3, times(l, result, number(l, INT64_C(1) << STEP)));
    return result;
}

static Z3_ast is_negative(Lowering *l, Z3_ast x)
{
    return Z3_mk_lt(l->z3, x, number(l, 0));
}

static Lowered integer(Lowering *l, Term x)
{
    Lowered lowered = lower(l, x);
    if (term_width(l->terms, x) > 1)
        return lowered;
    return (Lowered){Z3_mk_ite(l->z3, lowered.ast, number(l, 1), number(l, 0)), .bits = 1};
}

static uint32_t signed_bits(Lowered x)
{
    return x.bits + !x.is_signed;
}

static Lowered reduce_unsigned(Lowering *l, Lowered x, uint32_t width)
{
    if (!x.is_signed && x.bits <= width)
        return x;
    Z3_ast modulus = power(l, width);
    if (x.is_signed && x.bits <= width + 1)
        return (Lowered){Z3_mk_ite(l->z3, is_negative(l, x.ast), plus(l, x.ast, modulus), x.ast),
                         .bits = width};
    return (Lowered){Z3_mk_mod(l->z3, x.ast, modulus), .bits = width};
}

static Lowered as_unsigned(Lowering *l, Term x)
{
    return reduce_unsigned(l, integer(l, x), term_width(l->terms, x));
}

static Lowered as_signed(Lowering *l, Term x)
{
    uint32_t width = term_width(l->terms, x);
    Lowered any = integer(l, x);
    if (signed_bits(any) <= width)
        return any;
    Z3_ast value = as_unsigned(l, x).ast;
    value = Z3_mk_ite(l->z3, Z3_mk_lt(l->z3, value, power(l, width - 1)), value,
                      minus(l, value, power(l, width)));
    return (Lowered){value, .bits = width, .is_signed = true};
}

Z3_ast lower_unsigned_integer(Lowering *l, Term x)
{
    return as_unsigned(l, x).ast;
}

/* A value no larger than the larger of the two, and `extra` bits. */
static Lowered spanning(Z3_ast ast, Lowered x, Lowered y, uint32_t extra)
{
    bool is_signed = x.is_signed || y.is_signed;
    uint32_t bits = is_signed ? MAX(signed_bits(x), signed_bits(y)) : MAX(x.bits, y.bits);
    return (Lowered){ast, .bits = bits + extra, .is_signed = is_signed};
}

static Lowered product(Lowering *l, Lowered x, Lowered y)
{
    return (Lowered){times(l, x.ast, y.ast), .bits = x.bits + y.bits,
                     .is_signed = x.is_signed || y.is_signed};
}

static Lowered constant(Lowering *l, TermNode node)
{
    int64_t value = sign_extend(node.aux, node.width);
    uint64_t magnitude = value < 0 ? ~(uint64_t)value : (uint64_t)value;
    uint32_t bits = (magnitude ? floor_log2(magnitude) + 1 : 0) + (value < 0);
    return (Lowered){number(l, value), .bits = bits, .is_signed = value < 0};
}

static Lowered unknown(Lowering *l, Term x, uint32_t width)
{
    Z3_context z3 = l->z3;
    Z3_sort sort = width == 1 ? Z3_mk_bool_sort(z3) : Z3_mk_int_sort(z3);
    Z3_ast value = Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)x), sort);
    if (width > 1 && l->ranges) {
        Z3_solver_assert(z3, l->ranges, Z3_mk_ge(z3, value, number(l, 0)));
        Z3_solver_assert(z3, l->ranges, Z3_mk_lt(z3, value, power(l, width)));
    }
    return (Lowered){value, .bits = width};
}

static Z3_ast negated_if(Lowering *l, Z3_ast condition, Z3_ast x)
{
    return Z3_mk_ite(l->z3, condition, Z3_mk_unary_minus(l->z3, x), x);
}

static Lowered divide(Lowering *l, TermNode node)
{
    Z3_context z3 = l->z3;
    bool is_signed = node.op == T_SDIV || node.op == T_SREM;
    bool is_quotient = node.op == T_UDIV || node.op == T_SDIV;
    Z3_ast x = (is_signed ? as_signed : as_unsigned)(l, node.operands[0]).ast;
    Z3_ast y = (is_signed ? as_signed : as_unsigned)(l, node.operands[1]).ast;
    Z3_ast x_negative = is_signed ? is_negative(l, x) : Z3_mk_false(z3);
    Z3_ast y_negative = is_signed ? is_negative(l, y) : Z3_mk_false(z3);
    Z3_ast a = negated_if(l, x_negative, x), b = negated_if(l, y_negative, y);
    Z3_ast by_zero = is_quotient ? minus(l, power(l, node.width), number(l, 1)) : a;
    Z3_ast result = Z3_mk_ite(z3, Z3_mk_eq(z3, y, number(l, 0)), by_zero,
                              is_quotient ? Z3_mk_div(z3, a, b) : Z3_mk_mod(z3, a, b));
    result =
        negated_if(l, is_quotient ? Z3_mk_xor(z3, x_negative, y_negative) : x_negative, result);
    return (Lowered){result, .bits = node.width + (is_signed && is_quotient),
                     .is_signed = is_signed};
}

static Lowered shift(Lowering *l, TermNode node)
{
    Z3_context z3 = l->z3;
    Lowered x = (node.op == T_ASHR ? as_signed : as_unsigned)(l, node.operands[0]);
    Z3_ast amount = as_unsigned(l, node.operands[1]).ast, result = NULL;
    for (uint32_t by = node.width + 1; by-- > 0;) {
        Z3_ast shifted =
            node.op == T_SHL ? times(l, x.ast, power(l, by)) : Z3_mk_div(z3, x.ast, power(l, by));
        result =
            result ? Z3_mk_ite(z3, Z3_mk_eq(z3, amount, number(l, by)), shifted, result) : shifted;
    }
    return (Lowered){result, .bits = x.bits + (node.op == T_SHL ? node.width : 0),
                     .is_signed = x.is_signed};
}

static Z3_ast overflows(Lowering *l, TermOp op, Term a, Term b)
{
    Z3_context z3 = l->z3;
    uint32_t width = term_width(l->terms, a);
    if (op == T_UMUL_OVERFLOWS)
        return Z3_mk_ge(z3, times(l, as_unsigned(l, a).ast, as_unsigned(l, b).ast),
                        power(l, width));
    Z3_ast x = as_signed(l, a).ast, y = as_signed(l, b).ast, half = power(l, width - 1);
    Z3_ast exact = (op == T_SADD_OVERFLOWS   ? plus
                    : op == T_SSUB_OVERFLOWS ? minus
                                             : times)(l, x, y);
    Z3_ast sides[] = {Z3_mk_ge(z3, exact, half), Z3_mk_lt(z3, exact, Z3_mk_unary_minus(z3, half))};
    return Z3_mk_or(z3, 2, sides);
}

static Z3_ast equal(Lowering *l, Term a, Term b)
{
    uint32_t width = term_width(l->terms, a);
    if (signed_bits(integer(l, a)) <= width && signed_bits(integer(l, b)) <= width)
        return Z3_mk_eq(l->z3, integer(l, a).ast, integer(l, b).ast);
    return Z3_mk_eq(l->z3, as_unsigned(l, a).ast, as_unsigned(l, b).ast);
}

static Lowered arithmetic(Lowering *l, TermNode node)
{
    Term a = node.operands[0], b = node.operands[1];
    Lowered x = integer(l, a), y = b ? integer(l, b) : x;
    switch (node.op) {
    case T_NOT:
        return (Lowered){minus(l, number(l, -1), x.ast), .bits = signed_bits(x), .is_signed = true};
    case T_ADD: return spanning(plus(l, x.ast, y.ast), x, y, 1);
    case T_MUL: return product(l, x, y);
    case T_SHL:
    case T_LSHR:
    case T_ASHR: return shift(l, node);
    case T_CONCAT: {
        uint32_t seam = term_width(l->terms, b);
        y = as_unsigned(l, b);
        if (!x.bits)
            return y;
        return (Lowered){plus(l, times(l, x.ast, power(l, seam)), y.ast), .bits = x.bits + seam,
                         .is_signed = x.is_signed};
    }
    case T_EXTRACT: {
        uint32_t lowest = (uint32_t)node.aux;
        return (Lowered){lowest ? Z3_mk_div(l->z3, x.ast, power(l, lowest)) : x.ast,
                         .bits = x.bits > lowest ? x.bits - lowest : 1, .is_signed = x.is_signed};
    }
    case T_SEXT: return as_signed(l, a);
    case T_ITE: {
        Lowered z = integer(l, node.operands[2]);
        return spanning(Z3_mk_ite(l->z3, lower(l, a).ast, y.ast, z.ast), y, z, 0);
    }
    default: return divide(l, node);
    }
}

static Z3_ast truth(Lowering *l, TermNode node)
{
    Z3_context z3 = l->z3;
    Term a = node.operands[0], b = node.operands[1];
    Z3_ast parts[MAX_TERM_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++)
        parts[i] = lower(l, node.operands[i]).ast;
    switch (node.op) {
    case T_CONST: return node.aux ? Z3_mk_true(z3) : Z3_mk_false(z3);
    case T_NOT: return Z3_mk_not(z3, parts[0]);
    case T_AND: return Z3_mk_and(z3, 2, parts);
    case T_OR: return Z3_mk_or(z3, 2, parts);
    case T_XOR: return Z3_mk_xor(z3, parts[0], parts[1]);
    case T_ITE: return Z3_mk_ite(z3, parts[0], parts[1], parts[2]);
    case T_EQ: return equal(l, a, b);
    case T_ULT: return Z3_mk_lt(z3, as_unsigned(l, a).ast, as_unsigned(l, b).ast);
    case T_SLT: return Z3_mk_lt(z3, as_signed(l, a).ast, as_signed(l, b).ast);
    case T_SADD_OVERFLOWS:
    case T_SSUB_OVERFLOWS:
    case T_UMUL_OVERFLOWS:
    case T_SMUL_OVERFLOWS: return overflows(l, node.op, a, b);
    default:
        if (node.op == T_EXTRACT && node.aux + 1 == term_width(l->terms, a))
            return is_negative(l, as_signed(l, a).ast);
        return Z3_mk_eq(z3, reduce_unsigned(l, arithmetic(l, node), 1).ast, number(l, 1));
    }
}

Lowered lower_to_integer(Lowering *l, Term x)
{
    TermNode node = term_node(l->terms, x);
    if (lower_is_opaque(l->terms, ENCODING_INTEGERS, x))
        return unknown(l, x, node.width);
    if (node.width == 1)
        return (Lowered){truth(l, node)};
    return node.op == T_CONST ? constant(l, node) : arithmetic(l, node);
}
