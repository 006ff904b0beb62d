/* Calls to helpers, to unknown functions and to the C library. */
#include "fuzz/generate/generator.h"

#include "optimizer/ir/libfunc.h"

#include <string.h>

enum { MOST_ARGUMENTS = 24 };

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

static Value call_helper(Generator *g, uint32_t depth)
{
    const Helper *helper = g->helpers.count ? &g->helpers.items[below(g, g->helpers.count)] : NULL;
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
    return call;
}

Value make_call(Generator *g, Type t, uint32_t depth)
{
    Value call = call_helper(g, depth);
    if (!call || type_of(g, call) == TYPE_VOID)
        return NO_VALUE;
    if (type_is_aggregate(g->m, type_of(g, call)))
        call = build_extract_field(&g->at, call,
                                   below(g, (uint32_t)type_info(g->m, type_of(g, call))->count));
    return convert(g, call, t);
}

void write_call(Generator *g)
{
    Value call = call_helper(g, 1);
    if (type_of(g, call) != TYPE_VOID)
        mix(g, call);
    for (uint32_t i = 0; call && i < operand_count(g->f, call); i++)
        if (value_op(g->f, operand(g->f, call, i)) == OP_ALLOCA && percent(g, 60))
            mix(g, build_load(&g->at, TYPE_I32, operand(g->f, call, i), 1));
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

static Value call_library(Generator *g, LibFunc function, const Value *arguments, uint32_t count)
{
    Type type = libfunc_type(g->m, function);
    SymbolId callee = module_declare(g->m, libfunc_name(function), type);
    return build_call(&g->at, type, const_symbol(g->f, callee), arguments, count);
}

/* The engines see the arguments where the calling convention puts them, which checks it. */
void write_unknown_call(Generator *g)
{
    bool variadic = percent(g, 20);
    uint32_t count = between(g, variadic, percent(g, 30) ? 18 : 3);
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
    if (result != TYPE_VOID)
        mix(g, remember(g, call));
}

void call_printf(Generator *g, const char *format, const Value *values, uint32_t count)
{
    size_t size = strlen(format) + 1;
    SymbolId id = add_global(g, "format", type_array(g->m, TYPE_I8, size), 1);
    Symbol *symbol = module_symbol(g->m, id);
    symbol->linkage = LINKAGE_PRIVATE;
    symbol->flags = SYMBOL_CONSTANT;
    symbol->data->bytes = arena_copy(&g->m->arena, format, size);
    Value arguments[MOST_ARGUMENTS] = {const_symbol(g->f, id)};
    memcpy(arguments + 1, values, count * sizeof *values);
    call_library(g, LIB_printf, arguments, count + 1);
}

/* An unknown function cannot tell its variadic arguments. printf can. */
static void write_printing(Generator *g)
{
    Value values[MOST_ARGUMENTS];
    uint32_t count = between(g, 1, percent(g, 30) ? 18 : 3);
    const char *format = "\n";
    for (uint32_t i = count; i-- > 0;) {
        Type t = has(g, FEATURE_FLOATS) && percent(g, 60) ? TYPE_DOUBLE
                                                          : ONE_OF(g, Type, TYPE_I32, TYPE_I64);
        values[i] = without_nan(g, argument_for(g, t, NULL, 1));
        format = arena_format(&g->arena, " %s%s",
                              t == TYPE_DOUBLE ? "%a"
                              : t == TYPE_I64  ? "%lx"
                                               : "%x",
                              format);
    }
    call_printf(g, format, values, count);
}

static void write_heap_object(Generator *g)
{
    enum { SIZE = 32 };
    Scope scope = scope_open(g);
    Value sizes[] = {const_int(g->f, TYPE_I64, 1), const_int(g->f, TYPE_I64, SIZE)};
    bool is_zeroed = percent(g, 50);
    Value object = is_zeroed ? call_library(g, LIB_calloc, sizes, 2)
                             : call_library(g, LIB_malloc, sizes + 1, 1);
    if (!is_zeroed) {
        Value arguments[] = {object, defined_expression(g, TYPE_I32, 0), sizes[1]};
        object = call_library(g, LIB_memset, arguments, 3);
    }
    add_region(g, (Region){object, SIZE, 16, true});
    write_store(g);
    write_store(g);
    mix(g, build_load(&g->at, TYPE_I64, object, 16));
    call_library(g, LIB_free, &object, 1);
    scope_close(g, scope);
}

static void call_on_bytes(Generator *g, Region x, Region y, uint32_t size)
{
    Value arguments[] = {x.base, y.base, const_int(g->f, TYPE_I64, size)};
    add_region(g, x);
    if (percent(g, 50))
        write_store(g);
    if (percent(g, 25)) {
        call_library(g, LIB_memmove, arguments, 3);
        return;
    }
    Value order = call_library(g, LIB_memcmp, arguments, 3);
    mix(g, build_compare(&g->at, ONE_OF(g, Predicate, PRED_EQ, PRED_SLT), order,
                         const_zero(g->f, TYPE_I32)));
}

void write_library_call(Generator *g)
{
    Region x;
    Region y;
    uint32_t size = between(g, 1, 8);
    if (!g->options->with_main && percent(g, 25)) {
        write_printing(g);
    } else if (percent(g, 25)) {
        write_heap_object(g);
    } else if (percent(g, 70) && some_region(g, size, true, &x) &&
               some_region(g, size, false, &y)) {
        call_on_bytes(g, x, y, size);
    } else if (has(g, FEATURE_FLOATS)) {
        Value real = build_unary(&g->at, OP_FABS, 0, defined_expression(g, TYPE_DOUBLE, 1));
        LibFunc function = percent(g, 50) ? LIB_sqrt : percent(g, 50) ? LIB_floor : LIB_fabs;
        mix(g, remember(g, call_library(g, function, &real, 1)));
    } else {
        Value number = expression_fitting(g, TYPE_I32, 31, true, 1);
        mix(g, remember(g, call_library(g, LIB_abs, &number, 1)));
    }
}
