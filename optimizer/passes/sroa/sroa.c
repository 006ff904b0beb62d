/* Scalar replacement of aggregates. Each slice that can be a variable gets an alloca of its own,
 * every access becomes one for each slice that it covers, and SSA construction does the rest.
 * Promoting a pointer can expose further allocas, so the two steps take turns. */
#include "optimizer/passes/bytes.h"
#include "optimizer/passes/sroa/promote.h"
#include "optimizer/passes/sroa/slices.h"
#include "optimizer/passes/sroa/split_phis.h"
#include "optimizer/passes/sroa/unread.h"

enum { MAX_ROUNDS = 6, MAX_PIECES_IN_MEMORY = 8, WORD_BYTES = 8 };

typedef struct Rewriter {
    Func *f;
    Slices slices;
    Builder at;
} Rewriter;

/* Where an access starts: in the original, and among the sliced bytes unless it is elsewhere. */
typedef struct Origin {
    Place place;
    Byte byte;
} Origin;

static Origin origin_of(const Rewriter *r, Value v, uint32_t index)
{
    return (Origin){place_of_operand(r->f, v, index),
                    idmap_get(&r->slices.byte_of, operand(r->f, v, index))};
}

static bool has_variable(const Rewriter *r, Byte start, uint64_t size)
{
    for (Byte byte = start; byte < start + size; byte += MAX(r->slices.at[byte].size, 1))
        if (r->slices.at[byte].type != TYPE_VOID)
            return true;
    return false;
}

static Place slice_place(Rewriter *r, Origin origin, uint32_t offset)
{
    Slice *slice = &r->slices.at[origin.byte + offset];
    if (origin.byte == NO_BYTE || slice->type == TYPE_VOID)
        return build_place_after(&r->at, origin.place, offset);
    if (slice->variable == NO_VALUE) {
        Builder top = builder_before(r->f, block_at(r->f, ENTRY_BLOCK)->first);
        slice->variable = build_alloca(&top, slice->type, 1);
    }
    return (Place){slice->variable, 1};
}

static Value load_slice(Rewriter *r, Origin origin, uint32_t offset, Type type)
{
    Place place = slice_place(r, origin, offset);
    return build_load(&r->at, type, place.address, place.align);
}

static void store_slice(Rewriter *r, Origin origin, uint32_t offset, Value v)
{
    Place place = slice_place(r, origin, offset);
    build_store(&r->at, place.address, v, place.align);
}

static Type type_to_access(const Slice *slice)
{
    return slice->type != TYPE_VOID ? slice->type : type_int(slice->size * 8);
}

static Value gather_scalar(Rewriter *r, Origin origin, uint32_t offset, Type type)
{
    uint32_t size = (uint32_t)type_store_size(r->f->module, type);
    const Slice *slices = &r->slices.at[origin.byte + offset];
    if (!has_variable(r, origin.byte + offset, size))
        return load_slice(r, origin, offset, type);
    if (slices[0].size == size)
        return build_reinterpret(&r->at, type, load_slice(r, origin, offset, slices[0].type));
    Type bits = type_int(size * 8);
    Value sum = NO_VALUE;
    for (uint32_t i = 0; i < size; i += slices[i].size) {
        Value part = load_slice(r, origin, offset + i, type_to_access(&slices[i]));
        part = build_reinterpret(&r->at, type_int(slices[i].size * 8), part);
        part = build_cast(&r->at, OP_ZEXT, bits, part);
        if (i)
            part = build_binary(&r->at, OP_SHL, 0, part, const_bits(r->f, bits, i * 8));
        sum = i ? build_binary(&r->at, OP_OR, 0, part, sum) : part;
    }
    return build_reinterpret(&r->at, type, sum);
}

static Value gather(Rewriter *r, Origin origin, uint32_t offset, Type type)
{
    const Module *m = r->f->module;
    if (type_is_scalar(type))
        return gather_scalar(r, origin, offset, type);
    Value whole = const_poison(r->f, type);
    for (uint32_t i = 0; i < type_info(m, type)->count; i++) {
        Value member =
            gather(r, origin, offset + slices_member_offset(m, type, i), type_member(m, type, i));
        whole = type_is_vector(m, type) ? build_insert_lane(&r->at, whole, member, i)
                                        : build_insert_field(&r->at, whole, member, i);
    }
    return whole;
}

static void scatter_scalar(Rewriter *r, Origin origin, uint32_t offset, Value v)
{
    uint32_t size = (uint32_t)type_store_size(r->f->module, value_type(r->f, v));
    const Slice *slices = &r->slices.at[origin.byte + offset];
    if (!has_variable(r, origin.byte + offset, size)) {
        store_slice(r, origin, offset, v);
        return;
    }
    for (uint32_t i = 0; i < size; i += slices[i].size)
        store_slice(r, origin, offset + i,
                    build_bytes_of(&r->at, type_to_access(&slices[i]), v, i));
}

static void scatter(Rewriter *r, Origin origin, uint32_t offset, Value v)
{
    const Module *m = r->f->module;
    Type type = value_type(r->f, v);
    if (type_is_scalar(type)) {
        scatter_scalar(r, origin, offset, v);
        return;
    }
    for (uint32_t i = 0; i < type_info(m, type)->count; i++) {
        Value member = type_is_vector(m, type) ? build_extract_lane(&r->at, v, i)
                                               : build_extract_field(&r->at, v, i);
        scatter(r, origin, offset + slices_member_offset(m, type, i), member);
    }
}

static bool rewrite_load_or_store(Rewriter *r, Value v)
{
    Func *f = r->f;
    Origin origin = origin_of(r, v, 0);
    Type type = value_type(f, value_op(f, v) == OP_LOAD ? v : operand(f, v, 1));
    if (!has_variable(r, origin.byte, type_store_size(f->module, type)))
        return false;
    if (value_op(f, v) == OP_LOAD)
        value_replace_uses(f, v, gather(r, origin, 0, type));
    else
        scatter(r, origin, 0, operand(f, v, 1));
    return true;
}

static bool rewrite_fill(Rewriter *r, Value v)
{
    Origin to = origin_of(r, v, 0);
    uint64_t size = const_unsigned(r->f, operand(r->f, v, 2));
    if (!has_variable(r, to.byte, size))
        return false;
    const Slice *slices = &r->slices.at[to.byte];
    Value byte = operand(r->f, v, 1);
    for (uint32_t i = 0; i < size; i += slices[i].size) {
        if (slices[i].type != TYPE_VOID) {
            store_slice(r, to, i, build_repeated_byte(&r->at, slices[i].type, byte));
        } else {
            Value fill = build_memory_set(&r->at, slice_place(r, to, i), byte, slices[i].size);
            inst_at(r->f, fill)->flags = inst_at(r->f, v)->flags;
        }
    }
    return true;
}

/* Of the piece of a copy at `offset`. Slices of one word that stay in memory stay together: a
 * processor cannot forward two stores to one load. */
static uint32_t piece_size(const Slice *slices, uint32_t offset, uint64_t length)
{
    uint32_t end = offset + slices[offset].size;
    while (end < length && slices[offset].type == TYPE_VOID && slices[end].type == TYPE_VOID &&
           (end + slices[end].size - 1) / WORD_BYTES == offset / WORD_BYTES)
        end += slices[end].size;
    return end - offset;
}

/* Even in memory a copy is better off in a few pieces: one that is overwritten can then be
 * removed, and its slice can become a variable after all. */
static bool is_worth_splitting(const Rewriter *r, Byte start, uint64_t size)
{
    uint32_t pieces = 0;
    for (uint32_t i = 0; i < size; i += piece_size(&r->slices.at[start], i, size))
        pieces++;
    return (pieces > 1 && pieces <= MAX_PIECES_IN_MEMORY) || has_variable(r, start, size);
}

static bool rewrite_copy(Rewriter *r, Value v)
{
    Origin to = origin_of(r, v, 0);
    Origin from = origin_of(r, v, 1);
    uint64_t size = const_unsigned(r->f, operand(r->f, v, 2));
    Byte start = to.byte != NO_BYTE ? to.byte : from.byte;
    if (!is_worth_splitting(r, start, size))
        return false;
    const Slice *slices = &r->slices.at[start];
    for (uint32_t i = 0, piece; i < size; i += piece) {
        piece = piece_size(slices, i, size);
        if (slices[i].type != TYPE_VOID) {
            store_slice(r, to, i, load_slice(r, from, i, slices[i].type));
        } else {
            Place source = slice_place(r, from, i);
            Value copy = build_memory_copy(&r->at, OP_MEMCPY, slice_place(r, to, i), source, piece);
            inst_at(r->f, copy)->flags = inst_at(r->f, v)->flags;
        }
    }
    return true;
}

static bool rewrite_access(Rewriter *r, Value v)
{
    r->at = builder_before(r->f, v);
    switch (value_op(r->f, v)) {
    case OP_LOAD:
    case OP_STORE: return rewrite_load_or_store(r, v);
    case OP_MEMSET: return rewrite_fill(r, v);
    case OP_MEMCPY:
    case OP_MEMMOVE: return rewrite_copy(r, v);
    default: return false;
    }
}

static void start_lifetimes(Rewriter *r, Value marker)
{
    Func *f = r->f;
    Byte start = idmap_get(&r->slices.byte_of, operand(f, marker, 0));
    uint64_t size = 0;
    Value alloca = operand(f, marker, 0);
    while (value_op(f, alloca) != OP_ALLOCA)
        alloca = operand(f, alloca, 0);
    alloca_size(f, alloca, &size);
    Builder at = builder_before(f, marker);
    for (Byte byte = start; byte < start + size; byte += r->slices.at[byte].size)
        if (r->slices.at[byte].variable != NO_VALUE)
            build(&at, OP_LIFETIME_START, TYPE_VOID, &r->slices.at[byte].variable, 1);
}

/* An alloca that is left with nothing but its markers goes in the next promotion. */
static bool split_allocas(PassContext *context)
{
    Func *f = context->f;
    Rewriter r = {.f = f};
    if (!slices_find(&r.slices, f, context->scratch))
        return false;
    bool changed = false;
    IdList accesses = r.slices.accesses;
    for (uint32_t i = 0; i < accesses.count; i++) {
        if (rewrite_access(&r, accesses.items[i])) {
            inst_delete(f, accesses.items[i]);
            changed = true;
        }
    }
    for (uint32_t i = 0; i < accesses.count; i++)
        if (value_op(f, accesses.items[i]) == OP_LIFETIME_START)
            start_lifetimes(&r, accesses.items[i]);
    for (uint32_t i = r.slices.pointers.count; i-- > 0;) {
        Value pointer = r.slices.pointers.items[i];
        Value base = operand(f, pointer, 0);
        if (!value_is_used(f, pointer) ||
            idmap_get(&r.slices.byte_of, pointer) == idmap_get(&r.slices.byte_of, base)) {
            inst_replace(f, pointer, base);
            changed = true;
        }
    }
    return changed;
}

bool run_sroa(PassContext *context)
{
    bool changed = false;
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        bool promoted = promote_allocas(context);
        bool removed = remove_unread_allocas(context->f, context->scratch);
        bool split = round + 1 < MAX_ROUNDS && split_allocas(context);
        if (!promoted && !removed && !split)
            break;
        changed = true;
    }
    return split_packed_phis(context->f, context->scratch) || changed;
}
