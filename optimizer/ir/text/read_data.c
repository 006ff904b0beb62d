/* Flattens an initializer to bytes and relocations. Arrays, structs and literals are written as
 * they are read; anything else is read into a scratch function and evaluated from there. */
#include "optimizer/ir/inst.h"
#include "optimizer/ir/text/cursor.h"

enum { MAX_INITIALIZED_BYTES = 1 << 28 };

typedef struct DataReader {
    Reader *r;
    Data *data;
    uint64_t size;
    VEC(DataRelocation) relocations;
} DataReader;

static uint8_t *allocated(DataReader *d, uint8_t **array)
{
    if (d->size > MAX_INITIALIZED_BYTES)
        read_refuse(d->r, "initializers of more than %d bytes that are not all zero",
                    MAX_INITIALIZED_BYTES);
    if (!*array)
        *array = arena_alloc(&d->r->module->arena, d->size);
    return *array;
}

static void write_bits(DataReader *d, uint64_t first_bit, WideInt bits, uint32_t width)
{
    if (wide_is_clear_from(&bits, 0))
        return;
    uint8_t *bytes = allocated(d, &d->data->bytes);
    if (first_bit % 8 == 0 && width % 8 == 0) {
        memcpy(bytes + first_bit / 8, bits.words, width / 8);
        return;
    }
    for (uint64_t i = 0, at = first_bit; i < width; i++, at++)
        bytes[at / 8] |= (uint8_t)((bits.words[i / 64] >> i % 64 & 1) << at % 8);
}

static void write_state(DataReader *d, uint64_t offset, uint64_t size, Op op)
{
    ByteState state = op == OP_UNDEF ? BYTE_UNDEF : BYTE_POISON;
    if (!size)
        return;
    if (size == d->size)
        d->data->fill = state;
    else
        memset(allocated(d, &d->data->states) + offset, (int)state, size);
}

static _Noreturn void refuse_expression(Reader *r)
{
    read_refuse(r, "an initializer that is not an address plus a constant");
}

static DataRelocation combine(Reader *r, DataRelocation x, DataRelocation y, bool subtract)
{
    if (subtract)
        y = (DataRelocation){
            .symbol = y.minus, .minus = y.symbol, .addend = (int64_t)(0 - (uint64_t)y.addend)};
    if ((x.symbol && y.symbol) || (x.minus && y.minus))
        refuse_expression(r);
    return (DataRelocation){.symbol = x.symbol | y.symbol,
                            .minus = x.minus | y.minus,
                            .addend = (int64_t)((uint64_t)x.addend + (uint64_t)y.addend)};
}

/* Right in the low bits that the type of `v` has, which is why nothing may widen. */
static DataRelocation evaluate(Reader *r, Value v)
{
    const Func *f = r->body.f;
    Type t = value_type(f, v);
    Op op = value_op(f, v);
    DataRelocation offset = {0};
    if (!type_is_word(t) && !type_is_pointer(t))
        refuse_expression(r);
    if (op != OP_CONST && address_space_is_small(f->module, t))
        refuse_expression(r);
    if (op != OP_CONST && op != OP_SYMBOL && op != OP_GEP && module_is_narrow(f->module) &&
        (type_bits(f->module, t) != type_bits(f->module, TYPE_PTR) || op == OP_TRUNC))
        refuse_expression(r);
    switch (op) {
    case OP_CONST: return (DataRelocation){.addend = (int64_t)const_unsigned(f, v)};
    case OP_SYMBOL: return (DataRelocation){.symbol = inst_at(f, v)->aux};
    case OP_INTTOPTR:
        if (value_type(f, operand(f, v, 0)) != TYPE_I64 && !value_is_constant(f, operand(f, v, 0)))
            refuse_expression(r);
        /* fall through */
    case OP_PTRTOINT:
    case OP_TRUNC: return evaluate(r, operand(f, v, 0));
    case OP_GEP:
        if (!gep_constant_offset(f, v, &offset.addend))
            refuse_expression(r);
        return combine(r, evaluate(r, operand(f, v, 0)), offset, false);
    case OP_ADD:
    case OP_SUB:
        offset = evaluate(r, operand(f, v, 1));
        return combine(r, evaluate(r, operand(f, v, 0)), offset, op == OP_SUB);
    default: refuse_expression(r);
    }
}

static void write_scalar(DataReader *d, uint64_t first_bit, Value v)
{
    const Func *f = d->r->body.f;
    uint32_t width = type_bits(f->module, value_type(f, v));
    Op op = value_op(f, v);
    if (op == OP_CONST) {
        write_bits(d, first_bit, const_words(f, v), width);
        return;
    }
    if (op == OP_UNDEF || op == OP_POISON) {
        if (width % 8)
            read_refuse(d->r, "an initializer that leaves part of a byte undefined");
        write_state(d, first_bit / 8, width / 8, op);
        return;
    }
    DataRelocation address = evaluate(d->r, v);
    if (!address.symbol && !address.minus) {
        write_bits(d, first_bit, (WideInt){{(uint64_t)address.addend & low_mask(width)}}, width);
        return;
    }
    bool is_whole = width == type_bits(f->module, TYPE_PTR) && !address.minus;
    if (!address.symbol ||
        (!is_whole && (module_is_narrow(f->module) || (width != 32 && width != 64))))
        refuse_expression(d->r);
    Type own = TYPE_PTR + module_symbol(f->module, address.symbol)->address_space;
    if ((own != TYPE_PTR || type_address_space(value_type(f, v))) &&
        (value_type(f, v) != own || !is_whole))
        refuse_expression(d->r);
    address.offset = first_bit / 8;
    address.size = width / 8;
    ARENA_PUSH(&d->r->module->arena, &d->relocations, address);
}

static void write_vector(DataReader *d, uint64_t offset, Value v)
{
    Func *f = d->r->body.f;
    Type t = value_type(f, v);
    if (!value_is_constant(f, v))
        refuse_expression(d->r);
    uint32_t width = type_bits(f->module, type_scalar(f->module, t));
    for (uint32_t lane = 0; lane < type_lanes(f->module, t); lane++)
        write_scalar(d, offset * 8 + (uint64_t)lane * width, const_member(f, v, lane));
}

static void read_part(DataReader *d, uint64_t offset, Type t);

/* A short cut for a run of integers and null pointers, from member `i` of `t`, which the token
 * starts. Returns the first member that is left, with the lexer just past those before it. */
static uint64_t read_usual_members(DataReader *d, uint64_t offset, Type t, uint64_t i)
{
    Reader *r = d->r;
    const TypeInfo *info = type_info(r->module, t);
    bool is_array = info->kind == KIND_ARRAY;
    uint64_t stride = is_array ? type_size(r->module, info->element) : 0, bits;
    Position end = r->token.start;
    for (Cursor at = end.at; i < info->count; match(&at, ", ")) {
        Type member = is_array ? info->element : info->members[i];
        if (!type_is_scalar(member) || match_scalar_type(&at) != member || !match(&at, " "))
            break;
        bits = 0;
        if (type_is_pointer(member)
                ? !match(&at, "null")
                : !type_is_word(member) || member % 8 || !match_integer(&at, &bits))
            break;
        bool is_last = i + 1 == info->count;
        if (is_last ? *at != ']' && *at != ' ' : at[0] != ',' || at[1] != ' ')
            break;
        if (bits & low_mask(scalar_bits(member)))
            write_bits(d, 8 * (offset + (is_array ? i * stride : info->offsets[i])),
                       (WideInt){{bits}}, member);
        end.at = at;
        i++;
    }
    if (end.at != r->token.start.at)
        lex_from(r, end);
    return i;
}

/* The elements of an array all spell out their type. `spelled` has that of the one before, and the
 * two bytes after it, which show that it ends there. */
static void require_repeated_type(Reader *r, Type t, SpelledType *spelled)
{
    enum { FOLLOWING = 2 };
    Position start = r->token.start;
    if (spelled->type == t && (size_t)(r->source_end - start.at) >= spelled->length &&
        !memcmp(start.at, spelled->text, spelled->length)) {
        lex_from(r, (Position){start.at + spelled->length - FOLLOWING, start.line});
        return;
    }
    require_member_type(r, t);
    if (r->token.start.line == start.line && r->token.start.at == r->previous_end + 1 &&
        r->token.kind != TOKEN_WORD)
        *spelled = (SpelledType){start.at, (size_t)(r->previous_end - start.at) + FOLLOWING, t};
}

static void read_aggregate(DataReader *d, uint64_t offset, Type t)
{
    Reader *r = d->r;
    if (r->token.kind == TOKEN_BYTES) {
        require_bytes_type(r, t);
        if (r->token.length)
            memcpy(allocated(d, &d->data->bytes) + offset, r->token.text, r->token.length);
        lex(r);
        return;
    }
    read_members_open(r, t);
    SpelledType spelled = {0};
    for (uint64_t i = 0; i < type_info(r->module, t)->count;) {
        if (i)
            expect(r, ',');
        uint64_t next = read_usual_members(d, offset, t, i);
        if (next == i) {
            Type member = type_member(r->module, t, i);
            require_repeated_type(r, member, &spelled);
            read_part(d, offset + type_member_offset(r->module, t, next++), member);
        }
        i = next;
    }
    read_members_close(r, t);
}

static void read_part(DataReader *d, uint64_t offset, Type t)
{
    Reader *r = d->r;
    Op op = r->token.word->op;
    if (op_has(op, TRAIT_CONSTANT)) {
        if (op != OP_ZERO)
            write_state(d, offset, type_size(r->module, t), op);
        lex(r);
    } else if (type_is_aggregate(r->module, t)) {
        read_aggregate(d, offset, t);
    } else if (type_is_scalar(t) && at_literal(r)) {
        write_bits(d, offset * 8, read_literal(r, t), type_bits(r->module, t));
    } else {
        require_value_type(r, t, r->token.start);
        if (r->token.kind == TOKEN_LOCAL)
            read_expected(r, "a constant");
        Value v = read_value(r, t);
        if (type_is_scalar(t))
            write_scalar(d, offset * 8, v);
        else
            write_vector(d, offset, v);
    }
}

Data *read_data(Reader *r, Type t)
{
    DataReader d = {r, ARENA_NEW(&r->module->arena, Data), type_size(r->module, t)};
    /* One scratch function serves a run of variables. */
    if (!r->body.f || r->body.f->symbol != NO_SYMBOL)
        body_start(r, NO_SYMBOL, 0);
    read_part(&d, 0, t);
    d.data->relocations = d.relocations.items;
    d.data->relocation_count = d.relocations.count;
    return d.data;
}
