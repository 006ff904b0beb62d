/* Selects what sets the condition flags and what reads them: comparisons, selects, overflow
 * operations and branches. A comparison is repeated at each user near it, which costs no more than
 * testing its result would, and ands and ors of comparisons become conditional compares. */
#include "optimizer/backend/aarch64/aarch64.h"

enum { MAX_CHAIN = 4, MAX_CCMP_IMMEDIATE = 31 };
enum { FLAG_V = 1, FLAG_C = 2, FLAG_Z = 4, FLAG_N = 8 };

/* `one` and `ueq` need two instructions: see compare_floats. */
static const uint8_t conditions[PRED_COUNT] = {
    [PRED_OEQ] = A64_EQ,  [PRED_OGT] = A64_GT,  [PRED_OGE] = A64_GE,  [PRED_OLT] = A64_MI,
    [PRED_OLE] = A64_LS,  [PRED_ONE] = A64_VC,  [PRED_ORD] = A64_VC,  [PRED_UNO] = A64_VS,
    [PRED_FUEQ] = A64_VS, [PRED_FUGT] = A64_HI, [PRED_FUGE] = A64_PL, [PRED_FULT] = A64_LT,
    [PRED_FULE] = A64_LE, [PRED_FUNE] = A64_NE, [PRED_EQ] = A64_EQ,   [PRED_NE] = A64_NE,
    [PRED_UGT] = A64_HI,  [PRED_UGE] = A64_HS,  [PRED_ULT] = A64_LO,  [PRED_ULE] = A64_LS,
    [PRED_SGT] = A64_GT,  [PRED_SGE] = A64_GE,  [PRED_SLT] = A64_LT,  [PRED_SLE] = A64_LE,
};

/* Flags under which each condition holds. */
static const uint8_t satisfying_flags[] = {
    [A64_EQ] = FLAG_Z, [A64_HS] = FLAG_C, [A64_MI] = FLAG_N, [A64_VS] = FLAG_V,
    [A64_HI] = FLAG_C, [A64_LT] = FLAG_N, [A64_LE] = FLAG_Z,
};

typedef struct Comparison {
    Predicate predicate;
    Value x;
    Value y;
} Comparison;

/* With whatever an instruction can fold on the right. */
static Comparison comparison_of(const Selector *s, Value v)
{
    Comparison c = {(Predicate)inst_at(s->f, v)->predicate, operand(s->f, v, 0),
                    operand(s->f, v, 1)};
    if (value_op(s->f, c.y) != OP_CONST &&
        (value_op(s->f, c.x) == OP_CONST ||
         (a64_folds_as_second(s, c.x) && !a64_folds_as_second(s, c.y))))
        return (Comparison){predicate_swapped(c.predicate), c.y, c.x};
    return c;
}

static Encoding precision_of(const Selector *s, Value x)
{
    return native_float_is_single(value_type(s->f, x)) ? 0 : A64_DOUBLE;
}

static bool needs_two_compares(Predicate predicate)
{
    return predicate == PRED_ONE || predicate == PRED_FUEQ;
}

static void compare_floats(Selector *s, Comparison c)
{
    Encoding precision = precision_of(s, c.x);
    Vreg x = select_reg(s, c.x);
    if (value_op(s->f, c.y) == OP_CONST && const_is_zero(s->f, c.y))
        a64_unary(s, A64_FCMP_ZERO | precision, NO_VREG, x);
    else
        a64_binary(s, A64_FCMP | precision, NO_VREG, x, select_reg(s, c.y));
    /* Makes equal look like unordered. */
    if (needs_two_compares(c.predicate))
        a64_conditional(s, A64_FCCMP | precision | a64_if(A64_NE) | FLAG_V, NO_VREG, x,
                        select_reg(s, c.y));
}

static bool is_equality(Predicate predicate)
{
    return predicate == PRED_EQ || predicate == PRED_NE;
}

/* Looks through a zext of a narrow and, whose mask already clears what the zext would. */
static Value masked_value(const Selector *s, Value v)
{
    const Func *f = s->f;
    if (select_can_fold(s, v, OP_ZEXT) && select_can_fold(s, operand(f, v, 0), OP_AND)) {
        Value narrow = operand(f, v, 0), mask = operand(f, narrow, 1);
        return value_op(f, mask) == OP_CONST && const_signed(f, mask) > 0 ? narrow : NO_VALUE;
    }
    return select_can_fold(s, v, OP_AND) ? v : NO_VALUE;
}

static void compare_integers(Selector *s, Comparison c)
{
    Value masked =
        is_equality(c.predicate) && a64_is_number(s, c.y, 0) ? masked_value(s, c.x) : NO_VALUE;
    if (masked != NO_VALUE)
        a64_logical(s, A64_TEST, REGISTER_31, operand(s->f, masked, 0), operand(s->f, masked, 1));
    else
        a64_add(s, A64_SUBTRACT | A64_SET_FLAGS, REGISTER_31, c.x, c.y);
}

/* Compares if `when` holds, and otherwise sets flags under which the comparison is `otherwise`. */
static A64Condition compare_if(Selector *s, Value v, A64Condition when, bool otherwise)
{
    Comparison c = comparison_of(s, v);
    A64Condition condition = conditions[c.predicate];
    Encoding fields =
        a64_if(when) | satisfying_flags[otherwise ? condition : a64_opposite(condition)];
    Vreg x = select_reg(s, c.x);
    int64_t number;
    if (value_op(s->f, v) == OP_FCMP) {
        a64_conditional(s, A64_FCCMP | precision_of(s, c.x) | fields, NO_VREG, x,
                        select_reg(s, c.y));
        return condition;
    }
    fields |= a64_width(value_type(s->f, c.x));
    if (select_immediate(s, c.y, &number) && number >= -MAX_CCMP_IMMEDIATE &&
        number <= MAX_CCMP_IMMEDIATE) {
        Encoding word = number < 0 ? A64_CCMN_IMMEDIATE : A64_CCMP_IMMEDIATE;
        a64_conditional(s, word | fields | a64_m((uint32_t)llabs(number)), NO_VREG, x, NO_VREG);
    } else {
        a64_conditional(s, A64_CCMP | fields, NO_VREG, x, select_reg(s, c.y));
    }
    return condition;
}

static bool is_comparison(const Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    return (op == OP_ICMP || op == OP_FCMP) && (v == s->current || select_is_nearby(s, v));
}

static bool is_one_compare(const Selector *s, Value v)
{
    return is_comparison(s, v) && !needs_two_compares((Predicate)inst_at(s->f, v)->predicate);
}

/* An and or an or, perhaps written as a select, whose `last` is a single compare. */
typedef struct Junction {
    Value first;
    Value last;
    bool is_or;
} Junction;

static bool match_junction(const Selector *s, Value v, Junction *junction)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    if (v != s->current && !select_can_fold(s, v, op))
        return false;
    if (op == OP_AND || op == OP_OR)
        *junction = (Junction){operand(f, v, 0), operand(f, v, 1), op == OP_OR};
    else if (op == OP_SELECT && a64_is_number(s, operand(f, v, 2), 0))
        *junction = (Junction){operand(f, v, 0), operand(f, v, 1), false};
    else if (op == OP_SELECT && a64_is_number(s, operand(f, v, 1), 1))
        *junction = (Junction){operand(f, v, 0), operand(f, v, 2), true};
    else
        return false;
    if (!is_one_compare(s, junction->last))
        *junction = (Junction){junction->last, junction->first, junction->is_or};
    return is_one_compare(s, junction->last);
}

static bool is_negation(const Selector *s, Value v)
{
    return value_op(s->f, v) == OP_XOR && a64_is_number(s, operand(s->f, v, 1), 1) &&
           (v == s->current || select_is_nearby(s, v));
}

bool a64_joins_conditions(const Selector *s, Value v)
{
    Junction junction;
    if (is_negation(s, v))
        return is_comparison(s, operand(s->f, v, 0)) &&
               value_has_one_use(s->f, operand(s->f, v, 0));
    return match_junction(s, v, &junction) && value_has_one_use(s->f, junction.last);
}

static A64Condition set_flags(Selector *s, Value v, uint32_t depth)
{
    Junction junction;
    if (is_comparison(s, v)) {
        Comparison c = comparison_of(s, v);
        (value_op(s->f, v) == OP_FCMP ? compare_floats : compare_integers)(s, c);
        return conditions[c.predicate];
    }
    if (depth < MAX_CHAIN && is_negation(s, v))
        return a64_opposite(set_flags(s, operand(s->f, v, 0), depth + 1));
    if (depth < MAX_CHAIN && match_junction(s, v, &junction)) {
        A64Condition first = set_flags(s, junction.first, depth + 1);
        return compare_if(s, junction.last, junction.is_or ? a64_opposite(first) : first,
                          junction.is_or);
    }
    if (select_can_fold(s, v, OP_TRUNC))
        v = operand(s->f, v, 0);
    a64_unary(s, A64_AND_IMMEDIATE | A64_TEST, REGISTER_31, select_reg(s, v));
    return A64_NE;
}

A64Condition a64_select_condition(Selector *s, Value v)
{
    return set_flags(s, v, 0);
}

void a64_set_if(Selector *s, A64Condition condition, Vreg d)
{
    a64_conditional(s, A64_CSINC | a64_if(a64_opposite(condition)), d, REGISTER_31, REGISTER_31);
}

bool a64_select_conditional_step(Selector *s, Value v)
{
    const Func *f = s->f;
    for (uint32_t i = 0; i < 2 && value_op(f, v) == OP_ADD; i++) {
        Value step = operand(f, v, i);
        if (!select_can_fold(s, step, OP_ZEXT) || !is_comparison(s, operand(f, step, 0)))
            continue;
        A64Condition unless = a64_opposite(a64_select_condition(s, operand(f, step, 0)));
        Vreg x = a64_reg_or_zero(s, operand(f, v, 1 - i));
        a64_conditional(s, A64_CSINC | a64_width(value_type(f, v)) | a64_if(unless),
                        select_reg(s, v), x, x);
        return true;
    }
    return false;
}

/* The second arm of a conditional select may be incremented, inverted or negated on the way. */
typedef struct Arm {
    Encoding word;
    Value source; /* NO_VALUE for zero */
} Arm;

static Arm arm_of(const Selector *s, Value v)
{
    const Func *f = s->f;
    if (a64_is_number(s, v, 1))
        return (Arm){A64_CSINC};
    if (a64_is_number(s, v, -1))
        return (Arm){A64_CSINV};
    if (select_can_fold(s, v, OP_ADD) && a64_is_number(s, operand(f, v, 1), 1))
        return (Arm){A64_CSINC, operand(f, v, 0)};
    if (select_can_fold(s, v, OP_XOR) && a64_is_number(s, operand(f, v, 1), -1))
        return (Arm){A64_CSINV, operand(f, v, 0)};
    if (select_can_fold(s, v, OP_SUB) && a64_is_number(s, operand(f, v, 0), 0))
        return (Arm){A64_CSNEG, operand(f, v, 1)};
    return (Arm){A64_CSEL, v};
}

static void select_between_integers(Selector *s, Value v, A64Condition condition)
{
    Value first = operand(s->f, v, 1);
    Arm second = arm_of(s, operand(s->f, v, 2)), swapped = arm_of(s, first);
    if (second.word == A64_CSEL && swapped.word != A64_CSEL) {
        first = second.source;
        second = swapped;
        condition = a64_opposite(condition);
    }
    Vreg n = a64_reg_or_zero(s, first);
    Vreg m = second.source == NO_VALUE ? REGISTER_31 : a64_reg_or_zero(s, second.source);
    a64_conditional(s, second.word | a64_width(value_type(s->f, v)) | a64_if(condition),
                    select_reg(s, v), n, m);
}

static void select_between_vectors(Selector *s, Value v, A64Condition condition)
{
    Vreg bits = select_temp(s, VREG_INTEGER), mask = select_temp(s, VREG_VECTOR);
    a64_conditional(s, A64_CSINV | a64_if(a64_opposite(condition)), bits, REGISTER_31, REGISTER_31);
    a64_unary(s, A64_V_DUP | a64_lane(2, 0), mask, bits);
    Vreg if_true = a64_input(s, v, 1), if_false = a64_input(s, v, 2);
    a64_update(s, A64_V_BSL, select_reg(s, v), mask, if_true, if_false);
}

void a64_select_select(Selector *s, Value v)
{
    Type t = value_type(s->f, v);
    if (t == TYPE_I1 && a64_joins_conditions(s, v)) {
        a64_set_if(s, a64_select_condition(s, v), select_reg(s, v));
        return;
    }
    A64Condition condition = a64_select_condition(s, operand(s->f, v, 0));
    if (type_is_float(t)) {
        Vreg if_true = a64_input(s, v, 1), if_false = a64_input(s, v, 2);
        a64_conditional(s, A64_FCSEL | precision_of(s, v) | a64_if(condition), select_reg(s, v),
                        if_true, if_false);
    } else {
        (type_is_scalar(t) ? select_between_integers : select_between_vectors)(s, v, condition);
    }
}

static A64Condition overflow_condition(Op op)
{
    switch (op) {
    case OP_SADD_OVERFLOW:
    case OP_SSUB_OVERFLOW: return A64_VS;
    case OP_UADD_OVERFLOW: return A64_HS;
    case OP_USUB_OVERFLOW: return A64_LO;
    default: return A64_NE;
    }
}

/* Compares the product's upper half with what the lower half extends to. */
static void multiply_checked(Selector *s, Value v, Vreg d, bool is_signed)
{
    const Encoding compare = A64_SUBTRACT | A64_SET_FLAGS | A64_WIDE;
    Vreg x = a64_input(s, v, 0), y = a64_input(s, v, 1);
    if (value_type(s->f, operand(s->f, v, 0)) == TYPE_I32) {
        a64_word(s, is_signed ? A64_SMADDL : A64_UMADDL, d, x, y, REGISTER_31);
        a64_binary(s, A64_ADD_EXTENDED | compare | a64_extended(is_signed ? A64_SXTW : A64_UXTW, 0),
                   REGISTER_31, d, d);
        return;
    }
    Vreg high = select_temp(s, VREG_INTEGER);
    a64_binary(s, is_signed ? A64_SMULH : A64_UMULH, high, x, y);
    a64_word(s, A64_MADD | A64_WIDE, d, x, y, REGISTER_31);
    a64_binary(s, A64_ADD_SHIFTED | compare | a64_shifted(A64_ASR, 63), REGISTER_31, high,
               is_signed ? d : REGISTER_31);
}

void a64_select_overflow(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    Vreg d = select_part(s, v, 0);
    if (op == OP_SMUL_OVERFLOW || op == OP_UMUL_OVERFLOW) {
        multiply_checked(s, v, d, op == OP_SMUL_OVERFLOW);
    } else {
        Encoding kind = op == OP_SSUB_OVERFLOW || op == OP_USUB_OVERFLOW ? A64_SUBTRACT : 0;
        a64_add(s, kind | A64_SET_FLAGS, d, operand(s->f, v, 0), operand(s->f, v, 1));
    }
    if (!select_branches_on_overflow(s, v) && select_find_part(s, v, 1) != NO_VALUE)
        a64_set_if(s, overflow_condition(op), select_part(s, v, 1));
}

static void branch_on_register(Selector *s, Encoding word, bool if_nonzero, Value x)
{
    MirInst inst = {A64_MIR_BRANCH, .variant = word | (if_nonzero ? A64_NONZERO : 0)};
    select_emit(s, inst, OPERANDS(mir_use(select_reg(s, x))));
}

static void branch_on_bit(Selector *s, Value x, uint32_t bit, bool if_set)
{
    branch_on_register(s, A64_TBZ | bit / 32 << 31 | bit % 32 << 19, if_set, x);
}

/* Tests for zero, for one bit and for the sign need no flags. */
static bool branch_without_flags(Selector *s, Comparison c, bool sense)
{
    const Func *f = s->f;
    if (a64_is_number(s, c.y, c.predicate == PRED_SGT ? -1 : 0) &&
        (c.predicate == PRED_SGT || c.predicate == PRED_SLT || c.predicate == PRED_SGE)) {
        Value x = select_can_fold(s, c.x, OP_SEXT) ? operand(f, c.x, 0) : c.x;
        branch_on_bit(s, x, scalar_bits(value_type(f, x)) - 1, (c.predicate == PRED_SLT) == sense);
        return true;
    }
    if (!is_equality(c.predicate) || !a64_is_number(s, c.y, 0))
        return false;
    bool if_nonzero = (c.predicate == PRED_NE) == sense;
    Value masked = masked_value(s, c.x);
    Value mask = masked == NO_VALUE ? NO_VALUE : operand(f, masked, 1);
    if (value_op(f, mask) == OP_CONST && is_power_of_two(const_unsigned(f, mask)))
        branch_on_bit(s, operand(f, masked, 0), floor_log2(const_unsigned(f, mask)), if_nonzero);
    else if (masked == NO_VALUE)
        branch_on_register(s, A64_CBZ | a64_width(value_type(f, c.x)), if_nonzero, c.x);
    else
        return false;
    return true;
}

static bool is_overflow_in_flags(const Selector *s, Value v)
{
    if (value_op(s->f, v) != OP_PART)
        return false;
    Value bundle = operand(s->f, v, 0);
    return op_shape(value_op(s->f, bundle)) == SHAPE_OVERFLOW &&
           select_branches_on_overflow(s, bundle);
}

void a64_select_branch(Selector *s, Value condition)
{
    const Func *f = s->f;
    bool sense = !is_negation(s, condition);
    if (!sense)
        condition = operand(f, condition, 0);
    A64Condition taken;
    Junction junction;
    if (is_overflow_in_flags(s, condition)) {
        Value bundle = operand(f, condition, 0);
        select_reg(s, bundle); /* or it would be dropped when only the flag is used */
        taken = overflow_condition(value_op(f, bundle));
    } else if (is_comparison(s, condition) || match_junction(s, condition, &junction)) {
        if (value_op(f, condition) == OP_ICMP &&
            branch_without_flags(s, comparison_of(s, condition), sense))
            return;
        taken = a64_select_condition(s, condition);
    } else if (select_can_fold(s, condition, OP_TRUNC)) {
        branch_on_bit(s, operand(f, condition, 0), 0, sense);
        return;
    } else {
        branch_on_register(s, A64_CBZ, sense, condition);
        return;
    }
    Encoding word = A64_B_CONDITION | (sense ? taken : a64_opposite(taken));
    select_emit(s, (MirInst){A64_MIR_BRANCH, MIR_KEEPS_FLAGS, .variant = word}, NULL, 0);
}
