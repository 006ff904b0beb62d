/* Scalar integer arithmetic on x86-64. Every i32 result is written by a 32-bit instruction, which
 * is what x86_zeroes_upper_half promises. */
#include "optimizer/backend/x86_64/patterns.h"

enum { MAX_LEA_SHIFT = 3 };

/* An operation on two integers, with any constant second if the order is free. */
typedef struct Binary {
    Vreg result;
    Value x;
    Value y;
    uint32_t size;
    bool is_immediate;
    int64_t immediate;
} Binary;

static Binary binary_of(Selector *s, Value v, Vreg result)
{
    const Func *f = s->f;
    bool swapped =
        op_has(value_op(f, v), TRAIT_COMMUTES) && value_op(f, operand(f, v, 0)) == OP_CONST;
    Binary b = {result, operand(f, v, swapped), operand(f, v, !swapped),
                x86_working_size(value_type(f, operand(f, v, 0)))};
    b.is_immediate = x86_immediate(s, b.y, &b.immediate);
    return b;
}

static bool has_bmi(const Selector *s)
{
    return s->options->features & CPU_X86_BMI;
}

static Vreg new_integer(Selector *s)
{
    return select_temp(s, VREG_INTEGER);
}

static void emit_in_place(Selector *s, Encoding encoding, uint32_t size, Vreg result, Vreg x,
                          int64_t immediate)
{
    select_emit(s, x86_inst_with(X86_ON_FIRST, encoding, size, immediate),
                OPERANDS(x86_tied(result), mir_use(x)));
}

/* For an instruction that writes all of its def from `source_size` bytes of its r/m operand. */
static void emit_unary(Selector *s, MirInst inst, Vreg result, Value x, uint32_t source_size)
{
    Role role = x86_folds_load(s, x, source_size) ? ROLE_DEF : ROLE_DEF_NEAR;
    x86_emit_from(s, inst, x, source_size, OPERANDS(mir_operand(role, result)));
}

bool x86_alu_for(Op op, Alu *alu)
{
    *alu = op == OP_ADD   ? ALU_ADD
           : op == OP_SUB ? ALU_SUB
           : op == OP_AND ? ALU_AND
           : op == OP_OR  ? ALU_OR
                          : ALU_XOR;
    return *alu != ALU_XOR || op == OP_XOR;
}

static void emit_alu(Selector *s, Alu alu, Binary b)
{
    if (b.is_immediate)
        emit_in_place(s, ALU_IMMEDIATE(alu), b.size, b.result, select_reg(s, b.x), b.immediate);
    else
        x86_emit_binary(s, x86_inst(X86_REG_RM, ALU_TO_REG(alu), b.size), b.result, b.x, b.y,
                        alu != ALU_SUB);
}

/* Addition */

static void emit_lea(Selector *s, uint32_t size, Vreg result, Address sum)
{
    select_emit_at(s, x86_inst(X86_REG_RM, LEA, size), sum,
                   OPERANDS(mir_operand(ROLE_DEF_NEAR, result)));
}

static bool is_small_shift(const Selector *s, Value v, uint32_t *shift)
{
    int64_t count;
    if (value_op(s->f, v) != OP_SHL || !select_is_nearby(s, v) ||
        !select_immediate(s, operand(s->f, v, 1), &count) || count < 1 || count > MAX_LEA_SHIFT)
        return false;
    *shift = (uint32_t)count;
    return true;
}

/* x + y + offset, with a shift of either folded in. */
static Address sum_of(const Selector *s, Value x, Value y, int64_t offset)
{
    Address sum = {BASE_REGISTER, x, .index = y, .offset = (int32_t)offset};
    if (is_small_shift(s, y, &sum.shift)) {
        sum.index = operand(s->f, y, 0);
    } else if (is_small_shift(s, x, &sum.shift)) {
        sum.pointer = y;
        sum.index = operand(s->f, x, 0);
    }
    return sum;
}

/* x plus or minus the truth of an unsigned "less", which is the carry flag. */
static bool select_with_carry(Selector *s, Alu alu, Binary b, Value x, Value y)
{
    const Func *f = s->f;
    if (!select_can_fold(s, y, OP_ZEXT) || !select_can_fold(s, operand(f, y, 0), OP_ICMP))
        return false;
    Value test = operand(f, y, 0);
    Predicate predicate = inst_at(f, test)->predicate;
    if (predicate != PRED_ULT && predicate != PRED_UGT)
        return false;
    x86_emit_cmp(s, operand(f, test, predicate == PRED_UGT),
                 operand(f, test, predicate == PRED_ULT));
    MirInst inst = x86_inst(X86_ON_FIRST, ALU_IMMEDIATE(alu), b.size);
    inst.flags = MIR_KEEPS_FLAGS;
    inst.condition = CC_B;
    select_emit(s, inst, OPERANDS(x86_tied(b.result), mir_use(select_reg(s, x))));
    return true;
}

static void select_add(Selector *s, Binary b)
{
    const Func *f = s->f;
    MirOperand result = mir_operand(ROLE_DEF_NEAR, b.result);
    MirInst add = x86_inst_with(X86_ADD, 0, b.size, b.immediate);
    if (b.is_immediate && select_can_fold(s, b.x, OP_ADD) &&
        !value_is_constant(f, operand(f, b.x, 1))) {
        emit_lea(s, b.size, b.result,
                 sum_of(s, operand(f, b.x, 0), operand(f, b.x, 1), b.immediate));
    } else if (b.is_immediate) {
        select_emit(s, add, OPERANDS(result, mir_use(select_reg(s, b.x))));
    } else if (sum_of(s, b.x, b.y, 0).shift) {
        emit_lea(s, b.size, b.result, sum_of(s, b.x, b.y, 0));
    } else if (x86_folds_load(s, b.x, b.size) || x86_folds_load(s, b.y, b.size)) {
        emit_alu(s, ALU_ADD, b);
    } else {
        add.flags = MIR_COMMUTES;
        select_emit(s, add,
                    OPERANDS(result, mir_use(select_reg(s, b.x)), x86_any(select_reg(s, b.y))));
    }
}

/* `count` is of leading zeros, and would be made from the position that bsr gives. */
static bool is_scanned(const Selector *s, Value count)
{
    return !has_bmi(s) && select_can_fold(s, count, OP_CTLZ) &&
           (inst_at(s->f, count)->flags & FLAG_EDGE_POISON);
}

/* The position of the highest bit, plus `offset`. */
static void emit_highest_bit(Selector *s, Binary b, Value count, int64_t offset)
{
    Vreg position = offset ? new_integer(s) : b.result;
    emit_unary(s, x86_inst(X86_REG_RM, BSR, b.size), position, operand(s->f, count, 0), b.size);
    if (offset)
        select_emit(s, x86_inst_with(X86_ADD, 0, b.size, offset),
                    OPERANDS(mir_operand(ROLE_DEF_NEAR, b.result), mir_use(position)));
}

static void select_subtract(Selector *s, Binary b)
{
    int64_t left;
    if (b.is_immediate && b.immediate != INT32_MIN) {
        b.immediate = -b.immediate;
        select_add(s, b);
    } else if (select_immediate(s, b.x, &left) && left == 0) {
        emit_in_place(s, NEG, b.size, b.result, select_reg(s, b.y), 0);
    } else if (is_scanned(s, b.y) && x86_immediate(s, b.x, &left) && left > 0) {
        emit_highest_bit(s, b, b.y, left - (8 * b.size - 1));
    } else if (!select_with_carry(s, ALU_SBB, b, b.x, b.y)) {
        emit_alu(s, ALU_SUB, b);
    }
}

/* Bits */

static Encoding zero_extension(uint32_t bytes)
{
    return bytes == 1 ? MOVZX_8 : bytes == 2 ? MOVZX_16 : MOV_TO_REG;
}

static bool is_complement(const Selector *s, Value v)
{
    int64_t mask;
    return select_can_fold(s, v, OP_XOR) && select_immediate(s, operand(s->f, v, 1), &mask) &&
           mask == -1;
}

/* x with the bit `1 << n` set, cleared or flipped, if that is what `bit` is. */
static bool select_one_bit(Selector *s, Encoding encoding, Binary b, Value x, Value bit)
{
    const Func *f = s->f;
    int64_t shifted;
    if (value_type(f, x) < TYPE_I32 || !select_can_fold(s, bit, OP_SHL) ||
        !select_immediate(s, operand(f, bit, 0), &shifted) || shifted != 1)
        return false;
    Vreg position = select_reg(s, x86_shift_count(s, operand(f, bit, 1), 8 * b.size));
    select_emit(s, x86_inst(X86_RM_REG, encoding, b.size),
                OPERANDS(x86_tied(b.result), mir_use(select_reg(s, x)), mir_use(position)));
    return true;
}

static bool select_bit_change(Selector *s, Op op, Binary b)
{
    for (int side = 0; side < 2; side++) {
        Value x = side ? b.y : b.x, bit = side ? b.x : b.y;
        if (op != OP_AND
                ? select_one_bit(s, op == OP_OR ? BTS : BTC, b, x, bit)
                : is_complement(s, bit) && select_one_bit(s, BTR, b, x, operand(s->f, bit, 0)))
            return true;
    }
    return false;
}

/* A constant mask clears everything above it, however narrow the type. */
static void select_and(Selector *s, Binary b)
{
    const Func *f = s->f;
    uint64_t mask = value_op(f, b.y) == OP_CONST ? const_unsigned(f, b.y) : UINT64_MAX;
    if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX) {
        uint32_t bytes = (floor_log2(mask) + 1) / 8;
        emit_unary(s, x86_inst(X86_REG_RM, zero_extension(bytes), 4), b.result, b.x, bytes);
    } else if (mask <= UINT32_MAX) {
        emit_in_place(s, ALU_IMMEDIATE(ALU_AND), 4, b.result, select_reg(s, b.x),
                      sign_extend(mask, 32));
    } else if (has_bmi(s) && !b.is_immediate && (is_complement(s, b.x) || is_complement(s, b.y))) {
        bool first = is_complement(s, b.x);
        Vreg inverted = select_reg(s, operand(f, first ? b.x : b.y, 0));
        x86_emit_from(s, x86_inst(X86_VEX, ANDN, b.size), first ? b.y : b.x, b.size,
                      OPERANDS(mir_def(b.result), mir_use(inverted)));
    } else {
        emit_alu(s, ALU_AND, b);
    }
}

static void select_or(Selector *s, Value v, Binary b)
{
    bool adds = (inst_at(s->f, v)->flags & FLAG_DISJOINT) && value_type(s->f, v) != TYPE_I1;
    if (adds && (b.is_immediate || sum_of(s, b.x, b.y, 0).shift))
        select_add(s, b);
    else
        emit_alu(s, ALU_OR, b);
}

Value x86_shift_count(const Selector *s, Value count, uint32_t bits)
{
    const Func *f = s->f;
    for (uint32_t step = 0; step < 3 && value_is_inst(f, count); step++) {
        Op op = value_op(f, count);
        int64_t mask;
        bool masks = op == OP_AND && bits >= 32 &&
                     select_immediate(s, operand(f, count, 1), &mask) &&
                     (~(uint64_t)mask & (bits - 1)) == 0;
        if (!masks && op != OP_ZEXT && op != OP_SEXT)
            break;
        if (value_type(f, operand(f, count, 0)) == TYPE_I1 || !select_is_nearby(s, count))
            break;
        count = operand(f, count, 0);
    }
    return count;
}

static void select_shift(Selector *s, Shift shift, Binary b)
{
    bool rotates = shift == SHIFT_ROL || shift == SHIFT_ROR;
    uint32_t bits = 8 * b.size;
    int64_t count;
    if (select_immediate(s, b.y, &count)) {
        count &= bits - 1;
        if (shift == SHIFT_SHL && count == 1)
            select_emit(s, x86_inst(X86_ADD, 0, b.size),
                        OPERANDS(mir_operand(ROLE_DEF_NEAR, b.result), mir_use(select_reg(s, b.x)),
                                 mir_use(select_reg(s, b.x))));
        else if (rotates && has_bmi(s) && b.size >= 4)
            emit_unary(s,
                       x86_inst_with(X86_VEX, RORX, b.size,
                                     (shift == SHIFT_ROR ? count : -count) & (bits - 1)),
                       b.result, b.x, b.size);
        else
            emit_in_place(s, SHIFT_BY_IMMEDIATE(shift), b.size, b.result, select_reg(s, b.x),
                          count);
        return;
    }
    Vreg amount = select_reg(s, x86_shift_count(s, b.y, bits));
    if (has_bmi(s) && !rotates) {
        Encoding encoding = shift == SHIFT_SHL ? SHLX : shift == SHIFT_SHR ? SHRX : SARX;
        x86_emit_from(s, x86_inst(X86_VEX, encoding, b.size), b.x, b.size,
                      OPERANDS(mir_def(b.result), mir_use(amount)));
        return;
    }
    select_emit(s, x86_inst(X86_ON_FIRST, SHIFT_BY_CL(shift), b.size),
                OPERANDS(x86_tied(b.result), mir_use(select_reg(s, b.x)),
                         mir_fixed(ROLE_USE, amount, RCX)));
}

static void select_rotate(Selector *s, Value v)
{
    const Func *f = s->f;
    select_shift(s, value_op(f, v) == OP_FSHL ? SHIFT_ROL : SHIFT_ROR,
                 (Binary){select_reg(s, v), operand(f, v, 0), operand(f, v, 2),
                          type_bytes(value_type(f, v))});
}

static void select_zero_count(Selector *s, Value v, uint32_t size)
{
    Value x = operand(s->f, v, 0);
    Vreg result = select_reg(s, v);
    bool leading = value_op(s->f, v) == OP_CTLZ;
    if (has_bmi(s)) {
        emit_unary(s, x86_inst(X86_REG_RM, leading ? LZCNT : TZCNT, size), result, x, size);
        return;
    }
    /* A scan finds the bit's position, and sets the zero flag if there is none. */
    bool handles_zero = !(inst_at(s->f, v)->flags & FLAG_EDGE_POISON);
    Vreg position = leading || handles_zero ? new_integer(s) : result;
    /* tzcnt is faster where it exists, and runs as bsf elsewhere. Only zero tells them apart. */
    Encoding scan = leading ? BSR : handles_zero ? BSF : TZCNT;
    emit_unary(s, x86_inst(X86_REG_RM, scan, size), position, x, size);
    if (handles_zero) {
        Vreg found = position;
        position = leading ? new_integer(s) : result;
        x86_emit_cmov(s, CC_E, size, position,
                      select_integer(s, leading ? 16 * size - 1 : 8 * size), found);
    }
    if (leading)
        emit_in_place(s, ALU_IMMEDIATE(ALU_XOR), size, result, position, 8 * size - 1);
}

/* Multiplication and division */

static void emit_imul(Selector *s, Binary b)
{
    if (b.is_immediate)
        emit_unary(s, x86_inst_with(X86_REG_RM, IMUL_IMMEDIATE, b.size, b.immediate), b.result, b.x,
                   b.size);
    else
        x86_emit_binary(s, x86_inst(X86_REG_RM, IMUL, b.size), b.result, b.x, b.y, true);
}

/* imul takes three cycles, so it gives way to two quick instructions. */
static void select_multiply(Selector *s, Binary b)
{
    uint64_t factor = b.is_immediate && b.immediate > 1 ? (uint64_t)b.immediate : 1;
    uint32_t twos = (uint32_t)__builtin_ctzll(factor);
    uint64_t odd = factor >> twos;
    if (odd == 3 || odd == 5 || odd == 9) {
        Vreg product = twos ? new_integer(s) : b.result;
        emit_lea(s, b.size, product,
                 (Address){BASE_REGISTER, b.x, .index = b.x, .shift = floor_log2(odd)});
        if (twos)
            emit_in_place(s, SHIFT_BY_IMMEDIATE(SHIFT_SHL), b.size, b.result, product, twos);
    } else if (odd == 1 && twos) {
        emit_in_place(s, SHIFT_BY_IMMEDIATE(SHIFT_SHL), b.size, b.result, select_reg(s, b.x), twos);
    } else if (factor > 1 && (is_power_of_two(factor - 1) || is_power_of_two(factor + 1))) {
        bool adds = is_power_of_two(factor - 1);
        Vreg x = select_reg(s, b.x), shifted = new_integer(s);
        emit_in_place(s, SHIFT_BY_IMMEDIATE(SHIFT_SHL), b.size, shifted, x, floor_log2(factor + 1));
        MirInst inst = x86_inst(X86_REG_RM, ALU_TO_REG(adds ? ALU_ADD : ALU_SUB), b.size);
        inst.flags = adds ? MIR_COMMUTES : 0;
        select_emit(s, inst, OPERANDS(x86_tied(b.result), mir_use(shifted), x86_any(x)));
    } else {
        emit_imul(s, b);
    }
}

static void emit_wide_multiply(Selector *s, Encoding encoding, Binary b, Vreg low, Vreg high)
{
    /* rax is overwritten, so it takes the constant if there is one. */
    bool swapped = value_is_constant(s->f, b.y);
    x86_emit_from(s, x86_inst(X86_ON_LAST, encoding, b.size), swapped ? b.x : b.y, b.size,
                  OPERANDS(mir_fixed(ROLE_DEF, low, RAX), mir_fixed(ROLE_DEF, high, RDX),
                           mir_fixed(ROLE_USE, select_reg(s, swapped ? b.y : b.x), RAX)));
}

static void select_divide(Selector *s, Op op, Binary b)
{
    bool remainder = op == OP_UREM || op == OP_SREM, is_signed = op == OP_SDIV || op == OP_SREM;
    if (select_leave_to_twin(s, is_signed ? (remainder ? OP_SDIV : OP_SREM)
                                          : (remainder ? OP_UDIV : OP_UREM)))
        return;
    Vreg other = select_twin(s) ? select_twin(s) : new_integer(s);
    x86_emit_from(s, x86_inst(X86_DIVIDE, is_signed ? IDIV : DIV, b.size), b.y, b.size,
                  OPERANDS(mir_fixed(ROLE_DEF, remainder ? other : b.result, RAX),
                           mir_fixed(ROLE_DEF_EARLY, remainder ? b.result : other, RDX),
                           mir_fixed(ROLE_USE, select_reg(s, b.x), RAX)));
}

static void select_wide_divide(Selector *s, Value v)
{
    const Func *f = s->f;
    Vreg quotient = select_reg(s, v), remainder = new_integer(s);
    Vreg high = select_reg(s, operand(f, v, 0)), low = select_reg(s, operand(f, v, 1));
    x86_emit_from(s, x86_inst(X86_ON_LAST, DIV, 8), operand(f, v, 2), 8,
                  OPERANDS(mir_fixed(ROLE_DEF, quotient, RAX), mir_fixed(ROLE_DEF, remainder, RDX),
                           mir_fixed(ROLE_USE, high, RDX), mir_fixed(ROLE_USE, low, RAX)));
}

static void select_overflow(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    Binary b = binary_of(s, v, select_part(s, v, 0));
    if (op == OP_UMUL_OVERFLOW)
        emit_wide_multiply(s, MUL_WIDE, b, b.result, new_integer(s));
    else if (op == OP_SMUL_OVERFLOW)
        emit_imul(s, b);
    else
        emit_alu(s, op == OP_SADD_OVERFLOW || op == OP_UADD_OVERFLOW ? ALU_ADD : ALU_SUB, b);
    Value flag = select_find_part(s, v, 1);
    if (flag && select_is_needed(s, flag))
        x86_emit_set(s, select_reg(s, flag), x86_overflow_condition(op));
}

/* Extensions */

static void emit_extension(Selector *s, Vreg result, Value x, bool is_signed, uint32_t size)
{
    uint32_t bytes = type_bytes(value_type(s->f, x));
    Encoding extension = bytes == 1 ? MOVSX_8 : bytes == 2 ? MOVSX_16 : MOVSX_32;
    if (!is_signed)
        emit_unary(s, x86_inst(X86_REG_RM, zero_extension(bytes), 4), result, x, bytes);
    else if (value_type(s->f, x) == TYPE_I1)
        emit_in_place(s, NEG, size, result, select_reg(s, x), 0);
    else
        emit_unary(s, x86_inst(X86_REG_RM, extension, size), result, x, bytes);
}

Vreg x86_select_extended(Selector *s, Value v, bool is_signed)
{
    Vreg result = new_integer(s);
    emit_extension(s, result, v, is_signed, 4);
    return result;
}

static void select_zero_extension(Selector *s, Value v, Value x)
{
    const Func *f = s->f;
    bool masked = value_op(f, x) == OP_AND && value_op(f, operand(f, x, 1)) == OP_CONST &&
                  value_op(f, operand(f, x, 0)) != OP_CONST;
    if (masked || select_is_zero_extended(s, x))
        select_alias(s, select_reg(s, x));
    else
        emit_extension(s, select_reg(s, v), x, false, 4);
}

static void select_absolute(Selector *s, Vreg result, Vreg x, uint32_t size)
{
    Vreg negated = new_integer(s);
    emit_in_place(s, NEG, size, negated, x, 0);
    x86_emit_cmov(s, CC_S, size, result, x, negated);
}

static void select_binary(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    Binary b = binary_of(s, v, select_reg(s, v));
    bool is_logic = op == OP_AND || op == OP_OR || op == OP_XOR;
    if (is_logic && value_op(s->f, b.y) != OP_CONST && select_bit_change(s, op, b))
        return;
    switch (op) {
    case OP_ADD:
        if (!select_with_carry(s, ALU_ADC, b, b.x, b.y) &&
            !select_with_carry(s, ALU_ADC, b, b.y, b.x))
            select_add(s, b);
        break;
    case OP_SUB: select_subtract(s, b); break;
    case OP_MUL:
        if (select_twin(s))
            emit_wide_multiply(s, MUL_WIDE, b, b.result, select_twin(s));
        else
            select_multiply(s, b);
        break;
    case OP_AND: select_and(s, b); break;
    case OP_OR: select_or(s, v, b); break;
    case OP_XOR:
        if (b.is_immediate && b.immediate == -1)
            emit_in_place(s, NOT, b.size, b.result, select_reg(s, b.x), 0);
        else if (b.is_immediate && b.immediate == 8 * b.size - 1 && is_scanned(s, b.x))
            emit_highest_bit(s, b, b.x, 0);
        else
            emit_alu(s, ALU_XOR, b);
        break;
    case OP_SHL: select_shift(s, SHIFT_SHL, b); break;
    case OP_LSHR: select_shift(s, SHIFT_SHR, b); break;
    case OP_ASHR: select_shift(s, SHIFT_SAR, b); break;
    case OP_UMULH:
        if (!select_leave_to_twin(s, OP_MUL))
            emit_wide_multiply(s, MUL_WIDE, b, new_integer(s), b.result);
        break;
    case OP_SMULH: emit_wide_multiply(s, IMUL_WIDE, b, new_integer(s), b.result); break;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: select_divide(s, op, b); break;
    default: internal_error("x86-64 cannot select %s", op_table[op].text);
    }
}

void x86_select_integer(Selector *s, Value v)
{
    const Func *f = s->f;
    if (op_shape(value_op(f, v)) == SHAPE_OVERFLOW) {
        select_overflow(s, v);
        return;
    }
    Value x = operand(f, v, 0);
    Vreg result = select_reg(s, v);
    uint32_t size = x86_working_size(value_type(f, v));
    switch (value_op(f, v)) {
    case OP_TRUNC: emit_in_place(s, ALU_IMMEDIATE(ALU_AND), 4, result, select_reg(s, x), 1); break;
    case OP_ZEXT: select_zero_extension(s, v, x); break;
    case OP_SEXT: emit_extension(s, result, x, true, size); break;
    case OP_ABS: select_absolute(s, result, select_reg(s, x), size); break;
    case OP_CTPOP: emit_unary(s, x86_inst(X86_REG_RM, POPCNT, size), result, x, size); break;
    case OP_CTLZ:
    case OP_CTTZ: select_zero_count(s, v, size); break;
    case OP_BSWAP:
        select_emit(s, x86_inst(X86_BSWAP, 0, size),
                    OPERANDS(x86_tied(result), mir_use(select_reg(s, x))));
        break;
    case OP_FSHL:
    case OP_FSHR: select_rotate(s, v); break;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: x86_select_extreme(s, v); break;
    case OP_UDIV_WIDE: select_wide_divide(s, v); break;
    default: select_binary(s, v); break;
    }
}
