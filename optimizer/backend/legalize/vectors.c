/* Vector operations that work lane by lane, done in 128-bit registers where the target can.
 *
 * The unused lanes of a last register hold anything, so nothing that can trap or call is done on a
 * whole register: whatever the target refuses is expanded or scalarized at its true length. */
#include "optimizer/backend/legalize/lowering.h"

enum { MAX_ARITY = 3 };

static bool in_registers(const Legalizer *z, Type t)
{
    Form form = legal_form(z->m, t);
    return type_is_vector(z->m, t) && (form == FORM_LEGAL || form == FORM_REGISTERS);
}

static bool is_mask(const Legalizer *z, Type t)
{
    return legal_form(z->m, t) == FORM_MASK;
}

/* One operation for each register, or NO_VALUE if the target refuses. */
static Value offer_by_register(Legalizer *z, FoldOperation operation, const Value *operands,
                               uint32_t arity)
{
    Type t = operation.type;
    if (!in_registers(z, t))
        return NO_VALUE;
    for (uint32_t i = 0; i < arity; i++) {
        Type from = type_of(z, operands[i]);
        if (!in_registers(z, from) || lane_bits(z, from) != lane_bits(z, t))
            return NO_VALUE;
    }
    operation.type = legal_piece_type(z->m, t, 0);
    uint32_t count = legal_piece_count(z->m, t);
    Value *pieces = new_values(z, count);
    for (uint32_t k = 0; k < count; k++) {
        Value inputs[MAX_ARITY];
        for (uint32_t i = 0; i < arity; i++)
            inputs[i] = legal_piece(z, operands[i], k);
        pieces[k] = legal_offer(z, operation, inputs, arity);
        if (pieces[k] == NO_VALUE)
            return NO_VALUE;
    }
    return legal_join(z, t, pieces);
}

static Value offer_comparison(Legalizer *z, Predicate predicate, Value x, Value y)
{
    Type t = type_of(z, x);
    FoldOperation operation = {OP_COMPARE_MASK, integers_like(z, t, lane_bits(z, t))};
    for (int attempt = 0; attempt < 4; attempt++) {
        bool swap = attempt & 1, invert = attempt & 2;
        operation.predicate = swap ? predicate_swapped(predicate) : predicate;
        if (invert)
            operation.predicate = predicate_inverted(operation.predicate);
        Value mask = offer_by_register(z, operation, (Value[]){swap ? y : x, swap ? x : y}, 2);
        if (mask != NO_VALUE)
            return legal_join(z, integers_like(z, t, 1),
                              (Value[]){invert ? inverted(z, mask) : mask});
    }
    return NO_VALUE;
}

static Value lower_comparison(Legalizer *z, Type t, Predicate predicate, Value x, Value y)
{
    if (predicate == PRED_FALSE || predicate == PRED_TRUE)
        return const_int(z->f, t, predicate == PRED_TRUE);
    if (!in_registers(z, type_of(z, x)))
        return NO_VALUE;
    Value result = offer_comparison(z, predicate, x, y);
    if (result != NO_VALUE)
        return result;
    switch (predicate) {
    case PRED_ONE:
    case PRED_ORD: {
        Value less = compare(z, PRED_OLT, x, y);
        return binary(z, OP_OR, less,
                      compare(z, predicate == PRED_ONE ? PRED_OGT : PRED_OGE, x, y));
    }
    case PRED_FUEQ:
    case PRED_UNO: return inverted(z, compare(z, predicate_inverted(predicate), x, y));
    case PRED_UGT:
    case PRED_UGE:
    case PRED_ULT:
    case PRED_ULE: {
        Value sign = legal_single_bit(z, type_of(z, x), lane_bits(z, type_of(z, x)) - 1);
        x = binary(z, OP_XOR, x, sign);
        return compare(z, predicate_as_signed(predicate), x, binary(z, OP_XOR, y, sign));
    }
    default: return NO_VALUE;
    }
}

static Value blend(Legalizer *z, Value condition, Value x, Value y)
{
    Type t = type_of(z, x);
    Value mask = legal_mask_lanes(z, condition, lane_bits(z, t));
    Value result = offer_by_register(z, (FoldOperation){OP_BLEND, t}, (Value[]){mask, x, y}, 3);
    if (result != NO_VALUE)
        return result;
    x = cast(z, OP_BITCAST, type_of(z, mask), x);
    y = cast(z, OP_BITCAST, type_of(z, mask), y);
    result = binary(z, OP_XOR, binary(z, OP_AND, binary(z, OP_XOR, x, y), mask), y);
    return cast(z, OP_BITCAST, t, result);
}

/* Masks are combined at the width that one of them has already. */
static Value lower_on_masks(Legalizer *z, Op op, const Value *operands)
{
    Value x = operands[op == OP_SELECT], y = operands[(op == OP_SELECT) + 1];
    Type t = type_of(z, x);
    uint32_t bits = legal_mask_bits(z, value_is_constant(z->f, operands[0]) ? y : operands[0]);
    x = legal_mask_lanes(z, x, bits);
    y = legal_mask_lanes(z, y, bits);
    Value result = op == OP_SELECT ? blend(z, operands[0], x, y) : binary(z, op, x, y);
    return legal_join(z, t, &result);
}

static Value offer_widening(Legalizer *z, Op conversion, Type to, Value x)
{
    uint32_t count = legal_piece_count(z->m, to);
    Value *pieces = new_values(z, count);
    for (uint32_t k = 0; k < count; k++) {
        FoldOperation operation = {k % 2 ? OP_WIDEN_HIGH : OP_WIDEN_LOW,
                                   legal_piece_type(z->m, to, k), .aux = conversion};
        pieces[k] = legal_offer(z, operation, (Value[]){legal_piece(z, x, k / 2)}, 1);
        if (pieces[k] == NO_VALUE)
            return NO_VALUE;
    }
    return legal_join(z, to, pieces);
}

static Value offer_narrowing(Legalizer *z, Op conversion, Flags flags, Type to, Value x)
{
    uint32_t count = legal_piece_count(z->m, to), last = legal_piece_count(z->m, type_of(z, x)) - 1;
    FoldOperation operation = {OP_NARROW, legal_piece_type(z->m, to, 0), flags & FLAG_NSW,
                               .aux = conversion};
    Value *pieces = new_values(z, count);
    for (uint32_t k = 0; k < count; k++) {
        Value halves[] = {legal_piece(z, x, 2 * k), legal_piece(z, x, MIN(2 * k + 1, last))};
        pieces[k] = legal_offer(z, operation, halves, 2);
        if (pieces[k] == NO_VALUE)
            return NO_VALUE;
    }
    return legal_join(z, to, pieces);
}

/* Lanes double or halve one step at a time. */
static Value lower_resize(Legalizer *z, FoldOperation operation, Value x)
{
    Type t = operation.type;
    uint32_t to = lane_bits(z, t), from = lane_bits(z, type_of(z, x));
    if (to == 2 * from)
        return offer_widening(z, operation.op, t, x);
    if (from == 2 * to)
        return offer_narrowing(z, operation.op, operation.flags, t, x);
    FoldOperation first = operation;
    first.type = integers_like(z, t, to > from ? 2 * from : from / 2);
    return legal_emit(z, operation, (Value[]){legal_emit(z, first, &x, 1)}, 1);
}

static Value lower_mask_conversion(Legalizer *z, Op op, Type to, Value x)
{
    if (op == OP_TRUNC)
        return compare_with(z, PRED_NE, binary_with(z, OP_AND, x, 1), 0);
    if (op != OP_SEXT && op != OP_ZEXT && op != OP_SITOFP && op != OP_UITOFP)
        return NO_VALUE;
    Value lanes = legal_mask_lanes(z, x, lane_bits(z, to));
    if (op == OP_ZEXT || op == OP_UITOFP)
        lanes = binary_with(z, OP_AND, lanes, 1);
    return cast(z, OP_SITOFP, to, lanes);
}

static Value lower_to_float(Legalizer *z, FoldOperation operation, Value x)
{
    Type t = operation.type;
    uint32_t to = lane_bits(z, t), from = lane_bits(z, type_of(z, x));
    bool is_signed = operation.op == OP_SITOFP;
    if (!is_signed && (operation.flags & FLAG_NNEG))
        return cast(z, OP_SITOFP, t, x);
    if (from < 32)
        return cast(z, OP_SITOFP, t, resize(z, integers_like(z, t, 32), x, is_signed));
    if (from < to) {
        Value result = is_signed ? offer_widening(z, OP_SITOFP, t, x) : NO_VALUE;
        return result != NO_VALUE
                   ? result
                   : cast(z, OP_SITOFP, t, resize(z, integers_like(z, t, to), x, is_signed));
    }
    if (is_signed || from != 32)
        return NO_VALUE;
    /* Both halves convert exactly, so only their sum rounds. */
    Value high = cast(z, OP_SITOFP, t, binary_with(z, OP_LSHR, x, 16));
    high = binary(z, OP_FMUL, high, const_float(z->f, t, 0x1p16));
    return binary(z, OP_FADD, high, cast(z, OP_SITOFP, t, binary_with(z, OP_AND, x, UINT16_MAX)));
}

static Value lower_from_float(Legalizer *z, Op op, Type t, Value x)
{
    uint32_t to = lane_bits(z, t), from = lane_bits(z, type_of(z, x));
    if (to < 32)
        return cast(z, OP_TRUNC, t, cast(z, OP_FPTOSI, integers_like(z, t, 32), x));
    if (to > from)
        return cast(z, op, t, cast(z, OP_FPEXT, type_with_scalar(z->m, t, TYPE_DOUBLE), x));
    if (to == from)
        return NO_VALUE;
    Value result = op == OP_FPTOSI ? offer_narrowing(z, op, 0, t, x) : NO_VALUE;
    return result != NO_VALUE
               ? result
               : cast(z, OP_TRUNC, t, cast(z, OP_FPTOSI, integers_like(z, t, from), x));
}

static Value lower_conversion(Legalizer *z, FoldOperation operation, Value x)
{
    if (is_mask(z, operation.type) || is_mask(z, type_of(z, x)))
        return lower_mask_conversion(z, operation.op, operation.type, x);
    switch (operation.op) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPEXT:
    case OP_FPTRUNC: return lower_resize(z, operation, x);
    case OP_SITOFP:
    case OP_UITOFP: return lower_to_float(z, operation, x);
    case OP_FPTOSI:
    case OP_FPTOUI: return lower_from_float(z, operation.op, operation.type, x);
    default: return NO_VALUE;
    }
}

static bool any_is_lane_by_lane(const Legalizer *z, Type t, const Value *operands, uint32_t arity)
{
    for (uint32_t i = 0; i < arity; i++)
        if (legal_form(z->m, type_of(z, operands[i])) == FORM_LANES)
            return true;
    return legal_form(z->m, t) == FORM_LANES;
}

/* NO_VALUE if there is nothing better than one lane at a time. */
static Value lower_in_registers(Legalizer *z, Value v, const Value *operands, uint32_t arity)
{
    FoldOperation operation = inst_operation(z->f, v);
    Op op = operation.op;
    Type t = operation.type, from = type_of(z, operands[0]);
    if (op == OP_ICMP || op == OP_FCMP)
        return lower_comparison(z, t, operation.predicate, operands[0], operands[1]);
    if (is_mask(z, t) && (op == OP_AND || op == OP_OR || op == OP_XOR || op == OP_SELECT))
        return lower_on_masks(z, op, operands);
    if (op == OP_SELECT)
        return blend(z, operands[0], operands[1], operands[2]);

    Value result = offer_by_register(z, operation, operands, arity);
    if (result == NO_VALUE && op_shape(op) == SHAPE_CAST)
        result = lower_conversion(z, operation, operands[0]);
    if (result != NO_VALUE || is_mask(z, from))
        return result;
    if (type_is_float(type_scalar(z->m, from)))
        return legal_expand_float(z, v);
    bool worth_widening = op == OP_MUL || op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
    if (lane_bits(z, from) == 8 && worth_widening)
        return legal_promote(z, v, integers_like(z, t, 16));
    return legal_expand_integer(z, v);
}

Value legal_lower_vector(Legalizer *z, Value v)
{
    uint32_t arity = operand_count(z->f, v);
    Value operands[MAX_ARITY] = {0};
    for (uint32_t i = 0; i < arity; i++)
        operands[i] = operand(z->f, v, i);
    Value result = NO_VALUE;
    if (!any_is_lane_by_lane(z, type_of(z, v), operands, arity))
        result = lower_in_registers(z, v, operands, arity);
    return result != NO_VALUE ? result : legal_scalarize(z, v);
}
