/* Atomics and fences. Each is an event, so a proof keeps them all, in order and at least as strong.
 * Other threads may write at any time, so what one reads is unknown, but the same on both sides
 * only if their own memory holds the same there. One that acquires or releases also shows other
 * threads all visible memory and lets them change it, as an unknown call would.
 *
 * An update is told by what it makes of the old value, not by its operation. */
#include "smt/semantics/atomics.h"

#include "optimizer/ir/atomic.h"
#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/calls.h"
#include "smt/semantics/values.h"

enum {
    NO_COHERENCE = 1 << 0,
    NO_ACQUIRE = 1 << 1,
    NO_RELEASE = 1 << 2,
    NO_TOTAL_ORDER = 1 << 3,
    FAILURE_SHIFT = 4,
    ONE_THREAD = 1 << 8,
};

/* As what an event asserts: the target may take no liberty that the source does not. */
static uint32_t liberties_of(Ordering ordering)
{
    return (ordering == ORDER_UNORDERED ? NO_COHERENCE : 0U) |
           (ordering_acquires(ordering) ? 0U : NO_ACQUIRE) |
           (ordering_releases(ordering) ? 0U : NO_RELEASE) |
           (ordering == ORDER_SEQ_CST ? 0U : NO_TOTAL_ORDER);
}

static Lane compute(SymbolicRun *run, Op op, Type t, Lane x, Lane y)
{
    return run_operation(run, (Operation){op, .operand_type = t, t}, (Lane[]){x, y}, 2, NULL);
}

static Lane compare(SymbolicRun *run, Predicate predicate, Type t, Lane x, Lane y)
{
    return run_operation(run, (Operation){OP_ICMP, predicate, .operand_type = t, TYPE_I1},
                         (Lane[]){x, y}, 2, NULL);
}

static Lane choose(SymbolicRun *run, Type t, Lane condition, Lane if_true, Lane if_false)
{
    return run_operation(run, (Operation){OP_SELECT, .operand_type = t, t},
                         (Lane[]){condition, if_true, if_false}, 3, NULL);
}

static Lane number(SymbolicRun *run, Type t, int64_t value)
{
    return lane_defined(run->t, term_int(run->t, scalar_bits(t), value), NO_TERM);
}

static Lane updated(SymbolicRun *run, Update update, Type t, Lane old, Lane x)
{
    switch (update) {
    case UPDATE_XCHG: return x;
    case UPDATE_NAND:
        return compute(run, OP_XOR, t, compute(run, OP_AND, t, old, x), number(run, t, -1));
    case UPDATE_UINC_WRAP:
        return choose(run, t, compare(run, PRED_ULT, t, old, x),
                      compute(run, OP_ADD, t, old, number(run, t, 1)), number(run, t, 0));
    case UPDATE_UDEC_WRAP: {
        Lane less = compute(run, OP_SUB, t, old, number(run, t, 1));
        return choose(run, t, compare(run, PRED_ULT, t, less, x), less, x);
    }
    case UPDATE_USUB_COND:
        return choose(run, t, compare(run, PRED_ULT, t, old, x), old,
                      compute(run, OP_SUB, t, old, x));
    default: return compute(run, update_table[update].op, t, old, x);
    }
}

/* What the instruction stores, given `result`, whose success flag this fills in for a cmpxchg. */
static Lanes stored_lanes(SymbolicRun *run, Frame *frame, Value v, Lanes result)
{
    const Func *f = frame->f;
    Atomic atomic = inst_atomic(f, v);
    Type t = type_scalar(f->module, atomic_access_type(f, v));
    Lanes x = run_value(run, frame, operand(f, v, 1)), stored = lanes_new(run->arena, x.count);
    if (value_op(f, v) == OP_ATOMIC_STORE)
        return x;
    if (value_op(f, v) == OP_ATOMICRMW) {
        for (uint32_t i = 0; i < x.count; i++)
            stored.items[i] = updated(run, atomic.update, t, result.items[i], x.items[i]);
        return stored;
    }
    Lane success = compare(run, PRED_EQ, t, result.items[0], x.items[0]);
    if (atomic.weak)
        success.bits = term_and(run->t, success.bits, result.items[1].bits);
    result.items[1] = success;
    Lane wanted = run_value(run, frame, operand(f, v, 2)).items[0];
    stored.items[0] = choose(run, t, success, wanted, result.items[0]);
    return stored;
}

/* Returns the event's arguments: the address, what it would read with no other thread, what is
 * stored, and whether a cmpxchg stores. */
static Lanes run_atomic_access(SymbolicRun *run, Frame *frame, Value v, Lanes result)
{
    const Func *f = frame->f;
    Type t = atomic_access_type(f, v);
    bool writes = value_op(f, v) != OP_ATOMIC_LOAD;
    Lanes pointer = run_value(run, frame, operand(f, v, 0));
    run_check_access(run, pointer.items[0], term_const(run->t, 64, type_store_size(f->module, t)),
                     inst_align(f, v), writes);
    if (!run->state.path)
        return pointer;
    LaneList arguments = {0};
    lanes_append(run->arena, &arguments, pointer);
    if (value_op(f, v) != OP_ATOMIC_STORE)
        lanes_append(run->arena, &arguments, run_load(run, frame, v, pointer.items[0], t));
    if (writes) {
        Lanes stored = stored_lanes(run, frame, v, result);
        run_store(run, frame, v, pointer.items[0], t, stored);
        lanes_append(run->arena, &arguments, stored);
    }
    if (value_op(f, v) == OP_CMPXCHG)
        ARENA_PUSH(run->arena, &arguments, result.items[1]);
    return (Lanes){arguments.items, arguments.count};
}

Lanes run_atomic(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Op op = value_op(f, v);
    Atomic atomic = inst_atomic(f, v);
    Type t = atomic_access_type(f, v);
    uint64_t shape = (uint64_t)type_scalar(f->module, t) << 32 | type_lanes(f->module, t);
    SymbolicEvent event = {.signature = hash_mix(hash_pair(op, shape), inst_is_volatile(f, v)),
                           .sees = atomic_synchronizes(atomic) ? &region_visible : NULL,
                           .f = f,
                           .returns = TERM_TRUE};
    event.result =
        run_unknown(run, f->module, value_type(f, v), 0, &run->state.epoch, 1, VISIBLE_OBJECT_BITS);
    if (op != OP_FENCE)
        event.arguments = run_atomic_access(run, frame, v, event.result);
    ARENA_PUSH(run->arena, &event.asserted,
               liberties_of(atomic.ordering) | liberties_of(atomic.failure) << FAILURE_SHIFT |
                   (atomic.single_thread ? ONE_THREAD : 0U));
    run_record(run, event);
    if (event.sees)
        run_write(run, (Memory){MEMORY_CALL, .region = event.sees, .epoch = run->state.epoch,
                                .frees = true});
    return event.result;
}
