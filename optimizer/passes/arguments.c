/* A parameter of an internal function becomes a constant if every call passes that constant, or
 * is a recursive call that passes the parameter on. Callers come first, so a constant can travel
 * down a chain of calls. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/references.h"

/* A value of some caller. */
typedef struct Passed {
    const Func *caller;
    Value value;
} Passed;

typedef struct Callee {
    uint32_t calls_seen;
    Passed *passed; /* by parameter; `value` is NO_VALUE once two calls have differed */
} Callee;

static bool is_simple_constant(const Func *f, Value v)
{
    if (value_op(f, v) == OP_SYMBOL)
        return true;
    return value_op(f, v) == OP_CONST && scalar_bits(value_type(f, v)) <= 64;
}

static bool same_constant(Passed a, Passed b)
{
    const Inst *first = inst_at(a.caller, a.value);
    const Inst *second = inst_at(b.caller, b.value);
    return first->op == second->op && first->bits == second->bits;
}

static void note_call(Callee *callee, const Func *f, Value call, Arena *arena)
{
    uint32_t count = (uint32_t)type_info(f->module, inst_at(f, call)->aux)->count;
    if (!callee->passed)
        callee->passed = ARENA_ARRAY(arena, Passed, count);
    callee->calls_seen++;
    for (uint32_t i = 0; i < count; i++) {
        Passed now = {f, operand(f, call, i + 1)};
        Passed *known = &callee->passed[i];
        if (call_callee(f, call) == f->symbol && now.value == func_arg(i))
            continue;
        bool agrees = is_simple_constant(f, now.value) &&
                      (!known->caller || (known->value != NO_VALUE && same_constant(*known, now)));
        *known = (Passed){f, agrees ? now.value : NO_VALUE};
    }
}

/* With `own`, only the recursive calls; otherwise only the others. */
static void note_calls(PassContext *context, Callee *callees, const Func *f, bool own)
{
    const GlobalUsage *usage = pass_global_usage(context);
    for (Value v = 1; v < f->insts.count; v++) {
        SymbolId id = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
        if (id != NO_SYMBOL && (id == f->symbol) == own && !usage->symbols.items[id].usage &&
            module_symbol(f->module, id)->kind == SYMBOL_FUNCTION)
            note_call(&callees[id], f, v, context->scratch);
    }
}

static bool substitute_parameters(PassContext *context, void *callee)
{
    Func *f = context->f;
    GlobalUsage *usage = pass_global_usage(context);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Passed passed = ((const Callee *)callee)->passed[i];
        if (passed.value == NO_VALUE || !value_is_used(f, func_arg(i)) ||
            (attrs_parameter(func_attrs(f), i)->bits & (ATTR_BYVAL | ATTR_NOALIAS)))
            continue;
        /* The function's attributes may rule out reaching memory other than by its arguments. */
        if (value_op(passed.caller, passed.value) == OP_SYMBOL &&
            func_attrs(f)->function.memory_denied)
            continue;
        value_replace_uses(f, func_arg(i), const_import(f, passed.caller, passed.value));
        usage->relied_on = true;
    }
    return usage->relied_on;
}

bool run_arguments(PassContext *context)
{
    Module *m = context->module;
    const GlobalUsage *usage = pass_survey_module(context);
    IdList order = symbols_bottom_up(m, true, context->scratch);
    Callee *callees = ARENA_ARRAY(context->scratch, Callee, m->symbols.count);
    bool changed = false;
    for (uint32_t i = order.count; i-- > 0;) {
        SymbolId id = order.items[i];
        Func *f = module_symbol(m, id)->body;
        if (!f)
            continue;
        note_calls(context, callees, f, true);
        if (callees[id].passed && callees[id].calls_seen == usage->symbols.items[id].calls)
            changed |= pass_edit(context, f, substitute_parameters, &callees[id]);
        note_calls(context, callees, f, false);
    }
    return changed;
}
