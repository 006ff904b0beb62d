/* Copies a function for a small callback that is passed to it by name, as a comparator is to a
 * sort. In the copy the calls are direct, and can be inlined. A copy that passes the callback on is
 * such a caller in its turn, so a recursive function ends up calling its own copy. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/constant.h"
#include "optimizer/ir/exceptions.h"

/* The first two are in instructions. */
enum { MAX_CALLBACK_SIZE = 80, MAX_COPY_SIZE = 1000, MAX_HANDOVERS = 3, MAX_PARAMETERS = 16 };
enum { SEARCH_BUDGET = 32 };

typedef struct Binding {
    SymbolId callee;
    uint32_t parameter;
    SymbolId callback;
} Binding;

typedef struct Specializer {
    PassContext *context;
    IdMap copies; /* from a Binding to its copy, or to its callee if it gets none */
    Value call;
    SymbolId copy;
    Binding binding;
} Specializer;

/* The body that a call to `id` is sure to run, if it has at most `size` instructions. */
static const Func *small_body(const Module *m, SymbolId id, uint32_t size)
{
    const Symbol *symbol = module_symbol(m, id);
    if (!symbol->body || symbol_is_interposable(symbol) ||
        symbol->body->insts.count - symbol->body->deleted_count > 4 * size)
        return NULL;
    return func_size(symbol->body) <= size ? symbol->body : NULL;
}

static const Func *copyable_callee(const Func *f, Value call)
{
    const Func *callee = small_body(f->module, call_callee(f, call), MAX_COPY_SIZE);
    if (!callee || inst_at(f, call)->aux != func_symbol(callee)->type ||
        func_attrs(callee)->function.unmodelled || func_rigid_control(callee))
        return NULL;
    return callee;
}

/* Whether `f`, or a function that it hands the parameter to, calls it in a loop or a recursion. */
static bool calls_often(const Func *f, uint32_t parameter, bool repeats, uint32_t handovers,
                        uint32_t *budget, Arena *arena)
{
    if (parameter >= f->parameter_count || handovers > MAX_HANDOVERS || !*budget)
        return false;
    --*budget;
    const Loops *loops = loops_compute(f, dom_compute(f, arena), arena);
    EACH_USE (use, f, func_arg(parameter))
        repeats |= value_op(f, use_user(f, use)) == OP_CALL &&
                   call_callee(f, use_user(f, use)) == f->symbol;
    EACH_USE (use, f, func_arg(parameter)) {
        Value call = use_user(f, use);
        if (value_op(f, call) != OP_CALL || call_callee(f, call) == f->symbol)
            continue;
        bool often = repeats || loop_depth(loops, value_block(f, call));
        const Func *next = copyable_callee(f, call);
        if (use_index(f, use) == 0 ? often
                                   : next && calls_often(next, use_index(f, use) - 1, often,
                                                         handovers + 1, budget, arena))
            return true;
    }
    return false;
}

static SymbolId add_copy(Module *m, const Func *original, SymbolId callback)
{
    const Symbol *model = func_symbol(original);
    const char *stem =
        arena_format(&m->arena, "%s.%s", model->name, module_symbol(m, callback)->name);
    const char *name = stem;
    for (uint32_t number = 1; module_find(m, name) != NO_SYMBOL; number++)
        name = arena_format(&m->arena, "%s.%u", stem, number);
    SymbolId id = module_add(m, name, SYMBOL_FUNCTION, model->type);
    Symbol *copy = module_symbol(m, id);
    copy->linkage = LINKAGE_INTERNAL;
    copy->align = model->align;
    copy->attrs = model->attrs;
    copy->line = model->line;
    copy->section = model->section;
    copy->personality = model->personality;
    copy->body = func_clone(original);
    copy->body->symbol = id;
    return id;
}

static bool bind_parameter(PassContext *context, void *specializer)
{
    Binding binding = ((const Specializer *)specializer)->binding;
    value_replace_uses(context->f, func_arg(binding.parameter),
                       const_symbol(context->f, binding.callback));
    return pass_global_usage(context)->relied_on = true;
}

static bool call_copy(PassContext *context, void *specializer)
{
    const Specializer *s = specializer;
    operand_set(context->f, s->call, 0, const_symbol(context->f, s->copy));
    return pass_global_usage(context)->relied_on = true;
}

static SymbolId make_copy(Specializer *s, const Func *callee)
{
    PassContext *context = s->context;
    Binding binding = s->binding;
    uint32_t budget = SEARCH_BUDGET;
    if (!small_body(context->module, binding.callback, MAX_CALLBACK_SIZE) ||
        (attrs_parameter(func_attrs(callee), binding.parameter)->bits & ATTR_BYVAL) ||
        !value_is_used(callee, func_arg(binding.parameter)) ||
        !pass_may_copy(context, func_size(callee)) ||
        !pass_heuristic(
            context, calls_often(callee, binding.parameter, false, 0, &budget, context->scratch)))
        return binding.callee;
    if (!pass_global_usage(context))
        pass_survey_module(context);
    pass_note_copy(context, func_size(callee));
    SymbolId copy = add_copy(context->module, callee, binding.callback);
    pass_edit(context, module_symbol(context->module, copy)->body, bind_parameter, s);
    return copy;
}

static bool specialize_call(Specializer *s, Func *f, Value call)
{
    bool changed = false;
    for (uint32_t i = 1; i < operand_count(f, call) && i <= MAX_PARAMETERS; i++) {
        const Inst *argument = inst_at(f, operand(f, call, i));
        if (argument->op != OP_SYMBOL || !module_symbol(f->module, argument->aux)->body)
            continue;
        const Func *callee = copyable_callee(f, call);
        if (!callee || i > callee->parameter_count)
            break;
        s->binding = (Binding){callee->symbol, i - 1, argument->aux};
        uint64_t key = ((uint64_t)callee->symbol << 32 | argument->aux) * MAX_PARAMETERS + i - 1;
        if (!idmap_get(&s->copies, key))
            idmap_put(&s->copies, key, make_copy(s, callee));
        s->call = call;
        s->copy = idmap_get(&s->copies, key);
        if (s->copy != callee->symbol)
            changed |= pass_edit(s->context, f, call_copy, s);
    }
    return changed;
}

bool run_specialize(PassContext *context)
{
    Specializer s = {context, {.arena = context->scratch}};
    bool changed = false;
    EACH_SYMBOL (id, context->module) {
        Func *f = module_symbol(context->module, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_op(f, v) == OP_CALL)
                changed |= specialize_call(&s, f, v);
    }
    return changed;
}
