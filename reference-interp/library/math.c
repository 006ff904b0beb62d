/* <math.h>, computed by the host's library. errno is what that sets. */
#include "reference-interp/library/call.h"

#include "reference-interp/values/float_bits.h"

#include <errno.h>
#include <math.h>

#define HELPER(type) ((type)call->function->helper)

static bool is_narrow(const LibraryCall *call)
{
    return call_parameter_type(call, 0) == TYPE_FLOAT;
}

/* Takes over what the host's function, whose result is `bits`, left in errno. */
static uint64_t with_errno(LibraryCall *call, uint64_t bits)
{
    if (libfunc_sets_errno(call->function->id))
        call_set_errno(call, errno);
    return bits;
}

static uint64_t run_unary(LibraryCall *call)
{
    uint64_t x = call->arguments[0];
    errno = 0;
    return with_errno(call, is_narrow(call)
                                ? bits_of_float(HELPER(float (*)(float))(as_float(x)))
                                : bits_of_double(HELPER(double (*)(double))(as_double(x))));
}

static uint64_t run_binary(LibraryCall *call)
{
    uint64_t x = call->arguments[0], y = call->arguments[1];
    errno = 0;
    return with_errno(
        call, is_narrow(call)
                  ? bits_of_float(HELPER(float (*)(float, float))(as_float(x), as_float(y)))
                  : bits_of_double(HELPER(double (*)(double, double))(as_double(x), as_double(y))));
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
    errno = 0;
    return with_errno(call, is_narrow(call) ? bits_of_float(ldexpf(as_float(x), exponent))
                                            : bits_of_double(ldexp(as_double(x), exponent)));
}

static uint64_t run_frexp(LibraryCall *call)
{
    Type t = call_result_type(call);
    int exponent = 0;
    double fraction = frexp(double_of_bits(t, call->arguments[0]), &exponent);
    call_store(call, call->arguments[1], (uint64_t)exponent, sizeof(int32_t));
    return native_bits(t, fraction);
}

static uint64_t run_modf(LibraryCall *call)
{
    Type t = call_result_type(call);
    double whole, fraction = modf(double_of_bits(t, call->arguments[0]), &whole);
    call_store(call, call->arguments[1], native_bits(t, whole), scalar_bits(t) / 8);
    return native_bits(t, fraction);
}

/* clang-format off */
#define BOTH(name, helper, run) \
    {LIB_##name, run, (void (*)(void))(helper)}, {LIB_##name##f, run, (void (*)(void))helper##f}
/* clang-format on */
#define UNARY(name) BOTH(name, name, run_unary)
#define BINARY(name) BOTH(name, name, run_binary)

const LibraryFunction math_functions[] = {
    UNARY(sqrt),
    UNARY(fabs),
    UNARY(floor),
    UNARY(ceil),
    UNARY(trunc),
    UNARY(round),
    UNARY(rint),
    UNARY(nearbyint),
    BOTH(roundeven, nearbyint, run_unary),
    UNARY(sin),
    UNARY(cos),
    UNARY(tan),
    UNARY(asin),
    UNARY(acos),
    UNARY(atan),
    UNARY(sinh),
    UNARY(cosh),
    UNARY(tanh),
    UNARY(exp),
    UNARY(exp2),
    UNARY(exp10),
    UNARY(log),
    UNARY(log2),
    UNARY(log10),
    UNARY(logb),
    UNARY(asinh),
    UNARY(acosh),
    UNARY(atanh),
    UNARY(cbrt),
    UNARY(erf),
    UNARY(erfc),
    UNARY(expm1),
    UNARY(log1p),
    UNARY(tgamma),
    UNARY(lgamma),
    BINARY(pow),
    BINARY(atan2),
    BINARY(fmod),
    BINARY(fmin),
    BINARY(fmax),
    BINARY(copysign),
    BINARY(fdim),
    BINARY(nextafter),
    BINARY(remainder),
    BINARY(hypot),
    BOTH(fma, fma, run_fma),
    BOTH(ldexp, ldexp, run_ldexp),
    BOTH(scalbn, ldexp, run_ldexp),
    BOTH(frexp, frexp, run_frexp),
    BOTH(modf, modf, run_modf),
    BOTH(lround, lround, run_to_long),
    BOTH(llround, lround, run_to_long),
    BOTH(lrint, lrint, run_to_long),
    BOTH(llrint, lrint, run_to_long),
    {NO_LIBFUNC},
};
