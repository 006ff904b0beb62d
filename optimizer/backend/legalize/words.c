/* Integers of several words, computed one 64-bit word at a time, and the changes of width
 * that lead to and from every illegal integer. */
#include "optimizer/backend/legalize/lowering.h"

typedef struct Words {
    uint32_t count;
    Value at[MAX_WORDS];
} Words;

static Value word(Legalizer *z, int64_t value)
{
    return const_int(z->f, TYPE_I64, value);
}

static Words words_of(Legalizer *z, Value x)
{
    Words words = {legal_piece_count(z->m, type_of(z, x))};
    for (uint32_t i = 0; i < words.count; i++)
        words.at[i] = legal_piece(z, x, i);
    return words;
}

static Value sign_word(Legalizer *z, Value x)
{
    return binary_with(z, OP_ASHR, x, WORD_BITS - 1);
}

/* Extends the low `bits` of a legal integer over the rest of it. */
static Value extend_within(Legalizer *z, Value x, uint32_t bits, bool is_signed)
{
    if (!is_signed)
        return binary_with(z, OP_AND, x, (int64_t)low_mask(bits));
    uint32_t above = scalar_bits(type_of(z, x)) - bits;
    return binary_with(z, OP_ASHR, binary_with(z, OP_SHL, x, above), above);
}

static Type container_of(Legalizer *z, Type t)
{
    return legal_form(z->m, t) == FORM_PADDED ? legal_piece_type(z->m, t, 0) : t;
}

static Value extend(Legalizer *z, Type to, Value contents, uint32_t bits, bool is_signed)
{
    if (type_is_word(to))
        return extend_within(z, resize(z, to, contents, false), bits, is_signed);
    if (type_is_word(type_of(z, contents))) {
        bool exact = bits == scalar_bits(type_of(z, contents));
        contents = resize(z, TYPE_I64, contents, exact && is_signed);
        bits = exact ? WORD_BITS : bits;
    }
    Words words = words_of(z, contents);
    Value *top = &words.at[words.count - 1];
    *top = extend_within(z, *top, bits - (words.count - 1) * WORD_BITS, is_signed);
    Value fill = is_signed ? sign_word(z, *top) : word(z, 0);
    while (words.count < scalar_bits(to) / WORD_BITS)
        words.at[words.count++] = fill;
    return legal_join(z, to, words.at);
}

static Value truncate_to(Legalizer *z, Type to, Value contents)
{
    if (type_is_word(to))
        return cast(z, OP_TRUNC, to, legal_piece(z, contents, 0));
    return legal_join(z, to, words_of(z, contents).at);
}

Value legal_lower_resize(Legalizer *z, Op op, Type to, Value x)
{
    Type from = type_of(z, x), container = container_of(z, to);
    Value contents = container_of(z, from) == from ? x : legal_piece(z, x, 0);
    Value result;
    if (op == OP_TRUNC)
        result = truncate_to(z, container, contents);
    else if (type_is_legal(z->m, from) && type_is_word(to))
        result = cast(z, op, container, x);
    else
        result = extend(z, container, contents, scalar_bits(from), op == OP_SEXT);
    return container == to ? result : legal_join(z, to, &result);
}

/* `x` plus or minus `y`. Unless it is the last, the carry or borrow is added to `*carries`. */
static Value step(Legalizer *z, Op op, Value x, Value y, Value *carries, bool last)
{
    Value result = binary(z, op, x, y);
    if (!last && result != x && (result != y || op == OP_SUB)) {
        Value wrapped = op == OP_ADD ? compare(z, PRED_ULT, result, x) : compare(z, PRED_ULT, x, y);
        *carries = binary(z, OP_ADD, *carries, cast(z, OP_ZEXT, TYPE_I64, wrapped));
    }
    return result;
}

static Words sum(Legalizer *z, Op op, Words x, Words y)
{
    Value carry = word(z, 0);
    for (uint32_t i = 0; i < x.count; i++) {
        Value carry_in = carry;
        bool last = i + 1 == x.count;
        carry = word(z, 0);
        x.at[i] = step(z, op, step(z, op, x.at[i], y.at[i], &carry, last), carry_in, &carry, last);
    }
    return x;
}

static bool is_sign_extended_word(Legalizer *z, Words x)
{
    const Func *f = z->f;
    Value low = x.at[0], high = x.at[1];
    if (value_op(f, low) == OP_CONST)
        return high == word(z, const_signed(f, low) < 0 ? -1 : 0);
    return value_op(f, high) == OP_ASHR && operand(f, high, 0) == low &&
           operand(f, high, 1) == word(z, WORD_BITS - 1);
}

/* Schoolbook multiplication. A word times a word plus two more words fits in two. */
static Words product(Legalizer *z, Words x, Words y)
{
    Words result = {x.count};
    if (x.count == 2 && is_sign_extended_word(z, x) && is_sign_extended_word(z, y)) {
        result.at[0] = binary(z, OP_MUL, x.at[0], y.at[0]);
        result.at[1] = binary(z, OP_SMULH, x.at[0], y.at[0]);
        return result;
    }
    for (uint32_t i = 0; i < x.count; i++)
        result.at[i] = word(z, 0);
    for (uint32_t i = 0; i < x.count; i++) {
        Value carry = word(z, 0);
        for (uint32_t k = i; k < x.count; k++) {
            bool last = k + 1 == x.count;
            Value carry_in = carry, low = binary(z, OP_MUL, x.at[i], y.at[k - i]);
            carry = last ? NO_VALUE : binary(z, OP_UMULH, x.at[i], y.at[k - i]);
            low = step(z, OP_ADD, low, carry_in, &carry, last);
            result.at[k] = step(z, OP_ADD, low, result.at[k], &carry, last);
        }
    }
    return result;
}

/* The word `distance` places from `i`, on the side that a shift takes its bits from. */
static Value source_word(const Words *x, Op op, uint32_t i, uint32_t distance, Value fill)
{
    uint32_t index = op == OP_SHL ? i - distance : i + distance;
    return index < x->count ? x->at[index] : fill;
}

/* Moves whole words, one stage for each bit of their number, and then the bits within them. */
static Words shifted(Legalizer *z, Op op, Words x, Value amount)
{
    Value fill = op == OP_ASHR ? sign_word(z, x.at[x.count - 1]) : word(z, 0);
    for (uint32_t distance = 1; distance < x.count; distance *= 2) {
        Value bit = binary_with(z, OP_AND, amount, distance * WORD_BITS);
        Value moves = compare_with(z, PRED_NE, bit, 0);
        Words before = x;
        for (uint32_t i = 0; i < x.count; i++)
            x.at[i] = choose(z, moves, source_word(&before, op, i, distance, fill), x.at[i]);
    }
    Value bits = binary_with(z, OP_AND, amount, WORD_BITS - 1);
    if (bits == word(z, 0))
        return x;
    Words result = x;
    for (uint32_t i = 0; i < x.count; i++) {
        Value next = source_word(&x, op, i, 1, fill);
        /* Below the top, a word's own highest bit is no sign, even if the next equals the fill. */
        if (next == fill && (op != OP_ASHR || i + 1 == x.count))
            result.at[i] = binary(z, op, x.at[i], bits);
        else if (op == OP_SHL)
            result.at[i] = legal_emit(z, (FoldOperation){OP_FSHL, TYPE_I64},
                                      (Value[]){x.at[i], next, bits}, 3);
        else
            result.at[i] = legal_emit(z, (FoldOperation){OP_FSHR, TYPE_I64},
                                      (Value[]){next, x.at[i], bits}, 3);
    }
    return result;
}

static Value compare_words(Legalizer *z, Predicate predicate, Words x, Words y)
{
    if (predicate == PRED_EQ || predicate == PRED_NE) {
        Value differences = word(z, 0);
        for (uint32_t i = 0; i < x.count; i++)
            differences = binary(z, OP_OR, differences, binary(z, OP_XOR, x.at[i], y.at[i]));
        return compare_with(z, predicate, differences, 0);
    }
    Predicate lower = predicate_as_unsigned(predicate);
    Value result = compare(z, lower, x.at[0], y.at[0]);
    for (uint32_t i = 1; i < x.count; i++) {
        Value here = compare(z, i + 1 == x.count ? predicate : lower, x.at[i], y.at[i]);
        result = choose(z, compare(z, PRED_EQ, x.at[i], y.at[i]), result, here);
    }
    return result;
}

static Words count_bits(Legalizer *z, Op op, Words x)
{
    Value count = word(z, 0);
    for (uint32_t i = 0; i < x.count; i++) {
        /* From the far end, so that each word that is not zero overrides those before it. */
        Value current = x.at[op == OP_CTTZ ? x.count - 1 - i : i];
        Value here = unary(z, op, current);
        if (op != OP_CTPOP)
            count = choose(z, compare_with(z, PRED_EQ, current, 0), count, word(z, 0));
        count = binary(z, OP_ADD, count, here);
    }
    for (uint32_t i = 0; i < x.count; i++)
        x.at[i] = i == 0 ? count : word(z, 0);
    return x;
}

Value legal_lower_words(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Words x = words_of(z, operand(f, v, 0));
    Words y = operand_count(f, v) > 1 ? words_of(z, operand(f, v, 1)) : x;
    Words result = x;
    switch (op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        for (uint32_t i = 0; i < x.count; i++)
            result.at[i] = binary(z, op, x.at[i], y.at[i]);
        break;
    case OP_BSWAP:
    case OP_BITREVERSE:
        for (uint32_t i = 0; i < x.count; i++)
            result.at[i] = unary(z, op, x.at[x.count - 1 - i]);
        break;
    case OP_ADD:
    case OP_SUB: result = sum(z, op, x, y); break;
    case OP_MUL: result = product(z, x, y); break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: result = shifted(z, op, x, y.at[0]); break;
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_CTPOP: result = count_bits(z, op, x); break;
    case OP_UDIV:
    case OP_UREM: return legal_divide_by_word(z, v);
    case OP_ICMP: return compare_words(z, (Predicate)inst_at(f, v)->predicate, x, y);
    default: return NO_VALUE;
    }
    return legal_join(z, type_of(z, v), result.at);
}
