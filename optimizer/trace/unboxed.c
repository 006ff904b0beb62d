/* Moves dynamic values between memory and registers, and checks their types. */
#include "optimizer/support/bits.h"
#include "optimizer/trace/emitter.h"

enum { PAYLOAD_OFFSET = offsetof(AssayDynamic, as) };

AssayValue emit_word(Emitter *e, uint64_t bits)
{
    return assay_int(e->b, ASSAY_I64, (int64_t)bits);
}

AssayType payload_type(AssayTypes types)
{
    return types == ASSAY_FLOAT ? ASSAY_F64 : types == ASSAY_ARRAY ? ASSAY_PTR : ASSAY_I64;
}

Unboxed unboxed_as(Emitter *e, AssayTypes type, AssayValue payload)
{
    return (Unboxed){type, emit_word(e, type),
                     assay_convert(e->b, ASSAY_BITS, payload_type(type), payload)};
}

AssayValue unboxed_payload(Emitter *e, const Unboxed *x, AssayType as)
{
    return assay_convert(e->b, ASSAY_BITS, as, x->payload);
}

AssayValue unboxed_is(Emitter *e, const Unboxed *x, AssayTypes types)
{
    types &= x->types;
    if (!types || types == x->types)
        return assay_int(e->b, ASSAY_I1, types != 0);
    if (is_power_of_two(types))
        return assay_compare(e->b, ASSAY_EQ, x->type, emit_word(e, types));
    AssayValue common = assay_binary(e->b, ASSAY_AND, x->type, emit_word(e, types));
    return assay_compare(e->b, ASSAY_NE, common, emit_word(e, 0));
}

Unboxed unboxed_load(Emitter *e, AssayValue base, int32_t offset, AssayTypes types)
{
    AssayValue payload = assay_load(e->b, payload_type(types), base, offset + PAYLOAD_OFFSET);
    if (is_power_of_two(types))
        return unboxed_as(e, types, payload);
    return (Unboxed){types, assay_load(e->b, ASSAY_I64, base, offset), payload};
}

void unboxed_store(Emitter *e, AssayValue base, int32_t offset, const Unboxed *x)
{
    assay_store(e->b, base, offset, x->type);
    assay_store(e->b, base, offset + PAYLOAD_OFFSET, x->payload);
}

void emit_guard(Emitter *e, AssayValue condition)
{
    assay_guard(e->b, condition, e->position, e->snapshot.items, e->snapshot.count);
}

void emit_exit(Emitter *e)
{
    assay_leave(e->b, e->position, e->snapshot.items, e->snapshot.count);
}

void emit_type_check(Emitter *e, Unboxed *x, AssayTypes types)
{
    emit_guard(e, unboxed_is(e, x, types));
    /* With no type in common the guard always leaves, and what follows is dead. */
    types = types & x->types ? types & x->types : types;
    if (types == x->types)
        return;
    if (is_power_of_two(types))
        *x = unboxed_as(e, types, x->payload);
    else
        *x = (Unboxed){types, x->type, unboxed_payload(e, x, ASSAY_I64)};
}

Unboxed *emit_operand(Emitter *e, const Step *step, uint32_t index)
{
    Unboxed *x = &e->values[step->operands[index]];
    AssayTypes expected = trace_step(e->trace, step->operands[index])->type.expected;
    if (expected)
        emit_type_check(e, x, expected);
    return x;
}
