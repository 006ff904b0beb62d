/* Every access cuts at both ends of each scalar in it. Bytes that a copy joins are one class in a
 * union-find, so both sides of a copy are cut and typed alike.
 *
 * Memory holds poison and pointers byte by byte, while a value is poison as a whole. Since no
 * access writes part of a slice, that only matters for bytes that are copied in from elsewhere and
 * out again unseen. Such slices stay in memory. */
#include "optimizer/passes/sroa/slices.h"

#include "optimizer/analysis/address.h"
#include "optimizer/rules/fold.h"

#include <string.h>

enum { MAX_SLICED_BYTES = 512, MAX_SCALARS = 32, MAX_UNTYPED_BYTES = 8 };

typedef uint8_t Marks;
enum {
    MARK_CUT = 1 << 0, /* a slice starts at this byte; the other marks describe that slice */
    MARK_COPIED_IN = 1 << 1,
    MARK_COPIED_OUT = 1 << 2,
    MARK_AS_POINTER = 1 << 3,
    MARK_AS_BITS = 1 << 4,    /* accessed as an integer or float of whole bytes */
    MARK_AS_PARTIAL = 1 << 5, /* accessed as an integer such as i1, which does not fill it */
    MARK_IN_MEMORY = 1 << 6,
};

typedef struct Class {
    Byte parent; /* NO_BYTE for the representative */
    Type type;
    Marks marks;
} Class;

typedef struct Slicer {
    const Func *f;
    Arena *arena;
    Slices *slices;
    Class *classes;
} Slicer;

uint32_t slices_member_offset(const Module *m, Type t, uint32_t index)
{
    if (type_is_vector(m, t))
        return index * scalar_bits(type_scalar(m, t)) / 8;
    return (uint32_t)type_member_offset(m, t, index);
}

/* The bytes that its scalars fill, or more than any alloca has if it cannot be taken apart. */
static uint64_t filled_bytes(const Module *m, Type t, uint32_t *members_left)
{
    if (type_is_scalar(t))
        return type_store_size(m, t);
    uint64_t count = type_info(m, t)->count;
    if (!count || count > *members_left ||
        (type_is_vector(m, t) && scalar_bits(type_scalar(m, t)) % 8))
        return MAX_TYPE_SIZE;
    *members_left -= (uint32_t)count;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += filled_bytes(m, type_member(m, t, i), members_left);
    return sum;
}

static Type accessed_type(const Func *f, Value v)
{
    return value_type(f, value_op(f, v) == OP_LOAD ? v : operand(f, v, 1));
}

/* `room` is what lies between the pointer and the end of its alloca. */
static bool access_fits(const Func *f, Value v, uint32_t index, uint64_t room)
{
    if (!inst_is_simple(f, v))
        return false;
    switch (value_op(f, v)) {
    case OP_LOAD:
    case OP_STORE: {
        uint32_t members_left = MAX_SCALARS;
        uint64_t size = type_store_size(f->module, accessed_type(f, v));
        uint64_t filled = filled_bytes(f->module, accessed_type(f, v), &members_left);
        /* A store would have to make its padding undef. */
        return index == 0 && size <= room &&
               (value_op(f, v) == OP_LOAD ? filled <= size : filled == size);
    }
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: {
        Value length = operand(f, v, 2);
        return value_is_word_const(f, length) && const_unsigned(f, length) - 1 < room;
    }
    default: return false;
    }
}

typedef struct Derived {
    Value pointer;
    uint64_t offset;
} Derived;

typedef VEC(Derived) DerivedList;

static bool is_copy(const Func *f, Value v)
{
    return op_shape(value_op(f, v)) == SHAPE_MEMORY_COPY;
}

static bool copies_within(const Func *f, Value v)
{
    Value roots[2];
    for (uint32_t i = 0; i < 2; i++)
        for (roots[i] = operand(f, v, i); is_pointer_step(f, roots[i]);)
            roots[i] = operand(f, roots[i], 0);
    return roots[0] == roots[1];
}

static bool follow_use(Slicer *s, DerivedList *derived, Derived from, UseId use, uint64_t size)
{
    const Func *f = s->f;
    Value user = use_user(f, use);
    if (is_pointer_step(f, user)) {
        int64_t step = 0;
        if (value_op(f, user) == OP_GEP && !gep_constant_offset(f, user, &step))
            return false;
        ARENA_PUSH(s->arena, derived, (Derived){user, from.offset + (uint64_t)step});
        return VEC_LAST(derived).offset < size;
    }
    if (value_op(f, user) == OP_LIFETIME_START || value_op(f, user) == OP_LIFETIME_END)
        return from.offset == 0;
    return access_fits(f, user, use_index(f, use), size - from.offset) &&
           !(is_copy(f, user) && copies_within(f, user));
}

static bool follow_alloca(Slicer *s, DerivedList *derived, Value alloca, uint64_t size)
{
    derived->count = 0;
    ARENA_PUSH(s->arena, derived, (Derived){alloca, 0});
    for (uint32_t i = 0; i < derived->count; i++)
        EACH_USE (use, s->f, derived->items[i].pointer)
            if (!follow_use(s, derived, derived->items[i], use, size))
                return false;
    return true;
}

static Byte byte_of_operand(const Slicer *s, Value v, uint32_t index)
{
    return idmap_get(&s->slices->byte_of, operand(s->f, v, index));
}

static void accept_pointer(Slicer *s, Value pointer, Byte byte)
{
    const Func *f = s->f;
    if (value_op(f, pointer) != OP_ALLOCA)
        ARENA_PUSH(s->arena, &s->slices->pointers, pointer);
    EACH_USE (use, f, pointer) {
        Value user = use_user(f, use);
        bool listed = is_copy(f, user) && byte_of_operand(s, user, 1 - use_index(f, use));
        if (!is_pointer_step(f, user) && !listed)
            ARENA_PUSH(s->arena, &s->slices->accesses, user);
    }
    idmap_put(&s->slices->byte_of, pointer, byte);
}

/* Returns one past the last Byte. */
static Byte find_allocas(Slicer *s)
{
    const Func *f = s->f;
    DerivedList derived = {0};
    Byte next = 1;
    EACH_INST (v, f, ENTRY_BLOCK) {
        uint64_t size;
        if (value_op(f, v) != OP_ALLOCA || !alloca_size(f, v, &size) ||
            size - 1 >= MAX_SLICED_BYTES || next > INT32_MAX ||
            !follow_alloca(s, &derived, v, size))
            continue;
        for (uint32_t i = 0; i < derived.count; i++)
            accept_pointer(s, derived.items[i].pointer, next + (Byte)derived.items[i].offset);
        ARENA_PUSH(s->arena, &s->slices->allocas, (SlicedAlloca){v, next, next + (Byte)size});
        next += (Byte)size;
    }
    return next;
}

static Byte representative(const Slicer *s, Byte byte)
{
    for (Byte parent; (parent = s->classes[byte].parent) != NO_BYTE; byte = parent)
        if (s->classes[parent].parent != NO_BYTE)
            s->classes[byte].parent = s->classes[parent].parent;
    return byte;
}

static Class *class_of(const Slicer *s, Byte byte)
{
    return &s->classes[representative(s, byte)];
}

static uint32_t length_of(const Func *f, Value v)
{
    return (uint32_t)const_unsigned(f, operand(f, v, 2));
}

static void join_copied_bytes(Slicer *s, Value copy)
{
    Byte to = byte_of_operand(s, copy, 0);
    Byte from = byte_of_operand(s, copy, 1);
    for (uint32_t i = 0; to && from && i < length_of(s->f, copy); i++) {
        Byte a = representative(s, to + i);
        Byte b = representative(s, from + i);
        if (a != b)
            s->classes[MAX(a, b)].parent = MIN(a, b);
    }
}

/* A range that is accessed as the scalar `type`, or for TYPE_VOID as bytes with these marks. */
typedef void RangeVisitor(Slicer *s, Byte start, uint32_t size, Type type, Marks marks);

static void visit_scalars(Slicer *s, Byte start, Type t, RangeVisitor *visit)
{
    const Module *m = s->f->module;
    if (type_is_scalar(t)) {
        Marks marks = t == TYPE_PTR        ? MARK_AS_POINTER
                      : scalar_bits(t) % 8 ? MARK_AS_PARTIAL
                                           : MARK_AS_BITS;
        visit(s, start, (uint32_t)type_store_size(m, t), t, marks);
        return;
    }
    for (uint32_t i = 0; i < type_info(m, t)->count; i++)
        visit_scalars(s, start + slices_member_offset(m, t, i), type_member(m, t, i), visit);
}

/* It points into an initializer that holds neither poison nor addresses, so a load loses nothing.
 */
static bool is_plain_constant(const Func *f, Value pointer)
{
    Value base = address_decompose(f, pointer, 0).base;
    if (value_op(f, base) != OP_SYMBOL)
        return false;
    const Symbol *symbol = module_symbol(f->module, inst_at(f, base)->aux);
    const Data *data = symbol->data;
    uint64_t size = type_size(f->module, symbol->type);
    return symbol_has_fixed_data(symbol) && !data->relocation_count && data->fill != BYTE_POISON &&
           size <= MAX_SLICED_BYTES && !(data->states && memchr(data->states, BYTE_POISON, size));
}

static void visit_ranges(Slicer *s, RangeVisitor *visit)
{
    const Func *f = s->f;
    for (uint32_t i = 0; i < s->slices->accesses.count; i++) {
        Value v = s->slices->accesses.items[i];
        Byte start = byte_of_operand(s, v, 0);
        if (value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE) {
            visit_scalars(s, start, accessed_type(f, v), visit);
        } else if (value_op(f, v) == OP_MEMSET) {
            bool zero = const_is_zero(f, operand(f, v, 1));
            visit(s, start, length_of(f, v), TYPE_VOID, zero ? 0 : MARK_AS_BITS);
        } else if (is_copy(f, v)) {
            Byte from = byte_of_operand(s, v, 1);
            if (start)
                visit(s, start, length_of(f, v), TYPE_VOID,
                      from || is_plain_constant(f, operand(f, v, 1)) ? 0 : MARK_COPIED_IN);
            if (from)
                visit(s, from, length_of(f, v), TYPE_VOID, start ? 0 : MARK_COPIED_OUT);
        }
    }
}

static void cut_range(Slicer *s, Byte start, uint32_t size, Type type, Marks marks)
{
    (void)type, (void)marks;
    class_of(s, start)->marks |= MARK_CUT;
    class_of(s, start + size)->marks |= MARK_CUT;
}

static void measure_slices(Slicer *s, Byte end)
{
    for (uint32_t i = 0; i < s->slices->allocas.count; i++)
        class_of(s, s->slices->allocas.items[i].start)->marks |= MARK_CUT;
    for (Byte byte = end - 1; byte > NO_BYTE; byte--) {
        if (class_of(s, byte)->marks & MARK_CUT) {
            s->slices->at[byte].size = end - byte;
            end = byte;
        }
    }
}

static void mark_range(Slicer *s, Byte start, uint32_t size, Type type, Marks marks)
{
    const Slice *at = s->slices->at;
    for (Byte byte = start; byte < start + size; byte += at[byte].size) {
        Class *class = class_of(s, byte);
        bool whole = at[byte].size == size;
        class->marks |= marks;
        if (type == TYPE_VOID)
            continue;
        bool other_partial = (class->marks & MARK_AS_PARTIAL) && class->type && class->type != type;
        if ((!whole && marks != MARK_AS_BITS) || other_partial)
            class->marks |= MARK_IN_MEMORY;
        if (whole && (class->type == TYPE_VOID || type == TYPE_PTR))
            class->type = type;
    }
}

static Type slice_type(const Class *class, uint32_t size)
{
    Marks marks = class->marks;
    Marks copies = marks & (MARK_COPIED_IN | MARK_COPIED_OUT);
    bool punned = (marks & MARK_AS_POINTER) && (marks & MARK_AS_BITS);
    bool partial_mixed = (marks & MARK_AS_PARTIAL) && (marks & ~(MARK_AS_PARTIAL | MARK_CUT));
    if ((marks & MARK_IN_MEMORY) || copies == (MARK_COPIED_IN | MARK_COPIED_OUT) ||
        (punned && copies) || partial_mixed)
        return TYPE_VOID;
    if (class->type != TYPE_VOID)
        return class->type;
    return size <= MAX_UNTYPED_BYTES ? type_int(size * 8) : TYPE_VOID;
}

bool slices_find(Slices *slices, const Func *f, Arena *arena)
{
    *slices = (Slices){.byte_of = {.arena = arena}};
    Slicer s = {f, arena, slices, NULL};
    Byte end = find_allocas(&s);
    if (!slices->allocas.count)
        return false;
    s.classes = ARENA_ARRAY(arena, Class, end + 1);
    slices->at = ARENA_ARRAY(arena, Slice, end + 1);
    for (uint32_t i = 0; i < slices->accesses.count; i++)
        if (is_copy(f, slices->accesses.items[i]))
            join_copied_bytes(&s, slices->accesses.items[i]);
    visit_ranges(&s, cut_range);
    measure_slices(&s, end);
    visit_ranges(&s, mark_range);
    for (Byte byte = 1; byte < end; byte += slices->at[byte].size)
        slices->at[byte].type = slice_type(class_of(&s, byte), slices->at[byte].size);
    return true;
}
