/* Every bound is far above what the compiler needs, because exceeding one is a finding. */
#include "fuzz/oracle/limits.h"

#include "optimizer/ir/inst.h"

enum {
    STEPS_PER_STEP = 100,
    SPARE_FUEL = 200000,
    BLOCKS_PER_LANE = 50,
    BLOCKS_PER_WIDE_LANE = 4000, /* dividing wide integers takes a loop over their bits */
    FRAME_OVERHEAD = 256,
    SURE_STACK = 1 << 26,
};

static uint64_t saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX / 2 : MIN(product, UINT64_MAX / 2);
}

static uint64_t frame_bytes(const Func *f, Value v)
{
    Type t = value_type(f, v);
    uint64_t size = 0;
    if (value_op(f, v) == OP_ALLOCA)
        return alloca_size(f, v, &size) ? size + inst_align(f, v) : SURE_STACK;
    if (value_op(f, v) == OP_CALL) {
        const AttrList *attrs = attrs_get(f->module, inst_at(f, v)->attrs);
        for (uint32_t i = 0; i < attrs->parameter_count; i++)
            if (attrs->parameters[i].bits & ATTR_BYVAL)
                size += MIN(type_size(f->module, attrs->parameters[i].pointee), SURE_STACK);
    }
    return size + (t < TYPE_FIRST_DERIVED ? sizeof(WideInt) : 16 * type_size(f->module, t));
}

RunLimits limits_of(const Module *m)
{
    RunLimits limits = {BLOCKS_PER_LANE, FRAME_OVERHEAD};
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++) {
            Type t = value_type(f, v), scalar = type_scalar(m, t);
            bool wide = type_is_int(scalar) && !type_is_word(scalar);
            uint64_t blocks = type_lanes(m, t) * (wide ? BLOCKS_PER_WIDE_LANE : BLOCKS_PER_LANE);
            limits.blocks_per_step = MAX(limits.blocks_per_step, blocks);
            limits.stack_per_step = MIN(limits.stack_per_step + frame_bytes(f, v), SURE_STACK);
        }
    }
    return limits;
}

uint64_t limits_interp_fuel(uint64_t steps)
{
    return saturating_product(steps, STEPS_PER_STEP) + SPARE_FUEL;
}

uint64_t limits_machine_fuel(RunLimits limits, uint64_t steps)
{
    return saturating_product(steps, limits.blocks_per_step) + SPARE_FUEL;
}

bool limits_stack_must_suffice(RunLimits limits, uint64_t steps)
{
    return saturating_product(steps + 1, limits.stack_per_step) < SURE_STACK;
}
