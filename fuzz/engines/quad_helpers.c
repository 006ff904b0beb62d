/* The functions on fp128 of libgcc, compiler-rt and the C library, which compiled code calls for
 * operations. Their names are taken apart, for they follow a pattern. */
#include "fuzz/engines/callee.h"

#include "reference-interp/values/real.h"

__extension__ typedef __int128 Int128;

static bool skip(const char **name, const char *prefix)
{
    bool matches = !strncmp(*name, prefix, strlen(prefix));
    *name += matches ? strlen(prefix) : 0;
    return matches;
}

static Type skip_mode(const char **name)
{
    static const struct {
        const char *letters;
        Type type;
    } modes[] = {{"si", TYPE_I32},   {"di", TYPE_I64},    {"ti", TYPE_I128},
                 {"sf", TYPE_FLOAT}, {"df", TYPE_DOUBLE}, {"tf", TYPE_FP128}};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (skip(name, modes[i].letters))
            return modes[i].type;
    return TYPE_VOID;
}

static Real take_real(HostCall *call, Type t)
{
    Uint128 bits = 0;
    memcpy(&bits, call->registers->vectors[call->floats_taken++], scalar_bits(t) / 8);
    return real_from_bits(float_format(t), bits);
}

static void give_real(HostCall *call, Type t, Real x)
{
    Uint128 bits = real_to_bits(float_format(t), x);
    memcpy(call->returned->vectors[0], &bits, scalar_bits(t) / 8);
}

static Real take_integer(HostCall *call, Type t, bool is_signed)
{
    uint64_t low = host_call_argument(call, false);
    if (t != TYPE_I128)
        return is_signed ? (Real)sign_extend(low, t) : (Real)(low & low_mask(t));
    Uint128 bits = (Uint128)host_call_argument(call, false) << 64 | low;
    return is_signed ? (Real)(Int128)bits : (Real)bits;
}

static void give_integer(HostCall *call, Type t, Uint128 bits)
{
    const Abi *abi = machine_abi(call->machine);
    for (uint32_t word = 0; 64 * word < t; word++)
        call->returned->integers[abi->integer_results[word]] = (uint64_t)(bits >> 64 * word);
}

/* Out of range, the result is junk. */
static Uint128 truncated(Real x)
{
    Real size = x < 0 ? -x : x;
    if (!(size < real_scaled(1, 128)))
        return ~(Uint128)0;
    Uint128 whole = (Uint128)size;
    return x < 0 ? -whole : whole;
}

static bool answer_conversion(HostCall *call, const char *name)
{
    bool is_unsigned = skip(&name, "__floatun") || skip(&name, "__fixuns");
    if (!is_unsigned && !skip(&name, "__float") && !skip(&name, "__fix") &&
        !skip(&name, "__extend") && !skip(&name, "__trunc"))
        return false;
    Type from = skip_mode(&name), to = skip_mode(&name);
    if (!from || !to || (from != TYPE_FP128 && to != TYPE_FP128))
        return false;
    Real x = type_is_int(from) ? take_integer(call, from, !is_unsigned) : take_real(call, from);
    if (type_is_int(to))
        give_integer(call, to, truncated(x));
    else
        give_real(call, to, x);
    return true;
}

/* Each gives -1, 0 or 1, and for a NaN whichever makes its own relation false. */
static bool answer_comparison(HostCall *call, const char *name)
{
    static const char *const names[] = {"__unordtf2", "__getf2", "__gttf2", "__eqtf2",
                                        "__netf2",    "__letf2", "__lttf2"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) != 0)
            continue;
        Real x = take_real(call, TYPE_FP128), y = take_real(call, TYPE_FP128);
        int order = real_is_nan(x) || real_is_nan(y) ? (name[2] == 'g' ? -1 : 1)
                    : i == 0                         ? 0
                                                     : (x > y) - (x < y);
        give_integer(call, TYPE_I64, (Uint128)order);
        return true;
    }
    return false;
}

/* On AArch64, sinl is sinf128. */
static bool is_function(const HostCall *call, const char *stem)
{
    const char *rest = call->name;
    return skip(&rest, stem) &&
           (!strcmp(rest, "f128") ||
            (machine_abi(call->machine) == abi_of(ARCH_AARCH64) && !strcmp(rest, "l")));
}

static Op operation_called(const HostCall *call)
{
    static const char *const basic[OP_COUNT] = {[OP_FADD] = "__addtf3",
                                                [OP_FSUB] = "__subtf3",
                                                [OP_FMUL] = "__multf3",
                                                [OP_FDIV] = "__divtf3"};
    for (Op op = 0; op < OP_COUNT; op++)
        if (real_computes(op) &&
            (basic[op]
                 ? !strcmp(call->name, basic[op])
                 : is_function(call, op == OP_FREM ? "fmod" : op_table[op].text + strlen("llvm."))))
            return op;
    return OP_DELETED;
}

/* The compiler gives the address of a slot in its frame. */
static bool give_through(HostCall *call, const void *bytes, uint32_t size)
{
    uint64_t address = host_call_argument(call, false);
    return machine_accessible(call->machine, address, true) >= size &&
           memcpy(machine_pointer(address), bytes, size);
}

static bool answer_with_two_parts(HostCall *call)
{
    if (!is_function(call, "ldexp") && !is_function(call, "frexp") && !is_function(call, "modf"))
        return false;
    Real x = take_real(call, TYPE_FP128);
    if (call->name[0] == 'l') {
        give_real(call, TYPE_FP128, real_scaled(x, (int32_t)host_call_argument(call, false)));
        return true;
    }
    if (call->name[0] == 'f') {
        int exponent = 0;
        give_real(call, TYPE_FP128, real_fraction(x, &exponent));
        return give_through(call, &exponent, sizeof exponent);
    }
    Real whole = real_compute(float_format(TYPE_FP128), OP_FTRUNC, x, 0, 0);
    give_real(call, TYPE_FP128, real_after_point(x));
    return give_through(call, &whole, sizeof whole);
}

bool callee_answer_quad_helper(HostCall *call)
{
    if (answer_conversion(call, call->name) || answer_comparison(call, call->name) ||
        answer_with_two_parts(call))
        return true;
    Op op = operation_called(call);
    if (!op)
        return false;
    Real x = take_real(call, TYPE_FP128), y = take_real(call, TYPE_FP128);
    give_real(call, TYPE_FP128,
              real_compute(float_format(TYPE_FP128), op, x, y, take_real(call, TYPE_FP128)));
    return true;
}
