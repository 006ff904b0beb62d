/* Address arithmetic: when it gives poison, and what provenance its result has. */
#include "reference-interp/machine/machine.h"

Cell pointer_from_address(const Interp *interp, uint64_t address)
{
    return address ? pointer_cell(address, object_holding(interp, address), WILD_TAG) : (Cell){0};
}

static bool has_live_holder(const Interp *interp, const SharedAddress *shared)
{
    const Object *holder = object_at(interp, shared->holder);
    return holder->base == shared->holder_base && !holder->freed && !holder->dormant;
}

uint64_t address_to_integer(Interp *interp, Cell pointer)
{
    ObjectId id = pointer_resolve(interp, pointer);
    const Object *object = object_at(interp, id);
    if (!interp->plan->reuses_addresses || object->kind < OBJECT_STACK)
        return pointer.bits;
    SharedAddress *found = NULL;
    for (uint32_t i = 0; i < interp->shared_address_count; i++) {
        SharedAddress *shared = &interp->shared_addresses[i];
        if (shared->holder_base == object->base ||
            (!found && !has_live_holder(interp, shared) && object->size <= shared->size))
            found = shared;
    }
    if (!found && interp->shared_address_count == MAX_SHARED_ADDRESSES)
        return pointer.bits;
    if (!found) {
        found = &interp->shared_addresses[interp->shared_address_count++];
        *found = (SharedAddress){object->base, object->size};
    }
    found->holder = id;
    found->holder_base = object->base;
    return pointer.bits - object->base + found->address;
}

uint64_t address_from_integer(const Interp *interp, uint64_t integer)
{
    for (uint32_t i = 0; i < interp->shared_address_count; i++) {
        const SharedAddress *shared = &interp->shared_addresses[i];
        if (integer - shared->address <= shared->size)
            return integer - shared->address + shared->holder_base;
    }
    return integer;
}

Scalar pointer_as_integer(const Interp *interp, Scalar value)
{
    if (!type_is_pointer(value.type))
        return value;
    Type t = type_int(type_bits(interp->module, value.type));
    return value.poison ? scalar_poison(t)
                        : scalar_with_undef(scalar_wide(t, value.bits), value.undef);
}

Scalar pointer_narrowed(const Interp *interp, Scalar value)
{
    uint32_t bits = type_is_pointer(value.type) ? type_bits(interp->module, value.type) : 64;
    if (bits < 64) {
        value.bits = wideint_truncate(value.bits, bits);
        value.undef =
            wideint_truncate(wideint_sign_extend(wideint_truncate(value.undef, bits), bits), 64);
    }
    return value;
}

static bool is_strictly_inside(const Object *object, uint64_t address)
{
    if (object->kind == OBJECT_FUNCTION)
        return address == object->base;
    return address - object->base < object->size && !object->freed && !object->dormant;
}

/* Equal constants may be merged if the address of either is insignificant. */
static bool may_be_merged(const Interp *interp, ObjectId a, ObjectId b)
{
    if (MAX(a, b) >= interp->memory.first_local)
        return false;
    const Symbol *first = module_symbol(interp->module, a);
    const Symbol *second = module_symbol(interp->module, b);
    return first->kind == second->kind && (first->flags | second->flags) & SYMBOL_UNNAMED_ADDR &&
           (first->kind == SYMBOL_FUNCTION || first->flags & second->flags & SYMBOL_CONSTANT);
}

bool pointers_may_coincide(const Interp *interp, Cell a, Cell b)
{
    ObjectId first_id = pointer_resolve(interp, a), second_id = pointer_resolve(interp, b);
    if (!first_id || !second_id || first_id == second_id)
        return false;
    const Object *first = object_at(interp, first_id), *second = object_at(interp, second_id);
    if (first->kind == OBJECT_INPUT && second->kind == OBJECT_INPUT)
        return false;
    return !is_strictly_inside(first, a.bits) || !is_strictly_inside(second, b.bits) ||
           may_be_merged(interp, first_id, second_id);
}

/* Where a getelementptr has got to. */
typedef struct Walk {
    Flags flags;
    const Object *bounds; /* NULL when they are not checked */
    uint64_t address;
    uint64_t offset;
    bool poison;
    uint32_t bits; /* of the index type */
} Walk;

static const Object *bounds_of(const Interp *interp, Cell base)
{
    const Object *object = object_at(interp, pointer_resolve(interp, base));
    /* A pointer to a dead object may move inside it, but a long run forgets where that was. */
    bool forgotten =
        object->kind == OBJECT_NONE
            ? pointer_tag(base) == WILD_TAG && address_is_local(interp->module, base.bits)
            : object->reused && !object_spans(object, base.bits);
    bool unknown_size = object->kind == OBJECT_GLOBAL && !object->contents.bytes;
    return forgotten || unknown_size ? NULL : object;
}

/* In the high bits of a word, a number of the index type overflows when the word does. */
static uint64_t raised(const Walk *walk, uint64_t x)
{
    return x << (64 - walk->bits);
}

static void add_offset(Walk *walk, uint64_t amount)
{
    int64_t signed_sum;
    uint64_t step = raised(walk, amount), offset = raised(walk, walk->offset);
    uint64_t address = raised(walk, walk->address), next = address + step, sum;
    if (walk->flags & FLAG_NUSW)
        walk->poison |= __builtin_add_overflow((int64_t)offset, (int64_t)step, &signed_sum) ||
                        ((int64_t)step < 0 ? next > address : next < address);
    if (walk->flags & FLAG_NUW)
        walk->poison |= __builtin_add_overflow(offset, step, &sum) || next < address;
    walk->offset += amount;
    walk->address = (walk->address & ~low_mask(walk->bits)) | next >> (64 - walk->bits);
}

static void add_index(Walk *walk, const Scalar *index, uint64_t stride)
{
    WideInt extended = wideint_sign_extend(index->bits, scalar_bits(index->type));
    uint64_t word = extended.words[0] & low_mask(walk->bits), product;
    int64_t signed_product;
    stride &= low_mask(walk->bits);
    if (walk->flags & FLAG_NUSW)
        walk->poison |= !wideint_equal(extended, wideint_sign_extend(wideint(word), walk->bits)) ||
                        __builtin_mul_overflow((int64_t)raised(walk, word),
                                               sign_extend(stride, walk->bits), &signed_product);
    if (walk->flags & FLAG_NUW)
        walk->poison |= wideint_length(index->bits) > walk->bits ||
                        __builtin_mul_overflow(raised(walk, word), stride, &product);
    add_offset(walk, word * stride);
}

void pointer_offset(Interp *interp, Value gep, uint32_t lane)
{
    const Func *f = top_frame(interp)->code->f;
    Flags flags = inst_at(f, gep)->flags;
    Cell base = *lane_cells(interp, operand(f, gep, 0), lane);
    Scalar start = cells_read(&base, type_scalar(f->module, value_type(f, gep)));
    bool undef = !pointer_is_defined(base), moves = false, leaves = false;
    if (undef && !start.poison && settle_undef(interp, &start, 1)) {
        base = (Cell){pointer_narrowed(interp, start).bits.words[0], NO_OBJECT};
        undef = false;
    }
    Walk walk = {
        flags & FLAG_INBOUNDS ? flags | FLAG_NUSW : flags, NULL, base.bits, 0, start.poison,
        pointer_layout(f->module, start.type).index_bits};
    if (flags & FLAG_INBOUNDS && !undef)
        walk.bounds = bounds_of(interp, base);
    for (GepStep step = {0}; gep_step(f, gep, &step);) {
        if (step.index) {
            Type t = type_scalar(f->module, value_type(f, step.index));
            Scalar index = cells_read(lane_cells(interp, step.index, lane), t);
            walk.poison |= index.poison;
            if (!wideint_is_zero(index.undef) && step.stride && !settle_undef(interp, &index, 1))
                undef = true;
            add_index(&walk, &index, step.stride);
        } else {
            add_offset(&walk, step.offset);
        }
        moves |= walk.address != base.bits;
        leaves |= walk.bounds && !object_spans(walk.bounds, walk.address);
    }
    /* With no offset at all, even a pointer to nothing is in bounds. */
    walk.poison |= moves && walk.bounds && (leaves || !object_spans(walk.bounds, base.bits));
    Cell *result = lane_cells(interp, gep, lane);
    if (walk.poison || (undef && flags))
        *result = POISON_CELL;
    else if (undef)
        *result = (Cell){0, UINT64_C(0xff) << UNDEF_BYTES_SHIFT};
    else
        *result = (Cell){walk.address, base.shadow};
}
