#include "smt/semantics/memory.h"

#include "optimizer/support/bits.h"
#include "smt/semantics/flat.h"
#include "smt/semantics/narrow_pointers.h"

/* Reading recurses through the history, so its length is capped. */
enum { MAX_HISTORY = 3000, MAX_TABLE_BYTES = 1024, MAX_READINGS = 400000 };
enum { MAX_CHOSEN_TABLE_BYTES = 64, MAX_CHOICE_DEPTH = 3 };

typedef struct Reading {
    const Memory *memory;
    Spot spot;
    Lane byte;
} Reading;

const Memory *memory_add(Memories *all, Memory step)
{
    step.number = ++all->count;
    step.depth =
        1 + MAX(step.previous ? step.previous->depth : 0, step.other ? step.other->depth : 0);
    if (step.previous && step.depth > MAX_HISTORY) {
        world_give_up(all->world, "there are too many writes to memory");
        return step.previous;
    }
    return arena_copy(all->arena, &step, sizeof step);
}

/* Bytes that nobody here wrote */

static Lane unknown_byte(World *w, uint64_t name, uint32_t object_bits, Spot spot, Term epoch)
{
    Terms *t = w->t;
    Term all = term_apply(t, name, BYTE_OBJECT_BIT + object_bits,
                          (Term[]){spot.object, spot.address, epoch}, epoch ? 3 : 2);
    Lane byte = lane_defined(t, term_extract(t, all, 0, 8), NO_TERM);
    if (w->is_flat)
        return lane_defined(t, byte.bits, term_const(t, OBJECT_BITS, NO_PROVENANCE));
    byte.poison = term_extract(t, all, BYTE_POISON_BIT, 1);
    byte.object = term_zext(t, term_extract(t, all, BYTE_OBJECT_BIT, object_bits), OBJECT_BITS);
    return byte;
}

static Lane number_byte(Terms *t, uint8_t bits)
{
    Term object = term_const(t, OBJECT_BITS, NO_PROVENANCE);
    return lane_defined(t, term_const(t, 8, bits), object);
}

static Lane relocated_byte(World *w, Side side, const DataRelocation *relocation, uint64_t offset)
{
    Terms *t = w->t;
    Lane pointer = pointer_plus(t, pointer_to(w, object_of_symbol(w, side, relocation->symbol)),
                                (uint64_t)relocation->addend);
    if (relocation->minus)
        pointer.bits =
            term_sub(t, pointer.bits, object_base(w, object_of_symbol(w, side, relocation->minus)));
    Lane byte = number_byte(t, 0);
    byte.bits = term_extract(t, term_zext(t, pointer.bits, 8 * relocation->size),
                             8 * (uint32_t)(offset - relocation->offset), 8);
    if (!relocation->minus && 8 * relocation->size == world_layout(w, TYPE_PTR).bits)
        byte.object = pointer.object;
    return byte;
}

static Lane initial_byte(World *w, Object global, uint64_t offset)
{
    const Data *data = global.symbol->data;
    for (uint32_t i = 0; i < data->relocation_count; i++)
        if (offset - data->relocations[i].offset < data->relocations[i].size)
            return relocated_byte(w, global.side, &data->relocations[i], offset);
    Lane byte = number_byte(w->t, data->bytes ? data->bytes[offset] : 0);
    ByteState state = data->states ? data->states[offset] : data->fill;
    byte.poison = term_truth(state == BYTE_POISON);
    byte.undef = term_int(w->t, 8, state == BYTE_UNDEF ? -1 : 0);
    return byte;
}

/* Chooses among the offsets from `first` by the bits of `offset` below `bit`. */
static Lane table_byte(World *w, Object global, Term offset, uint64_t first, uint32_t bit)
{
    if (!bit--)
        return initial_byte(w, global, first);
    Lane low = table_byte(w, global, offset, first, bit);
    uint64_t second = first + (UINT64_C(1) << bit);
    Term is_high = term_extract(w->t, offset, bit, 1);
    if (second >= global.size || is_high == TERM_FALSE)
        return low;
    return lane_ite(w->t, is_high, table_byte(w, global, offset, second, bit), low);
}

static Lane constant_byte(World *w, Object global, Spot spot)
{
    Term offset = term_sub(w->t, spot.address, object_base(w, spot.object));
    if (term_is_const(w->t, offset))
        return initial_byte(w, global, term_node(w->t, offset).aux % global.size);
    if (global.size <= MAX_TABLE_BYTES)
        return table_byte(w, global, offset, 0, ceil_log2(global.size));
    return unknown_byte(w, unknown_name(UNKNOWN_CONSTANT_BYTE, 0), EXISTING_OBJECT_BITS, spot,
                        NO_TERM);
}

/* Reading */

static Lane read_over_store(Memories *all, const Memory *store, Spot spot, Term same_object)
{
    Terms *t = all->world->t;
    Term last = pointer_plus(t, store->pointer, store->bytes.count - 1).bits;
    if (all->world->is_flat && flat_are_apart(all->world, spot.address, store->pointer.bits) &&
        flat_are_apart(all->world, spot.address, last))
        return memory_byte(all, store->previous, spot);
    TermNode distance = term_node(t, term_sub(t, spot.address, store->pointer.bits));
    if (distance.op == T_CONST) {
        if (distance.aux >= store->bytes.count)
            return memory_byte(all, store->previous, spot);
        Lane stored = store->bytes.items[distance.aux];
        return same_object == TERM_TRUE
                   ? stored
                   : lane_ite(t, same_object, stored, memory_byte(all, store->previous, spot));
    }
    Lane byte = memory_byte(all, store->previous, spot);
    if (spot.tag && store->tag && type_tags_conflict(spot.tag, store->tag))
        return byte;
    uint32_t stride = (uint32_t)MIN(spot.align, store->align);
    for (uint32_t i = spot.residue % stride; i < store->bytes.count; i += stride) {
        Term here = term_eq(t, spot.address, pointer_plus(t, store->pointer, i).bits);
        byte = lane_ite(t, term_and(t, same_object, here), store->bytes.items[i], byte);
    }
    return byte;
}

Term memory_step_reaches(Terms *t, const Memory *step, Spot spot)
{
    if (step->region)
        return region_holds(t, step->region, spot.object);
    Term same_object = term_eq(t, spot.object, step->pointer.object);
    if (same_object == TERM_FALSE || !step->length)
        return same_object;
    return term_and(t, same_object,
                    term_ult(t, term_sub(t, spot.address, step->pointer.bits), step->length));
}

static Lane written_byte(Memories *all, const Memory *step, Spot spot)
{
    World *w = all->world;
    switch (step->kind) {
    case MEMORY_FILL: return step->bytes.items[0];
    case MEMORY_COPY: {
        Term distance = term_sub(w->t, spot.address, step->pointer.bits);
        Lane from = step->from;
        from.bits = term_add(w->t, from.bits, distance);
        return memory_read(all, step->previous, from, 1, 1).items[0];
    }
    case MEMORY_CALL:
        return unknown_byte(w, unknown_name(UNKNOWN_CALL_BYTE, 0), VISIBLE_OBJECT_BITS, spot,
                            step->epoch);
    default:
        return unknown_byte(w, unknown_name(UNKNOWN_LOOP_BYTE, step->scope), w->stored_object_bits,
                            spot, NO_TERM);
    }
}

static Lane read_either(Memories *all, Term condition, const Memory *if_true,
                        const Memory *if_false, Spot spot)
{
    if (term_is_const(all->world->t, condition))
        return memory_byte(all, condition == TERM_TRUE ? if_true : if_false, spot);
    Lane first = memory_byte(all, if_true, spot);
    return lane_ite(all->world->t, condition, first, memory_byte(all, if_false, spot));
}

static bool is_defined_here(const World *w, Term object)
{
    const Object *known = object_known(w, object);
    return known && (known->symbol ? known->symbol->data != NULL : known->kind & OBJECT_STACK);
}

static Lane read_step(Memories *all, const Memory *step, Spot spot)
{
    World *w = all->world;
    Terms *t = w->t;
    switch (step->kind) {
    case MEMORY_ENTRY:
        return unknown_byte(w, unknown_name(UNKNOWN_ENTRY_BYTE, 0), EXISTING_OBJECT_BITS, spot,
                            NO_TERM);
    case MEMORY_STORE:
        return read_over_store(all, step, spot, term_eq(t, spot.object, step->pointer.object));
    case MEMORY_MERGE: return read_either(all, step->condition, step->previous, step->other, spot);
    default: {
        Term is_written = memory_step_reaches(t, step, spot);
        if (is_written == TERM_FALSE || (step->only_errno && is_defined_here(w, spot.object)))
            return memory_byte(all, step->previous, spot);
        Lane written = written_byte(all, step, spot);
        return is_written == TERM_TRUE
                   ? written
                   : lane_ite(t, is_written, written, memory_byte(all, step->previous, spot));
    }
    }
}

static bool is_about_another_object(Terms *t, const Memory *step, Term object)
{
    Term own = step->pointer.object;
    if (!own || own == object)
        return false;
    return (term_is_const(t, own) && term_is_const(t, object)) ||
           term_eq(t, own, object) == TERM_FALSE;
}

Lane memory_byte(Memories *all, const Memory *memory, Spot spot)
{
    while (memory->kind == MEMORY_LIFETIME ||
           is_about_another_object(all->world->t, memory, spot.object))
        memory = memory->previous;
    uint64_t hash = hash_mix(hash_mix(memory->number, (uint64_t)spot.object << 32), spot.address);
    IDMAP_EACH (index, &all->read_index, hash) {
        const Reading *old = &all->readings.items[index - 1];
        if (old->memory == memory && old->spot.object == spot.object &&
            old->spot.address == spot.address && old->spot.align == spot.align &&
            old->spot.residue == spot.residue && old->spot.tag == spot.tag)
            return old->byte;
    }
    all->is_exhausted |= all->readings.count >= MAX_READINGS;
    if (all->is_exhausted)
        return number_byte(all->world->t, 0);
    Lane byte = read_step(all, memory, spot);
    ARENA_PUSH(all->arena, &all->readings, (Reading){memory, spot, byte});
    idmap_add(&all->read_index, hash, all->readings.count);
    return byte;
}

/* A small constant, or a choice of which one is such. */
static bool may_be_small_constant(const World *w, Term object, uint32_t depth)
{
    TermNode node = term_node(w->t, object);
    if (node.op == T_ITE)
        return depth && (may_be_small_constant(w, node.operands[1], depth - 1) ||
                         may_be_small_constant(w, node.operands[2], depth - 1));
    const Object *known = object_known(w, object);
    return known && known->is_fixed && known->size <= MAX_CHOSEN_TABLE_BYTES;
}

/* Flat memory holds a constant's bytes wherever that is. */
static Lane flat_byte(Memories *all, const Memory *memory, Spot spot)
{
    World *w = all->world;
    Term origin = flat_origin(w, spot.address);
    if (!origin || !object_known(w, origin)->is_fixed)
        return memory_byte(all, memory, spot);
    Object global = *object_known(w, origin);
    Term offset = term_sub(w->t, spot.address, object_base(w, origin));
    Term is_inside = term_ult(w->t, offset, term_const(w->t, 64, global.size));
    Lane byte = constant_byte(w, global, (Spot){origin, spot.address});
    return is_inside == TERM_TRUE ? byte
                                  : lane_ite(w->t, is_inside, byte, memory_byte(all, memory, spot));
}

static Lane byte_of_any_object(Memories *all, const Memory *memory, Spot spot)
{
    World *w = all->world;
    TermNode node = term_node(w->t, spot.object);
    if (node.op == T_ITE && may_be_small_constant(w, spot.object, MAX_CHOICE_DEPTH)) {
        spot.object = node.operands[1];
        Lane first = byte_of_any_object(all, memory, spot);
        spot.object = node.operands[2];
        return lane_ite(w->t, node.operands[0], first, byte_of_any_object(all, memory, spot));
    }
    const Object *known = object_known(w, spot.object);
    return w->is_flat && known == w->objects.items ? flat_byte(all, memory, spot)
           : known && known->is_fixed              ? constant_byte(w, *known, spot)
                                                   : memory_byte(all, memory, spot);
}

Lanes memory_read(Memories *all, const Memory *memory, Lane pointer, uint32_t size, uint64_t align)
{
    return memory_read_as(all, memory, NULL, pointer, size, align);
}

Lanes memory_read_as(Memories *all, const Memory *memory, const TypeTag *tag, Lane pointer,
                     uint32_t size, uint64_t align)
{
    World *w = all->world;
    Lanes bytes = lanes_new(all->arena, size);
    /* No more than the size, so that a stronger promise leaves the terms as they were. */
    uint32_t used_align = (uint32_t)MIN(align, size & (0 - size));
    for (uint32_t i = 0; i < size; i++) {
        Spot spot = {pointer.object, pointer_plus(w->t, pointer, i).bits, used_align,
                     i % used_align, tag};
        bytes.items[i] = byte_of_any_object(all, memory, spot);
    }
    return bytes;
}

/* Lifetimes */

static Term alive_since(Memories *all, Term epoch, Term object)
{
    return term_apply(all->world->t, unknown_name(UNKNOWN_ALIVE, 0), 1, (Term[]){object, epoch},
                      epoch ? 2 : 1);
}

static Term alive_after(Memories *all, const Memory *step, Term object)
{
    Terms *t = all->world->t;
    Term is_stack = object_is(all->world, object, OBJECT_STACK);
    if (step->kind == MEMORY_ENTRY)
        return term_or(t, is_stack, alive_since(all, NO_TERM, object));
    if (step->frees && is_stack == TERM_FALSE)
        return alive_since(all, step->epoch, object);
    Term before = memory_is_alive(all, step->previous, object);
    switch (step->kind) {
    case MEMORY_LIFETIME:
        return term_ite(t, term_eq(t, object, step->pointer.object), step->condition, before);
    case MEMORY_MERGE:
        return term_ite(t, step->condition, before, memory_is_alive(all, step->other, object));
    default: return term_ite(t, is_stack, before, alive_since(all, step->epoch, object));
    }
}

Term memory_is_alive(Memories *all, const Memory *memory, Term object)
{
    const Object *known = object_known(all->world, object);
    if (known && (!known->kind || known->symbol))
        return TERM_TRUE;
    while (memory->kind == MEMORY_LIFETIME ? is_about_another_object(all->world->t, memory, object)
                                           : memory->previous && !memory->other && !memory->frees)
        memory = memory->previous;
    uint64_t key = (uint64_t)memory->number << 32 | object;
    Term alive = idmap_get(&all->alive, key);
    if (!alive)
        idmap_put(&all->alive, key, alive = alive_after(all, memory, object));
    return alive;
}

/* Values as bytes */

Lanes bytes_from_lanes(Memories *all, Type type, Lanes lanes)
{
    Terms *t = all->world->t;
    Term object = all->world->is_flat ? NO_TERM : lanes.items[0].object;
    Lane shortened;
    if (lanes.items[0].object && lanes.count == 1 && term_width(t, lanes.items[0].bits) == 64) {
        shortened = pointer_shortened(all->world, type, lanes.items[0]);
        lanes.items = &shortened;
    }
    uint32_t size = (term_width(t, lanes.items[0].bits) * lanes.count + 7) / 8;
    Lanes bytes = lanes_regroup(t, all->arena, lanes, 8, size);
    for (uint32_t i = 0; i < size; i++)
        bytes.items[i].object = object ? object : term_const(t, OBJECT_BITS, NO_PROVENANCE);
    return bytes;
}

Lanes lanes_from_bytes(Memories *all, Lanes bytes, Piece piece)
{
    Terms *t = all->world->t;
    uint32_t width = type_bits(all->world->modules[SOURCE], piece.type);
    Lanes lanes = lanes_regroup(t, all->arena, bytes, width, piece.lanes);
    if (width % 8 && piece.lanes == 1) {
        /* Only a store of the same type leaves the spare bits of the last byte unset. */
        Lane last = bytes.items[bytes.count - 1];
        Term spare = term_extract(t, term_and(t, last.bits, term_not(t, last.undef)), width % 8,
                                  8 - width % 8);
        Term is_foreign = term_not(t, term_is(t, spare, 0));
        lanes.items[0].undef = term_or(t, lanes.items[0].undef, term_sext(t, is_foreign, width));
    }
    if (!type_is_pointer(piece.type))
        return lanes;
    Term is_number = TERM_FALSE;
    for (uint32_t i = 0; i < bytes.count; i++)
        is_number = term_or(t, is_number, term_is(t, bytes.items[i].object, NO_PROVENANCE));
    Lane *pointer = &lanes.items[0];
    *pointer = pointer_lengthened(all->world, piece.type, *pointer);
    pointer->object = bytes.items[0].object;
    if (all->world->is_flat)
        pointer->object = object_at(all->world, piece.type, pointer->bits);
    else if (is_number != TERM_FALSE)
        pointer->object = term_ite(t, is_number, object_at(all->world, piece.type, pointer->bits),
                                   pointer->object);
    return lanes;
}
