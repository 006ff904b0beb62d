/* How each type falls into pieces, and the operations that treat every piece alike. */
#include "optimizer/backend/legalize/lowering.h"

static bool is_legal_lane(Type t)
{
    return t == TYPE_I32 || t == TYPE_I64 || t == TYPE_I8 || t == TYPE_I16 ||
           type_is_native_float(t);
}

bool derived_type_is_legal(const Module *m, Type t)
{
    const TypeInfo *info = type_info(m, t);
    return info->kind == KIND_VECTOR && is_legal_lane(info->element) &&
           info->count * scalar_bits(info->element) == VECTOR_BITS;
}

Form legal_form(const Module *m, Type t)
{
    if (type_is_legal(m, t))
        return FORM_LEGAL;
    if (type_is_int(t))
        return scalar_bits(t) % WORD_BITS ? FORM_PADDED : FORM_WORDS;
    if (type_is_float(t))
        return FORM_BITS;
    const TypeInfo *info = type_info(m, t);
    if (info->kind != KIND_VECTOR)
        return FORM_MEMBERS;
    if (info->count == 1)
        return FORM_LANES;
    return info->element == TYPE_I1       ? FORM_MASK
           : is_legal_lane(info->element) ? FORM_REGISTERS
                                          : FORM_LANES;
}

uint32_t legal_piece_count(const Module *m, Type t)
{
    switch (legal_form(m, t)) {
    case FORM_WORDS: return scalar_bits(t) / WORD_BITS;
    case FORM_REGISTERS: return (type_bits(m, t) + VECTOR_BITS - 1) / VECTOR_BITS;
    case FORM_LANES:
    case FORM_MEMBERS: return (uint32_t)type_info(m, t)->count;
    default: return 1;
    }
}

static uint32_t usual_mask_bits(uint32_t lanes)
{
    return MAX(8, (uint32_t)VECTOR_BITS >> ceil_log2(lanes));
}

Type legal_piece_type(Module *m, Type t, uint32_t index)
{
    Type lane = type_scalar(m, t);
    switch (legal_form(m, t)) {
    case FORM_PADDED:
        if (type_is_word(t))
            return type_int(MAX(8, 1u << ceil_log2(scalar_bits(t))));
        return type_int((uint32_t)align_up(scalar_bits(t), WORD_BITS));
    case FORM_WORDS: return TYPE_I64;
    case FORM_BITS: return t == TYPE_FP128 ? type_vector(m, TYPE_I64, 2) : type_int(scalar_bits(t));
    case FORM_MASK: return type_with_scalar(m, t, type_int(usual_mask_bits(type_lanes(m, t))));
    case FORM_REGISTERS: return type_vector(m, lane, VECTOR_BITS / scalar_bits(lane));
    case FORM_LANES:
    case FORM_MEMBERS: return type_member(m, t, index);
    default: return t;
    }
}

void legal_parts(Module *m, Type t, Arena *arena, IdList *parts)
{
    if (type_is_legal(m, t))
        ARENA_PUSH(arena, parts, t);
    else if (t != TYPE_VOID)
        for (uint32_t i = 0; i < legal_piece_count(m, t); i++)
            legal_parts(m, legal_piece_type(m, t, i), arena, parts);
}

/* Lanes past the end repeat the last, so that a splat stays one. */
static Value constant_register(Legalizer *z, Value x, Type piece, uint32_t index)
{
    Value lanes[VECTOR_BITS / 8];
    uint32_t count = type_lanes(z->m, piece), last = type_lanes(z->m, type_of(z, x)) - 1;
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = const_member(z->f, x, MIN(index * count + i, last));
    return const_aggregate(z->f, piece, lanes);
}

static Value constant_halves(Func *f, Type vector, WideInt bits)
{
    Value low = const_bits(f, TYPE_I64, bits.words[0]);
    return const_aggregate(f, vector, (Value[]){low, const_bits(f, TYPE_I64, bits.words[1])});
}

static Value constant_mask(Legalizer *z, Value x, Type lanes_type)
{
    uint32_t count = type_lanes(z->m, lanes_type);
    Value *lanes = new_values(z, count);
    for (uint32_t i = 0; i < count; i++) {
        Value lane = const_member(z->f, x, i);
        bool set = value_op(z->f, lane) == OP_CONST && const_unsigned(z->f, lane);
        lanes[i] = const_int(z->f, type_scalar(z->m, lanes_type), set ? -1 : 0);
    }
    return const_aggregate(z->f, lanes_type, lanes);
}

uint32_t legal_mask_bits(Legalizer *z, Value x)
{
    if (value_is_constant(z->f, x))
        return usual_mask_bits(type_lanes(z->m, type_of(z, x)));
    return lane_bits(z, type_of(z, operand(z->f, x, 0)));
}

Value legal_mask_lanes(Legalizer *z, Value x, uint32_t bits)
{
    Type wanted = integers_like(z, type_of(z, x), bits);
    if (value_is_constant(z->f, x))
        return constant_mask(z, x, wanted);
    Value lanes = operand(z->f, x, 0);
    if (bits >= legal_mask_bits(z, x))
        return cast(z, OP_SEXT, wanted, lanes);
    return legal_emit(z, (FoldOperation){OP_TRUNC, wanted, FLAG_NSW}, &lanes, 1);
}

Value legal_piece(Legalizer *z, Value x, uint32_t index)
{
    Func *f = z->f;
    Type t = value_type(f, x);
    Form form = legal_form(z->m, t);
    if (form == FORM_LEGAL)
        return x;
    if (form == FORM_MASK)
        return legal_mask_lanes(z, x, usual_mask_bits(type_lanes(z->m, t)));
    if (value_op(f, x) == OP_JOIN)
        return operand(f, x, index);
    CHECK(value_is_constant(f, x));
    Type piece = legal_piece_type(z->m, t, index);
    if (value_op(f, x) == OP_POISON)
        return const_poison(f, piece);
    if (value_op(f, x) == OP_UNDEF)
        return const_undef(f, piece);
    switch (form) {
    case FORM_BITS:
        if (t == TYPE_FP128)
            return constant_halves(f, piece, const_words(f, x));
        /* fall through */
    case FORM_PADDED: return const_wide(f, piece, const_words(f, x));
    case FORM_WORDS: return const_bits(f, piece, const_words(f, x).words[index]);
    case FORM_REGISTERS: return constant_register(z, x, piece, index);
    default: return const_member(f, x, index);
    }
}

Value legal_join(Legalizer *z, Type t, const Value *pieces)
{
    if (type_is_legal(z->m, t))
        return pieces[0];
    Value join = inst_new(z->f, OP_JOIN, t, pieces, legal_piece_count(z->m, t));
    ARENA_PUSH(&z->arena, &z->joins, join);
    return join;
}

static Value *pieces_of(Legalizer *z, Value x)
{
    uint32_t count = legal_piece_count(z->m, type_of(z, x));
    Value *pieces = new_values(z, count);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = legal_piece(z, x, i);
    return pieces;
}

Value legal_canonical(Legalizer *z, Value x)
{
    Type t = type_of(z, x);
    Form form = legal_form(z->m, t);
    if (form != FORM_MASK && form != FORM_MEMBERS)
        return x;
    Value *pieces = pieces_of(z, x);
    for (uint32_t i = 0; i < legal_piece_count(z->m, t); i++)
        pieces[i] = legal_canonical(z, pieces[i]);
    return legal_join(z, t, pieces);
}

static Value frozen_constant(Legalizer *z, Value x)
{
    Op op = value_op(z->f, x);
    if (op == OP_UNDEF || op == OP_POISON)
        return const_zero(z->f, type_of(z, x));
    if (op != OP_AGGREGATE)
        return x;
    Value *members = new_values(z, operand_count(z->f, x));
    for (uint32_t i = 0; i < operand_count(z->f, x); i++)
        members[i] = frozen_constant(z, operand(z->f, x, i));
    return const_aggregate(z->f, type_of(z, x), members);
}

static Value lower_freeze(Legalizer *z, Value x)
{
    if (value_is_constant(z->f, x))
        return frozen_constant(z, x);
    Type t = type_of(z, x);
    /* A poison lane of a mask may hold any bits, which a blend would mix. */
    if (legal_form(z->m, t) == FORM_MASK)
        return compare_with(z, PRED_SLT, unary(z, OP_FREEZE, operand(z->f, x, 0)), 0);
    Value *pieces = pieces_of(z, x);
    for (uint32_t i = 0; i < legal_piece_count(z->m, t); i++)
        pieces[i] = unary(z, OP_FREEZE, pieces[i]);
    return legal_join(z, t, pieces);
}

Value legal_lower_piecewise(Legalizer *z, Value v)
{
    Func *f = z->f;
    if (value_op(f, v) == OP_FREEZE)
        return lower_freeze(z, operand(f, v, 0));
    Value *pieces = pieces_of(z, operand(f, v, 1));
    for (uint32_t i = 0; i < legal_piece_count(z->m, type_of(z, v)); i++)
        pieces[i] = choose(z, operand(f, v, 0), pieces[i], legal_piece(z, operand(f, v, 2), i));
    return legal_join(z, type_of(z, v), pieces);
}

/* `aggregate` with the field of insertvalue `v` at the path that starts at operand `position`. */
static Value with_field(Legalizer *z, Value v, Value aggregate, uint32_t position)
{
    if (position == operand_count(z->f, v))
        return operand(z->f, v, 1);
    uint64_t index = const_unsigned(z->f, operand(z->f, v, position));
    Value *members = pieces_of(z, aggregate);
    members[index] = with_field(z, v, members[index], position + 1);
    return legal_join(z, type_of(z, aggregate), members);
}

Value legal_lower_field(Legalizer *z, Value v)
{
    Value x = operand(z->f, v, 0);
    if (value_op(z->f, v) == OP_INSERTVALUE)
        return with_field(z, v, x, 2);
    for (uint32_t i = 1; i < operand_count(z->f, v); i++)
        x = legal_piece(z, x, (uint32_t)const_unsigned(z->f, operand(z->f, v, i)));
    return x;
}
