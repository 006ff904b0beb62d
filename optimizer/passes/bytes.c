/* Little-endian arithmetic on the bytes of scalars. Nothing here carries a flag or uses a value
 * in a way that would spread its undef bits. */
#include "optimizer/passes/bytes.h"

#include <string.h>

static Value as_integer(Builder *b, Value v)
{
    Type from = value_type(b->f, v);
    if (type_is_int(from))
        return v;
    return build_cast(b, from == TYPE_PTR ? OP_PTRTOINT : OP_BITCAST, scalar_bits(from), v);
}

Value build_reinterpret(Builder *b, Type to, Value v)
{
    if (value_type(b->f, v) == to)
        return v;
    if (const_is_zero(b->f, v))
        return const_zero(b->f, to);
    v = as_integer(b, v);
    return type_is_int(to) ? v : build_cast(b, to == TYPE_PTR ? OP_INTTOPTR : OP_BITCAST, to, v);
}

Value build_bytes_of(Builder *b, Type type, Value v, uint32_t offset)
{
    if (scalar_bits(type) != scalar_bits(value_type(b->f, v))) {
        v = as_integer(b, v);
        if (offset)
            v = build_binary(b, OP_LSHR, 0, v, const_bits(b->f, value_type(b->f, v), offset * 8));
        v = build_cast(b, OP_TRUNC, scalar_bits(type), v);
    }
    return build_reinterpret(b, type, v);
}

Value build_repeated_byte(Builder *b, Type type, Value byte)
{
    Func *f = b->f;
    if (const_is_zero(f, byte))
        return const_zero(f, type);
    Type bits = type_int(scalar_bits(type));
    if (value_op(f, byte) == OP_CONST) {
        WideInt pattern;
        memset(&pattern, (int)const_unsigned(f, byte), sizeof pattern);
        return build_reinterpret(b, type, const_wide(f, bits, pattern));
    }
    Value v = build_resize(b, bits, byte, false);
    for (uint32_t filled = 8; filled < bits; filled *= 2)
        v = build_binary(b, OP_OR, 0, v,
                         build_binary(b, OP_SHL, 0, v, const_bits(f, bits, filled)));
    return build_reinterpret(b, type, v);
}

Place place_of_operand(const Func *f, Value v, uint32_t index)
{
    if (value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE)
        return (Place){operand(f, v, 0), inst_align(f, v)};
    uint64_t align = attrs_parameter(attrs_get(f->module, inst_at(f, v)->attrs), index)->align;
    return (Place){operand(f, v, index), MAX(align, 1)};
}

Place build_place_after(Builder *b, Place place, uint64_t offset)
{
    if (!offset)
        return place;
    Value distance = const_bits(b->f, TYPE_I64, offset);
    return (Place){build_gep(b, FLAG_INBOUNDS, TYPE_I8, place.address, distance),
                   MIN(place.align, offset & -offset)};
}

static Value build_on_range(Builder *b, Op op, Place to, Place from, uint64_t size)
{
    Attrs parameters[] = {{.align = to.align}, {.align = from.align}};
    AttrList list = {.parameter_count = op == OP_MEMSET ? 1 : 2, .parameters = parameters};
    Value operands[] = {to.address, from.address, const_bits(b->f, TYPE_I64, size)};
    Value v = build(b, op, TYPE_VOID, operands, 3);
    inst_at(b->f, v)->attrs = attrs_intern(b->f->module, &list);
    return v;
}

Value build_memory_copy(Builder *b, Op op, Place to, Place from, uint64_t size)
{
    return build_on_range(b, op, to, from, size);
}

Value build_memory_set(Builder *b, Place to, Value byte, uint64_t size)
{
    return build_on_range(b, OP_MEMSET, to, (Place){byte, 0}, size);
}
