/* Matches text exactly as LLVM prints it, without making tokens. Each function moves past what it
 * matches. After a mismatch the cursor is of no use, and the lexer starts again further back. */
#ifndef ASSAY_IR_TEXT_CURSOR_H
#define ASSAY_IR_TEXT_CURSOR_H

#include "optimizer/ir/text/reader.h"

typedef const char *Cursor;

/* `text` is no longer than SOURCE_PADDING. */
static inline bool match(Cursor *at, const char *text)
{
    if (memcmp(*at, text, strlen(text)) != 0)
        return false;
    *at += strlen(text);
    return true;
}

/* Wraps, which is the right meaning for a constant of a word or less. */
static inline bool match_digits(Cursor *at, uint64_t *number)
{
    Cursor start = *at;
    uint64_t sum = 0;
    for (; is_digit(**at); ++*at)
        sum = sum * 10 + (uint64_t)(**at - '0');
    *number = sum;
    return *at != start;
}

static inline bool match_count(Cursor *at, uint64_t *number)
{
    Cursor start = *at;
    return match_digits(at, number) && *at - start <= WORD_DIGITS;
}

static inline bool match_integer(Cursor *at, uint64_t *bits)
{
    bool negative = match(at, "-");
    bool found = match_digits(at, bits);
    *bits = negative ? -*bits : *bits;
    return found;
}

/* TYPE_VOID for none. The caller must see to it that the type ends here. */
static inline Type match_scalar_type(Cursor *at)
{
    uint64_t bits;
    Type t = TYPE_VOID;
    if (match(at, "ptr"))
        return TYPE_PTR;
    if (match(at, "i"))
        t = match_count(at, &bits) && bits <= MAX_INT_BITS ? (Type)bits : TYPE_VOID;
    else
        t = match(at, "double") ? TYPE_DOUBLE : match(at, "float") ? TYPE_FLOAT : TYPE_VOID;
    while (t != TYPE_VOID && match(at, "*"))
        t = TYPE_PTR;
    return t;
}

#endif
