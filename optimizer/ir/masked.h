/* Vector operations that move lanes: masked accesses, and the intrinsics that only permute. */
#ifndef ASSAY_IR_MASKED_H
#define ASSAY_IR_MASKED_H

#include "optimizer/ir/constant.h"

/* The operands of a masked access. The last is what a store stores, or what a load gives in the
 * lanes that are off. The alignment is that of the address, or of each in a vector of them. */
enum { MASKED_ADDRESS, MASKED_MASK, MASKED_DATA };

static inline bool masked_stores(Op op)
{
    return op_has(op, TRAIT_WRITES);
}

/* Only the lanes that are on take up room in memory. */
static inline bool masked_is_packed(Op op)
{
    return op == OP_EXPAND_LOAD || op == OP_COMPRESS_STORE;
}

static inline bool masked_is_scattered(Op op)
{
    return op == OP_GATHER || op == OP_SCATTER;
}

static inline Type masked_lane_type(const Func *f, Value v)
{
    return type_scalar(f->module, value_type(f, operand(f, v, MASKED_DATA)));
}

typedef struct LaneSource {
    Value vector;
    uint32_t lane;
} LaneSource;

/* Where a lane of the result of a SHAPE_PERMUTE comes from. */
static inline LaneSource permuted_lane(const Func *f, Value v, uint32_t lane)
{
    Value x = operand(f, v, 0);
    if (value_op(f, v) == OP_VECTOR_REVERSE)
        return (LaneSource){x, type_lanes(f->module, value_type(f, v)) - 1 - lane};
    uint32_t start = (uint32_t)const_unsigned(f, operand(f, v, operand_count(f, v) - 1));
    if (value_op(f, v) == OP_VECTOR_EXTRACT)
        return (LaneSource){x, start + lane};
    Value part = operand(f, v, 1);
    return lane - start < type_lanes(f->module, value_type(f, part))
               ? (LaneSource){part, lane - start}
               : (LaneSource){x, lane};
}

#endif
