/* Loads, stores and bitcasts of illegal types, and copies and fills of memory.
 *
 * A value whose pieces do not lie on whole bytes goes through its bits, packed into 64-bit words
 * with lane 0 lowest. No access touches a byte outside the value. */
#include "optimizer/backend/legalize/lowering.h"
#include "optimizer/ir/cfg.h"

/* Longer copies and fills call the C library. */
enum { VECTOR_BYTES = VECTOR_BITS / 8, MAX_INLINE_BYTES = 8 * VECTOR_BYTES };

typedef struct Place {
    Value address;
    uint64_t align;
    Flags flags;
    uint64_t offset;
} Place;

static Place moved(Place place, uint64_t by)
{
    place.offset += by;
    return place;
}

static Value address_of(Legalizer *z, Place place)
{
    if (place.offset == 0)
        return place.address;
    return build_gep(&z->at, 0, TYPE_I8, place.address, const_bits(z->f, TYPE_I64, place.offset));
}

static uint64_t align_of(Place place)
{
    uint64_t both = place.align | place.offset;
    return both & -both;
}

static Value load_legal(Legalizer *z, Type t, Place from)
{
    Value load = build_load(&z->at, t, address_of(z, from), align_of(from));
    inst_at(z->f, load)->flags = from.flags;
    return load;
}

static void store_legal(Legalizer *z, Place to, Value x)
{
    Value store = build_store(&z->at, address_of(z, to), x, align_of(to));
    inst_at(z->f, store)->flags = to.flags;
}

static Value *zero_words(Legalizer *z, uint32_t bits)
{
    uint32_t count = (bits + WORD_BITS - 1) / WORD_BITS;
    Value *words = new_values(z, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = const_int(z->f, TYPE_I64, 0);
    return words;
}

/* Adds an integer of at most one word at bit `at`. */
static void pack_field(Legalizer *z, Value *words, uint32_t at, Value field)
{
    uint32_t index = at / WORD_BITS, shift = at % WORD_BITS, bits = scalar_bits(type_of(z, field));
    field = cast(z, OP_ZEXT, TYPE_I64, field);
    words[index] = binary(z, OP_OR, words[index], binary_with(z, OP_SHL, field, shift));
    if (shift + bits > WORD_BITS)
        words[index + 1] = binary_with(z, OP_LSHR, field, WORD_BITS - shift);
}

static Value unpack_field(Legalizer *z, const Value *words, uint32_t at, uint32_t bits)
{
    uint32_t index = at / WORD_BITS, shift = at % WORD_BITS;
    Value field = binary_with(z, OP_LSHR, words[index], shift);
    if (shift + bits > WORD_BITS)
        field =
            binary(z, OP_OR, field, binary_with(z, OP_SHL, words[index + 1], WORD_BITS - shift));
    return cast(z, OP_TRUNC, type_int(bits), field);
}

/* The same bits in the widest integer lanes, for a vector that is held in registers. */
static Type coarsest_view(Legalizer *z, Type t)
{
    Form form = legal_form(z->m, t);
    if (form != FORM_LEGAL && form != FORM_REGISTERS)
        return t;
    uint32_t total = type_bits(z->m, t), lane = MIN(WORD_BITS, MIN(total & -total, total / 2));
    return type_vector(z->m, type_int(lane), total / lane);
}

static void pack(Legalizer *z, Value *words, uint32_t at, Value x)
{
    Type t = type_of(z, x);
    if (type_is_vector(z->m, t)) {
        t = coarsest_view(z, t);
        x = cast(z, OP_BITCAST, t, x);
        for (uint32_t lane = 0; lane < type_lanes(z->m, t); lane++)
            pack(z, words, at + lane * lane_bits(z, t), legal_lane(z, x, lane));
        return;
    }
    uint32_t bits = scalar_bits(t);
    x = cast(z, t == TYPE_PTR ? OP_PTRTOINT : OP_BITCAST, type_int(bits), x);
    for (uint32_t low = 0; low < bits; low += WORD_BITS) {
        Type field = type_int(MIN(WORD_BITS, bits - low));
        pack_field(z, words, at + low, cast(z, OP_TRUNC, field, binary_with(z, OP_LSHR, x, low)));
    }
}

static Value unpack(Legalizer *z, const Value *words, uint32_t at, Type t)
{
    if (type_is_long_double(t))
        return cast(z, OP_BITCAST, t, unpack(z, words, at, type_int(scalar_bits(t))));
    if (type_is_vector(z->m, t)) {
        Type view = coarsest_view(z, t);
        Value *lanes = new_values(z, type_lanes(z->m, view));
        for (uint32_t lane = 0; lane < type_lanes(z->m, view); lane++)
            lanes[lane] = unpack(z, words, at + lane * lane_bits(z, view), type_scalar(z->m, view));
        return cast(z, OP_BITCAST, t, legal_from_lanes(z, view, lanes));
    }
    uint32_t bits = scalar_bits(t);
    if (bits <= WORD_BITS)
        return cast(z, t == TYPE_PTR ? OP_INTTOPTR : OP_BITCAST, t,
                    unpack_field(z, words, at, bits));
    Value fields[MAX_WORDS];
    for (uint32_t low = 0; low < bits; low += WORD_BITS) {
        Value field = unpack_field(z, words, at + low, MIN(WORD_BITS, bits - low));
        fields[low / WORD_BITS] = cast(z, OP_ZEXT, TYPE_I64, field);
    }
    return cast(z, OP_TRUNC, t,
                legal_join(z, type_int((uint32_t)align_up(bits, WORD_BITS)), fields));
}

static bool is_held_in_registers(const Legalizer *z, Type t)
{
    Form form = legal_form(z->m, t);
    return form == FORM_REGISTERS || (form == FORM_LEGAL && !type_is_scalar(t));
}

Value legal_lower_bitcast(Legalizer *z, Type to, Value x)
{
    Type from = type_of(z, x);
    if (to == from)
        return x;
    if (legal_form(z->m, from) == FORM_BITS)
        return cast(z, OP_BITCAST, to, legal_piece(z, x, 0));
    if (legal_form(z->m, to) == FORM_BITS)
        return legal_join(z, to, (Value[]){cast(z, OP_BITCAST, legal_piece_type(z->m, to, 0), x)});
    if (is_held_in_registers(z, to) && is_held_in_registers(z, from)) {
        Value *pieces = new_values(z, legal_piece_count(z->m, to));
        for (uint32_t i = 0; i < legal_piece_count(z->m, to); i++)
            pieces[i] = cast(z, OP_BITCAST, legal_piece_type(z->m, to, i), legal_piece(z, x, i));
        return legal_join(z, to, pieces);
    }
    if (type_scalar(z->m, to) == type_scalar(z->m, from))
        return type_is_scalar(to) ? legal_lane(z, x, 0) : legal_join(z, to, &x);
    Value *words = zero_words(z, type_bits(z->m, from));
    pack(z, words, 0, x);
    return unpack(z, words, 0, to);
}

/* The largest access that starts a run of `size` bytes. */
static uint32_t access_size(uint64_t size, uint32_t largest)
{
    return size >= largest ? largest : 1u << floor_log2(size);
}

static Value load_packed(Legalizer *z, Type t, Place from)
{
    uint32_t size = (uint32_t)type_store_size(z->m, t);
    if (type_is_word(t) && is_power_of_two(size))
        return cast(z, OP_TRUNC, t, load_legal(z, type_int(8 * size), from));
    Value *words = zero_words(z, 8 * size);
    for (uint32_t done = 0, step; done < size; done += step) {
        step = access_size(size - done, sizeof(uint64_t));
        pack_field(z, words, 8 * done, load_legal(z, type_int(8 * step), moved(from, done)));
    }
    return unpack(z, words, 0, t);
}

static void store_packed(Legalizer *z, Place to, Value x)
{
    uint32_t size = (uint32_t)type_store_size(z->m, type_of(z, x));
    if (type_is_word(type_of(z, x)) && is_power_of_two(size)) {
        store_legal(z, to, cast(z, OP_ZEXT, type_int(8 * size), x));
        return;
    }
    Value *words = zero_words(z, 8 * size);
    pack(z, words, 0, x);
    for (uint32_t done = 0, step; done < size; done += step) {
        step = access_size(size - done, sizeof(uint64_t));
        store_legal(z, moved(to, done), unpack_field(z, words, 8 * done, 8 * step));
    }
}

/* The vector whose lanes are accesses of `size` bytes. Floats load straight into its register. */
static Type access_view(Legalizer *z, uint32_t size)
{
    Type lane = size == 8 ? TYPE_DOUBLE : size == 4 ? TYPE_FLOAT : type_int(8 * size);
    return type_vector(z->m, lane, VECTOR_BYTES / size);
}

static Value load_register(Legalizer *z, Type t, Place from, uint64_t size)
{
    if (size >= VECTOR_BYTES)
        return load_legal(z, t, from);
    Value vector = NO_VALUE;
    for (uint32_t done = 0, step; done < size; done += step) {
        step = access_size(size - done, sizeof(double));
        Type view = access_view(z, step);
        Value lane = load_legal(z, type_scalar(z->m, view), moved(from, done));
        vector = done ? cast(z, OP_BITCAST, view, vector) : const_poison(z->f, view);
        vector = build_insert_lane(&z->at, vector, lane, done / step);
    }
    return cast(z, OP_BITCAST, t, vector);
}

static void store_register(Legalizer *z, Place to, Value x, uint64_t size)
{
    if (size >= VECTOR_BYTES) {
        store_legal(z, to, x);
        return;
    }
    for (uint32_t done = 0, step; done < size; done += step) {
        step = access_size(size - done, sizeof(double));
        Value view = cast(z, OP_BITCAST, access_view(z, step), x);
        store_legal(z, moved(to, done), legal_lane(z, view, done / step));
    }
}

static bool needs_packing(const Legalizer *z, Type t)
{
    Form form = legal_form(z->m, t);
    return t == TYPE_I1 || form == FORM_PADDED || form == FORM_MASK ||
           (form == FORM_LANES && lane_bits(z, t) % 8 != 0);
}

static uint64_t piece_offset(Legalizer *z, Type t, uint32_t index)
{
    if (type_is_aggregate(z->m, t))
        return type_member_offset(z->m, t, index);
    return index * type_store_size(z->m, legal_piece_type(z->m, t, index));
}

static Value load(Legalizer *z, Type t, Place from)
{
    if (needs_packing(z, t))
        return load_packed(z, t, from);
    Form form = legal_form(z->m, t);
    if (form == FORM_LEGAL)
        return load_legal(z, t, from);
    Value *pieces = new_values(z, legal_piece_count(z->m, t));
    for (uint32_t i = 0; i < legal_piece_count(z->m, t); i++) {
        Type piece = legal_piece_type(z->m, t, i);
        uint64_t offset = piece_offset(z, t, i);
        pieces[i] = form == FORM_REGISTERS ? load_register(z, piece, moved(from, offset),
                                                           type_store_size(z->m, t) - offset)
                                           : load(z, piece, moved(from, offset));
    }
    return legal_join(z, t, pieces);
}

static void store(Legalizer *z, Place to, Value x)
{
    Type t = type_of(z, x);
    Form form = legal_form(z->m, t);
    if (needs_packing(z, t)) {
        store_packed(z, to, x);
    } else if (form == FORM_LEGAL) {
        store_legal(z, to, x);
    } else {
        for (uint32_t i = 0; i < legal_piece_count(z->m, t); i++) {
            uint64_t offset = piece_offset(z, t, i);
            Value piece = legal_piece(z, x, i);
            if (form == FORM_REGISTERS)
                store_register(z, moved(to, offset), piece, type_store_size(z->m, t) - offset);
            else
                store(z, moved(to, offset), piece);
        }
    }
}

Value legal_load(Legalizer *z, Type t, Value address, uint64_t align, Flags flags)
{
    return load(z, t, (Place){address, align, flags});
}

void legal_store(Legalizer *z, Value address, Value x, uint64_t align, Flags flags)
{
    store(z, (Place){address, align, flags}, x);
}

Value legal_lower_gep(Legalizer *z, Value v)
{
    for (uint32_t i = 1; i < operand_count(z->f, v); i++) {
        Value index = operand(z->f, v, i);
        if (type_of(z, index) == TYPE_I1 || !type_is_legal(z->m, type_of(z, index)))
            operand_set(z->f, v, i, resize(z, TYPE_I64, index, true));
    }
    return v;
}

typedef struct Chunk {
    uint32_t offset;
    Type type;
} Chunk;

enum { MAX_CHUNKS = MAX_INLINE_BYTES / VECTOR_BYTES + 3 };

/* The last chunk may overlap the one before it, so that any rest takes one access. A volatile
 * operation touches each byte once. */
static uint32_t cut_into_chunks(Legalizer *z, uint32_t size, Flags flags, Chunk chunks[MAX_CHUNKS])
{
    uint32_t count = 0;
    for (uint32_t done = 0, step; done < size; done += step) {
        step = access_size(size - done, VECTOR_BYTES);
        if (done > 0 && !(flags & FLAG_VOLATILE) && step < MIN(size - done, VECTOR_BYTES)) {
            step *= 2;
            done = size - step;
        }
        Type t = step == VECTOR_BYTES ? type_vector(z->m, TYPE_I8, step) : type_int(8 * step);
        chunks[count++] = (Chunk){done, t};
    }
    return count;
}

/* Everything is loaded before anything is stored, so the two may overlap. */
static void copy_inline(Legalizer *z, Place to, Place from, uint32_t size)
{
    Chunk chunks[MAX_CHUNKS];
    Value loaded[MAX_CHUNKS];
    uint32_t count = cut_into_chunks(z, size, to.flags, chunks);
    for (uint32_t i = 0; i < count; i++)
        loaded[i] = load_legal(z, chunks[i].type, moved(from, chunks[i].offset));
    for (uint32_t i = 0; i < count; i++)
        store_legal(z, moved(to, chunks[i].offset), loaded[i]);
}

static void fill_inline(Legalizer *z, Place to, Value byte, uint32_t size)
{
    Chunk chunks[MAX_CHUNKS];
    uint32_t count = cut_into_chunks(z, size, to.flags, chunks);
    Value word =
        binary_with(z, OP_MUL, cast(z, OP_ZEXT, TYPE_I64, byte), (int64_t)(UINT64_MAX / UINT8_MAX));
    Value vector = size >= VECTOR_BYTES ? legal_splat(z, chunks[0].type, byte) : NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        Type t = chunks[i].type;
        store_legal(z, moved(to, chunks[i].offset),
                    type_is_scalar(t) ? cast(z, OP_TRUNC, t, word) : vector);
    }
}

/* Does `v` from `start` up to `end`, `step` bytes at a time, and goes on building after the loop.
 */
static void build_bulk_loop(Builder *b, Value v, Value start, Value end, uint32_t step)
{
    Func *f = b->f;
    Block head = block_new(f), body = block_new(f), after = block_new(f);
    build_jump(b, head);
    b->block = head;
    Value done = build_phi(f, head, TYPE_I64), size = const_bits(f, TYPE_I64, step);
    operand_set(f, done, 0, start);
    build_branch(b, build_compare(b, PRED_ULT, done, end), body, after);
    b->block = body;
    Value source = operand(f, v, 1), to = build_gep(b, 0, TYPE_I8, operand(f, v, 0), done);
    if (value_op(f, v) == OP_MEMCPY)
        source = build_gep(b, 0, TYPE_I8, source, done);
    Value piece = build(b, value_op(f, v), TYPE_VOID, (Value[]){to, source, size}, 3);
    inst_at(f, piece)->flags = inst_at(f, v)->flags;
    Value next = build_binary(b, OP_ADD, 0, done, size);
    build_jump(b, head);
    operand_set(f, done, 1, next);
    b->block = after;
}

bool legal_reshape_bulk_memory(Legalizer *z, Value v)
{
    enum { STEP = 2 * VECTOR_BYTES };
    Func *f = z->f;
    Value length = operand(f, v, 2);
    if (!(inst_at(f, v)->flags & FLAG_INLINE) ||
        (value_is_word_const(f, length) && const_unsigned(f, length) <= MAX_INLINE_BYTES))
        return false;
    Builder b = builder_before(f, v);
    Block rest = block_split(f, inst_at(f, v)->next);
    b.before = NO_VALUE;
    length = build_resize(&b, TYPE_I64, length, false);
    Value whole = build_binary(&b, OP_AND, 0, length, const_int(f, TYPE_I64, -STEP));
    build_bulk_loop(&b, v, const_zero(f, TYPE_I64), whole, STEP);
    build_bulk_loop(&b, v, whole, length, 1);
    build_jump(&b, rest);
    inst_delete(f, v);
    return true;
}

void legal_lower_bulk_memory(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value source = operand(f, v, 1);
    Value length = op == OP_VA_COPY ? const_int(f, TYPE_I64, z->target->va_list_size)
                                    : resize(z, TYPE_I64, operand(f, v, 2), false);
    Place to = {operand(f, v, 0), 1, inst_at(f, v)->flags & FLAG_VOLATILE};
    if (value_op(f, length) == OP_CONST && const_unsigned(f, length) <= MAX_INLINE_BYTES) {
        uint32_t size = (uint32_t)const_unsigned(f, length);
        if (op == OP_MEMSET)
            fill_inline(z, to, source, size);
        else
            copy_inline(z, to, (Place){source, 1, to.flags}, size);
        return;
    }
    if (op == OP_MEMSET)
        source = cast(z, OP_ZEXT, TYPE_I32, source);
    const char *name = op == OP_MEMSET ? "memset" : op == OP_MEMCPY ? "memcpy" : "memmove";
    legal_call_library(z, name, TYPE_PTR, (Value[]){to.address, source, length}, 3);
}
