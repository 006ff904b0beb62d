/* Bytes that are copied into an object and out again may hold poison or part of a pointer, which no
 * IR value carries byte by byte. A register does. So here each word of such an object becomes an
 * i64 variable, and a narrower access works on a field of it. */
#include "optimizer/backend/small_objects.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/passes/bytes.h"
#include "optimizer/passes/sroa/promote.h"
#include "optimizer/passes/sroa/slices.h"

enum { WORD_BYTES = 8, MAX_OBJECT_BYTES = 3 * WORD_BYTES };

typedef struct SmallObject {
    Byte start;
    bool stays_in_memory;
    Value words[MAX_OBJECT_BYTES / WORD_BYTES];
} SmallObject;

typedef struct Promoter {
    Func *f;
    Arena *arena;
    Slices slices;
    SmallObject **object_at; /* by Byte; NULL in a larger object */
    IdList merges;           /* each is `(old & mask) | field` */
    Builder at;
} Promoter;

/* In an object that is being promoted or, if there is none, in memory. */
typedef struct Position {
    SmallObject *object;
    uint32_t offset;
    Place place;
} Position;

static Byte byte_of(const Promoter *p, Value v, uint32_t index)
{
    return idmap_get(&p->slices.byte_of, operand(p->f, v, index));
}

static SmallObject *promoted_object(const Promoter *p, Value v, uint32_t index)
{
    SmallObject *object = p->object_at[byte_of(p, v, index)];
    return object && !object->stays_in_memory ? object : NULL;
}

static Position position_of(const Promoter *p, Value v, uint32_t index)
{
    SmallObject *object = promoted_object(p, v, index);
    return (Position){object, object ? byte_of(p, v, index) - object->start : 0,
                      place_of_operand(p->f, v, index)};
}

static uint32_t room_in_word(Position position, uint32_t offset)
{
    return position.object ? WORD_BYTES - (position.offset + offset) % WORD_BYTES : WORD_BYTES;
}

static Value read_field(Promoter *p, Position from, uint32_t offset, Type type)
{
    if (!from.object) {
        Place place = build_place_after(&p->at, from.place, offset);
        return build_load(&p->at, type, place.address, place.align);
    }
    offset += from.offset;
    Value word = build_load(&p->at, TYPE_I64, from.object->words[offset / WORD_BYTES], WORD_BYTES);
    return build_bytes_of(&p->at, type, word, offset % WORD_BYTES);
}

static void write_field(Promoter *p, Position to, uint32_t offset, Value v)
{
    Func *f = p->f;
    if (!to.object) {
        Place place = build_place_after(&p->at, to.place, offset);
        build_store(&p->at, place.address, v, place.align);
        return;
    }
    offset += to.offset;
    Value word = to.object->words[offset / WORD_BYTES];
    uint32_t bits = scalar_bits(value_type(f, v)), shift = offset % WORD_BYTES * 8;
    v = build_reinterpret(&p->at, type_int(bits), v);
    if (bits < 8 * WORD_BYTES) {
        /* Selection trusts flags about the upper bits, which must not spill into a neighbour. */
        v = build_cast(&p->at, OP_ZEXT, TYPE_I64, build_unary(&p->at, OP_FREEZE, 0, v));
        if (shift)
            v = build_binary(&p->at, OP_SHL, 0, v, const_bits(f, TYPE_I64, shift));
        Value old = build_load(&p->at, TYPE_I64, word, WORD_BYTES);
        Value mask = const_bits(f, TYPE_I64, ~(low_mask(bits) << shift));
        v = build_binary(&p->at, OP_OR, 0, build_binary(&p->at, OP_AND, 0, old, mask), v);
        ARENA_PUSH(p->arena, &p->merges, v);
    }
    build_store(&p->at, word, v, WORD_BYTES);
}

static void rewrite_copy_or_fill(Promoter *p, Value v)
{
    Func *f = p->f;
    bool fills = value_op(f, v) == OP_MEMSET;
    Position to = position_of(p, v, 0), from = fills ? to : position_of(p, v, 1);
    uint32_t length = (uint32_t)const_unsigned(f, operand(f, v, 2));
    for (uint32_t done = 0, size; done < length; done += size) {
        size = MIN(length - done, MIN(room_in_word(to, done), room_in_word(from, done)));
        size = 1U << floor_log2(size);
        Type type = type_int(8 * size);
        write_field(p, to, done,
                    fills ? build_repeated_byte(&p->at, type, operand(f, v, 1))
                          : read_field(p, from, done, type));
    }
}

static void rewrite_access(Promoter *p, Value v)
{
    Func *f = p->f;
    SmallObject *object = promoted_object(p, v, 0);
    if (!object && (op_shape(value_op(f, v)) != SHAPE_MEMORY_COPY || !promoted_object(p, v, 1)))
        return;
    p->at = builder_before(f, v);
    switch (value_op(f, v)) {
    case OP_LOAD:
        value_replace_uses(f, v, read_field(p, position_of(p, v, 0), 0, value_type(f, v)));
        break;
    case OP_STORE: write_field(p, position_of(p, v, 0), 0, operand(f, v, 1)); break;
    case OP_LIFETIME_START:
        for (uint32_t i = 0; object && i < COUNT_OF(object->words) && object->words[i]; i++)
            build(&p->at, OP_LIFETIME_START, TYPE_VOID, &object->words[i], 1);
        break;
    case OP_LIFETIME_END: break;
    default: rewrite_copy_or_fill(p, v); break;
    }
    inst_delete(f, v);
}

/* A load or store must be of a scalar that fills some bytes of one word. */
static void check_access(Promoter *p, Value v)
{
    const Func *f = p->f;
    SmallObject *object = promoted_object(p, v, 0);
    if (!object || (value_op(f, v) != OP_LOAD && value_op(f, v) != OP_STORE))
        return;
    Type type = value_type(f, value_op(f, v) == OP_LOAD ? v : operand(f, v, 1));
    object->stays_in_memory = !type_is_scalar(type) || scalar_bits(type) % 8 ||
                              scalar_bits(type) / 8 > room_in_word(position_of(p, v, 0), 0);
}

static bool has_small_alloca(const Func *f)
{
    uint64_t size;
    for (Value v = block_at(f, ENTRY_BLOCK)->first; v; v = inst_at(f, v)->next)
        if (value_op(f, v) == OP_ALLOCA && alloca_size(f, v, &size) && size <= MAX_OBJECT_BYTES)
            return true;
    return false;
}

static void find_objects(Promoter *p)
{
    p->object_at = ARENA_ARRAY(p->arena, SmallObject *, VEC_LAST(&p->slices.allocas).end);
    for (uint32_t i = 0; i < p->slices.allocas.count; i++) {
        SlicedAlloca alloca = p->slices.allocas.items[i];
        if (alloca.end - alloca.start > MAX_OBJECT_BYTES)
            continue;
        SmallObject *object = ARENA_NEW(p->arena, SmallObject);
        object->start = alloca.start;
        Builder top = builder_before(p->f, alloca.alloca);
        for (Byte byte = alloca.start; byte < alloca.end; byte++) {
            p->object_at[byte] = object;
            if ((byte - alloca.start) % WORD_BYTES == 0)
                object->words[(byte - alloca.start) / WORD_BYTES] =
                    build_alloca(&top, TYPE_I64, WORD_BYTES);
        }
    }
}

static void delete_if_unused(Func *f, Value v)
{
    if (!value_is_used(f, v))
        inst_delete(f, v);
}

void promote_small_objects(Func *f, Arena *arena)
{
    if (!has_small_alloca(f))
        return;
    cfg_remove_unreachable(f);
    Promoter p = {f, arena};
    if (!slices_find(&p.slices, f, arena))
        return;
    find_objects(&p);
    for (uint32_t i = 0; i < p.slices.accesses.count; i++)
        check_access(&p, p.slices.accesses.items[i]);
    for (uint32_t i = 0; i < p.slices.accesses.count; i++)
        rewrite_access(&p, p.slices.accesses.items[i]);
    for (uint32_t i = p.slices.pointers.count; i-- > 0;)
        delete_if_unused(f, p.slices.pointers.items[i]);
    promote_allocas_of(f, dom_compute(f, arena), arena);
    for (uint32_t i = 0; i < p.merges.count; i++) {
        Value merge = p.merges.items[i], kept = operand(f, merge, 0);
        Op old = value_op(f, operand(f, kept, 0));
        if (old == OP_UNDEF || old == OP_POISON) {
            inst_replace(f, merge, operand(f, merge, 1));
            inst_delete(f, kept);
        }
    }
}
