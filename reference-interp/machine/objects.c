/* Placing, making, finding and freeing objects.
 *
 * Layout 0 resembles a real machine's. The others differ from it and from each other in all that a
 * program has no right to count on: the order of objects and regions, the gaps, and any alignment
 * beyond the one asked for. */
#include "reference-interp/machine/machine.h"

#include <string.h>

enum {
    NATURAL_ALIGN = 16,
    PAGE_ALIGN = 4096,
    LEAST_GAP = 2 * MAX_GLOBAL_GROWTH,
    OBJECT_OVERHEAD = 16
};
enum { WIDELY_ALIGNED_OBJECTS = 256 };
enum { REGION_KINDS = 4, WIDEST_REGION = 44, REGION_NUMBER_BITS = 3, KEPT_STORAGE = 1 << 14 };
/* Short runs reuse no id, so all their stale pointers keep exact bounds. */
enum { IDS_BEFORE_REUSE = 4096 };

/* Regions 4 to 7 are the stack's and the heap's in every layout, and 1 to 3 the others'. */
static const uint8_t region_numbers[2][REGION_KINDS] = {{1, 2, 7, 5}, {3, 1, 4, 6}};

static uint32_t region_size_log2(const Module *m)
{
    return MIN(WIDEST_REGION, pointer_layout(m, TYPE_PTR).index_bits - REGION_NUMBER_BITS);
}

bool address_is_local(const Module *m, uint64_t address)
{
    return address >> (region_size_log2(m) + 2) == 1;
}

bool address_is_placed(const Module *m, uint64_t address)
{
    return (address >> region_size_log2(m)) - 1 < 7;
}

static bool region_descends(const Region *region)
{
    return region->layout & 1;
}

void region_start(Region *region, const Module *m, RegionKind kind, uint32_t layout)
{
    uint32_t shift = region->size_log2 = region_size_log2(m);
    uint64_t number = region_numbers[(layout ^ layout >> 1) & 1][kind];
    /* Neighbouring layouts differ in every bit of this, and grow toward their larger side. */
    uint64_t scatter = hash_mix(layout / 2 + 1, kind + 1U) >> (64 - shift + 1);
    scatter = layout & 1 ? scatter ^ low_mask(shift) : scatter;
    /* Globals must stay within reach of 32-bit relative pointers. */
    static const uint8_t align_bits[REGION_KINDS] = {20, 12, 32, 32};
    region->widest_align = UINT64_C(1) << MIN(align_bits[kind], shift - MIN(shift, 12));
    region->layout = layout;
    region->start = (number << shift) + (layout ? scatter : UINT64_C(1) << (shift - 3));
    region->next = region->start;
    region->residents.count = 0;
}

uint64_t region_place(Region *region, uint64_t size, uint64_t align)
{
    uint64_t gap = LEAST_GAP, skew = 0;
    if (region->layout == LAYOUT_NATURAL) {
        align = MAX(align, NATURAL_ALIGN);
    } else if (region->layout == LAYOUT_TIGHT) {
        skew = align;
        align *= 2;
    } else if (region->layout == LAYOUT_PAGES) {
        uint64_t used = MAX(region->next, region->start) - MIN(region->next, region->start);
        bool has_room = used / region->widest_align < WIDELY_ALIGNED_OBJECTS;
        align = MAX(align, has_room ? region->widest_align : MIN(PAGE_ALIGN, region->widest_align));
    } else {
        gap +=
            hash_mix(region->layout, region->next) % MIN(512, UINT64_C(1) << region->size_log2 / 2);
    }
    uint64_t base;
    if (region_descends(region)) {
        base = ((region->next - gap - size - skew) & ~(align - 1)) + skew;
        region->next = base;
    } else {
        base = align_up(region->next + gap, align) + skew;
        region->next = base + size;
    }
    return (region->next ^ region->start) >> region->size_log2 ? 0 : base;
}

bool memory_reserve(Interp *interp, uint64_t bytes)
{
    Memory *memory = &interp->memory;
    if (bytes > interp->options.memory_limit - memory->used)
        return machine_stop(interp, END_LIMIT, "out of memory");
    memory->used += bytes;
    return true;
}

void object_refresh(Object *object)
{
    bool usable = !object->freed && !object->dormant && !object->hidden && !object->has_strays &&
                  object->contents.bytes;
    object->quick_reads = usable ? object->size : 0;
    object->quick_writes = usable && !object->read_only && !object->shared ? object->size : 0;
}

static uint64_t padded_size(const Object *object)
{
    return align_up(object->size, 8) + 8;
}

static void attach_storage(Object *object)
{
    uint64_t padded = padded_size(object);
    if (object->capacity < padded) {
        free(object->storage);
        object->storage = heap_resize(NULL, 3 * padded);
        object->capacity = padded;
    }
    uint8_t *storage = object->storage;
    object->contents = (Contents){storage + padded, storage + 2 * padded, (void *)storage};
}

void object_forget(Object *object)
{
    uint64_t padded = padded_size(object);
    memset(object->contents.hints, 0, 2 * padded); /* and the bytes, which follow */
    memset(object->contents.undef, 0xff, padded);
    object->has_strays = false;
}

bool object_make_private(Interp *interp, ObjectId id)
{
    Object *object = object_at(interp, id);
    if (!memory_reserve(interp, object->size))
        return false;
    Contents initial = object->contents;
    attach_storage(object);
    memcpy(object->contents.bytes, initial.bytes, object->size);
    memcpy(object->contents.undef, initial.undef, object->size);
    memcpy(object->contents.hints, initial.hints, align_up(object->size, 8));
    object->shared = false;
    object_refresh(object);
    charge_bytes(interp, object->size);
    VEC_PUSH(&interp->memory.touched_globals, id);
    return true;
}

static ObjectId take_id(Memory *memory, bool *reused)
{
    *reused =
        memory->unused.count && memory->objects.count > memory->first_local + IDS_BEFORE_REUSE;
    if (*reused)
        return VEC_POP(&memory->unused);
    if (memory->objects.count == memory->initialized) {
        VEC_PUSH(&memory->objects, (Object){0});
        return memory->initialized++;
    }
    return memory->objects.count++;
}

enum { ALWAYS_AFFORDED_BYTES = 8 << 20 };

ObjectId object_place(Interp *interp, ObjectKind kind, uint64_t base, uint64_t size)
{
    if (!memory_reserve(interp, MIN(size, MAX_TYPE_SIZE) + OBJECT_OVERHEAD))
        return NO_OBJECT;
    /* The run would end at its next jump, having taken the time and the memory for nothing. */
    if (size > ALWAYS_AFFORDED_BYTES && (int64_t)(size / BYTES_PER_FUEL) > interp->fuel) {
        machine_stop(interp, END_LIMIT, "out of fuel");
        return NO_OBJECT;
    }
    if (!base) {
        machine_stop(interp, END_LIMIT, "out of addresses");
        return NO_OBJECT;
    }
    bool reused;
    ObjectId id = take_id(&interp->memory, &reused);
    Object *object = object_at(interp, id);
    *object = (Object){.base = base,
                       .quick_reads = size,
                       .quick_writes = size,
                       .size = size,
                       .birth = ++interp->memory.births,
                       .storage = object->storage,
                       .capacity = object->capacity,
                       .kind = kind,
                       .reused = reused};
    attach_storage(object);
    object_forget(object);
    charge_bytes(interp, size);
    return id;
}

ObjectId object_place_local(Interp *interp, ObjectKind kind, uint64_t size, uint64_t align)
{
    Region *region = kind == OBJECT_STACK ? &interp->memory.stack : &interp->memory.heap;
    uint64_t base = region_place(region, MIN(size, MAX_TYPE_SIZE), align);
    ObjectId id = object_place(interp, kind, base, size);
    if (id)
        VEC_PUSH(&region->residents, (Resident){base, id});
    return id;
}

static void release(Memory *memory, ObjectId id)
{
    Object *object = &memory->objects.items[id];
    object->freed = true;
    object->quick_reads = object->quick_writes = 0;
    if (object->capacity > KEPT_STORAGE) {
        free(object->storage);
        object->storage = NULL;
        object->capacity = 0;
    }
    memory->used -= object->size + OBJECT_OVERHEAD;
    VEC_PUSH(&memory->unused, id);
}

void stack_truncate(Interp *interp, uint32_t count)
{
    Memory *memory = &interp->memory;
    while (memory->stack.residents.count > count)
        release(memory, VEC_POP(&memory->stack.residents).object);
}

static void drop_freed_residents(Memory *memory)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < memory->heap.residents.count; i++) {
        Resident resident = memory->heap.residents.items[i];
        const Object *object = &memory->objects.items[resident.object];
        if (!object->freed && object->base == resident.base)
            memory->heap.residents.items[kept++] = resident;
    }
    memory->heap.residents.count = kept;
    memory->freed_residents = 0;
}

void object_free_heap(Interp *interp, ObjectId id)
{
    Memory *memory = &interp->memory;
    release(memory, id);
    if (++memory->freed_residents > IDS_BEFORE_REUSE + memory->heap.residents.count / 2)
        drop_freed_residents(memory);
}

/* The resident with the greatest base that is not above `address`. */
static ObjectId nearest_resident(const Region *region, uint64_t address)
{
    uint32_t count = region->residents.count, low = 0, high = count;
    ObjectId found = NO_OBJECT;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        Resident resident =
            region->residents.items[region_descends(region) ? count - 1 - middle : middle];
        if (resident.base <= address) {
            found = resident.object;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

ObjectId object_holding(const Interp *interp, uint64_t address)
{
    const Memory *memory = &interp->memory;
    const Region *regions[] = {&memory->stack, &memory->heap, &memory->placement->region};
    ObjectId found = NO_OBJECT;
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        if ((address ^ regions[i]->start) >> regions[i]->size_log2)
            continue;
        ObjectId id = nearest_resident(regions[i], address);
        if (object_spans(object_at(interp, id), address))
            return id;
    }
    /* These may touch, when a solver placed them. The one that starts here then wins. */
    for (uint32_t i = 0; i < memory->input_objects.count; i++) {
        ObjectId id = memory->input_objects.items[i];
        const Object *object = object_at(interp, id);
        if (!object->is_window && object_spans(object, address) &&
            (!found || address - object->base < object->size))
            found = id;
    }
    return found;
}
