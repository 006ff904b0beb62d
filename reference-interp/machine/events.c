/* What the outside world sees of a run: calls of unknown functions, side exits and volatile
 * accesses. An unknown function may do whatever its attributes and its callers' allow; here it does
 * one such thing, and a target's calls then do just what the source's did. */
#include "reference-interp/library/unknown.h"
#include "reference-interp/machine/machine.h"

#include <string.h>

enum { EVENT_COST = 16, MOST_BYTES_SHOWN = 256, MAX_VOLATILE_EVENTS = 1024 };

typedef struct UnknownCall {
    Interp *interp;
    const Symbol *symbol;
    const Signature *site;
    const Signature *declared;
    uint8_t denied;
    uint32_t number; /* among the run's call events */
    Datum arguments;
} UnknownCall;

bool event_may_leave(const Interp *interp, AttrBits call_bits)
{
    for (uint32_t i = 0; i < interp->frames.count; i++)
        call_bits |= interp->frames.items[i].bits;
    return !(call_bits & ATTR_WILLRETURN);
}

static Datum join_arguments(Interp *interp, const Signature *site, Arena *arena)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < site->count; i++)
        count += site->ports[i].form->leaf_count;
    Datum joined = {count, ARENA_ARRAY(arena, Scalar, count)};
    const Cell *cells = interp->passing.items;
    Scalar *next = joined.scalars;
    for (uint32_t i = 0; i < site->count; cells += site->ports[i++].form->cell_count)
        next = scalars_from_cells(interp, site->ports[i].form, cells, next);
    return joined;
}

/* A pointer argument, and what is promised about it. */
typedef struct PointerArgument {
    Cell cell;
    uint32_t scalar;
    AttrBits bits;
    const Attrs *attrs;
    Object *object; /* NULL unless a byte of it can be reached */
} PointerArgument;

static PointerArgument pointer_argument(const UnknownCall *call, uint32_t index)
{
    Interp *interp = call->interp;
    PointerArgument argument = {0};
    if (index >= call->site->count || call->site->ports[index].type != TYPE_PTR)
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
    argument.bits = own->bits | declared->bits | promises_about(interp, argument.cell);
    if (pointer_is_defined(argument.cell) && pointer_is_dereferenceable(interp, argument.cell, 1)) {
        Object *object = object_at(interp, pointer_resolve(interp, argument.cell));
        argument.object =
            object->contents.bytes && !object->dormant && !object->hidden ? object : NULL;
    }
    return argument;
}

static void record_pointees(const UnknownCall *call, Event *event)
{
    Arena *arena = &call->interp->outcome->arena;
    event->pointed_to.items = ARENA_ARRAY(arena, OutcomeObject, call->arguments.count);
    event->pointed_to.count = call->arguments.count;
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = pointer_argument(call, i);
        bool by_value = argument.bits & ATTR_BYVAL;
        if (!argument.object || argument.attrs->unmodelled ||
            (!by_value && (call->denied & MEMORY_READ_ARGUMENT ||
                           argument.bits & (ATTR_READNONE | ATTR_WRITEONLY | ATTR_SRET))))
            continue;
        /* What lies further on in the object may be another argument's alone. */
        uint64_t offset = argument.cell.bits - argument.object->base;
        uint64_t size = MIN(argument.object->size - offset, MOST_BYTES_SHOWN);
        if (by_value)
            size = MIN(size, type_size(call->interp->module, argument.attrs->pointee));
        else if (object_is_noalias(call->interp, pointer_resolve(call->interp, argument.cell)) &&
                 !(argument.bits & ATTR_NOALIAS))
            continue;
        const Contents *contents = &argument.object->contents;
        event->pointed_to.items[argument.scalar] = (OutcomeObject){
            NULL, argument.cell.bits, size, arena_copy(arena, contents->bytes + offset, size),
            arena_copy(arena, contents->undef + offset, size)};
    }
}

static Object *writable_input(Interp *interp, uint32_t number, uint64_t offset, uint64_t size)
{
    const IdList *objects = &interp->memory.input_objects;
    Object *object =
        number - 1 < objects->count ? object_at(interp, objects->items[number - 1]) : NULL;
    bool fits = object && offset <= object->size && size <= object->size - offset;
    return fits && !object->read_only ? object : NULL;
}

static void apply_scribble(const UnknownCall *call, Scribble scribble)
{
    Interp *interp = call->interp;
    Object *object = writable_input(interp, scribble.object, scribble.offset, 1);
    if (scribble.argument) {
        PointerArgument argument = pointer_argument(call, scribble.argument - 1);
        object = argument.object;
        if (!object || object->read_only ||
            (object->shared &&
             !object_make_private(interp, pointer_resolve(interp, argument.cell))))
            return;
        scribble.offset = argument.cell.bits - object->base;
    }
    if (object)
        object_write(object, scribble.offset, &scribble.byte, NULL, 1);
}

/* A write that no promise about the memory can rule out. */
static bool may_scribble_on(const Interp *interp, const Object *object)
{
    ObjectId id = (ObjectId)(object - interp->memory.objects.items);
    return object->size && !object->read_only && !object_is_noalias(interp, id);
}

static void plan_scribbles(const UnknownCall *call, Event *event)
{
    Interp *interp = call->interp;
    Arena *arena = &interp->outcome->arena;
    Random random = {hash_mix(interp->input->seed, call->number)};
    uint8_t outer_denied = top_frame(interp)->all_denied;
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = pointer_argument(call, i);
        if (argument.object && may_scribble_on(interp, argument.object) && !outer_denied &&
            !(call->denied & MEMORY_WRITE_ARGUMENT) &&
            !(call->site->parameter_bits & ATTR_NOALIAS) &&
            !(argument.bits & (ATTR_BYVAL | ATTR_READONLY | ATTR_READNONE)) &&
            random_percent(&random, 75))
            ARENA_PUSH(arena, &event->scribbles,
                       (Scribble){i + 1, .byte = (uint8_t)random_next(&random)});
    }
    /* Memory behind a readonly argument may still change by another way. */
    const IdList *objects = &interp->memory.input_objects;
    bool reaches_inputs =
        !((call->denied | outer_denied) & MEMORY_WRITE_OTHER) &&
        !((call->site->parameter_bits | call->declared->parameter_bits) & POINTER_PROMISES);
    for (uint32_t i = 0; reaches_inputs && i < objects->count; i++) {
        if (may_scribble_on(interp, object_at(interp, objects->items[i])) &&
            !interp->input->objects.items[i].pointer_count && random_percent(&random, 50))
            ARENA_PUSH(arena, &event->scribbles,
                       (Scribble){0, i + 1, 0, (uint8_t)random_next(&random)});
    }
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

static bool same_data(Datum a, Datum b, const Interp *interp)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
        Scalar given = a.scalars[i];
        if (given.object)
            given.bits.words[0] +=
                object_at(interp, interp->memory.input_objects.items[given.object - 1])->base;
        if (given.poison != b.scalars[i].poison ||
            (!given.poison && !u256_equal(given.bits, b.scalars[i].bits)))
            return false;
    }
    return a.count == b.count;
}

static const CallAnswer *find_answer(const UnknownCall *call, bool is_event)
{
    const RunInput *input = call->interp->input;
    for (uint32_t i = 0; i < input->answers.count; i++) {
        const CallAnswer *answer = &input->answers.items[i];
        if (answer->function ? strcmp(answer->function, call->symbol->name) == 0 &&
                                   same_data(answer->arguments, call->arguments, call->interp)
                             : is_event && answer->event == call->number)
            return answer;
    }
    return NULL;
}

static void act_on_memory(const UnknownCall *call, Event *event, const CallAnswer *answer)
{
    Interp *interp = call->interp;
    record_pointees(call, event);
    if (!((call->denied | top_frame(interp)->all_denied) & MEMORY_READ_OTHER))
        event->memory = memory_snapshot(interp, true);
    for (uint32_t i = 0; i < event->memory.count; i++)
        interp->fuel -= (int64_t)(event->memory.items[i].size / 4);
    const Event *leading = interp->plan->leader ? leading_event(call) : NULL;
    if (leading) {
        event->scribbles = leading->scribbles;
        event->left = leading->left;
    } else if (!answer && !interp->plan->leader) {
        plan_scribbles(call, event);
    }
    for (uint32_t i = 0; i < event->scribbles.count; i++)
        apply_scribble(call, event->scribbles.items[i]);
}

static bool is_handed_over(const UnknownCall *call, const Object *object)
{
    for (uint32_t i = 0; i < call->site->count; i++) {
        PointerArgument argument = pointer_argument(call, i);
        if (argument.object == object &&
            !(argument.bits & (ATTR_BYVAL | ATTR_READONLY | ATTR_READNONE)))
            return true;
    }
    return false;
}

static void apply_writes(const UnknownCall *call, const CallAnswer *answer)
{
    Interp *interp = call->interp;
    for (uint32_t i = 0; i < answer->write_count; i++) {
        const CallWrite *write = &answer->writes[i];
        Object *object = writable_input(interp, write->object, write->offset, write->size);
        if (!object)
            continue;
        if (!may_scribble_on(interp, object) && !is_handed_over(call, object))
            machine_doubt(interp, "a call's write to `noalias` memory");
        object_write(object, write->offset, write->bytes, write->undef, write->size);
    }
}

/* False if the call never returns. */
static bool record_call(const UnknownCall *call, const CallAnswer *answer)
{
    Interp *interp = call->interp;
    AttrBits bits = call->site->attrs->function.bits | call->declared->attrs->function.bits;
    uint8_t outer_denied = top_frame(interp)->all_denied;
    Event *event = library_add_event(
        &interp->library, (Event){EVENT_CALL, call->symbol->name, .arguments = call->arguments});
    event->removable = (call->denied | outer_denied) & MEMORY_WRITE_INACCESSIBLE ||
                       (call->denied && bits & ATTR_WILLRETURN) || call->declared->unmodelled;
    if (outer_denied & ~call->denied & MEMORY_WRITES)
        machine_doubt(interp, "memory(...)");
    interp->fuel -= EVENT_COST + call->arguments.count;
    if (interp->input->calls_use_memory)
        act_on_memory(call, event, answer);
    if (answer)
        apply_writes(call, answer);
    bool asked_to_leave =
        answer ? answer->never_returns : interp->input->leaving_event == call->number + 1;
    bool follows = interp->plan->leader && interp->input->calls_use_memory;
    event->left |= !follows && asked_to_leave && event_may_leave(interp, bits);
    return !event->left;
}

/* A function that is no event must still be monotone: it passes on poison and undef. */
static void spread_doubt(const UnknownCall *call, Datum result)
{
    bool poison = false, undef = false;
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        poison |= call->arguments.scalars[i].poison;
        undef |= !scalar_is_defined(&call->arguments.scalars[i]);
    }
    call->interp->choices.approximated |= undef;
    for (uint32_t i = 0; undef && i < result.count; i++)
        result.scalars[i] = (poison ? scalar_poison : scalar_undef)(result.scalars[i].type);
}

static bool suits(Datum datum, const Form *form)
{
    for (uint32_t i = 0; i < MIN(datum.count, form->leaf_count); i++)
        if (datum.scalars[i].type != form->leaves[i].type)
            return false;
    return datum.count == form->leaf_count;
}

/* A pointer that the function hands back keeps the provenance that it came with. */
static void pass_result(const UnknownCall *call, Datum result)
{
    Interp *interp = call->interp;
    const Form *form = call->site->result.form;
    Cell returned = {0};
    for (uint32_t i = 0; i < call->declared->count; i++)
        if (call->declared->ports[i].attrs->bits & ATTR_RETURNED)
            returned = pointer_argument(call, i).cell;
    interp->passing.count = 0;
    VEC_RESERVE(&interp->passing, form->cell_count);
    interp->passing.count = form->cell_count;
    for (uint32_t i = 0; i < result.count; i++) {
        Cell *cell = &interp->passing.items[form->leaves[i].cell];
        cells_write(cell, &result.scalars[i]);
        if (result.scalars[i].type == TYPE_PTR && pointer_is_defined(*cell) && cell->bits)
            *cell = cell->bits == returned.bits
                        ? returned
                        : pointer_cell(cell->bits, object_holding(interp, cell->bits), NO_TAG);
    }
}

bool event_call(Interp *interp, SymbolId symbol, const Signature *site, const Signature *declared)
{
    const Module *m = interp->module;
    UnknownCall call = {interp,
                        module_symbol(m, symbol),
                        site,
                        declared,
                        site->attrs->function.memory_denied |
                            declared->attrs->function.memory_denied,
                        interp->library.call_events};
    bool is_event = unknown_is_event(m, call.symbol);
    arena_reset(&interp->scratch);
    call.arguments =
        join_arguments(interp, site, is_event ? &interp->outcome->arena : &interp->scratch);
    if (!is_event && interp->plan->stance == STANCE_TARGET)
        settle_undef(interp, call.arguments.scalars, call.arguments.count);
    machine_unmodelled(interp, declared->unmodelled);
    const CallAnswer *answer = find_answer(&call, is_event);
    if ((is_event && !record_call(&call, answer)) || declared->attrs->function.bits & ATTR_NORETURN)
        return machine_stop(interp, END_EXITED, "@%s never returns", call.symbol->name);
    Datum result = datum_new(&interp->scratch, m, site->result.type);
    if (!unknown_result(&interp->library, m, call.symbol, call.arguments, result))
        return false;
    if (answer && suits(answer->result, site->result.form)) {
        interp->passing.count = 0;
        passing_append_datum(interp, answer->result);
        return true;
    }
    if (!is_event)
        spread_doubt(&call, result);
    pass_result(&call, result);
    return true;
}

bool event_side_exit(Interp *interp, Value guard)
{
    const Func *f = top_frame(interp)->code->f;
    uint32_t first = value_op(f, guard) == OP_GUARD, exit = inst_at(f, guard)->aux;
    Datum snapshot = {0};
    for (uint32_t i = first; i < operand_count(f, guard); i++)
        snapshot.count += machine_form(interp, value_type(f, operand(f, guard, i)))->leaf_count;
    Scalar *next = snapshot.scalars = ARENA_ARRAY(&interp->outcome->arena, Scalar, snapshot.count);
    for (uint32_t i = first; i < operand_count(f, guard); i++) {
        Value v = operand(f, guard, i);
        next = scalars_from_cells(interp, machine_form(interp, value_type(f, v)),
                                  value_cells(interp, v), next);
    }
    library_add_event(&interp->library,
                      (Event){EVENT_SIDE_EXIT, .exit = exit, .arguments = snapshot});
    interp->fuel -= EVENT_COST + snapshot.count;
    interp->changes++;

    /* The answer's low bits; only a scalar result can hold one. */
    Type t = func_result_type(f);
    arena_reset(&interp->scratch);
    Datum answer = datum_new(&interp->scratch, f->module, t);
    if (type_is_scalar(t))
        answer.scalars[0] = scalar_of(t, unknown_side_exit_answer(&interp->library, exit));
    interp->passing.count = 0;
    passing_append_datum(interp, answer);
    return true;
}

void event_volatile(Interp *interp, const char *what, Cell pointer, const Form *form,
                    const Cell *stored)
{
    const Object *object = object_at(interp, pointer_resolve(interp, pointer));
    interp->changes++;
    /* A call that is said to have no hidden effects may be dropped, with this access. */
    if (top_frame(interp)->all_denied & MEMORY_WRITE_INACCESSIBLE)
        interp->outcome->partial_volatiles = true;
    if (object->kind == OBJECT_STACK || object->kind == OBJECT_HEAP) {
        /* An optimizer may hand a callee other memory in place of a temporary. */
        interp->outcome->partial_volatiles |= object->birth < top_frame(interp)->first_birth;
        return;
    }
    if (interp->volatile_events == MAX_VOLATILE_EVENTS)
        return;
    interp->volatile_events++;
    uint32_t count = 1 + (stored ? form->leaf_count : 0);
    Datum arguments = {count, ARENA_ARRAY(&interp->outcome->arena, Scalar, count)};
    Scalar *next =
        scalars_from_cells(interp, machine_form(interp, TYPE_PTR), &pointer, arguments.scalars);
    if (stored)
        scalars_from_cells(interp, form, stored, next);
    library_add_event(&interp->library, (Event){EVENT_VOLATILE, what, .arguments = arguments});
}
