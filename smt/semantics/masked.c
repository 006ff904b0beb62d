/* Each lane is a scalar access, on the path where its bit of the mask is set. */
#include "smt/semantics/masked.h"

#include "optimizer/ir/masked.h"
#include "smt/semantics/access.h"
#include "smt/semantics/values.h"

/* Returns what a load gives. `base` is what must be aligned. */
static Lane access_lane(SymbolicRun *run, Frame *frame, Value v, Lane base, Term offset, Lane data)
{
    Terms *t = run->t;
    const Func *f = frame->f;
    Type type = masked_lane_type(f, v);
    bool stores = masked_stores(value_op(f, v));
    Lane pointer = base;
    pointer.bits = term_add(t, base.bits, offset);
    run_undefined_if(run, term_not(t, pointer_is_aligned(run->w, base, inst_align(f, v))),
                     "may make a misaligned access");
    run_check_access(run, pointer, term_const(t, 64, type_store_size(f->module, type)), 1, stores);
    if (!stores)
        return run_load(run, frame, v, pointer, type).items[0];
    run_store(run, frame, v, pointer, type, (Lanes){&data, 1});
    return data;
}

Lanes run_masked(SymbolicRun *run, Frame *frame, Value v)
{
    Terms *t = run->t;
    const Func *f = frame->f;
    Op op = value_op(f, v);
    Lanes pointers = run_value(run, frame, operand(f, v, MASKED_ADDRESS));
    Lanes mask = run_value(run, frame, operand(f, v, MASKED_MASK));
    Lanes data = run_value(run, frame, operand(f, v, MASKED_DATA));
    Lanes result = lanes_new(run->arena, data.count);
    Term zero = term_const(t, 64, 0), offset = zero;
    Term size = term_const(t, 64, type_store_size(f->module, masked_lane_type(f, v)));
    const Path *whole = run->state.path;
    for (uint32_t i = 0; i < data.count; i++) {
        Term on = mask.items[i].bits;
        run_require_defined(run, mask.items[i], TERM_TRUE,
                            "may use a mask that is poison or undef");
        result.items[i] = data.items[i];
        run->state.path = path_if(&run->simulation->paths, whole, on);
        if (run->state.path) {
            const Memory *before = run->state.memory;
            Lane moved = access_lane(run, frame, v, pointers.items[masked_is_scattered(op) ? i : 0],
                                     offset, data.items[i]);
            result.items[i] = lane_ite(t, on, moved, data.items[i]);
            if (masked_stores(op) && on != TERM_TRUE)
                run->state.memory = memory_add(&run->simulation->memories,
                                               (Memory){MEMORY_MERGE, .previous = run->state.memory,
                                                        .other = before, .condition = on});
        }
        run->state.path = whole;
        if (!masked_is_scattered(op))
            offset = term_add(t, offset, masked_is_packed(op) ? term_ite(t, on, size, zero) : size);
    }
    return masked_stores(op) ? (Lanes){0} : result;
}

Lanes run_permutation(SymbolicRun *run, Frame *frame, Value v)
{
    Lanes result = lanes_new(run->arena, type_lanes(frame->f->module, value_type(frame->f, v)));
    for (uint32_t i = 0; i < result.count; i++) {
        LaneSource from = permuted_lane(frame->f, v, i);
        result.items[i] = run_value(run, frame, from.vector).items[from.lane];
    }
    return result;
}
