/* Starts and finishes a function, and checks what the caller hands over in between. */
#include "optimizer/api/builder.h"

#include <string.h>

static const struct {
    Type type;
    const char *name;
} public_types[] = {
    [ASSAY_VOID] = {TYPE_VOID, "void"}, [ASSAY_I1] = {TYPE_I1, "i1"},
    [ASSAY_I8] = {TYPE_I8, "i8"},       [ASSAY_I16] = {TYPE_I16, "i16"},
    [ASSAY_I32] = {TYPE_I32, "i32"},    [ASSAY_I64] = {TYPE_I64, "i64"},
    [ASSAY_F32] = {TYPE_FLOAT, "f32"},  [ASSAY_F64] = {TYPE_DOUBLE, "f64"},
    [ASSAY_PTR] = {TYPE_PTR, "ptr"},
};

bool builder_fail(AssayBuilder *b, const char *format, ...)
{
    Text problem = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&problem, format, arguments);
    va_end(arguments);
    api_fail(b->module, "%s in @%s: %s", b->caller, b->name, text_string(&problem));
    text_free(&problem);
    return false;
}

bool builder_enter(AssayBuilder *b, const char *caller)
{
    b->caller = caller;
    if (b->finished)
        return builder_fail(b, "the function is already finished");
    return !assay_error(b->module);
}

bool builder_enter_path(AssayBuilder *b, const char *caller)
{
    return builder_enter(b, caller) &&
           (b->at.block != NO_BLOCK || builder_fail(b, "no path is open; merge a list first"));
}

Type builder_type(AssayBuilder *b, AssayType type)
{
    if (type < COUNT_OF(public_types))
        return public_types[type].type;
    builder_fail(b, "%d is no AssayType", (int)type);
    return TYPE_VOID;
}

const char *builder_type_name(Type type)
{
    for (size_t i = 0; i < COUNT_OF(public_types); i++)
        if (public_types[i].type == type)
            return public_types[i].name;
    return "aggregate";
}

bool builder_check_at(AssayBuilder *b, Value v, Type type, Block block, const char *role)
{
    const Func *f = b->at.f;
    if (v >= f->insts.count || value_op(f, v) == OP_DELETED || !type_is_scalar(value_type(f, v)))
        return builder_fail(b, "%s is no value of this function", role);
    if (type != TYPE_VOID && value_type(f, v) != type)
        return builder_fail(b, "type mismatch: %s is %s, not %s", role,
                            builder_type_name(value_type(f, v)), builder_type_name(type));
    if (value_is_inst(f, v) && !built_block(b, block)->dead &&
        !builder_dominates(b, value_block(f, v), block))
        return builder_fail(b, "%s is not defined on every path that leads here", role);
    return true;
}

bool builder_check(AssayBuilder *b, Value v, Type type, const char *role)
{
    return builder_check_at(b, v, type, b->at.block, role);
}

static SymbolId declare(AssayBuilder *b, AssayType result, const AssayType *parameters,
                        uint32_t count)
{
    Module *m = b->module->ir;
    Type *types = ARENA_ARRAY(&b->arena, Type, count);
    for (uint32_t i = 0; i < count; i++)
        if ((types[i] = builder_type(b, parameters[i])) == TYPE_VOID)
            return builder_fail(b, "parameter %u is void", i);
    Type type = type_function(m, builder_type(b, result), types, count, false);
    SymbolId id = module_declare(m, b->name, type);
    Symbol *symbol = module_symbol(m, id);
    if (symbol->body || symbol->data || symbol->verbatim)
        return builder_fail(b, "the name is already defined");
    if (symbol->kind == SYMBOL_FUNCTION && symbol->type != type)
        return builder_fail(b, "type mismatch: it was already called with other types");
    /* assay_symbol declares a name that it does not know as a variable. */
    symbol->kind = SYMBOL_FUNCTION;
    symbol->type = type;
    if (result == ASSAY_I1)
        symbol->attrs = attrs_intern(m, &(AttrList){.result.bits = ATTR_ZEROEXT});
    return id;
}

AssayBuilder *assay_define(AssayModule *module, const char *name, AssayType result,
                           const AssayType *parameters, uint32_t count)
{
    Arena *lasting = &module->arena;
    module->grew_since_optimized = true;
    AssayBuilder *b = ARENA_NEW(lasting, AssayBuilder);
    ARENA_PUSH(lasting, &module->builders, b);
    b->module = module;
    b->name = arena_string(lasting, name, strlen(name));
    b->expressions.arena = b->settled.arena = &b->arena;
    SymbolId id = builder_enter(b, __func__) ? declare(b, result, parameters, count) : NO_SYMBOL;
    if (id == NO_SYMBOL)
        return b;
    b->at = builder_at_end(func_define(module->ir, id), ENTRY_BLOCK);
    ARENA_PUSH(&b->arena, &b->blocks, (BuiltBlock){0});
    ARENA_PUSH(&b->arena, &b->blocks, (BuiltBlock){.skip = ENTRY_BLOCK});
    ARENA_PUSH(&b->arena, &b->paths, (EndedPath){0});
    return b;
}

AssayValue assay_parameter(AssayBuilder *b, uint32_t index)
{
    if (!builder_enter(b, __func__))
        return NO_VALUE;
    if (index >= b->at.f->parameter_count)
        return builder_fail(b, "there is no parameter %u", index);
    return func_arg(index);
}

static bool all_paths_ended(AssayBuilder *b)
{
    if (b->at.block != NO_BLOCK)
        return builder_fail(b, "unfinished block: the last path has not ended");
    for (uint32_t i = 1; i < b->paths.count; i++)
        if (b->paths.items[i].block != NO_BLOCK)
            return builder_fail(b, "unfinished block: a list of paths was never merged");
    return true;
}

bool assay_finish(AssayBuilder *b)
{
    if (!builder_enter(b, __func__) || !all_paths_ended(b))
        return false;
    func_compact(b->at.f);
    arena_free(&b->arena);
    b->finished = true;
    return true;
}
