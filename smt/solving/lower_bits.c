/* Terms as Z3's bit-vectors and floats. */
#include "smt/solving/lower.h"
#include "smt/terms/floats.h"
#include "smt/terms/simplify.h"

Z3_solver z3_solver_from_tactic(Z3_context z3, const char *name)
{
    Z3_tactic tactic = Z3_mk_tactic(z3, name);
    Z3_tactic_inc_ref(z3, tactic);
    Z3_solver solver = Z3_mk_solver_from_tactic(z3, tactic);
    Z3_tactic_dec_ref(z3, tactic);
    return solver;
}

static bool is_hidden(const Lowering *l, Term x)
{
    return l->hidden && idmap_get(l->hidden, x);
}

static void lower_one(void *user, Term x)
{
    Lowering *l = user;
    VEC_PUSH(&l->items,
             l->encoding == ENCODING_INTEGERS ? lower_to_integer(l, x) : lower_to_bits(l, x));
    idmap_put(&l->index, x, l->items.count);
}

static bool is_lowered(void *user, Term x)
{
    Lowering *l = user;
    if (is_hidden(l, x) && !idmap_get(&l->index, x))
        lower_one(l, x);
    return idmap_get(&l->index, x);
}

Lowered lower(Lowering *l, Term x)
{
    terms_visit(l->terms, x, is_lowered, lower_one, l);
    return l->items.items[idmap_get(&l->index, x) - 1];
}

Z3_ast lower_quantified(Lowering *l, Term x, const Query *query)
{
    VEC(Z3_app) bound = {0};
    for (uint32_t i = 0; i < query->universal_count; i++)
        VEC_PUSH(&bound, Z3_to_app(l->z3, lower(l, query->universal[i]).ast));
    Z3_ast body = lower(l, x).ast;
    if (bound.count)
        body = Z3_mk_forall_const(l->z3, 0, bound.count, bound.items, 0, NULL, body);
    VEC_FREE(&bound);
    return body;
}

static bool is_expensive(const Terms *t, TermNode node)
{
    enum { CHEAP_WIDTH = 4 };
    if (term_op_is_float(node.op))
        return true;
    bool is_product = node.op == T_UMUL_OVERFLOWS || node.op == T_SMUL_OVERFLOWS;
    if (!is_product && (node.op < T_MUL || node.op > T_SREM))
        return false;
    TermNode second = term_node(t, node.operands[1]);
    if (node.op == T_MUL && second.op == T_CONST && factor_is_cheap(second.aux, node.width))
        return false;
    return second.width > CHEAP_WIDTH;
}

bool lower_is_opaque(const Terms *t, Encoding encoding, Term x)
{
    TermNode node = term_node(t, x);
    /* Z3's float remainder is too large to use. */
    if (node.op == T_VARIABLE || node.op == T_APPLY || node.op == T_FREM)
        return true;
    if (encoding == ENCODING_WHOLE_CIRCUIT)
        return term_op_is_float(node.op) ||
               (is_expensive(t, node) && term_width(t, node.operands[0]) > 64 && node.op != T_MUL);
    if (encoding == ENCODING_CIRCUIT && node.op != T_MUL)
        return term_op_is_float(node.op) || (node.op >= T_UDIV && node.op <= T_SREM) ||
               node.op == T_UMUL_OVERFLOWS || node.op == T_SMUL_OVERFLOWS;
    if (encoding == ENCODING_INTEGERS)
        return term_op_is_float(node.op) || node.op == T_WITH_NAN ||
               (node.op >= T_AND && node.op <= T_XOR && node.width > 1);
    return encoding != ENCODING_BITS && is_expensive(t, node);
}

static Z3_ast number(Lowering *l, uint32_t width, Bits bits)
{
    if (bits >> 64)
        return Z3_mk_concat(l->z3, number(l, width - 64, bits >> 64),
                            number(l, 64, (uint64_t)bits));
    return Z3_mk_unsigned_int64(l->z3, (uint64_t)bits, Z3_mk_bv_sort(l->z3, width));
}

static Z3_ast vector(Lowering *l, Term x)
{
    Z3_ast ast = lower(l, x).ast;
    if (term_width(l->terms, x) > 1)
        return ast;
    return Z3_mk_ite(l->z3, ast, number(l, 1, 1), number(l, 1, 0));
}

static Z3_sort float_sort(Lowering *l, uint32_t width)
{
    return Z3_mk_fpa_sort(l->z3, float_exponent_bits(width), float_fraction_bits(width) + 1);
}

static Z3_ast unpacked(Lowering *l, Term x)
{
    Lowered lowered = lower(l, x);
    if (lowered.unpacked)
        return lowered.unpacked;
    return Z3_mk_fpa_to_fp_bv(l->z3, lowered.ast, float_sort(l, term_width(l->terms, x)));
}

static Z3_ast rounding_mode(Z3_context z3, Rounding rounding)
{
    switch (rounding) {
    case ROUND_EVEN: return Z3_mk_fpa_rne(z3);
    case ROUND_AWAY: return Z3_mk_fpa_rna(z3);
    case ROUND_UP: return Z3_mk_fpa_rtp(z3);
    case ROUND_DOWN: return Z3_mk_fpa_rtn(z3);
    default: return Z3_mk_fpa_rtz(z3);
    }
}

static Z3_ast float_operation(Lowering *l, TermNode node)
{
    Z3_context z3 = l->z3;
    Z3_ast mode = rounding_mode(z3, node.op == T_FROUND ? (Rounding)node.aux : ROUND_EVEN);
    Z3_sort sort = float_sort(l, node.width);
    Term source = node.operands[0];
    /* Z3 4.8.12 converts very narrow integers wrongly. */
    enum { SPARE_BITS = 4 };
    if (node.op == T_FROM_SIGNED)
        return Z3_mk_fpa_to_fp_signed(z3, mode, Z3_mk_sign_ext(z3, SPARE_BITS, vector(l, source)),
                                      sort);
    if (node.op == T_FROM_UNSIGNED)
        return Z3_mk_fpa_to_fp_unsigned(z3, mode, Z3_mk_zero_ext(z3, SPARE_BITS, vector(l, source)),
                                        sort);
    Z3_ast x[MAX_TERM_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++)
        x[i] = unpacked(l, node.operands[i]);
    switch (node.op) {
    case T_FADD: return Z3_mk_fpa_add(z3, mode, x[0], x[1]);
    case T_FMUL: return Z3_mk_fpa_mul(z3, mode, x[0], x[1]);
    case T_FDIV: return Z3_mk_fpa_div(z3, mode, x[0], x[1]);
    case T_FMA: return Z3_mk_fpa_fma(z3, mode, x[0], x[1], x[2]);
    case T_FSQRT: return Z3_mk_fpa_sqrt(z3, mode, x[0]);
    case T_FROUND: return Z3_mk_fpa_round_to_integral(z3, mode, x[0]);
    default: return Z3_mk_fpa_to_fp_float(z3, mode, x[0], sort);
    }
}

static Lowered packed(Lowering *l, Z3_ast value, uint32_t width)
{
    Z3_ast bits = Z3_mk_ite(l->z3, Z3_mk_fpa_is_nan(l->z3, value),
                            number(l, width, float_quiet_nan_bits(width)),
                            Z3_mk_fpa_to_ieee_bv(l->z3, value));
    return (Lowered){.ast = bits, .unpacked = value};
}

/* Widens and compares, because Z3 4.8.12's own signed test is wrong on constants. */
static Z3_ast overflows(Lowering *l, TermOp op, Z3_ast x, Z3_ast y, uint32_t width)
{
    Z3_context z3 = l->z3;
    if (op == T_UMUL_OVERFLOWS)
        return Z3_mk_not(z3, Z3_mk_bvmul_no_overflow(z3, x, y, false));
    if (op == T_SMUL_OVERFLOWS) {
        Z3_ast wide = Z3_mk_bvmul(z3, Z3_mk_sign_ext(z3, width, x), Z3_mk_sign_ext(z3, width, y));
        Z3_ast narrow = Z3_mk_extract(z3, width - 1, 0, wide);
        return Z3_mk_not(z3, Z3_mk_eq(z3, wide, Z3_mk_sign_ext(z3, width, narrow)));
    }
    bool adds = op == T_SADD_OVERFLOWS;
    Z3_ast result = adds ? Z3_mk_bvadd(z3, x, y) : Z3_mk_bvsub(z3, x, y);
    Z3_ast signs =
        Z3_mk_bvand(z3, Z3_mk_bvxor(z3, x, result), Z3_mk_bvxor(z3, y, adds ? result : x));
    return Z3_mk_eq(z3, Z3_mk_extract(z3, width - 1, width - 1, signs), number(l, 1, 1));
}

static Z3_ast vector_operation(Lowering *l, TermNode node)
{
    Z3_context z3 = l->z3;
    uint32_t from = term_width(l->terms, node.operands[0]);
    Z3_ast x = vector(l, node.operands[0]);
    Z3_ast y = node.count > 1 ? vector(l, node.operands[1]) : NULL;
    switch (node.op) {
    case T_NOT: return Z3_mk_bvnot(z3, x);
    case T_AND: return Z3_mk_bvand(z3, x, y);
    case T_OR: return Z3_mk_bvor(z3, x, y);
    case T_XOR: return Z3_mk_bvxor(z3, x, y);
    case T_ADD: return Z3_mk_bvadd(z3, x, y);
    case T_MUL: return Z3_mk_bvmul(z3, x, y);
    case T_UDIV: return Z3_mk_bvudiv(z3, x, y);
    case T_SDIV: return Z3_mk_bvsdiv(z3, x, y);
    case T_UREM: return Z3_mk_bvurem(z3, x, y);
    case T_SREM: return Z3_mk_bvsrem(z3, x, y);
    case T_SHL: return Z3_mk_bvshl(z3, x, y);
    case T_LSHR: return Z3_mk_bvlshr(z3, x, y);
    case T_ASHR: return Z3_mk_bvashr(z3, x, y);
    case T_CONCAT: return Z3_mk_concat(z3, x, y);
    case T_EXTRACT:
        return Z3_mk_extract(z3, (uint32_t)node.aux + node.width - 1, (uint32_t)node.aux, x);
    case T_SEXT: return Z3_mk_sign_ext(z3, node.width - from, x);
    case T_EQ: return Z3_mk_eq(z3, x, y);
    case T_ULT: return Z3_mk_bvult(z3, x, y);
    case T_SLT: return Z3_mk_bvslt(z3, x, y);
    case T_WITH_NAN: {
        Z3_ast magnitude = Z3_mk_extract(z3, from - 2, 0, x);
        return Z3_mk_ite(
            z3, Z3_mk_bvugt(z3, magnitude, number(l, from - 1, float_infinity_bits(from))), y, x);
    }
    default: return overflows(l, node.op, x, y, from);
    }
}

Lowered lower_to_bits(Lowering *l, Term x)
{
    Z3_context z3 = l->z3;
    TermNode node = term_node(l->terms, x);
    bool is_truth = node.width == 1;
    if (is_hidden(l, x) || lower_is_opaque(l->terms, l->encoding, x)) {
        Z3_sort sort = is_truth ? Z3_mk_bool_sort(z3) : Z3_mk_bv_sort(z3, node.width);
        return (Lowered){Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)x), sort)};
    }
    if (node.op == T_CONST)
        return (Lowered){!is_truth  ? number(l, node.width, node.aux)
                         : node.aux ? Z3_mk_true(z3)
                                    : Z3_mk_false(z3)};
    if (term_op_is_float(node.op))
        return packed(l, float_operation(l, node), node.width);

    Z3_ast parts[MAX_TERM_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++)
        parts[i] = lower(l, node.operands[i]).ast;
    if (node.op == T_ITE)
        return (Lowered){Z3_mk_ite(z3, parts[0], parts[1], parts[2])};
    if (is_truth && node.op == T_NOT)
        return (Lowered){Z3_mk_not(z3, parts[0])};
    if (is_truth && node.op == T_AND)
        return (Lowered){Z3_mk_and(z3, 2, parts)};
    if (is_truth && node.op == T_OR)
        return (Lowered){Z3_mk_or(z3, 2, parts)};
    if (is_truth && node.op == T_XOR)
        return (Lowered){Z3_mk_xor(z3, parts[0], parts[1])};
    Z3_ast result = vector_operation(l, node);
    if (is_truth && node.op < T_EQ)
        result = Z3_mk_eq(z3, result, number(l, 1, 1));
    return (Lowered){result};
}
