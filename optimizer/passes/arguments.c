/* What every call to an internal function has in common holds for its parameters.
 *
 * A parameter that is always given one constant becomes that constant. One that is always given an
 * object which nothing else can reach becomes noalias; without type-based aliasing, that is what
 * keeps the fields of a caller's struct in registers. A recursive call may pass the parameter on.
 * Callers come first, so both facts travel down a chain of calls. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/references.h"

enum { MAX_COMPARED_ARGUMENTS = 16 };

/* What the calls so far have passed to one parameter. */
typedef struct Passed {
    const Func *caller;
    Value constant; /* of `caller`; NO_VALUE once two calls have differed */
    bool shared;
} Passed;

typedef struct Callee {
    uint32_t calls_seen;
    Passed *passed;
} Callee;

static bool is_simple_constant(const Func *f, Value v)
{
    if (value_op(f, v) == OP_SYMBOL)
        return true;
    return value_op(f, v) == OP_CONST && scalar_bits(value_type(f, v)) <= 64;
}

static void note_constant(Passed *passed, const Func *f, Value v)
{
    bool agrees = is_simple_constant(f, v);
    if (agrees && passed->caller) {
        const Inst *earlier = inst_at(passed->caller, passed->constant);
        agrees = earlier->op == value_op(f, v) && earlier->bits == inst_at(f, v)->bits;
    }
    passed->caller = f;
    passed->constant = agrees ? v : NO_VALUE;
}

/* During the call, only this argument leads to its object. */
static bool is_exclusive(Alias *alias, Value call, uint32_t index)
{
    const Func *f = alias_func(alias);
    if (value_type(f, operand(f, call, index)) != TYPE_PTR ||
        operand_count(f, call) > MAX_COMPARED_ARGUMENTS)
        return false;
    Location own = alias_location(alias, operand(f, call, index), UNKNOWN_SIZE);
    if (!alias_is_unshared(alias, own.object))
        return false;
    for (uint32_t i = 1; i < operand_count(f, call); i++) {
        Value v = operand(f, call, i);
        if (i == index || value_type(f, v) != TYPE_PTR || value_is_constant(f, v))
            continue;
        Location other = alias_location(alias, v, UNKNOWN_SIZE);
        if (!alias_distinct_objects(alias, &own, &other))
            return false;
    }
    return true;
}

/* Only the callee's own attribute can be widened to allow an access by name. */
static bool site_limits_memory(const Func *f, Value call, uint32_t index)
{
    return value_op(f, operand(f, call, index + 1)) != OP_CONST &&
           attrs_get(f->module, inst_at(f, call)->attrs)->function.memory_denied;
}

static void note_call(Callee *callee, Alias *alias, Value call, Arena *arena)
{
    const Func *f = alias_func(alias);
    uint32_t count = (uint32_t)type_info(f->module, inst_at(f, call)->aux)->count;
    if (!callee->passed)
        callee->passed = ARENA_ARRAY(arena, Passed, count);
    callee->calls_seen++;
    for (uint32_t i = 0; i < count; i++) {
        Passed *passed = &callee->passed[i];
        if (call_callee(f, call) != f->symbol || operand(f, call, i + 1) != func_arg(i))
            note_constant(passed, f, operand(f, call, i + 1));
        if (site_limits_memory(f, call, i))
            *passed = (Passed){f, NO_VALUE, passed->shared};
        passed->shared = passed->shared || !is_exclusive(alias, call, i + 1);
    }
}

/* The callee, if `v` calls a function that is only ever called by name. */
static SymbolId internal_callee(PassContext *context, const Func *f, Value v)
{
    SymbolId id = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
    bool internal =
        module_symbol(f->module, id)->body && !pass_global_usage(context)->symbols.items[id].usage;
    return internal ? id : NO_SYMBOL;
}

/* With `own`, only the recursive calls; otherwise only the others. */
static void note_calls(PassContext *context, Callee *callees, const Func *f, bool own)
{
    Alias *alias = alias_new(f, NULL, context->scratch);
    for (Value v = 1; v < f->insts.count; v++) {
        SymbolId id = internal_callee(context, f, v);
        if (id != NO_SYMBOL && (id == f->symbol) == own)
            note_call(&callees[id], alias, v, context->scratch);
    }
}

static AttrsId with_noalias(Module *m, AttrsId attrs, const Callee *callee, uint32_t count,
                            Arena *arena)
{
    AttrList list = *attrs_get(m, attrs);
    Attrs *parameters = ARENA_ARRAY(arena, Attrs, count);
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] = *attrs_parameter(&list, i);
        if (!callee->passed[i].shared && !(parameters[i].bits & ATTR_BYVAL))
            parameters[i].bits |= ATTR_NOALIAS;
    }
    list.parameters = parameters;
    list.parameter_count = count;
    return attrs_intern(m, &list);
}

/* What the function did through the parameter it will now do to a named object, which its
 * attributes must allow. */
static void allow_access_by_name(Func *f)
{
    AttrList list = *func_attrs(f);
    if (!(list.function.memory_denied & MEMORY_READ_ARGUMENT))
        list.function.memory_denied &= (uint8_t) ~(MEMORY_READ_OTHER | MEMORY_READ_ERRNO);
    if (!(list.function.memory_denied & MEMORY_WRITE_ARGUMENT))
        list.function.memory_denied &= (uint8_t) ~(MEMORY_WRITE_OTHER | MEMORY_WRITE_ERRNO);
    func_symbol(f)->attrs = attrs_intern(f->module, &list);
}

static bool substitute_parameters(PassContext *context, void *callee)
{
    Func *f = context->f;
    GlobalUsage *usage = pass_global_usage(context);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Passed passed = ((const Callee *)callee)->passed[i];
        if (passed.constant == NO_VALUE || !value_is_used(f, func_arg(i)) ||
            (attrs_parameter(func_attrs(f), i)->bits & (ATTR_BYVAL | ATTR_NOALIAS)))
            continue;
        if (value_op(passed.caller, passed.constant) == OP_SYMBOL)
            allow_access_by_name(f);
        value_replace_uses(f, func_arg(i), const_import(f, passed.caller, passed.constant));
        usage->relied_on = true;
    }
    return usage->relied_on;
}

/* The recursive calls are judged on the assumption that the others have it right. */
static bool specialize(PassContext *context, Callee *callees, Func *f)
{
    Module *m = context->module;
    Symbol *symbol = func_symbol(f);
    Callee *callee = &callees[f->symbol];
    AttrsId stated = symbol->attrs;
    symbol->attrs = with_noalias(m, stated, callee, f->parameter_count, context->scratch);
    note_calls(context, callees, f, true);
    bool complete =
        callee->calls_seen == pass_global_usage(context)->symbols.items[f->symbol].calls;
    if (!complete ||
        symbol->attrs != with_noalias(m, stated, callee, f->parameter_count, context->scratch))
        symbol->attrs = stated;
    bool changed = symbol->attrs != stated;
    return (complete && pass_edit(context, f, substitute_parameters, callee)) || changed;
}

bool run_arguments(PassContext *context)
{
    Module *m = context->module;
    pass_survey_module(context);
    IdList order = symbols_bottom_up(m, true, context->scratch);
    Callee *callees = ARENA_ARRAY(context->scratch, Callee, m->symbols.count);
    bool changed = false;
    for (uint32_t i = order.count; i-- > 0;) {
        Func *f = module_symbol(m, order.items[i])->body;
        if (f && callees[f->symbol].passed)
            changed |= specialize(context, callees, f);
        if (f)
            note_calls(context, callees, f, false);
    }
    return changed;
}
