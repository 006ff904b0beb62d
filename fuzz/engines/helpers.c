/* The functions of libgcc and compiler-rt that other compilers' code calls without being told to,
 * computed with this compiler's own 128-bit integers. */
#include "fuzz/engines/callee.h"

#include "reference-interp/values/float_bits.h"

#include <math.h>

__extension__ typedef __int128 Int128;

typedef enum HelperKind {
    HELPER_DIVIDE,
    HELPER_REMAINDER,
    HELPER_MULTIPLY,
    HELPER_MULTIPLY_CHECKED,
    HELPER_SHIFT_LEFT,
    HELPER_SHIFT_RIGHT,
    HELPER_TO_FLOAT,
    HELPER_FROM_FLOAT,
    HELPER_POWER,
    HELPER_SINE_AND_COSINE,
} HelperKind;

typedef struct RuntimeHelper {
    const char *name;
    HelperKind kind;
    bool is_signed;
    Type type; /* the float type, or the integer type of a checked multiplication */
} RuntimeHelper;

static const RuntimeHelper helpers[] = {
    {"__divti3", HELPER_DIVIDE, true},
    {"__udivti3", HELPER_DIVIDE, false},
    {"__modti3", HELPER_REMAINDER, true},
    {"__umodti3", HELPER_REMAINDER, false},
    {"__multi3", HELPER_MULTIPLY},
    {"__mulodi4", HELPER_MULTIPLY_CHECKED, true, TYPE_I64},
    {"__muloti4", HELPER_MULTIPLY_CHECKED, true, TYPE_I128},
    {"__ashlti3", HELPER_SHIFT_LEFT},
    {"__ashrti3", HELPER_SHIFT_RIGHT, true},
    {"__lshrti3", HELPER_SHIFT_RIGHT, false},
    {"__floattisf", HELPER_TO_FLOAT, true, TYPE_FLOAT},
    {"__floattidf", HELPER_TO_FLOAT, true, TYPE_DOUBLE},
    {"__floatuntisf", HELPER_TO_FLOAT, false, TYPE_FLOAT},
    {"__floatuntidf", HELPER_TO_FLOAT, false, TYPE_DOUBLE},
    {"__fixsfti", HELPER_FROM_FLOAT, true, TYPE_FLOAT},
    {"__fixdfti", HELPER_FROM_FLOAT, true, TYPE_DOUBLE},
    {"__fixunssfti", HELPER_FROM_FLOAT, false, TYPE_FLOAT},
    {"__fixunsdfti", HELPER_FROM_FLOAT, false, TYPE_DOUBLE},
    {"__powisf2", HELPER_POWER, true, TYPE_FLOAT},
    {"__powidf2", HELPER_POWER, true, TYPE_DOUBLE},
    {"sincosf", HELPER_SINE_AND_COSINE, true, TYPE_FLOAT},
    {"sincos", HELPER_SINE_AND_COSINE, true, TYPE_DOUBLE},
};

static Uint128 take_wide(HostCall *call)
{
    uint64_t low = host_call_argument(call, false);
    return (Uint128)host_call_argument(call, false) << 64 | low;
}

static double take_real(HostCall *call, Type t)
{
    return double_of_bits(t, host_call_argument(call, true));
}

static const char *give_wide(HostCall *call, Uint128 value)
{
    const Abi *abi = machine_abi(call->machine);
    call->returned->integers[abi->integer_results[0]] = (uint64_t)value;
    call->returned->integers[abi->integer_results[1]] = (uint64_t)(value >> 64);
    return NULL;
}

static const char *give_float(HostCall *call, Type t, uint64_t bits)
{
    memcpy(call->returned->vectors[0], &bits, scalar_bits(t) / 8);
    return NULL;
}

/* Through the pointer that is the next argument. */
static const char *give_through(HostCall *call, uint64_t bits, uint32_t size)
{
    uint64_t address = host_call_argument(call, false);
    if (machine_accessible(call->machine, address, true) < size)
        return "bad access";
    memcpy(machine_pointer(address), &bits, size);
    return NULL;
}

static const char *divide(const RuntimeHelper *helper, HostCall *call)
{
    Uint128 a = take_wide(call), b = take_wide(call);
    if (!b)
        return "division error";
    Uint128 quotient = !helper->is_signed ? a / b
                       : (Int128)b == -1  ? -a
                                          : (Uint128)((Int128)a / (Int128)b);
    return give_wide(call, helper->kind == HELPER_DIVIDE ? quotient : a - quotient * b);
}

static const char *multiply_checked(const RuntimeHelper *helper, HostCall *call)
{
    bool is_wide = helper->type == TYPE_I128;
    Int128 a = is_wide ? (Int128)take_wide(call) : (int64_t)host_call_argument(call, false);
    Int128 b = is_wide ? (Int128)take_wide(call) : (int64_t)host_call_argument(call, false);
    Int128 product = (Int128)((Uint128)a * (Uint128)b);
    bool overflows = !is_wide  ? product != (int64_t)product
                     : a == -1 ? b && product == b
                               : a && product / a != b;
    give_wide(call, (Uint128)product);
    return give_through(call, overflows, sizeof(int32_t));
}

static const char *shift(const RuntimeHelper *helper, HostCall *call)
{
    Uint128 a = take_wide(call);
    uint32_t count = host_call_argument(call, false) % 128;
    if (helper->kind == HELPER_SHIFT_LEFT)
        return give_wide(call, a << count);
    return give_wide(call, helper->is_signed ? (Uint128)((Int128)a >> count) : a >> count);
}

static uint64_t to_float(const RuntimeHelper *helper, Uint128 a)
{
    if (helper->type == TYPE_FLOAT)
        return bits_of_float(helper->is_signed ? (float)(Int128)a : (float)a);
    return bits_of_double(helper->is_signed ? (double)(Int128)a : (double)a);
}

/* Out of range, the result is junk. */
static Uint128 from_float(const RuntimeHelper *helper, double x)
{
    if (helper->is_signed)
        return x >= -0x1p127 && x < 0x1p127 ? (Uint128)(Int128)x : JUNK;
    return x > -1 && x < 0x1p128 ? (Uint128)x : JUNK;
}

static const char *sine_and_cosine(Type t, HostCall *call)
{
    double x = take_real(call, t);
    bool is_narrow = t == TYPE_FLOAT;
    uint64_t sine = is_narrow ? bits_of_float(sinf((float)x)) : bits_of_double(sin(x));
    uint64_t cosine = is_narrow ? bits_of_float(cosf((float)x)) : bits_of_double(cos(x));
    const char *fault = give_through(call, sine, scalar_bits(t) / 8);
    return fault ? fault : give_through(call, cosine, scalar_bits(t) / 8);
}

static const char *run_helper(const RuntimeHelper *helper, HostCall *call)
{
    Type t = helper->type;
    switch (helper->kind) {
    case HELPER_DIVIDE:
    case HELPER_REMAINDER: return divide(helper, call);
    case HELPER_MULTIPLY: return give_wide(call, take_wide(call) * take_wide(call));
    case HELPER_MULTIPLY_CHECKED: return multiply_checked(helper, call);
    case HELPER_SHIFT_LEFT:
    case HELPER_SHIFT_RIGHT: return shift(helper, call);
    case HELPER_TO_FLOAT: return give_float(call, t, to_float(helper, take_wide(call)));
    case HELPER_FROM_FLOAT: return give_wide(call, from_float(helper, take_real(call, t)));
    case HELPER_POWER: {
        double power = pow(take_real(call, t), (int32_t)host_call_argument(call, false));
        return give_float(call, t, native_bits(t, power));
    }
    case HELPER_SINE_AND_COSINE: return sine_and_cosine(t, call);
    }
    return NULL;
}

bool callee_answer_helper(HostCall *call, const char **fault)
{
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        if (strcmp(helpers[i].name, call->name) == 0) {
            call->wrote_registers = true;
            *fault = run_helper(&helpers[i], call);
            return true;
        }
    }
    *fault = NULL;
    bool is_known = callee_answer_quad_helper(call);
    call->wrote_registers |= is_known;
    return is_known;
}
