/* x86-64: the general-purpose instructions. A flag that the manual leaves undefined is junk, and so
 * are a few defined ones that no compiler reads, such as those after a shift by a register. */
#include "machine-code/lift/x86.h"

enum { WRITES_NOTHING = 1, SIGNED = 1, INVERTS = 2 };

static Value first(X86Instruction *x)
{
    return x86_read(x, 0, x86_type(x, 0));
}

/* As wide as the first. */
static Value other(X86Instruction *x, uint32_t index)
{
    return x86_read(x, index, x86_type(x, 0));
}

static Value constant_like(Lifter *l, Value like, uint64_t bits)
{
    return lift_constant(l, lift_width(l, like), bits);
}

static Value is_zero(Lifter *l, Value x)
{
    return lift_compare(l, PRED_EQ, x, constant_like(l, x, 0));
}

static Value either(Lifter *l, Value flag)
{
    return flag ? flag : lift_junk(l, TYPE_I1);
}

/* Each that is NO_VALUE is undefined, as are the sign and the parity. */
static void set_some_flags(Lifter *l, Value zero, Value carry, Value overflow)
{
    *lift_conditions(l) = conditions_from(l, either(l, zero), lift_junk(l, TYPE_I1),
                                          either(l, carry), either(l, overflow));
}

static void set_result_flags(Lifter *l, Value result, Value carry, Value overflow)
{
    x86_set_conditions(
        l, conditions_from(l, is_zero(l, result), lift_sign(l, result), carry, either(l, overflow)),
        result);
}

/* Moves */

static void nothing(X86Instruction *x)
{
    (void)x;
}

static void move(X86Instruction *x)
{
    /* Keeps an address whole that is known to fit 32 bits. */
    uint32_t position = x->decoded->detail->x86.encoding.imm_offset;
    if (x->operands[1].type == X86_OP_IMM && !x86_is_memory(x, 0) && x86_type(x, 0) == TYPE_I32 &&
        lift_take_relocation(x->l, position))
        x86_write(x, 0, x86_read(x, 1, TYPE_I64));
    else
        x86_write(x, 0, other(x, 1));
}

static void move_extended(X86Instruction *x)
{
    x86_write(x, 0,
              lift_resize(x->l, x86_read(x, 1, x86_type(x, 1)), x86_type(x, 0), x->form->variant));
}

static void load_address(X86Instruction *x)
{
    x86_write(x, 0, lift_part(x->l, x86_effective_address(x, 1), 0, x86_type(x, 0)));
}

static void exchange(X86Instruction *x)
{
    Value a = first(x), b = other(x, 1);
    x->is_refused |= x86_is_memory(x, 0) || x86_is_memory(x, 1); /* which locks */
    x86_write(x, 0, b);
    x86_write(x, 1, a);
}

static void extend_accumulator(X86Instruction *x)
{
    Type t = x->form->lane;
    x86_set_register(x->l, X86_RAX, lift_resize(x->l, x86_register(x->l, X86_RAX, t / 2), t, true));
}

static void extend_into_rdx(X86Instruction *x)
{
    Type t = x->form->lane;
    x86_set_register(x->l, X86_RDX,
                     lift_shift(x->l, OP_ASHR, x86_register(x->l, X86_RAX, t), t - 1));
}

static void advance(Lifter *l, uint32_t number, Value distance)
{
    lift_set_integer(l, number, lift_binary(l, OP_ADD, lift_integer(l, number), distance));
}

static void repeat(X86Instruction *x)
{
    Lifter *l = x->l;
    const cs_x86 *detail = &x->decoded->detail->x86;
    Type t = x->form->lane;
    Value length = lift_shift(l, OP_SHL, lift_integer(l, X86_RCX), floor_log2(t / 8));
    Value from = lift_integer(l, X86_RSI);
    uint64_t count, bits;
    x->is_refused |=
        detail->prefix[0] != X86_PREFIX_REP || detail->prefix[1] || detail->prefix[3] ||
        (t > TYPE_I8 && (!lift_is_constant(l, lift_integer(l, X86_RCX), &count) || count >> 32));
    if (x->form->how == OP_MEMSET) {
        from = x86_register(l, X86_RAX, TYPE_I8);
        x->is_refused |= t > TYPE_I8 && (!lift_is_constant(l, x86_register(l, X86_RAX, t), &bits) ||
                                         bits != (bits & UINT8_MAX) * (low_mask(t) / UINT8_MAX));
    }
    lift_bulk(l, x->form->how, lift_integer(l, X86_RDI), from, length);
    advance(l, X86_RDI, length);
    if (x->form->how != OP_MEMSET)
        advance(l, X86_RSI, length);
    lift_set_integer(l, X86_RCX, lift_constant(l, TYPE_I64, 0));
}

/* Arithmetic */

static void add(X86Instruction *x)
{
    Lifter *l = x->l;
    Value a = first(x), b = other(x, 1), sum = lift_binary(l, OP_ADD, a, b);
    set_result_flags(l, sum, lift_overflows(l, OP_UADD_OVERFLOW, a, b),
                     lift_overflows(l, OP_SADD_OVERFLOW, a, b));
    x86_write(x, 0, sum);
}

static Value subtracted(Lifter *l, Value a, Value b)
{
    Value difference = lift_binary(l, OP_SUB, a, b);
    x86_set_conditions(l, conditions_of_subtraction(l, a, b), difference);
    return difference;
}

static void subtract(X86Instruction *x)
{
    Value a = first(x), difference = subtracted(x->l, a, other(x, 1));
    if (x->form->variant != WRITES_NOTHING)
        x86_write(x, 0, difference);
}

static void negate(X86Instruction *x)
{
    Value a = first(x);
    x86_write(x, 0, subtracted(x->l, constant_like(x->l, a, 0), a));
}

static bool is_one_register(const X86Instruction *x)
{
    return x->operands[0].type == X86_OP_REG && x->operands[1].type == X86_OP_REG &&
           x->operands[0].reg == x->operands[1].reg;
}

static void with_carry(X86Instruction *x)
{
    Lifter *l = x->l;
    Op op = x->form->how;
    Op wraps = op == OP_ADD ? OP_UADD_OVERFLOW : OP_USUB_OVERFLOW;
    Value a = first(x), b = is_one_register(x) ? a : other(x, 1);
    Value carry = lift_resize(l, lift_conditions(l)->of[IS_BELOW], x86_type(x, 0), false);
    Value partial = lift_binary(l, op, a, b), result = lift_binary(l, op, partial, carry);
    Value signs_differ = lift_binary(l, OP_XOR, lift_sign(l, a), lift_sign(l, b));
    Value sign_changed = lift_binary(l, OP_XOR, lift_sign(l, a), lift_sign(l, result));
    set_result_flags(l, result,
                     lift_binary(l, OP_OR, lift_overflows(l, wraps, a, b),
                                 lift_overflows(l, wraps, partial, carry)),
                     lift_binary(l, OP_AND, op == OP_ADD ? lift_not(l, signs_differ) : signs_differ,
                                 sign_changed));
    x86_write(x, 0, result);
}

static void step(X86Instruction *x)
{
    Lifter *l = x->l;
    Value a = first(x), by = constant_like(l, a, x->form->how == OP_ADD ? 1 : UINT64_MAX);
    Value result = lift_binary(l, OP_ADD, a, by);
    set_result_flags(l, result, lift_conditions(l)->of[IS_BELOW],
                     lift_overflows(l, OP_SADD_OVERFLOW, a, by));
    x86_write(x, 0, result);
}

static void logic(X86Instruction *x)
{
    Lifter *l = x->l;
    Value a, b;
    if (x->form->variant == INVERTS) {
        a = lift_not(l, other(x, 1));
        b = other(x, 2);
    } else {
        a = first(x);
        b = is_one_register(x) ? a : other(x, 1);
    }
    Value result = lift_binary(l, x->form->how, a, b);
    x86_set_conditions(l, conditions_of_logic(l, result, false), result);
    if (x->form->variant == INVERTS)
        lift_conditions(l)->of[IS_PARITY_EVEN] = lift_junk(l, TYPE_I1);
    if (x->form->variant != WRITES_NOTHING)
        x86_write(x, 0, result);
}

static void invert(X86Instruction *x)
{
    x86_write(x, 0, lift_not(x->l, first(x)));
}

/* A byte's high half is in ah, and any other's in rdx. */
static void set_pair(Lifter *l, Value high, Value low)
{
    if (lift_width(l, low) == TYPE_I8) {
        x86_set_register(l, X86_RAX, lift_join(l, high, low));
        return;
    }
    x86_set_register(l, X86_RAX, low);
    x86_set_register(l, X86_RDX, high);
}

static void multiply(X86Instruction *x)
{
    Lifter *l = x->l;
    Type t = x86_type(x, 0);
    bool is_signed = x->form->variant;
    Value a = x->operand_count == 1 ? x86_register(l, X86_RAX, t) : other(x, x->operand_count - 2);
    Value b = other(x, x->operand_count - 1), low = lift_binary(l, OP_MUL, a, b);
    Value overflows = lift_overflows(l, is_signed ? OP_SMUL_OVERFLOW : OP_UMUL_OVERFLOW, a, b);
    set_some_flags(l, NO_VALUE, overflows, overflows);
    if (x->operand_count > 1) {
        x86_write(x, 0, low);
        return;
    }
    Value wide = lift_resize(l, a, 2 * t, is_signed);
    set_pair(l,
             lift_part(l, lift_binary(l, OP_MUL, wide, lift_resize(l, b, 2 * t, is_signed)), t, t),
             low);
}

static bool is_same(const Func *f, Value a, Value b)
{
    return a == b ||
           (value_op(f, a) == OP_PART && value_op(f, b) == OP_PART &&
            value_type(f, a) == value_type(f, b) && operand(f, a, 0) == operand(f, b, 0) &&
            inst_at(f, a)->aux == inst_at(f, b)->aux);
}

/* Whether the two halves are plainly one number of half the width. */
static bool only_extends(Lifter *l, Value high, Value low, bool is_signed)
{
    const Func *f = lift_builder(l)->f;
    uint32_t width = lift_width(l, low);
    if (!is_signed)
        return high == constant_like(l, high, 0);
    if (value_op(f, high) == OP_ASHR)
        return is_same(f, operand(f, high, 0), low) &&
               operand(f, high, 1) == constant_like(l, high, width - 1);
    return value_op(f, high) == OP_PART && inst_at(f, high)->aux == width &&
           value_op(f, operand(f, high, 0)) == OP_SEXT && operand(f, operand(f, high, 0), 0) == low;
}

static void divide(X86Instruction *x)
{
    Lifter *l = x->l;
    Type t = x86_type(x, 0);
    bool is_signed = x->form->variant;
    Value divisor = first(x), dividend = x86_register(l, X86_RAX, t);
    Value high =
        t == TYPE_I8 ? lift_part(l, lift_integer(l, X86_RAX), t, t) : x86_register(l, X86_RDX, t);
    if (!only_extends(l, high, dividend, is_signed)) {
        dividend = lift_join(l, high, dividend);
        divisor = lift_resize(l, divisor, 2 * t, is_signed);
    }
    uint32_t width = lift_width(l, dividend);
    lift_require(l, lift_not(l, is_zero(l, divisor)), "may divide by zero");
    if (is_signed) {
        Value least = lift_shift(l, OP_SHL, constant_like(l, dividend, 1), width - 1);
        Value minus_one = lift_not(l, constant_like(l, divisor, 0));
        lift_require(l,
                     lift_not(l, lift_binary(l, OP_AND, lift_compare(l, PRED_EQ, dividend, least),
                                             lift_compare(l, PRED_EQ, divisor, minus_one))),
                     "may overflow a division");
    }
    Value quotient = lift_binary(l, is_signed ? OP_SDIV : OP_UDIV, dividend, divisor);
    Value kept = lift_part(l, quotient, 0, t);
    lift_require(l, lift_compare(l, PRED_EQ, lift_resize(l, kept, width, is_signed), quotient),
                 "may overflow a division");
    set_pair(l,
             lift_part(l, lift_binary(l, is_signed ? OP_SREM : OP_UREM, dividend, divisor), 0, t),
             kept);
    set_some_flags(l, NO_VALUE, NO_VALUE, NO_VALUE);
}

/* Shifts and bits */

/* The last operand, of which only 5 bits count, or 6 for a quadword. */
static Value shift_count(X86Instruction *x, Type t)
{
    Value count = x86_read(x, x->operand_count - 1, TYPE_I8);
    return lift_resize(x->l, lift_part(x->l, count, 0, x86_type(x, 0) == TYPE_I64 ? 6 : 5), t,
                       false);
}

static Value shifted(X86Instruction *x, Value a)
{
    Lifter *l = x->l;
    Op op = x->form->how;
    Type t = x86_type(x, 0), wide = MAX(t, TYPE_I32);
    Value count = shift_count(x, wide);
    uint64_t known;
    if (lift_is_constant(l, count, &known))
        return lift_shift(l, op, a, (uint32_t)known);
    return lift_part(l, lift_binary(l, op, lift_resize(l, a, wide, op == OP_ASHR), count), 0, t);
}

static void shift(X86Instruction *x)
{
    Lifter *l = x->l;
    Type t = x86_type(x, 0);
    Value a = first(x), result = shifted(x, a);
    uint64_t count;
    if (!lift_is_constant(l, shift_count(x, TYPE_I8), &count) || count >= t) {
        set_some_flags(l, NO_VALUE, NO_VALUE, NO_VALUE);
    } else if (count) {
        Value carry =
            lift_part(l, a, (uint32_t)(x->form->how == OP_SHL ? t - count : count - 1), 1);
        Value overflow = x->form->how == OP_SHL
                             ? lift_binary(l, OP_XOR, carry, lift_sign(l, result))
                         : x->form->how == OP_LSHR ? lift_sign(l, a)
                                                   : lift_constant(l, TYPE_I1, 0);
        set_result_flags(l, result, carry, count == 1 ? overflow : NO_VALUE);
    }
    x86_write(x, 0, result);
}

static void shift_without_flags(X86Instruction *x)
{
    x86_write(x, 0, shifted(x, other(x, 1)));
}

static void rotate(X86Instruction *x)
{
    Lifter *l = x->l;
    bool keeps_flags = x->operand_count == 3;
    Value a = other(x, keeps_flags);
    x86_write(x, 0,
              build_ternary(lift_builder(l), x->form->how, a, a, shift_count(x, x86_type(x, 0))));
    Conditions old = *lift_conditions(l);
    if (keeps_flags)
        return;
    *lift_conditions(l) = conditions_from(l, old.of[IS_ZERO], old.of[IS_NEGATIVE],
                                          lift_junk(l, TYPE_I1), lift_junk(l, TYPE_I1));
    lift_conditions(l)->of[IS_PARITY_EVEN] = old.of[IS_PARITY_EVEN];
}

static void shift_double(X86Instruction *x)
{
    Lifter *l = x->l;
    Type t = x86_type(x, 0);
    Op op = x->form->how;
    Value a = first(x), b = other(x, 1), count = shift_count(x, t);
    Value result =
        build_ternary(lift_builder(l), op, op == OP_FSHL ? a : b, op == OP_FSHL ? b : a, count);
    if (t == TYPE_I16)
        result = lift_select(l, lift_part(l, count, 4, 1), lift_junk(l, t), result);
    set_some_flags(l, NO_VALUE, NO_VALUE, NO_VALUE);
    x86_write(x, 0, result);
}

/* `how` changes the bit, if it is not 0. */
static void test_bit(X86Instruction *x)
{
    Lifter *l = x->l;
    Type t = x86_type(x, 0);
    Op op = x->form->how;
    x->is_refused |= x86_is_memory(x, 0) && x->operands[1].type != X86_OP_IMM;
    Value a = first(x),
          index = lift_resize(l, lift_part(l, other(x, 1), 0, floor_log2(t)), t, false);
    Value mask = lift_binary(l, OP_SHL, constant_like(l, a, 1), index);
    set_some_flags(l, lift_conditions(l)->of[IS_ZERO],
                   lift_part(l, lift_binary(l, OP_LSHR, a, index), 0, 1), NO_VALUE);
    if (op)
        x86_write(x, 0, lift_binary(l, op, a, op == OP_AND ? lift_not(l, mask) : mask));
}

/* Given zero, the destination keeps its value: AMD says so, Intel does so, and llc counts on it. */
static void scan(X86Instruction *x)
{
    Lifter *l = x->l;
    Type t = x86_type(x, 0);
    Value a = other(x, 1), none = is_zero(l, a), index = lift_unary(l, x->form->how, a);
    if (x->form->how == OP_CTLZ)
        index = lift_binary(l, OP_XOR, index, constant_like(l, a, t - 1));
    index = lift_select(l, none, first(x), index);
    if (t == TYPE_I32) { /* processors differ on whether the upper half is then cleared */
        Value upper = lift_part(l, x86_read(x, 0, TYPE_I64), t, t);
        upper = lift_select(l, none, lift_binary(l, OP_AND, upper, lift_junk(l, t)),
                            lift_constant(l, t, 0));
        index = lift_join(l, upper, index);
    }
    set_some_flags(l, none, NO_VALUE, NO_VALUE);
    x86_write(x, 0, index);
}

static void count_bits(X86Instruction *x)
{
    Lifter *l = x->l;
    Value a = other(x, 1), count = lift_unary(l, x->form->how, a);
    if (x->form->how == OP_CTPOP)
        *lift_conditions(l) = conditions_of_logic(l, count, false);
    else
        set_some_flags(l, is_zero(l, count), is_zero(l, a), NO_VALUE);
    x86_write(x, 0, count);
}

static void swap_bytes(X86Instruction *x)
{
    x->is_refused |= x86_type(x, 0) < TYPE_I32;
    x86_write(x, 0, lift_unary(x->l, OP_BSWAP, first(x)));
}

/* clang-format off */
const X86Form x86_integer_forms[] = {
    {X86_INS_NOP, nothing},
    {X86_INS_ENDBR64, nothing},
    {X86_INS_PREFETCHNTA, nothing},
    {X86_INS_PREFETCHT0, nothing},
    {X86_INS_PREFETCHT1, nothing},
    {X86_INS_PREFETCHT2, nothing},
    {X86_INS_MOV, move},
    {X86_INS_MOVABS, move},
    {X86_INS_MOVZX, move_extended},
    {X86_INS_MOVSX, move_extended, .variant = SIGNED},
    {X86_INS_MOVSXD, move_extended, .variant = SIGNED},
    {X86_INS_LEA, load_address},
    {X86_INS_XCHG, exchange},
    {X86_INS_CBW, extend_accumulator, .lane = TYPE_I16},
    {X86_INS_CWDE, extend_accumulator, .lane = TYPE_I32},
    {X86_INS_CDQE, extend_accumulator, .lane = TYPE_I64},
    {X86_INS_CWD, extend_into_rdx, .lane = TYPE_I16},
    {X86_INS_CDQ, extend_into_rdx, .lane = TYPE_I32},
    {X86_INS_CQO, extend_into_rdx, .lane = TYPE_I64},
    {X86_INS_MOVSB, repeat, OP_MEMCPY, TYPE_I8},
    {X86_INS_MOVSQ, repeat, OP_MEMCPY, TYPE_I64},
    {X86_INS_STOSB, repeat, OP_MEMSET, TYPE_I8},
    {X86_INS_STOSD, repeat, OP_MEMSET, TYPE_I32},
    {X86_INS_STOSQ, repeat, OP_MEMSET, TYPE_I64},

    {X86_INS_ADD, add},
    {X86_INS_SUB, subtract},
    {X86_INS_CMP, subtract, .variant = WRITES_NOTHING},
    {X86_INS_NEG, negate},
    {X86_INS_ADC, with_carry, OP_ADD},
    {X86_INS_SBB, with_carry, OP_SUB},
    {X86_INS_INC, step, OP_ADD},
    {X86_INS_DEC, step, OP_SUB},
    {X86_INS_AND, logic, OP_AND},
    {X86_INS_OR, logic, OP_OR},
    {X86_INS_XOR, logic, OP_XOR},
    {X86_INS_TEST, logic, OP_AND, .variant = WRITES_NOTHING},
    {X86_INS_ANDN, logic, OP_AND, .variant = INVERTS},
    {X86_INS_NOT, invert},
    {X86_INS_MUL, multiply},
    {X86_INS_IMUL, multiply, .variant = SIGNED},
    {X86_INS_DIV, divide},
    {X86_INS_IDIV, divide, .variant = SIGNED},

    {X86_INS_SHL, shift, OP_SHL},
    {X86_INS_SAL, shift, OP_SHL},
    {X86_INS_SHR, shift, OP_LSHR},
    {X86_INS_SAR, shift, OP_ASHR},
    {X86_INS_SHLX, shift_without_flags, OP_SHL},
    {X86_INS_SHRX, shift_without_flags, OP_LSHR},
    {X86_INS_SARX, shift_without_flags, OP_ASHR},
    {X86_INS_ROL, rotate, OP_FSHL},
    {X86_INS_ROR, rotate, OP_FSHR},
    {X86_INS_RORX, rotate, OP_FSHR},
    {X86_INS_SHLD, shift_double, OP_FSHL},
    {X86_INS_SHRD, shift_double, OP_FSHR},
    {X86_INS_BT, test_bit},
    {X86_INS_BTS, test_bit, OP_OR},
    {X86_INS_BTR, test_bit, OP_AND},
    {X86_INS_BTC, test_bit, OP_XOR},
    {X86_INS_BSF, scan, OP_CTTZ},
    {X86_INS_BSR, scan, OP_CTLZ},
    {X86_INS_TZCNT, count_bits, OP_CTTZ},
    {X86_INS_LZCNT, count_bits, OP_CTLZ},
    {X86_INS_POPCNT, count_bits, OP_CTPOP},
    {X86_INS_BSWAP, swap_bytes},
    {0},
};
/* clang-format on */
