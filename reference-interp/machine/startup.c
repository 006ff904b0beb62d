/* The memory that a run starts with, and the part of it that is visible at the end. */
#include "reference-interp/machine/machine.h"

#include <string.h>

enum { MAX_ALIAS_CHAIN = 64, MAX_SPARSE_SKEW = 1 << 16, FIRST_SPARSE_BIT = 48 };

static uint64_t symbol_size(const Module *m, const Symbol *symbol)
{
    bool sized = symbol->kind == SYMBOL_VARIABLE && type_is_sized(m, symbol->type);
    return sized ? type_size(m, symbol->type) : 0;
}

/* Such a symbol has no contents, and touching it ends the run. */
static bool is_unusable(const Interp *interp, const Symbol *symbol)
{
    return symbol->unsupported ||
           symbol_size(interp->module, symbol) > interp->options.memory_limit;
}

static Cell pointer_in(const Module *m, const Object *objects, SymbolId id)
{
    uint64_t offset = 0;
    for (int i = 0; i < MAX_ALIAS_CHAIN; i++) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->kind != SYMBOL_ALIAS || !symbol->data || !symbol->data->relocation_count)
            break;
        offset += (uint64_t)symbol->data->relocations[0].addend;
        id = symbol->data->relocations[0].symbol;
    }
    return pointer_cell(objects[id].base + offset, id, NO_TAG);
}

Cell symbol_pointer(const Interp *interp, SymbolId symbol)
{
    return pointer_in(interp->module, interp->memory.objects.items, symbol);
}

static void apply_relocations(Interp *interp, Object *objects, SymbolId id)
{
    const Module *m = interp->module;
    const Data *data = module_symbol(m, id)->data;
    for (uint32_t i = 0; i < data->relocation_count; i++) {
        const DataRelocation *relocation = &data->relocations[i];
        Cell pointer = pointer_in(m, objects, relocation->symbol);
        pointer.bits += (uint64_t)relocation->addend;
        if (relocation->minus)
            pointer.bits -= pointer_in(m, objects, relocation->minus).bits;
        if (relocation->size == type_store_size(m, TYPE_PTR) && !relocation->minus)
            object_write_pointer(objects, &objects[id], relocation->offset, pointer,
                                 relocation->size);
        else
            object_write(&objects[id], relocation->offset, (const uint8_t *)&pointer.bits, NULL,
                         MIN(relocation->size, sizeof pointer.bits));
    }
}

static void copy_initializer(Arena *arena, Object *object, const Data *data)
{
    uint64_t padded = align_up(object->size, 8) + 8;
    Contents *contents = &object->contents;
    *contents = (Contents){arena_alloc(arena, padded), arena_alloc(arena, padded),
                           arena_alloc(arena, padded)};
    if (data->bytes)
        memcpy(contents->bytes, data->bytes, object->size);
    for (uint64_t i = 0; i < object->size; i++) {
        ByteState state = data->states ? (ByteState)data->states[i] : data->fill;
        if (state != BYTE_DEFINED) {
            contents->bytes[i] = state == BYTE_POISON ? POISON_BYTE : 0;
            contents->undef[i] = 0xff;
        }
    }
}

static void set_initial_contents(Interp *interp, Object *objects, SymbolId id)
{
    const Symbol *symbol = module_symbol(interp->module, id);
    const Data *data = symbol->data;
    Object *object = &objects[id];
    uint8_t *zeros = interp->memory.zeros;
    object->contents = (Contents){zeros, zeros, (void *)zeros};
    uint64_t word;
    if (!data) {
        if (object->size == sizeof word && library_variable(symbol->name, &word))
            object->contents.bytes = arena_copy(&interp->arena, &word, sizeof word);
    } else if (data->relocation_count || data->states || data->fill != BYTE_DEFINED) {
        copy_initializer(&interp->arena, object, data);
        apply_relocations(interp, objects, id);
    } else if (data->bytes) {
        object->contents.bytes = data->bytes;
    }
}

static void allocate_zeros(Interp *interp)
{
    uint64_t largest = 0;
    EACH_SYMBOL (id, interp->module) {
        const Symbol *symbol = module_symbol(interp->module, id);
        if (!is_unusable(interp, symbol))
            largest = MAX(largest, symbol_size(interp->module, symbol));
    }
    interp->memory.zeros = heap_alloc(align_up(largest, 8) + 8 + MAX_GLOBAL_GROWTH);
}

static Object place_symbol(const Interp *interp, Region *region, const Symbol *symbol)
{
    const Module *m = interp->module;
    bool variable = symbol->kind == SYMBOL_VARIABLE;
    uint64_t size = is_unusable(interp, symbol) ? 0 : symbol_size(m, symbol);
    uint64_t align = size ? symbol_align(m, symbol) : MAX(symbol->align, 1);
    return (Object){.base = region_place(region, size, align),
                    .size = size,
                    .kind = variable ? OBJECT_GLOBAL : OBJECT_FUNCTION,
                    .read_only = symbol->flags & SYMBOL_CONSTANT,
                    .shared = true};
}

static Placement *place_globals(Interp *interp, uint32_t layout)
{
    const Module *m = interp->module;
    Placement *placement = ARENA_NEW(&interp->arena, Placement);
    Object *objects = placement->objects = ARENA_ARRAY(&interp->arena, Object, m->symbols.count);
    placement->symbols = ARENA_ARRAY(&interp->arena, OutcomeObject, m->symbols.count);
    region_start(&placement->region, interp->module, REGION_GLOBALS, layout);
    EACH_SYMBOL (id, m) {
        objects[id] = place_symbol(interp, &placement->region, module_symbol(m, id));
        ARENA_PUSH(&interp->arena, &placement->region.residents, (Resident){objects[id].base, id});
    }
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        Object *object = &objects[id];
        if (symbol->kind == SYMBOL_VARIABLE && !is_unusable(interp, symbol))
            set_initial_contents(interp, objects, id);
        object_refresh(object);
        placement->symbols[id] = (OutcomeObject){symbol->name, object->base, object->size,
                                                 object->contents.bytes, object->contents.undef};
    }
    return placement;
}

static void restore_global(Memory *memory, ObjectId id)
{
    Object *object = &memory->objects.items[id];
    Object initial = memory->placement->objects[id];
    initial.storage = object->storage;
    initial.capacity = object->capacity;
    *object = initial;
}

static void restore_globals(Interp *interp)
{
    Memory *memory = &interp->memory;
    uint32_t layout = interp->plan->global_layout, count = MAX(interp->module->symbols.count, 1);
    if (!memory->zeros) {
        allocate_zeros(interp);
        while (memory->objects.count < count)
            VEC_PUSH(&memory->objects, (Object){0});
        memory->initialized = memory->first_local = count;
    }
    if (!memory->placements[layout])
        memory->placements[layout] = place_globals(interp, layout);
    if (memory->placement != memory->placements[layout]) {
        memory->placement = memory->placements[layout];
        for (ObjectId id = 1; id < count; id++)
            restore_global(memory, id);
    }
    while (memory->touched_globals.count)
        restore_global(memory, VEC_POP(&memory->touched_globals));
    memory->objects.count = count;
}

/* A solver may ask for any address, and gets it unless something else could come to lie there. */
static bool lies_near(const Region *region, const InputObject *wanted)
{
    const uint64_t margin = UINT64_C(1) << (region->size_log2 - 8);
    return wanted->address < MAX(region->start, region->next) + margin &&
           MIN(region->start, region->next) - margin < wanted->address + wanted->size;
}

static bool address_is_free(const Interp *interp, const Region *inputs, const InputObject *wanted)
{
    uint64_t end = wanted->address + wanted->size;
    if (!wanted->address || end < wanted->address ||
        end > low_mask(type_bits(interp->module, TYPE_PTR)) ||
        address_is_local(interp->module, wanted->address) ||
        address_is_local(interp->module, end) || lies_near(inputs, wanted) ||
        lies_near(&interp->memory.placement->region, wanted))
        return false;
    for (uint32_t i = 0; i < interp->memory.input_objects.count; i++) {
        const Object *other = object_at(interp, interp->memory.input_objects.items[i]);
        if (wanted->address < other->base + other->size && other->base < end)
            return false;
    }
    return true;
}

static ObjectId input_memory(Interp *interp, uint64_t base, const InputObject *given)
{
    ObjectId id = object_place(interp, OBJECT_INPUT, base, given->size);
    if (!id)
        return NO_OBJECT;
    Object *object = object_at(interp, id);
    memset(object->contents.undef, 0, object->size);
    object->read_only = given->read_only;
    object_refresh(object);
    return id;
}

/* It has bounds but no contents. Such objects lie above all regions. */
static ObjectId sparse_object(Interp *interp, const InputObject *given)
{
    Memory *memory = &interp->memory;
    uint64_t base = memory->next_sparse + given->address % MAX_SPARSE_SKEW;
    bool fits = !module_is_narrow(interp->module) &&
                given->extent < UINT64_MAX - base - 2 * MAX_SPARSE_SKEW;
    ObjectId id = object_place(interp, OBJECT_INPUT, fits ? base : 0, 0);
    if (!id)
        return NO_OBJECT;
    object_at(interp, id)->size = given->extent;
    object_at(interp, id)->contents = (Contents){0};
    memory->next_sparse = align_up(base + given->extent + 1, MAX_SPARSE_SKEW);
    return id;
}

static ObjectId window_object(Interp *interp, const InputObject *given)
{
    const Object *whole = object_at(interp, interp->memory.input_objects.items[given->within - 1]);
    ObjectId id = input_memory(interp, whole->base + given->address, given);
    object_at(interp, id)->is_window = id != NO_OBJECT;
    return id;
}

/* A target may have dropped a global that it does not use, which then is plain memory. Each object
 * takes its place in the region either way, so that the others lie where the source has them. */
static ObjectId input_object(Interp *interp, Region *region, const InputObject *given)
{
    if (given->extent || given->within)
        return (given->extent ? sparse_object : window_object)(interp, given);
    uint64_t base = region_place(region, MIN(given->size, MAX_TYPE_SIZE), MAX(given->align, 1));
    SymbolId id = given->global ? module_find(interp->module, given->global) : NO_SYMBOL;
    Object *object = object_at(interp, id);
    if (object->contents.bytes && object->shared && given->bytes &&
        given->size - object->size - 1 < MAX_GLOBAL_GROWTH) {
        uint8_t *zeros = interp->memory.zeros;
        object->contents = (Contents){zeros, zeros, (void *)zeros};
        object->size = given->size;
    }
    if (!object->contents.bytes || object->size != given->size || !object->shared)
        return input_memory(interp, address_is_free(interp, region, given) ? given->address : base,
                            given);
    object->listed = true;
    return object_make_private(interp, id) ? id : NO_OBJECT;
}

static void fill_input_object(Interp *interp, ObjectId id, const InputObject *given)
{
    Object *object = object_at(interp, id);
    if (given->bytes && given->size)
        object_write(object, 0, given->bytes, given->undef, given->size);
    for (uint32_t i = 0; i < given->pointer_count; i++) {
        const InputPointer *pointer = &given->pointers[i];
        ObjectId target = interp->memory.input_objects.items[pointer->object - 1];
        uint64_t address = object_at(interp, target)->base + pointer->displacement;
        if (!address)
            machine_doubt(interp, NULL_IN_OBJECT);
        object_write_pointer(interp->memory.objects.items, object, pointer->offset,
                             pointer_cell(address, target, NO_TAG),
                             type_store_size(interp->module, TYPE_PTR));
    }
}

bool memory_start(Interp *interp)
{
    Memory *memory = &interp->memory;
    const RunInput *input = interp->input;
    restore_globals(interp);
    memory->unused.count = memory->input_objects.count = memory->freed_residents = 0;
    memory->births = memory->used = 0;
    memory->at_null = NO_OBJECT;
    memory->next_sparse = UINT64_C(1) << FIRST_SPARSE_BIT;
    region_start(&memory->stack, interp->module, REGION_STACK, interp->plan->local_layout);
    region_start(&memory->heap, interp->module, REGION_HEAP, interp->plan->local_layout);

    Region region = {0};
    region_start(&region, interp->module, REGION_INPUTS, interp->plan->input_layout);
    for (uint32_t i = 0; i < input->objects.count; i++) {
        ObjectId id = input_object(interp, &region, &input->objects.items[i]);
        if (!id)
            return false;
        VEC_PUSH(&memory->input_objects, id);
        if (input->objects.items[i].address == AT_NULL && !memory->at_null)
            object_at(interp, memory->at_null = id)->base = 0;
    }
    for (uint32_t i = 0; i < input->objects.count; i++)
        fill_input_object(interp, memory->input_objects.items[i], &input->objects.items[i]);
    return true;
}

void memory_free(Memory *memory)
{
    for (uint32_t id = 0; id < memory->initialized; id++)
        free(memory->objects.items[id].storage);
    VEC_FREE(&memory->objects);
    VEC_FREE(&memory->unused);
    VEC_FREE(&memory->touched_globals);
    VEC_FREE(&memory->input_objects);
    VEC_FREE(&memory->stack.residents);
    VEC_FREE(&memory->heap.residents);
    free(memory->zeros);
}

static void add_copy(Interp *interp, ObjectList *list, const char *global, const Object *object,
                     bool with_contents)
{
    Arena *arena = &interp->outcome->arena;
    OutcomeObject copy = {global, object->base, object->size, NULL, NULL};
    if (with_contents && object->size && object->contents.bytes) {
        copy.bytes = arena_copy(arena, object->contents.bytes, object->size);
        copy.undef = arena_copy(arena, object->contents.undef, object->size);
    }
    ARENA_PUSH(arena, list, copy);
}

ObjectList memory_snapshot(Interp *interp, bool with_contents)
{
    const Memory *memory = &interp->memory;
    ObjectList list = {0};
    for (uint32_t i = 0; i < memory->input_objects.count; i++) {
        ObjectId id = memory->input_objects.items[i];
        const char *global = interp->input->objects.items[i].global;
        const Object *object = object_at(interp, id);
        bool dropped = global && object->kind == OBJECT_INPUT;
        add_copy(interp, &list, global, object,
                 with_contents && !dropped && !object->freed && !object_is_noalias(interp, id));
    }
    for (uint32_t i = 0; with_contents && i < memory->touched_globals.count; i++) {
        ObjectId id = memory->touched_globals.items[i];
        const Symbol *symbol = module_symbol(interp->module, id);
        const Object *object = object_at(interp, id);
        if (!symbol_is_local(symbol) && !object->listed)
            add_copy(interp, &list, symbol->name, object, !object_is_noalias(interp, id));
    }
    return list;
}
