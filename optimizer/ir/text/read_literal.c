/* Integer and float literals, as the bits that a constant of their type holds. */
#include "optimizer/ir/text/literal_bits.h"
#include "optimizer/ir/text/reader.h"

#include <ctype.h>

static void multiply_add(WideInt *n, uint32_t factor, uint64_t carry)
{
    for (size_t i = 0; i < COUNT_OF(n->words); i++) {
        uint64_t low = (n->words[i] & UINT32_MAX) * factor + carry;
        uint64_t high = (n->words[i] >> 32) * factor + (low >> 32);
        n->words[i] = high << 32 | (low & UINT32_MAX);
        carry = high >> 32;
    }
}

static WideInt hex_digits(Reader *r, uint32_t prefix)
{
    const Token *token = &r->token;
    WideInt n = {0};
    if (token->length == prefix)
        read_expected(r, "hexadecimal digits");
    for (uint32_t i = prefix; i < token->length; i++) {
        int digit = (unsigned char)token->text[i];
        if (!isxdigit(digit))
            read_expected(r, "hexadecimal digits");
        multiply_add(&n, 16, (uint64_t)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10));
    }
    return n;
}

static WideInt decimal_digits(const Token *token)
{
    WideInt n = {0};
    if (token->length <= WORD_DIGITS)
        n.words[0] = token->number;
    else
        for (uint32_t i = !isdigit((unsigned char)token->text[0]); i < token->length; i++)
            multiply_add(&n, 10, (uint64_t)(token->text[i] - '0'));
    return token->text[0] == '-' ? wide_negated(n) : n;
}

/* In s0x the highest bit that is set counts as the sign. */
static WideInt extend_highest_bit(WideInt n)
{
    for (size_t i = COUNT_OF(n.words); i-- > 0;) {
        if (n.words[i]) {
            n.words[i] |= ~low_mask(floor_log2(n.words[i]) + 1);
            return n;
        }
        n.words[i] = UINT64_MAX;
    }
    return (WideInt){0};
}

static WideInt int_literal(Reader *r, Type t)
{
    const Token *token = &r->token;
    if (token->kind == TOKEN_INTEGER)
        return decimal_digits(token);
    if (token->kind == TOKEN_HEX && token->text[0] != '0') {
        WideInt n = hex_digits(r, strlen("u0x"));
        return token->text[0] == 's' ? extend_highest_bit(n) : n;
    }
    if (t == TYPE_I1 && (at_keyword(r, KEYWORD_TRUE) || at_keyword(r, KEYWORD_FALSE)))
        return (WideInt){{at_keyword(r, KEYWORD_TRUE)}};
    read_expected(r, "an integer");
}

static uint64_t double_literal(Reader *r)
{
    const Token *token = &r->token;
    if (token->kind == TOKEN_HEX && token->text[0] == '0') {
        WideInt bits = hex_digits(r, strlen("0x"));
        if (token->length - strspn(token->text, "0x") > 16)
            read_expected(r, "a float of at most 16 hexadecimal digits");
        return bits.words[0];
    }
    char *end = NULL;
    double value = token->kind == TOKEN_FLOAT ? strtod(token->text, &end) : 0;
    if (end != token->text + token->length)
        read_expected(r, "a float such as 1.0");
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The digits of an fp128 give its low word first. */
static WideInt prefixed_literal(Reader *r, Type t)
{
    const FloatFormat *format = float_format(t);
    uint32_t prefix = (uint32_t)strlen(format->hex_prefix), digits = r->token.length - prefix;
    if (digits > format->bits / 4U || (format->bits > 64 && digits != format->bits / 4U))
        read_expected(r, arena_format(&r->arena, "%u hexadecimal digits", format->bits / 4U));
    WideInt bits = hex_digits(r, prefix);
    return t == TYPE_FP128 ? (WideInt){{bits.words[1], bits.words[0]}} : bits;
}

static WideInt float_literal(Reader *r, Type t)
{
    const char *prefix = float_format(t)->hex_prefix;
    if (prefix && r->token.kind == TOKEN_HEX && !strncmp(r->token.text, prefix, strlen(prefix)))
        return prefixed_literal(r, t);
    uint64_t bits = double_literal(r);
    const FloatFormat *format = float_format(t), *written = float_format(TYPE_DOUBLE);
    Uint128 converted = format_convert(format, written, bits);
    uint64_t nearest = (uint64_t)format_convert(written, format, converted);
    if (nearest != bits)
        read_fail(r, r->token.start, "no %s has exactly this value; the nearest is 0x%016jX",
                  format->text, (uintmax_t)nearest);
    return (WideInt){{(uint64_t)converted, (uint64_t)(converted >> 64)}};
}

WideInt read_literal(Reader *r, Type t)
{
    WideInt bits = {0};
    if (type_is_int(t))
        bits = wide_truncated(int_literal(r, t), t);
    else if (type_is_float(t))
        bits = float_literal(r, t);
    else if (!type_is_pointer(t) || !at_keyword(r, KEYWORD_NULL))
        read_expected(r, arena_format(&r->arena, "a value of type %s", type_for_message(r, t)));
    lex(r);
    return bits;
}
