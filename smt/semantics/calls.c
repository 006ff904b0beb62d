/* Calls, other events, and attributes. A call is seen through if the program has a frame for it.
 * Otherwise one that may write memory is an event, and one that may not is an unknown function of
 * its arguments and of the memory that it can read. */
#include "smt/semantics/calls.h"

#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/attributes.h"
#include "smt/semantics/choices.h"
#include "smt/semantics/control.h"
#include "smt/semantics/values.h"

#include <string.h>

enum { MAX_COPIED_ARGUMENT = 1024, SITE_BITS = 7, BLOCK_BITS = 12, HEAP_ALIGN = 16 };

/* What a call says of itself that is not checked here. */
#define UNCHECKED_PARAMETER_BITS \
    (ATTR_NOALIAS | ATTR_NOCAPTURE | ATTR_READNONE | ATTR_READONLY | ATTR_WRITEONLY | \
     ATTR_RETURNED | ATTR_WRITABLE | ATTR_NOFREE | ATTR_DEAD_ON_UNWIND)
#define UNCHECKED_FUNCTION_BITS (ATTR_NOUNWIND | ATTR_NORECURSE | ATTR_NOSYNC | ATTR_NOFREE)
#define PASSING_BITS attr_bits_of(ATTR_CLASS_ABI)

/* Events */

static void add_lanes(SymbolicRun *run, LaneList *list, Lanes lanes)
{
    for (uint32_t i = 0; i < lanes.count; i++)
        ARENA_PUSH(run->arena, list, lanes.items[i]);
}

static uint64_t hash_type(SymbolicRun *run, uint64_t hash, const Module *m, Type type)
{
    Pieces pieces = pieces_of(run->arena, m, type);
    for (uint32_t i = 0; i < pieces.count; i++)
        hash = hash_mix(hash, (uint64_t)pieces.items[i].type << 32 | pieces.items[i].lanes);
    return hash_mix(hash, (uint64_t)pieces.count << 8 | type_kind(m, type));
}

static uint64_t signature_of(SymbolicRun *run, const Func *f, Value v, uint32_t first_operand)
{
    uint64_t hash = hash_type(run, 1, f->module, value_type(f, v));
    for (uint32_t i = first_operand; i < operand_count(f, v); i++)
        hash = hash_type(run, hash, f->module, value_type(f, operand(f, v, i)));
    return hash;
}

void run_record(SymbolicRun *run, SymbolicEvent event)
{
    event.state = run->state;
    event.line = run->line;
    event.scope = run->scope;
    if (run->peeking)
        run->state.path = NULL;
    else if (run->state.path)
        ARENA_PUSH(run->arena, &run->events, event);
    run->state.epoch = term_add(run->t, run->state.epoch, term_const(run->t, EPOCH_BITS, 1));
}

Lanes run_event(SymbolicRun *run, Frame *frame, Value v, Type result, const Region *sees)
{
    const Func *f = frame->f;
    Op op = value_op(f, v);
    /* A guard that fails is a deoptimize. */
    uint32_t first = op == OP_GUARD;
    bool is_exit = op == OP_GUARD || op == OP_DEOPTIMIZE;
    LaneList arguments = {0};
    uint64_t signature = is_exit ? hash_mix(OP_GUARD, (uint64_t)inst_at(f, v)->aux << 8) : op;
    for (uint32_t i = first; i < operand_count(f, v); i++) {
        add_lanes(run, &arguments, run_value(run, frame, operand(f, v, i)));
        signature = hash_type(run, signature, f->module, value_type(f, operand(f, v, i)));
    }
    SymbolicEvent event = {.signature = hash_type(run, signature, f->module, result),
                           {arguments.items, arguments.count},
                           .sees = sees,
                           .f = f,
                           .value = v,
                           .returns = TERM_TRUE};
    event.result =
        run_unknown(run, f->module, result, 0, &run->state.epoch, 1, VISIBLE_OBJECT_BITS);
    run_record(run, event);
    return event.result;
}

/* Calls */

typedef struct Call {
    Frame *frame;
    Value value;
    const AttrList *lists[2]; /* of the call and of the callee */
    Lanes *arguments;
    uint32_t argument_count;
    AttrBits bits;
    uint8_t denied;
    SymbolicEvent event;
} Call;

static AttrBits parameter_bits(const Call *call, uint32_t index)
{
    return attrs_parameter(call->lists[0], index)->bits |
           attrs_parameter(call->lists[1], index)->bits;
}

/* What the callee gets in place of a byval pointer. */
static Lanes copied_bytes(SymbolicRun *run, const Call *call, uint32_t index)
{
    Type type = attrs_parameter(call->lists[0], index)->pointee;
    uint64_t size = type_size(call->frame->f->module,
                              type ? type : attrs_parameter(call->lists[1], index)->pointee);
    if (size > MAX_COPIED_ARGUMENT)
        world_give_up(run->w, "line %u passes too much by value", run->line);
    size = MIN(size, MAX_COPIED_ARGUMENT);
    Lane pointer = call->arguments[index].items[0];
    run_check_access(run, pointer, term_const(run->t, 64, size), 1, false);
    return memory_read(&run->simulation->memories, run->state.memory, pointer, (uint32_t)size, 1);
}

static uint64_t hash_string(uint64_t hash, const char *text)
{
    return hash_mix(hash, text ? hash_bytes(text, strlen(text)) : 0);
}

static bool may_be_handed(const SymbolicRun *run, const Call *call, Term object)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Lanes argument = call->arguments[i];
        if (argument.count && argument.items[0].object &&
            term_eq(run->t, argument.items[0].object, object) != TERM_FALSE)
            return true;
    }
    return false;
}

static bool may_reach_local(const SymbolicRun *run, const Call *call)
{
    for (uint32_t i = 0; i < run->program->locals.count; i++) {
        const Local *local = run->program->locals.items[i];
        if (!local->is_contained || (local->is_lent && may_be_handed(run, call, local->object)))
            return true;
    }
    return false;
}

static void describe_call(SymbolicRun *run, Call *call)
{
    const Func *f = call->frame->f;
    const Inst *inst = inst_at(f, call->value);
    SymbolicEvent *event = &call->event;
    LaneList lanes = {0};
    Lane callee = run_value(run, call->frame, operand(f, call->value, 0)).items[0];
    Term is_invalid =
        term_or(run->t, lane_is_unspecified(run->t, callee), term_is(run->t, callee.bits, 0));
    run_undefined_if(run, is_invalid, "may call null or poison");
    /* Its address names a function, whatever the pointer's origin. */
    ARENA_PUSH(run->arena, &lanes, lane_defined(run->t, callee.bits, NO_TERM));

    uint64_t hash = hash_mix(signature_of(run, f, call->value, 1), call->denied);
    hash = hash_mix(hash, type_info(f->module, inst->aux)->variadic);
    hash = hash_string(hash_string(hash, call->lists[0]->convention), call->lists[1]->convention);
    hash = hash_string(hash, call->lists[0]->function.unmodelled);
    ARENA_PUSH(run->arena, &event->asserted, call->bits & UNCHECKED_FUNCTION_BITS);
    ARENA_PUSH(run->arena, &event->asserted,
               may_reach_local(run, call) ? inst->flags & FLAG_TAIL : 0);
    ARENA_PUSH(run->arena, &event->asserted, inst->flags & FLAG_FAST & ~(Flags)FLAG_POISONING);
    ARENA_PUSH(run->arena, &event->asserted, call->lists[0]->result.bits & ATTR_NOALIAS);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        AttrBits bits = parameter_bits(call, i);
        Lanes argument = bits & ATTR_BYVAL ? copied_bytes(run, call, i) : call->arguments[i];
        add_lanes(run, &lanes, argument);
        hash = hash_mix(hash, (uint64_t)argument.count << 32 | (bits & PASSING_BITS));
        hash = hash_string(hash, attrs_parameter(call->lists[0], i)->unmodelled);
        ARENA_PUSH(run->arena, &event->asserted, bits & UNCHECKED_PARAMETER_BITS);
    }
    event->signature = hash;
    event->arguments = (Lanes){lanes.items, lanes.count};
    event->f = f;
    event->value = call->value;
    event->returns = TERM_TRUE;
}

static const Region *region_reached(SymbolicRun *run, const Call *call, uint8_t argument_bit,
                                    uint8_t other_bits)
{
    Region handed = {0}, reachable = region_visible;
    const Lanes *lanes = &call->event.arguments;
    for (uint32_t i = 0; ~call->denied & argument_bit && i < lanes->count; i++)
        if (lanes->items[i].object)
            region_add(run->t, &handed, lanes->items[i].object);
    region_add_all(&reachable, &region_lent);
    Region reached = region_common(&handed, &reachable);
    if (~call->denied & other_bits || !region_covers(&reachable, &handed)) {
        reached = region_common(&handed, &region_lent);
        if (!reached.count)
            return &region_visible;
        region_add_all(&reached, &region_visible);
    }
    return arena_copy(run->arena, &reached, sizeof reached);
}

static void stop_unless(SymbolicRun *run, const Call *call, Term returns)
{
    if (call->bits & ATTR_WILLRETURN)
        run_undefined_if(run, term_not(run->t, returns), "may not return from `willreturn`");
    else
        run->state.path = path_if(&run->simulation->paths, run->state.path, returns);
    run_undefined_if(run, term_truth(call->bits & ATTR_NORETURN), "may return from `noreturn`");
    if (call->bits & ATTR_NORETURN)
        run->state.path = NULL;
}

static Lanes call_as_event(SymbolicRun *run, Call *call)
{
    const Func *f = call->frame->f;
    SymbolicEvent *event = &call->event;
    Term epoch = run->state.epoch;
    uint8_t other = MEMORY_WRITE_OTHER | MEMORY_WRITE_ERRNO;
    const Region *written = region_reached(run, call, MEMORY_WRITE_ARGUMENT, other);
    event->sees =
        region_reached(run, call, MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT, other | other >> 1);
    event->result =
        run_unknown(run, f->module, value_type(f, call->value), 0, &epoch, 1, VISIBLE_OBJECT_BITS);
    event->returns = term_apply(run->t, unknown_name(UNKNOWN_RETURNS, 0), 1, &epoch, 1);
    event->signature = hash_mix(event->signature, call->bits & ATTR_NOFREE);
    run_record(run, *event);
    if (written->count)
        run_write(run, (Memory){MEMORY_CALL, .region = written, .epoch = run->state.epoch,
                                .frees = !(call->bits & ATTR_NOFREE)});
    stop_unless(run, call, event->returns);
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

static Lanes call_as_function(SymbolicRun *run, Call *call)
{
    Terms *t = run->t;
    const Func *f = call->frame->f;
    SymbolicEvent *event = &call->event;
    IdList inputs = {0};
    for (uint32_t i = 0; i < event->arguments.count; i++) {
        Lane lane = event->arguments.items[i];
        Term parts[] = {lane.bits, lane.poison, lane.undef, lane.object};
        for (uint32_t j = 0; j < COUNT_OF(parts); j++)
            if (parts[j])
                ARENA_PUSH(run->arena, &inputs, parts[j]);
        if (lane.object && call->denied != MEMORY_ALL &&
            region_holds(t, &region_visible, lane.object) != TERM_TRUE)
            world_give_up(run->w, "line %u passes a local that the other side lacks", run->line);
    }
    if (call->denied != MEMORY_ALL)
        ARENA_PUSH(run->arena, &inputs, memory_version(run));
    uint64_t name = event->signature;
    Lanes result = run_unknown(run, f->module, value_type(f, call->value), name, inputs.items,
                               inputs.count, run->w->stored_object_bits);

    if (!(call->bits & ATTR_SPECULATABLE)) {
        /* Breaking a promise is one more way to misbehave, so the promises are part of the name. */
        uint64_t promised = hash_mix(
            name, hash_bytes(event->asserted.items, event->asserted.count * sizeof(uint32_t)));
        run_undefined_if(run,
                         term_apply(t, unknown_name(UNKNOWN_MISBEHAVES, promised), 1, inputs.items,
                                    inputs.count),
                         "may make a call that the source does not");
    }
    Term returns =
        call->bits & ATTR_SPECULATABLE
            ? TERM_TRUE
            : term_apply(t, unknown_name(UNKNOWN_RETURNS, name), 1, inputs.items, inputs.count);
    event->state = run->state;
    event->result = result;
    event->returns = returns;
    ARENA_PUSH(run->arena, &run->queries, *event);
    if (!(call->bits & ATTR_WILLRETURN)) {
        /* Running for ever is an event, and the last. */
        State state = run->state;
        run->state.path = path_if(&run->simulation->paths, state.path, term_not(t, returns));
        run_record(run, (SymbolicEvent){.returns = TERM_FALSE});
        run->state = state;
    }
    stop_unless(run, call, returns);
    return result;
}

/* The C library */

static Lane scalar_argument(const Call *call, uint32_t index)
{
    return call->arguments[index].items[0];
}

/* An event, so that both sides get the same block; but it touches no memory. A block that could
 * not be had is an empty object at address zero. */
static Lane allocate(SymbolicRun *run, Call *call, bool zeroes)
{
    World *w = run->w;
    Terms *t = run->t;
    Term size = scalar_argument(call, 0).bits, may_succeed = TERM_TRUE;
    if (zeroes) {
        may_succeed =
            term_not(t, term_binary(t, T_UMUL_OVERFLOWS, size, scalar_argument(call, 1).bits));
        size = term_mul(t, size, scalar_argument(call, 1).bits);
    }
    uint32_t site = call->frame->allocation[call->value] % (1 << SITE_BITS);
    Term high =
        term_const(t, OBJECT_BITS - BLOCK_BITS, (OBJECT_FRESH | OBJECT_HEAP) >> BLOCK_BITS | site);
    Term object = term_concat(
        t, high, term_apply(t, unknown_name(UNKNOWN_RESULT, 0), BLOCK_BITS, &run->state.epoch, 1));
    Lane block = pointer_to(w, object);
    call->event.signature = hash_mix(site, zeroes);
    call->event.asserted.count = 0;
    call->event.value = NO_VALUE;
    run_record(run, call->event);
    if (run->side == SOURCE) {
        Term is_there = term_and(t, may_succeed, term_eq(t, object_size(w, object), size));
        is_there = term_and(t, is_there, term_not(t, object_is_read_only(w, object)));
        simulation_assume(run->simulation, run->state.path,
                          term_or(t, term_is(t, block.bits, 0), is_there));
        simulation_assume(run->simulation, run->state.path,
                          pointer_is_aligned(w, block, HEAP_ALIGN));
    }
    run_set_alive(run, object, TERM_TRUE);
    Lane byte = lane_defined(t, term_const(t, 8, 0), NO_TERM);
    byte.undef = term_int(t, 8, zeroes ? 0 : -1);
    run_write(run,
              (Memory){MEMORY_FILL, .pointer = block,
                       .bytes = bytes_from_lanes(&run->simulation->memories, (Lanes){&byte, 1})});
    return block;
}

static void release(SymbolicRun *run, Call *call)
{
    Terms *t = run->t;
    Lane block = scalar_argument(call, 0);
    Term is_null = term_is(t, block.bits, 0);
    Arrival *paths = NULL;
    State skipped = run->state;
    skipped.path = path_if(&run->simulation->paths, skipped.path, is_null);
    arrivals_add(run, &paths, skipped, NULL);
    run->state.path = path_if(&run->simulation->paths, run->state.path, term_not(t, is_null));
    call->event.signature = BUILTIN_FREE;
    call->event.asserted.count = 0;
    call->event.value = NO_VALUE;
    run_record(run, call->event);
    run_set_alive(run, block.object, TERM_FALSE);
    arrivals_add(run, &paths, run->state, NULL);
    run->state = arrivals_join(run, &paths, 0).state;
}

static Lane first_set_bit(SymbolicRun *run, Lane x)
{
    Terms *t = run->t;
    Type type = type_int(term_width(t, x.bits));
    Term zeros =
        run_operation(run, (Operation){OP_CTTZ, .operand_type = type, type}, &x, 1, NULL).bits;
    Term position = term_add(t, term_zext(t, zeros, 32), term_const(t, 32, 1));
    return lane_defined(t, term_ite(t, term_is(t, x.bits, 0), term_const(t, 32, 0), position),
                        NO_TERM);
}

static Lane call_library(SymbolicRun *run, Call *call, Builtin builtin, Op op)
{
    Type type = value_type(call->frame->f, call->value);
    Lane first = scalar_argument(call, 0);
    if (builtin == BUILTIN_OPERATION) {
        Flags flags = op == OP_ABS ? FLAG_EDGE_POISON
                                   : inst_at(call->frame->f, call->value)->flags & FLAG_FAST;
        return run_operation(run, (Operation){op, .operand_type = type, type, flags},
                             (Lane[]){first, scalar_argument(call, call->argument_count - 1)},
                             call->argument_count, NULL);
    }
    if (builtin == BUILTIN_MEMCPY || builtin == BUILTIN_MEMMOVE || builtin == BUILTIN_MEMSET) {
        Lane from = scalar_argument(call, 1);
        if (builtin == BUILTIN_MEMSET)
            from = lanes_regroup(run->t, run->arena, call->arguments[1], 8, 1).items[0];
        Op bulk = builtin == BUILTIN_MEMSET   ? OP_MEMSET
                  : builtin == BUILTIN_MEMCPY ? OP_MEMCPY
                                              : OP_MEMMOVE;
        run_bulk(run, bulk, first, from, scalar_argument(call, 2));
        return first;
    }
    for (uint32_t i = 0; i < call->argument_count; i++)
        run_undefined_if(run, lane_is_unspecified(run->t, scalar_argument(call, i)),
                         "may pass poison or undef to the C library");
    if (builtin == BUILTIN_FFS)
        return first_set_bit(run, first);
    describe_call(run, call);
    if (builtin != BUILTIN_FREE)
        return allocate(run, call, builtin == BUILTIN_CALLOC);
    release(run, call);
    return first;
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
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (type_is_float(value_type(f, operand(f, call->value, i + 1))))
            poison =
                term_or(run->t, poison, lane_violates(run, scalar_argument(call, i), &excluded));
    result = run_apply_attrs(run, result, &excluded);
    for (uint32_t i = 0; i < result.count; i++)
        result.items[i].poison = term_or(run->t, result.items[i].poison, poison);
    return result;
}

static Lanes call_unseen(SymbolicRun *run, Call *call)
{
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
    return ~call->denied & MEMORY_WRITES ? call_as_event(run, call) : call_as_function(run, call);
}

Lanes run_call(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Call call = {frame,
                 v,
                 {attrs_get(f->module, inst_at(f, v)->attrs), callee_attrs(f, v)},
                 .argument_count = operand_count(f, v) - 1};
    call.bits = call.lists[0]->function.bits | call.lists[1]->function.bits;
    /* Nothing here catches, so a call that unwinds breaks the promise of each function around it.
     */
    for (const Frame *outer = frame; outer && run->side == SOURCE; outer = outer->parent)
        call.bits |= func_attrs(outer->f)->function.bits & ATTR_NOUNWIND;
    call.denied = call.lists[0]->function.memory_denied | call.lists[1]->function.memory_denied;
    call.arguments = ARENA_ARRAY(run->arena, Lanes, call.argument_count + 1);
    /* A frame applies its own attributes. */
    uint32_t list_count = frame->callees[v] ? 1 : 2;
    for (uint32_t i = 0; i < call.argument_count; i++) {
        call.arguments[i] = run_value(run, frame, operand(f, v, i + 1));
        for (uint32_t j = 0; j < list_count; j++)
            call.arguments[i] =
                run_apply_attrs(run, call.arguments[i], attrs_parameter(call.lists[j], i));
    }
    Lanes result = frame->callees[v] ? run_frame(run, frame->callees[v], call.arguments)
                                     : call_unseen(run, &call);
    result = with_call_flags(run, &call, result);
    for (uint32_t j = list_count; j-- > 0;)
        result = run_apply_attrs(run, result, &call.lists[j]->result);
    if (frame->callees[v])
        run_undefined_if(run, term_truth(call.bits & ATTR_NORETURN), "may return from `noreturn`");
    return result;
}
