/* Events: what must be the same for one of the target to match one of the source. */
#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/call.h"
#include "smt/semantics/values.h"

enum { MAX_COPIED_ARGUMENT = 1024 };

/* What the target's call may assert only if the source's does. */
#define ASSERTED_FUNCTION_BITS \
    (FUNCTION_BEHAVIOUR_BITS & ~(AttrBits)(ATTR_NORETURN | ATTR_NOUNWIND))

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

Term returns_from_event(SymbolicRun *run)
{
    return term_apply(run->t, unknown_name(UNKNOWN_RETURNS, 0), 1, &run->state.epoch, 1);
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
        lanes_append(run->arena, &arguments, run_value(run, frame, operand(f, v, i)));
        signature = hash_type(run, signature, f->module, value_type(f, operand(f, v, i)));
    }
    /* What memory holds there is part of what a volatile load shows. */
    if (op == OP_LOAD && !run->w->is_flat)
        lanes_append(run->arena, &arguments, run_load(run, frame, v, arguments.items[0], result));
    SymbolicEvent event = {.signature = hash_type(run, signature, f->module, result),
                           {arguments.items, arguments.count},
                           .sees = sees,
                           .f = f,
                           .value = v,
                           .returns = TERM_TRUE};
    event.result =
        run_unknown(run, f->module, result, 0, &run->state.epoch, 1, VISIBLE_OBJECT_BITS);
    /* The program may end at a volatile store. */
    Term goes_on =
        op_has(op, TRAIT_WRITES) && inst_is_volatile(f, v) ? returns_from_event(run) : TERM_TRUE;
    run_record(run, event);
    run->state.path = path_if(&run->simulation->paths, run->state.path, goes_on);
    return event.result;
}

/* Calls */

AttrBits parameter_bits(const Call *call, uint32_t index)
{
    AttrBits bits =
        attrs_parameter(call->lists[0], index)->bits | attrs_parameter(call->lists[1], index)->bits;
    Type type = value_type(call->frame->f, operand(call->frame->f, call->value, index + 1));
    return type_is_pointer(type) ? pointer_bits_implied(bits, call->bits, call->denied) : bits;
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

bool may_be_handed(const SymbolicRun *run, const Call *call, Term object)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Lanes argument = call->arguments[i];
        if (argument.count && argument.items[0].object &&
            term_eq(run->t, argument.items[0].object, object) != TERM_FALSE)
            return true;
    }
    return false;
}

/* Some instruction that is no mere access of the local, or marker, may come before `call`. */
static bool may_escape_before(SymbolicRun *run, const Local *local, Value call)
{
    const Func *f = local->frame->f;
    IdMap escapes = {run->arena}, reached = {run->arena};
    IdList waiting = {0};
    ARENA_PUSH(run->arena, &waiting, local->value);
    while (waiting.count) {
        Value pointer = VEC_POP(&waiting);
        EACH_USE (use, f, pointer) {
            Value user = use_user(f, use);
            if (value_op(f, user) == OP_GEP && operand(f, user, 0) != user)
                ARENA_PUSH(run->arena, &waiting, user);
            else if (operand_role(f, user, use_index(f, use)) &
                     ~(OperandRole)(ROLE_ACCESSED | ROLE_LIFETIME))
                idmap_put(&escapes, user, user);
        }
    }
    ARENA_PUSH(run->arena, &waiting, call);
    while (waiting.count) {
        Value last = VEC_POP(&waiting);
        for (Value v = last; v; v = inst_at(f, v)->prev)
            if (idmap_get(&escapes, v))
                return true;
        for (uint32_t i = 0; i < pred_count(f, value_block(f, last)); i++) {
            Block b = block_pred(f, value_block(f, last), i);
            if (!idmap_get(&reached, b))
                ARENA_PUSH(run->arena, &waiting, block_terminator(f, b));
            idmap_put(&reached, b, b);
        }
    }
    return false;
}

static bool lends_variadic_arguments(const Func *f)
{
    if (!type_info(f->module, func_symbol(f)->type)->variadic)
        return false;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (value_op(f, v) == OP_VA_START &&
                value_op(f, gep_root(f, operand(f, v, 0))) != OP_ALLOCA)
                return true;
    return false;
}

/* The call of `frame` under which this one is made, or NO_VALUE if that frame is not running. */
static Value call_in(const Call *call, const Frame *frame)
{
    Value v = call->value;
    const Frame *inner = call->frame;
    for (; inner && inner != frame; inner = inner->parent)
        v = inner->call;
    return inner ? v : NO_VALUE;
}

static bool has_tail(const Frame *frame, Value call)
{
    return inst_at(frame->f, call)->flags & FLAG_TAIL;
}

/* `tail` keeps a callee from the locals of the frame that says so, and from no others. */
static bool may_reach_local(SymbolicRun *run, const Call *call, bool under_tail)
{
    for (const Frame *frame = call->frame; frame; frame = frame->parent)
        if (has_tail(frame, call_in(call, frame)) == under_tail &&
            lends_variadic_arguments(frame->f))
            return true;
    bool is_seen_through = call->frame->callees[call->value] != NULL;
    for (uint32_t i = 0; i < run->program->locals.count; i++) {
        const Local *local = run->program->locals.items[i];
        Value v = call_in(call, local->frame);
        if (!v || has_tail(local->frame, v) != under_tail)
            continue;
        if (local->is_contained
                ? (local->is_lent || is_seen_through) && may_be_handed(run, call, local->object)
                : local->frame != call->frame || call->frame->site ||
                      may_escape_before(run, local, call->value))
            return true;
    }
    return false;
}

/* The source's `tail` vouches for the target's only if it holds of every local. */
static bool asserts_tail(SymbolicRun *run, const Call *call, Flags flags)
{
    if (run->side == SOURCE)
        return flags & FLAG_TAIL && !may_reach_local(run, call, false);
    return may_reach_local(run, call, true);
}

/* An attribute that the target may drop goes in the event's list, and any other in its signature.
 */
static void describe_listed(SymbolicRun *run, SymbolicEvent *event, const Attrs *attrs,
                            uint32_t position)
{
    for (uint32_t i = 0; i < attrs->listed_count; i++) {
        const Attribute *listed = &attrs->listed[i];
        uint64_t hash = hash_string(hash_string(position, listed->name), listed->value);
        if (attribute_classes(listed) & ATTR_CLASSES_FIXED)
            event->signature += hash;
        else if (attribute_classes(listed) & ATTR_CLASSES_ASSERTED)
            ARENA_PUSH(run->arena, &event->listed, (uint32_t)(hash >> 32));
    }
}

/* How one argument, or the result, is passed. */
static uint64_t hash_passing(const Module *m, const Attrs *at_call, const Attrs *declared)
{
    const Attrs *attrs = at_call->pointee ? at_call : declared;
    uint64_t hash = hash_pair((at_call->bits | declared->bits) & attr_bits_of(ATTR_CLASS_ABI),
                              at_call->stack_align ? at_call->stack_align : declared->stack_align);
    if (attrs->pointee && type_is_sized(m, attrs->pointee))
        hash = hash_mix(hash, type_size(m, attrs->pointee));
    return hash_mix(hash, attrs->bits & ATTR_BYVAL ? attrs->align : 0);
}

void describe_attributes(SymbolicRun *run, Call *call, Flags flags)
{
    const Func *f = call->frame->f;
    const AttrList *own = call->lists[0], *declared = call->lists[1];
    SymbolicEvent *event = &call->event;
    ARENA_PUSH(run->arena, &event->asserted, call->bits & ASSERTED_FUNCTION_BITS);
    ARENA_PUSH(run->arena, &event->asserted, call->denied);
    ARENA_PUSH(run->arena, &event->asserted, flags & FLAG_TAIL);
    ARENA_PUSH(run->arena, &event->asserted, flags & FLAG_FAST & ~(Flags)FLAG_POISONING);
    ARENA_PUSH(run->arena, &event->asserted,
               (own->result.bits | declared->result.bits) & ATTR_NOALIAS);
    event->signature =
        hash_mix(event->signature, hash_passing(f->module, &own->result, &declared->result));
    describe_listed(run, event, &own->function, 0);
    describe_listed(run, event, &own->result, 1);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        event->signature =
            hash_mix(event->signature, hash_passing(f->module, attrs_parameter(own, i),
                                                    attrs_parameter(declared, i)));
        describe_listed(run, event, attrs_parameter(own, i), i + 2);
        ARENA_PUSH(run->arena, &event->asserted,
                   parameter_bits(call, i) & PARAMETER_BEHAVIOUR_BITS);
    }
}

void describe_call(SymbolicRun *run, Call *call)
{
    const Func *f = call->frame->f;
    SymbolicEvent *event = &call->event;
    LaneList lanes = {0};
    Lane callee = run_value(run, call->frame, operand(f, call->value, 0)).items[0];
    run_require_defined(run, callee, TERM_TRUE, "may call poison or undef");
    run_undefined_if(run, term_is(run->t, callee.bits, 0), "may call null");
    /* Its address names a function, whatever the pointer's origin. */
    ARENA_PUSH(run->arena, &lanes, lane_defined(run->t, callee.bits, NO_TERM));

    uint64_t hash = hash_mix(signature_of(run, f, call->value, 1),
                             type_info(f->module, inst_at(f, call->value)->aux)->variadic);
    /* An internal function may change its convention, together with all its calls. */
    const Symbol *named = direct_callee(f, call->value);
    if (!named || !symbol_is_local(named))
        hash = hash_string(hash, call->lists[0]->convention);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Lanes argument =
            parameter_bits(call, i) & ATTR_BYVAL ? copied_bytes(run, call, i) : call->arguments[i];
        lanes_append(run->arena, &lanes, argument);
        hash = hash_mix(hash, argument.count);
    }
    *event = (SymbolicEvent){.signature = hash,
                             {lanes.items, lanes.count},
                             .f = f,
                             .value = call->value,
                             .returns = TERM_TRUE};
    Flags flags = inst_at(f, call->value)->flags;
    describe_attributes(
        run, call, (flags & ~(Flags)FLAG_TAIL) | (asserts_tail(run, call, flags) ? FLAG_TAIL : 0));
}
