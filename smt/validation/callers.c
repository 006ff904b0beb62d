#include "smt/validation/callers.h"

#include "optimizer/ir/constant.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "reference-interp/refinement/usage.h"
#include "reference-interp/values/input.h"
#include "smt/semantics/callees.h"
#include "smt/validation/value_ranges.h"

/* NULL unless every call passes the same constant. Then it is that call. */
static const CallPlace *constant_passed(const CallPlaces *calls, SymbolId callee, uint32_t index)
{
    const CallPlace *first = NULL;
    for (const CallPlace *call = calls->items; call < calls->items + calls->count; call++) {
        Value argument = operand(call->f, call->value, index + 1);
        const Inst *now = inst_at(call->f, argument);
        if (call->f->symbol == callee && argument == func_arg(index))
            continue;
        if (now->op != OP_SYMBOL && (now->op != OP_CONST || scalar_bits(now->type) > 64))
            return NULL;
        first = first ? first : call;
        const Inst *before = inst_at(first->f, operand(first->f, first->value, index + 1));
        if (before->op != now->op || before->bits != now->bits)
            return NULL;
    }
    return first;
}

static bool substitute_constants(Func *f, const Func *target, const CallPlaces *calls)
{
    bool has_changed = false;
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const CallPlace *call = constant_passed(calls, f->symbol, i);
        if (!call || attrs_parameter(func_attrs(f), i)->bits & ATTR_BYVAL ||
            !value_is_used(f, func_arg(i)) || value_is_used(target, func_arg(i)))
            continue;
        Value constant = const_import(f, call->f, operand(call->f, call->value, i + 1));
        value_replace_uses(f, func_arg(i), constant);
        has_changed = true;
    }
    return has_changed;
}

static bool adopt_attributes(Func *f, const Func *target, RangeFinder *finder, const Func *source)
{
    AttrList list = *func_attrs(f);
    Attrs *parameters = ARENA_ARRAY(finder->arena, Attrs, f->parameter_count);
    bool has_changed = false;
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const Attrs *claimed = attrs_parameter(func_attrs(target), i);
        parameters[i] = *attrs_parameter(&list, i);
        ValueRange range;
        if (!range_of_attrs(claimed, value_type(f, func_arg(i)), &range) ||
            !value_lies_in(finder, source, func_arg(i), range))
            continue;
        parameters[i].bits |= claimed->bits & ATTR_NONNULL;
        parameters[i].range_count = claimed->range_count;
        parameters[i].ranges = claimed->ranges;
        has_changed = true;
    }
    list.parameters = parameters;
    list.parameter_count = f->parameter_count;
    func_symbol(f)->attrs = attrs_intern(f->module, &list);
    return has_changed;
}

static bool result_is_ignored(const Func *target, Arena *arena)
{
    ModuleUsage usage = module_usage(target->module, NULL, arena);
    if (!symbol_is_private(&usage, target->symbol) || func_result_type(target) == TYPE_VOID)
        return false;
    CallPlaces calls = calls_of(target, target->symbol, arena);
    for (const CallPlace *call = calls.items; call < calls.items + calls.count; call++) {
        const Attrs *result =
            &attrs_get(call->f->module, inst_at(call->f, call->value)->attrs)->result;
        if (value_is_used(call->f, call->value) || attrs_rule_out_undef(result))
            return false;
    }
    return true;
}

/* Poison must not make the source undefined, which its attributes or a `musttail` call might. */
static bool drop_result(Func *f, bool owns_attrs)
{
    AttrList list = *func_attrs(f);
    for (uint32_t i = 0; i < list.parameter_count; i++)
        if (list.parameters[i].bits & ATTR_RETURNED)
            return false;
    if (attrs_rule_out_undef(&list.result)) {
        if (!owns_attrs)
            return false;
        list.result = (Attrs){list.result.bits & attr_bits_of(ATTR_CLASS_ABI)};
        func_symbol(f)->attrs = attrs_intern(f->module, &list);
    }
    EACH_BLOCK (b, f) {
        Value last = block_terminator(f, b);
        if (value_op(f, last) == OP_RET && !must_tail_call_before(f, last))
            operand_set(f, last, 0, const_poison(f, func_result_type(f)));
    }
    return true;
}

InformedSource source_informed_by_callers(const Func *source, const Func *target)
{
    Arena arena = {0};
    RangeFinder finder = range_finder_new(source, &arena);
    InformedSource informed = {0};
    /* The target's module may make calls of a speculatable function that the source's does not. */
    if (symbol_is_private(&finder.usage, source->symbol) &&
        !(func_attrs(target)->function.bits & ATTR_SPECULATABLE)) {
        informed.f = func_clone(source);
        if (source->module != target->module) {
            informed.f->module = informed.copy = module_clone(source->module);
            func_free(func_symbol(informed.f)->body);
            func_symbol(informed.f)->body = informed.f;
        }
        CallPlaces calls = calls_of(source, source->symbol, &arena);
        bool has_changed = substitute_constants(informed.f, target, &calls);
        has_changed |= informed.copy && adopt_attributes(informed.f, target, &finder, source);
        has_changed |= returns_only_poison(target) && result_is_ignored(target, &arena) &&
                       drop_result(informed.f, informed.copy);
        if (!has_changed) {
            informed_source_free(informed);
            informed = (InformedSource){0};
        }
    }
    arena_free(&arena);
    return informed;
}

void informed_source_free(InformedSource informed)
{
    if (informed.copy)
        module_free(informed.copy);
    else
        func_free(informed.f);
}
