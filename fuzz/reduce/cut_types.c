/* Cuts that change one type everywhere in a function: to a narrower integer, or to half the lanes.
 */
#include "fuzz/reduce/edit.h"

#include "reference-interp/values/wide.h"

typedef struct Retyping {
    Type from; /* an integer type, or TYPE_VOID when lanes are cut */
    Type to;
    uint32_t lanes;
    uint32_t kept_lanes;
    uint32_t first_lane;
} Retyping;

static Type map_type(const CloneMap *r, Type t)
{
    const Retyping *change = r->context;
    Module *m = r->from->module;
    if (type_kind(m, t) == KIND_STRUCT && type_info(m, t)->count == 2 && !type_info(m, t)->name) {
        const Type pair[] = {map_type(r, type_member(m, t, 0)), map_type(r, type_member(m, t, 1))};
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
    copy->type = map_type(r, copy->type);
}

/* A number near an end of its range, or near the width, stays near it. */
static WideInt narrow_bits(const Retyping *change, WideInt bits)
{
    const WideInt margin = wideint(2);
    const WideInt old_marks[] = {wideint_single_bit(change->from - 1), wideint(change->from)};
    const WideInt new_marks[] = {wideint_single_bit(change->to - 1), wideint(change->to)};
    for (size_t i = 0; i < COUNT_OF(old_marks) && change->from >= 16; i++) {
        WideInt distance = wideint_subtract(bits, old_marks[i]);
        if (wideint_below(wideint_add(distance, margin), wideint(5)))
            return wideint_truncate(wideint_add(new_marks[i], distance), change->to);
    }
    return wideint_truncate(bits, change->to);
}

static Value map_constant(const CloneMap *r, Value v)
{
    const Retyping *change = r->context;
    const Func *from = r->from;
    Type t = map_type(r, value_type(from, v));
    if (t == value_type(from, v))
        return const_import(r->to, from, v);
    switch (value_op(from, v)) {
    case OP_CONST: return const_wide(r->to, t, narrow_bits(change, const_words(from, v)));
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

static void retype_argument(const Retyping *change, Datum *argument, bool is_vector)
{
    for (uint32_t i = 0; i < argument->count; i++) {
        Scalar *scalar = &argument->scalars[i];
        if (change->from && scalar->type == change->from)
            *scalar =
                (Scalar){change->to, scalar->poison, .bits = narrow_bits(change, scalar->bits)};
    }
    if (!change->from && is_vector)
        *argument = (Datum){change->kept_lanes, argument->scalars + change->first_lane};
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

static void retype(Edit *e, const Func *f, Retyping change)
{
    CloneMap types = {f, .context = &change};
    IdList parameters = {0}, unchanged = {0};
    bool has_witness = f->symbol == e->entry && failure_has_witness(e->failure);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Type t = value_type(f, func_arg(i));
        ARENA_PUSH(&e->arena, &parameters, map_type(&types, t));
        ARENA_PUSH(&e->arena, &unchanged, i);
        if (has_witness && VEC_LAST(&parameters) != t)
            retype_argument(&change, &e->failure->witness.arguments.items[i],
                            type_is_vector(e->module, t));
    }
    CloneMap r =
        rebuild_with_signature(e, f, map_type(&types, func_result_type(f)), parameters, unchanged);
    r.translate_inst = map_result;
    r.translate_constant = map_constant;
    r.context = &change;
    rebuild_finish(&r);
    EACH_BLOCK (b, r.to)
        EACH_INST (v, r.to, b)
            repair(r.to, v);
}

typedef void TypeVisitor(Edit *e, Type t, Retyping *picked);

static bool first_of_its_type(const Func *f, Value v, IdMap *seen, uint64_t key)
{
    bool first = value_is_inst_or_arg(f, v) && !idmap_get(seen, key);
    if (first)
        idmap_put(seen, key, v);
    return first;
}

/* Visits each type once, or with `by_lanes` each count of lanes. */
static void cut_types(Edit *e, bool by_lanes, TypeVisitor *visit)
{
    EACH_SYMBOL (id, e->module) {
        const Func *f = module_symbol(e->module, id)->body;
        if (!f || symbol_is_named(e->module, id))
            continue;
        IdMap seen = {&e->arena};
        Retyping picked = {0};
        for (Value v = 1; v < f->insts.count; v++) {
            Type t = value_type(f, v);
            if (first_of_its_type(f, v, &seen,
                                  by_lanes ? type_lanes(e->module, t) : type_scalar(e->module, t)))
                visit(e, t, &picked);
        }
        if (picked.from || picked.lanes)
            retype(e, f, picked);
    }
}

static void offer_widths(Edit *e, Type t, Retyping *picked)
{
    static const Type widths[] = {TYPE_I64, TYPE_I32, TYPE_I16, TYPE_I8};
    t = type_scalar(e->module, t);
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (type_is_int(t) && widths[i] < t && edit_picks(e))
            *picked = (Retyping){t, widths[i]};
}

void cut_widths(Edit *e)
{
    cut_types(e, false, offer_widths);
}

static void offer_lanes(Edit *e, Type t, Retyping *picked)
{
    uint32_t lanes = type_lanes(e->module, t), half = (lanes + 1) / 2;
    if (lanes > 1 && edit_picks(e))
        *picked = (Retyping){.lanes = lanes, half, lanes - half};
    if (lanes > 1 && edit_picks(e))
        *picked = (Retyping){.lanes = lanes, half, 0};
}

void cut_lanes(Edit *e)
{
    cut_types(e, true, offer_lanes);
}
