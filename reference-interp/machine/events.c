/* What the outside world sees of a run: calls of unknown functions, side exits and volatile
 * accesses. An unknown function may do whatever its attributes and its callers' allow; here it does
 * one such thing, and a target's calls then do just what the source's did. */
#include "reference-interp/library/unknown.h"
#include "reference-interp/machine/unknown_call.h"

#include <string.h>

enum { EVENT_COST = 16, MAX_VOLATILE_EVENTS = 1024, MAX_NAMED_STAND_INS = 8 };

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

static bool same_data(Datum a, Datum b, const Interp *interp)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
        Scalar given = a.scalars[i];
        if (given.object)
            given.bits.words[0] +=
                object_at(interp, interp->memory.input_objects.items[given.object - 1])->base;
        if (given.poison != b.scalars[i].poison ||
            (!given.poison && !wideint_equal(given.bits, b.scalars[i].bits)) ||
            !wideint_is_zero(b.scalars[i].undef))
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
        unknown_act_on_memory(call, event, answer);
    else if (call->site->parameter_bits & ATTR_BYVAL)
        unknown_record_copies(call, event);
    if (answer)
        unknown_apply_writes(call, event, answer);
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
            returned = unknown_pointer_argument(call, i).cell;
    interp->passing.count = 0;
    VEC_RESERVE(&interp->passing, form->cell_count);
    interp->passing.count = form->cell_count;
    for (uint32_t i = 0; i < result.count; i++) {
        Cell *cell = &interp->passing.items[form->leaves[i].cell];
        Scalar narrowed = pointer_narrowed(interp, result.scalars[i]);
        cells_write(cell, &narrowed);
        if (type_is_pointer(result.scalars[i].type) && pointer_is_defined(*cell) && cell->bits)
            *cell = cell->bits == returned.bits
                        ? returned
                        : pointer_cell(cell->bits, object_holding(interp, cell->bits), NO_TAG);
    }
}

static bool throws(const UnknownCall *call, bool is_event)
{
    uint32_t bit = is_event ? call->number : UNWINDING_QUERIES;
    return (!is_event || bit < UNWINDING_QUERIES) &&
           call->interp->input->unwinding_calls >> bit & 1 &&
           !(call->declared->attrs->function.bits & (ATTR_NOUNWIND | ATTR_SPECULATABLE));
}

/* True if it may have been called before. */
static bool note_stand_in(Outcome *outcome, const Module *m, const Symbol *function)
{
    for (uint32_t i = 0; i < outcome->stand_ins.count; i++)
        if (outcome->stand_ins.items[i].name == function->name)
            return true;
    if (outcome->stand_ins.count < MAX_NAMED_STAND_INS)
        ARENA_PUSH(&outcome->arena, &outcome->stand_ins,
                   (StandIn){function->name, unknown_contract(m, function)});
    return outcome->stand_ins.count == MAX_NAMED_STAND_INS;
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
    /* Results go by the declaration, which is all that a machine engine knows. */
    if (note_stand_in(interp->outcome, m, call.symbol) && is_event &&
        !(~call.denied & MEMORY_WRITES))
        machine_doubt(interp, "memory(...) on a repeated call");
    machine_unmodelled(interp, declared->unmodelled);
    if (attrs_find(&declared->attrs->metadata, METADATA_CALLBACK))
        machine_doubt(interp, "!callback");
    for (uint32_t i = 0; i < declared->count; i++)
        if (declared->ports[i].attrs->bits & ATTR_RETURNED &&
            declared->ports[i].type != declared->result.type)
            machine_doubt(interp, "`returned` on a parameter of another type");
    aliasing_note_call(interp);
    pointees_note_call(interp, site, declared);
    const CallAnswer *answer = find_answer(&call, is_event);
    bool leaves = is_event && !record_call(&call, answer);
    if (!leaves && throws(&call, is_event)) {
        interp->library.call_events += is_event;
        return exception_raise_foreign(interp, is_event ? call.number : UNWINDING_QUERIES);
    }
    if (leaves || declared->attrs->function.bits & ATTR_NORETURN)
        return machine_stop(interp, END_EXITED, "@%s never returns", call.symbol->name);
    Datum result = datum_new(&interp->scratch, m, site->result.type);
    if (!unknown_result(&interp->library, m, call.symbol, call.arguments, result))
        return false;
    if (answer && suits(answer->result, site->result.form)) {
        if ((site->result.attrs->bits | declared->result.attrs->bits) & ATTR_NOALIAS &&
            answer->result.count && answer->result.scalars->object)
            machine_doubt(interp, "a `noalias` result that points into older memory");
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
        /* An optimizer may hand a callee other memory in place of a temporary, and may turn a heap
         * block into a global. */
        interp->outcome->partial_volatiles |=
            object->kind == OBJECT_HEAP || object->birth < top_frame(interp)->first_birth;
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
