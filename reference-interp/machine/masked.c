/* Masked accesses, one lane after another. */
#include "optimizer/ir/masked.h"
#include "reference-interp/machine/machine.h"

bool evaluate_masked(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    Op op = value_op(f, v);
    Value data = operand(f, v, MASKED_DATA);
    const Form *form = machine_form(interp, masked_lane_type(f, v));
    uint64_t packed_count = 0;
    for (uint32_t lane = 0; lane < type_lanes(f->module, value_type(f, data)); lane++) {
        Cell on = *lane_cells(interp, operand(f, v, MASKED_MASK), lane);
        if (on.shadow)
            return machine_undefined(interp, "a lane of the mask is %s",
                                     cell_is_poison(on) ? "poison" : "undef");
        if (!on.bits) {
            if (!masked_stores(op))
                memcpy(lane_cells(interp, v, lane), lane_cells(interp, data, lane),
                       form->cell_count * sizeof(Cell));
            continue;
        }
        Cell pointer = *lane_cells(interp, operand(f, v, MASKED_ADDRESS), lane);
        if (pointer_is_defined(pointer)) {
            if (pointer.bits % inst_align(f, v))
                return machine_undefined(interp, "a masked access is not aligned to %ju",
                                         (uintmax_t)inst_align(f, v));
            if (!masked_is_scattered(op))
                pointer.bits += form->store_size * (masked_is_packed(op) ? packed_count++ : lane);
        }
        if (!(masked_stores(op)
                  ? memory_store(interp, pointer, form, 1, lane_cells(interp, data, lane))
                  : memory_load(interp, pointer, form, 1, lane_cells(interp, v, lane))))
            return false;
    }
    return true;
}

void evaluate_permutation(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    Type t = value_type(f, v);
    for (uint32_t lane = 0; lane < type_lanes(f->module, t); lane++) {
        LaneSource from = permuted_lane(f, v, lane);
        memcpy(lane_cells(interp, v, lane), lane_cells(interp, from.vector, from.lane),
               scalar_cells(type_scalar(f->module, t)) * sizeof(Cell));
    }
}
