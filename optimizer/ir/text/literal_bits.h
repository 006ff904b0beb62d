/* Between the bits of a constant and the number that its text shows, which is signed. */
#ifndef ASSAY_IR_TEXT_LITERAL_BITS_H
#define ASSAY_IR_TEXT_LITERAL_BITS_H

#include "optimizer/ir/attrs.h"
#include "optimizer/support/bits.h"
#include "optimizer/support/check.h"

static inline WideInt wide_negated(WideInt n)
{
    bool carry = true;
    for (size_t i = 0; i < COUNT_OF(n.words); i++) {
        n.words[i] = ~n.words[i] + carry;
        carry = carry && !n.words[i];
    }
    return n;
}

static inline WideInt wide_truncated(WideInt n, uint32_t bits)
{
    for (uint32_t i = 0; i < COUNT_OF(n.words); i++)
        n.words[i] &= bits > i * 64 ? low_mask(bits - i * 64) : 0;
    return n;
}

#endif
