/* Single lanes of vectors, and the operations that move values between lanes. */
#include "optimizer/backend/legalize/lowering.h"

enum { MAX_REGISTER_LANES = VECTOR_BITS / 8, POISON_LANE = -1 };

static uint32_t lanes_per_register(const Legalizer *z, Type t)
{
    return VECTOR_BITS / lane_bits(z, t);
}

/* The scalar that is known to be in a lane of a legal vector, or NO_VALUE. */
static Value known_lane(Legalizer *z, Value x, uint32_t lane)
{
    Func *f = z->f;
    for (uint32_t steps = 0; value_op(f, x) == OP_INSERTELEMENT; x = operand(f, x, 0)) {
        if (steps++ == MAX_REGISTER_LANES)
            return NO_VALUE;
        if (const_unsigned(f, operand(f, x, 2)) == lane)
            return operand(f, x, 1);
    }
    if (value_is_constant(f, x))
        return const_member(f, x, lane);
    return value_op(f, x) == OP_SPLAT ? operand(f, x, 0) : NO_VALUE;
}

Value legal_lane(Legalizer *z, Value x, uint32_t lane)
{
    Type t = type_of(z, x);
    if (value_is_constant(z->f, x))
        return const_member(z->f, x, lane);
    if (z->deferring)
        return build_extract_lane(&z->at, x, lane);
    Form form = legal_form(z->m, t);
    if (form == FORM_LANES)
        return legal_piece(z, x, lane);
    if (form == FORM_MASK)
        return cast(z, OP_TRUNC, TYPE_I1, legal_lane(z, operand(z->f, x, 0), lane));
    uint32_t per = lanes_per_register(z, t);
    Value piece = legal_piece(z, x, lane / per), known = known_lane(z, piece, lane % per);
    return known != NO_VALUE ? known : build_extract_lane(&z->at, piece, lane % per);
}

static bool is_plain_constant(const Func *f, Value x)
{
    return value_is_constant(f, x) && value_op(f, x) != OP_SYMBOL;
}

/* Inserts the lanes that are not constants into a vector of those that are. */
static Value gather(Legalizer *z, Type t, const Value *lanes, uint32_t count)
{
    Value *start = new_values(z, type_lanes(z->m, t));
    for (uint32_t i = 0; i < type_lanes(z->m, t); i++)
        start[i] = i < count && is_plain_constant(z->f, lanes[i])
                       ? lanes[i]
                       : const_poison(z->f, type_scalar(z->m, t));
    Value vector = const_aggregate(z->f, t, start);
    for (uint32_t i = 0; i < count; i++)
        if (!is_plain_constant(z->f, lanes[i]))
            vector = build_insert_lane(&z->at, vector, lanes[i], i);
    return vector;
}

Value legal_from_lanes(Legalizer *z, Type t, const Value *lanes)
{
    uint32_t count = type_lanes(z->m, t);
    Form form = legal_form(z->m, t);
    if (z->deferring)
        return gather(z, t, lanes, count);
    if (form == FORM_LANES)
        return legal_join(z, t, lanes);
    Type piece = legal_piece_type(z->m, t, 0);
    Value *pieces = new_values(z, count);
    if (form == FORM_MASK) {
        for (uint32_t i = 0; i < count; i++)
            pieces[i] = cast(z, OP_SEXT, type_scalar(z->m, piece), lanes[i]);
        return legal_join(z, t, (Value[]){legal_from_lanes(z, piece, pieces)});
    }
    uint32_t per = lanes_per_register(z, t);
    for (uint32_t first = 0; first < count; first += per)
        pieces[first / per] = gather(z, piece, lanes + first, MIN(per, count - first));
    return legal_join(z, t, pieces);
}

Value legal_splat(Legalizer *z, Type t, Value element)
{
    if (value_is_constant(z->f, element))
        return const_splat(z->f, t, element);
    return legal_emit_final(z, (FoldOperation){OP_SPLAT, t}, &element, 1);
}

Value legal_scalarize(Legalizer *z, Value v)
{
    Func *f = z->f;
    FoldOperation operation = inst_operation(f, v);
    Type t = operation.type;
    bool pair = type_is_aggregate(z->m, t);
    Type results[2] = {pair ? type_member(z->m, t, 0) : t, pair ? type_member(z->m, t, 1) : t};
    Type scalars[2] = {type_scalar(z->m, results[0]), type_scalar(z->m, results[1])};
    operation.type = pair ? type_struct(z->m, NULL, scalars, 2, false) : scalars[0];

    uint32_t count = type_lanes(z->m, results[0]), arity = operand_count(f, v);
    Value *first = new_values(z, count), *second = new_values(z, count);
    Value *operands = new_values(z, arity);
    for (uint32_t lane = 0; lane < count; lane++) {
        for (uint32_t i = 0; i < arity; i++) {
            Value x = operand(f, v, i);
            operands[i] = type_is_vector(z->m, type_of(z, x)) ? legal_lane(z, x, lane) : x;
        }
        Value result = legal_emit(z, operation, operands, arity);
        first[lane] = pair ? legal_piece(z, result, 0) : result;
        second[lane] = pair ? legal_piece(z, result, 1) : result;
    }
    Value result = legal_from_lanes(z, results[0], first);
    return pair ? legal_join(z, t, (Value[]){result, legal_from_lanes(z, results[1], second)})
                : result;
}

static Value lane_is(Legalizer *z, Value index, uint32_t lane)
{
    return compare_with(z, PRED_EQ, index, lane);
}

static Value extract(Legalizer *z, Value x, Value index)
{
    uint32_t count = type_lanes(z->m, type_of(z, x));
    if (value_op(z->f, index) == OP_CONST)
        return legal_lane(z, x, (uint32_t)MIN(const_unsigned(z->f, index), count - 1));
    Value result = legal_lane(z, x, 0);
    for (uint32_t lane = 1; lane < count; lane++) {
        Value here = legal_lane(z, x, lane);
        result = choose(z, lane_is(z, index, lane), here, result);
    }
    return result;
}

static Value insert_at(Legalizer *z, Value x, Value element, uint32_t lane)
{
    Type t = type_of(z, x);
    Form form = legal_form(z->m, t);
    if (form == FORM_MASK) {
        uint32_t bits = legal_mask_bits(z, x);
        Value lanes = legal_mask_lanes(z, x, bits);
        lanes = insert_at(z, lanes, cast(z, OP_SEXT, type_int(bits), element), lane);
        return legal_join(z, t, &lanes);
    }
    uint32_t count = legal_piece_count(z->m, t);
    Value *pieces = new_values(z, count);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = legal_piece(z, x, i);
    if (form == FORM_LANES) {
        pieces[lane] = element;
    } else {
        uint32_t per = lanes_per_register(z, t);
        pieces[lane / per] = build_insert_lane(&z->at, pieces[lane / per], element, lane % per);
    }
    return legal_join(z, t, pieces);
}

static Value insert(Legalizer *z, Value x, Value element, Value index)
{
    uint32_t count = type_lanes(z->m, type_of(z, x));
    if (value_op(z->f, index) == OP_CONST)
        return insert_at(z, x, element, (uint32_t)MIN(const_unsigned(z->f, index), count - 1));
    Value *lanes = new_values(z, count);
    for (uint32_t lane = 0; lane < count; lane++) {
        Value old = legal_lane(z, x, lane);
        lanes[lane] = choose(z, lane_is(z, index, lane), element, old);
    }
    return legal_from_lanes(z, type_of(z, x), lanes);
}

/* Where one lane of a legal vector comes from. A poison lane has no vector. */
typedef struct LaneSource {
    Value vector;
    int32_t lane;
} LaneSource;

static Value shuffle_pair(Legalizer *z, Value x, Value y, const int32_t *mask, uint32_t count)
{
    bool identity = true;
    for (uint32_t i = 0; i < count; i++)
        identity &= mask[i] == POISON_LANE || mask[i] == (int32_t)i;
    if (identity)
        return x;
    return build_shuffle(&z->at, x, y != NO_VALUE ? y : const_poison(z->f, type_of(z, x)), mask,
                         count);
}

/* The first shuffle takes from two of the sources, and each later one merges in another. */
static Value shuffle_register(Legalizer *z, Type t, const LaneSource *sources)
{
    uint32_t count = type_lanes(z->m, t);
    Value x = NO_VALUE, y = NO_VALUE;
    int32_t mask[MAX_REGISTER_LANES];
    for (uint32_t i = 0; i < count; i++)
        mask[i] = POISON_LANE;
    for (uint32_t i = 0; i < count; i++) {
        Value source = sources[i].vector;
        if (source == NO_VALUE || mask[i] != POISON_LANE)
            continue;
        if (y != NO_VALUE) {
            x = shuffle_pair(z, x, y, mask, count);
            for (uint32_t k = 0; k < count; k++)
                mask[k] = mask[k] == POISON_LANE ? POISON_LANE : (int32_t)k;
        }
        int32_t base = x == NO_VALUE ? 0 : (int32_t)count;
        *(x == NO_VALUE ? &x : &y) = source;
        for (uint32_t k = i; k < count; k++)
            if (sources[k].vector == source)
                mask[k] = base + sources[k].lane;
    }
    return x == NO_VALUE ? const_poison(z->f, t) : shuffle_pair(z, x, y, mask, count);
}

/* The scalar that every lane copies, if it is at hand; else NO_VALUE. */
static Value broadcast_scalar(Legalizer *z, const LaneSource *sources, uint32_t count)
{
    LaneSource only = {0};
    uint32_t copies = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sources[i].vector == NO_VALUE)
            continue;
        if (copies++ && (sources[i].vector != only.vector || sources[i].lane != only.lane))
            return NO_VALUE;
        only = sources[i];
    }
    return copies > 1 ? known_lane(z, only.vector, (uint32_t)only.lane) : NO_VALUE;
}

static Value shuffle_registers(Legalizer *z, Type t, const Value *inputs, const int32_t *mask)
{
    uint32_t count = type_lanes(z->m, t), per = lanes_per_register(z, t);
    uint32_t input_lanes = type_lanes(z->m, type_of(z, inputs[0]));
    uint32_t registers = legal_piece_count(z->m, t);
    LaneSource *sources = ARENA_ARRAY(&z->arena, LaneSource, registers * per);
    for (uint32_t i = 0; i < count; i++) {
        if (mask[i] == POISON_LANE)
            continue;
        uint32_t lane = (uint32_t)mask[i] % input_lanes;
        Value vector = legal_piece(z, inputs[(uint32_t)mask[i] / input_lanes], lane / per);
        sources[i] = (LaneSource){vector, (int32_t)(lane % per)};
    }
    Type piece = legal_piece_type(z->m, t, 0);
    Value scalar = broadcast_scalar(z, sources, count);
    Value splat = scalar != NO_VALUE ? legal_splat(z, piece, scalar) : NO_VALUE;
    Value *pieces = new_values(z, registers);
    for (uint32_t i = 0; i < registers; i++)
        pieces[i] = splat != NO_VALUE ? splat : shuffle_register(z, piece, sources + i * per);
    return legal_join(z, t, pieces);
}

static Value shuffle(Legalizer *z, Value x, Value y, const int32_t *mask, uint32_t count)
{
    Type from = type_of(z, x), t = type_vector(z->m, type_scalar(z->m, from), count);
    Form form = legal_form(z->m, t);
    if (form == FORM_LANES || legal_form(z->m, from) == FORM_LANES) {
        int32_t input_lanes = (int32_t)type_lanes(z->m, from);
        Value *lanes = new_values(z, count);
        for (uint32_t i = 0; i < count; i++)
            lanes[i] = mask[i] == POISON_LANE ? const_poison(z->f, type_scalar(z->m, t))
                                              : legal_lane(z, mask[i] < input_lanes ? x : y,
                                                           (uint32_t)(mask[i] % input_lanes));
        return legal_from_lanes(z, t, lanes);
    }
    if (form != FORM_MASK)
        return shuffle_registers(z, t, (Value[]){x, y}, mask);
    uint32_t bits = legal_mask_bits(z, x);
    Value x_lanes = legal_mask_lanes(z, x, bits);
    return legal_join(z, t,
                      (Value[]){shuffle(z, x_lanes, legal_mask_lanes(z, y, bits), mask, count)});
}

static Value lane_range(Legalizer *z, Value x, uint32_t first, uint32_t count)
{
    int32_t *mask = ARENA_ARRAY(&z->arena, int32_t, count);
    for (uint32_t i = 0; i < count; i++)
        mask[i] = (int32_t)(first + i);
    return shuffle(z, x, x, mask, count);
}

/* `start` may be NO_VALUE. */
static Value reduce_in_order(Legalizer *z, Op op, Value start, Value x)
{
    for (uint32_t lane = 0; lane < type_lanes(z->m, type_of(z, x)); lane++) {
        Value next = legal_lane(z, x, lane);
        start = start == NO_VALUE ? next : binary(z, op, start, next);
    }
    return start;
}

/* Folds the upper half onto the lower until the target takes over or two lanes are left. */
static Value reduce_by_halves(Legalizer *z, Op reduction, Value x)
{
    Op op = reduction_step(reduction);
    Type t = type_of(z, x), scalar = type_scalar(z->m, t);
    uint32_t count = type_lanes(z->m, t);
    Form form = legal_form(z->m, t);
    if (form == FORM_MASK) {
        /* On 0 and -1 every reduction keeps its meaning in the lowest bit. */
        Value lanes = legal_mask_lanes(z, x, legal_mask_bits(z, x));
        return cast(z, OP_TRUNC, TYPE_I1, reduce_by_halves(z, reduction, lanes));
    }
    if (form == FORM_LEGAL && op_shape(reduction) != SHAPE_FLOAT_FOLD) {
        Value whole = legal_offer(z, (FoldOperation){reduction, scalar}, &x, 1);
        if (whole != NO_VALUE)
            return whole;
    }
    if (form == FORM_LANES || count % 2 || count == 2)
        return reduce_in_order(z, op, NO_VALUE, x);
    Value low = lane_range(z, x, 0, count / 2);
    return reduce_by_halves(z, reduction,
                            binary(z, op, low, lane_range(z, x, count / 2, count / 2)));
}

Value legal_lower_across_lanes(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    switch (op_shape(op)) {
    case SHAPE_EXTRACT_LANE: return extract(z, x, resize(z, TYPE_I64, operand(f, v, 1), false));
    case SHAPE_INSERT_LANE:
        return insert(z, x, operand(f, v, 1), resize(z, TYPE_I64, operand(f, v, 2), false));
    case SHAPE_SHUFFLE: {
        uint32_t count = type_lanes(z->m, value_type(f, v));
        int32_t *mask = ARENA_ARRAY(&z->arena, int32_t, count);
        for (uint32_t i = 0; i < count; i++)
            mask[i] = shuffle_lane(f, v, i);
        return shuffle(z, x, operand(f, v, 1), mask, count);
    }
    case SHAPE_FLOAT_FOLD:
        if (!(inst_at(f, v)->flags & FLAG_REASSOC))
            return reduce_in_order(z, reduction_step(op), x, operand(f, v, 1));
        return binary(z, reduction_step(op), x, reduce_by_halves(z, op, operand(f, v, 1)));
    default: return reduce_by_halves(z, op, x);
    }
}
