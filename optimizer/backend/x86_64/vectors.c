/* Lane-wise operations on 128-bit vectors. Without AVX a memory operand must be aligned, so only
 * aligned loads, vector spill slots and pool constants are folded. */
#include "optimizer/backend/x86_64/patterns.h"

enum {
    CVTDQ2PS = MAP_0F | 0x5b,
    CVTTPS2DQ = PREFIX_F3 | MAP_0F | 0x5b,
    PADDQ = PACKED(0xd4),
    PBLENDVB = PACKED_38(0x10),
    PMULLW = PACKED(0xd5),
    PMULUDQ = PACKED(0xf4),
    PXOR = PACKED(0xef),
};

/* By log2 of the lane's size; 0 where there is no instruction. */
typedef Encoding ByLane[4];

static const ByLane lane_wise[OP_COUNT] = {
    [OP_ADD] = {PACKED(0xfc), PACKED(0xfd), PACKED(0xfe), PADDQ},
    [OP_SUB] = {PACKED(0xf8), PACKED(0xf9), PACKED(0xfa), PACKED(0xfb)},
    [OP_MUL] = {0, PMULLW, PACKED_38(0x40)},
    [OP_AND] = {PAND, PAND, PAND, PAND},
    [OP_OR] = {POR, POR, POR, POR},
    [OP_XOR] = {PXOR, PXOR, PXOR, PXOR},
    [OP_SMIN] = {PACKED_38(0x38), PACKED(0xea), PACKED_38(0x39)},
    [OP_SMAX] = {PACKED_38(0x3c), PACKED(0xee), PACKED_38(0x3d)},
    [OP_UMIN] = {PACKED(0xda), PACKED_38(0x3a), PACKED_38(0x3b)},
    [OP_UMAX] = {PACKED(0xde), PACKED_38(0x3e), PACKED_38(0x3f)},
    [OP_SADD_SAT] = {PACKED(0xec), PACKED(0xed)},
    [OP_UADD_SAT] = {PACKED(0xdc), PACKED(0xdd)},
    [OP_SSUB_SAT] = {PACKED(0xe8), PACKED(0xe9)},
    [OP_USUB_SAT] = {PACKED(0xd8), PACKED(0xd9)},
    [OP_ABS] = {PACKED_38(0x1c), PACKED_38(0x1d), PACKED_38(0x1e)},
};
static const ByLane equal = {PACKED(0x74), PACKED(0x75), PCMPEQD, PACKED_38(0x29)};
static const ByLane greater = {PACKED(0x64), PACKED(0x65), PACKED(0x66), PACKED_38(0x37)};

static uint32_t lane_log2(const Func *f, Value v)
{
    return floor_log2(x86_lane_size(f, v));
}

static bool has_float_lanes(const Func *f, Value v)
{
    return type_is_float(type_scalar(f->module, value_type(f, v)));
}

static bool shift_is_supported(const Func *f, Value v)
{
    Value count = operand(f, v, 1);
    if (const_splat_element(f, count))
        return true;
    return value_op(f, count) == OP_SPLAT && x86_lane_size(f, v) > 1 &&
           (value_op(f, v) != OP_ASHR || x86_lane_size(f, v) < 8);
}

bool x86_shifts_each_lane(const Func *f, Value v)
{
    return x86_lane_size(f, v) == 4 || (x86_lane_size(f, v) == 8 && value_op(f, v) != OP_ASHR);
}

bool x86_vector_is_supported(const Func *f, Value v, CpuFeatures features)
{
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    Predicate predicate = inst_at(f, v)->predicate;
    switch (op) {
    case OP_MUL:
    case OP_BLEND:
    case OP_WIDEN_LOW:
    case OP_WIDEN_HIGH:
    case OP_NARROW: return true;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return shift_is_supported(f, v) ||
               ((features & CPU_X86_AVX2) && x86_shifts_each_lane(f, v));
    case OP_SITOFP:
    case OP_FPTOSI: return x86_lane_size(f, v) == 4 && x86_lane_size(f, x) == 4;
    case OP_COMPARE_MASK:
        return predicate == PRED_EQ || predicate == PRED_SGT || x86_float_predicate(predicate) >= 0;
    default:
        return has_float_lanes(f, x) ? x86_float_is_supported(op)
                                     : lane_wise[op][lane_log2(f, x)] != 0;
    }
}

Vreg x86_splat_constant(Selector *s, uint64_t lane, uint32_t lane_size)
{
    uint64_t half = (lane & low_mask(8 * lane_size)) * (UINT64_MAX / low_mask(8 * lane_size));
    return select_constant(s, VREG_VECTOR, (MirConstant){CONSTANT_BITS, 16, .bits = {half, half}});
}

/* The slot or pool entry of a scalar is too short for a packed instruction to read. */
static MirOperand packed_source(const Selector *s, Vreg v)
{
    return vreg_kind(s->mir, v) == VREG_VECTOR ? x86_any(v) : mir_use(v);
}

Vreg x86_packed(Selector *s, Vreg result, Encoding encoding, Vreg x, Vreg y, int64_t immediate)
{
    result = result ? result : select_temp(s, VREG_VECTOR);
    select_emit(s, x86_inst_with(X86_REG_RM, encoding, 16, immediate),
                OPERANDS(x86_tied(result), mir_use(x), packed_source(s, y)));
    return result;
}

Vreg x86_packed_unary(Selector *s, Vreg result, Encoding encoding, Vreg x, int64_t immediate)
{
    result = result ? result : select_temp(s, VREG_VECTOR);
    select_emit(s, x86_inst_with(X86_REG_RM, encoding, 16, immediate),
                OPERANDS(mir_operand(ROLE_DEF_NEAR, result), packed_source(s, x)));
    return result;
}

/* Shifts */

/* For lanes of 2, 4 or 8 bytes; there is no arithmetic shift of the last. */
static Vreg shift_lanes(Selector *s, Vreg result, Op op, uint32_t lane, Vreg x, uint32_t count)
{
    Encoding digit = op == OP_SHL ? DIGIT(6) : op == OP_LSHR ? DIGIT(2) : DIGIT(4);
    result = result ? result : select_temp(s, VREG_VECTOR);
    select_emit(s,
                x86_inst_with(X86_ON_FIRST, IMMEDIATE_8 | digit | PACKED(0x70 + floor_log2(lane)),
                              16, count),
                OPERANDS(x86_tied(result), mir_use(x)));
    return result;
}

/* Bytes shift as words, and lose what they took from their neighbours. */
static Vreg shift_logically(Selector *s, Vreg result, Op op, uint32_t lane, Vreg x, uint32_t count)
{
    if (lane > 1)
        return shift_lanes(s, result, op, lane, x, count);
    Vreg kept = x86_splat_constant(s, op == OP_SHL ? 0xffU << count : 0xffU >> count, 1);
    return x86_packed(s, result, PAND, shift_lanes(s, NO_VREG, op, 2, x, count), kept, 0);
}

static void select_constant_shift(Selector *s, Value v, uint32_t count)
{
    Op op = value_op(s->f, v);
    uint32_t lane = x86_lane_size(s->f, v);
    Vreg result = select_reg(s, v), x = select_reg(s, operand(s->f, v, 0));
    if (op != OP_ASHR || lane == 2 || lane == 4) {
        shift_logically(s, result, op, lane, x, count);
        return;
    }
    /* Flipping the shifted sign bit and subtracting it extends it. */
    Vreg sign = x86_splat_constant(s, UINT64_C(1) << (8 * lane - 1 - count), lane);
    Vreg flipped =
        x86_packed(s, NO_VREG, PXOR, shift_logically(s, NO_VREG, OP_LSHR, lane, x, count), sign, 0);
    x86_packed(s, result, lane_wise[OP_SUB][floor_log2(lane)], flipped, sign, 0);
}

static void select_shift(Selector *s, Value v)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    uint32_t lane = x86_lane_size(f, v);
    Value constant = const_splat_element(f, operand(f, v, 1));
    if (constant) {
        select_constant_shift(s, v, (uint32_t)const_unsigned(f, constant) % (8 * lane));
        return;
    }
    if (!shift_is_supported(f, v)) {
        Encoding each = PACKED_38(op == OP_LSHR ? 0x45U : op == OP_ASHR ? 0x46U : 0x47U);
        x86_emit_binary(s, x86_inst(X86_REG_RM, each | (lane == 8 ? ALWAYS_W : 0U), 16),
                        select_reg(s, v), operand(f, v, 0), operand(f, v, 1), false);
        return;
    }
    Value scalar = operand(f, operand(f, v, 1), 0);
    Vreg amount = lane == 2 ? x86_select_extended(s, scalar, false) : select_reg(s, scalar);
    Vreg count = select_temp(s, VREG_VECTOR);
    select_emit(s, (MirInst){MIR_COPY, .size = 4}, OPERANDS(mir_def(count), mir_use(amount)));
    Encoding row = op == OP_SHL ? 0xf0 : op == OP_LSHR ? 0xd0 : 0xe0;
    x86_packed(s, select_reg(s, v), PACKED(row + floor_log2(lane)), select_reg(s, operand(f, v, 0)),
               count, 0);
}

/* Multiplication of the lanes that have no instruction */

static void multiply_bytes(Selector *s, Vreg result, Vreg x, Vreg y)
{
    Vreg even = x86_packed(s, NO_VREG, PMULLW, x, y, 0);
    even = x86_packed(s, NO_VREG, PAND, even, x86_splat_constant(s, 0x00ff, 2), 0);
    Vreg odd_x = shift_lanes(s, NO_VREG, OP_LSHR, 2, x, 8);
    Vreg odd_y = x86_packed(s, NO_VREG, PAND, y, x86_splat_constant(s, 0xff00, 2), 0);
    x86_packed(s, result, POR, even, x86_packed(s, NO_VREG, PMULLW, odd_x, odd_y, 0), 0);
}

static bool fits_low_dwords(const Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    if (op != OP_AGGREGATE)
        return (op == OP_WIDEN_LOW || op == OP_WIDEN_HIGH || op == OP_WIDEN_BOTH) &&
               inst_at(s->f, v)->aux == OP_ZEXT;
    uint64_t bits[2];
    select_vector_bits(s, v, bits);
    return (bits[0] | bits[1]) <= UINT32_MAX;
}

static void multiply_quadwords(Selector *s, Value v)
{
    Vreg factors[2] = {select_reg(s, operand(s->f, v, 0)), select_reg(s, operand(s->f, v, 1))};
    Vreg cross = NO_VREG;
    for (uint32_t i = 0; i < 2; i++) {
        if (fits_low_dwords(s, operand(s->f, v, i)))
            continue;
        Vreg high = shift_lanes(s, NO_VREG, OP_LSHR, 8, factors[i], 32);
        Vreg product = x86_packed(s, NO_VREG, PMULUDQ, high, factors[!i], 0);
        cross = cross ? x86_packed(s, NO_VREG, PADDQ, cross, product, 0) : product;
    }
    Vreg low =
        x86_packed(s, cross ? NO_VREG : select_reg(s, v), PMULUDQ, factors[0], factors[1], 0);
    if (cross)
        x86_packed(s, select_reg(s, v), PADDQ, low, shift_lanes(s, NO_VREG, OP_SHL, 8, cross, 32),
                   0);
}

static void select_compare(Selector *s, Value v)
{
    const Func *f = s->f;
    Predicate predicate = inst_at(f, v)->predicate;
    Value x = operand(f, v, 0);
    MirInst inst =
        x86_inst(X86_REG_RM, (predicate == PRED_EQ ? equal : greater)[lane_log2(f, x)], 16);
    if (has_float_lanes(f, x)) {
        inst.variant = FLOAT_COMPARE | x86_float_prefix(f->module, value_type(f, x));
        inst.immediate = x86_float_predicate(predicate);
    }
    x86_emit_binary(s, inst, select_reg(s, v), x, operand(f, v, 1), predicate == PRED_EQ);
}

static void select_blend(Selector *s, Value v)
{
    const Func *f = s->f;
    Vreg mask = select_reg(s, operand(f, v, 0)), otherwise = select_reg(s, operand(f, v, 2));
    if (x86_has_avx(s->mir)) {
        x86_emit_from(s, x86_inst(X86_VEX, VBLENDVB, 16), operand(f, v, 1), 16,
                      OPERANDS(mir_def(select_reg(s, v)), mir_use(otherwise), mir_use(mask)));
        return;
    }
    x86_emit_from(
        s, x86_inst(X86_REG_RM, PBLENDVB, 16), operand(f, v, 1), 16,
        OPERANDS(x86_tied(select_reg(s, v)), mir_use(otherwise), mir_fixed(ROLE_USE, mask, XMM0)));
}

static void select_lane_wise(Selector *s, Value v)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    Encoding encoding = lane_wise[op][lane_log2(f, v)];
    if (op == OP_ABS) {
        x86_packed_unary(s, select_reg(s, v), encoding, select_reg(s, x), 0);
    } else if (encoding) {
        x86_emit_binary(s, x86_inst(X86_REG_RM, encoding, 16), select_reg(s, v), x,
                        operand(f, v, 1), op_has(op, TRAIT_COMMUTES));
    } else if (x86_lane_size(f, v) == 8) {
        multiply_quadwords(s, v);
    } else {
        Vreg left = select_reg(s, x), right = select_reg(s, operand(f, v, 1));
        multiply_bytes(s, select_reg(s, v), left, right);
    }
}

void x86_select_vector(Selector *s, Value v)
{
    const Func *f = s->f;
    switch (value_op(f, v)) {
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: select_shift(s, v); break;
    case OP_WIDEN_LOW:
    case OP_WIDEN_BOTH:
    case OP_WIDEN_HIGH: x86_select_widen(s, v); break;
    case OP_NARROW: x86_select_narrow(s, v); break;
    case OP_COMPARE_MASK: select_compare(s, v); break;
    case OP_BLEND: select_blend(s, v); break;
    case OP_SITOFP:
    case OP_FPTOSI:
        x86_packed_unary(s, select_reg(s, v), value_op(f, v) == OP_SITOFP ? CVTDQ2PS : CVTTPS2DQ,
                         select_reg(s, operand(f, v, 0)), 0);
        break;
    default:
        if (has_float_lanes(f, v))
            x86_select_float(s, v);
        else
            select_lane_wise(s, v);
        break;
    }
}
