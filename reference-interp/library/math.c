/* <math.h>, computed by the host's library. errno is not modelled. */
#include "reference-interp/library/call.h"

#include "reference-interp/values/float_bits.h"

#include <math.h>

#define HELPER(type) ((type)call->function->helper)

static bool is_narrow(const LibraryCall *call)
{
    return library_parameter_type(call->function, 0) == TYPE_FLOAT;
}

static uint64_t run_unary(LibraryCall *call)
{
    uint64_t x = call->arguments[0];
    return is_narrow(call) ? bits_of_float(HELPER(float (*)(float))(as_float(x)))
                           : bits_of_double(HELPER(double (*)(double))(as_double(x)));
}

static uint64_t run_binary(LibraryCall *call)
{
    uint64_t x = call->arguments[0], y = call->arguments[1];
    return is_narrow(call)
               ? bits_of_float(HELPER(float (*)(float, float))(as_float(x), as_float(y)))
               : bits_of_double(HELPER(double (*)(double, double))(as_double(x), as_double(y)));
}

static uint64_t run_fma(LibraryCall *call)
{
    const uint64_t *a = call->arguments;
    return is_narrow(call) ? bits_of_float(fmaf(as_float(a[0]), as_float(a[1]), as_float(a[2])))
                           : bits_of_double(fma(as_double(a[0]), as_double(a[1]), as_double(a[2])));
}

static uint64_t run_to_long(LibraryCall *call)
{
    uint64_t x = call->arguments[0];
    return (uint64_t)(is_narrow(call) ? HELPER(long (*)(float))(as_float(x))
                                      : HELPER(long (*)(double))(as_double(x)));
}

static uint64_t run_ldexp(LibraryCall *call)
{
    uint64_t x = call->arguments[0];
    int exponent = (int)call->arguments[1];
    return is_narrow(call) ? bits_of_float(ldexpf(as_float(x), exponent))
                           : bits_of_double(ldexp(as_double(x), exponent));
}

static uint64_t run_frexp(LibraryCall *call)
{
    Type t = library_result_type(call->function);
    int exponent = 0;
    double fraction = frexp(real_of_bits(t, call->arguments[0]), &exponent);
    call_store(call, call->arguments[1], (uint64_t)exponent, sizeof(int32_t));
    return bits_of_real(t, fraction);
}

static uint64_t run_modf(LibraryCall *call)
{
    Type t = library_result_type(call->function);
    double whole, fraction = modf(real_of_bits(t, call->arguments[0]), &whole);
    call_store(call, call->arguments[1], bits_of_real(t, whole), scalar_bits(t) / 8);
    return bits_of_real(t, fraction);
}

/* clang-format off */
#define BOTH(name, helper, wide, narrow, run, traits, op) \
    {#name, wide, run, traits, op, (void (*)(void))(helper)}, \
    {#name "f", narrow, run, traits, op, (void (*)(void))helper##f}
/* clang-format on */
#define UNARY(name, op) BOTH(name, name, "dd", "ff", run_unary, 0, op)
#define BINARY(name, op) BOTH(name, name, "ddd", "fff", run_binary, 0, op)
#define ROUGH_UNARY(name) BOTH(name, name, "dd", "ff", run_unary, LIBRARY_APPROXIMATE, OP_DELETED)
#define TO_LONG(name, helper, op) BOTH(name, helper, "ld", "lf", run_to_long, 0, op)

const LibraryFunction math_functions[] = {
    UNARY(sqrt, OP_SQRT),
    UNARY(fabs, OP_FABS),
    UNARY(floor, OP_FLOOR),
    UNARY(ceil, OP_CEIL),
    UNARY(trunc, OP_FTRUNC),
    UNARY(round, OP_ROUND),
    UNARY(rint, OP_RINT),
    UNARY(nearbyint, OP_NEARBYINT),
    BOTH(roundeven, nearbyint, "dd", "ff", run_unary, 0, OP_ROUNDEVEN),
    UNARY(sin, OP_SIN),
    UNARY(cos, OP_COS),
    UNARY(tan, OP_TAN),
    UNARY(asin, OP_ASIN),
    UNARY(acos, OP_ACOS),
    UNARY(atan, OP_ATAN),
    UNARY(sinh, OP_SINH),
    UNARY(cosh, OP_COSH),
    UNARY(tanh, OP_TANH),
    UNARY(exp, OP_EXP),
    UNARY(exp2, OP_EXP2),
    UNARY(exp10, OP_EXP10),
    UNARY(log, OP_LOG),
    UNARY(log2, OP_LOG2),
    UNARY(log10, OP_LOG10),
    UNARY(logb, OP_DELETED),
    ROUGH_UNARY(asinh),
    ROUGH_UNARY(acosh),
    ROUGH_UNARY(atanh),
    ROUGH_UNARY(cbrt),
    ROUGH_UNARY(erf),
    ROUGH_UNARY(erfc),
    ROUGH_UNARY(expm1),
    ROUGH_UNARY(log1p),
    ROUGH_UNARY(tgamma),
    ROUGH_UNARY(lgamma),
    BINARY(pow, OP_POW),
    BINARY(atan2, OP_ATAN2),
    BINARY(fmod, OP_FREM),
    BINARY(fmin, OP_MINNUM),
    BINARY(fmax, OP_MAXNUM),
    BINARY(copysign, OP_COPYSIGN),
    BINARY(fdim, OP_DELETED),
    BINARY(nextafter, OP_DELETED),
    BINARY(remainder, OP_DELETED),
    BOTH(hypot, hypot, "ddd", "fff", run_binary, LIBRARY_APPROXIMATE, OP_DELETED),
    BOTH(fma, fma, "dddd", "ffff", run_fma, 0, OP_FMA),
    BOTH(ldexp, ldexp, "ddi", "ffi", run_ldexp, 0, OP_LDEXP),
    BOTH(scalbn, ldexp, "ddi", "ffi", run_ldexp, 0, OP_LDEXP),
    BOTH(frexp, frexp, "ddp", "ffp", run_frexp, 0, OP_DELETED),
    BOTH(modf, modf, "ddp", "ffp", run_modf, 0, OP_DELETED),
    TO_LONG(lround, lround, OP_LROUND),
    TO_LONG(llround, lround, OP_LROUND),
    TO_LONG(lrint, lrint, OP_LRINT),
    TO_LONG(llrint, lrint, OP_LRINT),
    {NULL},
};
