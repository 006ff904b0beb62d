/* Drops work whose effect is only on bits that no user looks at: a mask before a narrow store, a
 * sign extension before a mask. The search follows a few uses forward.
 *
 * A flag speaks of all bits of an operand, so an instruction that has one demands them all. Every
 * value that changes therefore stays as defined as it was. */
#include "optimizer/rules/builtins.h"

enum { MAX_DEPTH = 3, MAX_USES = 4 };

static uint64_t demanded_bits(const Func *f, Value v, uint32_t depth);

/* Carries move only upward. */
static uint64_t up_to_highest(uint64_t bits)
{
    return bits ? low_mask(floor_log2(bits) + 1) : 0;
}

static uint64_t demanded_by_constant_form(Op op, uint64_t result, uint64_t constant, uint32_t width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    if (op == OP_AND || op == OP_OR)
        return result & (op == OP_AND ? constant : ~constant);
    if (constant >= width)
        return UINT64_MAX;
    if (op == OP_SHL)
        return result >> constant;
    return result << constant | (op == OP_ASHR && result > low_mask(width) >> constant ? sign : 0);
}

static uint64_t demanded_by(const Func *f, UseId use, uint32_t depth)
{
    Value user = use_user(f, use);
    Op op = value_op(f, user);
    Type type = value_type(f, user);
    if (depth == 0 || !type_is_word(type) || inst_at(f, user)->flags || !value_block(f, user))
        return UINT64_MAX;
    switch (op) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_XOR: return demanded_bits(f, user, depth - 1);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return up_to_highest(demanded_bits(f, user, depth - 1));
    case OP_AND:
    case OP_OR:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        if (value_op(f, operand(f, user, 1)) == OP_CONST)
            return demanded_by_constant_form(op, demanded_bits(f, user, depth - 1),
                                             const_unsigned(f, operand(f, user, 1)), type);
        return op == OP_AND || op == OP_OR ? demanded_bits(f, user, depth - 1) : UINT64_MAX;
    default: return UINT64_MAX;
    }
}

static uint64_t demanded_bits(const Func *f, Value v, uint32_t depth)
{
    uint64_t all = low_mask(scalar_bits(value_type(f, v))), demanded = 0;
    uint32_t uses = 0;
    EACH_USE (use, f, v) {
        if (++uses > MAX_USES || demanded == all)
            return all;
        demanded |= demanded_by(f, use, depth) & all;
    }
    return uses ? demanded : all;
}

/* The bits in which `v` may differ from its plainer form, or 0 if it has none. */
static uint64_t bits_affected(const Func *f, Value v)
{
    Op op = value_op(f, v);
    if (op == OP_SEXT)
        return ~low_mask(scalar_bits(value_type(f, operand(f, v, 0))));
    if (value_op(f, operand(f, v, 1)) != OP_CONST)
        return 0;
    uint64_t constant = const_unsigned(f, operand(f, v, 1));
    uint32_t width = scalar_bits(value_type(f, v));
    switch (op) {
    case OP_AND: return ~constant;
    case OP_ADD: return constant | -constant;
    case OP_ASHR: return constant < width ? ~(low_mask(width) >> constant) : 0;
    default: return constant;
    }
}

Value rewrite_undemanded(Match *m, Value v)
{
    Func *f = m->f;
    uint64_t affected = type_is_word(value_type(f, v)) ? bits_affected(f, v) : 0;
    if (!affected || (affected & demanded_bits(f, v, MAX_DEPTH)) ||
        !builtin_allowed(m, BUILTIN_UNDEMANDED_BITS))
        return NO_VALUE;
    Builder b = builder_before(f, v);
    Value x = operand(f, v, 0);
    switch (value_op(f, v)) {
    case OP_SEXT: return build_cast(&b, OP_ZEXT, value_type(f, v), x);
    case OP_ASHR: return build_binary(&b, OP_LSHR, 0, x, operand(f, v, 1));
    default: return x;
    }
}
