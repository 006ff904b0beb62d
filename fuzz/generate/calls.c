/* Calls to helpers and to unknown functions. */
#include "fuzz/generate/generator.h"

enum { MOST_ARGUMENTS = MOST_PARAMETERS };

static Value argument_for(Generator *g, Type t, const Attrs *attrs, uint32_t depth)
{
    if (t != TYPE_PTR) {
        Risk outer = g->risk;
        g->risk = outer == RISK_POISON ? RISK_NONE : outer;
        Value v =
            percent(g, 25) ? some_constant(g, t) : expression(g, t, percent(g, 70) ? 0 : depth);
        g->risk = outer;
        return v;
    }
    uint32_t size =
        (uint32_t)(attrs->pointee ? type_size(g->m, attrs->pointee) : attrs->dereferenceable);
    Region region;
    if (!some_region(g, size, !attrs->pointee, &region))
        return NO_VALUE;
    Region part = part_of(g, region, size, 0);
    return part.align >= attrs->align     ? part.base
           : region.align >= attrs->align ? region.base
                                          : NO_VALUE;
}

/* A function of the same type and attributes, to choose between at run time. */
static Value callee_value(Generator *g, const Helper *helper)
{
    Value callee = const_symbol(g->f, helper->symbol);
    const Symbol *symbol = module_symbol(g->m, helper->symbol);
    const Helper *other = &g->helpers.items[below(g, g->helpers.count)];
    const Symbol *twin = module_symbol(g->m, other->symbol);
    if (twin->type != symbol->type || twin->attrs != symbol->attrs ||
        other->iterations > helper->iterations || percent(g, 70))
        return callee;
    Value test = condition(g, 0);
    return build_select(&g->at, test, callee, const_symbol(g->f, other->symbol));
}

/* No helper keeps a pointer, so it reaches our frame through its arguments or not at all. */
static bool may_be_in_frame(const Generator *g, Value v)
{
    while (value_op(g->f, v) == OP_GEP)
        v = operand(g->f, v, 0);
    if (value_op(g->f, v) == OP_ARG)
        return attrs_parameter(func_attrs(g->f), inst_at(g->f, v)->aux)->bits & ATTR_BYVAL;
    return type_of(g, v) == TYPE_PTR && value_op(g->f, v) != OP_SYMBOL;
}

void mark_some_tail_call(Generator *g, Value call)
{
    for (uint32_t i = 1; i < operand_count(g->f, call); i++)
        if (may_be_in_frame(g, operand(g->f, call, i)))
            return;
    inst_at(g->f, call)->flags |= percent(g, 60) ? FLAG_TAIL : 0;
}

static const Helper *some_helper(Generator *g)
{
    uint32_t count = g->helpers.count;
    return count ? &g->helpers.items[percent(g, 30) ? count - 1 : below(g, count)] : NULL;
}

static Value call_helper(Generator *g, const Helper *helper, uint32_t depth)
{
    if (!helper || trips_allowed(g, helper->iterations) < helper->iterations)
        return NO_VALUE;
    const Symbol *symbol = module_symbol(g->m, helper->symbol);
    const TypeInfo *type = type_info(g->m, symbol->type);
    AttrList attrs = *attrs_get(g->m, symbol->attrs);
    Value arguments[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < type->count; i++) {
        arguments[i] = argument_for(g, type->members[i], attrs_parameter(&attrs, i), depth);
        if (!arguments[i])
            return NO_VALUE;
    }
    g->w.most_iterations = MAX(g->w.most_iterations, g->w.iterations * helper->iterations);
    Value call =
        build_call(&g->at, symbol->type, callee_value(g, helper), arguments, (uint32_t)type->count);
    attrs.function = (Attrs){0};
    inst_at(g->f, call)->attrs = attrs_intern(g->m, &attrs);
    mark_some_tail_call(g, call);
    return call;
}

Value make_last_call(Generator *g, Type t)
{
    const Helper *helper = some_helper(g);
    bool fits = helper && type_info(g->m, module_symbol(g->m, helper->symbol)->type)->element == t;
    return fits ? call_helper(g, helper, 1) : NO_VALUE;
}

Value make_call(Generator *g, Type t, uint32_t depth)
{
    Value call = call_helper(g, some_helper(g), depth);
    if (!call || type_of(g, call) == TYPE_VOID)
        return NO_VALUE;
    if (type_is_aggregate(g->m, type_of(g, call)))
        call = build_extract_field(&g->at, call,
                                   below(g, (uint32_t)type_info(g->m, type_of(g, call))->count));
    return convert(g, call, t);
}

void write_call(Generator *g)
{
    Value call = call_helper(g, some_helper(g), 1);
    if (type_of(g, call) != TYPE_VOID)
        mix(g, call);
    for (uint32_t i = 0; call && i < operand_count(g->f, call); i++)
        if (value_op(g->f, operand(g->f, call, i)) == OP_ALLOCA && percent(g, 60))
            mix(g, build_load(&g->at, TYPE_I8, operand(g->f, call, i), 1));
}

static Value call_named(Generator *g, const char *name, Type result, const Value *arguments,
                        uint32_t count, bool variadic)
{
    Type parameters[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = type_of(g, arguments[i]);
    Type type = type_function(g->m, result, parameters, variadic ? 1 : count, variadic);
    return build_call(&g->at, type, const_symbol(g->f, module_declare(g->m, name, type)), arguments,
                      count);
}

/* The engines see the arguments where the calling convention puts them, which checks it. */
void write_unknown_call(Generator *g)
{
    bool variadic = percent(g, 20);
    uint32_t count =
        percent(g, 30) ? long_tail(g, variadic, 18, MOST_ARGUMENTS) : between(g, variadic, 3);
    Value arguments[MOST_ARGUMENTS];
    Attrs attrs[MOST_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        Type t = !variadic && percent(g, 50)                ? some_passed_type(g)
                 : has(g, FEATURE_FLOATS) && percent(g, 50) ? TYPE_DOUBLE
                                                            : ONE_OF(g, Type, TYPE_I32, TYPE_I64);
        arguments[i] = without_nan(g, argument_for(g, t, NULL, 1));
        attrs[i].bits = some_extension(g, t);
    }
    Type result =
        percent(g, 40) ? some_passed_type(g) : ONE_OF(g, Type, TYPE_VOID, TYPE_I32, TYPE_I64);
    const char *name = arena_format(&g->arena, "unknown%u", g->m->symbols.count);
    if (module_find(g->m, name))
        return;
    Value call = call_named(g, name, result, arguments, count, variadic);
    AttrList list = {.result.bits = some_extension(g, result),
                     .parameter_count = variadic ? 0 : count,
                     .parameters = attrs};
    module_symbol(g->m, module_find(g->m, name))->attrs = inst_at(g->f, call)->attrs =
        attrs_intern(g->m, &list);
    mark_some_tail_call(g, call);
    if (result != TYPE_VOID)
        mix(g, remember(g, call));
}
