/* Masked accesses, and the intrinsics that permute lanes. */
#include "optimizer/ir/masked.h"
#include "fuzz/generate/generator.h"

static Value some_permutation(Generator *g, Value whole)
{
    Type t = type_of(g, whole), lane = lane_type(g, t);
    uint32_t lanes = type_lanes(g->m, t), part = lanes % 2 || percent(g, 30) ? 1 : lanes / 2;
    Type smaller = type_vector(g->m, lane, part);
    Value start = const_int(g->f, TYPE_I64, part * below(g, lanes / part));
    switch (below(g, g->options->dialect && g->options->dialect < 19 ? 2 : 3)) {
    case 0: return build(&g->at, OP_VECTOR_EXTRACT, smaller, (Value[]){whole, start}, 2);
    case 1:
        return build(&g->at, OP_VECTOR_INSERT, t,
                     (Value[]){whole, defined_expression(g, smaller, 0), start}, 3);
    default: return build_unary(&g->at, OP_VECTOR_REVERSE, 0, whole);
    }
}

void write_masked_access(Generator *g)
{
    Op op = ONE_OF(g, Op, OP_MASKED_LOAD, OP_MASKED_LOAD, OP_MASKED_STORE, OP_MASKED_STORE,
                   OP_GATHER, OP_SCATTER, OP_EXPAND_LOAD, OP_COMPRESS_STORE);
    Type lane = ONE_OF(g, Type, 8, 16, 32, 64);
    uint32_t lanes = between(g, 2, 4), size = lanes * lane / 8;
    Type t = type_vector(g->m, lane, lanes);
    Region place;
    /* Older versions name these otherwise, and with typed pointers. */
    if ((g->options->dialect && g->options->dialect < 16) ||
        !some_region(g, size, masked_stores(op), &place))
        return;
    place = part_of(g, place, size, 0);
    Value operands[3] = {place.base};
    operands[MASKED_MASK] = defined_expression(g, type_with_scalar(g->m, t, TYPE_I1), 1);
    operands[MASKED_DATA] = defined_expression(g, t, 1);
    if (masked_is_scattered(op)) {
        Value indices = expression_below(g, type_with_scalar(g->m, t, TYPE_I64), lanes, 0);
        operands[MASKED_ADDRESS] = build(&g->at, OP_GEP, type_with_scalar(g->m, t, TYPE_PTR),
                                         (Value[]){place.base, indices}, 2);
        inst_at(g->f, operands[MASKED_ADDRESS])->aux = lane;
    }
    Value v = build(&g->at, op, masked_stores(op) ? TYPE_VOID : t, operands, 3);
    inst_at(g->f, v)->align_log2 = (uint8_t)floor_log2(MIN(place.align, lane / 8));
    if (!masked_stores(op))
        mix(g, remember(g, percent(g, 50) ? some_permutation(g, v) : v));
}
