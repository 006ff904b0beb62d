/* A call is seen through if the program has a frame for it.
 * Otherwise one that may write memory is an event, and one that may not is an unknown function of
 * its arguments and of the memory that it can read. */
#include "smt/semantics/calls.h"

#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/aliasing.h"
#include "smt/semantics/allocation.h"
#include "smt/semantics/attributes.h"
#include "smt/semantics/call.h"
#include "smt/semantics/choices.h"
#include "smt/semantics/control.h"
#include "smt/semantics/models.h"
#include "smt/semantics/pointees.h"
#include "smt/semantics/undef.h"
#include "smt/semantics/unwinding.h"
#include "smt/semantics/values.h"

#include <string.h>

enum { MAX_SIMILAR_QUERIES = 4 };

/* The objects behind the arguments that have none of the `excluded` bits. */
static Region region_handed(SymbolicRun *run, const Call *call, AttrBits excluded)
{
    Region handed = {0};
    for (uint32_t i = 0; i < call->argument_count; i++)
        for (uint32_t j = 0; j < call->arguments[i].count; j++)
            if (call->arguments[i].items[j].object &&
                !(parameter_bits(call, i) & (excluded | ATTR_BYVAL)))
                region_add(run->t, &handed, call->arguments[i].items[j].object);
    return handed;
}

/* What a call may reach with one of the `accesses`. */
static const Region *region_reached(SymbolicRun *run, const Call *call, uint8_t accesses)
{
    enum {
        OUTSIDE = MEMORY_READ_OTHER | MEMORY_WRITE_OTHER | MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO
    };
    Region handed = {0}, reachable = region_visible;
    if (~call->denied & accesses & (MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT))
        handed = region_handed(run, call, accesses == MEMORY_WRITES ? ATTR_READONLY : 0);
    region_add_all(&reachable, &region_lent);
    Region reached = region_common(&handed, &reachable);
    if (~call->denied & accesses & OUTSIDE || !region_covers(&reachable, &handed)) {
        reached = region_common(&handed, &region_lent);
        if (!reached.count)
            return &region_visible;
        region_add_all(&reached, &region_visible);
    }
    return arena_copy(run->arena, &reached, sizeof reached);
}

/* A `noalias` result points into an object that is named after its event. */
static void give_new_object(SymbolicRun *run, const Call *call, Lane *pointer)
{
    Terms *t = run->t;
    Term offset = offset_in_object(run->w, *pointer);
    Term high = term_const(t, OBJECT_BITS - EPOCH_BITS, new_object_kind(call) >> EPOCH_BITS);
    pointer->object = term_concat(t, high, run->state.epoch);
    pointer->bits = term_add(t, object_base(run->w, pointer->object), offset);
}

static void stop_unless(SymbolicRun *run, const Call *call, Term returns, Term throws)
{
    if (call->bits & ATTR_WILLRETURN)
        run_undefined_if(run, term_not(run->t, term_or(run->t, returns, throws)),
                         "may not return from `willreturn`");
    if (!(call->bits & ATTR_WILLRETURN) || throws != TERM_FALSE)
        run->state.path = path_if(&run->simulation->paths, run->state.path, returns);
    run_undefined_if(run, term_truth(call->bits & ATTR_NORETURN), "may return from `noreturn`");
    if (call->bits & ATTR_NORETURN)
        run->state.path = NULL;
}

/* A call that reaches a local of the source alone matches none of the target's. But if it must
 * return, a later read of that local must not seem undefined, since that would excuse it. */
static void write_unshared_locals(SymbolicRun *run, const Call *call)
{
    for (uint32_t i = 0; i < run->program->locals.count; i++) {
        const Local *local = run->program->locals.items[i];
        if (object_known(run->w, local->object)->kind & OBJECT_UNSHARED &&
            (!local->is_contained || (local->is_lent && may_be_handed(run, call, local->object))))
            run_write(run, (Memory){MEMORY_CALL, .pointer = pointer_to(run->w, local->object),
                                    .epoch = run->state.epoch});
    }
}

static Lanes call_as_event(SymbolicRun *run, Call *call)
{
    const Func *f = call->frame->f;
    SymbolicEvent *event = &call->event;
    Term epoch = run->state.epoch;
    const Region *written = region_reached(run, call, MEMORY_WRITES);
    event->sees = region_reached(run, call, MEMORY_ALL);
    event->result =
        run_unknown(run, f->module, value_type(f, call->value), 0, &epoch, 1, VISIBLE_OBJECT_BITS);
    event->returns = returns_from_event(run);
    bool allocates = call_allocates(call->frame, call->value);
    if (allocates)
        give_new_object(run, call, event->result.items);
    event->signature = hash_mix(event->signature, (call->bits & ATTR_NOFREE) | allocates);
    uint32_t index = run->events.count;
    run_note_call(run, event->arguments, true);
    run_record(run, *event);
    if (written->count)
        run_write(run, (Memory){MEMORY_CALL, .region = written, .epoch = run->state.epoch,
                                .frees = !(call->bits & ATTR_NOFREE),
                                .only_errno = call->denied & MEMORY_WRITE_OTHER &&
                                              !region_handed(run, call, ATTR_READONLY).count});
    if (run->side == SOURCE && written->count && call->bits & ATTR_WILLRETURN)
        write_unshared_locals(run, call);
    if (allocates && region_holds(run->t, written, event->result.items->object) != TERM_TRUE)
        run_write(run,
                  (Memory){MEMORY_CALL, .pointer = pointer_to(run->w, event->result.items->object),
                           .epoch = run->state.epoch});
    CallEnd end = {call->frame,
                   call->value,
                   0,
                   &epoch,
                   1,
                   event->returns,
                   region_covers(event->sees, &region_lasting)};
    Term throws = run_may_throw(run, &end);
    if (index < run->events.count)
        run->events.items[index].throws = throws;
    stop_unless(run, call, event->returns, throws);
    return event->result;
}

/* Equal for two moments at which a call would read the same. */
static Term memory_version(SymbolicRun *run)
{
    Simulation *simulation = run->simulation;
    for (uint32_t i = 0; i < simulation->versions.count; i++) {
        const MemoryVersion *known = &simulation->versions.items[i];
        if (known->epoch == run->state.epoch &&
            memory_looks_same(&simulation->memories, known->memory, run->state.memory))
            return known->version;
    }
    Term version =
        run_variable(run, unknown_name(UNKNOWN_VERSION, simulation->versions.count), EPOCH_BITS);
    ARENA_PUSH(run->arena, &simulation->versions,
               (MemoryVersion){run->state.memory, run->state.epoch, version});
    return version;
}

/* A function does with a less defined argument all that it does with a more defined one, so the
 * source may pass what a call of the target passes, if that refines its own. */
static Lanes arguments_like_target(SymbolicRun *run, const SymbolicEvent *own)
{
    Terms *t = run->t;
    const SymbolicEvents *queries = &run->simulation->runs[TARGET].queries;
    Lanes lanes = lanes_new(run->arena, own->arguments.count);
    memcpy(lanes.items, own->arguments.items, lanes.count * sizeof(Lane));
    for (uint32_t i = 0, tried = 0; i < queries->count; i++) {
        const SymbolicEvent *other = &queries->items[i];
        if (other->signature != own->signature || other->arguments.count != lanes.count ||
            !run_has_entered(run, other->scope))
            continue;
        Term refines = TERM_TRUE;
        for (uint32_t j = 0; j < lanes.count; j++) {
            Lane a = own->arguments.items[j], b = other->arguments.items[j];
            Term covers_set = term_or(t, undef_is_read(run, a), lane_is_unspecified(t, a));
            refines = term_and(t, refines,
                               term_and(t, lane_refines(run->w, a, b),
                                        term_implies(t, undef_is_read(run, b), covers_set)));
        }
        if (refines == TERM_TRUE)
            return other->arguments;
        if (refines != TERM_FALSE && tried++ < MAX_SIMILAR_QUERIES)
            for (uint32_t j = 0; j < lanes.count; j++)
                lanes.items[j] = lane_ite(t, refines, other->arguments.items[j], lanes.items[j]);
    }
    return lanes;
}

static IdList function_inputs(SymbolicRun *run, const Call *call)
{
    const SymbolicEvent *event = &call->event;
    Lanes arguments = run->side == SOURCE ? arguments_like_target(run, event) : event->arguments;
    IdList inputs = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        Lane lane = arguments.items[i];
        Term parts[] = {lane.bits, lane.poison, lane.undef, lane.object};
        for (uint32_t j = 0; j < COUNT_OF(parts); j++)
            if (parts[j])
                ARENA_PUSH(run->arena, &inputs, parts[j]);
        if (lane.object && call->denied != MEMORY_ALL &&
            region_holds(run->t, &region_visible, event->arguments.items[i].object) != TERM_TRUE)
            world_give_up(run->w, "line %u passes a local that the other side lacks", run->line);
    }
    if (call->denied != MEMORY_ALL)
        ARENA_PUSH(run->arena, &inputs, memory_version(run));
    return inputs;
}

/* The function may be undefined on those inputs, and so may each attribute of the call be wrong. */
static void check_function_call(SymbolicRun *run, const Call *call, IdList inputs)
{
    const SymbolicEvent *event = &call->event;
    IdList ways = {0};
    if (!(call->lists[1]->function.bits & ATTR_SPECULATABLE))
        ARENA_PUSH(run->arena, &ways, 0);
    Call bare = *call;
    bare.lists[0] = &no_attrs;
    bare.denied = call->lists[1]->function.memory_denied;
    bare.bits = function_bits_implied(call->lists[1]->function.bits, bare.denied);
    bare.event = (SymbolicEvent){0};
    describe_attributes(run, &bare, 0);
    for (uint32_t i = 0; i < event->asserted.count; i++)
        for (uint32_t bits = event->asserted.items[i] & ~bare.event.asserted.items[i]; bits;
             bits &= bits - 1)
            ARENA_PUSH(run->arena, &ways, (i + 1) * 32 + (uint32_t)__builtin_ctz(bits));
    for (uint32_t i = 0; i < event->listed.count; i++)
        ARENA_PUSH(run->arena, &ways, event->listed.items[i]);
    for (uint32_t i = 0; i < ways.count; i++) {
        uint64_t name = unknown_name(UNKNOWN_MISBEHAVES, hash_mix(event->signature, ways.items[i]));
        run_undefined_if(run, term_apply(run->t, name, 1, inputs.items, inputs.count),
                         "may make a call that the source does not");
    }
}

static Lanes call_as_function(SymbolicRun *run, Call *call)
{
    Terms *t = run->t;
    const Func *f = call->frame->f;
    SymbolicEvent *event = &call->event;
    IdList inputs = function_inputs(run, call);
    uint64_t name = event->signature;
    Lanes result = run_unknown(run, f->module, value_type(f, call->value), name, inputs.items,
                               inputs.count, run->w->stored_object_bits);
    check_function_call(run, call, inputs);
    Term returns =
        call->bits & ATTR_SPECULATABLE
            ? TERM_TRUE
            : term_apply(t, unknown_name(UNKNOWN_RETURNS, name), 1, inputs.items, inputs.count);
    event->state = run->state;
    event->scope = run->scope;
    event->result = result;
    event->returns = returns;
    run_note_call(run, event->arguments, false);
    event->throws = run_may_throw(
        run, &(CallEnd){call->frame, call->value, name, inputs.items, inputs.count, returns});
    ARENA_PUSH(run->arena, &run->queries, *event);
    if (!(call->bits & ATTR_WILLRETURN)) {
        /* Running for ever is an event, and the last. */
        State state = run->state;
        run->state.path = path_if(&run->simulation->paths, state.path,
                                  term_not(t, term_or(t, returns, event->throws)));
        run_record(run, (SymbolicEvent){.returns = TERM_FALSE});
        run->state = state;
    }
    stop_unless(run, call, returns, event->throws);
    return result;
}

static Lanes with_call_flags(SymbolicRun *run, const Call *call, Lanes result)
{
    const Func *f = call->frame->f;
    Flags flags = inst_at(f, call->value)->flags & (FLAG_NNAN | FLAG_NINF);
    Attrs excluded = {.nofpclass = (uint16_t)((flags & FLAG_NNAN ? CLASS_SNAN | CLASS_QNAN : 0) |
                                              (flags & FLAG_NINF ? CLASS_NEGATIVE_INFINITY |
                                                                       CLASS_POSITIVE_INFINITY
                                                                 : 0))};
    if (!flags || !run->state.path)
        return result;
    Term poison = TERM_FALSE;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Pieces pieces =
            pieces_of(run->arena, f->module, value_type(f, operand(f, call->value, i + 1)));
        const Lane *lanes = call->arguments[i].items;
        for (uint32_t j = 0; j < pieces.count; lanes += pieces.items[j++].lanes)
            if (type_is_float(pieces.items[j].type))
                poison = term_or(run->t, term_or(run->t, poison, lanes->poison),
                                 lane_violates(run, *lanes, &excluded));
    }
    result = run_apply_attrs(run, result, &excluded);
    for (uint32_t i = 0; i < result.count; i++)
        result.items[i].poison = term_or(run->t, result.items[i].poison, poison);
    return result;
}

/* What is written to a stream is an event like a call, whichever function wrote it. */
static Lanes call_modelled(SymbolicRun *run, Call *call)
{
    const Func *f = call->frame->f;
    Lanes written, result = lanes_new(run->arena, 1);
    result.items[0] = run_modelled_call(run, call->frame, call->value, call->arguments, &written);
    result.count = value_type(f, call->value) != TYPE_VOID;
    if (written.count && run->state.path) {
        const AttrList *none = attrs_get(f->module, NO_ATTRS);
        Call write = {call->frame,
                      call->value,
                      {none, none},
                      &written,
                      1,
                      call->bits | ATTR_NOFREE,
                      .event = {.signature = LIB_fwrite, written, .f = f, .value = call->value}};
        call_as_event(run, &write);
    }
    return result;
}

static Lanes check_sameness(SymbolicRun *run, Lane a, Lane b)
{
    Terms *t = run->t;
    Term same = term_and(t, term_eq(t, a.bits, b.bits), term_eq(t, a.undef, b.undef));
    if (a.object)
        same = term_and(t, same, term_eq(t, a.object, b.object));
    same = term_and(t, term_eq(t, a.poison, b.poison), term_or(t, a.poison, same));
    run_undefined_if(run, term_not(t, same), "may break what a cutpoint says of a value");
    return (Lanes){0};
}

static Lanes call_unseen(SymbolicRun *run, Call *call)
{
    if (run->w->sameness_check && run->side == TARGET &&
        call_callee(call->frame->f, call->value) == run->w->sameness_check)
        return check_sameness(run, scalar_argument(call, 0), scalar_argument(call, 1));
    if (call->frame->elided[call->value])
        return run_elided_call(run, call->frame, call->value, call->arguments);
    if (call->frame->models[call->value])
        return call_modelled(run, call);
    Op op = OP_DELETED;
    Builtin builtin = call_builtin(call->frame->f, call->value, &op);
    if (builtin) {
        Lanes result = lanes_new(run->arena, builtin != BUILTIN_FREE);
        result.items[0] = call_library(run, call, builtin, op);
        return result;
    }
    if (call->bits & ATTR_RETURNS_TWICE)
        world_give_up(run->w, "line %u calls a function that returns twice", run->line);
    describe_call(run, call);
    call->event.signature = hash_mix(call->event.signature, call->denied);
    run_forget_initialized(run, call->frame, call->value, call->arguments);
    if (!(~call->denied & MEMORY_WRITES))
        return call_as_function(run, call);
    Lanes result = call_as_event(run, call);
    run_describe_block(run, call->frame->f, call->value, call->arguments, result);
    return result;
}

static bool asserts_anything(const Call *call)
{
    const AttrList *declared = call->lists[1];
    bool asserts =
        call->event.listed.count || declared->function.unmodelled || declared->result.unmodelled;
    for (uint32_t i = 0; i < call->event.asserted.count; i++)
        asserts |= call->event.asserted.items[i] != 0;
    for (uint32_t i = 0; i < call->argument_count; i++)
        asserts |= attrs_parameter(declared, i)->listed_count ||
                   attrs_parameter(call->lists[0], i)->bits & ~attrs_parameter(declared, i)->bits &
                       attr_bits_of(ATTR_CLASS_ABI);
    return asserts ||
           call->lists[0]->result.bits & ~declared->result.bits & attr_bits_of(ATTR_CLASS_ABI);
}

/* Running a callee's body checks none of what its attributes say about its behaviour. They hold in
 * the target if the source makes the same call, with the same attributes and memory. */
static Lanes call_seen_through(SymbolicRun *run, Call *call)
{
    describe_call(run, call);
    if (run->state.path && !run->peeking && (run->side == SOURCE || asserts_anything(call))) {
        SymbolicEvent entry = call->event;
        Region sees = region_handed(run, call, 0);
        region_add_all(&sees, &region_visible);
        if (call->denied != MEMORY_ALL)
            entry.sees = arena_copy(run->arena, &sees, sizeof sees);
        entry.state = run->state;
        entry.line = run->line;
        entry.scope = run->scope;
        ARENA_PUSH(run->arena, &run->entries, entry);
    }
    return run_frame(run, call->frame->callees[call->value], call->arguments);
}

static bool conventions_differ(const Call *call)
{
    const char *own = call->lists[0]->convention, *declared = call->lists[1]->convention;
    return direct_callee(call->frame->f, call->value) &&
           strcmp(own ? own : "ccc", declared ? declared : "ccc") != 0;
}

Lanes run_call(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Call call = {frame,
                 v,
                 {attrs_get(f->module, inst_at(f, v)->attrs), frame->contracts[v]},
                 .argument_count = operand_count(f, v) - 1};
    call.bits = call.lists[0]->function.bits | call.lists[1]->function.bits;
    call.denied = call.lists[0]->function.memory_denied | call.lists[1]->function.memory_denied;
    call.bits = function_bits_implied(call.bits, call.denied);
    run_undefined_if(run, term_truth(conventions_differ(&call)),
                     "may call by the wrong convention");
    call.arguments = ARENA_ARRAY(run->arena, Lanes, call.argument_count + 1);
    /* A frame applies its own attributes. */
    uint32_t list_count = frame->callees[v] ? 1 : 2;
    for (uint32_t i = 0; i < call.argument_count; i++) {
        call.arguments[i] = run_value(run, frame, operand(f, v, i + 1));
        for (uint32_t j = 0; j < list_count; j++)
            call.arguments[i] =
                run_apply_attrs(run, call.arguments[i], attrs_parameter(call.lists[j], i));
    }
    Lanes result = (frame->callees[v] ? call_seen_through : call_unseen)(run, &call);
    result = with_call_flags(run, &call, result);
    for (uint32_t j = list_count; j-- > 0;)
        result = run_apply_attrs(run, result, &call.lists[j]->result);
    if (frame->callees[v])
        run_undefined_if(run, term_truth(call.bits & ATTR_NORETURN), "may return from `noreturn`");
    return result;
}
