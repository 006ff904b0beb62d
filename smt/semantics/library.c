/* The functions of the C library that are operations, or allocate. models.h has the others. */
#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/call.h"
#include "smt/semantics/control.h"
#include "smt/semantics/models.h"
#include "smt/semantics/values.h"

enum { SITE_BITS = 7, BLOCK_BITS = 12, HEAP_ALIGN = 16 };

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
    Term high = term_const(t, OBJECT_BITS - BLOCK_BITS, new_object_kind(call) >> BLOCK_BITS | site);
    Term object = term_concat(
        t, high, term_apply(t, unknown_name(UNKNOWN_RESULT, 0), BLOCK_BITS, &run->state.epoch, 1));
    Lane block = pointer_to(w, object);
    /* malloc and calloc are one event, since optimizers make the second of the first and a memset.
     */
    call->event.signature = hash_pair(site, BUILTIN_MALLOC);
    call->event.arguments = lanes_new(run->arena, 2);
    call->event.arguments.items[0] = lane_defined(t, size, NO_TERM);
    call->event.arguments.items[1] = lane_defined(t, may_succeed, NO_TERM);
    call->event.asserted.count = call->event.listed.count = 0;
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
    run_write(run, (Memory){MEMORY_FILL, .pointer = block,
                            .bytes = bytes_from_lanes(&run->simulation->memories, TYPE_I8,
                                                      (Lanes){&byte, 1})});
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
    call->event.asserted.count = call->event.listed.count = 0;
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

Lane call_library(SymbolicRun *run, Call *call, Builtin builtin, Op op)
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
        if (inst_at(call->frame->f, call->value)->flags & FLAG_TAIL) {
            forbid_locals_in_tail_call(run, call->frame, first);
            forbid_locals_in_tail_call(run, call->frame, from);
        }
        run_bulk(run, bulk, first, from, scalar_argument(call, 2));
        return first;
    }
    for (uint32_t i = 0; i < call->argument_count; i++)
        run_require_defined(run, scalar_argument(call, i), TERM_TRUE,
                            "may pass poison or undef to the C library");
    if (builtin == BUILTIN_FFS)
        return first_set_bit(run, first);
    describe_call(run, call);
    if (builtin != BUILTIN_FREE)
        return allocate(run, call, builtin == BUILTIN_CALLOC);
    release(run, call);
    return first;
}
