/* The IR's integer operations on widths of up to 128 bits, for the folder and for the constants of
 * rules. An integer is held zero-extended. */
#ifndef ASSAY_ANALYSIS_ARITHMETIC_H
#define ASSAY_ANALYSIS_ARITHMETIC_H

#include "optimizer/ir/constant.h"

enum { MAX_FOLDED_BITS = 128 };

typedef enum Computed { COMPUTED_VALUE, COMPUTED_POISON, COMPUTED_UNDEFINED } Computed;

static inline Uint128 arith_mask(uint32_t width)
{
    return ~(Uint128)0 >> (MAX_FOLDED_BITS - width);
}

static inline Int128 arith_signed(Uint128 x, uint32_t width)
{
    return (Int128)(x << (MAX_FOLDED_BITS - width)) >> (MAX_FOLDED_BITS - width);
}

/* Between an OP_CONST of at most MAX_FOLDED_BITS and its bits. */
Uint128 arith_read(const Func *f, Value constant);
Value arith_constant(Func *f, Type type, Uint128 bits);

/* An operation of SHAPE_INT_UNARY, SHAPE_INT_BINARY or SHAPE_INT_TERNARY. */
Computed arith_compute(Op op, Flags flags, uint32_t width, const Uint128 *operands,
                       Uint128 *result);
/* trunc, zext or sext. */
Computed arith_resize(Op op, Flags flags, uint32_t from, uint32_t to, Uint128 x, Uint128 *result);
bool arith_compare(Predicate predicate, uint32_t width, Uint128 x, Uint128 y);

/* The add, sub or mul that an operation of SHAPE_OVERFLOW does, and the flag that it tests. */
Op overflow_arithmetic(Op op);
Flags overflow_flag(Op op);

#endif
