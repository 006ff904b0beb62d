/* Infers what a call to this function can do, and states it in the function's attributes: which
 * memory it touches, whether it returns, and which pointer parameters it keeps or writes through.
 * Callees come first, so their attributes are known; around a cycle of calls they are not, which
 * is safe.
 *
 * Later passes may add a load beside a store, so whatever is written counts as read too. */
#include "optimizer/passes/pass.h"

#include "optimizer/passes/edit.h"

enum {
    ARGUMENT_MEMORY = MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT,
    OTHER_MEMORY = MEMORY_READ_OTHER | MEMORY_WRITE_OTHER,
    ERRNO_MEMORY = MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO,
};

typedef struct Effects {
    const Func *f;
    Alias *alias;
    const GlobalUsage *usage;
    unsigned memory;
    GlobalSet reads;
    GlobalSet writes;
    bool may_leave;
    bool may_unwind;
    bool may_return;
    bool calls_itself;
} Effects;

static unsigned memory_kinds(const Effects *e, const Location *location)
{
    switch (value_op(e->f, location->object)) {
    case OP_ALLOCA: return 0;
    case OP_ARG: return ARGUMENT_MEMORY;
    case OP_SYMBOL:
        if (alias_is_constant(e->alias, location))
            return 0;
        return module_symbol(e->f->module, inst_at(e->f, location->object)->aux)->data
                   ? OTHER_MEMORY
                   : OTHER_MEMORY | ERRNO_MEMORY;
    default: return ARGUMENT_MEMORY | OTHER_MEMORY | ERRNO_MEMORY;
    }
}

/* A confined variable is only ever reached from its name. */
static GlobalSet confined_variables(const Effects *e, Value object)
{
    switch (value_op(e->f, object)) {
    case OP_SYMBOL: {
        SymbolId id = inst_at(e->f, object)->aux;
        return global_is_confined(e->usage, id) ? global_set_of(id) : 0;
    }
    case OP_ALLOCA:
    case OP_ARG:
    case OP_LOAD:
    case OP_CALL: return 0;
    default: return ~(GlobalSet)0;
    }
}

static void note_access(Effects *e, Value address, bool writes)
{
    Location location = {.object = alias_object(e->alias, address)};
    e->memory |= memory_kinds(e, &location) & (writes ? MEMORY_ALL : MEMORY_READS);
    e->reads |= confined_variables(e, location.object);
    e->writes |= writes ? confined_variables(e, location.object) : 0;
}

static void note_anything(Effects *e)
{
    e->memory = MEMORY_ALL;
    e->reads = e->writes = ~(GlobalSet)0;
}

/* `allowed` is what the callee may do. */
static void note_arguments(Effects *e, Value call, unsigned allowed)
{
    const Func *f = e->f;
    for (uint32_t i = 1; i < operand_count(f, call); i++) {
        Type type = value_type(f, operand(f, call, i));
        if (type != TYPE_PTR) {
            if (!type_is_scalar(type) && (allowed & ARGUMENT_MEMORY))
                e->memory = MEMORY_ALL;
            continue;
        }
        AttrBits bits = call_argument_bits(f, call, i);
        if ((bits & ATTR_BYVAL) || (allowed & ARGUMENT_MEMORY))
            note_access(e, operand(f, call, i),
                        (allowed & MEMORY_WRITE_ARGUMENT) &&
                            !(bits & (ATTR_BYVAL | ATTR_READONLY)));
    }
}

static void note_call(Effects *e, Value call)
{
    const Func *f = e->f;
    SymbolId callee = call_callee(f, call);
    if (callee == f->symbol) {
        e->calls_itself = true;
        return;
    }
    unsigned allowed = MEMORY_ALL & ~(unsigned)call_memory_denied(f, call);
    e->memory |= allowed & ~(unsigned)ARGUMENT_MEMORY;
    /* What is other memory to the callee may be reached through an argument that escaped here. */
    e->memory |= (allowed & MEMORY_READ_OTHER ? MEMORY_READ_ARGUMENT : 0) |
                 (allowed & MEMORY_WRITE_OTHER ? ARGUMENT_MEMORY : 0);
    e->may_unwind |= !(call_attr_bits(f, call) & ATTR_NOUNWIND);
    note_arguments(e, call, allowed);
    SymbolUsage summary = {0};
    if (e->usage && callee < e->usage->symbols.count)
        summary = e->usage->symbols.items[callee];
    e->reads |= allowed & MEMORY_READ_OTHER ? ~summary.never_reads : 0;
    e->writes |= allowed & MEMORY_WRITE_OTHER ? ~summary.never_writes : 0;
}

static void note_inst(Effects *e, Value v)
{
    const Func *f = e->f;
    Op op = value_op(f, v);
    e->may_return |= op == OP_RET || op == OP_GUARD || op == OP_DEOPTIMIZE;
    /* A call that only prefetches would be deleted, were it known to return. */
    e->may_leave |= op == OP_PREFETCH;
    if (!op_has(op, TRAIT_READS | TRAIT_WRITES | TRAIT_MAY_LEAVE))
        return;
    e->may_leave |= (inst_traits(f, v) & TRAIT_MAY_LEAVE) != 0;
    if (!inst_is_simple(f, v)) {
        e->memory = MEMORY_ALL;
        e->may_leave = true;
    }
    switch (op) {
    case OP_LOAD:
    case OP_LOAD_RELATIVE: note_access(e, operand(f, v, 0), false); break;
    case OP_MEMCPY:
    case OP_MEMMOVE:
        note_access(e, operand(f, v, 1), false);
        note_access(e, operand(f, v, 0), true);
        break;
    case OP_STORE:
    case OP_MEMSET:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: note_access(e, operand(f, v, 0), true); break;
    case OP_CALL: note_call(e, v); break;
    default: note_anything(e); e->may_leave = e->may_unwind = true;
    }
}

/* A recursive call does to its arguments what the rest of the function does to any memory. */
static void note_recursion(Effects *e)
{
    const Func *f = e->f;
    unsigned allowed = (e->memory & MEMORY_READS ? MEMORY_READ_ARGUMENT : 0) |
                       (e->memory & MEMORY_WRITES ? MEMORY_WRITE_ARGUMENT : 0);
    for (Value v = 1; v < f->insts.count; v++)
        if (value_op(f, v) == OP_CALL && call_callee(f, v) == f->symbol)
            note_arguments(e, v, allowed);
}

static bool has_cycle(PassContext *context)
{
    const Func *f = context->f;
    const bool *entries = find_cycle_entries(f, pass_dominators(context)->order, context->scratch);
    EACH_BLOCK (b, f)
        if (entries[b])
            return true;
    return false;
}

static AttrBits parameter_bits(const Func *f, uint32_t index, AttrBits stated)
{
    if (value_type(f, func_arg(index)) != TYPE_PTR || (stated & (ATTR_BYVAL | ATTR_RETURNED)))
        return 0;
    PointerUsage usage = pointer_usage(f, func_arg(index));
    if (usage & (USAGE_ESCAPES | USAGE_COMPARED))
        return 0;
    bool reads_only =
        !(usage & USAGE_WRITTEN) && !(stated & (ATTR_READNONE | ATTR_WRITEONLY | ATTR_WRITABLE));
    bool has_captures = attrs_find(attrs_parameter(func_attrs(f), index), ATTRIBUTE_CAPTURES);
    return (has_captures ? 0 : ATTR_NOCAPTURE) | (reads_only ? ATTR_READONLY : 0);
}

static AttrsId inferred_attrs(PassContext *context, const Effects *e)
{
    const Func *f = e->f;
    AttrList list = *func_attrs(f);
    Attrs *parameters = ARENA_ARRAY(context->scratch, Attrs, f->parameter_count);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        parameters[i] = *attrs_parameter(&list, i);
        parameters[i].bits |= parameter_bits(f, i, parameters[i].bits);
    }
    list.parameters = parameters;
    list.parameter_count = f->parameter_count;
    list.function.memory_denied |= (uint8_t)~e->memory;
    if (!e->may_unwind)
        list.function.bits |= ATTR_NOUNWIND;
    if (!e->may_return && e->may_leave && !(list.function.bits & ATTR_WILLRETURN))
        list.function.bits |= ATTR_NORETURN;
    if (!e->may_leave && !(list.function.bits & ATTR_NORETURN) && !has_cycle(context))
        list.function.bits |= ATTR_WILLRETURN;
    return attrs_intern(f->module, &list);
}

static bool is_the_definition(const Symbol *symbol)
{
    return symbol_is_local(symbol) ||
           (symbol->linkage == LINKAGE_EXTERNAL && !symbol_is_interposable(symbol));
}

bool run_effects(PassContext *context)
{
    Func *f = context->f;
    Symbol *symbol = func_symbol(f);
    if (symbol->body != f || !is_the_definition(symbol))
        return false;
    GlobalUsage *usage = pass_global_usage(context);
    Effects e = {.f = f, .alias = pass_alias(context), .usage = usage};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            note_inst(&e, v);
    if (e.calls_itself)
        note_recursion(&e);
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (attrs_parameter(func_attrs(f), i)->bits & ATTR_WRITABLE)
            e.memory |= ARGUMENT_MEMORY;
    if (usage && f->symbol < usage->symbols.count) {
        usage->symbols.items[f->symbol].never_reads = ~e.reads;
        usage->symbols.items[f->symbol].never_writes = ~e.writes;
    }
    AttrsId attrs = inferred_attrs(context, &e);
    if (attrs != symbol->attrs)
        pass_count_change(context);
    symbol->attrs = attrs;
    return false;
}
