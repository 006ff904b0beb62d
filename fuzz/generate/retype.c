/* Changes one type everywhere in a function: an integer's width, or a vector's count of lanes. */
#include "fuzz/generate/rebuild.h"

#include "reference-interp/values/wide.h"

Type retyped(const Retyping *change, Module *m, Type t)
{
    if (type_kind(m, t) == KIND_STRUCT && type_info(m, t)->count == 2 && !type_info(m, t)->name) {
        const Type pair[] = {retyped(change, m, type_member(m, t, 0)),
                             retyped(change, m, type_member(m, t, 1))};
        return type_struct(m, NULL, pair, 2, type_info(m, t)->packed);
    }
    if (change->from)
        return type_scalar(m, t) == change->from ? type_with_scalar(m, t, change->to) : t;
    if (!type_is_vector(m, t) || type_lanes(m, t) != change->lanes)
        return t;
    return change->kept_lanes == 1 ? type_scalar(m, t)
                                   : type_vector(m, type_scalar(m, t), change->kept_lanes);
}

static void map_result(const CloneMap *r, Inst *copy)
{
    copy->type = retyped(r->context, r->from->module, copy->type);
}

WideInt retyped_bits(const Retyping *change, WideInt bits)
{
    const WideInt margin = wideint(2);
    const WideInt old_marks[] = {wideint_single_bit(change->from - 1), wideint(change->from)};
    const WideInt new_marks[] = {wideint_single_bit(change->to - 1), wideint(change->to)};
    for (size_t i = 0; i < COUNT_OF(old_marks) && change->from >= 16; i++) {
        WideInt distance = wideint_subtract(bits, old_marks[i]);
        if (wideint_below(wideint_add(distance, margin), wideint(5)))
            return wideint_truncate(wideint_add(new_marks[i], distance), change->to);
    }
    return wideint_truncate(change->from > 1 ? wideint_sign_extend(bits, change->from) : bits,
                            change->to);
}

static Value map_constant(const CloneMap *r, Value v)
{
    const Retyping *change = r->context;
    const Func *from = r->from;
    Type t = retyped(change, from->module, value_type(from, v));
    if (t == value_type(from, v))
        return const_import(r->to, from, v);
    switch (value_op(from, v)) {
    case OP_CONST: return const_wide(r->to, t, retyped_bits(change, const_words(from, v)));
    case OP_UNDEF: return const_undef(r->to, t);
    case OP_POISON: return const_poison(r->to, t);
    case OP_AGGREGATE: break;
    default: return const_zero(r->to, t);
    }
    uint32_t first = type_is_vector(from->module, value_type(from, v)) ? change->first_lane : 0;
    if (type_is_scalar(t))
        return map_constant(r, operand(from, v, first));
    IdList members = {0};
    for (uint32_t i = 0; i < type_info(from->module, t)->count; i++)
        VEC_PUSH(&members, map_constant(r, operand(from, v, first + i)));
    Value whole = const_aggregate(r->to, t, members.items);
    VEC_FREE(&members);
    return whole;
}

static void repair_resize(Func *f, Value v)
{
    const Module *m = f->module;
    Type from = type_scalar(m, value_type(f, operand(f, v, 0))),
         to = type_scalar(m, value_type(f, v));
    Inst *inst = inst_at(f, v);
    if (value_type(f, operand(f, v, 0)) == inst->type) {
        inst_replace(f, v, operand(f, v, 0));
    } else if ((from > to) != (inst->op == OP_TRUNC)) {
        inst->op = from > to ? OP_TRUNC : OP_ZEXT;
        inst->flags = 0;
    }
}

/* Some instructions make no sense with their new types, but have an obvious stand-in. */
static void repair(Func *f, Value v)
{
    Op op = value_op(f, v);
    bool on_scalar = operand_count(f, v) && type_is_scalar(value_type(f, operand(f, v, 0)));
    if (op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT)
        repair_resize(f, v);
    else if (on_scalar &&
             (op == OP_EXTRACTELEMENT || op == OP_SHUFFLE || op_shape(op) == SHAPE_INT_REDUCE))
        inst_replace(f, v, operand(f, v, 0));
    else if (on_scalar && op == OP_INSERTELEMENT)
        inst_replace(f, v, operand(f, v, 1));
}

void retype_function(const Func *f, Retyping change, Arena *arena)
{
    IdList parameters = {0}, unchanged = {0};
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        ARENA_PUSH(arena, &parameters, retyped(&change, f->module, value_type(f, func_arg(i))));
        ARENA_PUSH(arena, &unchanged, i);
    }
    CloneMap r = rebuild_with_signature(f, retyped(&change, f->module, func_result_type(f)),
                                        parameters, unchanged, arena);
    r.translate_inst = map_result;
    r.translate_constant = map_constant;
    r.context = &change;
    rebuild_finish(&r);
    EACH_BLOCK (b, r.to)
        EACH_INST (v, r.to, b)
            repair(r.to, v);
}
