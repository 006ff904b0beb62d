/* Reading and writing memory, with every check.
 *
 * Memory holds addresses, not provenance, since a pointer inside its object names that object by
 * its address alone. Storing one leaves a hint of the object's id, which a load trusts only if the
 * address fits; so integer accesses need not know about pointers. A stray pointer (outside its
 * object, or tagged) leaves an exact hint instead, and puts its holder on the checked path, where
 * every write clears the hints that it covers. Anything else loads as if by inttoptr. */
#include "reference-interp/machine/machine.h"

#include <inttypes.h>
#include <string.h>

/* An exact hint is the pointer's shadow, with its offset modulo 8 and this bit. */
#define EXACT_HINT (UINT64_C(8) << PLACE_SHIFT)

static uint64_t exact_mark(uint64_t offset)
{
    return EXACT_HINT | (offset % 8) << PLACE_SHIFT;
}

ObjectId pointer_resolve(const Interp *interp, Cell pointer)
{
    ObjectId id = pointer_tag(pointer) == WILD_TAG ? object_holding(interp, pointer.bits)
                                                   : pointer_object(pointer);
    return id ? id : interp->memory.at_null;
}

static bool holds_range(const Object *object, uint64_t address, uint64_t size)
{
    return object_spans(object, address) && size <= object->size - (address - object->base);
}

bool pointer_is_dereferenceable(const Interp *interp, Cell pointer, uint64_t size)
{
    const Object *object = object_at(interp, pointer_resolve(interp, pointer));
    return object->kind != OBJECT_NONE && !object->freed && holds_range(object, pointer.bits, size);
}

static bool refuse_access(Interp *interp, Cell pointer, ObjectId id, uint64_t size, bool writes)
{
    const Object *object = object_at(interp, id);
    const char *verb = writes ? "write" : "read";
    if (!id)
        return machine_undefined(interp, "%s through %s", verb,
                                 pointer.bits ? "a pointer to no live object" : "a null pointer");
    if (!object->contents.bytes && object->kind == OBJECT_GLOBAL) {
        const Symbol *symbol = module_symbol(interp->module, id);
        return symbol->unsupported
                   ? machine_stop(interp, END_UNSUPPORTED, "%s in @%s", symbol->unsupported,
                                  symbol->name)
                   : machine_stop(interp, END_LIMIT, "@%s is too large", symbol->name);
    }
    if (object->kind == OBJECT_INPUT && !object->freed && holds_range(object, pointer.bits, size))
        return machine_stop(interp, END_LIMIT, "%s of a part of memory that the input omits", verb);
    if (object->freed)
        return machine_undefined(interp, "%s of %s", verb,
                                 object->kind == OBJECT_STACK ? "a stack object that is gone"
                                                              : "freed memory");
    if (object->reused && !object_spans(object, pointer.bits))
        return machine_undefined(interp, "%s out of bounds, or of an object that is gone", verb);
    return machine_undefined(interp,
                             "%s out of bounds: %" PRIu64 " bytes at offset %" PRId64
                             " of an object of %" PRIu64,
                             verb, size, (int64_t)(pointer.bits - object->base), object->size);
}

/* The window of a sparse object that holds the range, or else the object itself. */
static ObjectId find_window(const Interp *interp, ObjectId id, uint64_t address, uint64_t size)
{
    const IdList *inputs = &interp->memory.input_objects;
    for (uint32_t i = 0; i < inputs->count; i++) {
        uint32_t within = interp->input->objects.items[i].within;
        if (within && inputs->items[within - 1] == id &&
            holds_range(object_at(interp, inputs->items[i]), address, size))
            return inputs->items[i];
    }
    return id;
}

static void observe_read(const Interp *interp, const Object *object, uint64_t address,
                         uint64_t size)
{
    const Observer *observer = interp->options.observer;
    ObjectId id = (ObjectId)(object - interp->memory.objects.items);
    uint32_t number = pointer_input_number(interp, pointer_cell(address, id, NO_TAG));
    if (number)
        observer->read(observer->context, number, address - object->base, size);
}

bool access_check(Interp *interp, Cell pointer, uint64_t size, uint64_t align, bool writes,
                  Access *access)
{
    const char *verb = writes ? "write" : "read";
    if (!pointer_is_defined(pointer))
        return machine_undefined(interp, "%s through %s pointer", verb,
                                 cell_is_poison(pointer) ? "a poison" : "an undef");
    ObjectId id = pointer_resolve(interp, pointer);
    Object *object = object_at(interp, id);
    if (!object->contents.bytes && object->kind == OBJECT_INPUT)
        object = object_at(interp, find_window(interp, id, pointer.bits, size));
    if (!object->contents.bytes || object->freed || !holds_range(object, pointer.bits, size))
        return refuse_access(interp, pointer, id, size, writes);
    if (pointer.bits & (align - 1))
        return machine_undefined(interp, "misaligned %s: the address is no multiple of %" PRIu64,
                                 verb, align);
    if (object->hidden)
        return machine_undefined(interp, "%s of the caller's stack in a tail call", verb);
    if (writes && object->read_only)
        return machine_undefined(interp, "write to constant memory");
    if (writes && object->dormant)
        return machine_undefined(interp, "write to a stack object outside its lifetime");
    if (interp->watchers && !attributes_check_access(interp, pointer, id, size, writes))
        return false;
    if (interp->aliasing.is_on &&
        !aliasing_check_access(interp, object, pointer.bits, size, writes))
        return false;
    if (writes && object->shared && !object_make_private(interp, id))
        return false;
    if (!writes && interp->options.observer && interp->options.observer->read)
        observe_read(interp, object, pointer.bits, size);
    interp->changes += writes;
    *access = (Access){object, pointer.bits - object->base};
    return true;
}

/* Clears the exact hint of each pointer that overlaps the range. */
static void clear_strays(Object *object, uint64_t offset, uint64_t size)
{
    if (!object->has_strays || !size)
        return;
    for (uint64_t i = (MAX(offset, 7) - 7) / 8; 8 * i < offset + size; i++) {
        uint64_t *hint = &object->contents.hints[i];
        uint64_t start = 8 * i + ((*hint >> PLACE_SHIFT) & 7);
        if (*hint & EXACT_HINT && start < offset + size && offset < start + 8)
            *hint = 0;
    }
}

void object_write(Object *object, uint64_t offset, const uint8_t *bytes, const uint8_t *undef,
                  uint64_t size)
{
    clear_strays(object, offset, size);
    memcpy(object->contents.bytes + offset, bytes, size);
    if (undef)
        memcpy(object->contents.undef + offset, undef, size);
    else
        memset(object->contents.undef + offset, 0, size);
}

static void set_exact_hint(Object *object, uint64_t offset, uint64_t shadow)
{
    object->contents.hints[offset / 8] = (shadow & low_mask(PLACE_SHIFT)) | exact_mark(offset);
    object->has_strays = true;
    object_refresh(object);
}

void object_write_pointer(const Object *objects, Object *object, uint64_t offset, Cell pointer,
                          uint64_t size)
{
    object_write(object, offset, (const uint8_t *)&pointer.bits, NULL, size);
    TagId tag = pointer_tag(pointer);
    if (tag == WILD_TAG)
        object->contents.hints[offset / 8] = NO_OBJECT;
    else if (!tag && object_spans(&objects[pointer_object(pointer)], pointer.bits))
        object->contents.hints[offset / 8] = pointer.shadow;
    else if (size == sizeof pointer.bits)
        set_exact_hint(object, offset, pointer.shadow);
}

Cell object_read_pointer(const Interp *interp, Object *object, uint64_t offset, uint64_t address)
{
    uint64_t hint = object->contents.hints[offset / 8];
    if ((hint & ~low_mask(PLACE_SHIFT)) == exact_mark(offset))
        return (Cell){address, hint & low_mask(PLACE_SHIFT)};
    if (!(hint & EXACT_HINT) && object_spans(object_at(interp, (ObjectId)hint), address))
        return (Cell){address, hint};
    return pointer_from_address(interp, address);
}

/* Bytes are copied straight into words, which is right on the little-endian hosts that we support.
 */
static Scalar read_leaf(const Interp *interp, const Contents *contents, uint64_t offset, Leaf leaf)
{
    uint32_t width = type_bits(interp->module, leaf.type), skip = leaf.bit_offset % 8;
    uint32_t size = (skip + width + 7) / 8;
    const uint8_t *bytes = contents->bytes + offset, *undef = contents->undef + offset;
    for (uint32_t i = 0; i < size; i++)
        if (byte_is_poison(bytes[i], undef[i]))
            return scalar_poison(leaf.type);
    Scalar scalar = {.type = leaf.type};
    if (skip) {
        for (uint32_t i = 0, at = skip; i < width; i++, at++) {
            scalar.bits.words[i / 64] |= (uint64_t)((bytes[at / 8] >> at % 8) & 1) << i % 64;
            scalar.undef.words[i / 64] |= (uint64_t)((undef[at / 8] >> at % 8) & 1) << i % 64;
        }
        return scalar;
    }
    memcpy(scalar.bits.words, bytes, size);
    memcpy(scalar.undef.words, undef, size);
    /* An odd width may be loaded only from where the same width was stored. */
    if (width % 8 && !leaf.in_vector && wideint_length(scalar.bits) > width)
        return scalar_undef(leaf.type);
    return pointer_narrowed(interp,
                            scalar_with_undef(scalar_wide(leaf.type, scalar.bits), scalar.undef));
}

/* Optimizers load a vector as an integer of its width, which is undef if the bits above are set. */
static void doubt_padded_vector(Interp *interp, const Form *form, Access access)
{
    const Leaf *last = form->leaf_count ? &form->leaves[form->leaf_count - 1] : NULL;
    uint64_t end = last && last->in_vector ? last->bit_offset + scalar_bits(last->type) : 0;
    if (end % 8 && access.object->contents.bytes[access.offset + end / 8] >> end % 8)
        machine_doubt(interp, "a load of a vector that is no whole number of bytes");
}

bool memory_load(Interp *interp, Cell pointer, const Form *form, uint64_t align, Cell *cells)
{
    Access access;
    if (!form->store_size)
        return true;
    if (!access_check(interp, pointer, form->store_size, align, false, &access))
        return false;
    doubt_padded_vector(interp, form, access);
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Leaf leaf = form->leaves[i];
        uint64_t offset = access.offset + leaf.bit_offset / 8;
        Scalar scalar = access.object->dormant
                            ? scalar_poison(leaf.type)
                            : read_leaf(interp, &access.object->contents, offset, leaf);
        if (type_is_pointer(leaf.type) && scalar_is_defined(&scalar))
            cells[leaf.cell] =
                object_read_pointer(interp, access.object, offset, scalar.bits.words[0]);
        else
            cells_write(&cells[leaf.cell], &scalar);
    }
    return true;
}

/* The bytes start out undef. Poison takes the whole of each byte that it touches. */
static void write_leaf(uint8_t *bytes, uint8_t *undef, uint32_t skip, const Scalar *scalar)
{
    uint32_t width = scalar_bits(scalar->type), size = (skip + width + 7) / 8;
    if (scalar->poison) {
        memset(bytes, POISON_BYTE, size);
        memset(undef, POISON_BYTE, size);
    } else if (!skip && width % 8 == 0) {
        memcpy(bytes, scalar->bits.words, size);
        memcpy(undef, scalar->undef.words, size);
    } else {
        for (uint32_t i = 0, at = skip; i < width; i++, at++) {
            uint8_t bit = (uint8_t)(1 << at % 8);
            if (byte_is_poison(bytes[at / 8], undef[at / 8]) || wideint_bit(scalar->undef, i))
                continue;
            undef[at / 8] &= (uint8_t)~bit;
            bytes[at / 8] |= wideint_bit(scalar->bits, i) ? bit : 0;
        }
    }
}

void object_fill(Object *object, uint64_t offset, Cell byte, uint64_t size)
{
    clear_strays(object, offset, size);
    memset(object->contents.bytes + offset, (uint8_t)byte.bits, size);
    memset(object->contents.undef + offset, (uint8_t)byte.shadow, size);
}

static void note_stored_pointer(Interp *interp, const Object *holder, uint64_t offset, Cell pointer,
                                uint64_t size)
{
    TagId tag = pointer_tag(pointer);
    if (size < sizeof pointer.bits && tag != WILD_TAG &&
        (tag || !object_spans(object_at(interp, pointer_object(pointer)), pointer.bits)))
        machine_doubt(interp, "the provenance of a narrow pointer in memory");
    if (!tag || tag == WILD_TAG)
        return;
    interp->pinned_tags = MAX(interp->pinned_tags, tag + 1);
    if (holder->kind != OBJECT_STACK)
        attributes_note_capture(interp, pointer,
                                pointer_cell(holder->base + offset,
                                             (ObjectId)(holder - interp->memory.objects.items),
                                             NO_TAG));
}

/* Memory holds poison by the byte, and LLVM's passes take it to do so by the bit. */
static bool spreads_poison(const Form *form, const Cell *cells)
{
    for (const Leaf *leaf = form->leaves + 1; leaf < form->leaves + form->leaf_count; leaf++)
        if (leaf->bit_offset % 8 && cells_read(&cells[leaf->cell], leaf->type).poison !=
                                        cells_read(&cells[leaf[-1].cell], leaf[-1].type).poison)
            return true;
    return false;
}

bool memory_store(Interp *interp, Cell pointer, const Form *form, uint64_t align, const Cell *cells)
{
    Access access;
    if (!form->store_size)
        return true;
    if (!access_check(interp, pointer, form->store_size, align, true, &access))
        return false;
    if (spreads_poison(form, cells))
        return machine_stop(interp, END_UNSUPPORTED, "a poison lane that shares a byte of memory");
    Object *object = access.object;
    object_fill(object, access.offset, (Cell){0, 0xff}, form->store_size);
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Leaf leaf = form->leaves[i];
        uint64_t offset = access.offset + leaf.bit_offset / 8;
        if (type_is_pointer(leaf.type) && pointer_is_defined(cells[leaf.cell])) {
            uint64_t size = type_store_size(interp->module, leaf.type);
            note_stored_pointer(interp, object, offset, cells[leaf.cell], size);
            object_write_pointer(interp->memory.objects.items, object, offset, cells[leaf.cell],
                                 size);
        } else {
            Scalar scalar = pointer_as_integer(interp, cells_read(&cells[leaf.cell], leaf.type));
            write_leaf(object->contents.bytes + offset, object->contents.undef + offset,
                       leaf.bit_offset % 8, &scalar);
        }
    }
    return true;
}

bool memory_fill(Interp *interp, Cell to, Cell byte, uint64_t size)
{
    Access access;
    if (!access_check(interp, to, size, 1, true, &access))
        return false;
    object_fill(access.object, access.offset, byte, size);
    charge_bytes(interp, size);
    return true;
}

typedef struct MovedHint {
    uint64_t offset;
    uint64_t hint;
} MovedHint;

/* The ranges may overlap, so the hints are gathered before any is written. */
static void move_with_strays(Access to, Access from, uint64_t size)
{
    VEC(MovedHint) moved = {0};
    for (uint64_t i = from.offset / 8; 8 * i + 8 <= from.offset + size; i++) {
        uint64_t hint = from.object->contents.hints[i];
        uint64_t start = 8 * i + ((hint >> PLACE_SHIFT) & 7);
        if (hint && start >= from.offset && start + 8 <= from.offset + size)
            VEC_PUSH(&moved, (MovedHint){start - from.offset + to.offset, hint});
    }
    clear_strays(to.object, to.offset, size);
    for (uint32_t i = 0; i < moved.count; i++) {
        MovedHint one = moved.items[i];
        uint64_t *hint = &to.object->contents.hints[one.offset / 8];
        if (one.hint & EXACT_HINT)
            set_exact_hint(to.object, one.offset, one.hint);
        else if (!(*hint & EXACT_HINT))
            *hint = one.hint;
    }
    VEC_FREE(&moved);
}

/* A copy captures the pointers in it as stores of them would. */
static void note_copied_pointers(Interp *interp, Access to, uint64_t size)
{
    const Contents *contents = &to.object->contents;
    for (uint64_t i = to.offset / 8; 8 * i + 8 <= to.offset + size; i++) {
        uint64_t start = 8 * i + ((contents->hints[i] >> PLACE_SHIFT) & 7), address;
        if (!contents->hints[i] || start < to.offset || start + 8 > to.offset + size)
            continue;
        memcpy(&address, contents->bytes + start, sizeof address);
        note_stored_pointer(interp, to.object, start,
                            object_read_pointer(interp, to.object, start, address), sizeof address);
    }
}

bool memory_move(Interp *interp, Cell to_pointer, Cell from_pointer, uint64_t size)
{
    Access to, from;
    if (!access_check(interp, from_pointer, size, 1, false, &from) ||
        !access_check(interp, to_pointer, size, 1, true, &to))
        return false;
    charge_bytes(interp, size);
    /* The write has brought back what the read was to see as poison. */
    if (interp->first_spoiled && from.object == to.object)
        machine_doubt(interp, "a copy within what `initializes` lists");
    if (from.object->dormant) {
        object_fill(to.object, to.offset, POISON_CELL, size);
        return true;
    }
    const Contents *source = &from.object->contents, *target = &to.object->contents;
    memmove(target->bytes + to.offset, source->bytes + from.offset, size);
    memmove(target->undef + to.offset, source->undef + from.offset, size);
    if (from.object->has_strays || to.object->has_strays)
        move_with_strays(to, from, size);
    else
        memmove(target->hints + to.offset / 8, source->hints + from.offset / 8, size / 8 * 8);
    if (interp->pointees.count && to.object->kind != OBJECT_STACK)
        note_copied_pointers(interp, to, size);
    if (interp->aliasing.is_on && interp->frames.count)
        aliasing_note_copy(interp, to, from, size);
    return true;
}

bool memory_set_lifetime(Interp *interp, Cell pointer, bool starts)
{
    if (!pointer_is_defined(pointer))
        return true;
    Object *object = object_at(interp, pointer_resolve(interp, pointer));
    if (object->kind != OBJECT_STACK || object->freed || object->base != pointer.bits) {
        machine_doubt(interp, "a lifetime marker on something other than an alloca");
        return true;
    }
    if (starts) {
        object_forget(object);
        charge_bytes(interp, object->size);
    }
    object->dormant = !starts;
    object_refresh(object);
    interp->changes++;
    return true;
}
