/* The table of vector intrinsics, and their typing rule. */
#include "optimizer/ir/simd.h"

#include "optimizer/ir/constant.h"

/* The table's columns, without their prefixes. */
enum {
    I8 = 1 << 0,
    I16 = 1 << 1,
    I32 = 1 << 2,
    I64 = 1 << 3,
    FLOAT = 1 << 4,
    DOUBLE = 1 << 5,
    MIDDLE = I16 | I32,
    SMALL = I8 | MIDDLE,
    INTS = SMALL | I64,
    FLOATS = FLOAT | DOUBLE,

    SIGNED = SIMD_SIGNED,
    ROUNDS = SIMD_ROUNDS,
    SATURATES = SIMD_SATURATES,
    CLAMPS_AT_ZERO = SIMD_SIGNED | SIMD_SATURATES | SIMD_TO_UNSIGNED,
    DOUBLES = SIMD_DOUBLES,
    LOW_LANE = SIMD_LOW_LANE,
};

const SimdIntrinsic simd_intrinsics[] = {
#define X86(name, lanes, signature, recipe, op, traits, encoding) \
    {"llvm.x86." name, ARCH_X86_64, lanes, signature, RECIPE_##recipe, OP_##op, traits, encoding},
#define NEON(name, lanes, signature, recipe, op, traits, encoding) \
    {"llvm.aarch64.neon." name, ARCH_AARCH64, lanes,  signature, \
     RECIPE_##recipe,           OP_##op,      traits, encoding},
#include "optimizer/ir/simd.def"
#undef NEON
#undef X86
};

const uint32_t simd_intrinsic_count = COUNT_OF(simd_intrinsics);

const SimdIntrinsic *simd_named(const char *name, size_t length)
{
    for (uint32_t i = 0; i < simd_intrinsic_count; i++) {
        const SimdIntrinsic *simd = &simd_intrinsics[i];
        size_t stem = strlen(simd->name);
        if (length >= stem && !memcmp(name, simd->name, stem) &&
            (length == stem || (simd->architecture == ARCH_AARCH64 && name[stem] == '.')))
            return simd;
    }
    return NULL;
}

static bool suits_first(const Module *m, const SimdIntrinsic *simd, Type first)
{
    static const Type lanes[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_FLOAT, TYPE_DOUBLE};
    if (!type_is_vector(m, first))
        return false;
    bool may_be_half = simd->architecture == ARCH_AARCH64 && !strchr("NB", simd->signature[0]);
    uint32_t bits = type_bits(m, first);
    if (simd->signature[0] == 'L' ? bits != 64 : bits != 128 && !(bits == 64 && may_be_half))
        return false;
    for (uint32_t i = 0; i < COUNT_OF(lanes); i++)
        if (type_scalar(m, first) == lanes[i])
            return simd->lane_types >> i & 1 && (simd->signature[0] != 'N' || lanes[i] != TYPE_I8);
    return false;
}

Type simd_type(Module *m, const SimdIntrinsic *simd, char letter, Type first)
{
    if (!suits_first(m, simd, first))
        return TYPE_VOID;
    Type lane = type_scalar(m, first);
    uint32_t bits = scalar_bits(lane), count = type_lanes(m, first);
    switch (letter) {
    case 'L': return type_vector(m, type_int(2 * bits), count);
    case 'P': return type_vector(m, type_int(2 * bits), count / 2);
    case 'I': return type_vector(m, type_int(bits), count);
    case 'N': return type_vector(m, type_int(bits / 2), count);
    case 'K': return type_vector(m, type_int(bits / 2), 2 * count);
    case 'D': return type_vector(m, TYPE_I32, 4);
    case 'Q': return type_vector(m, TYPE_I64, 2);
    case 'F': return type_vector(m, TYPE_FLOAT, 4);
    case 'e': return bits < 32 ? TYPE_I32 : lane;
    case 'w': return type_int(MAX(2 * bits, 32));
    case 'l': return TYPE_I64;
    case 'p': return TYPE_I8;
    case 'T':
    case 'B': return first;
    default: return TYPE_I32;
    }
}

static bool constant_fits(const Func *f, Value v, char letter, Value x)
{
    enum { SSE_PREDICATES = 8 };
    if (!strchr("psr", letter))
        return true;
    uint64_t bits = scalar_bits(type_scalar(f->module, value_type(f, v)));
    return value_op(f, x) == OP_CONST &&
           const_unsigned(f, x) - (letter == 'r') < (letter == 'p' ? SSE_PREDICATES : bits);
}

bool simd_is_valid(const Func *f, Value v)
{
    Module *m = f->module;
    const SimdIntrinsic *simd = inst_simd(f, v);
    const char *letters = simd->signature + strlen("T:");
    if (operand_count(f, v) != strlen(letters))
        return false;
    Type first = value_type(f, operand(f, v, 0)), result = value_type(f, v);
    if (!suits_first(m, simd, first) ||
        (result != simd_type(m, simd, simd->signature[0], first) &&
         (simd->signature[0] != 'B' || result != type_vector(m, TYPE_I8, 8))))
        return false;
    for (uint32_t i = 0; letters[i]; i++) {
        Type wanted = letters[i] == 'B' ? result : simd_type(m, simd, letters[i], first);
        if (value_type(f, operand(f, v, i)) != wanted ||
            !constant_fits(f, v, letters[i], operand(f, v, i)))
            return false;
    }
    return true;
}
