/* Changing the size of lanes. The legalizer doubles or halves them one step at a time, and steps
 * are joined again here where one instruction can take several. */
#include "optimizer/backend/x86_64/patterns.h"

enum {
    BYTES = 16,
    CVTDQ2PD = PREFIX_F3 | MAP_0F | 0xe6,
    CVTTPD2DQ = PACKED(0xe6),
    PACKSSDW = PACKED(0x6b),
    PACKSSWB = PACKED(0x63),
    PACKUSDW = PACKED_38(0x2b),
    PACKUSWB = PACKED(0x67),
    PMOVSX = PACKED_38(0x20), /* both plus extension_number */
    PMOVZX = PACKED_38(0x30),
    PUNPCKH = PACKED(0x68), /* plus log2 of a lane of up to 4 bytes */
    VPERMQ = ALWAYS_W | PACKED_3A(0x00),
    MIDDLE_QWORDS_SWAPPED = 0xd8,
};

static bool converts_by(const Func *f, Value v, Op op, Op cast)
{
    return value_op(f, v) == op && inst_at(f, v)->aux == cast;
}

/* In the order bw, bd, bq, wd, wq, dq. */
static Encoding extension_number(uint32_t from, uint32_t to)
{
    return (from == 1 ? 0 : from == 2 ? 3 : 5) + floor_log2(to / from) - 1;
}

/* The load of at least `size` bytes that starts the vector `v`, if it can be folded. */
static Value short_load(const Selector *s, Value v, uint32_t size)
{
    const Func *f = s->f;
    if (select_can_fold(s, v, OP_BITCAST))
        v = operand(f, v, 0);
    bool first_lane =
        select_can_fold(s, v, OP_INSERTELEMENT) && const_unsigned(f, operand(f, v, 2)) == 0;
    Value load = first_lane ? operand(f, v, 1) : v;
    return x86_folds_load(s, load, size) ? load : NO_VALUE;
}

static void extend_low_lanes(Selector *s, Value v, Op cast)
{
    const Func *f = s->f;
    Value x = operand(f, v, 0);
    bool is_only_reader = true;
    for (; converts_by(f, x, OP_WIDEN_LOW, cast); x = operand(f, x, 0))
        is_only_reader &= value_has_one_use(f, x);
    uint32_t from = x86_lane_size(f, x), to = x86_lane_size(f, v), size = BYTES * from / to;
    Encoding encoding = (cast == OP_ZEXT ? PMOVZX : PMOVSX) + extension_number(from, to);
    Value load = is_only_reader ? short_load(s, x, size) : NO_VALUE;
    if (load)
        x86_emit_from(s, x86_inst(X86_REG_RM, encoding, BYTES), load, size,
                      OPERANDS(mir_def(select_reg(s, v))));
    else
        x86_packed_unary(s, select_reg(s, v), encoding, select_reg(s, x), 0);
}

void x86_select_widen(Selector *s, Value v)
{
    const Func *f = s->f;
    Op cast = (Op)inst_at(f, v)->aux;
    bool high = value_op(f, v) == OP_WIDEN_HIGH;
    if (value_op(f, v) == OP_WIDEN_LOW && (cast == OP_ZEXT || cast == OP_SEXT)) {
        extend_low_lanes(s, v, cast);
        return;
    }
    uint32_t lane = x86_lane_size(f, operand(f, v, 0));
    Encoding encoding = cast == OP_SEXT    ? PMOVSX + extension_number(lane, 2 * lane)
                        : cast == OP_ZEXT  ? PMOVZX + extension_number(lane, 2 * lane)
                        : cast == OP_FPEXT ? FLOAT_CONVERT
                                           : CVTDQ2PD;
    Vreg result = select_reg(s, v);
    if (value_op(f, v) == OP_WIDEN_BOTH) {
        x86_emit_from(s, x86_inst(X86_REG_RM, encoding, BYTES), operand(f, v, 0), BYTES,
                      OPERANDS(mir_def(result)));
        return;
    }
    Vreg x = select_reg(s, operand(f, v, 0));
    if (cast == OP_ZEXT) {
        x86_packed(s, result, PUNPCKH + floor_log2(lane), x, x86_splat_constant(s, 0, 8), 0);
        return;
    }
    if (high)
        x = x86_packed_unary(s, NO_VREG, PSHUFD, x, UPPER_HALF);
    x86_packed_unary(s, result, encoding, x, 0);
}

static void pick_low_bytes(Selector *s, Value v)
{
    const Func *f = s->f;
    Value x = v;
    while (converts_by(f, x, OP_NARROW, OP_TRUNC) && operand(f, x, 0) == operand(f, x, 1))
        x = operand(f, x, 0);
    uint32_t from = x86_lane_size(f, x), to = x86_lane_size(f, v);
    MirConstant control = {CONSTANT_BITS, BYTES};
    for (uint32_t i = 0; i < BYTES; i++)
        control.bits[i / 8] |= (uint64_t)((i / to * from + i % to) % BYTES) << 8 * (i % 8);
    x86_packed(s, select_reg(s, v), PSHUFB, select_reg(s, x),
               select_constant(s, VREG_VECTOR, control), 0);
}

/* The lanes of both operands of `v` at half their size, with only the low `kept` bytes of each. */
static Vreg pack_masked(Selector *s, Vreg result, Value v, uint32_t kept)
{
    uint32_t lane = x86_lane_size(s->f, v);
    Vreg mask = x86_splat_constant(s, low_mask(8 * kept), 2 * lane), halves[2];
    for (uint32_t i = 0; i < 2; i++)
        halves[i] = x86_packed(s, NO_VREG, PAND, select_reg(s, operand(s->f, v, i)), mask, 0);
    return x86_packed(s, result, lane == 2 ? PACKUSDW : PACKUSWB, halves[0], halves[1], 0);
}

/* To bytes or words. Packing saturates, so the upper bytes are cleared first. */
static void truncate_short_lanes(Selector *s, Value v)
{
    uint32_t lane = x86_lane_size(s->f, v);
    Value low = operand(s->f, v, 0), high = operand(s->f, v, 1);
    if (low == high) {
        pick_low_bytes(s, v);
    } else if (lane == 1 && select_can_fold(s, low, OP_NARROW) &&
               select_can_fold(s, high, OP_NARROW)) {
        Vreg first = pack_masked(s, NO_VREG, low, 1);
        x86_packed(s, select_reg(s, v), PACKUSWB, first, pack_masked(s, NO_VREG, high, 1), 0);
    } else {
        pack_masked(s, select_reg(s, v), v, lane);
    }
}

static Vreg pack_saturating(Selector *s, Vreg result, Value v)
{
    uint32_t lane = x86_lane_size(s->f, v);
    Vreg low = select_reg(s, operand(s->f, v, 0)), high = select_reg(s, operand(s->f, v, 1));
    return lane == 4 ? x86_packed(s, result, SHUFPS, low, high, EVEN_DWORDS)
                     : x86_packed(s, result, lane == 2 ? PACKSSDW : PACKSSWB, low, high, 0);
}

void x86_select_narrow(Selector *s, Value v)
{
    const Func *f = s->f;
    Op cast = (Op)inst_at(f, v)->aux;
    uint32_t lane = x86_lane_size(f, v);
    bool needs_masks = lane < 4 && !(inst_at(f, v)->flags & FLAG_NSW);
    Vreg result = select_reg(s, v);
    if (x86_is_doubled(s, v)) {
        /* Packing works within each half. */
        Vreg packed =
            needs_masks ? pack_masked(s, NO_VREG, v, lane) : pack_saturating(s, NO_VREG, v);
        x86_packed_unary(s, result, VPERMQ, packed, MIDDLE_QWORDS_SWAPPED);
    } else if (needs_masks) {
        truncate_short_lanes(s, v);
    } else if (cast == OP_TRUNC) {
        pack_saturating(s, result, v);
    } else {
        Encoding encoding = cast == OP_FPTRUNC ? FLOAT_CONVERT | PREFIX_66 : CVTTPD2DQ;
        Vreg low = x86_packed_unary(s, NO_VREG, encoding, select_reg(s, operand(f, v, 0)), 0);
        Vreg high = x86_packed_unary(s, NO_VREG, encoding, select_reg(s, operand(f, v, 1)), 0);
        x86_packed(s, result, PUNPCKLQDQ, low, high, 0);
    }
}
