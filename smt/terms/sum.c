/* Sums in one canonical form: atoms in ascending order, each with its factor, then the constant.
 * Addresses and counters computed by different routes then become the same term, and the distance
 * between two of them is often a constant. */
#include "optimizer/support/bits.h"
#include "smt/terms/simplify.h"

#include <string.h>

static bool add_atom(Sum *sum, Term atom, uint64_t factor)
{
    uint32_t at = 0;
    while (at < sum->count && sum->addends[at].atom < atom)
        at++;
    if (at == sum->count || sum->addends[at].atom != atom) {
        if (sum->count == MAX_ADDENDS)
            return false;
        memmove(&sum->addends[at + 1], &sum->addends[at],
                (sum->count++ - at) * sizeof sum->addends[0]);
        sum->addends[at].atom = atom;
        sum->addends[at].factor = 0;
    }
    sum->addends[at].factor = (sum->addends[at].factor + factor) & low_mask(sum->width);
    if (!sum->addends[at].factor)
        memmove(&sum->addends[at], &sum->addends[at + 1],
                (--sum->count - at) * sizeof sum->addends[0]);
    return true;
}

static uint64_t magnitude(uint64_t bits, uint32_t width)
{
    return sign_extend(bits, width) < 0 ? (0 - bits) & low_mask(width) : bits;
}

bool factor_is_cheap(uint64_t factor, uint32_t width)
{
    return __builtin_popcountll(magnitude(factor, width)) <= 4;
}

/* Multiplying out copies the product, which is worth it only when each copy is cheap. */
static bool distributes(const Terms *t, Term x, uint64_t factor)
{
    TermNode node = term_node(t, x);
    return node.op != T_ADD || term_is_const(t, node.operands[1]) ||
           factor_is_cheap(factor, node.width);
}

static bool gather(const Terms *t, Sum *sum, Term x, uint64_t factor, uint32_t *steps)
{
    if (++*steps > 4 * MAX_ADDENDS)
        return false;
    TermNode node = term_node(t, x);
    if (node.op == T_CONST) {
        sum->constant = (sum->constant + factor * node.aux) & low_mask(sum->width);
        return true;
    }
    if (node.op == T_NOT) {
        sum->constant = (sum->constant - factor) & low_mask(sum->width);
        return gather(t, sum, node.operands[0], 0 - factor, steps);
    }
    if (node.op == T_ADD && distributes(t, x, factor))
        return gather(t, sum, node.operands[0], factor, steps) &&
               gather(t, sum, node.operands[1], factor, steps);
    if (node.op == T_MUL && term_is_const(t, node.operands[1]))
        return gather(t, sum, node.operands[0], factor * term_node(t, node.operands[1]).aux, steps);
    return add_atom(sum, x, factor);
}

bool sum_add(const Terms *t, Sum *sum, Term x, uint64_t factor)
{
    uint32_t steps = 0;
    return gather(t, sum, x, factor, &steps);
}

Term sum_term(Terms *t, const Sum *sum)
{
    uint32_t width = sum->width;
    if (sum->count == 1 && sum->constant == low_mask(width) &&
        sum->addends[0].factor == low_mask(width))
        return term_not(t, sum->addends[0].atom);
    Term total = NO_TERM;
    for (uint32_t i = 0; i < sum->count; i++) {
        Term part = sum->addends[i].atom;
        if (sum->addends[i].factor != 1)
            part = term_intern(t, T_MUL, width, 0, part,
                               term_const(t, width, sum->addends[i].factor), NO_TERM);
        total = total ? term_intern(t, T_ADD, width, 0, total, part, NO_TERM) : part;
    }
    Term constant = term_const(t, width, sum->constant);
    if (!total)
        return constant;
    return sum->constant ? term_intern(t, T_ADD, width, 0, total, constant, NO_TERM) : total;
}

Term simplify_add(Terms *t, TermNode node)
{
    if (node.width == 1)
        return term_xor(t, node.operands[0], node.operands[1]);
    Sum sum = {.width = node.width};
    if (node.width > 64 || !sum_add(t, &sum, node.operands[0], 1) ||
        !sum_add(t, &sum, node.operands[1], 1))
        return NO_TERM;
    return sum_term(t, &sum);
}

/* x * y, with a constant factor or addend of x moved outside. */
static Term multiply_out(Terms *t, Term x, Term y)
{
    TermNode node = term_node(t, x);
    if ((node.op != T_ADD && node.op != T_MUL) || !term_is_const(t, node.operands[1]))
        return NO_TERM;
    Term product = term_mul(t, node.operands[0], y);
    if (node.op == T_MUL)
        return term_mul(t, product, node.operands[1]);
    return term_add(t, product, term_mul(t, y, node.operands[1]));
}

/* x / y * y is x less its remainder, also if y is zero. */
static Term undo_division(Terms *t, Term quotient, Term y)
{
    TermNode node = term_node(t, quotient);
    if ((node.op != T_UDIV && node.op != T_SDIV) || node.operands[1] != y)
        return NO_TERM;
    return term_sub(t, node.operands[0],
                    term_binary(t, node.op == T_UDIV ? T_UREM : T_SREM, node.operands[0], y));
}

Term simplify_mul(Terms *t, TermNode node)
{
    Term x = node.operands[0], y = node.operands[1];
    if (node.width == 1)
        return term_and(t, x, y);
    if (term_is_const(t, y)) {
        Sum sum = {.width = node.width};
        return sum_add(t, &sum, x, term_node(t, y).aux) ? sum_term(t, &sum) : NO_TERM;
    }
    Term result = undo_division(t, x, y);
    result = result ? result : undo_division(t, y, x);
    result = result ? result : multiply_out(t, x, y);
    return result ? result : multiply_out(t, y, x);
}

/* Whether the sum is too small to wrap, and its factors have a divisor that its constant lacks. So
 * it is with two fields in an array of structures. */
static bool misses_zero(const Terms *t, const Sum *sum)
{
    enum { SPARE_BITS = 8 }; /* for adding up MAX_ADDENDS and the constant */
    uint64_t divisor = 0, constant = magnitude(sum->constant, sum->width);
    for (uint32_t i = 0; i < sum->count; i++) {
        TermNode atom = term_node(t, sum->addends[i].atom), first = term_node(t, atom.operands[0]);
        uint64_t factor = magnitude(sum->addends[i].factor, sum->width);
        bool is_zext = atom.op == T_CONCAT && first.op == T_CONST && !first.aux;
        uint32_t bits = atom.op == T_SEXT ? first.width : atom.width - (is_zext ? first.width : 0);
        if (bits + floor_log2(factor | constant) + SPARE_BITS >= sum->width)
            return false;
        while (factor) {
            uint64_t rest = divisor % factor;
            divisor = factor;
            factor = rest;
        }
    }
    return divisor && constant % divisor;
}

Term simplify_sum_equation(Terms *t, Term x, Term y)
{
    uint32_t width = term_width(t, x);
    Sum difference = {.width = width}, left = difference, right = difference;
    if (width > 64 || !sum_add(t, &difference, x, 1) || !sum_add(t, &difference, y, UINT64_MAX))
        return NO_TERM;
    if (!difference.count)
        return term_truth(!difference.constant);
    uint64_t factors = 0;
    for (uint32_t i = 0; i < difference.count; i++)
        factors |= difference.addends[i].factor;
    if (difference.constant & ((factors & (0 - factors)) - 1))
        return TERM_FALSE; /* the constant has a low bit that no addend can reach */

    if (misses_zero(t, &difference))
        return TERM_FALSE;

    bool flip = sign_extend(difference.addends[0].factor, width) < 0;
    for (uint32_t i = 0; i < difference.count; i++) {
        uint64_t factor = difference.addends[i].factor;
        bool negative = sign_extend(factor, width) < 0;
        add_atom(negative == flip ? &left : &right, difference.addends[i].atom,
                 negative ? 0 - factor : factor);
    }
    right.constant = (flip ? difference.constant : 0 - difference.constant) & low_mask(width);
    Term new_left = sum_term(t, &left), new_right = sum_term(t, &right);
    if ((new_left == x && new_right == y) || (new_left == y && new_right == x))
        return NO_TERM;
    return term_eq(t, new_left, new_right);
}
