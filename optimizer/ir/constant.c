#include "optimizer/ir/constant.h"

#include <string.h>

static Value add_constant(Func *f, uint64_t hash, Op op, Type t, uint64_t bits)
{
    Value v = inst_new(f, op, t, NULL, 0);
    inst_at(f, v)->bits = bits;
    idmap_add(&f->constants, hash, v);
    return v;
}

static Value intern_leaf(Func *f, Op op, Type t, uint64_t bits)
{
    uint64_t hash = hash_mix(hash_mix(0, (uint64_t)t << 8 | op), bits);
    IDMAP_EACH (known, &f->constants, hash) {
        const Inst *inst = inst_at(f, known);
        if (inst->bits == bits && inst->type == t && inst->op == op)
            return known;
    }
    return add_constant(f, hash, op, t, bits);
}

/* Such a constant's `bits` are an index into the function's wide_constants. */
static bool is_wide(Type t)
{
    return scalar_bits(t) > 64;
}

static Value intern_wide(Func *f, Type t, WideInt bits)
{
    for (uint32_t i = 0; i < COUNT_OF(bits.words); i++)
        bits.words[i] &= scalar_bits(t) > i * 64 ? low_mask(scalar_bits(t) - i * 64) : 0;
    uint64_t hash = hash_mix(hash_bytes(&bits, sizeof bits), t);
    IDMAP_EACH (known, &f->constants, hash) {
        if (value_op(f, known) == OP_CONST && value_type(f, known) == t &&
            !memcmp(&f->wide_constants.items[inst_at(f, known)->bits], &bits, sizeof bits))
            return known;
    }
    VEC_PUSH(&f->wide_constants, bits);
    return add_constant(f, hash, OP_CONST, t, f->wide_constants.count - 1);
}

Value const_wide(Func *f, Type t, WideInt bits)
{
    if (!type_is_scalar(t)) {
        CHECK(type_is_vector(f->module, t));
        return const_splat(f, t, const_wide(f, type_scalar(f->module, t), bits));
    }
    if (is_wide(t))
        return intern_wide(f, t, bits);
    return intern_leaf(f, OP_CONST, t, bits.words[0] & low_mask(scalar_bits(t)));
}

Value const_bits(Func *f, Type t, uint64_t bits)
{
    if (type_is_word(t))
        return intern_leaf(f, OP_CONST, t, bits & low_mask(t));
    return const_wide(f, t, (WideInt){{bits}});
}

Value const_int(Func *f, Type t, int64_t value)
{
    if (value >= 0 || type_is_word(t))
        return const_bits(f, t, (uint64_t)value);
    WideInt bits;
    memset(&bits, 0xff, sizeof bits);
    bits.words[0] = (uint64_t)value;
    return const_wide(f, t, bits);
}

Value const_uint128(Func *f, Type t, Uint128 bits)
{
    return const_wide(f, t, (WideInt){{(uint64_t)bits, (uint64_t)(bits >> 64)}});
}

Value const_float(Func *f, Type t, double value)
{
    return const_uint128(f, t, format_from_double(float_format(type_scalar(f->module, t)), value));
}

Value const_zero(Func *f, Type t)
{
    return type_is_aggregate(f->module, t) ? intern_leaf(f, OP_ZERO, t, 0) : const_bits(f, t, 0);
}

Value const_undef(Func *f, Type t)
{
    return intern_leaf(f, OP_UNDEF, t, 0);
}

Value const_poison(Func *f, Type t)
{
    return intern_leaf(f, OP_POISON, t, 0);
}

Value const_symbol(Func *f, SymbolId symbol)
{
    Type t = TYPE_PTR + module_symbol(f->module, symbol)->address_space;
    return intern_leaf(f, OP_SYMBOL, t, symbol);
}

static bool has_members(const Func *f, Value v, Type t, const Value *members)
{
    if (value_op(f, v) != OP_AGGREGATE || value_type(f, v) != t)
        return false;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (operand(f, v, i) != members[i])
            return false;
    return true;
}

Value const_aggregate(Func *f, Type t, const Value *members)
{
    uint32_t count = (uint32_t)type_info(f->module, t)->count;
    bool zero = !type_is_vector(f->module, t);
    bool undef = true;
    bool poison = true;
    for (uint32_t i = 0; i < count; i++) {
        zero = zero && const_is_zero(f, members[i]);
        undef &= value_op(f, members[i]) == OP_UNDEF;
        poison &= value_op(f, members[i]) == OP_POISON;
    }
    if (zero || undef || poison)
        return intern_leaf(f, zero ? OP_ZERO : undef ? OP_UNDEF : OP_POISON, t, 0);

    uint64_t hash = hash_mix(hash_bytes(members, count * sizeof *members), t);
    IDMAP_EACH (known, &f->constants, hash)
        if (has_members(f, known, t, members))
            return known;
    Value v = inst_new(f, OP_AGGREGATE, t, members, count);
    idmap_add(&f->constants, hash, v);
    return v;
}

Value const_splat(Func *f, Type t, Value element)
{
    if (type_is_scalar(t))
        return element;
    Value members[MAX_LANES];
    uint32_t lanes = type_lanes(f->module, t);
    CHECK(lanes >= 1 && lanes <= MAX_LANES);
    for (uint32_t i = 0; i < lanes; i++)
        members[i] = element;
    return const_aggregate(f, t, members);
}

Value const_member(Func *f, Value v, uint32_t index)
{
    Op op = value_op(f, v);
    if (op == OP_AGGREGATE)
        return operand(f, v, index);
    Type member = type_member(f->module, value_type(f, v), index);
    return op == OP_ZERO ? const_zero(f, member) : intern_leaf(f, op, member, 0);
}

Value const_import(Func *f, const Func *from, Value v)
{
    if (f == from)
        return v;
    const Inst *inst = inst_at(from, v);
    if (inst->op == OP_CONST && is_wide(inst->type))
        return intern_wide(f, inst->type, const_words(from, v));
    if (inst->op != OP_AGGREGATE)
        return intern_leaf(f, inst->op, inst->type, inst->bits);

    Value *members = heap_alloc(inst->operand_count * sizeof *members);
    for (uint32_t i = 0; i < inst->operand_count; i++)
        members[i] = const_import(f, from, operand(from, v, i));
    Value imported = const_aggregate(f, inst->type, members);
    free(members);
    return imported;
}

WideInt const_words(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    return is_wide(inst->type) ? f->wide_constants.items[inst->bits] : (WideInt){{inst->bits}};
}

double const_double(const Func *f, Value v)
{
    const FloatFormat *format = float_format(value_type(f, v));
    CHECK(format_holds(float_format(TYPE_DOUBLE), format));
    return format_to_double(format, inst_at(f, v)->bits);
}

bool const_is_zero(const Func *f, Value v)
{
    if (value_op(f, v) == OP_ZERO)
        return true;
    if (value_op(f, v) == OP_AGGREGATE && !type_is_vector(f->module, value_type(f, v)))
        return false;
    Value element = const_splat_element(f, v);
    if (!element)
        return false;
    WideInt bits = const_words(f, element);
    return wide_is_clear_from(&bits, 0);
}

Value const_splat_element(const Func *f, Value v)
{
    if (value_op(f, v) == OP_CONST)
        return v;
    if (value_op(f, v) != OP_AGGREGATE || !type_is_vector(f->module, value_type(f, v)))
        return NO_VALUE;
    Value first = operand(f, v, 0);
    for (uint32_t i = 1; i < operand_count(f, v); i++)
        if (operand(f, v, i) != first)
            return NO_VALUE;
    return value_op(f, first) == OP_CONST ? first : NO_VALUE;
}
