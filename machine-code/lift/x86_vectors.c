/* x86-64: SSE2 to SSE4.2 and their kin in AVX, less what computes with floats. */
#include "machine-code/lift/x86.h"

enum { MAX_LANES_OF_VECTOR = 16, HALF = 64 };
enum { UNALIGNED = 1, INVERTS = 1, SIGNED = 1, HIGH = 1 };

/* The lanes of both operands, the destination's first. */
typedef struct Operands {
    uint32_t count; /* in each */
    Value lanes[2 * MAX_LANES_OF_VECTOR];
} Operands;

static Operands operands_of(X86Instruction *x, Type lane)
{
    VectorValue a = x86_read_vector(x, 0), b = x86_read_vector(x, 1);
    bool are_same = memcmp(&a, &b, sizeof a) == 0;
    Operands o = {X86_PART_BITS / lane};
    for (uint32_t i = 0; i < o.count; i++) {
        o.lanes[i] = lift_lane(x->l, a, lane, i);
        o.lanes[o.count + i] = are_same ? o.lanes[i] : lift_lane(x->l, b, lane, i);
    }
    return o;
}

static void write_lanes(X86Instruction *x, const Value *lanes, uint32_t count)
{
    x86_write_vector(x, lift_from_lanes(x->l, lanes, count));
}

/* Moves */

static void move(X86Instruction *x)
{
    uint32_t memory = !x86_is_memory(x, 0);
    if (!x86_is_memory(x, memory)) {
        x86_write_vector(x, x86_read_vector(x, 1));
        return;
    }
    if (x->form->variant != UNALIGNED && !x->part)
        lift_require_aligned(x->l, x86_effective_address(x, memory),
                             x->part_count * X86_PART_BYTES);
    Value address = x86_address_plus(x, memory, x->part * X86_PART_BYTES);
    if (memory)
        x86_write_vector(x, lift_load_vector(x->l, address));
    else
        lift_store_vector(x->l, address, x86_read_vector(x, 1));
}

/* movd and movq. Capstone calls some of the second by the first's name. */
static void move_low(X86Instruction *x)
{
    uint32_t general = x86_is_vector(x, 0);
    bool is_wide = x->form->lane == TYPE_I64 || x->is_wide;
    x->is_refused |= !x86_is_vector(x, !general);
    Value value = x86_read(x, 1, is_wide ? TYPE_I64 : TYPE_I32);
    if (general)
        write_lanes(x, &value, 1);
    else
        x86_write(x, 0, value);
}

static void move_scalar(X86Instruction *x)
{
    if (!x86_is_vector(x, 0) && !x86_is_vector(x, 1)) { /* movsd is also a string instruction */
        x->is_refused = true;
        return;
    }
    Value value = x86_read(x, 1, x->form->lane);
    if (x86_is_memory(x, 0))
        x86_write(x, 0, value);
    else if (x86_is_memory(x, 1))
        write_lanes(x, &value, 1);
    else
        x86_write_vector(x, lift_with_lane(x->l, x86_read_vector(x, 0), 0, value));
}

/* Between memory, or the other half of a register, and the half that `variant` says. */
static void move_half(X86Instruction *x)
{
    uint32_t half = x->form->variant;
    if (x86_is_memory(x, 0)) {
        x86_write(x, 0, x86_read_vector(x, 1).halves[half]);
        return;
    }
    Value value =
        x86_is_memory(x, 1) ? x86_read(x, 1, TYPE_I64) : x86_read_vector(x, 1).halves[!half];
    x86_write_vector(x, lift_with_lane(x->l, x86_read_vector(x, 0), half, value));
}

static void duplicate_low(X86Instruction *x)
{
    Value value = x->part_count > 1 ? x86_read_vector(x, 1).halves[0] : x86_read(x, 1, TYPE_I64);
    x86_write_vector(x, (VectorValue){{value, value}});
}

static void extract(X86Instruction *x)
{
    Type lane = x->form->lane;
    Value value =
        lift_lane(x->l, x86_read_vector(x, 1), lane, x86_control_byte(x) % (X86_PART_BITS / lane));
    x86_write(x, 0, x86_is_memory(x, 0) ? value : lift_resize(x->l, value, TYPE_I64, false));
}

static void insert(X86Instruction *x)
{
    Type lane = x->form->lane;
    x86_write_vector(x, lift_with_lane(x->l, x86_read_vector(x, 0),
                                       x86_control_byte(x) % (X86_PART_BITS / lane),
                                       x86_read(x, 1, lane)));
}

static void insert_single(X86Instruction *x)
{
    Lifter *l = x->l;
    uint32_t control = x86_control_byte(x);
    Value value = x86_is_memory(x, 1) ? x86_read(x, 1, TYPE_I32)
                                      : lift_lane(l, x86_read_vector(x, 1), TYPE_I32, control >> 6);
    VectorValue vector = lift_with_lane(l, x86_read_vector(x, 0), control >> 4 & 3, value);
    for (uint32_t i = 0; i < 4; i++)
        vector =
            control >> i & 1 ? lift_with_lane(l, vector, i, lift_constant(l, TYPE_I32, 0)) : vector;
    x86_write_vector(x, vector);
}

static void gather_signs(X86Instruction *x)
{
    Lifter *l = x->l;
    uint32_t count = X86_PART_BITS / x->form->lane;
    Value signs = NO_VALUE;
    for (uint32_t i = 0; i < x->part_count * count; i++) {
        Value sign =
            lift_sign(l, lift_lane(l, x86_read_part(x, 1, i / count), x->form->lane, i % count));
        signs = signs ? lift_join(l, sign, signs) : sign;
    }
    x86_write(x, 0, lift_resize(l, signs, TYPE_I64, false));
}

/* From lanes of `lane` to lanes of `how`. */
static void widen(X86Instruction *x)
{
    Type from = x->form->lane, to = x->form->how;
    uint32_t count = X86_PART_BITS / to;
    Value narrow = x86_read(x, 1, count * from), lanes[MAX_LANES_OF_VECTOR];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = lift_resize(x->l, lift_part(x->l, narrow, i * from, from), to, x->form->variant);
    write_lanes(x, lanes, count);
}

/* Shuffles */

typedef enum Pattern {
    UNPACK_LOW,
    UNPACK_HIGH,
    BY_FIELDS,      /* pshufd */
    BY_LOW_FIELDS,  /* pshuflw */
    BY_HIGH_FIELDS, /* pshufhw */
    FROM_EACH,      /* shufps and shufpd */
    BY_BITS,        /* a blend */
    EITHER,         /* vpermilpd */
    ALIGNED,        /* palignr */
    EVEN_TWICE,
    ODD_TWICE,
} Pattern;

/* An index among the lanes of both operands, or past them for a zero. */
static uint32_t source_lane(const X86Instruction *x, uint32_t i, uint32_t count)
{
    uint32_t control = x86_control_byte(x);
    uint32_t field = control >> 2 * (i % 4) & 3, bit = control >> (x->part * count + i) % 8 & 1;
    switch ((Pattern)x->form->how) {
    case UNPACK_LOW: return i / 2 + i % 2 * count;
    case UNPACK_HIGH: return i / 2 + i % 2 * count + count / 2;
    case BY_FIELDS: return count + field;
    case BY_LOW_FIELDS: return count + (i < 4 ? field : i);
    case BY_HIGH_FIELDS: return count + (i < 4 ? i : 4 + field);
    case FROM_EACH: return (i < count / 2 ? 0 : count) + (count == 4 ? field : bit);
    case BY_BITS: return i + bit * count;
    case EITHER: return count + bit;
    case ALIGNED: return i + control < 2 * count ? (i + control + count) % (2 * count) : 2 * count;
    case EVEN_TWICE: return count + (i & ~1U);
    case ODD_TWICE: return count + (i | 1);
    }
    return 0;
}

/* `how` is a Pattern. */
static void shuffle(X86Instruction *x)
{
    Operands o = operands_of(x, x->form->lane);
    Value lanes[MAX_LANES_OF_VECTOR];
    for (uint32_t i = 0; i < o.count; i++) {
        uint32_t from = source_lane(x, i, o.count);
        lanes[i] = from < 2 * o.count ? o.lanes[from] : lift_constant(x->l, x->form->lane, 0);
    }
    write_lanes(x, lanes, o.count);
}

/* vpermilps and vpermilpd also have forms that take their control from a vector. */
static void permute(X86Instruction *x)
{
    x->is_refused |= x->operands[x->operand_count - 1].type != X86_OP_IMM;
    shuffle(x);
}

static void shuffle_bytes(X86Instruction *x)
{
    Lifter *l = x->l;
    Operands o = operands_of(x, TYPE_I8);
    Value lanes[MAX_LANES_OF_VECTOR];
    for (uint32_t i = 0; i < o.count; i++) {
        Value control = o.lanes[o.count + i], index = lift_part(l, control, 0, 4),
              byte = o.lanes[0];
        for (uint32_t k = 1; k < o.count; k++)
            byte = lift_select(l, lift_compare(l, PRED_EQ, index, lift_constant(l, 4, k)),
                               o.lanes[k], byte);
        lanes[i] = lift_select(l, lift_sign(l, control), lift_constant(l, TYPE_I8, 0), byte);
    }
    write_lanes(x, lanes, o.count);
}

static void blend_by_signs(X86Instruction *x)
{
    Lifter *l = x->l;
    Operands o = operands_of(x, x->form->lane);
    VectorValue mask = x->is_avx ? x86_read_vector(x, 2) : *lift_vector(l, 0);
    for (uint32_t i = 0; i < o.count; i++)
        o.lanes[i] = lift_select(l, lift_sign(l, lift_lane(l, mask, x->form->lane, i)),
                                 o.lanes[o.count + i], o.lanes[i]);
    write_lanes(x, o.lanes, o.count);
}

/* It comes just before the count. */
static VectorValue shifted_vector(X86Instruction *x)
{
    return x86_read_vector(x, x->operand_count - 2);
}

static void shift_bytes(X86Instruction *x)
{
    VectorValue vector = shifted_vector(x);
    Value lanes[MAX_LANES_OF_VECTOR];
    for (uint32_t i = 0; i < COUNT_OF(lanes); i++) {
        uint32_t from = x->form->how == OP_SHL ? i - x86_control_byte(x) : i + x86_control_byte(x);
        lanes[i] = from < COUNT_OF(lanes) ? lift_lane(x->l, vector, TYPE_I8, from)
                                          : lift_constant(x->l, TYPE_I8, 0);
    }
    write_lanes(x, lanes, COUNT_OF(lanes));
}

static void pack(X86Instruction *x)
{
    Operands o = operands_of(x, x->form->lane);
    for (uint32_t i = 0; i < 2 * o.count; i++)
        o.lanes[i] = lift_saturate(x->l, o.lanes[i], x->form->lane / 2, x->form->variant);
    write_lanes(x, o.lanes, 2 * o.count);
}

/* Arithmetic */

typedef Value LaneOperation(Lifter *l, const X86Form *form, Value a, Value b);

static void each_lane(X86Instruction *x, LaneOperation *operation)
{
    Operands o = operands_of(x, x->form->lane);
    Value lanes[MAX_LANES_OF_VECTOR];
    for (uint32_t i = 0; i < o.count; i++)
        lanes[i] = operation(x->l, x->form, o.lanes[i], o.lanes[o.count + i]);
    write_lanes(x, lanes, o.count);
}

#define LANEWISE(name) \
    static Value name##_lane(Lifter *l, const X86Form *form, Value a, Value b); \
    static void name(X86Instruction *x) \
    { \
        each_lane(x, name##_lane); \
    } \
    static Value name##_lane(Lifter *l, const X86Form *form, Value a, Value b)

LANEWISE(binary)
{
    return lift_binary(l, form->how, form->variant == INVERTS ? lift_not(l, a) : a, b);
}

LANEWISE(compare)
{
    return lift_resize(l, lift_compare(l, form->how, a, b), form->lane, true);
}

LANEWISE(absolute)
{
    (void)a;
    return lift_unary(l, form->how, b);
}

static Value wide_product(Lifter *l, Value a, Value b, bool is_signed)
{
    Type wide = 2 * lift_width(l, a);
    Value first = lift_resize(l, a, wide, is_signed);
    return lift_binary(l, OP_MUL, first, lift_resize(l, b, wide, is_signed));
}

LANEWISE(multiply_high)
{
    return lift_part(l, wide_product(l, a, b, form->variant), form->lane, form->lane);
}

LANEWISE(multiply_low_halves)
{
    Value first = lift_part(l, a, 0, TYPE_I32);
    return wide_product(l, first, lift_part(l, b, 0, TYPE_I32), form->variant);
}

LANEWISE(multiply_and_add)
{
    Value products[2];
    for (uint32_t i = 0, half = form->lane / 2; i < COUNT_OF(products); i++) {
        Value first = lift_part(l, a, i * half, half);
        products[i] = wide_product(l, first, lift_part(l, b, i * half, half), true);
    }
    return lift_binary(l, OP_ADD, products[0], products[1]);
}

LANEWISE(average)
{
    Type wide = 2 * form->lane;
    Value sum = lift_resize(l, a, wide, false);
    sum = lift_binary(l, OP_ADD, sum, lift_resize(l, b, wide, false));
    return lift_part(l, lift_binary(l, OP_ADD, sum, lift_constant(l, wide, 1)), 1, form->lane);
}

LANEWISE(sum_differences)
{
    Value sum = lift_constant(l, TYPE_I16, 0);
    for (uint32_t low = 0; low < form->lane; low += TYPE_I8) {
        Value x = lift_part(l, a, low, TYPE_I8), y = lift_part(l, b, low, TYPE_I8);
        Value larger = y == lift_constant(l, TYPE_I8, 0) ? x : lift_binary(l, OP_UMAX, x, y);
        Value gap = larger == x ? x : lift_binary(l, OP_SUB, larger, lift_binary(l, OP_UMIN, x, y));
        sum = lift_binary(l, OP_ADD, sum, lift_resize(l, gap, TYPE_I16, false));
    }
    return lift_resize(l, sum, form->lane, false);
}

/* A count past the lane's width shifts everything out. */
static Value shifted_lane(Lifter *l, const X86Form *form, Value a, Value count)
{
    Type lane = form->lane;
    uint64_t known;
    if (lift_is_constant(l, count, &known))
        return lift_shift(l, form->how, a, (uint32_t)MIN(known, lane));
    Value fits = lift_compare(l, PRED_ULT, count, lift_constant(l, lift_width(l, count), lane));
    Value moved = lift_binary(l, form->how, a, lift_part(l, count, 0, lane));
    return lift_select(l, fits, moved, lift_shift(l, form->how, a, lane));
}

static void shift_each(X86Instruction *x)
{
    each_lane(x, shifted_lane);
}

static void shift(X86Instruction *x)
{
    Lifter *l = x->l;
    Type lane = x->form->lane;
    VectorValue vector = shifted_vector(x);
    Value count = x->operands[x->operand_count - 1].type == X86_OP_IMM
                      ? lift_constant(l, TYPE_I64, x86_control_byte(x))
                      : x86_read_part(x, 1, 0).halves[0];
    Value lanes[MAX_LANES_OF_VECTOR];
    for (uint32_t i = 0; i < X86_PART_BITS / lane; i++)
        lanes[i] = shifted_lane(l, x->form, lift_lane(l, vector, lane, i), count);
    write_lanes(x, lanes, X86_PART_BITS / lane);
}

/* Of all bits, or with a `lane`, of the signs. */
static void test(X86Instruction *x)
{
    Lifter *l = x->l;
    Type lane = x->form->lane ? x->form->lane : HALF;
    Value zero = lift_constant(l, lane, 0), no = lift_constant(l, TYPE_I1, 0);
    Value common[] = {zero, zero}, are_apart[COUNT_OF(common)];
    for (x->part = 0; x->part < x->part_count; x->part++) {
        Operands o = operands_of(x, lane);
        for (uint32_t i = 0; i < o.count; i++)
            for (uint32_t inverts = 0; inverts < COUNT_OF(common); inverts++) {
                Value first = inverts ? lift_not(l, o.lanes[i]) : o.lanes[i];
                common[inverts] = lift_binary(l, OP_OR, common[inverts],
                                              lift_binary(l, OP_AND, first, o.lanes[o.count + i]));
            }
    }
    for (uint32_t i = 0; i < COUNT_OF(common); i++)
        are_apart[i] = lift_compare(l, x->form->lane ? PRED_SGE : PRED_EQ, common[i], zero);
    *lift_conditions(l) = conditions_from(l, are_apart[0], no, are_apart[1], no);
    lift_conditions(l)->of[IS_PARITY_EVEN] = no;
}

#define ROW X86_SSE_ROW
#define AVX X86_AVX_ROW
#define BYTES_AND_WORDS(name, lift, how, ...) \
    ROW(name##B, lift, how, 8, __VA_ARGS__), ROW(name##W, lift, how, 16, __VA_ARGS__)
#define UP_TO_DWORDS(name, lift, how) \
    BYTES_AND_WORDS(name, lift, how, 0), ROW(name##D, lift, how, 32)
#define EVERY_SIZE(name, lift, how) UP_TO_DWORDS(name, lift, how), ROW(name##Q, lift, how, 64)
#define BITWISE(name, how, variant) \
    ROW(P##name, binary, how, 64, variant), ROW(name##PS, binary, how, 64, variant), \
        ROW(name##PD, binary, how, 64, variant)
#define UNPACKS(half, pattern) \
    ROW(PUNPCK##half##BW, shuffle, pattern, 8), ROW(PUNPCK##half##WD, shuffle, pattern, 16), \
        ROW(PUNPCK##half##DQ, shuffle, pattern, 32), ROW(PUNPCK##half##QDQ, shuffle, pattern, 64), \
        ROW(UNPCK##half##PS, shuffle, pattern, 32), ROW(UNPCK##half##PD, shuffle, pattern, 64)
#define WIDENINGS(name, variant) \
    ROW(name##BW, widen, 16, 8, variant), ROW(name##BD, widen, 32, 8, variant), \
        ROW(name##BQ, widen, 64, 8, variant), ROW(name##WD, widen, 32, 16, variant), \
        ROW(name##WQ, widen, 64, 16, variant), ROW(name##DQ, widen, 64, 32, variant)

/* clang-format off */
const X86Form x86_vector_forms[] = {
    ROW(MOVAPS, move), ROW(MOVAPD, move), ROW(MOVDQA, move),
    ROW(MOVNTPS, move), ROW(MOVNTPD, move), ROW(MOVNTDQ, move),
    ROW(MOVUPS, move, .variant = UNALIGNED), ROW(MOVUPD, move, .variant = UNALIGNED),
    ROW(MOVDQU, move, .variant = UNALIGNED),
    ROW(MOVD, move_low, .lane = 32), ROW(MOVQ, move_low, .lane = 64),
    ROW(MOVSS, move_scalar, .lane = 32), ROW(MOVSD, move_scalar, .lane = 64),
    ROW(MOVLPS, move_half), ROW(MOVLPD, move_half), ROW(MOVHLPS, move_half),
    ROW(MOVHPS, move_half, .variant = HIGH), ROW(MOVHPD, move_half, .variant = HIGH),
    ROW(MOVLHPS, move_half, .variant = HIGH),
    ROW(MOVDDUP, duplicate_low),
    EVERY_SIZE(PEXTR, extract, 0), ROW(EXTRACTPS, extract, .lane = 32),
    EVERY_SIZE(PINSR, insert, 0), ROW(INSERTPS, insert_single),
    ROW(PMOVMSKB, gather_signs, .lane = 8, .crosses_parts = true),
    ROW(MOVMSKPS, gather_signs, .lane = 32, .crosses_parts = true),
    ROW(MOVMSKPD, gather_signs, .lane = 64, .crosses_parts = true),
    WIDENINGS(PMOVZX, 0), WIDENINGS(PMOVSX, SIGNED),

    UNPACKS(L, UNPACK_LOW), UNPACKS(H, UNPACK_HIGH),
    ROW(PSHUFD, shuffle, BY_FIELDS, 32),
    ROW(PSHUFLW, shuffle, BY_LOW_FIELDS, 16), ROW(PSHUFHW, shuffle, BY_HIGH_FIELDS, 16),
    ROW(SHUFPS, shuffle, FROM_EACH, 32), ROW(SHUFPD, shuffle, FROM_EACH, 64),
    ROW(PBLENDW, shuffle, BY_BITS, 16), ROW(BLENDPS, shuffle, BY_BITS, 32),
    ROW(BLENDPD, shuffle, BY_BITS, 64), AVX(PBLENDD, shuffle, BY_BITS, 32),
    AVX(PERMILPS, permute, BY_FIELDS, 32), AVX(PERMILPD, permute, EITHER, 64),
    ROW(PALIGNR, shuffle, ALIGNED, 8),
    ROW(MOVSLDUP, shuffle, EVEN_TWICE, 32), ROW(MOVSHDUP, shuffle, ODD_TWICE, 32),
    ROW(PSHUFB, shuffle_bytes),
    ROW(PBLENDVB, blend_by_signs, .lane = 8), ROW(BLENDVPS, blend_by_signs, .lane = 32),
    ROW(BLENDVPD, blend_by_signs, .lane = 64),
    ROW(PSLLDQ, shift_bytes, OP_SHL), ROW(PSRLDQ, shift_bytes, OP_LSHR),
    ROW(PACKSSWB, pack, 0, 16, SIGNED), ROW(PACKSSDW, pack, 0, 32, SIGNED),
    ROW(PACKUSWB, pack, 0, 16), ROW(PACKUSDW, pack, 0, 32),

    BITWISE(AND, OP_AND, 0), BITWISE(ANDN, OP_AND, INVERTS),
    BITWISE(OR, OP_OR, 0), BITWISE(XOR, OP_XOR, 0),
    ROW(PTEST, test, .crosses_parts = true), AVX(TESTPS, test, .lane = 32, .crosses_parts = true),
    AVX(TESTPD, test, .lane = 64, .crosses_parts = true),
    EVERY_SIZE(PADD, binary, OP_ADD), EVERY_SIZE(PSUB, binary, OP_SUB),
    BYTES_AND_WORDS(PADDS, binary, OP_SADD_SAT, 0), BYTES_AND_WORDS(PADDUS, binary, OP_UADD_SAT, 0),
    BYTES_AND_WORDS(PSUBS, binary, OP_SSUB_SAT, 0), BYTES_AND_WORDS(PSUBUS, binary, OP_USUB_SAT, 0),
    UP_TO_DWORDS(PMINS, binary, OP_SMIN), UP_TO_DWORDS(PMAXS, binary, OP_SMAX),
    UP_TO_DWORDS(PMINU, binary, OP_UMIN), UP_TO_DWORDS(PMAXU, binary, OP_UMAX),
    UP_TO_DWORDS(PABS, absolute, OP_ABS),
    BYTES_AND_WORDS(PAVG, average, 0, 0),
    EVERY_SIZE(PCMPEQ, compare, PRED_EQ), EVERY_SIZE(PCMPGT, compare, PRED_SGT),
    ROW(PMULLW, binary, OP_MUL, 16), ROW(PMULLD, binary, OP_MUL, 32),
    ROW(PMULHUW, multiply_high, 0, 16), ROW(PMULHW, multiply_high, 0, 16, SIGNED),
    ROW(PMULUDQ, multiply_low_halves, 0, 64), ROW(PMULDQ, multiply_low_halves, 0, 64, SIGNED),
    ROW(PMADDWD, multiply_and_add, 0, 32),
    ROW(PSADBW, sum_differences, 0, 64),
    ROW(PSLLW, shift, OP_SHL, 16), ROW(PSLLD, shift, OP_SHL, 32), ROW(PSLLQ, shift, OP_SHL, 64),
    ROW(PSRLW, shift, OP_LSHR, 16), ROW(PSRLD, shift, OP_LSHR, 32), ROW(PSRLQ, shift, OP_LSHR, 64),
    ROW(PSRAW, shift, OP_ASHR, 16), ROW(PSRAD, shift, OP_ASHR, 32),
    AVX(PSLLVD, shift_each, OP_SHL, 32), AVX(PSLLVQ, shift_each, OP_SHL, 64),
    AVX(PSRLVD, shift_each, OP_LSHR, 32), AVX(PSRLVQ, shift_each, OP_LSHR, 64),
    AVX(PSRAVD, shift_each, OP_ASHR, 32),
    {0},
};
/* clang-format on */
