/* Masked accesses, lane by lane and without branches: a lane that is off uses a slot of the frame.
 */
#include "optimizer/ir/masked.h"
#include "optimizer/backend/legalize/lowering.h"

Value legal_lower_masked(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value next = operand(f, v, MASKED_ADDRESS), data = operand(f, v, MASKED_DATA);
    Type t = masked_lane_type(f, v);
    Value spare = legal_stack_slot(z, t),
          *lanes = new_values(z, type_lanes(z->m, type_of(z, data)));
    for (uint32_t i = 0; i < type_lanes(z->m, type_of(z, data)); i++) {
        Value on = legal_lane(z, operand(f, v, MASKED_MASK), i), given = legal_lane(z, data, i);
        Value address =
            choose(z, on, masked_is_scattered(op) ? legal_lane(z, next, i) : next, spare);
        if (masked_stores(op))
            legal_store(z, address, given, 1, 0);
        else
            lanes[i] = choose(z, on, legal_load(z, t, address, 1, 0), given);
        if (masked_is_scattered(op))
            continue;
        Value step = const_bits(f, TYPE_I64, type_store_size(z->m, t));
        next = build_gep(&z->at, 0, TYPE_I8, next,
                         masked_is_packed(op) ? choose(z, on, step, number(z, step, 0)) : step);
    }
    return masked_stores(op) ? NO_VALUE : legal_from_lanes(z, type_of(z, v), lanes);
}

Value legal_lower_permutation(Legalizer *z, Value v)
{
    Value *lanes = new_values(z, type_lanes(z->m, type_of(z, v)));
    for (uint32_t i = 0; i < type_lanes(z->m, type_of(z, v)); i++) {
        LaneSource from = permuted_lane(z->f, v, i);
        lanes[i] = legal_lane(z, from.vector, from.lane);
    }
    return legal_from_lanes(z, type_of(z, v), lanes);
}
