/* Selects integer arithmetic. Shifts, extensions, inversions and products fold into the
 * instruction that uses them, and shifts with masks become bit-field moves.
 *
 * An i8 or i16 is computed in a W register, by operations whose low bits do not depend on the
 * arbitrary bits above. */
#include "optimizer/backend/aarch64/aarch64.h"

enum { MAX_EXTENDED_SHIFT = 4 };

static uint32_t register_bits(Type t)
{
    return scalar_bits(t) == 64 ? 64 : 32;
}

static uint32_t bits_of(const Selector *s, Value v)
{
    return scalar_bits(value_type(s->f, v));
}

/* Operand `index` of `v` is a constant that may shift it. */
static bool has_constant_amount(const Selector *s, Value v, uint32_t index, uint32_t *amount)
{
    Value count = operand(s->f, v, index);
    if (value_op(s->f, count) != OP_CONST)
        return false;
    *amount = (uint32_t)(const_unsigned(s->f, count) % bits_of(s, v));
    return true;
}

static bool folds_shift(const Selector *s, Value v, Op op, uint32_t *amount)
{
    return select_can_fold(s, v, op) && has_constant_amount(s, v, 1, amount);
}

/* `v` ands with a mask of the lowest `*width` bits. */
static bool is_low_mask(const Selector *s, Value v, uint32_t *width)
{
    if (value_op(s->f, v) != OP_AND || value_op(s->f, operand(s->f, v, 1)) != OP_CONST)
        return false;
    uint64_t mask = const_unsigned(s->f, operand(s->f, v, 1));
    *width = mask ? floor_log2(mask) + 1 : 0;
    return mask != 0 && (mask & (mask + 1)) == 0;
}

/* The low `bits` of `source`, extended. */
typedef struct Extension {
    Value source;
    uint32_t bits;
    bool is_signed;
} Extension;

/* Extending again is free, so other users do not matter; a load does better to extend itself. */
static bool match_extension(const Selector *s, Value v, Extension *extension)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    uint32_t width;
    if (select_can_fold(s, v, OP_AND) && is_low_mask(s, v, &width)) {
        *extension = (Extension){operand(f, v, 0), width, false};
        return true;
    }
    if ((op != OP_ZEXT && op != OP_SEXT) || !select_is_nearby(s, v))
        return false;
    Value source = operand(f, v, 0);
    *extension = (Extension){source, bits_of(s, source), op == OP_SEXT};
    if (op == OP_ZEXT)
        return !select_is_zero_extended(s, source);
    return extension->bits > 1 && !(value_op(f, source) == OP_LOAD && value_has_one_use(f, source));
}

Value a64_extension_source(const Selector *s, Value v, bool *is_signed)
{
    Extension extension;
    if (!match_extension(s, v, &extension) || extension.bits != 32)
        return NO_VALUE;
    *is_signed = extension.is_signed;
    return extension.source;
}

/* The second source of an instruction: a value, and the fields that shift or extend it. */
typedef struct Second {
    Value source;
    Encoding fields;
    bool extends;
} Second;

static Second shifted_second(const Selector *s, Value v, bool may_rotate)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    uint32_t amount;
    if ((op == OP_SHL || op == OP_LSHR || op == OP_ASHR) && folds_shift(s, v, op, &amount)) {
        A64Shift shift = op == OP_SHL ? A64_LSL : op == OP_LSHR ? A64_LSR : A64_ASR;
        return (Second){operand(f, v, 0), a64_shifted(shift, amount)};
    }
    if (may_rotate && (op == OP_FSHL || op == OP_FSHR) && select_can_fold(s, v, op) &&
        operand(f, v, 0) == operand(f, v, 1) && has_constant_amount(s, v, 2, &amount)) {
        amount = (op == OP_FSHL ? bits_of(s, v) - amount : amount) % bits_of(s, v);
        return (Second){operand(f, v, 0), a64_shifted(A64_ROR, amount)};
    }
    return (Second){v};
}

/* `v` << `shift` as an extended register, if it is one; else as a shifted register. */
static Second scaled_second(const Selector *s, Value v, uint32_t shift)
{
    Extension extension;
    if (shift > MAX_EXTENDED_SHIFT || !match_extension(s, v, &extension) ||
        (extension.bits != 8 && extension.bits != 16 && extension.bits != 32))
        return (Second){v, a64_shifted(A64_LSL, shift)};
    A64Extension kind =
        (extension.is_signed ? A64_SXTB : A64_UXTB) + floor_log2(extension.bits / 8);
    return (Second){extension.source, a64_extended(kind, shift), true};
}

static Second addend(const Selector *s, Value v)
{
    uint32_t amount;
    if (folds_shift(s, v, OP_SHL, &amount))
        return scaled_second(s, operand(s->f, v, 0), amount);
    Second shifted = shifted_second(s, v, false);
    return shifted.source != v ? shifted : scaled_second(s, v, 0);
}

bool a64_folds_as_second(const Selector *s, Value v)
{
    return value_op(s->f, v) == OP_CONST || addend(s, v).source != v;
}

static void add_second(Selector *s, Encoding kind, Vreg d, Value x, Second second)
{
    Vreg n = second.extends ? select_reg(s, x) : a64_reg_or_zero(s, x);
    Encoding form = second.extends ? A64_ADD_EXTENDED : A64_ADD_SHIFTED;
    a64_binary(s, form | kind | second.fields, d, n, select_reg(s, second.source));
}

/* Adding a negative number and subtracting its magnitude set every flag alike. */
static bool add_immediate(Selector *s, Encoding kind, Vreg d, Value x, int64_t amount)
{
    Encoding fields;
    if (!a64_add_immediate(amount < 0 ? -(uint64_t)amount : (uint64_t)amount, &fields))
        return false;
    kind ^= amount < 0 ? A64_SUBTRACT : 0;
    a64_unary(s, A64_ADD_IMMEDIATE | kind | fields, d, select_reg(s, x));
    return true;
}

void a64_add(Selector *s, Encoding kind, Vreg d, Value x, Value y)
{
    if (!(kind & A64_SUBTRACT) && a64_folds_as_second(s, x) && !a64_folds_as_second(s, y)) {
        a64_add(s, kind, d, y, x);
        return;
    }
    kind |= a64_width(value_type(s->f, x));
    int64_t amount;
    if (select_immediate(s, y, &amount) && add_immediate(s, kind, d, x, amount))
        return;
    add_second(s, kind, d, x, addend(s, y));
}

/* The 32-bit register that holds the i64 `v` before it is extended this way, or NO_VALUE. */
static Value narrow_factor(const Selector *s, Value v, bool is_signed)
{
    int64_t number;
    if (select_immediate(s, v, &number))
        return number == (is_signed ? (int64_t)(int32_t)number : (int64_t)(uint32_t)number)
                   ? v
                   : NO_VALUE;
    Op op = value_op(s->f, v);
    if (op != (is_signed ? OP_SEXT : OP_ZEXT) || !select_is_nearby(s, v))
        return NO_VALUE;
    return bits_of(s, operand(s->f, v, 0)) == 32 ? operand(s->f, v, 0) : NO_VALUE;
}

/* d = `a` plus or minus the multiplication `product`. */
static void multiply_add(Selector *s, Encoding kind, Vreg d, Value product, Vreg a)
{
    Value x = operand(s->f, product, 0), y = operand(s->f, product, 1);
    Encoding word = A64_MADD | a64_width(value_type(s->f, product));
    for (int is_signed = 0; is_signed < 2 && word == (A64_MADD | A64_WIDE); is_signed++) {
        Value narrow_x = narrow_factor(s, x, is_signed), narrow_y = narrow_factor(s, y, is_signed);
        if (narrow_x != NO_VALUE && narrow_y != NO_VALUE) {
            word = is_signed ? A64_SMADDL : A64_UMADDL;
            x = narrow_x;
            y = narrow_y;
        }
    }
    Vreg n = select_reg(s, x);
    a64_word(s, word | kind, d, n, select_reg(s, y), a);
}

static void select_sum(Selector *s, Value v, Vreg d)
{
    Value x = operand(s->f, v, 0), y = operand(s->f, v, 1);
    bool subtracts = value_op(s->f, v) == OP_SUB;
    if (select_can_fold(s, y, OP_MUL))
        multiply_add(s, subtracts ? A64_SUBTRACT_PRODUCT : 0, d, y, a64_reg_or_zero(s, x));
    else if (!subtracts && select_can_fold(s, x, OP_MUL))
        multiply_add(s, 0, d, x, select_reg(s, y));
    else if (!a64_select_conditional_step(s, v))
        a64_add(s, subtracts ? A64_SUBTRACT : 0, d, x, y);
}

static void select_gep(Selector *s, Value v, Vreg d)
{
    Value base = operand(s->f, v, 0), index = operand(s->f, v, 1);
    uint32_t shift = gep_shift(s->f, v);
    if (shift != 0 && value_op(s->f, index) != OP_CONST)
        add_second(s, A64_WIDE, d, base, scaled_second(s, index, shift));
    else if (select_can_fold(s, index, OP_MUL))
        multiply_add(s, 0, d, index, select_reg(s, base));
    else
        a64_add(s, 0, d, base, index);
}

/* Moves `width` bits of `source` from bit `from` to bit `to`; one of the two is 0. */
static Encoding field_move(Encoding word, Type t, uint32_t from, uint32_t to, uint32_t width)
{
    uint32_t size = register_bits(t);
    return word | (size == 64 ? A64_WIDE | A64_WIDE_FIELD : 0) | (size + from - to) % size << 16 |
           (from + width - 1) << 10;
}

static void extract_field(Selector *s, bool is_signed, Type t, Vreg d, Value source, uint32_t width)
{
    const Func *f = s->f;
    uint32_t from = 0;
    if (select_can_fold(s, source, OP_TRUNC))
        source = operand(f, source, 0);
    Op op = value_op(f, source);
    if ((op == OP_LSHR || op == OP_ASHR) && folds_shift(s, source, op, &from) &&
        from + width <= bits_of(s, source) &&
        (!is_signed || register_bits(t) >= bits_of(s, source))) {
        t = bits_of(s, source) == 64 ? TYPE_I64 : t;
        source = operand(f, source, 0);
    } else {
        from = 0;
    }
    a64_unary(s, field_move(is_signed ? A64_SBFM : A64_UBFM, t, from, 0, width), d,
              select_reg(s, source));
}

static void select_product(Selector *s, Value v, Vreg d)
{
    Type t = value_type(s->f, v);
    Value x = operand(s->f, v, 0);
    int64_t factor;
    if (select_immediate(s, operand(s->f, v, 1), &factor) && factor > 2 &&
        is_power_of_two((uint64_t)factor - 1)) {
        Encoding shift = a64_shifted(A64_LSL, floor_log2((uint64_t)factor));
        a64_binary(s, A64_ADD_SHIFTED | a64_width(t) | shift, d, select_reg(s, x),
                   select_reg(s, x));
    } else {
        multiply_add(s, 0, d, v, REGISTER_31);
    }
}

static bool folds_inversion(const Selector *s, Value v)
{
    return select_can_fold(s, v, OP_XOR) &&
           a64_is_number(s, operand(s->f, v, 1), bits_of(s, v) == 1 ? 1 : -1);
}

static bool folds_as_logical_second(const Selector *s, Value v)
{
    return value_op(s->f, v) == OP_CONST || folds_inversion(s, v) ||
           shifted_second(s, v, true).source != v;
}

static bool logical_immediate(const Selector *s, Value v, Encoding *fields)
{
    int64_t number;
    uint32_t size = register_bits(value_type(s->f, v));
    return select_immediate(s, v, &number) &&
           (a64_logical_immediate((uint64_t)number & low_mask(bits_of(s, v)), size, fields) ||
            a64_logical_immediate((uint64_t)number, size, fields));
}

void a64_logical(Selector *s, Encoding kind, Vreg d, Value x, Value y)
{
    if (folds_as_logical_second(s, x) && !folds_as_logical_second(s, y)) {
        a64_logical(s, kind, d, y, x);
        return;
    }
    Encoding wide = a64_width(value_type(s->f, x)), fields;
    if (logical_immediate(s, y, &fields)) {
        a64_unary(s, A64_AND_IMMEDIATE | kind | wide | fields, d, select_reg(s, x));
        return;
    }
    Vreg n = REGISTER_31;
    if (kind == A64_XOR && a64_is_number(s, y, -1)) {
        kind = A64_OR | A64_INVERT_SECOND;
        y = x;
    } else {
        n = a64_reg_or_zero(s, x);
        /* Only an and keeps an inverted i1 within its one bit. */
        if (folds_inversion(s, y) && (bits_of(s, y) > 1 || kind == 0)) {
            kind |= A64_INVERT_SECOND;
            y = operand(s->f, y, 0);
        }
    }
    Second second = shifted_second(s, y, true);
    a64_binary(s, A64_AND_SHIFTED | kind | wide | second.fields, d, n,
               select_reg(s, second.source));
}

/* (x & ~field) | (the low bits of y, moved to that field) */
static bool select_field_insertion(Selector *s, Vreg d, Value cleared, Value inserted)
{
    const Func *f = s->f;
    if (!select_can_fold(s, cleared, OP_AND) || value_op(f, operand(f, cleared, 1)) != OP_CONST)
        return false;
    Type t = value_type(f, cleared);
    uint64_t field = ~const_unsigned(f, operand(f, cleared, 1)) & low_mask(scalar_bits(t));
    if (field == 0)
        return false;
    uint32_t to = (uint32_t)__builtin_ctzll(field), width = floor_log2(field) + 1 - to, shift = 0;
    bool masked_last = select_can_fold(s, inserted, OP_AND) &&
                       value_op(f, operand(f, inserted, 1)) == OP_CONST &&
                       const_unsigned(f, operand(f, inserted, 1)) == field;
    if (masked_last)
        inserted = operand(f, inserted, 0);
    if (to != 0 && folds_shift(s, inserted, OP_SHL, &shift))
        inserted = operand(f, inserted, 0);
    Extension low = {inserted, width};
    if (field != low_mask(width) << to || shift != to ||
        (!masked_last &&
         (!match_extension(s, inserted, &low) || low.is_signed || low.bits != width)))
        return false;
    Vreg initial = a64_input(s, cleared, 0);
    a64_update(s, field_move(A64_BFM, t, 0, to, width), d, initial, select_reg(s, low.source),
               NO_VREG);
    return true;
}

static void select_logical(Selector *s, Value v, Vreg d)
{
    Op op = value_op(s->f, v);
    Type t = value_type(s->f, v);
    Value x = operand(s->f, v, 0), y = operand(s->f, v, 1);
    uint32_t width;
    if (t == TYPE_I1 && a64_joins_conditions(s, v))
        a64_set_if(s, a64_select_condition(s, v), d);
    else if (is_low_mask(s, v, &width))
        extract_field(s, false, t, d, x, width);
    else if (op != OP_OR ||
             !(select_field_insertion(s, d, x, y) || select_field_insertion(s, d, y, x)))
        a64_logical(s, op == OP_OR ? A64_OR : op == OP_XOR ? A64_XOR : 0, d, x, y);
}

/* The hardware reads only the low five or six bits of a count. */
static Vreg shift_count(Selector *s, Value count)
{
    const Func *f = s->f;
    uint64_t read = register_bits(value_type(f, count)) - 1;
    if (value_op(f, count) == OP_ZEXT && select_is_nearby(s, count))
        count = operand(f, count, 0);
    if (value_op(f, count) == OP_AND && select_is_nearby(s, count) &&
        value_op(f, operand(f, count, 1)) == OP_CONST &&
        (const_unsigned(f, operand(f, count, 1)) & read) == read)
        count = operand(f, count, 0);
    return select_reg(s, count);
}

static void select_shift(Selector *s, Value v, Vreg d)
{
    Op op = value_op(s->f, v);
    Type t = value_type(s->f, v);
    Value x = operand(s->f, v, 0);
    uint32_t size = register_bits(t), amount, left;
    if (!has_constant_amount(s, v, 1, &amount)) {
        Encoding word = op == OP_SHL ? A64_LSLV : op == OP_LSHR ? A64_LSRV : A64_ASRV;
        Vreg n = select_reg(s, x);
        a64_binary(s, word | a64_width(t), d, n, shift_count(s, operand(s->f, v, 1)));
        return;
    }
    Extension field = {x, size, op == OP_ASHR}, narrow;
    /* A logical shift of a sign extension would need the copies of the sign. */
    if (match_extension(s, x, &narrow) &&
        (op == OP_SHL || (narrow.is_signed == field.is_signed && amount < narrow.bits))) {
        field = narrow;
    } else if (op != OP_SHL && folds_shift(s, x, OP_SHL, &left) && left <= amount) {
        field = (Extension){operand(s->f, x, 0), size - left, op == OP_ASHR};
        amount -= left;
    }
    Encoding word = field.is_signed ? A64_SBFM : A64_UBFM;
    word = op == OP_SHL ? field_move(word, t, 0, amount, MIN(field.bits, size - amount))
                        : field_move(word, t, amount, 0, field.bits - amount);
    a64_unary(s, word, d, select_reg(s, field.source));
}

static void select_funnel(Selector *s, Value v, Vreg d)
{
    Type t = value_type(s->f, v);
    bool left = value_op(s->f, v) == OP_FSHL;
    uint32_t amount;
    if (has_constant_amount(s, v, 2, &amount)) {
        Encoding word = A64_EXTR | (t == TYPE_I64 ? A64_WIDE | A64_WIDE_FIELD : 0);
        Vreg high = a64_input(s, v, 0), low = a64_input(s, v, left && amount == 0 ? 0 : 1);
        amount = (left ? scalar_bits(t) - amount : amount) % scalar_bits(t);
        a64_binary(s, word | amount << 10, d, high, low);
        return;
    }
    Vreg count = shift_count(s, operand(s->f, v, 2));
    if (left) {
        Vreg negated = select_temp(s, VREG_INTEGER);
        a64_binary(s, A64_ADD_SHIFTED | A64_SUBTRACT, negated, REGISTER_31, count);
        count = negated;
    }
    a64_binary(s, A64_RORV | a64_width(t), d, a64_input(s, v, 0), count);
}

static void select_division(Selector *s, Value v, Vreg d)
{
    Op op = value_op(s->f, v);
    Encoding wide = a64_width(value_type(s->f, v));
    Vreg x = a64_input(s, v, 0), y = a64_input(s, v, 1);
    Vreg quotient = op == OP_UDIV || op == OP_SDIV ? d : select_temp(s, VREG_INTEGER);
    a64_binary(s, (op == OP_UDIV || op == OP_UREM ? A64_UDIV : A64_SDIV) | wide, quotient, x, y);
    if (quotient != d)
        a64_word(s, A64_MADD | A64_SUBTRACT_PRODUCT | wide, d, quotient, y, x);
}

static void select_extension(Selector *s, Value v, Vreg d)
{
    Type t = value_type(s->f, v);
    Value x = operand(s->f, v, 0);
    bool is_signed = value_op(s->f, v) == OP_SEXT;
    if (!is_signed && select_is_zero_extended(s, x)) {
        select_alias(s, select_reg(s, x));
    } else if (is_signed && select_can_fold_load(s, x)) {
        a64_load(s, d, x, t == TYPE_I64 ? A64_LOAD_SIGNED_64 : A64_LOAD_SIGNED_32);
    } else if (select_can_fold(s, x, OP_ICMP) || select_can_fold(s, x, OP_FCMP)) {
        A64Condition condition = a64_opposite(a64_select_condition(s, x));
        a64_conditional(s, A64_CSINV | a64_width(t) | a64_if(condition), d, REGISTER_31,
                        REGISTER_31);
    } else {
        extract_field(s, is_signed, t, d, x, bits_of(s, x));
    }
}

Vreg a64_select_extended(Selector *s, Value v, bool is_signed)
{
    if (!is_signed && select_is_zero_extended(s, v))
        return select_reg(s, v);
    Vreg d = select_temp(s, VREG_INTEGER);
    a64_unary(s, field_move(is_signed ? A64_SBFM : A64_UBFM, TYPE_I32, 0, 0, bits_of(s, v)), d,
              select_reg(s, v));
    return d;
}

/* Only the vector unit can count bits. */
static void select_population(Selector *s, Type t, Vreg d, Vreg x)
{
    Vreg moved = select_temp(s, VREG_FLOAT), counts = select_temp(s, VREG_FLOAT);
    Vreg sum = select_temp(s, VREG_FLOAT);
    a64_unary(s, A64_FMOV_IN | (t == TYPE_I64 ? A64_WIDE | A64_DOUBLE : 0), moved, x);
    a64_unary(s, A64_V_CNT & ~A64_UPPER, counts, moved);
    a64_unary(s, A64_V_ADDV & ~A64_UPPER, sum, counts);
    a64_unary(s, A64_FMOV_OUT, d, sum);
}

static void select_unary(Selector *s, Value v, Vreg d)
{
    Type t = value_type(s->f, v);
    Encoding wide = a64_width(t);
    Vreg x = a64_input(s, v, 0);
    switch (value_op(s->f, v)) {
    case OP_CTLZ: a64_unary(s, A64_CLZ | wide, d, x); break;
    case OP_CTPOP: select_population(s, t, d, x); break;
    case OP_BITREVERSE: a64_unary(s, A64_RBIT | wide, d, x); break;
    case OP_BSWAP:
        a64_unary(s, wide ? A64_REV_64 : t == TYPE_I32 ? A64_REV_32 : A64_REV16, d, x);
        break;
    case OP_CTTZ: {
        Vreg reversed = select_temp(s, VREG_INTEGER);
        a64_unary(s, A64_RBIT | wide, reversed, x);
        a64_unary(s, A64_CLZ | wide, d, reversed);
        break;
    }
    default:
        CHECK(value_op(s->f, v) == OP_ABS);
        a64_unary(s, A64_ADD_IMMEDIATE | A64_SUBTRACT | A64_SET_FLAGS | wide, REGISTER_31, x);
        a64_conditional(s, A64_CSNEG | wide | a64_if(A64_PL), d, x, x);
    }
}

void a64_select_integer(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    Vreg d = select_reg(s, v);
    switch (op) {
    case OP_ADD:
    case OP_SUB: select_sum(s, v, d); break;
    case OP_GEP: select_gep(s, v, d); break;
    case OP_MUL: select_product(s, v, d); break;
    case OP_UMULH:
    case OP_SMULH: {
        Vreg x = a64_input(s, v, 0);
        a64_binary(s, op == OP_UMULH ? A64_UMULH : A64_SMULH, d, x, a64_input(s, v, 1));
        break;
    }
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: select_division(s, v, d); break;
    case OP_AND:
    case OP_OR:
    case OP_XOR: select_logical(s, v, d); break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: select_shift(s, v, d); break;
    case OP_FSHL:
    case OP_FSHR: select_funnel(s, v, d); break;
    case OP_TRUNC: extract_field(s, false, TYPE_I32, d, operand(s->f, v, 0), 1); break;
    case OP_ZEXT:
    case OP_SEXT: select_extension(s, v, d); break;
    default: select_unary(s, v, d);
    }
}
