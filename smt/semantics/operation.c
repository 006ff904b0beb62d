/* Operations on integers, and what is common to all. operation_float.c has the rest. */
#include "smt/semantics/operation.h"

#include "optimizer/support/bits.h"
#include "smt/semantics/operation_float.h"

Term operation_flag(const Operation *operation, Flags flag)
{
    Term symbolic = operation->flag_terms[floor_log2(flag)];
    return operation->flags & flag ? TERM_TRUE : symbolic ? symbolic : TERM_FALSE;
}

Term chooser_choose(Chooser *chooser, Term subject, uint32_t width)
{
    if (chooser->choose)
        return chooser->choose(chooser, subject, width);
    VEC_PUSH(&chooser->variables, term_variable(chooser->terms, width));
    return VEC_LAST(&chooser->variables);
}

void encoding_poison_if(Encoder *e, Flags flag, Term condition)
{
    Term applies = flag ? term_and(e->t, operation_flag(e->operation, flag), condition) : condition;
    e->meaning.result.poison = term_or(e->t, e->meaning.result.poison, applies);
}

static bool may_have(const Encoder *e, Flags flag)
{
    return operation_flag(e->operation, flag) != TERM_FALSE;
}

static Term signed_limit(Terms *t, Term is_negative, uint32_t width)
{
    Term least = term_signed_min(t, width);
    return term_ite(t, is_negative, least, term_not(t, least));
}

static Term wraps(Terms *t, Op op, bool is_signed, Term x, Term y)
{
    if (op == OP_MUL)
        return term_binary(t, is_signed ? T_SMUL_OVERFLOWS : T_UMUL_OVERFLOWS, x, y);
    if (is_signed)
        return term_binary(t, op == OP_ADD ? T_SADD_OVERFLOWS : T_SSUB_OVERFLOWS, x, y);
    return op == OP_ADD ? term_ult(t, term_not(t, MAX(x, y)), MIN(x, y)) : term_ult(t, x, y);
}

static Term wrapping(Terms *t, Op op, Term x, Term y)
{
    return (op == OP_ADD ? term_add : op == OP_SUB ? term_sub : term_mul)(t, x, y);
}

static Term arithmetic(Encoder *e, Op op, Term x, Term y)
{
    if (may_have(e, FLAG_NSW))
        encoding_poison_if(e, FLAG_NSW, wraps(e->t, op, true, x, y));
    if (may_have(e, FLAG_NUW))
        encoding_poison_if(e, FLAG_NUW, wraps(e->t, op, false, x, y));
    return wrapping(e->t, op, x, y);
}

static Term with_overflow(Encoder *e, Op op, bool is_signed, Term x, Term y)
{
    e->meaning.second = (TermScalar){wraps(e->t, op, is_signed, x, y), e->meaning.result.poison};
    return wrapping(e->t, op, x, y);
}

static Term saturating(Terms *t, Op op, bool is_signed, Term x, Term y)
{
    uint32_t width = term_width(t, x);
    Term limit = is_signed ? signed_limit(t, term_sign(t, x), width)
                           : term_int(t, width, op == OP_ADD ? -1 : 0);
    return term_ite(t, wraps(t, op, is_signed, x, y), limit, wrapping(t, op, x, y));
}

static Term flagged_shift(Encoder *e, TermOp op, Term x, Term amount);

static Term divide(Encoder *e, TermOp op, Term x, Term y)
{
    Terms *t = e->t;
    const TermScalar *operands = e->operation->operands;
    bool is_signed = op == T_SDIV || op == T_SREM;
    Term undefined = term_or(t, operands[1].poison, term_is(t, y, 0));
    if (is_signed) {
        Term may_be_least =
            term_or(t, operands[0].poison, term_eq(t, x, term_signed_min(t, term_width(t, x))));
        undefined = term_or(t, undefined, term_and(t, may_be_least, term_is(t, y, -1)));
    }
    e->meaning.undefined = undefined;
    TermNode divisor = term_node(t, y);
    /* Where it differs from the shift that optimizers make of it, it is poison. */
    if (op == T_SDIV && operation_flag(e->operation, FLAG_EXACT) == TERM_TRUE &&
        divisor.op == T_CONST && is_power_of_two(divisor.aux) &&
        floor_log2(divisor.aux) + 1 < divisor.width)
        return flagged_shift(e, T_ASHR, x, term_const(t, divisor.width, floor_log2(divisor.aux)));
    if (may_have(e, FLAG_EXACT))
        encoding_poison_if(
            e, FLAG_EXACT,
            term_not(t, term_is(t, term_binary(t, is_signed ? T_SREM : T_UREM, x, y), 0)));
    return term_binary(t, op, x, y);
}

static Term shift(Encoder *e, TermOp op, Term x, Term amount)
{
    uint32_t width = term_width(e->t, x);
    encoding_poison_if(e, 0, term_ule(e->t, term_const(e->t, width, width), amount));
    return term_binary(e->t, op, x, amount);
}

/* Shifting back does not give `x`. */
static Term loses_bits(Terms *t, TermOp back, Term shifted, Term x, Term amount)
{
    return term_ne(t, term_binary(t, back, shifted, amount), x);
}

static Term flagged_shift(Encoder *e, TermOp op, Term x, Term amount)
{
    const struct {
        Flags flag;
        TermOp back;
    } promises[] = {{FLAG_NSW, T_ASHR}, {FLAG_NUW, T_LSHR}, {FLAG_EXACT, T_SHL}};
    Term result = shift(e, op, x, amount);
    for (size_t i = 0; i < COUNT_OF(promises); i++)
        if (may_have(e, promises[i].flag))
            encoding_poison_if(e, promises[i].flag,
                               loses_bits(e->t, promises[i].back, result, x, amount));
    return result;
}

static Term saturating_shift(Encoder *e, bool is_signed, Term x, Term amount)
{
    Terms *t = e->t;
    uint32_t width = term_width(t, x);
    Term result = shift(e, T_SHL, x, amount);
    Term limit = is_signed ? signed_limit(t, term_sign(t, x), width) : term_int(t, width, -1);
    return term_ite(t, loses_bits(t, is_signed ? T_ASHR : T_LSHR, result, x, amount), limit,
                    result);
}

static Term funnel_shift(Terms *t, bool left, Term high, Term low, Term amount)
{
    uint32_t width = term_width(t, high);
    if (width == 1)
        return left ? high : low;
    Term full = term_const(t, width, width);
    Term by = term_binary(t, T_UREM, amount, full), rest = term_sub(t, full, by);
    return term_or(t, term_binary(t, T_SHL, high, left ? by : rest),
                   term_binary(t, T_LSHR, low, left ? rest : by));
}

static Term count_zeros(Encoder *e, bool leading, Term x)
{
    Terms *t = e->t;
    uint32_t width = term_width(t, x), count_width = floor_log2(width) + 1;
    encoding_poison_if(e, FLAG_EDGE_POISON, term_is(t, x, 0));
    Term count = term_const(t, count_width, width);
    for (uint32_t i = width; i-- > 0;)
        count = term_ite(t, term_extract(t, x, leading ? width - 1 - i : i, 1),
                         term_const(t, count_width, i), count);
    return term_zext(t, count, width);
}

static Term count_ones(Terms *t, Term x, uint32_t lowest, uint32_t width)
{
    if (width == 1)
        return term_extract(t, x, lowest, 1);
    uint32_t half = width / 2, count_width = floor_log2(width) + 1;
    return term_add(t, term_zext(t, count_ones(t, x, lowest, half), count_width),
                    term_zext(t, count_ones(t, x, lowest + half, width - half), count_width));
}

static Term reverse(Terms *t, Term x, uint32_t unit)
{
    uint32_t width = term_width(t, x);
    Term result = term_extract(t, x, width - unit, unit);
    for (uint32_t at = width - unit; at > 0; at -= unit)
        result = term_concat(t, term_extract(t, x, at - unit, unit), result);
    return result;
}

static Term three_way(Terms *t, TermOp less, Term x, Term y, uint32_t width)
{
    return term_ite(t, term_binary(t, less, x, y), term_int(t, width, -1),
                    term_zext(t, term_binary(t, less, y, x), width));
}

/* Written in one order for both orders of the operands. */
static Term extreme(Terms *t, TermOp less, bool least, Term x, Term y)
{
    Term a = MIN(x, y), b = MAX(x, y);
    return term_ite(t, term_binary(t, less, a, b), least ? a : b, least ? b : a);
}

Term encode_predicate(Terms *t, Predicate predicate, Term x, Term y)
{
    switch (predicate) {
    case PRED_EQ: return term_eq(t, x, y);
    case PRED_NE: return term_ne(t, x, y);
    case PRED_UGT: return term_ult(t, y, x);
    case PRED_UGE: return term_ule(t, y, x);
    case PRED_ULT: return term_ult(t, x, y);
    case PRED_ULE: return term_ule(t, x, y);
    case PRED_SGT: return term_slt(t, y, x);
    case PRED_SGE: return term_sle(t, y, x);
    case PRED_SLT: return term_slt(t, x, y);
    case PRED_SLE: return term_sle(t, x, y);
    default: return encode_float_predicate(t, predicate, x, y);
    }
}

static Term truncated(Encoder *e, Term x, uint32_t width)
{
    Terms *t = e->t;
    Term result = term_extract(t, x, 0, width);
    if (may_have(e, FLAG_NUW))
        encoding_poison_if(e, FLAG_NUW, term_ne(t, term_zext(t, result, term_width(t, x)), x));
    if (may_have(e, FLAG_NSW))
        encoding_poison_if(e, FLAG_NSW, term_ne(t, term_sext(t, result, term_width(t, x)), x));
    return result;
}

static Term selected(Encoder *e)
{
    const TermScalar *operands = e->operation->operands;
    Term condition = operands[0].bits;
    e->meaning.result.poison =
        term_or(e->t, operands[0].poison,
                term_ite(e->t, condition, operands[1].poison, operands[2].poison));
    return term_ite(e->t, condition, operands[1].bits, operands[2].bits);
}

static Term frozen(Encoder *e, TermScalar x)
{
    e->meaning.result.poison = TERM_FALSE;
    if (x.poison == TERM_FALSE)
        return x.bits;
    return term_ite(e->t, x.poison, chooser_choose(e->chooser, x.bits, term_width(e->t, x.bits)),
                    x.bits);
}

static Term result_bits(Encoder *e)
{
    Terms *t = e->t;
    const Operation *operation = e->operation;
    Term x = operation->operands[0].bits, y = operation->operands[1].bits;
    uint32_t width = scalar_bits(operation->result_type);
    Op op = operation->op;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return arithmetic(e, op, x, y);
    case OP_UDIV: return divide(e, T_UDIV, x, y);
    case OP_SDIV: return divide(e, T_SDIV, x, y);
    case OP_UREM: return divide(e, T_UREM, x, y);
    case OP_SREM: return divide(e, T_SREM, x, y);
    case OP_SHL: return flagged_shift(e, T_SHL, x, y);
    case OP_LSHR: return flagged_shift(e, T_LSHR, x, y);
    case OP_ASHR: return flagged_shift(e, T_ASHR, x, y);
    case OP_AND: return term_and(t, x, y);
    case OP_OR:
        if (may_have(e, FLAG_DISJOINT))
            encoding_poison_if(e, FLAG_DISJOINT, term_not(t, term_is(t, term_and(t, x, y), 0)));
        return term_or(t, x, y);
    case OP_XOR: return term_xor(t, x, y);
    case OP_SMIN:
    case OP_SMAX: return extreme(t, T_SLT, op == OP_SMIN, x, y);
    case OP_UMIN:
    case OP_UMAX: return extreme(t, T_ULT, op == OP_UMIN, x, y);
    case OP_SADD_SAT:
    case OP_UADD_SAT: return saturating(t, OP_ADD, op == OP_SADD_SAT, x, y);
    case OP_SSUB_SAT:
    case OP_USUB_SAT: return saturating(t, OP_SUB, op == OP_SSUB_SAT, x, y);
    case OP_SSHL_SAT:
    case OP_USHL_SAT: return saturating_shift(e, op == OP_SSHL_SAT, x, y);
    case OP_ABS:
        encoding_poison_if(e, FLAG_EDGE_POISON, term_eq(t, x, term_signed_min(t, width)));
        return term_ite(t, term_sign(t, x), term_neg(t, x), x);
    case OP_CTLZ:
    case OP_CTTZ: return count_zeros(e, op == OP_CTLZ, x);
    case OP_CTPOP: return term_zext(t, count_ones(t, x, 0, width), width);
    case OP_BSWAP: return reverse(t, x, 8);
    case OP_BITREVERSE: return reverse(t, x, 1);
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(t, op == OP_FSHL, x, y, operation->operands[2].bits);
    case OP_SCMP: return three_way(t, T_SLT, x, y, width);
    case OP_UCMP: return three_way(t, T_ULT, x, y, width);
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW: return with_overflow(e, OP_ADD, op == OP_SADD_OVERFLOW, x, y);
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW: return with_overflow(e, OP_SUB, op == OP_SSUB_OVERFLOW, x, y);
    case OP_SMUL_OVERFLOW:
    case OP_UMUL_OVERFLOW: return with_overflow(e, OP_MUL, op == OP_SMUL_OVERFLOW, x, y);
    case OP_ICMP:
        if (may_have(e, FLAG_SAMESIGN))
            encoding_poison_if(e, FLAG_SAMESIGN, term_xor(t, term_sign(t, x), term_sign(t, y)));
        return encode_predicate(t, operation->predicate, x, y);
    case OP_SELECT: return encode_passed_float(e, selected(e));
    case OP_PHI: return encode_passed_float(e, x);
    case OP_FREEZE: return frozen(e, operation->operands[0]);
    case OP_TRUNC: return truncated(e, x, width);
    case OP_ZEXT: encoding_poison_if(e, FLAG_NNEG, term_sign(t, x)); return term_zext(t, x, width);
    case OP_SEXT: return term_sext(t, x, width);
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_BITCAST:
    case OP_THREAD_LOCAL: return term_zext(t, x, width);
    case OP_EXPECT: e->meaning.result.poison = operation->operands[0].poison; return x;
    default: return encode_float_operation(e);
    }
}

Meaning encode_operation(Chooser *chooser, const Operation *operation)
{
    Encoder e = {chooser->terms, chooser, operation};
    e.meaning.undefined = e.meaning.result.poison = TERM_FALSE;
    for (uint32_t i = 0; i < COUNT_OF(operation->operands) && operation->operands[i].bits; i++)
        encoding_poison_if(&e, 0, operation->operands[i].poison);
    Term bits = result_bits(&e);
    e.meaning.result.bits = bits;
    if (e.meaning.second.bits)
        e.meaning.second.poison = e.meaning.result.poison;
    return e.meaning;
}

Term encode_refines(Terms *t, TermScalar source, TermScalar target)
{
    Term same = term_and(t, term_not(t, target.poison), term_eq(t, source.bits, target.bits));
    return term_or(t, source.poison, same);
}
