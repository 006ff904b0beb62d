/* Arithmetic in any float format, by way of IEEE binary128, which holds every value of every
 * format. The C library and the compiler's run-time library do the work. */
#ifndef ASSAY_INTERP_VALUES_REAL_H
#define ASSAY_INTERP_VALUES_REAL_H

#include "optimizer/ir/float_format.h"
#include "optimizer/ir/op.h"
#include "optimizer/support/text.h"

#include <float.h>

#if LDBL_MANT_DIG == 113
typedef long double Real;
#else
__extension__ typedef __float128 Real;
#endif

/* Exact. A NaN keeps its payload and becomes quiet, and an unnormal of the x87 is a NaN. */
Real real_from_bits(const FloatFormat *format, Uint128 bits);
/* To nearest, ties to even. */
Uint128 real_to_bits(const FloatFormat *format, Real x);

static inline Real real_rounded(const FloatFormat *format, Real x)
{
    return real_from_bits(format, real_to_bits(format, x));
}

static inline bool real_is_nan(Real x)
{
    return __builtin_isnan(x);
}

bool real_is_negative(Real x);
Real real_scaled(Real x, int exponent);
/* As frexp and modf. */
Real real_fraction(Real x, int *exponent);
Real real_after_point(Real x);

/* As printf's conversion `letter`; a negative precision is none. */
void real_print(Text *out, char letter, int precision, Real x);

/* The results of these two are to be rounded to `format`, which then rounds only once. */

/* `op` is fadd, fsub, fmul, fdiv, frem, fma, or an operation that is a function of the C library
 * from one or two floats. Where the library decides the last bits, it is asked in `format` if the
 * host has that. */
Real real_compute(const FloatFormat *format, Op op, Real x, Real y, Real z);
Real real_from_integer(const FloatFormat *format, Uint128 magnitude);

/* Whether real_compute knows `op`. */
bool real_computes(Op op);

#endif
