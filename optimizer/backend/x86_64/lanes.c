/* Moving lanes about. A shuffle is restated byte by byte and tried against each instruction that
 * could do it alone, cheapest first; pshufb does whatever is left. */
#include "optimizer/backend/x86_64/patterns.h"

enum {
    BYTES = 16,
    ANY_BYTE = -1,
    CLEARED_BYTE = 0x80,
    INSERTPS = PACKED_3A(0x21),
    MOVDDUP = PREFIX_F2 | MAP_0F | 0x12,
    MOVSD = PREFIX_F2 | FLOAT_LOAD,
    PALIGNR = PACKED_3A(0x0f),
    PBLENDW = PACKED_3A(0x0e),
    PEXTRB = PACKED_3A(0x14), /* plus log2 of a lane of up to 4 bytes */
    PEXTRQ = SIZED | PACKED_3A(0x16),
    PINSRB = PACKED_3A(0x20),
    PINSRW = IMMEDIATE_8 | PACKED(0xc4),
    PINSRD = SIZED | PACKED_3A(0x22),
    PSHUFLW = IMMEDIATE_8 | PREFIX_F2 | MAP_0F | 0x70,
    VEXTRACTI128 = PACKED_3A(0x39),
    VINSERTI128 = PACKED_3A(0x38),
    LOWER_HALF = 0x44,
};

/* Byte i of the result is byte `from[i]` of the two sources joined. */
typedef struct Shuffle {
    Vreg result;
    Vreg sources[2];
    int from[BYTES];
} Shuffle;

/* Whether byte `i` may be byte `wanted`. With one source, either half names it. */
static bool allows(const Shuffle *shuffle, int i, int wanted)
{
    int from = shuffle->from[i];
    return from == ANY_BYTE || from == wanted ||
           (shuffle->sources[0] == shuffle->sources[1] && from % BYTES == wanted % BYTES);
}

static bool allows_run(const Shuffle *shuffle, int start, int length, int wanted)
{
    for (int i = 0; i < length; i++)
        if (!allows(shuffle, start + i, wanted + i))
            return false;
    return true;
}

/* The selector that takes the lower two dwords from the first source and the rest from the second,
 * or -1. */
static int dword_selector(const Shuffle *shuffle)
{
    int selector = 0;
    for (int i = 0; i < 4; i++) {
        int choice = 0;
        while (choice < 4 && !allows_run(shuffle, 4 * i, 4, i / 2 * BYTES + 4 * choice))
            choice++;
        if (choice == 4)
            return -1;
        selector |= choice << 2 * i;
    }
    return selector;
}

static bool try_interleave(Selector *s, const Shuffle *shuffle)
{
    static const uint8_t opcodes[2][4] = {{0x60, 0x61, 0x62, 0x6c}, {0x68, 0x69, 0x6a, 0x6d}};
    for (int half = 0; half < 2; half++) {
        for (int log2 = 0; log2 < 4; log2++) {
            int size = 1 << log2, i = 0;
            while (i * size < BYTES &&
                   allows_run(shuffle, i * size, size, i % 2 * BYTES + 8 * half + i / 2 * size))
                i++;
            if (i * size == BYTES)
                return x86_packed(s, shuffle->result, PACKED(opcodes[half][log2]),
                                  shuffle->sources[0], shuffle->sources[1], 0);
        }
    }
    return false;
}

static bool try_blend(Selector *s, const Shuffle *shuffle)
{
    int selector = 0;
    for (int i = 0; i < BYTES / 2; i++) {
        if (allows_run(shuffle, 2 * i, 2, 2 * i))
            continue;
        if (!allows_run(shuffle, 2 * i, 2, BYTES + 2 * i))
            return false;
        selector |= 1 << i;
    }
    return x86_packed(s, shuffle->result, PBLENDW, shuffle->sources[0], shuffle->sources[1],
                      selector);
}

static bool try_one_instruction(Selector *s, const Shuffle *shuffle)
{
    Vreg x = shuffle->sources[0], y = shuffle->sources[1];
    int selector = dword_selector(shuffle);
    if (selector >= 0 && x == y)
        return x86_packed_unary(s, shuffle->result, PSHUFD, x, selector);
    if (try_interleave(s, shuffle) || try_blend(s, shuffle))
        return true;
    if (selector >= 0)
        return x86_packed(s, shuffle->result, SHUFPS, x, y, selector);
    for (int distance = 1; distance < BYTES; distance++)
        if (allows_run(shuffle, 0, BYTES, distance))
            return x86_packed(s, shuffle->result, PALIGNR, y, x, distance);
    return false;
}

static Vreg gather_bytes(Selector *s, Vreg result, const Shuffle *shuffle, int source)
{
    MirConstant control = {CONSTANT_BITS, BYTES};
    for (int i = 0; i < BYTES; i++) {
        int from = shuffle->from[i];
        bool taken = from != ANY_BYTE && shuffle->sources[from / BYTES] == shuffle->sources[source];
        control.bits[i / 8] |= (uint64_t)(taken ? from % BYTES : CLEARED_BYTE) << 8 * (i % 8);
    }
    return x86_packed(s, result, PSHUFB, shuffle->sources[source],
                      select_constant(s, VREG_VECTOR, control), 0);
}

static Shuffle describe_shuffle(Selector *s, Value v)
{
    Shuffle shuffle = {select_reg(s, v)};
    int size = (int)x86_lane_size(s->f, v);
    bool used[2] = {false, false};
    for (int i = 0; i < BYTES; i++) {
        int lane = shuffle_lane(s->f, v, (uint32_t)(i / size));
        shuffle.from[i] = lane < 0 ? ANY_BYTE : lane * size + i % size;
        if (lane >= 0)
            used[shuffle.from[i] / BYTES] = true;
    }
    shuffle.sources[0] = select_reg(s, operand(s->f, v, !used[0]));
    shuffle.sources[1] = used[1] ? select_reg(s, operand(s->f, v, 1)) : shuffle.sources[0];
    return shuffle;
}

static void select_shuffle(Selector *s, Value v)
{
    Shuffle shuffle = describe_shuffle(s, v);
    if (allows_run(&shuffle, 0, BYTES, 0)) {
        select_alias(s, shuffle.sources[0]);
        return;
    }
    Shuffle mirrored = {shuffle.result, {shuffle.sources[1], shuffle.sources[0]}};
    for (int i = 0; i < BYTES; i++)
        mirrored.from[i] = shuffle.from[i] == ANY_BYTE ? ANY_BYTE : shuffle.from[i] ^ BYTES;
    if (try_one_instruction(s, &shuffle) || try_one_instruction(s, &mirrored))
        return;
    if (shuffle.sources[0] == shuffle.sources[1]) {
        gather_bytes(s, shuffle.result, &shuffle, 0);
        return;
    }
    Vreg first = gather_bytes(s, NO_VREG, &shuffle, 0);
    x86_packed(s, shuffle.result, POR, first, gather_bytes(s, NO_VREG, &shuffle, 1), 0);
}

/* Puts a scalar in lane 0 of `result`, and anything in the others. */
static void emit_first_lane(Selector *s, Vreg result, Value scalar)
{
    uint8_t size = type_bytes(value_type(s->f, scalar));
    if (size >= 4 && select_can_fold_load(s, scalar))
        select_emit_at(s, (MirInst){MIR_LOAD, .size = size},
                       x86_address(s, operand(s->f, scalar, 0)), OPERANDS(mir_def(result)));
    else
        select_emit(
            s, (MirInst){MIR_COPY, .size = size},
            OPERANDS(mir_operand(type_is_float(value_type(s->f, scalar)) ? ROLE_DEF_NEAR : ROLE_DEF,
                                 result),
                     mir_use(select_reg(s, scalar))));
}

static void select_splat(Selector *s, Value v)
{
    uint32_t size = x86_lane_size(s->f, v);
    Vreg result = select_reg(s, v);
    if (x86_folds_load(s, operand(s->f, v, 0), 8)) {
        x86_emit_from(s, x86_inst(X86_REG_RM, MOVDDUP, 8), operand(s->f, v, 0), 8,
                      OPERANDS(mir_def(result)));
        return;
    }
    Vreg first = select_temp(s, VREG_VECTOR);
    emit_first_lane(s, first, operand(s->f, v, 0));
    if (size == 1) {
        x86_packed(s, result, PSHUFB, first, x86_splat_constant(s, 0, 8), 0);
        return;
    }
    if (size == 2)
        first = x86_packed_unary(s, NO_VREG, PSHUFLW, first, 0);
    x86_packed_unary(s, result, PSHUFD, first, size == 8 ? LOWER_HALF : 0);
}

static void select_insert(Selector *s, Value v)
{
    const Func *f = s->f;
    Value vector = operand(f, v, 0), scalar = operand(f, v, 1);
    int64_t lane = (int64_t)const_unsigned(f, operand(f, v, 2));
    uint32_t size = x86_lane_size(f, v);
    Vreg result = select_reg(s, v);
    if (lane == 0 && (value_op(f, vector) == OP_POISON || value_op(f, vector) == OP_UNDEF)) {
        emit_first_lane(s, result, scalar);
        return;
    }
    Vreg into = select_reg(s, vector);
    if (value_type(f, scalar) == TYPE_FLOAT) {
        x86_emit_from(s, x86_inst_with(X86_REG_RM, INSERTPS, 4, lane << 4), scalar, 4,
                      OPERANDS(x86_tied(result), mir_use(into)));
    } else if (value_type(f, scalar) == TYPE_DOUBLE) {
        /* From memory, movsd would clear the other lane. */
        select_emit(s, x86_inst(X86_REG_RM, lane ? PUNPCKLQDQ : MOVSD, 8),
                    OPERANDS(x86_tied(result), mir_use(into), mir_use(select_reg(s, scalar))));
    } else {
        Encoding encoding = size == 1 ? PINSRB : size == 2 ? PINSRW : PINSRD;
        x86_emit_from(s, x86_inst_with(X86_REG_RM, encoding, size, lane), scalar, size,
                      OPERANDS(x86_tied(result), mir_use(into)));
    }
}

static void select_extract(Selector *s, Value v)
{
    const Func *f = s->f;
    int64_t lane = (int64_t)const_unsigned(f, operand(f, v, 1));
    uint32_t size = type_bytes(value_type(f, v));
    Vreg vector = select_reg(s, operand(f, v, 0)), result = select_reg(s, v);
    if (lane == 0)
        select_alias(s, vector);
    else if (type_is_float(value_type(f, v)))
        x86_packed_unary(s, result, PSHUFD, vector, size == 8 ? UPPER_HALF : lane);
    else
        select_emit(
            s,
            x86_inst_with(X86_RM_REG, size == 8 ? PEXTRQ : PEXTRB + floor_log2(size), size, lane),
            OPERANDS(mir_def(result), mir_use(vector)));
}

void x86_select_lanes(Selector *s, Value v)
{
    switch (value_op(s->f, v)) {
    case OP_PAIR:
        x86_packed(s, select_reg(s, v), VINSERTI128, select_reg(s, operand(s->f, v, 0)),
                   select_reg(s, operand(s->f, v, 1)), 1);
        break;
    case OP_UPPER:
        select_emit(
            s, x86_inst_with(X86_RM_REG, VEXTRACTI128, 32, 1),
            OPERANDS(mir_def(select_reg(s, v)), mir_use(select_reg(s, operand(s->f, v, 0)))));
        break;
    case OP_SPLAT: select_splat(s, v); break;
    case OP_SHUFFLE: select_shuffle(s, v); break;
    case OP_INSERTELEMENT: select_insert(s, v); break;
    default: select_extract(s, v); break;
    }
}
