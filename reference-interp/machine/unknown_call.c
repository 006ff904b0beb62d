/* What an unknown function sees of memory and does to it: through its arguments, in the input's
 * objects, and through pointers that earlier calls kept. */
#include "reference-interp/machine/unknown_call.h"

#include <string.h>

enum { MOST_BYTES_SHOWN = 256 };

static Object *reached_object(const Interp *interp, Cell pointer)
{
    if (!pointer_is_defined(pointer) || !pointer_is_dereferenceable(interp, pointer, 1))
        return NULL;
    Object *object = object_at(interp, pointer_resolve(interp, pointer));
    return object->contents.bytes && !object->dormant && !object->hidden ? object : NULL;
}

PointerArgument unknown_pointer_argument(const UnknownCall *call, uint32_t index)
{
    Interp *interp = call->interp;
    PointerArgument argument = {0};
    if (index >= call->site->count || !type_is_pointer(call->site->ports[index].type))
        return argument;
    uint32_t cell = 0;
    for (uint32_t i = 0; i < index; i++) {
        cell += call->site->ports[i].form->cell_count;
        argument.scalar += call->site->ports[i].form->leaf_count;
    }
    const Attrs *own = call->site->ports[index].attrs;
    const Attrs *declared = attrs_parameter(call->declared->attrs, index);
    argument.cell = interp->passing.items[cell];
    argument.attrs = own->bits & ATTR_BYVAL || own->unmodelled ? own : declared;
    argument.bits = own->bits | declared->bits | pointer_attributes(interp, argument.cell);
    argument.object = reached_object(interp, argument.cell);
    argument.may_be_kept = (attrs_captures(own) & attrs_captures(declared)) == CAPTURES_ALL &&
                           !attrs_follow_accesses(own) && !attrs_follow_accesses(declared);
    return argument;
}

/* Whether the call may make an `access` of memory that it was not handed. */
static bool may_roam(const UnknownCall *call, uint8_t access)
{
    return !((call->denied | top_frame(call->interp)->all_denied) & access) &&
           !((call->site->parameter_bits | call->declared->parameter_bits) & POINTER_ATTRIBUTES);
}

/* NULL unless the call may make an `access` through that pointer. */
static const Object *kept_object(const UnknownCall *call, uint32_t slot, uint8_t access)
{
    const Interp *interp = call->interp;
    if (slot >= interp->kept_count || !may_roam(call, access))
        return NULL;
    const Object *object = reached_object(interp, interp->kept[slot]);
    return object && !object_is_noalias(interp, pointer_resolve(interp, interp->kept[slot]))
               ? object
               : NULL;
}

static OutcomeObject bytes_from(Arena *arena, const Object *object, uint64_t address, uint64_t most)
{
    uint64_t offset = address - object->base;
    uint64_t size = MIN(object->size - offset, MIN(most, MOST_BYTES_SHOWN));
    return (OutcomeObject){NULL, address, size,
                           arena_copy(arena, object->contents.bytes + offset, size),
                           arena_copy(arena, object->contents.undef + offset, size)};
}

static void record_pointees(const UnknownCall *call, Event *event)
{
    Arena *arena = &call->interp->outcome->arena;
    uint32_t kept_count = MIN(call->interp->kept_count, MAX_KEPT_POINTERS);
    event->pointed_to.count = call->arguments.count + kept_count;
    event->pointed_to.items = ARENA_ARRAY(arena, OutcomeObject, event->pointed_to.count);
    for (uint32_t slot = 0; slot < kept_count; slot++) {
        const Object *object = kept_object(call, slot, MEMORY_READ_OTHER);
        if (object)
            event->pointed_to.items[call->arguments.count + slot] =
                bytes_from(arena, object, call->interp->kept[slot].bits, UINT64_MAX);
    }
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = unknown_pointer_argument(call, i);
        bool by_value = argument.bits & ATTR_BYVAL;
        if (!argument.object || argument.attrs->unmodelled ||
            (!by_value && (call->denied & MEMORY_READ_ARGUMENT ||
                           argument.bits & (ATTR_READNONE | ATTR_WRITEONLY | ATTR_SRET))))
            continue;
        /* What lies further on in the object may be another argument's alone. */
        uint64_t most = UINT64_MAX;
        if (by_value)
            most = type_size(call->interp->module, argument.attrs->pointee);
        else if (object_is_noalias(call->interp, pointer_resolve(call->interp, argument.cell)) &&
                 !(argument.bits & ATTR_NOALIAS))
            continue;
        event->pointed_to.items[argument.scalar] =
            bytes_from(arena, argument.object, argument.cell.bits, most);
    }
}

void unknown_record_copies(const UnknownCall *call, Event *event)
{
    record_pointees(call, event);
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = unknown_pointer_argument(call, i);
        if (argument.object && !(argument.bits & ATTR_BYVAL))
            event->pointed_to.items[argument.scalar] = (OutcomeObject){0};
    }
}

static Object *writable_input(Interp *interp, uint32_t number, uint64_t offset, uint64_t size)
{
    const IdList *objects = &interp->memory.input_objects;
    Object *object =
        number - 1 < objects->count ? object_at(interp, objects->items[number - 1]) : NULL;
    bool fits = object && offset <= object->size && size <= object->size - offset;
    return fits && !object->read_only && object->contents.bytes ? object : NULL;
}

static void apply_write(const UnknownCall *call, StubWrite write)
{
    Interp *interp = call->interp;
    Object *object = writable_input(interp, write.object, write.offset, 1);
    if (write.argument || write.kept) {
        Cell pointer = write.kept ? interp->kept[write.kept - 1]
                                  : unknown_pointer_argument(call, write.argument - 1).cell;
        object = reached_object(interp, pointer);
        if (!object || object->read_only ||
            (object->shared && !object_make_private(interp, pointer_resolve(interp, pointer))))
            return;
        write.offset = pointer.bits - object->base;
    }
    if (object)
        object_write(object, write.offset, &write.byte, NULL, 1);
}

/* Whether the object is neither constant nor reached through a noalias argument. */
static bool may_write_to(const Interp *interp, const Object *object)
{
    ObjectId id = (ObjectId)(object - interp->memory.objects.items);
    return object->size && !object->read_only && !object_is_noalias(interp, id);
}

static void plan_writes(const UnknownCall *call, Event *event)
{
    Interp *interp = call->interp;
    Arena *arena = &interp->outcome->arena;
    Random random = {hash_mix(interp->input->seed, call->number)};
    uint8_t outer_denied = top_frame(interp)->all_denied;
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = unknown_pointer_argument(call, i);
        if (argument.object && may_write_to(interp, argument.object) && !outer_denied &&
            !(call->denied & MEMORY_WRITE_ARGUMENT) &&
            !(call->site->parameter_bits & ATTR_NOALIAS) &&
            !(argument.bits & (ATTR_BYVAL | ATTR_READONLY | ATTR_READNONE)) &&
            random_percent(&random, 75))
            ARENA_PUSH(arena, &event->writes,
                       (StubWrite){i + 1, .byte = (uint8_t)random_next(&random)});
    }
    /* Memory behind a readonly argument may still change by another way. */
    const IdList *objects = &interp->memory.input_objects;
    bool reaches_inputs = may_roam(call, MEMORY_WRITE_OTHER);
    for (uint32_t i = 0; reaches_inputs && i < objects->count; i++) {
        if (may_write_to(interp, object_at(interp, objects->items[i])) &&
            !interp->input->objects.items[i].pointer_count && random_percent(&random, 50))
            ARENA_PUSH(arena, &event->writes,
                       (StubWrite){0, i + 1, 0, (uint8_t)random_next(&random)});
    }
    for (uint32_t slot = 0; slot < MAX_KEPT_POINTERS; slot++)
        if (kept_object(call, slot, MEMORY_WRITE_OTHER) && random_percent(&random, 50))
            ARENA_PUSH(arena, &event->writes,
                       (StubWrite){.kept = slot + 1, .byte = (uint8_t)random_next(&random)});
}

/* Later calls reach the input's objects anyway, so those are not worth keeping. */
static void plan_keeping(const UnknownCall *call, Event *event)
{
    if (call->denied || top_frame(call->interp)->all_denied)
        return;
    for (uint32_t i = 0; i < call->site->count && !event->kept_argument; i++) {
        PointerArgument argument = unknown_pointer_argument(call, i);
        if (argument.object && argument.object->kind != OBJECT_INPUT &&
            !argument.object->read_only && !argument.attrs->unmodelled && argument.may_be_kept &&
            !(argument.bits & (POINTER_ATTRIBUTES | ATTR_BYVAL | ATTR_SRET)))
            event->kept_argument = i + 1;
    }
}

static void keep_argument(const UnknownCall *call, uint32_t index)
{
    Interp *interp = call->interp;
    Cell pointer = unknown_pointer_argument(call, index).cell;
    /* Without its tag, which may be reused. */
    interp->kept[interp->kept_count++ % MAX_KEPT_POINTERS] =
        reached_object(interp, pointer)
            ? pointer_cell(pointer.bits, pointer_resolve(interp, pointer), NO_TAG)
            : (Cell){0};
}

/* The event of the leading run that this one stands for, if any. */
static const Event *leading_event(const UnknownCall *call)
{
    const Outcome *leader = call->interp->plan->leader;
    uint32_t *next = &call->interp->next_leading_event;
    while (*next < leader->events.count) {
        const Event *event = &leader->events.items[(*next)++];
        if (event->kind == EVENT_CALL)
            return strcmp(event->function, call->symbol->name) == 0 ? event : NULL;
    }
    return NULL;
}

void unknown_act_on_memory(const UnknownCall *call, Event *event, const CallAnswer *answer)
{
    Interp *interp = call->interp;
    record_pointees(call, event);
    if (!((call->denied | top_frame(interp)->all_denied) & MEMORY_READ_OTHER))
        event->memory = memory_snapshot(interp, true);
    for (uint32_t i = 0; i < event->memory.count; i++)
        interp->fuel -= (int64_t)(event->memory.items[i].size / 4);
    const Event *leading = interp->plan->leader ? leading_event(call) : NULL;
    if (leading) {
        event->writes = leading->writes;
        event->kept_argument = leading->kept_argument;
        event->made_writes = leading->made_writes;
        event->left = leading->left;
    } else if (!answer && !interp->plan->leader) {
        plan_writes(call, event);
        plan_keeping(call, event);
    }
    for (uint32_t i = 0; i < event->writes.count; i++)
        apply_write(call, event->writes.items[i]);
    if (event->kept_argument)
        keep_argument(call, event->kept_argument - 1);
}

static bool is_handed_over(const UnknownCall *call, const Object *object)
{
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = unknown_pointer_argument(call, i);
        if (argument.object == object &&
            !(argument.bits & (ATTR_BYVAL | ATTR_READONLY | ATTR_READNONE)))
            return true;
    }
    return false;
}

static bool attributes_allow_write(const UnknownCall *call, const Object *object)
{
    if (!(call->denied & MEMORY_WRITE_ARGUMENT) && is_handed_over(call, object))
        return true;
    return !(call->denied & MEMORY_WRITE_OTHER);
}

void unknown_apply_writes(const UnknownCall *call, Event *event, const CallAnswer *answer)
{
    Interp *interp = call->interp;
    const bool *leading = event->made_writes;
    bool *made = ARENA_ARRAY(&interp->outcome->arena, bool, answer->write_count);
    event->made_writes = made;
    for (uint32_t i = 0; i < answer->write_count; i++) {
        const CallWrite *write = &answer->writes[i];
        Object *object = writable_input(interp, write->object, write->offset, write->size);
        made[i] = object && (leading ? leading[i] : attributes_allow_write(call, object));
        if (!made[i])
            continue;
        if (!may_write_to(interp, object) && !is_handed_over(call, object))
            machine_doubt(interp, "a call's write to `noalias` memory");
        object_write(object, write->offset, write->bytes, write->undef, write->size);
    }
}
