/* Selects what the vector unit does: scalar floats and NEON. Most operations are one instruction,
 * found in a table that also answers the legalizer. */
#include "optimizer/backend/aarch64/aarch64.h"

enum { LOG_8 = 0, LOG_16 = 1, LOG_32 = 2, LOG_64 = 3 };

typedef struct Row {
    Encoding scalar;
    Encoding vector;
    bool lacks_64; /* has no form for 64-bit lanes */
} Row;

static const Row rows[OP_COUNT] = {
    [OP_ADD] = {0, A64_V_ADD},
    [OP_SUB] = {0, A64_V_SUB},
    [OP_MUL] = {0, A64_V_MUL, true},
    [OP_SHL] = {0, A64_V_USHL},
    [OP_LSHR] = {0, A64_V_USHL},
    [OP_ASHR] = {0, A64_V_SSHL},
    [OP_SMIN] = {0, A64_V_SMIN, true},
    [OP_SMAX] = {0, A64_V_SMAX, true},
    [OP_UMIN] = {0, A64_V_UMIN, true},
    [OP_UMAX] = {0, A64_V_UMAX, true},
    [OP_SADD_SAT] = {0, A64_V_SQADD},
    [OP_UADD_SAT] = {0, A64_V_UQADD},
    [OP_SSUB_SAT] = {0, A64_V_SQSUB},
    [OP_USUB_SAT] = {0, A64_V_UQSUB},
    [OP_ABS] = {0, A64_V_ABS},
    [OP_CTLZ] = {0, A64_V_CLZ, true},
    [OP_CTPOP] = {0, A64_V_CNT},
    [OP_REDUCE_ADD] = {0, A64_V_ADDV},
    [OP_REDUCE_SMIN] = {0, A64_V_SMINV, true},
    [OP_REDUCE_SMAX] = {0, A64_V_SMAXV, true},
    [OP_REDUCE_UMIN] = {0, A64_V_UMINV, true},
    [OP_REDUCE_UMAX] = {0, A64_V_UMAXV, true},
    [OP_FADD] = {A64_FADD, A64_V_FADD},
    [OP_FSUB] = {A64_FSUB, A64_V_FSUB},
    [OP_FMUL] = {A64_FMUL, A64_V_FMUL},
    [OP_FDIV] = {A64_FDIV, A64_V_FDIV},
    [OP_MINIMUM] = {A64_FMIN, A64_V_FMIN},
    [OP_MAXIMUM] = {A64_FMAX, A64_V_FMAX},
    [OP_FNEG] = {A64_FNEG, A64_V_FNEG},
    [OP_FABS] = {A64_FABS, A64_V_FABS},
    [OP_SQRT] = {A64_FSQRT, A64_V_FSQRT},
    [OP_FLOOR] = {A64_FRINTM, A64_V_FRINTM},
    [OP_CEIL] = {A64_FRINTP, A64_V_FRINTP},
    [OP_FTRUNC] = {A64_FRINTZ, A64_V_FRINTZ},
    [OP_ROUND] = {A64_FRINTA, A64_V_FRINTA},
    [OP_RINT] = {A64_FRINTN, A64_V_FRINTN},
    [OP_FMA] = {A64_FMADD, A64_V_FMLA},
    [OP_SITOFP] = {A64_SCVTF, A64_V_SCVTF},
    [OP_UITOFP] = {A64_UCVTF, A64_V_UCVTF},
    [OP_FPTOSI] = {A64_FCVTZS, A64_V_FCVTZS},
    [OP_FPTOUI] = {A64_FCVTZU, A64_V_FCVTZU},
    [OP_FPTOSI_SAT] = {A64_FCVTZS, A64_V_FCVTZS},
    [OP_FPTOUI_SAT] = {A64_FCVTZU, A64_V_FCVTZU},
};

static const Encoding comparisons[PRED_COUNT] = {
    [PRED_OEQ] = A64_V_FCMEQ, [PRED_OGT] = A64_V_FCMGT, [PRED_OGE] = A64_V_FCMGE,
    [PRED_EQ] = A64_V_CMEQ,   [PRED_UGT] = A64_V_CMHI,  [PRED_UGE] = A64_V_CMHS,
    [PRED_SGT] = A64_V_CMGT,  [PRED_SGE] = A64_V_CMGE,
};

/* Of the lanes of `v`, or of a scalar. */
static uint32_t log_bytes(const Func *f, Value v)
{
    return floor_log2(type_bytes(type_scalar(f->module, value_type(f, v))));
}

static bool has_float_lanes(const Func *f, Value v)
{
    return type_is_float(type_scalar(f->module, value_type(f, v)));
}

static Encoding precision(const Func *f, Value v)
{
    return log_bytes(f, v) == LOG_64 ? A64_DOUBLE : 0;
}

static bool is_integer_widening(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return (op == OP_WIDEN_LOW || op == OP_WIDEN_HIGH) &&
           (inst_at(f, v)->aux == OP_ZEXT || inst_at(f, v)->aux == OP_SEXT);
}

/* Both factors are the same half of a vector, extended the same way. */
static bool is_long_product(const Func *f, Value v)
{
    Value x = operand(f, v, 0), y = operand(f, v, 1);
    return is_integer_widening(f, x) && value_op(f, x) == value_op(f, y) &&
           inst_at(f, x)->aux == inst_at(f, y)->aux;
}

bool a64_vector_unit_selects(Func *f, Value v)
{
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    switch (op) {
    case OP_COMPARE_MASK: return comparisons[inst_at(f, v)->predicate] != 0;
    case OP_BLEND: return true;
    case OP_WIDEN_LOW:
    case OP_WIDEN_HIGH: return inst_at(f, v)->aux != OP_SITOFP;
    case OP_NARROW: return inst_at(f, v)->aux != OP_FPTOSI;
    default: break;
    }
    bool same_size = log_bytes(f, x) == log_bytes(f, v);
    if (type_is_scalar(value_type(f, x)))
        return rows[op].scalar && log_bytes(f, x) >= LOG_32 && log_bytes(f, v) >= LOG_32;
    if (op == OP_MUL && is_long_product(f, v))
        return true;
    return rows[op].vector && same_size && !(rows[op].lacks_64 && log_bytes(f, x) == LOG_64);
}

static void select_scalar(Selector *s, Value v, Vreg d)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    Encoding word = rows[op].scalar;
    if (op == OP_FPEXT || op == OP_FPTRUNC)
        word = op == OP_FPEXT ? A64_FCVT_TO_DOUBLE : A64_FCVT_TO_FLOAT;
    else if (!has_float_lanes(f, x))
        word |= precision(f, v) | a64_width(value_type(f, x));
    else
        word |= precision(f, x) | (has_float_lanes(f, v) ? 0 : a64_width(value_type(f, v)));
    Vreg inputs[3] = {0};
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        inputs[i] = a64_input(s, v, i);
    a64_word(s, word, d, inputs[0], inputs[1], inputs[2]);
}

static Encoding size_field(const Func *f, Value v)
{
    Value x = operand(f, v, 0);
    return has_float_lanes(f, x) || has_float_lanes(f, v) ? precision(f, x)
                                                          : a64_lanes(log_bytes(f, x));
}

static void select_plain(Selector *s, Value v, Encoding word, Vreg d)
{
    Vreg x = a64_input(s, v, 0);
    a64_binary(s, word, d, x, operand_count(s->f, v) > 1 ? a64_input(s, v, 1) : NO_VREG);
}

/* The number in every lane of a constant. */
static bool is_splat_of(const Selector *s, Value v, int64_t *number)
{
    Value element = value_is_constant(s->f, v) ? const_splat_element(s->f, v) : NO_VALUE;
    return element != NO_VALUE && select_immediate(s, element, number);
}

static bool is_inversion(const Selector *s, Value v)
{
    int64_t number;
    return value_op(s->f, v) == OP_XOR && is_splat_of(s, operand(s->f, v, 1), &number) &&
           number == -1;
}

static void select_and(Selector *s, Value v, Vreg d)
{
    for (uint32_t i = 0; i < 2; i++) {
        Value cleared = operand(s->f, v, i);
        if (select_can_fold(s, cleared, OP_XOR) && is_inversion(s, cleared)) {
            Vreg kept = a64_input(s, v, 1 - i);
            a64_binary(s, A64_V_BIC, d, kept, a64_input(s, cleared, 0));
            return;
        }
    }
    select_plain(s, v, A64_V_AND, d);
}

/* The fields that an instruction on narrow lanes takes from the widening that it absorbs. */
static Encoding widening_fields(const Func *f, Value widening)
{
    return (value_op(f, widening) == OP_WIDEN_HIGH ? A64_UPPER : 0) |
           a64_lanes(log_bytes(f, widening) - 1);
}

static void select_product(Selector *s, Value v, Vreg d)
{
    const Func *f = s->f;
    if (!is_long_product(f, v)) {
        select_plain(s, v, A64_V_MUL | size_field(f, v), d);
        return;
    }
    Value x = operand(f, v, 0), y = operand(f, v, 1);
    Encoding word = inst_at(f, x)->aux == OP_SEXT ? A64_V_SMULL : A64_V_UMULL;
    Vreg n = a64_input(s, x, 0);
    a64_binary(s, word | widening_fields(f, x), d, n, a64_input(s, y, 0));
}

static void select_sum(Selector *s, Value v, Vreg d)
{
    const Func *f = s->f;
    bool adds = value_op(f, v) == OP_ADD;
    for (uint32_t i = adds ? 0 : 1; i < 2; i++) {
        Value term = operand(f, v, i);
        if (select_can_fold(s, term, OP_MUL) && !is_long_product(f, term)) {
            Vreg rest = a64_input(s, v, 1 - i), n = a64_input(s, term, 0);
            a64_update(s, (adds ? A64_V_MLA : A64_V_MLS) | size_field(f, v), d, rest, n,
                       a64_input(s, term, 1));
            return;
        }
        if (adds && is_integer_widening(f, term) && select_can_fold(s, term, value_op(f, term))) {
            Encoding word = inst_at(f, term)->aux == OP_SEXT ? A64_V_SADDW : A64_V_UADDW;
            Vreg rest = a64_input(s, v, 1 - i);
            a64_binary(s, word | widening_fields(f, term), d, rest, a64_input(s, term, 0));
            return;
        }
    }
    select_plain(s, v, rows[value_op(f, v)].vector | size_field(f, v), d);
}

/* A shift by a register goes right when the count is negative. */
static void select_shift(Selector *s, Value v, Vreg d)
{
    Op op = value_op(s->f, v);
    uint32_t size = log_bytes(s->f, v);
    Vreg x = a64_input(s, v, 0);
    int64_t amount;
    if (is_splat_of(s, operand(s->f, v, 1), &amount) && amount > 0 && amount < 8 << size) {
        Encoding word = op == OP_SHL ? A64_V_SHL : op == OP_LSHR ? A64_V_USHR : A64_V_SSHR;
        a64_unary(s, word | a64_by(size, (int32_t)(op == OP_SHL ? amount : -amount)), d, x);
        return;
    }
    Vreg count = a64_input(s, v, 1);
    if (op != OP_SHL) {
        Vreg negated = select_temp(s, VREG_VECTOR);
        a64_unary(s, A64_V_NEG | a64_lanes(size), negated, count);
        count = negated;
    }
    a64_binary(s, rows[op].vector | a64_lanes(size), d, x, count);
}

/* Counts in each byte, then adds neighbours until the lanes are wide enough. */
static void select_population(Selector *s, Value v, Vreg d)
{
    Vreg x = a64_input(s, v, 0);
    for (uint32_t size = LOG_8, last = log_bytes(s->f, v); size <= last; size++) {
        Vreg sums = size == last ? d : select_temp(s, VREG_VECTOR);
        a64_unary(s, size == LOG_8 ? A64_V_CNT : A64_V_UADDLP | a64_lanes(size - 1), sums, x);
        x = sums;
    }
}

static void move_lane_out(Selector *s, Vreg d, Vreg vector, uint32_t size, uint32_t lane)
{
    a64_unary(s, A64_V_UMOV | (size == LOG_64 ? A64_UPPER : 0) | a64_lane(size, lane), d, vector);
}

static void select_reduction(Selector *s, Value v, Vreg d)
{
    uint32_t size = log_bytes(s->f, v);
    Vreg result = select_temp(s, VREG_FLOAT);
    select_plain(
        s, v, size == LOG_64 ? A64_V_ADDP_DOUBLE : rows[value_op(s->f, v)].vector | a64_lanes(size),
        result);
    move_lane_out(s, d, result, size, 0);
}

static uint32_t lane_named(const Func *f, Value v, uint32_t position)
{
    return (uint32_t)const_unsigned(f, operand(f, v, position));
}

static void select_extract(Selector *s, Value v, Vreg d)
{
    uint32_t size = log_bytes(s->f, v), lane = lane_named(s->f, v, 1);
    Vreg x = a64_input(s, v, 0);
    if (!has_float_lanes(s->f, v))
        move_lane_out(s, d, x, size, lane);
    else if (lane == 0)
        select_emit(s, (MirInst){MIR_COPY, .size = 8},
                    OPERANDS(mir_operand(ROLE_DEF_NEAR, d), mir_use(x)));
    else
        a64_unary(s, A64_V_DUP_SCALAR | a64_lane(size, lane), d, x);
}

static void select_insert(Selector *s, Value v, Vreg d)
{
    const Func *f = s->f;
    uint32_t size = log_bytes(f, v), lane = lane_named(f, v, 2);
    Value element = operand(f, v, 1);
    bool only_lane = lane == 0 && (value_op(f, operand(f, v, 0)) == OP_POISON ||
                                   value_op(f, operand(f, v, 0)) == OP_UNDEF);
    if (only_lane && select_can_fold_load(s, element)) {
        a64_load(s, d, element, 0);
    } else if (only_lane) {
        Role role = has_float_lanes(f, v) ? ROLE_DEF_NEAR : ROLE_DEF;
        Vreg x = select_reg(s, element);
        select_emit(s, (MirInst){MIR_COPY, .size = 8}, OPERANDS(mir_operand(role, d), mir_use(x)));
    } else {
        Encoding word = has_float_lanes(f, v) ? A64_V_INS_LANE : A64_V_INS;
        if (select_can_fold(s, element, OP_EXTRACTELEMENT)) {
            word = A64_V_INS_LANE | lane_named(f, element, 1) << size << 11;
            element = operand(f, element, 0);
        }
        Vreg initial = a64_input(s, v, 0);
        a64_update(s, word | a64_lane(size, lane), d, initial, select_reg(s, element), NO_VREG);
    }
}

static void select_widening(Selector *s, Value v, Vreg d)
{
    Op conversion = (Op)inst_at(s->f, v)->aux;
    Encoding word = A64_V_FCVTL;
    if (conversion != OP_FPEXT)
        word =
            (conversion == OP_SEXT ? A64_V_SSHLL : A64_V_USHLL) | a64_by(log_bytes(s->f, v) - 1, 0);
    select_plain(s, v, word | (value_op(s->f, v) == OP_WIDEN_HIGH ? A64_UPPER : 0), d);
}

static void select_narrowing(Selector *s, Value v, Vreg d)
{
    if (inst_at(s->f, v)->aux == OP_TRUNC) {
        select_plain(s, v, A64_V_UZP1 | a64_lanes(log_bytes(s->f, v)), d);
        return;
    }
    Vreg low = select_temp(s, VREG_VECTOR);
    a64_unary(s, A64_V_FCVTN, low, a64_input(s, v, 0));
    a64_update(s, A64_V_FCVTN | A64_UPPER, d, low, a64_input(s, v, 1), NO_VREG);
}

/* Operand `updated` is the one that the instruction overwrites. */
static void select_ternary(Selector *s, Value v, Encoding word, Vreg d, uint32_t updated)
{
    Vreg initial = a64_input(s, v, updated), n = a64_input(s, v, (updated + 1) % 3);
    a64_update(s, word, d, initial, n, a64_input(s, v, (updated + 2) % 3));
}

void a64_select_in_vector_unit(Selector *s, Value v)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    Vreg d = select_reg(s, v);
    if (type_is_scalar(value_type(f, v)) && type_is_scalar(value_type(f, operand(f, v, 0)))) {
        select_scalar(s, v, d);
        return;
    }
    switch (op) {
    case OP_ADD:
    case OP_SUB: select_sum(s, v, d); break;
    case OP_MUL: select_product(s, v, d); break;
    case OP_AND: select_and(s, v, d); break;
    case OP_OR: select_plain(s, v, A64_V_ORR, d); break;
    case OP_XOR:
        if (is_inversion(s, v))
            a64_unary(s, A64_V_NOT, d, a64_input(s, v, 0));
        else
            select_plain(s, v, A64_V_EOR, d);
        break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: select_shift(s, v, d); break;
    case OP_CTPOP: select_population(s, v, d); break;
    case OP_FMA: select_ternary(s, v, A64_V_FMLA | precision(f, v), d, 2); break;
    case OP_BLEND:
        if (value_has_one_use(f, operand(f, v, 0)))
            select_ternary(s, v, A64_V_BSL, d, 0);
        else
            select_ternary(s, v, A64_V_BIF, d, 1);
        break;
    case OP_COMPARE_MASK:
        select_plain(s, v, comparisons[inst_at(f, v)->predicate] | size_field(f, v), d);
        break;
    case OP_SPLAT:
        select_plain(
            s, v,
            (has_float_lanes(f, v) ? A64_V_DUP_LANE : A64_V_DUP) | a64_lane(log_bytes(f, v), 0), d);
        break;
    case OP_EXTRACTELEMENT: select_extract(s, v, d); break;
    case OP_INSERTELEMENT: select_insert(s, v, d); break;
    case OP_SHUFFLE: a64_select_shuffle(s, v); break;
    case OP_WIDEN_LOW:
    case OP_WIDEN_HIGH: select_widening(s, v, d); break;
    case OP_NARROW: select_narrowing(s, v, d); break;
    default:
        CHECK(rows[op].vector);
        if (op_shape(op) == SHAPE_INT_REDUCE)
            select_reduction(s, v, d);
        else
            select_plain(s, v, rows[op].vector | size_field(f, v), d);
    }
}
