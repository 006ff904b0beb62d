/* Division by constants, and division of more than 64 bits without a run-time library.
 *
 * A constant divisor becomes a multiplication by its rounded-up reciprocal (Granlund and
 * Montgomery, "Division by invariant integers using multiplication"). A wide dividend is divided
 * by one word as on paper, and by anything larger one bit at a time. */
#include "optimizer/backend/legalize/lowering.h"
#include "optimizer/ir/cfg.h"

__extension__ typedef unsigned __int128 DoubleWord;

typedef struct Reciprocal {
    uint64_t multiplier; /* 0 if none fits in the width */
    uint32_t shift;
} Reciprocal;

/* x / divisor is (x * multiplier) >> (width + shift) for every x below 2^precision.
 * The divisor is no power of two. */
static Reciprocal find_reciprocal(uint64_t divisor, uint32_t width, uint32_t precision)
{
    for (uint32_t shift = 0; shift < ceil_log2(divisor); shift++) {
        DoubleWord one = (DoubleWord)1 << (width + shift);
        DoubleWord multiplier = one / divisor + 1;
        if (multiplier * divisor - one <= one >> precision)
            return (Reciprocal){(uint64_t)multiplier, shift};
    }
    return (Reciprocal){0};
}

/* (x * multiplier) >> (width + shift), where the multiplier is unsigned. */
static Value scaled(Legalizer *z, Value x, Reciprocal by, bool is_signed)
{
    Type t = type_of(z, x);
    uint32_t width = lane_bits(z, t);
    Op down = is_signed ? OP_ASHR : OP_LSHR;
    if (width < WORD_BITS) {
        Value wide = resize(z, integers_like(z, t, 2 * width), x, is_signed);
        Value product = binary_with(z, OP_MUL, wide, (int64_t)by.multiplier);
        return cast(z, OP_TRUNC, t, binary_with(z, down, product, width + by.shift));
    }
    Value high = binary_with(z, is_signed ? OP_SMULH : OP_UMULH, x, (int64_t)by.multiplier);
    if (is_signed && (int64_t)by.multiplier < 0)
        high = binary(z, OP_ADD, high, x);
    return binary_with(z, down, high, by.shift);
}

static Value unsigned_quotient(Legalizer *z, Value x, uint64_t divisor)
{
    Type t = type_of(z, x);
    uint32_t width = lane_bits(z, t), zeros = (uint32_t)__builtin_ctzll(divisor);
    if (is_power_of_two(divisor))
        return binary_with(z, OP_LSHR, x, zeros);
    Reciprocal by = find_reciprocal(divisor, width, width);
    if (by.multiplier)
        return scaled(z, x, by, false);
    if (t == TYPE_I32) {
        by = find_reciprocal(divisor, WORD_BITS, width);
        return cast(z, OP_TRUNC, t, scaled(z, cast(z, OP_ZEXT, TYPE_I64, x), by, false));
    }
    if (zeros) {
        by = find_reciprocal(divisor >> zeros, width, width - zeros);
        return scaled(z, binary_with(z, OP_LSHR, x, zeros), by, false);
    }
    /* The multiplier has one bit more than the width: add x for that bit, without overflow. */
    uint32_t log = ceil_log2(divisor);
    by.multiplier = (uint64_t)(((((DoubleWord)1 << log) - divisor) << width) / divisor) + 1;
    Value high = scaled(z, x, by, false);
    Value mean = binary(z, OP_ADD, binary_with(z, OP_LSHR, binary(z, OP_SUB, x, high), 1), high);
    return binary_with(z, OP_LSHR, mean, log - 1);
}

/* Rounds toward zero. `size` is the magnitude of the divisor. */
static Value signed_quotient(Legalizer *z, Value x, uint64_t size)
{
    uint32_t width = lane_bits(z, type_of(z, x));
    if (size == 1)
        return x;
    if (is_power_of_two(size)) {
        uint32_t log = floor_log2(size);
        Value sign = log == 1 ? x : binary_with(z, OP_ASHR, x, width - 1);
        Value bias = binary_with(z, OP_LSHR, sign, width - log);
        return binary_with(z, OP_ASHR, binary(z, OP_ADD, x, bias), log);
    }
    Value floor = scaled(z, x, find_reciprocal(size, width, width - 1), true);
    return binary(z, OP_ADD, floor, binary_with(z, OP_LSHR, x, width - 1));
}

/* With no remainder, the odd part of the divisor has an inverse that gives the quotient. */
static Value exact_quotient(Legalizer *z, Value x, uint64_t size, bool is_signed)
{
    uint32_t zeros = (uint32_t)__builtin_ctzll(size);
    uint64_t odd = size >> zeros, inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    Value even_part_done = binary_with(z, is_signed ? OP_ASHR : OP_LSHR, x, zeros);
    return odd == 1 ? even_part_done : binary_with(z, OP_MUL, even_part_done, (int64_t)inverse);
}

Value legal_divide_by_constant(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0), y = operand(f, v, 1);
    Value divisor = value_is_constant(f, y) ? const_splat_element(f, y) : NO_VALUE;
    if (divisor == NO_VALUE || const_is_zero(f, divisor))
        return NO_VALUE;
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    bool negative = is_signed && const_signed(f, divisor) < 0;
    uint64_t size = negative ? -(uint64_t)const_signed(f, divisor) : const_unsigned(f, divisor);
    /* No target multiplies vectors into 64-bit lanes any faster than lane by lane. */
    Type t = value_type(f, v);
    if (!type_is_scalar(t) && lane_bits(z, t) > 16 && !is_power_of_two(size))
        return NO_VALUE;
    if (op == OP_UREM && is_power_of_two(size))
        return binary_with(z, OP_AND, x, (int64_t)(size - 1));

    Value quotient = inst_at(f, v)->flags & FLAG_EXACT ? exact_quotient(z, x, size, is_signed)
                     : is_signed                       ? signed_quotient(z, x, size)
                                                       : unsigned_quotient(z, x, size);
    if (op == OP_UDIV || op == OP_SDIV)
        return negative ? negated(z, quotient) : quotient;
    Value multiple = is_power_of_two(size) ? binary_with(z, OP_SHL, quotient, floor_log2(size))
                                           : binary_with(z, OP_MUL, quotient, (int64_t)size);
    return binary(z, OP_SUB, x, multiple);
}

/* One 32-bit digit of (rest * 2^32 + digit) / divisor, whose top bit is set, as in Knuth's
 * algorithm D: the estimate is at most two too large. Updates `rest`. */
static Value quotient_digit(Legalizer *z, Value *rest, Value digit, Value divisor)
{
    Value top = binary_with(z, OP_LSHR, divisor, 32);
    Value estimate = binary(z, OP_UDIV, *rest, top);
    Value left = binary(z, OP_SUB, *rest, binary(z, OP_MUL, estimate, top));
    Value have = binary(z, OP_OR, binary_with(z, OP_SHL, left, 32), digit);
    Value need = binary(z, OP_MUL, estimate, binary_with(z, OP_AND, divisor, UINT32_MAX));
    Value short_once = compare(z, PRED_UGT, need, have);
    Value short_twice = compare(z, PRED_UGT, binary(z, OP_SUB, need, have), divisor);
    short_twice = binary(z, OP_AND, short_twice, short_once);
    estimate = binary(z, OP_SUB, estimate, cast(z, OP_ZEXT, TYPE_I64, short_once));
    estimate = binary(z, OP_SUB, estimate, cast(z, OP_ZEXT, TYPE_I64, short_twice));
    Value dividend = binary(z, OP_OR, binary_with(z, OP_SHL, *rest, 32), digit);
    *rest = binary(z, OP_SUB, dividend, binary(z, OP_MUL, estimate, divisor));
    return estimate;
}

static Value two_word_quotient(Legalizer *z, Value high, Value low, Value divisor)
{
    if (high == number(z, high, 0))
        return binary(z, OP_UDIV, low, divisor);
    Value whole =
        legal_offer(z, (FoldOperation){OP_UDIV_WIDE, TYPE_I64}, (Value[]){high, low, divisor}, 3);
    if (whole != NO_VALUE)
        return whole;
    Value shift = unary(z, OP_CTLZ, divisor);
    Value rest = legal_emit(z, (FoldOperation){OP_FSHL, TYPE_I64}, (Value[]){high, low, shift}, 3);
    low = binary(z, OP_SHL, low, shift);
    divisor = binary(z, OP_SHL, divisor, shift);
    Value upper = quotient_digit(z, &rest, binary_with(z, OP_LSHR, low, 32), divisor);
    Value lower = quotient_digit(z, &rest, binary_with(z, OP_AND, low, UINT32_MAX), divisor);
    return binary(z, OP_OR, binary_with(z, OP_SHL, upper, 32), lower);
}

Value legal_divide_by_word(Legalizer *z, Value v)
{
    Type t = type_of(z, v);
    Value divisor = legal_piece(z, operand(z->f, v, 1), 0);
    Value quotient[MAX_WORDS], rest = number(z, divisor, 0);
    for (uint32_t i = legal_piece_count(z->m, t); i-- > 0;) {
        Value word = legal_piece(z, operand(z->f, v, 0), i);
        quotient[i] = two_word_quotient(z, rest, word, divisor);
        rest = binary(z, OP_SUB, word, binary(z, OP_MUL, quotient[i], divisor));
    }
    return value_op(z->f, v) == OP_UDIV ? legal_join(z, t, quotient) : cast(z, OP_ZEXT, t, rest);
}

static bool is_one_word(Legalizer *z, Value x)
{
    const Func *f = z->f;
    if (value_op(f, x) == OP_ZEXT)
        return type_is_word(value_type(f, operand(f, x, 0)));
    return value_op(f, x) == OP_CONST &&
           x == const_bits(z->f, value_type(f, x), const_words(f, x).words[0]);
}

static Value phi_from(Legalizer *z, Block b, Value first_input)
{
    Value phi = build_phi(z->f, b, type_of(z, first_input));
    operand_set(z->f, phi, 0, first_input);
    return phi;
}

/* Ends the current block with a loop that tries each multiple 2^k * y, the largest first,
 * and then goes on to `after`. */
static Value divide_by_bits(Legalizer *z, Op op, Value x, Value y, Block after)
{
    Func *f = z->f;
    Value y_zeros = cast(z, OP_TRUNC, TYPE_I32, unary(z, OP_CTLZ, y));
    Value x_zeros = cast(z, OP_TRUNC, TYPE_I32, unary(z, OP_CTLZ, binary(z, OP_OR, x, y)));
    Value first_step = binary(z, OP_SUB, y_zeros, x_zeros);
    Value largest = binary(z, OP_SHL, y, cast(z, OP_ZEXT, type_of(z, y), first_step));
    Block loop = block_new(f);
    build_jump(&z->at, loop);
    z->at = builder_at_end(f, loop);

    Value phis[] = {phi_from(z, loop, x), phi_from(z, loop, number(z, x, 0)),
                    phi_from(z, loop, largest), phi_from(z, loop, first_step)};
    Value rest = phis[0], quotient = phis[1], multiple = phis[2], steps = phis[3];
    Value fits = compare(z, PRED_UGE, rest, multiple);
    Value next[COUNT_OF(phis)];
    next[0] = choose(z, fits, binary(z, OP_SUB, rest, multiple), rest);
    next[1] = binary_with(z, OP_SHL, quotient, 1);
    next[1] = binary(z, OP_OR, next[1], cast(z, OP_ZEXT, type_of(z, x), fits));
    next[2] = binary_with(z, OP_LSHR, multiple, 1);
    next[3] = binary_with(z, OP_ADD, steps, -1);
    build_branch(&z->at, compare_with(z, PRED_NE, steps, 0), loop, after);
    for (size_t i = 0; i < COUNT_OF(phis); i++)
        operand_set(f, phis[i], 1, next[i]);
    return op == OP_UDIV ? next[1] : next[0];
}

static Value divide_unsigned(Legalizer *z, Op op, Value x, Value y)
{
    if (is_one_word(z, y))
        return binary(z, op, x, y);
    Func *f = z->f;
    Builder position = z->at;
    Block by_word = block_new(f), by_bits = block_new(f), after = block_split(f, position.before);

    z->at = builder_at_end(f, position.block);
    Value low = cast(z, OP_ZEXT, type_of(z, y), cast(z, OP_TRUNC, TYPE_I64, y));
    build_branch(&z->at, compare(z, PRED_EQ, low, y), by_word, by_bits);
    z->at = builder_at_end(f, by_word);
    Value quick = legal_emit_final(z, (FoldOperation){op, type_of(z, x)}, (Value[]){x, low}, 2);
    build_jump(&z->at, after);
    z->at = builder_at_end(f, by_bits);
    Value slow = divide_by_bits(z, op, x, y, after);

    Value result = phi_from(z, after, quick);
    operand_set(f, result, 1, slow);
    z->at = builder_before(f, position.before);
    return result;
}

bool legal_reshape_division(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0), y = operand(f, v, 1);
    if (op == OP_UDIV || op == OP_UREM) {
        if (is_one_word(z, y))
            return false;
        inst_replace(f, v, divide_unsigned(z, op, x, y));
        return true;
    }
    Value negative = compare_with(z, PRED_SLT, op == OP_SDIV ? binary(z, OP_XOR, x, y) : x, 0);
    Value x_size = unary(z, OP_ABS, x);
    Value size = divide_unsigned(z, op == OP_SDIV ? OP_UDIV : OP_UREM, x_size, unary(z, OP_ABS, y));
    inst_replace(f, v, choose(z, negative, negated(z, size), size));
    return true;
}
