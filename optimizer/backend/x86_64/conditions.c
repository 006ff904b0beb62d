/* Compares, and what consumes their flags: branches, selects and i1 results. A compare is repeated
 * at each nearby user, since that is cheaper than making an i1 and testing it. Whatever reads the
 * flags directly follows what sets them, and says MIR_KEEPS_FLAGS. */
#include "optimizer/backend/x86_64/patterns.h"

static Condition inverted(Condition condition)
{
    return (Condition)(condition ^ 1);
}

static Condition integer_condition(Predicate predicate)
{
    static const Condition conditions[PRED_COUNT] = {
        [PRED_EQ] = CC_E,  [PRED_NE] = CC_NE,  [PRED_UGT] = CC_A, [PRED_UGE] = CC_AE,
        [PRED_ULT] = CC_B, [PRED_ULE] = CC_BE, [PRED_SGT] = CC_G, [PRED_SGE] = CC_GE,
        [PRED_SLT] = CC_L, [PRED_SLE] = CC_LE};
    return conditions[predicate];
}

Condition x86_overflow_condition(Op op)
{
    return op == OP_UADD_OVERFLOW || op == OP_USUB_OVERFLOW ? CC_B : CC_O;
}

static void emit_test(Selector *s, uint32_t size, Vreg x, Vreg y)
{
    select_emit(s, x86_inst(X86_COMPARE, TEST, size), OPERANDS(mir_use(x), mir_use(y)));
}

static void emit_with_immediate(Selector *s, Encoding encoding, uint32_t size, Value x,
                                int64_t immediate)
{
    x86_emit_from(s, x86_inst_with(X86_COMPARE, encoding, size, immediate), x, size, NULL, 0);
}

static bool is_constant(const Selector *s, Value v, int64_t expected)
{
    int64_t actual;
    return select_immediate(s, v, &actual) && actual == expected;
}

static void emit_bit_test(Selector *s, uint32_t size, Value x, Value position)
{
    Vreg bits = select_reg(s, x), count = select_reg(s, x86_shift_count(s, position, 8 * size));
    select_emit(s, x86_inst(X86_RM_REG, BT, size), OPERANDS(mir_use(bits), mir_use(count)));
}

static bool is_variable_shift(const Selector *s, Value v, Op op)
{
    return select_can_fold(s, v, op) && !value_is_constant(s->f, operand(s->f, v, 1)) &&
           value_type(s->f, v) >= TYPE_I32;
}

/* Returns the condition under which x & y is not zero. */
static Condition test_common_bits(Selector *s, Value x, Value y)
{
    const Func *f = s->f;
    uint32_t size = type_bytes(value_type(f, x));
    if (is_constant(s, y, 1) && is_variable_shift(s, x, OP_LSHR)) {
        emit_bit_test(s, size, operand(f, x, 0), operand(f, x, 1));
        return CC_B;
    }
    for (int side = 0; side < 2; side++) {
        Value bit = side ? x : y;
        if (is_variable_shift(s, bit, OP_SHL) && is_constant(s, operand(f, bit, 0), 1)) {
            emit_bit_test(s, size, side ? y : x, operand(f, bit, 1));
            return CC_B;
        }
    }
    int64_t mask;
    if (value_op(f, y) == OP_CONST && const_unsigned(f, y) <= UINT32_MAX) {
        mask = (int64_t)const_unsigned(f, y);
        if (mask <= UINT8_MAX && select_can_fold(s, x, OP_ZEXT) &&
            value_type(f, operand(f, x, 0)) != TYPE_I1)
            x = operand(f, x, 0);
        emit_with_immediate(s, TEST_IMMEDIATE, mask <= UINT8_MAX ? 1 : MIN(size, 4), x, mask);
    } else if (x86_immediate(s, y, &mask)) {
        emit_with_immediate(s, TEST_IMMEDIATE, size, x, mask);
    } else if (value_op(f, y) == OP_CONST && is_power_of_two(const_unsigned(f, y))) {
        emit_with_immediate(s, BT_IMMEDIATE, size, x, floor_log2(const_unsigned(f, y)));
        return CC_B;
    } else {
        bool swapped = x86_folds_load(s, x, size);
        x86_emit_from(s, x86_inst(X86_COMPARE, TEST, size), swapped ? x : y, size,
                      OPERANDS(mir_use(select_reg(s, swapped ? y : x))));
    }
    return CC_NE;
}

void x86_emit_cmp(Selector *s, Value x, Value y)
{
    uint32_t size = type_bytes(value_type(s->f, x));
    int64_t immediate;
    if (x86_immediate(s, y, &immediate))
        emit_with_immediate(s, ALU_IMMEDIATE(ALU_CMP), size, x, immediate);
    else
        x86_emit_from(s, x86_inst(X86_COMPARE, ALU_TO_REG(ALU_CMP), size), y, size,
                      OPERANDS(mir_use(select_reg(s, x))));
}

static Condition compare_integers(Selector *s, Predicate predicate, Value x, Value y)
{
    const Func *f = s->f;
    uint32_t size = type_bytes(value_type(f, x));
    /* "Above" reads two flags, which takes cmov and setcc an extra step. */
    bool slow = (predicate == PRED_UGT || predicate == PRED_ULE) && !x86_folds_load(s, y, size);
    if (value_op(f, y) != OP_CONST &&
        (value_op(f, x) == OP_CONST || x86_folds_load(s, x, size) || slow)) {
        Value first = x;
        x = y;
        y = first;
        predicate = predicate_swapped(predicate);
    }
    int64_t immediate;
    bool is_immediate = x86_immediate(s, y, &immediate);
    if (is_immediate && immediate == -1 && (predicate == PRED_SGT || predicate == PRED_SLE)) {
        predicate = predicate == PRED_SGT ? PRED_SGE : PRED_SLT;
        immediate = 0;
    }
    if (!is_immediate) {
        x86_emit_cmp(s, x, y);
    } else if (immediate == 0 && predicate_is_equality(predicate) &&
               select_can_fold(s, x, OP_AND)) {
        Condition any = test_common_bits(s, operand(f, x, 0), operand(f, x, 1));
        return predicate == PRED_NE ? any : inverted(any);
    } else if (immediate == 0 && !x86_folds_load(s, x, size)) {
        emit_test(s, size, select_reg(s, x), select_reg(s, x));
        if (predicate == PRED_SLT || predicate == PRED_SGE)
            return predicate == PRED_SLT ? CC_S : CC_NS;
    } else if (size == 2 && !fits_int8(immediate) && !predicate_is_signed(predicate) &&
               select_is_zero_extended(s, x)) {
        /* A 16-bit immediate stalls the decoder. */
        emit_with_immediate(s, ALU_IMMEDIATE(ALU_CMP), 4, x, (uint16_t)immediate);
    } else {
        emit_with_immediate(s, ALU_IMMEDIATE(ALU_CMP), size, x, immediate);
    }
    return integer_condition(predicate);
}

/* Unordered operands set the zero, parity and carry flags, as if less and equal at once. So
 * "above" is ordered and "below" is not, and the other cases swap their operands. */
static Condition compare_floats(Selector *s, Predicate predicate, Value x, Value y)
{
    static const Condition conditions[] = {
        [PRED_OEQ] = CC_FLOAT_E, [PRED_OGT] = CC_A,        [PRED_OGE] = CC_AE, [PRED_ONE] = CC_NE,
        [PRED_ORD] = CC_NP,      [PRED_UNO] = CC_P,        [PRED_FUEQ] = CC_E, [PRED_FULT] = CC_B,
        [PRED_FULE] = CC_BE,     [PRED_FUNE] = CC_FLOAT_NE};
    bool swapped = predicate == PRED_OLT || predicate == PRED_OLE || predicate == PRED_FUGT ||
                   predicate == PRED_FUGE;
    uint32_t size = type_bytes(value_type(s->f, x));
    x86_emit_from(s, x86_inst(X86_COMPARE, UCOMISS | (size == 8 ? PREFIX_66 : 0), size),
                  swapped ? x : y, size, OPERANDS(mir_use(select_reg(s, swapped ? y : x))));
    return conditions[swapped ? predicate_swapped(predicate) : predicate];
}

static Condition compare(Selector *s, Value v)
{
    const Func *f = s->f;
    Predicate predicate = inst_at(f, v)->predicate;
    if (value_op(f, v) == OP_ICMP)
        return compare_integers(s, predicate, operand(f, v, 0), operand(f, v, 1));
    return compare_floats(s, predicate, operand(f, v, 0), operand(f, v, 1));
}

Condition x86_test(Selector *s, Value v)
{
    const Func *f = s->f;
    bool negated = false;
    while (select_can_fold(s, v, OP_XOR) && is_constant(s, operand(f, v, 1), 1)) {
        v = operand(f, v, 0);
        negated = !negated;
    }
    Op op = value_op(f, v);
    Condition condition = CC_NE;
    if ((op == OP_ICMP || op == OP_FCMP) && select_is_nearby(s, v))
        condition = compare(s, v);
    else if (select_can_fold(s, v, OP_TRUNC))
        emit_with_immediate(s, TEST_IMMEDIATE, 1, operand(f, v, 0), 1);
    else if (select_can_fold(s, v, OP_AND))
        condition = test_common_bits(s, operand(f, v, 0), operand(f, v, 1));
    else
        emit_test(s, 4, select_reg(s, v), select_reg(s, v));
    return negated ? inverted(condition) : condition;
}

static MirInst flag_reader(uint16_t form, Condition condition)
{
    return (MirInst){form, MIR_KEEPS_FLAGS, .condition = (uint8_t)condition};
}

void x86_select_branch(Selector *s, Value condition)
{
    const Func *f = s->f;
    Value bundle = value_op(f, condition) == OP_PART ? operand(f, condition, 0) : NO_VALUE;
    if (bundle && op_shape(value_op(f, bundle)) == SHAPE_OVERFLOW &&
        select_branches_on_overflow(s, bundle)) {
        select_reg(s, bundle);
        select_emit(s, flag_reader(X86_BRANCH, x86_overflow_condition(value_op(f, bundle))), NULL,
                    0);
        return;
    }
    select_emit(s, flag_reader(X86_BRANCH, x86_test(s, condition)), NULL, 0);
}

void x86_emit_set(Selector *s, Vreg result, Condition condition)
{
    if (condition < CC_FLOAT_E)
        select_emit(s, flag_reader(X86_SET, condition), OPERANDS(mir_def(result)));
    else
        select_emit(s, flag_reader(X86_SET, condition),
                    OPERANDS(mir_def(result), mir_def(select_temp(s, VREG_INTEGER))));
}

void x86_select_compare(Selector *s, Value v)
{
    Condition condition = compare(s, v);
    x86_emit_set(s, select_reg(s, v), condition);
}

/* Selects */

void x86_emit_cmov(Selector *s, Condition condition, uint32_t size, Vreg result, Vreg if_true,
                   Vreg if_false)
{
    MirInst cmov = flag_reader(X86_CMOV, condition);
    cmov.size = (uint8_t)size;
    cmov.flags |= MIR_COMMUTES;
    select_emit(s, cmov, OPERANDS(x86_tied(result), mir_use(if_false), x86_any(if_true)));
}

/* A test whose answer lies in one condition code. */
static Condition simple_test(Selector *s, Value v)
{
    Condition condition = x86_test(s, v);
    if (condition < CC_FLOAT_E)
        return condition;
    Vreg bit = select_temp(s, VREG_INTEGER);
    x86_emit_set(s, bit, condition);
    emit_test(s, 4, bit, bit);
    return CC_NE;
}

void x86_select_extreme(Selector *s, Value v)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    uint32_t size = type_bytes(value_type(f, v));
    Vreg x = select_reg(s, operand(f, v, 0)), y = select_reg(s, operand(f, v, 1));
    /* The unsigned conditions are those that need only the carry flag. */
    Condition first = op == OP_SMIN ? CC_L : op == OP_SMAX ? CC_G : op == OP_UMIN ? CC_B : CC_AE;
    int64_t immediate;
    if (x86_immediate(s, operand(f, v, 1), &immediate))
        select_emit(s, x86_inst_with(X86_COMPARE, ALU_IMMEDIATE(ALU_CMP), size, immediate),
                    OPERANDS(mir_use(x)));
    else
        select_emit(s, x86_inst(X86_COMPARE, ALU_TO_REG(ALU_CMP), size),
                    OPERANDS(mir_use(x), mir_use(y)));
    x86_emit_cmov(s, first, size, select_reg(s, v), x, y);
}

/* minsd gives its first operand if that is less, and otherwise its second, NaN or not. */
static bool select_float_extreme(Selector *s, Value v, Predicate predicate, Value x, Value y)
{
    const Func *f = s->f;
    Value if_true = operand(f, v, 1), if_false = operand(f, v, 2);
    if (predicate == PRED_FUGE || predicate == PRED_FULE) {
        predicate = predicate_inverted(predicate);
        if_true = operand(f, v, 2);
        if_false = operand(f, v, 1);
    }
    if (if_true == y && if_false == x)
        predicate = predicate_swapped(predicate);
    else if (if_true != x || if_false != y)
        return false;
    if (predicate != PRED_OLT && predicate != PRED_OGT)
        return false;
    Type t = value_type(f, v);
    Encoding encoding =
        (predicate == PRED_OLT ? FLOAT_MIN : FLOAT_MAX) | x86_float_prefix(f->module, t);
    x86_emit_binary(s, x86_inst(X86_REG_RM, encoding, type_bytes(t)), select_reg(s, v), if_true,
                    if_false, false);
    return true;
}

/* Chooses between floats with a mask from comparing floats, and so without a branch. */
static bool select_by_float_compare(Selector *s, Value v, Value test)
{
    const Func *f = s->f;
    Type t = value_type(f, v);
    if (value_op(f, test) != OP_FCMP || value_type(f, operand(f, test, 0)) != t)
        return false;
    Predicate predicate = inst_at(f, test)->predicate;
    if (select_float_extreme(s, v, predicate, operand(f, test, 0), operand(f, test, 1)))
        return true;
    bool swapped = x86_float_predicate(predicate) < 0;
    int code = x86_float_predicate(swapped ? predicate_swapped(predicate) : predicate);
    if (code < 0)
        return false;
    Vreg mask = select_temp(s, VREG_FLOAT), kept = select_temp(s, VREG_FLOAT),
         other = select_temp(s, VREG_FLOAT);
    x86_emit_binary(s,
                    x86_inst_with(X86_REG_RM, FLOAT_COMPARE | x86_float_prefix(f->module, t),
                                  type_bytes(t), code),
                    mask, operand(f, test, swapped), operand(f, test, !swapped), false);
    x86_packed(s, kept, ANDPS, select_reg(s, operand(f, v, 1)), mask, 0);
    x86_packed(s, other, ANDNPS, mask, select_reg(s, operand(f, v, 2)), 0);
    x86_packed(s, select_reg(s, v), ORPS, kept, other, 0);
    return true;
}

void x86_select_choice(Selector *s, Value v)
{
    const Func *f = s->f;
    Value test = operand(f, v, 0), if_true = operand(f, v, 1), if_false = operand(f, v, 2);
    Type t = value_type(f, v);
    if (t == TYPE_I1 && (is_constant(s, if_false, 0) || is_constant(s, if_true, 1))) {
        bool both = is_constant(s, if_false, 0);
        x86_emit_binary(s, x86_inst(X86_REG_RM, ALU_TO_REG(both ? ALU_AND : ALU_OR), 4),
                        select_reg(s, v), test, both ? if_true : if_false, true);
        return;
    }
    if (type_is_float(t) && select_by_float_compare(s, v, test))
        return;
    Condition condition = simple_test(s, test);
    Vreg result = select_reg(s, v), first = select_reg(s, if_true),
         second = select_reg(s, if_false);
    if (type_vreg_kind(t) == VREG_INTEGER) {
        x86_emit_cmov(s, condition, x86_working_size(t), result, first, second);
        return;
    }
    MirInst choice = flag_reader(X86_FLOAT_SELECT, condition);
    choice.flags |= MIR_COMMUTES;
    select_emit(s, choice, OPERANDS(x86_tied(result), mir_use(second), mir_use(first)));
}
