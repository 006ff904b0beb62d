/* Cuts that replace a value by something simpler: the constant that it was, an earlier value that
 * was the same, or one of its operands. */
#include "fuzz/reduce/edit.h"

#include "optimizer/ir/dominators.h"
#include "optimizer/ir/inst.h"
#include "reference-interp/values/float_bits.h"
#include "reference-interp/values/wide.h"

static void delete_if_unused(Edit *e, Func *f, Value v)
{
    if (!value_is_used(f, v) && !op_has(value_op(f, v), TRAIT_TERMINATES) && edit_picks(e))
        inst_delete(f, v);
}

void cut_effects(Edit *e)
{
    edit_each_instruction(e, delete_if_unused);
}

static Value observed_constant(const Edit *e, Func *f, Value v, Observed when)
{
    const ValueTrace *seen = traced_value(e->trace, f, v);
    Type t = value_type(f, v);
    if (when == OBSERVED_NEVER || (when == OBSERVED_ALWAYS && !seen))
        return const_zero(f, t);
    if (!seen || seen->varies == (when == OBSERVED_ALWAYS))
        return NO_VALUE;
    return edit_constant(e, f, t, when == OBSERVED_FIRST ? seen->first : seen->last);
}

static void replace_by_constant(Edit *e, Func *f, Value v)
{
    Value constant =
        value_is_used(f, v) ? observed_constant(e, f, v, (Observed)e->variant) : NO_VALUE;
    if (constant && edit_picks(e))
        inst_replace(f, v, constant);
}

void cut_values_to_constants(Edit *e)
{
    edit_each_instruction(e, replace_by_constant);
}

/* This frees one use of a value that the failure needs elsewhere. */
static void replace_operands(Edit *e, Func *f, Value v)
{
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        Value used = operand(f, v, i);
        if (value_is_constant(f, used) || value_has_one_use(f, used))
            continue;
        const ValueTrace *seen = traced_value(e->trace, f, used);
        Value constant =
            observed_constant(e, f, used, seen && seen->varies ? OBSERVED_LAST : OBSERVED_ALWAYS);
        if (constant && edit_picks(e))
            operand_set(f, v, i, constant);
    }
}

void cut_operands_to_constants(Edit *e)
{
    edit_each_instruction(e, replace_operands);
}

static uint64_t hash_history(const Func *f, Value v, const ValueTrace *seen)
{
    uint64_t hash = value_type(f, v);
    for (uint32_t i = 0; i < seen->last.count; i++)
        hash = hash_mix(hash_mix(hash, seen->first.scalars[i].bits.words[0]),
                        seen->last.scalars[i].bits.words[0]);
    return hash;
}

/* What a load reads, going by the nearest store to the same pointer in its block. */
static Value stored_value(const Func *f, Value load)
{
    const int reach = 64;
    Value v = inst_at(f, load)->prev;
    for (int i = 0; i < reach && v; i++, v = inst_at(f, v)->prev)
        if (value_op(f, v) == OP_STORE && operand(f, v, 0) == operand(f, load, 0))
            return value_type(f, operand(f, v, 1)) == value_type(f, load) ? operand(f, v, 1)
                                                                          : NO_VALUE;
    return NO_VALUE;
}

static Value find_twin(const Func *f, const Dominators *dom, const IdMap *earlier, Value v,
                       uint64_t hash)
{
    Value twin = NO_VALUE;
    IDMAP_EACH (other, earlier, hash)
        if (other > twin && (value_op(f, other) == OP_ARG ||
                             (value_is_inst(f, other) &&
                              dom_dominates(dom, value_block(f, other), value_block(f, v)))))
            twin = other;
    return twin;
}

static void replace_by_twins(Edit *e, Func *f)
{
    const Dominators *dom = dom_compute(f, &e->arena);
    IdMap earlier = {&e->arena};
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (traced_value(e->trace, f, func_arg(i)))
            idmap_add(&earlier,
                      hash_history(f, func_arg(i), traced_value(e->trace, f, func_arg(i))),
                      func_arg(i));
    for (uint32_t i = 0; i < dom->order.count; i++) {
        EACH_INST (v, f, dom->order.items[i]) {
            const ValueTrace *seen = traced_value(e->trace, f, v);
            Value twin = value_op(f, v) == OP_LOAD ? stored_value(f, v) : NO_VALUE;
            if (!twin && seen)
                twin = find_twin(f, dom, &earlier, v, hash_history(f, v, seen));
            if (twin && value_is_used(f, v) && edit_picks(e))
                inst_replace(f, v, twin);
            else if (seen && !twin)
                idmap_add(&earlier, hash_history(f, v, seen), v);
        }
    }
}

/* This is what takes values out of memory, in code that was never optimized. */
void cut_values_to_twins(Edit *e)
{
    EACH_SYMBOL (id, e->module)
        if (module_symbol(e->module, id)->body)
            replace_by_twins(e, module_symbol(e->module, id)->body);
}

/* An operand of another type may itself come from one that suits, as through a pair of casts. */
static void replace_by_operand(Edit *e, Func *f, Value v)
{
    if (!value_is_used(f, v) || e->variant >= operand_count(f, v))
        return;
    Value with = operand(f, v, e->variant);
    if (value_type(f, with) != value_type(f, v) && value_is_inst(f, with) && operand_count(f, with))
        with = operand(f, with, 0);
    if (with != v && value_type(f, with) == value_type(f, v) && edit_picks(e))
        inst_replace(f, v, with);
}

void cut_values_to_operands(Edit *e)
{
    edit_each_instruction(e, replace_by_operand);
}

bool simpler_bits(Type t, uint32_t variant, WideInt *bits)
{
    uint32_t width = scalar_bits(t);
    const WideInt one = type_is_float(t) ? bits_of_real(t, 1) : wideint(1),
                  minus_one = wideint_ones(width);
    const WideInt ladder[] = {wideint(0), one, minus_one};
    for (uint32_t i = 0; i <= MIN(variant, COUNT_OF(ladder) - 1); i++)
        if (wideint_equal(*bits, ladder[i]))
            return false;
    if (variant >= 2 && type_is_float(t))
        return false;
    if (variant < COUNT_OF(ladder)) {
        *bits = ladder[variant];
        return true;
    }
    /* Half as many significant bits, with the same sign. */
    bool negative = wideint_bit(*bits, width - 1);
    WideInt size = negative ? wideint_xor(*bits, minus_one) : *bits;
    if (wideint_length(size) <= 4)
        return false;
    size = wideint_shift_right(size, wideint_length(size) / 2);
    *bits = negative ? wideint_xor(size, minus_one) : size;
    return true;
}

static bool must_stay_as_it_is(const Func *f, Value v, uint32_t index)
{
    Shape shape = op_shape(value_op(f, v));
    return (shape == SHAPE_EXTRACT_FIELD && index > 0) ||
           (shape == SHAPE_INSERT_FIELD && index > 1) || (shape == SHAPE_SWITCH && index > 0) ||
           shape == SHAPE_ALLOCA || (shape == SHAPE_CALL && !index);
}

static Value simpler_constant(Func *f, Value constant, uint32_t variant)
{
    Type t = value_type(f, constant), element = type_scalar(f->module, t);
    Value splat = const_splat_element(f, constant);
    if (splat && !type_is_pointer(element)) {
        WideInt bits = const_words(f, splat);
        return simpler_bits(element, variant, &bits) ? const_wide(f, t, bits) : NO_VALUE;
    }
    if (!variant)
        return const_is_zero(f, constant) ? NO_VALUE : const_zero(f, t);
    bool mixed_lanes =
        !splat && value_op(f, constant) == OP_AGGREGATE && type_is_vector(f->module, t);
    return mixed_lanes
               ? const_splat(f, t,
                             const_member(f, constant, (variant - 1) % type_lanes(f->module, t)))
               : NO_VALUE;
}

static void simplify_operands(Edit *e, Func *f, Value v)
{
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        if (!value_is_constant(f, operand(f, v, i)) || must_stay_as_it_is(f, v, i))
            continue;
        Value simpler = simpler_constant(f, operand(f, v, i), e->variant);
        if (simpler && edit_picks(e))
            operand_set(f, v, i, simpler);
    }
}

void cut_constants(Edit *e)
{
    edit_each_instruction(e, simplify_operands);
}

static void drop_flags(Edit *e, Func *f, Value v)
{
    Inst *inst = inst_at(f, v);
    for (Flags flags = inst->flags; flags; flags &= flags - 1)
        if (edit_picks(e))
            inst->flags &= ~(flags & -flags);
    if (!inst->attrs || !edit_picks(e))
        return;
    const char *convention = attrs_get(e->module, inst->attrs)->convention;
    inst->attrs = attrs_intern(e->module, &(AttrList){.convention = convention});
}

void cut_flags(Edit *e)
{
    edit_each_instruction(e, drop_flags);
}
