#include "optimizer/ir/builder.h"

#include "optimizer/ir/cfg.h"

#include <string.h>

Builder builder_after(Func *f, Value v)
{
    Block home = value_is_inst(f, v) ? value_block(f, v) : ENTRY_BLOCK;
    bool at_top = !value_is_inst(f, v) || value_op(f, v) == OP_PHI;
    Value before = at_top ? block_first_non_phi(f, home) : inst_at(f, v)->next;
    return (Builder){f, home, before, inst_at(f, v)->line};
}

Value build(Builder *b, Op op, Type type, const Value *operands, uint32_t count)
{
    Value v = inst_new(b->f, op, type, operands, count);
    inst_at(b->f, v)->line = b->line;
    inst_insert(b->f, v, b->block, b->before);
    return v;
}

static Value with_flags(Builder *b, Flags flags, Value v)
{
    inst_at(b->f, v)->flags = flags;
    return v;
}

static Value with_align(Builder *b, uint64_t align, Value v)
{
    inst_at(b->f, v)->align_log2 = (uint8_t)floor_log2(align);
    return v;
}

static Value with_aux(Builder *b, uint32_t aux, Value v)
{
    inst_at(b->f, v)->aux = aux;
    return v;
}

Value build_unary(Builder *b, Op op, Flags flags, Value x)
{
    return with_flags(b, flags, build(b, op, value_type(b->f, x), &x, 1));
}

Value build_binary(Builder *b, Op op, Flags flags, Value x, Value y)
{
    return with_flags(b, flags, build(b, op, value_type(b->f, x), (Value[]){x, y}, 2));
}

Value build_ternary(Builder *b, Op op, Value x, Value y, Value z)
{
    return build(b, op, value_type(b->f, x), (Value[]){x, y, z}, 3);
}

Value build_overflow(Builder *b, Op op, Value x, Value y)
{
    Module *m = b->f->module;
    Type fields[] = {value_type(b->f, x), type_with_scalar(m, value_type(b->f, x), TYPE_I1)};
    return build(b, op, type_struct(m, NULL, fields, 2, false), (Value[]){x, y}, 2);
}

Value build_compare(Builder *b, Predicate predicate, Value x, Value y)
{
    Type type = type_with_scalar(b->f->module, value_type(b->f, x), TYPE_I1);
    Value v =
        build(b, predicate_is_integer(predicate) ? OP_ICMP : OP_FCMP, type, (Value[]){x, y}, 2);
    inst_at(b->f, v)->predicate = (uint8_t)predicate;
    return v;
}

Value build_select(Builder *b, Value condition, Value if_true, Value if_false)
{
    Value operands[] = {condition, if_true, if_false};
    return build(b, OP_SELECT, value_type(b->f, if_true), operands, 3);
}

Value build_cast(Builder *b, Op op, Type to, Value x)
{
    return build(b, op, to, &x, 1);
}

Value build_resize(Builder *b, Type to, Value x, bool is_signed)
{
    Type from = value_type(b->f, x);
    if (from == to)
        return x;
    bool narrows = type_bits(b->f->module, to) < type_bits(b->f->module, from);
    return build_cast(b, narrows ? OP_TRUNC : is_signed ? OP_SEXT : OP_ZEXT, to, x);
}

Value build_extract_lane(Builder *b, Value vector, uint32_t lane)
{
    Value operands[] = {vector, const_bits(b->f, TYPE_I64, lane)};
    Type element = type_scalar(b->f->module, value_type(b->f, vector));
    return build(b, OP_EXTRACTELEMENT, element, operands, 2);
}

Value build_insert_lane(Builder *b, Value vector, Value element, uint32_t lane)
{
    return build_ternary(b, OP_INSERTELEMENT, vector, element, const_bits(b->f, TYPE_I64, lane));
}

Value build_shuffle(Builder *b, Value x, Value y, const int32_t *lanes, uint32_t count)
{
    Func *f = b->f;
    Value members[MAX_LANES];
    CHECK(count >= 1 && count <= MAX_LANES);
    for (uint32_t i = 0; i < count; i++)
        members[i] = lanes[i] < 0 ? const_poison(f, TYPE_I32) : const_int(f, TYPE_I32, lanes[i]);
    Value mask = const_aggregate(f, type_vector(f->module, TYPE_I32, count), members);
    Type type = type_vector(f->module, type_scalar(f->module, value_type(f, x)), count);
    return build(b, OP_SHUFFLE, type, (Value[]){x, y, mask}, 3);
}

Value build_splat(Builder *b, Type vector, Value element)
{
    if (value_is_constant(b->f, element))
        return const_splat(b->f, vector, element);
    Value poison = const_poison(b->f, vector);
    Value mask = const_zero(b->f, type_with_scalar(b->f->module, vector, TYPE_I32));
    return build_ternary(b, OP_SHUFFLE, build_insert_lane(b, poison, element, 0), poison, mask);
}

Value build_extract_field(Builder *b, Value aggregate, uint32_t index)
{
    Value operands[] = {aggregate, const_bits(b->f, TYPE_I32, index)};
    Type field = type_member(b->f->module, value_type(b->f, aggregate), index);
    return build(b, OP_EXTRACTVALUE, field, operands, 2);
}

Value build_insert_field(Builder *b, Value aggregate, Value field, uint32_t index)
{
    return build_ternary(b, OP_INSERTVALUE, aggregate, field, const_bits(b->f, TYPE_I32, index));
}

Value build_alloca(Builder *b, Type type, uint64_t align)
{
    Value one = const_int(b->f, TYPE_I32, 1);
    return with_align(b, align, with_aux(b, type, build(b, OP_ALLOCA, TYPE_PTR, &one, 1)));
}

Value build_load(Builder *b, Type type, Value address, uint64_t align)
{
    return with_align(b, align, build(b, OP_LOAD, type, &address, 1));
}

Value build_store(Builder *b, Value address, Value value, uint64_t align)
{
    return with_align(b, align, build(b, OP_STORE, TYPE_VOID, (Value[]){address, value}, 2));
}

Value build_gep(Builder *b, Flags flags, Type element, Value base, Value index)
{
    Type type = value_type(b->f, base);
    if (type_is_pointer(type))
        type = type_with_scalar(b->f->module, value_type(b->f, index), type);
    Value v = build(b, OP_GEP, type, (Value[]){base, index}, 2);
    return with_flags(b, flags, with_aux(b, element, v));
}

Value build_call(Builder *b, Type function, Value callee, const Value *arguments, uint32_t count)
{
    Value v = build(b, OP_CALL, type_info(b->f->module, function)->element, NULL, count + 1);
    operand_set(b->f, v, 0, callee);
    for (uint32_t i = 0; i < count; i++)
        operand_set(b->f, v, i + 1, arguments[i]);
    return with_aux(b, function, v);
}

Value inst_copy(Func *f, const Func *from, Value v, const Value *operands)
{
    Inst original = *inst_at(from, v);
    Value copy = inst_new(f, original.op, original.type, operands, original.operand_count);
    Inst *inst = inst_at(f, copy);
    inst->predicate = original.predicate;
    inst->align_log2 = original.align_log2;
    inst->flags = original.flags;
    inst->attrs = original.attrs;
    inst->line = original.line;
    inst->bits = original.bits;
    return copy;
}

Value build_copy(Builder *b, const Func *from, Value v, const Value *operands)
{
    Value copy = inst_copy(b->f, from, v, operands);
    uint32_t name = inst_at(from, v)->name;
    if (name && from != b->f)
        name = func_add_name(b->f, value_name(from, v), strlen(value_name(from, v)));
    inst_at(b->f, copy)->name = name;
    inst_insert(b->f, copy, b->block, b->before);
    return copy;
}

Value build_phi(Func *f, Block block, Type type)
{
    Builder top = {f, block, block_at(f, block)->first, 0};
    return build(&top, OP_PHI, type, NULL, pred_count(f, block));
}

Value build_jump(Builder *b, Block to)
{
    edge_add(b->f, b->block, to);
    return build(b, OP_JUMP, TYPE_VOID, NULL, 0);
}

Value build_branch(Builder *b, Value condition, Block if_true, Block if_false)
{
    edge_add(b->f, b->block, if_true);
    edge_add(b->f, b->block, if_false);
    return build(b, OP_BRANCH, TYPE_VOID, &condition, 1);
}

Value build_switch(Builder *b, Value selector, Block otherwise)
{
    edge_add(b->f, b->block, otherwise);
    return build(b, OP_SWITCH, TYPE_VOID, &selector, 1);
}

void switch_add_case(Func *f, Value v, Value constant, Block to)
{
    operand_append(f, v, constant);
    edge_add(f, value_block(f, v), to);
}

Value build_ret(Builder *b, Value result)
{
    return build(b, OP_RET, TYPE_VOID, &result, result != NO_VALUE);
}

Value build_unreachable(Builder *b)
{
    return build(b, OP_UNREACHABLE, TYPE_VOID, NULL, 0);
}
