#include "smt/solving/lemmas.h"

#include "smt/solving/lower.h"
#include "smt/terms/floats.h"

static bool is_unordered(TermOp op)
{
    return op == T_MUL || op == T_FADD || op == T_FMUL || op == T_UMUL_OVERFLOWS ||
           op == T_SMUL_OVERFLOWS;
}

static bool takes_floats(TermOp op)
{
    return term_op_is_float(op) && op < T_FROM_SIGNED;
}

uint64_t congruence_hash(const Terms *t, Term x, const Bits *operands)
{
    TermNode node = term_node(t, x);
    Bits plain[MAX_TERM_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++) {
        uint32_t width = term_width(t, node.operands[i]);
        bool is_nan = takes_floats(node.op) &&
                      (operands[i] & (((Bits)1 << (width - 1)) - 1)) > float_infinity_bits(width);
        plain[i] = is_nan ? float_quiet_nan_bits(width) : operands[i];
    }
    if (is_unordered(node.op) && plain[0] > plain[1])
        return application_hash(t, x, (Bits[MAX_TERM_OPERANDS]){plain[1], plain[0]});
    return application_hash(t, x, plain);
}

static Term same_argument(Terms *t, TermOp op, Term x, Term y)
{
    Term same = term_eq(t, x, y);
    if (!takes_floats(op))
        return same;
    return term_or(t, same, term_and(t, float_is_nan(t, x), float_is_nan(t, y)));
}

Term lemma_of_congruence(Terms *t, Term x, Term y)
{
    TermNode a = term_node(t, x), b = term_node(t, y);
    Term same =
        term_truth(a.op == b.op && a.aux == b.aux && a.width == b.width && a.count == b.count);
    for (uint32_t i = 0; i < a.count && same != TERM_FALSE; i++) {
        if (term_width(t, a.operands[i]) != term_width(t, b.operands[i]))
            return TERM_TRUE;
        same = term_and(t, same, same_argument(t, a.op, a.operands[i], b.operands[i]));
    }
    if (is_unordered(a.op) && a.op == b.op &&
        term_width(t, a.operands[0]) == term_width(t, b.operands[0]))
        same = term_or(t, same,
                       term_and(t, same_argument(t, a.op, a.operands[0], b.operands[1]),
                                same_argument(t, a.op, a.operands[1], b.operands[0])));
    return same == TERM_FALSE ? TERM_TRUE : term_implies(t, same, term_eq(t, x, y));
}

static Term magnitude(Terms *t, Term x, bool is_signed)
{
    return is_signed ? term_ite(t, term_sign(t, x), term_neg(t, x), x) : x;
}

Term lemma_of_remainder(Terms *t, Term x)
{
    TermNode node = term_node(t, x);
    if (node.op != T_UREM && node.op != T_SREM)
        return TERM_TRUE;
    Term divisor = node.operands[1], size = x;
    if (node.op == T_SREM)
        size = term_ite(t, term_sign(t, node.operands[0]), term_neg(t, x), x);
    return term_or(t, term_is(t, divisor, 0),
                   term_ult(t, size, magnitude(t, divisor, node.op == T_SREM)));
}
